#include "advise/candidates.h"

#include <string.h>

#include "advise/classes.h"
#include "base/arithmetic.h"
#include "base/error.h"

enum { LARGEST_BLOCK = 1024, ODD_SHAPES_WANTED = 48, FEW_SHAPES = 6, MOST_WAVES = 128 };
enum { LEAST_PART = 1, PARTS_PER_SM = 32 };

typedef struct listing {
    const lca_inputs *inputs;
    const uint64_t *extents;
    uint32_t sm_count;
    uint32_t fixed[3]; /* The sides that leave no choice; otherwise 0. */
    uint64_t units[3]; /* For an exact cover, what each side must divide; otherwise 0. */
    bool keep_habits;
    lca_candidates *list;
} listing;

static void add_candidate(const listing *l, const lca_candidate *candidate)
{
    if (l->list->count < LCA_MAX_CANDIDATES)
        l->list->candidates[l->list->count++] = *candidate;
}

/* Grids of a whole number of blocks per SM: parts of a wave, whole waves, then one trip each. */
static void add_stride_grids(const listing *l, lca_candidate candidate)
{
    const lca_inputs *inputs = l->inputs;
    uint64_t largest = lca_divide_up(l->extents[0], candidate.block[0]);
    largest = lca_capped(lca_least(largest, INT32_MAX), inputs->device.max_grid[0]);
    if (inputs->needs.covering_grid || inputs->needs.grid[0]) {
        candidate.stride_blocks = inputs->needs.grid[0] ? inputs->needs.grid[0] : (uint32_t)largest;
        add_candidate(l, &candidate);
        return;
    }
    /* With no SM count, only one SM's worth is sure to be resident. */
    if (inputs->problem.flags & LCA_COOPERATIVE)
        largest = lca_capped(largest, inputs->device.sm_count ? candidate.resident_blocks
                                                              : candidate.blocks_per_sm);
    uint64_t wave = lca_most(lca_resident_blocks(inputs, candidate.blocks_per_sm, l->sm_count), 1);
    uint64_t sms = l->sm_count;
    uint64_t full = candidate.blocks_per_sm;
    const uint64_t parts[] = {sms, 2 * sms, full / 2 * sms};
    uint64_t last = 0;
    for (size_t i = 0; i < LCA_COUNT(parts); i++)
        if (parts[i] > last && parts[i] < lca_least(wave, largest)) {
            candidate.stride_blocks = (uint32_t)(last = parts[i]);
            add_candidate(l, &candidate);
        }
    for (uint64_t waves = 1; waves <= MOST_WAVES && last < largest; waves *= 2) {
        candidate.stride_blocks = (uint32_t)(last = lca_least(lca_product(waves, wave), largest));
        add_candidate(l, &candidate);
    }
}

static lca_violation make_candidate(const lca_inputs *inputs, const uint32_t block[3],
                                    bool keep_habits, lca_candidate *candidate)
{
    lca_violation violation = lca_check_shape(inputs, block);
    if (!violation.rule && keep_habits)
        violation = lca_check_habits(inputs, block);
    if (violation.rule)
        return violation;
    lca_demand demand = lca_demand_of(inputs, block);
    lca_working working;
    lca_work_out(inputs, &demand, &working);
    uint32_t per_sm = working.result.blocks_per_sm;
    uint64_t resident = lca_resident_blocks(inputs, per_sm, inputs->device.sm_count);
    *candidate = (lca_candidate){
        .block = {block[0], block[1], block[2]},
        .blocks_per_sm = per_sm,
        .resident_blocks = (uint32_t)lca_least(resident, UINT32_MAX),
        .dynamic_smem = (uint32_t)lca_least(demand.smem - inputs->kernel.static_smem, UINT32_MAX),
    };
    return lca_check_resources(inputs, &working);
}

/* A side that leaves no choice is let through, so that its grid can say what is wrong. */
static bool divides(const listing *l, int axis, uint32_t side)
{
    uint64_t clusters =
        l->inputs->problem.mapping == LCA_MAPPING_ROWS ? 1 : l->inputs->cluster[axis];
    return !l->units[axis] || l->fixed[axis] || l->units[axis] % (side * clusters) == 0;
}

static lca_violation try_block(const listing *l, const uint32_t block[3])
{
    const lca_problem *problem = &l->inputs->problem;
    lca_candidate candidate = {0};
    if (!divides(l, 0, block[0]) || !divides(l, 1, block[1]) || !divides(l, 2, block[2]))
        return (lca_violation){0};
    lca_violation violation = make_candidate(l->inputs, block, l->keep_habits, &candidate);
    if (violation.rule)
        return violation;
    if (problem->mapping == LCA_MAPPING_STRIDE && problem->dims && !problem->grid[0])
        add_stride_grids(l, candidate);
    else
        add_candidate(l, &candidate);
    return violation;
}

