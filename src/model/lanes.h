/* Four launches are timed at once, one in each lane of a vector. The compiler uses the machine's
 * vector instructions or plain ones, with the same result. */
#ifndef LCA_MODEL_LANES_H
#define LCA_MODEL_LANES_H

#include <stdint.h>

#ifndef LCA_LANES
#define LCA_LANES 4 /* The fit uses more, where its machine has them. */
#endif

typedef float lca_lanes __attribute__((vector_size(LCA_LANES * sizeof(float))));
typedef int32_t lca_mask __attribute__((vector_size(LCA_LANES * sizeof(int32_t))));

/* These four take a number wherever they take lanes. */
#define LANES(value) ((value) - (lca_lanes){0})
#define WHERE(mask, then, otherwise) lca_lanes_where(mask, LANES(then), LANES(otherwise))
#define LEAST(a, b) lca_lanes_least(LANES(a), LANES(b))
#define MOST(a, b) lca_lanes_most(LANES(a), LANES(b))

static inline lca_lanes lca_lanes_where(lca_mask mask, lca_lanes then, lca_lanes otherwise)
{
    return (lca_lanes)((mask & (lca_mask)then) | (~mask & (lca_mask)otherwise));
}

static inline lca_lanes lca_lanes_least(lca_lanes a, lca_lanes b)
{
#if LCA_LANES == 4 && defined __SSE__
    return __builtin_ia32_minps(a, b);
#else
    return lca_lanes_where(a < b, a, b);
#endif
}

static inline lca_lanes lca_lanes_most(lca_lanes a, lca_lanes b)
{
#if LCA_LANES == 4 && defined __SSE__
    return __builtin_ia32_maxps(a, b);
#else
    return lca_lanes_where(a > b, a, b);
#endif
}

/* For values that are not negative. From 2^23 on, every float is whole already. */
static inline lca_lanes lca_lanes_up(lca_lanes value)
{
    lca_mask truncated = __builtin_convertvector(LEAST(value, 8388608.0F), lca_mask);
    lca_lanes whole = __builtin_convertvector(truncated, lca_lanes);
    return MOST(value, whole + WHERE(whole < value, 1, 0));
}

/* The next two are good to about five digits. Unlike libm's, they give the same bits on every
 * machine and in WebAssembly, so rankings agree everywhere. */
static inline lca_lanes lca_lanes_log2(lca_lanes positive)
{
    lca_mask bits = (lca_mask)positive;
    lca_lanes exponent = __builtin_convertvector((bits >> 23) - 127, lca_lanes);
    lca_lanes mantissa = (lca_lanes)((bits & 0x7fffff) | 0x3f800000);
    /* The series of 2 atanh(t) / ln 2, about the middle of the mantissa's range. */
    lca_lanes t = (mantissa - 1.41421356F) / (mantissa + 1.41421356F);
    return exponent + 0.5F + t * (2.88539008F + t * t * (0.96179669F + t * t * 0.5898F));
}

static inline lca_lanes lca_lanes_exp2(lca_lanes power)
{
    power = LEAST(MOST(power, -126), 126);
    lca_mask whole = __builtin_convertvector(power + 127.5F, lca_mask);
    lca_lanes t = (power - __builtin_convertvector(whole - 127, lca_lanes)) * 0.69314718F;
    return (lca_lanes)(whole << 23) *
           (1 + t * (1 + t * (0.5F + t * (1 / 6.0F + t * (1 / 24.0F + t / 120)))));
}

#endif
