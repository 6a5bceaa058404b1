/* Running one node's instructions on values instead of numbers. */
#ifndef LCA_PTX_PROFILE_MACHINE_H
#define LCA_PTX_PROFILE_MACHINE_H

#include "ptx/profile/analysis.h"

typedef struct ptx_machine {
    ptx_analysis *analysis;
    ptx_value *values;  /* By definition; NULL for a register that was never written. */
    bool is_probing;    /* A trial run of a loop, which records nothing. */
    uint64_t scattered; /* Ended loops that each thread left after a number of trips of its own. */
} ptx_machine;

/* Sets the node's condition, and records its uses of memory and its tests. */
void lca_machine_run(ptx_machine *machine, const ptx_node *node);

#endif
