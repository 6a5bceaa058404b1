/* One call from an app: its kernel, context and problem, turned into the inputs of advice. */
#ifndef LCA_RUNTIME_CALL_H
#define LCA_RUNTIME_CALL_H

#include "advise/plan.h"
#include "runtime/context.h"
#include "runtime/known_traits.h"

/* All that an answer depends on, apart from what a callback reads. Compared as bytes. */
typedef struct lca_call_key {
    const void *handle;
    uint64_t context_id;
    uint32_t stamp;
    uint32_t revision;
    lca_problem problem; /* As given. */
} lca_call_key;

/* A kernel and a problem made ready for any size. It is cached, so its inputs hold no traits. */
typedef struct lca_prepared {
    lca_inputs inputs;
    lca_loaded loaded;
    uint64_t
        kernel_id; /* Of this load of the kernel in this context, until the cache is dropped. */
    uint64_t id;   /* The same with the problem, apart from its size. */
    bool has_traits;
    bool clustered;
} lca_prepared;

typedef struct lca_call {
    lca_live_api *api;
    lca_call_key key;
    void *stream;
    lca_prepared prepared; /* With this call's size. */

    /* The rest is set, and the inputs have their traits, only after lca_call_complete(). */
    bool complete;
    lca_kernel_origin origin;
    uint64_t kernel_digest; /* The same in every run. */
    lca_known_traits known;
} lca_call;

/* A candidate, and what it comes to for the call's size. */
typedef struct lca_result {
    lca_candidate candidate;
    uint32_t grid[3];
    lca_basis basis;
    uint64_t trial;
} lca_result;

/* Sets call->prepared, from the cache if it can be. The stream's context must have been entered. */
lca_status lca_call_prepare(lca_call *call);

/* Reads the kernel afresh, as planning needs. The prepared ids change if the kernel has. */
lca_status lca_call_complete(lca_call *call);

/* Whether result->candidate, which was planned for another call, suits this one. Sets result->grid.
 */
bool lca_call_fits(const lca_call *call, lca_result *result);

/* lca_loaded_allow() for a candidate. */
lca_status lca_call_allow(const lca_call *call, const lca_candidate *candidate);

#endif
