#include "gpu/needs.h"

#include <string.h>

#include "base/arithmetic.h"
#include "gpu/code.h"

const lca_proof *lca_inputs_proof(const lca_inputs *inputs)
{
    return inputs->code && inputs->code->proof.is_proved ? &inputs->code->proof : NULL;
}

static void take_traits(const lca_traits *traits, lca_needs *needs)
{
    memcpy(needs->side, traits->required_block, sizeof needs->side);
    memcpy(needs->max_side, traits->max_block, sizeof needs->max_side);
    memcpy(needs->min_side, traits->min_block, sizeof needs->min_side);
    needs->max_threads = traits->max_block_threads;
    needs->min_threads = traits->min_block_threads;
    needs->multiple = traits->flags & LCA_TRAITS_WHOLE_WARPS ? LCA_WARP : 0;
    needs->pow2 = traits->flags & LCA_TRAITS_POW2;
    needs->square = traits->flags & LCA_TRAITS_SQUARE;
}

static void take_guesses(const lca_inputs *inputs, lca_needs *needs)
{
    const lca_code *code = inputs->code;
    uint32_t mapping = inputs->problem.mapping;
    memcpy(needs->grid, code->guesses.required_grid, sizeof needs->grid);
    needs->multiple = (uint32_t)lca_most(needs->multiple, code->guesses.block_multiple);
    if (mapping == LCA_MAPPING_EACH || mapping == LCA_MAPPING_WARPS)
        needs->exact_axes = code->guesses.exact_axes;
    needs->usual_block = lca_code_guesses(code, GUESS_SAME_BLOCK);
    needs->one_launch = needs->usual_block || lca_code_guesses(code, GUESS_SAME_GRID);
}

/* A sum that each thread hands to an atomic is proved only for one count of threads. It is most
 * likely right for any, so the guesses decide. */
static bool is_stride_reduction(const lca_inputs *inputs, const lca_proof *proof)
{
    return proof->seems_to_reduce && proof->axes[0].rule == AXIS_COUNTED &&
           inputs->problem.mapping == LCA_MAPPING_STRIDE;
}

static void take_proof(const lca_inputs *inputs, const lca_proof *proof, lca_needs *needs)
{
    needs->whole_warps_along_x = proof->needs_whole_warps;
    for (uint32_t axis = 0; axis < proof->dims && axis < 3; axis++) {
        lca_axis_rule rule = proof->axes[axis].rule;
        if (rule == AXIS_UNUSED || rule == AXIS_BLOCKS || rule == AXIS_SINGLE)
            needs->side[axis] = 1;
        /* The count of threads is part of the result, and only `each` lets the size give it. */
        needs->one_launch |= rule == AXIS_COUNTED && inputs->problem.mapping != LCA_MAPPING_EACH &&
                             !(inputs->problem.flags & LCA_ANY_BLOCK) &&
                             !is_stride_reduction(inputs, proof);
    }
    needs->usual_block |= needs->one_launch;
}

static bool strides_everywhere(const lca_proof *proof)
{
    for (int axis = 0; axis < 3; axis++) {
        lca_axis_rule rule = proof->axes[axis].rule;
        if (rule != AXIS_STRIDE && (!axis || (rule != AXIS_UNUSED && rule != AXIS_SINGLE)))
            return false;
    }
    return true;
}

static bool counts_plain_blocks(const lca_inputs *inputs)
{
    return !(inputs->kernel.flags & (LCA_KERNEL_GRID_OF_CLUSTERS | LCA_KERNEL_TILE));
}

/* The part of lca_misfit() that holds for any size. */
static const char *mapping_misfit(const lca_inputs *inputs, const lca_proof *proof)
{
    const lca_problem *problem = &inputs->problem;
    bool each = problem->mapping == LCA_MAPPING_EACH;
    if (!counts_plain_blocks(inputs))
        return "its launch does not count plain blocks of threads";
    if (problem->mapping == LCA_MAPPING_WARPS && !proof->is_warp_per_row)
        return "its code does not show a warp for each row";
    if (!problem->dims)
        return NULL;
    if (proof->is_warp_per_row && problem->mapping != LCA_MAPPING_WARPS && problem->dims > 1)
        return "it gives each row a warp, which is the warps mapping";
    if (each && !inputs->flat && problem->dims > 1 && proof->axes[1].rule == AXIS_SINGLE)
        return "it folds the launch into one index, which is proved only for a size of one extent";
    for (uint32_t axis = each && !inputs->flat ? problem->dims : 1; axis < 3; axis++) {
        lca_axis_rule rule = proof->axes[axis].rule;
        if (rule != AXIS_UNUSED && rule != AXIS_SINGLE && rule != AXIS_STRIDE)
            return "its index has more dimensions than the launch for this size and mapping";
    }
    return NULL;
}

bool lca_keeps_guesses(const lca_inputs *inputs)
{
    const lca_proof *proof = lca_inputs_proof(inputs);
    /* A proof for a block to each row holds for the same grid, and cannot say which that is. */
    bool leaves_grid_open =
        proof && proof->mapping == LCA_MAPPING_ROWS && inputs->problem.mapping != LCA_MAPPING_ROWS;
    return inputs->traits_are_guesses &&
           (!proof || leaves_grid_open || is_stride_reduction(inputs, proof) ||
            mapping_misfit(inputs, proof)) &&
           !(inputs->problem.flags & LCA_ANY_BLOCK);
}

/* A loop that is only guessed to stride, or proved not to, must not get a smaller grid. */
static bool doubts_stride(const lca_inputs *inputs, const lca_proof *proof)
{
    if (inputs->problem.mapping != LCA_MAPPING_STRIDE || !inputs->traits_are_guesses ||
        inputs->needs.grid[0] || (inputs->problem.flags & LCA_COOPERATIVE))
        return false;
    if (inputs->mapping_inferred)
        return !proof || proof->mapping != LCA_MAPPING_STRIDE;
    return proof && proof->axes[0].rule == AXIS_BOUNDED;
}

