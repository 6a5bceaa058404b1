// Idioms of real programs on which advice has gone wrong. cases.py explains the "//:" lines.
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#define KERNEL(name) extern "C" __global__ void name(const int *in, int *out, int w, int h, int d)
#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define GY (blockIdx.y * blockDim.y + threadIdx.y)
#define GZ (blockIdx.z * blockDim.z + threadIdx.z)
#define ALL (gridDim.x * blockDim.x)
namespace cg = cooperative_groups;
extern __shared__ int dynamic[];
__constant__ int weights[9];

__device__ int warp_max(int v) { for (int o = 16; o; o /= 2) v = max(v, __shfl_xor_sync(~0u, v, o)); return v; }
__device__ __noinline__ int global_index() { return GX; }
__device__ __noinline__ int block_width() { return blockDim.x; }

// ---- Guarded ----

//: each 70001 128 prove True
KERNEL(last_index) { int i = GX; if (i > w - 1) return; out[i] = in[i] * 7; }
//: each 70001 256 prove True
KERNEL(backwards) { int i = w - 1 - (int)GX; if (i >= 0) out[i] = in[i] + 2; }
//: each 70001 256 prove True
KERNEL(gather) { unsigned i = threadIdx.x + blockDim.x * blockIdx.x; if (i < w) out[i] = __ldg(in + (in[i] & 1023)); }
//: each 70001 512 prove True
KERNEL(running_max) { int i = GX; if (i < w && in[i] > 3) atomicMax(out, in[i]); }
//: each 70001 256 prove True
KERNEL(local_table) { int i = GX, t[16]; if (i >= w) return; for (int k = 0; k < 16; k++) t[k] = in[k] + i; out[i] = t[in[i] & 15]; }
//: each 70001 256 prove True
KERNEL(by_case) { int i = GX; if (i < w) switch (in[i] & 3) { case 0: out[i] = 1; break; case 1: out[i] = i / 3; break; case 2: out[i] -= 9; } }
//: each 70001 256 prove True
KERNEL(in_doubles) { long long i = 1LL * blockIdx.x * blockDim.x + threadIdx.x; if (i < w) out[i] = sqrt((double)in[i]) * exp(-0.1 * (i & 7)); }
//: each 70001 256 prove True
KERNEL(through_groups) { auto b = cg::this_thread_block(); int i = b.group_index().x * b.group_dim().x + b.thread_index().x; if (i < w) out[i] = ~in[i]; }
//: each 70001 256 prove True
KERNEL(index_from_callee) { int i = global_index(); if (i < w) out[i] = in[i] - 1; }
//: each 70001 256 prove True
KERNEL(vector_of_four) { int i = GX; if (i < w) { int4 v = ((const int4 *)in)[i]; v.x += v.w; ((int4 *)out)[i] = v; } }
//: each 10000 256 prove True
KERNEL(guarded_eight) { int i = GX * 8; if (i < w) for (int k = 0; k < 8; k++) out[i + k] = in[i + k] * k; }
//: each 333x211 16x16 prove True
KERNEL(naive_matmul) { int c = GX, r = GY, s = 0; if (r < h && c < w) { for (int k = 0; k < 64; k++) s += in[r * 64 + k] * in[k * w + c]; out[r * w + c] = s; } }
//: each 333x211 32x4 prove True
KERNEL(convolve) {
    int x = GX, y = GY, s = 0;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    for (int k = 0; k < 9; k++) s += weights[k] * in[(y + k / 3 - 1) * w + x + k % 3 - 1];
    out[y * w + x] = s;
}
//: each 333x211 16x16 prove True
KERNEL(lower_triangle) { int x = GX, y = GY; if (y < h && x < w && x <= y) out[y * w + x] = in[x * h + y]; }
//: each 41x37x19 8x4x4 prove True
KERNEL(early_exits) { int x = GX; if (x >= w) return; int y = GY; if (y >= h) return; int z = GZ; if (z >= d) return; out[x + w * (y + h * z)] = in[z] - x; }
//: stride 70001 256/64 prove True
KERNEL(stride_while) { int i = GX; while (i < w) { out[i] = in[i] << 1; i += ALL; } }
//: stride 70001 128/64 prove True
KERNEL(stride_by_groups) { auto g = cg::this_grid(); for (size_t i = g.thread_rank(); i < w; i += g.size()) out[i] ^= in[i]; }
//: each 16000 256 prove x%32==0
KERNEL(row_max_by_warp) {
    int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, m = 0;
    if (row >= w / 32) return;
    for (int c = threadIdx.x & 31; c < 77; c += 32) m = max(m, in[row * 77 + c]);
    m = warp_max(m);
    if ((threadIdx.x & 31) == 0) out[row] = m;
}
//: each 16000 128 prove x%32==0
KERNEL(row_sum_by_tile) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank(), s = 0;
    if (row >= w / 32) return;
    for (int c = warp.thread_rank(); c < 77; c += warp.size()) s += in[row * 77 + c];
    s = cg::reduce(warp, s, cg::plus<int>());
    if (warp.thread_rank() == 0) out[row] = s;
}

