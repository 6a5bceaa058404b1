#include "gpu/rules.h"

#include "base/arithmetic.h"
#include "gpu/code.h"
#include "gpu/needs.h"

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
    uint32_t per_thread[3];
    /* Either reading of the size would be a guess, and the wrong one runs out of bounds. */
    if (inputs->needs.exact_axes && !inputs->mapping_stated && problem->dims &&
        !problem->block[0] && lca_covers_more(inputs, per_thread))
        return violation(LCA_RULE_PER_THREAD_UNKNOWN, 0, 0);
    if ((inputs->kernel.flags & LCA_KERNEL_NEEDS_CLUSTER) && !problem->cluster &&
        !inputs->kernel.required_cluster[0])
        return violation(LCA_RULE_CLUSTER_NEEDED, 0, 0);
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
    static const uint32_t any_grid[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t side = block[axis];
        uint32_t compiled = lca_compiled_block(&inputs->kernel)[axis];
        if (lca_exceeds(side, inputs->device.max_block[axis]))
            return (lca_violation){LCA_RULE_BLOCK_SIDE, axis, side, inputs->device.max_block[axis]};
        if (compiled && side != compiled)
            return (lca_violation){LCA_RULE_REQUIRED_BLOCK, axis, side, compiled};
    }
    const lca_witness *witness =
        inputs->code ? lca_code_witness(inputs->code, any_grid, block) : NULL;
    if (!witness)
        return kept;
    uint32_t side = block[witness->axis];
    return (lca_violation){LCA_RULE_WITNESS, witness->axis, side,
                           side > witness->most ? witness->most : witness->least};
}

/* The needs that traits set by hand make binding. */
static lca_violation check_bounds(const lca_needs *needs, const uint32_t block[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t side = block[axis];
        if (needs->side[axis] && side != needs->side[axis])
            return (lca_violation){LCA_RULE_CODE_SIDE, axis, side, needs->side[axis]};
        if (lca_exceeds(side, needs->max_side[axis]))
            return (lca_violation){LCA_RULE_CODE_LARGEST_SIDE, axis, side, needs->max_side[axis]};
    }
    if (lca_exceeds(lca_volume(block), needs->max_threads))
        return violation(LCA_RULE_CODE_LARGEST, lca_volume(block), needs->max_threads);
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
    return sides.rule || inputs->traits_are_guesses ? sides : check_bounds(&inputs->needs, block);
}

