// Eight threads make advised launches of random kernels, sizes and constraints. CUDA must accept
// each, each must visit every element once, and memory must stay flat.
#include "gpu_test.h"
#include "resident.h"

#include <algorithm>
#include <lcadvise/cuda.h>
#include <random>
#include <thread>
#include <vector>

namespace
{
const int threads = 8, batch = 500, warm_batches = 8, later_batches = 24;
using Sum = unsigned long long;

struct Work {
    Sum *sum; // of each visited element's number, counted from 1
    unsigned nx, ny, nz;
    unsigned never; // 0, which the compiler cannot know
};

// Holds about `Registers` values at once and `Bytes` of static shared memory, and returns 0.
template <int Registers, int Bytes> __device__ unsigned ballast(const Work &w)
{
    __shared__ unsigned table[Bytes / 4];
    if (!w.never)
        return 0;
    unsigned held[Registers], total = 0;
    for (int k = 0; k < Registers; k++)
        held[k] = w.sum[k];
#pragma unroll 1
    for (unsigned round = 0; round < w.never; round++)
#pragma unroll
        for (int k = 0; k < Registers; k++)
            held[k] = held[k] * held[(k + 1) % Registers] + round;
    for (unsigned value : held)
        total += value;
    table[total % (Bytes / 4)] = total;
    return table[w.never];
}

template <lca_mapping Mapping> __device__ void visit(const Work &w, Sum sum)
{
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    if (Mapping == LCA_MAPPING_EACH && x < w.nx && y < w.ny && z < w.nz)
        sum += (z * w.ny + y) * w.nx + x + 1;
    if (Mapping == LCA_MAPPING_STRIDE)
        for (; x < w.nx; x += gridDim.x * blockDim.x)
            sum += x + 1;
    if (Mapping == LCA_MAPPING_ROWS)
        for (x = threadIdx.x; x < w.nx; x += blockDim.x)
            sum += blockIdx.x * w.nx + x + 1;
    if (sum)
        atomicAdd(w.sum, sum);
}

template <lca_mapping Mapping, int Registers, int Bytes> __global__ void plain(Work w)
{
    visit<Mapping>(w, ballast<Registers, Bytes>(w));
}

template <lca_mapping Mapping, int Bound> __global__ void __launch_bounds__(Bound) bounded(Work w)
{
    visit<Mapping>(w, 0);
}

using Kernel = void (*)(Work);
template <lca_mapping M>
const Kernel kernels[] = {plain<M, 2, 4>,     plain<M, 30, 4096>, plain<M, 60, 4>, plain<M, 150, 4>,
                          plain<M, 2, 30000>, bounded<M, 128>,    bounded<M, 416>};

size_t triangle_bytes(const uint32_t block[3], void *)
{
    size_t count = block[0] * block[1] * block[2];
    return count * count / 32;
}

struct Gpu {
    int smem_optin, clusters, cooperative;
} gpu;

class Soaker
{
  public:
    explicit Soaker(unsigned seed) : random_(seed)
    {
        SUCCEEDS(cudaStreamCreate(&stream_));
        SUCCEEDS(cudaMalloc(&sums_, batch * sizeof(Sum)));
    }

    void run_batch()
    {
        Sum expected[batch], got[batch];
        SUCCEEDS(cudaMemsetAsync(sums_, 0, sizeof got, stream_));
        for (int i = 0; i < batch; i++)
            expected[i] = launch_one(sums_ + i);
        SUCCEEDS(cudaMemcpyAsync(got, sums_, sizeof got, cudaMemcpyDeviceToHost, stream_));
        SUCCEEDS(cudaStreamSynchronize(stream_));
        EXPECT(std::equal(got, got + batch, expected));
    }

  private:
    unsigned below(unsigned limit)
    {
        return random_() % limit;
    }

    // From 1 to 2^bits, as often small as large.
    unsigned extent(int bits)
    {
        return 1 + below(1u << below(bits + 1));
    }

    lca_problem random_work()
    {
        switch (below(5)) {
        case 0:
            return lca_each(extent(18));
        case 1:
            return lca_each2(extent(10), extent(9));
        case 2:
            return lca_each3(extent(7), extent(6), extent(6));
        case 3:
            return lca_stride(extent(20));
        default:
            return lca_rows(extent(11), extent(9));
        }
    }

