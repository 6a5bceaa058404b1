// What `lcadvise run` must leave unharmed. Each argument names a step, which prints a checksum.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x

constexpr int n = 1 << 22;
static unsigned *x;

// One kernel for each step, so that each has a row of its own.
#define KERNEL(name)                                                                               \
    __global__ void name(unsigned *x, int n)                                                       \
    {                                                                                              \
        INDEX;                                                                                     \
        if (i < n)                                                                                 \
            x[i] = x[i] * 3 + i;                                                                   \
    }

KERNEL(too_wide)
KERNEL(no_blocks)
KERNEL(too_much_smem)
KERNEL(stops_short)
KERNEL(in_threads)
KERNEL(while_awaited)
KERNEL(as_node)
KERNEL(cooperative)
KERNEL(extended)
KERNEL(out_of_bounds)

__global__ void prints(unsigned *x, int n)
{
    INDEX;
    if (i == n - 1)
        printf("last %u\n", x[i]);
}

__global__ void awaits(volatile int *flag)
{
    while (!*flag)
        continue;
}

__global__ void follows(unsigned **arrays, int n)
{
    INDEX;
    if (i < n)
        arrays[0][i] += i;
}

__global__ void through_shared(unsigned *x, int n)
{
    __shared__ unsigned staged[1024];
    INDEX;
    staged[threadIdx.x] = i < n ? x[i] : 0;
    __syncthreads();
    if (i < n)
        x[i] = staged[threadIdx.x] + 1;
}

static void refused()
{
    too_wide<<<16, 2048>>>(x, n);
    no_blocks<<<0, 256>>>(x, 0);
    too_much_smem<<<16, 256, 60000>>>(x, n);
    cudaDeviceSynchronize(); // A launch that ends a function is a jump, and has its caller's line.
}

static void threads()
{
    auto work = [](unsigned *half) {
        for (int k = 0; k < 50; k++)
            in_threads<<<n / 64, 32, 0, cudaStreamPerThread>>>(half, n / 2);
        cudaStreamSynchronize(cudaStreamPerThread);
    };
    std::thread first(work, x), second(work, x + n / 2);
    first.join();
    second.join();
}

// The flag is set only after the second launch, so a trial that waited for the GPU would hang.
static void waits()
{
    int *flag;
    cudaStream_t stream;
    cudaFuncAttributes loaded; // Loading a kernel on first use would itself wait.
    cudaFuncGetAttributes(&loaded, while_awaited);
    cudaHostAlloc(&flag, sizeof *flag, cudaHostAllocMapped);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    *flag = 0;
    awaits<<<1, 1, 0, stream>>>(flag);
    while_awaited<<<n / 32, 32>>>(x, n);
    *(volatile int *)flag = 1;
}

static void other_calls()
{
    int count = n;
    void *arguments[] = {&x, &count};
    cudaKernelNodeParams parameters = {(void *)as_node, n / 32, 32, 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t ready;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters);
    cudaGraphInstantiate(&ready, graph);
    for (int k = 0; k < 3; k++)
        cudaGraphLaunch(ready, nullptr);
    cudaLaunchCooperativeKernel((void *)cooperative, 64, 32, arguments);
    cudaLaunchConfig_t config = {n / 32, 32};
    cudaLaunchKernelEx(&config, extended, x, n);
}

static void unproved()
{
    unsigned **arrays;
    cudaMalloc(&arrays, sizeof x);
    cudaMemcpy(arrays, &x, sizeof x, cudaMemcpyDefault);
    follows<<<n / 32, 32>>>(arrays, n);
    through_shared<<<n / 32, 32>>>(x, n);
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> steps = {
        {"refused", refused},
        {"short", [] { stops_short<<<3 * n / 4 / 32, 32>>>(x, n); }},
        {"prints", [] { prints<<<n / 32, 32>>>(x, n); }},
        {"threads", threads},
        {"waits", waits},
        {"other_calls", other_calls},
        {"unproved", unproved},
        {"faults", [] { out_of_bounds<<<n / 32, 32>>>(nullptr, n); }},
        {"dies", abort}};
    cudaMalloc(&x, n * sizeof *x);
    cudaMemset(x, 0, n * sizeof *x);
    for (int i = 1; i < argc; i++) {
        steps.at(argv[i])();
        cudaError_t launch = cudaGetLastError(), run = cudaDeviceSynchronize();
        std::vector<unsigned> host(n);
        cudaMemcpy(host.data(), x, n * sizeof *x, cudaMemcpyDefault);
        unsigned sum = 0;
        for (unsigned value : host)
            sum = sum * 16777619 + value;
        printf("%s %08x %s %s\n", argv[i], sum, cudaGetErrorName(launch), cudaGetErrorName(run));
        fflush(stdout);
    }
}
