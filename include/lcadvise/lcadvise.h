/** lcadvise: what to put in <<<grid, block, smem>>>.
 *
 * This header is the arithmetic and needs no CUDA. <lcadvise/cuda.h> advises a kernel inside an
 * app, and <lcadvise/io.h> reads files.
 *
 * Every function is safe across threads, and none prints, exits or aborts.
 *
 * Structs only grow at their end. Those that you allocate begin with struct_size: start from the
 * LCA_*_INIT macro or a constructor, and a field left at zero takes its default. Those that the
 * library allocates are reached through pointers: never declare or copy one.
 */
#ifndef LCADVISE_LCADVISE_H
#define LCADVISE_LCADVISE_H

#include <stddef.h>
#include <stdint.h>

#include <lcadvise/traits.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LCA_VERSION "0.2.0"

/** The library's version at run time. */
const char *lca_version(void);

/* ---- Errors ---- */

typedef enum lca_status {
    LCA_OK = 0,
    LCA_ERR_LAUNCH = 1,    /**< The launch breaks a limit, or no launch meets the constraints. */
    LCA_ERR_ARGUMENT = 2,  /**< The call makes no sense: a null pointer, a field out of range. */
    LCA_ERR_NOT_FOUND = 3, /**< No such GPU or kernel, or more than one. */
    LCA_ERR_INPUT = 4,     /**< A file or text is damaged, too large or of another kind. */
    LCA_ERR_VERSION = 5,   /**< A file or struct comes from a newer release. */
    LCA_ERR_MEMORY = 6,
    LCA_ERR_SYSTEM = 7, /**< The operating system refused a read or a write. */
    LCA_ERR_CUDA = 8    /**< No GPU, no driver, or a CUDA call failed. */
} lca_status;

/** This thread's last failure in one line: the place, the cause and the next step. Never NULL.
 *  It holds no control characters, and lasts until this thread's next call into the library. */
const char *lca_error(void);

/* ---- The device ---- */

/** A GPU's limits. Zero means not known: the architecture that cc names then supplies the value. */
typedef struct lca_device {
    uint32_t struct_size;
    uint32_t cc; /**< Compute capability as 10 x major + minor; 0 for an invented GPU. */
    char name[256];
    uint32_t sm_count;
    uint32_t cores_per_sm;
    uint32_t max_threads_per_block;
    uint32_t max_block[3];
    uint32_t max_grid[3];
    uint32_t max_threads_per_sm;
    uint32_t max_blocks_per_sm;
    uint32_t barriers_per_sm;
    uint32_t regs_per_sm;
    uint32_t regs_per_block;
    uint32_t max_regs_per_thread;
    uint32_t reg_alloc_unit;
    uint32_t warp_alloc_granularity; /**< How many parts the SM's register file has. */
    uint32_t smem_per_sm;            /**< Bytes, as are all shared memory sizes. */
    uint32_t smem_per_block;
    uint32_t smem_per_block_optin;
    uint32_t smem_reserved_per_block;
    uint32_t smem_alloc_unit;
    uint32_t l2_bytes;
    uint32_t memory_gb_per_s;

    /* Timing, as `lcadvise calibrate` measures it. It only ranks launches, and stays 0 where the
     * architecture's is used. @since 0.2 */
    uint32_t sm_clock_mhz;
    uint32_t block_starts_per_us; /**< On the whole GPU. */
    uint32_t l1_bytes;            /**< Per SM, for a kernel with no shared memory. */
    uint32_t fp64_lanes;          /**< Results per SM and cycle, as is the next. */
    uint32_t special_lanes;
    uint32_t alu_cycles; /**< Until a result can be used, as are the next four. */
    uint32_t shared_cycles;
    uint32_t l1_cycles;
    uint32_t l2_cycles;
    uint32_t dram_cycles;
} lca_device;

/** Look a GPU up as people type it: "1080ti", "NVIDIA H100 80GB HBM3", "sm_90a", "8.6".
 *  An architecture has no SM count. On LCA_ERR_NOT_FOUND, lca_error() suggests near names. */
lca_status lca_device_find(const char *name, lca_device *device);

/** The catalogue, oldest first. @p alias, if not NULL, receives a short name that finds this row.
 *  @return LCA_ERR_NOT_FOUND past the last row. */
lca_status lca_device_at(size_t index, lca_device *device, const char **alias);

/** Fill each limit that is zero from the architecture, or from the nearest earlier one if cc is
 *  newer than the tables. It never guesses the SM count, L2 size or bandwidth from the name. */
lca_status lca_device_complete(lca_device *device);

/* ---- The kernel ---- */

