/* <lcadvise/driver.h>, in a program that has no runtime to link. */
#include <lcadvise/driver.h>

#include "app.h"

enum { MAX_DYNAMIC_SMEM = 8 };

static void use_gpu(int gpu)
{
    fake_current = fake_open(&fake.primary[gpu]);
}

START_TEST(takes_a_function_or_a_kernel)
{
    use_gpu(0);
    fake_kernel *kernel = plain_kernel();
    uint64_t seed = 3;
    for (int i = 0; i < 300; i++) {
        lca_problem problem = random_problem(&seed);
        lca_launch by_function;
        lca_launch by_kernel;
        ASSERT_OK(lca_driver_advise(&kernel->on[0], problem, NULL, &by_function));
        ASSERT_OK(lca_driver_advise(&kernel->handle, problem, NULL, &by_kernel));
        ck_assert_mem_eq(&by_function, &by_kernel, sizeof by_kernel);
        ASSERT_RUNS(kernel, &by_kernel);
        ck_assert(covers(&by_kernel, &problem));
    }
}
END_TEST

START_TEST(needs_a_context)
{
    lca_launch l;
    ASSERT_FAILS(lca_driver_advise(&plain_kernel()->on[0], lca_each(1), NULL, &l), LCA_ERR_CUDA,
                 "make a context current");
}
END_TEST

START_TEST(a_kernel_runs_on_its_streams_gpu)
{
    use_gpu(0);
    fake_kernel *kernel = plain_kernel();
    fake_stream stream = {.context = fake_open(&fake.primary[1])};
    lca_problem problem = lca_each(1 << 20);
    problem.dynamic_smem = 60000;
    lca_launch l;
    ASSERT_OK(lca_driver_advise(&kernel->handle, problem, &stream, &l));
    ck_assert_uint_eq(l.sm_count, 40);
    ASSERT_RUNS(kernel, &l);
    /* The opt-in hides nothing that the app sets on the kernel afterwards. */
    cuKernelSetAttribute(MAX_DYNAMIC_SMEM, 65000, &kernel->handle, 1);
    ck_assert_int_eq(kernel->on[1].smem_limit, 65000);
}
END_TEST

START_TEST(a_reused_handle_gets_its_own_advice)
{
    use_gpu(0);
    const fake_kernel loads[] = {
        {.name = "a", .regs = 32},
        {.name = "a", .regs = 32}, /* Only the opt-in is gone. */
        {.name = "b", .regs = 32, .hidden_blocks = 2},
        {.name = "b", .regs = 32, .hidden_blocks = 1, .module = stubs},
        {.name = "b", .regs = 32, .module = stubs, .static_smem = 40000},
        {.name = "b", .regs = 200, .module = stubs, .static_smem = 40000},
        {.name = "b", .regs = 200, .module = stubs, .static_smem = 40000, .max_threads = 32},
        {.name = "c", .regs = 32},
        {.name = "c", .regs = 32, .cluster = {5, 1, 1}}};
    lca_problem problem = lca_stride(1 << 30);
    problem.flags = LCA_COOPERATIVE;
    problem.dynamic_smem = 50000;
    for (size_t i = 0; i < 2 * sizeof loads / sizeof loads[0]; i++) {
        fake_kernel *kernel = fake_load(&stubs[i % 2], loads[i / 2]);
        lca_launch l;
        ASSERT_OK(lca_driver_advise(i % 2 ? &kernel->handle : &kernel->on[0], problem, NULL, &l));
        ASSERT_RUNS(kernel, &l);
        ck_assert_uint_eq(l.cluster.x, kernel->cluster[0]);
    }
}
END_TEST

START_TEST(traits_do_not_pass_to_the_next_owner_of_a_handle)
{
    use_gpu(0);
    fake_function *function = &plain_kernel()->on[0];
    lca_traits traits = traits_with_block(96);
    ASSERT_OK(lca_driver_set_traits(function, &traits));
    lca_launch l;
    ASSERT_OK(lca_driver_advise(function, lca_each(1 << 24), NULL, &l));
    ck_assert_uint_eq(l.block.x, 96);
    KERNEL(&stubs[0], .name = "plain", .regs = 32, .module = stubs);
    ASSERT_OK(lca_driver_advise(function, lca_each(1 << 24), NULL, &l));
    ck_assert_uint_eq(l.basis, LCA_FROM_SIZES);

    function->kind = 0; /* Unloaded. */
    ASSERT_FAILS(lca_driver_advise(function, lca_each(1 << 24), NULL, &l), LCA_ERR_CUDA, "loaded");
    ASSERT_OK(lca_driver_set_traits(function, NULL));
}
END_TEST

START_TEST(tunes_and_starts_again_for_a_new_kernel)
{
    use_gpu(0);
    for (int load = 0; load < 2; load++) {
        fake_kernel *kernel = KERNEL(&stubs[0], .name = load ? "a" : "b", .regs = 32);
        lca_launch l;
        for (int i = 0; i < 100; i++) {
            ASSERT_OK(lca_driver_tune_begin(&kernel->on[0], lca_each(1 << 20), NULL, &l));
            ck_assert(i > 0 || l.basis == LCA_FROM_TRIAL);
            ASSERT_RUNS(kernel, &l);
            ASSERT_OK(lca_tune_end(&l));
        }
        ck_assert_uint_eq(l.basis, LCA_FROM_TUNING);
    }
}
END_TEST

