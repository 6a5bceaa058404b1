/* Traits with every unknown settled one way, summed for a problem's size. None of it depends on
 * the launch. */
#ifndef LCA_MODEL_WORKLOAD_H
#define LCA_MODEL_WORKLOAD_H

#include "gpu/inputs.h"

enum { LCA_SCOPES = LCA_PER_TILE_CELL + 1, LCA_SECTOR = 32, LCA_LINE = 128, LCA_MAX_STREAMS = 16 };

/* What one thread does in one run of a scope. */
typedef struct lca_work {
    float instructions, fp64, special, shared, shared_atomics, shuffles, barriers, waits;
    float divergent; /* Of the instructions, those in loops whose length depends on data. */
} lca_work;

/* Global memory accesses that lie alike. */
typedef struct lca_stream {
    uint8_t kind, scope;
    uint8_t axes[3];      /* From the smallest stride to the largest. */
    bool star;            /* A stencil with fewer points than the box that it reaches over. */
    bool reread;          /* A further pass over what the block has loaded. */
    bool same_for_blocks; /* Blocks along x touch the same addresses. */
    bool by_column;       /* Each warp walks a column, beside those of the next warps. */
    float width;
    float stride[3];
    float reach[3];
    float window;     /* If not 0, each lane lands anywhere within this many bytes of its place. */
    float slant;      /* If not 0, the rows that one step along x crosses, as in a turned image. */
    float rewrites;   /* Of a store that every trip of a loop makes to one place: the trips. */
    float alignment;  /* Bytes that each row's start is a multiple of. */
    float misaligned; /* The odds, from 0 to 1, that rows start anywhere after all. */
    float row_banks;  /* How far a warp's rows, and the lines of one row, share L1's banks. */
    float line_banks;
    float out_of_step;  /* How far the lanes of a loop come to a new sector on different trips. */
    float phases;       /* The most such trips, where they do. */
    float instructions; /* Per run of the scope. */
    float footprints;   /* How many separate sets of addresses those touch... */
    float fresh;        /* ...and the share of them that no earlier trip touched. */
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

/* Where the addresses lie that the code does not show. */
typedef enum lca_locality {
    LCA_IN_ORDER,
    LCA_NEARBY,
    LCA_WIDE,
    LCA_SCATTERED,
    LCA_LOCALITIES
} lca_locality;

/* One way to settle what traits leave open. */
typedef struct lca_assumption {
    float trips;
    lca_locality locality;
} lca_assumption;

/* Whether the assumed trips matter. */
bool lca_has_open_loop(const lca_traits *traits, const lca_inputs *inputs);

void lca_workload_of(const lca_traits *traits, const lca_inputs *inputs, const float extents[3],
                     lca_assumption assumed, lca_workload *workload);

#endif
