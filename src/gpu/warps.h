/* How the warps of a launch lie on the problem: which are full, divergent or idle. Exact. */
#ifndef LCA_GPU_WARPS_H
#define LCA_GPU_WARPS_H

#include "gpu/inputs.h"

/* Only an invented GPU runs a larger block, and its warps are not counted. */
enum { LCA_MOST_COUNTED_THREADS = 65536 };

/* A grid of blocks over a box of threads that have work. Every mapping comes down to this: under
 * `rows` and `warps`, x runs along a row and y over the rows. */
typedef struct lca_overlay {
    uint32_t block[3];
    uint64_t grid[3];
    uint64_t size[3];
} lca_overlay;

/* A `grid` of zeros stands for the covering one, which may be too long for any GPU.
 * False if the problem has no size or is empty, or the warps are too many to count. */
bool lca_overlay_of(const lca_inputs *inputs, const uint32_t block[3], const uint32_t grid[3],
                    lca_overlay *overlay);

/* A thread's index along each axis, from its number in the block. x runs fastest. */
static inline void lca_thread_place(const uint32_t block[3], uint32_t thread, uint32_t place[3])
{
    place[0] = thread % block[0];
    place[1] = thread / block[0] % block[1];
    place[2] = thread / block[0] / block[1];
}

typedef enum lca_warp_state {
    LCA_WARP_FULL,
    LCA_WARP_DIVERGENT, /* Some of its threads are inside the problem, but not all. */
    LCA_WARP_IDLE       /* None is. */
} lca_warp_state;

/* Of a block whose first `inside` threads along each axis have work. The lanes that a block's last
 * warp lacks are no threads, so they do not make it diverge. */
lca_warp_state lca_warp_state_of(const uint32_t block[3], const uint32_t inside[3], uint32_t warp);

/* Blocks that the problem's edges cut alike. */
typedef struct lca_block_group {
    uint64_t blocks;
    uint32_t inside[3];
    uint32_t divergent, idle; /* Warps, in each block. */
} lca_block_group;

enum { LCA_BLOCK_GROUPS = 8 };

typedef struct lca_warp_counts {
    uint64_t launched, idle, divergent;
    uint64_t blocks;
    uint64_t blocks_outside; /* Wholly beyond the problem. */
    uint32_t per_block;
    /* The others. Bit `axis` of the index is set for those that the edge along that axis cuts. */
    lca_block_group groups[LCA_BLOCK_GROUPS];
} lca_warp_counts;

/* It looks at one block of each group, so its time does not depend on the size. */
lca_warp_counts lca_count_warps(const lca_overlay *overlay);

#endif
