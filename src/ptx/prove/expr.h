/* Expressions over the integers, each made once, so that equal pointers mean equal values.
 * An expression is a sum of multiples of atoms, or one atom. A register holds its expression modulo
 * the width at which it is read. A truth is 0, 1 or a choice: a binary decision diagram. */
#ifndef LCA_PTX_PROVE_EXPR_H
#define LCA_PTX_PROVE_EXPR_H

#include "ptx/ir/instructions.h"

typedef const struct expr_node *expr;

typedef enum expr_kind {
    EXPR_SUM,     /* Its number plus its terms. */
    EXPR_PRODUCT, /* The atom a times the atom or product b. */
    /* These six have their axis as number. BLOCK x BLOCK_SIDE always becomes INDEX - THREAD, and
     * GRID_SIDE x BLOCK_SIDE becomes COUNT, so a global index leaves no trace of its parts. */
    EXPR_THREAD,
    EXPR_BLOCK,
    EXPR_BLOCK_SIDE,
    EXPR_GRID_SIDE,
    EXPR_INDEX,
    EXPR_COUNT,
    EXPR_LANE,
    EXPR_ROUNDS,   /* Any number of rounds of a stride loop, from 0. */
    EXPR_ARGUMENT, /* Its number is the argument << 32 | the offset. */
    EXPR_CONSTANT, /* Read from constant memory at a. */
    EXPR_EXTEND,   /* The low bits of a; as a signed number if its number is 1. */
    EXPR_MASK,     /* a & number */
    EXPR_QUOTIENT, /* a / b, rounded down or, if its number is 1, towards 0. Bits as for EXTEND. */
    EXPR_SELECT,   /* a ? b : c */
    EXPR_NEGATIVE, /* a < 0. It appears only as the test of a choice. */
    EXPR_CHOICE,   /* The truth a ? b : c, where b and c have only older tests. */
    EXPR_OPAQUE,   /* Some function, named by its number, of a, b and c. */
    EXPR_COMMUTES, /* The same, with a and b in either order. */
    EXPR_LEAST,    /* These three are for bounds. */
    EXPR_GREATEST,
    EXPR_LIMITED /* The bound a, which holds for up to b threads. */
} expr_kind;

/* What an expression depends on. Shift the first six left by the axis. */
enum {
    ON_THREAD = 1 << 0,
    ON_BLOCK = 1 << 3,
    ON_BLOCK_SIDE = 1 << 6,
    ON_GRID_SIDE = 1 << 9,
    ON_INDEX = 1 << 12,
    ON_COUNT = 1 << 15,
    ON_LANE = 1 << 18,
    ON_ROUNDS = 1 << 19,
    ON_DATA = 1 << 20,    /* Memory that a kernel can write, or the row of a block. */
    ON_LOOP = 1 << 21,    /* The trip of a loop. */
    ON_CARRIED = 1 << 22, /* A value that a loop carries from trip to trip. */
    ON_STACK = 1 << 23,   /* The address of a local variable. */
    ON_POINTER = 1 << 24, /* Eight bytes of memory, which might be an address. */
    ON_ELEMENT = 1 << 25, /* The element of a stride loop, in earnest. */
    ON_FOLD = 1 << 26,    /* A function of that element that may be the same for two. */
    ON_ARRIVAL = 1 << 27, /* What an atomic returned. */
    ON_UNKNOWN = 1 << 28,
    ALL_AXES = 7,
    ON_SPLIT = ON_INDEX - 1 /* How the threads are split into blocks. */
};

typedef struct expr_term {
    int64_t factor;
    expr atom;
} expr_term;

struct expr_node {
    expr_kind kind;
    uint32_t bits;
    int64_t number;
    expr a, b, c;
    uint32_t own;     /* What it depends on apart from its parts. */
    uint32_t depends; /* With them. */
    double low, high; /* Its range, never too narrow. Given for an atom with no rule for it. */

