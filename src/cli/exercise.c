/* lcadvise exercise */
#include "cli/commands.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "cli/save.h"
#include "formats/options/number.h"
#include "render/layout.h"
#include "teach/sheet.h"

enum { SEED, COUNT, KIND, ANSWERS, TEXTBOOK, FORMAT, OUTPUT };
enum { MOST_EXERCISES = 10000, LONGEST_SEED = 100 };

static const lca_option own_options[] = {
    [SEED] = {"seed", "S", "any text, such as a student's number; 1 if left out"},
    [COUNT] = {"count", "N", "how many exercises; one of each kind if left out"},
    [KIND] = {"kind", "KIND,...", "only these kinds, in this order"},
    [ANSWERS] = {"answers", NULL, "add worked solutions after the exercises"},
    [TEXTBOOK] = {"textbook", NULL, "plain division, with no allocation units or reserve"},
    [FORMAT] = {"format", "markdown|gift", "gift is for Moodle, and always has the solutions"},
    [OUTPUT] = {"output", "FILE", "write the sheet here instead of to standard output"},
};

static const command_syntax syntax = {
    .name = "exercise",
    .synopsis = "[DEVICE]... [--seed S] [--count N] [OPTION]...",
    .about = "Write a problem sheet. The same options give the same sheet on any machine.\n"
             "With no device named, the exercises draw on seven common GPUs. The kinds are\n"
             "occupancy, limit, blocks-at-once, threads-at-once, largest-block,\n"
             "register-budget, grid, last-wave, failure, smem-budget, idle-threads,\n"
             "best-block and rounding; and, only if --kind names them, divergence and\n"
             "coalescing.\n",
    .closing = "Examples:\n"
               "  lcadvise exercise --seed ada --count 8 -o ada.md\n"
               "  lcadvise exercise --seed ada --count 8 --answers -o ada-key.md\n"
               "  lcadvise exercise --kind divergence,coalescing --count 6 --answers\n"
               "  lcadvise exercise --gpu 1080ti --count 200 --format gift -o bank.txt\n",
    .takes = TAKES_GPU | TAKES_DUMP | TAKES_SEVERAL_DEVICES,
    .options = own_options,
    .option_count = LCA_COUNT(own_options),
};

static lca_status read_sheet(const command_arguments *arguments, lca_sheet *sheet)
{
    const char *const *own = arguments->own;
    *sheet = (lca_sheet){.seed = own[SEED] ? own[SEED] : "1",
                         .kinds = own[KIND],
                         .answers = own[ANSWERS],
                         .textbook = own[TEXTBOOK]};
    if (!*sheet->seed || strlen(sheet->seed) > LONGEST_SEED)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--seed needs 1 to %d characters, such as a name",
                        LONGEST_SEED);
    if (own[FORMAT] && strcasecmp(own[FORMAT], "gift") == 0)
        sheet->format = LCA_SHEET_GIFT;
    else if (own[FORMAT] && strcasecmp(own[FORMAT], "markdown") != 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--format needs markdown or gift, not '%.40s'",
                        own[FORMAT]);
    sheet->gpu_count = lca_most(arguments->named_device_count,
                                !arguments->index && lca_options_invent(&arguments->options));
    if (!sheet->gpu_count &&
        (arguments->index || lca_options_has(&arguments->options, LCA_OPTION_SMS)))
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s needs a GPU to apply to; add --gpu or --device",
                        arguments->index ? "index" : "sms");
    uint64_t count = 0;
    lca_status status = own[COUNT]
                            ? lca_number_read("count", own[COUNT],
                                              (lca_range){1, MOST_EXERCISES, LCA_UNIT_NONE}, &count)
                            : LCA_OK;
    sheet->count = count;
    return status;
}

/* A solution ends in a command that checks it, which must name the GPU as this one did. */
static void write_options(const command_arguments *arguments, lca_text *out)
{
    const named_device *named = arguments->named_devices;
    lca_text words = {0};
    if (arguments->named_device_count) {
        lca_text_add(&words, " --%s", named->is_path ? "device" : "gpu");
        lca_write_shell_word(named->text, &words);
    }
    if (named->is_path && arguments->index) {
        lca_text_add(&words, " --index");
        lca_write_shell_word(arguments->index, &words);
    }
    for (lca_option_id id = LCA_OPTION_SMS; id <= LCA_OPTION_SMEM_PER_SM; id++)
        if (lca_options_has(&arguments->options, id))
            lca_text_add(&words, " --%s %" PRIu64, lca_option_at(id)->name,
                         lca_options_number(&arguments->options, id));
    lca_write_printable(lca_text_string(&words), out);
    out->failed |= words.failed;
    lca_text_free(&words);
}

/* Of a dump with several GPUs, the first, unless --index picks another. */
static lca_status load_gpu(const command_arguments *arguments, size_t which, lca_sheet_gpu *gpu,
                           lca_text *naming)
{
    command_arguments alone = *arguments;
    alone.named_devices[0] = arguments->named_devices[which];
    alone.named_device_count = arguments->named_device_count > 0;
    alone.options.settings[LCA_OPTION_TEXTBOOK].count = arguments->own[TEXTBOOK] != NULL;
    device_list devices;
    lca_status status = load_named_devices(&alone, &devices);
    if (status == LCA_OK) {
        alone.index = devices.count > 1 ? "0" : alone.index;
        write_options(&alone, naming);
        *gpu = (lca_sheet_gpu){devices.items[0], lca_text_string(naming)};
        status = lca_text_status(naming);
    }
    free(devices.items);
    return status;
}

int command_exercise(int argc, char **argv)
{
    command_arguments arguments;
    int result = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &arguments, &result))
        return result;
    lca_sheet sheet;
    lca_sheet_gpu gpus[MAX_NAMED_DEVICES];
    lca_text namings[MAX_NAMED_DEVICES] = {{0}};
    lca_text out = {0};
    lca_status status = read_sheet(&arguments, &sheet);
    sheet.gpus = gpus;
    for (size_t i = 0; i < sheet.gpu_count && status == LCA_OK; i++)
        status = load_gpu(&arguments, i, &gpus[i], &namings[i]);
    if (status == LCA_OK)
        status = lca_sheet_write(&sheet, &out);
    result = status == LCA_OK ? save_text(arguments.own[OUTPUT], &out, STATUS_DONE)
                              : complain_of_error();
    for (size_t i = 0; i < sheet.gpu_count; i++)
        lca_text_free(&namings[i]);
    lca_text_free(&out);
    return result;
}
