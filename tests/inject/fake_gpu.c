#include "fake_gpu.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "inject/cupti.h"

/* The declarations under test clash with the fake's own, so only their numbers are taken. */
enum {
    LAUNCH = 307,
    LAUNCH_EX = 652,
    LAUNCH_GRAPH = 514,
    BEGIN_CAPTURE = 539,
    END_CAPTURE = 497,
    LOAD = 19,
    ALLOCATE = 243,
    ALLOCATE_PINNED = 39,
    SHARE = 328,
    NOT_FOUND = 500,
    MOST_IDS = 1024,
    MOST_ALLOCATIONS = 64,
    MOST_RECORDS = 1 << 14
};

typedef struct launch {
    fake_function *function;
    dim3 grid, block;
    unsigned smem;
    fake_stream *stream;
    void **arguments;
    void **extra;
} launch;

typedef struct launch_ex {
    const CUlaunchConfig *config;
    fake_function *function;
    void **arguments;
    void **extra;
} launch_ex;

unsigned *fake_variable;
int fake_fault;

/* ---- CUPTI ---- */

static lca_cupti_callback *subscriber;
static bool is_enabled[MOST_IDS];
static lca_cupti_buffer_giver *give_buffer;
static lca_cupti_buffer_taker *take_buffer;
static atomic_bool is_tracing;
static lca_cupti_kernel records[MOST_RECORDS];
static size_t record_count;
static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local uint32_t correlation;

int cuptiSubscribe(void **handle, lca_cupti_callback *callback, void *unused)
{
    *handle = unused;
    if (getenv("FAKE_PROFILER"))
        return LCA_CUPTI_MULTIPLE_SUBSCRIBERS;
    subscriber = callback;
    return 0;
}

int cuptiEnableCallback(uint32_t enable, void *handle, int domain, uint32_t id)
{
    (void)handle;
    is_enabled[id] |= enable && domain == LCA_CUPTI_DRIVER_API;
    return 0;
}

int cuptiEnableDomain(uint32_t enable, void *handle, int domain)
{
    for (uint32_t id = 0; id < MOST_IDS; id++)
        cuptiEnableCallback(enable, handle, domain, id);
    return 0;
}

int cuptiActivityRegisterCallbacks(lca_cupti_buffer_giver *give, lca_cupti_buffer_taker *take)
{
    give_buffer = give;
    take_buffer = take;
    return 0;
}

int cuptiActivityEnable(int kind)
{
    is_tracing = kind == LCA_CUPTI_CONCURRENT_KERNEL;
    return 0;
}

int cuptiActivityDisable(int kind)
{
    is_tracing = is_tracing && kind != LCA_CUPTI_CONCURRENT_KERNEL;
    return 0;
}

int cuptiActivityFlushAll(uint32_t flags)
{
    (void)flags;
    pthread_mutex_lock(&records_lock);
    while (record_count) {
        uint8_t *buffer = NULL;
        size_t size = 0;
        size_t count = 0;
        give_buffer(&buffer, &size, &count);
        count = size / sizeof *records < record_count ? size / sizeof *records : record_count;
        record_count -= count;
        memcpy(buffer, &records[record_count], count * sizeof *records);
        take_buffer(NULL, 0, buffer, size, count * sizeof *records);
    }
    pthread_mutex_unlock(&records_lock);
    return 0;
}

int cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, lca_cupti_kernel **record)
{
    *record = *record ? *record + 1 : (lca_cupti_kernel *)buffer;
    return (uint8_t *)*record >= buffer + used;
}

static void trace(const launch *ran, double microseconds, uint32_t graph)
{
    pthread_mutex_lock(&records_lock);
    if (is_tracing && record_count < MOST_RECORDS)
        records[record_count++] =
            (lca_cupti_kernel){.kind = LCA_CUPTI_CONCURRENT_KERNEL,
                               .start = 1,
                               .end = 1 + (uint64_t)(1000 * microseconds),
                               .grid = {ran->grid.x, ran->grid.y, ran->grid.z},
                               .block = {ran->block.x, ran->block.y, ran->block.z},
                               .correlation = correlation,
                               .name = ran->function->kernel->name,
                               .graph = graph};
    pthread_mutex_unlock(&records_lock);
}

