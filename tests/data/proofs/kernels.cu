// Above each kernel is what is proved of it, as tests/ptx/prove/ask.c words it, for w = 1000,
// h = 200, d = 30 and k = 3. After a colon comes a part of the reason.
#ifdef __clang__ // Without CUDA's headers.
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))
#define __shfl_xor_sync(mask, v, o) __nvvm_shfl_sync_bfly_i32(mask, v, o, 31)
#define atomicAdd __nvvm_atom_add_gen_i
#define atomicExch __nvvm_atom_xchg_gen_i
#define atomicMax __nvvm_atom_max_gen_i
#define __umul24 __nvvm_mul24_ui
typedef unsigned long size_t;
extern "C" __device__ int printf(const char *, ...);
#else
#include <stdio.h>
#endif
#define KERNEL(name) extern "C" __global__ void name(int *in, int *out, int w, int h, int d, int k)
#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define GY (blockIdx.y * blockDim.y + threadIdx.y)
#define GZ (blockIdx.z * blockDim.z + threadIdx.z)
#define ALL (gridDim.x * blockDim.x)
#define EACH int i = GX; if (i < w)
#define STRIDE for (int i = GX; i < w; i += ALL)
#define SPECIAL(name) ({ unsigned v; asm volatile("mov.u32 %0, %%" name ";" : "=r"(v)); v; })

__constant__ int length;
__device__ int warp_sum(int v) { for (int o = 16; o; o /= 2) v += __shfl_xor_sync(~0u, v, o); return v; }
__device__ __noinline__ int mix(int v) { return v * 31 ^ v >> 3; }
__device__ __noinline__ int salt(int v) { return v + blockIdx.x; }
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) * 3 ^ fibonacci(n - 2); }

// ---- Bounds checks ----

// bounded<1000: checks its bounds
KERNEL(line) { EACH out[i] += in[i]; }
// bounded<1000
KERNEL(wide) { size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; if (i >= (size_t)w) return; out[i] = 1; }
// bounded<1000
KERNEL(narrow_product) { int i = __umul24(blockIdx.x, blockDim.x) + threadIdx.x; if (i < w) out[i] = 1; }
// bounded<999
KERNEL(interior) { int i = GX; if (i > 0 && i < w - 1) out[i] = in[i - 1] + in[i + 1]; }
// bounded<1001
KERNEL(inclusive) { int i = GX; if (i <= w) out[i] = 1; }
// bounded<200000
KERNEL(area) { int i = GX; if (i < w * h) out[i] = in[i / w] + in[i % w]; }
// bounded<200000
KERNEL(by_quotient) { int i = GX; if (i / w < h) out[i] = 1; }
// bounded<1000
KERNEL(either) { int i = GX; if (i < w) out[i] = 1; if (i < h) in[i] = 2; }
// bounded<200
KERNEL(both) { int i = GX; if (i < w && i < h) out[i] = 1; }
// bounded
KERNEL(constant_bound) { int i = GX; if (i < length) out[i] = 1; }
// bounded<1000 bounded<200
KERNEL(image) { int x = GX, y = GY; if (x < w && y < h) out[y * w + x] = in[x * h + y]; }
// bounded<1000 bounded<200 bounded<30
KERNEL(volume) { int x = GX, y = GY, z = GZ; if (x >= w || y >= h || z >= d) return; out[(z * h + y) * w + x] = x; }
// bounded<1000 blocks
KERNEL(batched) { EACH out[blockIdx.y * w + i] = 1; }
// bounded<250*4
KERNEL(four_each) { int i = GX * 4; for (int j = 0; j < 4; j++) if (i + j < w) out[i + j] = j; }
// bounded<1000
KERNEL(inner_loop) { EACH { int s = 0; for (int j = 0; j < h; j++) s += in[j * w + i]; out[i] = s; } }
// bounded<1000
KERNEL(calls) { EACH out[i] = mix(in[i]); }
// bounded<1000
KERNEL(local_array) { EACH { int a[32]; for (int j = 0; j < 32; j++) a[j] = in[i + j]; out[i] = a[in[i] & 31]; } }
// bounded<1000
KERNEL(counts_down) { int j = w - 1 - (int)GX; if (j >= 0) out[j] = in[GX]; }
// bounded<1000
KERNEL(zero_if_outside) { int i = GX, v = i < w ? in[i] : 0; if (v > 5) atomicAdd(out, v); }
// bounded<1000
KERNEL(check_in_a_loop) { int i = GX; for (int j = 0; j < h; j++) if (i < w) out[j * w + i] = j; }
// bounded<1000
KERNEL(down_a_column) { EACH for (int j = i; j < w * h; j += w) out[j] += 1; }
// bounded<1000
KERNEL(four_for_each_counted) { int i = GX * 4; if (i < 4 * w) out[i] = out[i + 3] = 1; }
// bounded<1000
KERNEL(red_and_black) { EACH if (i % 2) out[i] = out[i - 1] + out[i + 1]; }
// bounded<1000
KERNEL(raises_a_flag) { EACH if (in[i]) *out = 1; }
// bounded<1000
KERNEL(atomics_apart) { EACH atomicAdd(out, i), atomicMax(out + 1, i); }
// bounded<1000 flat
KERNEL(folded_grid) { int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x; if (i < w) out[i] = 1; }
// bounded<1000 flat
KERNEL(folded_block) { int i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; if (i < w) out[i] = 1; }

