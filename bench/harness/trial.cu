// The buffers that kernels work on, and the timing and checking of one launch.
#include "harness.h"

#include <algorithm>
#include <cuda_fp16.h>

namespace
{
constexpr long buffer_words = 1L << 28;
constexpr long margin_words = 1 << 16; // checked beyond what the plain launch wrote

template <class Visit> __global__ void visit_each(long count, Visit visit)
{
    for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        visit(i);
}

template <class Visit> void for_each_index(long count, Visit visit)
{
    visit_each<<<1024, 256, 0, bench_stream()>>>(count, visit);
    OK(cudaGetLastError());
}

struct Tally {
    unsigned written, mismatches;
    double total[2];
};

struct Buffers {
    float *a, *b, *output[2], *expected[2];
    unsigned *u;
    int *extra;
    long extra_used;
    Tally *tally;
};

Buffers allocate_buffers()
{
    Buffers m = {};
    for (float **floats : {&m.a, &m.b, &m.output[0], &m.output[1], &m.expected[0], &m.expected[1]})
        OK(cudaMalloc(floats, buffer_words * 4));
    OK(cudaMalloc(&m.u, buffer_words * 4));
    OK(cudaMalloc(&m.extra, buffer_words * 4));
    OK(cudaMalloc(&m.tally, sizeof(Tally)));
    for_each_index(buffer_words, [m] __device__(long i) {
        m.a[i] = 0.5f + (mix(i) >> 8) / 16777216.f;
        m.b[i] = 0.5f + (mix(i + (977u << 20)) >> 8) / 16777216.f;
        m.u[i] = mix(i + 12345);
    });
    return m;
}

Buffers &buffers()
{
    static Buffers all = allocate_buffers();
    return all;
}

int *take_extra(long words)
{
    Buffers &m = buffers();
    int *start = m.extra + m.extra_used;
    m.extra_used += (words + 127) / 128 * 128;
    OK(m.extra_used > buffer_words ? cudaErrorMemoryAllocation : cudaSuccess);
    return start;
}

template <class Visit> Tally tally_over(long count, Visit visit)
{
    Tally tally;
    OK(cudaMemsetAsync(buffers().tally, 0, sizeof tally, bench_stream()));
    for_each_index(count, visit);
    OK(cudaMemcpyAsync(&tally, buffers().tally, sizeof tally, cudaMemcpyDeviceToHost,
                       bench_stream()));
    OK(cudaStreamSynchronize(bench_stream()));
    return tally;
}

unsigned words_written(const float *output)
{
    Tally *tally = buffers().tally;
    auto from_the_end = [=] __device__(long i) {
        unsigned words = buffer_words - i;
        if (__float_as_uint(output[words - 1]) && words > *(volatile unsigned *)&tally->written)
            atomicMax(&tally->written, words);
    };
    return tally_over(buffer_words, from_the_end).written;
}

// Loose enough for a million float atomics on one sum.
__host__ __device__ bool is_close(double got, double expected)
{
    return fabs(got - expected) <= 0.02 * fabs(expected) + 1e-5;
}

bool agrees(const float *got, const float *expected, long words, Agreement agreement)
{
    Tally *tally = buffers().tally;
    Tally result = tally_over(words, [=] __device__(long i) {
        if (agreement == SAME_TOTAL) {
            if (got[i] != 0)
                atomicAdd(&tally->total[0], (double)got[i]);
            if (expected[i] != 0)
                atomicAdd(&tally->total[1], (double)expected[i]);
        } else if (__float_as_uint(got[i]) != __float_as_uint(expected[i]) &&
                   (agreement == SAME_BITS || !is_close(got[i], expected[i]))) {
            tally->mismatches = 1;
        }
    });
    return !result.mismatches && fabs(result.total[0] - result.total[1]) <= 1e-6 * result.total[1];
}

template <class Work> float elapsed_us(Work work)
{
    static cudaEvent_t start, stop;
    if (!start) {
        OK(cudaEventCreate(&start));
        OK(cudaEventCreate(&stop));
    }
    float ms;
    OK(cudaEventRecord(start, bench_stream()));
    work();
    OK(cudaEventRecord(stop, bench_stream()));
    OK(cudaEventSynchronize(stop));
    OK(cudaEventElapsedTime(&ms, start, stop));
    return ms * 1e3f;
}
} // namespace

