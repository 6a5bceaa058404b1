#include "model/geometry.h"

#include "base/arithmetic.h"

static void read_candidates(const lca_model *model, const lca_candidate *candidates, size_t count,
                            lca_geometry *g)
{
    const lca_problem *problem = &model->inputs->problem;
    for (size_t lane = 0; lane < LCA_LANES; lane++) {
        const lca_candidate *candidate = &candidates[lca_least(lane, count - 1)];
        for (int axis = 0; axis < 3; axis++)
            g->side[axis][lane] = (float)candidate->block[axis];

        g->blocks_per_sm[lane] = (float)candidate->blocks_per_sm;
        g->smem[lane] = (float)candidate->dynamic_smem + (float)model->inputs->kernel.static_smem;
        g->blocks[lane] = problem->dims || candidate->stride_blocks
                              ? (float)candidate->stride_blocks
                              : (float)candidate->blocks_per_sm * model->machine.sms;
    }
}

void lca_geometry_of(const lca_model *model, const lca_candidate *candidates, size_t count,
                     lca_geometry *g)
{
    const lca_inputs *inputs = model->inputs;
    const lca_problem *problem = &inputs->problem;
    const float *size = model->size;
    read_candidates(model, candidates, count, g);
    g->dims = inputs->block_dims;
    g->threads = g->side[0] * g->side[1] * g->side[2];
    g->log_threads = lca_lanes_log2(g->threads);
    g->warps = lca_lanes_up(g->threads / (float)LCA_WARP);

    lca_lanes lanes_left = LANES((float)LCA_WARP);
    lca_lanes working_warps = LANES(1);
    lca_lanes cover = LANES(1);
    g->body_trips = g->heaviest = LANES(1);
    for (int axis = 0; axis < 3; axis++) {
        lca_lanes side = g->side[axis];
        lca_lanes span = inputs->tile[axis] ? LANES((float)inputs->tile[axis]) : side;
        lca_lanes warp_side = LEAST(side, lanes_left);
        lca_lanes warps_along = lca_lanes_up(size[axis] / warp_side);
        lca_lanes blocks_along = lca_lanes_up(size[axis] / span);
        lanes_left /= warp_side;
        g->warp[axis] = LEAST(warp_side, size[axis]);
        g->block[axis] = LEAST(side, size[axis]);
        g->body_trips *= span / side;
        g->heaviest *= blocks_along / MOST(warps_along * warp_side / span, 1);
        working_warps = LEAST(working_warps * warps_along, 1e18F);
        cover = LEAST(cover * blocks_along, 1e18F);
    }
    if (problem->grid[0] && (problem->dims || problem->mapping == LCA_MAPPING_STRIDE))
        g->blocks = LANES((float)lca_volume(problem->grid));
    else if (problem->mapping == LCA_MAPPING_ROWS)
        g->blocks = LANES(size[1]);
    else if (problem->mapping != LCA_MAPPING_STRIDE)
        g->blocks = problem->dims ? MOST(cover, g->blocks) : cover;
    if (problem->mapping == LCA_MAPPING_STRIDE || problem->mapping == LCA_MAPPING_ROWS) {
        lca_lanes team = problem->mapping == LCA_MAPPING_ROWS ? g->threads : g->threads * g->blocks;
        g->body_trips = lca_lanes_up(size[0] / team);
        /* Where a thread covers several elements, the grid's last blocks may have none. */
        g->heaviest = MOST(team / MOST(size[0], g->threads), 1);
    }
    g->body_warps = working_warps / g->blocks;
    g->on_busiest = lca_lanes_up(g->blocks / model->machine.sms);
    g->busy_sms = LEAST(g->blocks, model->machine.sms);
    g->log_busy_sms = lca_lanes_log2(g->busy_sms);
    g->resident = LEAST(g->blocks_per_sm, g->on_busiest);
}

/* A loop over a tile with a halo takes a further pass on each axis, with few lanes at work. */
static lca_runs tile_runs(const lca_geometry *g, float halo)
{
    lca_runs runs = {g->warps, LANES(1)};
    for (uint32_t axis = 0; axis < 3 && axis < g->dims; axis++) {
        lca_lanes cells = g->side[axis] + halo;
        runs.depth *= lca_lanes_up(cells / g->side[axis]);
        runs.warps *=
            lca_lanes_up(cells / g->warp[axis]) / lca_lanes_up(g->side[axis] / g->warp[axis]);
    }
    return runs;
}

lca_runs lca_scope_runs(const lca_geometry *g, const lca_workload *workload, int scope)
{
    float items = lca_maxf(workload->block_items, 1);
    switch (scope) {
    case LCA_PER_ELEMENT:
        return (lca_runs){g->body_warps, g->body_trips};
    case LCA_PER_BLOCK:
        return (lca_runs){lca_lanes_up(LANES(items / LCA_WARP)) / items,
                          lca_lanes_up(items / g->threads) / items};
    case LCA_PER_TILE:
        return (lca_runs){g->warps / g->threads, 1 / g->threads};
    case LCA_PER_HALVING:
        return (lca_runs){g->warps * g->log_threads, g->log_threads};
    case LCA_PER_TILE_CELL:
        return tile_runs(g, workload->halo);
    default:
        return (lca_runs){g->warps, LANES(1)};
    }
}

/* A run of bytes that starts anywhere straddles more granules than one that is aligned. */
static inline lca_lanes straddled(lca_lanes run, float alignment, float granule)
{
    if (alignment >= granule)
        return lca_lanes_up(run / granule);
    return MOST((run + granule - LEAST(alignment, run)) / granule, 1);
}

static inline lca_lanes granules(lca_lanes run, const lca_stream *stream, float granule)
{
    lca_lanes aligned = straddled(run, stream->alignment, granule);
    if (stream->misaligned == 0)
        return aligned;
    return aligned + stream->misaligned * (straddled(run, stream->width, granule) - aligned);
}

lca_footprint lca_footprint_of(const lca_stream *stream, const lca_lanes box[3])
{
    /* Bytes with no sector between them left out... */
    lca_lanes run = LANES(stream->width + stream->window);
    lca_lanes line_run = run; /* ...and with no line. */
    lca_lanes runs = LANES(1);
    lca_lanes rows = LANES(1);
    lca_lanes crossed = box[1] + (box[0] - 1) * stream->slant;
    const lca_lanes slanted[3] = {box[0] * box[1] / crossed, crossed, box[2]};
    box = stream->slant > 0 ? slanted : box;
    for (int i = 0; i < 3; i++) {
        float stride = stream->stride[stream->axes[i]];
        lca_lanes count = box[stream->axes[i]];
        lca_mask joins = stride <= MOST(run, (float)LCA_SECTOR);
        lca_mask shares_lines = stride <= MOST(line_run, LCA_LINE - 1.0F);
        run += WHERE(joins, (count - 1) * stride, 0);
        runs *= WHERE(joins, 1, count);
        line_run += WHERE(shares_lines, (count - 1) * stride, 0);
        rows *= WHERE(shares_lines, 1, count);
    }
    return (lca_footprint){runs * granules(run, stream, LCA_SECTOR),
                           rows * granules(line_run, stream, LCA_LINE), rows};
}
