/* What the conditions around an instruction say about the threads that reach it. */
#include "ptx/profile/analysis.h"

enum { MAX_GUARDS = 48, MAX_REASONING_DEPTH = 4 };

/* Larger bounds say nothing about a block, and leaving them out rules out overflow. */
#define LARGEST_BOUND ((int64_t)1 << 28)

const ptx_guard *lca_guard_add(ptx_arena *arena, const ptx_guard *guards, ptx_value condition,
                               uint32_t at)
{
    if (condition->kind == VALUE_AND)
        return lca_guard_add(arena, lca_guard_add(arena, guards, condition->a, at), condition->b,
                             at);
    ptx_guard *added = is_number(condition) ? NULL : ARENA_ARRAY(arena, ptx_guard, 1);
    if (!added)
        return guards;
    if (guards && guards->depth == MAX_GUARDS)
        guards = guards->outer;
    *added = (ptx_guard){condition, guards, guards ? guards->depth + 1 : 1, at};
    return added;
}

ptx_value lca_address_variable(ptx_value address)
{
    for (uint32_t i = 0; i < address->term_count; i++) {
        ptx_value atom = lone_factor(&address->terms[i]);
        if (atom && atom->kind == VALUE_VARIABLE)
            return atom;
    }
    return NULL;
}

typedef struct reasoner {
    ptx_analysis *analysis;
    const ptx_guard *guards;
} reasoner;

static int64_t greatest(const reasoner *r, ptx_value value, int depth);

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* The greatest of sign * atom that one guard allows. */
static int64_t bound_from_guard(const reasoner *r, ptx_value condition, ptx_value atom, int sign,
                                int depth)
{
    ptx_values *pool = r->analysis->pool;
    if (sign < 0 && condition->kind == VALUE_NOT && condition->a->kind == VALUE_ZERO &&
        condition->a->a == atom)
        return -1;
    if (condition->kind != VALUE_NEGATIVE && condition->kind != VALUE_ZERO)
        return UNBOUNDED;
    int64_t scale = lca_value_coefficient(condition->a, atom);
    bool faces_right_way = (scale > 0) == (sign > 0);
    if (!scale || magnitude(scale) > LARGEST_BOUND ||
        (!faces_right_way && condition->kind != VALUE_ZERO))
        return UNBOUNDED;
    ptx_value rest = lca_value_add_scaled(pool, condition->a, -scale, atom);
    int64_t room = greatest(r, faces_right_way ? value_scale(pool, rest, -1) : rest, depth + 1);
    if (room == UNBOUNDED)
        return UNBOUNDED;
    room -= condition->kind == VALUE_NEGATIVE;
    int64_t unit = (int64_t)magnitude(scale);
    return (room < 0 ? room - unit + 1 : room) / unit;
}

static int64_t greatest_by_kind(const reasoner *r, ptx_value atom, int depth)
{
    bool by_number = is_number(atom->b) && atom->b->constant > 0;
    switch (atom->kind) {
    case VALUE_REMAINDER:
        return by_number ? smaller(atom->b->constant - 1, greatest(r, atom->a, depth + 1))
                         : UNBOUNDED;
    case VALUE_QUOTIENT: {
        int64_t dividend = by_number ? greatest(r, atom->a, depth + 1) : UNBOUNDED;
        return dividend == UNBOUNDED ? UNBOUNDED : dividend / atom->b->constant;
    }
    case VALUE_HALVED:
        return greatest(r, atom->a, depth + 1);
    case VALUE_COUNTER: {
        const ptx_loop_facts *loop = &r->analysis->loops[atom->number];
        if (loop->role != LOOP_PLAIN || !is_number(loop->extent) || loop->scale < 1 ||
            loop->scale > LARGEST_BOUND)
            return UNBOUNDED;
        return ((int64_t)loop->scale - 1) / loop->unroll;
    }
    default:
        return UNBOUNDED;
    }
}

/* The greatest of sign * atom. */
static int64_t greatest_of_atom(const reasoner *r, ptx_value atom, int sign, int depth)
{
    bool is_unsigned = atom->kind == VALUE_THREAD || atom->kind == VALUE_COUNTER ||
                       atom->kind == VALUE_REMAINDER || atom->kind == VALUE_QUOTIENT ||
                       atom->kind == VALUE_HALVED || atom->kind == VALUE_DOUBLED;
    int64_t bound = sign > 0 ? greatest_by_kind(r, atom, depth) : is_unsigned ? 0 : UNBOUNDED;
    for (const ptx_guard *guard = r->guards; guard && is_unsigned; guard = guard->outer)
        bound = smaller(bound, bound_from_guard(r, guard->condition, atom, sign, depth));
    return bound;
}

static int64_t greatest(const reasoner *r, ptx_value value, int depth)
{
    if (magnitude(value->constant) > LARGEST_BOUND || !lca_values_spend(r->analysis->pool, 8) ||
        (depth > MAX_REASONING_DEPTH && !is_number(value)))
        return UNBOUNDED;
    int64_t total = value->constant;
    for (uint32_t i = 0; i < value->term_count; i++) {
        int64_t scale = value->terms[i].coefficient;
        ptx_value atom = lone_factor(&value->terms[i]);
        int64_t bound = atom ? greatest_of_atom(r, atom, scale > 0 ? 1 : -1, depth) : UNBOUNDED;
        if (magnitude(bound) > LARGEST_BOUND || magnitude(scale) > LARGEST_BOUND)
            return UNBOUNDED;
        total += bound * (int64_t)magnitude(scale);
    }
    return magnitude(total) > LARGEST_BOUND ? UNBOUNDED : total;
}

