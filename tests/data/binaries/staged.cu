// A kernel with dynamic shared memory, beside one with none.
extern "C" __global__ void plain(float *x)
{
    x[threadIdx.x] = 1;
}

extern "C" __global__ void staged(float *x)
{
    extern __shared__ float stage[];
    stage[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = stage[0];
}
