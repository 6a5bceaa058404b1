/* What each PTX opcode does, and roughly what ptxas makes of it. */
#include "base/error.h"
#include "ptx/profile/instructions.h"

/* The commonest come first. An opcode that is not here has a result and costs one instruction. */
static const struct {
    char name[12];
    uint8_t op;
    bool has_result;
} opcodes[] = {
    {"add", OP_ADD, true},
    {"mov", OP_MOVE, true},
    {"ld", OP_LOAD, true},
    {"fma", OP_MULTIPLY_ADD, true},
    {"mul", OP_MULTIPLY, true},
    {"setp", OP_COMPARE, true},
    {"bra", OP_BRANCH, false},
    {"st", OP_STORE, false},
    {"cvt", OP_CONVERT, true},
    {"shl", OP_SHIFT_LEFT, true},
    {"mad", OP_MULTIPLY_ADD, true},
    {"sub", OP_SUBTRACT, true},
    {"and", OP_AND, true},
    {"shr", OP_SHIFT_RIGHT, true},
    {"selp", OP_SELECT, true},
    {"or", OP_OR, true},
    {"xor", OP_XOR, true},
    {"not", OP_NOT, true},
    {"neg", OP_NEGATE, true},
    {"min", OP_MIN, true},
    {"max", OP_MAX, true},
    {"abs", OP_ABSOLUTE, true},
    {"cvta", OP_MOVE, true},
    {"mul24", OP_MULTIPLY, true},
    {"mad24", OP_MULTIPLY_ADD, true},
    {"div", OP_DIVIDE, true},
    {"rem", OP_REMAINDER, true},
    {"bfi", OP_INSERT_BITS, true},
    {"bfe", OP_EXTRACT_BITS, true},
    {"rcp", OP_ROOT, true},
    {"sqrt", OP_ROOT, true},
    {"rsqrt", OP_ROOT, true},
    {"ex2", OP_TRANSCENDENTAL, true},
    {"lg2", OP_TRANSCENDENTAL, true},
    {"sin", OP_TRANSCENDENTAL, true},
    {"cos", OP_TRANSCENDENTAL, true},
    {"tanh", OP_TRANSCENDENTAL, true},
    {"ldu", OP_LOAD, true},
    {"atom", OP_ATOMIC, true},
    {"red", OP_ATOMIC, false},
    {"cp", OP_COPY_TO_SHARED, false},
    {"tex", OP_TEXTURE, true},
    {"tld4", OP_TEXTURE, true},
    {"suld", OP_TEXTURE, true},
    {"shfl", OP_SHUFFLE, true},
    {"vote", OP_SHUFFLE, true},
    {"match", OP_SHUFFLE, true},
    {"redux", OP_SHUFFLE, true},
    {"mma", OP_MATRIX, true},
    {"wmma", OP_MATRIX, true},
    {"wgmma", OP_MATRIX, true},
    {"ldmatrix", OP_MATRIX, true},
    {"stmatrix", OP_MATRIX, false},
    {"bar", OP_BARRIER, false},
    {"barrier", OP_BARRIER, false},
    {"brx", OP_SWITCH, false},
    {"call", OP_CALL, false},
    {"ret", OP_RETURN, false},
    {"exit", OP_EXIT, false},
    {"trap", OP_TRAP, false},
    {"nanosleep", OP_EFFECT, false},
};

static ptx_relation relation_named(ptx_span part)
{
    /* With a "u" after it, a name also holds for NaN. Lo, ls, hi and hs are unsigned. */
    static const char names[][2][3] = {
        [RELATION_EQ] = {"eq", "eq"}, [RELATION_NE] = {"ne", "ne"}, [RELATION_LT] = {"lt", "lo"},
        [RELATION_LE] = {"le", "ls"}, [RELATION_GT] = {"gt", "hi"}, [RELATION_GE] = {"ge", "hs"}};
    if (span_is(part, "nan"))
        return RELATION_NAN;
    for (ptx_relation relation = RELATION_EQ; relation <= RELATION_GE; relation++)
        if (span_starts(part, names[relation][0]) || span_is(part, names[relation][1]))
            return relation;
    return RELATION_OTHER;
}

