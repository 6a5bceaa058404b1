/* Phis go on the iterated dominance frontiers of a register's writes, as in Cytron et al. (1991).
 */
#include "ptx/ir/ssa.h"

enum { STEPS_PER_INSTRUCTION = 32, SPARE_STEPS = 1 << 18 };

typedef struct node_list {
    const ptx_node *node;
    struct node_list *next;
} node_list;

typedef struct register_facts {
    node_list *writers; /* The latest first. */
    bool needs_phis;
    uint32_t current; /* Its latest definition, while renaming. */
} register_facts;

typedef struct builder {
    ptx_arena *arena;
    const ptx_code *code;
    const ptx_flow *flow;
    ptx_ssa *ssa;
    register_facts *registers;
    node_list **frontiers; /* By node. */
    uint32_t *hidden;      /* By definition: the one of the same register that it replaced. */
    int64_t steps_left;
} builder;

static bool spend(builder *b, uint32_t steps)
{
    b->steps_left -= steps;
    return b->steps_left >= 0 && !b->arena->failed;
}

/* False if the node is already first in the list. */
static bool prepend(builder *b, node_list **list, const ptx_node *node)
{
    if (*list && (*list)->node == node)
        return false;
    node_list *added = ARENA_ARRAY(b->arena, node_list, 1);
    if (added) {
        *added = (node_list){node, *list};
        *list = added;
    }
    return spend(b, 1);
}

static void find_frontiers(builder *b)
{
    for (uint32_t i = 0; i < b->flow->node_count; i++) {
        const ptx_node *join = b->flow->nodes[i];
        for (uint32_t p = 0; p < join->previous_count; p++) {
            const ptx_node *at = join->previous[p];
            bool tangles = p >= join->entries && !dominates(join, at);
            while (!tangles && at != join->dominator && prepend(b, &b->frontiers[at->index], join))
                at = at->dominator;
        }
    }
}

/* Most registers are written in one node, before every read, and need no phi. */
static void note_read(builder *b, const ptx_node *node, const ptx_operand *operand)
{
    register_facts *facts = &b->registers[operand->index];
    facts->needs_phis |= !facts->writers || !dominates(facts->writers->node, node);
}

static void find_writers(builder *b, const ptx_node *node)
{
    for (uint32_t i = node->first; i < node->end; i++) {
        const ptx_instruction *instruction = &b->code->instructions[i];
        const ptx_operand *operands = results_of(b->code, instruction);
        if (instruction->predicate.kind == OPERAND_REGISTER)
            note_read(b, node, &instruction->predicate);
        for (uint32_t o = instruction->result_count + instruction->source_count; o--;) {
            if (operands[o].kind != OPERAND_REGISTER)
                continue;
            register_facts *facts = &b->registers[operands[o].index];
            if (o >= instruction->result_count)
                note_read(b, node, &operands[o]);
            else if (prepend(b, &facts->writers, node))
                facts->needs_phis |= facts->writers->next != NULL;
        }
    }
}

static uint32_t define(builder *b, ptx_definition definition)
{
    ptx_ssa *ssa = b->ssa;
    ptx_definition *added = ARENA_PUSH(b->arena, ssa->definitions, ssa->definition_count);
    if (!added)
        return UNDEFINED;
    *added = definition;
    return ssa->definition_count - 1;
}

static void place_phis(builder *b, uint32_t reg)
{
    node_list *pending = b->registers[reg].writers;
    while (pending && spend(b, 1)) {
        const node_list *joins = b->frontiers[pending->node->index];
        for (pending = pending->next; joins && spend(b, 1); joins = joins->next) {
            const ptx_node *join = joins->node;
            uint32_t *first = &b->ssa->first_phi[join->index];
            if ((*first && b->ssa->definitions[*first].reg == reg) ||
                !spend(b, join->previous_count))
                continue;
            uint32_t *inputs = ARENA_ARRAY(b->arena, uint32_t, join->previous_count);
            *first = define(b, (ptx_definition){join, inputs, *first, reg, 0});
            prepend(b, &pending, join);
        }
    }
}

/* Nodes are renamed down the dominator tree, so a definition that is out of reach stays so. */
static uint32_t reaching(builder *b, const ptx_node *node, uint32_t reg)
{
    uint32_t *current = &b->registers[reg].current;
    while (*current && !dominates(b->ssa->definitions[*current].node, node))
        *current = b->hidden[*current];
    return *current;
}

static void make_current(builder *b, const ptx_node *node, uint32_t reg, uint32_t definition)
{
    b->hidden[definition] = reaching(b, node, reg);
    b->registers[reg].current = definition;
}

