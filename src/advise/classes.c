#include "advise/classes.h"

#include "base/arithmetic.h"
#include "gpu/needs.h"

/* How many leading bits of an extent tell classes apart. A ranking takes tens of microseconds, so
 * problems with more axes keep fewer, and an app's classes stay few enough to cache. */
static int class_bits(uint32_t dims, uint64_t extent)
{
    return dims == 1 ? 5 : dims == 2 && extent <= 256 ? 4 : 3;
}

static uint64_t rounded_up(uint32_t dims, uint64_t extent)
{
    int bits = class_bits(dims, extent);
    if (!(extent >> bits))
        return extent;
    uint64_t dropped = UINT64_MAX >> __builtin_clzll(extent) >> bits;
    return lca_sum((extent - 1) | dropped, 1);
}

/* The greatest common divisor with 1024 x 3 x 5, which holds the factors of most good sides. */
static uint64_t round_part(uint64_t threads)
{
    return ((threads | 1024) & -(threads | 1024)) * (threads % 3 ? 1 : 3) * (threads % 5 ? 1 : 5);
}

/* Whether that part alone leaves a good choice of sides. Other sizes need all their divisors, and
 * each is a class of its own. So it is where a constraint asks for other factors. */
static bool is_round(const lca_inputs *inputs, int axis, uint64_t threads)
{
    return threads && threads % (axis ? 16 : 256) == 0 && inputs->cluster[axis] == 1 &&
           !inputs->needs.side[axis] && !inputs->needs.min_threads &&
           !inputs->problem.block_multiple && threads >> 62 == 0;
}

bool lca_exact_units(const lca_inputs *inputs, uint64_t units[3])
{
    uint64_t extents[3];
    lca_inputs_extents(inputs, inputs->problem.size, extents);
    uint32_t axes = lca_exact_axes(inputs, extents);
    bool any = false;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t threads = axes >> axis & 1 ? extents[axis] : 0;
        units[axis] = is_round(inputs, axis, threads) ? round_part(threads) : threads;
        any |= threads > 1;
    }
    return any;
}

/* The least count from the top of the class of `threads` on that has the same round part. */
static uint64_t exact_class(uint32_t dims, uint64_t threads)
{
    uint64_t part = round_part(threads);
    uint64_t found = lca_round_up(rounded_up(dims, threads), part);
    while (round_part(found) != part)
        found += part;
    return found;
}

void lca_rounded_size(const lca_problem *problem, uint64_t size[3])
{
    for (uint32_t axis = 0; axis < 3; axis++)
        size[axis] = axis < problem->dims ? rounded_up(problem->dims, problem->size[axis]) : 1;
}

void lca_size_class(const lca_inputs *inputs, uint64_t size[3])
{
    const lca_problem *problem = &inputs->problem;
    uint64_t extents[3];
    lca_rounded_size(problem, size);
    if (!inputs->cover.is_proved && !inputs->needs.exact_axes && !(problem->flags & LCA_EXACT))
        return;
    lca_inputs_extents(inputs, problem->size, extents);
    uint32_t axes = lca_exact_axes(inputs, extents);
    for (uint32_t axis = 0; axis < problem->dims && axis < 3; axis++) {
        /* The axis of the launch that this extent of the size goes into. */
        int along = inputs->flat || problem->mapping == LCA_MAPPING_WARPS ? 0 : (int)axis;
        if (!(axes >> along & 1))
            continue;
        uint64_t per_thread = lca_most(problem->per_thread[axis], 1);
        bool is_plain = !(inputs->flat && problem->dims > 1) &&
                        problem->mapping != LCA_MAPPING_WARPS &&
                        problem->size[axis] == extents[axis] * per_thread;
        size[axis] = is_plain && is_round(inputs, along, extents[axis])
                         ? lca_product(exact_class(problem->dims, extents[axis]), per_thread)
                         : problem->size[axis];
    }
}

/* The least extent that is rounded up to `top`. */
static uint64_t least_of_class(uint32_t dims, uint64_t top)
{
    uint64_t least = top;
    for (uint64_t step = (uint64_t)1 << 63; step; step /= 2)
        if (step < least && rounded_up(dims, least - step) == top)
            least -= step;
    return least;
}

static bool suits_corner(const lca_inputs *inputs, const lca_candidate *candidate,
                         const uint64_t size[3])
{
    uint64_t extents[3];
    uint32_t grid[3];
    lca_inputs_extents(inputs, size, extents);
    uint32_t exact_axes = lca_exact_axes(inputs, extents);
    for (int axis = 0; axis < 3; axis++)
        if (!extents[axis] || ((exact_axes >> axis & 1) && extents[axis] > 1))
            return false;
    return !(exact_axes & lca_ragged_axes(inputs, size)) &&
           !lca_fit_grid(inputs, candidate, size, grid).rule &&
           lca_launch_safety(inputs, candidate->block, grid, size) == inputs->safety;
}

/* A grid grows with each extent. Unless a block must divide the size, every rule and the proof only
 * bound those from above or below, so what holds at both ends of a class holds between them. */
bool lca_suits_class(const lca_inputs *inputs, const lca_candidate *candidate)
{
    const lca_problem *problem = &inputs->problem;
    uint64_t least[3];
    uint64_t most[3];
    lca_rounded_size(problem, most);
    for (int axis = 0; axis < 3; axis++)
        least[axis] = least_of_class(problem->dims, most[axis]);
    return problem->dims && !(inputs->kernel.flags & LCA_KERNEL_GRID_OF_CLUSTERS) &&
           suits_corner(inputs, candidate, least) && suits_corner(inputs, candidate, most);
}

void lca_plain_grid(const lca_inputs *inputs, const lca_candidate *candidate, uint32_t grid[3])
{
    uint64_t extents[3];
    uint64_t wide[3];
    lca_inputs_extents(inputs, inputs->problem.size, extents);
    lca_grid_of(inputs, candidate, extents, wide);
    for (int axis = 0; axis < 3; axis++)
        grid[axis] = (uint32_t)wide[axis];
}
