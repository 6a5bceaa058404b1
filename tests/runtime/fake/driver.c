/* The fake driver's GPUs, contexts and entry points. */
#include "fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fake_state fake = {.gpus = {{"NVIDIA H100 80GB HBM3", 90, 132, 2048, 32, 233472, 1024, 52428800,
                             2619000, 5120, 0, 0},
                            {"Tesla T4", 75, 40, 1024, 16, 65536, 0, 4194304, 5001000, 256, 0, 0}},
                   .primary = {{.gpu = 0}, {.gpu = 1}},
                   .default_stream = {{.context = &fake.primary[0]}, {.context = &fake.primary[1]}},
                   .gpu_count = FAKE_GPUS,
                   .driver_version = 13000};

_Thread_local fake_context *fake_current;
static _Thread_local fake_context *pushed_over[4];
static _Thread_local int push_depth;

void fake_configure(const char *word)
{
    fake_gpu *gpu = &fake.gpus[0];
    fake.gpu_count = strcmp(word, "none") != 0;
    if (!fake.gpu_count) {
        fake.start_error = FAKE_NO_DEVICE;
    } else if (strcmp(word, "mps") == 0) {
        gpu->sms = 26;
        fake.under_mps = true;
    } else if (strcmp(word, "mig") == 0) {
        gpu->name = "NVIDIA H100 80GB HBM3 MIG 1g.10gb";
        gpu->sms = 16;
        gpu->l2_bytes /= 8;
        gpu->bus_bits /= 8;
    } else if (strcmp(word, "integrated") == 0) {
        *gpu = (fake_gpu){"Orin", 87, 16, 1536, 16, 167936, 1024, 4194304, 1300000, 128, 1, 0};
    } else if (strcmp(word, "future") == 0) {
        *gpu =
            (fake_gpu){"NVIDIA Z1", 150, 300, 1024, 12, 335872, 2048, 1 << 28, 4000000, 8192, 0, 0};
    }
}

fake_context *fake_open(fake_context *context)
{
    static atomic_ullong last_id;
    unsigned long long none = 0;
    if (!FAKE_GET(context->id))
        atomic_compare_exchange_strong(&context->id, &none, ++last_id);
    return context;
}

int fake_sms(const fake_context *context)
{
    unsigned part = context->green_sms ? context->green_sms : context->affinity_sms;
    return part ? (int)part : fake.gpus[context->gpu].sms;
}

int cuInit(unsigned flags)
{
    const char *word = getenv("FAKE_CUDA");
    if (word && *word)
        fake_configure(word);
    return flags ? FAKE_INVALID_VALUE : fake.start_error;
}

int cuDriverGetVersion(int *version)
{
    *version = fake.driver_version;
    return 0;
}

int cuGetErrorString(int error, const char **text)
{
    *text = error == FAKE_NO_DEVICE    ? "no CUDA-capable device is detected"
            : error == FAKE_NO_CONTEXT ? "invalid device context"
                                       : "a fake failure";
    return 0;
}

int cuDeviceGetCount(int *count)
{
    *count = fake.gpu_count;
    return 0;
}

int cuDeviceGet(int *gpu, int ordinal)
{
    *gpu = ordinal;
    return ordinal >= 0 && ordinal < fake.gpu_count ? 0 : FAKE_INVALID_VALUE;
}

int cuDeviceGetName(char *name, int size, int gpu)
{
    snprintf(name, (size_t)size, "%s", fake.gpus[gpu].name);
    return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int gpu)
{
    *bytes = (size_t)fake.gpus[gpu].bus_bits << 24;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int ordinal)
{
    const fake_gpu *gpu = &fake.gpus[ordinal];
    const int values[][2] = {{1, 1024},
                             {2, 1024},
                             {3, 1024},
                             {4, 64},
                             {5, 2147483647},
                             {6, 65535},
                             {7, 65535},
                             {8, 49152},
                             {9, 65536},
                             {10, 32},
                             {12, 65536},
                             {13, 1590000},
                             {16, gpu->sms},
                             {18, gpu->integrated},
                             {36, gpu->memory_khz},
                             {37, gpu->bus_bits},
                             {38, gpu->l2_bytes},
                             {39, gpu->threads_per_sm},
                             {75, gpu->cc / 10},
                             {76, gpu->cc % 10},
                             {81, gpu->smem_per_sm},
                             {82, 65536},
                             {95, !gpu->no_cooperative},
                             {97, gpu->smem_per_sm - gpu->smem_reserve},
                             {106, gpu->blocks_per_sm},
                             {111, gpu->smem_reserve},
                             {120, gpu->cc >= 90}};
    for (size_t i = 0; i < sizeof values / sizeof values[0]; i++)
        if (values[i][0] == attribute) {
            *value = values[i][1];
            return 0;
        }
    return FAKE_INVALID_VALUE;
}

