/* Follows a kernel's control flow once, with the truth that says when each node runs, and checks
 * that no effect depends on how the threads are split into blocks. */
#include "ptx/prove/prover.h"

enum { STEPS_PER_INSTRUCTION = 256, SPARE_STEPS = 1 << 20, LEAST_BLIND_STEP = 256 };

/* Names of opaque atoms. */
enum { NAME_CARRIED = 8, NAME_RECURRENCE, NAME_FIXED };

static void walk_loop(prover *p, const ptx_loop *loop);

static expr leaf(prover *p, expr_kind kind, int axis, uint32_t own, double low, double high)
{
    struct expr_node model = {.kind = kind, .number = axis, .own = own, .low = low, .high = high};
    return lca_expr_atom(&p->pool, model);
}

/* A special register that the view does not let change. */
static expr fixed(prover *p, int kind, int axis)
{
    struct expr_node model = {.kind = EXPR_OPAQUE, .number = NAME_FIXED, .own = ON_DATA};
    model.bits = (uint32_t)(kind * AXES + axis);
    model.high = INT32_MAX;
    return lca_expr_atom(&p->pool, model);
}

static bool is_of_grid(int kind)
{
    return kind == OPERAND_BLOCK || kind == OPERAND_GRID_SIDE;
}

static void start_axis(prover *p, int axis, bool is_swept)
{
    expr_pool *pool = &p->pool;
    prover_unit unit = axis ? UNIT_THREAD : p->view.unit;
    double threads = unit == UNIT_WARP ? WARP : 1;
    double side = LARGEST_BLOCK / threads;
    /* In a sweep an index also stands for the later elements, which have no limit. */
    double count = is_swept ? INFINITY : (double)MAX_AXIS_THREADS / threads;
    const double highs[] = {side - 1, INT32_MAX, side, INT32_MAX, count - 1, count};
    for (int i = 0; i <= EXPR_COUNT - EXPR_THREAD; i++) {
        expr_kind kind = EXPR_THREAD + i;
        uint32_t own = 1U << (AXES * i + axis) | (is_swept && kind == EXPR_INDEX ? ON_ELEMENT : 0);
        bool is_size = kind == EXPR_BLOCK_SIDE || kind == EXPR_GRID_SIDE || kind == EXPR_COUNT;
        pool->leaves[kind][axis] = leaf(p, kind, axis, own, is_size, highs[i]);
    }
    for (int kind = OPERAND_THREAD; kind <= OPERAND_GRID_SIDE; kind++) {
        bool of_grid = is_of_grid(kind);
        expr value = pool->leaves[EXPR_THREAD + kind - OPERAND_THREAD][axis];
        if (axis && p->view.is_flat)
            value = kind >= OPERAND_BLOCK_SIDE ? pool->one : pool->zero;
        else if (p->view.block_axes >> axis & 1 || (unit == UNIT_COLUMN && of_grid))
            value = fixed(p, kind, axis);
        else if (unit == UNIT_COLUMN)
            value = pool->leaves[kind == OPERAND_THREAD ? EXPR_INDEX : EXPR_COUNT][axis];
        else if (unit == UNIT_WARP && !of_grid)
            value = lca_expr_add(
                pool, kind == OPERAND_THREAD ? p->registers[OPERAND_LANE][0] : pool->zero, WARP,
                value);
        p->registers[kind][axis] = value;
    }
}

