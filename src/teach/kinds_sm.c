/* Exercises on what one SM holds. */
#include <inttypes.h>

#include "render/advice_text.h"
#include "teach/exercise.h"

enum { WARP = 32 };

bool lca_pose_occupancy(lca_exercise *exercise)
{
    lca_exercise_draw_kernel(exercise);
    const lca_choice *choice = lca_exercise_ask(exercise);
    if (!choice)
        return false;
    lca_exercise_give(exercise, LCA_GIVE_SM);
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question, "What is its occupancy, in percent?");
    exercise->form = LCA_ANSWER_PERCENT;
    exercise->answer = 100 * lca_exercise_show_steps(exercise, NULL, "occupancy");
    return true;
}

bool lca_pose_limit(lca_exercise *exercise)
{
    /* The answer is drawn first, or registers would nearly always be it. */
    uint32_t wanted = 1U << lca_exercise_draw(exercise, 0, LCA_LIMIT_SHARED_MEMORY);
    const lca_choice *choice = NULL;
    for (int draw = 0; draw < 16 && !(choice && choice->occupancy->limited_by == wanted); draw++) {
        lca_exercise_draw_kernel(exercise);
        choice = lca_exercise_ask(exercise);
    }
    if (!choice || choice->occupancy->limited_by != wanted)
        return false;
    const lca_device *device = &exercise->gpu->device;
    const uint32_t has[] = {[LCA_LIMIT_WARPS] = device->max_threads_per_sm,
                            [LCA_LIMIT_BLOCKS] = device->max_blocks_per_sm,
                            [LCA_LIMIT_REGISTERS] = device->regs_per_sm,
                            [LCA_LIMIT_SHARED_MEMORY] = device->smem_per_sm};
    for (size_t limit = 0; limit < LCA_COUNT(has); limit++) {
        lca_text name = {0};
        lca_write_limits(1U << limit, &name);
        if (has[limit])
            lca_exercise_add_option(exercise, lca_text_string(&name), wanted == 1U << limit);
        exercise->question.failed |= name.failed;
        lca_text_free(&name);
    }
    lca_exercise_give(exercise, LCA_GIVE_SM);
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question, "What keeps an SM from holding one more block?");
    lca_exercise_show_steps(exercise, NULL, "blocks_per_sm");
    return exercise->option_count > 1;
}

bool lca_pose_best_block(lca_exercise *exercise)
{
    uint32_t blocks[4], best = 0, ties = 0;
    double highest = 0;
    lca_exercise_draw_regs(exercise);
    lca_exercise_draw_smem(exercise);
    for (uint32_t i = 0; i < LCA_COUNT(blocks); i++) {
        blocks[i] = WARP * lca_exercise_draw(exercise, 1U << (i + 1), (1U << (i + 2)) - 1);
        lca_exercise_set(exercise, LCA_OPTION_BLOCK, blocks[i]);
        const lca_choice *choice = lca_exercise_ask(exercise);
        if (!choice)
            return false;
        lca_text_add(&exercise->working, "With %u threads, %s. Occupancy: %s\n", blocks[i],
                     lca_step_find(exercise->advice, "blocks_per_sm")->working,
                     lca_step_find(exercise->advice, "occupancy")->working);
        ties += choice->occupancy->fraction == highest;
        if (choice->occupancy->fraction > highest) {
            highest = choice->occupancy->fraction;
            best = i;
            ties = 0;
        }
    }
    for (uint32_t i = 0; i < LCA_COUNT(blocks); i++)
        lca_exercise_add_option(exercise, lca_counted(blocks[i], "thread").text, i == best);
    lca_text_add(&exercise->working, "The fullest SM need not be the fastest launch.\n");
    lca_exercise_set(exercise, LCA_OPTION_BLOCK, 0);
    lca_exercise_give(exercise, LCA_GIVE_SM);
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question, "Which of these blocks gives the highest occupancy?");
    lca_exercise_set(exercise, LCA_OPTION_BLOCK, blocks[best]);
    return ties == 0;
}

bool lca_pose_rounding(lca_exercise *exercise)
{
    if (exercise->textbook)
        return false;
    lca_exercise_draw_kernel(exercise);
    lca_exercise_set(exercise, LCA_OPTION_TEXTBOOK, 1);
    const lca_step *blocks =
        lca_exercise_ask(exercise) ? lca_step_find(exercise->advice, "blocks_per_sm") : NULL;
    if (!blocks || !blocks->hardware || blocks->hardware->value < 1)
        return false;
    lca_exercise_give(exercise, LCA_GIVE_SM);
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question,
                 "Plain division, with no units, parts or reserve, says that an SM holds %s. How "
                 "many does it really hold?",
                 lca_counted((uint64_t)blocks->value, "block").text);
    lca_text_add(&exercise->working, "By plain division, %s. On the hardware:\n", blocks->working);
    lca_exercise_set(exercise, LCA_OPTION_TEXTBOOK, 0);
    lca_exercise_ask(exercise);
    exercise->answer = lca_exercise_show_steps(exercise, NULL, "blocks_per_sm");
    lca_exercise_set(exercise, LCA_OPTION_TEXTBOOK, 1);
    return true;
}

