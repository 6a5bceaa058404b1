/* What a register holds, as a polynomial with integer coefficients.
 *
 * Its variables are atoms: thread and block indices, parameters, loop counters, and the results of
 * whatever is not a sum or a product. Equal values are the same pointer. Indices are taken to be
 * non-negative and not to overflow. */
#ifndef LCA_PTX_PROFILE_VALUES_H
#define LCA_PTX_PROFILE_VALUES_H

#include "ptx/ir/instructions.h"

typedef enum ptx_value_kind {
    VALUE_SUM,
    VALUE_THREAD, /* These four have the axis as their number. */
    VALUE_BLOCK,
    VALUE_BLOCK_SIDE,
    VALUE_GRID_SIDE,
    VALUE_PARAMETER,
    VALUE_POINTER,   /* A parameter of 64 bits. */
    VALUE_VARIABLE,  /* The address of the code's variable of this number. */
    VALUE_COUNTER,   /* The trips that the loop of this number has made. */
    VALUE_HALVED,    /* Starts as a; each trip of this loop adds b and halves it. */
    VALUE_DOUBLED,   /* Starts as a, and is doubled on each trip of that loop. */
    VALUE_OPAQUE,    /* Not followed. The number and operands only tell one from another. */
    VALUE_FLIPPED,   /* (a ^ b) - a, where neighbouring threads agree on b. */
    VALUE_BIT_OR,    /* a | b, where their bits may overlap. */
    VALUE_QUOTIENT,  /* a / b */
    VALUE_HIGH_HALF, /* a * b / 2^number, which is how a compiler divides by a constant. */
    VALUE_REMAINDER, /* a % b */
    VALUE_MIN,
    VALUE_MAX,
    VALUE_CHOICE,   /* c ? a : b */
    VALUE_NEGATIVE, /* a < 0 */
    VALUE_ZERO,     /* a == 0 */
    VALUE_NOT,
    VALUE_AND,
    VALUE_UNLIKELY /* a, which ordinary data makes false. */
} ptx_value_kind;

/* What a value can depend on. Loops share their bits when there are many. */
#define ON_THREAD(axis) ((uint64_t)1 << (axis))
#define ON_BLOCK(axis) ((uint64_t)8 << (axis))
#define ON_BLOCK_SIDE(axis) ((uint64_t)64 << (axis))
#define ON_THREADS ((uint64_t)7)
#define ON_BLOCKS ((uint64_t)7 << 3)
#define ON_BLOCK_SIDES ((uint64_t)7 << 6)
#define ON_GRID_SIDES ((uint64_t)1 << 9)
#define ON_PARAMETERS ((uint64_t)1 << 10)
#define ON_DATA ((uint64_t)1 << 11)
#define ON_LOOP(index) ((uint64_t)1 << (16 + (index) % 24))
#define ON_LOOPS ((uint64_t)0xffffff << 16)
/* A register whose step is being sought. */
#define ON_CARRIED(index) ((uint64_t)1 << (40 + (index) % 24))
#define ON_ANY_CARRIED ((uint64_t)0xffffff << 40)

typedef struct ptx_reliance {
    uint64_t depends;
    uint64_t varies; /* Less the threads, where most neighbours agree, as they do on i / n. */
    uint64_t jumps;  /* Of those, where the manner is not known. */
} ptx_reliance;

enum { MAX_FACTORS = 6, MAX_TERMS = 40 };

/* Simpler values that stand for a value, each for a purpose. */
typedef enum ptx_form {
    FORM_INTERIOR, /* Away from the edges, where clamps do nothing. */
    FORM_SMOOTH,   /* Also between the places where a remainder wraps round. */
    FORM_TYPICAL,  /* For a trip count: remainders are 0, and the tile is not the last. */
    FORM_COUNT
} ptx_form;

typedef const struct ptx_value_node *ptx_value;

typedef struct ptx_term {
    int64_t coefficient;
    ptx_value factors[MAX_FACTORS]; /* Atoms, oldest first, and then NULLs. */
} ptx_term;

struct ptx_value_node {
    ptx_value_kind kind;
    uint32_t age;
    uint32_t size; /* As a tree. It is bounded, and so is any walk over a value. */
    uint32_t term_count;
    int64_t number;
    ptx_value a, b, c;
    ptx_reliance on;
    int64_t constant;
    uint64_t hash;
    ptx_value *forms;
    ptx_term terms[]; /* Highest degree first. An atom's one term is itself. */
};

/* After a failed allocation or too much work, every new value is `unknown`. */
typedef struct ptx_values {
    ptx_arena *arena;
    ptx_value *table;
    uint32_t capacity;
    uint32_t count;
    uint64_t work;
    uint32_t thread_limit; /* No thread index reaches it. */
    ptx_value unknown;
    ptx_value zero;
} ptx_values;

/* ---- values.c: sums and products ---- */

bool lca_values_start(ptx_values *pool, ptx_arena *arena, uint32_t thread_limit);

/* Counts work done on the values elsewhere. False once there has been too much. */
bool lca_values_spend(ptx_values *pool, uint64_t work);

ptx_value lca_value_number(ptx_values *pool, int64_t number);
ptx_value lca_value_atom(ptx_values *pool, const struct ptx_value_node *model);

