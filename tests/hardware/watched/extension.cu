// What with_torch.py loads.
__global__ void scale(float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] = 2 * x[i] + 1;
}

extern "C" void launch_scale(float *x, int n, cudaStream_t stream)
{
    scale<<<(n + 31) / 32, 32, 0, stream>>>(x, n);
}
