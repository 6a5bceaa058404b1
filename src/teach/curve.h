/* Occupancy as one resource varies and the others stay: a staircase, found by asking the core. */
#ifndef LCA_TEACH_CURVE_H
#define LCA_TEACH_CURVE_H

#include <stdbool.h>

#include <lcadvise/lcadvise.h>

typedef enum lca_resource { LCA_THREADS, LCA_REGS, LCA_SMEM } lca_resource;

/* The most that one block may have. Where an invented GPU sets no limit, that of real ones. */
uint64_t lca_resource_limit(const lca_device *device, lca_resource resource);

/* A run of values with the same answer. It begins after the stair before it. */
typedef struct lca_stair {
    uint64_t last;
    double fraction;
    uint32_t blocks_per_sm;
    uint32_t limited_by;
} lca_stair;

typedef struct lca_curve {
    lca_stair *stairs; /* The caller frees them, after a failure too. */
    size_t count;
    uint64_t end;     /* The most that the device allows, or a little more if `current` is. */
    uint64_t current; /* What the advice has. It may lie beyond the end. */
} lca_curve;

/* The curve through the advice's first choice, by the textbook's rules or the hardware's. */
lca_status lca_curve_trace(const lca_advice *advice, lca_resource resource, bool textbook,
                           lca_curve *curve);

#endif
