/* That threads do not meet in memory is an assumption, which is not made where the code gives cause
 * for doubt. Nothing here adds to what is proved. Arrays are told apart by their pointers. */
#include <stdlib.h>

#include "ptx/prove/prover.h"

/* Pairs of accesses take time with their square, so each meets only this many later ones. */
enum { MAX_COMPARED = 32, FARTHEST_NEIGHBOUR = 2 };

struct prover_access {
    prover_effect effect;
    expr array;
    expr reach;
    const ptx_instruction *at;
};

void lca_races_note(prover *p, prover_effect effect)
{
    if (!effect.address || effect.address->depends & ON_STACK || p->at->op == OP_SURFACE_STORE)
        return;
    FOR_EACH_TERM (term, effect.address) {
        expr atom = term->atom;
        if (term->factor != 1 || atom->depends & ALL_AXES * ON_INDEX ||
            (atom->bits != 64 && atom->kind != EXPR_OPAQUE))
            continue;
        prover_access *added = ARENA_PUSH(p->pool.arena, p->accesses, p->access_count);
        p->pool.is_spent |= !added;
        if (added)
            *added = (prover_access){effect, atom, p->reach, p->at};
        return;
    }
}

/* Whether no more than a bounds check lets threads in: i < n and i > 0, but not i == 0. */
static bool is_crowded(prover *p, expr reach)
{
    for (; reach->kind == EXPR_CHOICE; reach = reach->b == p->pool.zero ? reach->c : reach->b) {
        expr test = reach->a;
        bool holds = reach->c == p->pool.zero;
        if (test->kind != EXPR_NEGATIVE || (!holds && reach->b != p->pool.zero) ||
            test->depends & (ON_DATA | ON_LOOP | ON_LANE))
            return false;
        int64_t slope = 0;
        FOR_EACH_TERM (term, test->a) {
            if (!(term->atom->depends & ALL_AXES * ON_INDEX))
                continue;
            if (term->atom->kind != EXPR_INDEX || slope)
                return false;
            slope = term->factor;
        }
        bool is_upper = (slope > 0) == holds;
        if (slope && is_upper == (test->a->term_count == 1))
            return false;
    }
    return true;
}

/* Whether two threads are all but sure to make these accesses at one address. */
static bool threads_meet(prover *p, const prover_access *write, const prover_access *other)
{
    expr address = write->effect.address;
    if ((address->depends | other->effect.address->depends) & ON_LOOP ||
        !is_crowded(p, other->reach))
        return false;
    for (int axis = 0; axis < AXES; axis++) {
        uint32_t on = (uint32_t)ON_INDEX << axis;
        expr stored = other->effect.stored;
        bool differs = write->effect.kind != other->effect.kind || stored->depends & on;
        if (!(address->depends & on) && address == other->effect.address && differs &&
            (other->reach->depends | other->effect.what->depends) & on)
            return true;
        expr rest;
        expr step = lca_expr_factor(&p->pool, address, p->pool.leaves[EXPR_INDEX][axis], &rest);
        for (int places = -FARTHEST_NEIGHBOUR; places <= FARTHEST_NEIGHBOUR; places++)
            if (places && step != p->pool.zero && !(rest->depends & on) && differs &&
                lca_expr_add(&p->pool, address, places, step) == other->effect.address &&
                is_crowded(p, write->reach))
                return true;
    }
    return false;
}

/* Whether the address may be the same for two elements. One that is made of several digits of the
 * element is taken for a permutation, but a lone quotient or remainder is not. */
static bool may_repeat(expr address)
{
    const expr_term *parts[2];
    uint32_t count = 0;
    FOR_EACH_TERM (term, address)
        if (term->atom->depends & ON_ELEMENT && term->atom->kind != EXPR_CHOICE && count++ < 2)
            parts[count - 1] = term;
    if (!count || !(address->depends & ON_FOLD) || count > 2)
        return !count;
    if (count == 1)
        return parts[0]->atom->kind != EXPR_EXTEND || parts[0]->atom->bits < 32 ||
               may_repeat(parts[0]->atom->a);
    return (parts[0]->atom->kind == EXPR_INDEX && parts[0]->factor > 0 && parts[1]->factor < 0 &&
            parts[1]->factor % parts[0]->factor == 0);
}

static bool is_scattered(expr address)
{
    FOR_EACH_TERM (term, address)
        if (term->atom->depends & ON_ELEMENT && term->atom->depends & ON_DATA)
            return true;
    return false;
}

/* Elements that one thread took in turn may now run at once, so here a doubt is enough. */
static bool elements_meet(prover *p, expr index, const prover_access *write,
                          const prover_access *other)
{
    expr address = write->effect.address;
    bool reads = other->effect.kind == EFFECT_READ;
    if (write->effect.kind != EFFECT_WRITE || other->effect.kind == EFFECT_UPDATE)
        return false;
    if (reads ? may_repeat(address) || is_scattered(address)
              : may_repeat(address) &&
                    write->effect.stored->depends & (ON_ELEMENT | ON_DATA | ON_LOOP))
        return true;
    if ((address->depends | other->effect.address->depends) & (ON_LOOP | ALL_AXES * ON_COUNT))
        return false;
    expr rest;
    expr step = lca_expr_factor(&p->pool, address, index, &rest);
    expr gap = expr_minus(&p->pool, other->effect.address, address);
    if (!expr_is_number(gap))
        return reads;
    return expr_is_number(step) && step != p->pool.zero && fabs(gap->low) >= fabs(step->low);
}

/* Additions commute, and so do maxima, but not one with the other. */
static bool atomics_clash(prover *p, const prover_access *a, const prover_access *b)
{
    if (a->at->modifiers & b->at->modifiers & MODIFIER_ADDS ||
        span_equals(a->at->word, b->at->word))
        return false;
    expr gap = expr_minus(&p->pool, a->effect.address, b->effect.address);
    return gap->low <= 0 && gap->high >= 0;
}

static void check_pair(prover *p, expr index, const prover_access *write,
                       const prover_access *other)
{
    p->at = other->at;
    if (write->effect.kind == EFFECT_UPDATE && other->effect.kind == EFFECT_UPDATE) {
        if (atomics_clash(p, write, other))
            lca_prover_fail(p, "atomics of two kinds may meet, and then their order matters");
    } else if (write->effect.kind == EFFECT_READ) {
        return;
    } else if (index && elements_meet(p, index, write, other)) {
        lca_prover_fail(p, other->effect.kind == EFFECT_READ
                               ? "an element of its stride loop may use what another writes"
                               : "two elements of its stride loop may write to the same place");
    } else if (!index && threads_meet(p, write, other)) {
        lca_prover_fail(p, "its threads race: one uses a place in memory that another writes");
    }
}

static int by_array(const void *left, const void *right)
{
    const prover_access *a = left;
    const prover_access *b = right;
    if (a->array != b->array)
        return a->array->id < b->array->id ? -1 : 1;
    return a->at < b->at ? -1 : a->at > b->at;
}

void lca_races_check(prover *p, expr index)
{
    if (!p->access_count)
        return;
    qsort(p->accesses, p->access_count, sizeof *p->accesses, by_array);
    const prover_access *end = p->accesses + p->access_count;
    for (const prover_access *a = p->accesses; a < end && !prover_stopped(p); a++) {
        for (const prover_access *b = a; b < end && b < a + MAX_COMPARED && b->array == a->array;
             b++) {
            check_pair(p, index, a, b);
            check_pair(p, index, b, a);
        }
    }
}
