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

static int find(void *stream, lca_context *context)
{
    *context = (lca_context){0};
    int error = 0;
    /* Asking for a default stream's context would ruin a capture on any blocking stream. */
    if ((uintptr_t)stream > LCA_CU_STREAM_PER_THREAD) {
        /* Drivers 12.5 to 12.9 refuse the first version a green context's stream. */
        error = lca_cu.StreamGetCtx_v2
                    ? lca_cu.StreamGetCtx_v2(stream, &context->stand_in, &context->green)
                    : lca_cu.StreamGetCtx(stream, &context->stand_in);
        context->handle = context->stand_in;
        if (!error && context->green)
            error = lca_cu.CtxFromGreenCtx(&context->handle, context->green);
    }
    return error ? error : id_of(context->handle, &context->id);
}

bool lca_context_find(void *stream, lca_context *context)
{
    return find(stream, context) == 0;
}

lca_status lca_context_push(const lca_live_api *api, lca_context *context)
{
    void *current = NULL;
    if (!context->handle || (lca_cu.CtxGetCurrent(&current) == 0 &&
                             (current == context->handle || current == context->stand_in)))
        return LCA_OK;
    int error = lca_cu.CtxPushCurrent(context->stand_in);
    context->pushed = !error;
    return lca_cuda_status(api, error, "enter the stream's context");
}

lca_status lca_context_enter(const lca_live_api *api, const void *kernel, void *stream,
                             lca_context *context)
{
    if ((uintptr_t)stream > LCA_CU_STREAM_PER_THREAD) {
        int error = find(stream, context);
        return error ? lca_cuda_status(api, error, "find the stream's context")
                     : lca_context_push(api, context);
    }
    /* Asking for the id of no context would show in compute-sanitizer. */
    void *current = NULL;
    lca_cu.CtxGetCurrent(&current);
    int error = current ? find(stream, context) : LCA_CU_INVALID_CONTEXT;
    if (error && api->get_function) {
        void *unused = NULL;
        error = api->get_function(&unused, kernel);
        error = error ? error : find(stream, context);
    }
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
static uint32_t sms_of(void *context, int ordinal, uint32_t device_sms)
{
    lca_cu_resource green = {0};
    if (lca_cu.CtxGetDevResource && (context || lca_cu.CtxGetCurrent(&context) == 0) &&
        lca_cu.CtxGetDevResource(context, &green, LCA_CU_RESOURCE_SM) == 0 &&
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

static int read_gpu(const lca_context *context, lca_context_gpu *gpu)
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
    device->sm_count = sms_of(context->handle, ordinal, device->sm_count);
    return error;
}

lca_status lca_context_describe(const lca_live_api *api, const lca_context *context,
                                lca_context_gpu *gpu)
{
    gpu_key key = {context->id, lca_shared.epoch};
    if (lca_table_get(&gpus, &key, gpu))
        return LCA_OK;
    memset(gpu, 0, sizeof *gpu);
    int error = read_gpu(context, gpu);
    if (!error)
        lca_table_put(&gpus, &key, gpu);
    return lca_cuda_status(api, error, "read the GPU's limits");
}
