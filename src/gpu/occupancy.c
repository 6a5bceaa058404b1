#include "gpu/occupancy.h"

#include "base/arithmetic.h"
#include "base/sized.h"
#include "gpu/architecture.h"

/* A launch with clusters holds this many blocks on an SM at most, and each cluster lies within one
 * GPC of about this many SMs. Both were measured on an H100. */
enum { CLUSTER_BLOCKS_PER_SM = 8, SMS_PER_GPC = 16 };
enum { FIRST_CC_WITH_TENSOR_MEMORY = 100 };

const char *lca_limit_name(lca_limit limit)
{
    static const char *const names[LCA_LIMIT_COUNT] = {
        "warps", "blocks", "registers", "shared_memory", "barriers", "tensor_memory"};
    return (unsigned)limit < LCA_COUNT(names) ? names[limit] : NULL;
}

static uint32_t how_many_fit(uint64_t capacity, uint64_t each)
{
    return capacity && each ? (uint32_t)lca_least(capacity / each, LCA_UNLIMITED - 1)
                            : LCA_UNLIMITED;
}

uint32_t lca_thread_limit(const lca_inputs *inputs)
{
    uint32_t device = inputs->device.max_threads_per_block;
    uint32_t bounds = inputs->kernel.max_block_threads;
    return device ? (uint32_t)lca_capped(device, bounds) : bounds;
}

uint32_t lca_smem_limit(const lca_device *device)
{
    return (uint32_t)lca_most(device->smem_per_block, device->smem_per_block_optin);
}

static uint32_t blocks_by_warps(const lca_inputs *inputs, const lca_working *working)
{
    if (lca_exceeds(working->demand.threads, lca_thread_limit(inputs)))
        return 0;
    if (inputs->device.max_threads_per_sm && !working->result.max_warps_per_sm)
        return 0;
    return how_many_fit(working->result.max_warps_per_sm, working->result.warps_per_block);
}

/* Fermi grants a double unit for two register counts in each eight, from 21 to 46. */
static uint32_t register_unit(const lca_device *device, uint32_t regs)
{
    bool doubled = device->cc / 10 == 2 && regs >= 21 && regs <= 46 && (regs - 21) % 8 < 2;
    return (uint32_t)lca_most(device->reg_alloc_unit, 1) << doubled;
}

/* Each part of the SM has its own register file, and a warp lives in one of them. */
static uint32_t grant_by_warp(const lca_device *device, lca_working *w)
{
    uint64_t warps = w->result.warps_per_block;
    w->warp_regs = lca_round_up(w->warp_regs_asked, w->reg_unit);
    w->regs_per_part = device->regs_per_sm / w->reg_parts;
    w->warps_per_part = w->regs_per_part / lca_most(w->warp_regs, 1);
    w->warps_by_regs = w->warps_per_part * w->reg_parts;
    /* From Kepler on the launch pads the block to every part, and 6.0 refuses what 6.1 would. */
    uint64_t padding = device->cc / 10 == 2 ? 1 : device->cc == 60 ? 4 : w->reg_parts;
    w->checked_warps = lca_round_up(warps, padding);
    w->checked_regs = lca_product(w->warp_regs, w->checked_warps);
    w->result.regs_granted = lca_product(w->warp_regs, warps);
    if (!device->regs_per_sm) /* An invented GPU left them out. */
        return LCA_UNLIMITED;
    return w->warps_by_regs ? how_many_fit(w->warps_by_regs, warps) : 0;
}

static uint32_t blocks_by_registers(const lca_device *device, lca_working *w)
{
    uint32_t regs = w->demand.regs;
    if (!regs)
        return LCA_UNLIMITED;
    w->warp_regs = w->warp_regs_asked = (uint64_t)regs * LCA_WARP;
    w->reg_unit = register_unit(device, regs);
    w->reg_parts = lca_most(device->warp_alloc_granularity, 1);
    w->register_rule = w->demand.textbook     ? LCA_REGISTERS_BY_THREAD
                       : device->cc / 10 == 1 ? LCA_REGISTERS_BY_BLOCK
                                              : LCA_REGISTERS_BY_WARP;
    uint32_t blocks;
    if (w->register_rule == LCA_REGISTERS_BY_WARP) {
        blocks = grant_by_warp(device, w);
    } else {
        w->checked_warps = lca_round_up(w->result.warps_per_block, w->reg_parts);
        w->checked_regs = w->result.regs_granted =
            w->demand.textbook
                ? lca_product(regs, w->demand.threads)
                : lca_round_up(lca_product(w->warp_regs, w->checked_warps), w->reg_unit);
        blocks = how_many_fit(device->regs_per_sm, w->result.regs_granted);
    }
    bool refused = lca_exceeds(regs, device->max_regs_per_thread) ||
                   lca_exceeds(w->checked_regs, device->regs_per_block);
    return refused ? 0 : blocks;
}

/* The smallest carve-out that meets the kernel's wish and holds one block. */
static uint32_t smem_capacity(const lca_inputs *inputs, uint64_t granted)
{
    const lca_device *device = &inputs->device;
    if (!(inputs->kernel.flags & LCA_KERNEL_CARVEOUT) || device->cc < 70)
        return device->smem_per_sm;
    uint64_t wish = (uint64_t)inputs->kernel.carveout_percent * device->smem_per_sm / 100;
    const uint16_t *sizes = lca_architecture_near(device->cc)->carveouts_kb;
    for (int i = 0; i < LCA_MAX_CARVEOUTS; i++)
        if (sizes[i] * 1024U >= lca_most(wish, granted))
            return (uint32_t)lca_least(sizes[i] * 1024U, device->smem_per_sm);
    return device->smem_per_sm;
}

