/* Everything that reading a kernel's code gives. It is a plain value with no pointers: copy it,
 * and compare it with memcmp(). All zeros, with traits set by hand or none, is a valid one. */
#ifndef LCA_GPU_CODE_H
#define LCA_GPU_CODE_H

#include <stdbool.h>
#include <stdint.h>

#include <lcadvise/lcadvise.h>

#include "ptx/prove/proof.h"

enum { CODE_WHY_BYTES = 160, CODE_PLACE_BYTES = 64, CODE_MAX_WITNESSES = 4, CODE_MAX_SHARED = 8 };

/* What the code suggests about its launch. A guess may narrow the advice and warn, but never
 * refuses a launch. Each names the fields that hold its numbers. */
typedef enum lca_guess {
    GUESS_BLOCK,    /* traits.required_block and .tile */
    GUESS_LARGEST,  /* traits.max_block and .max_block_threads */
    GUESS_SMALLEST, /* traits.min_block and .min_block_threads */
    GUESS_POW2,     /* LCA_TRAITS_POW2 */
    GUESS_SQUARE,   /* LCA_TRAITS_SQUARE */
    GUESS_MULTIPLE, /* block_multiple */
    GUESS_GRID,     /* required_grid */
    GUESS_EXACT,    /* exact_axes */
    /* The result, or a buffer's size, depends on the block, and the code does not say which one the
     * host expects. Keep the caller's; with none, offer one usual block and no other. */
    GUESS_SAME_BLOCK,
    /* The same for the number of blocks or threads of a grid-stride kernel: keep the grid too. */
    GUESS_SAME_GRID,
    GUESS_PER_THREAD,   /* per_thread */
    GUESS_WARP_PER_ROW, /* The mapping is `warps`. */
    GUESS_COUNT
} lca_guess;

typedef struct lca_guesses {
    /* What was seen, as a sentence with no full stop that ends in " (file:line)" if the build has
     * lines. It is empty where nothing was guessed. */
    char why[GUESS_COUNT][CODE_WHY_BYTES];
    uint32_t block_multiple;   /* Of the block's threads: 32 for warps, 128 for warpgroups; or 0. */
    uint32_t required_grid[3]; /* 0 on an axis that is free. */
    uint32_t exact_axes;       /* A bit for each axis with no bounds check. */
    /* With GUESS_SAME_BLOCK: a bit for each axis along which one block must span the size. */
    uint32_t spanned_axes;
    uint32_t per_thread[3]; /* Elements that a thread covers, or 0 for one. */
} lca_guesses;

/* A launch is certain to fail if one of its sides is outside a range. */
typedef struct lca_witness {
    bool is_of_grid; /* Or else of the block. */
    uint32_t axis;
    uint32_t least, most;
    char why[CODE_WHY_BYTES]; /* "thread 96 writes past `tile` (blur.cu:12)" */
} lca_witness;

/* "blur.cu:12", or empty if the build has no lines. */
typedef char lca_place[CODE_PLACE_BYTES];

typedef struct lca_code {
    lca_traits traits; /* What the public calls give. */
    lca_proof proof;
    lca_guesses guesses;
    uint32_t witness_count;
    lca_witness witnesses[CODE_MAX_WITNESSES];

    /* Of a grid-stride loop whose trip, as the traits count it, covers several; otherwise 0 or 1.
     */
    uint32_t elements_per_trip;
    lca_place access_places[LCA_MAX_ACCESSES]; /* Of each of traits.accesses. */
    /* The busiest groups of accesses to shared memory, whose strides give the bank conflicts. */
    uint32_t shared_count;
    lca_access shared[CODE_MAX_SHARED];
    lca_place shared_places[CODE_MAX_SHARED];
} lca_code;

static inline bool lca_code_guesses(const lca_code *code, lca_guess guess)
{
    return code->guesses.why[guess][0] != '\0';
}

/* The witness against a launch, or NULL. A side of 0 is one that is not chosen yet. */
static inline const lca_witness *lca_code_witness(const lca_code *code, const uint32_t grid[3],
                                                  const uint32_t block[3])
{
    for (uint32_t i = 0; i < code->witness_count; i++) {
        const lca_witness *witness = &code->witnesses[i];
        uint32_t side = (witness->is_of_grid ? grid : block)[witness->axis];
        if (side && (side < witness->least || side > witness->most))
            return witness;
    }
    return NULL;
}

#endif
