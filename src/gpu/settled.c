#include "gpu/settled.h"

#include "base/arithmetic.h"

const lca_traits *lca_inputs_traits(const lca_inputs *inputs)
{
    static const lca_traits blank = LCA_TRAITS_INIT;
    return inputs->kernel.traits ? inputs->kernel.traits : &blank;
}

/* The elements along each axis of the launch, and how many of them a thread covers. */
static void split_size(const lca_inputs *inputs, const uint64_t size[3], uint64_t elements[3],
                       uint64_t per_thread[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool is_given = axis < inputs->problem.dims;
        elements[axis] = is_given ? size[axis] : 1;
        per_thread[axis] = is_given ? lca_most(inputs->problem.per_thread[axis], 1) : 1;
    }
    for (uint32_t axis = 1; inputs->flat && axis < inputs->problem.dims && axis < 3; axis++) {
        elements[0] = lca_product(elements[0], elements[axis]);
        per_thread[0] = lca_product(per_thread[0], per_thread[axis]);
        elements[axis] = per_thread[axis] = 1;
    }
}

void lca_inputs_extents(const lca_inputs *inputs, const uint64_t size[3], uint64_t extents[3])
{
    uint64_t per_thread[3];
    split_size(inputs, size, extents, per_thread);
    for (int axis = 0; axis < 3; axis++)
        extents[axis] = lca_divide_up(extents[axis], per_thread[axis]);
    if (inputs->problem.mapping == LCA_MAPPING_WARPS && inputs->problem.dims) {
        extents[0] = extents[0] ? lca_product(extents[1], LCA_WARP) : 0;
        extents[1] = 1;
    }
}

uint32_t lca_ragged_axes(const lca_inputs *inputs, const uint64_t size[3])
{
    uint64_t elements[3];
    uint64_t per_thread[3];
    uint32_t axes = 0;
    split_size(inputs, size, elements, per_thread);
    for (int axis = 0; axis < 3; axis++)
        if (per_thread[axis] > 1 && elements[axis] % per_thread[axis])
            axes |= 1U << axis;
    return inputs->problem.mapping == LCA_MAPPING_WARPS ? axes >> 1 : axes;
}

const uint32_t *lca_compiled_block(const lca_kernel *kernel)
{
    static const uint32_t one[3] = {1, 1, 1};
    return kernel->flags & LCA_KERNEL_TILE ? one : kernel->required_block;
}

uint64_t lca_inputs_dynamic_smem(const lca_inputs *inputs, const uint32_t block[3])
{
    const lca_problem *problem = &inputs->problem;
    uint64_t tile = problem->smem_per_thread;
    for (uint32_t axis = 0; tile && axis < inputs->block_dims && axis < 3; axis++)
        tile = lca_product(tile, (uint64_t)block[axis] + problem->halo);
    uint64_t bytes = lca_sum(problem->dynamic_smem, tile);
    if (problem->smem_callback)
        bytes = lca_sum(bytes, problem->smem_callback(block, problem->smem_context));
    return bytes;
}
