#include "gpu/warps.h"

#include "base/arithmetic.h"
#include "gpu/rules.h"

/* The threads along an axis that have an element. A tile's threads step over it a block at a time,
 * so the first ones have work. */
static uint64_t threads_along(uint64_t extent, uint32_t side, uint32_t span)
{
    return lca_sum(lca_product(extent / span, side), lca_least(extent % span, side));
}

bool lca_overlay_of(const lca_inputs *inputs, const uint32_t block[3], const uint32_t grid[3],
                    lca_overlay *overlay)
{
    uint64_t extents[3];
    uint32_t span[3];
    uint64_t threads = lca_volume(block);
    lca_inputs_extents(inputs, inputs->problem.size, extents);
    if (!inputs->problem.dims || !extents[0] || !extents[1] || !extents[2] ||
        threads > LCA_MOST_COUNTED_THREADS)
        return false;
    lca_block_span(inputs, block, span);
    lca_covering_grid(inputs, block, extents, overlay->grid);
    for (int axis = 0; axis < 3; axis++) {
        overlay->block[axis] = block[axis];
        overlay->grid[axis] = grid[0] ? grid[axis] : overlay->grid[axis];
        overlay->size[axis] = threads_along(extents[axis], block[axis], span[axis]);
    }
    uint64_t blocks =
        lca_product(lca_product(overlay->grid[0], overlay->grid[1]), overlay->grid[2]);
    if (inputs->problem.mapping == LCA_MAPPING_STRIDE)
        *overlay = (lca_overlay){{threads, 1, 1}, {blocks, 1, 1}, {extents[0], 1, 1}};
    else if (inputs->problem.mapping == LCA_MAPPING_WARPS && threads % LCA_WARP == 0)
        *overlay =
            (lca_overlay){{LCA_WARP, threads / LCA_WARP, 1},
                          {1, blocks, 1},
                          {lca_least(inputs->problem.size[0], LCA_WARP), extents[0] / LCA_WARP, 1}};
    else if (inputs->problem.mapping == LCA_MAPPING_ROWS)
        *overlay = (lca_overlay){
            {threads, 1, 1}, {1, blocks, 1}, {lca_least(extents[0], threads), extents[1], 1}};
    return lca_product(blocks, lca_divide_up(threads, LCA_WARP)) < UINT64_MAX;
}

/* How many of a block's first `count` threads are inside: whole planes, rows, and the rest. */
static uint32_t inside_among_first(const uint32_t block[3], const uint32_t inside[3],
                                   uint32_t count)
{
    uint32_t next[3];
    lca_thread_place(block, count, next);
    if (next[2] >= inside[2])
        return inside[0] * inside[1] * inside[2];
    uint32_t rows = next[2] * inside[1] + lca_least(next[1], inside[1]);
    return rows * inside[0] + (next[1] < inside[1] ? lca_least(next[0], inside[0]) : 0);
}

lca_warp_state lca_warp_state_of(const uint32_t block[3], const uint32_t inside[3], uint32_t warp)
{
    uint32_t first = warp * LCA_WARP;
    uint32_t end = lca_least(first + LCA_WARP, lca_volume(block));
    uint32_t working =
        inside_among_first(block, inside, end) - inside_among_first(block, inside, first);
    return !working ? LCA_WARP_IDLE : working < end - first ? LCA_WARP_DIVERGENT : LCA_WARP_FULL;
}

static lca_block_group group_of(const lca_overlay *overlay, unsigned cut_axes, uint32_t warps)
{
    lca_block_group group = {.blocks = 1};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t whole = lca_least(overlay->size[axis] / overlay->block[axis], overlay->grid[axis]);
        uint32_t rest = overlay->size[axis] % overlay->block[axis];
        bool is_cut = cut_axes >> axis & 1;
        group.blocks *= is_cut ? rest && whole < overlay->grid[axis] : whole;
        group.inside[axis] = is_cut ? rest : overlay->block[axis];
    }
    for (uint32_t warp = 0; cut_axes && group.blocks && warp < warps; warp++) {
        lca_warp_state state = lca_warp_state_of(overlay->block, group.inside, warp);
        group.divergent += state == LCA_WARP_DIVERGENT;
        group.idle += state == LCA_WARP_IDLE;
    }
    return group;
}

lca_warp_counts lca_count_warps(const lca_overlay *overlay)
{
    lca_warp_counts counts = {.blocks = overlay->grid[0] * overlay->grid[1] * overlay->grid[2],
                              .per_block = lca_divide_up(lca_volume(overlay->block), LCA_WARP)};
    counts.launched = counts.blocks * counts.per_block;
    counts.blocks_outside = counts.blocks;
    for (unsigned cut_axes = 0; cut_axes < LCA_BLOCK_GROUPS; cut_axes++) {
        lca_block_group group = group_of(overlay, cut_axes, counts.per_block);
        counts.groups[cut_axes] = group;
        counts.blocks_outside -= group.blocks;
        counts.divergent += group.blocks * group.divergent;
        counts.idle += group.blocks * group.idle;
    }
    counts.idle += counts.blocks_outside * counts.per_block;
    return counts;
}
