/* One kernel as an array of instructions, with the functions that it calls written in line.
 * Only branches have predicates: any other predicated instruction is branched around.
 * What was not understood says so, as OP_UNKNOWN, OPERAND_UNKNOWN or MODIFIER_OTHER. */
#ifndef LCA_PTX_IR_INSTRUCTIONS_H
#define LCA_PTX_IR_INSTRUCTIONS_H

#include "ptx/ir/module.h"

enum { WARP = 32, LARGEST_BLOCK = 1024, AXES = 3 };

/* clang-format off */
typedef enum ptx_op {
    OP_UNKNOWN, /* May do anything. */
    OP_OTHER,   /* Its results depend on its sources alone. */
    OP_EFFECT,  /* Changes nothing but time, as a prefetch does. */
    OP_MOVE, OP_CONVERT, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_MULTIPLY_ADD, OP_NEGATE,
    OP_DIVIDE, OP_REMAINDER, OP_MIN, OP_MAX, OP_ABSOLUTE, OP_ROOT, OP_TRANSCENDENTAL,
    OP_NOT, OP_AND, OP_OR, OP_XOR, OP_SHIFT_LEFT, OP_SHIFT_RIGHT, OP_INSERT_BITS, OP_EXTRACT_BITS,
    OP_COMPARE, OP_SELECT,
    OP_LOAD, OP_STORE, OP_ATOMIC, OP_COPY_TO_SHARED, OP_TEXTURE, OP_SURFACE_STORE,
    OP_SHUFFLE, /* Also votes and the like. The last operand is the mask of lanes. */
    OP_SYNC_WARP, OP_MATRIX, OP_BARRIER,
    OP_CALL, /* One that was not followed. Its word is the callee, and its sources the arguments. */
    OP_BRANCH, OP_EXIT, OP_TRAP,
    OP_SWITCH, OP_RETURN /* These two become branches. */
} ptx_op;

typedef enum ptx_relation {
    RELATION_OTHER, RELATION_EQ, RELATION_NE, RELATION_LT, RELATION_LE, RELATION_GT, RELATION_GE,
    RELATION_NAN
} ptx_relation;
/* clang-format on */

/* Hints to the caches and the like, which change no result, have no bit. */
enum {
    MODIFIER_OTHER = 1,    /* One that no field describes, such as .sat, .rn or .cta. */
    MODIFIER_VOLATILE = 2, /* Also .relaxed: meant to be seen by, or to see, other threads. */
    MODIFIER_ORDERS = 4,   /* .acquire, .release or both. */
    MODIFIER_SYSTEM = 8,
    MODIFIER_COMMUTES = 16, /* An atomic's operation, unless it is an exchange. */
    MODIFIER_ADDS = 32,
    MODIFIER_CARRY_OUT = 64, /* The carry flag is a register: the last result, or last source. */
    MODIFIER_CARRY_IN = 128
};

typedef enum ptx_operand_kind {
    OPERAND_NONE,
    OPERAND_UNKNOWN, /* Such as %clock. Its index is into the code's `unknowns`. */
    OPERAND_NUMBER,
    OPERAND_REGISTER,
    OPERAND_VARIABLE,  /* Its address. */
    OPERAND_PARAMETER, /* The address of one of the kernel's. */
    OPERAND_ARGUMENT,  /* The address of one that a call passes. */
    OPERAND_THREAD,    /* %tid, %ctaid, %ntid and %nctaid, with the axis as index. */
    OPERAND_BLOCK,
    OPERAND_BLOCK_SIDE,
    OPERAND_GRID_SIDE,
    OPERAND_LANE,
    OPERAND_WARP
} ptx_operand_kind;

typedef struct ptx_operand {
    uint8_t kind;
    bool negated;
    uint32_t index;
    int64_t number; /* The value, or what is added to an address. */
} ptx_operand;

typedef struct ptx_instruction {
    ptx_op op;
    uint8_t space; /* SPACE_LOCAL on a move: it stands for a load or store of a stack slot. */
    uint8_t relation;
    uint8_t bits;        /* Of the first type named; 1 for a predicate. */
    uint8_t source_bits; /* Of the last. */
    uint8_t lanes;       /* 4 for .v4 */
    uint8_t modifiers;
    bool is_float : 1;         /* Any of its types is. */
    bool is_signed : 1;        /* The last type. */
    bool is_result_signed : 1; /* The first, which says how a wider register is filled. */
    bool is_wide : 1;
    bool is_high : 1;
    bool is_approximate : 1;
    bool is_read_only : 1;
    bool is_synchronised : 1;
    bool has_result : 1; /* Its first operand, or group of them, is written. */
    uint16_t result_count;
    uint16_t source_count;
    uint32_t operands; /* Where its results begin in the code's operands. The sources follow. */
    uint32_t target;   /* The instruction that a branch goes to. */
    ptx_operand predicate;
    ptx_span word;   /* As written: "ld.global.f32". */
    ptx_place place; /* Its own line, perhaps in a header. */
    ptx_place site;  /* The line of the kernel itself that leads there. */
} ptx_instruction;

typedef struct ptx_code {
    ptx_instruction *instructions; /* The last one is the only OP_EXIT. */
    uint32_t instruction_count;
    ptx_operand *operands;
    uint32_t operand_count;
    ptx_variable *variables; /* Those that the code names. */
    uint32_t variable_count;
    ptx_span *unknowns;
    uint32_t unknown_count;
    uint32_t register_count;
    bool is_partial;  /* A call or jump was not followed. */
    bool is_too_long; /* The instructions are only the first ones. */
} ptx_code;

/* The result is of use only if the arena has not failed. */
void lca_ptx_decode(ptx_arena *arena, const ptx_module *module, const ptx_function *kernel,
                    ptx_code *code);

/* An instruction with no operands yet, from a word such as "ld.global.nc.v4.f32". */
ptx_instruction lca_ptx_opcode(ptx_span word);

static inline const ptx_operand *results_of(const ptx_code *code, const ptx_instruction *of)
{
    return code->operands + of->operands;
}

static inline const ptx_operand *sources_of(const ptx_code *code, const ptx_instruction *of)
{
    return results_of(code, of) + of->result_count;
}

#endif
