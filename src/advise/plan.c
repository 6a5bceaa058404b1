#include "advise/plan.h"

#include "advise/ranking.h"
#include "gpu/violation.h"

lca_status lca_plan(const lca_inputs *inputs, size_t top, lca_candidate *candidates, size_t *count)
{
    lca_ranking ranking;
    lca_rank(inputs, &ranking);
    *count = lca_choose(&ranking, top, candidates);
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

lca_safety lca_launch_safety(const lca_inputs *inputs, const uint32_t block[3],
                             const uint32_t grid[3], const uint64_t size[3])
{
    (void)block, (void)grid, (void)size;
    return inputs->safety;
}

bool lca_allows_stride_blocks(const lca_inputs *inputs, uint32_t stride_blocks)
{
    return stride_blocks || inputs->problem.mapping != LCA_MAPPING_STRIDE;
}
