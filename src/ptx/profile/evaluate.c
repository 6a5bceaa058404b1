/* Carrying values through the control flow. Each loop is run twice: a probe, to see how one trip
 * changes each register, and then in earnest, with each register as start + step * counter. */
#include "ptx/profile/machine.h"

typedef struct evaluator {
    ptx_machine machine;
    ptx_analysis *analysis;
    ptx_value *merged; /* By phi: what the edges that were merged last bring to it. */
} evaluator;

/* A phi at the top of a loop. */
typedef struct carried {
    uint32_t phi;
    ptx_value start;
    ptx_value before; /* At the top of the probe, and at its end. */
    ptx_value after;
} carried;

#define FOR_EACH_PHI(phi, ssa, node)                                                               \
    for (uint32_t phi = (ssa)->first_phi[(node)->index]; phi;                                      \
         (phi) = (ssa)->definitions[phi].next_phi)

static ptx_value edge_condition(const evaluator *e, const ptx_node *from, const ptx_node *to)
{
    ptx_values *pool = e->analysis->pool;
    const ptx_node_facts *facts = &e->analysis->nodes[from->index];
    if (!facts->is_reached || !facts->condition)
        return lca_value_number(pool, facts->is_reached);
    return to == from->next[TAKEN] ? facts->condition : lca_value_not(pool, facts->condition);
}

/* What sends a thread to `join` by way of `from`, and not by way of `other`. */
static ptx_value merge_condition(const evaluator *e, const ptx_node *from, const ptx_node *other,
                                 const ptx_node *join)
{
    const ptx_node *toward = join;
    while (!dominates(from, other)) {
        toward = from;
        from = from->dominator;
        lca_values_spend(e->analysis->pool, 1);
    }
    ptx_value condition = e->analysis->nodes[from->index].condition;
    if (!condition)
        return lca_value_opaque(e->analysis->pool, (ptx_reliance){0});
    if (toward == from->next[TAKEN] || toward == from->next[NOT_TAKEN])
        return edge_condition(e, from, toward);
    return lca_value_opaque(e->analysis->pool, condition->on);
}

static ptx_value merge_values(ptx_values *pool, ptx_value condition, ptx_value a, ptx_value b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    /* Unoptimised code works out p && q and p || q by branching. */
    bool is_test = a->kind >= VALUE_NEGATIVE || b->kind >= VALUE_NEGATIVE;
    if (!is_test || !(is_number(a) || is_number(b)))
        return lca_value_choice(pool, condition, a, b);
    ptx_value test = is_number(a) ? b : a;
    ptx_value reaches = is_number(a) ? lca_value_not(pool, condition) : condition;
    if ((is_number(a) ? a : b) == pool->zero)
        return lca_value_and(pool, reaches, test);
    return lca_value_or(pool, lca_value_not(pool, reaches), test);
}

/* Joins what a range of the node's previous nodes bring. False if none of them leads here. */
static bool merge(evaluator *e, const ptx_node *node, uint32_t first, uint32_t end)
{
    ptx_values *pool = e->analysis->pool;
    const ptx_ssa *ssa = &e->analysis->ssa;
    const ptx_node *last = NULL;
    FOR_EACH_PHI (phi, ssa, node)
        e->merged[phi] = NULL;
    for (uint32_t i = end; i-- > first && lca_values_spend(pool, 1);) {
        const ptx_node *from = node->previous[i];
        if (edge_condition(e, from, node) == pool->zero)
            continue;
        ptx_value condition =
            last && ssa->first_phi[node->index] ? merge_condition(e, from, last, node) : NULL;
        FOR_EACH_PHI (phi, ssa, node) {
            ptx_value theirs = e->machine.values[ssa->definitions[phi].inputs[i]];
            e->merged[phi] = merge_values(pool, condition, theirs, e->merged[phi]);
            lca_values_spend(pool, 1);
        }
        last = from;
    }
    return last != NULL;
}

/* Sets the node's phis from the nodes before it. False if it is not reached. */
static bool enter(evaluator *e, const ptx_node *node)
{
    bool is_reached = merge(e, node, 0, node->entries);
    FOR_EACH_PHI (phi, &e->analysis->ssa, node)
        e->machine.values[phi] = e->merged[phi];
    return is_reached || !node->entries;
}

