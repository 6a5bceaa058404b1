/* advise_launch() on one GPU. */
#include <lcadvise/cuda.h>

#include "app.h"

START_TEST(agrees_with_the_core)
{
    fake_kernel *kernel = KERNEL(&stubs[0], .name = "k", .regs = 40, .static_smem = 2048);
    lca_device device = first_gpu();
    lca_kernel numbers = LCA_KERNEL_INIT;
    numbers.regs = 40;
    numbers.static_smem = 2048;
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        lca_problem problem = random_problem(&seed);
        lca_advice *advice = NULL;
        lca_launch l;
        ASSERT_OK(lca_advise(&device, &numbers, &problem, 1, &advice));
        ASSERT_OK(advise_launch(kernel, problem, &l));
        const lca_choice *choice = advice->choices[0];
        ck_assert_mem_eq(&l.block, choice->block, sizeof l.block);
        ck_assert_mem_eq(&l.grid, choice->grid, sizeof l.grid);
        ck_assert_uint_eq(l.dynamic_smem, choice->dynamic_smem);
        ck_assert_uint_eq(l.resident_blocks, choice->resident_blocks);
        ck_assert_uint_eq(l.basis, LCA_FROM_SIZES);
        ASSERT_RUNS(kernel, &l);
        lca_advice_free(advice);
    }
}
END_TEST

START_TEST(fills_a_launch_that_was_not_initialised)
{
    lca_launch l;
    memset(&l, 0xa5, sizeof l);
    ASSERT_OK(advise_launch(plain_kernel(), lca_each(1000), &l));
    ck_assert(!l.empty && !l.cooperative && !l.cluster.x && !l.dynamic_smem && !l.stream);
    ASSERT_OK(lca_tune_end(&l));
    ck_assert_int_eq(fake.events_recorded, 0);
}
END_TEST

START_TEST(an_empty_problem_is_no_error)
{
    fake_kernel *kernel = plain_kernel();
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, lca_each2(100, 0), &l));
    ck_assert(l.empty && volume(l.grid) == 0);
    ASSERT_OK(advise_launch(kernel, lca_each2(100, 1), &l));
    ck_assert(!l.empty);
    ASSERT_OK(lca_tune_begin(kernel, lca_stride(0), NULL, &l));
    ck_assert(l.empty);
    ASSERT_OK(lca_tune_end(&l));
}
END_TEST

START_TEST(no_size_fills_the_gpu)
{
    lca_launch l;
    ASSERT_OK(advise_launch(plain_kernel(), (lca_problem)LCA_PROBLEM_INIT, &l));
    ck_assert_uint_eq(l.grid.x, 132 * l.blocks_per_sm);
}
END_TEST

START_TEST(asks_cuda_once_for_each_block_size)
{
    fake_kernel *kernel = plain_kernel();
    bool seen[1025] = {false};
    int sizes = 0;
    for (uint64_t n = 1; n < 2000000000; n += n / 50 + 1) {
        lca_launch l;
        ASSERT_OK(advise_launch(kernel, lca_each(n), &l));
        ck_assert_uint_eq(l.grid.x, (n + l.block.x - 1) / l.block.x);
        sizes += !seen[l.block.x];
        seen[l.block.x] = true;
    }
    ck_assert_int_eq(fake.occupancy_calls, sizes);
}
END_TEST

START_TEST(dropping_the_cache_sees_a_new_carveout)
{
    fake_kernel *kernel = KERNEL(&stubs[0], .name = "k", .regs = 32, .static_smem = 16384);
    lca_problem problem = lca_each(1 << 24);
    problem.block[0] = 128;
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ck_assert_uint_eq(l.blocks_per_sm, 13);
    kernel->carveout = 10;
    kernel->hidden_blocks = 1; /* The fake has no carve-outs of its own. */
    lca_cache_drop();
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ck_assert_uint_eq(l.blocks_per_sm, 1);
}
END_TEST

START_TEST(opting_in_only_raises_the_limit)
{
    fake_kernel *kernel = plain_kernel();
    lca_problem problem = lca_each(1 << 20);
    const uint64_t asked[] = {1000, 49152, 100000, 60000, 200000};
    const int limits[] = {49152, 49152, 100000, 100000, 200000};
    lca_launch l;
    for (int i = 0; i < 5; i++) {
        problem.dynamic_smem = asked[i];
        ASSERT_OK(advise_launch(kernel, problem, &l));
        ck_assert_int_eq(kernel->on[0].smem_limit, limits[i]);
        ASSERT_RUNS(kernel, &l);
    }
    /* The app's own setting still works, and a cached launch makes up for it. */
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 10);
    ck_assert_int_eq(kernel->on[0].smem_limit, 10);
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ASSERT_RUNS(kernel, &l);
}
END_TEST

START_TEST(opts_in_past_a_setting_on_the_function)
{
    fake_kernel *kernel = plain_kernel();
    cuFuncSetAttribute(&kernel->on[0], cudaFuncAttributeMaxDynamicSharedMemorySize, 50000);
    lca_problem problem = lca_each(1 << 20);
    problem.dynamic_smem = 90000;
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ASSERT_RUNS(kernel, &l);
}
END_TEST

