/* A launch's time: how the GPU overlaps blocks of a known cost. */
#include "base/arithmetic.h"
#include "model/block_cost.h"
#include "model/constants.h"

/* Two things that overlap, but not perfectly: the larger, plus `share` of it when they are equal.
 */
static inline lca_lanes overlapped(lca_lanes a, lca_lanes b, float share)
{
    lca_lanes ratio = MOST(LEAST(a, b) / MOST(MOST(a, b), 1e-9F), 1e-3F);
    return MOST(a, b) * (1 + share * ratio * ratio * ratio);
}

/* How long an SM's units are busy with `blocks` blocks. A warp stays with one scheduler, so five
 * warps take as long to issue as eight. */
static inline lca_lanes busy_time(const lca_machine *machine, const lca_geometry *g,
                                  const lca_block_cost *cost, lca_lanes blocks, bool evenly)
{
    lca_lanes each_scheduler = g->warps / machine->schedulers;
    lca_lanes issuing = evenly ? blocks : lca_lanes_up(blocks * each_scheduler) / each_scheduler;
    lca_lanes memory = blocks * overlapped(cost->l1, cost->link, lca_fit.units_overlap);
    return overlapped(issuing * cost->issue, memory, lca_fit.units_overlap);
}

/* How long an SM takes over `blocks` blocks, `at_once` at a time, that each keep it busy for
 * `each`. The first waves move in step, so a last one that is nearly empty still takes a block's
 * lifetime. Later the blocks have drifted apart, and part of a wave takes only its share. */
static inline lca_lanes waves_time(lca_lanes blocks, lca_lanes at_once, lca_lanes each,
                                   lca_lanes lifetime)
{
    lca_lanes full_waves = lca_lanes_up(MOST(blocks / at_once - 1, 0));
    lca_lanes left = MOST(blocks - full_waves * at_once, 0);
    lca_lanes wave = overlapped(each * at_once, lifetime, lca_fit.waits_overlap);
    lca_lanes in_step = lca_fit.waves_in_step / (lca_fit.waves_in_step + full_waves);
    return full_waves * wave + in_step * overlapped(each * left, lifetime, lca_fit.waits_overlap) +
           (1 - in_step) * wave * left / at_once;
}

static lca_lanes launch_time(const lca_machine *machine, const lca_geometry *g,
                             const lca_block_cost *cost, unsigned without)
{
    bool evenly = without & LCA_CAUSE_BALANCE;
    lca_lanes on_sm = evenly ? g->blocks / machine->sms : g->on_busiest;
    /* Edge blocks are light, but the busiest SM may get none of them. */
    lca_lanes load = evenly ? on_sm : on_sm + g->heaviest - 1;
    lca_lanes own = evenly ? LANES(0) : busy_time(machine, g, cost, g->heaviest, evenly);
    lca_lanes lifetime = cost->latency + lca_fit.own_work * own;
    lca_lanes memory = g->blocks * overlapped(cost->l2, cost->dram, lca_fit.limits_overlap);
    lca_lanes each =
        overlapped(busy_time(machine, g, cost, load, evenly), memory, lca_fit.limits_overlap) /
        on_sm;
    lca_lanes running = waves_time(on_sm, g->blocks_per_sm, each, lifetime) + lca_fit.tail * own +
                        lca_fit.stagger * cost->latency * (1 - 1 / g->resident);

    float start = lca_maxf(machine->block_start, lca_fit.block_start_on_sm / machine->sms);
    float counted = without & LCA_CAUSE_BLOCK_STARTS ? 0 : 1;

    lca_lanes starting = g->blocks * (counted * start);
    lca_lanes waking =
        counted * (g->busy_sms * lca_fit.sm_start + g->resident * lca_fit.first_blocks);
    /* The closing atomics of the blocks that end together have nothing to hide behind. */
    lca_lanes closing = LEAST(g->blocks, machine->sms * g->blocks_per_sm) * cost->atomics;
    lca_lanes serial = MOST(starting, g->blocks * cost->atomics - closing) + lifetime;
    return LEAST(lca_fit.launch + waking + overlapped(running, serial, lca_fit.starts_overlap) +
                     closing,
                 1e30F);
}

/* Of so many sizes that are no power of two, one often looks best by the model's error alone. */
static inline lca_lanes handicap_of(const lca_geometry *g)
{
    lca_mask is_power = ((lca_mask)g->threads & 0x7fffff) == 0;
    return WHERE(is_power, 0, lca_fit.unusual);
}

void lca_model_time(const lca_model *model, lca_candidate *candidates, size_t count,
                    unsigned without, float (*log_times)[LCA_MAX_SCENARIOS])
{
    for (size_t first = 0; first < count; first += LCA_LANES) {
        size_t lanes = lca_least(count - first, LCA_LANES);
        lca_geometry geometry;
        lca_lanes mean = LANES(0);
        lca_geometry_of(model, candidates + first, lanes, &geometry);
        lca_lanes handicap = handicap_of(&geometry);
        for (size_t s = 0; s < model->scenario_count; s++) {
            const lca_workload *workload = &model->scenarios[s];
            lca_block_cost cost = lca_block_cost_of(&model->machine, &geometry, workload, without);
            lca_lanes logs =
                handicap + lca_lanes_log2(launch_time(&model->machine, &geometry, &cost, without));
            mean += workload->weight * logs;
            for (size_t lane = 0; log_times && lane < lanes; lane++)
                log_times[first + lane][s] = logs[lane];
        }
        lca_lanes cycles = lca_lanes_exp2(mean);
        for (size_t lane = 0; lane < lanes; lane++)
            candidates[first + lane].microseconds =
                cycles[lane] / model->machine.cycles_per_microsecond;
    }
}
