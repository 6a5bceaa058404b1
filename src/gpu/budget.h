/* Inverse questions, answered by searching the forward arithmetic so that the two always agree. */
#ifndef LCA_GPU_BUDGET_H
#define LCA_GPU_BUDGET_H

#include "gpu/occupancy.h"

/* Sets the spare_* and cut_* fields of an advice whose first choice works out as `working`. */
void lca_headroom(const lca_inputs *inputs, const lca_working *working, lca_advice *advice);

/* The most threads that a block of this kernel can have; 0 if no block can run. */
uint32_t lca_largest_block(const lca_inputs *inputs);

#endif