void lca_prover_start(prover *p, ptx_arena *arena, int swept)
{
    lca_expr_start(&p->pool, arena,
                   SPARE_STEPS + (int64_t)STEPS_PER_INSTRUCTION * p->code->instruction_count);
    p->values = ARENA_ARRAY(arena, expr, p->ssa->definition_count);
    p->edges = lca_arena_array(arena, p->flow->node_count, sizeof *p->edges);
    p->pool.is_spent |= arena->failed;
    p->varying = ON_SPLIT | (swept < 0 ? 0 : (uint32_t)(ON_INDEX | ON_COUNT) << swept | ON_ROUNDS);
    p->max_threads = MAX_AXIS_THREADS;
    p->max_index = INT64_MAX;
    p->registers[OPERAND_LANE][0] = leaf(p, EXPR_LANE, 0, ON_LANE, 0, WARP - 1);
    for (int axis = 0; axis < AXES; axis++)
        start_axis(p, axis, axis == swept);
    for (int kind = OPERAND_THREAD; kind <= OPERAND_GRID_SIDE; kind++) {
        expr *axes = p->registers[kind];
        expr along_x = axes[0];
        int turned = p->view.turned[is_of_grid(kind)];
        axes[0] = axes[turned];
        axes[turned] = along_x;
    }
}

void lca_prover_fail(prover *p, const char *obstacle)
{
    if (!prover_stopped(p))
        p->obstacle = (prover_obstacle){obstacle, span_of(""), "", p->at, false};
}

static void blame_split(prover *p, uint32_t depends)
{
    static const char *const names[] = {"threadIdx.x", "threadIdx.y", "threadIdx.z", "blockIdx.x",
                                        "blockIdx.y",  "blockIdx.z",  "blockDim.x",  "blockDim.y",
                                        "blockDim.z",  "gridDim.x",   "gridDim.y",   "gridDim.z"};
    /* A stray THREAD is often what is left of a product that lacks the rest of an index. */
    int bit = __builtin_ctz(depends & ON_SPLIT & ~ALL_AXES ? depends & ~ALL_AXES : depends);
    if (!prover_stopped(p))
        p->obstacle = (prover_obstacle){"it uses ", span_of(names[bit]),
                                        " other than in its global index", p->at, true};
}

/* A surplus thread may read what the first thread along the axis reads too. */
static bool is_shared_read(prover_effect effect, expr reach, int axis)
{
    uint32_t depends = effect.what->depends | reach->depends;
    /* What comes off the stack does not show what it was made from. */
    uint32_t used = effect.address ? effect.address->depends | reach->depends : depends;
    bool is_spilt = used & ON_STACK && used & ON_DATA;
    return effect.kind == EFFECT_READ && !is_spilt &&
           !(depends & ((uint32_t)ON_INDEX << axis | ON_LOOP));
}

static void bound_effect(prover *p, prover_effect effect, int axis)
{
    uint32_t depends = effect.what->depends | p->reach->depends;
    if (depends & (uint32_t)ON_COUNT << axis && !p->counted[axis])
        p->counted[axis] = p->at;
    if (p->reach->depends & (uint32_t)ON_INDEX << axis && !(p->reach->depends & ON_DATA))
        p->tested |= 1U << axis;
    if (effect.kind == EFFECT_PRIVATE || p->runs_off >> axis & 1 ||
        is_shared_read(effect, p->reach, axis))
        return;
    expr bound = lca_prover_bound(p, p->reach, axis);
    if (bound) {
        p->bounds[axis] = p->bounds[axis] ? lca_prover_greatest(p, p->bounds[axis], bound) : bound;
        return;
    }
    p->unguarded[axis] = p->unguarded[axis] ? p->unguarded[axis] : p->at;
    if (!effect.address || effect.address->depends & ((uint32_t)ON_INDEX << axis | ON_LOOP))
        p->runs_off |= 1U << axis;
}

