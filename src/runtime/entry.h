/* The driver's entry points, found through the app's own copy of CUDA.
 *
 * Whatever the runtime need not do goes through these: they never touch its error state, and they
 * know features that are newer than the app's toolkit. Each is asked for at the version that has
 * the signature below, which the driver keeps for good, so no CUDA header is needed. */
#ifndef LCA_RUNTIME_ENTRY_H
#define LCA_RUNTIME_ENTRY_H

#include <stdbool.h>

typedef struct lca_dim3 {
    unsigned x, y, z;
} lca_dim3;

#ifndef LCA_DIM3_
#define LCA_DIM3_ lca_dim3
#endif
#include <lcadvise/launch.h>

/* Errors have the same numbers in the runtime and the driver. */
enum {
    LCA_CU_NOT_INITIALISED = 3,
    LCA_CU_STUB_LIBRARY = 34,
    LCA_CU_INSUFFICIENT_DRIVER = 35,
    LCA_CU_INVALID_DEVICE_FUNCTION = 98,
    LCA_CU_NO_DEVICE = 100,
    LCA_CU_INVALID_CONTEXT = 201,
    LCA_CU_NO_BINARY_FOR_GPU = 209,
    LCA_CU_INVALID_HANDLE = 400,
    LCA_CU_NOT_READY = 600,
    LCA_CU_CONTEXT_IS_DESTROYED = 709,
    LCA_CU_INVALID_CLUSTER_SIZE = 912
};

/* So have a kernel's attributes. */
enum {
    LCA_CU_MAX_THREADS = 0,
    LCA_CU_STATIC_SMEM = 1,
    LCA_CU_REGS = 4,
    LCA_CU_PTX_VERSION = 5,
    LCA_CU_BINARY_VERSION = 6,
    LCA_CU_MAX_DYNAMIC_SMEM = 8,
    LCA_CU_CARVEOUT = 9,
    LCA_CU_CLUSTER_MUST_BE_SET = 10,
    LCA_CU_CLUSTER_WIDTH = 11, /* Height and depth follow. */
    LCA_CU_NONPORTABLE_CLUSTER = 14
};

enum {
    LCA_CU_STREAM_PER_THREAD = 2, /* Streams up to this one belong to the current context. */
    LCA_CU_CAPTURE_RELAXED = 2,
    LCA_CU_RESOURCE_SM = 1,
    LCA_CU_AFFINITY_SM_COUNT = 0,
    LCA_CU_LAUNCH_CLUSTER = 4
};

typedef struct lca_cu_resource {
    int type;
    unsigned char internal[92];
    unsigned sm_count;
    unsigned char more[44];
} lca_cu_resource;

typedef struct lca_cu_affinity {
    int type;
    unsigned sm_count;
} lca_cu_affinity;

typedef struct lca_cu_launch_attribute {
    int id;
    _Alignas(8) unsigned value[16];
} lca_cu_launch_attribute;

typedef struct lca_cu_launch_config {
    lca_dim3 grid;
    lca_dim3 block;
    unsigned dynamic_smem;
    void *stream;
    lca_cu_launch_attribute *attributes;
    unsigned attribute_count;
} lca_cu_launch_config;

/* Name, version and parameters. Those from after 11.3 are NULL with a driver that lacks them. */
#define LCA_ENTRY_POINTS(X)                                                                        \
    X(GetErrorString, 6000, (int, const char **))                                                  \
    X(DeviceGetAttribute, 2000, (int *, int, int))                                                 \
    X(DeviceGetName, 2000, (char *, int, int))                                                     \
    X(DeviceGetExecAffinitySupport, 11040, (int *, int, int))                                      \
    X(CtxGetCurrent, 4000, (void **))                                                              \
    X(CtxGetDevice, 2000, (int *))                                                                 \
    X(CtxPushCurrent, 4000, (void *))                                                              \
    X(CtxPopCurrent, 4000, (void **))                                                              \
    X(CtxGetExecAffinity, 11040, (lca_cu_affinity *, int))                                         \
    X(CtxGetId, 12000, (void *, unsigned long long *))                                             \
    X(CtxGetDevResource, 12040, (void *, lca_cu_resource *, int))                                  \
    X(StreamGetCtx, 9020, (void *, void **))                                                       \
    X(StreamGetCtx_v2, 12050, (void *, void **, void **))                                          \
    X(CtxFromGreenCtx, 12040, (void **, void *))                                                   \
    X(StreamIsCapturing, 10000, (void *, int *))                                                   \
    X(ThreadExchangeStreamCaptureMode, 10010, (int *))                                             \
    X(FuncGetAttribute, 2020, (int *, int, const void *))                                          \
    X(FuncSetAttribute, 9000, (const void *, int, int))                                            \
    X(FuncGetModule, 11000, (void **, const void *))                                               \
    X(FuncGetName, 12030, (const char **, const void *))                                           \
    X(KernelGetFunction, 12000, (void **, const void *))                                           \
    X(KernelSetAttribute, 12000, (int, int, const void *, int))                                    \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050, (int *, const void *, int, size_t))         \
    X(OccupancyMaxActiveClusters, 11080, (int *, const void *, const lca_cu_launch_config *))      \
    X(LaunchHostFunc, 10000, (void *, void (*)(void *), void *))                                   \
    X(EventCreate, 2000, (void **, unsigned))                                                      \
    X(EventRecord, 2000, (void *, void *))                                                         \
    X(EventQuery, 2000, (void *))                                                                  \
    X(EventElapsedTime, 2000, (float *, void *, void *))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define LCA_ENTRY_FIELD(name, version, parameters) int(*name) parameters;

typedef struct lca_entry_points {
    LCA_ENTRY_POINTS(LCA_ENTRY_FIELD)
} lca_entry_points;

/* Valid once lca_entry_load() has succeeded. */
extern lca_entry_points lca_cu;

/* For callers with no table of their own: it finds the libcuda that the process has loaded. */
extern lca_live_api lca_loaded_driver;

lca_status lca_entry_load(const lca_live_api *api);

/* LCA_OK for 0. Otherwise LCA_ERR_CUDA, with CUDA's words and the next step in lca_error().
 * `doing` completes "could not ...". */
lca_status lca_cuda_status(const lca_live_api *api, int error, const char *doing);

#endif