void lca_settle_needs(lca_inputs *inputs)
{
    const lca_proof *proof = lca_inputs_proof(inputs);
    const lca_traits *traits = lca_inputs_traits(inputs);
    lca_needs *needs = &inputs->needs;
    if (!inputs->traits_are_guesses) {
        take_traits(traits, needs);
        memcpy(inputs->tile, traits->tile, sizeof inputs->tile);
    } else if (lca_keeps_guesses(inputs)) {
        take_traits(traits, needs);
        if (inputs->code)
            take_guesses(inputs, needs);
    }
    inputs->safety = inputs->code ? LCA_SAFETY_UNPROVED : LCA_SAFETY_UNREAD;
    if (proof && counts_plain_blocks(inputs)) {
        take_proof(inputs, proof, needs);
        inputs->cover = lca_proof_cover(proof);
        inputs->strides_everywhere = strides_everywhere(proof);
        if (!mapping_misfit(inputs, proof))
            inputs->safety = LCA_SAFETY_PROVED;
    }
    needs->covering_grid = doubts_stride(inputs, proof);
    for (int axis = 0; axis < 3; axis++)
        needs->most_grid[axis] = UINT32_MAX;
    for (uint32_t i = 0; inputs->code && i < inputs->code->witness_count; i++) {
        const lca_witness *witness = &inputs->code->witnesses[i];
        uint32_t axis = witness->axis;
        if (witness->is_of_grid) {
            needs->least_grid[axis] = (uint32_t)lca_most(needs->least_grid[axis], witness->least);
            needs->most_grid[axis] = (uint32_t)lca_least(needs->most_grid[axis], witness->most);
        }
    }
}

bool lca_covers_more(const lca_inputs *inputs, uint32_t per_thread[3])
{
    const lca_proof *proof = lca_inputs_proof(inputs);
    const lca_traits *traits = lca_inputs_traits(inputs);
    const uint32_t *stated = inputs->problem.per_thread;
    bool more = false;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t count = 1;
        if (proof)
            count = proof->axes[axis].per_thread;
        else if (inputs->traits_are_guesses && traits->required_block[axis])
            count = traits->tile[axis] / traits->required_block[axis];
        if (!proof && inputs->traits_are_guesses && inputs->code)
            count = lca_most(count, inputs->code->guesses.per_thread[axis]);
        per_thread[axis] = (uint32_t)lca_most(count, 1);
        more |= count > 1;
    }
    return more && inputs->problem.mapping == LCA_MAPPING_EACH && !stated[0] && !stated[1] &&
           !stated[2];
}

/* The problem as the proof takes it. */
static lca_mapping threads_to_cover(const lca_inputs *inputs, const uint64_t extents[3],
                                    uint64_t threads[3])
{
    lca_mapping mapping = inputs->problem.mapping;
    memcpy(threads, extents, 3 * sizeof *threads);
    if (mapping == LCA_MAPPING_ROWS) {
        threads[0] = extents[1];
        threads[1] = 1;
    }
    return mapping == LCA_MAPPING_WARPS ? LCA_MAPPING_EACH : mapping;
}

uint32_t lca_exact_axes(const lca_inputs *inputs, const uint64_t extents[3])
{
    const lca_problem *problem = &inputs->problem;
    bool covers = problem->mapping == LCA_MAPPING_EACH || problem->mapping == LCA_MAPPING_WARPS;
    if (!problem->dims)
        return 0;
    if (problem->flags & LCA_EXACT)
        return covers ? 7 : 1;
    uint32_t axes = inputs->needs.exact_axes;
    for (int axis = 0; axis < 3 && covers && inputs->cover.is_proved; axis++)
        if (lca_proof_needs_exact(&inputs->cover, axis, extents))
            axes |= 1U << axis;
    return axes;
}

const char *lca_misfit(const lca_inputs *inputs)
{
    const lca_proof *proof = lca_inputs_proof(inputs);
    const char *why = mapping_misfit(inputs, proof);
    uint64_t extents[3];
    uint64_t threads[3];
    lca_inputs_extents(inputs, inputs->problem.size, extents);
    lca_mapping mapping = threads_to_cover(inputs, extents, threads);
    if (!inputs->problem.dims && mapping != LCA_MAPPING_ROWS)
        threads[0] = LCA_WARP;
    /* Launches of equal thread counts can be compared with no size and no mapping. */
    if (!why && (inputs->problem.dims || !inputs->problem.grid[0]))
        why = lca_proof_misfit(&inputs->cover, mapping, threads);
    return why && !*why ? proof->reason : why;
}

lca_safety lca_launch_safety(const lca_inputs *inputs, const uint32_t block[3],
                             const uint32_t grid[3], const uint64_t size[3])
{
    if (inputs->safety != LCA_SAFETY_PROVED)
        return inputs->safety;
    uint64_t extents[3];
    uint64_t threads[3];
    lca_inputs_extents(inputs, size, extents);
    if (!extents[0] || !extents[1] || !extents[2])
        return LCA_SAFETY_PROVED; /* Nothing is launched. */
    const lca_sides launch = {{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}};
    lca_mapping mapping = threads_to_cover(inputs, extents, threads);
    bool is_sized = inputs->problem.dims || inputs->strides_everywhere;
    return is_sized && lca_proof_covers(&inputs->cover, mapping, threads, &launch) &&
                   !(lca_ragged_axes(inputs, size) & lca_exact_axes(inputs, extents))
               ? LCA_SAFETY_PROVED
               : LCA_SAFETY_UNPROVED;
}
