/* The baseline file and its waivers. tests/data/gate/version-1.json must never change. */
#include "gate/fixtures.h"

#include <jansson.h>

#include "failing_alloc.h"

#define SAXPY(usage) PTXAS("saxpy", "sm_90", usage)
#define SCALE(spills, usage) PTXAS_SPILLING("_Z5scaleIfEvPT_", "sm_80", 8, spills, usage)
#define OUTLINE "{\"format\": \"lcadvise-baseline\", \"version\": 1, "

static const char *version_1(void)
{
    static sample file;
    sample_read("gate/version-1.json", &file);
    return file.bytes;
}

START_TEST(version_1_is_read_and_written_back_unchanged)
{
    lca_verdict *verdict = judge(gate_with(LCA_GATE_UPDATE | LCA_GATE_PARTIAL, version_1()),
                                 "ptxas info    : Compiling entry function 'saxpy' for 'sm_90'\n"
                                 "ptxas info    : Used 10 registers\n");
    ck_assert_str_eq(verdict->baseline, version_1());
    lca_verdict_free(verdict);
}
END_TEST

START_TEST(the_text_does_not_depend_on_the_order_of_the_build)
{
    lca_gate gate = gate_with(LCA_GATE_UPDATE, NULL);
    lca_verdict *one = judge(gate, SAXPY("8 registers") SCALE(0, "9 registers"));
    lca_verdict *other = judge(gate, SCALE(0, "9 registers") SAXPY("8 registers"));
    ck_assert_str_eq(one->baseline, other->baseline);
    ASSERT_CONTAINS(one->baseline, "\n    {\"name\": \"saxpy\", \"arch\": \"sm_90\", \"regs\": 8, "
                                   "\"spill_stores\": 0, \"spill_loads\": 0}\n");
    lca_verdict_free(other);
    lca_verdict_free(one);
}
END_TEST

START_TEST(a_waiver_covers_only_its_kernel_rule_and_architecture)
{
    lca_gate gate = gate_with(LCA_GATE_PARTIAL | LCA_GATE_NO_SPILLS, version_1());
    expect(judge(gate, SCALE(8, "32 registers")), LCA_WAIVED, "began_to_spill", "measured faster");
    expect(judge(gate, SCALE(8, "64 registers")), LCA_FAILED, "lost_occupancy began_to_spill",
           NULL);
    expect(judge(gate, SAXPY("64 registers")), LCA_FAILED, "lost_occupancy", NULL);
}
END_TEST

START_TEST(an_update_accepts_changes_keeps_waivers_and_still_applies_limits)
{
    lca_gate gate = gate_with(LCA_GATE_UPDATE, version_1());
    lca_verdict *updated = judge(gate, SAXPY("64 registers"));
    ck_assert_uint_eq(updated->outcome, LCA_NOTED);
    ASSERT_CONTAINS(updated->baseline, "{\"kernel\": \"scale\", \"allow\": [\"spills\"], "
                                       "\"reason\": \"measured faster\"},\n");
    ck_assert_ptr_null(strstr(updated->baseline, "helper"));
    expect(judge(gate_with(0, updated->baseline), SAXPY("64 registers")), LCA_NOTED,
           "unused_waiver unused_waiver", "'scale'");
    lca_verdict_free(updated);

    gate.min_occupancy = 0.75;
    gate.flags |= LCA_GATE_PARTIAL;
    expect(judge(gate, SAXPY("64 registers")), LCA_FAILED, "low_occupancy lost_occupancy", NULL);
}
END_TEST

START_TEST(an_update_for_one_gpu_keeps_the_other_architectures)
{
    lca_device device = LCA_DEVICE_INIT;
    ASSERT_OK(lca_device_find("a100", &device));
    lca_gate gate = gate_with(LCA_GATE_UPDATE, NULL);
    gate.device = &device;
    lca_verdict *verdict =
        compare(gate, SAXPY("8 registers") PTXAS("saxpy", "sm_80", "8 registers"),
                SAXPY("9 registers") PTXAS("saxpy", "sm_80", "9 registers"));
    ASSERT_CONTAINS(verdict->baseline, "\"sm_80\", \"regs\": 9");
    ASSERT_CONTAINS(verdict->baseline, "\"sm_90\", \"regs\": 8");
    lca_verdict_free(verdict);
}
END_TEST

START_TEST(units_tell_namesakes_apart_when_they_swap_figures)
{
    const char *logs[] = {PTXAS("_Z6helperPf", "sm_80", "64 registers"),
                          PTXAS("_Z6helperPf", "sm_80", "16 registers")};
    lca_kernels *lists[2];
    ASSERT_OK(lca_kernels_parse(logs[0], strlen(logs[0]), "moved/a.o", &lists[0]));
    ASSERT_OK(lca_kernels_parse(logs[1], strlen(logs[1]), "moved/b.o", &lists[1]));
    lca_gate gate = gate_with(LCA_GATE_PARTIAL, version_1());
    lca_verdict *verdict = NULL;
    ASSERT_OK(lca_gate_check(&gate, (const lca_kernels *const *)lists, 2, &verdict));
    ck_assert_uint_eq(verdict->findings[0]->baseline_kernel->regs, 16);
    ck_assert_uint_eq(verdict->findings[0]->kernel->regs, 64);
    expect(verdict, LCA_FAILED, "lost_occupancy gained_occupancy", "in a.o");
    lca_kernels_free(lists[0]);
    lca_kernels_free(lists[1]);
}
END_TEST