START_TEST(fills_a_launch_config)
{
    use_gpu(0);
    fake_stream stream = {.context = fake_current};
    lca_problem problem = lca_each2(100, 100);
    problem.cluster = 2;
    problem.dynamic_smem = 64;
    problem.flags = LCA_COOPERATIVE;
    lca_launch l;
    ASSERT_OK(lca_driver_advise(&plain_kernel()->on[0], problem, &stream, &l));
    CUlaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES];
    CUlaunchConfig config = lca_driver_launch_config(&l, attributes);
    ck_assert_mem_eq(&config.gridDimX, &l.grid, sizeof l.grid);
    ck_assert_mem_eq(&config.blockDimX, &l.block, sizeof l.block);
    ck_assert(config.hStream == &stream && config.sharedMemBytes == 64 && config.numAttrs == 2);
    ck_assert(attributes[0].value.clusterDim.x == 2 && attributes[1].value.cooperative);
}
END_TEST

#define PTX_HEAD ".version 8.0\n.target sm_75\n.address_size 64\n"
/* A kernel that steps by a fixed block. */
#define PTX_KERNEL(name, block)                                                                    \
    ".visible .entry " name "(.param .u64 out) {\n .reg .b32 %r<4>; .reg .b64 %rd<4>;\n"           \
    " ld.param.u64 %rd1, [out]; mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.x;\n"                     \
    " mad.lo.s32 %r3, %r1, " block ", %r2; mul.wide.u32 %rd2, %r3, 4;\n"                           \
    " add.s64 %rd3, %rd1, %rd2; st.global.u32 [%rd3], %r3; ret; }\n"

static const char two_kernels[] = PTX_HEAD PTX_KERNEL("other", "96") PTX_KERNEL("plain", "192");

START_TEST(ptx_that_is_handed_over_is_read_until_forgotten)
{
    use_gpu(0);
    fake_function *function = &plain_kernel()->on[0];
    lca_launch l;
    ASSERT_OK(lca_driver_advise(function, lca_each(192000), NULL, &l));
    ck_assert(l.basis == LCA_FROM_SIZES && l.safety == LCA_SAFETY_UNREAD);
    ASSERT_OK(lca_driver_set_ptx(function, two_kernels, strlen(two_kernels)));

    const char *wrong = PTX_HEAD PTX_KERNEL("other", "96");
    ASSERT_FAILS(lca_driver_set_ptx(function, wrong, strlen(wrong)), LCA_ERR_NOT_FOUND, "plain");
    ck_assert_int_eq(lca_driver_set_ptx(function, two_kernels, 200), LCA_ERR_INPUT);
    ASSERT_OK(lca_driver_advise(function, lca_each(192000), NULL, &l));
    ck_assert(l.basis == LCA_FROM_CODE && l.safety == LCA_SAFETY_UNPROVED && l.block.x == 192);

    ASSERT_OK(lca_driver_set_ptx(function, NULL, 0));
    ASSERT_OK(lca_driver_advise(function, lca_each(192000), NULL, &l));
    ck_assert(l.basis == LCA_FROM_SIZES && l.safety == LCA_SAFETY_UNREAD);
}
END_TEST

START_TEST(an_old_driver_takes_ptx_with_one_kernel)
{
    fake.driver_version = 12020;
    use_gpu(0);
    fake_function *function = &plain_kernel()->on[0];
    ASSERT_FAILS(lca_driver_set_ptx(function, two_kernels, strlen(two_kernels)), LCA_ERR_NOT_FOUND,
                 "no other");
    const char *one = PTX_HEAD PTX_KERNEL("plain", "192");
    ASSERT_OK(lca_driver_set_ptx(function, one, strlen(one)));
    lca_launch l;
    ASSERT_OK(lca_driver_advise(function, lca_each(192000), NULL, &l));
    ck_assert_uint_eq(l.block.x, 192);
}
END_TEST

START_TEST(the_plain_functions_answer_as_their_twins)
{
    use_gpu(0);
    fake_function *function = &plain_kernel()->handle;
    fake_stream stream = {.context = fake_current};
    lca_problem problem = lca_each(192000);
    lca_launch twin;
    ASSERT_OK(lca_driver_advise(function, problem, &stream, &twin));
    lca_launch l = {0};
    ASSERT_FAILS(lca_function_advise(function, &problem, &stream, &l), LCA_ERR_ARGUMENT,
                 "struct_size");
    l.struct_size = sizeof l;
    ASSERT_OK(lca_function_advise(function, &problem, &stream, &l));
    ck_assert_mem_eq(&l, &twin, sizeof l);

    ASSERT_OK(lca_function_set_ptx(function, two_kernels, strlen(two_kernels)));
    ASSERT_OK(lca_function_tune_begin(function, &problem, &stream, &l));
    ASSERT_OK(lca_tune_end(&l));
    ck_assert_uint_eq(l.block.x, 192);
    lca_advice *advice = NULL;
    ASSERT_OK(lca_function_explain(function, &problem, &stream, &advice));
    ck_assert_uint_eq(advice->choices[0]->block[0], 192);
    lca_advice_free(advice);
}
END_TEST

RUN_TESTS("driver API", takes_a_function_or_a_kernel, needs_a_context,
          a_kernel_runs_on_its_streams_gpu, a_reused_handle_gets_its_own_advice,
          traits_do_not_pass_to_the_next_owner_of_a_handle, tunes_and_starts_again_for_a_new_kernel,
          fills_a_launch_config, ptx_that_is_handed_over_is_read_until_forgotten,
          an_old_driver_takes_ptx_with_one_kernel, the_plain_functions_answer_as_their_twins)
