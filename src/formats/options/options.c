#include "formats/options/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "formats/options/number.h"
#include "gpu/inputs.h"
#include "gpu/rules.h"

enum { STATIC_SMEM_LIMIT = 48 * 1024, DEFAULT_TOP = 4 };

static const uint32_t usual_block[3] = {256, 1, 1};

typedef enum value_kind { SWITCH, NUMBER, SIDES, MAPPING, GPU, ACCESS } value_kind;

typedef struct option_row {
    lca_option option;
    value_kind kind;
    lca_range range;
} option_row;

/* Values beyond what any GPU allows still pass, since "it cannot run" is the better answer. */
/* clang-format off */
#define COUNT_FROM(least) {least, UINT32_MAX, LCA_UNIT_NONE}
#define BYTES {0, UINT32_MAX, LCA_UNIT_BYTES}

static const option_row rows[LCA_OPTION_COUNT] = {
    [LCA_OPTION_GPU] = {{"gpu", "NAME",
        "a GPU or architecture: h100, 'RTX 4090', sm_86, 8.6"}, GPU, {0}},
    [LCA_OPTION_SMS] = {{"sms", "N",
        "the SM count, for an architecture or part of a GPU"}, NUMBER, {1, 65535, LCA_UNIT_NONE}},
    [LCA_OPTION_THREADS_PER_SM] = {{"threads-per-sm", "N",
        "with the next three, invent a GPU or change one"}, NUMBER, {32, 1 << 20, LCA_UNIT_NONE}},
    [LCA_OPTION_MAX_BLOCKS_PER_SM] = {{"max-blocks-per-sm", "N",
        "the block slots of an SM"}, NUMBER, {1, 4096, LCA_UNIT_NONE}},
    [LCA_OPTION_REGS_PER_SM] = {{"regs-per-sm", "N",
        "the registers of an SM"}, NUMBER, {1, 1 << 30, LCA_UNIT_NONE}},
    [LCA_OPTION_SMEM_PER_SM] = {{"smem-per-sm", "BYTES",
        "the shared memory of an SM"}, NUMBER, {1, 1 << 30, LCA_UNIT_BYTES}},
    [LCA_OPTION_REGS] = {{"regs", "R",
        "registers per thread, as nvcc -Xptxas -v prints them"}, NUMBER, COUNT_FROM(1)},
    [LCA_OPTION_SMEM] = {{"smem", "BYTES",
        "shared memory per block; over 48K it is dynamic"}, NUMBER, BYTES},
    [LCA_OPTION_BARRIERS] = {{"barriers", "N",
        "named barriers that a block uses"}, NUMBER, {0, 16, LCA_UNIT_NONE}},
    [LCA_OPTION_DYNAMIC_SMEM] = {{"dynamic-smem", "BYTES",
        "dynamic shared memory per block"}, NUMBER, BYTES},
    [LCA_OPTION_SMEM_PER_THREAD] = {{"smem-per-thread", "BYTES",
        "dynamic shared memory for each thread of the block"}, NUMBER, BYTES},
    [LCA_OPTION_HALO] = {{"halo", "H",
        "cells added to each side length of that tile"}, NUMBER, {0, 65535, LCA_UNIT_NONE}},
    [LCA_OPTION_CARVEOUT] = {{"carveout", "PERCENT",
        "the preferred shared memory carve-out"}, NUMBER, {0, 100, LCA_UNIT_PERCENT}},
    [LCA_OPTION_SIZE] = {{"size", "NX[xNY[xNZ]]",
        "the elements to cover; by rows, COLUMNSxROWS"}, SIDES, {0, UINT64_MAX, LCA_UNIT_NONE}},
    [LCA_OPTION_MAPPING] = {{"mapping", "each|stride|rows|warps",
        "a thread for each element, a grid-stride loop, or a block or a warp for each row"}, MAPPING, {0}},
    [LCA_OPTION_PER_THREAD] = {{"per-thread", "X[xY[xZ]]",
        "elements that each thread covers"}, SIDES, COUNT_FROM(1)},
    [LCA_OPTION_EXACT] = {{"exact", NULL,
        "no bounds check: the block must divide the size"}, SWITCH, {0}},
    [LCA_OPTION_ANY_BLOCK] = {{"any-block", NULL,
        "any block is right: drop what the code suggests"}, SWITCH, {0}},
    [LCA_OPTION_BLOCK] = {{"block", "X[xY[xZ]]",
        "judge this block instead of choosing one"}, SIDES, COUNT_FROM(1)},
    [LCA_OPTION_GRID] = {{"grid", "X[xY[xZ]]",
        "judge this grid too"}, SIDES, COUNT_FROM(1)},
    [LCA_OPTION_MAX_BLOCK] = {{"max-block", "N",
        "at most N threads in a block"}, NUMBER, COUNT_FROM(1)},
    [LCA_OPTION_MULTIPLE] = {{"multiple", "N",
        "a multiple of N threads in a block"}, NUMBER, COUNT_FROM(1)},
    [LCA_OPTION_POW2] = {{"pow2", NULL,
        "a power of two threads in a block"}, SWITCH, {0}},
    [LCA_OPTION_SQUARE] = {{"square", NULL,
        "a block as wide as it is high"}, SWITCH, {0}},
    [LCA_OPTION_COOPERATIVE] = {{"cooperative", NULL,
        "a grid that is all resident at once, for grid.sync()"}, SWITCH, {0}},
    [LCA_OPTION_CLUSTER] = {{"cluster", "N",
        "blocks per cluster, along x; over 8 is not portable"}, NUMBER, COUNT_FROM(1)},
    [LCA_OPTION_ACCESS] = {{"access", "INDEX",
        "count a warp's sectors for 'a[2*x + 1]' or the like"}, ACCESS, {0}},
    [LCA_OPTION_TEXTBOOK] = {{"textbook", NULL,
        "plain division, with no allocation units or reserve"}, SWITCH, {0}},
    [LCA_OPTION_TOP] = {{"top", "K",
        "give K launches: the advice, then those worth timing"}, NUMBER, {1, 65535, LCA_UNIT_NONE}},
    [LCA_OPTION_BLOCKS_PER_SM] = {{"blocks-per-sm", "N",
        "the most registers and memory that keep N blocks"}, NUMBER, COUNT_FROM(1)},
    [LCA_OPTION_EXPLAIN] = {{"explain", NULL,
        "show the arithmetic, step by step"}, SWITCH, {0}},
};
/* clang-format on */

