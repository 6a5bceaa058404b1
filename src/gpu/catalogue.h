/* The GPUs known by name. */
#ifndef LCA_GPU_CATALOGUE_H
#define LCA_GPU_CATALOGUE_H

#include <stdbool.h>

#include <lcadvise/lcadvise.h>

typedef struct lca_known_gpu {
    const char *name;
    const char *aliases[4]; /* Ends with NULL. */
    uint32_t cc, sm_count, l2_bytes, memory_gb_per_s;
    bool is_typical;
} lca_known_gpu;

/* A middling GPU of this architecture or the nearest before it, to stand in for unknown sizes. */
const lca_known_gpu *lca_gpu_typical(uint32_t cc);

/* What a name that a tool printed settles, which may be cut short with "...": false if not even
 * the architecture. The SM count, L2 and bandwidth are 0 if several chips go by the name and
 * `memory_bytes`, which may be 0, does not tell them apart. */
bool lca_gpu_identify(const char *name, uint64_t memory_bytes, lca_known_gpu *gpu);

/* A chip with another SM count than the one that this name finds, which goes by it too; or NULL. */
const lca_known_gpu *lca_gpu_namesake(const char *typed);

#endif
