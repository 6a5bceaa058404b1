// Kernels that are right only under some launches. The comment above each is what must be read.
#include <assert.h>

#define KERNEL extern "C" __global__ void
#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define GY (blockIdx.y * blockDim.y + threadIdx.y)

// each 1-D required=192,0,0
KERNEL literal_block(float *a, int n)
{
    int i = blockIdx.x * 192 + threadIdx.x;
    if (i < n)
        a[i] *= 2;
}

// each 1-D required=256,0,0
KERNEL shifted_block(float *a, size_t n)
{
    size_t i = (size_t)blockIdx.x << 8 | threadIdx.x;
    if (i < n)
        a[i] *= 2;
}

// each 1-D required=128,0,0 tile=512,0,0
KERNEL four_each(float *a, int n)
{
    for (int k = 0; k < 4; k++) {
        int i = blockIdx.x * 512 + k * 128 + threadIdx.x;
        if (i < n)
            a[i] *= 2;
    }
}

// each 1-D required=128,0,0 tile=512,0,0
KERNEL four_adjacent(float *a, int n)
{
    int i = blockIdx.x * 512 + threadIdx.x * 4;
    if (i < n)
        *(float4 *)(a + i) = make_float4(0, 0, 0, 0);
}

// each 1-D required=128,0,0
KERNEL split_index(const float *a, float *b, int w, int h)
{
    int i = blockIdx.x * 128 + threadIdx.x;
    if (i < w * h)
        b[i % w * h + i / w] = a[i / w];
}

