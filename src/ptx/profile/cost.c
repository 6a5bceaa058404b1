/* Roughly what ptxas makes of each instruction. */
#include "ptx/profile/analysis.h"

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
