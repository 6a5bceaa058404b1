/* The two halves of lca_kernels_select(). Neither needs libelf. */
#ifndef LCA_BINARY_SELECT_H
#define LCA_BINARY_SELECT_H

#include "binary/list.h"

/* Sets wanted[i] for each item that the name means. `wanted` starts as all false. */
lca_status lca_kernels_mark_named(const lca_kernels *kernels, const char *name, bool *wanted);

/* Appends to `selected` those wanted items that the device would run. */
lca_status lca_kernels_select_for(const lca_kernels *kernels, const bool *wanted,
                                  const lca_device *device, lca_kernels *selected);

#endif
