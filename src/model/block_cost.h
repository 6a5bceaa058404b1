/* What an average block occupies and waits for. */
#ifndef LCA_MODEL_BLOCK_COST_H
#define LCA_MODEL_BLOCK_COST_H

#include "model/geometry.h"

/* Cycles. */
typedef struct lca_block_cost {
    lca_lanes issue;   /* Of the SM's schedulers and arithmetic units. */
    lca_lanes l1;      /* Of its load and store unit. */
    lca_lanes link;    /* Of its path to L2. */
    lca_lanes l2;      /* Of the whole GPU's L2... */
    lca_lanes dram;    /* ...and memory. */
    lca_lanes atomics; /* Of the addresses that blocks share. */
    lca_lanes latency; /* From start to end, on an idle GPU. */
} lca_block_cost;

/* `without` holds the causes to leave out. */
lca_block_cost lca_block_cost_of(const lca_machine *machine, const lca_geometry *geometry,
                                 const lca_workload *workload, unsigned without);

#endif
