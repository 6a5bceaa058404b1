#include "runtime/confirm.h"

#include <stdio.h>

#include "advise/candidates.h"
#include "advise/classes.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "runtime/table.h"

/* Every GPU grants shared memory in multiples of this. */
enum { SMEM_UNIT = 128 };

/* ---- How many blocks CUDA says will fit ---- */

typedef struct fit_key {
    uint64_t kernel_id;
    uint32_t threads;
    uint32_t smem_units;
    uint64_t cluster; /* Its blocks, or 0. */
} fit_key;

typedef struct fit {
    uint32_t blocks_per_sm;
    uint32_t resident_blocks;
} fit;

LCA_TABLE(fits, fit_key, fit, 8192);

static lca_status ask_cuda(const lca_call *call, const lca_candidate *candidate, const fit_key *key,
                           fit *result)
{
    const lca_prepared *prepared = call->prepared;
    lca_status status = lca_call_allow(call, candidate);
    if (status != LCA_OK)
        return status;
    int blocks = 0;
    int error = lca_loaded_count_blocks(call->api, &prepared->loaded, key->threads,
                                        candidate->dynamic_smem, &blocks);
    *result = (fit){(uint32_t)blocks, (uint32_t)blocks * prepared->inputs.device.sm_count};
    if (!error && blocks && prepared->clustered) {
        int clusters = 0;
        error = lca_loaded_count_clusters(&prepared->loaded, candidate->block,
                                          candidate->dynamic_smem, prepared->inputs.cluster,
                                          call->context.green ? call->stream : NULL, &clusters);
        result->resident_blocks = (uint32_t)clusters * (uint32_t)key->cluster;
    }
    if (error == LCA_CU_INVALID_CLUSTER_SIZE)
        return LCA_FAIL(LCA_ERR_LAUNCH,
                        "CUDA refuses this kernel clusters of %u blocks; use a smaller cluster, or "
                        "raise the third number in its __launch_bounds__",
                        (unsigned)key->cluster);
    return lca_cuda_status(call->api, error, "confirm the launch");
}

static lca_status correct(const lca_call *call, lca_candidate *candidate)
{
    const lca_prepared *prepared = call->prepared;
    uint64_t smem = prepared->inputs.kernel.static_smem + candidate->dynamic_smem;
    fit_key key = {prepared->kernel_id, (uint32_t)lca_volume(candidate->block),
                   (uint32_t)lca_divide_up(smem, SMEM_UNIT),
                   prepared->clustered ? lca_volume(prepared->inputs.cluster) : 0};
    fit found;
    if (!lca_table_get(&fits, &key, &found)) {
        lca_status status = ask_cuda(call, candidate, &key, &found);
        if (status != LCA_OK)
            return status;
        lca_table_put(&fits, &key, &found);
    }
    /* A grid-stride loop that was given whole waves keeps them. */
    if (candidate->resident_blocks && candidate->stride_blocks % candidate->resident_blocks == 0) {
        uint64_t waves = candidate->stride_blocks / candidate->resident_blocks;
        candidate->stride_blocks = (uint32_t)lca_capped(waves * found.resident_blocks,
                                                        prepared->inputs.device.max_grid[0]);
    }
    candidate->blocks_per_sm = found.blocks_per_sm;
    candidate->resident_blocks = found.resident_blocks;
    return LCA_OK;
}

/* ---- Falling back until it agrees ---- */

typedef struct search {
    const lca_call *call;
    lca_inputs inputs;
    size_t wanted;
    size_t count;
    lca_candidate *candidates;
    uint32_t largest_refused; /* Threads, in the last round. */
    char first_refusal[512];
} search;

static bool can_run(const lca_inputs *inputs, const lca_candidate *candidate)
{
    uint32_t grid[3];
    if (candidate->resident_blocks)
        return lca_candidate_grid(inputs, candidate, inputs->problem.size, grid) == LCA_OK;
    lca_set_error("CUDA finds no room on %s for %s of %u threads with %u bytes of dynamic "
                  "shared memory; ask for less",
                  inputs->device.name,
                  candidate->blocks_per_sm ? "one cluster of blocks" : "one block",
                  (unsigned)lca_volume(candidate->block), candidate->dynamic_smem);
    return false;
}