void lca_prover_note(prover *p, prover_effect effect)
{
    uint32_t depends = effect.what->depends | p->reach->depends;
    if (depends & ON_SPLIT)
        blame_split(p, depends);
    if (depends & ON_ARRIVAL)
        lca_prover_fail(p, "it uses what an atomic returns, which depends on the order of threads");
    if (depends & ON_UNKNOWN)
        lca_prover_fail(p, "it uses a value that could not be followed");
    if (prover_stopped(p))
        return;
    if (p->sweep) {
        lca_sweep_note(p, effect);
        return;
    }
    lca_races_note(p, effect);
    p->writes += effect.kind != EFFECT_READ;
    p->seems_to_reduce |= effect.kind == EFFECT_UPDATE && effect.address && !p->loop &&
                          depends & ON_CARRIED &&
                          !(effect.address->depends & (ALL_AXES * ON_INDEX | ON_CARRIED));
    for (int axis = 0; axis < AXES; axis++)
        bound_effect(p, effect, axis);
}

static expr edge_into(const prover *p, const ptx_node *node, uint32_t place)
{
    const ptx_node *from = node->previous[place];
    expr edge = p->edges[from->index][from->next[TAKEN] == node ? TAKEN : NOT_TAKEN];
    return edge ? edge : p->pool.zero;
}

static expr reach_of(prover *p, const ptx_node *node, bool closes_loop)
{
    expr reach = node->index ? p->pool.zero : p->pool.one;
    uint32_t first = closes_loop ? node->entries : 0;
    for (uint32_t i = closes_loop ? node->previous_count : node->entries; i-- > first;)
        reach = expr_or(&p->pool, edge_into(p, node, i), reach);
    return reach;
}

/* A register that was never written may as well hold what it does on the other paths. */
expr lca_prover_join(prover *p, uint32_t phi, expr reach, bool closes_loop)
{
    const ptx_definition *definition = &p->ssa->definitions[phi];
    const ptx_node *node = definition->node;
    expr value = NULL;
    uint32_t end = closes_loop ? node->previous_count : node->entries;
    for (uint32_t i = closes_loop ? node->entries : 0; i < end; i++) {
        expr edge = edge_into(p, node, i);
        expr input = p->values[definition->inputs[i]];
        if (edge != p->pool.zero && input && input != value)
            value = value ? lca_expr_select(&p->pool, lca_expr_assume(&p->pool, edge, reach), input,
                                            value)
                          : input;
    }
    return value;
}

static void walk_node(prover *p, const ptx_node *node, expr reach)
{
    expr_pool *pool = &p->pool;
    expr *edges = p->edges[node->index];
    edges[TAKEN] = edges[NOT_TAKEN] = pool->zero;
    if (reach == pool->zero)
        return;
    p->reach = reach;
    for (uint32_t i = node->first; i < node->end && !prover_stopped(p); i++)
        lca_prover_execute(p, &p->code->instructions[i]);
    if (!node->next[TAKEN] || !node->next[NOT_TAKEN]) {
        edges[node->next[TAKEN] ? TAKEN : NOT_TAKEN] = reach;
        return;
    }
    const ptx_operand *predicate = &p->code->instructions[node->end - 1].predicate;
    expr test = p->values[p->ssa->of_predicate[node->index]];
    test = lca_expr_truth(pool, test ? test : pool->unknown);
    edges[predicate->negated ? NOT_TAKEN : TAKEN] = expr_and(pool, test, reach);
    edges[predicate->negated ? TAKEN : NOT_TAKEN] = lca_expr_select(pool, test, pool->zero, reach);
}

expr lca_prover_round(prover *p, const ptx_loop *loop, expr entry)
{
    walk_node(p, loop->header, entry);
    for (uint32_t i = 1; i < loop->node_count && !prover_stopped(p); i++) {
        const ptx_node *node = loop->nodes[i];
        if (node->loop->header == node && node->loop->parent == loop)
            walk_loop(p, node->loop);
        if (node->loop != loop || p->code->instructions[node->first].op == OP_EXIT)
            continue;
        expr reach = reach_of(p, node, false);
        for (uint32_t phi = p->ssa->first_phi[node->index]; phi;
             phi = p->ssa->definitions[phi].next_phi)
            p->values[phi] = lca_prover_join(p, phi, reach, false);
        walk_node(p, node, reach);
    }
    return reach_of(p, loop->header, true);
}