// ---- No bounds check, or one that bounds too little ----

//: each 61440 256 prove x*gx==w
KERNEL(eight_a_thread) { int i = GX * 8; for (int k = 0; k < 8; k++) out[i + k] = in[i + k] * k; }
//: each 61440 256 prove x*gx==w
KERNEL(else_writes) { int i = GX; if (i < w) out[i] = in[i]; else atomicAdd(out, 1); }
//: each 61440 256 prove x*gx==w
KERNEL(unequal_is_no_bound) { int i = GX; if (i != w) out[i] = in[i] + 1; }
//: each 61440 256 prove x*gx==w
KERNEL(bound_from_data) { int i = GX; if (in[i] < w) out[i] = 1; }
//: each 240x120 16x8 prove x*gx==w
KERNEL(guards_y_only) { int x = GX, y = GY; if (y < h) out[y * w + x] = in[x] + y + 1; }
//: each 240x120 16x8 may x*gx==w
KERNEL(guards_flat_index) { int i = GY * w + GX; if (i < w * h) atomicAdd(out + i, 1); }
//: each 240x120 16x8 may x*gx==w and y*gy==h
KERNEL(either_bound) { int x = GX, y = GY; if (x < w || y < h) atomicAdd(out + y * w + x, 1); }
//: each 61440 256 may x*gx==w
KERNEL(wraps_round) { atomicAdd(out + GX % w, 1); }
//: each 61440 256 may x*gx==w
KERNEL(one_past_the_end) { int i = GX; if (i <= w) out[i] = in[i] + 1; }
//: each 70001 256 may x*gx==70144
KERNEL(counts_surplus) { int i = GX; if (i < w) out[i] = in[i]; else atomicAdd(out + w, 1); }
//: each 70001 256 keep x%32==0
KERNEL(sum_by_warps) { int i = GX, v = i < w ? in[i] : 0; for (int o = 16; o; o /= 2) v += __shfl_down_sync(~0u, v, o); if (threadIdx.x % 32 == 0) atomicAdd(out, v); }
//: each 301x203 16x16 may y*gy==208
KERNEL(one_bound_for_both) { int x = GX, y = GY; if (x < w && y < w) atomicAdd(out + y * w + x, 1); }
//: stride 70001 256/120 keep True
KERNEL(stride_then_atomic) { int s = 0; for (int i = GX; i < w; i += ALL) s += in[i]; atomicAdd(out, s); }
//: stride 70001 256/120 prove True
KERNEL(stride_unrolled) { _Pragma("unroll 4") for (int i = GX; i < w; i += ALL) out[i] = in[i] * 7; }
//: stride 70001 256/120 may x*gx==30720
KERNEL(stride_skips_every_other) { for (int i = GX; i < w; i += 2 * ALL) out[i] = in[i]; }
//: each 240x120 16x8 may x*gx==w and y*gy==h
KERNEL(folds_the_grid) { int i = GY * ALL + GX; out[i] = in[i] + 1; }

