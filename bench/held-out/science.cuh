// Statistics, particles, lattices and images.
#pragma once
#include "../sweep.cuh"

#include <cfloat>

extern "C" __global__ void kmeans_assign(const float *points, const float *centres, int *membership,
                                         int count, int clusters, int features)
{
    const unsigned point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= count)
        return;
    int nearest = -1;
    float least = FLT_MAX;
    for (int c = 0; c < clusters; c++) {
        float distance = 0;
        for (int f = 0; f < features; f++) {
            float difference = points[point * features + f] - centres[c * features + f];
            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    membership[point] = nearest;
}

// The first step of a correlation matrix.
extern "C" __global__ void column_deviation(int m, int n, double *mean, double *deviation,
                                            const double *data)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (j < m) {
        mean[j] = 0;
        for (int i = 0; i < n; i++)
            mean[j] += data[i * m + j];
        mean[j] /= n;
        double squares = 0;
        for (int i = 0; i < n; i++)
            squares += (data[i * m + j] - mean[j]) * (data[i * m + j] - mean[j]);
        deviation[j] = sqrt(squares / n);
    }
}

struct Particle {
    float3 position, velocity;
    float mass;
};

extern "C" __global__ void move_particles(const Particle *before, Particle *after, size_t count,
                                          float dt)
{
    size_t id = (size_t)blockDim.x * blockIdx.x + threadIdx.x;
    if (id >= count)
        return;
    Particle p = before[id];
    p.velocity.y -= 9.81f * dt;
    p.position.x += p.velocity.x * dt;
    p.position.y += p.velocity.y * dt;
    p.position.z += p.velocity.z * dt;
    if (p.position.y < 0.7f)
        p.velocity.y *= -0.5f / p.mass;
    after[id] = p;
}

extern "C" __global__ void lennard_jones(float4 *__restrict__ force,
                                         const float4 *__restrict__ position,
                                         const int *__restrict__ neighbours, int per_atom,
                                         float cutoff, int atoms)
{
    int atom = blockIdx.x * blockDim.x + threadIdx.x;
    if (atom >= atoms)
        return;
    float4 me = position[atom], f = {};
    for (int k = 0; k < per_atom; k++) {
        float4 other = position[neighbours[k * atoms + atom]];
        float dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z;
        float squared = dx * dx + dy * dy + dz * dz + 0.1f;
        if (squared < cutoff) {
            float r2 = 1 / squared, r6 = r2 * r2 * r2, strength = r2 * r6 * (1.5f * r6 - 2);
            f.x += dx * strength;
            f.y += dy * strength;
            f.z += dz * strength;
        }
    }
    force[atom] = f;
}

// One row of a cheapest path down a grid.
extern "C" __global__ void pathfinder(const int *wall, const int *previous, int *next, int columns)
{
    extern __shared__ int costs[];
    int tx = threadIdx.x, x = blockDim.x * blockIdx.x + tx;
    costs[tx + 1] = previous[min(x, columns - 1)];
    if (tx < 2)
        costs[tx * (blockDim.x + 1)] =
            previous[tx ? min(x - 1 + (int)blockDim.x, columns - 1) : max(x - 1, 0)];
    __syncthreads();
    if (x < columns)
        next[x] = wall[x] + min(costs[tx], min(costs[tx + 1], costs[tx + 2]));
}

// Each thread rolls a 24-step price tree back in shared memory, 100 bytes a thread.
extern "C" __global__ void binomial_option(const float *spot, const float *strike, float *price,
                                           int options)
{
    constexpr int steps = 24;
    extern __shared__ float trees[];
    int option = blockIdx.x * blockDim.x + threadIdx.x;
    if (option >= options)
        return;
    float *value = trees + threadIdx.x * (steps + 1);
#pragma unroll 1
    for (int k = 0; k <= steps; k++)
        value[k] = fmaxf(spot[option] * __expf(0.05f * (2 * k - steps)) - strike[option], 0);
#pragma unroll 1
    for (int level = steps; level > 0; level--)
        for (int k = 0; k < level; k++)
            value[k] = 0.49f * value[k] + 0.505f * value[k + 1];
    price[option] = value[0];
}

// Monte Carlo paths, with one atomic per block.
extern "C" __global__ void barrier_crossings(int paths, int steps, float barrier, unsigned *crossed)
{
    int path = blockIdx.x * blockDim.x + threadIdx.x;
    bool hit = false;
    if (path < paths) {
        unsigned state = mix(path + 1);
        float level = 0;
        for (int step = 0; step < steps && !hit; step++) {
            state = state * 1664525u + 1013904223u;
            float radius = sqrtf(-2 * __logf((state >> 8) * 0x1p-24f + 0x1p-25f));
            state = state * 1664525u + 1013904223u;
            level += radius * __cosf((state >> 8) * 0x1p-24f * 6.2831853f);
            hit = level > barrier;
        }
    }
    int in_block = __syncthreads_count(hit);
    if (threadIdx.x == 0)
        atomicAdd(crossed, in_block);
}

// Every thread ends with two atomics of its own.
extern "C" __global__ void value_range(const int *values, long n, int *range)
{
    int low = INT_MAX, high = INT_MIN;
    long stride = (long)blockDim.x * gridDim.x;
    for (long i = (long)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        low = min(low, values[i]);
        high = max(high, values[i]);
    }
    atomicMin(&range[0], low);
    atomicMax(&range[1], high);
}

