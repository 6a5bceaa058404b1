/* Build logs. */
#include <lcadvise/io.h>

#include "failing_alloc.h"
#include "samples.h"

static lca_status summarise_kernels(const char *bytes, size_t length, lca_text *summary)
{
    lca_kernels *kernels = NULL;
    lca_status status = lca_kernels_parse(bytes, length, "log", &kernels);
    for (size_t i = 0; i < lca_kernels_count(kernels); i++) {
        const lca_kernel *kernel = lca_kernels_get(kernels, i);
        lca_text_add(summary, "%s,%s,%u,%u,%u,%u,", kernel->name, kernel->arch ? kernel->arch : "-",
                     kernel->regs, (unsigned)kernel->static_smem, kernel->barriers,
                     kernel->stack_bytes);
        if (kernel->flags & LCA_KERNEL_SPILLS_KNOWN)
            lca_text_add(summary, "%u,%u;", kernel->spill_stores, kernel->spill_loads);
        else
            lca_text_add(summary, "-;");
    }
    for (size_t i = 0; lca_kernels_warning(kernels, i); i++)
        lca_text_add(summary, "%s;", lca_kernels_warning(kernels, i)->code);
    lca_kernels_free(kernels);
    return status;
}

START_TEST(samples_read_as_people_save_them)
{
    for_each_sample("logs", summarise_kernels, check_as_saved);
    for_each_sample("logs", summarise_kernels, check_with_prefixes);
}

#define ENTRY(name, arch) "ptxas info : Compiling entry function '" name "' for '" arch "'\n"
#define PROPERTIES(name) "ptxas info : Function properties for " name "\n"
#define USED(regs) "ptxas info : Used " regs " registers\n"
#define LINKED(name) "nvlink info : Function properties for '" name "':\n"
#define LINK_USED(regs) "nvlink info : used " regs " registers, 0 stack, 2048 bytes smem\n"

START_TEST(hard_cases)
{
    static const char *const cases[][2] = {
        /* The order does not matter where the figures are the same. */
        {ENTRY("a", "sm_80") ENTRY("b", "sm_80") USED("9") USED("9"),
         "a,sm_80,9,0,0,0,-;b,sm_80,9,0,0,0,-;"},
        {ENTRY("a", "sm_80") ENTRY("b", "sm_80") USED("9") USED("8"),
         "error: log:1: 'a' and 1 more left out: lines are interleaved"},
        {ENTRY("a", "sm_80") ENTRY("a", "sm_90") PROPERTIES("a") USED("9") PROPERTIES("a")
             USED("8"),
         "error: interleaved"},
        /* The first usage may be that of a kernel from before the start. */
        {ENTRY("a", "sm_80") USED("9") USED("8"), "error: interleaved"},
        /* One lost line does not spoil the rest of the log. */
        {ENTRY("a", "sm_80") ENTRY("b", "sm_80") PROPERTIES("b") ENTRY("c", "sm_80") USED("9")
             USED("8"),
         "error: interleaved"},
        {ENTRY("a", "sm_80") ENTRY("b", "sm_80") USED("9") ENTRY("c", "sm_80") USED("8"),
         "b,sm_80,9,0,0,0,-;interleaved;incomplete;"},
        /* Each link overrides the compilations before it. */
        {ENTRY("a", "sm_80") USED("9") LINKED("a") LINK_USED("20") ENTRY("a", "sm_90") USED("9")
             LINKED("a") LINK_USED("30"),
         "a,sm_80,20,2048,0,0,-;a,sm_90,30,1024,0,0,-;"},
        {"nvlink -v -arch sm_90 a.o\n" LINKED("a") LINK_USED("20"), "a,sm_90,20,1024,0,0,-;"},
        {ENTRY("a", "sm_80") USED("9") LINKED("a") LINKED("b") LINK_USED("20") LINK_USED("30"),
         "error: interleaved"},
        {USED("9"), "error: log:1: figures with no kernel's name"}};
    for (size_t i = 0; i < LCA_COUNT(cases); i++)
        assert_reads(&(sample){cases[i][0], cases[i][0], cases[i][1], summarise_kernels},
                     cases[i][0], strlen(cases[i][0]), "as it is");
}

enum { WRITERS = 3, KERNELS_EACH = 6, LINES_EACH = 4 * KERNELS_EACH };

/* Every figure of kernel "k<n>" is n. */
static void write_line(int writer, int line, bool with_prefix, lca_text *log)
{
    int n = 1 + writer * KERNELS_EACH + line / 4;
    if (with_prefix)
        lca_text_add(log, "%d: ", writer);
    if (line % 4 == 0)
        lca_text_add(log, ENTRY("k%d", "sm_80"), n);
    else if (line % 4 == 1)
        lca_text_add(log, PROPERTIES("k%d"), n);
    else if (line % 4 == 2)
        lca_text_add(log, "  %d bytes stack frame, %d bytes spill stores, %d bytes spill loads\n",
                     n, n, n);
    else
        lca_text_add(log, "ptxas info : Used %d registers, %d bytes smem\n", n, n);
}

static lca_text interleave(uint64_t *state, bool with_prefix)
{
    lca_text log = {0};
    int written[WRITERS] = {0};
    uint64_t longest_turn = 1 + random_below(state, 16);
    for (int total = 0; total < WRITERS * LINES_EACH;) {
        int writer = (int)random_below(state, WRITERS);
        for (uint64_t turn = 1 + random_below(state, longest_turn);
             turn && written[writer] < LINES_EACH; turn--, total++)
            write_line(writer, written[writer]++, with_prefix, &log);
    }
    return log;
}

START_TEST(no_kernel_gets_anothers_figures)
{
    uint64_t state = 1;
    size_t repaired = 0;
    for (int round = 0; round < 3000; round++) {
        bool with_prefix = round % 4 == 0;
        lca_text log = interleave(&state, with_prefix);
        lca_kernels *kernels = NULL;
        lca_status status = lca_kernels_parse(log.bytes, log.length, "log", &kernels);
        size_t count = lca_kernels_count(kernels);
        for (size_t i = 0; i < count; i++) {
            const lca_kernel *kernel = lca_kernels_get(kernels, i);
            uint32_t n = (uint32_t)strtoul(kernel->name + 1, NULL, 10);
            uint32_t spills = kernel->flags & LCA_KERNEL_SPILLS_KNOWN ? n : 0;
            if (kernel->regs != n || kernel->static_smem != n || kernel->spill_loads != spills)
                ck_abort_msg("%s is wrong in round %d", kernel->name, round);
        }
        bool is_said = status == LCA_ERR_INPUT || lca_kernels_warning(kernels, 0);
        ck_assert(count == (size_t)WRITERS * KERNELS_EACH || (is_said && !with_prefix));
        repaired += with_prefix ? 0 : count;
        lca_kernels_free(kernels);
        lca_text_free(&log);
    }
    ck_assert_uint_gt(repaired, 3000);
}

static void check_allocations(sample *one)
{
    ASSERT_OK(fail_each_allocation(read_sample, one));
}

START_TEST(every_allocation_can_fail)
{
    for_each_sample("logs", summarise_kernels, check_allocations);
}

RUN_TESTS("logs", samples_read_as_people_save_them, hard_cases, no_kernel_gets_anothers_figures,
          every_allocation_can_fail)
