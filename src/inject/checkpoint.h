/* Saving the memory that a launch may change, comparing it and putting it back.
 *
 * A proved kernel writes only through its arguments and its module's variables, so just those
 * allocations are copied. That is quick, and leaves the caches much as in the program. For any
 * other kernel, all that the program was seen to allocate is. CUPTI's own checkpoints are not used:
 * they put back all pinned memory, and with it whatever another thread has just written there. */
#ifndef LCA_INJECT_CHECKPOINT_H
#define LCA_INJECT_CHECKPOINT_H

#include "inject/bench.h"

typedef struct lca_region_copy {
    uint64_t address;
    size_t bytes;
    uint64_t copy;
    uint64_t digest;
    bool changes; /* Some replay was seen to change it. */
} lca_region_copy;

typedef struct lca_checkpoint {
    lca_bench *bench;
    size_t cached_bytes; /* What stays in L2 between kernels: each half of a large L2 has a copy. */
    lca_region_copy *regions;
    size_t count;
    size_t capacity;
    bool reaches_host;
} lca_checkpoint;

/* Notes an address that the program was given, from any thread. */
void lca_checkpoint_track(uint64_t address);

/* TRIAL_UNDER_WAY, or why the launch cannot be undone. Free it either way. */
lca_trial_outcome lca_checkpoint_save(lca_checkpoint *checkpoint, lca_bench *bench,
                                      const lca_sighting *seen);
void lca_checkpoint_free(lca_checkpoint *checkpoint);

/* A digest of what has changed in those allocations since the save; 0 if nothing has. */
uint64_t lca_checkpoint_compare(lca_checkpoint *checkpoint);

/* Puts back whatever any comparison has found changed. */
void lca_checkpoint_restore(lca_checkpoint *checkpoint);

#endif
