#include "gpu/rules.h"

#include "base/arithmetic.h"

enum { LARGEST_CLUSTER = 16 };

static const lca_violation kept = {LCA_RULES_KEPT, 0, 0, 0};

static lca_violation violation(lca_rule rule, uint64_t value, uint64_t limit)
{
    return (lca_violation){rule, 0, value, limit};
}

static bool is_pow2(uint64_t value)
{
    return !(value & (value - 1));
}

lca_violation lca_check_kind(const lca_inputs *inputs)
{
    const lca_problem *problem = &inputs->problem;
    uint32_t cc = inputs->device.cc;
    uint64_t cluster = lca_volume(inputs->cluster);
    if ((problem->flags & LCA_COOPERATIVE) && cc && cc < 60)
        return violation(LCA_RULE_COOPERATIVE_SUPPORT, cc, 60);
    if (problem->cluster && problem->cluster != cluster)
        return violation(LCA_RULE_CLUSTER_FIXED, problem->cluster, cluster);
    if (cluster == 1)
        return kept;
    if (cc && cc < 90)
        return violation(LCA_RULE_CLUSTER_SUPPORT, cc, 90);
    if (cluster > LARGEST_CLUSTER)
        return violation(LCA_RULE_CLUSTER_SIZE, cluster, LARGEST_CLUSTER);
    if (lca_exceeds(cluster, inputs->kernel.max_cluster))
        return violation(LCA_RULE_CLUSTER_BOUNDS, cluster, inputs->kernel.max_cluster);
    /* A size that is compiled into the kernel is the programmer's consent. */
    bool consent = (problem->flags & LCA_NONPORTABLE_CLUSTER) || inputs->kernel.required_cluster[0];
    if (cluster > LCA_PORTABLE_CLUSTER && !consent)
        return violation(LCA_RULE_CLUSTER_PORTABLE, cluster, LCA_PORTABLE_CLUSTER);
    return kept;
}

static lca_violation check_sides(const lca_inputs *inputs, const uint32_t block[3])
{
    const lca_traits *traits = lca_inputs_traits(inputs);
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t side = block[axis];
        uint32_t compiled = inputs->kernel.required_block[axis];
        if (lca_exceeds(side, inputs->device.max_block[axis]))
            return (lca_violation){LCA_RULE_BLOCK_SIDE, axis, side, inputs->device.max_block[axis]};
        if (compiled && side != compiled)
            return (lca_violation){LCA_RULE_REQUIRED_BLOCK, axis, side, compiled};
        if (traits->required_block[axis] && side != traits->required_block[axis])
            return (lca_violation){LCA_RULE_CODE_SIDE, axis, side, traits->required_block[axis]};
        if (lca_exceeds(side, traits->max_block[axis]))
            return (lca_violation){LCA_RULE_CODE_LARGEST_SIDE, axis, side, traits->max_block[axis]};
    }
    return kept;
}

lca_violation lca_check_shape(const lca_inputs *inputs, const uint32_t block[3])
{
    const lca_problem *problem = &inputs->problem;
    uint64_t threads = lca_volume(block);
    if (lca_exceeds(threads, inputs->device.max_threads_per_block))
        return violation(LCA_RULE_BLOCK_THREADS, threads, inputs->device.max_threads_per_block);
    if (lca_exceeds(threads, inputs->kernel.max_block_threads))
        return violation(LCA_RULE_LAUNCH_BOUNDS, threads, inputs->kernel.max_block_threads);
    if (lca_exceeds(threads, problem->max_block_threads))
        return violation(LCA_RULE_ASKED_LARGEST, threads, problem->max_block_threads);
    if (problem->block_multiple && threads % problem->block_multiple)
        return violation(LCA_RULE_ASKED_MULTIPLE, threads, problem->block_multiple);
    if ((problem->flags & LCA_POW2) && !is_pow2(threads))
        return violation(LCA_RULE_ASKED_POW2, threads, 0);
    if ((problem->flags & LCA_SQUARE) && block[0] != block[1])
        return violation(LCA_RULE_ASKED_SQUARE, threads, 0);
    lca_violation sides = check_sides(inputs, block);
    uint32_t code_limit = lca_inputs_traits(inputs)->max_block_threads;
    if (!sides.rule && lca_exceeds(threads, code_limit))
        return violation(LCA_RULE_CODE_LARGEST, threads, code_limit);
    return sides;
}

