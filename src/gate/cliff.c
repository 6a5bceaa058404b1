#include "gate/cliff.h"

#include <inttypes.h>
#include <string.h>

enum { WARP = 32, USUAL_THREADS = 256, MOST_THREADS = 1024 };

typedef enum resource { REGISTERS, SHARED_MEMORY, BARRIERS, RESOURCE_COUNT } resource;

static const struct {
    const char *name;
    const char *unit;
    lca_limit limit;
    uint64_t least;
} resources[RESOURCE_COUNT] = {
    {"registers", "", LCA_LIMIT_REGISTERS, 1},
    {"shared memory", " bytes", LCA_LIMIT_SHARED_MEMORY, 0},
    {"barriers", "", LCA_LIMIT_BARRIERS, 0},
};

static lca_status stand_at(const lca_setup *setup, const lca_kernel *kernel,
                           const uint32_t block[3], lca_standing *standing)
{
    lca_problem problem = *setup->problem;
    for (int axis = 0; axis < 3; axis++)
        standing->block[axis] = problem.block[axis] = block[axis] ? block[axis] : 1;
    standing->occupancy = (lca_occupancy)LCA_OCCUPANCY_INIT;
    return lca_occupancy_compute(setup->device, kernel, &problem, &standing->occupancy);
}

lca_status lca_standing_of(const lca_setup *setup, const lca_kernel *kernel, lca_standing *standing)
{
    if (setup->problem->block[0])
        return stand_at(setup, kernel, setup->problem->block, standing);
    if (kernel->required_block[0])
        return stand_at(setup, kernel, kernel->required_block, standing);

    uint32_t bound = kernel->max_block_threads;
    uint32_t most = bound && bound < MOST_THREADS ? bound : MOST_THREADS;
    uint32_t block[3] = {bound ? most : USUAL_THREADS, 1, 1};
    lca_status status = stand_at(setup, kernel, block, standing);
    if (setup->view == LCA_VIEW_USUAL)
        return status;
    for (block[0] = WARP; status == LCA_OK && block[0] <= most && standing->occupancy.fraction < 1;
         block[0] += WARP) {
        lca_standing other;
        status = stand_at(setup, kernel, block, &other);
        if (status == LCA_OK && other.occupancy.fraction > standing->occupancy.fraction)
            *standing = other;
    }
    return status;
}

static uint64_t amount_of(const lca_kernel *kernel, resource which)
{
    return which == REGISTERS  ? kernel->regs
           : which == BARRIERS ? kernel->barriers
                               : kernel->static_smem;
}

static bool reaches(const lca_setup *setup, lca_kernel kernel, resource which, uint64_t amount,
                    double occupancy)
{
    if (which == REGISTERS)
        kernel.regs = (uint32_t)amount;
    else if (which == BARRIERS)
        kernel.barriers = (uint32_t)amount;
    else
        kernel.static_smem = amount;
    lca_standing standing;
    return lca_standing_of(setup, &kernel, &standing) == LCA_OK &&
           standing.occupancy.fraction >= occupancy;
}

/* The most of one resource with which the kernel reaches `occupancy`.
 * False unless it does with `low`, and does not with `high`. */
static bool find_cliff(const lca_setup *setup, const lca_kernel *kernel, resource which,
                       uint64_t low, uint64_t high, double occupancy, uint64_t *cliff)
{
    if (low >= high || !reaches(setup, *kernel, which, low, occupancy) ||
        reaches(setup, *kernel, which, high, occupancy))
        return false;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (reaches(setup, *kernel, which, middle, occupancy))
            low = middle;
        else
            high = middle;
    }
    *cliff = low;
    return true;
}

static void add_allowed_block(const lca_kernel *kernel, lca_text *out)
{
    if (kernel->required_block[0])
        lca_text_add(out, "exactly %s", lca_shape(kernel->required_block).text);
    else if (kernel->max_block_threads)
        lca_text_add(out, "at most %u threads", kernel->max_block_threads);
    else
        lca_text_add(out, "any size");
}

void lca_explain_loss(const lca_setup *setup, const lca_kernel *before, const lca_kernel *now,
                      double occupancy, lca_text *out)
{
    const char *joint = ": ";
    for (resource which = 0; which < RESOURCE_COUNT; which++) {
        uint64_t from = amount_of(before, which);
        uint64_t to = amount_of(now, which);
        uint64_t cliff = 0;
        if (to <= from)
            continue;
        lca_text_add(out, "%s%s rose from %" PRIu64 " to %" PRIu64 "%s", joint,
                     resources[which].name, from, to, resources[which].unit);
        if (find_cliff(setup, before, which, from, to, occupancy, &cliff))
            lca_text_add(out, ", past the cliff at %" PRIu64, cliff);
        joint = "; ";
    }
    if (before->max_block_threads == now->max_block_threads &&
        memcmp(before->required_block, now->required_block, sizeof now->required_block) == 0)
        return;
    lca_text_add(out, "%sits block went from ", joint);
    add_allowed_block(before, out);
    lca_text_add(out, " to ");
    add_allowed_block(now, out);
}

void lca_explain_shortfall(const lca_setup *setup, const lca_kernel *kernel, double occupancy,
                           lca_text *out)
{
    lca_standing standing;
    if (lca_standing_of(setup, kernel, &standing) != LCA_OK)
        return;
    const char *joint = ": ";
    for (resource which = 0; which < RESOURCE_COUNT; which++) {
        uint64_t amount = amount_of(kernel, which);
        uint64_t cliff = 0;
        bool has_cliff =
            find_cliff(setup, kernel, which, resources[which].least, amount, occupancy, &cliff);
        if (has_cliff)
            lca_text_add(out, "%scut %s from %" PRIu64 " to %" PRIu64 "%s", joint,
                         resources[which].name, amount, cliff, resources[which].unit);
        else if (standing.occupancy.limited_by & 1U << resources[which].limit)
            lca_text_add(out, "%slimited by %s", joint, resources[which].name);
        else
            continue;
        joint = "; ";
    }
    if (*joint == ':')
        lca_text_add(out, ": limited by %s",
                     standing.occupancy.limited_by & 1U << LCA_LIMIT_TENSOR_MEMORY
                         ? "tensor memory, which allows one block"
                         : "the block's size");
}
