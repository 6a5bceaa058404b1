/* Reading build logs: ptxas -v, nvlink -v and cuobjdump -res-usage. Needs libc alone. */
#ifndef LCA_FORMATS_LOG_LOG_H
#define LCA_FORMATS_LOG_LOG_H

#include "binary/list.h"

/* Appends each kernel whose figures are surely its own, and warns of the rest. Text with no
 * compiler output adds nothing; output of which nothing can be used is LCA_ERR_INPUT. */
lca_status lca_log_read(const void *bytes, size_t length, const char *source_name,
                        lca_kernels *kernels);

#endif
