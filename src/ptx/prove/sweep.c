/* The proof for a stride loop. A thread with index i takes the elements i, i + count, and so on,
 * while they pass one test. Compilers unroll such loops, so no shape of code is looked for. The
 * kernel is walked for a thread with one element, and what it does is the pattern. It is then
 * walked for every other number of elements, and must do the pattern for each, and nothing else.
 * Small numbers are tried one by one, and the rest by induction over the rounds of the loop. */
#include "ptx/prove/prover.h"

/* Names of opaque atoms. */
enum { NAME_EFFECT = 16, NAME_AROUND = 32 };

enum { FIRST_BY_INDUCTION = 2 /* rounds */, MAX_SWEEPS = 32 };

struct prover_sweep {
    int axis;
    expr index;
    expr count;
    uint32_t unrolled;
    uint32_t number; /* Of this sweep, from 1. */
    expr given;      /* It speaks of the calls for which this holds. */
    expr fork;       /* Those of them that enter the first stride loop, if not all do. */
    expr test;       /* scale x index + a fixed part, which is negative for an element. */
    int64_t scale;

    /* The case that is walked. */
    expr elements;
    expr before; /* With `after`, the rounds that the induction spans; NULL if there is none. */
    expr after;
    bool divides; /* The count divides the distance from the index to the end. */
    bool asked_if_divides;

    bool is_learning;
    expr *pattern;
    uint32_t pattern_length;
    expr pattern_around;

    expr done;   /* Elements finished. The prover's `writes` is the place in the pattern. */
    expr around; /* All that the loops outside the stride loop carry. */
    uint32_t open_rounds;
};

static const char differs[] = "what its stride loop does for an element depends on the thread";

static expr element_at(prover *p, expr place)
{
    return lca_expr_add(&p->pool, p->sweep->index, 1,
                        lca_expr_multiply(&p->pool, place, p->sweep->count));
}

expr lca_sweep_element(prover *p, bool in_round)
{
    return p->sweep && (p->sweep->open_rounds || !in_round) ? element_at(p, p->sweep->done) : NULL;
}

/* The k for which a value is the test of element k, in its low bits; NULL if there is none. */
static expr place_tested(prover *p, expr value, uint32_t bits)
{
    expr_pool *pool = &p->pool;
    prover_sweep *s = p->sweep;
    if (!s->test || !(value->depends & ON_ELEMENT))
        return NULL;
    expr gap = expr_minus(pool, value, s->test);
    expr rest;
    expr place =
        lca_expr_factor(pool, bits ? lca_expr_truncate(pool, gap, bits) : gap, s->count, &rest);
    if (rest != pool->zero || place->depends & ~(uint32_t)ON_ROUNDS)
        return NULL;
    place = lca_expr_divide(pool, place, s->scale, &rest);
    return rest == pool->zero && place->low >= 0 ? place : NULL;
}

/* The first test of this form is taken for the loop's. A wrong guess only fails the proof. */
static void guess_test(prover *p, expr value)
{
    expr rest;
    expr scale = lca_expr_factor(&p->pool, value, p->sweep->index, &rest);
    if (expr_is_number(scale) && scale->constant > 0 && !(rest->depends & (p->varying | ON_LOOP))) {
        p->sweep->test = value;
        p->sweep->scale = scale->constant;
    }
}

expr lca_sweep_negative(prover *p, expr value)
{
    expr_pool *pool = &p->pool;
    for (int is_opposite = 0; is_opposite < 2 && value->depends & ON_ELEMENT; is_opposite++) {
        if (!p->sweep->test && value->low < 0 && value->high >= 0)
            guess_test(p, value);
        expr place = place_tested(p, value, 0);
        if (place) {
            expr truth = lca_expr_negative(pool, expr_minus(pool, place, p->sweep->elements));
            return is_opposite ? expr_not(pool, truth) : truth;
        }
        value = expr_complement(pool, value);
    }
    return NULL;
}

/* Compilers count the elements left by dividing the distance to the end, or one less. */
expr lca_sweep_quotient(prover *p, expr dividend, expr divisor, uint32_t bits)
{
    expr_pool *pool = &p->pool;
    prover_sweep *s = p->sweep;
    if (bits < 32 || !s->test ||
        lca_expr_truncate(pool, divisor, bits) != expr_times(pool, s->count, s->scale))
        return NULL;
    for (int less = 0; less < 2; less++) {
        expr place = place_tested(p, expr_plus(pool, expr_times(pool, dividend, -1), -less), bits);
        expr left = place ? expr_minus(pool, s->elements, place) : pool->zero;
        if (left->low < 1)
            continue;
        s->asked_if_divides |= !less;
        return !less && s->divides ? left : expr_plus(pool, left, -1);
    }
    return NULL;
}

