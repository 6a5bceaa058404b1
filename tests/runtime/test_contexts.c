/* Several GPUs, parts of one, capture, and things that go away. */
#include <stdlib.h>

#include <lcadvise/cuda.h>

#include "app.h"

static lca_problem whole_gpu(void)
{
    lca_problem problem = lca_stride(1 << 30);
    problem.flags = LCA_COOPERATIVE;
    return problem;
}

static void assert_sized_for(fake_kernel *kernel, fake_stream *stream, uint32_t sms)
{
    lca_launch l;
    ASSERT_OK(lca_advise_stream(kernel, whole_gpu(), stream, &l));
    ck_assert_uint_eq(l.sm_count, sms);
    ck_assert_uint_eq(l.resident_blocks, sms * l.blocks_per_sm);
    ck_assert_uint_le(l.grid.x, l.resident_blocks);
    ASSERT_RUNS(kernel, &l);
}

START_TEST(each_gpu_gets_its_own_advice_and_opt_in)
{
    fake_kernel *kernel = plain_kernel();
    lca_problem problem = lca_each(1 << 20);
    problem.dynamic_smem = 60000;
    for (int i = 0; i < 4; i++) {
        cudaSetDevice(i % 2);
        assert_sized_for(kernel, NULL, i % 2 ? 40 : 132);
        lca_launch l;
        ASSERT_OK(advise_launch(kernel, problem, &l));
        ASSERT_RUNS(kernel, &l);
    }
}
END_TEST

START_TEST(a_green_context_has_its_own_sms)
{
    fake_kernel *kernel = plain_kernel();
    fake_context green = {.green_sms = 40};
    fake_stream stream = {.context = fake_open(&green)};
    assert_sized_for(kernel, NULL, 132);
    assert_sized_for(kernel, &stream, 40);
    ck_assert_ptr_eq(fake_current, &fake.primary[0]);
    assert_sized_for(kernel, NULL, 132);

    lca_problem clustered = whole_gpu();
    clustered.cluster = 4;
    lca_launch l;
    ASSERT_OK(lca_advise_stream(kernel, clustered, &stream, &l));
    ASSERT_RUNS(kernel, &l);
    clustered.dynamic_smem = 1 << 20;
    ck_assert_int_eq(lca_advise_stream(kernel, clustered, &stream, &l), LCA_ERR_LAUNCH);
    ck_assert_ptr_eq(fake_current, &fake.primary[0]);

    /* Another at the same address, and this time current. */
    green = (fake_context){.green_sms = 16};
    fake_current = fake_open(&green);
    assert_sized_for(kernel, NULL, 16);
    ck_assert_int_eq(fake.sanitizer_reports, 0);
}
END_TEST

START_TEST(a_green_context_may_be_current_on_another_thread)
{
    fake.driver_version = 12060; /* It also refuses cuStreamGetCtx() the stream. */
    fake_kernel *kernel = plain_kernel();
    fake_context green = {.green_sms = 40, .threads = 1};
    fake_stream stream = {.context = fake_open(&green)};
    assert_sized_for(kernel, &stream, 40);
    ck_assert_ptr_null(fake_current);
    lca_launch l = {0};
    for (int i = 0; i < 100 && l.basis != LCA_FROM_TUNING; i++) {
        ASSERT_OK(lca_tune_begin(kernel, lca_each(1 << 20), &stream, &l));
        ASSERT_RUNS(kernel, &l);
        ASSERT_OK(lca_tune_end(&l));
    }
    ck_assert(l.basis == LCA_FROM_TUNING && l.sm_count == 40);
    assert_sized_for(kernel, NULL, 132);
}
END_TEST

START_TEST(mig_and_mps_give_part_of_a_gpu)
{
    fake_kernel *kernel = plain_kernel();
    fake_configure("mig");
    assert_sized_for(kernel, NULL, 16);
    fake_configure("mps");
    cudaDeviceReset();
    assert_sized_for(kernel, NULL, 26);
    fake_context capped = {.affinity_sms = 10};
    fake_current = fake_open(&capped);
    assert_sized_for(kernel, NULL, 10);
}
END_TEST

START_TEST(a_dead_stream_is_an_error)
{
    fake_stream stream = {0};
    lca_launch l;
    ASSERT_FAILS(lca_advise_stream(plain_kernel(), lca_each(1), &stream, &l), LCA_ERR_CUDA,
                 "stream");
}
END_TEST

START_TEST(capture_is_left_whole)
{
    fake_kernel *kernel = plain_kernel();
    cudaSetDevice(0);
    fake_stream stream = {.context = fake_current, .capturing = true};
    fake.capture = &stream;
    lca_problem problem = lca_each(1 << 20);
    problem.cluster = 2;
    problem.dynamic_smem = 70000;
    lca_launch l;
    ASSERT_OK(lca_advise_stream(kernel, problem, &stream, &l));
    ASSERT_RUNS(kernel, &l);
    lca_cache_drop();
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ck_assert_int_eq(fake.broken_captures, 0);
}
END_TEST

static void assert_follows_a_reset(void)
{
    fake_kernel *kernel = plain_kernel();
    lca_problem problem = lca_each(1 << 20);
    problem.dynamic_smem = 100000;
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, problem, &l));
    cudaDeviceReset();
    KERNEL(kernel, .name = "other", .regs = 32, .max_threads = 64);
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ASSERT_RUNS(kernel, &l);
}

START_TEST(a_reset_loses_no_opt_in)
{
    assert_follows_a_reset();
}
END_TEST

START_TEST(an_old_driver_will_do)
{
    fake.driver_version = 11030;
    assert_follows_a_reset();
    assert_sized_for(plain_kernel(), NULL, 132);
}
END_TEST

START_TEST(too_old_a_driver_is_named)
{
    fake.driver_version = 11000;
    lca_launch l;
    ASSERT_FAILS(advise_launch(plain_kernel(), lca_each(1), &l), LCA_ERR_CUDA, "driver is older");
}
END_TEST

START_TEST(a_library_that_is_reloaded_starts_afresh)
{
    fake_kernel *kernel = plain_kernel();
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, lca_each(1 << 26), &l));
    ck_assert_uint_gt(l.block.x, 64);
    KERNEL(kernel, .name = "plain", .regs = 32, .max_threads = 64);
    lca_runtime_api_()->stamp = 0; /* As the loader leaves it. */
    ASSERT_OK(advise_launch(kernel, lca_each(1 << 26), &l));
    ASSERT_RUNS(kernel, &l);
}
END_TEST

START_TEST(a_kernel_outside_the_caller_is_checked_every_time)
{
    fake_kernel *kernel = malloc(sizeof *kernel);
    for (int most = 1024; most >= 32; most /= 2) {
        KERNEL(kernel, .name = "plug-in", .regs = 32, .max_threads = most);
        lca_launch l;
        ASSERT_OK(advise_launch(kernel, lca_each(1 << 26), &l));
        ASSERT_RUNS(kernel, &l);
    }
    free(kernel);
}
END_TEST

RUN_TESTS("contexts", each_gpu_gets_its_own_advice_and_opt_in, a_green_context_has_its_own_sms,
          a_green_context_may_be_current_on_another_thread, mig_and_mps_give_part_of_a_gpu,
          a_dead_stream_is_an_error, capture_is_left_whole, a_reset_loses_no_opt_in,
          an_old_driver_will_do, too_old_a_driver_is_named,
          a_library_that_is_reloaded_starts_afresh,
          a_kernel_outside_the_caller_is_checked_every_time)
