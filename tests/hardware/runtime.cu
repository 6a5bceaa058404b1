// advise_launch() and the tuner against the real CUDA runtime.
#include "gpu_test.h"

#include <lcadvise/cuda.h>
#include <set>
#include <tuple>
#include <vector>

namespace
{
__device__ unsigned long long visits;

__device__ void visit(int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&visits, 1);
}

// Each test takes its own instance, so that it sees a kernel's first use.
template <int Instance> __global__ void count(int n)
{
    visit(n);
}

__global__ void __launch_bounds__(96) count_bounded(int n)
{
    visit(n);
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define IN_PAIRS __cluster_dims__(2, 1, 1)
#else
#define IN_PAIRS
#endif
__global__ void IN_PAIRS count_in_pairs(int n)
{
    visit(n);
}

__global__ void guarded(unsigned *marks, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        marks[i]++;
}

__global__ void unguarded(unsigned *marks, int)
{
    marks[blockIdx.x * blockDim.x + threadIdx.x]++;
}

// Right only with 256 threads.
__global__ void literal_step(unsigned *marks, int n)
{
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
        marks[i]++;
}

unsigned long long take_visits()
{
    unsigned long long seen = 0, zero = 0;
    SUCCEEDS(cudaDeviceSynchronize());
    SUCCEEDS(cudaMemcpyFromSymbol(&seen, visits, sizeof seen));
    SUCCEEDS(cudaMemcpyToSymbol(visits, &zero, sizeof zero));
    SUCCEEDS(cudaDeviceSynchronize());
    return seen;
}

bool launch(void (*kernel)(int), const lca_launch &l, int n)
{
    cudaLaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES];
    cudaLaunchConfig_t config = lca_launch_config(&l, attributes);
    bool launched = SUCCEEDS(cudaLaunchKernelEx(&config, kernel, n));
    cudaGetLastError();
    return launched;
}

lca_launch advise_and_run(void (*kernel)(int), lca_problem problem)
{
    lca_launch l;
    if (SUCCEEDS(advise_launch(kernel, problem, &l)) && launch(kernel, l, problem.size[0]))
        EXPECT(take_visits() == problem.size[0]);
    return l;
}

