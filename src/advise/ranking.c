#include "advise/ranking.h"

#include <float.h>

#include "base/arithmetic.h"
#include "gpu/catalogue.h"

uint32_t lca_assumed_sm_count(const lca_device *device)
{
    return device->sm_count ? device->sm_count : lca_gpu_typical(device->cc)->sm_count;
}

/* The size to rank at: the class of the caller's, or else one that takes many waves. */
static void ranking_extents(const lca_inputs *inputs, uint32_t sm_count, uint64_t extents[3])
{
    uint64_t size[3];
    lca_size_class(inputs, size);
    lca_inputs_extents(inputs, size, extents);
    for (int axis = 0; axis < 3; axis++)
        extents[axis] = lca_most(extents[axis], 1);
    if (inputs->problem.dims)
        return;
    bool rows = inputs->problem.mapping == LCA_MAPPING_ROWS;
    uint32_t dims = rows ? 2 : inputs->block_dims;
    extents[0] = dims == 1 ? (uint64_t)sm_count << 15 : dims == 2 ? 3072 : 256;
    extents[1] = dims == 1 ? 1 : dims == 2 ? (uint64_t)sm_count * 24 : 192;
    extents[2] = dims < 3 ? 1 : (uint64_t)sm_count * 2;
}

/* How many times too large the grid is: 1 if it is legal, or wrong for every block alike. */
static float overflow_of(const lca_inputs *inputs, const lca_candidate *candidate,
                         const uint64_t extents[3], const uint64_t grid[3])
{
    lca_violation violation = lca_check_grid(inputs, candidate, extents, grid);
    if (violation.rule == LCA_RULE_CLUSTER_FITS)
        return FLT_MAX;
    bool is_of_size =
        violation.rule == LCA_RULE_GRID_SIDE || violation.rule == LCA_RULE_COOPERATIVE_GRID ||
        violation.rule == LCA_RULE_GRID_WITNESS || violation.rule == LCA_RULE_CODE_GRID;
    if (!is_of_size)
        return 1;
    if (violation.value < violation.limit)
        return (float)violation.limit / (float)violation.value;
    return (float)violation.value / (float)violation.limit * (1 + 2 * FLT_EPSILON);
}

void lca_rank(const lca_inputs *inputs, lca_ranking *ranking)
{
    lca_candidates *list = &ranking->list;

    uint32_t sm_count = lca_assumed_sm_count(&inputs->device);
    uint64_t extents[3];
    ranking_extents(inputs, sm_count, extents);
    lca_list_candidates(inputs, extents, sm_count, list);
    lca_model_init(&ranking->model, inputs, extents, sm_count);

    /* The class is a little larger than the size, so where no grid fits it the nearest may yet. */
    float least_overflow = FLT_MAX;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        lca_candidate candidate = list->candidates[i];
        uint64_t grid[3];
        lca_grid_of(inputs, &candidate, extents, grid);
        float overflow = overflow_of(inputs, &candidate, extents, grid);
        if (overflow > least_overflow)
            continue;
        if (overflow < least_overflow)
            kept = 0;
        least_overflow = overflow;

        list->candidates[kept++] = candidate;
    }
    list->count = kept;
    lca_model_time(&ranking->model, list->candidates, kept, 0, ranking->log_times);
    if (inputs->needs.one_launch && kept) {
        lca_candidate only;
        lca_choose(ranking, 1, &only);
        list->candidates[0] = only;
        list->count = 1;
    }
}