const lca_option *lca_option_at(lca_option_id id)
{
    return &rows[id].option;
}

const char *lca_well_known_gpu(size_t index)
{
    static const char *const aliases[] = {"k80",     "gtx980",  "1080ti", "v100", "t4",     "a100",
                                          "rtx3090", "rtx4090", "h100",   "b200", "rtx5090"};
    return index < LCA_COUNT(aliases) ? aliases[index] : NULL;
}

/* ---- Setting options ---- */

static lca_status read_mapping(const char *value, uint64_t *mapping)
{
    for (*mapping = LCA_MAPPING_EACH; lca_mapping_name((uint32_t)*mapping); ++*mapping)
        if (strcasecmp(value, lca_mapping_name((uint32_t)*mapping)) == 0)
            return LCA_OK;
    return LCA_FAIL(LCA_ERR_ARGUMENT, "--mapping needs each, stride, rows or warps, not '%.40s'",
                    value);
}

static lca_status set_gpu(lca_options *options, const char *value)
{
    lca_device device = LCA_DEVICE_INIT;
    lca_device earlier = LCA_DEVICE_INIT;
    if (strlen(value) >= sizeof options->gpu)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "--gpu '%.40s...' is too long; see lcadvise gpus",
                        value);
    lca_status status = lca_device_find(value, &device);
    if (status != LCA_OK)
        return status;
    if (lca_options_has(options, LCA_OPTION_GPU) &&
        lca_device_find(options->gpu, &earlier) == LCA_OK &&
        memcmp(&device, &earlier, sizeof device) != 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--gpu is given twice, as %s and %s; keep one",
                        options->gpu, value);
    snprintf(options->gpu, sizeof options->gpu, "%s", value);
    options->settings[LCA_OPTION_GPU] = (lca_setting){1, {1}};
    return LCA_OK;
}

