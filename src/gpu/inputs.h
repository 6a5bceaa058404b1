/* A device, a kernel and a problem, checked and with every default filled in. */
#ifndef LCA_GPU_INPUTS_H
#define LCA_GPU_INPUTS_H

#include <stdbool.h>

#include <lcadvise/lcadvise.h>

enum { LCA_WARP = 32 };

/* It points at kernel.traits, which must be of this release's size, and at code. Both must outlive
 * it, or be set to NULL: a grid can be had without them. */
typedef struct lca_inputs {
    lca_device device;
    lca_kernel kernel;
    lca_problem problem;
    const lca_code *code;  /* NULL if none was read. */
    lca_safety safety;     /* At best; lca_launch_safety() has that of a launch. */
    uint32_t block_dims;   /* How many sides of the block are in use. */
    uint32_t cluster[3];   /* Ones with no cluster. */
    uint32_t tile[3];      /* The traits', so that a grid can be had without them. */
    bool mapping_inferred; /* From the traits. */
    bool flat;             /* One index runs over all the extents. */
} lca_inputs;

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

/* The kernel's traits, or blank ones. */
const lca_traits *lca_inputs_traits(const lca_inputs *inputs);

/* `size` in threads: ones past dims, a flat problem's extents multiplied, and each divided by the
 * elements that a thread covers. A warp for each row is a line of 32 threads a row. */
void lca_inputs_extents(const lca_inputs *inputs, const uint64_t size[3], uint64_t extents[3]);

uint64_t lca_inputs_dynamic_smem(const lca_inputs *inputs, const uint32_t block[3]);

#endif
