// How a set of kernels is listed, for the recorder and the benchmark.
#pragma once
#include <cuda_runtime.h>
#include <functional>
#include <vector>

// a, b: random floats in [0.5, 1.5). u: random bits. o, q: outputs, zero at first. 1 GiB each.
struct Args {
    const float *a, *b;
    const unsigned *u;
    float *o, *q;
    int nx, ny, nz;
};

// Further inputs, which last until the next size of a kernel is bound.
const int *random_ints(long count, int limit);
// Entry i lies within `spread` after i % items, modulo items: a mesh with some locality.
const int *nearby_ints(long count, int items, int spread);
// count + 1 rising offsets, `mean` apart on average and below (count + 1) * mean.
const int *ragged_offsets(long count, int mean);
const void *random_halves(long count);

struct Shape {
    dim3 grid, block;
    size_t smem;
};
using Launcher = std::function<void(const Shape &, cudaStream_t)>;

enum Mapping { EACH, GRID_STRIDE, BLOCK_PER_ROW };

// How the outputs of two launch shapes must agree.
enum Agreement {
    SAME_BITS,
    CLOSE_FLOATS, // the order of a sum differs
    SAME_TOTAL    // one partial sum per block
};

struct Case {
    const char *name;
    const void *fn;
    Launcher (*bind)(const Args &);
    int dims;
    Mapping mapping;
    std::vector<dim3> sizes;
    Agreement agreement = SAME_BITS;
    int smem_per_thread = 0; // dynamic bytes = this * (bx + halo) * (by + halo), by only in 2-D
    int halo = 0;
    bool pow2 = false;
};

// The casts let any buffer stand for an array of any type.
template <class... Parameters, class... Values>
Launcher launcher(void (*kernel)(Parameters...), Values... values)
{
    return [=](const Shape &s, cudaStream_t stream) {
        kernel<<<s.grid, s.block, s.smem, stream>>>((Parameters)values...);
    };
}

// The first three fields of a Case: a kernel and its arguments, in terms of `Args p`.
#define K(name, ...)                                                                               \
#name, (const void *)name, [](const Args &p) { return launcher(name, __VA_ARGS__); }

std::vector<Case> sweeps_cases();
std::vector<Case> training_cases();
std::vector<Case> held_out_cases();

__device__ inline unsigned mix(unsigned x)
{
    x ^= x >> 16;
    x *= 0x7feb352dU;
    x ^= x >> 15;
    x *= 0x846ca68bU;
    return x ^ (x >> 16);
}

__device__ inline float warp_sum(float v)
{
    for (int d = 16; d; d >>= 1)
        v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__device__ inline float warp_max(float v)
{
    for (int d = 16; d; d >>= 1)
        v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
    return v;
}

template <bool Max> __device__ inline float block_fold(float v)
{
    __shared__ float part[32];
    v = Max ? warp_max(v) : warp_sum(v);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        part[threadIdx.x / 32] = v;
    __syncthreads();
    v = threadIdx.x % 32 < blockDim.x / 32 ? part[threadIdx.x % 32] : (Max ? -1e30f : 0.f);
    return Max ? warp_max(v) : warp_sum(v);
}
