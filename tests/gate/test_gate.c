/* What the gate fails, passes and cannot check. */
#include "gate/fixtures.h"

#define K(usage) PTXAS("_Z1kPf", "sm_80", usage)
#define SPILLING(bytes) PTXAS_SPILLING("_Z1kPf", "sm_80", 16, bytes, "32 registers")

static lca_verdict *change(const char *before, const char *now)
{
    return compare(gate_with(0, NULL), before, now);
}

START_TEST(a_loss_names_the_kernel_the_change_and_the_cliff)
{
    expect(change(K("30 registers"), K("33 registers")), LCA_FAILED, "lost_occupancy",
           "k(float*) for sm_80 in build.log: occupancy fell from 100% (8 blocks of 256 per SM) "
           "to 75% (6 blocks of 256 per SM): registers rose from 30 to 33, past the cliff at 32");
    /* Eight blocks share 164 KB, and each also has the reserve. */
    expect(change(K("32 registers, 4096 bytes smem"), K("32 registers, 24576 bytes smem")),
           LCA_FAILED, "lost_occupancy", "from 4096 to 24576 bytes, past the cliff at 19968");
    /* Three blocks of 256 fit either way, but at best 28 warps become 24. */
    expect(change(K("72 registers"), K("73 registers")), LCA_FAILED, "lost_occupancy",
           "past the cliff at 72");
    expect(change(PTXAS("k", "sm_120", "16 registers, used 1 barriers"),
                  PTXAS("k", "sm_120", "16 registers, used 8 barriers")),
           LCA_FAILED, "lost_occupancy", "barriers rose from 1 to 8, past the cliff at 4");
}
END_TEST

START_TEST(growth_that_costs_nothing_passes)
{
    expect(change(K("33 registers"), K("40 registers")), LCA_NOTED, "", NULL);
    expect(change(K("10 registers"), K("32 registers, 8192 bytes smem")), LCA_NOTED, "", NULL);
    expect(change(K("64 registers"), K("32 registers")), LCA_NOTED, "gained_occupancy", "rose");
}
END_TEST

START_TEST(a_given_block_is_the_only_one_judged)
{
    lca_problem problem = LCA_PROBLEM_INIT;
    problem.block[0] = 1024;
    lca_gate gate = gate_with(0, NULL);
    gate.problem = &problem;
    expect(compare(gate, K("40 registers"), K("64 registers")), LCA_NOTED, "", NULL);
    expect(compare(gate, K("64 registers"), K("65 registers")), LCA_FAILED,
           "cannot_launch lost_occupancy", "cannot run");

    sample file;
    sample_open("binaries/cubin/13.0-sm_90.cubin", &file);
    expect(judge_sample(gate, &file), LCA_FAILED, "cannot_launch cannot_launch", "reverse<double>");
}
END_TEST

START_TEST(a_minimum_says_what_to_cut)
{
    lca_gate gate = gate_with(0, NULL);
    gate.min_occupancy = 0.5;
    expect(judge(gate, K("64 registers")), LCA_NOTED, "", NULL);
    expect(judge(gate, K("100 registers")), LCA_FAILED, "low_occupancy",
           "below the minimum of 50%: cut registers from 100 to 64");
    gate.min_occupancy = 0.667;
    expect(judge(gate, PTXAS("k", "sm_86", "64 registers")), LCA_NOTED, "", NULL);
}
END_TEST

START_TEST(spills_fail_when_they_begin_or_are_forbidden)
{
    expect(change(K("32 registers"), SPILLING(8)), LCA_FAILED, "began_to_spill", "8 bytes");
    expect(change(SPILLING(8), SPILLING(8)), LCA_NOTED, "", NULL);
    expect(change(SPILLING(8), SPILLING(16)), LCA_NOTED, "spills_more", NULL);
    expect(change(K("32 registers"), SPILLING(0)), LCA_NOTED, "", NULL);
    expect(judge(gate_with(0, NULL), SPILLING(8)), LCA_NOTED, "", NULL);
    expect(judge(gate_with(LCA_GATE_NO_SPILLS, NULL), SPILLING(8)), LCA_FAILED, "spills", NULL);
    expect(judge(gate_with(LCA_GATE_NO_SPILLS, NULL), SPILLING(0)), LCA_NOTED, "", NULL);
}
END_TEST

