/* Registers that hold values instead of numbers, and running one node's instructions on them. */
#ifndef LCA_PTX_PROFILE_MACHINE_H
#define LCA_PTX_PROFILE_MACHINE_H

#include "ptx/profile/analysis.h"

/* Most registers are written in one place, and have one value for the whole kernel. The others
 * have the first slots, and each node keeps a copy of those. NULL is a register not yet written. */
typedef struct ptx_machine {
    ptx_analysis *analysis;
    uint32_t *slot_of; /* By register. */
    ptx_value *slots;
    uint32_t changing_count;
    bool is_probing;    /* A trial run of a loop, which records nothing. */
    uint64_t scattered; /* Ended loops that each thread left after a number of trips of its own. */
} ptx_machine;

bool lca_machine_start(ptx_machine *machine, ptx_analysis *analysis);

/* Sets the node's condition, and records its uses of memory and its tests. */
void lca_machine_run(ptx_machine *machine, const ptx_node *node);

#endif