    // Every combination leaves some launch for every kernel.
    void constrain(lca_problem &p)
    {
        unsigned shape = below(6), smem = below(5), kind = below(8);
        if (shape == 0)
            p.flags |= LCA_POW2;
        if (shape == 1)
            p.max_block_threads = 32 + below(993);
        if (shape == 2)
            p.block_multiple = 32 * (1 + below(4));
        if (shape == 3)
            p.block[0] = 32 * (1 + below(4));
        if (shape == 4 && p.mapping == LCA_MAPPING_EACH && p.dims == 2)
            p.flags |= LCA_SQUARE;
        if (smem == 0)
            p.dynamic_smem = below(gpu.smem_optin - 30000);
        if (smem == 1) {
            p.smem_per_thread = 4 * (1 + below(4));
            p.halo = below(3);
        }
        if (smem == 2)
            p.smem_callback = triangle_bytes;
        if (kind == 0 && gpu.cooperative && p.mapping == LCA_MAPPING_STRIDE)
            p.flags |= LCA_COOPERATIVE;
        if (kind == 1 && gpu.clusters && p.mapping != LCA_MAPPING_ROWS)
            p.cluster = 2 << below(3);
    }

    static bool meets_constraints(const lca_launch &l, const lca_problem &p)
    {
        const uint32_t block[3] = {l.block.x, l.block.y, l.block.z};
        size_t count = volume(l.block), cells = 1;
        for (unsigned axis = 0; axis < (p.mapping == LCA_MAPPING_EACH ? p.dims : 1); axis++)
            cells *= block[axis] + p.halo;
        size_t bytes = p.dynamic_smem + p.smem_per_thread * cells +
                       (p.smem_callback ? p.smem_callback(block, nullptr) : 0);
        return EXPECT(l.dynamic_smem == bytes) &&
               EXPECT(p.mapping == LCA_MAPPING_EACH || count % 32 == 0) &&
               EXPECT(!(p.flags & LCA_POW2) || !(count & (count - 1))) &&
               EXPECT(!(p.flags & LCA_SQUARE) || l.block.x == l.block.y) &&
               EXPECT(!p.max_block_threads || count <= p.max_block_threads) &&
               EXPECT(!p.block_multiple || count % p.block_multiple == 0) &&
               EXPECT(!p.block[0] || count == p.block[0]) && EXPECT(l.cluster.x == p.cluster) &&
               EXPECT(!l.cooperative == !(p.flags & LCA_COOPERATIVE));
    }

    // Returns what the launch must add to `sum`.
    Sum launch_one(Sum *sum)
    {
        lca_problem p = random_work();
        constrain(p);
        unsigned which = below(std::size(kernels<LCA_MAPPING_EACH>));
        Kernel kernel = p.mapping == LCA_MAPPING_EACH     ? kernels<LCA_MAPPING_EACH>[which]
                        : p.mapping == LCA_MAPPING_STRIDE ? kernels<LCA_MAPPING_STRIDE>[which]
                                                          : kernels<LCA_MAPPING_ROWS>[which];
        Work work = {sum, (unsigned)p.size[0], (unsigned)p.size[1], (unsigned)p.size[2], 0};
        lca_launch l;
        if (!SUCCEEDS(lca_advise_stream(kernel, p, stream_, &l)) || !meets_constraints(l, p))
            return 0;
        cudaLaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES];
        cudaLaunchConfig_t config = lca_launch_config(&l, attributes);
        SUCCEEDS(cudaLaunchKernelEx(&config, kernel, work));
        Sum elements = p.size[0] * p.size[1] * p.size[2];
        return elements * (elements + 1) / 2;
    }

    std::mt19937 random_;
    cudaStream_t stream_;
    Sum *sums_;
};

void run_batches(std::vector<Soaker> &soakers, int batches)
{
    std::vector<std::thread> running;
    for (Soaker &soaker : soakers)
        running.emplace_back([&soaker, batches] {
            for (int i = 0; i < batches; i++)
                soaker.run_batch();
        });
    for (std::thread &thread : running)
        thread.join();
}

void soak()
{
    SUCCEEDS(cudaDeviceGetAttribute(&gpu.smem_optin, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    SUCCEEDS(cudaDeviceGetAttribute(&gpu.clusters, cudaDevAttrClusterLaunch, 0));
    SUCCEEDS(cudaDeviceGetAttribute(&gpu.cooperative, cudaDevAttrCooperativeLaunch, 0));
    std::vector<Soaker> soakers;
    for (unsigned seed = 1; seed <= threads; seed++)
        soakers.emplace_back(seed);
    run_batches(soakers, warm_batches);
    long warm_kib = resident_kib();
    run_batches(soakers, later_batches);
    long grown_kib = resident_kib() - warm_kib;
    printf("%d launches; memory grew by %ld KiB over the last %d\n",
           threads * batch * (warm_batches + later_batches), grown_kib,
           threads * batch * later_batches);
    EXPECT(grown_kib < 2048);
}
} // namespace

int main()
{
    int gpus = 0;
    return run_tests(cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0, {TEST(soak)});
}
