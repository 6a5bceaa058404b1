/* Checking a device, a kernel and a problem, and filling in every default. */
#ifndef LCA_GPU_INPUTS_H
#define LCA_GPU_INPUTS_H

#include "gpu/settled.h"

lca_status lca_inputs_init(lca_inputs *inputs, const lca_device *device, const lca_kernel *kernel,
                           const lca_problem *problem);

/* The same with the kernel's code, or NULL. Its traits are used unless the kernel has its own. */
lca_status lca_inputs_with_code(lca_inputs *inputs, const lca_device *device,
                                const lca_kernel *kernel, const lca_code *code,
                                const lca_problem *problem);

/* The same for a caller's kernel, whose traits may be of any release: they are copied to `traits`.
 */
lca_status lca_inputs_import(lca_inputs *inputs, lca_traits *traits, const lca_device *device,
                             const lca_kernel *kernel, const lca_problem *problem);

/* Copies a caller's traits, of any release, and checks them. */
lca_status lca_traits_import(lca_traits *ours, const lca_traits *theirs);

/* "each", "stride", "rows" or "warps"; NULL for any other lca_mapping. */
const char *lca_mapping_name(uint32_t mapping);

/* The mapping that the proof or else the traits show; LCA_MAPPING_AUTO if neither does. */
lca_mapping lca_code_mapping(const lca_inputs *inputs);

/* How many extents that mapping has; 0 if it is not known. */
uint32_t lca_code_dims(const lca_inputs *inputs);

#endif
