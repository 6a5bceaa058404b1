// Linear algebra, solvers and graphs, in the manner of PolyBench and Rodinia.
#pragma once
#include "../sweep.cuh"

// The first half of y = A'Ax. Each thread walks a row and accumulates in global memory.
extern "C" __global__ void atax(int rows, int columns, float *A, float *x, float *tmp)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows) {
        tmp[i] = 0;
        for (int j = 0; j < columns; j++)
            tmp[i] += A[i * columns + j] * x[j];
    }
}

// The transposed product of BiCG. Each thread walks a column.
extern "C" __global__ void bicg(const float *__restrict__ A, const float *__restrict__ r,
                                float *__restrict__ s, size_t rows, size_t columns)
{
    size_t j = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (j >= columns)
        return;
    float sum = 0;
    for (size_t i = 0; i < rows; i++)
        sum += r[i] * A[i * columns + j];
    s[j] = sum;
}

// One level of a breadth-first search, in which about a quarter of the nodes are on the frontier.
extern "C" __global__ void bfs_level(const int *first_edge, const int *edges, const int *level,
                                     int current, int *reached, int nodes)
{
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node < nodes && level[node] == current) {
        for (int e = first_edge[node]; e < first_edge[node + 1]; e++) {
            int neighbour = edges[e];
            if (level[neighbour] > current)
                reached[neighbour] = 1;
        }
    }
}

struct Place {
    float latitude, longitude;
};

extern "C" __global__ void place_distance(const Place *places, float *distances, unsigned count,
                                          float latitude, float longitude)
{
    unsigned id = blockDim.x * blockIdx.x + threadIdx.x;
    if (id < count) {
        const Place *place = places + id;
        float north = place->latitude - latitude, east = place->longitude - longitude;
        distances[id] = sqrtf(north * north + east * east);
    }
}

struct Gas {
    double density, momentum[3], energy;

    __device__ Gas(const float *state, int cell, int cells)
    {
        density = state[cell];
        for (int k = 0; k < 3; k++)
            momentum[k] = state[(k + 1) * cells + cell];
        energy = state[4 * cells + cell] + 10;
    }
    __device__ double pressure() const
    {
        double squared = 0;
        for (double m : momentum)
            squared += m * m;
        return 0.4 * (energy - 0.5 * squared / density);
    }
};

// Euler fluxes over the four faces of each cell of an unstructured mesh.
extern "C" __global__ void cfd_flux(int cells, const int *__restrict__ neighbours,
                                    const float *__restrict__ normals,
                                    const float *__restrict__ state, double *__restrict__ fluxes)
{
    const int cell = blockDim.x * blockIdx.x + threadIdx.x;
    if (cell >= cells)
        return;
    const Gas here(state, cell, cells);
    double pressure = here.pressure(), sound = sqrt(1.4 * pressure / here.density), flux[5] = {};
#pragma unroll
    for (int face = 0; face < 4; face++) {
        const Gas there(state, neighbours[face * cells + cell], cells);
        double other = there.pressure(), normal[3], in = 0, out = 0;
        double damping = 0.1 * (sound + sqrt(1.4 * other / there.density));
        for (int k = 0; k < 3; k++) {
            normal[k] = normals[(k * 4 + face) * cells + cell];
            out += normal[k] * here.momentum[k] / here.density;
            in += normal[k] * there.momentum[k] / there.density;
        }
        flux[0] +=
            in * there.density + out * here.density + damping * (here.density - there.density);
        for (int k = 0; k < 3; k++)
            flux[k + 1] += in * there.momentum[k] + out * here.momentum[k] +
                           normal[k] * (pressure + other) +
                           damping * (here.momentum[k] - there.momentum[k]);
        flux[4] += in * (there.energy + other) + out * (here.energy + pressure) +
                   damping * (here.energy - there.energy);
    }
    for (int k = 0; k < 5; k++)
        fluxes[k * cells + cell] = flux[k];
}

// Forty coupled oscillators per thread, all in registers.
extern "C" __global__ void oscillator_chain(const float *start, float *end, int chains, int steps)
{
    constexpr int links = 40;
    int chain = threadIdx.x + blockIdx.x * blockDim.x;
    if (chain >= chains)
        return;
    float x[links], v[links] = {};
#pragma unroll
    for (int k = 0; k < links; k++)
        x[k] = start[k * chains + chain];
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (int k = 0; k < links; k++)
            v[k] += 0.01f * (x[(k + 1) % links] + x[(k + links - 1) % links] - 2 * x[k]);
#pragma unroll
        for (int k = 0; k < links; k++)
            x[k] += 0.01f * v[k];
    }
#pragma unroll
    for (int k = 0; k < links; k++)
        end[k * chains + chain] = x[k];
}

// Stream compaction's count: one atomic per warp.
extern "C" __global__ void count_above(const float *values, int n, float threshold, int *count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned votes = __ballot_sync(0xffffffff, i < n && values[i] > threshold);
    if ((threadIdx.x & 31) == 0)
        atomicAdd(count, __popc(votes));
}

// Each thread sorts its own 32 samples in shared memory, 128 bytes a thread.
extern "C" __global__ void median_of_32(const float *samples, float *medians, int series)
{
    extern __shared__ float sorted[];
    int s = blockIdx.x * blockDim.x + threadIdx.x;
    if (s >= series)
        return;
    float *mine = sorted + threadIdx.x;
    for (int k = 0; k < 32; k++) {
        float value = samples[k * series + s];
        int at = k;
        for (; at > 0 && mine[(at - 1) * blockDim.x] > value; at--)
            mine[at * blockDim.x] = mine[(at - 1) * blockDim.x];
        mine[at * blockDim.x] = value;
    }
    medians[s] = mine[16 * blockDim.x];
}