int64_t lca_guard_greatest(ptx_analysis *analysis, const ptx_guard *guards, ptx_value value)
{
    return greatest(&(reasoner){analysis, guards}, value, 0);
}

int64_t lca_guard_least(ptx_analysis *analysis, const ptx_guard *guards, ptx_value value)
{
    return -lca_guard_greatest(analysis, guards, value_scale(analysis->pool, value, -1));
}

bool lca_guard_limits_threads(ptx_analysis *analysis, const ptx_guard *guards, uint32_t axis)
{
    for (; guards; guards = guards->outer) {
        ptx_value condition = guards->condition;
        bool is_test = condition->kind == VALUE_NEGATIVE || condition->kind == VALUE_ZERO;
        if (!is_test || condition->a->on.varies & ON_BLOCKS & ~condition->a->on.jumps)
            continue;
        for (uint32_t i = 0; i < condition->a->term_count; i++) {
            const ptx_term *term = &condition->a->terms[i];
            for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++) {
                ptx_value atom = term->factors[f];
                if (atom->kind == VALUE_QUOTIENT)
                    atom = atom->a;
                if (atom == analysis->thread[axis] &&
                    (term->coefficient > 0 || condition->kind == VALUE_ZERO))
                    return true;
            }
        }
    }
    return false;
}

int64_t lca_guard_one_in(const ptx_analysis *analysis, const ptx_guard *guards)
{
    for (; guards; guards = guards->outer) {
        ptx_value remainder = lca_value_tested_remainder(guards->condition);
        if (remainder && guards->condition->kind == VALUE_ZERO &&
            remainder->a == analysis->thread[0] && remainder->b->constant <= LARGEST_BLOCK)
            return remainder->b->constant;
    }
    return 1;
}

bool lca_guard_minds_block(const ptx_guard *guards)
{
    for (; guards; guards = guards->outer) {
        ptx_value condition = guards->condition;
        if (condition->kind == VALUE_NOT || depends_on(condition, ON_BLOCKS))
            continue;
        /* A thread's index within the block has block sides in it too, but only as factors. */
        for (uint32_t i = 0; condition->a && i < condition->a->term_count; i++) {
            uint64_t on = 0;
            for (int f = 0; f < MAX_FACTORS && condition->a->terms[i].factors[f]; f++)
                on |= condition->a->terms[i].factors[f]->on.depends;
            if (on & ON_BLOCK_SIDES && !(on & ON_THREADS))
                return true;
        }
    }
    return false;
}

/* How many threads of a block pass, if a guard is on a flat index such as y * blockDim.x + x. */
static int64_t threads_by_flat_index(const ptx_analysis *analysis, ptx_value condition)
{
    uint64_t axes = analysis->used & ON_THREADS;
    if ((condition->kind != VALUE_ZERO && condition->kind != VALUE_NEGATIVE) ||
        (condition->on.depends & ~ON_BLOCK_SIDES) != axes ||
        lca_value_coefficient(condition->a, analysis->thread[0]) != 1 ||
        condition->a->term_count != (uint32_t)__builtin_popcountll(axes))
        return UNBOUNDED;
    if (condition->kind == VALUE_ZERO)
        return 1;
    return condition->a->constant < 0 && condition->a->constant > -LARGEST_BLOCK
               ? -condition->a->constant
               : UNBOUNDED;
}

/* One thread along this axis, such as the first or the last. */
static bool picks_one(const ptx_analysis *analysis, const ptx_guard *guards, uint32_t axis)
{
    for (; guards; guards = guards->outer) {
        ptx_value condition = guards->condition;
        if (condition->kind == VALUE_ZERO && !depends_on(condition, ON_BLOCKS) &&
            lca_value_coefficient(condition->a, analysis->thread[axis]))
            return true;
    }
    return false;
}

lca_scope lca_guard_scope(ptx_analysis *analysis, const ptx_guard *guards, uint32_t *count)
{
    int64_t threads = UNBOUNDED;
    bool picks_lane = picks_one(analysis, guards, 0);
    bool picks_thread = picks_lane;
    for (uint32_t axis = 1; axis < AXES; axis++)
        picks_thread &= !(analysis->used & ON_THREAD(axis)) || picks_one(analysis, guards, axis);
    for (const ptx_guard *guard = guards; guard; guard = guard->outer) {
        ptx_value remainder = lca_value_tested_remainder(guard->condition);
        threads = smaller(threads, threads_by_flat_index(analysis, guard->condition));
        picks_lane |= remainder && guard->condition->kind == VALUE_ZERO &&
                      remainder->b->constant == WARP && depends_on(remainder, ON_THREAD(0)) &&
                      !remainder->on.jumps;
    }
    *count = 1;
    if (picks_thread)
        return LCA_PER_BLOCK;
    if (threads == UNBOUNDED)
        return picks_lane ? LCA_PER_WARP : LCA_PER_THREAD;
    *count = (uint32_t)(picks_lane ? (threads + WARP - 1) / WARP : threads);
    return LCA_PER_BLOCK;
}
