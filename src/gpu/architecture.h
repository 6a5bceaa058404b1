/* What each compute capability fixes. */
#ifndef LCA_GPU_ARCHITECTURE_H
#define LCA_GPU_ARCHITECTURE_H

#include <lcadvise/lcadvise.h>

enum { LCA_MAX_CARVEOUTS = 12 };

typedef struct lca_architecture {
    const char *family;
    uint32_t cc;
    uint32_t max_threads_per_sm, max_blocks_per_sm;
    uint32_t regs_per_sm, regs_per_block, max_regs_per_thread;
    uint32_t reg_alloc_unit, warp_alloc_granularity;
    uint32_t smem_per_sm, smem_per_block, smem_per_block_optin;
    uint32_t smem_reserved_per_block, smem_alloc_unit;
    uint32_t barriers_per_sm, max_grid_x, cores_per_sm;
    uint16_t carveouts_kb[LCA_MAX_CARVEOUTS];
} lca_architecture;

/* The row for cc, or the nearest earlier one: compare its cc to tell. */
const lca_architecture *lca_architecture_near(uint32_t cc);

/* The rows in order of compute capability; NULL past the last. */
const lca_architecture *lca_architecture_at(size_t index);

/* lca_device_complete() for a device of this release's size. */
void lca_architecture_fill(lca_device *device);

/* Fills the timing that was not measured. An invented GPU gets that of 9.0. */
void lca_architecture_fill_timing(lca_device *device);

#endif