// Every block first copies a 24 KB table into shared memory.
extern "C" __global__ void table_lookup(const float *__restrict__ table,
                                        const float *__restrict__ in, float *__restrict__ out,
                                        int n)
{
    constexpr int entries = 6144;
    __shared__ float cached[entries];
    for (int k = threadIdx.x; k < entries; k += blockDim.x)
        cached[k] = table[k];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float position = in[i] * 4000;
        int k = min((int)position, entries - 2);
        out[i] = cached[k] + (position - k) * (cached[k + 1] - cached[k]);
    }
}

extern "C" __global__ void monte_carlo_pi(unsigned long long *hits, int samples)
{
    int inside = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < samples; i += blockDim.x * gridDim.x) {
        float x = mix(2 * i) * 0x1p-32f, y = mix(2 * i + 1) * 0x1p-32f;
        inside += x * x + y * y < 1;
    }
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        inside += __shfl_down_sync(0xffffffff, inside, offset);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(hits, (unsigned long long)inside);
}

// A sparse product in coordinate form.
extern "C" __global__ void coo_spmv(size_t entries, const int *row, const int *column,
                                    const float *value, const float *x, float *y)
{
    const size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t e = (size_t)blockIdx.x * blockDim.x + threadIdx.x; e < entries; e += step)
        atomicAdd(&y[row[e]], value[e] * x[column[e]]);
}

// Row-major, with x on the row.
extern "C" __global__ void gemm_x_on_row(int m, int n, int depth, float alpha, const float *A,
                                         const float *B, float beta, float *C)
{
    const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < m && column < n) {
        float sum = 0;
        for (int k = 0; k < depth; ++k)
            sum += A[row * depth + k] * B[k * n + column];
        C[row * n + column] = alpha * sum + beta * C[row * n + column];
    }
}

extern "C" __global__ void syrk(int n, int m, float alpha, float beta, float *a, float *c)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < n && j < n) {
        c[i * n + j] *= beta;
        for (int k = 0; k < m; k++)
            c[i * n + j] += alpha * a[i * m + k] * a[j * m + k];
    }
}

extern "C" __global__ void fdtd_hz(int columns, int rows, const double *ex, const double *ey,
                                   double *hz)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < rows - 1 && j < columns - 1) {
        int at = i * columns + j;
        hz[at] -= 0.7 * (ex[at + 1] - ex[at] + ey[at + columns] - ey[at]);
    }
}

// A chip's temperature after one step. The threads on a tile's edge fetch its halo.
extern "C" __global__ void hotspot(const float *power, const float *temperature, float *next,
                                   int columns, int rows)
{
    extern __shared__ float tile[];
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int pitch = blockDim.x + 2, cell = (threadIdx.y + 1) * pitch + threadIdx.x + 1;
    auto fetch = [&](int cx, int cy) {
        return temperature[max(0, min(cy, rows - 1)) * columns + max(0, min(cx, columns - 1))];
    };
    tile[cell] = fetch(x, y);
    if (threadIdx.x == 0)
        tile[cell - 1] = fetch(x - 1, y);
    if (threadIdx.x == blockDim.x - 1)
        tile[cell + 1] = fetch(x + 1, y);
    if (threadIdx.y == 0)
        tile[cell - pitch] = fetch(x, y - 1);
    if (threadIdx.y == blockDim.y - 1)
        tile[cell + pitch] = fetch(x, y + 1);
    __syncthreads();
    if (x < columns && y < rows) {
        float t = tile[cell];
        next[y * columns + x] =
            t + 0.1f * (power[y * columns + x] + 0.3f * (tile[cell - 1] + tile[cell + 1] - 2 * t) +
                        0.2f * (tile[cell - pitch] + tile[cell + pitch] - 2 * t) + 80 - t);
    }
}

// One step of Gaussian elimination, with x on the row.
extern "C" __global__ void eliminate(const float *multiplier, const float *pivot_row, float *a,
                                     int rows, int columns)
{
    if (threadIdx.x + blockIdx.x * blockDim.x >= rows)
        return;
    if (threadIdx.y + blockIdx.y * blockDim.y >= columns)
        return;
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    a[columns * row + column] -= multiplier[row] * pivot_row[column];
}

// A C array [ni][nj][nk] with x on its slowest index.
extern "C" __global__ void conv3d_z_fastest(int ni, int nj, int nk, const float *A, float *B)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int j = blockIdx.y * blockDim.y + threadIdx.y;
    int k = blockIdx.z * blockDim.z + threadIdx.z;
    auto at = [=](int di, int dj, int dk) { return ((i + di) * nj + j + dj) * nk + k + dk; };
    if (i > 0 && j > 0 && k > 0 && i < ni - 1 && j < nj - 1 && k < nk - 1)
        B[at(0, 0, 0)] = 2 * A[at(-1, -1, -1)] + 4 * A[at(1, -1, -1)] - 3 * A[at(0, -1, 0)] +
                         6 * A[at(0, 0, 0)] - 9 * A[at(0, 1, 0)] + 5 * A[at(-1, 0, 1)] +
                         7 * A[at(1, 0, 1)] - 8 * A[at(-1, 1, 1)] + 10 * A[at(1, 1, 1)];
}