/* A loop that is entered is left, so its exits need only say which of them is taken. */
static void settle_exits(prover *p, const ptx_loop *loop, expr entry)
{
    expr any = p->pool.zero;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = loop->node_count; i--;) {
            const ptx_node *node = loop->nodes[i];
            for (int side = TAKEN; side <= NOT_TAKEN; side++) {
                expr *edge = &p->edges[node->index][side];
                if (!node->next[side] || loop_holds(loop, node->next[side]))
                    continue;
                if (pass)
                    *edge = expr_and(&p->pool, lca_expr_assume(&p->pool, *edge, any), entry);
                else
                    any = expr_or(&p->pool, *edge, any);
            }
        }
    }
}

/* Whether a loop's test sees only fixed values, and counters that start and step by fixed values.
 */
static bool only_counts(prover *p, const ptx_loop *loop, expr again, expr value)
{
    if (!value || !(value->depends & (ON_LOOP | ON_DATA | ON_LANE | ALL_AXES * ON_INDEX)))
        return true;
    if (value->own & ON_CARRIED) {
        bool is_own = p->ssa->definitions[value->bits].node == loop->header;
        expr next = is_own ? lca_prover_join(p, value->bits, again, true) : NULL;
        return next && expr_is_number(expr_minus(&p->pool, next, value)) &&
               only_counts(p, loop, again, value->a);
    }
    if (value->own || !lca_expr_enter(&p->pool))
        return false;
    bool counts = only_counts(p, loop, again, value->a) && only_counts(p, loop, again, value->b) &&
                  only_counts(p, loop, again, value->c);
    for (uint32_t i = 0; value->kind == EXPR_SUM && i < value->term_count; i++)
        counts = counts && only_counts(p, loop, again, value->terms[i].atom);
    expr_leave(&p->pool, NULL);
    return counts;
}

/* `for (i = index; i < n; i += 16384)` checks its bounds, but is meant for 16384 threads and not n.
 * A thread that walks down a column has a second bound, for the row. */
static void find_blind_stride(prover *p, expr phi, expr step, expr entry, expr again)
{
    if (again->kind != EXPR_CHOICE || again->a->kind != EXPR_NEGATIVE ||
        step->depends & (ON_LOOP | ALL_AXES * (ON_INDEX | ON_COUNT)) ||
        (expr_is_number(step) && step->constant < LEAST_BLIND_STEP))
        return;
    uint32_t axes = 0;
    FOR_EACH_TERM (term, again->a->a) {
        expr rest;
        expr tested = term->atom->kind == EXPR_EXTEND ? term->atom->a : term->atom;
        if (lca_expr_factor(&p->pool, tested, phi, &rest) == p->pool.one)
            axes = phi->depends / ON_INDEX;
        else if (tested->depends & ALL_AXES * ON_INDEX)
            return;
    }
    for (int axis = 0; axis < AXES; axis++) {
        expr bound = axes >> axis & 1 ? lca_prover_bound(p, entry, axis) : NULL;
        if (bound && !expr_is_number(bound) && bound->kind != EXPR_LEAST && !p->counted[axis]) {
            p->counted[axis] = p->at;
            p->steps_blindly = true;
        }
    }
}

/* Under `#pragma unroll` a round steps over several elements, and tests each. */
static void find_unrolling(prover *p, expr start, expr step)
{
    for (int axis = 0; start && axis < AXES; axis++) {
        expr rest;
        expr unit = lca_expr_factor(&p->pool, start, p->pool.leaves[EXPR_INDEX][axis], &rest);
        expr span = lca_expr_factor(&p->pool, step, p->pool.leaves[EXPR_COUNT][axis], &rest);
        if (!expr_is_number(unit) || !expr_is_number(span) || unit->constant <= 0)
            continue;
        int64_t elements = span->constant / unit->constant;
        if (elements > p->unrolled[axis] && elements <= MAX_UNROLLED)
            p->unrolled[axis] = (uint32_t)elements;
    }
}

