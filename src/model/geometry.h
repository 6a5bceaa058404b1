/* How launches lie on the problem and on the SMs, whatever the kernel does. */
#ifndef LCA_MODEL_GEOMETRY_H
#define LCA_MODEL_GEOMETRY_H

#include "model/lanes.h"
#include "model/model.h"

typedef struct lca_geometry {
    lca_lanes blocks, threads, warps, log_threads;
    lca_lanes blocks_per_sm;
    lca_lanes busy_sms, log_busy_sms;
    lca_lanes on_busiest; /* Blocks that the busiest SM runs in all... */
    lca_lanes resident;   /* ...and at once. */
    lca_lanes smem;       /* Per block. */
    lca_lanes side[3];    /* The block's. */
    lca_lanes block[3];   /* The elements that a block and a warp span, within the problem. */
    lca_lanes warp[3];
    lca_lanes body_warps; /* Warps' runs of the body in an average block... */
    lca_lanes body_trips; /* ...and the most that one thread makes. */
    lca_lanes heaviest;   /* A whole block against the average, which edge blocks lower. */
    uint32_t dims;
} lca_geometry;

/* Lanes past `count` repeat the last candidate. */
void lca_geometry_of(const lca_model *model, const lca_candidate *candidates, size_t count,
                     lca_geometry *geometry);

/* How often a block runs a scope: in warps all told, and in turn in its busiest thread. */
typedef struct lca_runs {
    lca_lanes warps, depth;
} lca_runs;

lca_runs lca_scope_runs(const lca_geometry *geometry, const lca_workload *workload, int scope);

/* What a box of threads touches with one access. */
typedef struct lca_footprint {
    lca_lanes sectors, lines;
    lca_lanes rows; /* Runs of addresses that are lines apart. */
} lca_footprint;

lca_footprint lca_footprint_of(const lca_stream *stream, const lca_lanes box[3]);

#endif
