// y = a x + y, one thread per element.
//   nvcc saxpy.cu $(pkg-config --cflags --libs lcadvise) -o saxpy
#include <cstdio>
#include <vector>

#include <lcadvise/cuda.h>

__global__ void saxpy(int n, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

int main()
{
    const int n = 1000000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> host(n);
    for (int i = 0; i < n; i++)
        host[i] = i;
    float *x, *y;
    if (cudaMalloc(&x, bytes) != cudaSuccess || cudaMalloc(&y, bytes) != cudaSuccess)
        return fprintf(stderr, "no usable GPU: %s\n", cudaGetErrorString(cudaGetLastError())), 77;
    cudaMemcpy(x, host.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(y, host.data(), bytes, cudaMemcpyHostToDevice);

    lca_launch l;
    if (advise_launch(saxpy, lca_each(n), &l) != LCA_OK)
        return fprintf(stderr, "%s\n", lca_error()), 1;
    if (!l.empty)
        saxpy<<<l.grid, l.block, l.dynamic_smem>>>(n, 2, x, y);

    cudaMemcpy(host.data(), y, bytes, cudaMemcpyDeviceToHost);
    cudaFree(x);
    cudaFree(y);
    if (cudaError_t error = cudaGetLastError())
        return fprintf(stderr, "%s\n", cudaGetErrorString(error)), 1;
    for (int i = 0; i < n; i++)
        if (host[i] != 3.0f * i)
            return fprintf(stderr, "element %d is %g\n", i, host[i]), 1;
    printf("saxpy<<<%u, %u>>> is correct; advised from %s\n", l.grid.x, l.block.x,
           l.basis == LCA_FROM_CODE ? "its code" : "sizes");
    return 0;
}
