/* The CUDA context that a launch will run in, and the part of a GPU that it has. */
#ifndef LCA_RUNTIME_CONTEXT_H
#define LCA_RUNTIME_CONTEXT_H

#include "runtime/entry.h"

typedef struct lca_context {
    uint64_t id; /* Never reused, not even after a reset, if lca_context_ids_last(). */
    bool pushed;
} lca_context;

/* Makes the stream's context current until lca_context_leave(), which must follow a success.
 * `kernel` serves to start the runtime on a thread that has no context yet. */
lca_status lca_context_enter(const lca_live_api *api, const void *kernel, void *stream,
                             lca_context *context);
void lca_context_leave(const lca_context *context);

bool lca_stream_is_in(void *stream, uint64_t context_id);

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
lca_status lca_context_describe(const lca_live_api *api, uint64_t context_id, lca_context_gpu *gpu);

#endif
