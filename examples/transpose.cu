// What reading the code gains. Sizes cannot show that this kernel's stores are strided along x.
//   nvcc transpose.cu $(pkg-config --cflags --libs lcadvise) -o transpose
#include "example.h"

__global__ void transpose(const float *in, float *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        out[x * height + y] = in[y * width + x];
}

const int width = 4000, height = 3000;

float advise_and_time(const char *label, const DeviceArray &in, const std::vector<float> &expected)
{
    DeviceArray out(in.count);
    lca_launch l;
    check(advise_launch(transpose, lca_each2(width, height), &l));
    float us = microseconds(
        [&] { transpose<<<l.grid, l.block, l.dynamic_smem>>>(in.data, out.data, width, height); });
    expect(out, expected);
    printf("%s: block %u x %u takes %.0f us\n", label, l.block.x, l.block.y, us);
    return us;
}

int main()
{
    require_gpu();
    std::vector<float> matrix = sample_values(width * height), expected(matrix.size());
    for (int i = 0; i < width * height; i++)
        expected[i % width * height + i / width] = matrix[i];
    DeviceArray in(matrix);

    float from_code = advise_and_time("from code ", in, expected);
    lca_ignore_own_code();
    float from_sizes = advise_and_time("from sizes", in, expected);
    printf("reading the code made it %.1f times as fast\n", from_sizes / from_code);
}