static lca_status set_access(lca_options *options, const char *value)
{
    lca_typed_access access;
    if (lca_access_read(value, usual_block, &access) != LCA_OK)
        return LCA_ERR_ARGUMENT;
    if (lca_options_access(options) && strcmp(options->access, value) != 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--access is given twice; ask about one at a time");
    snprintf(options->access, sizeof options->access, "%s", value);
    options->settings[LCA_OPTION_ACCESS] = (lca_setting){1, {1}};
    return LCA_OK;
}

static lca_status read_setting(const option_row *row, const char *value, lca_setting *setting)
{
    const char *name = row->option.name;
    *setting = (lca_setting){1, {1}};
    switch (row->kind) {
    case NUMBER:
        return lca_number_read(name, value, row->range, setting->numbers);
    case SIDES:
        return lca_sides_read(name, value, row->range, setting->numbers, &setting->count);
    case MAPPING:
        return read_mapping(value, setting->numbers);
    default:
        return LCA_OK;
    }
}

lca_status lca_options_set(lca_options *options, const char *name, const char *value)
{
    size_t id = 0;
    while (id < LCA_OPTION_COUNT && strcmp(rows[id].option.name, name) != 0)
        id++;
    if (id == LCA_OPTION_COUNT)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "there is no option --%.40s; see lcadvise --help", name);
    if (!value)
        value = "";
    if (rows[id].kind == GPU)
        return set_gpu(options, value);
    if (rows[id].kind == ACCESS)
        return set_access(options, value);

    lca_setting setting;
    lca_status status = read_setting(&rows[id], value, &setting);
    if (status != LCA_OK)
        return status;
    const lca_setting *earlier = &options->settings[id];
    if (earlier->count && memcmp(earlier->numbers, setting.numbers, sizeof setting.numbers) != 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s is given twice, with different values; keep one",
                        name);
    options->settings[id] = setting;
    return LCA_OK;
}

/* ---- What the options come to ---- */

/* For options whose range fits 32 bits. */
static uint32_t small_number(const lca_options *options, lca_option_id id)
{
    return (uint32_t)lca_options_number(options, id);
}

bool lca_options_invent(const lca_options *options)
{
    for (lca_option_id id = LCA_OPTION_THREADS_PER_SM; id <= LCA_OPTION_SMEM_PER_SM; id++)
        if (lca_options_has(options, id))
            return true;
    return false;
}

bool lca_options_ask_only_of_warps(const lca_options *options)
{
    bool has_block = lca_options_has(options, LCA_OPTION_BLOCK);
    if (options->about_warps && has_block)
        return true;
    bool asks_of_sm =
        lca_options_has(options, LCA_OPTION_REGS) || lca_options_has(options, LCA_OPTION_SMEM) ||
        lca_options_has(options, LCA_OPTION_TEXTBOOK) ||
        lca_options_has(options, LCA_OPTION_BLOCKS_PER_SM) || lca_options_invent(options);
    return !asks_of_sm && (lca_options_access(options) ||
                           (has_block && lca_options_has(options, LCA_OPTION_SIZE)));
}

static lca_status set_limits(const lca_options *options, bool is_invented, lca_device *device)
{
    uint32_t *const limits[] = {&device->max_threads_per_sm, &device->max_blocks_per_sm,
                                &device->regs_per_sm, &device->smem_per_sm};
    for (size_t i = 0; i < LCA_COUNT(limits); i++) {
        lca_option_id id = LCA_OPTION_THREADS_PER_SM + i;
        if (lca_options_has(options, id))
            *limits[i] = small_number(options, id);
        else if (is_invented && !lca_options_has(options, LCA_OPTION_TEXTBOOK))
            return LCA_FAIL(LCA_ERR_ARGUMENT,
                            "the invented GPU has no --%s; add it, or --gpu NAME for the rest, or "
                            "--textbook, under which a limit that is left out does not bind",
                            rows[id].option.name);
    }
    size_t length = strlen(device->name);
    snprintf(device->name + length, sizeof device->name - length, "%s",
             is_invented ? "Invented GPU"
             : length    ? " (changed)"
                         : "");
    return LCA_OK;
}

lca_status lca_options_device(const lca_options *options, const lca_device *source,
                              lca_device *device)
{
    lca_device found = LCA_DEVICE_INIT;
    bool is_named = source || lca_options_has(options, LCA_OPTION_GPU);
    if (!is_named && !lca_options_invent(options))
        return LCA_FAIL(LCA_ERR_ARGUMENT, "no GPU is named; add --gpu NAME or --device FILE");
    lca_status status = source || !is_named ? LCA_OK : lca_device_find(options->gpu, &found);
    *device = source ? *source : found;
    if (lca_options_has(options, LCA_OPTION_SMS))
        device->sm_count = small_number(options, LCA_OPTION_SMS);
    return status == LCA_OK && lca_options_invent(options) ? set_limits(options, !is_named, device)
                                                           : status;
}

