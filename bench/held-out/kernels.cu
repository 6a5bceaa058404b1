// Kernels that the cost model is never fitted on. Each is correct under every swept launch.
#include "learning.cuh"
#include "science.cuh"

std::vector<Case> held_out_cases()
{
    // clang-format off
    return {
        {K(kmeans_assign, p.a, p.b, p.o, p.nx, 5, 34), 1, EACH, {2500, 30000, 204800, 494020}},
        {K(column_deviation, p.nx, 120, p.o, p.q, p.a), 1, EACH, {1200, 14000, 90000, 350000}},
        {K(move_particles, p.a, p.o, p.nx, 0.01f), 1, EACH, {16384, 120000, 1300000, 8000000}},
        {K(lennard_jones, p.o, p.a, nearby_ints(48L * p.nx, p.nx, 500), 48, 0.9f, p.nx), 1, EACH, {12288, 73728, 500000}},
        {K(pathfinder, random_ints(p.nx, 10), random_ints(p.nx, 1000), p.o, p.nx),
         1, EACH, {7000, 100000, 1800000, 22000000}, SAME_BITS, 4, 2},
        {K(binomial_option, p.a, p.b, p.o, p.nx), 1, EACH, {4000, 52000, 1100000}, SAME_BITS, 100},
        {K(barrier_crossings, p.nx, 32, 6.f, p.o), 1, EACH, {8000, 85000, 700000, 5000000}},
        {K(im2col, p.nx, p.a, 28, 3, p.o), 1, EACH, {784 * 3, 784 * 64, 784 * 512, 784 * 8192}},
        {K(rope, random_halves(2L * p.nx), p.o, p.nx, 64, 32), 1, EACH, {2048, 2048 * 37, 2048 * 512, 2048 * 8192}},
        {K(nchw_to_nhwc, p.a, p.o, p.nx, 48, 1024), 1, EACH, {49152, 49152 * 16, 49152 * 256}},

        {K(value_range, p.u, p.nx, p.o), 1, GRID_STRIDE, {25000, 600000, 7000000}},
        {K(upsample_bilinear, p.a, p.o, p.nx, 40), 1, GRID_STRIDE, {6400 * 3, 6400 * 64, 6400 * 512, 6400 * 3072}},
        {K(bias_gradient, p.a, p.o, p.nx), 1, GRID_STRIDE, {96 * 400, 96 * 10000, 96 * 120000}, CLOSE_FLOATS},
        {K(swiglu, p.o, random_halves(2L * p.nx), random_halves(2L * p.nx), p.nx),
         1, GRID_STRIDE, {5504, 5504 * 32, 5504 * 512, 5504 * 4096}},

        {K(srad, p.a, p.o, p.q, p.nx, p.ny, 0.05f), 2, EACH, {{128, 96}, {458, 502}, {1200, 900}, {2600, 2200}}},
        {K(lattice_boltzmann, p.a, p.o, p.nx, p.ny, 1.2f), 2, EACH, {{100, 40}, {420, 180}, {1024, 512}, {3000, 1500}}},
        {K(bilateral, p.u, p.o, p.nx, p.ny, (p.nx + 511) / 512 * 512, 3), 2, EACH, {{176, 144}, {720, 576}, {2592, 1944}}},
        {K(floyd_warshall, random_ints((long)p.nx * p.nx, 1000), p.o, p.nx, 17), 2, EACH, {{150, 150}, {700, 700}, {1800, 1800}, {4500, 4500}}},
        {K(pairwise_distance, p.a, p.b, p.o, p.nx, p.ny, 24), 2, EACH, {{2000, 3}, {30000, 10}, {5000, 200}, {120000, 50}}},

        {K(yee_curl, p.a, p.o, p.nx, p.ny, p.nz, 0.1f), 3, EACH, {{24, 24, 60}, {96, 96, 48}, {250, 180, 120}}},
        {K(rotate_axes, p.a, p.o, p.nx, p.ny, p.nz), 3, EACH, {{48, 36, 20}, {64, 128, 96}, {256, 160, 200}}},

        {K(rms_norm, p.o, random_halves((long)p.nx * p.ny), random_halves(p.nx), 1e-6f, p.nx),
         2, BLOCK_PER_ROW, {{4096, 4}, {128, 16000}, {2560, 700}, {8192, 4096}}, CLOSE_FLOATS},
        {K(cross_entropy, p.a, random_ints(p.ny, p.nx), p.o, p.nx),
         2, BLOCK_PER_ROW, {{10, 512}, {365, 10000}, {10000, 160}, {65000, 900}}, CLOSE_FLOATS},
    };
    // clang-format on
}
