/** Advice inside an app that uses the CUDA driver API, from C or C++. It needs -lcuda and no
 * runtime.
 *
 *     lca_launch l;
 *     if (lca_driver_advise(saxpy, lca_each(n), stream, &l) != LCA_OK)
 *         return fprintf(stderr, "%s\n", lca_error()), 1;
 *     if (!l.empty)
 *         cuLaunchKernel(saxpy, l.grid.x, l.grid.y, l.grid.z, l.block.x, l.block.y, l.block.z,
 *                        l.dynamic_smem, stream, arguments, NULL);
 *
 * A kernel is a CUfunction or a CUkernel. Each function behaves as its twin in <lcadvise/cuda.h>.
 */
#ifndef LCADVISE_DRIVER_H
#define LCADVISE_DRIVER_H

#include <string.h>

#include <cuda.h>
#if CUDA_VERSION < 11030
#include <dlfcn.h>
#endif

#include <lcadvise/launch.h>

/* ---- Not for callers ---- */

static inline int lca_driver_open_(void **get_proc_address, int *version)
{
    const char *name = "cuGetProcAddress";
    *version = CUDA_VERSION < 12000 ? 11030 : 12000;
#if CUDA_VERSION >= 12000
    return (int)cuGetProcAddress(name, get_proc_address, 12000, CU_GET_PROC_ADDRESS_DEFAULT, NULL);
#elif CUDA_VERSION >= 11030
    return (int)cuGetProcAddress(name, get_proc_address, 11030, CU_GET_PROC_ADDRESS_DEFAULT);
#else
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    *get_proc_address = driver ? dlsym(driver, name) : NULL;
    return *get_proc_address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
#endif
}

static inline lca_live_api *lca_driver_api_(void)
{
    static lca_live_api api = {sizeof api, 0, lca_driver_open_, NULL, NULL, NULL, NULL};
    return &api;
}

/* ---- Advice ---- */

/** A valid and fast launch of @p kernel into @p stream, for the SMs that the stream has.
 *  A NULL stream is that of the current context. */
static inline lca_status lca_driver_advise(const void *kernel, lca_problem problem, CUstream stream,
                                           lca_launch *launch)
{
    return lca_live_advise(lca_driver_api_(), kernel, &problem, lca_launch_on_(stream, launch));
}

/** The same for a launch that the app repeats: launch once, then call lca_tune_end(). */
static inline lca_status lca_driver_tune_begin(const void *kernel, lca_problem problem,
                                               CUstream stream, lca_launch *launch)
{
    return lca_live_tune_begin(lca_driver_api_(), kernel, &problem, lca_launch_on_(stream, launch));
}

/** The reason and the warnings. Free *advice with lca_advice_free(), whatever the status. */
static inline lca_status lca_driver_explain(const void *kernel, lca_problem problem,
                                            CUstream stream, lca_advice **advice)
{
    return lca_live_explain(lca_driver_api_(), kernel, &problem, stream, advice);
}

/** Hand over the PTX that the kernel was compiled from, so that its launches can be proved safe,
 *  are advised from its code, and keep their saved tunings only until it is edited. A context must
 *  be current. @p ptx needs no terminator and is not kept; NULL forgets it, also after an unload.
 *  A driver before CUDA 12.3 cannot name a kernel, so the PTX must then hold no other.
 *  @return LCA_ERR_NOT_FOUND if the PTX has no such kernel, or LCA_ERR_INPUT if it is damaged.
 *  @since 0.2 */
static inline lca_status lca_driver_set_ptx(const void *kernel, const void *ptx, size_t length)
{
    return lca_live_set_ptx(lca_driver_api_(), kernel, ptx, length);
}

/** Say how a kernel's code behaves, in place of any PTX. @p traits is copied; NULL forgets them. */
static inline lca_status lca_driver_set_traits(const void *kernel, const lca_traits *traits)
{
    return lca_live_set_traits(lca_driver_api_(), kernel, traits);
}

#if CUDA_VERSION >= 11080
/** The launch for cuLaunchKernelEx(), with its stream, cluster and cooperative flag.
 *  The result points at @p attributes. */
static inline CUlaunchConfig
lca_driver_launch_config(const lca_launch *launch,
                         CUlaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES])
{
    CUlaunchConfig config;
    memset(&config, 0, sizeof config);
    memset(attributes, 0, LCA_LAUNCH_ATTRIBUTES * sizeof *attributes);
    config.gridDimX = launch->grid.x;
    config.gridDimY = launch->grid.y;
    config.gridDimZ = launch->grid.z;
    config.blockDimX = launch->block.x;
    config.blockDimY = launch->block.y;
    config.blockDimZ = launch->block.z;
    config.sharedMemBytes = (unsigned)launch->dynamic_smem;
    config.hStream = launch->stream;
    config.attrs = attributes;
    if (launch->cluster.x) {
        CUlaunchAttribute *attribute = &attributes[config.numAttrs++];
        attribute->id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        attribute->value.clusterDim.x = launch->cluster.x;
        attribute->value.clusterDim.y = launch->cluster.y;
        attribute->value.clusterDim.z = launch->cluster.z;
    }
    if (launch->cooperative) {
        CUlaunchAttribute *attribute = &attributes[config.numAttrs++];
        attribute->id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
        attribute->value.cooperative = 1;
    }
    return config;
}
#endif

#endif
