// Kernels that are correct under any launch shape the table below allows.
#include "../sweep.cuh"

#define KERNEL(name) extern "C" __global__ void name(const Args p)
#define GX (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define GY (int)(blockIdx.y * blockDim.y + threadIdx.y)
#define GZ (int)(blockIdx.z * blockDim.z + threadIdx.z)
#define STRIDE(i, n) for (long i = GX; i < (n); i += (long)gridDim.x * blockDim.x)

extern __shared__ float4 dyn4[];
#define dyn ((float *)dyn4)
#define EACH1                                                                                      \
    int i = GX;                                                                                    \
    if (i >= p.nx)                                                                                 \
    return
#define EACH2                                                                                      \
    int x = GX, y = GY;                                                                            \
    if (x >= p.nx || y >= p.ny)                                                                    \
        return;                                                                                    \
    long i = (long)y * p.nx + x

KERNEL(saxpy)
{
    EACH1;
    p.o[i] = 2.f * p.a[i] + p.b[i];
}

KERNEL(copy16)
{
    EACH1;
    ((float4 *)p.o)[i] = ((const float4 *)p.a)[i];
}

KERNEL(triad_f64)
{
    EACH1;
    ((double *)p.o)[i] = ((const double *)p.a)[i] + .3 * ((const double *)p.b)[i];
}

KERNEL(gelu)
{
    EACH1;
    float v = p.a[i];
    p.o[i] = .5f * v * (1 + tanhf(.79788f * (v + .044715f * v * v * v)));
}

KERNEL(option_price)
{
    EACH1;
    float s = p.a[i] * 30, k = p.b[i] * 30, t = p.a[i] + p.b[i], v = .3f * sqrtf(t),
          d = (logf(s / k) + .065f * t) / v;
    float disc = k * expf(-.02f * t), call = s * normcdff(d) - disc * normcdff(d - v);
    p.o[i] = call;
    p.q[i] = call - s + disc;
}

KERNEL(gather)
{
    EACH1;
    p.o[i] = p.a[p.u[i] % p.nx];
}

KERNEL(histogram_global)
{
    EACH1;
    atomicAdd((unsigned *)p.o + p.u[i] % 65536, 1u);
}

KERNEL(spmv_row)
{
    EACH1;
    int len = 4 + mix(i) % 24;
    float s = 0;
    for (long j = 28L * i; j < 28L * i + len; j++)
        s += p.a[j] * p.b[(i + p.u[j] % 4096) % p.nx];
    p.o[i] = s;
}

KERNEL(nbody)
{
    int i = GX;
    const float4 *body = (const float4 *)p.a;
    float4 me = body[min(i, p.nx - 1)];
    float3 f = {};
    for (int base = 0; base < p.nx; base += blockDim.x) {
        dyn4[threadIdx.x] = body[min(base + (int)threadIdx.x, p.nx - 1)];
        __syncthreads();
        int m = min((int)blockDim.x, p.nx - base);
#pragma unroll 8
        for (int j = 0; j < m; j++) {
            float4 o = dyn4[j];
            float dx = o.x - me.x, dy = o.y - me.y, dz = o.z - me.z;
            float r = rsqrtf(dx * dx + dy * dy + dz * dz + .01f), w = o.w * r * r * r;
            f.x += dx * w;
            f.y += dy * w;
            f.z += dz * w;
        }
        __syncthreads();
    }
    if (i < p.nx)
        ((float4 *)p.o)[i] = {f.x, f.y, f.z, 0};
}

KERNEL(reduce_tree)
{
    int i = GX, t = threadIdx.x;
    dyn[t] = i < p.nx ? p.a[i] : 0;
    __syncthreads();
    for (int d = blockDim.x / 2; d; d /= 2) {
        if (t < d)
            dyn[t] += dyn[t + d];
        __syncthreads();
    }
    if (!t)
        p.o[blockIdx.x] = dyn[0];
}

KERNEL(lorenz96)
{
    EACH1;
    double v[24], k[24];
#pragma unroll
    for (int j = 0; j < 24; j++)
        v[j] = p.a[(long)j * p.nx + i];
#pragma unroll 1
    for (int step = 0; step < 40; step++) {
#pragma unroll
        for (int j = 0; j < 24; j++)
            k[j] = (v[(j + 1) % 24] - v[(j + 22) % 24]) * v[(j + 23) % 24] - v[j] + 8;
#pragma unroll
        for (int j = 0; j < 24; j++)
            v[j] += .002 * k[j];
    }
#pragma unroll
    for (int j = 0; j < 24; j++)
        p.o[(long)j * p.nx + i] = v[j];
}

