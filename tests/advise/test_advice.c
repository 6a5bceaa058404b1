#include "failing_alloc.h"
#include "fixtures.h"

static const lca_problem no_size = LCA_PROBLEM_INIT;

START_TEST(with_no_size_the_grid_fills_the_gpu)
{
    const lca_choice *choice = advised(gpu("a100"), kernel_of(32, 4096), no_size);
    ck_assert_uint_eq(choice->grid[0], 108 * choice->occupancy->blocks_per_sm);
    ck_assert_uint_eq(advised(gpu("sm_80"), kernel_of(32, 4096), no_size)->grid[0], 0);
}
END_TEST

START_TEST(with_no_sm_count_the_grid_still_covers)
{
    const lca_advice *advice = ask(gpu("sm_86"), kernel_of(32, 0), lca_each(100000));
    ck_assert_uint_ge(advice->choices[0]->grid[0] * advice->choices[0]->block[0], 100000);
    ck_assert(has_note(advice, "assumed_sm_count"));
}
END_TEST

START_TEST(a_refusal_gives_the_limit_the_numbers_and_the_fix)
{
    const lca_advice *advice = ask(gpu("l4"), kernel_of(170, 0), block_of(320));
    ck_assert_str_eq(error_code(advice), "too_many_registers");
    ck_assert_uint_eq(advice->max_block_threads, 256);
    ASSERT_CONTAINS(advice->error->message, "at most 256 threads, or cut to 168 registers");
    ASSERT_CONTAINS(lca_error(), advice->error->message);

    lca_problem problem = no_size;
    problem.dynamic_smem = 70000;
    advice = ask(gpu("t4"), kernel_of(32, 0), problem);
    ASSERT_CONTAINS(advice->error->message, "65536; no block size helps, so cut 4464 bytes");
    ck_assert_uint_eq(advice->max_block_threads, 0);

    advice = ask(gpu("a100"), kernel_of(32, 0), with_block(lca_each2(64, 200000), 64, 2));
    ASSERT_CONTAINS(advice->error->message, "grid.y would be 100000");
    advice = ask(gpu("gtx480"), kernel_of(20, 0), lca_each(65535 * 1024 + 1));
    ASSERT_CONTAINS(advice->error->message, "grid-stride loop");
    ck_assert_uint_eq(advised(gpu("gtx480"), kernel_of(20, 0), lca_each(65535 * 1024))->grid[0],
                      65535);
}
END_TEST

START_TEST(a_given_grid_must_cover)
{
    lca_problem problem = with_block(lca_each(1000), 256, 1);
    problem.grid[0] = 3;
    ck_assert_str_eq(error_code(ask(gpu("t4"), kernel_of(32, 0), problem)), "grid_too_small");
    problem.mapping = LCA_MAPPING_STRIDE;
    ck_assert_uint_eq(advised(gpu("t4"), kernel_of(32, 0), problem)->grid[0], 3);
}
END_TEST

START_TEST(headroom_and_cuts_name_the_cliffs)
{
    const lca_advice *advice = ask(gpu("a100"), kernel_of(34, 0), block_of(256));
    ck_assert_uint_eq(advice->spare_regs, 6);
    ck_assert_uint_eq(advice->cut_regs, 2);
    ck_assert_uint_eq(advice->cut_smem, 0);
    advice = ask(gpu("1080ti"), kernel_of(16, 30000), block_of(128));
    ck_assert_uint_eq(advice->spare_smem, 32768 - 30000);
    ck_assert_uint_eq(advice->cut_smem, 30000 - 24576);
    advice = ask(gpu("a100"), kernel_of(32, 0), block_of(256));
    ck_assert(!advice->cut_regs && !advice->cut_smem);
}
END_TEST

START_TEST(an_empty_problem_is_no_error)
{
    const lca_problem empties[] = {lca_each(0), lca_each2(5, 0), lca_stride(0), lca_rows(0, 9)};
    for (size_t i = 0; i < 4; i++) {
        const lca_advice *advice = ask(gpu("t4"), kernel_of(32, 0), empties[i]);
        ck_assert(advice->empty && !advice->error);
        ck_assert_uint_eq(advice->choices[0]->grid[0], 0);
    }
}
END_TEST

static bool overflows(lca_problem problem)
{
    return has_note(ask(gpu("h100"), kernel_of(32, 0), problem), "index_overflow");
}

START_TEST(a_32_bit_index_that_overflows_is_noted)
{
    ck_assert(!overflows(with_block(lca_each(1ULL << 31), 256, 1)));
    ck_assert(overflows(with_block(lca_each(INT32_MAX), 384, 1)));
    ck_assert(overflows(lca_each2(50000, 50000)));
    ck_assert(overflows(lca_stride(INT32_MAX - 10)));
    ck_assert(!overflows(lca_stride(1000000000)));
}
END_TEST

static size_t bytes_per_warp(const uint32_t block[3], void *context)
{
    return block[0] / 32 * *(const size_t *)context;
}

