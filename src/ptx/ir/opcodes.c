/* What each PTX opcode and modifier means. The prover trusts these tables: an opcode belongs under
 * OP_OTHER only if it touches no memory and sees nothing but its operands. */
#include "base/error.h"
#include "ptx/ir/instructions.h"

static const struct {
    char name[12];
    uint8_t op;
    bool has_result;
    uint8_t modifiers;
} opcodes[] = {
    /* clang-format off */
    {"add", OP_ADD, true, 0},               {"mov", OP_MOVE, true, 0},
    {"ld", OP_LOAD, true, 0},               {"fma", OP_MULTIPLY_ADD, true, 0},
    {"mul", OP_MULTIPLY, true, 0},          {"setp", OP_COMPARE, true, 0},
    {"bra", OP_BRANCH, false, 0},           {"st", OP_STORE, false, 0},
    {"cvt", OP_CONVERT, true, 0},           {"shl", OP_SHIFT_LEFT, true, 0},
    {"mad", OP_MULTIPLY_ADD, true, 0},      {"sub", OP_SUBTRACT, true, 0},
    {"and", OP_AND, true, 0},               {"shr", OP_SHIFT_RIGHT, true, 0},
    {"selp", OP_SELECT, true, 0},           {"or", OP_OR, true, 0},
    {"xor", OP_XOR, true, 0},               {"not", OP_NOT, true, 0},
    {"neg", OP_NEGATE, true, 0},            {"min", OP_MIN, true, 0},
    {"max", OP_MAX, true, 0},               {"abs", OP_ABSOLUTE, true, 0},
    {"cvta", OP_MOVE, true, 0},             {"ldu", OP_LOAD, true, 0},
    {"div", OP_DIVIDE, true, 0},            {"rem", OP_REMAINDER, true, 0},
    {"bfi", OP_INSERT_BITS, true, 0},       {"bfe", OP_EXTRACT_BITS, true, 0},
    {"rcp", OP_ROOT, true, 0},              {"sqrt", OP_ROOT, true, 0},
    {"rsqrt", OP_ROOT, true, 0},            {"ex2", OP_TRANSCENDENTAL, true, 0},
    {"lg2", OP_TRANSCENDENTAL, true, 0},    {"sin", OP_TRANSCENDENTAL, true, 0},
    {"cos", OP_TRANSCENDENTAL, true, 0},    {"tanh", OP_TRANSCENDENTAL, true, 0},
    {"atom", OP_ATOMIC, true, 0},           {"red", OP_ATOMIC, false, 0},
    {"cp", OP_COPY_TO_SHARED, false, 0},    {"tex", OP_TEXTURE, true, 0},
    {"tld4", OP_TEXTURE, true, 0},          {"suld", OP_TEXTURE, true, 0},
    {"sust", OP_SURFACE_STORE, false, 0},   {"shfl", OP_SHUFFLE, true, 0},
    {"vote", OP_SHUFFLE, true, 0},          {"match", OP_SHUFFLE, true, 0},
    {"redux", OP_SHUFFLE, true, 0},         {"mma", OP_MATRIX, true, 0},
    {"wmma", OP_MATRIX, true, 0},           {"wgmma", OP_MATRIX, true, 0},
    {"ldmatrix", OP_MATRIX, true, 0},       {"stmatrix", OP_MATRIX, false, 0},
    {"bar", OP_BARRIER, false, 0},          {"barrier", OP_BARRIER, false, 0},
    {"brx", OP_SWITCH, false, 0},           {"call", OP_CALL, false, 0},
    {"ret", OP_RETURN, false, 0},           {"exit", OP_EXIT, false, 0},
    {"trap", OP_TRAP, false, 0},            {"nanosleep", OP_EFFECT, false, 0},
    {"prefetch", OP_EFFECT, false, 0},      {"prefetchu", OP_EFFECT, false, 0},
    {"mul24", OP_MULTIPLY, true, MODIFIER_OTHER}, {"mad24", OP_MULTIPLY_ADD, true, MODIFIER_OTHER},
    {"addc", OP_OTHER, true, MODIFIER_CARRY_IN},  {"subc", OP_OTHER, true, MODIFIER_CARRY_IN},
    {"madc", OP_OTHER, true, MODIFIER_CARRY_IN},
    /* clang-format on */
};