static uint32_t blocks_by_shared_memory(const lca_inputs *inputs, lca_working *w)
{
    const lca_device *device = &inputs->device;
    w->smem_reserve = w->demand.textbook ? 0 : device->smem_reserved_per_block;
    w->smem_unit = w->demand.textbook ? 1 : lca_most(device->smem_alloc_unit, 1);
    w->smem_asked = lca_sum(w->demand.smem, w->smem_reserve);
    w->result.smem_granted = lca_round_up(w->smem_asked, w->smem_unit);
    w->result.smem_capacity = smem_capacity(inputs, w->result.smem_granted);
    if (lca_exceeds(w->demand.smem, lca_smem_limit(device)))
        return 0;
    return how_many_fit(w->result.smem_capacity, w->result.smem_granted);
}

lca_demand lca_demand_of(const lca_inputs *inputs, const uint32_t block[3])
{
    /* A tile kernel's block of 1 stands for the threads that the compiler chose. */
    const uint32_t *compiled = inputs->kernel.required_block;
    bool is_tile = (inputs->kernel.flags & LCA_KERNEL_TILE) && compiled[0];
    return (lca_demand){
        .threads = lca_volume(is_tile ? compiled : block),
        .smem = lca_sum(inputs->kernel.static_smem, lca_inputs_dynamic_smem(inputs, block)),
        .regs = inputs->kernel.regs,
        .textbook = inputs->problem.flags & LCA_TEXTBOOK,
    };
}

void lca_work_out(const lca_inputs *inputs, const lca_demand *demand, lca_working *working)
{
    const lca_device *device = &inputs->device;
    *working = (lca_working){.demand = *demand, .result = LCA_OCCUPANCY_INIT};
    lca_occupancy *result = &working->result;
    result->warps_per_block =
        (uint32_t)lca_least(lca_divide_up(demand->threads, LCA_WARP), UINT32_MAX);
    result->max_warps_per_sm = device->max_threads_per_sm / LCA_WARP;

    uint32_t *by = result->blocks_by;
    for (size_t limit = 0; limit < LCA_COUNT(result->blocks_by); limit++)
        by[limit] = LCA_UNLIMITED;
    by[LCA_LIMIT_WARPS] = blocks_by_warps(inputs, working);
    by[LCA_LIMIT_BLOCKS] = how_many_fit(device->max_blocks_per_sm, 1);
    by[LCA_LIMIT_REGISTERS] = blocks_by_registers(device, working);
    by[LCA_LIMIT_SHARED_MEMORY] = blocks_by_shared_memory(inputs, working);
    if (!demand->textbook)
        by[LCA_LIMIT_BARRIERS] = how_many_fit(device->barriers_per_sm, inputs->kernel.barriers);
    /* cuda_occupancy.h counts 128 "virtual resources" an SM, and such a kernel starts with all. */
    if (!demand->textbook && (inputs->kernel.flags & LCA_KERNEL_TENSOR_MEMORY) &&
        device->cc >= FIRST_CC_WITH_TENSOR_MEMORY)
        by[LCA_LIMIT_TENSOR_MEMORY] = 1;

    result->blocks_per_sm = LCA_UNLIMITED;
    for (int limit = 0; limit < LCA_LIMIT_COUNT; limit++)
        result->blocks_per_sm = (uint32_t)lca_least(result->blocks_per_sm, by[limit]);
    for (int limit = 0; limit < LCA_LIMIT_COUNT; limit++)
        result->limited_by |= (uint32_t)(by[limit] == result->blocks_per_sm) << limit;
    working->resident_warps = (uint64_t)result->blocks_per_sm * result->warps_per_block;
    if (result->max_warps_per_sm)
        result->fraction = (double)working->resident_warps / result->max_warps_per_sm;
}

uint64_t lca_resident_blocks(const lca_inputs *inputs, uint32_t blocks_per_sm, uint32_t sm_count)
{
    uint64_t cluster = lca_volume(inputs->cluster);
    if (cluster <= 1)
        return (uint64_t)blocks_per_sm * sm_count;
    /* Disabled units leave about one pair of SMs in sixteen too isolated for more than two. */
    uint64_t usable = cluster <= 2 ? sm_count : sm_count - sm_count / (2 * SMS_PER_GPC) * 2;
    uint64_t per_sm = lca_least(blocks_per_sm, CLUSTER_BLOCKS_PER_SM);
    uint64_t clusters = usable / SMS_PER_GPC * (SMS_PER_GPC * per_sm / cluster);
    uint64_t rest = usable % SMS_PER_GPC;
    if (rest >= cluster || !clusters)
        clusters += rest * per_sm / cluster;
    return clusters * cluster;
}

lca_status lca_occupancy_compute(const lca_device *device, const lca_kernel *kernel,
                                 const lca_problem *problem, lca_occupancy *occupancy)
{
    lca_inputs inputs;
    lca_traits traits;
    lca_status status = lca_inputs_import(&inputs, &traits, device, kernel, problem);
    if (status != LCA_OK)
        return status;
    if (!inputs.problem.block[0])
        return LCA_FAIL(LCA_ERR_ARGUMENT, "occupancy is that of a block; set the problem's block");
    lca_demand demand = lca_demand_of(&inputs, inputs.problem.block);
    lca_working working;
    lca_work_out(&inputs, &demand, &working);
    return LCA_EXPORT(lca_occupancy, occupancy, &working.result);
}