// The diffusion coefficient of speckle-reducing anisotropic diffusion, on a column-major image.
extern "C" __global__ void srad(const float *image, float *coefficient, float4 *gradient,
                                int columns, int rows, float speckle)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= columns || row >= rows)
        return;
    float centre = image[row + rows * column];
    float north = image[max(row - 1, 0) + rows * column] - centre;
    float south = image[min(row + 1, rows - 1) + rows * column] - centre;
    float west = image[row + rows * max(column - 1, 0)] - centre;
    float east = image[row + rows * min(column + 1, columns - 1)] - centre;
    float slope = (north * north + south * south + west * west + east * east) / (centre * centre);
    float curve = (north + south + west + east) / centre, denominator = 1 + 0.25f * curve;
    float q = (0.5f * slope - curve * curve / 16) / (denominator * denominator);
    gradient[row + rows * column] = make_float4(north, south, west, east);
    coefficient[row + rows * column] =
        __saturatef(1 / (1 + (q - speckle) / (speckle * (1 + speckle))));
}

// D2Q9 lattice Boltzmann: pull from the neighbours, then collide.
extern "C" __global__ void lattice_boltzmann(const float *__restrict__ in, float *__restrict__ out,
                                             unsigned nx, unsigned ny, float omega)
{
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= nx || y >= ny)
        return;
    float f[9], density = 0, ux = 0, uy = 0;
#pragma unroll
    for (int d = 0; d < 9; d++) {
        int cx = d % 3 - 1, cy = d / 3 - 1;
        f[d] = in[(d * ny + (y + ny - cy) % ny) * nx + (x + nx - cx) % nx];
        density += f[d];
        ux += cx * f[d];
        uy += cy * f[d];
    }
    ux /= density;
    uy /= density;
#pragma unroll
    for (int d = 0; d < 9; d++) {
        int cx = d % 3 - 1, cy = d / 3 - 1;
        float weight = (cx ? 1.f : 4.f) * (cy ? 1.f : 4.f) / 36, u = 3 * (cx * ux + cy * uy);
        float settled = weight * density * (1 + u + 0.5f * u * u - 1.5f * (ux * ux + uy * uy));
        out[(d * ny + y) * nx + x] = f[d] + omega * (settled - f[d]);
    }
}

extern "C" __global__ void bilateral(const unsigned char *in, unsigned char *out, int width,
                                     int height, size_t pitch, int radius)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < radius || y < radius || x >= width - radius || y >= height - radius)
        return;
    float centre = in[y * pitch + x], sum = 0, total = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        const unsigned char *row = in + (y + dy) * pitch;
        for (int dx = -radius; dx <= radius; dx++) {
            float value = row[x + dx], step = value - centre;
            float weight = __expf(-0.1f * (dx * dx + dy * dy) - 0.001f * step * step);
            sum += weight * value;
            total += weight;
        }
    }
    out[y * pitch + x] = sum / total;
}

// One round of all-pairs shortest paths.
extern "C" __global__ void floyd_warshall(const unsigned *distance, unsigned *next, int n, int via)
{
    int to = blockIdx.x * blockDim.x + threadIdx.x;
    int from = blockIdx.y * blockDim.y + threadIdx.y;
    if (from < n && to < n)
        next[from * n + to] =
            min(distance[from * n + to], distance[from * n + via] + distance[via * n + to]);
}

// Every point against a few queries, so y is narrow.
extern "C" __global__ void pairwise_distance(const float *__restrict__ points,
                                             const float *__restrict__ queries,
                                             float *__restrict__ distances, int point_count,
                                             int query_count, int features)
{
    int point = threadIdx.x + blockDim.x * blockIdx.x;
    int query = threadIdx.y + blockDim.y * blockIdx.y;
    if (point >= point_count || query >= query_count)
        return;
    float sum = 0;
    for (int f = 0; f < features; f++)
        sum += fabsf(points[f * point_count + point] - queries[query * features + f]);
    distances[query * point_count + point] = sum;
}

// The magnetic half of a Yee step, with the three components of each field side by side.
extern "C" __global__ void yee_curl(const float3 *e, float3 *h, int nx, int ny, int nz, float dt)
{
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    int j = threadIdx.y + blockIdx.y * blockDim.y;
    int k = threadIdx.z + blockIdx.z * blockDim.z;
    if (i >= nx - 1 || j >= ny - 1 || k >= nz - 1)
        return;
    size_t cell = i + nx * (j + (size_t)ny * k);
    float3 here = e[cell], east = e[cell + 1], north = e[cell + nx], up = e[cell + nx * ny];
    h[cell].x -= dt * (north.z - here.z - up.y + here.y);
    h[cell].y -= dt * (up.x - here.x - east.z + here.z);
    h[cell].z -= dt * (east.y - here.y - north.x + here.x);
}

// Makes z the fastest axis, as between the passes of a 3-D FFT.
extern "C" __global__ void rotate_axes(const float2 *__restrict__ in, float2 *__restrict__ out,
                                       int nx, int ny, int nz)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < nx && y < ny && z < nz)
        out[(y * nx + x) * nz + z] = in[(z * ny + y) * nx + x];
}
