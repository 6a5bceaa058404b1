/** What <lcadvise/cuda.h> and <lcadvise/driver.h> share, and the plain functions that bindings for
 *  other languages call. C and C++ include one of those two instead. */
#ifndef LCADVISE_LAUNCH_H
#define LCADVISE_LAUNCH_H

#include <lcadvise/lcadvise.h>

/* The library itself is built without CUDA, and supplies a type of the same layout. */
#ifndef LCA_DIM3_
#include <vector_types.h>
#define LCA_DIM3_ dim3
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** What a launch was chosen from. */
typedef enum lca_basis {
    LCA_FROM_SIZES = 0, /**< Estimated, with no knowledge of the kernel's code. */
    LCA_FROM_CODE = 1,  /**< Estimated from the kernel's traits. */
    LCA_FROM_TRIAL = 2, /**< One of the tuner's candidates: it has not settled yet. */
    LCA_FROM_TUNING = 3 /**< Measured, in this run or a saved one: the tuner has settled. */
} lca_basis;

/** What to launch with. It needs no initialiser. After a failure its sizes are all zero. */
typedef struct lca_launch {
    uint32_t struct_size;
    uint32_t empty; /**< The problem has no elements and the grid is zero: skip the launch. */
    LCA_DIM3_ grid;
    LCA_DIM3_ block;
    size_t dynamic_smem;
    LCA_DIM3_ cluster; /**< Zeros with no cluster. */
    uint32_t cooperative;
    uint32_t blocks_per_sm;   /**< As CUDA counts them, as is the next. */
    uint32_t resident_blocks; /**< At once, on all the SMs that the stream has. */
    uint32_t sm_count;        /**< The SMs that the stream has. */
    uint32_t basis;           /**< An lca_basis. */
    struct CUstream_st *stream;
    uint64_t trial_;
    uint32_t safety; /**< An lca_safety; lca_explain() gives the reason.  @since 0.2 */
    uint32_t reserved;
} lca_launch;

/** Room for the attributes that lca_launch_config() and lca_driver_launch_config() may set. */
#define LCA_LAUNCH_ATTRIBUTES 4

/** Call this straight after the launch that lca_tune_begin() or lca_driver_tune_begin() gave.
 *  It waits for nothing, and does nothing unless that launch is being timed. */
lca_status lca_tune_end(lca_launch *launch);

/** Forget all cached advice and all tunings in memory; traits set by hand stay. Call it after
 *  changing a kernel's carve-out or cache preference. */
void lca_cache_drop(void);

/** Advise from sizes alone from now on. By default, advice reads each kernel's PTX, once, from the
 *  program or shared library that holds it. Traits set by hand stay.  @since 0.2 */
void lca_ignore_own_code(void);

/* ---- For other languages. @since 0.2 ----
 *
 * Each behaves as its twin in <lcadvise/driver.h>, through the libcuda.so.1 that the process has
 * loaded. `function` is a CUfunction or a CUkernel. Set launch->struct_size first; grid, block and
 * cluster are each three 32-bit numbers. */

lca_status lca_function_advise(const void *function, const lca_problem *problem,
                               struct CUstream_st *stream, lca_launch *launch);
lca_status lca_function_tune_begin(const void *function, const lca_problem *problem,
                                   struct CUstream_st *stream, lca_launch *launch);
lca_status lca_function_explain(const void *function, const lca_problem *problem,
                                struct CUstream_st *stream, lca_advice **advice);
lca_status lca_function_set_ptx(const void *function, const void *ptx, size_t length);

/* ---- Not for callers: what the inline functions are made of. It is ABI all the same. ---- */

/* Calls that must run in the app's own copy of CUDA. Each int is a cudaError_t or a CUresult. The
 * library keeps no pointer to this table or its functions, so their owner may be unloaded. */
typedef struct lca_live_api {
    uint32_t struct_size;
    uint32_t stamp; /* Starts at 0, and the library numbers it: so it sees code being reloaded. */
    /* Gives cuGetProcAddress, and the CUDA version whose signature it has. */
    int (*open_driver)(void **get_proc_address, int *version);
    /* The rest are the runtime's. Without them a kernel is a CUfunction or a CUkernel. */
    const char *(*error_text)(int error);
    int (*get_function)(void **function, const void *kernel);
    int (*get_handle)(void **handle, const void *kernel); /* Its CUkernel, or NULL if none. */
    int (*count_blocks)(int *blocks, const void *kernel, int threads, size_t dynamic_smem);
} lca_live_api;

/* These two read launch->struct_size and launch->stream. */
lca_status lca_live_advise(lca_live_api *api, const void *kernel, const lca_problem *problem,
                           lca_launch *launch);
lca_status lca_live_tune_begin(lca_live_api *api, const void *kernel, const lca_problem *problem,
                               lca_launch *launch);

lca_status lca_live_explain(lca_live_api *api, const void *kernel, const lca_problem *problem,
                            struct CUstream_st *stream, lca_advice **advice);
lca_status lca_live_set_traits(lca_live_api *api, const void *kernel, const lca_traits *traits);
lca_status lca_live_set_ptx(lca_live_api *api, const void *kernel, const void *ptx, size_t length);

/* The status, and the words of lca_error(), for what a launch returned. */
lca_status lca_live_launched(lca_live_api *api, int error);

#ifdef __cplusplus
}
#endif

static inline lca_launch *lca_launch_on_(struct CUstream_st *stream, lca_launch *launch)
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (!stream)
        stream = (struct CUstream_st *)2; /* cudaStreamPerThread */
#endif
    if (launch) {
        launch->struct_size = sizeof *launch;
        launch->stream = stream;
    }
    return launch;
}

#endif
