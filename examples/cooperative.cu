// Scales a vector to sum to 1 in one kernel, with a grid-wide barrier between the two passes.
#include "example.h"

#include <cooperative_groups.h>
#include <numeric>

__global__ void normalise(float *values, int n, float *total)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x, step = gridDim.x * blockDim.x;
    float mine = 0;
    for (int i = first; i < n; i += step)
        mine += values[i];
    atomicAdd(total, mine);
    cooperative_groups::this_grid().sync();
    for (int i = first; i < n; i += step)
        values[i] /= *total;
}

int main()
{
    require_gpu();
    skip_unless(gpu_attribute(cudaDevAttrCooperativeLaunch), "cooperative launches");
    const int n = 2000000;
    std::vector<float> host = sample_values(n);
    DeviceArray values(host), total(1);

    lca_problem problem = lca_stride(n);
    problem.flags = LCA_COOPERATIVE; // every block must be resident at once
    check(lca_launch_kernel(normalise, problem, values.data, n, total.data));

    float sum = std::accumulate(host.begin(), host.end(), 0.0f);
    for (float &value : host)
        value /= sum;
    expect(values, host);
    puts("normalise is correct");
}