/* An atom with no operands: an index, a parameter, an address or a counter. */
ptx_value lca_value_leaf(ptx_values *pool, ptx_value_kind kind, int64_t number);

/* A value unlike any other. */
ptx_value lca_value_opaque(ptx_values *pool, ptx_reliance on);

ptx_value lca_value_of_term(ptx_values *pool, const ptx_term *term);

/* a + scale * b */
ptx_value lca_value_add_scaled(ptx_values *pool, ptx_value a, int64_t scale, ptx_value b);
ptx_value lca_value_multiply(ptx_values *pool, ptx_value a, ptx_value b);

/* The terms that are alike in both, with the constant if it is. */
ptx_value lca_value_common(ptx_values *pool, ptx_value a, ptx_value b);

/* Long division, with coefficients rounded to the nearest. */
ptx_value lca_value_divide(ptx_values *pool, ptx_value a, ptx_value b, ptx_value *rest);

/* a / b if nothing is left over, and otherwise NULL. Either may be NULL. */
ptx_value lca_value_ratio(ptx_values *pool, ptx_value a, ptx_value b);

/* ---- operations.c: the other integer operations, and conditions ---- */

ptx_value lca_value_quotient(ptx_values *pool, ptx_value a, ptx_value b);
ptx_value lca_value_high_half(ptx_values *pool, ptx_value a, ptx_value b, uint32_t bits);
ptx_value lca_value_remainder(ptx_values *pool, ptx_value a, ptx_value b);

/* Rewrites x - x / 12 * 12 as x % 12. */
ptx_value lca_value_fold_remainders(ptx_values *pool, ptx_value value);

/* NULL if the result is not followed. */
ptx_value lca_value_bit_and(ptx_values *pool, ptx_value a, ptx_value b);
ptx_value lca_value_bit_or(ptx_values *pool, ptx_value a, ptx_value b);

/* `kind` is VALUE_MIN or VALUE_MAX. */
ptx_value lca_value_extreme(ptx_values *pool, ptx_value_kind kind, ptx_value a, ptx_value b);
ptx_value lca_value_choice(ptx_values *pool, ptx_value condition, ptx_value a, ptx_value b);
ptx_value lca_value_negative(ptx_values *pool, ptx_value a);
ptx_value lca_value_zero(ptx_values *pool, ptx_value a);
ptx_value lca_value_not(ptx_values *pool, ptx_value a);
ptx_value lca_value_and(ptx_values *pool, ptx_value a, ptx_value b);
ptx_value lca_value_or(ptx_values *pool, ptx_value a, ptx_value b);
ptx_value lca_value_unlikely(ptx_values *pool, ptx_value a);

/* For a condition on nothing but x % 4 or the like, that remainder; otherwise NULL. */
ptx_value lca_value_tested_remainder(ptx_value condition);

/* ---- forms.c ---- */

ptx_value lca_value_form(ptx_values *pool, ptx_value value, ptx_form form);

/* How much the value grows with a thread index, block index or counter; NULL if not known. */
ptx_value lca_value_slope(ptx_values *pool, ptx_value value, ptx_value variable);

/* The value without its constant and without the terms that depend on `unwanted`. */
ptx_value lca_value_without(ptx_values *pool, ptx_value value, uint64_t unwanted);

/* The coefficient of the term that is this atom alone. */
int64_t lca_value_coefficient(ptx_value value, ptx_value atom);

static inline bool is_number(ptx_value value)
{
    return value && value->term_count == 0;
}

static inline bool is_the_number(ptx_value value, int64_t number)
{
    return is_number(value) && value->constant == number;
}

static inline bool depends_on(ptx_value value, uint64_t what)
{
    return (value->on.depends & what) != 0;
}

/* The atom of a term that has only one, and otherwise NULL. */
static inline ptx_value lone_factor(const ptx_term *term)
{
    return term->factors[1] ? NULL : term->factors[0];
}

static inline int64_t leading_coefficient(ptx_value value)
{
    return value->term_count ? value->terms[0].coefficient : value->constant;
}

static inline uint64_t magnitude(int64_t number)
{
    return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}

static inline bool is_power_of_two(uint64_t number)
{
    return number && (number & (number - 1)) == 0;
}

static inline ptx_reliance rely_on_both(ptx_reliance a, ptx_reliance b)
{
    return (ptx_reliance){a.depends | b.depends, a.varies | b.varies, a.jumps | b.jumps};
}

static inline ptx_reliance rely_wholly(uint64_t on)
{
    return (ptx_reliance){on, on, on};
}

static inline ptx_value value_add(ptx_values *pool, ptx_value a, ptx_value b)
{
    return lca_value_add_scaled(pool, a, 1, b);
}

static inline ptx_value value_subtract(ptx_values *pool, ptx_value a, ptx_value b)
{
    return lca_value_add_scaled(pool, a, -1, b);
}

static inline ptx_value value_scale(ptx_values *pool, ptx_value a, int64_t scale)
{
    return lca_value_add_scaled(pool, pool->zero, scale, a);
}

static inline ptx_value value_plus(ptx_values *pool, ptx_value a, int64_t number)
{
    return number ? value_add(pool, a, lca_value_number(pool, number)) : a;
}

#endif
