// Jacobi iterations that tune their own launch. Run it twice: the second run starts tuned.
//   nvcc solver.cu $(pkg-config --cflags --libs lcadvise) -o solver && ./solver [TUNINGS_FILE]
#include "example.h"

#include <lcadvise/io.h>

const int side = 600, iterations = 200;

__host__ __device__ void relax(const float *now, float *next, int n, int x, int y)
{
    int i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        next[i] = 0.25f * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n]);
}

__global__ void jacobi(const float *now, float *next, int n)
{
    relax(now, next, n, blockIdx.x * blockDim.x + threadIdx.x,
          blockIdx.y * blockDim.y + threadIdx.y);
}

std::vector<float> solve_on_cpu(std::vector<float> now)
{
    std::vector<float> next = now;
    for (int step = 0; step < iterations; step++, now.swap(next))
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++)
                relax(now.data(), next.data(), side, x, y);
    return now;
}

int main(int argc, char **argv)
{
    require_gpu();
    if (lca_tunings_use(argc > 1 ? argv[1] : "solver-tunings.json") != LCA_OK)
        fprintf(stderr, "%s\n", lca_error()); // tuning goes on without the file

    std::vector<float> start = sample_values(side * side);
    DeviceArray now(start), next(start);
    int trials = 0;
    lca_launch l;
    for (int step = 0; step < iterations; step++) {
        check(lca_tune_begin(jacobi, lca_each2(side, side), nullptr, &l));
        jacobi<<<l.grid, l.block, l.dynamic_smem>>>(now.data, next.data, side);
        check(lca_tune_end(&l));
        trials += l.basis != LCA_FROM_TUNING;
        std::swap(now.data, next.data);
    }

    expect(now, solve_on_cpu(start));
    printf("%d of %d iterations ran before the tuner settled\n", trials, iterations);
    print_launch("jacobi", l);
}
