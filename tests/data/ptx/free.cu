// Kernels that are right under any launch. The comment above each is what must be read: its first
// line exactly, and the others somewhere in the description of optimised code.
#include <stdio.h>

#define KERNEL extern "C" __global__ void
#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define GY (blockIdx.y * blockDim.y + threadIdx.y)

struct Image {
    float *pixels;
    size_t pitch;
    int width, height;
};

// each 2-D
// load 4B x1 stride=4,n,0
// store 4B x1 stride=n,4,0
KERNEL structs(Image in, Image out)
{
    int x = GX, y = GY;
    if (x < in.width && y < in.height)
        ((float *)((char *)out.pixels + x * out.pitch))[y] = in.pixels[y * in.width + x];
}

// each 2-D
// load 8B x5 stride=8,32768,0 reach=2,2,0
KERNEL literal_width(const double *a, double *b)
{
    int x = GX, y = GY, i = y * 4096 + x;
    if (x > 0 && y > 0 && x < 4095 && y < 4095)
        b[i] = a[i] + a[i - 1] + a[i + 1] + a[i - 4096] + a[i + 4096];
}

// each 2-D
// load 4B x4 stride=4,n,0 reach=2,2,0
KERNEL edges_by_choice(const float *a, float *b, int w, int h)
{
    int x = GX, y = GY;
    if (x >= w || y >= h)
        return;
    int left = x == 0 ? w - 1 : x - 1, right = (x + 1) % w;
    int up = y > 0 ? y - 1 : y, down = min(y + 1, h - 1);
    b[y * w + x] = a[y * w + left] + a[y * w + right] + a[up * w + x] + a[down * w + x];
}

// each 2-D
// per element x size_y:
// load 4B x1 stride=4,0,0 loop=n
// waits=0.25
KERNEL unrolled(const float *a, const float *b, float *c, int w, int h)
{
    int x = GX, y = GY;
    if (x >= w || y >= h)
        return;
    float sum = 0;
#pragma unroll 4
    for (int k = 0; k < h; k++)
        sum += a[y * h + k] * b[k * w + x];
    c[y * w + x] = sum;
}

// each 1-D exact=x
// per element x 1000:
// load 4B x1 stride=4000,0,0 loop=4
KERNEL literal_trips(const float *a, float *b)
{
    float sum = 0;
    for (int k = 0; k < 1000; k++)
        sum += a[GX * 1000 + k];
    b[GX] = sum;
}

// each 1-D per_thread=2,0,0
// per element x 3 x parameter:
KERNEL clamped_window(const float *a, float *b, int n, int channels)
{
    int i = GX;
    if (i >= n / 2)
        return;
    float best = 0;
    for (int x = 2 * i; x < min(2 * i + 3, n); x++)
        for (int c = 0; c < channels; c++)
            best = fmaxf(best, a[c * n + x]);
    b[i] = best;
}

// each 1-D exact=x
// load 4B x1 stride=400,0,0
// store 4B x1 stride=4,0,0
KERNEL flat_by_constants(const float *a, float *b)
{
    int i = GX, column = i % 7, row = i / 7 % 100, plane = i / 700;
    b[i] = a[plane * 700 + column * 100 + row];
}

