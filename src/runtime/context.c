#include "runtime/context.h"

#include "base/arithmetic.h"
#include "base/digest.h"
#include "runtime/gpu.h"
#include "runtime/shared.h"
#include "runtime/table.h"

enum { COOPERATIVE_LAUNCH = 95 }; /* A CUdevice_attribute. */

typedef struct gpu_key {
    uint64_t context_id;
    uint64_t epoch;
} gpu_key;

LCA_TABLE(gpus, gpu_key, lca_context_gpu, 128);

/* NULL stands for the current context. */
static int id_of(void *context, uint64_t *id)
{
    if (lca_context_ids_last()) {
        unsigned long long found = 0;
        int error = lca_cu.CtxGetId(context, &found);
        *id = found;
        return error;
    }
    int error = context ? 0 : lca_cu.CtxGetCurrent(&context);
    *id = lca_digest_word(lca_shared.epoch, (uintptr_t)context);
    return error ? error : context ? 0 : LCA_CU_INVALID_CONTEXT;
}

/* Asking for a default stream's context would ruin a capture on any blocking stream. */
static bool is_default(const void *stream)
{
    return (uintptr_t)stream <= LCA_CU_STREAM_PER_THREAD;
}

bool lca_stream_is_in(void *stream, uint64_t context_id)
{
    void *context = NULL;
    uint64_t id = 0;
    return (is_default(stream) || lca_cu.StreamGetCtx(stream, &context) == 0) &&
           id_of(context, &id) == 0 && id == context_id;
}

static int push_context_of(void *stream, bool *pushed)
{
    if (is_default(stream))
        return 0;
    void *wanted = NULL;
    void *current = NULL;
    int error = lca_cu.StreamGetCtx(stream, &wanted);
    if (error || (lca_cu.CtxGetCurrent(&current) == 0 && current == wanted))
        return error;
    error = lca_cu.CtxPushCurrent(wanted);
    *pushed = !error;
    return error;
}

lca_status lca_context_enter(const lca_live_api *api, const void *kernel, void *stream,
                             lca_context *context)
{
    context->pushed = false;
    int error = push_context_of(stream, &context->pushed);
    if (error)
        return lca_cuda_status(api, error, "find the stream's context");
    /* Asking for the id of no context would show in compute-sanitizer. */
    void *current = NULL;
    lca_cu.CtxGetCurrent(&current);
    error = current ? id_of(NULL, &context->id) : LCA_CU_INVALID_CONTEXT;
    if (error && api->get_function) {
        void *unused = NULL;
        error = api->get_function(&unused, kernel);
        error = error ? error : id_of(NULL, &context->id);
    }
    if (!error)
        return LCA_OK;
    lca_context_leave(context);
    return lca_cuda_status(api, error, "reach the kernel on a GPU");
}

void lca_context_leave(const lca_context *context)
{
    void *left = NULL;
    if (context->pushed)
        lca_cu.CtxPopCurrent(&left);
}

/* The device's own count already allows for a MIG slice and for MPS's percentage of threads.
 * Nothing is asked that is known to fail, since compute-sanitizer would report it. */
static uint32_t sms_of_current_context(int ordinal, uint32_t device_sms)
{
    void *current = NULL;
    lca_cu_resource green = {0};
    if (lca_cu.CtxGetDevResource && lca_cu.CtxGetCurrent(&current) == 0 &&
        lca_cu.CtxGetDevResource(current, &green, LCA_CU_RESOURCE_SM) == 0 &&
        lca_exceeds(device_sms, green.sm_count))
        return green.sm_count;
    int under_mps = 0;
    lca_cu_affinity limit = {0};
    if (lca_cu.DeviceGetExecAffinitySupport)
        lca_cu.DeviceGetExecAffinitySupport(&under_mps, LCA_CU_AFFINITY_SM_COUNT, ordinal);
    if (under_mps && lca_cu.CtxGetExecAffinity(&limit, LCA_CU_AFFINITY_SM_COUNT) == 0)
        return (uint32_t)lca_capped(device_sms, limit.sm_count);
    return device_sms;
}

static int read_current_gpu(lca_context_gpu *gpu)
{
    lca_device *device = &gpu->device;
    int ordinal = 0;
    int cooperative = 0;
    int error = lca_cu.CtxGetDevice(&ordinal);
    if (!error)
        error = lca_gpu_read(lca_cu.DeviceGetAttribute, ordinal, device);
    if (!error)
        error = lca_cu.DeviceGetName(device->name, sizeof device->name - 1, ordinal);
    if (!error)
        error = lca_cu.DeviceGetAttribute(&cooperative, COOPERATIVE_LAUNCH, ordinal);
    gpu->cooperative = cooperative;
    device->sm_count = sms_of_current_context(ordinal, device->sm_count);
    return error;
}

lca_status lca_context_describe(const lca_live_api *api, uint64_t context_id, lca_context_gpu *gpu)
{
    gpu_key key = {context_id, lca_shared.epoch};
    if (lca_table_get(&gpus, &key, gpu))
        return LCA_OK;
    memset(gpu, 0, sizeof *gpu);
    int error = read_current_gpu(gpu);
    if (!error)
        lca_table_put(&gpus, &key, gpu);
    return lca_cuda_status(api, error, "read the GPU's limits");
}
