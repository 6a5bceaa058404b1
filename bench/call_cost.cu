// What advice costs the host, each figure beside its peer in the same run.
// The arguments are a command that compiles sweeps/kernels.cu, to compare code reading with.
#include "../tests/hardware/resident.h"
#include "harness/harness.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <lcadvise/cuda.h>
#include <lcadvise/io.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

extern "C" long allocations_so_far(void);

namespace
{
__global__ void touch(float *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = 1;
}

template <class Work> double nanoseconds(Work work)
{
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
        .count();
}

double median(std::vector<double> values)
{
    std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
    return values[values.size() / 2];
}

// Both kernels that are asked for have 32 registers on sm_90.
const void *kernel_named(const char *name)
{
    for (const Case &kernel : sweeps_cases())
        if (!strcmp(kernel.name, name))
            return kernel.fn;
    return nullptr;
}

// From 1 to 2^bits, as often small as large, and unrelated to the extent before.
uint64_t scattered(uint64_t n, int bits)
{
    n = (n ^ n >> 15) * 0x9e3779b97f4a7c15;
    n = (n ^ n >> 32) * 0xd6e8feb86659fd93;
    return 1 + ((n >> 32) & ((2ULL << (n >> 16 & 0xffff) * bits / 65536) - 1));
}

lca_problem with_smem(uint64_t bytes)
{
    lca_problem problem = lca_each(1000000);
    problem.dynamic_smem = bytes;
    return problem;
}

// Alternates batches of advise_launch() on problem_at(0), problem_at(1)... and of NVIDIA's call.
// The first round, which starts with an empty cache, is shown by itself.
template <class ProblemAt> void compare(const char *label, const void *kernel, ProblemAt problem_at)
{
    const int rounds = 21, calls = 5000;
    std::vector<double> ours(rounds), nvidia(rounds);
    lca_launch l;
    uint64_t next = 0;
    long allocations = 0;
    int grid, block;
    lca_cache_drop();
    ADVISED(advise_launch(kernel, problem_at(next++), &l));
    for (int round = 0; round < rounds; round++) {
        long before = allocations_so_far();
        ours[round] = nanoseconds([&] {
            for (int call = 0; call < calls; call++)
                ADVISED(advise_launch(kernel, problem_at(next++), &l));
        });
        allocations += allocations_so_far() - before;
        nvidia[round] = nanoseconds([&] {
            for (int call = 0; call < calls; call++)
                OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, kernel));
        });
    }
    printf("%-28s %6.0f %10.0f %6.2f %12.0f %12ld\n", label, median(ours) / calls,
           median(nvidia) / calls, median(ours) / median(nvidia), ours[0] / calls, allocations);
}

void compare_with_recommender(const char *title)
{
    const void *line = kernel_named("spmv_row"), *plane = kernel_named("matmul");
    const void *loop = kernel_named("dot_stride");
    printf("\n%-28s %6s %10s %6s %12s %12s\n", title, "ns", "NVIDIA ns", "ratio", "first 5,000",
           "allocations");
    compare("the same size", line, [](uint64_t) { return lca_each(1000000); });
    compare("consecutive sizes, 1-D", line, [](uint64_t i) { return lca_each(100000 + i); });
    compare("scattered sizes, 1-D", line, [](uint64_t i) { return lca_each(scattered(i, 30)); });
    compare("scattered sizes, grid-stride", loop,
            [](uint64_t i) { return lca_stride(scattered(i, 30)); });
    compare("consecutive sizes, 2-D", plane,
            [](uint64_t i) { return lca_each2(500 + i % 1000, 500 + i / 1000); });
    compare("scattered sizes, 2-D", plane,
            [](uint64_t i) { return lca_each2(scattered(2 * i, 14), scattered(2 * i + 1, 14)); });
    compare("consecutive dynamic_smem", line, [](uint64_t i) { return with_smem(i % 49152); });
    compare("scattered dynamic_smem", line, [](uint64_t i) { return with_smem(scattered(i, 15)); });
}

void memory_over_many_sizes()
{
    const void *kernel = kernel_named("spmv_row");
    lca_launch l;
    long before = resident_kib();
    for (uint64_t n = 1; n <= 10000000; n++)
        ADVISED(advise_launch(kernel, lca_each(97 * n), &l));
    printf("\nten million sizes: memory grew by %ld KiB\n", resident_kib() - before);
}

double run_command_ns(char **command)
{
    pid_t child;
    int status = 1;
    double ns = nanoseconds([&] {
        if (!posix_spawnp(&child, command[0], nullptr, nullptr, command, environ))
            waitpid(child, &status, 0);
    });
    if (status != 0) {
        fprintf(stderr, "%s failed\n", command[0]);
        exit(1);
    }
    return ns;
}

