#include "advise/plan.h"

#include "advise/ranking.h"
#include "gpu/violation.h"

static bool is_proved(const lca_inputs *inputs, const lca_candidate *candidate)
{
    const uint64_t *size = inputs->problem.size;
    uint32_t grid[3];
    return inputs->safety == LCA_SAFETY_PROVED &&
           !lca_fit_grid(inputs, candidate, size, grid).rule &&
           lca_launch_safety(inputs, candidate->block, grid, size) == LCA_SAFETY_PROVED;
}

lca_status lca_plan(const lca_inputs *inputs, size_t top, lca_candidate *candidates, size_t *count)
{
    lca_ranking ranking;
    lca_rank(inputs, &ranking);
    *count = lca_choose(&ranking, top, candidates);
    if (*count > 1 && is_proved(inputs, &candidates[0])) {
        size_t chosen = *count;
        *count = 1;
        for (size_t i = 1; i < chosen; i++)
            if (is_proved(inputs, &candidates[i]))
                candidates[(*count)++] = candidates[i];
    }
    if (!ranking.list.count)
        return lca_refuse(inputs, ranking.list.block, ranking.list.violation);
    return LCA_OK;
}

lca_status lca_candidate_grid(const lca_inputs *inputs, const lca_candidate *candidate,
                              const uint64_t size[3], uint32_t grid[3])
{
    lca_violation violation = lca_fit_grid(inputs, candidate, size, grid);
    return violation.rule ? lca_refuse(inputs, candidate->block, violation) : LCA_OK;
}

bool lca_allows_stride_blocks(const lca_inputs *inputs, uint32_t stride_blocks)
{
    /* lca_grid_of() keeps any count to what the code needs. */
    return stride_blocks || inputs->problem.mapping != LCA_MAPPING_STRIDE;
}