// ---- Tests that bound nothing ----

// exact: no bounds check on x
KERNEL(unguarded) { out[GX] = 1; }
// bounded<1000 exact: no bounds check on y
KERNEL(guards_x_only) { EACH out[GY * w + i] = 1; }
// exact
KERNEL(reads_first) { int i = GX, v = *(int *)(in + i); if (v && i < w) out[i] = 1; }
// exact
KERNEL(reads_through_the_stack) { int i = GX, a[32]; _Pragma("unroll") for (int j = 0; j < 32; j++) a[j] = i + j; int v = in[a[k]]; if (v && i < w) out[i] = 1; }
// exact
KERNEL(clamped) { int i = GX; atomicAdd(out + (i < w ? i : w - 1), 1); }
// exact
KERNEL(not_equal) { int i = GX; if (i != w) out[i] = 1; }
// exact
KERNEL(reversed) { int i = GX; if (w - 1 - i < w) out[i] = 1; }
// exact
KERNEL(remainder_below) { int i = GX; if (i % 4096 < w) out[i] = 1; }
// exact
KERNEL(bound_in_memory) { int i = GX; if (i < in[0]) out[i] = 1; }
// exact exact
KERNEL(either_axis) { int x = GX, y = GY; if (x < w || y < h) out[y * w + x] = 1; }
// exact
KERNEL(surplus_never_ends) { int i = GX, n = 0; for (int v = i < w ? in[i] : 0; v != 1; n++) v = v & 1 ? 3 * v + 1 : v / 2; if (i < w) out[i] = n; }
// counted: must match
KERNEL(strides_by_a_literal) { for (int i = GX; i < w; i += 16384) out[i] += in[i]; }
// counted: must match
KERNEL(strides_by_an_argument) { for (int i = GX; i < w; i += h) out[i] += in[i]; }
// counted: how many threads
KERNEL(from_the_end) { EACH out[i] = in[ALL - 1 - i]; }

// ---- Stride loops ----

// stride: any launch
KERNEL(stride) { STRIDE out[i] += in[i]; }
// stride
KERNEL(stride_wide) { for (size_t i = GX; i < (size_t)w; i += (size_t)gridDim.x * blockDim.x) if (in[i] & 1) atomicAdd(out + i % 64, 1); }
// stride
KERNEL(stride_scatter) { STRIDE out[in[i]] = i; }
// stride
KERNEL(stride_stencil) { STRIDE out[i] = (i > 0 ? in[i - 1] : 0) + in[i]; }
// stride
KERNEL(stride_inner_loop) { STRIDE { int s = 0; for (int j = 0; j < h; j++) s += in[j * w + i]; out[i] = s; } }
// stride
KERNEL(stride_by_mode) { if (k) STRIDE out[i] = in[i]; else STRIDE out[i] = i; }
// stride
KERNEL(stride_narrowed) { long long j = GX; for (int i = j; j < w; j += ALL, i = j) out[i] = in[i]; }
// stride
KERNEL(stride_transposes) { STRIDE out[i % h * d + i / h] = in[i]; }
// stride
KERNEL(stride_planes) { STRIDE out[i] = 1, out[i + w] = 2; }
// stride stride
KERNEL(stride_image) { for (int y = GY; y < h; y += gridDim.y * blockDim.y) STRIDE out[y * w + i] += 1; }
// rows: its own row
KERNEL(block_per_row) { for (int c = threadIdx.x; c < w; c += blockDim.x) out[blockIdx.x * w + c] = in[blockIdx.x]; }
// counted
KERNEL(stride_state) { unsigned s = GX; STRIDE out[i] = s = s * 5 + 1; }
// counted
KERNEL(stride_partial) { int s = 0; STRIDE s += in[i]; out[GX] = s; }
// counted
KERNEL(stride_break) { STRIDE { if (!in[i]) break; out[i] = 1; } }
// counted
KERNEL(stride_tests_last) { int i = GX; do out[i] = 1; while ((i += ALL) < w); }
// counted
KERNEL(stride_doubled) { for (int i = GX; i < w; i += 2 * ALL) out[i] = 1; }
// counted: another writes
KERNEL(stride_prefix) { STRIDE out[i + 256] += out[i]; }
// counted: another writes
KERNEL(stride_prefix_of_rows) { STRIDE out[(i + 1) * h] += out[i * h]; }
// counted
KERNEL(stride_one_mode_carries) { int s = 0; if (k) STRIDE out[i] = in[i]; else STRIDE out[i] = s += in[i]; }
// counted: another writes
KERNEL(stride_own_column) { STRIDE out[i % 30720] += in[i]; }
// counted: same place
KERNEL(stride_short_address) { STRIDE out[(unsigned short)i] = in[i]; }
// counted: same place
KERNEL(stride_last_wins) { STRIDE out[i / 2] = in[i]; }
// counted: another writes
KERNEL(stride_plain_histogram) { STRIDE out[in[i]]++; }