// each 2-D required=12,12,0
KERNEL tile_12(const float *a, const float *b, float *c, int n)
{
    __shared__ float as[12][12], bs[12][12];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 12 + tx, y = blockIdx.y * 12 + ty;
    float sum = 0;
    for (int t = 0; t < n; t += 12) {
        as[ty][tx] = y < n && t + tx < n ? a[y * n + t + tx] : 0;
        bs[ty][tx] = x < n && t + ty < n ? b[(t + ty) * n + x] : 0;
        __syncthreads();
        for (int k = 0; k < 12; k++)
            sum += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    if (x < n && y < n)
        c[y * n + x] = sum;
}

// each 2-D required=16,16,0 exact=xy
KERNEL tile_by_block_dim(const float *a, const float *b, float *c, int n)
{
    __shared__ float as[16][16], bs[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, x = GX, y = GY;
    float sum = 0;
    for (int t = 0; t < n / 16; t++) {
        as[ty][tx] = a[y * n + t * 16 + tx];
        bs[ty][tx] = b[(t * 16 + ty) * n + x];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    c[y * n + x] = sum;
}

// each 2-D required=32,8,0 tile=0,32,0
KERNEL transpose_32x8(const float *in, float *out, int w, int h)
{
    __shared__ float tile[32][33];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        if (x < w && y + j < h)
            tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * w + x];
    __syncthreads();
    x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        if (x < h && y + j < w)
            out[(y + j) * h + x] = tile[threadIdx.x][threadIdx.y + j];
}

// each 2-D max=32,32,0 square exact=xy witnesses=1
KERNEL transpose_square(const float *in, float *out, int n)
{
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = in[GY * n + GX];
    __syncthreads();
    int x = blockIdx.y * blockDim.y + threadIdx.x, y = blockIdx.x * blockDim.x + threadIdx.y;
    out[y * n + x] = tile[threadIdx.x][threadIdx.y];
}

// each 2-D required=16,16,0 tile=14,14,0 witnesses=2
KERNEL overlapping_tiles(const float *in, float *out, int w, int h)
{
    __shared__ float tile[16][16];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * 14 + tx - 1, y = blockIdx.y * 14 + ty - 1;
    tile[ty][tx] = x >= 0 && y >= 0 && x < w && y < h ? in[y * w + x] : 0;
    __syncthreads();
    if (tx >= 1 && tx < 15 && ty >= 1 && ty < 15 && x < w && y < h)
        out[y * w + x] = tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1];
}

// each 2-D required=12,12,0 tile=8,8,0 exact=xy witnesses=2
KERNEL overlapping_from_corner(const float *in, float *out, int w)
{
    __shared__ float tile[12][12];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 8 + tx, y = blockIdx.y * 8 + ty;
    tile[ty][tx] = in[y * w + x];
    __syncthreads();
    if (tx < 8 && ty < 8)
        out[y * w + x] = tile[ty][tx] + tile[ty + 4][tx + 4];
}

// each 1-D required=64,0,0 exact=x witnesses=1
KERNEL literal_halo(const int *in, int *out)
{
    __shared__ int line[64 + 6];
    int i = GX, t = threadIdx.x + 3;
    line[t] = in[i];
    if (threadIdx.x < 3) {
        line[t - 3] = in[i - 3];
        line[t + 64] = in[i + 64];
    }
    __syncthreads();
    out[i] = line[t - 3] + line[t] + line[t + 3];
}

// rows 2-D required=256,0,0
KERNEL literal_column_step(float *a, int n)
{
    for (int j = threadIdx.x; j < n; j += 256)
        a[(size_t)blockIdx.x * n + j] *= 2;
}

// stride 1-D required=128,0,0
KERNEL literal_grid_step(float *a, int n)
{
    for (int i = blockIdx.x * 128 + threadIdx.x; i < n; i += gridDim.x * 128)
        a[i] *= 2;
}

// warps 2-D required=256,0,0 whole_warps
KERNEL eight_warps(const float *a, float *sums, int rows, int n)
{
    int row = blockIdx.x * 8 + threadIdx.x / 32;
    if (row >= rows)
        return;
    float sum = 0;
    for (int j = threadIdx.x % 32; j < n; j += 32)
        sum += a[row * n + j];
    sums[row] = __shfl_xor_sync(~0u, sum, 1);
}

// each 1-D max=200,0,0 exact=x same_block witnesses=1
KERNEL cell_each(const float *a, float *b)
{
    __shared__ float cells[200];
    cells[threadIdx.x] = a[GX];
    __syncthreads();
    b[GX] = cells[blockDim.x - 1 - threadIdx.x];
}

// each 2-D max_threads=256 exact=xy witnesses=1
KERNEL cell_each_flat(const float *a, float *b, int n)
{
    __shared__ float cells[256];
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    cells[t] = a[GY * n + GX];
    __syncthreads();
    b[GY * n + GX] = cells[t ^ 1];
}

// each 1-D max=256,0,0 whole_warps exact=x witnesses=1
KERNEL cell_each_warp(const float *a, float *b)
{
    __shared__ float cells[8];
    float v = __shfl_down_sync(~0u, a[GX], 1);
    if (threadIdx.x % 32 == 0)
        cells[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x < blockDim.x / 32)
        atomicAdd(b, cells[threadIdx.x]);
}

// each 1-D required=256,0,0 whole_warps exact=x
KERNEL eight_partial_sums(const float *a, float *b)
{
    __shared__ float cells[32];
    float v = __shfl_down_sync(~0u, a[GX], 1);
    if (threadIdx.x % 32 == 0)
        cells[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x < 8)
        atomicAdd(b, cells[threadIdx.x]);
}

// each 1-D max_threads=96 exact=x
KERNEL __launch_bounds__(96) launch_bounds(float *a)
{
    a[GX] = 0;
}

// each 1-D required=64,0,0 exact=x witnesses=1
KERNEL asserted(float *a)
{
    assert(blockDim.x == 64);
    a[GX] = 0;
}

extern __shared__ float sums[];

// each 1-D pow2 exact=x same_block
KERNEL halving(const float *a, float *b)
{
    sums[threadIdx.x] = a[GX];
    for (unsigned d = blockDim.x >> 1; d > 0; d >>= 1) {
        __syncthreads();
        if (threadIdx.x < d)
            sums[threadIdx.x] += sums[threadIdx.x + d];
    }
    b[blockIdx.x] = sums[0];
}

// each 1-D pow2 exact=x same_block
KERNEL doubling(const float *a, float *b)
{
    sums[threadIdx.x] = a[GX];
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * d) == 0)
            sums[threadIdx.x] += sums[threadIdx.x + d];
    }
    b[blockIdx.x] = sums[0];
}

// each 1-D pow2 exact=x same_block
KERNEL doubling_packed(const float *a, float *b)
{
    sums[threadIdx.x] = a[GX];
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        unsigned at = 2 * d * threadIdx.x;
        if (at < blockDim.x)
            sums[at] += sums[at + d];
    }
    b[blockIdx.x] = sums[0];
}

// each 1-D min_threads=64 pow2 exact=x same_block
KERNEL last_warp_unrolled(const float *a, float *b)
{
    volatile float *v = sums;
    unsigned t = threadIdx.x;
    v[t] = a[GX];
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 32; d /= 2) {
        if (t < d)
            v[t] += v[t + d];
        __syncthreads();
    }
    if (t < 32) {
        v[t] += v[t + 32];
        v[t] += v[t + 16];
    }
    b[blockIdx.x] = v[0];
}

// each 1-D required=256,0,0 exact=x
KERNEL literal_reduction(const float *a, float *b)
{
    sums[threadIdx.x] = a[GX];
    for (unsigned d = 128; d > 0; d >>= 1) {
        __syncthreads();
        if (threadIdx.x < d)
            sums[threadIdx.x] += sums[threadIdx.x + d];
    }
    b[blockIdx.x] = sums[0];
}