int attribute(cudaDeviceAttr which)
{
    int value = 0;
    SUCCEEDS(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

lca_problem with_smem(size_t bytes)
{
    lca_problem problem = lca_each(50000);
    problem.dynamic_smem = bytes;
    return problem;
}

void first_call_of_the_process()
{
    advise_and_run(count<0>, lca_each(12345));
}

void opts_in_to_large_shared_memory()
{
    size_t most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    for (size_t bytes : {most * 3 / 4, most, size_t(1024), most})
        EXPECT(advise_and_run(count<1>, with_smem(bytes)).dynamic_smem == bytes);
    lca_launch l;
    EXPECT(advise_launch(count<1>, with_smem(most + 1), &l) == LCA_ERR_LAUNCH);
    SUCCEEDS(cudaGetLastError());
}

void keeps_the_error_state()
{
    lca_launch l;
    SUCCEEDS(advise_launch(count<2>, lca_each(1000), &l));
    SUCCEEDS(cudaGetLastError());

    count<2><<<1, 4096>>>(0);
    cudaError_t pending = cudaPeekAtLastError();
    EXPECT(pending != cudaSuccess);
    size_t most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    SUCCEEDS(advise_launch(count<3>, with_smem(most), &l));
    SUCCEEDS(advise_launch(count<2>, lca_each(1000), &l));
    EXPECT(cudaGetLastError() == pending);
}

void advises_and_tunes_in_capture_on_first_use()
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    lca_problem problem = with_smem(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    lca_launch l;
    SUCCEEDS(cudaStreamCreate(&stream));
    SUCCEEDS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SUCCEEDS(lca_advise_stream(count<4>, problem, stream, &l));
    launch(count<4>, l, problem.size[0]);
    SUCCEEDS(advise_launch(count<5>, problem, &l)); // names no stream
    l.stream = stream;
    launch(count<5>, l, problem.size[0]);
    SUCCEEDS(lca_tune_begin(count<6>, problem, stream, &l));
    launch(count<6>, l, problem.size[0]);
    SUCCEEDS(lca_tune_end(&l));
    if (!SUCCEEDS(cudaStreamEndCapture(stream, &graph)))
        return (void)cudaGetLastError();

    size_t nodes = 0;
    SUCCEEDS(cudaGraphGetNodes(graph, nullptr, &nodes));
    EXPECT(nodes == 3);
    SUCCEEDS(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    SUCCEEDS(cudaGraphLaunch(replay, stream));
    EXPECT(take_visits() == 3 * problem.size[0]);
    SUCCEEDS(cudaGraphExecDestroy(replay));
    SUCCEEDS(cudaGraphDestroy(graph));
    SUCCEEDS(cudaStreamDestroy(stream));
}

void keeps_to_launch_bounds()
{
    EXPECT(volume(advise_and_run(count_bounded, lca_each(3000000)).block) <= 96);
}

void empty_problem_is_no_error()
{
    lca_launch l;
    SUCCEEDS(advise_launch(count<0>, lca_each(0), &l));
    EXPECT(l.empty);
}

void follows_a_new_carveout_after_a_drop()
{
    lca_problem problem = with_smem(12000);
    problem.block[0] = 64;
    for (int percent : {100, 25}) {
        int blocks = 0;
        SUCCEEDS(cudaFuncSetAttribute(count<7>, cudaFuncAttributePreferredSharedMemoryCarveout,
                                      percent));
        SUCCEEDS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count<7>, 64, 12000));
        lca_cache_drop();
        EXPECT(advise_and_run(count<7>, problem).blocks_per_sm == (unsigned)blocks);
    }
}

void cooperative_grid_is_resident()
{
    if (!attribute(cudaDevAttrCooperativeLaunch))
        return;
    lca_problem problem = lca_stride(5000000);
    problem.flags = LCA_COOPERATIVE;
    lca_launch l = advise_and_run(count<8>, problem), refused;
    EXPECT(l.cooperative && l.grid.x <= l.resident_blocks);
    problem.block[0] = l.block.x;
    problem.grid[0] = l.resident_blocks;
    advise_and_run(count<8>, problem);
    problem.grid[0]++;
    EXPECT(advise_launch(count<8>, problem, &refused) == LCA_ERR_LAUNCH);
}

void clusters_agree_with_the_runtime()
{
    if (!attribute(cudaDevAttrClusterLaunch))
        return;
    for (unsigned size : {2, 3, 8, 16}) {
        lca_problem problem = lca_each(100001);
        problem.cluster = size;
        problem.flags = size > 8 ? LCA_NONPORTABLE_CLUSTER : 0;
        lca_launch l;
        // Only some chips have clusters beyond the portable size.
        if (size > 8 && advise_launch(count<9>, problem, &l) == LCA_ERR_LAUNCH)
            continue;
        l = advise_and_run(count<9>, problem);
        cudaLaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES];
        cudaLaunchConfig_t config = lca_launch_config(&l, attributes);
        int clusters = 0;
        SUCCEEDS(cudaOccupancyMaxActiveClusters(&clusters, count<9>, &config));
        EXPECT(l.cluster.x == size && l.resident_blocks == clusters * size);
    }
    EXPECT(advise_and_run(count_in_pairs, lca_each(33)).grid.x % 2 == 0);
}

void tuner_settles_and_replays_nothing()
{
    const int n = 200000, launches = 300;
    std::set<std::tuple<unsigned, unsigned>> tried;
    lca_launch l;
    for (int i = 0; i < launches; i++) {
        SUCCEEDS(lca_tune_begin(count<10>, lca_stride(n), nullptr, &l));
        launch(count<10>, l, n);
        SUCCEEDS(lca_tune_end(&l));
        tried.emplace(l.block.x, l.grid.x);
        if (i % 20 == 19)
            SUCCEEDS(cudaDeviceSynchronize());
    }
    EXPECT(l.basis == LCA_FROM_TUNING);
    EXPECT(tried.size() >= 2 && tried.size() <= 8);
    EXPECT(take_visits() == 1ULL * n * launches);
}

