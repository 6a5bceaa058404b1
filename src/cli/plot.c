/* lcadvise plot */
#include "cli/commands.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/save.h"
#include "cli/sources.h"
#include "teach/plot.h"

enum { KIND, OUTPUT };
enum { MOST_COMPARED = 64 };

static const lca_option own_options[] = {
    [KIND] = {"kind", "KIND", "which picture; occupancy, or compare for several GPUs"},
    [OUTPUT] = {"output", "FILE.svg", "write it here instead of to standard output"},
};

static const command_syntax syntax = {
    .name = "plot",
    .synopsis = "[DEVICE]... KERNEL [PROBLEM] [--kind KIND] -o FILE.svg",
    .about = "Draw a launch as an SVG picture for a slide. The kinds are:\n"
             "  occupancy  the next three, side by side\n"
             "  block      occupancy against threads per block\n"
             "  regs       occupancy against registers per thread\n"
             "  smem       occupancy against shared memory per block\n"
             "  sm         one SM filling with blocks\n"
             "  waves      the grid in waves over all SMs\n"
             "  compare    each --gpu and --device, or one GPU of each generation\n",
    .closing = "A launch that cannot run is drawn with the reason, and the exit status is 1.\n"
               "\n"
               "Examples:\n"
               "  lcadvise plot --gpu a100 --regs 34 --block 256 -o occupancy.svg\n"
               "  lcadvise plot --gpu 1080ti --regs 32 --size 60000 --kind waves -o waves.svg\n"
               "  lcadvise plot --gpu t4 --gpu h100 --regs 72 --block 256 -o both.svg\n",
    .takes =
        TAKES_GPU | TAKES_DUMP | TAKES_FROM | TAKES_KERNEL | TAKES_PROBLEM | TAKES_SEVERAL_DEVICES,
    .options = own_options,
    .option_count = LCA_COUNT(own_options),
};

static int plot_launch(const command_arguments *arguments, lca_plot_kind kind)
{
    single loaded;
    lca_advice *advice = NULL;
    lca_text svg = {0};
    lca_status status = single_load(arguments, &loaded);
    if (status == LCA_OK)
        status = lca_advise(&loaded.device, &loaded.kernel, &loaded.problem, 1, &advice);
    if (advice)
        status = lca_plot(kind, (const lca_advice *[]){advice}, 1,
                          &(lca_plot_style){.kernel_name = loaded.kernel_name}, &svg);
    int result = status == LCA_OK ? save_text(arguments->own[OUTPUT], &svg, STATUS_DONE)
                                  : complain_of_error();
    if (result == STATUS_DONE && advice && advice->error) {
        complain("the launch that was drawn cannot run: %s", advice->error->message);
        result = STATUS_FAILED;
    }
    lca_text_free(&svg);
    lca_advice_free(advice);
    single_free(&loaded);
    return result;
}

static lca_status check_comparable(const sources *loaded)
{
    for (size_t i = 0; i < loaded->count; i++) {
        const lca_job *each = &loaded->jobs[i];
        if (each->refusal)
            return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s", each->refusal);
        if (each->kernels &&
            strcmp(lca_job_kernel(each)->name, lca_job_kernel(loaded->jobs)->name) != 0)
            return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s holds several kernels; choose one with --kernel",
                            loaded->file.name);
    }
    if (loaded->count > MOST_COMPARED)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "%zu GPUs do not fit one picture; name at most %d",
                        loaded->count, MOST_COMPARED);
    return LCA_OK;
}

/* *runs tells whether the launch can run on any of the GPUs. */
static lca_status draw_comparison(const lca_options *options, const sources *loaded, bool *runs,
                                  lca_text *svg)
{
    lca_answer *answers = calloc(loaded->count, sizeof *answers);
    if (!answers)
        return LCA_FAIL_MEMORY();
    const lca_advice *advice[MOST_COMPARED];
    lca_batch asked = {.options = options, .top = 1, .read_traits = lca_kernels_traits};
    char *name = NULL;
    lca_status status = lca_job_name(loaded->jobs, &name);
    for (size_t i = 0; i < loaded->count && status == LCA_OK; i++) {
        status = lca_answer_find(&asked, &loaded->jobs[i], &answers[i]);
        advice[i] = answers[i].advice;
        *runs |= !answers[i].error.code;
    }
    if (status == LCA_OK)
        status = lca_plot(LCA_PLOT_COMPARE, advice, loaded->count,
                          &(lca_plot_style){.kernel_name = name}, svg);
    for (size_t i = 0; i < loaded->count; i++)
        lca_answer_free(&answers[i]);
    free(answers);
    free(name);
    return status;
}

static int plot_comparison(command_arguments *arguments)
{
    if (!arguments->named_device_count && !arguments->from_path)
        for (size_t i = 0; i < MAX_NAMED_DEVICES && lca_well_known_gpu(i); i++)
            arguments->named_devices[arguments->named_device_count++].text = lca_well_known_gpu(i);
    sources loaded = {0};
    lca_text svg = {0};
    bool runs = false;
    int result = STATUS_DONE;
    if (sources_load(arguments, &loaded) == LCA_OK && check_comparable(&loaded) == LCA_OK &&
        draw_comparison(&arguments->options, &loaded, &runs, &svg) == LCA_OK)
        result = save_text(arguments->own[OUTPUT], &svg, STATUS_DONE);
    else
        result = complain_of_error();
    if (result == STATUS_DONE && !runs) {
        complain("the launch that was drawn cannot run on any of the GPUs");
        result = STATUS_FAILED;
    }
    lca_text_free(&svg);
    sources_free(&loaded);
    return result;
}

static bool names_other_format(const char *path)
{
    static const char *const endings[] = {".png", ".pdf", ".jpg", ".jpeg", ".eps"};
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; ending && i < LCA_COUNT(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return false;
}

int command_plot(int argc, char **argv)
{
    command_arguments arguments;
    int status = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &arguments, &status))
        return status;
    bool several = arguments.named_device_count > 1;
    lca_plot_kind kind = several ? LCA_PLOT_COMPARE : LCA_PLOT_OCCUPANCY;
    if (arguments.own[KIND] && lca_plot_find(arguments.own[KIND], &kind) != LCA_OK)
        return complain_of_error();
    if (several && kind != LCA_PLOT_COMPARE)
        return complain("--kind %s draws one GPU; name one, or use --kind compare",
                        arguments.own[KIND]);
    if (names_other_format(arguments.own[OUTPUT]))
        return complain("%s: the picture is SVG; name the file .svg, and convert it with "
                        "rsvg-convert",
                        arguments.own[OUTPUT]);
    if (!arguments.own[OUTPUT] && isatty(STDOUT_FILENO))
        return complain("a terminal cannot show the picture; add -o FILE.svg");
    return kind == LCA_PLOT_COMPARE ? plot_comparison(&arguments) : plot_launch(&arguments, kind);
}
