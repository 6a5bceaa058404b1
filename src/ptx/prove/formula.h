/* The steps of a bound's formula, and the arithmetic that they share with the prover. */
#ifndef LCA_PTX_PROVE_FORMULA_H
#define LCA_PTX_PROVE_FORMULA_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* With a, b and c for a step's inputs. Those named like an expr_kind mean the same. */
typedef enum formula_op {
    STEP_NUMBER,
    STEP_ARGUMENT,
    STEP_CONSTANT, /* The same for all threads, and not among the arguments. */
    STEP_OPAQUE,   /* The same, and computed in a way that is not followed. */
    STEP_ADD,      /* a + number x b */
    STEP_MULTIPLY,
    STEP_EXTEND,
    STEP_MASK,
    STEP_QUOTIENT,
    STEP_NEGATIVE,
    STEP_SELECT,
    STEP_LEAST,
    STEP_GREATEST,
    STEP_LIMITED
} formula_op;

/* No axis is proved for more threads, so that a 32-bit index plus a little cannot wrap round. */
#define MAX_AXIS_THREADS ((INT64_C(1) << 31) - (1 << 16))

/* Whether a + factor x b is sure to fit in 64 bits. */
static inline bool formula_fits(int64_t a, int64_t factor, int64_t b)
{
    return fabs((double)a) + fabs((double)factor * (double)b) < 0x1.ffp62;
}

static inline int64_t formula_extend(int64_t value, uint32_t bits, bool is_signed)
{
    if (bits >= 64)
        return value;
    uint64_t sign = is_signed ? UINT64_C(1) << (bits - 1) : 0;
    return (int64_t)((((uint64_t)value & ((UINT64_C(1) << bits) - 1)) ^ sign) - sign);
}

#endif
