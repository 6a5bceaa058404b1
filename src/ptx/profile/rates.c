/* How often code runs: its scope and trips, from the loops and guards around it. */
#include "ptx/profile/analysis.h"

/* Counts stay well within a float, whatever the nesting. */
#define LARGEST_COUNT 1e15

typedef struct nest {
    ptx_rate rate;
    double count;
    double of_block; /* A loop runs over this share of the block's threads; 0 if none does. */
} nest;

static lca_trips trips_of(ptx_analysis *analysis, ptx_value extent)
{
    if (!extent || extent->on.varies & ON_THREADS || extent->on.jumps & ON_BLOCKS)
        return LCA_TRIPS_DATA;
    extent = lca_value_without(analysis->pool, extent, 0);
    for (uint32_t axis = 0; axis < AXES; axis++)
        if (extent == analysis->extent[axis] && !is_number(extent))
            return LCA_TRIPS_SIZE_X + axis;
    return is_number(extent) ? LCA_TRIPS_CONSTANT : LCA_TRIPS_PARAMETER;
}

/* A loop from 0 to the thread's own index, or from there to the end, makes half the extent's trips
 * on average. Gives that extent, or LCA_TRIPS_DATA for any other loop. */
static lca_trips triangle_side(ptx_analysis *analysis, ptx_value extent)
{
    for (uint32_t axis = 0; extent && !extent->on.jumps && axis < AXES; axis++) {
        int64_t unit = lca_value_coefficient(extent, analysis->thread[axis]);
        ptx_value rest =
            lca_value_without(analysis->pool, extent, ON_THREAD(axis) | ON_BLOCK(axis));
        if (depends_on(extent, ON_BLOCK(axis)) && analysis->traits.mapping == LCA_MAPPING_EACH &&
            (unit == 1 ? rest == analysis->pool->zero
                       : unit == -1 && rest == analysis->extent[axis]))
            return LCA_TRIPS_SIZE_X + axis;
    }
    return LCA_TRIPS_DATA;
}

static void repeat(nest *within, lca_trips trips, double count)
{
    uint32_t *slots = within->rate.region.trips;
    if (trips != LCA_TRIPS_CONSTANT)
        slots[slots[0] != LCA_TRIPS_CONSTANT] = trips;
    if (count > 0 && within->count * count < LARGEST_COUNT &&
        within->count * count > 1 / LARGEST_COUNT)
        within->count *= count;
}

static void enter_block_loop(ptx_analysis *analysis, nest *within, const ptx_loop_facts *loop)
{
    lca_traits *traits = &analysis->traits;
    uint32_t *scope = &within->rate.region.scope;
    ptx_value extent = loop->extent;
    bool is_row = is_number(extent)
                      ? extent == analysis->extent[0]
                      : loop->walks_row ||
                            lca_value_without(analysis->pool, extent, 0) == analysis->extent[0];
    if (traits->mapping == LCA_MAPPING_ROWS && is_row) {
        *scope = LCA_PER_ELEMENT;
    } else if (depends_on(extent, ON_BLOCK_SIDES) && !depends_on(extent, ON_DATA)) {
        /* Either side + halo, or the product of such sums. */
        *scope = LCA_PER_TILE_CELL;
        bool is_product = !lone_factor(extent->terms);
        raise_limit(&traits->halo, is_product
                                       ? lca_value_coefficient(extent, analysis->block_side[0])
                                       : extent->constant);
        repeat(within, LCA_TRIPS_CONSTANT, (double)leading_coefficient(extent));
    } else if (*scope != LCA_PER_TILE) {
        *scope = LCA_PER_BLOCK;
        repeat(within, trips_of(analysis, extent),
               is_number(extent) ? (double)extent->constant : 1);
    }
}

static void enter_plain_loop(ptx_analysis *analysis, nest *within, const ptx_loop_facts *loop)
{
    uint32_t *scope = &within->rate.region.scope;
    bool over_block =
        loop->extent && loop->extent->on.depends && !depends_on(loop->extent, ~ON_BLOCK_SIDES);
    if (over_block && *scope == LCA_PER_TILE) {
        /* Through each tile, for every tile: every thread goes through the whole range. */
        *scope = analysis->traits.mapping == LCA_MAPPING_EACH ? LCA_PER_ELEMENT : LCA_PER_THREAD;
        repeat(within, LCA_TRIPS_CONSTANT, loop->scale);
    } else if (over_block) {
        within->of_block = loop->scale;
    } else if (triangle_side(analysis, loop->extent) != LCA_TRIPS_DATA) {
        repeat(within, triangle_side(analysis, loop->extent), loop->scale / 2);
    } else {
        repeat(within, trips_of(analysis, loop->extent), loop->extent ? loop->scale : 1);
    }
}

static void enter_loops(ptx_analysis *analysis, nest *within, const ptx_loop *shape)
{
    if (!shape->parent)
        return;
    enter_loops(analysis, within, shape->parent);
    const ptx_loop_facts *loop = &analysis->loops[shape->index];
    uint32_t *scope = &within->rate.region.scope;
    within->rate.share /= (float)loop->unroll;
    switch (loop->role) {
    case LOOP_GRID:
        *scope = LCA_PER_ELEMENT;
        break;
    case LOOP_BLOCK:
        enter_block_loop(analysis, within, loop);
        break;
    case LOOP_TILES:
        if (loop->walks_row && analysis->traits.mapping == LCA_MAPPING_ROWS) {
            *scope = LCA_PER_ELEMENT;
            break;
        }
        *scope = LCA_PER_TILE;
        repeat(within, trips_of(analysis, loop->extent), loop->scale);
        break;
    case LOOP_HALVING:
        *scope = LCA_PER_HALVING;
        break;
    case LOOP_PLAIN:
        enter_plain_loop(analysis, within, loop);
        break;
    case LOOP_NEXT_ROW:
        break;
    }
}

ptx_rate lca_ptx_rate(ptx_analysis *analysis, const ptx_node *node, const ptx_guard *guards)
{
    bool threads_loop = analysis->traits.mapping == LCA_MAPPING_STRIDE ||
                        analysis->traits.mapping == LCA_MAPPING_ROWS;
    const lca_scope outermost = threads_loop ? LCA_PER_THREAD : LCA_PER_ELEMENT;
    nest within = {.rate = {.region.scope = outermost, .lanes = 1}, .count = 1};
    within.rate.share = analysis->nodes[node->index].weight;
    enter_loops(analysis, &within, node->loop);

    bool is_shared_out = false;
    for (const ptx_loop *loop = node->loop; loop->parent; loop = loop->parent)
        is_shared_out |= analysis->loops[loop->index].role == LOOP_BLOCK;
    uint32_t threads = 1;
    lca_scope guarded = lca_guard_scope(analysis, guards, &threads);
    uint32_t *scope = &within.rate.region.scope;
    if (guarded == LCA_PER_BLOCK && within.of_block > 0) {
        /* One thread that goes over all the block's threads, or over its warps. */
        *scope = within.of_block * WARP <= 1 ? LCA_PER_WARP : LCA_PER_THREAD;
    } else if (guarded != LCA_PER_THREAD && *scope == outermost && !is_shared_out) {
        *scope = guarded;
        repeat(&within, LCA_TRIPS_CONSTANT, threads);
    } else if (guarded != LCA_PER_THREAD && threads == 1) {
        within.rate.lanes = 1.0F / WARP;
    } else if (within.of_block > 0) {
        repeat(&within, LCA_TRIPS_PARAMETER, within.of_block);
    }
    within.rate.region.count = (float)within.count;
    return within.rate;
}