int fake_call(uint32_t id, void *parameters, int (*work)(void *parameters))
{
    static atomic_uint calls;
    int result = 0;
    lca_cupti_call call = {.site = LCA_CUPTI_ENTER,
                           .function = "cuFake",
                           .parameters = parameters,
                           .result = &result,
                           .context = fake_current,
                           .correlation = correlation = ++calls};
    if (subscriber && is_enabled[id])
        subscriber(NULL, LCA_CUPTI_DRIVER_API, id, &call);
    result = work ? work(parameters) : 0;
    call.site++;
    if (subscriber && is_enabled[id])
        subscriber(NULL, LCA_CUPTI_DRIVER_API, id, &call);
    return result;
}

/* ---- Memory ---- */

static struct allocation {
    char *start;
    size_t bytes;
    bool is_pinned;
} allocations[MOST_ALLOCATIONS];

static struct allocation *allocation_at(const char *address)
{
    for (struct allocation *each = allocations; each < allocations + MOST_ALLOCATIONS; each++)
        if ((uintptr_t)address - (uintptr_t)each->start < each->bytes)
            return each;
    return NULL;
}

static int cuMemAlloc(char **address, size_t bytes)
{
    struct allocation *free_place = allocations;
    while (free_place->bytes)
        free_place++;
    *free_place = (struct allocation){*address = calloc(bytes, 1), bytes, false};
    return 0;
}

static int cuMemFree(char *address)
{
    *allocation_at(address) = (struct allocation){0};
    free(address);
    return 0;
}

static int cuMemGetAddressRange(char **start, size_t *bytes, const char *address)
{
    const struct allocation *found = allocation_at(address);
    if (found)
        *start = found->start, *bytes = found->bytes;
    return found ? 0 : NOT_FOUND;
}

/* Type, whether it is managed, GPU, start and size. */
static int cuPointerGetAttributes(unsigned count, const int *asked, void **answers,
                                  const char *address)
{
    const struct allocation *found = allocation_at(address);
    if (count != 5 || memcmp(asked, (int[]){2, 8, 9, 11, 12}, sizeof(int[5])) != 0)
        abort();
    if (!found)
        return 0;
    *(unsigned *)answers[0] = found->is_pinned ? 1 : 2;
    *(int *)answers[2] = fake_current->gpu;
    return cuMemGetAddressRange(answers[3], answers[4], address);
}

static int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream)
{
    (void)stream;
    memcpy(to, from, bytes);
    return fake_fault;
}

unsigned *fake_allocate(size_t count, bool is_pinned)
{
    char *address = NULL;
    cuMemAlloc(&address, count * sizeof(unsigned));
    allocation_at(address)->is_pinned = is_pinned;
    fake_call(is_pinned ? ALLOCATE_PINNED : ALLOCATE, &(char **){&address}, NULL);
    return (unsigned *)address;
}

void fake_share_memory(void)
{
    fake_call(SHARE, &(void *){NULL}, NULL);
}

/* ---- Kernels ---- */

static fake_function digest_kernel;
static fake_function wait_kernel;
static launch captured;
static struct {
    unsigned *x;
    int n;
} captured_arguments;

/* Blocks run last to first and their threads first to last, so a race shows. */
static int execute(const launch *asked, uint32_t graph)
{
    fake_program_kernel *kernel = (fake_program_kernel *)asked->function->kernel;
    unsigned threads = asked->block.x;
    double microseconds = kernel->microseconds(asked->grid.x, threads);
    int error = fake_fault ? fake_fault
                           : fake_launch(&kernel->base, asked->grid, asked->block, asked->smem,
                                         (dim3){0, 0, 0}, false, asked->stream, microseconds);
    if (error)
        return error;
    const char *buffer = asked->extra ? asked->extra[1] : NULL;
    unsigned *x = *(unsigned *const *)(buffer ? (const void *)buffer : asked->arguments[0]);
    int n = *(const int *)(buffer ? (const void *)(buffer + sizeof x) : asked->arguments[1]);
    for (unsigned block = asked->grid.x; block--;)
        for (unsigned i = 0; i < threads; i++)
            kernel->body(
                &(fake_thread){block * threads + i, asked->grid.x * threads, block, threads}, x, n);
    trace(asked, microseconds, graph);
    return 0;
}