static void read_modifier(ptx_instruction *instruction, ptx_span part)
{
    uint32_t bits = span_is(part, "pred") ? 1 : lca_span_type_bits(part);
    if (bits) {
        instruction->is_float |= part.at[0] == 'f' || part.at[1] == 'f';
        instruction->is_signed = part.at[0] == 's';
        instruction->source_bits = (uint8_t)bits;
        if (!instruction->bits)
            instruction->bits = (uint8_t)bits;
    } else if (span_is(part, "v2") || span_is(part, "v4") || span_is(part, "v8")) {
        instruction->lanes = (uint8_t)(part.at[1] - '0');
    } else if (instruction->op == OP_BARRIER && span_is(part, "red")) {
        instruction->has_result = true;
    } else if ((instruction->op == OP_BARRIER && span_is(part, "warp")) ||
               (instruction->op == OP_COPY_TO_SHARED && span_is(part, "bulk"))) {
        instruction->op = OP_EFFECT;
    } else if (instruction->space == SPACE_GENERIC) {
        instruction->space = (uint8_t)lca_ptx_space(part);
    }
    instruction->is_wide |= span_is(part, "wide");
    instruction->is_high |= span_is(part, "hi");
    instruction->is_approximate |= span_is(part, "approx") || span_is(part, "full");
    instruction->is_read_only |= span_is(part, "nc");
    instruction->is_synchronised |= span_is(part, "sync");
}

ptx_instruction lca_ptx_opcode(ptx_span word)
{
    ptx_instruction instruction = {.op = OP_OTHER, .lanes = 1, .has_result = true};
    ptx_span name = lca_span_take_part(&word);
    for (size_t i = 0; name.length && i < LCA_COUNT(opcodes); i++) {
        if (opcodes[i].name[0] == name.at[0] && span_is(name, opcodes[i].name)) {
            instruction.op = opcodes[i].op;
            instruction.has_result = opcodes[i].has_result;
            break;
        }
    }
    if (instruction.op == OP_COMPARE)
        instruction.relation = (uint8_t)relation_named(lca_span_take_part(&word));
    while (word.length)
        read_modifier(&instruction, lca_span_take_part(&word));
    return instruction;
}

/* No GPU divides in one instruction: these are the usual paths through ptxas's expansions. */
static ptx_cost cost_of_division(const ptx_instruction *instruction)
{
    bool is_long = instruction->bits == 64;
    if (!instruction->is_float)
        return is_long ? (ptx_cost){70, 0, 3} : (ptx_cost){20, 0, 3};
    if (instruction->is_approximate)
        return (ptx_cost){2, 0, 1};
    return is_long ? (ptx_cost){16, 8, 1} : (ptx_cost){9, 0, 1};
}

ptx_cost lca_ptx_cost(const ptx_instruction *instruction)
{
    const ptx_cost nothing = {0, 0, 0};
    bool is_double = instruction->is_float && instruction->bits == 64;
    switch (instruction->op) {
    case OP_MOVE:
        return nothing;
    case OP_CONVERT:
        return instruction->is_float ? (ptx_cost){1, 0, 1} : nothing;
    case OP_NEGATE:
    case OP_ABSOLUTE: /* A float's sign is a modifier of the instruction that uses it. */
        return instruction->is_float ? nothing : (ptx_cost){1, 0, 0};
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_ROOT:
        return cost_of_division(instruction);
    case OP_TRANSCENDENTAL:
        return (ptx_cost){2, 0, 1};
    case OP_MULTIPLY:
    case OP_MULTIPLY_ADD:
        if (!instruction->is_float && instruction->bits == 64)
            return (ptx_cost){4, 0, 0};
        return (ptx_cost){1, is_double, 0};
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MIN:
    case OP_MAX:
    case OP_COMPARE:
        return (ptx_cost){1, is_double, 0};
    case OP_LOAD:
        return instruction->space == SPACE_PARAMETER ? nothing : (ptx_cost){1, 0, 0};
    default:
        return (ptx_cost){1, 0, 0};
    }
}