static void list_lines(const listing *l)
{
    /* A grid-stride loop evens out its own load, so fewer sizes are worth telling apart. */
    bool sparse = l->inputs->problem.mapping == LCA_MAPPING_STRIDE;
    for (uint32_t x = LCA_WARP; x <= LARGEST_BLOCK; x += sparse && x >= 256 ? 128 : LCA_WARP)
        try_block(l, (uint32_t[3]){x, 1, 1});
}

/* The lengths to try for one side, ending with 0. */
static const uint32_t *side_lengths(const listing *l, uint32_t axis, uint32_t only[2])
{
    static const uint32_t plane_x[] = {1,   2,   4,   8,   16,  32,  64,   96,
                                       128, 192, 256, 384, 512, 768, 1024, 0};
    static const uint32_t plane_y[] = {1,  2,  3,  4,  5,  6,  8,   10,  12,  14,   16,
                                       18, 20, 24, 28, 32, 64, 128, 256, 512, 1024, 0};
    static const uint32_t square[] = {4, 8, 16, 24, 32, 0};
    static const uint32_t cube_x[] = {1, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 0};
    static const uint32_t cube_y[] = {1, 2, 3, 4, 6, 8, 12, 16, 32, 128, 1024, 0};
    static const uint32_t cube_z[] = {1, 2, 4, 8, 16, 64, 0};
    const lca_inputs *inputs = l->inputs;
    only[0] = l->fixed[axis];
    only[1] = 0;
    if (only[0])
        return only;
    if (axis < 2 && ((inputs->problem.flags & LCA_SQUARE) || inputs->needs.square))
        return square;
    /* Threads stacked along an axis of one element would all be idle. */
    if (axis && l->extents[axis] == 1 && inputs->needs.min_side[axis] <= 1) {
        only[0] = 1;
        return only;
    }
    if (inputs->block_dims == 2)
        return axis ? plane_y : plane_x;
    return axis == 2 ? cube_z : axis ? cube_y : cube_x;
}

/* The model was checked on sides within these bounds. Others are for problems that need them. */
static bool is_tried_shape(const listing *l, const uint32_t block[3])
{
    bool cube = l->inputs->block_dims == 3;
    const uint32_t longest[3] = {LARGEST_BLOCK, cube ? 32 : 128, 16};
    bool tried = !cube || block[0] >= 4 || l->fixed[0] || l->extents[0] < 4;
    for (int axis = 1; axis < 3; axis++) {
        uint64_t reach = (uint64_t)l->inputs->device.max_grid[axis] * longest[axis] / 8;
        if (lca_exceeds(l->extents[axis], reach))
            return true;
        tried = tried && (block[axis] <= longest[axis] || l->fixed[axis]);
    }
    return tried;
}

static void list_tiles(const listing *l)
{
    uint32_t only[3][2];
    for (const uint32_t *x = side_lengths(l, 0, only[0]); *x; x++)
        for (const uint32_t *y = side_lengths(l, 1, only[1]); *y; y++)
            for (const uint32_t *z = side_lengths(l, 2, only[2]); *z; z++) {
                const uint32_t block[3] = {*x, *y, *z};
                uint64_t threads = lca_volume(block);
                if (threads <= LARGEST_BLOCK && threads % LCA_WARP == 0 && is_tried_shape(l, block))
                    try_block(l, block);
            }
}

static bool side_may_be(const listing *l, int axis, uint32_t threads, uint32_t side)
{
    return (!l->fixed[axis] || l->fixed[axis] == side) && threads % side == 0 &&
           divides(l, axis, side);
}

static bool is_listed(const listing *l, const uint32_t block[3])
{
    for (size_t i = 0; i < l->list->count; i++)
        if (!memcmp(l->list->candidates[i].block, block, 3 * sizeof *block))
            return true;
    return false;
}

/* A few long rows reach more SMs, and more of their schedulers, in blocks of part of a warp. Code
 * that is not proved may count on whole warps without showing it. */
static void list_parts_of_warps(const listing *l)
{
    if (l->inputs->safety != LCA_SAFETY_PROVED || l->inputs->block_dims > 1)
        return;
    for (uint32_t x = LCA_WARP / 2;
         x >= LEAST_PART && l->extents[0] <= (uint64_t)x * PARTS_PER_SM * l->sm_count; x /= 2)
        if (!is_listed(l, (uint32_t[3]){x, 1, 1}))
            try_block(l, (uint32_t[3]){x, 1, 1});
}

/* Where the constraints rule out the usual shapes: any shape at all, largest first. */
static void list_odd_shapes(const listing *l)
{
    for (uint32_t threads = LARGEST_BLOCK; threads && l->list->count < ODD_SHAPES_WANTED; threads--)
        for (uint32_t z = 1; z <= lca_capped(threads, l->fixed[2]); z++) {
            if (!side_may_be(l, 2, threads, z))
                continue;
            for (uint32_t y = 1; y <= lca_capped(threads / z, l->fixed[1]); y++) {
                const uint32_t block[3] = {threads / z / y, y, z};
                if (side_may_be(l, 1, threads / z, y) && side_may_be(l, 0, threads, block[0]) &&
                    !is_listed(l, block))
                    try_block(l, block);
            }
        }
}