KERNEL(tree_walk)
{
    EACH1;
    unsigned node = 1;
    float key = p.b[i];
    for (int level = 0; level < 20; level++)
        node = 2 * node + (p.a[node] < key);
    p.o[i] = node;
}

KERNEL(blur1d_tile)
{
    int i = GX;
    for (int t = threadIdx.x; t < blockDim.x + 16; t += blockDim.x)
        dyn[t] = p.a[min((int)(blockIdx.x * blockDim.x) + t, p.nx - 1)];
    __syncthreads();
    float s = 0;
    for (int j = 0; j <= 16; j++)
        s += dyn[threadIdx.x + j];
    if (i < p.nx)
        p.o[i] = s / 17;
}

KERNEL(saxpy_stride)
{
    STRIDE(i, p.nx) p.o[i] = 2.f * p.a[i] + p.b[i];
}

KERNEL(dot_stride)
{
    float s = 0;
    STRIDE(i, p.nx) s += p.a[i] * p.b[i];
    s = block_fold<false>(s);
    if (!threadIdx.x)
        atomicAdd(p.o, s);
}

KERNEL(histogram_stride)
{
    __shared__ unsigned bin[1024];
    for (int t = threadIdx.x; t < 1024; t += blockDim.x)
        bin[t] = 0;
    __syncthreads();
    STRIDE(i, p.nx) atomicAdd(bin + p.u[i] % 1024, 1u);
    __syncthreads();
    for (int t = threadIdx.x; t < 1024; t += blockDim.x)
        atomicAdd((unsigned *)p.o + t, bin[t]);
}

KERNEL(random_walk_stride)
{
    STRIDE(i, p.nx)
    {
        unsigned r = i;
        float s = 1;
        for (int j = 0; j < 32; j++) {
            r = mix(r + j);
            s *= __expf((r >> 8) * 1e-9f - .008f);
        }
        p.o[i] = s;
    }
}

KERNEL(jacobi)
{
    EACH2;
    if (x && y && x < p.nx - 1 && y < p.ny - 1)
        p.o[i] = .25f * (p.a[i - 1] + p.a[i + 1] + p.a[i - p.nx] + p.a[i + p.nx]);
}

KERNEL(transpose)
{
    EACH2;
    p.o[(long)x * p.ny + y] = p.a[i];
}

KERNEL(matmul)
{
    EACH2;
    float s = 0;
    for (int k = 0; k < p.nx; k++)
        s += p.a[y * p.nx + k] * p.b[k * p.nx + x];
    p.o[i] = s;
}

KERNEL(convolve5)
{
    EACH2;
    float s = 0;
    for (int v = -2; v <= 2; v++)
        for (int h = -2; h <= 2; h++)
            s += p.b[5 * v + h + 12] *
                 p.a[min(max(y + v, 0), p.ny - 1) * p.nx + min(max(x + h, 0), p.nx - 1)];
    p.o[i] = s;
}

KERNEL(mandelbrot)
{
    EACH2;
    float cr = 3.f * x / p.nx - 2, ci = 2.f * y / p.ny - 1, r = 0, m = 0;
    int n = 0;
    for (; n < 256 && r * r + m * m < 4; n++) {
        float t = r * r - m * m + cr;
        m = 2 * r * m + ci;
        r = t;
    }
    p.o[i] = n;
}

KERNEL(grayscale)
{
    EACH2;
    const unsigned char *c = (const unsigned char *)p.u + 3 * i;
    ((unsigned char *)p.o)[i] = (54 * c[0] + 183 * c[1] + 19 * c[2]) >> 8;
}

KERNEL(box3_tile)
{
    int w = blockDim.x + 2, h = blockDim.y + 2;
    for (int v = threadIdx.y; v < h; v += blockDim.y)
        for (int t = threadIdx.x; t < w; t += blockDim.x)
            dyn[v * w + t] = p.a[min((int)(blockIdx.y * blockDim.y) + v, p.ny - 1) * p.nx +
                                 min((int)(blockIdx.x * blockDim.x) + t, p.nx - 1)];
    __syncthreads();
    EACH2;
    float s = 0;
    for (int v = 0; v < 3; v++)
        for (int t = 0; t < 3; t++)
            s += dyn[(threadIdx.y + v) * w + threadIdx.x + t];
    p.o[i] = s / 9;
}

