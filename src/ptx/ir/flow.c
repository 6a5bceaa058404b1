#include "ptx/ir/flow.h"

enum { MAX_NODES = 1 << 14, MAX_LOOP_DEPTH = 16 };

static bool ends_node(const ptx_instruction *instruction)
{
    return instruction->op == OP_BRANCH || instruction->op == OP_EXIT || instruction->op == OP_TRAP;
}

/* The nodes in the order of the text, with their edges. */
static ptx_node *split(ptx_arena *arena, const ptx_code *code, uint32_t *count)
{
    uint32_t *node_at = ARENA_ARRAY(arena, uint32_t, code->instruction_count + 1);
    if (!node_at)
        return NULL;
    node_at[0] = 1;
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        node_at[i + 1] |= ends_node(&code->instructions[i]);
        node_at[code->instructions[i].target] = 1;
    }
    *count = 0;
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        *count += node_at[i];
        node_at[i] = *count - 1;
    }
    ptx_node *nodes = *count <= MAX_NODES ? ARENA_ARRAY(arena, ptx_node, *count) : NULL;
    for (uint32_t i = 0; nodes && i < code->instruction_count; i++) {
        const ptx_instruction *instruction = &code->instructions[i];
        ptx_node *node = &nodes[node_at[i]];
        if (!node->end)
            node->first = i;
        node->end = i + 1;
        bool branches = instruction->op == OP_BRANCH;
        bool falls =
            branches ? instruction->predicate.kind != OPERAND_NONE : !ends_node(instruction);
        node->next[TAKEN] = branches ? &nodes[node_at[instruction->target]] : NULL;
        node->next[NOT_TAKEN] = falls && node + 1 != node->next[TAKEN] ? node + 1 : NULL;
    }
    return nodes;
}

/* Reverse postorder. While the search runs, a node's index counts the edges tried, from 1. */
static bool put_in_order(ptx_arena *arena, ptx_node *nodes, uint32_t count, ptx_flow *flow)
{
    ptx_node **stack = ARENA_ARRAY(arena, ptx_node *, count);
    ptx_node **order = ARENA_ARRAY(arena, ptx_node *, count);
    if (!stack || !order)
        return false;
    uint32_t unplaced = count;
    stack[0] = nodes;
    nodes->index = 1;
    for (uint32_t depth = 1; depth;) {
        ptx_node *node = stack[depth - 1];
        if (node->index > 2) {
            order[--unplaced] = node;
            depth--;
            continue;
        }
        ptx_node *next = node->next[node->index++ - 1];
        if (next)
            next->previous_count++;
        if (next && !next->index) {
            next->index = 1;
            stack[depth++] = next;
        }
    }
    flow->nodes = order + unplaced;
    flow->node_count = count - unplaced;
    for (uint32_t i = 0; i < flow->node_count; i++) {
        ptx_node *node = flow->nodes[i];
        node->index = i;
        node->previous = ARENA_ARRAY(arena, ptx_node *, node->previous_count);
        node->previous_count = 0;
    }
    return !arena->failed;
}

static ptx_node *common_dominator(ptx_node *a, ptx_node *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* One pass is enough, since the edges that close loops change no dominator. */
static void find_dominators(ptx_flow *flow)
{
    for (uint32_t i = 0; i < flow->node_count; i++) {
        ptx_node *node = flow->nodes[i];
        /* From the latest, so that the walks up the tree do not start over. */
        node->entries = node->previous_count;
        for (uint32_t p = node->entries; p--;)
            node->dominator = common_dominator(
                node->dominator ? node->dominator : node->previous[p], node->previous[p]);
        for (int edge = 0; edge < 2; edge++) {
            ptx_node *next = node->next[edge];
            if (next) {
                node->place_in_next[edge] = next->previous_count;
                next->previous[next->previous_count++] = node;
            }
        }
    }
    /* First each node's place within its dominator's range, and then within the whole. */
    for (uint32_t i = flow->node_count; i--;) {
        ptx_node *node = flow->nodes[i];
        node->subtree_size++;
        if (node->dominator) {
            node->subtree_first = node->dominator->subtree_size + 1;
            node->dominator->subtree_size += node->subtree_size;
        }
    }
    for (uint32_t i = 1; i < flow->node_count; i++)
        flow->nodes[i]->subtree_first += flow->nodes[i]->dominator->subtree_first;
}

/* Claims every node that reaches an edge back to the header without passing the header. */
static void claim_nodes(ptx_loop *loop, ptx_node **stack)
{
    uint32_t depth = 0;
    stack[depth++] = loop->header;
    loop->header->loop = loop;
    while (depth) {
        const ptx_node *node = stack[--depth];
        for (uint32_t i = 0; i < node->previous_count; i++) {
            ptx_node *previous = node->previous[i];
            if (previous->loop != loop && dominates(loop->header, previous)) {
                previous->loop = loop;
                stack[depth++] = previous;
            }
        }
    }
}

/* Outer loops come first, so an inner one takes its nodes over. */
static bool find_loops(ptx_arena *arena, ptx_flow *flow)
{
    ptx_node **stack = ARENA_ARRAY(arena, ptx_node *, flow->node_count);
    flow->loops = ARENA_ARRAY(arena, ptx_loop, flow->node_count + 1);
    if (!stack || !flow->loops)
        return false;
    flow->loops[flow->loop_count++].header = flow->nodes[0];
    for (uint32_t i = 0; i < flow->node_count; i++)
        flow->nodes[i]->loop = flow->loops;
    for (uint32_t i = 0; i < flow->node_count; i++) {
        ptx_node *node = flow->nodes[i];
        bool is_header = false;
        for (uint32_t back = node->entries; back < node->previous_count; back++)
            *(dominates(node, node->previous[back]) ? &is_header : &flow->is_tangled) = true;
        if (!is_header)
            continue;
        ptx_loop *loop = &flow->loops[flow->loop_count];
        *loop = (ptx_loop){flow->loop_count++, node->loop->depth + 1, node->loop, node, NULL, 0};
        if (loop->depth > MAX_LOOP_DEPTH)
            return false;
        claim_nodes(loop, stack);
    }
    return true;
}

bool lca_ptx_flow(ptx_arena *arena, const ptx_code *code, ptx_flow *flow)
{
    *flow = (ptx_flow){0};
    uint32_t count = 0;
    ptx_node *nodes = split(arena, code, &count);
    if (!nodes || !put_in_order(arena, nodes, count, flow))
        return false;
    find_dominators(flow);
    if (!find_loops(arena, flow))
        return false;
    for (uint32_t i = 0; i < flow->node_count; i++) {
        for (ptx_loop *loop = flow->nodes[i]->loop; loop; loop = loop->parent) {
            ptx_node **added =
                lca_arena_push(arena, &loop->nodes, &loop->node_count, sizeof(void *));
            if (!added)
                return false;
            *added = flow->nodes[i];
        }
    }
    return true;
}
