/* Witnesses: launches that are certain to fail. The guesses say where to look, and count for
 * nothing beyond that. One thread of the first block is run on real numbers, bit for bit, and
 * whatever depends on an argument, on memory or on a loop is unknown. */
#include "ptx/profile/analysis.h"

/* Numbers stay below this and above 0, so that neither sign nor width changes what they mean. */
#define LARGEST_NUMBER ((int64_t)INT32_MAX)

/* Any number of a range, added to the address of a variable if it has one. */
typedef struct range {
    bool is_known;
    uint32_t variable; /* From 1. */
    int64_t least, most;
} range;

typedef struct trial {
    ptx_analysis *analysis;
    range special[OPERAND_GRID_SIDE - OPERAND_THREAD + 1][AXES];
    range *values; /* By definition. */
    bool *may_reach;
    const ptx_instruction *failure;
    uint32_t variable; /* That the failure overruns, from 1. */
} trial;

static const range unknown;

static range exactly(int64_t number)
{
    return (range){number >= 0 && number <= LARGEST_NUMBER, 0, number, number};
}

static bool is_single(range value)
{
    return value.is_known && value.least == value.most;
}

static bool is_zero(range value)
{
    return is_single(value) && !value.variable && !value.least;
}

static range read_source(const trial *t, const ptx_instruction *instruction, uint32_t index)
{
    const ptx_code *code = &t->analysis->code;
    const ptx_operand *operand = sources_of(code, instruction) + index;
    if (index >= instruction->source_count || operand->negated)
        return unknown;
    range base = operand->kind == OPERAND_NUMBER     ? exactly(0)
                 : operand->kind == OPERAND_VARIABLE ? (range){true, operand->index + 1, 0, 0}
                 : operand->kind == OPERAND_REGISTER
                     ? t->values[definition_of(code, &t->analysis->ssa, operand)]
                 : operand->kind >= OPERAND_THREAD && operand->kind <= OPERAND_GRID_SIDE
                     ? t->special[operand->kind - OPERAND_THREAD][operand->index]
                     : unknown;
    if (!operand->number)
        return base;
    range sum = is_single(base) && magnitude(operand->number) <= LARGEST_NUMBER
                    ? exactly(base.least + operand->number)
                    : unknown;
    sum.variable = base.variable;
    return sum;
}

static range compare(ptx_relation relation, range a, range b)
{
    if (!a.is_known || !b.is_known || a.variable || b.variable || relation == RELATION_OTHER ||
        relation == RELATION_NAN)
        return unknown;
    bool if_less = relation == RELATION_LT || relation == RELATION_LE || relation == RELATION_NE;
    bool if_more = relation == RELATION_GT || relation == RELATION_GE || relation == RELATION_NE;
    bool if_same = relation == RELATION_EQ || relation == RELATION_LE || relation == RELATION_GE;
    bool may_be[2] = {false, false};
    may_be[if_less] |= a.least < b.most;
    may_be[if_more] |= a.most > b.least;
    may_be[if_same] |= a.least <= b.most && b.least <= a.most;
    return may_be[0] == may_be[1] ? unknown : exactly(may_be[1]);
}

static range add(range a, range b)
{
    if (!is_single(a) || !is_single(b) || (a.variable && b.variable))
        return unknown;
    range sum = exactly(a.least + b.least);
    sum.variable = a.variable + b.variable;
    return sum;
}

static range calculate(ptx_op op, range a, range b)
{
    if ((op == OP_MULTIPLY || op == OP_AND) && (is_zero(a) || is_zero(b)))
        return exactly(0);
    if (!is_single(a) || !is_single(b) || a.variable || b.variable)
        return unknown;
    switch (op) {
    case OP_SUBTRACT:
        return exactly(a.least - b.least);
    case OP_MULTIPLY:
        return exactly(a.least * b.least);
    case OP_AND:
        return exactly(a.least & b.least);
    case OP_OR:
        return exactly(a.least | b.least);
    case OP_DIVIDE:
    case OP_REMAINDER:
        return b.least ? exactly(op == OP_DIVIDE ? a.least / b.least : a.least % b.least) : unknown;
    case OP_SHIFT_LEFT:
        return b.least < 32 ? exactly(a.least << b.least) : unknown;
    case OP_SHIFT_RIGHT:
        return b.least < 32 ? exactly(a.least >> b.least) : unknown;
    default:
        return unknown;
    }
}

