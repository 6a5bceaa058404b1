/* Round trips to global memory that must follow one another.
 *
 * Time is counted in round trips. Within a node the compiler starts each load as soon as its
 * address is ready, but not before a barrier or an earlier store that may write the same place.
 * It moves no load up past a branch, and a thread goes on until it needs what it loaded. */
#include "ptx/profile/analysis.h"

typedef struct timeline {
    const ptx_analysis *analysis;
    uint32_t *ready; /* By register. */
    uint32_t node_start;
    uint32_t after_stores;
    uint32_t needed; /* The latest value that has been used. */
    uint32_t latest;
} timeline;

static uint32_t later(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t ready_time(const timeline *time, const ptx_operand *operand)
{
    return operand->kind == OPERAND_REGISTER ? time->ready[operand->index] : 0;
}

static void issue(timeline *time, uint32_t index)
{
    const ptx_code *code = &time->analysis->code;
    const ptx_instruction *instruction = &code->instructions[index];
    const ptx_operand *results = results_of(code, instruction);
    uint32_t at = later(time->node_start, ready_time(time, &instruction->predicate));
    for (uint32_t s = 0; s < instruction->source_count; s++)
        at = later(at, ready_time(time, sources_of(code, instruction) + s));
    if (instruction->op != OP_MOVE)
        time->needed = later(time->needed, at);

    bool is_global = time->analysis->spaces[index] == SPACE_GLOBAL;
    bool answers = instruction->op == OP_COPY_TO_SHARED || time->analysis->is_answered[index];
    if (instruction->op == OP_BARRIER)
        time->node_start = time->needed;
    if (is_global && !instruction->is_read_only)
        at = later(at, time->after_stores);
    if (is_global && (instruction->op == OP_STORE || instruction->op == OP_ATOMIC))
        time->after_stores = at;
    if ((is_global && answers) || instruction->op == OP_TEXTURE)
        time->latest = later(time->latest, ++at);
    for (uint32_t r = 0; r < instruction->result_count; r++)
        if (results[r].kind == OPERAND_REGISTER)
            time->ready[results[r].index] = at;
}

static void mark_read(ptx_analysis *analysis, uint32_t definition)
{
    const ptx_definition *read = &analysis->ssa.definitions[definition];
    if (definition != UNDEFINED && !read->inputs)
        analysis->is_answered[read->instruction] = true;
}

void lca_ptx_count_waits(ptx_analysis *analysis)
{
    const ptx_code *code = &analysis->code;
    timeline time = {.analysis = analysis};
    time.ready = ARENA_ARRAY(analysis->arena, uint32_t, code->register_count);
    analysis->is_answered = ARENA_ARRAY(analysis->arena, bool, code->instruction_count);
    if (!time.ready || !analysis->is_answered)
        return;
    for (const ptx_instruction *each = code->instructions;
         each < code->instructions + code->instruction_count; each++)
        for (uint32_t s = 0; s < each->source_count; s++)
            mark_read(analysis, definition_of(code, &analysis->ssa, sources_of(code, each) + s));
    for (uint32_t i = 1; i < analysis->ssa.definition_count; i++) {
        const ptx_definition *phi = &analysis->ssa.definitions[i];
        for (uint32_t p = 0; phi->inputs && p < phi->node->previous_count; p++)
            mark_read(analysis, phi->inputs[p]);
    }
    const ptx_loop *loop = NULL;
    for (uint32_t n = 0; n < analysis->flow.node_count; n++) {
        const ptx_node *node = analysis->flow.nodes[n];
        if (analysis->nodes[n].weight == 0)
            continue;
        uint32_t before = time.latest;
        time.node_start = node->loop == loop ? time.needed : time.latest;
        loop = node->loop;
        for (uint32_t i = node->first; i < node->end; i++)
            issue(&time, i);
        analysis->nodes[n].memory_waits = (float)(time.latest - before);
    }
}
