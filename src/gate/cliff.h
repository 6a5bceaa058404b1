/* A kernel's occupancy when nobody has named its launch, and where that occupancy drops. */
#ifndef LCA_GATE_CLIFF_H
#define LCA_GATE_CLIFF_H

#include "base/text.h"

/* How the block is chosen if neither the problem nor the kernel fixes it. Advice plays no part,
 * so that a new release of the cost model cannot fail anyone's build. */
typedef enum lca_view {
    LCA_VIEW_USUAL, /* The kernel's launch bound, or 256 threads. */
    LCA_VIEW_BEST   /* The size with the highest occupancy. */
} lca_view;

typedef struct lca_setup {
    const lca_device *device;
    const lca_problem *problem;
    lca_view view;
} lca_setup;

typedef struct lca_standing {
    uint32_t block[3];
    lca_occupancy occupancy;
} lca_standing;

lca_status lca_standing_of(const lca_setup *setup, const lca_kernel *kernel,
                           lca_standing *standing);

/* Appends what changed to take a kernel below `occupancy`, with each cliff that it crossed. */
void lca_explain_loss(const lca_setup *setup, const lca_kernel *before, const lca_kernel *now,
                      double occupancy, lca_text *out);

/* Appends what holds a kernel below `occupancy`, and the cuts that would reach it. */
void lca_explain_shortfall(const lca_setup *setup, const lca_kernel *kernel, double occupancy,
                           lca_text *out);

#endif