// each 1-D
// load 4B x1 stride=4,0,0 block=?
// load 4B x1 stride=0,0,0
KERNEL unknown_row(const int *rows, const float *table, float *out, long n, long width)
{
    long i = (long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = table[rows[i / width] * width + i % width];
}

// each 1-D exact=x
// store 4B x1 stride=?,0,0
// per element x data:
KERNEL search(const float *a, const float *edges, int *counts)
{
    int bin = 0;
    while (edges[bin] < a[GX])
        bin++;
    counts[bin] = 1;
}

// each 1-D exact=x
// atomic 4B x1 stride=0,0,0 block=0
// load 16B x1 stride=16,0,0
KERNEL one_counter(const float4 *__restrict__ a, float *total)
{
    float4 v = a[GX];
    atomicAdd(total, v.x + v.y + v.z + v.w);
}

// each 1-D exact=x
// !per element x
// !stride=?
KERNEL slow_paths(float *a, double *b)
{
    a[GX] = sinf(a[GX]);
    b[GX] = cos(b[GX]);
}

// each 1-D exact=x
// load 4B x0.5 stride=4,0,0
// load 4B x0.5 stride=8,0,0
KERNEL one_side(const float *a, const float *b, float *c, int mode)
{
    if (mode)
        c[GX] = a[GX] / 3;
    else
        atomicAdd(c + GX, b[2 * GX]);
}

__device__ __noinline__ float element(const float *a, int row, int column, int width)
{
    return a[row * width + column];
}

// each 2-D exact=xy
// load 4B x1 stride=n,4,0
// load 4B x1 stride=4,n,0
KERNEL calls(const float *a, float *b, int n)
{
    if (n < 0)
        printf("no elements\n");
    b[GY * n + GX] = element(a, GX, GY, n) + element(a, GY, GX, n);
}

// each 1-D partial exact=x
KERNEL calls_a_pointer(float *a, float (*function)(float))
{
    a[GX] = function(a[GX]);
}

// each 1-D
KERNEL any_grid(float *a, size_t n)
{
    size_t i = ((size_t)blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = 0;
}

// stride 1-D
// store 4B x1 stride=4,0,0
KERNEL any_block(float *a, size_t n)
{
    unsigned size = blockDim.x * blockDim.y * blockDim.z;
    unsigned rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    for (size_t i = blockIdx.x * size + rank; i < n; i += gridDim.x * size)
        a[i] = 0;
}

// each 2-D
KERNEL strides_in_2d(float *a, int w, int h)
{
    for (int y = GY; y < h; y += gridDim.y * blockDim.y)
        for (int x = GX; x < w; x += gridDim.x * blockDim.x)
            a[y * w + x] = 0;
}

// rows 2-D
// per element:
// store 4B x1 stride=4,0,0 block=8192
KERNEL literal_row(float *a)
{
    float *row = a + blockIdx.x * 2048;
    for (int j = threadIdx.x; j < 2048; j += blockDim.x)
        row[j] = 0;
}

// rows 2-D
KERNEL short_literal_row(float *a)
{
#pragma unroll 4
    for (int j = threadIdx.x; j < 128; j += blockDim.x)
        a[blockIdx.x * 128 + j] = 0;
}

// rows 2-D
KERNEL row_in_pieces(float *a, int n)
{
    for (int base = 0; base < n; base += blockDim.x)
        if (base + threadIdx.x < n)
            a[blockIdx.x * 512 + base + threadIdx.x] = 0;
}

// rows 2-D
// load 4B x1 stride=4,0,0 block=?
KERNEL ragged_rows(const int *starts, const float *a, float *sums)
{
    float sum = 0;
    for (int j = starts[blockIdx.x] + threadIdx.x; j < starts[blockIdx.x + 1]; j += blockDim.x)
        sum += a[j];
    atomicAdd(sums + blockIdx.x, sum);
}

// unmapped spans=x same_block
KERNEL thread_per_column(float *a, int n)
{
    if (threadIdx.x < n)
        a[blockIdx.x * 512 + threadIdx.x] = 0;
}

// warps 2-D whole_warps
KERNEL warp_per_row(const float *a, float *sums, int rows, int n)
{
    int row = GX / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0;
    for (int j = lane; j < n; j += 32)
        sum += a[row * n + j];
    sum += __shfl_down_sync(~0u, sum, 16);
    if (lane == 0)
        sums[row] = sum;
}

// each 1-D per_thread=2,0,0
KERNEL two_each(float *a, int n)
{
    int i = 2 * blockIdx.x * blockDim.x + threadIdx.x;
    if (i + blockDim.x < n)
        a[i] = a[i + blockDim.x];
}

// each 1-D per_thread=4,0,0
KERNEL four_adjacent_each(float *a, int n)
{
    int i = 4 * GX;
    for (int k = 0; k < 4 && i + k < n; k++)
        a[i + k] = 0;
}

// each 1-D exact=x
// per block x 64:
KERNEL shared_table(const float *table, const int *keys, float *out)
{
    __shared__ float copy[64];
    for (int t = threadIdx.x; t < 64; t += blockDim.x)
        copy[t] = table[t];
    __syncthreads();
    out[GX] = copy[keys[GX]];
}

// each 1-D exact=x same_block
// per block:
KERNEL shared_scalar(const float *a, float *b)
{
    __shared__ float first;
    if (threadIdx.x == 0)
        first = a[blockIdx.x * 64];
    __syncthreads();
    b[GX] = first;
}

extern __shared__ float sums[];

// each 1-D exact=x same_block
// per halving:
KERNEL checked_doubling(const float *a, float *b)
{
    sums[threadIdx.x] = a[GX];
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * d) == 0 && threadIdx.x + d < blockDim.x)
            sums[threadIdx.x] += sums[threadIdx.x + d];
    }
    b[blockIdx.x] = sums[0];
}

