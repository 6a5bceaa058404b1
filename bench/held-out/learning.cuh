// Deep-learning operators.
#pragma once
#include "../sweep.cuh"

#include <cstdint>
#include <cuda_fp16.h>

// Each thread copies one window of a padded square image.
extern "C" __global__ void im2col(const int n, const float *image, const int side, const int window,
                                  float *columns)
{
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n)
        return;
    const int x = index % side, y = index / side % side, channel = index / side / side;
    float *out = columns + (channel * window * window * side + y) * side + x;
    for (int i = 0; i < window; ++i) {
        for (int j = 0; j < window; ++j) {
            int h = y + i - window / 2, w = x + j - window / 2;
            bool inside = h >= 0 && w >= 0 && h < side && w < side;
            *out = inside ? image[(channel * side + h) * side + w] : 0;
            out += side * side;
        }
    }
}

// Rotary position embedding, a pair of halves per thread.
extern "C" __global__ void rope(const __half2 *__restrict__ in, __half2 *__restrict__ out,
                                int pairs, int pairs_per_head, int heads)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pairs)
        return;
    int position = i / (pairs_per_head * heads);
    float angle = position * powf(10000.f, -(float)(i % pairs_per_head) / pairs_per_head);
    float2 v = __half22float2(in[i]);
    float sine, cosine;
    sincosf(angle, &sine, &cosine);
    out[i] = __floats2half2_rn(v.x * cosine - v.y * sine, v.x * sine + v.y * cosine);
}

extern "C" __global__ void nchw_to_nhwc(const float *in, float *out, size_t total, int channels,
                                        int pixels)
{
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < total) {
        size_t c = i % channels, pixel = i / channels % pixels, image = i / channels / pixels;
        out[i] = in[(image * channels + c) * pixels + pixel];
    }
}

template <class T> __device__ T blend(T from, T to, T amount)
{
    return from + amount * (to - from);
}

// Doubles the sides of square planes.
extern "C" __global__ void upsample_bilinear(const float *__restrict__ in, float *__restrict__ out,
                                             int outputs, int side)
{
    for (int i = threadIdx.x + blockIdx.x * blockDim.x; i < outputs; i += gridDim.x * blockDim.x) {
        int x = i % (2 * side), y = i / (2 * side) % (2 * side), plane = i / (4 * side * side);
        const float *top = in + (plane * side + y / 2) * side;
        const float *bottom = y / 2 + 1 < side ? top + side : top;
        int left = x / 2, right = min(left + 1, side - 1);
        float across = 0.5f * (x & 1);
        out[i] = blend(blend(top[left], top[right], across),
                       blend(bottom[left], bottom[right], across), 0.5f * (y & 1));
    }
}

// The gradient of a bias: each block sums per channel in shared memory, then merges.
extern "C" __global__ void bias_gradient(const float *gradient, float *bias, int64_t n)
{
    constexpr int channels = 96;
    __shared__ float sums[channels];
    for (int c = threadIdx.x; c < channels; c += blockDim.x)
        sums[c] = 0;
    __syncthreads();
    for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        atomicAdd(&sums[i % channels], gradient[i]);
    __syncthreads();
    for (int c = threadIdx.x; c < channels; c += blockDim.x)
        atomicAdd(&bias[c], sums[c]);
}

extern "C" __global__ void swiglu(__half2 *out, const __half2 *gate, const __half2 *up,
                                  size_t pairs)
{
    size_t first = blockIdx.x * blockDim.x + threadIdx.x, threads = blockDim.x * gridDim.x;
    for (size_t i = first; i < pairs; i += threads) {
        float2 g = __half22float2(gate[i]);
        out[i] = __floats2half2_rn(g.x / (1 + expf(-g.x)), g.y / (1 + expf(-g.y))) * up[i];
    }
}

extern "C" __global__ void rms_norm(__half *__restrict__ out, const __half *__restrict__ in,
                                    const __half *__restrict__ weight, float epsilon, int hidden)
{
    __shared__ float total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    float squares = 0;
    for (int i = threadIdx.x; i < hidden; i += blockDim.x) {
        const float x = __half2float(in[blockIdx.x * hidden + i]);
        squares += x * x;
    }
    squares = warp_sum(squares);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&total, squares);
    __syncthreads();
    const float scale = rsqrtf(total / hidden + epsilon);
    for (int i = threadIdx.x; i < hidden; i += blockDim.x)
        out[blockIdx.x * hidden + i] =
            __float2half(__half2float(in[blockIdx.x * hidden + i]) * scale) * weight[i];
}

// The log of the sum of exponentials in one pass, with a running maximum.
extern "C" __global__ void cross_entropy(const float *logits, const int *labels, float *losses,
                                         int classes)
{
    const float *row = logits + (size_t)blockIdx.x * classes;
    float largest = -1e30f, sum = 0;
    for (int c = threadIdx.x; c < classes; c += blockDim.x) {
        float raised = fmaxf(largest, row[c]);
        sum = sum * expf(largest - raised) + expf(row[c] - raised);
        largest = raised;
    }
    float overall = block_fold<true>(largest);
    sum = block_fold<false>(sum * expf(largest - overall));
    if (threadIdx.x == 0)
        losses[blockIdx.x] = overall + logf(sum) - row[labels[blockIdx.x]];
}
