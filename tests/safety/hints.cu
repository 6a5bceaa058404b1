// Kernels that only a change to their code would make faster, and their mended twins.
#define KERNEL(name) extern "C" __global__ void name(const float *in, float *out, int w, int h)
#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define GY (blockIdx.y * blockDim.y + threadIdx.y)

KERNEL(thread_for_each_row) {
    int row = GX;
    if (row >= h) return;
    float sum = 0;
    for (int c = 0; c < w; c++)
        sum += in[row * w + c]; // uncoalesced
    out[row] = sum;
}
KERNEL(thread_for_each_column) {
    int column = GX;
    if (column >= w) return;
    float sum = 0;
    for (int r = 0; r < h; r++)
        sum += in[r * w + column];
    out[column] = sum;
}
KERNEL(one_field_of_eight) {
    int i = GX;
    if (i < w)
        out[i * 8] = 1; // uncoalesced
}
KERNEL(mended_by_a_tall_block) { int x = GX, y = GY; if (x < w && y < h) out[x * h + y] = in[x * h + y]; }

KERNEL(unpadded_tile) {
    __shared__ float tile[32][32];
    int x = blockIdx.x * 32, y = blockIdx.y * 32;
    for (int k = 0; k < 32; k += 8)
        tile[threadIdx.y + k][threadIdx.x] = in[(y + threadIdx.y + k) * w + x + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 32; k += 8)
        out[(x + threadIdx.y + k) * h + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y + k]; // bank_conflicts
}
KERNEL(padded_tile) {
    __shared__ float tile[32][33];
    int x = blockIdx.x * 32, y = blockIdx.y * 32;
    for (int k = 0; k < 32; k += 8)
        tile[threadIdx.y + k][threadIdx.x] = in[(y + threadIdx.y + k) * w + x + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 32; k += 8)
        out[(x + threadIdx.y + k) * h + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y + k];
}

// Each waits on one load after another, so more warps help. All of N values stay live.
template <int N> __device__ void chase(const float *in, float *out, int w, int h) {
    int i = GX;
    if (i >= w) return;
    float kept[N];
    for (int k = 0; k < N; k++) kept[k] = k + i;
#pragma unroll 1
    for (int step = 0; step < h; step++) {
        float next = in[i + (int)kept[0]];
#pragma unroll
        for (int k = 0; k < N; k++) kept[k] = kept[k] * next + 1;
    }
    float sum = 0;
#pragma unroll
    for (int k = 0; k < N; k++) sum += kept[k];
    out[i] = sum;
}
extern "C" __global__ void __launch_bounds__(1024) few_values(const float *in, float *out, int w, int h) { chase<2>(in, out, w, h); }
KERNEL(many_values) { chase<40>(in, out, w, h); }
