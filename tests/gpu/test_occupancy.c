#include <stdio.h>
#include <stdlib.h>

#include "fixtures.h"

static FILE *open_table(const char *path)
{
    char header[256];
    FILE *table = fopen(path, "r");
    ck_assert(table && fgets(header, sizeof header, table));
    return table;
}

static bool read_row(FILE *table, long *cells, int count)
{
    char line[256];
    char *at = fgets(line, sizeof line, table);
    for (int i = 0; at && i < count; i++)
        cells[i] = strtol(at, &at, 10);
    return at != NULL;
}

START_TEST(matches_the_runtime_on_an_h100)
{
    enum { REGS, BARRIERS, STATIC, DYNAMIC, OPT_IN, CARVEOUT, BLOCK, BLOCKS, COLUMNS };
    FILE *table = open_table(TEST_DATA "/truth/h100-occupancy.tsv");
    lca_device h100 = gpu("h100");
    int rows = 0;
    for (long row[COLUMNS]; read_row(table, row, COLUMNS); rows++) {
        lca_device device = h100;
        lca_kernel kernel = kernel_of(row[REGS], row[STATIC]);
        lca_problem problem = block_of(row[BLOCK]);
        kernel.barriers = row[BARRIERS];
        kernel.flags = row[CARVEOUT] < 0 ? 0 : LCA_KERNEL_CARVEOUT;
        kernel.carveout_percent = row[CARVEOUT] < 0 ? 0 : row[CARVEOUT];
        problem.dynamic_smem = row[DYNAMIC];
        if (!row[OPT_IN])
            device.smem_per_block_optin = device.smem_per_block;
        ck_assert_msg(occupancy_of(device, kernel, problem).blocks_per_sm == row[BLOCKS], "line %d",
                      rows + 2);
    }
    fclose(table);
    ck_assert_int_eq(rows, 4536);
}
END_TEST

START_TEST(clusters_are_within_a_tenth_of_an_h100)
{
    enum { REGS, BLOCK, DYNAMIC, CLUSTER, PER_SM, CLUSTERS, COLUMNS };
    FILE *table = open_table(TEST_DATA "/truth/h100-clusters.tsv");
    int rows = 0;
    for (long row[COLUMNS]; read_row(table, row, COLUMNS);) {
        if (row[CLUSTER] == 1)
            continue;
        lca_problem problem = block_of(row[BLOCK]);
        problem.dynamic_smem = row[DYNAMIC];
        problem.cluster = row[CLUSTER];
        problem.flags = LCA_NONPORTABLE_CLUSTER;
        const lca_choice *choice = advised(gpu("h100"), kernel_of(row[REGS], 0), problem);
        long truth = row[CLUSTERS] * row[CLUSTER];
        ck_assert_int_le(10 * labs((long)choice->resident_blocks - truth), truth);
        ck_assert_uint_eq(choice->grid[0] % row[CLUSTER], 0);
        rows++;
    }
    fclose(table);
    ck_assert_int_eq(rows, 240);
}
END_TEST

static uint32_t blocks(const char *name, uint32_t regs, uint64_t smem, uint32_t threads)
{
    return occupancy_of(gpu(name), kernel_of(regs, smem), block_of(threads)).blocks_per_sm;
}

START_TEST(tesla_grants_registers_to_whole_blocks)
{
    ck_assert_uint_eq(blocks("1.0", 10, 0, 256), 3);
    ck_assert_uint_eq(blocks("1.0", 11, 0, 256), 2);
    ck_assert_uint_eq(blocks("1.3", 20, 0, 96), 6); /* As four warps: 2560 registers. */
    ck_assert_uint_eq(blocks("1.3", 8, 0, 544), 0);
    ck_assert_uint_eq(blocks("1.1", 8, 2049, 64), 6);
}
END_TEST

START_TEST(fermi_doubles_the_unit_for_some_register_counts)
{
    ck_assert_uint_eq(blocks("2.0", 20, 0, 256), 6);
    ck_assert_uint_eq(blocks("2.0", 21, 0, 704), 1); /* 768 a warp; 704 would fit two. */
    ck_assert_uint_eq(blocks("2.1", 63, 0, 512), 1);
    ck_assert_uint_eq(blocks("2.1", 64, 0, 32), 0);
}
END_TEST

