// Further kernels that the cost model is fitted on. Each is correct under every swept launch.
#include "assorted.cuh"
#include "learning.cuh"
#include "science.cuh"

std::vector<Case> training_cases()
{
    // clang-format off
    return {
        {K(atax, p.nx, 256, p.a, p.b, p.o), 1, EACH, {1000, 8192, 45000, 130000}},
        {K(bicg, p.a, p.b, p.o, 384, p.nx), 1, EACH, {2000, 16384, 110000, 420000}},
        {K(bfs_level, ragged_offsets(p.nx, 6), random_ints(6L * p.nx + 6, p.nx), random_ints(p.nx, 4), 1, p.o, p.nx),
         1, EACH, {4096, 65536, 1000000, 6000000}},
        {K(place_distance, p.a, p.o, p.nx, 1.1f, 0.9f), 1, EACH, {42764, 655360, 9000000, 30000000}},
        {K(cfd_flux, p.nx, nearby_ints(4L * p.nx, p.nx, 300), p.a, p.b, p.o), 1, EACH, {9000, 97046, 232536, 1500000}},
        {K(oscillator_chain, p.a, p.o, p.nx, 30), 1, EACH, {3000, 25000, 150000, 900000}},
        {K(count_above, p.a, p.nx, 1.2f, p.o), 1, EACH, {12000, 250000, 2500000, 9000000}},
        {K(median_of_32, p.a, p.o, p.nx), 1, EACH, {6000, 70000, 600000}, SAME_BITS, 128},
        {K(table_lookup, p.b, p.a, p.o, p.nx), 1, EACH, {15000, 180000, 2200000}},
        {K(embedding, p.o, random_ints(p.nx / 768, 50257), p.a, p.nx, 768),
         1, EACH, {768 * 8, 768 * 128, 768 * 2048, 768 * 32768}},
        {K(adam, p.o, p.a, p.q, p.q + p.nx, p.nx, 1e-3f, 0.9f, 0.999f), 1, EACH, {1024, 147456, 2359296, 16777216}},
        {K(max_pool, p.nx, p.a, 56, 28, p.o), 1, EACH, {784 * 16, 784 * 256, 784 * 2048, 784 * 16384}},
        {K(quantise, random_halves(p.nx), p.o, p.b, p.nx), 1, EACH, {50000, 1048576, 25000000}},

        {K(monte_carlo_pi, p.o, p.nx), 1, GRID_STRIDE, {10000, 500000, 12000000}},
        {K(coo_spmv, p.nx, nearby_ints(p.nx, p.nx / 8, 64), random_ints(p.nx, p.nx / 8), p.a, p.b, p.o),
         1, GRID_STRIDE, {32000, 800000, 10000000}, CLOSE_FLOATS},
        {K(bias_relu, p.nx, p.a, p.b, 64, 3136, p.o), 1, GRID_STRIDE, {6272, 200704, 3211264, 25690112}},
        {K(abs_max, p.a, p.nx, p.o), 1, GRID_STRIDE, {8192, 131072, 1500000, 14000000}, SAME_BITS, 4, 0, true},

        {K(gemm_x_on_row, p.nx, p.ny, 128, 1.5f, p.a, p.b, 0.5f, p.o), 2, EACH, {{64, 64}, {300, 200}, {1024, 768}}},
        {K(syrk, p.nx, 96, 1.5f, 0.5f, p.a, p.o), 2, EACH, {{80, 80}, {320, 320}, {900, 900}}},
        {K(fdtd_hz, p.nx, p.ny, p.a, p.b, p.o), 2, EACH, {{120, 90}, {500, 500}, {2048, 1024}, {3600, 2800}}},
        {K(hotspot, p.a, p.b, p.o, p.nx, p.ny), 2, EACH, {{64, 64}, {512, 512}, {1400, 1000}, {4096, 3072}}, SAME_BITS, 4, 2},
        {K(eliminate, p.a, p.b, p.o, p.nx, p.ny), 2, EACH, {{208, 208}, {1023, 1024}, {3000, 3000}}},
        {K(standardise, p.a, p.b, p.b + 1024, p.o, p.nx, p.ny), 2, EACH, {{4, 1500}, {10, 60000}, {54, 20000}, {130, 50000}}},
        {K(rotate_rgba, p.u, p.o, p.nx, p.ny, 0.8f, 0.6f), 2, EACH, {{320, 240}, {1280, 720}, {4032, 3024}}},
        {K(ray_march, p.o, p.nx, p.ny, 96), 2, EACH, {{160, 120}, {800, 600}, {2560, 1440}}},

        {K(conv3d_z_fastest, p.nx, p.ny, p.nz, p.a, p.o), 3, EACH, {{32, 32, 32}, {100, 90, 80}, {192, 160, 128}}},
        {K(batch_norm, p.a, p.b, p.o, p.nx, p.ny, p.nz), 3, EACH, {{7, 7, 512}, {14, 14, 4096}, {56, 56, 1024}, {224, 224, 256}}},

        {K(layer_norm, p.o, p.a, p.b, p.nx), 2, BLOCK_PER_ROW, {{768, 16}, {256, 3000}, {1600, 1024}, {5120, 6000}}, CLOSE_FLOATS},
        {K(argmax, p.a, p.o, p.nx), 2, BLOCK_PER_ROW, {{100, 20000}, {1000, 256}, {50257, 8}, {21841, 2000}}, SAME_BITS, 8, 0, true},
        {K(gather_rows, p.a, random_ints(p.ny, 20000), p.o, p.nx), 2, BLOCK_PER_ROW, {{64, 40000}, {300, 500}, {2048, 12000}}},

        {K(horner, p.a, p.b, 24, p.o, p.nx), 1, EACH, {18000, 350000, 12000000}},
        {K(lower_bound, ragged_offsets(1 << 20, 4), 1 << 20, p.u, p.o, p.nx), 1, EACH, {7000, 90000, 2000000}},
        {K(collatz, p.o, p.nx), 1, EACH, {5500, 60000, 1200000}},
        {K(fir, p.a, p.b, 63, p.o, p.nx), 1, EACH, {22050, 441000, 5000000}},
        {K(scan_total, p.u, p.o, p.nx), 1, EACH, {16000, 400000, 10000000}, SAME_BITS, 4},
        {K(squared_error, p.a, p.b, p.o, p.nx), 1, EACH, {25000, 500000, 8000000}, CLOSE_FLOATS},
        {K(byte_counts, p.u, p.o, p.nx), 1, EACH, {30000, 600000, 6000000}},
        {K(mark_targets, random_ints(p.nx, p.nx), p.o, p.nx), 1, EACH, {14000, 280000, 5000000}},
        {K(shuffle_cipher, p.u, p.o, p.nx), 1, EACH, {4500, 50000, 700000}},
        {K(decimate, p.a, 12, p.o, p.nx), 1, EACH, {21000, 320000, 7000000}},
        {K(bitonic_step, p.a, p.o, 64, 256, p.nx), 1, EACH, {32768, 524288, 16777216}},
        {K(kepler_orbit, p.a, p.o, p.nx), 1, EACH, {6500, 45000, 380000, 2500000}},
        {K(fill_ramp, p.o, p.nx), 1, GRID_STRIDE, {40000, 2000000, 40000000}},
        {K(count_matches, p.u, p.o, p.nx), 1, GRID_STRIDE, {24000, 700000, 16000000}},
        {K(xor_bytes, p.u, p.o, p.nx), 1, GRID_STRIDE, {60000, 1500000, 30000000}},
        {K(haversine, p.a, p.b, p.o, p.nx), 1, GRID_STRIDE, {9000, 260000, 6000000}},
        {K(add_column_major, p.a, p.b, p.o, p.ny, p.nx), 2, EACH, {{180, 140}, {900, 700}, {2500, 2000}}},
        {K(sobel, p.u, p.o, p.nx, p.ny), 2, EACH, {{176, 144}, {1024, 576}, {3840, 2160}}},
        {K(symmetrise, p.a, p.o, p.nx), 2, EACH, {{150, 150}, {1000, 1000}, {3072, 3072}}},
        {K(life, p.u, p.o, p.nx, p.ny), 2, EACH, {{128, 128}, {700, 500}, {2800, 2100}}},
        {K(blur_columns, p.a, p.o, 8, p.nx, p.ny), 2, EACH, {{240, 160}, {960, 540}, {3000, 2000}}},
        {K(dilate_tile, p.a, p.o, p.nx, p.ny), 2, EACH, {{220, 170}, {800, 480}, {2560, 1600}}, SAME_BITS, 4, 6},
        {K(coulomb_grid, p.a, 200, p.o, p.nx, p.ny), 2, EACH, {{96, 96}, {360, 300}, {1200, 900}}},
        {K(wave25, p.a, p.o, p.nx, p.ny, p.nz), 3, EACH, {{48, 48, 48}, {120, 110, 100}, {256, 256, 160}}},
        {K(batched_product, p.a, p.b, p.o, p.nx, p.nz), 3, EACH, {{12, 12, 500}, {32, 32, 256}, {80, 80, 120}}},
        {K(row_times_vector, p.a, p.b, p.o, p.nx), 2, BLOCK_PER_ROW, {{200, 30000}, {2000, 2000}, {12000, 100}, {8192, 4096}}, CLOSE_FLOATS},
        {K(row_counts, p.u, p.o, p.nx), 2, BLOCK_PER_ROW, {{512, 10000}, {3000, 700}, {40000, 48}}},
    };
    // clang-format on
}
