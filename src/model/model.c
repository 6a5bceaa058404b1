/* The machine and the scenarios that launches are timed under. */
#include "model/model.h"

#include "base/arithmetic.h"
#include "gpu/architecture.h"
#include "gpu/catalogue.h"
#include "gpu/code.h"
#include "model/constants.h"
#include "model/lanes.h"
#include "model/typical.h"

static lca_machine machine_of(lca_device device, uint32_t sm_count)
{
    const lca_known_gpu *typical = lca_gpu_typical(device.cc);
    float share = (float)sm_count / (float)typical->sm_count;
    lca_architecture_fill_timing(&device);
    float megahertz = (float)device.sm_clock_mhz;
    float gb_per_s = device.memory_gb_per_s ? (float)device.memory_gb_per_s
                                            : (float)typical->memory_gb_per_s * share;
    return (lca_machine){
        .sms = (float)sm_count,
        .l2_ports = (float)lca_most(sm_count, typical->sm_count),
        .cycles_per_microsecond = megahertz,
        .bytes_per_cycle = 1000 * gb_per_s / megahertz,
        .l1_bytes = (float)device.l1_bytes,
        .l2_bytes = device.l2_bytes ? (float)device.l2_bytes
                                    : lca_maxf((float)typical->l2_bytes * share, 1),
        .l1_holds_smem = device.cc >= 70,
        .schedulers = lca_maxf((float)device.warp_alloc_granularity, 1),
        .block_start = megahertz / (float)device.block_starts_per_us,
        /* No SM keeps more than four warps' lanes busy for long. */
        .issue = LCA_WARP / (float)lca_capped(4 * LCA_WARP, device.cores_per_sm),
        .fp64 = LCA_WARP / (float)device.fp64_lanes,
        .special = LCA_WARP / (float)device.special_lanes,
        .alu_latency = (float)device.alu_cycles,
        .shared_latency = (float)device.shared_cycles,
        .l1_latency = (float)device.l1_cycles,
        .l2_latency = (float)device.l2_cycles,
        .dram_latency = (float)device.dram_cycles,
    };
}

static void add_scenario(lca_model *model, const lca_traits *traits, lca_assumption assumed,
                         float odds)
{
    if (odds <= 0)
        return;
    lca_workload *workload = &model->scenarios[model->scenario_count++];
    lca_workload_of(traits, model->inputs, model->size, assumed, workload);
    workload->weight = odds;
}

static bool has_unknown_address(const lca_traits *traits)
{
    for (uint32_t i = 0; i < traits->access_count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (traits->accesses[i].stride[axis] == LCA_STRIDE_UNKNOWN)
                return true;
    return false;
}

/* Problems that are worth a GPU have long loops if they have few threads, and those that fit in
 * its memory have short ones if they have many. */
static float trips_scale(const lca_model *model)
{
    float threads = model->size[0] * model->size[1] * model->size[2];
    lca_lanes halvings = 16 - lca_lanes_log2(LANES(lca_minf(lca_maxf(threads, 256), 1e8F)));
    return lca_lanes_exp2(halvings * lca_fit.trips_with_size)[0];
}

/* With both unknown, only some lengths of loop meet each locality. */
static void add_assumptions(lca_model *model, const lca_traits *traits)
{
    enum { SOME, FEW, MANY, LENGTHS };
    static const uint8_t lengths_met[LCA_LOCALITIES] = {[LCA_IN_ORDER] = 1 << SOME,
                                                        [LCA_NEARBY] = 1 << FEW | 1 << MANY,
                                                        [LCA_WIDE] = 1 << SOME | 1 << FEW,
                                                        [LCA_SCATTERED] = 1 << SOME};
    const float trips[] = {lca_fit.some_trips, lca_fit.few_trips, lca_fit.many_trips};
    const float trip_odds[] = {1, lca_fit.odds_few, lca_fit.odds_many};
    const float locality_odds[] = {1, lca_fit.odds_nearby, lca_fit.odds_wide,
                                   lca_fit.odds_scattered};
    int lengths = lca_has_open_loop(traits, model->inputs) ? LENGTHS : 1;
    int localities = has_unknown_address(traits) ? LCA_LOCALITIES : 1;
    float scale = trips_scale(model);
    for (int length = 0; length < lengths; length++)
        for (int locality = 0; locality < localities; locality++) {
            const lca_assumption assumed = {lca_maxf(trips[length] * scale, 1),
                                            (lca_locality)locality};
            if (lengths == 1 || localities == 1 || lengths_met[locality] >> length & 1)
                add_scenario(model, traits, assumed, trip_odds[length] * locality_odds[locality]);
        }
}

static void add_typical_kernels(lca_model *model)
{
    lca_traits traits;
    for (int kind = 0; kind < LCA_TYPICAL_KINDS; kind++) {
        float odds = lca_typical_traits(model->inputs, model->size[0], kind, &traits);
        add_scenario(model, &traits, (lca_assumption){.trips = lca_fit.typical_trips}, odds);
    }
}

void lca_model_init(lca_model *model, const lca_inputs *inputs, const uint64_t extents[3],
                    uint32_t sm_count)
{
    const lca_traits *traits = lca_inputs_traits(inputs);
    model->inputs = inputs;
    for (int axis = 0; axis < 3; axis++)
        model->size[axis] = lca_minf((float)extents[axis], 1e12F);
    if (inputs->code && inputs->code->elements_per_trip > 1 &&
        inputs->problem.mapping == LCA_MAPPING_STRIDE && !inputs->problem.per_thread[0])
        model->size[0] = lca_maxf(model->size[0] / (float)inputs->code->elements_per_trip, 1);
    model->machine = machine_of(inputs->device, sm_count);
    model->from_traits = traits->region_count || traits->access_count;
    model->scenario_count = 0;
    if (model->from_traits)
        add_assumptions(model, traits);
    else
        add_typical_kernels(model);
    float total = 0;
    for (size_t i = 0; i < model->scenario_count; i++)
        total += model->scenarios[i].weight;
    for (size_t i = 0; i < model->scenario_count; i++)
        model->scenarios[i].weight /= total;
}