// ---- Warps ----

// bounded<6400 warps warp-rows: multiple of 32
KERNEL(warp_per_row) { int row = GX / 32, lane = threadIdx.x % 32, s = 0; if (row >= h) return; for (int c = lane; c < w; c += 32) s += in[row * w + c]; s = warp_sum(s); if (lane == 0) out[row] = s; }
// bounded<6400 warps warp-rows
KERNEL(warps_counted) { int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32; if (row < h) out[row * 32 + SPECIAL("laneid")] = 1; }
// bounded<1024 warps
KERNEL(lane_of_thread) { EACH out[i] = threadIdx.x % 32; }
// unproved
KERNEL(four_warps_a_block) { int row = blockIdx.x * 4 + threadIdx.x / 32; if (row < h) out[row] = warp_sum(in[row]); }
// unproved: threadIdx.x
KERNEL(pairs_of_warps) { EACH out[i] = threadIdx.x % 64; }

// ---- What a second run would repeat or miss ----

// bounded<1000 prints
KERNEL(prints) { EACH printf("%d\n", i); }
// bounded<1000 signals
KERNEL(signals) { EACH ((volatile int *)out)[i] = 1; }
// bounded<1000 pointers
KERNEL(follows) { EACH *((int **)out)[i] = 1; }

// ---- No proof ----

// unproved: blockIdx.x
KERNEL(literal_width) { int i = blockIdx.x * 256 + threadIdx.x; if (i < w) out[i] = 1; }
// unproved: threadIdx.x
KERNEL(narrow_thread) { int i = blockIdx.x * blockDim.x + (unsigned char)threadIdx.x; if (i < w) out[i] = 1; }
// unproved: blockIdx.x
KERNEL(block_in_callee) { EACH out[i] = salt(in[i]); }
// unproved: threadIdx.x
KERNEL(thread_on_the_stack) { EACH { int a[32]; for (int j = 0; j < 32; j++) a[j] = in[j]; a[k] = threadIdx.x; out[i] = a[d]; } }
// unproved: threadIdx.x
KERNEL(thread_in_a_loop) { EACH { int a = 0, b = 0; for (int j = 0; j < h; j++) a = b * 3 + in[j], b = threadIdx.x; out[i] = a; } }
// unproved: threadIdx.z
KERNEL(channel_in_z) { EACH out[threadIdx.z * w + i] = 1; }
// unproved: shared memory
KERNEL(shares) { __shared__ int s[256]; s[threadIdx.x] = in[GX]; out[GX] = s[k]; }
// unproved: wait for each other
KERNEL(barrier) { in[GX] = 1; __syncthreads(); out[GX] = in[GX ^ 1]; }
// unproved: wait for another thread
KERNEL(spins) { EACH { while (!((volatile int *)in)[i]) {} out[i] = 1; } }
// unproved: order of threads
KERNEL(appends) { EACH out[atomicAdd(in, 1)] = i; }
// unproved: order of threads
KERNEL(two_tickets) { EACH out[i] = atomicAdd(in, 1) - atomicAdd(in + 1, 1); }
// unproved: order of threads
KERNEL(exchanges) { EACH atomicExch(out, i); }
// unproved: two kinds
KERNEL(adds_and_maximises) { EACH atomicAdd(out + (in[i] & 7), 1), atomicMax(out, i); }
// unproved: race
KERNEL(plain_sum) { EACH *out += in[i]; }
// unproved: race
KERNEL(shifts_in_place) { EACH out[i] = out[i + 1]; }
// unproved: race
KERNEL(clears_then_adds) { int i = GX; if (!i) *out = 0; if (i < w) atomicAdd(out, in[i]); }
// unproved: %smid
KERNEL(reads_its_sm) { EACH out[i] = SPECIAL("smid"); }
// unproved: activemask
KERNEL(active_lanes) { EACH asm volatile("activemask.b32 %0;" : "=r"(out[i])); }
// unproved: cannot be followed
KERNEL(recurses) { EACH out[i] = fibonacci(in[i]); }
