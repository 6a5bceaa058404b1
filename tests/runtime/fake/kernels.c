/* The fake driver's kernels, with an occupancy rule of its own. */
#include "fake.h"

enum { FUNCTION = 0x66756e63, HANDLE = 0x6b65726e, MAX_DYNAMIC_SMEM = 8, GPC_SMS = 14 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int round_up(int value, int unit)
{
    return (value + unit - 1) / unit * unit;
}

static int warps_by_regs(const fake_kernel *kernel)
{
    return 16384 / round_up(32 * kernel->regs, 256) * 4;
}

fake_kernel *fake_load(fake_kernel *place, fake_kernel kernel)
{
    *place = kernel;
    place->max_threads =
        least(kernel.max_threads ? kernel.max_threads : 1024, 32 * warps_by_regs(place));
    place->handle = (fake_function){.kind = HANDLE, .kernel = place};
    for (int gpu = 0; gpu < FAKE_GPUS; gpu++)
        place->on[gpu] =
            (fake_function){FUNCTION, place, gpu, 49152 - kernel.static_smem, 0, false};
    return place;
}

int cuFuncGetAttribute(int *value, int attribute, fake_function *function)
{
    if (function->kind != FUNCTION)
        return FAKE_BAD_HANDLE;
    const fake_kernel *kernel = function->kernel;
    const int values[] = {[0] = kernel->max_threads,
                          [1] = kernel->static_smem,
                          [4] = kernel->regs,
                          [5] = 75,
                          [6] = fake.gpus[function->gpu].cc,
                          [8] = FAKE_GET(function->smem_limit),
                          [9] = kernel->carveout ? kernel->carveout : -1,
                          [10] = kernel->needs_cluster || kernel->cluster[0],
                          [11] = kernel->cluster[0],
                          [12] = kernel->cluster[1],
                          [13] = kernel->cluster[2],
                          [14] = FAKE_GET(function->nonportable)};
    if (attribute > (fake.driver_version < 11080 ? 9 : 14))
        return FAKE_INVALID_VALUE;
    *value = values[attribute];
    return 0;
}

static int set_attribute(fake_function *function, int attribute, int value)
{
    const fake_gpu *gpu = &fake.gpus[function->gpu];
    if (attribute != MAX_DYNAMIC_SMEM)
        FAKE_SET(function->nonportable, value);
    else if (value + function->kernel->static_smem > gpu->smem_per_sm - gpu->smem_reserve)
        return FAKE_INVALID_VALUE;
    else if (atomic_exchange_explicit(&function->smem_limit, value, memory_order_relaxed) > value)
        FAKE_ADD(fake.limits_lowered, 1);
    return 0;
}

int cuFuncSetAttribute(fake_function *function, int attribute, int value)
{
    if (function->kind != FUNCTION)
        return FAKE_BAD_HANDLE;
    FAKE_SET(function->overridden, true);
    return set_attribute(function, attribute, value);
}

int cuKernelSetAttribute(int attribute, int value, fake_function *handle, int gpu)
{
    if (handle->kind != HANDLE)
        return FAKE_BAD_HANDLE;
    fake_function *function = &handle->kernel->on[gpu];
    return FAKE_GET(function->overridden) ? 0 : set_attribute(function, attribute, value);
}

int cuFuncGetModule(void **module, fake_function *function)
{
    if (function->kind != FUNCTION)
        return FAKE_BAD_HANDLE;
    *module = function->kernel->module;
    return 0;
}

int cuFuncGetName(const char **name, fake_function *function)
{
    if (function->kind != FUNCTION)
        return FAKE_BAD_HANDLE;
    *name = function->kernel->name;
    return 0;
}

int cuKernelGetFunction(fake_function **function, fake_function *handle)
{
    if (handle->kind != HANDLE)
        return FAKE_BAD_HANDLE;
    if (!fake_current)
        return FAKE_NO_CONTEXT;
    *function = &handle->kernel->on[fake_current->gpu];
    return 0;
}

/* Like the real one, it ignores the kernel's launch bounds. */
static int blocks_per_sm(fake_function *function, int threads, size_t dynamic_smem)
{
    const fake_gpu *gpu = &fake.gpus[function->gpu];
    const fake_kernel *kernel = function->kernel;
    if (dynamic_smem > (size_t)FAKE_GET(function->smem_limit) ||
        (kernel->hidden_threads && threads > kernel->hidden_threads))
        return 0;
    int warps = least(gpu->threads_per_sm / 32, warps_by_regs(kernel));
    int blocks = least(gpu->blocks_per_sm, warps / ((threads + 31) / 32));
    int smem = kernel->static_smem + (int)dynamic_smem + gpu->smem_reserve;
    if (smem)
        blocks = least(blocks, gpu->smem_per_sm / round_up(smem, gpu->cc < 80 ? 256 : 128));
    return kernel->hidden_blocks ? least(blocks, kernel->hidden_blocks) : blocks;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, fake_function *function, int threads,
                                                size_t smem)
{
    FAKE_ADD(fake.occupancy_calls, 1);
    *blocks = blocks_per_sm(function, threads, smem);
    return fake.occupancy_error;
}

/* Negative if the kernel may not have clusters of this size. */
static int resident_clusters(fake_function *function, const fake_context *context, int threads,
                             size_t smem, int size)
{
    int largest = function->kernel->hidden_cluster;
    if (size > (largest ? largest : FAKE_GET(function->nonportable) ? 16 : 8))
        return -1;
    int per_sm = least(blocks_per_sm(function, threads, smem), 8);
    int sms = fake_sms(context);
    return sms / GPC_SMS * (GPC_SMS * per_sm / size) + sms % GPC_SMS * per_sm / size;
}

int cuOccupancyMaxActiveClusters(int *clusters, fake_function *function,
                                 const CUlaunchConfig *config)
{
    if (config->hStream && config->hStream->capturing)
        FAKE_ADD(fake.broken_captures, 1);
    const CUlaunchAttribute *shape = &config->attrs[0];
    if (config->numAttrs != 1 || shape->id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        return FAKE_INVALID_VALUE;
    unsigned size =
        shape->value.clusterDim.x * shape->value.clusterDim.y * shape->value.clusterDim.z;
    unsigned threads = config->blockDimX * config->blockDimY * config->blockDimZ;
    const fake_context *context = config->hStream ? config->hStream->context : fake_current;
    *clusters =
        resident_clusters(function, context, (int)threads, config->sharedMemBytes, (int)size);
    return *clusters < 0 ? FAKE_BAD_CLUSTER : 0;
}

int fake_launch(fake_kernel *kernel, dim3 grid, dim3 block, size_t smem, dim3 cluster,
                bool cooperative, fake_stream *stream, double microseconds)
{
    stream = fake_stream_of(stream);
    fake_function *function = &kernel->on[stream->context->gpu];
    int threads = (int)(block.x * block.y * block.z);
    if (!threads || threads > kernel->max_threads || block.z > 64 || !grid.x || !grid.y ||
        !grid.z || grid.x > 2147483647 || grid.y > 65535 || grid.z > 65535)
        return FAKE_INVALID_VALUE;
    long long resident = blocks_per_sm(function, threads, smem) * fake_sms(stream->context);
    if (cluster.x) {
        int size = (int)(cluster.x * cluster.y * cluster.z);
        resident = size * resident_clusters(function, stream->context, threads, smem, size);
        if (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z)
            return FAKE_BAD_CLUSTER;
    } else if (kernel->needs_cluster) {
        return FAKE_BAD_CLUSTER;
    }
    if (resident <= 0)
        return FAKE_INVALID_VALUE;
    if (cooperative && (long long)grid.x * grid.y * grid.z > resident)
        return FAKE_TOO_LARGE;
    FAKE_SET(stream->is_held, false);
    FAKE_ADD(stream->queued_ns, (unsigned long long)(1000 * microseconds));
    return 0;
}
