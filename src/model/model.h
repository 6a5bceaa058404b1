/* The cost model: how long a launch is likely to take. docs/model.md describes it. */
#ifndef LCA_MODEL_MODEL_H
#define LCA_MODEL_MODEL_H

#include "base/text.h"
#include "gpu/rules.h"
#include "model/workload.h"

enum { LCA_MAX_SCENARIOS = 5 };

/* What the constants scale with. */
typedef struct lca_machine {
    float sms;
    float bytes_per_ns;
    float l1_bytes; /* With shared memory, which is carved out of it. */
    float l2_bytes;
    float schedulers;
    float issue_scale, fp64_scale; /* Time per instruction, against the fitted GPU's. */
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

/* Adds the chief cause that makes `faster` beat `slower`, as a clause. */
void lca_model_compare(const lca_model *model, const lca_candidate *faster,
                       const lca_candidate *slower, lca_text *clause);

#endif
