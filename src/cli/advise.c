/* The main command: advice for each device and kernel that the options name. */
#include "cli/commands.h"

#include <stdlib.h>

#include "cli/advice_table.h"
#include "cli/ptxas.h"
#include "render/advice_json.h"
#include "render/advice_text.h"
#include "render/coalescing.h"
#include "render/layout.h"

static const command_syntax syntax = {
    .synopsis = "[DEVICE] KERNEL [PROBLEM] [OPTION]...\n"
                "       lcadvise COMMAND [OPTION]...",
    .about = "Say what to put in <<<grid, block, smem>>>: a launch that is valid and fast.\n"
             "With no device named, use the GPU of this machine, or for --from the\n"
             "architecture that each kernel was compiled for.\n"
             "\n"
             "Commands (each has its own --help):\n"
             "  run        find, measure and fix the slow launches of a program\n"
             "  gpus       list the GPUs that --gpu knows\n"
             "  devices    describe the GPUs of this machine or of a dump\n"
             "  calibrate  measure this machine's GPU, and write a device file\n"
             "  check      fail a build when a kernel loses occupancy or spills\n"
             "  plot       draw occupancy, waves, divergence or coalescing as SVG\n"
             "  exercise   write problem sheets with worked solutions\n"
             "  page       write the calculator as one web page\n",
    .closing = "Numbers may be written 4096, 4,096, 4K, 1e6 or 2^20. K is 1024.\n"
               "Exit status: 0 done; 1 the launch cannot run; 2 bad usage or unreadable input.\n"
               "lcadvise --version prints the version.\n"
               "\n"
               "Examples:\n"
               "  lcadvise --regs 32 --smem 4096\n"
               "  lcadvise --gpu h100 --regs 40 --size 1920x1080\n"
               "  lcadvise --gpu sm_86 --regs 64 --block 256 --explain\n"
               "  lcadvise --size 76x62 --block 16x16\n"
               "  lcadvise --gpu a100 --from app --kernel transpose --size 4096x4096\n"
               "  nvcc -Xptxas -v -c app.cu 2>&1 | lcadvise --from -\n",
    .takes = TAKES_GPU | TAKES_DUMP | TAKES_FROM | TAKES_KERNEL | TAKES_PROBLEM | TAKES_ANSWER |
             TAKES_JSON | TAKES_LAUNCHES,
};

static void write_report(const lca_options *options, const lca_answer *found, const char *name,
                         lca_text *out)
{
    lca_text_style style = {
        .kernel_name = name,
        .notes = found->notes,
        .note_count = found->note_count,
        .access = lca_options_access(options),
        .bounded = found->bounded,
        .explain = lca_options_has(options, LCA_OPTION_EXPLAIN),
        .colour = output_has_colour(),
        .unicode = output_has_unicode(),
    };
    const lca_advice *advice = found->advice;
    uint32_t blocks_per_sm = (uint32_t)lca_options_number(options, LCA_OPTION_BLOCKS_PER_SM);
    if (!advice) {
        lca_write_refusal("Cannot run:", found->error.message, &style, out);
        return;
    }
    if (!name && !advice->empty && lca_options_ask_only_of_warps(options)) {
        lca_write_warps_alone(advice, &style, out);
        return;
    }
    if (found->has_budget)
        lca_write_budget(advice, blocks_per_sm, &found->budget, &style, out);
    else if (blocks_per_sm)
        lca_write_refusal("No budget:", lca_text_string(&found->budget_error), &style, out);
    if (blocks_per_sm && !advice->kernel->regs && !advice->error && !style.explain)
        return;
    lca_text_add(out, "%s", blocks_per_sm ? "\nAs the kernel is now:\n" : "");
    lca_write_advice(advice, &style, out);
}

static int print_each(answers *all, bool as_json)
{
    lca_text out = {0};
    int status = STATUS_DONE;
    all->asked.skipped = as_json ? LCA_WITH_SIZES : 0;
    /* Compiling takes up to seconds, which is too long for each kernel of a file. */
    all->asked.try_bounds = all->sources->count == 1 ? ptxas_try_bounds : NULL;
    for (size_t i = 0; i < all->sources->count && status == STATUS_DONE; i++) {
        const lca_job *job = &all->sources->jobs[i];
        const lca_answer *found = answers_get(all, job);
        char *name = NULL;
        if (found && as_json) {
            lca_json_open(&out, NULL, '{');
            lca_write_answer_members(&all->asked, job, found, &out);
            lca_text_add(&out, "}\n");
        } else if (found && lca_job_name(job, &name) == LCA_OK) {
            lca_text_add(&out, "%s", i ? "\n----------------------------------------\n\n" : "");
            write_report(all->asked.options, found, name, &out);
            free(name);
        } else {
            status = complain_of_error();
        }
        if (status != STATUS_DONE || out.length >= PRINT_EVERY_BYTES ||
            i + 1 == all->sources->count)
            status = print_text(&out, status);
    }
    return status;
}

static int print_answers(const command_arguments *arguments, const sources *loaded)
{
    bool explain = lca_options_has(&arguments->options, LCA_OPTION_EXPLAIN);
    if (explain && loaded->no_gpu && !arguments->json)
        return complain(
            "--explain needs one GPU, and none was found; add --gpu NAME, such as h100");
    answers all = answers_open(&arguments->options, loaded);
    int status = arguments->json || loaded->count == 1 || explain
                     ? print_each(&all, arguments->json)
                     : print_table(&all);
    answers_free(&all);
    /* Nobody asked for the GPUs that stand in for a missing one, so only all of them can fail. */
    bool failed = loaded->no_gpu ? all.failures == loaded->count : all.failures > 0;
    return status == STATUS_DONE && failed ? STATUS_FAILED : status;
}

int command_advise(int argc, char **argv)
{
    command_arguments arguments;
    int status = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &arguments, &status))
        return status;

    /* Contradictory options are refused before a driver is loaded or a file is read. */
    const lca_kernel from_file = LCA_KERNEL_INIT;
    lca_kernel kernel;
    lca_problem problem;
    sources loaded = {0};
    if (lca_options_launch(&arguments.options, arguments.from_path ? &from_file : NULL, &kernel,
                           &problem) == LCA_OK &&
        sources_load(&arguments, &loaded) == LCA_OK)
        status = print_answers(&arguments, &loaded);
    else
        status = complain_of_error();
    sources_free(&loaded);
    return status;
}