static range result_of(const trial *t, const ptx_instruction *instruction)
{
    bool is_predicate = instruction->bits == 1;
    if (instruction->is_float || instruction->is_high || instruction->modifiers ||
        instruction->result_count != 1 || instruction->space == SPACE_LOCAL ||
        span_starts(instruction->word, "mul24") || span_starts(instruction->word, "mad24") ||
        (!is_predicate && (instruction->bits < 32 || instruction->source_bits < 32)))
        return unknown;
    range a = read_source(t, instruction, 0);
    range b = read_source(t, instruction, 1);
    switch (instruction->op) {
    case OP_MOVE:
    case OP_CONVERT:
        /* Only a variable's address means the same in another space. */
        return instruction->source_count == 1 &&
                       (a.variable || !span_starts(instruction->word, "cvta"))
                   ? a
                   : unknown;
    case OP_NOT:
        return is_predicate ? calculate(OP_SUBTRACT, exactly(1), a) : unknown;
    case OP_ADD:
        return add(a, b);
    case OP_MULTIPLY_ADD:
        return add(calculate(OP_MULTIPLY, a, b), read_source(t, instruction, 2));
    case OP_COMPARE:
        return instruction->source_count == 2 ? compare(instruction->relation, a, b) : unknown;
    default:
        if (is_predicate && instruction->op == OP_OR &&
            ((is_single(a) && a.least) || (is_single(b) && b.least)))
            return exactly(1);
        return calculate(instruction->op, a, b);
    }
}

static bool overruns(trial *t, const ptx_instruction *store)
{
    range address = read_source(t, store, 0);
    if (store->op != OP_STORE || !is_single(address) || !address.variable)
        return false;
    const ptx_variable *array = &t->analysis->code.variables[address.variable - 1];
    if (array->space != SPACE_SHARED || !array->bytes || (uint64_t)address.least < array->bytes)
        return false;
    t->variable = address.variable;
    return true;
}

/* Whether the thread fails in this node. A call that was not followed may never return. */
static bool run_node(trial *t, const ptx_node *node, bool seeks_trap, bool *may_escape)
{
    const ptx_code *code = &t->analysis->code;
    for (uint32_t i = node->first; i < node->end && !*may_escape; i++) {
        const ptx_instruction *instruction = &code->instructions[i];
        if (instruction->op == OP_TRAP || (!seeks_trap && overruns(t, instruction))) {
            if (seeks_trap || instruction->op != OP_TRAP)
                t->failure = instruction;
            return true;
        }
        *may_escape = instruction->op == OP_EXIT ||
                      (instruction->op == OP_CALL && !span_is(instruction->word, "vprintf"));
        const ptx_operand *result = results_of(code, instruction);
        if (instruction->result_count && result->kind == OPERAND_REGISTER)
            t->values[definition_of(code, &t->analysis->ssa, result)] = result_of(t, instruction);
    }
    return false;
}

/* Whether every path that the thread may take to the end meets a failure. */
static bool must_fail(trial *t, bool seeks_trap)
{
    ptx_analysis *analysis = t->analysis;
    const ptx_flow *flow = &analysis->flow;
    t->values = ARENA_ARRAY(analysis->arena, range, analysis->ssa.definition_count);
    t->may_reach = ARENA_ARRAY(analysis->arena, bool, flow->node_count);
    if (!t->values || !t->may_reach || flow->is_tangled || analysis->code.is_partial)
        return false;
    bool may_escape = false;
    t->may_reach[0] = true;
    for (uint32_t n = 0; n < flow->node_count && !may_escape; n++) {
        const ptx_node *node = flow->nodes[n];
        if (!t->may_reach[n] || run_node(t, node, seeks_trap, &may_escape))
            continue;
        const ptx_operand *predicate = &analysis->code.instructions[node->end - 1].predicate;
        range taken = predicate->kind == OPERAND_REGISTER && node->next[NOT_TAKEN]
                          ? t->values[analysis->ssa.of_predicate[n]]
                          : unknown;
        bool is_taken = (taken.least != 0) != predicate->negated;
        for (int edge = TAKEN; edge <= NOT_TAKEN; edge++)
            if (node->next[edge] && (!is_single(taken) || is_taken == (edge == TAKEN)))
                t->may_reach[node->next[edge]->index] = true;
    }
    return !may_escape && t->failure;
}

