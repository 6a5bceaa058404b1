/* The GPUs known by name. */
#ifndef LCA_GPU_CATALOGUE_H
#define LCA_GPU_CATALOGUE_H

#include <stdint.h>

typedef struct lca_known_gpu {
    const char *name;
    const char *aliases[4]; /* Ends with NULL. */
    uint32_t cc, sm_count, l2_bytes, memory_gb_per_s;
} lca_known_gpu;

/* A middling GPU of this architecture or the nearest before it, to stand in for unknown sizes. */
const lca_known_gpu *lca_gpu_typical(uint32_t cc);

#endif
