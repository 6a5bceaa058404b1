// The code of the kernels that program.c runs on the fake GPU. After a change:
//     nvcc -arch=sm_75 -ptx kernels.cu -o ../data/run/kernels.ptx
#include <cstdio>
#define INDEX (int)(blockIdx.x * blockDim.x + threadIdx.x)
__device__ unsigned calls;

extern "C" {
__global__ void guarded(unsigned *x, int n)
{
    if (INDEX < n)
        x[INDEX] = x[INDEX] * 3 + INDEX;
    if (INDEX == 0)
        calls++;
}

__global__ void flat(unsigned *x, int n)
{
    if (INDEX < n)
        x[INDEX] += 1;
}

__global__ void strided(unsigned *x, int n)
{
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        x[i] += i;
}

__global__ void unguarded(unsigned *x, int)
{
    x[INDEX] += 7;
}

__global__ void per_block(unsigned *x, int n)
{
    if (INDEX < n)
        x[INDEX] += blockIdx.x;
}

// It computes the same under any launch, for a reason that no proof sees.
__global__ void puzzling(unsigned *x, int n)
{
    if (INDEX < n)
        x[INDEX] += 1 + (__popc(blockDim.x) > 9);
}

__global__ void prints(unsigned *x, int n)
{
    if (INDEX == n - 1)
        printf("last %u\n", x[INDEX]);
}

// Its threads race in a way that the prover does not see, so its output depends on their order.
__global__ void races(unsigned *x, int n)
{
    if (INDEX < n)
        x[INDEX] += x[(INDEX + 1) % n];
}
}
