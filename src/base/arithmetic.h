/* Small helpers. Those on whole numbers cannot overflow. */
#ifndef LCA_BASE_ARITHMETIC_H
#define LCA_BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t lca_least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t lca_most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* The sum and the product stop at UINT64_MAX, which breaks every limit. */
static inline uint64_t lca_sum(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t lca_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t lca_volume(const uint32_t sides[3])
{
    return lca_product((uint64_t)sides[0] * sides[1], sides[2]);
}

static inline float lca_minf(float a, float b)
{
    return a < b ? a : b;
}

static inline float lca_maxf(float a, float b)
{
    return a > b ? a : b;
}

/* A unit of 0 counts as 1 in these two. */
static inline uint64_t lca_divide_up(uint64_t value, uint64_t unit)
{
    if (unit <= 1)
        return value;
    /* Nearly every unit is a power of two, and dividing is slow. */
    if (!(unit & (unit - 1)))
        return (value >> __builtin_ctzll(unit)) + ((value & (unit - 1)) != 0);
    return value / unit + (value % unit != 0);
}

static inline uint64_t lca_round_up(uint64_t value, uint64_t unit)
{
    return unit > 1 ? lca_product(lca_divide_up(value, unit), unit) : value;
}

/* A limit of 0 was left out, and does not bind. */
static inline bool lca_exceeds(uint64_t value, uint64_t limit)
{
    return limit && value > limit;
}

static inline uint64_t lca_capped(uint64_t value, uint64_t limit)
{
    return lca_exceeds(value, limit) ? limit : value;
}

#endif