START_TEST(a_baseline_saved_on_windows_reads_the_same)
{
    sample wide = {.bytes = "\xff\xfe", .length = 2};
    for (const char *at = version_1(); *at; at++, wide.length += 2) {
        if (*at == '\n') {
            wide.bytes[wide.length] = '\r';
            wide.length += 2;
        }
        wide.bytes[wide.length] = *at;
    }
    lca_gate gate = gate_with(LCA_GATE_PARTIAL, wide.bytes);
    gate.baseline_length = wide.length;
    expect(judge(gate, SAXPY("64 registers")), LCA_FAILED, "lost_occupancy", "from 10 to 64");
}
END_TEST

START_TEST(a_damaged_or_newer_baseline_is_refused_even_for_an_update)
{
    static const struct {
        const char *text;
        lca_status status;
        const char *words;
    } cases[] = {
        {OUTLINE "\n<<<<<<< HEAD\n", LCA_ERR_INPUT, "kernels.json:2: "},
        {"{\"name\": \"Toy\"}", LCA_ERR_INPUT, "not a baseline"},
        {"[]", LCA_ERR_INPUT, "not a baseline"},
        {"{\"format\": \"lcadvise-baseline\", \"version\": 2}", LCA_ERR_VERSION, "upgrade"},
        {OUTLINE "\"kernels\": [], \"waiver\": []}", LCA_ERR_INPUT, "only the lists"},
        {OUTLINE "\"kernels\": [7]}", LCA_ERR_INPUT, "kernel 1 has no \"name\""},
        {OUTLINE "\"kernels\": [{\"name\": \"k\", \"regs\": -1}]}", LCA_ERR_INPUT, "\"regs\""},
        {OUTLINE "\"kernels\": [{\"name\": \"k\", \"waive\": 1}]}", LCA_ERR_INPUT, "\"waive\""},
        {OUTLINE "\"kernels\": [], \"waivers\": [{\"kernel\": \"k\", \"allow\": [\"spill\"]}]}",
         LCA_ERR_INPUT, "waiver 1"},
    };
    sample file;
    sample_of_text(SAXPY("8 registers"), &file);
    const lca_kernels *list = file.kernels;
    for (size_t i = 0; i < LCA_COUNT(cases); i++) {
        lca_gate gate = gate_with(LCA_GATE_UPDATE, cases[i].text);
        lca_verdict *verdict = NULL;
        ck_assert_int_eq(lca_gate_check(&gate, &list, 1, &verdict), cases[i].status);
        ck_assert_ptr_null(verdict);
        ASSERT_CONTAINS(lca_error(), cases[i].words);
    }
    sample_close(&file);
}
END_TEST

typedef struct job {
    lca_gate gate;
    const lca_kernels *list;
    const lca_verdict *usual;
} job;

static lca_status update(void *context)
{
    const job *asked = context;
    lca_verdict *verdict = NULL;
    lca_status status = lca_gate_check(&asked->gate, &asked->list, 1, &verdict);
    if (status == LCA_OK && (strcmp(verdict->baseline, asked->usual->baseline) != 0 ||
                             verdict->finding_count != asked->usual->finding_count))
        status = LCA_ERR_INPUT;
    lca_verdict_free(verdict);
    return status;
}

START_TEST(a_failed_allocation_never_gives_a_wrong_baseline)
{
    static const char log[] =
        SCALE(8, "64 registers") PTXAS("_Z6helperPfi", "sm_80", "8 registers");
    json_set_alloc_funcs(malloc, free);
    lca_device device = LCA_DEVICE_INIT;
    ASSERT_OK(lca_device_find("a100", &device));
    sample file;
    sample_of_text(log, &file);
    job asked = {.gate = gate_with(LCA_GATE_UPDATE | LCA_GATE_NO_SPILLS, version_1()),
                 .list = file.kernels};
    asked.gate.device = &device;
    lca_verdict *usual = judge(asked.gate, log);
    asked.usual = usual;
    ASSERT_OK(fail_each_allocation(update, &asked));
    lca_verdict_free(usual);
    sample_close(&file);
}
END_TEST

RUN_TESTS("baseline", version_1_is_read_and_written_back_unchanged,
          the_text_does_not_depend_on_the_order_of_the_build,
          a_waiver_covers_only_its_kernel_rule_and_architecture,
          an_update_accepts_changes_keeps_waivers_and_still_applies_limits,
          an_update_for_one_gpu_keeps_the_other_architectures,
          units_tell_namesakes_apart_when_they_swap_figures,
          a_baseline_saved_on_windows_reads_the_same,
          a_damaged_or_newer_baseline_is_refused_even_for_an_update,
          a_failed_allocation_never_gives_a_wrong_baseline)
