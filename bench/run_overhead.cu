// Prints the host's nanoseconds for one launch. bench/run.py runs it with and without lcadvise.
#include <algorithm>
#include <chrono>
#include <cstdio>

__global__ void increment(unsigned *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i]++;
}

int main()
{
    // A batch fits in the driver's queue, so no launch waits for the GPU. A round is long enough to
    // hold its share of all that is done only now and then.
    constexpr int n = 1 << 18, batch = 256, batches = 32, rounds = 5;
    unsigned *x;
    cudaMalloc(&x, n * sizeof *x);
    double means[rounds];
    for (double &mean : means) {
        std::chrono::duration<double, std::nano> spent{};
        for (int b = 0; b < batches; b++) {
            auto began = std::chrono::steady_clock::now();
            for (int k = 0; k < batch; k++)
                increment<<<n / 32, 32>>>(x, n);
            spent += std::chrono::steady_clock::now() - began;
            if (cudaDeviceSynchronize() != cudaSuccess)
                return fprintf(stderr, "this needs a GPU\n"), 1;
        }
        mean = spent.count() / (batch * batches);
    }
    std::sort(means, means + rounds);
    printf("%.0f\n", means[rounds / 2]);
}