/* What such a division leaves is between 0 and the step, so it fits any type. */
expr lca_sweep_remainder(prover *p, expr value, uint32_t bits)
{
    expr_pool *pool = &p->pool;
    prover_sweep *s = p->sweep;
    expr place = s->asked_if_divides && bits >= 32
                     ? place_tested(p, expr_times(pool, value, -1), bits)
                     : NULL;
    if (!place || place != expr_plus(pool, s->elements, s->divides ? 0 : -1))
        return NULL;
    return s->divides ? pool->zero
                      : lca_expr_add(pool, expr_times(pool, s->test, -1), -s->scale,
                                     lca_expr_multiply(pool, place, s->count));
}

/* What a value would be for a thread whose first element is this thread's element `place`. */
static expr as_first(prover *p, expr value, expr place)
{
    return lca_expr_replace(&p->pool, value, p->sweep->index,
                            element_at(p, expr_times(&p->pool, place, -1)));
}

/* Reads may be moved and merged, so each need only be one that the pattern has for some element. */
static void note_read(prover *p, expr value, expr effect)
{
    prover_sweep *s = p->sweep;
    expr read = value->depends & p->varying ? effect : value;
    if (s->is_learning)
        ((struct expr_node *)read)->mark = s->number;
    if (read == value && read->mark == s->number)
        return;
    for (uint32_t ahead = 0; ahead <= s->unrolled; ahead++) {
        expr place = expr_plus(&p->pool, s->done, ahead);
        if (expr_minus(&p->pool, s->elements, place)->low >= 1 &&
            as_first(p, read, place)->mark == s->number)
            return;
    }
    lca_prover_fail(p, differs);
}

void lca_sweep_note(prover *p, prover_effect effect)
{
    expr_pool *pool = &p->pool;
    prover_sweep *s = p->sweep;
    expr whole = lca_expr_opaque(pool, NAME_EFFECT + effect.kind, effect.what, p->reach,
                                 lca_expr_number(pool, p->loop));
    bool is_around = effect.kind == EFFECT_LOOP && !s->open_rounds;
    if (prover_stopped(p))
        return;
    if (s->is_learning && whole->depends & (is_around ? p->varying : s->count->own))
        lca_prover_fail(p, differs);
    if (s->is_learning)
        lca_races_note(p, effect);
    if (effect.kind == EFFECT_READ) {
        note_read(p, effect.what, whole);
    } else if (is_around) {
        s->around = lca_expr_opaque(pool, NAME_AROUND, s->around, whole, NULL);
    } else if (s->is_learning) {
        expr *added = lca_arena_push(pool->arena, &s->pattern, &s->pattern_length, sizeof(void *));
        pool->is_spent |= !added;
        if (added)
            *added = whole;
        p->writes++;
    } else if (s->elements == pool->zero) {
        lca_prover_fail(p, "it has an effect outside its stride loop");
    } else if (as_first(p, whole, s->done) != s->pattern[p->writes]) {
        lca_prover_fail(p, differs);
    } else if (++p->writes == s->pattern_length) {
        p->writes = 0;
        s->done = expr_plus(pool, s->done, 1);
    }
}

typedef struct carried {
    uint32_t phi;
    expr start;
    expr step;
    expr next;
} carried;

typedef struct rounds {
    const ptx_loop *loop;
    expr entry;
    carried *values;
    uint32_t count;
    expr done_at_start;
} rounds;

/* False when the loop is left. The case must settle whether it is. */
static bool go_round(prover *p, rounds *r)
{
    expr again = lca_prover_round(p, r->loop, r->entry);
    if (again != p->pool.zero && again != r->entry)
        lca_prover_fail(p, "its stride loop may end before its bound, or has no plain bound");
    if (again == p->pool.zero || prover_stopped(p))
        return false;
    for (carried *each = r->values; each < r->values + r->count; each++)
        each->next = lca_prover_join(p, each->phi, again, true);
    for (const carried *each = r->values; each < r->values + r->count; each++)
        p->values[each->phi] = each->next;
    return true;
}

/* Sets the state that the loop has after some rounds, or else tells whether it has that state. */
static bool state_after(prover *p, const rounds *r, expr count, bool sets)
{
    expr_pool *pool = &p->pool;
    expr done = lca_expr_add(pool, r->done_at_start, p->sweep->unrolled, count);
    bool holds = p->sweep->done == done && !p->writes;
    p->sweep->done = done;
    for (const carried *each = r->values; each < r->values + r->count; each++) {
        if (!each->start || !each->step)
            return false;
        expr value = lca_expr_add(pool, each->start, 1, lca_expr_multiply(pool, each->step, count));
        holds &= p->values[each->phi] == value;
        p->values[each->phi] = value;
    }
    return sets || holds;
}

/* Guesses from the first round that each value changes by a fixed step, and checks that any round
 * but the last few keeps this true. */
static void skip_rounds(prover *p, rounds *r)
{
    expr_pool *pool = &p->pool;
    prover_sweep *s = p->sweep;
    for (carried *each = r->values; each < r->values + r->count; each++)
        each->step = each->start && each->next ? expr_minus(pool, each->next, each->start) : NULL;
    expr past = expr_plus(pool, s->before, 1);
    if (!state_after(p, r, s->before, true) || !go_round(p, r) || !state_after(p, r, past, false))
        lca_prover_fail(p, "its stride loop carries a value from one element to the next");
    state_after(p, r, lca_expr_add(pool, past, 1, s->after), true);
}

