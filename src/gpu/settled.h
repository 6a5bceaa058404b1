/* Inputs as inputs.h settles them, and what plainly follows from them. */
#ifndef LCA_GPU_SETTLED_H
#define LCA_GPU_SETTLED_H

#include <stdbool.h>

#include <lcadvise/lcadvise.h>

#include "ptx/prove/proof.h"

enum { LCA_WARP = 32 };

/* What advice keeps to for the code's sake, with 0 where it is free. needs.h gathers it. */
typedef struct lca_needs {
    uint32_t side[3], max_side[3], min_side[3]; /* Of the block. */
    uint32_t max_threads, min_threads, multiple;
    uint32_t grid[3];
    uint32_t least_grid[3], most_grid[3]; /* Witnessed, so they bind the caller's grid too. */
    uint32_t exact_axes;                  /* Guessed; lca_exact_axes() has them all. */
    bool pow2, square, whole_warps_along_x;
    bool covering_grid; /* A grid-stride loop gets a thread for each element. */
    bool usual_block;   /* The host expects some one block, most likely a usual one. */
    bool one_launch;    /* Each launch computes something else, so there are no alternatives. */
} lca_needs;

/* It points at kernel.traits, which must be of this release's size, and at code. Both must outlive
 * it, or be set to NULL: a grid and its verdict can be had without them. Nothing in it is derived
 * from the values of problem.size or problem.dynamic_smem. */
typedef struct lca_inputs {
    lca_device device;
    lca_kernel kernel;
    lca_problem problem;
    const lca_code *code; /* NULL if none was read. */
    lca_cover cover;      /* Of the code's proof. */
    lca_needs needs;
    lca_safety safety;       /* At best; lca_launch_safety() has that of a launch. */
    uint32_t block_dims;     /* How many sides of the block are in use. */
    uint32_t cluster[3];     /* Ones with no cluster. */
    uint32_t tile[3];        /* From traits that were set by hand. */
    bool traits_are_guesses; /* They were read from code, and not set by hand. */
    bool mapping_stated;
    bool mapping_inferred;    /* From the proof or the traits. */
    bool per_thread_inferred; /* From the proof. */
    bool strides_everywhere;  /* Any grid is proved to do all the work. */
    bool flat;                /* One index runs over all the extents. */
} lca_inputs;

/* The kernel's traits, or blank ones. */
const lca_traits *lca_inputs_traits(const lca_inputs *inputs);

/* `size` in threads: ones past dims, a flat problem's extents multiplied, and each divided by the
 * elements that a thread covers. A warp for each row is a line of 32 threads a row. */
void lca_inputs_extents(const lca_inputs *inputs, const uint64_t size[3], uint64_t extents[3]);

/* A bit for each axis whose last thread has fewer elements of `size` than the others. */
uint32_t lca_ragged_axes(const lca_inputs *inputs, const uint64_t size[3]);

/* The block that the kernel is compiled to be launched with; zeros if it is free. */
const uint32_t *lca_compiled_block(const lca_kernel *kernel);

uint64_t lca_inputs_dynamic_smem(const lca_inputs *inputs, const uint32_t block[3]);

#endif
