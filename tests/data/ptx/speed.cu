// Kernels whose best launch has one plain cause, for tests/cli/test_speed.py. The comments are read
// as those of free.cu are.
#define KERNEL extern "C" __global__ void
#define GX (blockIdx.x * blockDim.x + threadIdx.x)
#define STEP (blockDim.x * gridDim.x)

// stride 1-D
// load 4B x1 stride=4,0,0
KERNEL index_widened(int *to, const int *from, size_t bytes)
{
    int step = STEP;
    for (int i = GX; i < bytes / sizeof(int); i += step)
        to[i] = from[i];
}

// stride 1-D
// per_trip=4
KERNEL sum_by_fours(const float4 *a, float *sum, int n)
{
    float total = 0;
    for (int i = GX; i < n / 4; i += STEP)
        total += a[i].x + a[i].y + a[i].z + a[i].w;
    atomicAdd(sum, total);
}

// each 1-D
KERNEL long_rows(const float *a, float *sums, int n)
{
    int i = GX;
    for (int j = 0; i < n && j < n; j++)
        sums[i] += a[i * 4096 + j];
}

// each 1-D
// store 4B x1 stride=28,0,0
KERNEL wide_struct(const float *a, float *structs, int n)
{
    int i = GX;
    float value = i < n ? a[i] : 0;
    for (int field = 0; i < n && field < 7; field++)
        structs[i * 7 + field] = value + field;
}

// warps 2-D whole_warps
KERNEL column_sums(const float *a, float *sums, int rows, int columns)
{
    int column = GX / 32;
    if (column >= columns)
        return;
    float total = 0;
    for (int row = threadIdx.x % 32; row < rows; row += 32)
        total += a[row * columns + column];
    for (int apart = 16; apart; apart /= 2)
        total += __shfl_xor_sync(~0u, total, apart);
    if (threadIdx.x % 32 == 0)
        sums[column] = total;
}
