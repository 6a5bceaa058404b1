/* How often each node runs for one trip of its loop, from what ordinary launches do at branches. */
#include "ptx/profile/analysis.h"

/* A side of a branch that costs less only hands values on to where the sides meet. */
enum { LEAST_WORK = 3 };

typedef enum outcome { USUALLY_FALSE, USUALLY_TRUE, EITHER } outcome;

typedef struct weigher {
    ptx_analysis *analysis;
    float *work;      /* By node: its own and that of all the nodes that it dominates. */
    uint32_t *widest; /* By node: the most source trips in a trip of a loop that it dominates. */
    uint32_t *widest_within; /* By loop: the same for the loops directly inside it. */
    uint32_t *deepest;       /* By node: the deepest loop among the nodes that it dominates. */
} weigher;

static outcome opposite(outcome of)
{
    return of == EITHER ? EITHER : of == USUALLY_TRUE ? USUALLY_FALSE : USUALLY_TRUE;
}

/* The maths library compares a double's upper word with those of infinity and of the least normal
 * number. Ordinary values lie between. */
static outcome outcome_on_exponent(ptx_value difference)
{
    const uint64_t least_normal = 0x00100000;
    const uint64_t infinity = 0x7ff00000;
    uint64_t limit = magnitude(difference->constant);
    if (!difference->on.jumps || difference->term_count != 1)
        return EITHER;
    outcome is_above = leading_coefficient(difference) < 0 ? USUALLY_TRUE : USUALLY_FALSE;
    if (limit + 1 >= least_normal && limit <= least_normal)
        return is_above;
    return limit + 1 >= infinity && limit <= infinity + 1 ? opposite(is_above) : EITHER;
}

static outcome usual_outcome(ptx_value condition)
{
    switch (condition->kind) {
    case VALUE_UNLIKELY:
        return USUALLY_FALSE;
    case VALUE_NOT:
        return opposite(usual_outcome(condition->a));
    case VALUE_AND: {
        outcome a = usual_outcome(condition->a);
        outcome b = usual_outcome(condition->b);
        return a == USUALLY_FALSE || b == USUALLY_FALSE ? USUALLY_FALSE : a == b ? a : EITHER;
    }
    case VALUE_ZERO:
        /* One element of the problem, one block, or one pattern of a float's bits. */
        for (uint32_t i = 0; i < condition->a->term_count; i++)
            for (int f = 0; f < MAX_FACTORS && condition->a->terms[i].factors[f]; f++)
                if (condition->a->terms[i].factors[f]->kind == VALUE_BLOCK)
                    return USUALLY_FALSE;
        return condition->on.jumps && magnitude(condition->a->constant) >> 20 ? USUALLY_FALSE
                                                                              : EITHER;
    case VALUE_NEGATIVE:
        return outcome_on_exponent(condition->a);
    default:
        return is_number(condition) ? (outcome)(condition->constant != 0) : EITHER;
    }
}

/* A comparison of indices with the size of the problem, the block or a row. */
static bool is_bounds_check(ptx_value condition)
{
    if (condition->kind == VALUE_NOT)
        return is_bounds_check(condition->a);
    if (condition->kind == VALUE_AND)
        return is_bounds_check(condition->a) && is_bounds_check(condition->b);
    if (!(condition->on.varies & ON_THREADS))
        return true;
    if (condition->on.jumps & ON_THREADS || !condition->a)
        return false;
    for (uint32_t i = 0; i < condition->a->term_count; i++) {
        ptx_value atom = condition->a->terms[i].factors[0];
        if (atom->kind == VALUE_REMAINDER && depends_on(atom, ON_THREADS) &&
            condition->kind == VALUE_ZERO)
            return false;
    }
    return depends_on(condition, ON_BLOCKS | ON_PARAMETERS | ON_BLOCK_SIDES) ||
           (condition->kind == VALUE_NEGATIVE &&
            magnitude(condition->a->constant) >= LARGEST_BLOCK - 1);
}

/* The work that only this side of a branch does. */
static float work_of_side(const weigher *w, const ptx_node *side)
{
    return side->entries == 1 ? w->work[side->index] : 0;
}

/* If the branch tests what unrolling left over, the edge that it takes when nothing is. */
static int edge_with_no_leftovers(const weigher *w, const ptx_node *node, ptx_value condition)
{
    ptx_analysis *analysis = w->analysis;
    ptx_value remainder = lca_value_tested_remainder(condition);
    if (!remainder || !is_power_of_two((uint64_t)remainder->b->constant) ||
        remainder->b->constant > w->widest_within[node->loop->index])
        return -1;
    bool is_own_index = lca_value_coefficient(remainder->a, analysis->thread[0]) > 0;
    if (is_own_index || (depends_on(remainder, ON_THREADS) && remainder->b->constant == WARP))
        return -1;
    bool negated = condition->kind == VALUE_NOT;
    ptx_value test = negated ? condition->a : condition;
    bool holds = test->kind == VALUE_ZERO ? test->a->constant == 0 : test->a->constant < 0;
    int edge = holds != negated ? TAKEN : NOT_TAKEN;
    /* Some compilers test the trips less one, but the branch then skips just the leftovers. */
    if ((node->next[TAKEN]->entries == 1) != (node->next[NOT_TAKEN]->entries == 1) &&
        test->a->constant == 1 - remainder->b->constant)
        edge = node->next[TAKEN]->entries == 1 ? NOT_TAKEN : TAKEN;
    const ptx_node *other = node->next[!edge];
    return other->entries == 1 && w->widest[other->index] >= remainder->b->constant ? -1 : edge;
}

