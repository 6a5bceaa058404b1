/* Block counts against the toolkit's own calculator. CI also builds this with the newest one. */
#include <stdio.h>

#include <cuda_occupancy.h>
#include <cuda_runtime_api.h>

#include "fixtures.h"

enum { LAUNCHES_EACH = 50000, NEWEST_HEADER = 13050 };

static cudaOccError oracle(const lca_device *device, const lca_kernel *kernel,
                           const lca_problem *problem, cudaOccResult *result)
{
    cudaOccDeviceProp properties = {
        .computeMajor = (int)device->cc / 10,
        .computeMinor = (int)device->cc % 10,
        .maxThreadsPerBlock = (int)device->max_threads_per_block,
        .maxThreadsPerMultiprocessor = (int)device->max_threads_per_sm,
        .regsPerBlock = (int)device->regs_per_block,
        .regsPerMultiprocessor = (int)device->regs_per_sm,
        .warpSize = 32,
        .sharedMemPerBlock = device->smem_per_block,
        .sharedMemPerMultiprocessor = device->smem_per_sm,
        .numSms = 1,
        .sharedMemPerBlockOptin = device->smem_per_block_optin,
        .reservedSharedMemPerBlock = device->smem_reserved_per_block,
    };
    cudaOccFuncAttributes attributes = {
        .maxThreadsPerBlock = 1024,
        .numRegs = (int)kernel->regs,
        .sharedSizeBytes = kernel->static_smem,
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = device->smem_per_block_optin - kernel->static_smem,
        .numBlockBarriers = (int)kernel->barriers,
#if CUDART_VERSION >= 13000
        .virtualResourceCount = kernel->flags & LCA_KERNEL_TENSOR_MEMORY ? 128 : 0,
#endif
    };
    cudaOccDeviceState state = {
        .cacheConfig = CACHE_PREFER_NONE,
        .carveoutConfig = kernel->flags & LCA_KERNEL_CARVEOUT ? (int)kernel->carveout_percent : -1,
    };
    return cudaOccMaxActiveBlocksPerMultiprocessor(result, &properties, &attributes, &state,
                                                   (int)problem->block[0], problem->dynamic_smem);
}

/* Small sizes as often as large ones. */
static uint64_t random_bytes(uint64_t *seed, uint64_t most)
{
    return random_below(seed, 4) ? random_below(seed, most) >> random_below(seed, 8) : 0;
}

static void compare(const lca_device *device, uint64_t *seed)
{
    uint32_t regs = random_below(seed, device->max_regs_per_thread + 1) >> random_below(seed, 3);
    lca_kernel kernel = kernel_of(regs, random_bytes(seed, 49153));
    lca_problem problem = block_of(1 + (random_below(seed, 1056) >> random_below(seed, 4)));
    kernel.barriers = random_below(seed, 17) >> random_below(seed, 4);
    kernel.flags = random_below(seed, 3) ? 0 : LCA_KERNEL_CARVEOUT;
    if (CUDART_VERSION >= 13000 && !random_below(seed, 8))
        kernel.flags |= LCA_KERNEL_TENSOR_MEMORY;
    if (CUDART_VERSION < NEWEST_HEADER && device->cc == 103)
        kernel.barriers = kernel.barriers > 0; /* Older headers give it twice its barriers. */
    kernel.carveout_percent = random_below(seed, 101);
    problem.dynamic_smem = random_bytes(seed, device->smem_per_block_optin + 4096);
    cudaOccResult expected = {0};
    lca_occupancy ours = LCA_OCCUPANCY_INIT;
    /* A passing assertion is a write to a file, so a million of them would be slow. */
    if (oracle(device, &kernel, &problem, &expected) != CUDA_OCC_SUCCESS ||
        lca_occupancy_compute(device, &kernel, &problem, &ours) != LCA_OK ||
        (int)ours.blocks_per_sm != expected.activeBlocksPerMultiprocessor)
        ck_abort_msg("cc %u, %u registers, %u barriers, %u + %u bytes, %u threads: %u, not %d",
                     device->cc, regs, kernel.barriers, (unsigned)kernel.static_smem,
                     (unsigned)problem.dynamic_smem, problem.block[0], ours.blocks_per_sm,
                     expected.activeBlocksPerMultiprocessor);
}

START_TEST(agrees_on_every_architecture_that_it_knows)
{
    static const unsigned known[] = {30, 32, 35, 37, 50, 52, 53,  60,  61,  62,  70,  72,  75,
                                     80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110, 120, 121};
    uint64_t seed = 2;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i] == 107 && CUDART_VERSION < NEWEST_HEADER)
            continue;
        char name[16];
        snprintf(name, sizeof name, "sm_%u", known[i]);
        lca_device device = gpu(name);
        for (int n = 0; n < LAUNCHES_EACH; n++)
            compare(&device, &seed);
    }
}
END_TEST

RUN_TESTS("oracle", agrees_on_every_architecture_that_it_knows)