static lca_status check_together(const lca_options *options, bool has_source)
{
    static const struct {
        lca_option_id option, needs;
    } pairs[] = {
        {LCA_OPTION_GRID, LCA_OPTION_BLOCK},
        {LCA_OPTION_BLOCKS_PER_SM, LCA_OPTION_BLOCK},
        {LCA_OPTION_HALO, LCA_OPTION_SMEM_PER_THREAD},
    };
    for (size_t i = 0; i < LCA_COUNT(pairs); i++)
        if (lca_options_number(options, pairs[i].option) &&
            !lca_options_has(options, pairs[i].needs))
            return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s needs --%s; add it",
                            rows[pairs[i].option].option.name, rows[pairs[i].needs].option.name);
    if (!has_source && !lca_options_has(options, LCA_OPTION_REGS) &&
        !lca_options_has(options, LCA_OPTION_TEXTBOOK) &&
        !lca_options_has(options, LCA_OPTION_BLOCKS_PER_SM) &&
        !lca_options_ask_only_of_warps(options))
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "no kernel is given; add --regs R (nvcc -Xptxas -v prints it), or --from "
                        "FILE with a build log or a binary");
    uint64_t mapping = lca_options_number(options, LCA_OPTION_MAPPING);
    unsigned dims = options->settings[LCA_OPTION_SIZE].count;
    if ((mapping == LCA_MAPPING_ROWS || mapping == LCA_MAPPING_WARPS) && dims % 2)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--mapping %s needs two extents: --size COLUMNSxROWS",
                        lca_mapping_name((uint32_t)mapping));
    for (unsigned axis = dims; dims && axis < 3; axis++)
        if (options->settings[LCA_OPTION_PER_THREAD].numbers[axis] > 1)
            return LCA_FAIL(LCA_ERR_ARGUMENT,
                            "--per-thread has more sides than --size; give both for each axis");
    return LCA_OK;
}

static lca_problem problem_of(const lca_options *options)
{
    static const uint32_t flags[LCA_OPTION_COUNT] = {
        [LCA_OPTION_POW2] = LCA_POW2,
        [LCA_OPTION_SQUARE] = LCA_SQUARE,
        [LCA_OPTION_COOPERATIVE] = LCA_COOPERATIVE,
        [LCA_OPTION_TEXTBOOK] = LCA_TEXTBOOK,
        [LCA_OPTION_EXACT] = LCA_EXACT,
        [LCA_OPTION_ANY_BLOCK] = LCA_ANY_BLOCK,
    };
    lca_problem problem = LCA_PROBLEM_INIT;
    for (lca_option_id id = 0; id < LCA_OPTION_COUNT; id++)
        if (lca_options_has(options, id))
            problem.flags |= flags[id];
    problem.dims = options->settings[LCA_OPTION_SIZE].count;
    for (int axis = 0; axis < 3; axis++) {
        problem.size[axis] = options->settings[LCA_OPTION_SIZE].numbers[axis];
        problem.block[axis] = (uint32_t)options->settings[LCA_OPTION_BLOCK].numbers[axis];
        problem.grid[axis] = (uint32_t)options->settings[LCA_OPTION_GRID].numbers[axis];
        problem.per_thread[axis] = (uint32_t)options->settings[LCA_OPTION_PER_THREAD].numbers[axis];
    }
    problem.mapping = small_number(options, LCA_OPTION_MAPPING);
    problem.max_block_threads = small_number(options, LCA_OPTION_MAX_BLOCK);
    problem.block_multiple = small_number(options, LCA_OPTION_MULTIPLE);
    problem.cluster = small_number(options, LCA_OPTION_CLUSTER);
    problem.halo = small_number(options, LCA_OPTION_HALO);
    problem.dynamic_smem = lca_options_number(options, LCA_OPTION_DYNAMIC_SMEM);
    problem.smem_per_thread = lca_options_number(options, LCA_OPTION_SMEM_PER_THREAD);
    return problem;
}

/* An access along x alone lies the same under any block of whole warps. */
static lca_status stand_in_block(const char *access, lca_problem *problem)
{
    lca_typed_access typed;
    lca_status status = lca_access_read(access, usual_block, &typed);
    if (status == LCA_OK && typed.needs_block)
        return LCA_FAIL(
            LCA_ERR_ARGUMENT,
            "--access '%s' depends on the block's shape; add one, such as --block 16x16", access);
    problem->block[0] = usual_block[0];
    return status;
}

