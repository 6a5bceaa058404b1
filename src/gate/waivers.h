/* Finding the waivers that name a kernel, in a time that does not grow with their number. */
#ifndef LCA_GATE_WAIVERS_H
#define LCA_GATE_WAIVERS_H

#include "gate/baseline.h"

/* Starts as {0}. */
typedef struct lca_waiver_index {
    struct lca_waiver_entry *entries; /* Sorted by name and architecture. */
    size_t count;
    lca_text key;
    lca_text readable;
} lca_waiver_index;

/* The baseline and `storage` must outlive the index. Free it after a failure too. */
lca_status lca_waiver_index_build(lca_baseline *baseline, lca_kernels *storage,
                                  lca_waiver_index *index);
void lca_waiver_index_free(lca_waiver_index *index);

/* Sets found[rule] to the first waiver that lets the kernel break each rule, and marks as used
 * every waiver that names the kernel. `found` starts as NULLs. */
lca_status lca_waivers_find(lca_waiver_index *index, const lca_kernel *kernel,
                            const lca_waiver *found[LCA_GATE_RULE_COUNT]);

#endif
