#include "teach/exercise.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* ---- Drawing numbers ---- */

/* SplitMix64: the C library's generators differ between machines. */
uint32_t lca_exercise_draw(lca_exercise *exercise, uint32_t least, uint32_t most)
{
    uint64_t bits = exercise->random += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    bits ^= bits >> 31;
    return most > least ? least + (uint32_t)(bits % ((uint64_t)most - least + 1)) : most;
}

void lca_exercise_set(lca_exercise *exercise, lca_option_id id, uint64_t number)
{
    exercise->options.settings[id] = (lca_setting){number > 0, {number, 1, 1}};
}

void lca_exercise_set_sides(lca_exercise *exercise, lca_option_id id, uint64_t x, uint64_t y,
                            uint64_t z)
{
    exercise->options.settings[id] = (lca_setting){z > 1 ? 3 : y > 1 ? 2 : 1, {x, y, z}};
}

void lca_exercise_draw_block(lca_exercise *exercise)
{
    static const uint32_t blocks[] = {32,  64,  96,  100, 128, 128, 160, 192, 200,
                                      256, 256, 320, 384, 500, 512, 640, 768, 1024};
    lca_exercise_set(exercise, LCA_OPTION_BLOCK, LCA_DRAW_FROM(exercise, blocks));
}

void lca_exercise_draw_regs(lca_exercise *exercise)
{
    uint32_t most = lca_exercise_draw(exercise, 0, 2) ? 64 : 128;
    uint32_t regs = lca_exercise_draw(exercise, 16, most);
    if (exercise->gpu->device.regs_per_sm)
        lca_exercise_set(exercise, LCA_OPTION_REGS, regs);
}

void lca_exercise_draw_smem(lca_exercise *exercise)
{
    static const uint32_t sizes[] = {0,    0,    1024,  2048,  3000,  4096,  4224,  5000, 6144,
                                     8192, 8448, 10000, 12288, 16384, 20000, 24576, 32768};
    uint32_t smem = LCA_DRAW_FROM(exercise, sizes);
    if (exercise->gpu->device.smem_per_sm)
        lca_exercise_set(exercise, LCA_OPTION_SMEM, smem);
}

void lca_exercise_draw_kernel(lca_exercise *exercise)
{
    lca_exercise_draw_block(exercise);
    lca_exercise_draw_regs(exercise);
    lca_exercise_draw_smem(exercise);
}

/* ---- Asking the core ---- */

const lca_choice *lca_exercise_ask(lca_exercise *exercise)
{
    lca_advice_free(exercise->advice);
    exercise->advice = NULL;
    if (exercise->status != LCA_OK)
        return NULL;
    const lca_kernel unread = LCA_KERNEL_INIT;
    lca_advice *advice = NULL;
    lca_status status =
        lca_options_advise(&exercise->options, &exercise->gpu->device, &unread, &advice);
    exercise->advice = advice;
    if (status != LCA_OK && status != LCA_ERR_LAUNCH)
        exercise->status = status;
    return status == LCA_OK ? advice->choices[0] : NULL;
}

double lca_exercise_show_steps(lca_exercise *exercise, const char *first, const char *last)
{
    const lca_advice *advice = exercise->advice;
    double value = 0;
    bool showing = false;
    for (size_t i = 0; advice && i < advice->step_count; i++) {
        const lca_step *step = advice->steps[i];
        showing |= !first || strcmp(step->code, first) == 0;
        if (!showing)
            continue;
        lca_text_add(&exercise->working, "%s: %s\n", step->title, step->working);
        value = step->value;
        if (strcmp(step->code, last) == 0)
            break;
    }
    return value;
}

/* ---- Wording ---- */

typedef struct fact {
    uint64_t value; /* 0 leaves the fact out. */
    const char *noun;
} fact;

/* `opening`, then "1 a, 2 bs and 3 cs", then `closing`; nothing if there are no facts. */
static void list_facts(lca_text *out, const char *opening, const fact facts[3], const char *closing)
{
    int left = !!facts[0].value + !!facts[1].value + !!facts[2].value;
    lca_text_add(out, "%s", left ? opening : "");
    for (int i = 0; i < 3; i++) {
        if (!facts[i].value)
            continue;
        left--;
        lca_text_add(out, "%" PRIu64 " %s%s", facts[i].value, facts[i].noun,
                     left > 1 ? ", "
                     : left   ? " and "
                              : closing);
    }
}

