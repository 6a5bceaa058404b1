/* Traits that are set by hand or read through the hook, and what is allocated. */
#include <lcadvise/cuda.h>

#include "app.h"
#include "failing_alloc.h"
#include "runtime/hooks.h"

static int reads;
static lca_status read_status;

static lca_status reader(const lca_kernel_origin *origin, lca_code *code)
{
    reads++;
    ck_assert_str_eq(origin->name, ((const fake_kernel *)origin->stub)->name);
    ck_assert_uint_eq(origin->ptx_cc, 75);
    code->traits = traits_with_block(160);
    return read_status;
}

static lca_launch advised(fake_kernel *kernel, uint64_t n)
{
    lca_launch l;
    ASSERT_OK(advise_launch(kernel, lca_each(n), &l));
    return l;
}

START_TEST(traits_are_copied_and_hold_until_forgotten)
{
    fake_kernel *kernel = plain_kernel();
    lca_launch before = advised(kernel, 96000);
    lca_traits traits = traits_with_block(96);
    traits.tile[0] = 960;
    ASSERT_OK(lca_set_traits(kernel, &traits));
    memset(&traits, 0xff, sizeof traits);
    for (int i = 0; i < 4; i++) {
        lca_launch l = advised(kernel, 96000);
        ck_assert(l.block.x == 96 && l.grid.x == 100 && l.basis == LCA_FROM_CODE);
        if (i == 1)
            lca_cache_drop();
        if (i == 2)
            cudaSetDevice(1);
    }
    cudaSetDevice(0);
    ASSERT_OK(lca_set_traits(kernel, NULL));
    lca_launch after = advised(kernel, 96000);
    ck_assert_mem_eq(&before, &after, sizeof after);
}
END_TEST

START_TEST(bad_traits_leave_the_old_ones)
{
    fake_kernel *kernel = plain_kernel();
    lca_traits traits = traits_with_block(96);
    ASSERT_OK(lca_set_traits(kernel, &traits));
    traits.region_count = 1000;
    ASSERT_FAILS(lca_set_traits(kernel, &traits), LCA_ERR_ARGUMENT, "region_count");
    ASSERT_FAILS(lca_set_traits(NULL, &traits), LCA_ERR_ARGUMENT, "kernel is NULL");
    ck_assert_uint_eq(advised(kernel, 1000).block.x, 96);
}
END_TEST

START_TEST(no_number_of_kernels_pushes_traits_out)
{
    static fake_kernel kernels[5000];
    for (uint32_t i = 0; i < 5000; i++) {
        lca_traits traits = traits_with_block(1 + i % 1000);
        ASSERT_OK(lca_set_traits(KERNEL(&kernels[i], .name = "k", .regs = 32), &traits));
    }
    for (uint32_t i = 0; i < 10000; i++)
        ck_assert_uint_eq(advised(&kernels[i % 5000], 1000).block.x, 1 + i % 1000);
}
END_TEST

START_TEST(code_is_read_once_for_each_kernel)
{
    fake_kernel *kernel = plain_kernel();
    ck_assert_uint_eq(advised(kernel, 1).basis, LCA_FROM_SIZES);
    lca_use_code_reader(reader);
    for (uint64_t n = 1; n < 1000000; n *= 3) {
        cudaSetDevice(n % 5 == 1);
        lca_launch l = advised(kernel, n);
        ck_assert(l.block.x == 160 && l.basis == LCA_FROM_CODE);
    }
    ck_assert_int_eq(reads, FAKE_GPUS); /* Each runs other machine code. */
    lca_traits traits = traits_with_block(96);
    ASSERT_OK(lca_set_traits(kernel, &traits));
    ck_assert_uint_eq(advised(kernel, 1).block.x, 96);
}
END_TEST

START_TEST(code_that_cannot_be_read_leaves_sizes)
{
    fake_kernel *kernel = plain_kernel();
    lca_use_code_reader(reader);
    read_status = LCA_ERR_MEMORY;
    lca_launch l;
    ck_assert_int_eq(advise_launch(kernel, lca_each(1), &l), LCA_ERR_MEMORY);
    read_status = LCA_ERR_NOT_FOUND;
    ck_assert_uint_eq(advised(kernel, 1).basis, LCA_FROM_SIZES);
    ck_assert_uint_eq(advised(kernel, 99999).basis, LCA_FROM_SIZES);
    ck_assert_int_eq(reads, 2);
}
END_TEST

static bool has_note(const lca_advice *advice, const char *code)
{
    for (size_t i = 0; i < advice->note_count; i++)
        if (strcmp(advice->notes[i]->code, code) == 0)
            return true;
    return false;
}

START_TEST(an_explanation_carries_the_warnings)
{
    fake_kernel *kernel = plain_kernel();
    lca_advice *advice = NULL;
    ASSERT_OK(lca_explain(kernel, lca_each(3000000000), NULL, &advice));
    ck_assert(has_note(advice, "index_overflow") && has_note(advice, "sizes_only"));
    ck_assert_uint_eq(advice->choices[0]->block[0], advised(kernel, 3000000000).block.x);
    lca_advice_free(advice);

    lca_traits traits = LCA_TRAITS_INIT;
    traits.mapping = LCA_MAPPING_EACH;
    ASSERT_OK(lca_set_traits(kernel, &traits));
    ASSERT_OK(lca_explain(kernel, lca_stride(1000), NULL, &advice));
    ASSERT_OK(lca_set_traits(kernel, NULL));
    ck_assert(has_note(advice, "mapping_mismatch"));
    ck_assert_uint_eq(advice->kernel->traits->mapping, LCA_MAPPING_EACH);
    ck_assert_str_eq(advice->kernel->name, "plain");
    lca_advice_free(advice);
    ck_assert_int_eq(lca_explain(NULL, lca_each(1), NULL, &advice), LCA_ERR_ARGUMENT);
    ck_assert_ptr_null(advice);
}
END_TEST

static lca_status set_and_forget(void *kernel)
{
    lca_traits traits = traits_with_block(96);
    lca_status status = lca_set_traits(kernel, &traits);
    if (status == LCA_OK)
        status = lca_set_traits(kernel, &traits);
    lca_set_traits(kernel, NULL);
    return status;
}

START_TEST(setting_traits_survives_each_failed_allocation)
{
    ASSERT_OK(fail_each_allocation(set_and_forget, plain_kernel()));
}
END_TEST

static lca_status advise_and_tune(void *kernel)
{
    uint64_t seed = 4;
    lca_status status = LCA_OK;
    for (int i = 0; i < 1000 && status == LCA_OK; i++) {
        lca_launch l;
        status = i % 2 ? advise_launch(kernel, random_problem(&seed), &l)
                       : lca_tune_begin(kernel, lca_each(5000), NULL, &l);
        lca_tune_end(&l);
    }
    return status;
}

START_TEST(only_a_kernels_first_call_allocates)
{
    advised(plain_kernel(), 1);
    ASSERT_OK(run_failing(advise_and_tune, &stubs[0], 0));
    ck_assert_uint_eq(allocations.calls, 0);
}
END_TEST

RUN_TESTS("traits in an app", traits_are_copied_and_hold_until_forgotten,
          bad_traits_leave_the_old_ones, an_explanation_carries_the_warnings,
          no_number_of_kernels_pushes_traits_out, code_is_read_once_for_each_kernel,
          code_that_cannot_be_read_leaves_sizes, setting_traits_survives_each_failed_allocation,
          only_a_kernels_first_call_allocates)
