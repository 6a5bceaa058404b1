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

void lca_size_class(const lca_inputs *inputs, uint64_t size[3])
{
    const lca_problem *problem = &inputs->problem;
    uint64_t extents[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        size[axis] = axis < problem->dims ? rounded_up(problem->dims, problem->size[axis]) : 1;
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
