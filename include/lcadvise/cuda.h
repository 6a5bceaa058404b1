/** Advice inside an app that uses the CUDA runtime, from C or C++.
 *
 *     if (lca_launch_kernel(saxpy, lca_each(n), n, a, x, y) != LCA_OK)
 *         return fprintf(stderr, "%s\n", lca_error()), 1;
 *
 * advise_launch() gives the launch instead, for your own <<<>>>.
 *
 * These functions are inline because a kernel's address means something only to the copy of the
 * runtime that the app was linked with. C passes a kernel as a const void *; C++ passes any
 * __global__ function, or a cudaKernel_t.
 *
 * All are safe across threads and during stream capture, and leave cudaGetLastError() as they found
 * it when they succeed.
 */
#ifndef LCADVISE_CUDA_H
#define LCADVISE_CUDA_H

#include <string.h>

#include <cuda_runtime_api.h>
#if CUDART_VERSION < 11030
#include <dlfcn.h>
#endif

#include <lcadvise/launch.h>

/* ---- Not for callers ---- */

static inline int lca_runtime_open_driver_(void **get_proc_address, int *version)
{
    const char *name = "cuGetProcAddress";
    *version = CUDART_VERSION < 12000 ? 11030 : 12000;
#if CUDART_VERSION >= 12050
    return (int)cudaGetDriverEntryPointByVersion(name, get_proc_address, 12000, cudaEnableDefault,
                                                 NULL);
#elif CUDART_VERSION >= 12000
    return (int)cudaGetDriverEntryPoint(name, get_proc_address, cudaEnableDefault, NULL);
#elif CUDART_VERSION >= 11030
    return (int)cudaGetDriverEntryPoint(name, get_proc_address, cudaEnableDefault);
#else
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    *get_proc_address = driver ? dlsym(driver, name) : NULL;
    return *get_proc_address ? cudaSuccess : cudaErrorInsufficientDriver;
#endif
}

static inline const char *lca_runtime_error_text_(int error)
{
    return cudaGetErrorString((cudaError_t)error);
}

static inline int lca_runtime_get_function_(void **function, const void *kernel)
{
    cudaFunction_t found = NULL;
    cudaError_t error = cudaGetFuncBySymbol(&found, kernel);
    *function = found;
    return (int)error;
}

/* Before 13 the runtime keeps a kernel's attributes on its CUfunction, not on a CUkernel. */
static inline int lca_runtime_get_handle_(void **handle, const void *kernel)
{
#if CUDART_VERSION >= 13000
    cudaKernel_t found = NULL;
    cudaError_t error = cudaGetKernel(&found, kernel);
    *handle = found;
    return (int)error;
#else
    (void)kernel;
    *handle = NULL;
    return cudaSuccess;
#endif
}

static inline int lca_runtime_count_blocks_(int *blocks, const void *kernel, int threads,
                                            size_t dynamic_smem)
{
    return (int)cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads,
                                                              dynamic_smem);
}

static inline lca_live_api *lca_runtime_api_(void)
{
    static lca_live_api api = {sizeof api,
                               0,
                               lca_runtime_open_driver_,
                               lca_runtime_error_text_,
                               lca_runtime_get_function_,
                               lca_runtime_get_handle_,
                               lca_runtime_count_blocks_};
    return &api;
}

/* ---- Advice ---- */

/** A valid and fast launch of @p kernel into @p stream, for the SMs that the stream has.
 *  It raises the kernel's dynamic shared memory limit if the launch needs that.
 *  @return LCA_ERR_LAUNCH if no launch meets the problem's constraints, or LCA_ERR_CUDA if there is
 *          no GPU or driver or a CUDA call failed. lca_error() says why. */
static inline lca_status lca_advise_stream(const void *kernel, lca_problem problem,
                                           cudaStream_t stream, lca_launch *launch)
{
    return lca_live_advise(lca_runtime_api_(), kernel, &problem, lca_launch_on_(stream, launch));
}

/** The same for the default stream of the current device or context. */
static inline lca_status advise_launch(const void *kernel, lca_problem problem, lca_launch *launch)
{
    return lca_advise_stream(kernel, problem, NULL, launch);
}

/** Like lca_advise_stream(), for a launch that the app repeats. Launch once into @p stream, then
 *  call lca_tune_end(). The first calls try up to eight candidates; once the fastest is known,
 *  launch->basis is LCA_FROM_TUNING. */
static inline lca_status lca_tune_begin(const void *kernel, lca_problem problem,
                                        cudaStream_t stream, lca_launch *launch)
{
    return lca_live_tune_begin(lca_runtime_api_(), kernel, &problem,
                               lca_launch_on_(stream, launch));
}

/** What lca_advise() says of this kernel on the stream's GPU: the reason, the tuner's candidates,
 * and warnings such as an index that overflows or a mapping that differs from the code's. It is
 * neither cached nor confirmed by CUDA. Free *advice with lca_advice_free(), whatever the status.
 */
static inline lca_status lca_explain(const void *kernel, lca_problem problem, cudaStream_t stream,
                                     lca_advice **advice)
{
    return lca_live_explain(lca_runtime_api_(), kernel, &problem, stream, advice);
}

/** Say how a kernel's code behaves, on every device. @p traits is copied; NULL forgets them. */
static inline lca_status lca_set_traits(const void *kernel, const lca_traits *traits)
{
    return lca_live_set_traits(lca_runtime_api_(), kernel, traits);
}