static int give_no_handle(void **handle, const void *kernel)
{
    (void)kernel;
    *handle = NULL;
    return 0;
}

START_TEST(opts_in_with_a_runtime_from_before_13)
{
    lca_runtime_api_()->get_handle = give_no_handle;
    fake_kernel *kernel = plain_kernel();
    lca_problem problem = lca_each(1 << 20);
    problem.dynamic_smem = 90000;
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ASSERT_RUNS(kernel, &l);
}
END_TEST

static size_t bytes_per_thread(const uint32_t block[3], void *context)
{
    return block[0] * *(size_t *)context;
}

START_TEST(a_callback_may_change_its_answer)
{
    fake_kernel *kernel = plain_kernel();
    size_t bytes = 0;
    lca_problem problem = lca_each(1 << 20);
    problem.smem_callback = bytes_per_thread;
    problem.smem_context = &bytes;
    for (int i = 0; i < 400; i++) {
        bytes = (size_t)4 << i % 4 * 3;
        lca_launch l;
        ASSERT_OK(i < 8 ? advise_launch(kernel, problem, &l)
                        : lca_tune_begin(kernel, problem, NULL, &l));
        ck_assert_uint_eq(l.dynamic_smem, l.block.x * bytes);
        ASSERT_RUNS(kernel, &l);
        ASSERT_OK(lca_tune_end(&l));
        ck_assert(i < 396 || l.basis == LCA_FROM_TUNING);
    }
}
END_TEST

START_TEST(leaves_a_pending_error_pending)
{
    fake_kernel *kernel = KERNEL(&stubs[0], .name = "k", .regs = 32, .hidden_threads = 64);
    lca_problem problem = lca_each(1 << 20);
    problem.dynamic_smem = 100000;
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ck_assert_int_eq(cudaGetLastError(), 0);
    cudaSetDevice(99);
    problem.dynamic_smem++;
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ck_assert_int_eq(cudaGetLastError(), FAKE_INVALID_VALUE);
}
END_TEST

START_TEST(cuda_has_the_last_word)
{
    fake_configure("future");
    uint64_t seed = 2;
    for (int i = 0; i < 500; i++) {
        fake_kernel *kernel = KERNEL(&stubs[0], .name = "k", .regs = 16 + i % 200,
                                     .hidden_blocks = i % 4, .hidden_threads = 32 * (i % 7));
        lca_cache_drop();
        lca_problem problem = random_problem(&seed);
        lca_launch l;
        ASSERT_OK(advise_launch(kernel, problem, &l));
        ASSERT_RUNS(kernel, &l);
        ck_assert(covers(&l, &problem));
    }
}
END_TEST

START_TEST(a_newer_gpu_gives_all_its_shared_memory)
{
    fake_configure("future");
    fake_kernel *kernel = plain_kernel();
    lca_problem problem = lca_each(1 << 20);
    problem.dynamic_smem = 333824;
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ASSERT_RUNS(kernel, &l);
}
END_TEST

START_TEST(a_refusal_names_the_limit)
{
    fake_kernel *heavy = KERNEL(&stubs[0], .name = "heavy", .regs = 162, .hidden_threads = 128);
    fake_kernel *bounded = KERNEL(&stubs[1], .name = "bounded", .regs = 32, .max_threads = 256);
    lca_problem problem = lca_each(1 << 20);
    problem.block[0] = 512;
    lca_launch l;
    ASSERT_FAILS(advise_launch(heavy, problem, &l), LCA_ERR_LAUNCH, "registers");
    ck_assert(volume(l.grid) == 0 && volume(l.block) == 0 && !l.empty);
    ASSERT_FAILS(advise_launch(bounded, problem, &l), LCA_ERR_LAUNCH, "launch_bounds");
    problem.block[0] = 256;
    ASSERT_FAILS(advise_launch(heavy, problem, &l), LCA_ERR_LAUNCH, "CUDA finds no room");
    problem.dynamic_smem = 300000;
    ASSERT_FAILS(advise_launch(bounded, problem, &l), LCA_ERR_LAUNCH, "232448");
}
END_TEST

START_TEST(says_what_is_wrong_with_the_machine)
{
    fake_kernel *kernel = plain_kernel();
    lca_launch l;
    fake.start_error = FAKE_NO_DRIVER;
    ASSERT_FAILS(advise_launch(kernel, lca_each(1), &l), LCA_ERR_CUDA, "no NVIDIA driver");
    fake.start_error = FAKE_NO_DEVICE;
    ASSERT_FAILS(lca_tune_begin(kernel, lca_each(1), NULL, &l), LCA_ERR_CUDA, "no GPU");
    ASSERT_OK(lca_tune_end(&l));
    fake.start_error = 0;
    fake.occupancy_error = 700;
    ASSERT_FAILS(advise_launch(kernel, lca_each(1), &l), LCA_ERR_CUDA, "CUDA error 700");
    fake.occupancy_error = 0;
    ASSERT_OK(advise_launch(kernel, lca_each(1), &l));
}
END_TEST

