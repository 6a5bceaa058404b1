// Searches, scans, filters and layouts.
#pragma once
#include "../sweep.cuh"

#define KERNEL extern "C" __global__ void

__device__ inline int global_x()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline int global_y()
{
    return blockIdx.y * blockDim.y + threadIdx.y;
}

__device__ inline int global_z()
{
    return blockIdx.z * blockDim.z + threadIdx.z;
}

KERNEL horner(const float *x, const float *coefficients, int degree, float *y, int n)
{
    int i = global_x();
    if (i >= n)
        return;
    float at = x[i] * 0.5f, sum = 0;
    for (int k = 0; k <= degree; k++)
        sum = sum * at + coefficients[k];
    y[i] = sum;
}

KERNEL lower_bound(const int *sorted, int length, const unsigned *keys, int *found, int n)
{
    int i = global_x();
    if (i >= n)
        return;
    int key = keys[i] % (4 * length), low = 0, high = length;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    found[i] = low;
}

KERNEL collatz(int *lengths, int n)
{
    int i = global_x(), steps = 0;
    if (i >= n)
        return;
    for (unsigned long long v = i + 1; v != 1; steps++)
        v = v & 1 ? 3 * v + 1 : v / 2;
    lengths[i] = steps;
}

KERNEL fir(const float *signal, const float *taps, int count, float *out, int n)
{
    int i = global_x();
    if (i >= n)
        return;
    float sum = 0;
    for (int k = 0; k < count; k++)
        sum += taps[k] * signal[i + k];
    out[i] = sum;
}

// Scans each block's values, and adds the block's total to one sum.
KERNEL scan_total(const unsigned *in, unsigned *total, int n)
{
    extern __shared__ unsigned running[];
    int i = global_x(), t = threadIdx.x;
    running[t] = i < n ? in[i] & 3 : 0;
    for (int offset = 1; offset < blockDim.x; offset *= 2) {
        __syncthreads();
        unsigned before = t >= offset ? running[t - offset] : 0;
        __syncthreads();
        running[t] += before;
    }
    if (t == blockDim.x - 1)
        atomicAdd(total, running[t]);
}

KERNEL squared_error(const float *a, const float *b, float *total, int n)
{
    int i = global_x();
    float difference = i < n ? a[i] - b[i] : 0;
    float sum = block_fold<false>(difference * difference);
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
}

KERNEL byte_counts(const unsigned char *text, unsigned *counts, int n)
{
    __shared__ unsigned bins[256];
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        bins[b] = 0;
    __syncthreads();
    if (global_x() < n)
        atomicAdd(&bins[text[global_x()]], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        if (bins[b])
            atomicAdd(&counts[b], bins[b]);
}

KERNEL mark_targets(const int *targets, float *marks, int n)
{
    if (global_x() < n)
        marks[targets[global_x()]] = 1;
}

// Its table is indexed by data, so it lives in local memory.
KERNEL shuffle_cipher(const unsigned *keys, unsigned *out, int n)
{
    int i = global_x();
    if (i >= n)
        return;
    unsigned state[32], key = keys[i];
    for (int k = 0; k < 32; k++)
        state[k] = key + k;
    for (int round = 0; round < 48; round++) {
        key = mix(key + state[key % 32]);
        state[round % 32] = key;
    }
    out[i] = key;
}

KERNEL decimate(const float *in, int step, float *out, int n)
{
    int i = global_x();
    if (i < n)
        out[i] = in[(long)i * step];
}

KERNEL bitonic_step(const float *in, float *out, int distance, int run, int n)
{
    int i = global_x();
    if (i >= n)
        return;
    float mine = in[i], other = in[i ^ distance];
    out[i] = ((i & run) == 0) == ((i & distance) == 0) ? fminf(mine, other) : fmaxf(mine, other);
}

KERNEL kepler_orbit(const float *anomaly, double *out, int n)
{
    int i = global_x();
    if (i >= n)
        return;
    double mean = anomaly[i], e = mean;
    for (int k = 0; k < 6; k++)
        e -= (e - 0.3 * sin(e) - mean) / (1 - 0.3 * cos(e));
    out[i] = e;
}

KERNEL fill_ramp(float *out, size_t n)
{
    for (size_t i = global_x(); i < n; i += (size_t)gridDim.x * blockDim.x)
        out[i] = i;
}

KERNEL count_matches(const unsigned *values, unsigned *count, int n)
{
    unsigned mine = 0;
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        mine += values[i] % 7 == 0;
    atomicAdd(count, mine);
}

KERNEL xor_bytes(const unsigned char *in, unsigned char *out, int n)
{
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i] ^ 0x5a;
}

KERNEL haversine(const float *latitude, const float *longitude, float *out, int n)
{
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        float north = sinf(latitude[i] / 2), east = sinf(longitude[i] / 2);
        out[i] = asinf(sqrtf(0.5f * (north * north + cosf(latitude[i]) * east * east)));
    }
}