START_TEST(what_a_file_does_not_show_is_never_passed_in_silence)
{
    lca_gate gate = gate_with(LCA_GATE_NO_SPILLS, NULL);
    sample file;
    sample_open("binaries/cubin/13.0-sm_90.cubin", &file);
    expect(judge_sample(gate, &file), LCA_FAILED, "spills", "132 bytes of stores and 112");
    sample_open("binaries/cubin/12.4-sm_90a.cubin", &file);
    expect(judge_sample(gate, &file), LCA_UNCHECKED, "spills_unknown", "its stack is 64 bytes");
    sample_open("binaries/fatbin/13.0-ptx.fatbin", &file);
    lca_verdict *verdict = judge_sample(gate, &file);
    ck_assert_uint_eq(verdict->outcome, LCA_UNCHECKED);
    ck_assert_str_eq(verdict->findings[0]->code, "regs_unknown");
    lca_verdict_free(verdict);
    sample_open("binaries/cubin/12.4-sm_90a.cubin", &file);
    lca_verdict *recorded =
        judge(gate_with(LCA_GATE_UPDATE, NULL), PTXAS("_Z7spillerPfi", "sm_90a", "32 registers"));
    verdict = judge_sample(gate_with(0, recorded->baseline), &file);
    ck_assert_uint_eq(verdict->outcome, LCA_UNCHECKED);
    ASSERT_CONTAINS(verdict->findings[0]->message, "stack grew from 0 to 64 bytes");
    lca_verdict_free(verdict);
    lca_verdict_free(recorded);
    expect(judge(gate, "ptxas info    : Compiling entry function 'k' for 'sm_80'\n"
                       "ptxas info    : Used 8 registers\n"),
           LCA_NOTED, "spills_not_reported", NULL);
    expect(judge(gate, K("8 registers") "ptxas info : Compiling entry function 'j' for 'sm_80'\n"),
           LCA_UNCHECKED, "incomplete", "'j'");
    expect(change(K("8 registers"), PTXAS("_Z1kPf", "sm_90", "99 registers")), LCA_UNCHECKED,
           "nothing_compared new_kernel removed_kernel", NULL);
}
END_TEST

START_TEST(new_and_removed_kernels_are_noted)
{
    expect(change(K("8 registers") PTXAS("old", "sm_80", "8 registers"),
                  K("8 registers") PTXAS("fresh", "sm_80", "200 registers")),
           LCA_NOTED, "new_kernel removed_kernel", "fresh");
    expect(compare(gate_with(LCA_GATE_PARTIAL, NULL),
                   K("8 registers") PTXAS("old", "sm_80", "8 registers"), K("8 registers")),
           LCA_NOTED, "", NULL);
}
END_TEST

START_TEST(a_kernel_is_followed_through_a_change_of_name)
{
    static const char *const builds[][2] = {
        {PTXAS("_ZN33_GLOBAL__N__0dc63339_4_a_cu_saxpy1kEPf", "sm_80", "32 registers"),
         PTXAS("_ZN36_GLOBAL__N__8fe91404_4_a_cu_f208c1a31kEPf", "sm_80", "64 registers")},
        {PTXAS("_Z1kIN32_INTERNAL_0dc63339_4_a_cu_saxpy11TEEvv", "sm_80", "32 registers"),
         PTXAS("_Z1kIN30_INTERNAL_8fe91404_4_a_cu_main1TEEvv", "sm_80", "64 registers")},
        {PTXAS("__nv_static_22__0dc63339_4_a_cu_saxpy__Z1kPf", "sm_80", "32 registers"),
         PTXAS("__nv_static_21__8fe91404_4_a_cu_main__Z1kPf", "sm_80", "64 registers")},
        {PTXAS("__omp_offloading_10305_40788d_main_l23", "sm_80", "32 registers"),
         PTXAS("__omp_offloading_fd01_9a_main_l23", "sm_80", "64 registers")},
        {PTXAS("k", "sm_90", "32 registers"), PTXAS("k", "sm_90a", "64 registers")}};
    for (size_t i = 0; i < LCA_COUNT(builds); i++)
        expect(change(builds[i][0], builds[i][1]), LCA_FAILED, "lost_occupancy", NULL);
    expect(change(K("32 registers"), PTXAS("_Z1kPfi", "sm_80", "64 registers")), LCA_FAILED,
           "lost_occupancy renamed_kernel", "k(float*, int)");
}
END_TEST

START_TEST(namesakes_are_compared_one_for_one)
{
    const char *before = K("64 registers") K("32 registers");
    expect(change(before, K("32 registers") K("64 registers")), LCA_NOTED, "", NULL);
    expect(change(before, K("64 registers") K("48 registers")), LCA_FAILED, "lost_occupancy",
           "from 32 to 48");
}
END_TEST

START_TEST(a_named_gpu_is_checked_on_the_code_that_it_runs)
{
    lca_device device = LCA_DEVICE_INIT;
    ASSERT_OK(lca_device_find("rtx3090", &device));
    lca_gate gate = gate_with(0, NULL);
    gate.device = &device;
    const char *before = K("32 registers") PTXAS("_Z1kPf", "sm_90", "32 registers");
    expect(compare(gate, before, K("40 registers") PTXAS("_Z1kPf", "sm_90", "99 registers")),
           LCA_NOTED, "", NULL);
    expect(compare(gate, before, PTXAS("_Z1kPf", "sm_86", "48 registers")), LCA_FAILED,
           "lost_occupancy", "past the cliff at 40");
    sample file;
    sample_open("binaries/cubin/13.0-sm_90.cubin", &file);
    expect(judge_sample(gate, &file), LCA_FAILED, "no_code_for_gpu", NULL);
}
END_TEST

RUN_TESTS("gate", a_loss_names_the_kernel_the_change_and_the_cliff,
          growth_that_costs_nothing_passes, a_given_block_is_the_only_one_judged,
          a_minimum_says_what_to_cut, spills_fail_when_they_begin_or_are_forbidden,
          what_a_file_does_not_show_is_never_passed_in_silence, new_and_removed_kernels_are_noted,
          a_kernel_is_followed_through_a_change_of_name, namesakes_are_compared_one_for_one,
          a_named_gpu_is_checked_on_the_code_that_it_runs)
