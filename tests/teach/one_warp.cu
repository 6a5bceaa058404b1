// Loads by the first warp of one block, for record_sectors.py to count under Nsight Compute.
// Each line of standard input is one launch: BYTES, the block, the size, and then the index's
// factors for x, y and z and its constant.
#include <cstdio>

template <typename T> __global__ void one_warp(const T *array, T *sink, dim3 size, int4 index)
{
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    if (x + blockDim.x * (y + blockDim.y * z) < 32 && x < size.x && y < size.y && z < size.z)
        *sink = array[index.x * x + index.y * y + index.z * z + index.w];
}

template <typename T> void launch(void *array, dim3 block, dim3 size, int4 index)
{
    one_warp<<<1, block>>>((T *)array, (T *)array, size, index);
}

int main()
{
    void *array;
    if (cudaMalloc(&array, 64 << 20) != cudaSuccess)
        return 1;
    dim3 block, size;
    int4 index;
    for (int bytes; scanf("%d %u %u %u %u %u %u %d %d %d %d", &bytes, &block.x, &block.y, &block.z,
                          &size.x, &size.y, &size.z, &index.x, &index.y, &index.z, &index.w) == 11;)
        (bytes == 1   ? launch<char>
         : bytes == 2 ? launch<short>
         : bytes == 4 ? launch<float>
         : bytes == 8 ? launch<double>
                      : launch<float4>)(array, block, size, index);
    return cudaDeviceSynchronize() != cudaSuccess;
}
