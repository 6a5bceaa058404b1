/* Every rule that a launch can break, each checked in one place. violation.h words them. */
#ifndef LCA_GPU_RULES_H
#define LCA_GPU_RULES_H

#include "gpu/occupancy.h"

enum { LCA_PORTABLE_CLUSTER = 8 };

/* A block that may be advised, with what follows from it for any size. It has no grid yet. */
typedef struct lca_candidate {
    uint32_t block[3];
    uint32_t stride_blocks; /* The most that a grid-stride loop gets, or a judged launch's own. */
    uint32_t blocks_per_sm;
    uint32_t resident_blocks; /* A caller with a live GPU may correct this and blocks_per_sm. */
    uint32_t dynamic_smem;
    float microseconds; /* Estimated, and only good for comparing candidates. */
} lca_candidate;

typedef enum lca_rule {
    LCA_RULES_KEPT = 0,
    /* The kind of launch. */
    LCA_RULE_COOPERATIVE_SUPPORT,
    LCA_RULE_CLUSTER_SUPPORT,
    LCA_RULE_CLUSTER_NEEDED,
    LCA_RULE_CLUSTER_FIXED,
    LCA_RULE_CLUSTER_SIZE,
    LCA_RULE_CLUSTER_BOUNDS,
    LCA_RULE_CLUSTER_PORTABLE,
    LCA_RULE_PER_THREAD_UNKNOWN,
    /* The block's shape. */
    LCA_RULE_BLOCK_THREADS,
    LCA_RULE_BLOCK_SIDE,
    LCA_RULE_LAUNCH_BOUNDS,
    LCA_RULE_REQUIRED_BLOCK,
    LCA_RULE_ASKED_LARGEST,
    LCA_RULE_ASKED_MULTIPLE,
    LCA_RULE_ASKED_POW2,
    LCA_RULE_ASKED_SQUARE,
    LCA_RULE_WITNESS,
    /* What the code needs: advice keeps to these, and a caller's block gets a note. The first three
     * refuse it too, if the caller set the traits by hand. */
    LCA_RULE_CODE_SIDE,
    LCA_RULE_CODE_LARGEST_SIDE,
    LCA_RULE_CODE_LARGEST,
    LCA_RULE_CODE_SMALLEST,
    LCA_RULE_CODE_SMALLEST_SIDE,
    LCA_RULE_CODE_POW2,
    LCA_RULE_CODE_SQUARE,
    LCA_RULE_CODE_MULTIPLE,
    LCA_RULE_WHOLE_WARPS,
    /* The SM's resources. */
    LCA_RULE_THREAD_REGS,
    LCA_RULE_BLOCK_REGS,
    LCA_RULE_BLOCK_SMEM,
    LCA_RULE_SM_WARPS,
    LCA_RULE_SM_BARRIERS,
    /* The grid. */
    LCA_RULE_GRID_SIDE,
    LCA_RULE_GRID_COVERS,
    LCA_RULE_GRID_CLUSTERS,
    LCA_RULE_CLUSTER_FITS,
    LCA_RULE_COOPERATIVE_GRID,
    LCA_RULE_GRID_WITNESS,
    LCA_RULE_ASKED_EXACT,
    LCA_RULE_RAGGED,
    /* What the code needs of the grid, which again refuses no launch of the caller's. */
    LCA_RULE_CODE_EXACT,
    LCA_RULE_CODE_COUNT,
    LCA_RULE_CODE_GRID
} lca_rule;

/* A broken rule, with the number that broke it. */
typedef struct lca_violation {
    lca_rule rule;
    uint32_t axis;
    uint64_t value;
    uint64_t limit;
} lca_violation;

lca_violation lca_check_kind(const lca_inputs *inputs);
lca_violation lca_check_shape(const lca_inputs *inputs, const uint32_t block[3]);
lca_violation lca_check_habits(const lca_inputs *inputs, const uint32_t block[3]);
lca_violation lca_check_resources(const lca_inputs *inputs, const lca_working *working);

/* The blocks in a choice's grid, which may count clusters. */
uint64_t lca_blocks_of(const lca_kernel *kernel, const lca_choice *choice);

/* How many elements a block covers along each axis under the `each` mapping. */
void lca_block_span(const lca_inputs *inputs, const uint32_t block[3], uint32_t span[3]);

/* The blocks that give each element, or each row, its own. */
void lca_covering_grid(const lca_inputs *inputs, const uint32_t block[3], const uint64_t extents[3],
                       uint64_t grid[3]);

/* The grid that a candidate needs for `extents`, which are not empty, whether or not it is legal.
 */
void lca_grid_of(const lca_inputs *inputs, const lca_candidate *candidate,
                 const uint64_t extents[3], uint64_t grid[3]);

lca_violation lca_check_grid(const lca_inputs *inputs, const lca_candidate *candidate,
                             const uint64_t extents[3], const uint64_t grid[3]);

/* What lca_check_grid() lets pass for a block of the caller's, though the code seems to mind. */
lca_violation lca_check_grid_habits(const lca_inputs *inputs, const uint32_t block[3],
                                    const uint64_t extents[3], const uint64_t grid[3]);

/* lca_grid_of() and its check for a caller's `size`. The grid is as the launch takes it, so it may
 * count clusters; it is zeros if the size is empty. */
lca_violation lca_fit_grid(const lca_inputs *inputs, const lca_candidate *candidate,
                           const uint64_t size[3], uint32_t grid[3]);

#endif
