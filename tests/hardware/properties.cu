// Prints what cudaGetDeviceProperties says of each GPU, under the keys of a device file.
#include <cstdio>
#include <cuda_runtime.h>

static void print_properties(const cudaDeviceProp &p)
{
    printf("{\"name\": \"%s\", \"cc\": \"%d.%d\"", p.name, p.major, p.minor);
    auto number = [](const char *key, size_t value) { printf(", \"%s\": %zu", key, value); };
    auto sides = [](const char *key, const int *n) {
        printf(", \"%s\": [%d, %d, %d]", key, n[0], n[1], n[2]);
    };
    number("sm_count", p.multiProcessorCount);
    number("warp_size", p.warpSize);
    number("max_threads_per_sm", p.maxThreadsPerMultiProcessor);
    number("max_blocks_per_sm", p.maxBlocksPerMultiProcessor);
    number("max_threads_per_block", p.maxThreadsPerBlock);
    sides("max_block", p.maxThreadsDim);
    sides("max_grid", p.maxGridSize);
    number("regs_per_sm", p.regsPerMultiprocessor);
    number("regs_per_block", p.regsPerBlock);
    number("smem_per_sm", p.sharedMemPerMultiprocessor);
    number("smem_per_block", p.sharedMemPerBlock);
    number("smem_per_block_optin", p.sharedMemPerBlockOptin);
    number("smem_reserved_per_block", p.reservedSharedMemPerBlock);
    number("global_memory_bytes", p.totalGlobalMem);
    number("constant_memory_bytes", p.totalConstMem);
    number("l2_bytes", p.l2CacheSize);
    number("memory_bus_bits", p.memoryBusWidth);
    number("max_pitch_bytes", p.memPitch);
    number("texture_alignment", p.textureAlignment);
    number("copy_engines", p.asyncEngineCount);
    number("concurrent_kernels", p.concurrentKernels);
    number("cooperative_launch", p.cooperativeLaunch);
    number("integrated", p.integrated);
    number("ecc", p.ECCEnabled);
    number("maps_host_memory", p.canMapHostMemory);
    number("unified_addressing", p.unifiedAddressing);
    number("managed_memory", p.managedMemory);
    puts("}");
}

int main()
{
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0)
        return fputs("skipped: this needs an NVIDIA GPU\n", stderr), 77;
    for (int gpu = 0; gpu < gpus; gpu++) {
        cudaDeviceProp properties;
        if (cudaGetDeviceProperties(&properties, gpu) != cudaSuccess)
            return 1;
        print_properties(properties);
    }
}
