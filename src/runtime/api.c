/* The functions behind <lcadvise/cuda.h> and <lcadvise/driver.h>. */
#include "base/digest.h"
#include "base/sized.h"
#include "runtime/confirm.h"
#include "runtime/shared.h"
#include "runtime/stopwatch.h"
#include "runtime/tuner.h"

typedef lca_status answerer(lca_call *call, lca_result *result);

/* ---- A thread's last few calls, since most apps repeat theirs exactly ---- */

typedef struct recent_call {
    lca_call_key key;
    answerer *answered_by;
    lca_loaded loaded;
    lca_launch launch;
} recent_call;

static recent_call *recent_place(const void *kernel)
{
    static _Thread_local recent_call recent[8];
    return &recent[lca_digest_word(0, (uintptr_t)kernel) % LCA_COUNT(recent)];
}

static bool is_same_call(const lca_call_key *key, lca_live_api *api, const void *kernel,
                         const lca_problem *problem, void *stream)
{
    return key->handle == kernel && key->revision == lca_shared.revision &&
           key->stamp == __atomic_load_n(&api->stamp, __ATOMIC_RELAXED) &&
           problem->struct_size == sizeof *problem &&
           memcmp(&key->problem, problem, sizeof *problem) == 0 &&
           lca_stream_is_in(stream, key->context_id);
}

static bool still_runs(const recent_call *recent, const lca_live_api *api)
{
    const lca_launch *launch = &recent->launch;
    uint32_t cluster_blocks = launch->cluster.x * launch->cluster.y * launch->cluster.z;
    return lca_loaded_is_current(api, &recent->loaded) &&
           lca_loaded_allows(&recent->loaded, launch->dynamic_smem, cluster_blocks);
}

static void remember_call(const lca_call *call, answerer *answered_by, const lca_launch *launch)
{
    recent_call *recent = recent_place(call->key.handle);
    recent->key = call->key;
    recent->answered_by = answered_by;
    recent->loaded = call->prepared.loaded;
    recent->launch = *launch;
}

/* ---- Serving one call ---- */

static lca_dim3 dim3_of(const uint32_t sides[3])
{
    return (lca_dim3){sides[0], sides[1], sides[2]};
}

static lca_launch launch_of(const lca_prepared *prepared, const lca_result *result)
{
    const lca_inputs *inputs = &prepared->inputs;
    return (lca_launch){.empty = result->grid[0] == 0,
                        .grid = dim3_of(result->grid),
                        .block = dim3_of(result->candidate.block),
                        .dynamic_smem = result->candidate.dynamic_smem,
                        .cluster = prepared->clustered ? dim3_of(inputs->cluster) : (lca_dim3){0},
                        .cooperative = (inputs->problem.flags & LCA_COOPERATIVE) != 0,
                        .blocks_per_sm = result->candidate.blocks_per_sm,
                        .resident_blocks = result->candidate.resident_blocks,
                        .sm_count = inputs->device.sm_count,
                        .basis = result->basis,
                        .trial_ = result->trial};
}

/* A library that is loaded where another was has the same addresses, but a table with no stamp. */
static uint32_t stamp_of(lca_live_api *api)
{
    static atomic_uint last_stamp;
    uint32_t stamp = __atomic_load_n(&api->stamp, __ATOMIC_RELAXED);
    if (!stamp) {
        stamp = ++last_stamp;
        __atomic_store_n(&api->stamp, stamp, __ATOMIC_RELAXED);
    }
    return stamp;
}

static lca_status enter(lca_live_api *api, const void *kernel, void *stream, lca_context *context)
{
    if (!kernel)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the kernel is NULL; pass the one that you will launch");
    lca_status status = lca_entry_load(api);
    return status == LCA_OK ? lca_context_enter(api, kernel, stream, context) : status;
}

static lca_status import_problem(lca_problem *ours, const lca_problem *theirs)
{
    if (theirs->struct_size != sizeof *ours)
        return LCA_IMPORT(lca_problem, ours, theirs);
    *ours = *theirs; /* A copy of a known size is much quicker. */
    return LCA_OK;
}

/* Sets no more of the call, which is large, than every call needs. After a success, leave
 * *context. */
static lca_status open_call(lca_call *call, lca_live_api *api, const void *kernel,
                            const lca_problem *problem, void *stream, lca_context *context)
{
    lca_status status = import_problem(&call->key.problem, problem);
    if (status == LCA_OK)
        status = enter(api, kernel, stream, context);
    if (status != LCA_OK)
        return status;
    call->api = api;
    call->stream = stream;
    call->complete = false;
    call->key.handle = kernel;
    call->key.context_id = context->id;
    call->key.stamp = stamp_of(api);
    call->key.revision = lca_shared.revision;
    return LCA_OK;
}