/* The first thread of the first block, which every launch has. */
static trial first_thread(ptx_analysis *analysis)
{
    trial t = {.analysis = analysis};
    for (int axis = 0; axis < AXES; axis++)
        t.special[0][axis] = t.special[OPERAND_BLOCK - OPERAND_THREAD][axis] = exactly(0);
    return t;
}

static LCA_PRINTF(3, 4) void add_witness(const trial *t, lca_witness witness, const char *format,
                                         ...)
{
    lca_code *found = t->analysis->found;
    if (found->witness_count == CODE_MAX_WITNESSES)
        return;
    lca_witness *added = &found->witnesses[found->witness_count++];
    added->is_of_grid = witness.is_of_grid;
    added->axis = witness.axis;
    added->least = witness.least;
    added->most = witness.most;
    va_list arguments;
    va_start(arguments, format);
    lca_word_finding(t->analysis, added->why,
                     (uint32_t)(t->failure - t->analysis->code.instructions), format, arguments);
    va_end(arguments);
}

void lca_witness_assertion(ptx_analysis *analysis, ptx_value side, int64_t least, int64_t most)
{
    bool is_of_grid = side->kind == VALUE_GRID_SIDE;
    const range outside[2] = {{least > 1, 0, 1, least - 1},
                              {most > 0 && most < LARGEST_NUMBER, 0, most + 1, LARGEST_NUMBER}};
    lca_witness witness = {.is_of_grid = is_of_grid, .axis = (uint32_t)side->number};
    trial failed = {0};
    witness.most = UINT32_MAX;
    for (int end = 0; end < 2; end++) {
        trial t = first_thread(analysis);
        t.special[OPERAND_BLOCK_SIDE - OPERAND_THREAD + is_of_grid][witness.axis] = outside[end];
        if (!outside[end].is_known || !must_fail(&t, true))
            continue;
        *(end ? &witness.most : &witness.least) = (uint32_t)(end ? most : least);
        failed = t;
    }
    if (failed.failure)
        add_witness(&failed, witness, "it asserts that %s.%c is %s%u",
                    is_of_grid ? "gridDim" : "blockDim", 'x' + witness.axis,
                    witness.least == witness.most ? ""
                    : witness.least               ? "at least "
                                                  : "at most ",
                    (unsigned)(witness.least ? witness.least : witness.most));
}

void lca_witness_overruns(ptx_analysis *analysis)
{
    for (uint32_t axis = 0; axis < AXES; axis++) {
        uint32_t thread = analysis->traits.max_block[axis];
        if (!thread && axis == 0)
            thread = analysis->traits.max_block_threads;
        /* The guess may be too low, if a guard that it missed keeps threads from a later cell. */
        trial t = first_thread(analysis);
        for (; thread && thread < LARGEST_BLOCK; thread = 2U << (31 - __builtin_clz(thread))) {
            t.special[0][axis] = exactly(thread);
            if (must_fail(&t, false))
                break;
            t.failure = NULL;
        }
        if (!t.failure)
            continue;
        static const char *const along[] = {"", " along y", " along z"};
        ptx_value array = lca_value_leaf(analysis->pool, VALUE_VARIABLE, t.variable - 1);
        if (array->kind == VALUE_VARIABLE)
            add_witness(&t, (lca_witness){.axis = axis, .most = thread},
                        "thread %u%s writes past `%s`", (unsigned)thread, along[axis],
                        lca_array_name(analysis, array).text);
    }
}
