/* Cubins: the ELF files of machine code that ptxas and nvlink write. */
#ifndef LCA_BINARY_CUBIN_H
#define LCA_BINARY_CUBIN_H

#include "binary/elf.h"
#include "binary/images.h"
#include "binary/list.h"

/* What a cubin outside a fatbin was compiled for. */
lca_status lca_cubin_target(const lca_elf *elf, lca_target *target);

/* Appends the kernels in an image's unpacked bytes. */
lca_status lca_cubin_read(const char *bytes, size_t length, const lca_image *image,
                          lca_kernels *kernels);

#endif
