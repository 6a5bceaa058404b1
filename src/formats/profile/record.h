/* What a profile says of one launch, and the listed kernel that it becomes. */
#ifndef LCA_FORMATS_PROFILE_RECORD_H
#define LCA_FORMATS_PROFILE_RECORD_H

#include "binary/list.h"
#include "formats/profile/metrics.h"

/* It starts as zeros. */
typedef struct lca_profiled {
    size_t line; /* Where it starts; 0 if nothing is recorded yet. */
    lca_cell name;
    char gpu_name[sizeof(lca_device){0}.name];
    uint32_t stated; /* A bit for each metric. */
    lca_reading readings[LCA_METRICS];
} lca_profiled;

/* It starts as zeros, but for the list. */
typedef struct lca_profile {
    lca_kernels *kernels;
    lca_profiled launch; /* The one being read. */
    void *seen;          /* Digests of the launches that are listed. */
    const lca_device *last_gpu;
    size_t unread_count; /* Launches with too few metrics. */
    size_t first_unread_line;
} lca_profile;

static inline bool lca_profiled_has(const lca_profiled *launch, lca_metric metric)
{
    return launch->stated >> metric & 1;
}

/* The first value of a metric stays. */
void lca_profiled_set(lca_profiled *launch, lca_metric metric, lca_reading reading);

/* Lists the launch being read unless an equal one is listed, and starts another at `line`. */
lca_status lca_profile_next(lca_profile *profile, size_t line);

/* Lists the last launch if `status` is LCA_OK, tells of those left out, and frees the profile. */
lca_status lca_profile_finish(lca_profile *profile, lca_status status);

#endif