/* What a candidate that was planned for `smem` has beyond the call's own needs. */
static uint32_t spare_smem(const lca_call *call, uint64_t smem)
{
    return (uint32_t)(smem - call->problem->dynamic_smem);
}

static lca_status try_candidates(search *state, size_t top)
{
    lca_candidate planned[LCA_MOST_TUNED];
    size_t count = 0;
    lca_status status = lca_plan(&state->inputs, top, planned, &count);
    state->largest_refused = 0;
    for (size_t i = 0; status == LCA_OK && i < count && state->count < state->wanted; i++) {
        planned[i].dynamic_smem -= spare_smem(state->call, state->inputs.problem.dynamic_smem);
        status = correct(state->call, &planned[i]);
        if (status != LCA_OK)
            break;
        if (can_run(&state->inputs, &planned[i])) {
            state->candidates[state->count++] = planned[i];
            continue;
        }
        state->largest_refused =
            (uint32_t)lca_most(state->largest_refused, lca_volume(planned[i].block));
        if (!state->first_refusal[0])
            snprintf(state->first_refusal, sizeof state->first_refusal, "%s", lca_error());
    }
    return status;
}

/* Ranks as if the problem's dynamic_smem were `smem`, which is no less. */
static lca_status confirm_with(lca_call *call, uint64_t smem, size_t wanted,
                               lca_candidate *candidates, size_t *count)
{
    lca_status status = lca_call_complete(call);
    if (status != LCA_OK)
        return status;
    search state = {call, call->prepared->inputs, wanted, 0, candidates, 0, ""};
    state.inputs.problem.dynamic_smem = smem;
    status = try_candidates(&state, wanted);
    if (status == LCA_OK && !state.count && wanted < LCA_MOST_TUNED)
        status = try_candidates(&state, LCA_MOST_TUNED);
    while (status == LCA_OK && !state.count && state.largest_refused > LCA_WARP) {
        state.inputs.problem.max_block_threads = (state.largest_refused - 1) / LCA_WARP * LCA_WARP;
        status = try_candidates(&state, LCA_MOST_TUNED);
    }
    *count = state.count;
    /* The limit that the search set itself is not what to tell the caller about. */
    if (!state.count && state.first_refusal[0] && (status == LCA_OK || status == LCA_ERR_LAUNCH))
        return LCA_FAIL(LCA_ERR_LAUNCH, "%s", state.first_refusal);
    return status;
}

lca_status lca_confirmed_candidates(lca_call *call, size_t wanted, lca_candidate *candidates,
                                    size_t *count)
{
    return confirm_with(call, call->problem->dynamic_smem, wanted, candidates, count);
}

bool lca_confirmed_block(const lca_call *call, const uint32_t block[3], uint32_t stride_blocks,
                         lca_candidate *candidate)
{
    const lca_inputs *inputs = &call->prepared->inputs;
    if (!lca_candidate_of(inputs, block, candidate) || correct(call, candidate) != LCA_OK)
        return false;
    candidate->stride_blocks = stride_blocks;
    return lca_allows_stride_blocks(inputs, stride_blocks) && can_run(inputs, candidate);
}

/* ---- Advice ---- */

typedef struct class_key {
    uint64_t prepared_id;
    uint64_t size[3];
    uint64_t smem;
} class_key;

typedef struct class_advice {
    lca_candidate candidate;
    uint64_t suits_class; /* As lca_suits_class() says. */
} class_advice;

LCA_TABLE(advised, class_key, class_advice, 32768);

/* The largest dynamic_smem that shares a ranking with the problem's. It is within an eighth, or
 * 512 bytes, and lets as many blocks onto an SM. */