#if CUDART_VERSION >= 11080
/** The launch for cudaLaunchKernelEx(), with its stream, cluster and cooperative flag.
 *  The result points at @p attributes. */
static inline cudaLaunchConfig_t
lca_launch_config(const lca_launch *launch, cudaLaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES])
{
    cudaLaunchConfig_t config = {launch->grid,   launch->block, launch->dynamic_smem,
                                 launch->stream, attributes,    0};
    memset(attributes, 0, LCA_LAUNCH_ATTRIBUTES * sizeof *attributes);
    if (launch->cluster.x) {
        cudaLaunchAttribute *attribute = &attributes[config.numAttrs++];
        attribute->id = cudaLaunchAttributeClusterDimension;
        attribute->val.clusterDim.x = launch->cluster.x;
        attribute->val.clusterDim.y = launch->cluster.y;
        attribute->val.clusterDim.z = launch->cluster.z;
    }
    if (launch->cooperative) {
        cudaLaunchAttribute *attribute = &attributes[config.numAttrs++];
        attribute->id = cudaLaunchAttributeCooperative;
        attribute->val.cooperative = 1;
    }
    return config;
}
#endif

/* Not for callers. */
static inline cudaError_t lca_runtime_launch_(const void *kernel, const lca_launch *launch,
                                              void **arguments)
{
#if CUDART_VERSION >= 11080
    if (launch->cluster.x) {
        cudaLaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES];
        cudaLaunchConfig_t config = lca_launch_config(launch, attributes);
        return cudaLaunchKernelExC(&config, kernel, arguments);
    }
#else
    if (launch->cluster.x)
        return cudaErrorNotSupported;
#endif
    if (launch->cooperative)
        return cudaLaunchCooperativeKernel(kernel, launch->grid, launch->block, arguments,
                                           launch->dynamic_smem, launch->stream);
    return cudaLaunchKernel(kernel, launch->grid, launch->block, arguments, launch->dynamic_smem,
                            launch->stream);
}

#ifdef __cplusplus
struct CUkern_st;

extern "C++" {
template <class Kernel> static inline lca_live_api *lca_api_for_(Kernel *)
{
    return lca_runtime_api_();
}

/* A cudaKernel_t is the driver's own handle. */
static inline lca_live_api *lca_api_for_(struct CUkern_st *)
{
    static lca_live_api api = {sizeof api, 0, lca_runtime_open_driver_, NULL, NULL, NULL, NULL};
    return &api;
}

template <class Kernel>
static inline lca_status lca_advise_stream(Kernel *kernel, lca_problem problem, cudaStream_t stream,
                                           lca_launch *launch)
{
    return lca_live_advise(lca_api_for_(kernel), reinterpret_cast<const void *>(kernel), &problem,
                           lca_launch_on_(stream, launch));
}

template <class Kernel>
static inline lca_status advise_launch(Kernel *kernel, lca_problem problem, lca_launch *launch)
{
    return lca_advise_stream(kernel, problem, NULL, launch);
}

template <class Kernel>
static inline lca_status lca_tune_begin(Kernel *kernel, lca_problem problem, cudaStream_t stream,
                                        lca_launch *launch)
{
    return lca_live_tune_begin(lca_api_for_(kernel), reinterpret_cast<const void *>(kernel),
                               &problem, lca_launch_on_(stream, launch));
}

template <class Kernel>
static inline lca_status lca_explain(Kernel *kernel, lca_problem problem, cudaStream_t stream,
                                     lca_advice **advice)
{
    return lca_live_explain(lca_api_for_(kernel), reinterpret_cast<const void *>(kernel), &problem,
                            stream, advice);
}

template <class Kernel>
static inline lca_status lca_set_traits(Kernel *kernel, const lca_traits *traits)
{
    return lca_live_set_traits(lca_api_for_(kernel), reinterpret_cast<const void *>(kernel),
                               traits);
}

/* Takes no part in deduction, so each argument converts to the kernel's own type, as in <<<>>>. */
template <class Parameter> struct lca_argument_ {
    typedef Parameter type;
};
template <class Parameter> struct lca_argument_<Parameter &>; /* A GPU cannot follow it. */

/** Advise, and launch into @p stream with any cluster or cooperative flag of the problem's. An
 *  empty problem launches nothing. Arguments that do not suit the kernel fail to compile.
 *  @return as lca_advise_stream(), or LCA_ERR_CUDA if CUDA refuses the launch.  @since 0.2 */
template <class... Parameters>
static inline lca_status
lca_launch_kernel_stream(void (*kernel)(Parameters...), lca_problem problem, cudaStream_t stream,
                         typename lca_argument_<Parameters>::type... arguments)
{
    lca_launch launch;
    lca_status status = lca_advise_stream(kernel, problem, stream, &launch);
    if (status != LCA_OK || launch.empty)
        return status;
    void *addresses[] = {&reinterpret_cast<char &>(arguments)..., NULL};
    cudaError_t error =
        lca_runtime_launch_(reinterpret_cast<const void *>(kernel), &launch, addresses);
    return lca_live_launched(lca_runtime_api_(), error);
}

/** The same into the default stream.  @since 0.2 */
template <class... Parameters>
static inline lca_status lca_launch_kernel(void (*kernel)(Parameters...), lca_problem problem,
                                           typename lca_argument_<Parameters>::type... arguments)
{
    return lca_launch_kernel_stream(kernel, problem, NULL, arguments...);
}
}
#endif

#endif
