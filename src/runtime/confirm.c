#include "runtime/confirm.h"

#include <stdio.h>

#include "advise/ranking.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "runtime/table.h"

/* ---- How many blocks CUDA says will fit ---- */

typedef struct fit_key {
    uint64_t kernel_id;
    uint32_t threads;
    uint32_t dynamic_smem;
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
    const lca_prepared *prepared = &call->prepared;
    lca_status status = lca_call_allow(call, candidate);
    if (status != LCA_OK)
        return status;
    int blocks = 0;
    int error = lca_loaded_count_blocks(call->api, &prepared->loaded, key->threads,
                                        candidate->dynamic_smem, &blocks);
    *result = (fit){(uint32_t)blocks, (uint32_t)blocks * prepared->inputs.device.sm_count};
    if (!error && blocks && prepared->clustered) {
        int clusters = 0;
        error =
            lca_loaded_count_clusters(&prepared->loaded, candidate->block, candidate->dynamic_smem,
                                      prepared->inputs.cluster, &clusters);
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
    const lca_prepared *prepared = &call->prepared;
    fit_key key = {prepared->kernel_id, (uint32_t)lca_volume(candidate->block),
                   candidate->dynamic_smem,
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

static lca_status try_candidates(search *state, size_t top)
{
    lca_candidate planned[LCA_MOST_TUNED];
    size_t count = 0;
    lca_status status = lca_plan(&state->inputs, top, planned, &count);
    state->largest_refused = 0;
    for (size_t i = 0; status == LCA_OK && i < count && state->count < state->wanted; i++) {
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

lca_status lca_confirmed_candidates(lca_call *call, size_t wanted, lca_candidate *candidates,
                                    size_t *count)
{
    lca_status status = lca_call_complete(call);
    if (status != LCA_OK)
        return status;
    search state = {call, call->prepared.inputs, wanted, 0, candidates, 0, ""};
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

bool lca_confirmed_block(const lca_call *call, const uint32_t block[3], uint32_t stride_blocks,
                         lca_candidate *candidate)
{
    const lca_inputs *inputs = &call->prepared.inputs;
    if (!lca_candidate_of(inputs, block, candidate) || correct(call, candidate) != LCA_OK)
        return false;
    candidate->stride_blocks = stride_blocks;
    return (stride_blocks || inputs->problem.mapping != LCA_MAPPING_STRIDE) &&
           can_run(inputs, candidate);
}

/* ---- Advice ---- */

typedef struct class_key {
    uint64_t prepared_id;
    uint64_t size[3];
} class_key;

LCA_TABLE(advised, class_key, lca_candidate, 32768);

lca_status lca_advised_answer(lca_call *call, lca_result *result)
{
    const lca_prepared *prepared = &call->prepared;
    class_key key = {.prepared_id = prepared->id};
    lca_size_class(&prepared->inputs, key.size);
    if (!lca_table_get(&advised, &key, &result->candidate) || !lca_call_fits(call, result)) {
        const uint64_t *size = prepared->inputs.problem.size;
        size_t count = 0;
        lca_status status = lca_confirmed_candidates(call, 1, &result->candidate, &count);
        if (status == LCA_OK)
            status = lca_candidate_grid(&prepared->inputs, &result->candidate, size, result->grid);
        if (status != LCA_OK)
            return status;
        key.prepared_id = prepared->id;
        lca_table_put(&advised, &key, &result->candidate);
    }
    result->basis = prepared->has_traits ? LCA_FROM_CODE : LCA_FROM_SIZES;
    return lca_call_allow(call, &result->candidate);
}