static uint64_t smem_class(const lca_inputs *inputs)
{
    const lca_problem *problem = &inputs->problem;
    const lca_device *device = &inputs->device;
    uint64_t asked = problem->dynamic_smem;
    uint64_t fixed = inputs->kernel.static_smem + device->smem_reserved_per_block;
    if (!asked || asked > device->smem_per_block_optin)
        return asked;
    uint64_t granted = lca_round_up(fixed + asked, SMEM_UNIT);
    /* With these, where an SM loses a block depends on more than the fixed part. */
    if (problem->smem_per_thread || problem->smem_callback || (problem->flags & LCA_TEXTBOOK) ||
        (inputs->kernel.flags & LCA_KERNEL_CARVEOUT) || granted > device->smem_per_sm)
        return granted - fixed;
    uint32_t unit = (uint32_t)lca_most(device->smem_alloc_unit, SMEM_UNIT);
    uint32_t blocks = device->smem_per_sm / (uint32_t)lca_round_up(granted, unit);
    uint64_t most = lca_most(device->smem_per_sm / lca_most(blocks, 1) / unit * unit, granted);
    uint64_t step = (uint64_t)1 << (60 - __builtin_clzll(asked | 4096));
    return lca_least(lca_round_up(asked, step), most - fixed);
}

/* Turns the advice for a class into that for the call. */
static inline bool narrow(const lca_call *call, uint64_t smem, const class_advice *advice,
                          lca_result *result)
{
    const lca_inputs *inputs = &call->prepared->inputs;
    lca_candidate *candidate = &result->candidate;
    *candidate = advice->candidate;
    if (smem) {
        candidate->dynamic_smem -= spare_smem(call, smem);
        if (correct(call, candidate) != LCA_OK)
            return false;
    }
    if (!advice->suits_class || candidate->resident_blocks != advice->candidate.resident_blocks)
        return lca_call_fits(call, result);
    lca_plain_grid(inputs, candidate, result->grid);
    result->safety = inputs->safety;
    return true;
}

/* For all that is not of a known class with no exact cover. */
__attribute__((noinline)) static lca_status answer_slowly(lca_call *call, uint64_t smem,
                                                          lca_result *result)
{
    const lca_prepared *prepared = call->prepared;
    const lca_inputs *inputs = &prepared->inputs;
    class_key key = {.prepared_id = prepared->id, .smem = smem};
    class_advice advice;
    lca_size_class(inputs, key.size);
    if (lca_table_get(&advised, &key, &advice)) {
        advice.suits_class = false;
        if (narrow(call, smem, &advice, result))
            return LCA_OK;
    }
    size_t count = 0;
    lca_status status = confirm_with(call, smem, 1, &result->candidate, &count);
    if (status != LCA_OK)
        return status;
    advice.candidate = result->candidate;
    advice.suits_class =
        !inputs->problem.smem_callback && lca_suits_class(inputs, &advice.candidate);
    advice.candidate.dynamic_smem += spare_smem(call, smem);
    key.prepared_id = prepared->id;
    lca_size_class(inputs, key.size);
    lca_table_put(&advised, &key, &advice);
    return lca_call_fits(call, result)
               ? LCA_OK
               : LCA_FAIL(LCA_ERR_LAUNCH, "the problem's smem_callback gave two answers for one "
                                          "block; make it give one");
}

static inline lca_status answer_from_class(lca_call *call, uint64_t smem, lca_result *result)
{
    class_key key = {.prepared_id = call->prepared->id, .smem = smem};
    class_advice advice;
    lca_rounded_size(&call->prepared->inputs.problem, key.size);
    return lca_table_get(&advised, &key, &advice) && advice.suits_class &&
                   narrow(call, smem, &advice, result)
               ? LCA_OK
               : answer_slowly(call, smem, result);
}

lca_status lca_advised_answer(lca_call *call, lca_result *result)
{
    uint64_t smem = smem_class(&call->prepared->inputs);
    lca_status status = answer_from_class(call, smem, result);
    /* At the edge of a limit, the call's own amount may fit where its class does not. */
    if (status == LCA_ERR_LAUNCH && smem != call->problem->dynamic_smem)
        status = answer_slowly(call, call->problem->dynamic_smem, result);
    result->basis = call->prepared->has_traits ? LCA_FROM_CODE : LCA_FROM_SIZES;
    return status == LCA_OK ? lca_call_allow(call, &result->candidate) : status;
}
