#include "teach/curve.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/error.h"

/* Stairs narrower than this part of the axis, which no picture could show, are merged. */
enum { MOST_STAIRS = 2048 };
enum { WARP = 32 };

typedef struct tracer {
    const lca_advice *advice;
    lca_resource resource;
    lca_kernel kernel;
    lca_problem problem;
    uint32_t slice; /* Threads for each step along x, where the block keeps its y and z. */
    uint32_t grain; /* Whole warps, unless the curve must pass through a block that is not. */
} tracer;

static void start(tracer *trace, bool textbook)
{
    const lca_choice *choice = trace->advice->choices[0];
    lca_problem *problem = &trace->problem;
    problem->flags = textbook ? problem->flags | LCA_TEXTBOOK : problem->flags & ~LCA_TEXTBOOK;
    memcpy(problem->block, choice->block, sizeof problem->block);
    memset(problem->grid, 0, sizeof problem->grid);
    trace->slice = 1;
    trace->grain = lca_volume(choice->block) % WARP ? 1 : WARP;
    if (trace->resource == LCA_SMEM) {
        trace->kernel.static_smem = problem->smem_per_thread = problem->halo = 0;
        problem->smem_callback = NULL;
    } else if (trace->resource == LCA_THREADS && problem->halo) {
        /* With a halo the shape decides the bytes, so the curve must pass through this shape. */
        trace->slice = lca_most(choice->block[1] * choice->block[2], 1);
    } else if (trace->resource == LCA_THREADS) {
        problem->block[1] = problem->block[2] = 1;
    }
}

uint64_t lca_resource_limit(const lca_device *device, lca_resource resource)
{
    static const uint64_t usual[] = {[LCA_THREADS] = 1024, [LCA_REGS] = 255, [LCA_SMEM] = 49152};
    uint64_t smem = lca_most(device->smem_per_block_optin, device->smem_per_block);
    uint64_t limit = resource == LCA_THREADS ? device->max_threads_per_block
                     : resource == LCA_REGS  ? device->max_regs_per_thread
                     : smem                  ? smem
                                             : device->smem_per_sm;
    return limit && limit <= 64 * usual[resource] ? limit : usual[resource];
}

static void find_extent(const lca_advice *advice, lca_resource resource, lca_curve *curve)
{
    const lca_choice *choice = advice->choices[0];
    if (resource == LCA_THREADS)
        curve->current = lca_volume(choice->block);
    else if (resource == LCA_REGS)
        curve->current = advice->kernel->regs;
    else
        curve->current = lca_sum(advice->kernel->static_smem, choice->dynamic_smem);
    curve->end = lca_resource_limit(advice->device, resource);
    if (curve->current > curve->end)
        curve->end =
            curve->current < 2 * curve->end ? curve->current + curve->current / 16 : 2 * curve->end;
}

static lca_status probe(tracer *trace, uint64_t value, lca_stair *stair)
{
    if (trace->resource == LCA_THREADS)
        trace->problem.block[0] = lca_divide_up(lca_round_up(value, trace->grain), trace->slice);
    else if (trace->resource == LCA_REGS)
        trace->kernel.regs = value;
    else
        trace->problem.dynamic_smem = value;
    lca_occupancy occupancy = LCA_OCCUPANCY_INIT;
    lca_status status =
        lca_occupancy_compute(trace->advice->device, &trace->kernel, &trace->problem, &occupancy);
    *stair = (lca_stair){value, occupancy.fraction, occupancy.blocks_per_sm,
                         occupancy.blocks_per_sm ? occupancy.limited_by : 0};
    return status;
}

static bool same_answer(const lca_stair *a, const lca_stair *b)
{
    return a->fraction == b->fraction && a->blocks_per_sm == b->blocks_per_sm &&
           a->limited_by == b->limited_by;
}

/* Each limit only tightens as a resource grows, so an answer that is left never comes back, and
 * the end of its run can be found by bisection. */
static lca_status find_stair(tracer *trace, uint64_t first, uint64_t end, lca_stair *stair)
{
    lca_status status = probe(trace, first, stair);
    for (uint64_t beyond = end + 1; status == LCA_OK && stair->last + 1 < beyond;) {
        lca_stair middle;
        status = probe(trace, stair->last + (beyond - stair->last) / 2, &middle);
        if (same_answer(stair, &middle))
            stair->last = middle.last;
        else
            beyond = middle.last;
    }
    return status;
}

lca_status lca_curve_trace(const lca_advice *advice, lca_resource resource, bool textbook,
                           lca_curve *curve)
{
    tracer trace = {advice, resource, *advice->kernel, *advice->problem, 1, 1};
    start(&trace, textbook);
    *curve = (lca_curve){.stairs = malloc(MOST_STAIRS * sizeof *curve->stairs)};
    if (!curve->stairs)
        return LCA_FAIL_MEMORY();
    find_extent(advice, resource, curve);
    uint64_t finest = curve->end / MOST_STAIRS + 1;
    for (uint64_t first = 1; first <= curve->end;) {
        lca_stair *stair = &curve->stairs[curve->count++];
        lca_status status = find_stair(&trace, first, curve->end, stair);
        if (status != LCA_OK)
            return status;
        first = lca_most(stair->last + 1, first + finest);
    }
    return LCA_OK;
}
