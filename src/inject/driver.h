/* The driver as CUPTI shows it: the calls that are watched, their parameters, and the entry points
 * that are needed beyond those of runtime/entry.h. */
#ifndef LCA_INJECT_DRIVER_H
#define LCA_INJECT_DRIVER_H

#include "runtime/entry.h"

/* What a call means to us, its name, and CUPTI's number for it. */
#define LCA_WATCHED_CALLS(X)                                                                       \
    X(LAUNCH, cuLaunchKernel, 307)                                                                 \
    X(LAUNCH, cuLaunchKernel_ptsz, 442)                                                            \
    X(LAUNCH_EX, cuLaunchKernelEx, 652)                                                            \
    X(LAUNCH_EX, cuLaunchKernelEx_ptsz, 653)                                                       \
    X(LAUNCH_COOPERATIVE, cuLaunchCooperativeKernel, 477)                                          \
    X(LAUNCH_COOPERATIVE, cuLaunchCooperativeKernel_ptsz, 478)                                     \
    X(LAUNCH_GRAPH, cuGraphLaunch, 514)                                                            \
    X(LAUNCH_GRAPH, cuGraphLaunch_ptsz, 515)                                                       \
    X(ADD_NODE, cuGraphAddKernelNode, 502)                                                         \
    X(ADD_NODE, cuGraphAddKernelNode_v2, 689)                                                      \
    X(BEGIN_CAPTURE, cuStreamBeginCapture, 495)                                                    \
    X(BEGIN_CAPTURE, cuStreamBeginCapture_ptsz, 496)                                               \
    X(BEGIN_CAPTURE, cuStreamBeginCapture_v2, 539)                                                 \
    X(BEGIN_CAPTURE, cuStreamBeginCapture_v2_ptsz, 540)                                            \
    X(BEGIN_CAPTURE, cuStreamBeginCaptureToGraph, 720)                                             \
    X(BEGIN_CAPTURE, cuStreamBeginCaptureToGraph_ptsz, 721)                                        \
    X(END_CAPTURE, cuStreamEndCapture, 497)                                                        \
    X(END_CAPTURE, cuStreamEndCapture_ptsz, 498)                                                   \
    X(LOAD, cuModuleLoadData, 19)                                                                  \
    X(LOAD, cuModuleLoadDataEx, 20)                                                                \
    X(LOAD, cuModuleLoadFatBinary, 21)                                                             \
    X(LOAD, cuLibraryLoadData, 678)                                                                \
    X(LOAD_FILE, cuModuleLoad, 18)                                                                 \
    X(LOAD_FILE, cuLibraryLoadFromFile, 679)                                                       \
    X(UNLOAD, cuModuleUnload, 22)                                                                  \
    X(UNLOAD, cuLibraryUnload, 680)                                                                \
    X(GET_MODULE, cuLibraryGetModule, 682)                                                         \
    X(GET_FUNCTION, cuKernelGetFunction, 683)                                                      \
    X(LINK_DATA, cuLinkAddData_v2, 382)                                                            \
    X(LINK_FILE, cuLinkAddFile_v2, 383)                                                            \
    X(LINK_DONE, cuLinkComplete, 365)                                                              \
    X(LINK_END, cuLinkDestroy, 366)                                                                \
    X(ALLOCATE, cuMemAlloc_v2, 243)                                                                \
    X(ALLOCATE, cuMemAllocPitch_v2, 244)                                                           \
    X(ALLOCATE, cuMemAllocManaged, 371)                                                            \
    X(ALLOCATE, cuMemAllocAsync, 598)                                                              \
    X(ALLOCATE, cuMemAllocAsync_ptsz, 599)                                                         \
    X(ALLOCATE, cuMemAllocFromPoolAsync, 611)                                                      \
    X(ALLOCATE, cuMemAllocFromPoolAsync_ptsz, 612)                                                 \
    X(ALLOCATE, cuMemAllocHost_v2, 294)                                                            \
    X(ALLOCATE, cuMemHostAlloc, 39)                                                                \
    X(ALLOCATE, cuModuleGetGlobal_v2, 241)                                                         \
    X(ALLOCATE, cuLibraryGetGlobal, 684)                                                           \
    X(ALLOCATE, cuLibraryGetManaged, 685)                                                          \
    X(MAP, cuMemMap, 551)                                                                          \
    X(REGISTER_HOST, cuMemHostRegister_v2, 379)                                                    \
    X(SHARE, cuIpcGetMemHandle, 328)                                                               \
    X(SHARE, cuIpcOpenMemHandle, 329)                                                              \
    X(SHARE, cuIpcOpenMemHandle_v2, 567)                                                           \
    X(SHARE, cuMemExportToShareableHandle, 554)                                                    \
    X(SHARE, cuMemImportFromShareableHandle, 555)                                                  \
    X(SHARE, cuMemPoolExportPointer, 615)                                                          \
    X(SHARE, cuMemPoolImportPointer, 616)                                                          \
    X(SHARE, cuImportExternalMemory, 485)                                                          \
    X(SHARE, cuGraphicsMapResources, 133)                                                          \
    X(SHARE, cuGraphicsMapResources_ptsz, 443)

