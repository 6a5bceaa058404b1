/* How the code reader and the store of tunings, which need other libraries, join an app's calls.
 * Hooks may be called from any thread and during stream capture. Nothing given to one outlives the
 * call, and none may ask for a launch. */
#ifndef LCA_RUNTIME_HOOKS_H
#define LCA_RUNTIME_HOOKS_H

#include <stdbool.h>

#include "gpu/code.h"

/* Where a loaded kernel came from. */
typedef struct lca_kernel_origin {
    const void *stub; /* Its address in the program; NULL for a CUfunction or a CUkernel. */
    const char *name; /* As compiled; NULL with a driver before 12.3. */
    uint32_t ptx_cc;  /* The target of the PTX that it was compiled from, such as 75. */
    uint32_t binary_cc;
} lca_kernel_origin;

/* Fills *code, which starts as zeros. After any failure but LCA_ERR_MEMORY the kernel is advised
 * from sizes. Called once per kernel, one call at a time. */
typedef lca_status lca_code_reader(const lca_kernel_origin *origin, lca_code *code);

/* What a tuning holds for. Nothing in it comes from analysing the code, which releases improve. */
typedef struct lca_tuning_key {
    const lca_device *device; /* Its name, cc and sm_count tell GPUs and their parts apart. */
    const lca_kernel_origin *origin;
    uint64_t kernel_digest; /* Of its name and resources. */
    const char *problem;    /* ASCII, with sizes grouped: "each 4096x1024 pow2 smem=512". */
    uint64_t ptx_digest;    /* Of PTX that was handed over. If 0, the store digests the code. */
} lca_tuning_key;

typedef struct lca_tuning {
    uint64_t size[3]; /* The extents that it was measured at; for people to read. */
    uint32_t block[3];
    uint32_t stride_blocks; /* The most blocks that a grid-stride loop gets. */
    uint64_t nanoseconds;   /* Measured; for people to read. */
} lca_tuning;

/* Each is called once per key. Neither can fail the app's launch. What load gives is checked. */
typedef struct lca_tuning_store {
    bool (*load)(const lca_tuning_key *key, lca_tuning *tuning);
    void (*save)(const lca_tuning_key *key, const lca_tuning *tuning);
} lca_tuning_store;

/* Each keeps its pointer, takes NULL to unplug, and drops the cache if the pointer changes.
 * Call lca_use_tuning_store(NULL) first to make tunings load afresh from the same store. */
void lca_use_code_reader(lca_code_reader *reader);
void lca_use_tuning_store(const lca_tuning_store *store);

#endif
