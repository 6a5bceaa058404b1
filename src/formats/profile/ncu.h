/* Reading what Nsight Compute prints: its details, raw and summary pages, as text or CSV. */
#ifndef LCA_FORMATS_PROFILE_NCU_H
#define LCA_FORMATS_PROFILE_NCU_H

#include "binary/list.h"

/* Appends each kernel once for each way that it was launched. Text that is no report adds nothing;
 * a report of which nothing can be used is LCA_ERR_INPUT. */
lca_status lca_ncu_read(const void *bytes, size_t length, lca_kernels *kernels);

#endif
