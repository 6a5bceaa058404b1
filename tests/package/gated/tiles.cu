__global__ void reverse(char *x)
{
    __shared__ char tile[TILE_BYTES];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