START_TEST(dynamic_shared_memory_follows_the_block)
{
    size_t per_warp = 20000;
    lca_problem problem = lca_stride(1000000);
    problem.smem_callback = bytes_per_warp;
    problem.smem_context = &per_warp;
    const lca_choice *choice = advised(gpu("t4"), kernel_of(32, 0), problem);
    ck_assert_uint_le(choice->block[0], 96);
    ck_assert_uint_eq(choice->dynamic_smem, choice->block[0] / 32 * per_warp);

    problem = with_block(lca_each2(500, 500), 16, 8);
    problem.smem_per_thread = 4;
    problem.halo = 2;
    ck_assert_uint_eq(advised(gpu("t4"), kernel_of(32, 0), problem)->dynamic_smem, 4 * 18 * 10);
}
END_TEST

START_TEST(a_cooperative_grid_is_resident_at_once)
{
    lca_problem problem = with_block(lca_stride(50000000), 1024, 1);
    problem.flags = LCA_COOPERATIVE;
    ck_assert_uint_le(advised(gpu("a100"), kernel_of(32, 0), problem)->grid[0], 216);
    problem.grid[0] = 217;
    ASSERT_CONTAINS(ask(gpu("a100"), kernel_of(32, 0), problem)->error->message, "fits is 216");
    ck_assert_str_eq(error_code(ask(gpu("k80"), kernel_of(32, 0), problem)),
                     "cooperative_unsupported");
}
END_TEST

START_TEST(clusters_keep_to_the_kernel_and_the_gpu)
{
    lca_kernel kernel = kernel_of(32, 0);
    lca_problem problem = lca_rows(1000, 1001);
    problem.cluster = 2;
    ck_assert_str_eq(error_code(ask(gpu("a100"), kernel, problem)), "cluster_unsupported");
    ck_assert_str_eq(error_code(ask(gpu("h100"), kernel, problem)), "grid_not_whole_clusters");
    problem = lca_each2(1000, 1000);
    problem.cluster = 16;
    ck_assert_str_eq(error_code(ask(gpu("h100"), kernel, problem)), "cluster_too_large");
    problem.flags = LCA_NONPORTABLE_CLUSTER;
    ck_assert(has_note(ask(gpu("h100"), kernel, problem), "nonportable_cluster"));
    kernel.required_cluster[0] = 2;
    kernel.required_cluster[1] = 3;
    ck_assert_str_eq(error_code(ask(gpu("h100"), kernel, problem)), "cluster_fixed");
    const lca_choice *choice = advised(gpu("h100"), kernel, lca_each2(1000, 1000));
    ck_assert(choice->grid[0] % 2 == 0 && choice->grid[1] % 3 == 0);
}
END_TEST

START_TEST(structs_of_other_releases_are_read_by_their_size)
{
    lca_device device = gpu("t4");
    struct {
        lca_kernel kernel;
        uint64_t later;
    } newer = {kernel_of(32, 0), 0};
    lca_problem older = lca_each(1000);
    lca_advice *advice;
    newer.kernel.struct_size = sizeof newer;
    older.struct_size = offsetof(lca_problem, block);
    older.block[0] = 7;
    ASSERT_OK(lca_advise(&device, &newer.kernel, &older, 1, &advice));
    ck_assert_uint_eq(advice->choices[0]->block[0] % 32, 0);
    lca_advice_free(advice);
    newer.later = 1;
    ck_assert_int_eq(lca_advise(&device, &newer.kernel, NULL, 1, &advice), LCA_ERR_VERSION);
    newer.kernel.struct_size = 0;
    ck_assert_int_eq(lca_advise(&device, &newer.kernel, NULL, 1, &advice), LCA_ERR_ARGUMENT);
    ck_assert_int_eq(lca_advise(NULL, NULL, NULL, 1, &advice), LCA_ERR_ARGUMENT);
    ck_assert_ptr_null(advice);
}
END_TEST

static lca_status advise_once(void *context)
{
    lca_device device = LCA_DEVICE_INIT;
    lca_kernel kernel = kernel_of(34, 100);
    lca_advice *advice;
    device.cc = 80;
    kernel.name = "kernel";
    lca_status status = lca_advise(&device, &kernel, context, 3, &advice);
    lca_advice_free(advice);
    return status == LCA_ERR_LAUNCH ? LCA_OK : status;
}

START_TEST(every_allocation_may_fail)
{
    lca_problem problem = lca_each2(1000, 1000);
    problem.flags = LCA_TEXTBOOK;
    ASSERT_OK(fail_each_allocation(advise_once, &problem));
    problem = block_of(2000);
    ASSERT_OK(fail_each_allocation(advise_once, &problem));
}
END_TEST

RUN_TESTS("advice", with_no_size_the_grid_fills_the_gpu, with_no_sm_count_the_grid_still_covers,
          a_refusal_gives_the_limit_the_numbers_and_the_fix, a_given_grid_must_cover,
          headroom_and_cuts_name_the_cliffs, an_empty_problem_is_no_error,
          a_32_bit_index_that_overflows_is_noted, dynamic_shared_memory_follows_the_block,
          a_cooperative_grid_is_resident_at_once, clusters_keep_to_the_kernel_and_the_gpu,
          structs_of_other_releases_are_read_by_their_size, every_allocation_may_fail)