enum {
    LCA_KERNEL_CARVEOUT = 1,         /**< carveout_percent is set. */
    LCA_KERNEL_SPILLS_KNOWN = 2,     /**< The source reported spill_stores and spill_loads. */
    LCA_KERNEL_NEEDS_CLUSTER = 4,    /**< It must be launched in clusters, of any size. */
    LCA_KERNEL_GRID_OF_CLUSTERS = 8, /**< Its launch counts clusters, not blocks, in the grid. */
    /** It is launched with a block of 1, and the GPU runs required_block threads for each. */
    LCA_KERNEL_TILE = 16,
    LCA_KERNEL_TENSOR_MEMORY = 32 /**< It allocates tensor memory. */
};

/** What a kernel uses, as the compiler reports it. The strings and traits stay the caller's. */
typedef struct lca_kernel {
    uint32_t struct_size;
    uint32_t flags;           /**< LCA_KERNEL_* */
    const char *name;         /**< As compiled, or NULL. */
    const char *arch;         /**< Such as "sm_90a", or NULL. */
    const lca_traits *traits; /**< How the code behaves; NULL advises from sizes alone. */
    uint64_t static_smem;     /**< Bytes per block, without the 1 KB that the driver reserves. */
    uint32_t regs;            /**< Per thread; 0 sets no limit. */
    uint32_t barriers;
    uint32_t max_block_threads; /**< From __launch_bounds__. */
    uint32_t required_block[3];
    uint32_t required_cluster[3];
    uint32_t max_cluster;
    uint32_t carveout_percent;
    uint32_t spill_stores; /**< Bytes, as are the next two. */
    uint32_t spill_loads;
    uint32_t stack_bytes;
} lca_kernel;

/** All that reading a kernel's code gave: its traits, and which launches compute the same.
 *  <lcadvise/io.h> makes and frees one, and lca_advise_code() takes it. */
typedef struct lca_code lca_code;

/* ---- The problem ---- */

typedef enum lca_mapping {
    LCA_MAPPING_AUTO = 0, /**< What the traits say; without them, each. */
    LCA_MAPPING_EACH = 1,
    LCA_MAPPING_STRIDE = 2,
    LCA_MAPPING_ROWS = 3,
    LCA_MAPPING_WARPS = 4
} lca_mapping;

enum {
    LCA_POW2 = 1,   /**< The block's thread count is a power of two. */
    LCA_SQUARE = 2, /**< block.x equals block.y. */
    LCA_COOPERATIVE = 4,
    LCA_NONPORTABLE_CLUSTER = 8, /**< Allow clusters of more than 8 blocks. */
    LCA_TEXTBOOK = 16,           /**< Plain division: no allocation units and no reserve. */
    LCA_EXACT = 32,    /**< The kernel has no bounds check, so the block must divide the size. */
    LCA_ANY_BLOCK = 64 /**< You vouch that any block is right: drop what the code only suggests. */
};

/** The work to cover, and the launches that the kernel allows.
 *  Dynamic shared memory is the sum of the fixed, per-thread and callback parts. */
typedef struct lca_problem {
    uint32_t struct_size;
    uint32_t mapping; /**< An lca_mapping. */
    uint32_t flags;   /**< LCA_POW2 and the like. */
    uint32_t dims;    /**< How many extents size holds; 0 asks for the grid that fills the GPU. */
    uint64_t size[3];
    uint32_t block[3]; /**< Use this block. A zero y or z means 1. */
    uint32_t grid[3];  /**< Use this grid; needs block. */
    uint32_t max_block_threads;
    uint32_t block_multiple; /**< The block's thread count is a multiple of this. */
    uint32_t cluster;        /**< Blocks per cluster, along x. */
    uint32_t halo;           /**< Added to each side length of the block for smem_per_thread. */
    uint64_t dynamic_smem;
    uint64_t smem_per_thread;
    /** Bytes for a block of this shape. It must give the same answer for the same shape and
     *  context, since answers are cached, and must not call the library. */
    size_t (*smem_callback)(const uint32_t block[3], void *context);
    void *smem_context;
    /** Elements that a thread covers along each axis, or rows that a warp does. A zero means 1, but
     *  all zeros under LCA_MAPPING_AUTO mean what the code is proved to cover. */
    uint32_t per_thread[3];
    uint32_t reserved;
} lca_problem;

/* ---- Occupancy ---- */

typedef enum lca_limit {
    LCA_LIMIT_WARPS = 0,
    LCA_LIMIT_BLOCKS = 1,
    LCA_LIMIT_REGISTERS = 2,
    LCA_LIMIT_SHARED_MEMORY = 3,
    LCA_LIMIT_BARRIERS = 4,
    LCA_LIMIT_TENSOR_MEMORY = 5
} lca_limit;