lca_violation lca_check_habits(const lca_inputs *inputs, const uint32_t block[3])
{
    const lca_traits *traits = lca_inputs_traits(inputs);
    uint64_t threads = lca_volume(block);
    if (threads < traits->min_block_threads)
        return violation(LCA_RULE_CODE_SMALLEST, threads, traits->min_block_threads);
    for (uint32_t axis = 0; axis < 3; axis++)
        if (block[axis] < traits->min_block[axis])
            return (lca_violation){LCA_RULE_CODE_SMALLEST_SIDE, axis, block[axis],
                                   traits->min_block[axis]};
    if ((traits->flags & LCA_TRAITS_POW2) && !is_pow2(threads))
        return violation(LCA_RULE_CODE_POW2, threads, 0);
    if ((traits->flags & LCA_TRAITS_SQUARE) && inputs->block_dims > 1 && block[0] != block[1])
        return violation(LCA_RULE_CODE_SQUARE, threads, 0);
    bool whole_warps =
        (traits->flags & LCA_TRAITS_WHOLE_WARPS) || inputs->problem.mapping != LCA_MAPPING_EACH;
    if (whole_warps && threads % LCA_WARP)
        return violation(LCA_RULE_WHOLE_WARPS, threads, LCA_WARP);
    return kept;
}

lca_violation lca_check_resources(const lca_inputs *inputs, const lca_working *working)
{
    const lca_device *device = &inputs->device;
    const lca_demand *demand = &working->demand;
    const uint32_t *by = working->result.blocks_by;
    if (working->result.blocks_per_sm)
        return kept;
    if (lca_exceeds(demand->regs, device->max_regs_per_thread))
        return violation(LCA_RULE_THREAD_REGS, demand->regs, device->max_regs_per_thread);
    if (!by[LCA_LIMIT_SHARED_MEMORY]) {
        uint64_t room = device->smem_per_sm - lca_least(working->smem_reserve, device->smem_per_sm);
        uint32_t limit = lca_smem_limit(device);
        return violation(LCA_RULE_BLOCK_SMEM, demand->smem, room ? lca_capped(room, limit) : limit);
    }
    if (!by[LCA_LIMIT_REGISTERS])
        return violation(LCA_RULE_BLOCK_REGS, working->checked_regs,
                         device->regs_per_sm
                             ? lca_capped(device->regs_per_sm, device->regs_per_block)
                             : device->regs_per_block);
    if (!by[LCA_LIMIT_BARRIERS])
        return violation(LCA_RULE_SM_BARRIERS, inputs->kernel.barriers, device->barriers_per_sm);
    return violation(LCA_RULE_SM_WARPS, demand->threads, device->max_threads_per_sm);
}

void lca_block_span(const lca_inputs *inputs, const uint32_t block[3], uint32_t span[3])
{
    for (int axis = 0; axis < 3; axis++)
        span[axis] = inputs->tile[axis] ? inputs->tile[axis] : block[axis];
}

void lca_covering_grid(const lca_inputs *inputs, const uint32_t block[3], const uint64_t extents[3],
                       uint64_t grid[3])
{
    uint32_t span[3];
    lca_block_span(inputs, block, span);
    for (int axis = 0; axis < 3; axis++)
        grid[axis] = extents[axis] <= span[axis] ? 1 : lca_divide_up(extents[axis], span[axis]);
    if (inputs->problem.mapping == LCA_MAPPING_ROWS) {
        grid[0] = extents[1];
        grid[1] = 1;
    }
}