static const char others[] = " bfind bmsk brev clz cnot copysign createpolicy dp2a dp4a fns lop3 "
                             "popc prmt sad set shf slct suq szext testp txq vabsdiff vabsdiff2 "
                             "vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin "
                             "vmin2 vmin4 vset vset2 vset4 vshl vshr vsub vsub2 vsub4 ";

/* Whether a word is in a list that has a space before and after each. */
static bool is_among(ptx_span word, const char *list)
{
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, word.at, word.length) == 0 && at[1 + word.length] == ' ')
            return true;
    return false;
}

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

static void read_type(ptx_instruction *instruction, ptx_span part, uint32_t bits)
{
    instruction->is_float |= part.at[0] == 'f' || part.at[1] == 'f';
    instruction->is_signed = part.at[0] == 's';
    instruction->source_bits = (uint8_t)bits;
    if (!instruction->bits) {
        instruction->bits = (uint8_t)bits;
        instruction->is_result_signed = instruction->is_signed;
    }
    if (part.at[part.length - 2] == 'x' && part.at[1] != 'f' && part.at[0] != 'f')
        instruction->modifiers |= MODIFIER_OTHER; /* Two integers side by side. */
}

static uint8_t modifier_bits(const ptx_instruction *instruction, ptx_span part)
{
    if (is_among(part, " lo hi wide to uni nc sync gpu weak ca cg cs lu wb wt noftz ") ||
        span_starts(part, "L1::") || span_starts(part, "L2::"))
        return 0;
    if (instruction->op == OP_ATOMIC && is_among(part, " add min max and or xor inc dec "))
        return MODIFIER_COMMUTES | (span_is(part, "add") ? MODIFIER_ADDS : 0);
    if (is_among(part, " volatile relaxed cv "))
        return MODIFIER_VOLATILE;
    if (is_among(part, " acquire release acq_rel "))
        return MODIFIER_ORDERS;
    if (span_is(part, "cc"))
        return MODIFIER_CARRY_OUT;
    return span_is(part, "sys") ? MODIFIER_SYSTEM : MODIFIER_OTHER;
}

static void read_modifier(ptx_instruction *instruction, ptx_span part)
{
    uint32_t bits = span_is(part, "pred") ? 1 : lca_span_type_bits(part);
    if (bits) {
        read_type(instruction, part, bits);
    } else if (is_among(part, " v2 v4 v8 ")) {
        instruction->lanes = (uint8_t)(part.at[1] - '0');
    } else if (instruction->op == OP_BARRIER && span_is(part, "red")) {
        instruction->has_result = true;
    } else if (instruction->op == OP_BARRIER && span_is(part, "warp")) {
        instruction->op = OP_SYNC_WARP;
    } else if (instruction->op == OP_COPY_TO_SHARED && span_is(part, "bulk")) {
        instruction->op = OP_UNKNOWN;
    } else if (instruction->space == SPACE_GENERIC && lca_ptx_space(part) != SPACE_GENERIC) {
        instruction->space = (uint8_t)lca_ptx_space(part);
    } else {
        instruction->modifiers |= modifier_bits(instruction, part);
    }
    instruction->is_wide |= span_is(part, "wide");
    instruction->is_high |= span_is(part, "hi");
    instruction->is_approximate |= span_is(part, "approx") || span_is(part, "full");
    instruction->is_read_only |= span_is(part, "nc");
    instruction->is_synchronised |= span_is(part, "sync");
}

ptx_instruction lca_ptx_opcode(ptx_span word)
{
    ptx_instruction instruction = {.lanes = 1, .has_result = true, .word = word};
    ptx_span name = lca_span_take_part(&word);
    size_t row = 0;
    while (row < LCA_COUNT(opcodes) && !span_is(name, opcodes[row].name))
        row++;
    if (row < LCA_COUNT(opcodes)) {
        instruction.op = opcodes[row].op;
        instruction.has_result = opcodes[row].has_result;
        instruction.modifiers = opcodes[row].modifiers;
    } else {
        instruction.op = is_among(name, others) ? OP_OTHER : OP_UNKNOWN;
    }
    if (instruction.op == OP_COMPARE)
        instruction.relation = (uint8_t)relation_named(lca_span_take_part(&word));
    while (word.length)
        read_modifier(&instruction, lca_span_take_part(&word));
    return instruction;
}
