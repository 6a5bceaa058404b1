#include "runtime/call.h"

#include "base/arithmetic.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/os.h"
#include "runtime/shared.h"
#include "runtime/table.h"

LCA_TABLE(prepared_kernels, lca_call_key, lca_prepared, 8192);

/* Saved tunings hold this digest, so it must stay as it is. */
uint64_t lca_call_kernel_digest(const lca_call *call, uint64_t extra)
{
    const lca_marks *marks = &call->prepared->loaded.marks;
    const lca_kernel *kernel = &call->kernel;
    const uint64_t facts[] = {marks->name_digest,
                              extra,
                              kernel->regs,
                              kernel->static_smem,
                              (uint64_t)marks->max_threads,
                              kernel->required_cluster[0],
                              kernel->required_cluster[1],
                              kernel->required_cluster[2],
                              kernel->flags & LCA_KERNEL_CARVEOUT ? kernel->carveout_percent + 1
                                                                  : 0};
    return lca_digest(0, facts, sizeof facts);
}

/* What the core cannot know from a compute capability and a kernel's resources. */
static lca_status check_launch_kind(lca_prepared *prepared, const lca_context_gpu *gpu)
{
    const lca_inputs *inputs = &prepared->inputs;
    if ((inputs->problem.flags & LCA_COOPERATIVE) && !gpu->cooperative)
        return LCA_FAIL(LCA_ERR_LAUNCH,
                        "%s cannot make cooperative launches with this driver; split the kernel at "
                        "its grid-wide sync",
                        gpu->device.name);
    bool needs_cluster = lca_loaded_needs_cluster(&prepared->loaded);
    if (needs_cluster && !inputs->problem.cluster && !inputs->kernel.required_cluster[0])
        return LCA_FAIL(LCA_ERR_LAUNCH, "the kernel must be launched in clusters, and leaves their "
                                        "size open; set the problem's cluster");
    prepared->clustered = needs_cluster || lca_volume(inputs->cluster) > 1;
    return LCA_OK;
}

static lca_status prepare(lca_call *call)
{
    lca_prepared *prepared = call->prepared;
    lca_known_code *known = &call->known;
    lca_context_gpu gpu;
    memset(prepared, 0, sizeof *prepared);
    lca_status status =
        lca_loaded_find(call->api, call->key->handle, &prepared->loaded, &call->origin.name);
    if (status == LCA_OK)
        status = lca_context_describe(call->api, &call->context, &gpu);
    if (status != LCA_OK)
        return status;
    lca_loaded_describe(&prepared->loaded, &gpu.device, &call->kernel, &call->origin);

    lca_whereabouts whereabouts = {0};
    if (call->origin.stub)
        whereabouts = lca_whereabouts_of(call->origin.stub, call->api);
    prepared->loaded.handle_is_safe = whereabouts.outlives_caller && lca_context_ids_last();
    status = lca_known_code_of(&prepared->loaded, &call->origin, whereabouts.unloads, known);
    if (status != LCA_OK)
        return status;
    prepared->has_traits = known->digest != 0;
    call->kernel.traits = known->only_traits ? &known->code.traits : NULL;
    const lca_code *code = known->digest && !known->only_traits ? &known->code : NULL;
    status =
        lca_inputs_with_code(&prepared->inputs, &gpu.device, &call->kernel, code, call->problem);
    return status == LCA_OK ? check_launch_kind(prepared, &gpu) : status;
}

static void remember_prepared(const lca_call *call)
{
    lca_prepared cached;
    /* Writing it again for each new size would make other threads miss it. */
    if (lca_table_get(&prepared_kernels, call->key, &cached) && cached.id == call->prepared->id)
        return;
    cached = *call->prepared;
    lca_prepared_detach(&cached);
    lca_table_put(&prepared_kernels, call->key, &cached);
}

lca_status lca_call_complete(lca_call *call)
{
    if (call->complete)
        return LCA_OK;
    /* Taken first, so that a drop meanwhile leaves what is stored out of date. */
    uint64_t epoch = lca_shared.epoch;
    lca_status status = prepare(call);
    if (status != LCA_OK)
        return status;
    lca_prepared *prepared = call->prepared;
    const lca_marks *marks = &prepared->loaded.marks;
    const uint64_t load[] = {lca_call_kernel_digest(call, call->known.digest), call->context.id,
                             epoch, (uintptr_t)marks->function, (uintptr_t)marks->module};
    prepared->kernel_id = lca_digest(0, load, sizeof load);
    prepared->id = lca_digest(prepared->kernel_id, &call->key->problem, sizeof(lca_problem));
    remember_prepared(call);
    call->complete = true;
    return LCA_OK;
}

lca_status lca_call_prepare(lca_call *call)
{
    if (!lca_table_get(&prepared_kernels, call->key, call->prepared) ||
        !lca_loaded_is_current(call->api, &call->prepared->loaded))
        return lca_call_complete(call);
    lca_call_resize(call);
    return LCA_OK;
}

bool lca_call_fits(const lca_call *call, lca_result *result)
{
    const lca_inputs *inputs = &call->prepared->inputs;
    const lca_candidate *candidate = &result->candidate;
    /* What a callback's context points at may have changed. */
    if (inputs->problem.smem_callback &&
        lca_inputs_dynamic_smem(inputs, candidate->block) != candidate->dynamic_smem)
        return false;
    if (lca_candidate_grid(inputs, candidate, inputs->problem.size, result->grid) != LCA_OK)
        return false;
    result->safety =
        lca_launch_safety(inputs, candidate->block, result->grid, inputs->problem.size);
    return true;
}

lca_status lca_call_allow(const lca_call *call, const lca_candidate *candidate)
{
    const lca_prepared *prepared = call->prepared;
    return lca_loaded_allow(call->api, &prepared->loaded, candidate->dynamic_smem,
                            lca_volume(prepared->inputs.cluster));
}
