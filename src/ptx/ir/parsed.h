/* A kernel's one parsed form, from which both its proof and its profile are made. */
#ifndef LCA_PTX_IR_PARSED_H
#define LCA_PTX_IR_PARSED_H

#include "ptx/ir/ssa.h"

typedef struct ptx_parsed {
    const ptx_module *module;
    const ptx_function *kernel;
    ptx_code code;
    bool is_whole; /* If not, the kernel is too long, and has no flow or ssa. */
    ptx_flow flow;
    ptx_ssa ssa;
} ptx_parsed;

/* The result is of use only if the arena has not failed. */
void lca_ptx_parse(ptx_arena *arena, const ptx_module *module, const ptx_function *kernel,
                   ptx_parsed *parsed);

typedef struct ptx_where {
    char text[72];
} ptx_where;

/* " (blur.cu:12)", to put after a clause: the line of the kernel that leads to an instruction.
 * Empty if the build has no lines, or for NULL. It is safe to print. */
ptx_where lca_ptx_where(const ptx_module *module, const ptx_instruction *instruction);

#endif