/* The terms that depend on the split. A compiler may count from threadIdx and add the rest later.
 */
static expr split_part(prover *p, expr value)
{
    expr part = p->pool.zero;
    FOR_EACH_TERM (term, value)
        if (term->atom->depends & ON_SPLIT)
            part = lca_expr_add(&p->pool, part, term->factor, term->atom);
    return part;
}

/* Each phi is the split part of its start, plus an atom that stands for the rest in any one trip.
 * That does not depend on the split, by induction, if its next value and the loop's test do not. */
static void walk_trips(prover *p, const ptx_loop *loop, expr entry)
{
    expr_pool *pool = &p->pool;
    const uint32_t first = p->ssa->first_phi[loop->header->index];
    struct expr_node model = {.kind = EXPR_OPAQUE, .number = NAME_CARRIED};
    model.own = ON_LOOP | ON_CARRIED;
    model.c = lca_sweep_element(p, true);
    model.low = -INFINITY;
    model.high = INFINITY;
    for (uint32_t phi = first; phi; phi = p->ssa->definitions[phi].next_phi) {
        model.bits = phi;
        expr part = p->values[phi] ? split_part(p, p->values[phi]) : pool->zero;
        model.a = p->values[phi] ? expr_minus(pool, p->values[phi], part) : NULL;
        p->values[phi] = lca_expr_add(pool, part, 1, lca_expr_atom(pool, model));
    }
    uint32_t outer = p->loop;
    p->loop = loop->index;
    expr again = lca_prover_round(p, loop, entry);
    if (prover_stopped(p))
        return;
    p->reach = again;
    p->at = &p->code->instructions[loop->header->previous[loop->header->entries]->end - 1];
    expr recurrences = pool->zero;
    for (uint32_t phi = first; phi; phi = p->ssa->definitions[phi].next_phi) {
        expr next = lca_prover_join(p, phi, again, true);
        expr part = split_part(p, p->values[phi]);
        expr atom = expr_minus(pool, p->values[phi], part);
        next = next ? expr_minus(pool, next, part) : NULL;
        recurrences = lca_expr_opaque(pool, NAME_RECURRENCE, recurrences, atom, next);
        if (!next || p->sweep)
            continue;
        expr step = expr_minus(pool, next, atom);
        p->strides[loop->index] |= step->depends / ON_COUNT & ALL_AXES;
        find_unrolling(p, atom->a, step);
        find_blind_stride(p, atom, step, entry, again);
    }
    p->carried |= recurrences->depends;
    if (again != pool->zero && !(lca_expr_assume(pool, again, entry)->depends & ON_CARRIED))
        lca_prover_fail(p, "it has a loop that may wait for another thread");
    /* A loop that every thread runs alike ends for a surplus thread as it does for the first. */
    bool ends = !p->sweep && only_counts(p, loop, again, again);
    lca_prover_note(
        p, (prover_effect){.kind = ends ? EFFECT_PRIVATE : EFFECT_LOOP, .what = recurrences});
    p->loop = outer;
    settle_exits(p, loop, entry);
}

static void walk_loop(prover *p, const ptx_loop *loop)
{
    expr entry = reach_of(p, loop->header, false);
    for (uint32_t phi = p->ssa->first_phi[loop->header->index]; phi;
         phi = p->ssa->definitions[phi].next_phi)
        p->values[phi] = lca_prover_join(p, phi, entry, false);
    if (entry == p->pool.zero)
        lca_prover_round(p, loop, entry);
    else if (!p->sweep || !lca_sweep_loop(p, loop, entry))
        walk_trips(p, loop, entry);
}

void lca_prover_walk(prover *p, expr given)
{
    p->writes = 0;
    if (!prover_stopped(p))
        lca_prover_round(p, p->flow->loops, given);
}