/* No release has a smaller lca_launch than this one. */
static void export_launch(lca_launch *theirs, const lca_launch *ours)
{
    uint32_t size = theirs->struct_size;
    struct CUstream_st *stream = theirs->stream;
    *theirs = *ours;
    if (size > sizeof *ours)
        memset(theirs + 1, 0, size - sizeof *ours);
    theirs->struct_size = size;
    theirs->stream = stream;
}

/* Not inlined, so that a repeated call does not pay for this one's stack. */
__attribute__((noinline)) static lca_status answer_afresh(lca_live_api *api, const void *kernel,
                                                          const lca_problem *problem,
                                                          lca_launch *launch, answerer *answer_with)
{
    lca_call call;
    lca_context context;
    lca_result result = {0};
    lca_status status = open_call(&call, api, kernel, problem, launch->stream, &context);
    if (status == LCA_OK) {
        status = lca_call_prepare(&call);
        if (status == LCA_OK)
            status = answer_with(&call, &result);
        lca_context_leave(&context);
    }
    if (status != LCA_OK) {
        export_launch(launch, &(lca_launch){0});
        return status;
    }
    lca_launch found = launch_of(&call.prepared, &result);
    if (result.basis != LCA_FROM_TRIAL && !call.key.problem.smem_callback)
        remember_call(&call, answer_with, &found);
    export_launch(launch, &found);
    return LCA_OK;
}

static lca_status serve(lca_live_api *api, const void *kernel, const lca_problem *problem,
                        lca_launch *launch, answerer *answer_with)
{
    if (!launch)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the lca_launch is NULL; pass the address of one");
    const recent_call *recent = recent_place(kernel);
    if (recent->answered_by != answer_with ||
        !is_same_call(&recent->key, api, kernel, problem, launch->stream) ||
        !still_runs(recent, api))
        return answer_afresh(api, kernel, problem, launch, answer_with);
    export_launch(launch, &recent->launch);
    return LCA_OK;
}

lca_status lca_live_advise(lca_live_api *api, const void *kernel, const lca_problem *problem,
                           lca_launch *launch)
{
    return serve(api, kernel, problem, launch, lca_advised_answer);
}

lca_status lca_live_tune_begin(lca_live_api *api, const void *kernel, const lca_problem *problem,
                               lca_launch *launch)
{
    return serve(api, kernel, problem, launch, lca_tuned_answer);
}

lca_status lca_tune_end(lca_launch *launch)
{
    if (!launch)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the lca_launch is NULL; pass the one that was launched");
    uint64_t ticket = launch->trial_;
    if (!ticket)
        return LCA_OK;
    launch->trial_ = 0;
    if (lca_stopwatch_works_in(launch->stream))
        return lca_cuda_status(NULL, lca_stopwatch_stop(ticket, launch->stream), "time the launch");
    lca_stopwatch_give_up(ticket);
    return LCA_OK;
}

lca_status lca_live_explain(lca_live_api *api, const void *kernel, const lca_problem *problem,
                            struct CUstream_st *stream, lca_advice **advice)
{
    if (!advice)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the advice is NULL; pass the address of a pointer");
    *advice = NULL;
    lca_call call;
    lca_context context;
    lca_status status = open_call(&call, api, kernel, problem, stream, &context);
    if (status != LCA_OK)
        return status;
    status = lca_call_complete(&call);
    lca_context_leave(&context);
    if (status != LCA_OK)
        return status;
    lca_inputs *inputs = &call.prepared.inputs;
    inputs->kernel.name = call.origin.name;
    return lca_advise(&inputs->device, &inputs->kernel, problem, LCA_MOST_TUNED, advice);
}

lca_status lca_live_set_traits(lca_live_api *api, const void *kernel, const lca_traits *traits)
{
    if (kernel && !traits) {
        lca_traits_forget(kernel);
        return LCA_OK;
    }
    lca_context context;
    lca_status status = enter(api, kernel, NULL, &context);
    if (status != LCA_OK)
        return status;
    lca_loaded loaded;
    const char *name = NULL;
    status = lca_loaded_find(api, kernel, &loaded, &name);
    lca_context_leave(&context);
    return status == LCA_OK ? lca_traits_keep(&loaded, traits) : status;
}
