// The end of the lab in docs/teaching.md: a transpose at full occupancy that is still slow.
// It is plain CUDA, and needs nothing of lcadvise to build:
//   nvcc lab_transpose.cu -o lab_transpose
//   ./lab_transpose [BLOCK_X BLOCK_Y]
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

__global__ void transpose(const float *in, float *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        out[x * height + y] = in[y * width + x];
}

const int width = 4000, height = 4000, repeats = 20;

void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    bool no_gpu = status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver;
    fprintf(stderr, "%s: %s\n", no_gpu ? "This needs a GPU" : "CUDA", cudaGetErrorString(status));
    exit(no_gpu ? 77 : 1);
}

int main(int argc, char **argv)
{
    int block_x = argc == 3 ? atoi(argv[1]) : 32, block_y = argc == 3 ? atoi(argv[2]) : 8;
    if ((argc != 1 && argc != 3) || block_x < 1 || block_y < 1) {
        fprintf(stderr, "usage: %s [BLOCK_X BLOCK_Y], such as 32 8\n", argv[0]);
        return 2;
    }
    dim3 block(block_x, block_y);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);

    std::vector<float> matrix(width * height), result(matrix.size());
    std::iota(matrix.begin(), matrix.end(), 0);
    size_t bytes = matrix.size() * sizeof(float);
    float *in, *out;
    check(cudaMalloc(&in, bytes));
    check(cudaMalloc(&out, bytes));
    check(cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice));

    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    for (int i = 0; i <= repeats; i++) {
        if (i == 1) // The first launch loads the kernel, and is not timed.
            check(cudaEventRecord(start));
        transpose<<<grid, block>>>(in, out, width, height);
        check(cudaGetLastError());
    }
    check(cudaEventRecord(stop));
    check(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost));
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start, stop));

    for (int i = 0; i < width * height; i++)
        if (result[i % width * height + i / width] != matrix[i]) {
            fprintf(stderr, "element %d is wrong\n", i);
            return 1;
        }
    printf("block %u x %u: %.0f us\n", block.x, block.y, 1000 * milliseconds / repeats);
}
