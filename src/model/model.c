/* The machine and the scenarios that launches are timed under. */
#include "model/model.h"

#include "base/arithmetic.h"
#include "gpu/catalogue.h"
#include "model/constants.h"
#include "model/typical.h"

/* Only the data-centre chips run doubles at half the rate of floats. */
static bool has_fast_fp64(uint32_t cc)
{
    return cc == 35 || cc == 37 || (cc % 10 == 0 && cc >= 60 && cc <= 100);
}

static lca_machine machine_of(const lca_device *device, uint32_t sm_count)
{
    lca_machine machine = {
        .sms = (float)sm_count,
        .bytes_per_ns = (float)device->memory_gb_per_s,
        .l1_bytes = (float)device->smem_per_sm + 28 * 1024,
        .l2_bytes = (float)device->l2_bytes,
        .schedulers = lca_maxf((float)device->warp_alloc_granularity, 1),
        .issue_scale = device->cores_per_sm ? lca_maxf(128 / (float)device->cores_per_sm, 1) : 1,
    };
    machine.fp64_scale = has_fast_fp64(device->cc) ? machine.issue_scale : 32;
    if (!device->memory_gb_per_s || !device->l2_bytes) {
        const lca_known_gpu *typical = lca_gpu_typical(device->cc);
        float share = machine.sms / (float)typical->sm_count;
        if (!device->memory_gb_per_s)
            machine.bytes_per_ns = (float)typical->memory_gb_per_s * share;
        if (!device->l2_bytes)
            machine.l2_bytes = lca_maxf((float)typical->l2_bytes * share, 1);
    }
    return machine;
}

static void add_scenario(lca_model *model, const lca_traits *traits, lca_assumption guess,
                         float odds)
{
    if (odds <= 0)
        return;
    lca_workload *workload = &model->scenarios[model->scenario_count++];
    lca_workload_of(traits, model->inputs, model->size, guess, workload);
    workload->weight = odds;
}

static bool has_open_loop(const lca_traits *traits)
{
    for (uint32_t i = 0; i < traits->region_count; i++)
        if (traits->regions[i].trips[0] > LCA_TRIPS_SIZE_Z ||
            traits->regions[i].trips[1] > LCA_TRIPS_SIZE_Z)
            return true;
    return false;
}

static bool has_unknown_address(const lca_traits *traits)
{
    for (uint32_t i = 0; i < traits->access_count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (traits->accesses[i].stride[axis] == LCA_STRIDE_UNKNOWN)
                return true;
    return false;
}

static void add_guesses(lca_model *model, const lca_traits *traits)
{
    float long_loops = has_open_loop(traits) ? 1 : 0;
    float near = has_unknown_address(traits) ? lca_fit.scatter_locality : 0;
    add_scenario(model, traits, (lca_assumption){lca_fit.few_trips, true}, 1);
    add_scenario(model, traits, (lca_assumption){lca_fit.many_trips, true}, long_loops);
    add_scenario(model, traits, (lca_assumption){lca_fit.few_trips, false}, near);
    add_scenario(model, traits, (lca_assumption){lca_fit.many_trips, false}, near * long_loops);
    if (long_loops + near > 0)
        add_scenario(model, traits, (lca_assumption){1, false}, lca_fit.odds_light);
}

static void add_typical_kernels(lca_model *model)
{
    lca_traits traits;
    for (int kind = 0; kind < LCA_TYPICAL_KINDS; kind++) {
        float odds = lca_typical_traits(model->inputs, kind, &traits);
        add_scenario(model, &traits, (lca_assumption){0}, odds);
    }
}

void lca_model_init(lca_model *model, const lca_inputs *inputs, const uint64_t extents[3],
                    uint32_t sm_count)
{
    const lca_traits *traits = lca_inputs_traits(inputs);
    model->inputs = inputs;
    for (int axis = 0; axis < 3; axis++)
        model->size[axis] = lca_minf((float)extents[axis], 1e12F);
    model->machine = machine_of(&inputs->device, sm_count);
    model->from_traits = traits->region_count || traits->access_count;
    model->scenario_count = 0;
    if (model->from_traits)
        add_guesses(model, traits);
    else
        add_typical_kernels(model);
    float total = 0;
    for (size_t i = 0; i < model->scenario_count; i++)
        total += model->scenarios[i].weight;
    for (size_t i = 0; i < model->scenario_count; i++)
        model->scenarios[i].weight /= total;
}