lca_status lca_options_launch(const lca_options *options, const lca_kernel *source,
                              lca_kernel *kernel, lca_problem *problem)
{
    *kernel = source ? *source : (lca_kernel)LCA_KERNEL_INIT;
    *problem = problem_of(options);
    /* The launch text shows the opt-in that this needs. */
    if (lca_most(problem->cluster, lca_volume(kernel->required_cluster)) > LCA_PORTABLE_CLUSTER)
        problem->flags |= LCA_NONPORTABLE_CLUSTER;
    if (lca_options_has(options, LCA_OPTION_REGS))
        kernel->regs = small_number(options, LCA_OPTION_REGS);
    if (lca_options_has(options, LCA_OPTION_BARRIERS))
        kernel->barriers = small_number(options, LCA_OPTION_BARRIERS);
    if (lca_options_has(options, LCA_OPTION_CARVEOUT)) {
        kernel->carveout_percent = small_number(options, LCA_OPTION_CARVEOUT);
        kernel->flags |= LCA_KERNEL_CARVEOUT;
    }
    if (lca_options_has(options, LCA_OPTION_SMEM))
        kernel->static_smem = lca_options_number(options, LCA_OPTION_SMEM);
    if (lca_options_number(options, LCA_OPTION_SMEM) > STATIC_SMEM_LIMIT) {
        problem->dynamic_smem += kernel->static_smem;
        kernel->static_smem = 0;
    }
    lca_status status = check_together(options, source != NULL);
    if (status == LCA_OK && !source && !problem->block[0] && lca_options_ask_only_of_warps(options))
        status = stand_in_block(options->access, problem);
    return status;
}

size_t lca_options_top(const lca_options *options)
{
    return lca_options_has(options, LCA_OPTION_TOP) ? small_number(options, LCA_OPTION_TOP)
                                                    : DEFAULT_TOP;
}

lca_status lca_options_advise(const lca_options *options, const lca_device *device,
                              const lca_kernel *kernel, lca_advice **advice)
{
    lca_device used_device;
    lca_kernel used_kernel;
    lca_problem problem;
    *advice = NULL;
    lca_status status = lca_options_device(options, device, &used_device);
    if (status == LCA_OK)
        status = lca_options_launch(options, kernel, &used_kernel, &problem);
    if (status != LCA_OK)
        return status;
    return lca_advise(&used_device, &used_kernel, &problem, lca_options_top(options), advice);
}

size_t lca_options_notes(const lca_options *options, const lca_note *caveat, lca_note notes[2])
{
    size_t count = 0;
    bool doubts_regs = caveat && strncmp(caveat->code, "regs_", strlen("regs_")) == 0;
    if (caveat && !(doubts_regs && lca_options_has(options, LCA_OPTION_REGS)))
        notes[count++] = *caveat;
    if (lca_options_number(options, LCA_OPTION_SMEM) > STATIC_SMEM_LIMIT)
        notes[count++] =
            (lca_note){"smem_taken_as_dynamic", "static shared memory stops at 48 KB, so --smem is "
                                                "taken as dynamic: declare it extern __shared__"};
    return count;
}

/* ---- The command line ---- */

void lca_write_shell_word(const char *word, lca_text *out)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    const char *quote = !*word || word[strspn(word, plain)] ? "'" : "";
    lca_text_add(out, " %s", quote);
    for (; *word; word++)
        lca_text_add(out, "%s%c", *word == '\'' ? "'\\'" : "", *word);
    lca_text_add(out, "%s", quote);
}

void lca_options_write(const lca_options *options, lca_text *out)
{
    for (size_t id = 0; id < LCA_OPTION_COUNT; id++) {
        const lca_setting *setting = &options->settings[id];
        if (!setting->count)
            continue;
        lca_text_add(out, " --%s", rows[id].option.name);
        if (rows[id].kind == GPU)
            lca_write_shell_word(options->gpu, out);
        else if (rows[id].kind == ACCESS)
            lca_write_shell_word(options->access, out);
        else if (rows[id].kind == MAPPING)
            lca_write_shell_word(lca_mapping_name((uint32_t)setting->numbers[0]), out);
        else if (rows[id].kind != SWITCH)
            for (unsigned i = 0; i < setting->count; i++)
                lca_text_add(out, "%c%" PRIu64, i ? 'x' : ' ', setting->numbers[i]);
    }
}
