/* Advice with traits that are set by hand. */
#include "fixtures.h"

static lca_kernel kernel_with(const lca_traits *traits)
{
    lca_kernel kernel = kernel_of(24, 0);
    kernel.traits = traits;
    return kernel;
}

START_TEST(a_block_written_into_the_code_is_kept)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.required_block[0] = traits.required_block[1] = 12;
    const lca_advice *advice = ask(gpu("h100"), kernel_with(&traits), lca_each2(1000, 50));
    ck_assert_uint_eq(advice->choice_count, 1);
    ck_assert(advice->choices[0]->block[0] == 12 && advice->choices[0]->block[1] == 12);
    ck_assert(advice->choices[0]->grid[0] == 84 && advice->choices[0]->grid[1] == 5);
    ck_assert(has_note(advice, "code_constraint"));
    advice = ask(gpu("h100"), kernel_with(&traits), with_block(lca_each2(1000, 50), 16, 16));
    ck_assert_str_eq(error_code(advice), "breaks_code");
}
END_TEST

START_TEST(a_tile_larger_than_the_block_sets_the_grid)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.required_block[0] = traits.tile[1] = 32;
    traits.required_block[1] = 8;
    const lca_choice *choice = advised(gpu("h100"), kernel_with(&traits), lca_each2(1024, 1024));
    ck_assert(choice->grid[0] == 32 && choice->grid[1] == 32);
    ck_assert_uint_eq(choice->idle_threads, 0);
}
END_TEST

START_TEST(every_alternative_keeps_to_the_code)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.flags = LCA_TRAITS_POW2;
    traits.min_block_threads = 64;
    traits.max_block_threads = 300;
    const lca_advice *advice = ask(gpu("h100"), kernel_with(&traits), lca_each(100000));
    ck_assert_uint_eq(advice->choice_count, 3);
    for (size_t i = 0; i < 3; i++) {
        uint32_t threads = threads_of(advice->choices[i]);
        ck_assert(threads == 64 || threads == 128 || threads == 256);
    }
    advice = ask(gpu("h100"), kernel_with(&traits), with_block(lca_each(100000), 96, 1));
    ck_assert(has_note(advice, "breaks_code"));
    traits.min_block[0] = traits.min_block[1] = 9;
    advice = ask(gpu("h100"), kernel_with(&traits), lca_each2(4000, 4000));
    ck_assert_uint_eq(advice->choice_count, 1);
    ck_assert(advice->choices[0]->block[0] == 16 && advice->choices[0]->block[1] == 16);
}
END_TEST

START_TEST(the_mapping_is_inferred_or_checked)
{
    lca_traits traits = LCA_TRAITS_INIT;
    lca_problem problem = lca_each2(1000, 77);
    traits.mapping = LCA_MAPPING_ROWS;
    traits.dims = 2;
    ck_assert(has_note(ask(gpu("t4"), kernel_with(&traits), problem), "mapping_mismatch"));
    problem.mapping = LCA_MAPPING_AUTO;
    ck_assert_uint_eq(advised(gpu("t4"), kernel_with(&traits), problem)->grid[0], 77);
    traits.mapping = LCA_MAPPING_EACH;
    ck_assert(has_note(ask(gpu("t4"), kernel_with(&traits), lca_each(77)), "dims_mismatch"));
}
END_TEST

START_TEST(code_that_indexes_along_x_gets_a_flat_launch)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.mapping = LCA_MAPPING_EACH;
    traits.dims = 1;
    const lca_advice *advice = ask(gpu("t4"), kernel_with(&traits), lca_each2(1000, 77));
    ck_assert(has_note(advice, "dims_mismatch"));
    for (size_t i = 0; i < advice->choice_count; i++) {
        const lca_choice *choice = advice->choices[i];
        ck_assert(choice->block[1] == 1 && choice->grid[1] == 1);
        ck_assert_uint_eq(choice->grid[0], (77000 + choice->block[0] - 1) / choice->block[0]);
    }
    lca_problem shaped = with_block(lca_each2(1000, 77), 16, 16);
    ck_assert_uint_eq(advised(gpu("t4"), kernel_with(&traits), shaped)->grid[1], 5);
}
END_TEST

START_TEST(no_threads_are_stacked_along_an_axis_of_one_element)
{
    const lca_advice *advice = ask(gpu("a100"), kernel_of(32, 0), lca_each2(1000, 1));
    for (size_t i = 0; i < advice->choice_count; i++)
        ck_assert_uint_eq(advice->choices[i]->block[1], 1);
    advice = ask(gpu("a100"), kernel_of(32, 0), with_block(lca_each(1000), 16, 16));
    ck_assert_uint_eq(advice->choices[1]->block[1], 1);
}
END_TEST

START_TEST(unsound_traits_are_refused)
{
    lca_device device = gpu("t4");
    lca_traits traits = LCA_TRAITS_INIT;
    lca_kernel kernel = kernel_with(&traits);
    lca_advice *advice;
    traits.access_count = 1;
    traits.accesses[0].region = 3;
    ck_assert_int_eq(lca_advise(&device, &kernel, NULL, 1, &advice), LCA_ERR_ARGUMENT);
    ASSERT_CONTAINS(lca_error(), "access 0");
}
END_TEST