static void rename_node(builder *b, const ptx_node *node)
{
    ptx_ssa *ssa = b->ssa;
    for (uint32_t phi = ssa->first_phi[node->index]; phi; phi = ssa->definitions[phi].next_phi)
        make_current(b, node, ssa->definitions[phi].reg, phi);
    for (uint32_t i = node->first; i < node->end; i++) {
        const ptx_instruction *instruction = &b->code->instructions[i];
        if (instruction->predicate.kind == OPERAND_REGISTER)
            ssa->of_predicate[node->index] = reaching(b, node, instruction->predicate.index);
        for (uint32_t o = instruction->result_count + instruction->source_count; o--;) {
            const ptx_operand *operand = &results_of(b->code, instruction)[o];
            uint32_t *named = &ssa->of_operand[instruction->operands + o];
            if (operand->kind != OPERAND_REGISTER)
                continue;
            if (o >= instruction->result_count) {
                *named = reaching(b, node, operand->index);
            } else {
                *named = define(b, (ptx_definition){node, NULL, UNDEFINED, operand->index, i});
                make_current(b, node, operand->index, *named);
            }
        }
    }
    for (int edge = TAKEN; edge <= NOT_TAKEN; edge++) {
        uint32_t phi = node->next[edge] ? ssa->first_phi[node->next[edge]->index] : UNDEFINED;
        for (; phi; phi = ssa->definitions[phi].next_phi)
            ssa->definitions[phi].inputs[node->place_in_next[edge]] =
                reaching(b, node, ssa->definitions[phi].reg);
    }
}

static bool drop_unread_phis(builder *b)
{
    ptx_ssa *ssa = b->ssa;
    bool *is_read = ARENA_ARRAY(b->arena, bool, ssa->definition_count);
    uint32_t *pending = b->hidden;
    uint32_t count = 0;
    if (!is_read)
        return false;
    /* A result names itself here, and is never a phi. */
    for (uint32_t i = 0; i < b->code->operand_count; i++)
        is_read[ssa->of_operand[i]] = true;
    for (uint32_t i = 0; i < b->flow->node_count; i++)
        is_read[ssa->of_predicate[i]] = true;
    for (uint32_t i = 0; i < ssa->definition_count; i++)
        if (is_read[i])
            pending[count++] = i;
    while (count) {
        const ptx_definition *phi = &ssa->definitions[pending[--count]];
        for (uint32_t p = 0; phi->inputs && p < phi->node->previous_count; p++) {
            if (!is_read[phi->inputs[p]])
                pending[count++] = phi->inputs[p];
            is_read[phi->inputs[p]] = true;
        }
    }
    for (uint32_t i = 0; i < b->flow->node_count; i++) {
        for (uint32_t *link = &ssa->first_phi[i]; *link;) {
            if (is_read[*link])
                link = &ssa->definitions[*link].next_phi;
            else
                *link = ssa->definitions[*link].next_phi;
        }
    }
    return true;
}

bool lca_ptx_ssa(ptx_arena *arena, const ptx_code *code, const ptx_flow *flow, ptx_ssa *ssa)
{
    *ssa = (ptx_ssa){.of_operand = ARENA_ARRAY(arena, uint32_t, code->operand_count),
                     .of_predicate = ARENA_ARRAY(arena, uint32_t, flow->node_count),
                     .first_phi = ARENA_ARRAY(arena, uint32_t, flow->node_count)};
    builder b = {.arena = arena, .code = code, .flow = flow, .ssa = ssa};
    b.registers = ARENA_ARRAY(arena, register_facts, code->register_count);
    b.frontiers = ARENA_ARRAY(arena, node_list *, flow->node_count);
    b.steps_left = SPARE_STEPS + (int64_t)STEPS_PER_INSTRUCTION * code->instruction_count;
    const ptx_node **down_the_tree = ARENA_ARRAY(arena, const ptx_node *, flow->node_count);
    define(&b, (ptx_definition){0});
    if (arena->failed)
        return false;
    find_frontiers(&b);
    for (uint32_t i = 0; i < flow->node_count; i++) {
        find_writers(&b, flow->nodes[i]);
        down_the_tree[flow->nodes[i]->subtree_first] = flow->nodes[i];
    }
    for (uint32_t reg = 0; reg < code->register_count; reg++)
        if (b.registers[reg].needs_phis)
            place_phis(&b, reg);
    b.hidden = ARENA_ARRAY(arena, uint32_t, (size_t)ssa->definition_count + code->operand_count);
    for (uint32_t i = 0; i < flow->node_count && spend(&b, 0); i++)
        rename_node(&b, down_the_tree[i]);
    return spend(&b, 0) && drop_unread_phis(&b);
}
