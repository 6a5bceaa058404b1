/* What the tests do as an app would, on the fake GPUs. Check gives each test a process of its own.
 */
#ifndef LCA_TESTS_LIVE_APP_H
#define LCA_TESTS_LIVE_APP_H

#include <string.h>

#include "fake.h"
#include "suite.h"

#include <lcadvise/launch.h>

#define KERNEL(place, ...) fake_load(place, (fake_kernel){__VA_ARGS__})
#define ASSERT_FAILS(call, status, part)                                                           \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        ASSERT_CONTAINS(lca_error(), part);                                                        \
    } while (0)
#define ASSERT_RUNS(kernel, launch) ck_assert_int_eq(run(kernel, launch, 1), 0)

/* In the executable, as a __global__ function's stub is. */
static fake_kernel stubs[2];

static inline fake_kernel *plain_kernel(void)
{
    return KERNEL(&stubs[0], .name = "plain", .regs = 32);
}

static inline uint64_t volume(dim3 sides)
{
    return (uint64_t)sides.x * sides.y * sides.z;
}

/* CUDA's error. */
static inline int run(fake_kernel *kernel, const lca_launch *l, double microseconds)
{
    return fake_launch(kernel, l->grid, l->block, l->dynamic_smem, l->cluster, l->cooperative,
                       l->stream, microseconds);
}

static inline bool covers(const lca_launch *l, const lca_problem *problem)
{
    if (problem->mapping == LCA_MAPPING_STRIDE)
        return l->grid.x > 0 && volume(l->block) % 32 == 0;
    if (problem->mapping == LCA_MAPPING_ROWS)
        return l->grid.x == problem->size[1];
    return (uint64_t)l->grid.x * l->block.x >= problem->size[0] &&
           (uint64_t)l->grid.y * l->block.y >= problem->size[1] &&
           (uint64_t)l->grid.z * l->block.z >= problem->size[2];
}

/* One that some launch of any kernel can meet. */
static inline lca_problem random_problem(uint64_t *seed)
{
    uint64_t n = 1 + random_below(seed, (uint64_t)2 << random_below(seed, 28));
    uint64_t side = 1 + random_below(seed, 5000);
    const lca_problem kinds[] = {lca_each(n), lca_stride(n), lca_rows(side, 1 + n / side),
                                 lca_each2(1 + n / side, side), lca_each3(side, 1 + n % 90, 7)};
    lca_problem problem = kinds[random_below(seed, 5)];
    if (random_below(seed, 4) == 0)
        problem.flags |= LCA_POW2;
    if (problem.mapping == LCA_MAPPING_STRIDE && random_below(seed, 2))
        problem.flags |= LCA_COOPERATIVE;
    if (random_below(seed, 3) == 0)
        problem.smem_per_thread = 4 << random_below(seed, 7);
    else if (random_below(seed, 3) == 0)
        problem.dynamic_smem = 4096 * random_below(seed, 15);
    return problem;
}

/* The fake's GPU 0, as the core would be told of it. */
static inline lca_device first_gpu(void)
{
    lca_device device = LCA_DEVICE_INIT;
    device.cc = 90;
    device.sm_count = 132;
    device.l2_bytes = 52428800;
    device.memory_gb_per_s = 3352;
    return device;
}

static inline lca_traits traits_with_block(uint32_t threads)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.required_block[0] = threads;
    return traits;
}

#endif
