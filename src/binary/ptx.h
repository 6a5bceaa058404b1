/* Kernels in PTX. */
#ifndef LCA_BINARY_PTX_H
#define LCA_BINARY_PTX_H

#include "binary/images.h"
#include "binary/list.h"

/* Appends the kernels in an image's unpacked text. An image with no target gets the module's. */
lca_status lca_ptx_kernels_read(const char *text, size_t length, lca_image *image,
                                lca_kernels *kernels);

/* Readies a list that has images for lca_kernels_traits(). Both are in traits.c. */
lca_status lca_kernels_enable_traits(lca_kernels *kernels);

#endif
