/* Reading the code of a listed kernel. */
#ifndef LCA_BINARY_CODE_H
#define LCA_BINARY_CODE_H

#include <lcadvise/io/kernels.h>

#include "base/text.h"
#include "gpu/code.h"

/* lca_kernels_traits(), with all the rest that the code tells. */
lca_status lca_kernels_read_code(const lca_kernels *kernels, size_t index, lca_code *code);

/* Appends the whole module that the kernel's code is read from. */
lca_status lca_kernels_copy_ptx(const lca_kernels *kernels, size_t index, lca_text *ptx);

#endif