static bool picks_threads(ptx_analysis *analysis, ptx_value condition)
{
    uint32_t count = 0;
    const ptx_guard as_is = {.condition = condition};
    const ptx_guard negated = {.condition = lca_value_not(analysis->pool, condition)};
    return lca_guard_scope(analysis, &as_is, &count) != LCA_PER_THREAD ||
           lca_guard_scope(analysis, &negated, &count) != LCA_PER_THREAD;
}

/* The share of warps that take each edge. Both are 1 where a warp's threads part. */
static void split_warps(const weigher *w, const ptx_node *node, float shares[2])
{
    ptx_analysis *analysis = w->analysis;
    ptx_node_facts *facts = &analysis->nodes[node->index];
    ptx_value condition = facts->condition;
    bool by_thread = condition->on.varies & ON_THREADS;
    if (!loop_holds(node->loop, node->next[TAKEN]) ||
        !loop_holds(node->loop, node->next[NOT_TAKEN])) {
        facts->diverges = by_thread && !is_bounds_check(condition) &&
                          analysis->loops[node->loop->index].role == LOOP_PLAIN;
        return;
    }
    outcome usual = usual_outcome(condition);
    if (usual != EITHER) {
        shares[usual == USUALLY_TRUE ? NOT_TAKEN : TAKEN] = 0;
        return;
    }
    facts->diverges = !is_bounds_check(condition) && !picks_threads(analysis, condition);
    float work[2] = {work_of_side(w, node->next[TAKEN]), work_of_side(w, node->next[NOT_TAKEN])};
    if (work[0] < LEAST_WORK || work[1] < LEAST_WORK)
        return;
    /* A compiler keeps a second version of a loop nest for when the inner loop has no trips. */
    uint32_t depth[2] = {w->deepest[node->next[TAKEN]->index],
                         w->deepest[node->next[NOT_TAKEN]->index]};
    if (depth[0] != depth[1] && condition->kind == VALUE_NEGATIVE && !by_thread)
        shares[depth[TAKEN] < depth[NOT_TAKEN] ? TAKEN : NOT_TAKEN] = 0;
    else if (is_bounds_check(condition) && depends_on(condition, ON_BLOCKS))
        shares[work[TAKEN] < work[NOT_TAKEN] ? TAKEN : NOT_TAKEN] = 0;
    else if (!by_thread)
        shares[TAKEN] = shares[NOT_TAKEN] = 0.5F;
}

static void measure(const weigher *w)
{
    const ptx_analysis *analysis = w->analysis;
    for (uint32_t n = analysis->flow.node_count; n--;) {
        const ptx_node *node = analysis->flow.nodes[n];
        for (uint32_t i = node->first; i < node->end; i++)
            w->work[n] += lca_ptx_cost(&analysis->code.instructions[i]).instructions;
        if (node->loop->header == node && node->loop->parent) {
            const ptx_loop_facts *loop = &analysis->loops[node->loop->index];
            uint32_t trips =
                loop->step > loop->unroll && loop->step <= WARP ? loop->step : loop->unroll;
            raise_limit(&w->widest[n], trips);
            raise_limit(&w->widest_within[node->loop->parent->index], trips);
        }
        raise_limit(&w->deepest[n], node->loop->depth);
        if (node->dominator) {
            raise_limit(&w->deepest[node->dominator->index], w->deepest[n]);
            w->work[node->dominator->index] += w->work[n];
            raise_limit(&w->widest[node->dominator->index], w->widest[n]);
        }
    }
}

static void pass_on(const weigher *w, const ptx_node *node)
{
    ptx_analysis *analysis = w->analysis;
    const ptx_node_facts *facts = &analysis->nodes[node->index];
    float shares[2] = {1, 1};
    int only = facts->condition ? edge_with_no_leftovers(w, node, facts->condition) : -1;
    if (facts->condition && only < 0)
        split_warps(w, node, shares);
    for (int edge = 0; edge < 2; edge++) {
        const ptx_node *next = node->next[edge];
        if (!next || next->index <= node->index || only == !edge)
            continue;
        analysis->nodes[next->index].weight += facts->weight * shares[edge];
        analysis->nodes[next->index].is_leftover &= facts->is_leftover;
    }
}

void lca_ptx_weigh_nodes(ptx_analysis *analysis)
{
    const ptx_flow *flow = &analysis->flow;
    weigher w = {analysis, ARENA_ARRAY(analysis->arena, float, flow->node_count),
                 ARENA_ARRAY(analysis->arena, uint32_t, flow->node_count),
                 ARENA_ARRAY(analysis->arena, uint32_t, flow->loop_count),
                 ARENA_ARRAY(analysis->arena, uint32_t, flow->node_count)};
    if (analysis->arena->failed)
        return;
    measure(&w);
    analysis->nodes[0].weight = 1;
    for (uint32_t n = 1; n < flow->node_count; n++)
        analysis->nodes[n].is_leftover = true;
    for (uint32_t n = 0; n < flow->node_count; n++) {
        const ptx_node *node = flow->nodes[n];
        ptx_node_facts *facts = &analysis->nodes[n];
        if (node->dominator && facts->weight > analysis->nodes[node->dominator->index].weight)
            facts->weight = analysis->nodes[node->dominator->index].weight;
        if (!facts->is_reached || analysis->code.instructions[node->end - 1].op == OP_TRAP)
            facts->weight = 0;
        if (facts->is_reached)
            pass_on(&w, node);
    }
}