static lca_traits copy_between(int32_t store_x, int32_t store_y)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.access_count = 2;
    traits.accesses[0] =
        (lca_access){.kind = LCA_LOAD, .width = 4, .stride = {4, LCA_STRIDE_PARAMETER}};
    traits.accesses[1] = (lca_access){.kind = LCA_STORE, .width = 4, .stride = {store_x, store_y}};
    return traits;
}

START_TEST(warps_lie_the_way_that_memory_does)
{
    lca_traits traits = copy_between(4, LCA_STRIDE_PARAMETER);
    ck_assert_uint_ge(advised(gpu("h100"), kernel_with(&traits), lca_each2(4096, 4096))->block[0],
                      32);
    traits = copy_between(LCA_STRIDE_PARAMETER, 4);
    const lca_advice *advice = ask(gpu("h100"), kernel_with(&traits), lca_each2(4096, 4096));
    ck_assert_uint_le(advice->choices[0]->block[0], 8);
    ASSERT_CONTAINS(advice->reason, "stores are strided along x, so warps lie along y");
}
END_TEST

START_TEST(a_merge_per_block_asks_for_few_large_blocks)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.region_count = traits.access_count = 2;
    traits.regions[0] = (lca_region){.instructions = 10, .memory_waits = 1};
    traits.regions[1] = (lca_region){.scope = LCA_PER_BLOCK, .count = 2048, .instructions = 10};
    traits.accesses[0] = (lca_access){.kind = LCA_LOAD, .width = 4, .stride = {4}};
    traits.accesses[1] = (lca_access){.kind = LCA_ATOMIC, .region = 1, .width = 4, .stride = {4}};
    const lca_advice *advice = ask(gpu("a100"), kernel_with(&traits), lca_stride(2000000));
    ck_assert_uint_le(advice->choices[0]->grid[0], 2 * 108);
    ASSERT_CONTAINS(advice->reason, "atomics");
}
END_TEST

START_TEST(a_small_heavy_problem_reaches_many_sms)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.region_count = 1;
    traits.regions[0] = (lca_region){.count = 1000, .instructions = 50, .fp64 = 40};
    ck_assert_uint_le(advised(gpu("a100"), kernel_with(&traits), lca_each(4000))->block[0], 128);
}
END_TEST

static float wild_amount(uint64_t *seed)
{
    static const float amounts[] = {0, 1e-30F, 0.25F, 1, 7, 1e6F, 1e30F};
    return amounts[random_below(seed, 7)];
}

static int32_t wild_stride(uint64_t *seed)
{
    static const int32_t strides[] = {
        0, 1, -4, 128, INT32_MAX - 1, INT32_MIN + 1, LCA_STRIDE_PARAMETER, LCA_STRIDE_UNKNOWN};
    return strides[random_below(seed, 8)];
}

static void make_wild(lca_traits *traits, uint64_t *seed)
{
    traits->region_count = 1 + random_below(seed, LCA_MAX_REGIONS);
    traits->access_count = random_below(seed, LCA_MAX_ACCESSES + 1);
    traits->halo = random_below(seed, 2) ? 0 : UINT32_MAX >> random_below(seed, 32);
    for (lca_region *r = traits->regions; r < traits->regions + traits->region_count; r++) {
        r->scope = random_below(seed, LCA_PER_TILE_CELL + 1);
        r->trips[0] = random_below(seed, LCA_TRIPS_DATA + 1);
        r->trips[1] = random_below(seed, LCA_TRIPS_DATA + 1);
        r->count = wild_amount(seed);
        r->instructions = r->fp64 = wild_amount(seed);
        r->memory_waits = r->shuffles = wild_amount(seed);
    }
    for (lca_access *a = traits->accesses; a < traits->accesses + traits->access_count; a++) {
        a->kind = random_below(seed, LCA_FLOAT_ATOMIC + 1);
        a->region = random_below(seed, traits->region_count);
        a->width = a->reach[random_below(seed, 3)] = UINT32_MAX >> random_below(seed, 32);
        a->count = wild_amount(seed);
        a->loop_stride = wild_stride(seed);
        a->block_stride = wild_stride(seed);
        for (int axis = 0; axis < 3; axis++)
            a->stride[axis] = wild_stride(seed);
    }
}

START_TEST(any_sound_traits_give_finite_estimates)
{
    const lca_problem problems[] = {lca_each(1), lca_each2(100000, 7), lca_each3(9, 900, 90),
                                    lca_stride(UINT64_MAX), lca_rows(1ULL << 50, 3)};
    uint64_t seed = 4;
    for (int i = 0; i < 500; i++) {
        lca_traits traits = LCA_TRAITS_INIT;
        make_wild(&traits, &seed);
        const lca_advice *advice = ask(gpu("l4"), kernel_with(&traits), problems[i % 5]);
        ck_assert_uint_eq(advice->choice_count, 8);
        ck_assert_double_eq(advice->choices[0]->relative_speed, 1);
        ck_assert_double_gt(advice->choices[7]->relative_speed, 0);
    }
}
END_TEST

RUN_TESTS("traits", warps_lie_the_way_that_memory_does, a_merge_per_block_asks_for_few_large_blocks,
          a_small_heavy_problem_reaches_many_sms, any_sound_traits_give_finite_estimates,
          a_block_written_into_the_code_is_kept, a_tile_larger_than_the_block_sets_the_grid,
          every_alternative_keeps_to_the_code, the_mapping_is_inferred_or_checked,
          code_that_indexes_along_x_gets_a_flat_launch,
          no_threads_are_stacked_along_an_axis_of_one_element, unsound_traits_are_refused)
