/* One call from an app: its kernel, context and problem, turned into the inputs of advice. */
#ifndef LCA_RUNTIME_CALL_H
#define LCA_RUNTIME_CALL_H

#include "advise/plan.h"
#include "runtime/context.h"
#include "runtime/known_code.h"

/* All that an answer depends on, apart from the amounts, which are the problem's size and
 * dynamic_smem, and from what a callback reads. Compared as bytes. */
typedef struct lca_call_key {
    const void *handle;
    uint64_t context_id;
    uint32_t stamp;
    uint32_t revision;
    lca_problem problem; /* As given, with zeros for the amounts. */
} lca_call_key;

/* A kernel and a problem made ready for any amounts. Between calls its inputs hold no code. */
typedef struct lca_prepared {
    lca_inputs inputs;
    lca_loaded loaded;
    uint64_t kernel_id; /* Of this load of the kernel in this context, until the cache drops. */
    uint64_t id;        /* The same with the problem, apart from its amounts. */
    bool has_traits;
    bool clustered;
} lca_prepared;

typedef struct lca_call {
    lca_live_api *api;
    void *stream;
    lca_context context; /* The stream's, which has been entered. */
    const lca_problem *problem;
    const lca_call_key *key;
    lca_prepared *prepared; /* With this call's amounts. */

    /* The rest is set, and the inputs have their code, only after lca_call_complete(). */
    bool complete;
    lca_kernel_origin origin;
    lca_kernel kernel; /* As CUDA reports it. */
    lca_known_code known;
} lca_call;

/* A candidate, and what it comes to for the call's size. */
typedef struct lca_result {
    lca_candidate candidate;
    uint32_t grid[3];
    lca_safety safety;
    lca_basis basis;
    uint64_t trial;
} lca_result;

/* Fills *call->prepared, from the cache if it can. */
lca_status lca_call_prepare(lca_call *call);

/* The same where it was filled for this key and other amounts. */
static inline void lca_call_resize(const lca_call *call)
{
    lca_problem *problem = &call->prepared->inputs.problem;
    for (uint32_t axis = 0; axis < 3; axis++)
        problem->size[axis] = axis < problem->dims ? call->problem->size[axis] : 1;
    problem->dynamic_smem = call->problem->dynamic_smem;
}

/* Looks at the kernel afresh, as planning needs. The prepared ids change if the kernel has. */
lca_status lca_call_complete(lca_call *call);

/* Lets what was prepared outlive the call. */
static inline void lca_prepared_detach(lca_prepared *prepared)
{
    prepared->inputs.kernel.traits = NULL;
    prepared->inputs.code = NULL;
}

/* Of a complete call's kernel: its name and resources, and `extra`. The same in every run. */
uint64_t lca_call_kernel_digest(const lca_call *call, uint64_t extra);

/* Whether result->candidate, which was planned for another call, suits this one. Sets the grid
 * and its verdict. */
bool lca_call_fits(const lca_call *call, lca_result *result);

/* lca_loaded_allow() for a candidate. */
lca_status lca_call_allow(const lca_call *call, const lca_candidate *candidate);

#endif