static const ptx_guard *guards_of(const evaluator *e, const ptx_node *node)
{
    const ptx_node *above = node->dominator;
    if (!above)
        return NULL;
    const ptx_guard *guards = e->analysis->nodes[above->index].guards;
    if (node->entries != 1 || !loop_holds(above->loop, node))
        return guards;
    return lca_guard_add(e->analysis->arena, guards, edge_condition(e, above, node),
                         above->end - 1);
}

static void run_loop(evaluator *e, const ptx_loop *loop);

/* The header's phis are set. */
static void run_nodes(evaluator *e, const ptx_loop *loop)
{
    lca_values_spend(e->analysis->pool, loop->node_count);
    for (uint32_t i = 0; i < loop->node_count; i++) {
        const ptx_node *node = loop->nodes[i];
        if (node->loop != loop) {
            if (node->loop->header == node && node->loop->parent == loop)
                run_loop(e, node->loop);
            continue;
        }
        ptx_node_facts *facts = &e->analysis->nodes[node->index];
        *facts = (ptx_node_facts){0};
        facts->is_reached = i == 0 || enter(e, node);
        if (!facts->is_reached)
            continue;
        if (!e->machine.is_probing)
            facts->guards = guards_of(e, node);
        lca_machine_run(&e->machine, node);
    }
}

/* Lists the phis, and gives each its value for the probe. Within another loop's probe that
 * is its start plus some amount, which keeps the stride of a pointer that both loops advance. */
static carried *start_probe(evaluator *e, const ptx_loop *loop, uint32_t *count)
{
    ptx_analysis *analysis = e->analysis;
    carried *all = NULL;
    FOR_EACH_PHI (phi, &analysis->ssa, loop->header) {
        ptx_value start = e->machine.values[phi];
        carried *added = start ? ARENA_PUSH(analysis->arena, all, *count) : NULL;
        if (!added)
            continue;
        ptx_reliance on = rely_wholly(ON_CARRIED(phi));
        e->machine.values[phi] =
            e->machine.is_probing
                ? value_add(analysis->pool, start, lca_value_opaque(analysis->pool, on))
                : lca_value_opaque(analysis->pool, rely_on_both(on, start->on));
        *added = (carried){.phi = phi, .start = start, .before = e->machine.values[phi]};
    }
    return all;
}

/* Which of the registers come to differ between threads, at whatever remove. */
static uint64_t carried_by_thread(const carried *all, uint32_t count)
{
    uint64_t found = ON_THREADS;
    for (uint64_t before = 0; before != found;) {
        before = found;
        for (uint32_t i = 0; i < count; i++)
            if (all[i].after && all[i].after->on.varies & found)
                found |= ON_CARRIED(all[i].phi);
    }
    return found;
}

static ptx_value drifting(ptx_values *pool, const ptx_loop *loop, ptx_reliance on,
                          uint64_t by_thread)
{
    if (on.varies & by_thread & ON_ANY_CARRIED)
        on = rely_on_both(on, rely_wholly(ON_THREADS));
    on = rely_on_both(on, rely_wholly(ON_LOOP(loop->index)));
    on.depends &= ~ON_ANY_CARRIED;
    on.varies &= ~ON_ANY_CARRIED;
    return lca_value_opaque(pool, on);
}

/* An index is often carried twice, in 32 bits and widened, and only one copy is advanced. */
static const carried *original_of(ptx_values *pool, const carried *all, uint32_t count,
                                  const carried *each)
{
    if (!each->after || depends_on(each->after, ON_CARRIED(each->phi)) ||
        !lca_values_spend(pool, count))
        return each;
    for (const carried *other = all; other < all + count; other++)
        if (other->start == each->start && other->after == each->after &&
            lca_value_coefficient(other->after, other->before) == 1)
            return other;
    return each;
}