lca_violation lca_check_habits(const lca_inputs *inputs, const uint32_t block[3])
{
    const lca_needs *needs = &inputs->needs;
    uint64_t threads = lca_volume(block);
    lca_violation bounds = check_bounds(needs, block);
    if (bounds.rule)
        return bounds;
    if (threads < needs->min_threads)
        return violation(LCA_RULE_CODE_SMALLEST, threads, needs->min_threads);
    for (uint32_t axis = 0; axis < 3; axis++)
        if (block[axis] < needs->min_side[axis])
            return (lca_violation){LCA_RULE_CODE_SMALLEST_SIDE, axis, block[axis],
                                   needs->min_side[axis]};
    if (needs->pow2 && !is_pow2(threads))
        return violation(LCA_RULE_CODE_POW2, threads, 0);
    if (needs->square && inputs->block_dims > 1 && block[0] != block[1])
        return violation(LCA_RULE_CODE_SQUARE, threads, 0);
    if (needs->multiple > LCA_WARP && threads % needs->multiple)
        return violation(LCA_RULE_CODE_MULTIPLE, threads, needs->multiple);
    if (needs->whole_warps_along_x && block[0] % LCA_WARP)
        return violation(LCA_RULE_WHOLE_WARPS, block[0], LCA_WARP);
    if ((needs->multiple || inputs->problem.mapping != LCA_MAPPING_EACH) && threads % LCA_WARP)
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

uint64_t lca_blocks_of(const lca_kernel *kernel, const lca_choice *choice)
{
    bool counts_clusters = (kernel->flags & LCA_KERNEL_GRID_OF_CLUSTERS) && choice->cluster[0];
    return lca_product(lca_volume(choice->grid), counts_clusters ? lca_volume(choice->cluster) : 1);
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

/* How many blocks one unit of a launch's grid stands for. */
static uint32_t grid_unit(const lca_inputs *inputs, int axis)
{
    return inputs->kernel.flags & LCA_KERNEL_GRID_OF_CLUSTERS ? inputs->cluster[axis] : 1;
}

void lca_grid_of(const lca_inputs *inputs, const lca_candidate *candidate,
                 const uint64_t extents[3], uint64_t grid[3])
{
    const lca_problem *problem = &inputs->problem;
    const lca_needs *needs = &inputs->needs;
    if (problem->grid[0]) {
        for (int axis = 0; axis < 3; axis++)
            grid[axis] = (uint64_t)problem->grid[axis] * grid_unit(inputs, axis);
        return;
    }
    lca_covering_grid(inputs, candidate->block, extents, grid);
    if (!problem->dims || (problem->mapping == LCA_MAPPING_STRIDE && !needs->covering_grid)) {
        uint64_t blocks = problem->dims
                              ? lca_least(grid[0], candidate->stride_blocks)
                              : lca_capped(candidate->resident_blocks, inputs->device.max_grid[0]);
        if (problem->flags & LCA_COOPERATIVE)
            blocks = lca_capped(blocks, candidate->resident_blocks);
        if (needs->grid[0])
            blocks = needs->grid[0];
        blocks = lca_capped(lca_most(blocks, needs->least_grid[0]), needs->most_grid[0]);
        uint64_t cluster = lca_volume(inputs->cluster);
        grid[0] = cluster > 1 ? lca_most(blocks / cluster, 1) * inputs->cluster[0] : blocks;
    }
    /* Spare blocks fail a bounds check, but a kernel that takes a row each has none. */
    if (problem->mapping != LCA_MAPPING_ROWS || !problem->dims)
        for (int axis = 0; axis < 3; axis++)
            grid[axis] = lca_round_up(grid[axis], inputs->cluster[axis]);
}

/* The caller's own grid is held to the size, unless the code casts doubt on what that counts. */
static bool size_binds_grid(const lca_inputs *inputs)
{
    uint32_t per_thread[3];
    if (!inputs->traits_are_guesses)
        return true;
    return (inputs->mapping_stated || inputs->safety == LCA_SAFETY_PROVED) &&
           lca_code_mapping(inputs) != LCA_MAPPING_STRIDE && !lca_covers_more(inputs, per_thread);
}

static lca_violation check_cover(const lca_inputs *inputs, const uint32_t block[3],
                                 const uint64_t extents[3], const uint64_t grid[3])
{
    uint64_t needed[3];
    if (!inputs->problem.grid[0] || inputs->problem.mapping == LCA_MAPPING_STRIDE)
        return kept;
    lca_covering_grid(inputs, block, extents, needed);
    for (uint32_t axis = 0; axis < 3; axis++)
        if (grid[axis] < needed[axis])
            return (lca_violation){LCA_RULE_GRID_COVERS, axis, grid[axis], needed[axis]};
    return kept;
}

/* Where threads loop, it is enough that the block divides the size. */
static lca_violation check_exact(const lca_inputs *inputs, const uint32_t block[3],
                                 const uint64_t extents[3], const uint64_t grid[3])
{
    const lca_problem *problem = &inputs->problem;
    bool loops = problem->mapping == LCA_MAPPING_STRIDE || problem->mapping == LCA_MAPPING_ROWS;
    uint32_t axes = lca_exact_axes(inputs, extents);
    for (uint32_t axis = 0; axis < 3 && axes >> axis; axis++) {
        uint64_t span = inputs->tile[axis] ? inputs->tile[axis] : block[axis];
        uint64_t reach = loops ? lca_round_up(extents[axis], span) : lca_product(grid[axis], span);
        lca_rule rule = problem->flags & LCA_EXACT                  ? LCA_RULE_ASKED_EXACT
                        : inputs->cover.rules[axis] == AXIS_COUNTED ? LCA_RULE_CODE_COUNT
                                                                    : LCA_RULE_CODE_EXACT;
        if ((axes >> axis & 1) && reach > extents[axis])
            return (lca_violation){rule, axis, reach, extents[axis]};
    }
    return kept;
}

lca_violation lca_check_grid_habits(const lca_inputs *inputs, const uint32_t block[3],
                                    const uint64_t extents[3], const uint64_t grid[3])
{
    const uint32_t *needed = inputs->needs.grid;
    for (uint32_t axis = 0; axis < 3; axis++)
        if (needed[axis] && grid[axis] != needed[axis])
            return (lca_violation){LCA_RULE_CODE_GRID, axis, grid[axis], needed[axis]};
    lca_violation cover = check_cover(inputs, block, extents, grid);
    return cover.rule ? cover : check_exact(inputs, block, extents, grid);
}

static lca_violation check_grid_sides(const lca_inputs *inputs, const uint64_t grid[3])
{
    const lca_needs *needs = &inputs->needs;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint64_t side = grid[axis];
        uint64_t limit = lca_capped(UINT32_MAX, inputs->device.max_grid[axis]);
        if (side > limit)
            return (lca_violation){LCA_RULE_GRID_SIDE, axis, side, limit};
        if (inputs->cluster[axis] > 1 && side % inputs->cluster[axis])
            return (lca_violation){LCA_RULE_GRID_CLUSTERS, axis, side, inputs->cluster[axis]};
        if (side > needs->most_grid[axis])
            return (lca_violation){LCA_RULE_GRID_WITNESS, axis, side, needs->most_grid[axis]};
        if (side < needs->least_grid[axis])
            return (lca_violation){LCA_RULE_GRID_WITNESS, axis, side, needs->least_grid[axis]};
    }
    return kept;
}

static lca_violation check_residence(const lca_inputs *inputs, const lca_candidate *candidate,
                                     const uint64_t grid[3])
{
    if (!inputs->device.sm_count)
        return kept;
    if (!candidate->resident_blocks)
        return violation(LCA_RULE_CLUSTER_FITS, lca_volume(inputs->cluster), 0);
    uint64_t blocks = lca_product(lca_product(grid[0], grid[1]), grid[2]);
    if ((inputs->problem.flags & LCA_COOPERATIVE) && blocks > candidate->resident_blocks)
        return violation(LCA_RULE_COOPERATIVE_GRID, blocks, candidate->resident_blocks);
    return kept;
}

lca_violation lca_check_grid(const lca_inputs *inputs, const lca_candidate *candidate,
                             const uint64_t extents[3], const uint64_t grid[3])
{
    const lca_problem *problem = &inputs->problem;
    lca_violation found = check_grid_sides(inputs, grid);
    if (!found.rule && problem->grid[0] && size_binds_grid(inputs))
        found = check_cover(inputs, candidate->block, extents, grid);
    if (!found.rule)
        found = check_residence(inputs, candidate, grid);
    if (!found.rule && !problem->block[0])
        return lca_check_grid_habits(inputs, candidate->block, extents, grid);
    if (!found.rule && (problem->flags & LCA_EXACT))
        return check_exact(inputs, candidate->block, extents, grid);
    return found;
}

/* No block mends a last thread that runs past the end. */
static lca_violation check_ragged(const lca_inputs *inputs, const uint64_t size[3],
                                  const uint64_t extents[3])
{
    const lca_problem *problem = &inputs->problem;
    bool has_several = problem->per_thread[0] | problem->per_thread[1] | problem->per_thread[2];
    if (!has_several || (problem->block[0] && !(problem->flags & LCA_EXACT)))
        return kept;
    uint32_t axes = lca_ragged_axes(inputs, size) & lca_exact_axes(inputs, extents);
    return axes ? (lca_violation){LCA_RULE_RAGGED, (uint32_t)__builtin_ctz(axes), 0, 0} : kept;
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
        if (!found.rule)
            found = check_ragged(inputs, size, extents);
    }
    bool fits = wide[0] <= UINT32_MAX && wide[1] <= UINT32_MAX && wide[2] <= UINT32_MAX;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t unit = grid_unit(inputs, axis);
        grid[axis] = fits ? (uint32_t)lca_divide_up(wide[axis], unit) : 0;
    }
    return found;
}