// each 1-D exact=x same_block
KERNEL checked_literal_halving(const float *a, float *b)
{
    sums[threadIdx.x] = a[GX];
    for (unsigned d = 512; d > 0; d /= 2) {
        __syncthreads();
        if (threadIdx.x < d && threadIdx.x + d < blockDim.x)
            sums[threadIdx.x] += sums[threadIdx.x + d];
    }
    b[blockIdx.x] = sums[0];
}

// each 1-D exact=x same_block
// per halving:
KERNEL halving_rounded_up(const float *a, float *b)
{
    sums[threadIdx.x] = a[GX];
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
        __syncthreads();
        if (threadIdx.x < left / 2)
            sums[threadIdx.x] += sums[threadIdx.x + (left + 1) / 2];
    }
    b[blockIdx.x] = sums[0];
}

// each 1-D exact=x same_block
KERNEL scan(float *a)
{
    sums[threadIdx.x] = a[GX];
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        float before = threadIdx.x >= d ? sums[threadIdx.x - d] : 0;
        __syncthreads();
        sums[threadIdx.x] += before;
    }
    a[GX] = sums[threadIdx.x];
}

// each 1-D exact=x same_block
// per thread:
KERNEL sum_by_first_thread(const float *a, float *b)
{
    sums[threadIdx.x] = a[GX];
    __syncthreads();
    if (threadIdx.x == 0)
        for (unsigned t = 0; t < blockDim.x; t++)
            b[blockIdx.x] += sums[t];
}

// each 1-D
// per tile x size_x:
// per element x 0.25 x size_x:
KERNEL tiles_by_number(const float *a, float *b, int n)
{
    float sum = 0;
    for (unsigned tile = 0; tile < (n + blockDim.x - 1) / blockDim.x; tile++) {
        sums[threadIdx.x] = a[tile * blockDim.x + threadIdx.x];
        __syncthreads();
        for (unsigned j = 0; j < blockDim.x; j++)
            sum += sums[j];
        __syncthreads();
    }
    if (GX < n)
        b[GX] = sum;
}

// each 2-D exact=xy
// halo=4
// load 4B x1 stride=4,n,0
// per cell:
KERNEL flat_tile_loop(const float *a, float *b, int n)
{
    unsigned w = blockDim.x + 4, h = blockDim.y + 4;
    for (unsigned t = threadIdx.y * blockDim.x + threadIdx.x; t < w * h;
         t += blockDim.x * blockDim.y)
        sums[t] = a[(blockIdx.y * blockDim.y + t / w) * n + blockIdx.x * blockDim.x + t % w];
    __syncthreads();
    b[GY * n + GX] =
        sums[threadIdx.y * w + threadIdx.x] + sums[(threadIdx.y + 4) * w + threadIdx.x + 4];
}

// each 1-D exact=x
KERNEL some_lanes(int *a)
{
    a[GX] = __ballot_sync(__activemask(), a[GX]);
}

// each 1-D exact=x same_block
// load 4B x1 stride=4,0,0
KERNEL local_array(const int *keys, float *out)
{
    float table[40];
    for (int i = 0; i < 40; i++)
        table[i] = i * threadIdx.x;
    out[GX] = table[keys[GX]];
}

// each 2-D
// per element x 0.5 x size_y:
KERNEL triangle(const float *a, float *b, int w, int h)
{
    int x = GX, y = GY;
    if (x >= w || y >= h)
        return;
    float sum = 0;
    for (int k = y + 1; k < h; k++)
        sum += a[k * w + x];
    b[y * w + x] = sum;
}

// each 1-D exact=x
// load 4B x1 stride=2,0,0
// load 4B x1 stride=4,0,0
KERNEL halved_and_flipped(const float *a, const float *b, float *c, int bit)
{
    c[GX] = a[GX / 2] + b[GX ^ bit];
}

// each 1-D exact=x
// load 4B x1 stride=4,0,0 loop=n
KERNEL nest_in_two_versions(const float *a, float *best, int n, int rounds, int depth)
{
    float least = 1e9f;
    for (int r = 0; r < rounds; r++) {
        float sum = r;
        for (int k = 0; k < depth; k++)
            sum += a[k * n + GX] * r;
        least = sum < least ? sum : least / 3;
    }
    best[GX] = least;
}

// each 1-D
// x parameter
// !size_x
KERNEL inside_a_margin(const float *a, float *b, int n, int radius)
{
    int i = GX;
    if (i < radius || i >= n - radius)
        return;
    float sum = 0;
    for (int k = -radius; k <= radius; k++)
        sum += a[i + k];
    b[i] = sum;
}