#define LCA_UNLIMITED UINT32_MAX

/** "warps", "blocks", "registers", "shared_memory" or "barriers"; NULL past the last limit. */
const char *lca_limit_name(lca_limit limit);

/** How one SM fills with blocks. Exact. */
typedef struct lca_occupancy {
    uint32_t struct_size;
    uint32_t blocks_per_sm;
    double fraction;       /**< Resident warps over max_warps_per_sm. */
    uint32_t limited_by;   /**< Bit (1 << lca_limit) for every limit that ties. */
    uint32_t blocks_by[8]; /**< What each lca_limit alone allows, or LCA_UNLIMITED. */
    uint32_t warps_per_block;
    uint32_t max_warps_per_sm;
    uint32_t smem_capacity; /**< The SM's shared memory under the carve-out. */
    uint64_t regs_granted;  /**< Per block, after rounding. */
    uint64_t smem_granted;  /**< Per block, after rounding, with the reserve. */
} lca_occupancy;

/** The occupancy of problem->block, opting in to large shared memory where needed.
 *  A block that cannot run is LCA_OK with 0 blocks; lca_advise() says why. */
lca_status lca_occupancy_compute(const lca_device *device, const lca_kernel *kernel,
                                 const lca_problem *problem, lca_occupancy *occupancy);

/** The most of each resource that keeps a number of blocks on an SM, with the other as it is. */
typedef struct lca_budget {
    uint32_t struct_size;
    uint32_t max_regs;         /**< Per thread. */
    uint64_t max_dynamic_smem; /**< Per block, on top of the kernel's static shared memory. */
} lca_budget;

/** The budget for @p blocks_per_sm blocks of problem->block, which is also what
 *  __launch_bounds__(threads, blocks_per_sm) holds the compiler to.
 *  @return LCA_ERR_LAUNCH if warps, block slots, barriers or static shared memory allow fewer. */
lca_status lca_budget_compute(const lca_device *device, const lca_kernel *kernel,
                              const lca_problem *problem, uint32_t blocks_per_sm,
                              lca_budget *budget);

/* ---- Advice: all of it belongs to the library ---- */

/** Whether a launch is known to compute what the kernel's author meant. */
typedef enum lca_safety {
    LCA_SAFETY_UNREAD = 0,   /**< No code was read: the launch rests on what you stated. */
    LCA_SAFETY_UNPROVED = 1, /**< The code was read, and there is no proof. */
    LCA_SAFETY_PROVED = 2,
    LCA_SAFETY_TESTED = 3 /**< It was replayed, with equal output on one input. */
} lca_safety;

/** "unread", "unproved", "proved" or "tested"; NULL past the last. */
const char *lca_safety_name(lca_safety safety);

/** One launch. */
typedef struct lca_choice {
    uint32_t block[3];
    uint32_t grid[3]; /**< Zeros if the problem is empty, or has neither a size nor an SM count. */
    uint64_t dynamic_smem;
    uint64_t resident_blocks; /**< On the whole GPU; 0 with no SM count. Estimated for clusters. */
    uint64_t idle_threads;    /**< Launched beyond the problem's edge. */
    double waves;             /**< The grid over resident_blocks; 0 if either is unknown. */
    double relative_speed;    /**< Estimated, with the fastest valid launch at 1. */
    const lca_occupancy *occupancy;
    uint32_t cluster[3]; /**< Zeros with no cluster. */
    uint32_t needs_opt_in;
} lca_choice;

typedef struct lca_note {
    const char *code; /**< Stable, such as "index_overflow". */
    const char *message;
} lca_note;

/** One line of the derivation. */
typedef struct lca_step {
    const char *code;    /**< Stable, such as "regs_per_warp". */
    const char *title;   /**< "Registers per warp" */
    const char *working; /**< "34 x 32 = 1088, granted in units of 256 as 1280" */
    double value;        /**< 1280 */
    /** Under LCA_TEXTBOOK, the same step on the hardware if its value differs; otherwise NULL. */
    const struct lca_step *hardware;
} lca_step;

