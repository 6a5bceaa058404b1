/* A kernel as it is loaded in the current context, whichever API the app named it through. */
#ifndef LCA_RUNTIME_LOADED_H
#define LCA_RUNTIME_LOADED_H

#include "runtime/entry.h"
#include "runtime/hooks.h"

typedef enum lca_handle_kind {
    LCA_HANDLE_STUB, /* The runtime's: the address of a __global__ function. */
    LCA_HANDLE_FUNCTION,
    LCA_HANDLE_KERNEL
} lca_handle_kind;

/* What tells a kernel from another that later gets its handle. CUDA gives kernels no id, so these
 * are all that matter to a launch and are quick to read. Compared as bytes. */
typedef struct lca_marks {
    uint64_t name_digest;
    void *function;
    void *module;
    int regs;
    int static_smem;
    int max_threads;
    int cluster[3];
} lca_marks;

typedef struct lca_loaded {
    const void *handle;
    lca_marks marks;
    lca_handle_kind kind;
    int gpu;
    bool handle_is_safe; /* It cannot come to mean another kernel without a cache's key changing. */
} lca_loaded;

/* *name lasts while the kernel is loaded, and is NULL if the driver cannot give it. */
lca_status lca_loaded_find(const lca_live_api *api, const void *handle, lca_loaded *loaded,
                           const char **name);

/* Whether the handle, which the app has just passed again, still has the same marks. */
bool lca_loaded_is_current(const lca_live_api *api, const lca_loaded *loaded);

/* Fills in its resources, and all of *origin but the name. */
void lca_loaded_describe(const lca_loaded *loaded, const lca_device *device, lca_kernel *kernel,
                         lca_kernel_origin *origin);

/* Whether it may only be launched with a cluster size. */
bool lca_loaded_needs_cluster(const lca_loaded *loaded);

bool lca_loaded_allows(const lca_loaded *loaded, size_t dynamic_smem, uint64_t cluster_blocks);

/* Opts the kernel in to what a launch needs, and never lowers a limit, whatever other threads ask
 * for. Ask before every launch, since the app may have changed the limits. */
lca_status lca_loaded_allow(const lca_live_api *api, const lca_loaded *loaded, size_t dynamic_smem,
                            uint64_t cluster_blocks);

/* These two return CUDA's error. */
int lca_loaded_count_blocks(const lca_live_api *api, const lca_loaded *loaded, uint32_t threads,
                            uint32_t dynamic_smem, int *blocks);
int lca_loaded_count_clusters(const lca_loaded *loaded, const uint32_t block[3],
                              uint32_t dynamic_smem, const uint32_t cluster[3], void *stream,
                              int *clusters);

#endif