// ---- The block or the grid shows in the result ----

//: each 256x128 32x16 keep (x,y)==(32,16)
KERNEL(transpose_two_rows) {
    __shared__ int tile[32][33];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int k = 0; k < 32; k += 16) if (x < w && y + k < h) tile[threadIdx.y + k][threadIdx.x] = in[(y + k) * w + x];
    __syncthreads();
    x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
    for (int k = 0; k < 32; k += 16) if (x < h && y + k < w) out[(y + k) * h + x] = tile[threadIdx.x][threadIdx.y + k];
}
//: each 256x128 16x16 keep (x,y,gx,gy)==(16,16,16,8)
KERNEL(tiled_matmul) {
    __shared__ int a[16][16], b[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, s = 0;
    for (int k = 0; k < 64 * d; k += 16) {
        a[ty][tx] = in[(blockIdx.y * 16 + ty) * 64 + k + tx];
        b[ty][tx] = in[(k + ty) * w + blockIdx.x * 16 + tx];
        __syncthreads();
        for (int j = 0; j < 16; j++) s += a[ty][j] * b[j][tx];
        __syncthreads();
    }
    out[(blockIdx.y * 16 + ty) * w + blockIdx.x * 16 + tx] = s;
}
//: rows 900x200 256 keep x==256
KERNEL(row_step_of_256) { int s = 0; for (int c = threadIdx.x; c < w; c += 256) s += in[blockIdx.x * w + c]; atomicAdd(out + blockIdx.x, s); }
//: stride 70001 256/1 keep gx==1
KERNEL(asserts_one_block) { assert(gridDim.x == 1); for (int i = GX; i < w; i += ALL) atomicAdd(out, in[i]); }
//: each 70001 128 keep x==128
KERNEL(asserts_its_block) { assert(blockDim.x == 128); int i = GX; if (i < w) out[i] = in[i]; }
//: each 70001 256 keep True
KERNEL(slot_of_2048) { volatile int *slot = out + 1000000 + blockIdx.x * 2048 + threadIdx.x; int i = GX; if (i < w) { *slot = in[i]; out[i] = *slot; } }
//: each 70001 96 keep x<=96
KERNEL(small_array) { __shared__ int tile[96]; int i = GX; tile[threadIdx.x] = i < w ? in[i] : 0; __syncthreads(); if (i < w) out[i] = ((volatile int *)tile)[threadIdx.x]; }
//: each 70001 256 keep x==256
KERNEL(unrolled_tree) {
    __shared__ int s[256];
    int i = GX, t = threadIdx.x;
    s[t] = i < w ? in[i] : 0;
    __syncthreads();
    for (int o = 128; o; o /= 2) { if (t < o) s[t] += s[t + o]; __syncthreads(); }
    if (t == 0) atomicAdd(out, s[0]);
}
//: each 70001 256 keep x==256
KERNEL(sum_for_each_block) {
    int i = GX, t = threadIdx.x;
    dynamic[t] = i < w ? in[i] : 0;
    __syncthreads();
    for (int o = blockDim.x / 2; o; o /= 2) { if (t < o) dynamic[t] += dynamic[t + o]; __syncthreads(); }
    if (t == 0) out[blockIdx.x] = dynamic[0];
}
//: each 70001 256 keep x>=256
KERNEL(bins_need_full_block) {
    __shared__ int bins[256];
    int i = GX, t = threadIdx.x;
    if (t < 256) bins[t] = 0;
    __syncthreads();
    if (i < w) atomicAdd(bins + (in[i] & 255), 1);
    __syncthreads();
    if (t < 256) atomicAdd(out + t, bins[t]);
}
//: each 70001 256 keep x==256
KERNEL(bins_with_no_test) {
    __shared__ int bins[256];
    int i = GX;
    bins[threadIdx.x] = 0;
    __syncthreads();
    if (i < w) atomicAdd(bins + (in[i] & 255), 1);
    __syncthreads();
    atomicAdd(out + threadIdx.x, bins[threadIdx.x]);
}
//: each 61440 256 keep x%128==0
KERNEL(warpgroup_sum) {
    __shared__ cg::block_tile_memory<1024> memory;
    auto group = cg::tiled_partition<128>(cg::this_thread_block(memory));
    int i = GX, s = cg::reduce(group, i < w ? in[i] : 0, cg::plus<int>());
    if (i < w) out[i] = s;
}
//: each 70001 128 keep x==128
KERNEL(halo_of_128) {
    __shared__ int s[130];
    int i = GX, t = threadIdx.x;
    s[t + 1] = in[min(i, w - 1)];
    if (t == 0) { s[0] = in[max(i - 1, 0)]; s[129] = in[min(i + 128, w - 1)]; }
    __syncthreads();
    if (i < w) out[i] = s[t] + s[t + 1] + s[t + 2];
}
//: each 70001 256 may x==256
KERNEL(width_from_callee) { int i = GX; if (i < w) out[i] = in[i] % block_width(); }
//: each 70001 256 may x==256
KERNEL(seed_by_thread) { int i = GX; if (i < w) out[i] = in[i] ^ (threadIdx.x * 2654435761u); }
//: each 70001 256 may x%64==0
KERNEL(lane_of_64) { int i = GX; if (i < w) out[i] = in[threadIdx.x & 63]; }
//: each 70001 256 may x%32==0
KERNEL(lane_register) { unsigned lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); int i = GX; if (i < w) out[i] = lane; }
//: each 333x211 32x8 may x%32==0
KERNEL(shuffle_in_a_plane) { int x = GX, y = GY, v = __shfl_sync(~0u, x < w && y < h ? in[y * w + x] : 0, 0); if (x < w && y < h) out[y * w + x] = v; }
//: each 61440 256 may x*gx==w
KERNEL(two_halves) { int i = GX; if (i < w) out[i] = in[i] + in[i + ALL]; }
//: each 61440 256 may x==256
KERNEL(two_blocks_wide) { int i = blockIdx.x * blockDim.x * 2 + threadIdx.x; if (i < 2 * w) out[i] = in[i] - in[i + blockDim.x]; }
//: each 70001 256 may x==256
KERNEL(last_block_signs) { int i = GX; if (i < w) out[i] = in[i] + (blockIdx.x == gridDim.x - 1); }
//: stride 70001 256/64 may x*gx==16384
KERNEL(counts_trips) { int n = 0; for (int i = GX; i < w; i += ALL) out[i] = n++; }
//: stride 70001 256/64 may x*gx==16384
KERNEL(breaks_early) { for (int i = GX; i < w; i += ALL) { if (in[i] < 0) break; out[i] = 1; } }
//: stride 70001 256/64 may x*gx==16384
KERNEL(literal_grid_step) { for (int i = GX; i < w; i += 16384) atomicAdd(out + i, 1); }
//: stride 70001 256/64 may x*gx==16384
KERNEL(counts_threads) { for (int i = GX; i < w; i += ALL) out[i + 1] = in[i]; atomicAdd(out, 1); }
//: stride 70001 256/1 keep gx==1
KERNEL(never_reads_its_block) { for (int i = threadIdx.x; i < w; i += blockDim.x) out[i] += in[i]; }
//: stride 70001 256/1 keep gx==1
KERNEL(steps_by_block) { for (int i = GX; i < w; i += blockDim.x) atomicAdd(out + i, 1); }
//: stride 70001 256/64 may True
KERNEL(chunk_for_each_thread) { int n = (w + ALL - 1) / ALL; for (int i = GX * n; i < min(w, (int)(GX + 1) * n); i++) out[i] = in[i]; }