static ptx_value value_on_any_trip(evaluator *e, const ptx_loop *loop, const carried *each,
                                   uint64_t by_thread)
{
    ptx_values *pool = e->analysis->pool;
    ptx_loop_facts *facts = &e->analysis->loops[loop->index];
    if (!each->after || each->after == each->start)
        return each->start;
    ptx_value step = value_subtract(pool, each->after, each->before);
    if (!depends_on(step, ON_ANY_CARRIED) && step != pool->unknown)
        return value_add(pool, each->start, lca_value_multiply(pool, step, facts->counter));
    bool doubles = step == each->before;
    ptx_value two = lca_value_number(pool, 2);
    bool rounds_up =
        each->after == lca_value_quotient(pool, value_plus(pool, each->before, 1), two);
    if (doubles || rounds_up || each->after == lca_value_quotient(pool, each->before, two)) {
        struct ptx_value_node model = {.kind = doubles ? VALUE_DOUBLED : VALUE_HALVED,
                                       .number = loop->index,
                                       .a = each->start,
                                       .b = lca_value_number(pool, rounds_up)};
        model.on = rely_on_both(each->start->on, rely_wholly(ON_LOOP(loop->index)));
        return lca_value_atom(pool, &model);
    }
    if (lca_value_coefficient(each->after, each->before) == 1)
        return value_add(pool, each->start,
                         drifting(pool, loop, step->on, by_thread & ~ON_CARRIED(each->phi)));
    facts->carries_seed |= depends_on(each->start, ON_BLOCKS) &&
                           !depends_on(each->start, ON_DATA) &&
                           depends_on(each->after, ON_CARRIED(each->phi));
    return drifting(pool, loop, rely_on_both(each->start->on, each->after->on), by_thread);
}

/* Whether threads leave the loop when their own data says so, as in a search. */
static bool scatters(const evaluator *e, const ptx_loop *loop)
{
    for (uint32_t i = 0; i < loop->node_count; i++) {
        const ptx_node *node = loop->nodes[i];
        ptx_value condition = e->analysis->nodes[node->index].condition;
        if (condition && condition->on.jumps & ON_THREADS &&
            condition->on.jumps & ON_LOOP(loop->index) &&
            (!loop_holds(loop, node->next[TAKEN]) || !loop_holds(loop, node->next[NOT_TAKEN])))
            return true;
    }
    return false;
}

static void run_loop(evaluator *e, const ptx_loop *loop)
{
    ptx_machine *machine = &e->machine;
    const ptx_node *header = loop->header;
    if (!enter(e, header)) {
        for (uint32_t i = 0; i < loop->node_count; i++)
            e->analysis->nodes[loop->nodes[i]->index] = (ptx_node_facts){0};
        return;
    }
    uint32_t count = 0;
    carried *all = start_probe(e, loop, &count);
    bool was_probing = machine->is_probing;
    machine->is_probing = true;
    machine->scattered &= ~ON_LOOP(loop->index);
    run_nodes(e, loop);
    machine->is_probing = was_probing;
    if (was_probing)
        return;

    bool repeats = merge(e, header, header->entries, header->previous_count);
    for (uint32_t i = 0; i < count && repeats; i++)
        all[i].after = e->merged[all[i].phi];
    uint64_t by_thread = carried_by_thread(all, count);
    for (uint32_t i = 0; i < count; i++)
        machine->values[all[i].phi] = value_on_any_trip(
            e, loop, original_of(e->analysis->pool, all, count, &all[i]), by_thread);
    run_nodes(e, loop);
    if (scatters(e, loop))
        machine->scattered |= ON_LOOP(loop->index);
}

bool lca_ptx_evaluate(ptx_analysis *analysis)
{
    const ptx_flow *flow = &analysis->flow;
    evaluator e = {.machine.analysis = analysis, .analysis = analysis};
    e.machine.values = ARENA_ARRAY(analysis->arena, ptx_value, analysis->ssa.definition_count);
    e.merged = ARENA_ARRAY(analysis->arena, ptx_value, analysis->ssa.definition_count);
    analysis->nodes = ARENA_ARRAY(analysis->arena, ptx_node_facts, flow->node_count);
    analysis->loops = ARENA_ARRAY(analysis->arena, ptx_loop_facts, flow->loop_count);
    analysis->spaces = ARENA_ARRAY(analysis->arena, ptx_space, analysis->code.instruction_count);
    if (analysis->arena->failed)
        return false;
    analysis->use_count = analysis->test_count = analysis->sighting_count = 0;
    analysis->used = 0;
    for (uint32_t i = 0; i < flow->loop_count; i++)
        analysis->loops[i].counter = lca_value_leaf(analysis->pool, VALUE_COUNTER, i);
    run_nodes(&e, flow->loops);
    return lca_values_spend(analysis->pool, 0);
}
