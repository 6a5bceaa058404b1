#include "gpu/budget.h"

#include <inttypes.h>

#include "base/arithmetic.h"
#include "base/sized.h"

enum { USUAL_REGS_LIMIT = 255, USUAL_THREAD_LIMIT = 1024 };

typedef struct search {
    const lca_inputs *inputs;
    lca_demand demand;
    uint32_t blocks;
} search;

/* The largest amount up to `high` that fits, where any less also does; 0 if none. */
static uint64_t largest_that(bool (*fits)(const search *, uint64_t), const search *s, uint64_t high)
{
    uint64_t low = 0;
    while (low < high) {
        uint64_t middle = high - (high - low) / 2;
        if (fits(s, middle))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static bool limit_allows(const search *s, const lca_demand *demand, lca_limit limit)
{
    lca_working working;
    lca_work_out(s->inputs, demand, &working);
    return working.result.blocks_by[limit] >= s->blocks;
}

static bool regs_fit(const search *s, uint64_t regs)
{
    lca_demand demand = s->demand;
    demand.regs = (uint32_t)regs;
    return limit_allows(s, &demand, LCA_LIMIT_REGISTERS);
}

static bool smem_fits(const search *s, uint64_t smem)
{
    lca_demand demand = s->demand;
    demand.smem = smem;
    return limit_allows(s, &demand, LCA_LIMIT_SHARED_MEMORY);
}

static uint32_t most_regs(const search *s)
{
    uint32_t limit = s->inputs->device.max_regs_per_thread;
    return (uint32_t)largest_that(regs_fit, s, limit ? limit : USUAL_REGS_LIMIT);
}

static uint64_t most_smem(const search *s)
{
    const lca_device *device = &s->inputs->device;
    return largest_that(smem_fits, s, lca_most(device->smem_per_sm, lca_smem_limit(device)));
}

/* The first limit that allows too few blocks however little the kernel uses; -1 if none does. */
static int unmovable_limit(const search *s, uint64_t least_smem)
{
    lca_demand demand = s->demand;
    demand.regs = 1;
    demand.smem = least_smem;
    lca_working working;
    lca_work_out(s->inputs, &demand, &working);
    for (int limit = 0; limit < LCA_LIMIT_COUNT; limit++)
        if (working.result.blocks_by[limit] < s->blocks)
            return limit;
    return -1;
}

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value > over ? value - over : 0;
}

void lca_headroom(const lca_inputs *inputs, const lca_working *working, lca_advice *advice)
{
    search s = {inputs, working->demand, working->result.blocks_per_sm};
    if (s.blocks) {
        advice->spare_regs = (uint32_t)excess(most_regs(&s), s.demand.regs);
        advice->spare_smem = excess(most_smem(&s), s.demand.smem);
    }
    s.blocks++;
    if (!s.blocks || unmovable_limit(&s, 0) >= 0)
        return;
    if (working->result.blocks_by[LCA_LIMIT_REGISTERS] < s.blocks)
        advice->cut_regs = (uint32_t)excess(s.demand.regs, most_regs(&s));
    if (working->result.blocks_by[LCA_LIMIT_SHARED_MEMORY] < s.blocks)
        advice->cut_smem = excess(s.demand.smem, most_smem(&s));
}

static bool block_runs(const search *s, const uint32_t block[3])
{
    lca_demand demand = lca_demand_of(s->inputs, block);
    lca_working working;
    lca_work_out(s->inputs, &demand, &working);
    return working.result.blocks_per_sm > 0;
}

static bool line_fits(const search *s, uint64_t threads)
{
    return block_runs(s, (uint32_t[3]){(uint32_t)threads, 1, 1});
}

/* With a halo the shape matters, and a square or a cube needs the least. */
static bool tile_fits(const search *s, uint64_t threads)
{
    uint32_t block[3] = {1, 1, 1};
    uint32_t axis = 0;
    for (uint64_t left = threads, factor = 2; left > 1; factor += left % factor != 0)
        if (left % factor == 0) {
            for (uint32_t other = 0; other < s->inputs->block_dims && other < 3; other++)
                axis = block[other] < block[axis] ? other : axis;
            block[axis] *= (uint32_t)factor;
            left /= factor;
        }
    return block_runs(s, block);
}

uint32_t lca_largest_block(const lca_inputs *inputs)
{
    const search s = {.inputs = inputs};
    const lca_problem *problem = &inputs->problem;
    const uint32_t *required = inputs->kernel.required_block;
    if (required[0])
        return block_runs(&s, required) ? (uint32_t)lca_volume(required) : 0;
    uint64_t limit = lca_thread_limit(inputs);
    if (!limit)
        limit = lca_most(inputs->device.max_threads_per_sm, USUAL_THREAD_LIMIT);
    limit = lca_capped(limit, inputs->needs.max_threads);
    if (inputs->block_dims == 1 || !(problem->halo || problem->smem_callback))
        return (uint32_t)largest_that(line_fits, &s, limit);
    for (limit = lca_least(limit, USUAL_THREAD_LIMIT); limit && !tile_fits(&s, limit);)
        limit = limit > LCA_WARP ? (limit - 1) / LCA_WARP * LCA_WARP : limit - 1;
    return (uint32_t)limit;
}

lca_status lca_budget_compute(const lca_device *device, const lca_kernel *kernel,
                              const lca_problem *problem, uint32_t blocks_per_sm,
                              lca_budget *budget)
{
    static const char *const fixes[LCA_LIMIT_COUNT] = {
        "it has too few warp slots; use a smaller block",
        "it has too few block slots; ask for fewer, larger blocks",
        "it has too few registers; use a smaller block",
        "it has too little shared memory; cut the static shared memory",
        "it has too few barriers; use fewer named barriers",
        "a kernel that allocates tensor memory has the SM to itself; ask for one block"};
    lca_inputs inputs;
    lca_traits traits;
    lca_status status = lca_inputs_import(&inputs, &traits, device, kernel, problem);
    if (status != LCA_OK)
        return status;
    if (!inputs.problem.block[0] || !blocks_per_sm)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "a budget needs the problem's block and at least one block per SM");
    search s = {&inputs, lca_demand_of(&inputs, inputs.problem.block), blocks_per_sm};
    int limit = unmovable_limit(&s, inputs.kernel.static_smem);
    if (limit >= 0)
        return LCA_FAIL(LCA_ERR_LAUNCH, "an SM cannot hold %u block%s of %" PRIu64 " threads: %s",
                        blocks_per_sm, blocks_per_sm == 1 ? "" : "s", s.demand.threads,
                        fixes[limit]);
    lca_budget ours = LCA_BUDGET_INIT;
    ours.max_regs = most_regs(&s);
    ours.max_dynamic_smem = excess(most_smem(&s), inputs.kernel.static_smem);
    return LCA_EXPORT(lca_budget, budget, &ours);
}
