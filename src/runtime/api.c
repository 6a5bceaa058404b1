/* The functions behind <lcadvise/cuda.h> and <lcadvise/driver.h>, and those that need neither. */
#include "base/digest.h"
#include "base/sized.h"
#include "runtime/confirm.h"
#include "runtime/shared.h"
#include "runtime/stopwatch.h"
#include "runtime/table.h"
#include "runtime/tuner.h"

typedef lca_status answerer(lca_call *call, lca_result *result);

/* ---- Structs of any release. Copies of a size that is known here are much quicker. ---- */

enum {
    FIRST_PROBLEM_SIZE = offsetof(lca_problem, per_thread),
    FIRST_LAUNCH_SIZE = offsetof(lca_launch, safety)
};

/* Points *problem at `room` unless it is of this release. */
static inline lca_status import_problem(const lca_problem **problem, lca_problem *room)
{
    const lca_problem *theirs = *problem;
    if (theirs && theirs->struct_size == sizeof *room)
        return LCA_OK;
    *problem = room;
    if (!theirs || theirs->struct_size != FIRST_PROBLEM_SIZE)
        return LCA_IMPORT(lca_problem, room, theirs);
    memcpy(room, theirs, FIRST_PROBLEM_SIZE);
    memset((char *)room + FIRST_PROBLEM_SIZE, 0, sizeof *room - FIRST_PROBLEM_SIZE);
    room->struct_size = sizeof *room;
    return LCA_OK;
}

static lca_status check_launch(const lca_launch *launch)
{
    if (!launch)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the lca_launch is NULL; pass the address of one");
    if (launch->struct_size < FIRST_LAUNCH_SIZE || launch->struct_size > LCA_LARGEST_STRUCT)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "the lca_launch has a struct_size of %u; set it to the struct's size",
                        (unsigned)launch->struct_size);
    return LCA_OK;
}

static inline void export_launch(lca_launch *theirs, const lca_launch *ours)
{
    uint32_t size = theirs->struct_size;
    struct CUstream_st *stream = theirs->stream;
    if (size < sizeof *ours)
        memcpy(theirs, ours, FIRST_LAUNCH_SIZE);
    else
        *theirs = *ours;
    if (size > sizeof *ours)
        memset(theirs + 1, 0, size - sizeof *ours);
    theirs->struct_size = size;
    theirs->stream = stream;
}

/* ---- A thread's last few kernels, since most apps repeat a call, or change only an amount ---- */

typedef struct recent_call {
    lca_call_key key;      /* With a NULL handle while `prepared` is not sound. */
    answerer *answered_by; /* NULL if `launch` may not be given again. */
    uint64_t size[3];
    uint64_t dynamic_smem;
    lca_launch launch;
    lca_prepared prepared;
} recent_call;

static recent_call *recent_place(const void *kernel)
{
    static _Thread_local recent_call recent[8];
    return &recent[lca_digest_word(0, (uintptr_t)kernel) % LCA_COUNT(recent)];
}

static inline bool same_words(const void *a, const void *b, size_t start, size_t end)
{
    uint64_t difference = 0;
#pragma GCC unroll 16
    for (size_t i = start / 8; i < end / 8; i++)
        difference |= lca_word_at(a, i) ^ lca_word_at(b, i);
    return !difference;
}

static inline bool same_but_for_amounts(const lca_problem *a, const lca_problem *b)
{
    return same_words(a, b, 0, offsetof(lca_problem, size)) &&
           same_words(a, b, offsetof(lca_problem, block), offsetof(lca_problem, dynamic_smem)) &&
           same_words(a, b, offsetof(lca_problem, smem_per_thread), sizeof *a);
}

/* Sets *context if so. */
static inline bool is_prepared(const recent_call *recent, lca_live_api *api, const void *kernel,
                               const lca_problem *problem, void *stream, lca_context *context)
{
    const lca_call_key *key = &recent->key;
    return kernel && key->handle == kernel && key->revision == lca_shared.revision &&
           key->stamp == __atomic_load_n(&api->stamp, __ATOMIC_RELAXED) &&
           same_but_for_amounts(&key->problem, problem) && lca_context_find(stream, context) &&
           context->id == key->context_id && lca_loaded_is_current(api, &recent->prepared.loaded);
}