static int context_error(fake_context *context)
{
    return !context ? FAKE_NO_CONTEXT : !FAKE_GET(context->id) ? FAKE_DESTROYED : 0;
}

static int cuCtxGetCurrent(fake_context **context)
{
    *context = fake_current;
    return 0;
}

static int cuCtxGetDevice(int *gpu)
{
    *gpu = fake_current ? fake_current->gpu : 0;
    return context_error(fake_current);
}

static int cuCtxPushCurrent(fake_context *context)
{
    if (context->green_sms && FAKE_ADD(context->threads, 1) && fake.driver_version < 13050) {
        FAKE_ADD(context->threads, -1);
        return FAKE_CONTEXT_IN_USE;
    }
    pushed_over[push_depth++] = fake_current;
    fake_current = context;
    return 0;
}

static int cuCtxPopCurrent(fake_context **context)
{
    if (context)
        *context = fake_current;
    if (fake_current->green_sms)
        FAKE_ADD(fake_current->threads, -1);
    fake_current = pushed_over[--push_depth];
    return 0;
}

static int cuCtxFromGreenCtx(fake_context **context, fake_green green)
{
    *context = (void *)((char *)green - offsetof(fake_context, green_sms));
    return 0;
}

static int cuCtxGetId(fake_context *context, unsigned long long *id)
{
    context = context ? context : fake_current;
    *id = context ? FAKE_GET(context->id) : 0;
    return context_error(context);
}

static int cuDeviceGetExecAffinitySupport(int *supported, int type, int gpu)
{
    *supported = fake.under_mps;
    return type || gpu >= fake.gpu_count ? FAKE_INVALID_VALUE : 0;
}

static int cuCtxGetExecAffinity(unsigned affinity[2], int type)
{
    affinity[1] = (unsigned)fake_sms(fake_current);
    int error = type ? FAKE_INVALID_VALUE : fake_current->green_sms ? FAKE_NO_CONTEXT : 0;
    FAKE_ADD(fake.sanitizer_reports, error != 0);
    return error;
}

static int cuCtxGetDevResource(fake_context *context, unsigned resource[36], int type)
{
    memset(resource, 0, 36 * sizeof *resource);
    resource[24] = context->green_sms ? context->green_sms : (unsigned)fake.gpus[context->gpu].sms;
    return type == 1 ? 0 : FAKE_INVALID_VALUE;
}

#define ENTRY(name, version)                                                                       \
    {                                                                                              \
#name, version, (void *)(name)                                                             \
    }

int cuGetProcAddress(const char *name, void **found, int version, uint64_t flags, int *result)
{
    static const struct {
        const char *name;
        int version;
        void *address;
    } entries[] = {{"cuGetProcAddress", 11030, (void *)cuGetProcAddress},
                   ENTRY(cuGetErrorString, 6000),
                   ENTRY(cuDeviceGetAttribute, 2000),
                   ENTRY(cuDeviceGetName, 2000),
                   ENTRY(cuDeviceGetExecAffinitySupport, 11040),
                   ENTRY(cuCtxGetCurrent, 4000),
                   ENTRY(cuCtxGetDevice, 2000),
                   ENTRY(cuCtxPushCurrent, 4000),
                   ENTRY(cuCtxPopCurrent, 4000),
                   ENTRY(cuCtxGetExecAffinity, 11040),
                   ENTRY(cuCtxGetId, 12000),
                   ENTRY(cuCtxGetDevResource, 12040),
                   ENTRY(cuStreamGetCtx, 9020),
                   {"cuStreamGetCtx", 12050, (void *)cuStreamGetCtx_v2},
                   ENTRY(cuCtxFromGreenCtx, 12040),
                   ENTRY(cuStreamIsCapturing, 10000),
                   ENTRY(cuThreadExchangeStreamCaptureMode, 10010),
                   ENTRY(cuFuncGetAttribute, 2020),
                   ENTRY(cuFuncSetAttribute, 9000),
                   ENTRY(cuFuncGetModule, 11000),
                   ENTRY(cuFuncGetName, 12030),
                   ENTRY(cuKernelGetFunction, 12000),
                   ENTRY(cuKernelSetAttribute, 12000),
                   ENTRY(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050),
                   ENTRY(cuOccupancyMaxActiveClusters, 11070),
                   ENTRY(cuLaunchHostFunc, 10000),
                   ENTRY(cuEventCreate, 2000),
                   ENTRY(cuEventRecord, 2000),
                   ENTRY(cuEventQuery, 2000),
                   ENTRY(cuEventElapsedTime, 2000)};
    *found = NULL;
    for (size_t i = 0; i < sizeof entries / sizeof entries[0]; i++)
        if (strcmp(entries[i].name, name) == 0 && entries[i].version <= version &&
            entries[i].version <= fake.driver_version)
            *found = entries[i].address;
    if (result)
        *result = !*found;
    return flags ? FAKE_INVALID_VALUE : 0;
}