#define INNER3(r)                                                                                  \
    int x = GX, y = GY, z = GZ;                                                                    \
    if (x < r || y < r || z < r || x >= p.nx - r || y >= p.ny - r || z >= p.nz - r)                \
        return;                                                                                    \
    int sy = p.nx, sz = p.nx * p.ny, i = z * sz + y * sy + x
KERNEL(heat7)
{
    INNER3(1);
    p.o[i] = .4f * p.a[i] + .1f * (p.a[i - 1] + p.a[i + 1] + p.a[i - sy] + p.a[i + sy] +
                                   p.a[i - sz] + p.a[i + sz]);
}

KERNEL(box27_f64)
{
    INNER3(1);
    const double *a = (const double *)p.a;
    double s = 0;
    for (int k = -1; k < 2; k++)
        for (int j = -1; j < 2; j++)
            for (int h = -1; h < 2; h++)
                s += a[i + k * sz + j * sy + h];
    ((double *)p.o)[i] = s / 27;
}

#define COLUMNS(j) for (int j = threadIdx.x; j < p.nx; j += blockDim.x)
KERNEL(softmax_rows)
{
    const float *a = p.a + (long)blockIdx.x * p.nx;
    float *o = p.o + (long)blockIdx.x * p.nx, m = -1e30f, s = 0;
    COLUMNS(j) m = fmaxf(m, a[j]);
    m = block_fold<true>(m);
    COLUMNS(j) s += __expf(a[j] - m);
    s = 1 / block_fold<false>(s);
    COLUMNS(j) o[j] = __expf(a[j] - m) * s;
}

KERNEL(sum_rows)
{
    float s = 0;
    COLUMNS(j) s += p.a[(long)blockIdx.x * p.nx + j];
    s = block_fold<false>(s);
    if (!threadIdx.x)
        p.o[blockIdx.x] = s;
}

std::vector<Case> sweeps_cases()
{
    std::vector<dim3> line = {20000, 300000, 4000000, 50000000},
                      heavy = {5000, 40000, 300000, 3000000};
    std::vector<dim3> plane = {{200, 150}, {640, 480}, {1920, 1080}, {6000, 4000}};
    std::vector<dim3> cube = {{40, 40, 40}, {128, 128, 128}, {400, 300, 200}};
    std::vector<dim3> rows = {{128, 50000}, {1024, 8192}, {4096, 64}, {32000, 1024}};
    return {
        {K(saxpy, p), 1, EACH, line},
        {K(copy16, p), 1, EACH, line},
        {K(triad_f64, p), 1, EACH, line},
        {K(gelu, p), 1, EACH, line},
        {K(option_price, p), 1, EACH, line},
        {K(gather, p), 1, EACH, line},
        {K(histogram_global, p), 1, EACH, line},
        {K(spmv_row, p), 1, EACH, heavy},
        {K(nbody, p), 1, EACH, {2048, 10000, 30000, 70000}, SAME_BITS, 16},
        {K(reduce_tree, p), 1, EACH, line, SAME_TOTAL, 4, 0, true},
        {K(lorenz96, p), 1, EACH, heavy},
        {K(tree_walk, p), 1, EACH, heavy},
        {K(blur1d_tile, p), 1, EACH, line, SAME_BITS, 4, 16},
        {K(saxpy_stride, p), 1, GRID_STRIDE, line},
        {K(dot_stride, p), 1, GRID_STRIDE, line, CLOSE_FLOATS},
        {K(histogram_stride, p), 1, GRID_STRIDE, line},
        {K(random_walk_stride, p), 1, GRID_STRIDE, heavy},
        {K(jacobi, p), 2, EACH, plane},
        {K(transpose, p), 2, EACH, plane},
        {K(matmul, p), 2, EACH, {{100, 100}, {256, 256}, {600, 600}, {1536, 1536}}},
        {K(convolve5, p), 2, EACH, plane},
        {K(mandelbrot, p), 2, EACH, plane},
        {K(grayscale, p), 2, EACH, plane},
        {K(box3_tile, p), 2, EACH, plane, SAME_BITS, 4, 2},
        {K(heat7, p), 3, EACH, cube},
        {K(box27_f64, p), 3, EACH, cube},
        {K(softmax_rows, p), 2, BLOCK_PER_ROW, rows, CLOSE_FLOATS},
        {K(sum_rows, p), 2, BLOCK_PER_ROW, rows, CLOSE_FLOATS},
    };
}
