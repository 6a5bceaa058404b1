// A sum in a grid-stride loop, with one float of dynamic shared memory per thread.
#include "example.h"

#include <numeric>

__global__ void sum(const float *values, size_t n, float *total)
{
    extern __shared__ float partial[];
    float mine = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        mine += values[i];
    partial[threadIdx.x] = mine;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        atomicAdd(total, partial[0]);
}

int main()
{
    require_gpu();
    const size_t n = 3000000;
    std::vector<float> host = sample_values(n);
    DeviceArray values(host), total(1);

    lca_problem problem = lca_stride(n);
    problem.flags = LCA_POW2; // the kernel halves blockDim.x
    problem.smem_per_thread = sizeof(float);
    check(lca_launch_kernel(sum, problem, values.data, n, total.data));

    expect(total, {std::accumulate(host.begin(), host.end(), 0.0f)});
    puts("sum is correct");
}
