/* Pictures and sheets survive the failure of any allocation, and never come out cut short. */
#include "failing_alloc.h"
#include "suite.h"
#include "teach/plot.h"
#include "teach/sheet.h"

typedef struct job {
    const lca_advice *advice; /* NULL for the sheet. */
    lca_plot_kind kind;
    lca_sheet sheet;
    size_t whole_length;
} job;

static lca_status render(void *context)
{
    job *work = context;
    lca_text out = {0};
    lca_status status = work->advice
                            ? lca_plot(work->kind, &work->advice, 1, &(lca_plot_style){0}, &out)
                            : lca_sheet_write(&work->sheet, &out);
    size_t length = out.length;
    lca_text_free(&out);
    if (status != LCA_OK)
        return status;
    if (!work->whole_length)
        work->whole_length = length;
    return length == work->whole_length ? LCA_OK : LCA_ERR_INPUT;
}

START_TEST(pictures)
{
    lca_device device = LCA_DEVICE_INIT;
    lca_kernel kernel = LCA_KERNEL_INIT;
    lca_problem problem = lca_each(1000000);
    problem.flags = LCA_TEXTBOOK;
    ASSERT_OK(lca_device_find("a100", &device));
    /* The second cannot run. */
    for (kernel.regs = 34; kernel.regs < 400; kernel.regs += 300) {
        lca_advice *advice = NULL;
        lca_advise(&device, &kernel, &problem, 1, &advice);
        ck_assert_ptr_nonnull(advice);
        for (lca_plot_kind kind = LCA_PLOT_OCCUPANCY; kind <= LCA_PLOT_COMPARE; kind++) {
            job work = {.advice = advice, .kind = kind};
            ASSERT_OK(fail_each_allocation(render, &work));
        }
        lca_advice_free(advice);
    }
}
END_TEST

START_TEST(sheets)
{
    static const char *const kinds[] = {
        "occupancy", "limit",   "blocks-at-once",  "threads-at-once", "largest-block", "grid",
        "last-wave", "failure", "register-budget", "smem-budget",     "best-block",    "rounding"};
    for (size_t i = 0; i < LCA_COUNT(kinds); i++) {
        job markdown = {.sheet = {.seed = "1", .kinds = kinds[i], .answers = true}};
        ASSERT_OK(fail_each_allocation(render, &markdown));
    }
    job warps = {.sheet = {.seed = "1", .kinds = "divergence,coalescing", .answers = true}};
    ASSERT_OK(fail_each_allocation(render, &warps));
    job gift = {.sheet = {.seed = "1", .kinds = "grid", .format = LCA_SHEET_GIFT}};
    ASSERT_OK(fail_each_allocation(render, &gift));
}
END_TEST

RUN_TESTS("teach", pictures, sheets)
