#include "fixtures.h"

static const lca_step *step_of(const lca_advice *advice, const char *code)
{
    for (size_t i = 0; i < advice->step_count; i++)
        if (!strcmp(advice->steps[i]->code, code))
            return advice->steps[i];
    ck_abort_msg("no step %s", code);
}

static lca_problem textbook(lca_problem problem)
{
    problem.flags |= LCA_TEXTBOOK;
    return problem;
}

START_TEST(the_steps_show_each_rounding)
{
    const lca_advice *advice =
        ask(gpu("a100"), kernel_of(34, 1000), with_block(lca_each(1000000), 256, 1));
    ck_assert_str_eq(step_of(advice, "regs_per_warp")->working,
                     "34 registers x 32 = 1088, granted in units of 256 as 1280");
    ck_assert_str_eq(step_of(advice, "smem_per_block")->working,
                     "1000 bytes + 1024 reserved = 2024, granted in units of 128 as 2048");
    ck_assert_str_eq(step_of(advice, "blocks_per_sm")->working,
                     "the least of 8, 32, 6, 82 is 6, set by registers");
    ck_assert_double_eq(step_of(advice, "occupancy")->value, 0.75);
    ck_assert_double_eq(step_of(advice, "grid_x")->value, 3907);
    ck_assert_double_eq(step_of(advice, "idle_threads")->value, 192);
    ck_assert_double_eq(step_of(advice, "waves")->value, 7);
    ck_assert_double_eq(step_of(advice, "last_wave_blocks")->value, 19);
    ASSERT_CONTAINS(step_of(ask(gpu("a100"), kernel_of(34, 0), lca_each(5000)), "choice")->working,
                    "against the next choice");
    ck_assert_str_eq(
        step_of(ask(gpu("t4"), kernel_of(32, 0), block_of(1024)), "threads_per_sm")->working,
        "1 block x 1024 threads = 1024");
}
END_TEST

START_TEST(the_textbook_shows_where_the_hardware_parts)
{
    const lca_advice *advice = ask(gpu("v100"), kernel_of(41, 0), textbook(block_of(128)));
    ck_assert_uint_eq(advice->choices[0]->occupancy->blocks_per_sm, 12);
    ck_assert_ptr_null(step_of(advice, "limit_warps")->hardware);
    ck_assert_double_eq(step_of(advice, "regs_per_warp")->hardware->value, 1536);
    ck_assert_double_eq(step_of(advice, "blocks_per_sm")->hardware->value, 10);
    ck_assert(has_note(advice, "textbook_differs"));
}
END_TEST

START_TEST(a_limit_that_is_left_out_binds_nothing_in_the_textbook)
{
    static const uint32_t expected[][2] = {{128, 4}, {256, 4}, {512, 3}, {1024, 1}, {2048, 0}};
    lca_device toy = LCA_DEVICE_INIT;
    lca_kernel kernel = kernel_of(200, 1000000);
    lca_advice *advice;
    toy.max_threads_per_sm = 1536;
    toy.max_blocks_per_sm = 4;
    for (size_t i = 0; i < 5; i++)
        ck_assert_uint_eq(
            occupancy_of(toy, kernel, textbook(block_of(expected[i][0]))).blocks_per_sm,
            expected[i][1]);
    ck_assert(advised(toy, kernel, textbook((lca_problem)LCA_PROBLEM_INIT))->occupancy->fraction ==
              1);
    ck_assert_ptr_null(ask(toy, kernel, textbook(lca_each2(100, 100)))->error);
    ck_assert_int_eq(lca_advise(&toy, &kernel, NULL, 1, &advice), LCA_ERR_ARGUMENT);
    ASSERT_CONTAINS(lca_error(), "regs_per_sm");
}
END_TEST

RUN_TESTS("steps", the_steps_show_each_rounding, the_textbook_shows_where_the_hardware_parts,
          a_limit_that_is_left_out_binds_nothing_in_the_textbook)
