// Deep-learning operators and image kernels.
#pragma once
#include "../sweep.cuh"

#include <cfloat>
#include <cstdint>
#include <cuda_fp16.h>

extern "C" __global__ void embedding(float *out, const int *tokens, const float *table,
                                     int64_t elements, int width)
{
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < elements)
        out[i] = table[(int64_t)tokens[i / width] * width + i % width];
}

extern "C" __global__ void adam(float *weights, const float *gradients, float *mean,
                                float *variance, size_t count, float rate, float beta1, float beta2)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float g = gradients[i];
    float m = mean[i] = beta1 * mean[i] + (1 - beta1) * g;
    float v = variance[i] = beta2 * variance[i] + (1 - beta2) * g * g;
    weights[i] -= rate * m / (sqrtf(v) + 1e-8f);
}

// 3 x 3 windows, two apart, over square planes.
extern "C" __global__ void max_pool(int outputs, const float *__restrict__ in, int side,
                                    int pooled_side, float *__restrict__ out)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= outputs)
        return;
    int px = index % pooled_side, py = index / pooled_side % pooled_side;
    const float *plane = in + index / pooled_side / pooled_side * side * side;
    float best = -FLT_MAX;
    for (int y = 2 * py; y < min(2 * py + 3, side); ++y)
        for (int x = 2 * px; x < min(2 * px + 3, side); ++x)
            best = fmaxf(best, plane[y * side + x]);
    out[index] = best;
}

template <class Integer, int Largest> __device__ Integer saturate(float value)
{
    return (Integer)max(-Largest, min(Largest, __float2int_rn(value)));
}

extern "C" __global__ void quantise(const __half *__restrict__ in, int8_t *__restrict__ out,
                                    const float *__restrict__ scale, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = saturate<int8_t, 127>(__half2float(in[i]) * 100 * *scale);
}

extern "C" __global__ void bias_relu(int n, const float *in, const float *bias, int channels,
                                     int plane, float *out)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        out[i] = fmaxf(in[i] + bias[i / plane % channels] - 2, 0);
}

extern "C" __global__ void abs_max(const float4 *__restrict__ in, unsigned quads, int *result)
{
    extern __shared__ float largest[];
    unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
    float mine = 0;
    while (i < quads) {
        float4 v = in[i];
        mine = fmaxf(mine, fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w))));
        i += gridDim.x * blockDim.x;
    }
    largest[tid] = mine;
    __syncthreads();
    for (unsigned s = blockDim.x >> 1; s > 0; s >>= 1) {
        if (tid < s)
            largest[tid] = fmaxf(largest[tid], largest[tid + s]);
        __syncthreads();
    }
    if (tid == 0)
        atomicMax(result, __float_as_int(largest[0]));
}

// A few features per sample, so x is narrow.
extern "C" __global__ void standardise(const float *in, const float *mean, const float *deviation,
                                       float *out, int features, int samples)
{
    int feature = blockIdx.x * blockDim.x + threadIdx.x;
    int sample = blockIdx.y * blockDim.y + threadIdx.y;
    if (sample < samples && feature < features) {
        int i = sample * features + feature;
        out[i] = (in[i] - mean[feature]) / deviation[feature];
    }
}

extern "C" __global__ void rotate_rgba(const uchar4 *__restrict__ source, uchar4 *target, int width,
                                       int height, float cosine, float sine)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float dx = x - 0.5f * width, dy = y - 0.5f * height;
    int sx = cosine * dx - sine * dy + 0.5f * width, sy = sine * dx + cosine * dy + 0.5f * height;
    bool inside = sx >= 0 && sx < width && sy >= 0 && sy < height;
    target[y * width + x] = inside ? source[sy * width + sx] : make_uchar4(0, 0, 0, 255);
}

__device__ inline float distance_to_spheres(float3 p)
{
    float x = p.x - 2 * floorf(p.x / 2) - 1, z = p.z - 2 * floorf(p.z / 2) - 1;
    return fminf(sqrtf(x * x + p.y * p.y + z * z) - 0.6f, p.y + 1);
}

extern "C" __global__ void ray_march(float *depth, int width, int height, int max_steps)
{
    int px = threadIdx.x + blockIdx.x * blockDim.x, py = threadIdx.y + blockIdx.y * blockDim.y;
    if (px >= width || py >= height)
        return;
    float u = (px - 0.5f * width) / height, v = 0.3f - (float)py / height;
    float scale = rsqrtf(u * u + v * v + 1), t = 0;
    for (int step = 0; step < max_steps; step++) {
        float d = distance_to_spheres({u * scale * t, 1.5f + v * scale * t, scale * t});
        if (d < 1e-3f || t > 40)
            break;
        t += d;
    }
    depth[py * width + px] = t;
}

// Small feature maps and many channels.
extern "C" __global__ void batch_norm(const float *__restrict__ in,
                                      const float2 *__restrict__ moments, float *__restrict__ out,
                                      int width, int height, int channels)
{
    int w = blockIdx.x * blockDim.x + threadIdx.x;
    int h = blockIdx.y * blockDim.y + threadIdx.y;
    int c = blockIdx.z * blockDim.z + threadIdx.z;
    if (w < width && h < height && c < channels) {
        size_t i = ((size_t)c * height + h) * width + w;
        out[i] = (in[i] - moments[c].x) * rsqrtf(moments[c].y + 1e-5f);
    }
}

extern "C" __global__ void layer_norm(float *__restrict__ out, const float *__restrict__ in,
                                      const float *__restrict__ gain, int width)
{
    const float *x = in + (size_t)blockIdx.x * width;
    float sum = 0, squares = 0;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        sum += x[c];
    float mean = block_fold<false>(sum) / width;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        squares += (x[c] - mean) * (x[c] - mean);
    float scale = rsqrtf(block_fold<false>(squares) / width + 1e-5f);
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        out[(size_t)blockIdx.x * width + c] = (x[c] - mean) * scale * gain[c];
}

struct Candidate {
    float value;
    int index;

    __device__ void keep_better(Candidate other)
    {
        if (other.value > value || (other.value == value && other.index < index))
            *this = other;
    }
};

extern "C" __global__ void argmax(const float *logits, int *winners, int classes)
{
    extern __shared__ Candidate candidates[];
    const int row = blockIdx.x, tid = threadIdx.x;
    Candidate best = {-FLT_MAX, 0};
    for (int c = tid; c < classes; c += blockDim.x)
        best.keep_better({logits[row * classes + c], c});
    candidates[tid] = best;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (tid < half)
            candidates[tid].keep_better(candidates[tid + half]);
        __syncthreads();
    }
    if (tid == 0)
        winners[row] = candidates[0].index;
}

extern "C" __global__ void gather_rows(const float *table, const int *picks, float *out, int width)
{
    const float *source = table + (int64_t)picks[blockIdx.x] * width;
    float *target = out + (int64_t)blockIdx.x * width;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        target[c] = source[c];
}
