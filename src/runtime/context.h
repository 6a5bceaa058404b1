/* The CUDA context that a launch will run in, and the part of a GPU that it has. */
#ifndef LCA_RUNTIME_CONTEXT_H
#define LCA_RUNTIME_CONTEXT_H

#include "runtime/entry.h"

typedef struct lca_context {
    uint64_t id;  /* Never reused, not even after a reset, if lca_context_ids_last(). */
    void *handle; /* NULL for a default stream's, which is the current one. */
    void *green;  /* Its CUgreenCtx, if it is one. */
    /* The one to make current: itself or, for a green context, the primary one. Before CUDA 13.5 a
     * green context may be current on only one thread, and that is the app's to choose. */
    void *stand_in;
    bool pushed;
} lca_context;

/* False if the stream is dead, or is a default one on a thread with no context. */
bool lca_context_find(void *stream, lca_context *context);

/* Lets this thread work in a context that was found, until lca_context_leave(). */
lca_status lca_context_push(const lca_live_api *api, lca_context *context);

/* The two together. `kernel` serves to start the runtime on a thread that has no context yet. */
lca_status lca_context_enter(const lca_live_api *api, const void *kernel, void *stream,
                             lca_context *context);
void lca_context_leave(const lca_context *context);

/* Before CUDA 12 a context has only its address, which a reset keeps. */
static inline bool lca_context_ids_last(void)
{
    return lca_cu.CtxGetId != NULL;
}

typedef struct lca_context_gpu {
    _Alignas(8) lca_device device; /* With the context's own SM count. */
    bool cooperative;
} lca_context_gpu;

/* For the context that was entered. */
lca_status lca_context_describe(const lca_live_api *api, const lca_context *context,
                                lca_context_gpu *gpu);

#endif