static inline bool is_answered(const recent_call *recent, const lca_problem *problem,
                               answerer *answer_with)
{
    const lca_launch *launch = &recent->launch;
    uint32_t cluster_blocks = launch->cluster.x * launch->cluster.y * launch->cluster.z;
    return recent->answered_by == answer_with && recent->dynamic_smem == problem->dynamic_smem &&
           same_words(recent->size, problem->size, 0, sizeof recent->size) &&
           lca_loaded_allows(&recent->prepared.loaded, launch->dynamic_smem, cluster_blocks);
}

/* ---- Serving one call ---- */

static lca_dim3 dim3_of(const uint32_t sides[3])
{
    return (lca_dim3){sides[0], sides[1], sides[2]};
}

static lca_launch launch_of(const lca_prepared *prepared, const lca_result *result)
{
    const lca_inputs *inputs = &prepared->inputs;
    const lca_candidate *candidate = &result->candidate;
    return (lca_launch){.empty = result->grid[0] == 0,
                        .grid = dim3_of(result->grid),
                        .block = dim3_of(candidate->block),
                        .dynamic_smem = candidate->dynamic_smem,
                        .cluster = prepared->clustered ? dim3_of(inputs->cluster) : (lca_dim3){0},
                        .cooperative = (inputs->problem.flags & LCA_COOPERATIVE) != 0,
                        .blocks_per_sm = candidate->blocks_per_sm,
                        .resident_blocks = candidate->resident_blocks,
                        .sm_count = inputs->device.sm_count,
                        .basis = result->basis,
                        .trial_ = result->trial,
                        .safety = result->safety};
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

/* Sets no more of the call, which is large, than every call needs. */
static inline void start_call(lca_call *call, lca_live_api *api, const lca_problem *problem,
                              void *stream, recent_call *place)
{
    call->api = api;
    call->stream = stream;
    call->problem = problem;
    call->key = &place->key;
    call->prepared = &place->prepared;
    call->complete = false;
}

/* After a success, leave the call's context. */
static lca_status open_call(lca_call *call, const void *kernel, lca_call_key *key)
{
    lca_status status = enter(call->api, kernel, call->stream, &call->context);
    if (status != LCA_OK)
        return status;
    *key = (lca_call_key){kernel, call->context.id, stamp_of(call->api), lca_shared.revision,
                          *call->problem};
    memset(key->problem.size, 0, sizeof key->problem.size);
    key->problem.dynamic_smem = 0;
    return LCA_OK;
}

/* `found` is the stream's context if `recent` is prepared for this call, and otherwise NULL.
 * Not inlined, so that a repeated call does not pay for this one's stack. */
__attribute__((noinline)) static lca_status answer(lca_live_api *api, const void *kernel,
                                                   const lca_problem *problem, void *stream,
                                                   answerer *answer_with, recent_call *recent,
                                                   const lca_context *found)
{
    lca_call call;
    lca_result result = {0};
    start_call(&call, api, problem, stream, recent);
    if (found) {
        call.context = *found;
        lca_call_resize(&call);
    }
    lca_status status =
        found ? lca_context_push(api, &call.context) : open_call(&call, kernel, &recent->key);
    if (status != LCA_OK)
        return status;
    status = found ? LCA_OK : lca_call_prepare(&call);
    if (status == LCA_OK)
        status = answer_with(&call, &result);
    lca_context_leave(&call.context);
    if (status != LCA_OK)
        return status;
    lca_prepared_detach(call.prepared);
    recent->launch = launch_of(call.prepared, &result);
    recent->answered_by =
        result.basis == LCA_FROM_TRIAL || problem->smem_callback ? NULL : answer_with;
    memcpy(recent->size, problem->size, sizeof recent->size);
    recent->dynamic_smem = problem->dynamic_smem;
    return LCA_OK;
}

static lca_status serve(lca_live_api *api, const void *kernel, const lca_problem *problem,
                        lca_launch *launch, answerer *answer_with)
{
    lca_status status = check_launch(launch);
    if (status != LCA_OK)
        return status;
    recent_call *recent = recent_place(kernel);
    lca_problem room;
    lca_context context;
    status = import_problem(&problem, &room);
    if (status == LCA_OK) {
        bool prepared = is_prepared(recent, api, kernel, problem, launch->stream, &context);
        if (!prepared || !is_answered(recent, problem, answer_with))
            status = answer(api, kernel, problem, launch->stream, answer_with, recent,
                            prepared ? &context : NULL);
    }
    if (status != LCA_OK) {
        recent->key.handle = NULL;
        recent->launch = (lca_launch){0};
    }
    export_launch(launch, &recent->launch);
    return status;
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
    recent_call place;
    lca_problem room;
    lca_status status = import_problem(&problem, &room);
    start_call(&call, api, problem, stream, &place);
    if (status == LCA_OK)
        status = open_call(&call, kernel, &place.key);
    if (status != LCA_OK)
        return status;
    status = lca_call_complete(&call);
    lca_context_leave(&call.context);
    if (status != LCA_OK)
        return status;
    const lca_inputs *inputs = &place.prepared.inputs;
    call.kernel.name = call.origin.name;
    call.kernel.traits = inputs->kernel.traits;
    return lca_advise_code(&inputs->device, &call.kernel, inputs->code, problem, LCA_MOST_TUNED,
                           advice);
}

lca_status lca_live_launched(lca_live_api *api, int error)
{
    return lca_cuda_status(api, error, "launch the kernel");
}

/* ---- Code that the app hands over ---- */

static lca_status find_loaded(lca_live_api *api, const void *kernel, lca_loaded *loaded,
                              const char **name)
{
    lca_context context;
    lca_status status = enter(api, kernel, NULL, &context);
    if (status != LCA_OK)
        return status;
    status = lca_loaded_find(api, kernel, loaded, name);
    lca_context_leave(&context);
    return status;
}

lca_status lca_live_set_traits(lca_live_api *api, const void *kernel, const lca_traits *traits)
{
    if (kernel && !traits) {
        lca_forget_code(kernel);
        return LCA_OK;
    }
    lca_loaded loaded;
    const char *name = NULL;
    lca_status status = find_loaded(api, kernel, &loaded, &name);
    return status == LCA_OK ? lca_keep_traits(&loaded, traits) : status;
}

lca_status lca_live_set_ptx(lca_live_api *api, const void *kernel, const void *ptx, size_t length)
{
    if (!ptx)
        return lca_live_set_traits(api, kernel, NULL);
    lca_loaded loaded;
    const char *name = NULL;
    lca_status status = find_loaded(api, kernel, &loaded, &name);
    return status == LCA_OK ? lca_keep_ptx(&loaded, name, ptx, length) : status;
}

/* ---- For languages that cannot use inline functions ---- */

/* A struct too small to hold the stream is left for check_launch() to refuse. */
static lca_launch *on_stream(struct CUstream_st *stream, lca_launch *launch)
{
    if (launch && launch->struct_size >= FIRST_LAUNCH_SIZE)
        launch->stream = stream;
    return launch;
}

lca_status lca_function_advise(const void *function, const lca_problem *problem,
                               struct CUstream_st *stream, lca_launch *launch)
{
    return lca_live_advise(&lca_loaded_driver, function, problem, on_stream(stream, launch));
}

lca_status lca_function_tune_begin(const void *function, const lca_problem *problem,
                                   struct CUstream_st *stream, lca_launch *launch)
{
    return lca_live_tune_begin(&lca_loaded_driver, function, problem, on_stream(stream, launch));
}

lca_status lca_function_explain(const void *function, const lca_problem *problem,
                                struct CUstream_st *stream, lca_advice **advice)
{
    return lca_live_explain(&lca_loaded_driver, function, problem, stream, advice);
}

lca_status lca_function_set_ptx(const void *function, const void *ptx, size_t length)
{
    return lca_live_set_ptx(&lca_loaded_driver, function, ptx, length);
}
