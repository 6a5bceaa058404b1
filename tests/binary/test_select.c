/* Choosing kernels by name and by GPU. */
#include "binary/fixtures.h"

START_TEST(a_gpu_gets_the_code_that_it_would_run)
{
    static const struct {
        uint32_t cc;
        const char *arch;
        const char *caveat;
    } cases[] = {{80, "sm_80", ""},
                 {86, "sm_86", ""},
                 {89, "sm_86", ""},
                 {90, "sm_90a", ""},
                 {103, "sm_100f", ""},
                 {110, "compute_80", "regs_estimated"},
                 {120, "compute_80", "regs_estimated"}};
    sample file;
    sample_open("binaries/fatbin/13.0-zstd.fatbin", &file);
    ck_assert_uint_eq(lca_kernels_count(file.kernels), 20);
    for (size_t i = 0; i < LCA_COUNT(cases); i++) {
        const lca_kernel *kernel = sample_kernel(&file, "spiller", cases[i].cc);
        ck_assert_str_eq(kernel->arch, cases[i].arch);
        ck_assert_str_eq(sample_caveat(&file), cases[i].caveat);
        ck_assert_uint_eq(kernel->regs, cases[i].cc == 86 || cases[i].cc == 89 ? 56 : 32);
        ck_assert_int_eq(!(kernel->flags & LCA_KERNEL_SPILLS_KNOWN), *cases[i].caveat != 0);
    }
    ck_assert_int_eq(sample_select(&file, NULL, 75), LCA_ERR_LAUNCH);
    ASSERT_CONTAINS(lca_error(), "sm_90a");
    ASSERT_CONTAINS(lca_error(), "-arch=sm_75");
    sample_close(&file);
}
END_TEST

START_TEST(an_a_target_runs_on_its_own_architecture_alone)
{
    sample file;
    sample_open("binaries/cubin/13.0-sm_120a.cubin", &file);
    ASSERT_OK(sample_select(&file, NULL, 120));
    ck_assert_int_eq(sample_select(&file, NULL, 121), LCA_ERR_LAUNCH);
    sample_close(&file);
}
END_TEST

START_TEST(kernels_with_no_code_for_the_gpu_are_left_out_with_a_warning)
{
    sample file;
    sample_open("binaries/host/library.a", &file);
    ASSERT_OK(sample_select(&file, NULL, 90));
    ck_assert_uint_eq(lca_kernels_count(file.selected), 5);
    ck_assert_str_eq(lca_kernels_warning(file.selected, 0)->code, "no_code_for_gpu");
    ASSERT_CONTAINS(lca_kernels_warning(file.selected, 0)->message, "5 kernels");
    ck_assert_ptr_null(lca_kernels_warning(file.selected, 1));
    ck_assert_int_eq(sample_select(&file, "saxpy", 90), LCA_ERR_LAUNCH);
    sample_close(&file);
}
END_TEST

START_TEST(an_invented_gpu_takes_the_newest_code)
{
    sample file;
    sample_open("binaries/fatbin/13.0-zstd.fatbin", &file);
    lca_device toy = LCA_DEVICE_INIT;
    ASSERT_OK(lca_kernels_select(file.kernels, "saxpy", &toy, &file.selected));
    ck_assert_uint_eq(lca_kernels_count(file.selected), 1);
    ck_assert_str_eq(lca_kernels_get(file.selected, 0)->arch, "sm_100f");
    sample_close(&file);
}
END_TEST

/* clang-format off */
static const char architectures_log[] =
    PTXAS("k", "sm_70", "20 registers")
    PTXAS("k", "sm_90", "30 registers")
    PTXAS("k", "sm_90a", "40 registers")
    PTXAS("twice", "sm_90", "64 registers")
    PTXAS("twice", "sm_90", "32 registers");

static const char names_log[] =
    PTXAS("_Z4copyPf", "sm_80", "10 registers")
    PTXAS("_ZN2ns4copyEPf", "sm_80", "11 registers")
    PTXAS("_ZN2ns5scaleIfLi4EEEvPT_", "sm_80", "12 registers")
    PTXAS("_ZN2ns5scaleIdLi4EEEvPT_", "sm_80", "13 registers")
    PTXAS("_Z3addPf", "sm_80", "14 registers")
    PTXAS("_Z3addPi", "sm_80", "15 registers")
    PTXAS("fill", "sm_80", "16 registers")
    PTXAS("_Z4fillPf", "sm_80", "17 registers")
    PTXAS("_Z5applyIZ4mainEUliE_EvT_", "sm_80", "18 registers");
