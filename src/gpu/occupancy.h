/* The occupancy arithmetic. It exists here alone, and keeps each value on the way for the steps. */
#ifndef LCA_GPU_OCCUPANCY_H
#define LCA_GPU_OCCUPANCY_H

#include "gpu/inputs.h"

enum { LCA_LIMIT_COUNT = LCA_LIMIT_TENSOR_MEMORY + 1 };

/* What one block asks of an SM. */
typedef struct lca_demand {
    uint64_t threads;
    uint64_t smem; /* Static plus dynamic. */
    uint32_t regs;
    bool textbook;
} lca_demand;

typedef enum lca_register_rule {
    LCA_REGISTERS_UNUSED,
    LCA_REGISTERS_BY_THREAD, /* The textbook's. */
    LCA_REGISTERS_BY_BLOCK,  /* Compute capability 1.x. */
    LCA_REGISTERS_BY_WARP
} lca_register_rule;

typedef struct lca_working {
    lca_demand demand;
    lca_occupancy result;
    lca_register_rule register_rule;
    uint64_t reg_unit;
    uint64_t warp_regs_asked, warp_regs;
    uint64_t reg_parts, regs_per_part, warps_per_part, warps_by_regs;
    uint64_t checked_warps, checked_regs; /* What the launch holds against regs_per_block. */
    uint64_t smem_reserve, smem_asked, smem_unit;
    uint64_t resident_warps;
} lca_working;

lca_demand lca_demand_of(const lca_inputs *inputs, const uint32_t block[3]);

void lca_work_out(const lca_inputs *inputs, const lca_demand *demand, lca_working *working);

/* The most threads that the device and the kernel's launch bounds allow a block; 0 for any. */
uint32_t lca_thread_limit(const lca_inputs *inputs);

/* The most shared memory that a block may use with the opt-in; 0 for any. */
uint32_t lca_smem_limit(const lca_device *device);

/* Blocks at once on `sm_count` SMs. An estimate for clusters. */
uint64_t lca_resident_blocks(const lca_inputs *inputs, uint32_t blocks_per_sm, uint32_t sm_count);

#endif