bool lca_sweep_loop(prover *p, const ptx_loop *loop, expr entry)
{
    prover_sweep *s = p->sweep;
    if (!(p->strides[loop->index] >> s->axis & 1) || s->open_rounds)
        return false;
    if (!s->fork && entry != s->given && !(entry->depends & (p->varying | ON_LOOP)))
        s->fork = entry;
    rounds r = {.loop = loop, .entry = entry, .done_at_start = s->done};
    for (uint32_t phi = p->ssa->first_phi[loop->header->index]; phi;
         phi = p->ssa->definitions[phi].next_phi) {
        carried *added = ARENA_PUSH(p->pool.arena, r.values, r.count);
        p->pool.is_spent |= !added;
        if (added)
            *added = (carried){.phi = phi, .start = p->values[phi]};
    }
    bool starts_element = !p->writes;
    s->open_rounds++;
    for (uint32_t round = 0; go_round(p, &r); round++) {
        if (round > FIRST_BY_INDUCTION * s->unrolled)
            lca_prover_fail(p, differs);
        else if (!round && s->before && starts_element && !p->writes &&
                 s->done == expr_plus(&p->pool, r.done_at_start, s->unrolled))
            skip_rounds(p, &r);
    }
    s->open_rounds--;
    return true;
}

static void walk_case(prover *p, expr elements)
{
    prover_sweep *s = p->sweep;
    s->elements = elements;
    s->done = s->around = p->pool.zero;
    lca_prover_walk(p, s->given);
    if (s->is_learning) {
        s->pattern_around = s->around;
        if (!s->test || !s->pattern_length)
            lca_prover_fail(p, "its stride loop has no plain bound");
        s->is_learning = false;
    } else if (s->done != elements || p->writes ||
               (elements != p->pool.zero && s->around != s->pattern_around)) {
        lca_prover_fail(p, differs);
    }
}

static void walk_cases(prover *p)
{
    expr_pool *pool = &p->pool;
    prover_sweep *s = p->sweep;
    const uint32_t unrolled = s->unrolled;
    p->access_count = 0;
    walk_case(p, pool->one);
    struct expr_node model = {.kind = EXPR_ROUNDS, .own = ON_ROUNDS, .high = INFINITY};
    expr before = lca_expr_atom(pool, model);
    model.number = 1;
    s->after = lca_expr_atom(pool, model);
    expr many = expr_times(pool, lca_expr_add(pool, before, 1, s->after), unrolled);
    for (int divides = 0; divides <= s->asked_if_divides; divides++) {
        s->divides = divides;
        for (uint32_t n = 0; n < (FIRST_BY_INDUCTION + 1) * unrolled && !prover_stopped(p); n++) {
            s->before = n < FIRST_BY_INDUCTION * unrolled ? NULL : before;
            if (n != 1 || divides)
                walk_case(p, expr_plus(pool, s->before ? many : pool->zero, n));
        }
    }
    lca_races_check(p, s->index);
}

/* Compilers lift a test that no element changes out of the loop, and copy the loop to both sides.
 * Each side is then proved apart. Gives the loop's bound, or NULL if the arguments do not. */
static expr sweep(prover *p, prover_sweep s, uint32_t *sweeps)
{
    const prover_sweep fresh = s;
    s.number = ++*sweeps;
    p->sweep = &s;
    walk_cases(p);
    p->sweep = NULL;
    if (!prover_stopped(p)) {
        expr truth = lca_expr_negative(&p->pool, s.test);
        if (truth->kind == EXPR_CHOICE) /* The memo of a shift is of no more use. */
            ((struct expr_node *)truth)->memo[s.axis] = NULL;
        return lca_prover_bound(p, truth, s.axis);
    }
    if (!s.fork || *sweeps >= MAX_SWEEPS)
        return NULL;
    p->obstacle = (prover_obstacle){0};
    expr bounds[2] = {NULL, NULL};
    for (int enters = 0; enters < 2 && !prover_stopped(p); enters++) {
        prover_sweep side = fresh;
        side.given = enters ? s.fork : expr_and(&p->pool, expr_not(&p->pool, s.fork), s.given);
        bounds[enters] = sweep(p, side, sweeps);
    }
    return bounds[0] && bounds[1] ? lca_prover_greatest(p, bounds[0], bounds[1]) : NULL;
}

void lca_sweep_prove(prover *p, int axis, uint32_t unrolled)
{
    uint32_t sweeps = 0;
    prover_sweep s = {
        .axis = axis, .unrolled = unrolled, .given = p->pool.one, .is_learning = true};
    s.index = p->pool.leaves[EXPR_INDEX][axis];
    s.count = p->pool.leaves[EXPR_COUNT][axis];
    p->bounds[axis] = sweep(p, s, &sweeps);
}
