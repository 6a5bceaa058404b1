/* A fake CUDA driver and runtime. Their quirks are those of driver 580 on an H200.
 *
 * GPU 0 is an H100 and GPU 1 a T4. Built as libcuda.so.1, it reads FAKE_CUDA in cuInit():
 *   none: no GPU   one: only GPU 0   mps: 26 SMs   mig: a 16-SM slice   integrated: a Jetson
 *   future: a compute capability that no table knows
 *
 * It takes no lock and its atomics are relaxed, so that it hides no race from ThreadSanitizer. */
#ifndef FAKE_H
#define FAKE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "cuda.h"
#include "vector_types.h"

#define FAKE_GET(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define FAKE_SET(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)
#define FAKE_ADD(variable, n) atomic_fetch_add_explicit(&(variable), n, memory_order_relaxed)

enum {
    FAKE_GPUS = 2,
    FAKE_INVALID_VALUE = 1,
    FAKE_NO_DRIVER = 35,
    FAKE_NOT_A_KERNEL = 98,
    FAKE_NO_DEVICE = 100,
    FAKE_NO_CONTEXT = 201,
    FAKE_CONTEXT_IN_USE = 216,
    FAKE_BAD_HANDLE = 400,
    FAKE_NOT_READY = 600,
    FAKE_DESTROYED = 709,
    FAKE_TOO_LARGE = 720,
    FAKE_NOT_SUPPORTED = 801,
    FAKE_CAPTURE_IMPLICIT = 906,
    FAKE_BAD_CLUSTER = 912
};

typedef struct fake_gpu {
    const char *name;
    int cc, sms, threads_per_sm, blocks_per_sm, smem_per_sm, smem_reserve;
    int l2_bytes, memory_khz, bus_bits, integrated, no_cooperative;
} fake_gpu;

typedef struct fake_context {
    int gpu;
    unsigned green_sms, affinity_sms; /* 0 for the whole GPU. */
    atomic_int threads; /* That a green context is current on, besides fake_current. */
    atomic_ullong id;   /* 0 before its first use and after a reset. */
} fake_context;

/* A CUgreenCtx is the address of its context's green_sms, since it is no CUcontext. */
typedef unsigned *fake_green;

typedef struct CUstream_st {
    fake_context *context;
    bool capturing;
    atomic_ullong queued_ns;   /* When its last launch will end. */
    atomic_ullong finished_ns; /* How far it has run, if it lags. */
    bool lags;
    atomic_bool is_held; /* By a host function, until the next launch has been queued. */
} fake_stream;

typedef struct CUfunc_st {
    int kind;
    struct fake_kernel *kernel;
    int gpu;
    atomic_int smem_limit, nonportable;
    atomic_bool overridden; /* cuFuncSetAttribute() hides what is set on the kernel later. */
} fake_function;

/* Its address is the runtime's stub, &handle the CUkernel, and &on[gpu] a CUfunction. */
typedef struct fake_kernel {
    const char *name;
    int regs, static_smem, max_threads, cluster[3], needs_cluster, carveout;
    /* Limits that no attribute shows. */
    int hidden_blocks, hidden_threads, hidden_cluster;
    void *module;
    fake_function handle, on[FAKE_GPUS];
} fake_kernel;

typedef struct fake_state {
    fake_gpu gpus[FAKE_GPUS];
    fake_context primary[FAKE_GPUS];
    fake_stream default_stream[FAKE_GPUS];
    int gpu_count, driver_version, start_error, event_error, occupancy_error;
    bool under_mps;
    fake_stream *capture; /* A blocking stream that captures in the global mode. */
    atomic_int broken_captures, occupancy_calls, events_created, events_recorded, limits_lowered;
    atomic_int host_functions;
    atomic_int sanitizer_reports; /* Failures that compute-sanitizer would show the user. */
} fake_state;

extern fake_state fake;
extern _Thread_local fake_context *fake_current;

/* One of the words that FAKE_CUDA takes. */
void fake_configure(const char *word);
/* Gives the context an id if it has none. */
fake_context *fake_open(fake_context *context);
/* Puts a freshly loaded kernel at `place`, whatever was there. */
fake_kernel *fake_load(fake_kernel *place, fake_kernel kernel);
fake_stream *fake_stream_of(fake_stream *stream);
int fake_sms(const fake_context *context);
/* The error that a launch would give; after none, the stream's clock moves on. */
int fake_launch(fake_kernel *kernel, dim3 grid, dim3 block, size_t smem, dim3 cluster,
                bool cooperative, fake_stream *stream, double microseconds);

int cuGetErrorString(int error, const char **text);
int cuFuncGetAttribute(int *value, int attribute, fake_function *function);
int cuFuncSetAttribute(fake_function *function, int attribute, int value);
int cuFuncGetModule(void **module, fake_function *function);
int cuFuncGetName(const char **name, fake_function *function);
int cuKernelGetFunction(fake_function **function, fake_function *handle);
int cuKernelSetAttribute(int attribute, int value, fake_function *handle, int gpu);
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, fake_function *function, int threads,
                                                size_t smem);
int cuOccupancyMaxActiveClusters(int *clusters, fake_function *function,
                                 const CUlaunchConfig *config);

struct fake_event;
int cuStreamGetCtx(fake_stream *stream, fake_context **context);
int cuStreamGetCtx_v2(fake_stream *stream, fake_context **context, fake_green *green);
int cuStreamIsCapturing(fake_stream *stream, int *status);
int cuThreadExchangeStreamCaptureMode(int *mode);
int cuLaunchHostFunc(fake_stream *stream, void (*function)(void *), void *data);
int cuEventCreate(struct fake_event **event, unsigned flags);
int cuEventRecord(struct fake_event *event, fake_stream *stream);
int cuEventQuery(struct fake_event *event);
int cuEventElapsedTime(float *milliseconds, struct fake_event *start, struct fake_event *stop);

#endif
