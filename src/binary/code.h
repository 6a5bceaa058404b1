/* Reading the code of a listed kernel. */
#ifndef LCA_BINARY_CODE_H
#define LCA_BINARY_CODE_H

#include <lcadvise/io/kernels.h>

#include "gpu/code.h"

/* lca_kernels_traits(), with all the rest that the code tells. */
lca_status lca_kernels_read_code(const lca_kernels *kernels, size_t index, lca_code *code);

#endif