// each 1-D max=256,0,0 pow2 exact=x same_block
KERNEL reduction_up_to_256(const float *a, float *b)
{
    unsigned t = threadIdx.x;
    sums[t] = a[GX];
#define STEP(d)                                                                                    \
    __syncthreads();                                                                               \
    if (blockDim.x >= 2 * d && t < d)                                                              \
        sums[t] += sums[t + d];
    STEP(128) STEP(64) STEP(32) STEP(16) STEP(8) STEP(4) STEP(2) STEP(1) b[blockIdx.x] = sums[0];
}

// each 1-D required=128,0,0 exact=x witnesses=1
KERNEL serial_sum(const float *a, float *b)
{
    __shared__ float cells[128];
    cells[threadIdx.x] = a[GX];
    __syncthreads();
    float sum = 0;
    if (threadIdx.x == 0) {
        for (int i = 0; i < 128; i++)
            sum += cells[i];
        b[blockIdx.x] = sum;
    }
}

// each 1-D min_threads=4 exact=x
KERNEL reads_one_cell(float *a)
{
    sums[threadIdx.x] = a[GX];
    __syncthreads();
    a[GX] = sums[3];
}

// each 1-D min_threads=96 exact=x
KERNEL set_up(const float *table, const int *keys, float *out)
{
    __shared__ float copy[96];
    if (threadIdx.x < 96)
        copy[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    out[GX] = copy[keys[GX]];
}

// each 2-D min_threads=25 exact=xy
KERNEL set_up_flat(const float *table, const int *keys, float *out, int n)
{
    __shared__ float copy[25];
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    if (t < 25)
        copy[t] = table[t];
    __syncthreads();
    out[GY * n + GX] = copy[keys[GY * n + GX]];
}

// stride 1-D required=256,0,0 witnesses=1
KERNEL bin_each(const unsigned char *a, unsigned *all, int n)
{
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = GX; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[a[i]], 1);
    __syncthreads();
    atomicAdd(&all[threadIdx.x], bins[threadIdx.x]);
}

// each 1-D required=256,0,0 exact=x
KERNEL literal_tiles(const float *a, float *b, int n)
{
    __shared__ float tile[256];
    float sum = 0, mine = a[GX];
    for (int base = 0; base < n; base += 256) {
        tile[threadIdx.x] = a[base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < min(256, n - base); j++)
            sum += tile[j] * mine;
        __syncthreads();
    }
    b[GX] = sum;
}

// each 2-D required=0,1,0
KERNEL block_per_plane(float *a, int n)
{
    if (GX < n)
        a[blockIdx.y * n + GX] = 0;
}

// unmapped required=64,0,0 grid=1,1,1 witnesses=1
KERNEL reversed(float *a)
{
    __shared__ float cells[64];
    cells[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    a[threadIdx.x] = cells[63 - threadIdx.x];
}

// each 1-D required=192,0,0
KERNEL only_in_the_bounds_check(float *sum, int n)
{
    int i = blockIdx.x * 192 + threadIdx.x;
    if (i < n)
        atomicAdd(sum, 1.f / i);
}

// each 2-D required=12,12,0 exact=xy
KERNEL stencil_of_half_a_tile(const float *a, float *b, int n)
{
    int i = (blockIdx.y * 12 + threadIdx.y) * n + blockIdx.x * 12 + threadIdx.x;
    b[i] = a[i] + a[i + 6];
}

// each 1-D required=128,0,0 exact=x witnesses=1
KERNEL literal_interleaved(const float *a, float *b)
{
    __shared__ float cells[128];
    cells[threadIdx.x] = a[GX];
    for (unsigned d = 1; d < 128; d *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * d) == 0)
            cells[threadIdx.x] += cells[threadIdx.x + d];
    }
    b[blockIdx.x] = cells[0];
}

// each 1-D pow2 exact=x same_block
KERNEL butterfly(float *a)
{
    float mine = a[GX];
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        sums[threadIdx.x] = mine;
        __syncthreads();
        mine += sums[threadIdx.x ^ d];
        __syncthreads();
    }
    a[GX] = mine;
}

// each 2-D square exact=xy same_block
KERNEL tile_of_one_side(const float *a, float *b, int n)
{
    int side = blockDim.x;
    sums[threadIdx.y * side + threadIdx.x] = a[GY * n + GX];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < side; k++)
        sum += sums[k * side + threadIdx.x];
    b[GY * n + GX] = sum;
}

// each 2-D min=5,3,0 exact=xy
KERNEL set_up_by_axis(const float *table, const int *keys, float *out, int n)
{
    __shared__ float copy[3][5];
    if (threadIdx.x < 5 && threadIdx.y < 3)
        copy[threadIdx.y][threadIdx.x] = table[threadIdx.y * 5 + threadIdx.x];
    __syncthreads();
    out[GY * n + GX] = copy[1][keys[GY * n + GX]];
}