static int cuLaunchKernel(fake_function *function, unsigned gx, unsigned gy, unsigned gz,
                          unsigned bx, unsigned by, unsigned bz, unsigned smem, fake_stream *stream,
                          void **arguments, void **extra)
{
    if (fake.capture)
        FAKE_ADD(fake.broken_captures, 1);
    if (function == &digest_kernel)
        **(uint64_t **)arguments[2] +=
            lca_digest(0, *(void **)arguments[0], 4 * *(uint64_t *)arguments[1]);
    if (function == &digest_kernel || function == &wait_kernel)
        return fake_fault;
    return execute(&(launch){function, {gx, gy, gz}, {bx, by, bz}, smem, stream, arguments, extra},
                   0);
}

static int do_launch(void *parameters)
{
    const launch *asked = parameters;
    if (!fake_stream_of(asked->stream)->capturing)
        return execute(asked, 0);
    captured = *asked;
    captured_arguments.x = *(unsigned **)asked->arguments[0];
    captured_arguments.n = *(int *)asked->arguments[1];
    return 0;
}

static int do_launch_ex(void *parameters)
{
    const launch_ex *asked = parameters;
    const CUlaunchConfig *config = asked->config;
    return execute(&(launch){asked->function,
                             {config->gridDimX, 1, 1},
                             {config->blockDimX, 1, 1},
                             0,
                             NULL,
                             asked->arguments,
                             asked->extra},
                   0);
}

static int do_graph(void *parameters)
{
    launch replayed = captured;
    replayed.arguments = parameters;
    return execute(&replayed, 1);
}

/* As the runtime does, with a CUkernel. */
int fake_run(fake_program_kernel *kernel, dim3 grid, dim3 block, unsigned smem, fake_stream *stream,
             unsigned *x, int n)
{
    launch asked = {&kernel->base.handle, grid, block, smem, stream, (void *[]){&x, &n}, NULL};
    return fake_call(LAUNCH, &asked, do_launch);
}

/* With a CUfunction, and the arguments in one buffer. */
int fake_run_ex(fake_program_kernel *kernel, unsigned blocks, unsigned threads, bool cooperative,
                unsigned *x, int n)
{
    struct {
        unsigned *x;
        int n;
    } buffer = {x, n};
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = cooperative}};
    const CUlaunchConfig config = {blocks, 1, 1, threads, 1, 1, 0, NULL, &attribute, 1};
    void *extra[] = {(void *)1, &buffer, NULL};
    launch_ex asked = {&config, &kernel->base.on[fake_current->gpu], NULL, extra};
    int error = fake_call(LAUNCH_EX, &asked, do_launch_ex);
    return config.blockDimX == threads ? error : FAKE_INVALID_VALUE;
}

void fake_capture(fake_stream *stream, bool begins)
{
    stream->capturing = begins;
    fake.capture = begins ? stream : NULL;
    fake_call(begins ? BEGIN_CAPTURE : END_CAPTURE, &stream, NULL);
}

void fake_run_graph(void)
{
    fake_call(LAUNCH_GRAPH, (void *[]){&captured_arguments.x, &captured_arguments.n}, do_graph);
}

void fake_load_code(const void *image, void *module)
{
    fake_call(LOAD, (const void *[]){&module, image}, NULL);
}

/* ---- The rest of the driver ---- */

static int cuKernelGetLibrary(void **library, fake_function *handle)
{
    *library = handle->kernel->module;
    return 0;
}

static int cuFuncGetParamInfo(void *function, size_t index, size_t *offset, size_t *size)
{
    *offset = index * sizeof function;
    *size = index ? sizeof(int) : sizeof function;
    return index < 2 ? 0 : FAKE_INVALID_VALUE;
}