void lca_grid_of(const lca_inputs *inputs, const lca_candidate *candidate,
                 const uint64_t extents[3], uint64_t grid[3])
{
    const lca_problem *problem = &inputs->problem;
    if (problem->grid[0]) {
        for (int axis = 0; axis < 3; axis++)
            grid[axis] = problem->grid[axis];
        return;
    }
    lca_covering_grid(inputs, candidate->block, extents, grid);
    if (!problem->dims || problem->mapping == LCA_MAPPING_STRIDE) {
        uint64_t blocks = problem->dims
                              ? lca_least(grid[0], candidate->stride_blocks)
                              : lca_capped(candidate->resident_blocks, inputs->device.max_grid[0]);
        if (problem->flags & LCA_COOPERATIVE)
            blocks = lca_capped(blocks, candidate->resident_blocks);
        uint64_t cluster = lca_volume(inputs->cluster);
        grid[0] = cluster > 1 ? lca_most(blocks / cluster, 1) * inputs->cluster[0] : blocks;
    }
    /* Spare blocks fail a bounds check, but a kernel that takes a row each has none. */
    if (problem->mapping != LCA_MAPPING_ROWS || !problem->dims)
        for (int axis = 0; axis < 3; axis++)
            grid[axis] = lca_round_up(grid[axis], inputs->cluster[axis]);
}

lca_violation lca_check_grid(const lca_inputs *inputs, const lca_candidate *candidate,
                             const uint64_t extents[3], const uint64_t grid[3])
{
    const lca_problem *problem = &inputs->problem;
    uint64_t needed[3] = {1, 1, 1};
    if (problem->grid[0] && problem->mapping != LCA_MAPPING_STRIDE)
        lca_covering_grid(inputs, candidate->block, extents, needed);
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint64_t limit = lca_capped(UINT32_MAX, inputs->device.max_grid[axis]);
        if (grid[axis] > limit)
            return (lca_violation){LCA_RULE_GRID_SIDE, axis, grid[axis], limit};
        if (problem->grid[0] && grid[axis] < needed[axis])
            return (lca_violation){LCA_RULE_GRID_COVERS, axis, grid[axis], needed[axis]};
        if (inputs->cluster[axis] > 1 && grid[axis] % inputs->cluster[axis])
            return (lca_violation){LCA_RULE_GRID_CLUSTERS, axis, grid[axis], inputs->cluster[axis]};
    }
    if (!inputs->device.sm_count)
        return kept;
    if (!candidate->resident_blocks)
        return violation(LCA_RULE_CLUSTER_FITS, lca_volume(inputs->cluster), 0);
    uint64_t blocks = lca_product(lca_product(grid[0], grid[1]), grid[2]);
    if ((problem->flags & LCA_COOPERATIVE) && blocks > candidate->resident_blocks)
        return violation(LCA_RULE_COOPERATIVE_GRID, blocks, candidate->resident_blocks);
    return kept;
}

lca_violation lca_fit_grid(const lca_inputs *inputs, const lca_candidate *candidate,
                           const uint64_t size[3], uint32_t grid[3])
{
    uint64_t extents[3];
    uint64_t wide[3] = {0, 0, 0};
    lca_violation found = kept;
    lca_inputs_extents(inputs, size, extents);
    bool known = inputs->problem.dims || inputs->problem.grid[0] || inputs->device.sm_count;
    if (known && extents[0] && extents[1] && extents[2]) {
        lca_grid_of(inputs, candidate, extents, wide);
        found = lca_check_grid(inputs, candidate, extents, wide);
    }
    bool fits = wide[0] <= UINT32_MAX && wide[1] <= UINT32_MAX && wide[2] <= UINT32_MAX;
    for (int axis = 0; axis < 3; axis++)
        grid[axis] = fits ? (uint32_t)wide[axis] : 0;
    return found;
}
