/* The device code in the running program and its shared libraries. Safe across threads. */
#ifndef LCA_RUNTIME_OWN_CODE_H
#define LCA_RUNTIME_OWN_CODE_H

#include "runtime/hooks.h"

/* Each gives LCA_ERR_NOT_FOUND if the file that holds the kernel's stub lacks what it needs. */
lca_status lca_own_code_read(const lca_kernel_origin *origin, lca_code *code);

/* Of the kernel's machine code, or of its PTX if the driver compiled that. */
lca_status lca_own_code_digest(const lca_kernel_origin *origin, uint64_t *digest);

#endif
