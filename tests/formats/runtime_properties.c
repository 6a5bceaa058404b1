/* Prints what cudaGetDeviceProperties says of each GPU: its index, then a member of its JSON. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#define NUMBER(key, field) printf("%d \"%s\": %llu,\n", gpu, key, (unsigned long long)has.field)
#define FLAG(key, field) printf("%d \"%s\": %s,\n", gpu, key, has.field ? "true" : "false")
#define SIDES(key, field)                                                                          \
    printf("%d \"%s\": [%d, %d, %d],\n", gpu, key, has.field[0], has.field[1], has.field[2])

static int print_properties(int gpu)
{
    struct cudaDeviceProp has;
    if (cudaGetDeviceProperties(&has, gpu) != cudaSuccess)
        return 1;
    printf("%d \"name\": \"%s\",\n", gpu, has.name);
    printf("%d \"cc\": \"%d.%d\",\n", gpu, has.major, has.minor);
    printf("%d \"pci\": \"%d / %d / %d\",\n", gpu, has.pciDomainID, has.pciBusID, has.pciDeviceID);
    printf("%d \"max_texture\": \"1D=(%d), 2D=(%d, %d), 3D=(%d, %d, %d)\",\n", gpu,
           has.maxTexture1D, has.maxTexture2D[0], has.maxTexture2D[1], has.maxTexture3D[0],
           has.maxTexture3D[1], has.maxTexture3D[2]);
    printf("%d \"max_layered_1d\": \"1D=(%d), %d layers\",\n", gpu, has.maxTexture1DLayered[0],
           has.maxTexture1DLayered[1]);
    printf("%d \"max_layered_2d\": \"2D=(%d, %d), %d layers\",\n", gpu, has.maxTexture2DLayered[0],
           has.maxTexture2DLayered[1], has.maxTexture2DLayered[2]);
    SIDES("max_block", maxThreadsDim);
    SIDES("max_grid", maxGridSize);
    NUMBER("sm_count", multiProcessorCount);
    NUMBER("max_threads_per_block", maxThreadsPerBlock);
    NUMBER("max_threads_per_sm", maxThreadsPerMultiProcessor);
    NUMBER("max_blocks_per_sm", maxBlocksPerMultiProcessor);
    NUMBER("regs_per_sm", regsPerMultiprocessor);
    NUMBER("regs_per_block", regsPerBlock);
    NUMBER("smem_per_sm", sharedMemPerMultiprocessor);
    NUMBER("smem_per_block", sharedMemPerBlock);
    NUMBER("smem_per_block_optin", sharedMemPerBlockOptin);
    NUMBER("smem_reserved_per_block", reservedSharedMemPerBlock);
    NUMBER("l2_bytes", l2CacheSize);
    NUMBER("warp_size", warpSize);
    NUMBER("global_memory_bytes", totalGlobalMem);
    NUMBER("constant_memory_bytes", totalConstMem);
    NUMBER("max_pitch_bytes", memPitch);
    NUMBER("texture_alignment", textureAlignment);
    NUMBER("copy_engines", asyncEngineCount);
    if (!has.integrated)
        NUMBER("memory_bus_bits", memoryBusWidth);
    FLAG("integrated", integrated);
    FLAG("ecc", ECCEnabled);
    FLAG("concurrent_kernels", concurrentKernels);
    FLAG("cooperative_launch", cooperativeLaunch);
    FLAG("maps_host_memory", canMapHostMemory);
    FLAG("unified_addressing", unifiedAddressing);
    FLAG("managed_memory", managedMemory);
    FLAG("aligned_surfaces", surfaceAlignment);
    return 0;
}

int main(void)
{
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || !count)
        return 77;
    int failed = 0;
    for (int gpu = 0; gpu < count; gpu++)
        failed |= print_properties(gpu);
    return failed;
}