    uint32_t id; /* Older ones have lower numbers. */
    uint32_t term_count;
    const expr_term *terms; /* By id. An atom is its own one term. */
    int64_t constant;
    uint64_t hash;
    struct expr_node *next;
    expr memo[AXES]; /* A truth's bounds, or the last shift and its result. */
    uint32_t mark;   /* The last sweep whose pattern reads it. */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared. */
#define FOR_EACH_TERM(term, value)                                                                 \
    for (const expr_term *term = (value)->terms; term < (value)->terms + (value)->term_count;      \
         term++)
/* NOLINTEND(bugprone-macro-parentheses) */

enum { CHOICE_CACHE = 256 };

typedef struct expr_pool {
    ptx_arena *arena;
    struct expr_node **buckets;
    uint32_t bucket_count;
    uint32_t count;
    int64_t steps_left;
    uint32_t depth;
    bool is_spent;   /* Of steps, depth or memory. Every result is now `unknown`. */
    bool overflowed; /* A sum or product has wrapped round 64 bits since this was cleared. */
    expr zero, one, unknown;
    expr leaves[EXPR_COUNT + 1][AXES]; /* From EXPR_THREAD on. */
    expr choices[CHOICE_CACHE][4];
} expr_pool;

void lca_expr_start(expr_pool *pool, ptx_arena *arena, int64_t steps);

/* Brackets a step that may recurse. On false, give up and do not leave. */
bool lca_expr_enter(expr_pool *pool);

static inline expr expr_leave(expr_pool *pool, expr result)
{
    pool->depth--;
    return result;
}

/* The atom with the model's fields, up to `high`. Nothing is simplified. */
expr lca_expr_atom(expr_pool *pool, struct expr_node model);

/* A function of up to three values, which could be any number. */
expr lca_expr_opaque(expr_pool *pool, int64_t name, expr a, expr b, expr c);

expr lca_expr_number(expr_pool *pool, int64_t number);

/* a + factor x b */
expr lca_expr_add(expr_pool *pool, expr a, int64_t factor, expr b);
expr lca_expr_multiply(expr_pool *pool, expr a, expr b);

/* Equal to `value` modulo 2 to the `bits`, in the simplest form. */
expr lca_expr_truncate(expr_pool *pool, expr value, uint32_t bits);

/* Writes value as result x atom + rest, where no term of the rest has the atom as a factor. */
expr lca_expr_factor(expr_pool *pool, expr value, expr atom, expr *rest);

/* Writes value as result x divisor + rest, where the divisor divides no term of the rest. */
expr lca_expr_divide(expr_pool *pool, expr value, int64_t divisor, expr *rest);

/* truths.c */
expr lca_expr_negative(expr_pool *pool, expr value);
expr lca_expr_truth(expr_pool *pool, expr value); /* Of a predicate's value. */
expr lca_expr_select(expr_pool *pool, expr truth, expr yes, expr no);

/* A truth that equals `truth` wherever `given` holds, and is often simpler. */
expr lca_expr_assume(expr_pool *pool, expr truth, expr given);

/* The value with `index` replaced by `replacement` throughout. */
expr lca_expr_replace(expr_pool *pool, expr value, expr index, expr replacement);

static inline bool expr_is_number(expr value)
{
    return value->term_count == 0;
}

static inline bool expr_is_truth(expr value)
{
    return value->kind == EXPR_CHOICE || (expr_is_number(value) && (uint64_t)value->constant <= 1);
}

static inline expr expr_plus(expr_pool *pool, expr value, int64_t number)
{
    return number ? lca_expr_add(pool, value, number, pool->one) : value;
}

static inline expr expr_minus(expr_pool *pool, expr a, expr b)
{
    return lca_expr_add(pool, a, -1, b);
}

static inline expr expr_times(expr_pool *pool, expr value, int64_t factor)
{
    return lca_expr_add(pool, pool->zero, factor, value);
}

/* ~value, which is negative where the value is not. */
static inline expr expr_complement(expr_pool *pool, expr value)
{
    return expr_plus(pool, expr_times(pool, value, -1), -1);
}

static inline expr expr_not(expr_pool *pool, expr truth)
{
    return lca_expr_select(pool, truth, pool->zero, pool->one);
}

static inline expr expr_and(expr_pool *pool, expr a, expr b)
{
    return lca_expr_select(pool, a, b, pool->zero);
}

static inline expr expr_or(expr_pool *pool, expr a, expr b)
{
    return lca_expr_select(pool, a, pool->one, b);
}

#endif