cudaStream_t bench_stream()
{
    static cudaStream_t stream;
    if (!stream)
        OK(cudaStreamCreate(&stream));
    return stream;
}

const int *random_ints(long count, int limit)
{
    int *out = take_extra(count);
    unsigned seed = buffers().extra_used;
    for_each_index(count, [=] __device__(long i) { out[i] = mix(i + seed) % limit; });
    return out;
}

const int *nearby_ints(long count, int items, int spread)
{
    int *out = take_extra(count);
    for_each_index(count, [=] __device__(long i) { out[i] = (i + 1 + mix(i) % spread) % items; });
    return out;
}

const int *ragged_offsets(long count, int mean)
{
    int *out = take_extra(count + 1);
    for_each_index(count + 1, [=] __device__(long i) { out[i] = i * mean + mix(i) % mean; });
    return out;
}

const void *random_halves(long count)
{
    __half *out = (__half *)take_extra((count + 1) / 2);
    for_each_index(count, [=] __device__(long i) { out[i] = (mix(i) >> 8) / 8388608.f - 1; });
    return out;
}

Trial::Trial(const Case &kernel, dim3 size) : agreement_(kernel.agreement)
{
    Buffers &m = buffers();
    m.extra_used = 0;
    launcher_ = kernel.bind(
        {m.a, m.b, m.u, m.output[0], m.output[1], (int)size.x, (int)size.y, (int)size.z});
    for (float *output : m.output)
        OK(cudaMemsetAsync(output, 0, buffer_words * 4, bench_stream()));
    // The smallest block, because it leaves the most partial sums.
    launch(covering(kernel, size, dim3(kernel.agreement == SAME_TOTAL ? 32 : 128)));
    for (int i = 0; i < 2; i++) {
        written_[i] = std::min(words_written(m.output[i]) + margin_words, buffer_words);
        OK(cudaMemcpyAsync(m.expected[i], m.output[i], written_[i] * 4L, cudaMemcpyDeviceToDevice,
                           bench_stream()));
    }
    if (written_[0] == margin_words) {
        fprintf(stderr, "%s wrote nothing, so no launch of it can be checked\n", kernel.name);
        exit(1);
    }
}

void Trial::launch(const Shape &shape) const
{
    launcher_(shape, bench_stream());
    OK(cudaGetLastError());
}

bool Trial::is_correct(const Shape &shape) const
{
    Buffers &m = buffers();
    for (int i = 0; i < 2; i++)
        OK(cudaMemsetAsync(m.output[i], 0, written_[i] * 4L, bench_stream()));
    launch(shape);
    return agrees(m.output[0], m.expected[0], written_[0], agreement_) &&
           agrees(m.output[1], m.expected[1], written_[1], agreement_);
}

float Trial::time_us(const Shape &shape) const
{
    auto once = [&] { launch(shape); };
    float first = elapsed_us(once);
    if (first > 3000)
        return std::min(first, elapsed_us(once));
    int repeats = std::clamp((int)(500 / std::max(first - 5, 2.f)), 1, 100);
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    OK(cudaStreamBeginCapture(bench_stream(), cudaStreamCaptureModeGlobal));
    for (int i = 0; i < repeats; i++)
        launch(shape);
    OK(cudaStreamEndCapture(bench_stream(), &graph));
    OK(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    float us[6]; // the first replay uploads the graph, and is dropped
    for (float &each : us)
        each = elapsed_us([&] { OK(cudaGraphLaunch(replay, bench_stream())); }) / repeats;
    OK(cudaGraphExecDestroy(replay));
    OK(cudaGraphDestroy(graph));
    std::sort(us + 1, us + 6);
    return us[3];
}