static void give_sm(lca_exercise *exercise, const lca_device *device, lca_text *out)
{
    bool rounds = !exercise->textbook;
    list_facts(
        out, " An SM holds at most ",
        (fact[3]){{device->max_threads_per_sm, "threads"}, {device->max_blocks_per_sm, "blocks"}},
        ".");
    if (device->regs_per_sm && lca_options_has(&exercise->options, LCA_OPTION_REGS)) {
        lca_text_add(out, " It has %u registers", device->regs_per_sm);
        if (rounds && device->warp_alloc_granularity > 1)
            lca_text_add(out, " in %u parts", device->warp_alloc_granularity);
        if (rounds && device->reg_alloc_unit > 1)
            lca_text_add(out, ", granted in units of %u", device->reg_alloc_unit);
        lca_text_add(out, ".");
    }
    if (device->smem_per_sm) {
        lca_text_add(out, " It has %u bytes of shared memory", device->smem_per_sm);
        if (rounds && device->smem_alloc_unit > 1)
            lca_text_add(out, ", granted in units of %u", device->smem_alloc_unit);
        if (rounds && device->smem_reserved_per_block)
            lca_text_add(out, ", with a reserve of %u for each block",
                         device->smem_reserved_per_block);
        lca_text_add(out, ".");
    }
}

void lca_exercise_give(lca_exercise *exercise, unsigned facts)
{
    const lca_device *device = &exercise->gpu->device;
    lca_text *out = &exercise->given;
    lca_text_add(out, "GPU: %s", lca_name_of(device));
    if (facts & LCA_GIVE_SM_COUNT)
        lca_text_add(out, ", with %s", lca_counted(device->sm_count, "SM").text);
    if (facts & LCA_GIVE_CORES)
        lca_text_add(out, ", with %u CUDA cores on each SM", device->cores_per_sm);
    lca_text_add(out, ".");
    if (facts & LCA_GIVE_SM)
        give_sm(exercise, device, out);
    uint32_t smem = device->smem_per_block_optin > device->smem_per_block
                        ? device->smem_per_block_optin
                        : device->smem_per_block;
    if (facts & LCA_GIVE_BLOCK)
        list_facts(out, " A block may have ",
                   (fact[3]){{device->max_threads_per_block, "threads"},
                             {device->regs_per_block, "registers"},
                             {smem, "bytes of shared memory"}},
                   ".");
    if (facts & LCA_GIVE_SIDES)
        lca_text_add(out, " The sides of a block may be %s, and those of a grid %s.",
                     lca_by_sides(device->max_block).text, lca_by_sides(device->max_grid).text);
}

void lca_exercise_describe(lca_exercise *exercise)
{
    const lca_options *options = &exercise->options;
    const uint64_t *sides = options->settings[LCA_OPTION_BLOCK].numbers;
    uint32_t block[3] = {sides[0], sides[1], sides[2]};
    lca_text *out = &exercise->question;
    size_t start = out->length;
    list_facts(out, "A kernel uses ",
               (fact[3]){{lca_options_number(options, LCA_OPTION_REGS), "registers per thread"},
                         {lca_options_number(options, LCA_OPTION_SMEM),
                          "bytes of shared memory per block"}},
               ". ");
    if (block[0])
        lca_text_add(out, "%s is launched with blocks of %s threads. ",
                     out->length > start ? "It" : "A kernel", lca_by_sides(block).text);
}

void lca_exercise_add_option(lca_exercise *exercise, const char *text, bool right)
{
    exercise->form = LCA_ANSWER_OPTION;
    if (right)
        exercise->answer = (double)exercise->option_count;
    lca_words *option = &exercise->offered[exercise->option_count++];
    snprintf(option->text, sizeof option->text, "%s", text);
}

lca_words lca_exercise_answer(const lca_exercise *exercise)
{
    if (exercise->form == LCA_ANSWER_OPTION)
        return exercise->offered[(size_t)exercise->answer];
    if (exercise->form == LCA_ANSWER_GRID)
        return lca_by_sides(exercise->grid);
    lca_words words;
    snprintf(words.text, sizeof words.text, "%s%s", lca_decimal(exercise->answer, 1).text,
             exercise->form == LCA_ANSWER_PERCENT ? "%" : "");
    return words;
}

void lca_exercise_command(const lca_exercise *exercise, lca_text *out)
{
    lca_text_add(out, "lcadvise%s", exercise->gpu->options);
    lca_options_write(&exercise->options, out);
    if (!lca_options_has(&exercise->options, LCA_OPTION_BLOCKS_PER_SM))
        lca_text_add(out, " --explain");
}

const char *lca_sheet_rules(const lca_sheet *sheet)
{
#define WARP_RULE "A warp is 32 threads, and a block takes whole warps.\n"
#define SHARED_RULES                                                                               \
    WARP_RULE                                                                                      \
    "An SM holds whole blocks: as many as its scarcest resource allows.\n"                         \
    "Occupancy is the warps on an SM over the most that it can hold.\n"
    if (!sheet->asks_of_sm)
        return WARP_RULE;
    if (sheet->textbook)
        return SHARED_RULES "Use plain division for registers and shared memory. A limit that is "
                            "not given does not bind.\n";
    return SHARED_RULES "A warp's registers are rounded up to the unit. They must all lie in one "
                        "part of the register file, so count the warps that fit in one part.\n"
                        "A block's shared memory, with the reserve if there is one, is rounded up "
                        "to the unit.\n";
}