static int cuCtxRecordEvent(fake_context *context, struct fake_event *event)
{
    return cuEventRecord(event, &fake.default_stream[context->gpu]);
}

static int cuStreamCreate(fake_stream **stream, unsigned flags)
{
    *stream = calloc(1, sizeof **stream);
    (*stream)->context = fake_current;
    return flags == 1 ? 0 : FAKE_INVALID_VALUE;
}

static int cuStreamDestroy(fake_stream *stream)
{
    free(stream);
    return 0;
}

static int do_nothing(void *handle)
{
    (void)handle;
    return fake_fault;
}

static int cuModuleLoadData(const void **module, const void *image)
{
    *module = image;
    return 0;
}

static int cuModuleGetFunction(fake_function **function, const char *module, const char *name)
{
    *function = strstr(name, "digest") ? &digest_kernel : &wait_kernel;
    return strstr(module, name) ? 0 : NOT_FOUND;
}

static int cuModuleGetGlobal(unsigned **address, size_t *bytes, void *module, const char *name)
{
    *address = fake_variable;
    *bytes = sizeof *fake_variable;
    return module && strcmp(name, "calls") == 0 ? 0 : NOT_FOUND;
}

/* local.mk renames the one that is being extended. */
static int (*const get_basic_address)(const char *, void **, int, uint64_t,
                                      int *) = cuGetProcAddress;
#undef cuGetProcAddress_v2

int cuGetProcAddress_v2(const char *name, void **found, int version, uint64_t flags, int *result)
{
    static const struct {
        const char *name;
        void *address;
    } entries[] = {{"cuKernelGetLibrary", (void *)cuKernelGetLibrary},
                   {"cuFuncGetParamInfo", (void *)cuFuncGetParamInfo},
                   {"cuCtxRecordEvent", (void *)cuCtxRecordEvent},
                   {"cuCtxGetLimit", (void *)do_nothing},
                   {"cuEventDestroy", (void *)do_nothing},
                   {"cuStreamCreate", (void *)cuStreamCreate},
                   {"cuStreamSynchronize", (void *)do_nothing},
                   {"cuStreamDestroy", (void *)cuStreamDestroy},
                   {"cuModuleLoadData", (void *)cuModuleLoadData},
                   {"cuModuleGetFunction", (void *)cuModuleGetFunction},
                   {"cuModuleGetGlobal", (void *)cuModuleGetGlobal},
                   {"cuMemAlloc", (void *)cuMemAlloc},
                   {"cuMemFree", (void *)cuMemFree},
                   {"cuMemGetAddressRange", (void *)cuMemGetAddressRange},
                   {"cuPointerGetAttributes", (void *)cuPointerGetAttributes},
                   {"cuMemcpyAsync", (void *)cuMemcpyAsync},
                   {"cuLaunchKernel", (void *)cuLaunchKernel}};
    for (size_t i = 0; i < LCA_COUNT(entries); i++)
        if (strcmp(entries[i].name, name) == 0 && version <= fake.driver_version) {
            *found = entries[i].address;
            return 0;
        }
    return get_basic_address(name, found, version, flags, result);
}

static void *sleep_on(void *unused)
{
    pause();
    return unused;
}

void fake_start_thread(void)
{
    pthread_t id;
    pthread_create(&id, NULL, sleep_on, NULL);
    pthread_detach(id);
}

void fake_start(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    if (library)
        ((int (*)(void))dlsym(library, "InitializeInjection"))();
    if (subscriber) {
        fake_start_thread(); /* As CUPTI does. */
        subscriber(NULL, LCA_CUPTI_RESOURCE, LCA_CUPTI_DRIVER_STARTED, NULL);
    }
    for (int gpu = FAKE_GPUS; gpu--;) {
        fake_current = fake_open(&fake.primary[gpu]);
        if (subscriber)
            subscriber(NULL, LCA_CUPTI_RESOURCE, LCA_CUPTI_CONTEXT_CREATED, &fake_current);
    }
    fake_variable = fake_allocate(1, false);
}