KERNEL add_column_major(const float *a, const float *b, float *c, int rows, int columns)
{
    int row = global_y(), column = global_x();
    if (row < rows && column < columns)
        c[column * rows + row] = a[column * rows + row] + b[column * rows + row];
}

KERNEL sobel(const unsigned char *in, unsigned char *out, int width, int height)
{
    int x = global_x(), y = global_y();
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    const unsigned char *up = in + (y - 1) * width + x, *at = up + width, *down = at + width;
    int across = up[1] + 2 * at[1] + down[1] - up[-1] - 2 * at[-1] - down[-1];
    int along = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
    out[y * width + x] = min(abs(across) + abs(along), 255);
}

KERNEL symmetrise(const float *a, float *out, int n)
{
    int x = global_x(), y = global_y();
    if (x < n && y < n)
        out[y * n + x] = 0.5f * (a[y * n + x] + a[x * n + y]);
}

KERNEL life(const unsigned *cells, unsigned *next, int width, int height)
{
    int x = global_x(), y = global_y(), alive = 0;
    if (x >= width || y >= height)
        return;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            alive += cells[(y + dy + height) % height * width + (x + dx + width) % width] & 1;
    next[y * width + x] = alive == 3 || (alive == 4 && cells[y * width + x] & 1);
}

KERNEL blur_columns(const float *in, float *out, int radius, int width, int height)
{
    int x = global_x(), y = global_y();
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int k = -radius; k <= radius; k++)
        sum += in[min(max(y + k, 0), height - 1) * width + x];
    out[y * width + x] = sum / (2 * radius + 1);
}

KERNEL dilate_tile(const float *in, float *out, int width, int height)
{
    extern __shared__ float window[];
    int w = blockDim.x + 6, h = blockDim.y + 6, x = global_x(), y = global_y();
    for (int cell = threadIdx.y * blockDim.x + threadIdx.x; cell < w * h;
         cell += blockDim.x * blockDim.y)
        window[cell] = in[min((int)(blockIdx.y * blockDim.y) + cell / w, height - 1) * width +
                          min((int)(blockIdx.x * blockDim.x) + cell % w, width - 1)];
    __syncthreads();
    float most = 0;
    for (int dy = 0; dy < 7; dy++)
        for (int dx = 0; dx < 7; dx++)
            most = fmaxf(most, window[(threadIdx.y + dy) * w + threadIdx.x + dx]);
    if (x < width && y < height)
        out[y * width + x] = most;
}

KERNEL coulomb_grid(const float4 *atoms, int count, float *potential, int width, int height)
{
    int x = global_x(), y = global_y();
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int k = 0; k < count; k++) {
        float dx = 0.01f * x - atoms[k].x, dy = 0.01f * y - atoms[k].y;
        sum += atoms[k].w * rsqrtf(dx * dx + dy * dy + atoms[k].z);
    }
    potential[y * width + x] = sum;
}

KERNEL wave25(const float *now, float *next, int nx, int ny, int nz)
{
    int x = global_x(), y = global_y(), z = global_z(), i = (z * ny + y) * nx + x;
    if (x < 4 || y < 4 || z < 4 || x >= nx - 4 || y >= ny - 4 || z >= nz - 4)
        return;
    float sum = now[i];
    for (int r = 1; r <= 4; r++)
        sum += (now[i - r] + now[i + r] + now[i - r * nx] + now[i + r * nx] + now[i - r * nx * ny] +
                now[i + r * nx * ny]) *
               (1.f / r);
    next[i] = sum;
}

KERNEL batched_product(const float *a, const float *b, float *c, int n, int batches)
{
    int column = global_x(), row = global_y(), batch = global_z();
    if (column >= n || row >= n || batch >= batches)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[(batch * n + row) * n + k] * b[(batch * n + k) * n + column];
    c[(batch * n + row) * n + column] = sum;
}

KERNEL row_times_vector(const float *matrix, const float *vector, float *out, int columns)
{
    float sum = 0;
#pragma unroll 4
    for (int j = threadIdx.x; j < columns; j += blockDim.x)
        sum += matrix[(size_t)blockIdx.x * columns + j] * vector[j];
    sum = block_fold<false>(sum);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}

KERNEL row_counts(const unsigned *values, unsigned *counts, int columns)
{
    __shared__ unsigned bins[64];
    for (int b = threadIdx.x; b < 64; b += blockDim.x)
        bins[b] = 0;
    __syncthreads();
    for (int j = threadIdx.x; j < columns; j += blockDim.x)
        atomicAdd(&bins[values[(size_t)blockIdx.x * columns + j] % 64], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < 64; b += blockDim.x)
        counts[blockIdx.x * 64 + b] = bins[b];
}
