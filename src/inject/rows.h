/* Sorting launches into the record's rows. */
#ifndef LCA_INJECT_ROWS_H
#define LCA_INJECT_ROWS_H

#include "inject/kernels.h"

/* The row of a launch that this thread is making, or of one that CUDA has just refused with
 * `error`. A new row gets this thread's call site. NULL if the record is full. */
lca_recorded_row *lca_row_of(lca_record *record, const lca_sighting *seen, int error);

/* The same for a kernel that ran in a graph. It calls nothing of CUDA's. */
lca_recorded_row *lca_row_in_graph(lca_record *record, const char *name, const lca_sides *sides,
                                   uint32_t dynamic_smem);

#endif