/* clang-format on */

START_TEST(a_log_for_other_gpus_is_an_estimate)
{
    sample file;
    sample_of_text(architectures_log, &file);
    ck_assert_uint_eq(sample_kernel(&file, "k", 75)->regs, 20);
    ck_assert_str_eq(sample_caveat(&file), "");
    ck_assert_uint_eq(sample_kernel(&file, "k", 90)->regs, 40);
    ck_assert_uint_eq(sample_kernel(&file, "k", 86)->regs, 20);
    ck_assert_str_eq(sample_caveat(&file), "regs_estimated");
    ck_assert_uint_eq(sample_kernel(&file, "k", 50)->regs, 20);
    ASSERT_OK(sample_select(&file, "twice", 90));
    ck_assert_uint_eq(lca_kernels_count(file.selected), 2);
    sample_close(&file);
}
END_TEST

START_TEST(a_name_may_be_typed_in_any_form)
{
    static const struct {
        const char *typed;
        uint32_t regs;
    } cases[] = {{"_ZN2ns4copyEPf", 11},
                 {"copy", 10},
                 {"ns::copy", 11},
                 {"scale<float,4>", 12},
                 {"ns::scale<double, 4>(double*)", 13},
                 {"void ns::scale<float, 4>(float *)", 12},
                 {"add(int*)", 15},
                 {"fill", 16},
                 {"fill(float*)", 17},
                 {"apply", 18}};
    sample file;
    sample_of_text(names_log, &file);
    for (size_t i = 0; i < LCA_COUNT(cases); i++)
        ck_assert_uint_eq(sample_kernel(&file, cases[i].typed, 0)->regs, cases[i].regs);
    sample_close(&file);
}
END_TEST

START_TEST(a_name_that_fits_none_or_several_lists_candidates)
{
    static const char *const cases[][2] = {
        {"add", "ambiguous; give one of these: add(float*); add(int*)"},
        {"scale", "ns::scale<double, 4>(double*); ns::scale<float, 4>(float*)"},
        {"Cop", "the nearest are: copy(float*); ns::copy(float*)"},
        {"add(char)", "the nearest are: add(float*); add(int*)"},
        {"s::copy", "names no kernel"},
        {"gemm", "names no kernel; it has: add(float*);"},
        {"", "names no kernel"}};
    sample file;
    sample_of_text(names_log, &file);
    for (size_t i = 0; i < LCA_COUNT(cases); i++) {
        ck_assert_int_eq(sample_select(&file, cases[i][0], 0), LCA_ERR_NOT_FOUND);
        ck_assert_ptr_null(file.selected);
        ASSERT_CONTAINS(lca_error(), cases[i][1]);
    }
    sample_close(&file);
}
END_TEST

static void assert_demangles(const char *name, const char *expected)
{
    char *readable = NULL;
    ASSERT_OK(lca_demangle(name, &readable));
    ck_assert_str_eq(readable, expected);
    free(readable);
}

START_TEST(names_are_demangled)
{
    assert_demangles("_ZN2ns5scaleIfLi4EEEvPT_", "ns::scale<float, 4>(float*)");
    assert_demangles("__nv_static_22__0dc63339_4_a_cu_saxpy__Z2stPf", "st(float*)");
    assert_demangles("f", "f");
    assert_demangles("_Zebra", "_Zebra");
    assert_demangles("", "");
}
END_TEST

START_TEST(a_name_that_expands_without_end_is_left_mangled)
{
    /* Each parameter is a pair of the one before. */
    char name[1024] = "_Z1k1PIiiE";
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        snprintf(name + strlen(name), sizeof name - strlen(name), "S_IS%c_S%c_E", *digit, *digit);
    assert_demangles(name, name);
    name[strlen("_Z1k1PIiiE") + strlen("S_IS0_S0_E")] = '\0';
    assert_demangles(name, "k(P<int, int>, P<P<int, int>, P<int, int> >)");
}
END_TEST

RUN_TESTS("choosing kernels", a_gpu_gets_the_code_that_it_would_run,
          an_a_target_runs_on_its_own_architecture_alone,
          kernels_with_no_code_for_the_gpu_are_left_out_with_a_warning,
          an_invented_gpu_takes_the_newest_code, a_log_for_other_gpus_is_an_estimate,
          a_name_may_be_typed_in_any_form, a_name_that_fits_none_or_several_lists_candidates,
          names_are_demangled, a_name_that_expands_without_end_is_left_mangled)
