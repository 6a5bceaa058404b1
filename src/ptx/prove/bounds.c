/* From the truth that says when an effect happens to the index past which it cannot. */
#include "ptx/prove/prover.h"

/* What a bound may not depend on: it is the same for every thread, under every launch. */
enum {
    NOT_FIXED = ON_SPLIT | ALL_AXES * (ON_INDEX | ON_COUNT) | ON_LANE | ON_ROUNDS | ON_DATA |
                ON_LOOP | ON_ARRIVAL | ON_UNKNOWN
};

static expr pair(prover *p, expr_kind kind, expr a, expr b)
{
    return lca_expr_atom(
        &p->pool,
        (struct expr_node){.kind = kind, .a = a, .b = b, .low = -INFINITY, .high = INFINITY});
}

static expr unlimited(expr bound)
{
    while (bound->kind == EXPR_LIMITED)
        bound = bound->a;
    return bound;
}

/* Whether a <= b for sure. */
static bool is_at_most(prover *p, expr a, expr b)
{
    a = unlimited(a);
    b = unlimited(b);
    if (a->kind == EXPR_QUOTIENT && b->kind == EXPR_QUOTIENT && a->b == b->b && a->b->low > 0 &&
        a->number == b->number)
        return is_at_most(p, a->a, b->a);
    expr gap = expr_minus(&p->pool, b, a);
    return (expr_is_number(gap) && gap->constant >= 0) ||
           (a->kind == EXPR_LEAST && (unlimited(a->a) == b || unlimited(a->b) == b)) ||
           (b->kind == EXPR_GREATEST && (unlimited(b->a) == a || unlimited(b->b) == a));
}

static expr limited(prover *p, expr bound, expr limit)
{
    for (expr each = bound; each->kind == EXPR_LIMITED; each = each->a)
        if (is_at_most(p, each->b, limit))
            return bound;
    if (bound->kind == EXPR_LIMITED && is_at_most(p, limit, bound->b))
        bound = bound->a;
    return pair(p, EXPR_LIMITED, bound, limit);
}

expr lca_prover_greatest(prover *p, expr a, expr b)
{
    if (is_at_most(p, b, a)) {
        expr greater = a;
        a = b;
        b = greater;
    } else if (!is_at_most(p, a, b)) {
        return pair(p, EXPR_GREATEST, a, b);
    }
    /* The lesser bound is dropped, but not the limits within which it holds. */
    if (unlimited(a)->kind == EXPR_LEAST && unlimited(a) != unlimited(b))
        for (int i = 0; i < 2; i++)
            if (unlimited(i ? unlimited(a)->b : unlimited(a)->a) == unlimited(b))
                b = lca_prover_greatest(p, i ? unlimited(a)->b : unlimited(a)->a, b);
    for (; a->kind == EXPR_LIMITED; a = a->a)
        b = limited(p, b, a->b);
    return b;
}

static expr least(prover *p, expr a, expr b)
{
    if (!a || !b)
        return a ? a : b;
    return is_at_most(p, a, b) ? a : is_at_most(p, b, a) ? b : pair(p, EXPR_LEAST, a, b);
}

/* The one atom, other than the index itself, through which a value depends on the index. */
static expr carrier(prover *p, expr value, int axis)
{
    FOR_EACH_TERM (term, value)
        if (term->atom->depends & (uint32_t)ON_INDEX << axis && term->atom->kind != EXPR_PRODUCT)
            return term->atom;
    return p->pool.leaves[EXPR_INDEX][axis];
}

/* The first bounds check on an axis shows how elements map to threads. */
static void note_scale(prover *p, int axis, expr scale, expr lanes)
{
    bool is_by_warp = !axis && p->view.unit == UNIT_WARP;
    int64_t factor = is_by_warp ? lanes->constant : scale->constant;
    if (p->per_thread[axis])
        return;
    p->is_warp_per_row |= is_by_warp && scale == p->pool.one;
    p->per_thread[axis] = factor > 0 && factor <= LARGEST_BLOCK ? (uint32_t)factor : 1;
}

static expr below(prover *p, expr value, expr end, int axis, expr wrapped);

static expr atom_below(prover *p, expr atom, expr end, int axis)
{
    expr_pool *pool = &p->pool;
    if (atom->kind == EXPR_EXTEND) {
        /* Until the value inside passes the top of its type, extending never lowers it. */
        uint32_t top = atom->bits == 64 ? 63 : atom->bits - (uint32_t)atom->number;
        expr bound = below(p, atom->a, end, axis, atom);
        expr room = lca_expr_number(pool, top == 63 ? INT64_C(0x7e) << 56 : INT64_C(1) << top);
        expr limit = bound ? below(p, atom->a, room, ~axis, atom) : NULL;
        return limit ? limited(p, bound, limit) : NULL;
    }
    if (atom->kind != EXPR_QUOTIENT || atom->b->depends & NOT_FIXED)
        return NULL;
    if (atom->a->kind == EXPR_INDEX && !p->per_thread[0] && atom->b->constant == WARP)
        p->is_warp_per_row |= !axis;
    expr bound = below(p, atom->a, lca_expr_multiply(pool, end, atom->b), axis, NULL);
    /* The limit shuts out a divisor that is not positive. */
    return bound && atom->b->low <= 0
               ? limited(p, bound, expr_times(pool, atom->b, MAX_AXIS_THREADS))
               : bound;
}

/* A bound on the index, given that value < end. With ~axis it is the other way round: below the
 * result, value < end. The parts of a value inside an extension are read as signed. */
