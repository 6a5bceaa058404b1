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
             "  edges      the grid over the problem: full, divergent and idle warps\n"
             "  memory     the 32-byte sectors that one warp touches\n"
             "  compare    each --gpu and --device, or one GPU of each generation\n",
    .closing = "A launch that cannot run is drawn with the reason, and the exit status is 1.\n"
               "\n"
               "Examples:\n"
               "  lcadvise plot --gpu a100 --regs 34 --block 256 -o occupancy.svg\n"
               "  lcadvise plot --gpu 1080ti --regs 32 --size 60000 --kind waves -o waves.svg\n"
               "  lcadvise plot --size 76x62 --block 16x16 --kind edges -o edges.svg\n"
               "  lcadvise plot --gpu t4 --gpu h100 --regs 72 --block 256 -o both.svg\n",
    .takes =
        TAKES_GPU | TAKES_DUMP | TAKES_FROM | TAKES_KERNEL | TAKES_PROBLEM | TAKES_SEVERAL_DEVICES,
    .options = own_options,
    .option_count = LCA_COUNT(own_options),
};

static lca_status check_single(const sources *loaded)
{
    const lca_job *first = &loaded->jobs[0];
    if (loaded->no_gpu)
        return LCA_FAIL(LCA_ERR_CUDA, "no GPU is named or found; add --gpu NAME or --device FILE");
    if (first->refusal)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s", first->refusal);
    for (size_t i = 1; i < loaded->count; i++)
        if (first->kernels && loaded->jobs[i].kernels == first->kernels)
            return LCA_FAIL(LCA_ERR_NOT_FOUND,
                            "%s holds %zu kernels or builds of one; choose with --kernel and --gpu",
                            loaded->file.name, lca_kernels_count(first->kernels));
    return LCA_OK;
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

/* Draws the first `count` jobs. A launch that cannot run is still drawn, to show why. */
static int draw(const command_arguments *arguments, const sources *loaded, lca_plot_kind kind,
                size_t count)
{
    lca_answer answers[MOST_COMPARED] = {{0}};
    const lca_advice *advice[MOST_COMPARED];
    lca_batch asked = {.options = &arguments->options, .top = 1};
    lca_text svg = {0};
    char *name = NULL;
    bool runs = false;
    lca_status status = lca_job_name(loaded->jobs, &name);
    for (size_t i = 0; i < count && status == LCA_OK; i++) {
        status = lca_answer_find(&asked, &loaded->jobs[i], &answers[i]);
        advice[i] = answers[i].advice;
        runs |= !answers[i].error.code;
    }
    lca_plot_style style = {.kernel_name = name, .access = lca_options_access(asked.options)};
    if (status == LCA_OK)
        status = lca_plot(kind, advice, count, &style, &svg);
    int result = status == LCA_OK ? save_text(arguments->own[OUTPUT], &svg, STATUS_DONE)
                                  : complain_of_error();
    if (result == STATUS_DONE && !runs) {
        complain("the launch that was drawn cannot run%s%s",
                 count > 1 ? " on any of the GPUs" : ": ", count > 1 ? "" : answers->error.message);
        result = STATUS_FAILED;
    }
    for (size_t i = 0; i < count; i++)
        lca_answer_free(&answers[i]);
    lca_text_free(&svg);
    free(name);
    return result;
}

static int plot(command_arguments *arguments, lca_plot_kind kind)
{
    bool compares = kind == LCA_PLOT_COMPARE;
    if (compares && !arguments->named_device_count && !arguments->from_path)
        for (size_t i = 0; i < MAX_NAMED_DEVICES && lca_well_known_gpu(i); i++)
            arguments->named_devices[arguments->named_device_count++].text = lca_well_known_gpu(i);
    sources loaded = {0};
    lca_status status = sources_load(arguments, &loaded);
    if (status == LCA_OK)
        status = compares ? check_comparable(&loaded) : check_single(&loaded);
    int result = status == LCA_OK ? draw(arguments, &loaded, kind, compares ? loaded.count : 1)
                                  : complain_of_error();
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
    if (!several && lca_options_access(&arguments.options))
        kind = LCA_PLOT_MEMORY;
    else if (!several && !arguments.from_path && lca_options_ask_only_of_warps(&arguments.options))
        kind = LCA_PLOT_EDGES;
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
    arguments.options.about_warps = lca_plot_is_of_warps(kind);
    return plot(&arguments, kind);
}
