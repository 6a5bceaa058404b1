#include "model/sectors.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "gpu/warps.h"

/* Further apart than this, rows and planes are taken to begin on lines. */
enum { LONGEST_EXACT_STRIDE = 1 << 24 };

bool lca_pattern_of(const lca_inputs *inputs, const uint64_t extents[3], const lca_access *access,
                    lca_pattern *pattern)
{
    const float size[3] = {(float)extents[0], (float)extents[1], (float)extents[2]};
    lca_traits alone = *lca_inputs_traits(inputs);
    lca_workload workload;
    alone.accesses[0] = *access;
    alone.access_count = 1;
    lca_workload_of(&alone, inputs, size, (lca_assumption){.trips = 1}, &workload);

    *pattern = (lca_pattern){.width = access->width ? access->width : sizeof(float)};
    int64_t far = LONGEST_EXACT_STRIDE;
    for (int axis = 0; axis < 3; axis++) {
        float settled = workload.streams[0].stride[axis];
        if (access->stride[axis] == LCA_STRIDE_UNKNOWN)
            return false;
        bool is_parameter = access->stride[axis] == LCA_STRIDE_PARAMETER;
        pattern->is_far[axis] = is_parameter && settled >= (float)LONGEST_EXACT_STRIDE;
        if (pattern->is_far[axis])
            pattern->stride[axis] = far *= LCA_WARP;
        else
            pattern->stride[axis] = is_parameter ? (int64_t)settled : access->stride[axis];
    }
    return pattern->width <= LCA_SECTOR;
}

void lca_pattern_addresses(const lca_pattern *pattern, const uint32_t block[3],
                           int64_t address[LCA_WARP])
{
    for (uint32_t lane = 0; lane < LCA_WARP; lane++) {
        uint32_t place[3];
        lca_thread_place(block, lane, place);
        address[lane] = place[0] * pattern->stride[0] + place[1] * pattern->stride[1] +
                        place[2] * pattern->stride[2];
    }
}

static int by_value(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static lca_run_list runs_of(const int64_t *sorted, uint32_t count, uint32_t width, int64_t granule)
{
    lca_run_list runs = {0};
    for (uint32_t i = 0; i < count; i++) {
        lca_run run = {lca_granule_of(sorted[i], granule),
                       lca_granule_of(sorted[i] + width - 1, granule)};
        if (runs.count && run.first <= runs.items[runs.count - 1].last + 1)
            runs.items[runs.count - 1].last = run.last;
        else
            runs.items[runs.count++] = run;
    }
    for (uint32_t i = 0; i < runs.count; i++)
        runs.total += (uint32_t)(runs.items[i].last - runs.items[i].first + 1);
    return runs;
}

void lca_touched_by_warp(uint32_t width, const int64_t address[LCA_WARP], const uint32_t block[3],
                         const uint32_t inside[3], lca_touched *touched)
{
    int64_t sorted[LCA_WARP];
    uint32_t count = 0;
    *touched = (lca_touched){.width = width};
    for (uint32_t lane = 0; lane < lca_least(lca_volume(block), LCA_WARP); lane++) {
        uint32_t place[3];
        lca_thread_place(block, lane, place);
        if (place[0] >= inside[0] || place[1] >= inside[1] || place[2] >= inside[2])
            continue;
        touched->lanes |= 1U << lane;
        sorted[count++] = touched->address[lane] = address[lane];
    }
    qsort(sorted, count, sizeof *sorted, by_value);
    touched->bytes = runs_of(sorted, count, width, 1);
    touched->sectors = runs_of(sorted, count, width, LCA_SECTOR);
    touched->lines = runs_of(sorted, count, width, LCA_LINE);
}
