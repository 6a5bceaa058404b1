/* Static single assignment: every write of a register is a definition, and every read names the
 * one definition that reaches it. Where paths with different definitions meet, a phi joins them. */
#ifndef LCA_PTX_IR_SSA_H
#define LCA_PTX_IR_SSA_H

#include "ptx/ir/flow.h"

/* What a register holds before anything is written to it. It has no node. */
enum { UNDEFINED = 0 };

typedef struct ptx_definition {
    const ptx_node *node;
    uint32_t *inputs;  /* Of a phi, a definition for each of node->previous; else NULL. */
    uint32_t next_phi; /* Of the same node, or UNDEFINED after the last. */
    uint32_t reg;
    uint32_t instruction; /* That writes it, unless it is a phi. */
} ptx_definition;

typedef struct ptx_ssa {
    ptx_definition *definitions;
    uint32_t definition_count;
    uint32_t *of_operand;   /* By operand, for registers in code that can be reached. */
    uint32_t *of_predicate; /* By node, for the branch that ends it. */
    uint32_t *first_phi;    /* By node. Phis that nothing reads are not listed. */
} ptx_ssa;

/* False if the arena failed, or if it would take more than linear time. Like the flow, it takes a
 * tangled cycle to run once. */
bool lca_ptx_ssa(ptx_arena *arena, const ptx_code *code, const ptx_flow *flow, ptx_ssa *ssa);

/* For an operand among the code's own. */
static inline uint32_t definition_of(const ptx_code *code, const ptx_ssa *ssa,
                                     const ptx_operand *operand)
{
    return ssa->of_operand[operand - code->operands];
}

#endif