bool lca_pose_largest_block(lca_exercise *exercise)
{
    const lca_device *device = &exercise->gpu->device;
    uint32_t most = device->max_regs_per_thread ? device->max_regs_per_thread : 255;
    lca_exercise_set(exercise, LCA_OPTION_REGS, lca_exercise_draw(exercise, 16, most));
    lca_exercise_set(exercise, LCA_OPTION_BLOCK, WARP);
    if (!device->regs_per_sm || !lca_exercise_ask(exercise))
        return false;
    uint32_t largest = exercise->advice->max_block_threads;
    lca_exercise_set(exercise, LCA_OPTION_BLOCK, 0);
    lca_exercise_give(exercise, LCA_GIVE_SM | LCA_GIVE_BLOCK);
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question, "What is the largest block that can launch, in threads?");

    lca_exercise_set(exercise, LCA_OPTION_BLOCK, (uint64_t)largest + 1);
    if (lca_exercise_ask(exercise) || !exercise->advice ||
        exercise->advice->choices[0]->occupancy->limited_by != 1U << LCA_LIMIT_REGISTERS)
        return false;
    if (!exercise->textbook) {
        /* A few GPUs stop a block sooner than the sheet's rules say. */
        lca_exercise_show_steps(exercise, "regs_per_warp", "regs_per_warp");
        double warps =
            lca_exercise_show_steps(exercise, "warps_by_registers", "warps_by_registers");
        if (warps * WARP != largest)
            return false;
    }
    exercise->answer = lca_exercise_show_steps(exercise, "largest_block", "largest_block");
    lca_text_add(&exercise->working, "With one thread more, no block fits: %s\n",
                 lca_step_find(exercise->advice, "limit_registers")->working);
    return true;
}

/* ---- Budgets ---- */

typedef struct budgeted {
    lca_option_id option;
    lca_limit limit;
    const char *noun;
    const char *first_step;
    const char *last_step;
} budgeted;

static bool find_budget(lca_exercise *exercise, uint32_t blocks, lca_budget *budget)
{
    if (!lca_exercise_ask(exercise))
        return false;
    const lca_advice *advice = exercise->advice;
    lca_status status =
        lca_budget_compute(advice->device, advice->kernel, advice->problem, blocks, budget);
    if (status != LCA_ERR_LAUNCH)
        exercise->status = status;
    return status == LCA_OK;
}

/* The solution shows that `most` keeps the blocks, and that one more does not. */
static bool show_both_sides(lca_exercise *exercise, const budgeted *resource, uint64_t most,
                            uint32_t blocks)
{
    for (uint64_t amount = most; amount <= most + 1; amount++) {
        lca_exercise_set(exercise, resource->option, amount);
        const lca_choice *choice = lca_exercise_ask(exercise);
        if (!choice || (choice->occupancy->blocks_per_sm >= blocks) != (amount == most))
            return false;
        lca_text_add(&exercise->working, "With %s there is room for %s%s:\n",
                     lca_counted(amount, resource->noun).text, amount == most ? "" : "only ",
                     lca_counted(choice->occupancy->blocks_by[resource->limit], "block").text);
        lca_exercise_show_steps(exercise, resource->first_step, resource->last_step);
    }
    exercise->answer = (double)most;
    lca_exercise_set(exercise, LCA_OPTION_BLOCKS_PER_SM, blocks);
    return true;
}

bool lca_pose_register_budget(lca_exercise *exercise)
{
    static const budgeted registers = {LCA_OPTION_REGS, LCA_LIMIT_REGISTERS, "register",
                                       "regs_per_warp", "limit_registers"};
    lca_budget budget = LCA_BUDGET_INIT;
    lca_exercise_draw_block(exercise);
    uint32_t blocks = lca_exercise_draw(exercise, 2, 12);
    if (!exercise->gpu->device.regs_per_sm || !find_budget(exercise, blocks, &budget) ||
        budget.max_regs < 8)
        return false;
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question,
                 "It uses no shared memory. What is the most registers per thread that lets an SM "
                 "hold %u blocks?",
                 blocks);
    if (!show_both_sides(exercise, &registers, budget.max_regs, blocks))
        return false;
    lca_text_add(&exercise->working, "%s holds the compiler to this budget.\n",
                 lca_launch_bounds(exercise->advice->problem->block, blocks).text);
    lca_exercise_give(exercise, LCA_GIVE_SM);
    lca_exercise_set(exercise, LCA_OPTION_REGS, 0);
    return true;
}

bool lca_pose_smem_budget(lca_exercise *exercise)
{
    static const budgeted bytes = {LCA_OPTION_DYNAMIC_SMEM, LCA_LIMIT_SHARED_MEMORY, "byte",
                                   "smem_per_block", "limit_shared_memory"};
    lca_budget budget = LCA_BUDGET_INIT;
    lca_exercise_draw_block(exercise);
    lca_exercise_draw_regs(exercise);
    uint32_t blocks = lca_exercise_draw(exercise, 2, 12);
    if (!exercise->gpu->device.smem_per_sm || !find_budget(exercise, blocks, &budget) ||
        !budget.max_dynamic_smem)
        return false;
    lca_exercise_give(exercise, LCA_GIVE_SM);
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question,
                 "What is the most shared memory per block, in bytes, that lets an SM hold %u "
                 "blocks?",
                 blocks);
    bool sound = show_both_sides(exercise, &bytes, budget.max_dynamic_smem, blocks);
    lca_exercise_set(exercise, LCA_OPTION_DYNAMIC_SMEM, 0);
    return sound;
}
