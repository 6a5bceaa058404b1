/* What was proved about a kernel: which launches compute the same. docs/safety.md has the argument.
 * A proof is a plain value. All zeros is a valid one that proves nothing and gives no reason.
 * `is_proved` alone says nothing about a launch: ask lca_proof_covers() or lca_proof_same_work().
 */
#ifndef LCA_PTX_PROVE_PROOF_H
#define LCA_PTX_PROVE_PROOF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <lcadvise/lcadvise.h>

/* What may change along one axis. Its thread count is the block's side times the grid's. */
typedef enum lca_axis_rule {
    AXIS_UNUSED,  /* Never read, so more threads repeat the work: keep the count. */
    AXIS_EXACT,   /* Seen through the global index, with no bound: keep the count. */
    AXIS_COUNTED, /* The result depends on the count itself: keep it. No size stands for it. */
    AXIS_BOUNDED, /* Threads past a bound do nothing: any count that reaches the bound. */
    AXIS_STRIDE,  /* A grid-stride loop: any block and grid. */
    AXIS_ROWS,    /* A block for each row, with a block-stride loop: any block, the same grid. */
    AXIS_BLOCKS, /* Only the block's index is read: keep both sides. A size is a count of blocks. */
    AXIS_SINGLE  /* Folded into a flat index: proved for a count of 1 only. */
} lca_axis_rule;

/* What makes running a proved kernel a second time unsafe, or its output unfit to compare. */
enum {
    PROOF_PRINTS = 1,      /* It calls printf. */
    PROOF_SIGNALS = 2,     /* A volatile, releasing or system-wide write, which others may await. */
    PROOF_FLOAT_ORDER = 4, /* Float atomics: the last bits vary, even under one launch. */
    PROOF_SURFACES = 8,    /* It writes to a surface. */
    PROOF_FOLLOWS_POINTERS = 16 /* It may write through a pointer that it loaded from memory. */
};

/* One step of a formula, whose last step is its value. Only the prover and proof.c look inside. */
typedef struct lca_bound_step {
    uint8_t op;
    uint8_t bits;
    uint8_t inputs[3]; /* Earlier steps. */
    int64_t number;
} lca_bound_step;

enum { PROOF_MAX_STEPS = 48, PROOF_REASON_BYTES = 256 };

typedef struct lca_proof_axis {
    lca_axis_rule rule;
    uint32_t per_thread;  /* Elements that a thread covers, as its bounds check shows; else 1. */
    uint32_t least, most; /* These and the next are as in lca_cover. */
    uint8_t twins;
    bool is_tested; /* Whether some effect happens depends on the index itself. */
    bool runs_off;  /* An effect with no bound may reach further with each thread. */
    uint32_t step_count;
    lca_bound_step bound[PROOF_MAX_STEPS];
} lca_proof_axis;

typedef struct lca_proof {
    bool is_proved;
    /* One sentence with no full stop: what was proved, or the first obstacle and its file:line. */
    char reason[PROOF_REASON_BYTES];
    bool sees_split; /* That obstacle is a part of the launch, used outside the global index. */

    /* The rest is zero unless it is proved. */
    bool needs_whole_warps; /* block.x is a multiple of 32. */
    bool is_warp_per_row;   /* The mapping is `warps`, though `mapping` says each or stride. */
    bool seems_to_reduce;   /* What its loops carry goes into an atomic at a fixed place. */
    lca_mapping mapping;    /* Each, stride or rows. */
    uint32_t dims;          /* The last axis that is read, counted from 1. */
    uint32_t hazards;       /* PROOF_* */
    uint64_t max_threads;   /* On any one axis. With more, an index would wrap round. */
    uint64_t max_index;     /* The same for a grid-stride loop's bound plus its threads. */
    lca_proof_axis axes[3];
} lca_proof;

typedef struct lca_sides {
    uint32_t grid[3];
    uint32_t block[3];
} lca_sides;

/* What is known of one call, per axis. */
typedef struct lca_bounds {
    uint64_t threads[3];     /* Those from this global index on do nothing, or PROOF_NO_BOUND. */
    uint64_t max_threads[3]; /* The proof's own limit, lowered to suit this call. */
} lca_bounds;

#define PROOF_NO_BOUND UINT64_MAX

/* From a launch's arguments, as cuLaunchKernel takes them: a pointer to the bytes of each. */
lca_bounds lca_proof_bounds(const lca_proof *proof, const void *const *arguments, size_t count);

/* Whether `other` runs exactly the work of `original`. With NULL bounds, or if `original` stops
 * short of a bound, that takes the same threads. Hardware limits are not checked. */
bool lca_proof_same_work(const lca_proof *proof, const lca_bounds *bounds,
                         const lca_sides *original, const lca_sides *other);

/* Fills other->grid so that other->block runs the work of `original`, with the fewest blocks, or
 * along a grid-stride axis with about as many threads. False if no grid is proved to. */
bool lca_proof_regrid(const lca_proof *proof, const lca_bounds *bounds, const lca_sides *original,
                      lca_sides *other);

/* What a proof says of sizes, when no argument is known. It is small enough to keep in a cache. */
typedef struct lca_cover {
    bool is_proved;
    bool needs_whole_warps;
    uint8_t mapping;
    uint8_t rules[3];
    uint8_t twins[3];     /* A bit for each axis that has the same bound. */
    bool expects_surplus; /* Threads past its test on x stay in bounds, as in a sum by warps. */
    /* For a bounded axis, the sizes that can be taken to reach the bound. There are none if the
     * bound may be more than any one argument, as in i <= n or i < 2 * n, or if the index is
     * tested and an effect escapes the test. */
    uint32_t least[3];
    uint32_t most[3];
    uint64_t max_threads;
    uint64_t max_index;
} lca_cover;

/* The last step of a proof: fills each axis's least and most. */
void lca_proof_weigh(lca_proof *proof);

lca_cover lca_proof_cover(const lca_proof *proof);

/* Whether a launch is proved to do the work of a size, which is taken to reach the kernel's bound.
 * `threads` is the size in threads, with 1 on unused axes: divide by elements per thread first, and
 * for a warp per row pass LCA_MAPPING_EACH and 32 x rows. For rows pass {rows, 1, 1}. */
bool lca_proof_covers(const lca_cover *cover, lca_mapping mapping, const uint64_t threads[3],
                      const lca_sides *launch);

/* NULL if some launch covers that size, or else why none does, worded like the proof's reason.
 * Empty if that reason says why. */
const char *lca_proof_misfit(const lca_cover *cover, lca_mapping mapping,
                             const uint64_t threads[3]);

/* Whether, to cover that size, the block's side on this axis must divide it. */
bool lca_proof_needs_exact(const lca_cover *cover, int axis, const uint64_t threads[3]);

#endif