/* The first that is allowed of the blocks that people choose most. */
static void list_usual_block(const listing *l)
{
    static const uint32_t usual[3][5][3] = {
        {{256, 1, 1}, {128, 1, 1}, {512, 1, 1}, {1024, 1, 1}, {64, 1, 1}},
        {{16, 16, 1}, {32, 8, 1}, {32, 32, 1}, {32, 4, 1}, {8, 8, 1}},
        {{8, 8, 4}, {8, 8, 8}, {16, 16, 1}, {32, 8, 1}, {4, 4, 4}}};
    for (size_t i = 0; i < LCA_COUNT(usual[0]) && !l->list->count; i++) {
        uint32_t block[3];
        for (int axis = 0; axis < 3; axis++)
            block[axis] =
                l->fixed[axis] ? l->fixed[axis] : usual[l->inputs->block_dims - 1][i][axis];
        try_block(l, block);
    }
}

/* The block that asks least of an SM. If its resources do not fit, no block's do. */
static void smallest_block(const listing *l, uint32_t block[3])
{
    for (int axis = 0; axis < 3; axis++)
        block[axis] = l->fixed[axis] ? l->fixed[axis] : 1;
}

static lca_violation check_smallest(const listing *l, uint32_t block[3])
{
    smallest_block(l, block);
    lca_demand demand = lca_demand_of(l->inputs, block);
    lca_working working;
    lca_work_out(l->inputs, &demand, &working);
    return lca_check_resources(l->inputs, &working);
}

/* Says why the least block that the constraints point to fails. */
static void blame_constraints(const listing *l)
{
    const lca_inputs *inputs = l->inputs;
    uint32_t *block = l->list->block;
    smallest_block(l, block);
    uint64_t least = lca_most(inputs->needs.min_threads, LCA_WARP);
    if (!l->fixed[0])
        block[0] =
            (uint32_t)lca_least(lca_round_up(least, inputs->problem.block_multiple), UINT32_MAX);
    l->list->violation = try_block(l, block);
}

/* Returns whether all three are fixed. */
static bool find_fixed_sides(const lca_inputs *inputs, uint32_t fixed[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t sources[] = {inputs->problem.block[axis],
                                    lca_compiled_block(&inputs->kernel)[axis],
                                    inputs->needs.side[axis], axis >= inputs->block_dims};
        fixed[axis] = 0;
        for (size_t i = 0; i < LCA_COUNT(sources) && !fixed[axis]; i++)
            fixed[axis] = sources[i];
    }
    return fixed[0] && fixed[1] && fixed[2];
}

bool lca_candidate_of(const lca_inputs *inputs, const uint32_t block[3], lca_candidate *candidate)
{
    uint32_t fixed[3];
    bool no_choice = find_fixed_sides(inputs, fixed);
    if (inputs->needs.one_launch && !no_choice)
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (!block[axis] || (fixed[axis] && block[axis] != fixed[axis]))
            return false;
    return !lca_check_kind(inputs).rule &&
           !make_candidate(inputs, block, !no_choice, candidate).rule;
}

void lca_list_candidates(const lca_inputs *inputs, const uint64_t extents[3], uint32_t sm_count,
                         lca_candidates *list)
{
    listing l = {inputs, extents, sm_count, {0}, {0}, true, list};
    bool no_choice = find_fixed_sides(inputs, l.fixed);
    list->count = 0;
    smallest_block(&l, list->block);
    list->violation = lca_check_kind(inputs);
    if (list->violation.rule)
        return;
    if (no_choice) {
        l.keep_habits = false;
        list->violation = try_block(&l, l.fixed);
        return;
    }
    bool is_exact = lca_exact_units(inputs, l.units);
    if (inputs->needs.usual_block && !inputs->needs.grid[0])
        list_usual_block(&l);
    if (list->count)
        return;
    if (inputs->block_dims == 1)
        list_lines(&l);
    else
        list_tiles(&l);
    /* Whole warps that divide a size may all be poor blocks. */
    if (list->count && is_exact && list->count < (inputs->block_dims > 1 ? FEW_SHAPES : 2))
        list_odd_shapes(&l);
    if (list->count) {
        list_parts_of_warps(&l);
        return;
    }
    list->violation = check_smallest(&l, list->block);
    if (list->violation.rule && !inputs->problem.smem_callback)
        return;
    /* A size that no usual block divides is hardly the count of threads that the host meant. */
    if (!is_exact || inputs->cover.rules[0] != AXIS_COUNTED || (inputs->problem.flags & LCA_EXACT))
        list_odd_shapes(&l);
    /* With no block that divides the size, the grid of any other says so. */
    memset(l.units, 0, sizeof l.units);
    if (!list->count && is_exact)
        list_usual_block(&l);
    if (!list->count && is_exact)
        list_odd_shapes(&l);
    if (!list->count)
        blame_constraints(&l);
}
