/* The Nsight Compute metrics that describe a launch, and their values as any locale prints them. */
#ifndef LCA_FORMATS_PROFILE_METRICS_H
#define LCA_FORMATS_PROFILE_METRICS_H

#include <stdint.h>

#include "base/cells.h"

typedef enum lca_metric {
    LCA_METRIC_REGS,
    LCA_METRIC_STATIC_SMEM,
    LCA_METRIC_DYNAMIC_SMEM,
    LCA_METRIC_SMEM_CONFIG,
    LCA_METRIC_THREADS,
    LCA_METRIC_BLOCKS,
    LCA_METRIC_BLOCK_X,
    LCA_METRIC_BLOCK_Y,
    LCA_METRIC_BLOCK_Z,
    LCA_METRIC_GRID_X,
    LCA_METRIC_GRID_Y,
    LCA_METRIC_GRID_Z,
    LCA_METRIC_CLUSTER,
    LCA_METRIC_SMS,
    LCA_METRIC_DEVICE_SMS,
    LCA_METRIC_MAJOR,
    LCA_METRIC_MINOR,
    LCA_METRIC_SMEM_LIMIT,
    LCA_METRIC_BARRIER_LIMIT,
    LCA_METRICS
} lca_metric;

/* Each metric's label, which may be empty, and its raw name. */
extern const char *const lca_metric_names[LCA_METRICS][2];

/* LCA_METRICS if the cell names none. */
lca_metric lca_metric_find(lca_cell name);

/* "45.57 Kbyte" stands for anything from 45,565 to 45,575 bytes. */
typedef struct lca_reading {
    uint64_t value; /* The roundest that it may be. */
    uint64_t most;
} lca_reading;

/* Reads the number at *at, and moves *at past it. `unit` may be empty. */
bool lca_reading_parse(const char **at, lca_cell unit, lca_reading *reading);

#endif