typedef struct lca_advice {
    const lca_device *device; /**< The inputs as they were used, with defaults filled in. */
    const lca_kernel *kernel;
    const lca_problem *problem;
    const lca_note *error; /**< Why nothing can run, with the fix; NULL if it can. */
    const char *reason;    /**< One sentence on why the first choice won; "" if there is none. */
    /** The advised launch, then alternatives that cover the model's doubts. On an error it holds
     *  the caller's own block if there was one, and is otherwise empty. */
    const lca_choice *const *choices;
    size_t choice_count;
    /** The best launch of each valid block size, smallest first. */
    const lca_choice *const *by_size;
    size_t by_size_count;
    const lca_note *const *notes;
    size_t note_count;
    const lca_step *const *steps;
    size_t step_count;
    uint32_t empty; /**< The problem has no elements: skip the launch. */
    uint32_t max_block_threads;
    uint32_t spare_regs; /**< Per thread, before the first choice loses a block per SM. */
    uint32_t cut_regs;   /**< Cut these and cut_smem to gain one; both 0 if no cut does. */
    uint64_t spare_smem;
    uint64_t cut_smem;
    /** What was proved, or else the first obstacle and what you can state to go on. */
    const char *safety_reason;
    /** For a judged launch, one that is proved to run the same work and is clearly faster. If it is
     *  NULL, keep yours: `reason` says why. */
    const lca_choice *instead;
    double gain;     /**< Your launch's estimated time over that of `instead`; 0 without one. */
    double gain_low; /**< The true gain lies between these two about four times in five. */
    double gain_high;
    uint32_t safety; /**< An lca_safety. It covers every choice. */
    /** N, if __launch_bounds__(the first choice's threads, N) is expected to be faster; else 0. */
    uint32_t bounds_blocks;
    double bounds_gain; /**< That estimate, which holds only if the bounds cause no spills. */
} lca_advice;

/** Choose a launch, or judge problem->block. @p problem may be NULL.
 *  @param top how many choices to keep at most; 0 means 1.
 *  @return LCA_OK, or LCA_ERR_LAUNCH with (*advice)->error set: free *advice in both cases.
 *          After any other status *advice is NULL. */
lca_status lca_advise(const lca_device *device, const lca_kernel *kernel,
                      const lca_problem *problem, size_t top, lca_advice **advice);

/** The same with the kernel's code, which may be NULL and is not kept. Only this can give
 *  LCA_SAFETY_PROVED. kernel->traits, if set, stand in for the code's own. */
lca_status lca_advise_code(const lca_device *device, const lca_kernel *kernel, const lca_code *code,
                           const lca_problem *problem, size_t top, lca_advice **advice);

/** Accepts NULL. */
void lca_advice_free(lca_advice *advice);

/* ---- Constructors ---- */

#define LCA_DEVICE_INIT LCA_SIZED_INIT_(lca_device)
#define LCA_KERNEL_INIT LCA_SIZED_INIT_(lca_kernel)
#define LCA_PROBLEM_INIT LCA_SIZED_INIT_(lca_problem)
#define LCA_OCCUPANCY_INIT LCA_SIZED_INIT_(lca_occupancy)
#define LCA_BUDGET_INIT LCA_SIZED_INIT_(lca_budget)

static inline lca_problem lca_problem_of_(lca_mapping mapping, uint32_t dims, uint64_t nx,
                                          uint64_t ny, uint64_t nz)
{
    lca_problem problem = LCA_PROBLEM_INIT;
    problem.mapping = mapping;
    problem.dims = dims;
    problem.size[0] = nx;
    problem.size[1] = ny;
    problem.size[2] = nz;
    return problem;
}

/** One thread per element, in a kernel that checks its bounds. The grid covers the extent. */
static inline lca_problem lca_each(uint64_t n)
{
    return lca_problem_of_(LCA_MAPPING_EACH, 1, n, 1, 1);
}

static inline lca_problem lca_each2(uint64_t nx, uint64_t ny)
{
    return lca_problem_of_(LCA_MAPPING_EACH, 2, nx, ny, 1);
}

static inline lca_problem lca_each3(uint64_t nx, uint64_t ny, uint64_t nz)
{
    return lca_problem_of_(LCA_MAPPING_EACH, 3, nx, ny, nz);
}

/** A grid-stride loop. The grid is chosen for speed, and the block is whole warps. */
static inline lca_problem lca_stride(uint64_t n)
{
    return lca_problem_of_(LCA_MAPPING_STRIDE, 1, n, 1, 1);
}

/** One block per row, along grid.x; its threads loop over the columns. Whole warps. */
static inline lca_problem lca_rows(uint64_t columns, uint64_t rows)
{
    return lca_problem_of_(LCA_MAPPING_ROWS, 2, columns, rows, 1);
}

/** One warp per row, along x; its lanes loop over the columns. */
static inline lca_problem lca_warps(uint64_t columns, uint64_t rows)
{
    return lca_problem_of_(LCA_MAPPING_WARPS, 2, columns, rows, 1);
}

#ifdef __cplusplus
}
#endif

#endif
