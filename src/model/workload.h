/* Traits with every unknown settled one way, summed for a problem's size. None of it depends on
 * the launch. */
#ifndef LCA_MODEL_WORKLOAD_H
#define LCA_MODEL_WORKLOAD_H

#include "gpu/inputs.h"

enum { LCA_SCOPES = LCA_PER_TILE_CELL + 1, LCA_SECTOR = 32, LCA_LINE = 128, LCA_MAX_STREAMS = 16 };

/* What one thread does in one run of a scope. */
typedef struct lca_work {
    float instructions, fp64, special, shared, barriers, waits;
    float
        divergent; /* Of the instructions, those in loops that threads leave at different times. */
} lca_work;

/* Global memory accesses that lie alike. */
typedef struct lca_stream {
    uint8_t kind, scope;
    uint8_t axes[3]; /* From the smallest stride to the largest. */
    bool contended;  /* An atomic whose addresses every block shares. */
    bool star;       /* A stencil with fewer points than the box that it reaches over. */
    bool same_banks; /* Rows may start a whole number of lines apart. */
    bool reread;     /* A further pass over what the block has loaded. */
    float width;
    float stride[3];
    float reach[3];
    float alignment;    /* Bytes that each row's start is a multiple of. */
    float instructions; /* Per run of the scope. */
    float footprints;   /* How many separate sets of addresses those touch... */
    float fresh;        /* ...and the share of them that no earlier trip brought into L1. */
    float live;         /* Sets that must stay in L1 for that to hold. */
    float bytes;        /* Distinct bytes over the whole problem. */
} lca_stream;

typedef struct lca_workload {
    float weight;    /* How likely it is. */
    float bytes;     /* Distinct bytes over the whole problem. */
    uint32_t scopes; /* A bit for each scope that has work. */
    float halo;
    float block_items; /* The largest loop that a block's threads share. */
    lca_work work[LCA_SCOPES];
    uint32_t stream_count;
    lca_stream streams[LCA_MAX_STREAMS];
} lca_workload;

/* One way to settle what traits leave open. */
typedef struct lca_assumption {
    float trips;
    bool scattered; /* Unknown addresses are far apart, not near their neighbours'. */
} lca_assumption;

void lca_workload_of(const lca_traits *traits, const lca_inputs *inputs, const float extents[3],
                     lca_assumption guess, lca_workload *workload);

#endif