START_TEST(says_what_is_wrong_with_the_call)
{
    fake_kernel *kernel = plain_kernel();
    lca_launch l;
    ASSERT_FAILS(advise_launch(NULL, lca_each(1), &l), LCA_ERR_ARGUMENT, "kernel is NULL");
    ASSERT_FAILS(advise_launch(kernel, lca_each(1), NULL), LCA_ERR_ARGUMENT, "lca_launch is NULL");
    ASSERT_FAILS(lca_tune_end(NULL), LCA_ERR_ARGUMENT, "lca_launch is NULL");
    ASSERT_FAILS(advise_launch(kernel, (lca_problem){0}, &l), LCA_ERR_ARGUMENT, "struct_size");
    ASSERT_FAILS(advise_launch(&stubs[1], lca_each(1), &l), LCA_ERR_CUDA, "__global__");
    ASSERT_FAILS(advise_launch(kernel, lca_each((uint64_t)-1), &l), LCA_ERR_LAUNCH, "grid");
    lca_problem problem = lca_each(1);
    problem.dims = 9;
    ASSERT_FAILS(advise_launch(kernel, problem, &l), LCA_ERR_ARGUMENT, "dims");
}
END_TEST

START_TEST(a_cooperative_grid_is_what_cuda_can_hold)
{
    fake_kernel *kernel = KERNEL(&stubs[0], .name = "k", .regs = 32, .hidden_blocks = 1);
    lca_problem problem = lca_each(132 * 512);
    problem.flags = LCA_COOPERATIVE;
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, problem, &l));
    ASSERT_RUNS(kernel, &l);
    ck_assert(l.cooperative && covers(&l, &problem));
    problem.block[0] = 256;
    ASSERT_FAILS(advise_launch(kernel, problem, &l), LCA_ERR_LAUNCH, "132");
    fake.gpus[0].no_cooperative = 1;
    lca_cache_drop();
    ASSERT_FAILS(advise_launch(kernel, problem, &l), LCA_ERR_LAUNCH, "cannot make cooperative");
}
END_TEST

START_TEST(clusters_are_counted_by_cuda)
{
    fake_kernel *kernel = plain_kernel();
    lca_problem problem = lca_stride(1 << 28);
    problem.flags = LCA_COOPERATIVE | LCA_NONPORTABLE_CLUSTER;
    lca_launch l;
    for (problem.cluster = 2; problem.cluster <= 16; problem.cluster++) {
        ASSERT_OK(advise_launch(kernel, problem, &l));
        ASSERT_RUNS(kernel, &l);
        ck_assert_int_eq(kernel->on[0].nonportable, problem.cluster > 8);
        l.grid.x = l.resident_blocks + problem.cluster;
        ck_assert_int_eq(run(kernel, &l, 1), FAKE_TOO_LARGE);
    }
    cudaLaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES];
    cudaLaunchConfig_t config = lca_launch_config(&l, attributes);
    ck_assert(config.numAttrs == 2 && config.attrs == attributes && config.gridDim.x == l.grid.x);
    ck_assert_uint_eq(attributes[0].val.clusterDim.x, 16);
    ck_assert_int_eq(attributes[1].id, cudaLaunchAttributeCooperative);
}
END_TEST

START_TEST(clusters_keep_to_the_kernel)
{
    fake_kernel *fixed = KERNEL(&stubs[0], .name = "fixed", .regs = 32, .cluster = {2, 2, 1});
    fake_kernel *open =
        KERNEL(&stubs[1], .name = "open", .regs = 32, .needs_cluster = 1, .hidden_cluster = 2);
    lca_problem problem = lca_each2(1001, 999);
    lca_launch l;
    ASSERT_OK(advise_launch(fixed, problem, &l));
    ck_assert(l.cluster.x == 2 && l.cluster.y == 2);
    ASSERT_RUNS(fixed, &l);
    ASSERT_FAILS(advise_launch(open, problem, &l), LCA_ERR_LAUNCH, "set the problem's cluster");
    problem.cluster = 4;
    ASSERT_FAILS(advise_launch(open, problem, &l), LCA_ERR_LAUNCH, "smaller cluster");
    problem.cluster = 1;
    ASSERT_OK(advise_launch(open, problem, &l));
    ASSERT_RUNS(open, &l);
}
END_TEST

RUN_TESTS("advice in an app", agrees_with_the_core, fills_a_launch_that_was_not_initialised,
          an_empty_problem_is_no_error, no_size_fills_the_gpu, asks_cuda_once_for_each_block_size,
          dropping_the_cache_sees_a_new_carveout, opting_in_only_raises_the_limit,
          opts_in_past_a_setting_on_the_function, opts_in_with_a_runtime_from_before_13,
          a_callback_may_change_its_answer, leaves_a_pending_error_pending, cuda_has_the_last_word,
          a_newer_gpu_gives_all_its_shared_memory, a_refusal_names_the_limit,
          says_what_is_wrong_with_the_machine, says_what_is_wrong_with_the_call,
          a_cooperative_grid_is_what_cuda_can_hold, clusters_are_counted_by_cuda,
          clusters_keep_to_the_kernel)
