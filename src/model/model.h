/* The cost model: how long a launch is likely to take. docs/model.md describes it. */
#ifndef LCA_MODEL_MODEL_H
#define LCA_MODEL_MODEL_H

#include "base/text.h"
#include "gpu/rules.h"
#include "model/workload.h"

enum { LCA_MAX_SCENARIOS = 6 };

/* What the constants scale with. Times are in cycles. */
typedef struct lca_machine {
    float sms;
    float l2_ports; /* The SMs that L2 is built to serve. */
    float cycles_per_microsecond;
    float bytes_per_cycle;
    float l1_bytes, l2_bytes;
    bool l1_holds_smem;
    float schedulers;
    float block_start;
    float issue, fp64, special; /* What one warp's instruction takes of an SM's lanes. */
    float alu_latency, shared_latency, l1_latency, l2_latency, dram_latency;
} lca_machine;

/* What is not known about the kernel is a set of scenarios, whose weights sum to 1. */
typedef struct lca_model {
    const lca_inputs *inputs;
    float size[3];
    lca_machine machine;
    bool from_traits;
    size_t scenario_count;
    lca_workload scenarios[LCA_MAX_SCENARIOS];
} lca_model;

/* The causes of a launch's time, each of which an estimate can leave out. */
enum {
    LCA_CAUSE_LAYOUT = 1,
    LCA_CAUSE_FIXED_WORK = 2,
    LCA_CAUSE_BLOCK_STARTS = 4,
    LCA_CAUSE_BALANCE = 8,
    LCA_CAUSE_LATENCY = 16,
    LCA_CAUSE_DIVERGENCE = 32,
    LCA_CAUSE_CACHE = 64
};

void lca_model_init(lca_model *model, const lca_inputs *inputs, const uint64_t extents[3],
                    uint32_t sm_count);

/* Sets each candidate's microseconds to the weighted geometric mean over the scenarios. `without`
 * holds the causes to leave out. `log_times`, if not NULL, receives the base-2 logarithm of each.
 */
void lca_model_time(const lca_model *model, lca_candidate *candidates, size_t count,
                    unsigned without, float (*log_times)[LCA_MAX_SCENARIOS]);

/* Ratios of speed. Four times in five, the true one lies between `low` and `high`. */
typedef struct lca_gain {
    float likely, low, high;
} lca_gain;

lca_gain lca_model_gain(const lca_model *model, const lca_candidate *faster,
                        const lca_candidate *slower);

/* If it is not, the slower launch is within the noise of the faster one, and counts as good. */
static inline bool lca_gain_is_clear(lca_gain gain)
{
    return gain.low > 1;
}

/* Adds the chief cause that makes `faster` beat `slower`, as a clause. */
void lca_model_compare(const lca_model *model, const lca_candidate *faster,
                       const lca_candidate *slower, lca_text *clause);

#endif