void launches_in_one_line()
{
    cudaStream_t stream;
    SUCCEEDS(cudaStreamCreate(&stream));
    lca_problem problem = lca_stride(70001);
    SUCCEEDS(lca_launch_kernel(count<13>, lca_each(0), 1));
    SUCCEEDS(lca_launch_kernel(count<13>, problem, problem.size[0])); // converts to int
    SUCCEEDS(lca_launch_kernel_stream(count<13>, with_smem(60000), stream, 70001));
    problem.flags = attribute(cudaDevAttrCooperativeLaunch) ? LCA_COOPERATIVE : 0;
    SUCCEEDS(lca_launch_kernel_stream(count<13>, problem, stream, 70001));
    problem.cluster = attribute(cudaDevAttrClusterLaunch) ? 4 : 0;
    SUCCEEDS(lca_launch_kernel(count<13>, problem, 70001));
    EXPECT(take_visits() == 4 * 70001);
    EXPECT(lca_launch_kernel(count<13>, with_smem(1 << 20), 1) == LCA_ERR_LAUNCH);
    SUCCEEDS(cudaStreamDestroy(stream));
}

// Tunes over sizes that share a tuning. Each launch must mark its elements once, and no others.
lca_launch tune_and_count(void (*kernel)(unsigned *, int), lca_problem (*problem_of)(uint64_t))
{
    std::vector<unsigned> expected(110000), found(expected.size());
    unsigned *marks = nullptr;
    size_t bytes = found.size() * sizeof *marks;
    SUCCEEDS(cudaMalloc(&marks, bytes));
    SUCCEEDS(cudaMemset(marks, 0, bytes));
    lca_launch l;
    for (int i = 0; i < 120; i++) {
        int n = i % 3 ? 102400 : 102400 - 32 * i - i % 2;
        SUCCEEDS(i % 10 ? lca_tune_begin(kernel, problem_of(n), nullptr, &l)
                        : advise_launch(kernel, problem_of(n), &l));
        kernel<<<l.grid, l.block, l.dynamic_smem>>>(marks, n);
        SUCCEEDS(lca_tune_end(&l));
        for (int element = 0; element < n; element++)
            expected[element]++;
    }
    SUCCEEDS(cudaMemcpy(found.data(), marks, bytes, cudaMemcpyDeviceToHost));
    SUCCEEDS(cudaFree(marks));
    EXPECT(found == expected);
    return l;
}

void the_tuner_keeps_to_what_the_code_needs()
{
    lca_launch l;
    SUCCEEDS(advise_launch(guarded, lca_each(1000), &l));
    if (l.basis != LCA_FROM_CODE)
        return (void)puts("SKIP: this build reads no code");
    EXPECT(tune_and_count(guarded, lca_each).safety == LCA_SAFETY_PROVED);
    EXPECT(tune_and_count(unguarded, lca_each).safety == LCA_SAFETY_PROVED);
    EXPECT(tune_and_count(literal_step, lca_stride).block.x == 256);
}

// A reset forgets the opt-in and destroys the events of a trial that is under way.
void survives_a_device_reset()
{
    lca_problem problem = with_smem(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    for (int round = 0; round < 2; round++) {
        advise_and_run(count<11>, problem);
        for (int trial = 0; trial < 2; trial++) {
            lca_launch l;
            SUCCEEDS(lca_tune_begin(count<12>, problem, nullptr, &l));
            launch(count<12>, l, problem.size[0]);
            SUCCEEDS(lca_tune_end(&l));
        }
        EXPECT(take_visits() == 2 * problem.size[0]);
        SUCCEEDS(cudaDeviceReset());
    }
}
} // namespace

int main()
{
    int gpus = 0;
    return run_tests(cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0,
                     {
                         TEST(first_call_of_the_process),
                         TEST(opts_in_to_large_shared_memory),
                         TEST(keeps_the_error_state),
                         TEST(advises_and_tunes_in_capture_on_first_use),
                         TEST(keeps_to_launch_bounds),
                         TEST(empty_problem_is_no_error),
                         TEST(follows_a_new_carveout_after_a_drop),
                         TEST(cooperative_grid_is_resident),
                         TEST(clusters_agree_with_the_runtime),
                         TEST(tuner_settles_and_replays_nothing),
                         TEST(launches_in_one_line),
                         TEST(the_tuner_keeps_to_what_the_code_needs),
                         TEST(survives_a_device_reset),
                     });
}
