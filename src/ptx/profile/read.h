/* The way in: from a module and a kernel to all that its code tells. */
#ifndef LCA_PTX_PROFILE_READ_H
#define LCA_PTX_PROFILE_READ_H

#include "gpu/code.h"
#include "gpu/target.h"
#include "ptx/ir/module.h"

/* Fills every byte of `code`. Fails only for lack of memory. */
lca_status lca_ptx_read_code(const ptx_module *module, const ptx_function *kernel, lca_code *code);

/* The same from text, with the arguments and errors of lca_traits_parse(). */
lca_status lca_ptx_parse_code(const void *ptx, size_t length, const char *kernel_name,
                              lca_code *code);

/* Gives the caller a copy to free if `status` is LCA_OK, and otherwise NULL. */
lca_status lca_code_hand_over(lca_status status, const lca_code *found, lca_code **code);

/* Code compiled for another target may have other source, chosen by __CUDA_ARCH__. Unless `machine`
 * is the PTX's own target, this takes back the proof and the witnesses, and says why. */
void lca_code_disown(lca_code *code, lca_target ptx, lca_target machine);

#endif