// A kernel's first advice with code reading on: finding, unpacking, analysing and ranking.
void code_reading(char **compile)
{
    std::vector<Case> kernels = sweeps_cases();
    std::vector<double> each;
    lca_launch l;
    auto advise = [&](const Case &kernel) {
        lca_problem problem = LCA_PROBLEM_INIT;
        problem.smem_per_thread = kernel.smem_per_thread;
        ADVISED(advise_launch(kernel.fn, problem, &l));
    };
    for (const Case &kernel : kernels)
        advise(kernel); // so that CUDA has loaded it
    ADVISED(lca_read_own_code());
    double total = 0;
    for (const Case &kernel : kernels) {
        each.push_back(nanoseconds([&] { advise(kernel); }));
        total += each.back();
        OK(l.basis == LCA_FROM_CODE ? cudaSuccess : cudaErrorInvalidPtx);
    }
    double nvcc = run_command_ns(compile);
    printf(
        "\nreading %zu kernels: %.1f ms in all, %.2f ms at the median; nvcc: %.0f ms; ratio %.4f\n",
        kernels.size(), total / 1e6, median(each) / 1e6, nvcc / 1e6, total / nvcc);
}

// CUDA loads a kernel at its first use. Half of these are advised first, and half only launched.
template <int Instance> __global__ void fresh(float *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = Instance;
}

template <int... Instances> void first_calls(std::integer_sequence<int, Instances...>)
{
    std::vector<double> advice, launch_after, launch_alone;
    lca_launch l;
    auto launch = [](auto kernel) { return nanoseconds([&] { kernel<<<1, 32>>>(nullptr, 0); }); };
    OK(cudaFree(nullptr));
    launch(touch); // so that CUDA has loaded the module
    for (auto kernel : {fresh<Instances>...}) {
        OK(cudaDeviceSynchronize());
        if (advice.size() > launch_alone.size()) {
            launch_alone.push_back(launch(kernel));
            continue;
        }
        advice.push_back(nanoseconds([&] { ADVISED(advise_launch(kernel, lca_each(1000), &l)); }));
        launch_after.push_back(launch(kernel));
    }
    printf("a kernel's first launch: %.0f us; its first advice: %.0f us, and the launch after it: "
           "%.0f us\nthe process's first advice: %.0f us\n",
           median(launch_alone) / 1e3, median(advice) / 1e3, median(launch_after) / 1e3,
           advice[0] / 1e3);
}

// Batches are short enough that the launch queue never fills.
void settled_tuner()
{
    const int n = 4096, rounds = 401, calls = 100;
    cudaStream_t stream = bench_stream();
    float *values;
    lca_launch l;
    OK(cudaMalloc(&values, n * sizeof *values));
    auto launch = [&] { touch<<<l.grid, l.block, l.dynamic_smem, stream>>>(values, n); };
    auto around = [&](auto work) {
        ADVISED(lca_tune_begin(touch, lca_each(n), stream, &l));
        work();
        ADVISED(lca_tune_end(&l));
    };
    auto per_call = [&](auto work) {
        OK(cudaStreamSynchronize(stream));
        return nanoseconds([&] {
                   for (int call = 0; call < calls; call++)
                       work();
               }) /
               calls;
    };
    for (int batch = 0; batch < 10; batch++)
        per_call([&] { around(launch); });
    OK(l.basis == LCA_FROM_TUNING ? cudaSuccess : cudaErrorNotReady);
    std::vector<double> plain, tuned, alone;
    for (int round = 0; round < rounds; round++) {
        plain.push_back(per_call(launch));
        tuned.push_back(per_call([&] { around(launch); }));
        alone.push_back(per_call([&] { around([] {}); }));
    }
    printf(
        "launch call: %.0f ns; with a settled tuner: %.0f ns (%+.1f%%); the tuner alone: %.0f ns\n",
        median(plain), median(tuned), 100 * (median(tuned) / median(plain) - 1), median(alone));
    OK(cudaFree(values));
}
} // namespace

int main(int argc, char **argv)
{
    if (argc < 2)
        return fprintf(stderr, "usage: %s NVCC ARGUMENTS...\n", argv[0]), 2;
    first_calls(std::make_integer_sequence<int, 42>());
    lca_ignore_own_code();
    compare_with_recommender("advise_launch() from sizes");
    memory_over_many_sizes();
    code_reading(argv + 1);
    settled_tuner();
    compare_with_recommender("advise_launch() from code");
}