START_TEST(every_limit_that_ties_is_named)
{
    lca_kernel kernel = kernel_of(32, 6272);
    kernel.barriers = 2;
    lca_occupancy occupancy = occupancy_of(gpu("h100"), kernel, block_of(64));
    ck_assert_uint_eq(occupancy.blocks_per_sm, 32);
    ck_assert_uint_eq(occupancy.limited_by, 31);
    kernel.barriers = 16;
    occupancy = occupancy_of(gpu("h100"), kernel, block_of(64));
    ck_assert_uint_eq(occupancy.limited_by, 1U << LCA_LIMIT_BARRIERS);
    ck_assert_str_eq(lca_limit_name(LCA_LIMIT_SHARED_MEMORY), "shared_memory");
}
END_TEST

START_TEST(blackwell_and_rubin_have_their_own_limits)
{
    lca_kernel kernel = kernel_of(32, 0);
    kernel.barriers = 4;
    ck_assert_uint_eq(occupancy_of(gpu("b200"), kernel, block_of(64)).blocks_per_sm, 16);
    ck_assert_uint_eq(occupancy_of(gpu("b300"), kernel, block_of(64)).blocks_per_sm, 8);
    ck_assert_uint_eq(occupancy_of(gpu("sm_107"), kernel, block_of(64)).blocks_per_sm, 4);
    kernel.flags = LCA_KERNEL_TENSOR_MEMORY;
    lca_occupancy occupancy = occupancy_of(gpu("b200"), kernel, block_of(128));
    ck_assert_uint_eq(occupancy.blocks_per_sm, 1);
    ck_assert_uint_eq(occupancy.limited_by, 1U << LCA_LIMIT_TENSOR_MEMORY);
}
END_TEST

START_TEST(huge_sizes_do_not_wrap)
{
    ck_assert_uint_eq(blocks("h100", 32, (1ULL << 32) + 16, 64), 0);
    ck_assert_uint_eq(blocks("h100", 32, UINT64_MAX, 64), 0);
    ck_assert_uint_eq(blocks("h100", UINT32_MAX, 0, UINT32_MAX), 0);
}
END_TEST

START_TEST(a_budget_is_the_last_amount_that_fits)
{
    static const char *const names[] = {"1.3", "2.0", "6.2", "t4", "a100", "h100", "sm_120"};
    uint64_t seed = 1;
    int answered = 0;
    for (int i = 0; i < 3000; i++) {
        lca_device device = gpu(names[i % 7]);
        lca_kernel kernel = kernel_of(1, random_below(&seed, 2000));
        lca_problem problem = block_of(1 + random_below(&seed, 512));
        uint32_t wanted = 1 + random_below(&seed, 8);
        lca_budget budget = LCA_BUDGET_INIT;
        lca_status status = lca_budget_compute(&device, &kernel, &problem, wanted, &budget);
        ck_assert_int_eq(status == LCA_OK,
                         occupancy_of(device, kernel, problem).blocks_per_sm >= wanted);
        if (status != LCA_OK)
            continue;
        answered++;
        kernel.regs = budget.max_regs;
        problem.dynamic_smem = budget.max_dynamic_smem;
        ck_assert_uint_ge(occupancy_of(device, kernel, problem).blocks_per_sm, wanted);
        kernel.regs++;
        problem.dynamic_smem++;
        lca_occupancy over = occupancy_of(device, kernel, problem);
        ck_assert_uint_lt(over.blocks_by[LCA_LIMIT_REGISTERS], wanted);
        ck_assert_uint_lt(over.blocks_by[LCA_LIMIT_SHARED_MEMORY], wanted);
    }
    ck_assert_int_gt(answered, 1000);
}
END_TEST

RUN_TESTS("occupancy", matches_the_runtime_on_an_h100, clusters_are_within_a_tenth_of_an_h100,
          tesla_grants_registers_to_whole_blocks, fermi_doubles_the_unit_for_some_register_counts,
          every_limit_that_ties_is_named, blackwell_and_rubin_have_their_own_limits,
          huge_sizes_do_not_wrap, a_budget_is_the_last_amount_that_fits)
