/* The fake runtime, on top of the fake driver. */
#include "cuda_runtime_api.h"
#include "fake.h"

static _Thread_local cudaError_t last_error;

static cudaError_t remember(cudaError_t error)
{
    if (error)
        last_error = error;
    return error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = 0;
    return error;
}

const char *cudaGetErrorString(cudaError_t error)
{
    const char *text = NULL;
    cuGetErrorString(error, &text);
    return text;
}

cudaError_t cudaSetDevice(int device)
{
    if (device >= fake.gpu_count)
        return remember(FAKE_INVALID_VALUE);
    fake_current = fake_open(&fake.primary[device]);
    return 0;
}

/* The context keeps its address, and gets a new id on its next use. */
cudaError_t cudaDeviceReset(void)
{
    FAKE_SET(fake_current->id, 0);
    return 0;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **found, unsigned version,
                                             unsigned long long flags, int *result)
{
    if (fake.start_error)
        return remember(fake.start_error);
    return remember(cuGetProcAddress(name, found, (int)version, flags, result));
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *kernel)
{
    fake_kernel *registered = (fake_kernel *)kernel;
    fake_current = fake_open(fake_current ? fake_current : &fake.primary[0]);
    if (registered->handle.kernel != registered)
        return remember(FAKE_NOT_A_KERNEL);
    *function = &registered->on[fake_current->gpu];
    return 0;
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *kernel)
{
    *handle = &((fake_kernel *)kernel)->handle;
    return 0;
}

/* Unlike other calls, it overwrites a pending error when it succeeds. */
cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    fake_function *handle = &((fake_kernel *)kernel)->handle;
    last_error = cuKernelSetAttribute(attribute, value, handle, fake_current->gpu);
    return last_error;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t dynamic_smem)
{
    fake_function *function = &((fake_kernel *)kernel)->on[fake_current->gpu];
    return remember(
        cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, dynamic_smem));
}
