/** Traits: how a kernel's code behaves. The library reads them from PTX, and a caller can set
 *  them by hand. Zero means none or not known throughout. */
#ifndef LCADVISE_TRAITS_H
#define LCADVISE_TRAITS_H

#include <stdint.h>

#include <lcadvise/sized.h>

/** What a region's count is counted per. */
typedef enum lca_scope {
    LCA_PER_ELEMENT = 0, /**< The body of an `each` kernel, or of a grid-stride or column loop. */
    LCA_PER_THREAD = 1,  /**< Every launched thread, outside that body. */
    LCA_PER_WARP = 2,    /**< One lane of each warp. */
    /** One thread of each block. A loop that the block's threads share, over a range that does not
     *  grow with the block, is also this: merging 1024 bins has a count of 1024. */
    LCA_PER_BLOCK = 3,
    /** Every thread, once for each block-sized piece of the range that trips names. */
    LCA_PER_TILE = 4,
    LCA_PER_HALVING = 5, /**< Every thread, log2(block size) times. */
    /** Each cell of a tile that the block's threads share: the block plus the traits' halo. */
    LCA_PER_TILE_CELL = 6
} lca_scope;

/** Where a loop's trip count comes from. */
typedef enum lca_trips {
    LCA_TRIPS_CONSTANT = 0,
    LCA_TRIPS_SIZE_X = 1, /**< The value that bounds the problem's x extent. */
    LCA_TRIPS_SIZE_Y = 2,
    LCA_TRIPS_SIZE_Z = 3,
    LCA_TRIPS_PARAMETER = 4, /**< Another value, the same for all threads. */
    LCA_TRIPS_DATA = 5       /**< It differs between threads, or could not be followed. */
} lca_trips;

/** Code that runs equally often: count x trips[0] x trips[1] times per scope.
 *  The amounts are per run, with unrolling undone: a loop unrolled by 4 has a quarter of each. */
typedef struct lca_region {
    uint32_t scope;     /**< An lca_scope. */
    uint32_t trips[2];  /**< lca_trips of the enclosing loops that are not constant, outer first. */
    float count;        /**< The product of the constant trip counts; 0 means 1. */
    float instructions; /**< Machine instructions of all kinds, estimated. */
    float fp64;         /**< Of those, double-precision arithmetic. */
    float special;      /**< Of those, roots, reciprocals, transcendentals and conversions. */
    float shared_accesses;
    float shared_atomics;
    float shuffles;
    float barriers;
    float memory_waits;       /**< Round trips to global memory that must follow one another. */
    float divergent_branches; /**< Branches that depend on the thread, other than bounds checks. */
    uint32_t reserved[3];
} lca_region;

typedef enum lca_access_kind {
    LCA_LOAD = 0,
    LCA_STORE = 1,
    LCA_ATOMIC = 2,
    LCA_FLOAT_ATOMIC = 3 /**< Slower, and not merged across a warp. */
} lca_access_kind;

/** A multiple of a run-time value, such as a row's length. */
#define LCA_STRIDE_PARAMETER INT32_MAX
/** The address depends on loaded data, or could not be followed. */
#define LCA_STRIDE_UNKNOWN INT32_MIN

/** Accesses to one array in global memory with the same strides, such as a stencil's points. */
typedef struct lca_access {
    uint32_t kind;   /**< An lca_access_kind. */
    uint32_t region; /**< An index into regions. */
    uint32_t width;  /**< Bytes per thread. */
    float count;     /**< Instructions per run of the region; 0 means 1. */
    /** Bytes between neighbouring threads along x, y and z, or LCA_STRIDE_*. */
    int32_t stride[3];
    /** The same between trips of the innermost loop that is not the mapping's or, outside one,
     *  between the group's members. */
    int32_t loop_stride;
    int32_t
        block_stride; /**< The same between blocks along x; 0 if all touch the same addresses. */
    /** How many further elements along x, y and z the group reaches: 2, 2, 0 for a 3 x 3 stencil.
     */
    uint32_t reach[3];
    uint32_t array; /**< Groups with the same number, if it is not 0, touch the same array. */
    uint32_t reserved[3];
} lca_access;

enum {
    LCA_TRAITS_POW2 = 1,        /**< It halves blockDim in a reduction. */
    LCA_TRAITS_WHOLE_WARPS = 2, /**< It shuffles or votes across all 32 lanes. */
    LCA_TRAITS_SQUARE = 4,      /**< It swaps threadIdx.x and .y within a tile. */
    LCA_TRAITS_INDEX_32 = 8,    /**< Its index or stride along x is computed in 32 bits. */
    LCA_TRAITS_INDEX_64 = 16,   /**< It is computed in 64 bits throughout. */
    LCA_TRAITS_DYNAMIC_SMEM = 32,
    LCA_TRAITS_PARTIAL = 64, /**< Some code was not followed, such as a call through a pointer. */
    /** They were read from code, so they narrow the advice but refuse no launch of yours. Without
     *  this flag they are your own statement, and binding. */
    LCA_TRAITS_GUESSED = 128
};

#define LCA_MAX_REGIONS 16
#define LCA_MAX_ACCESSES 32

typedef struct lca_traits {
    uint32_t struct_size;
    uint32_t flags;   /**< LCA_TRAITS_* */
    uint32_t mapping; /**< The lca_mapping that the code has. */
    uint32_t dims;    /**< How many extents its problem has. */

    /* What the block must be for the code to be right. */
    uint32_t required_block[3]; /**< Per axis: blockIdx.x * 192 + threadIdx.x fixes x at 192. */
    uint32_t tile[3];           /**< Elements that a block covers, if not its required side. */
    uint32_t max_block[3];      /**< Per axis, from static shared arrays indexed by thread. */
    uint32_t max_block_threads;
    uint32_t min_block_threads; /**< From set-up that the first N threads do with no loop. */
    uint32_t min_block[3];      /**< The same per axis. */

    uint32_t halo; /**< For LCA_PER_TILE_CELL. */
    uint32_t region_count;
    uint32_t access_count;
    lca_region regions[LCA_MAX_REGIONS];
    lca_access accesses[LCA_MAX_ACCESSES];
} lca_traits;

#define LCA_TRAITS_INIT LCA_SIZED_INIT_(lca_traits)

#endif