/* Those of cuLaunchKernel(). cuLaunchCooperativeKernel() has all but the last. */
typedef struct lca_launch_parameters {
    void *handle;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t dynamic_smem;
    void *stream;
    void **arguments;
    void **extra;
} lca_launch_parameters;

typedef struct lca_launch_ex_parameters {
    const lca_cu_launch_config *config;
    void *handle;
    void **arguments;
    void **extra;
} lca_launch_ex_parameters;

typedef struct lca_kernel_node {
    void *function;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t dynamic_smem;
    void **arguments;
    void **extra;
    void *kernel; /* Since CUDA 12, which then allows a NULL function. */
} lca_kernel_node;

typedef struct lca_add_node_parameters {
    void *unused[4];
    const lca_kernel_node *node;
} lca_add_node_parameters;

/* Of each call that makes one handle from something else: the loads and the two getters. */
typedef struct lca_load_parameters {
    void **made;
    const void *from;
} lca_load_parameters;

typedef struct lca_link_parameters {
    void *link;
    int kind;
    const void *input; /* Bytes or a path. */
    size_t length;
} lca_link_parameters;

typedef struct lca_link_done_parameters {
    void *link;
    void **cubin;
} lca_link_done_parameters;

enum {
    LCA_CU_CAPTURE_INVALIDATED = 901,
    LCA_CU_EXTRA_BUFFER = 1, /* A key in `extra`. */
    LCA_CU_LINK_PTX = 1,
    LCA_CU_NON_BLOCKING = 1,
    LCA_CU_PAGEABLE_ACCESS = 88, /* An attribute of a GPU. */
    LCA_CU_MEMORY_TYPE = 2,      /* These five are of a pointer. */
    LCA_CU_IS_MANAGED = 8,
    LCA_CU_POINTER_GPU = 9,
    LCA_CU_RANGE_START = 11,
    LCA_CU_RANGE_SIZE = 12,
    LCA_CU_DEVICE_MEMORY = 2 /* A memory type. */
};

/* Name, version and parameters, as in runtime/entry.h. */
#define LCA_MORE_ENTRY_POINTS(X)                                                                   \
    X(KernelGetLibrary, 12050, (void **, const void *))                                            \
    X(FuncGetParamInfo, 12040, (const void *, size_t, size_t *, size_t *))                         \
    X(CtxRecordEvent, 12050, (void *, void *))                                                     \
    X(CtxGetLimit, 3010, (size_t *, int))                                                          \
    X(EventDestroy, 4000, (void *))                                                                \
    X(StreamCreate, 2000, (void **, unsigned))                                                     \
    X(StreamSynchronize, 2000, (void *))                                                           \
    X(StreamDestroy, 4000, (void *))                                                               \
    X(ModuleLoadData, 2000, (void **, const void *))                                               \
    X(ModuleGetFunction, 2000, (void **, void *, const char *))                                    \
    X(ModuleGetGlobal, 3020, (uint64_t *, size_t *, void *, const char *))                         \
    X(MemAlloc, 3020, (uint64_t *, size_t))                                                        \
    X(MemFree, 3020, (uint64_t))                                                                   \
    X(MemGetAddressRange, 3020, (uint64_t *, size_t *, uint64_t))                                  \
    X(PointerGetAttributes, 7000, (unsigned, int *, void **, uint64_t))                            \
    X(MemcpyAsync, 4000, (uint64_t, uint64_t, size_t, void *))                                     \
    X(LaunchKernel, 4000,                                                                          \
      (const void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, \
       void **, void **))

typedef struct lca_more_entry_points {
    LCA_MORE_ENTRY_POINTS(LCA_ENTRY_FIELD)
} lca_more_entry_points;

extern lca_more_entry_points lca_cu_more;

/* What the runtime folder wants to know of its caller. */
extern const lca_live_api lca_inject_api;

/* Fills lca_cu and lca_cu_more, or says in lca_error() that the driver is too old. */
lca_status lca_driver_load(void);

#endif