static expr below(prover *p, expr value, expr end, int axis, expr wrapped)
{
    expr_pool *pool = &p->pool;
    bool is_converse = axis < 0;
    axis = is_converse ? ~axis : axis;
    expr atom = wrapped ? pool->leaves[EXPR_INDEX][axis] : carrier(p, value, axis);
    expr rest;
    expr scale = lca_expr_factor(pool, value, atom, &rest);
    expr lanes = lca_expr_factor(pool, rest, p->registers[OPERAND_LANE][0], &rest);
    if ((scale->depends | rest->depends) & NOT_FIXED || !expr_is_number(lanes) ||
        lanes->constant < 0)
        return NULL;
    if (wrapped) {
        bool overflowed = pool->overflowed;
        scale = lca_prover_integer(p, scale, wrapped->bits, true);
        rest = lca_prover_integer(p, rest, wrapped->bits, true);
        pool->overflowed = overflowed;
    }
    if (scale->high <= 0 || !lca_expr_enter(pool))
        return NULL;
    expr room = lca_expr_add(pool, expr_minus(pool, end, rest), is_converse ? 1 - WARP : 0, lanes);
    if (scale != pool->one)
        room =
            pair(p, EXPR_QUOTIENT, expr_plus(pool, lca_expr_add(pool, room, 1, scale), -1), scale);
    if (atom->kind != EXPR_INDEX)
        return expr_leave(pool, atom_below(p, atom, room, axis));
    note_scale(p, axis, scale, lanes);
    return expr_leave(pool, room);
}

static expr bound_of_test(prover *p, expr test, bool holds, int axis)
{
    expr_pool *pool = &p->pool;
    if (test->kind != EXPR_NEGATIVE || !(test->depends & (uint32_t)ON_INDEX << axis))
        return NULL;
    pool->overflowed = false;
    expr value = holds ? test->a : expr_complement(pool, test->a);
    expr bound = below(p, value, pool->zero, axis, NULL);
    return pool->overflowed ? NULL : bound;
}

expr lca_prover_bound(prover *p, expr truth, int axis)
{
    expr_pool *pool = &p->pool;
    if (truth->kind != EXPR_CHOICE || !(truth->depends & (uint32_t)ON_INDEX << axis))
        return truth == pool->zero ? truth : NULL;
    expr *memo = &((struct expr_node *)truth)->memo[axis];
    if (!*memo && lca_expr_enter(pool)) {
        expr sides[2] = {truth->c, truth->b};
        expr bound = NULL;
        for (int holds = 0; holds < 2 && bound != pool->unknown; holds++) {
            if (sides[holds] == pool->zero)
                continue;
            expr outer = lca_prover_bound(p, sides[holds], axis);
            expr side = least(p, outer, bound_of_test(p, truth->a, holds, axis));
            bound = !side ? pool->unknown : bound ? lca_prover_greatest(p, bound, side) : side;
        }
        *memo = expr_leave(pool, bound);
    }
    return *memo == pool->unknown ? NULL : *memo;
}

typedef struct compiler {
    lca_proof_axis *formula;
    expr values[PROOF_MAX_STEPS];
    bool is_full;
} compiler;

static uint8_t emit(compiler *c, lca_bound_step step, expr value)
{
    c->is_full |= c->formula->step_count == PROOF_MAX_STEPS;
    if (c->is_full)
        return 0;
    c->values[c->formula->step_count] = value;
    c->formula->bound[c->formula->step_count] = step;
    return (uint8_t)c->formula->step_count++;
}

static uint8_t compile(compiler *c, expr value, uint32_t depth)
{
    static const uint8_t ops[] = {[EXPR_PRODUCT] = STEP_MULTIPLY,  [EXPR_ARGUMENT] = STEP_ARGUMENT,
                                  [EXPR_CONSTANT] = STEP_CONSTANT, [EXPR_EXTEND] = STEP_EXTEND,
                                  [EXPR_MASK] = STEP_MASK,         [EXPR_QUOTIENT] = STEP_QUOTIENT,
                                  [EXPR_SELECT] = STEP_SELECT,     [EXPR_NEGATIVE] = STEP_NEGATIVE,
                                  [EXPR_CHOICE] = STEP_SELECT,     [EXPR_LEAST] = STEP_LEAST,
                                  [EXPR_GREATEST] = STEP_GREATEST, [EXPR_LIMITED] = STEP_LIMITED};
    c->is_full |= depth > PROOF_MAX_STEPS;
    for (uint32_t i = 0; i < c->formula->step_count || c->is_full; i++)
        if (c->is_full || c->values[i] == value)
            return (uint8_t)i;
    lca_bound_step step = {.op = STEP_NUMBER, .number = value->number};
    if (value->kind == EXPR_SUM) {
        uint8_t sum = emit(c, step, value->term_count ? NULL : value);
        for (uint32_t i = 0; i < value->term_count; i++) {
            uint8_t atom = compile(c, value->terms[i].atom, depth + 1);
            step = (lca_bound_step){STEP_ADD, 0, {sum, atom, 0}, value->terms[i].factor};
            sum = emit(c, step, i + 1 == value->term_count ? value : NULL);
        }
        return sum;
    }
    step.op = ops[value->kind] ? ops[value->kind] : STEP_OPAQUE;
    step.bits = (uint8_t)value->bits;
    const expr parts[3] = {value->a, value->b, value->c};
    for (int i = 0; i < 3 && step.op > STEP_OPAQUE; i++)
        step.inputs[i] = parts[i] ? compile(c, parts[i], depth + 1) : 0;
    return emit(c, step, value);
}

void lca_prover_compile(const prover *p, expr bound, int axis, lca_proof_axis *formula)
{
    compiler c = {.formula = formula};
    formula->step_count = 0;
    if (bound)
        compile(&c, bound, 0);
    if (c.is_full)
        formula->step_count = 0;
    formula->per_thread = p->per_thread[axis] ? p->per_thread[axis] : 1;
}
