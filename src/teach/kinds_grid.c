/* Exercises on a whole launch. */
#include <inttypes.h>
#include <string.h>

#include "teach/exercise.h"

enum { WARP = 32 };

/* ---- Two common misreadings of deviceQuery ---- */

bool lca_pose_blocks_at_once(lca_exercise *exercise)
{
    uint32_t sms = exercise->gpu->device.sm_count;
    lca_exercise_draw_kernel(exercise);
    const lca_choice *choice = sms ? lca_exercise_ask(exercise) : NULL;
    if (!choice || choice->occupancy->blocks_per_sm < 2)
        return false;
    lca_exercise_give(exercise, LCA_GIVE_SM_COUNT | LCA_GIVE_SM);
    lca_exercise_describe(exercise);
    lca_text_add(
        &exercise->question,
        "A classmate reads \"(%u) Multiprocessors\" in deviceQuery, and concludes that the "
        "GPU holds %s at once. How many of this kernel's blocks does it really hold?",
        sms, lca_counted(sms, "block").text);
    lca_text_add(&exercise->working,
                 "The SM count is not the block count: each SM holds several blocks.\n");
    lca_exercise_show_steps(exercise, NULL, "blocks_per_sm");
    exercise->answer = lca_exercise_show_steps(exercise, "resident_blocks", "resident_blocks");
    return true;
}

bool lca_pose_threads_at_once(lca_exercise *exercise)
{
    uint32_t cores = exercise->gpu->device.cores_per_sm;
    lca_exercise_draw_kernel(exercise);
    if (!cores || !lca_exercise_ask(exercise))
        return false;
    lca_exercise_give(exercise, LCA_GIVE_CORES | LCA_GIVE_SM);
    lca_exercise_describe(exercise);
    lca_text_add(
        &exercise->question,
        "A classmate reads \"(%u) CUDA Cores/MP\" in deviceQuery, and concludes that an SM "
        "holds %u threads at once. How many of this kernel's threads does it really hold?",
        cores, cores);
    lca_text_add(&exercise->working,
                 "Cores set how fast an SM computes, not how many threads it holds. Warps take "
                 "turns on the cores, which is how an SM hides the wait for memory.\n");
    exercise->answer = lca_exercise_show_steps(exercise, NULL, "threads_per_sm");
    return exercise->answer > cores;
}

/* ---- Covering a problem ---- */

/* The command wants a register count, which plays no part in these. */
static const lca_choice *cover_image(lca_exercise *exercise)
{
    static const uint32_t blocks[][2] = {{8, 8},  {16, 8},  {16, 16}, {32, 4},
                                         {32, 8}, {32, 16}, {64, 4},  {24, 8}};
    const uint32_t *block = LCA_DRAW_FROM(exercise, blocks);
    uint32_t width = 10 * lca_exercise_draw(exercise, 30, 400);
    uint32_t height = 10 * lca_exercise_draw(exercise, 20, 300);
    lca_exercise_set_sides(exercise, LCA_OPTION_BLOCK, block[0], block[1], 1);
    lca_exercise_set_sides(exercise, LCA_OPTION_SIZE, width, height, 1);
    lca_exercise_set(exercise, LCA_OPTION_REGS, exercise->textbook ? 0 : 16);
    lca_text_add(&exercise->question,
                 "An image is %u pixels wide and %u high. A kernel gives each pixel a thread, with "
                 "x along the width, in blocks of %u × %u threads. ",
                 width, height, block[0], block[1]);
    const lca_choice *choice = lca_exercise_ask(exercise);
    return choice && choice->idle_threads ? choice : NULL;
}

bool lca_pose_grid(lca_exercise *exercise)
{
    const lca_choice *choice = cover_image(exercise);
    if (!choice)
        return false;
    lca_text_add(&exercise->question, "What is the smallest grid that covers it, as X × Y?");
    lca_exercise_show_steps(exercise, "grid_x", "grid_y");
    exercise->form = LCA_ANSWER_GRID;
    memcpy(exercise->grid, choice->grid, sizeof exercise->grid);
    return true;
}

bool lca_pose_idle_threads(lca_exercise *exercise)
{
    if (!cover_image(exercise))
        return false;
    lca_text_add(&exercise->question, "In the smallest grid that covers it, how many threads fall "
                                      "outside the image and fail the bounds check?");
    exercise->answer = lca_exercise_show_steps(exercise, "grid_x", "idle_threads");
    return true;
}

bool lca_pose_last_wave(lca_exercise *exercise)
{
    lca_exercise_draw_kernel(exercise);
    const lca_choice *choice = lca_exercise_ask(exercise);
    if (!choice || !choice->resident_blocks || choice->resident_blocks > UINT32_MAX)
        return false;
    uint64_t wave = choice->resident_blocks * choice->block[0];
    uint64_t size = (wave * lca_exercise_draw(exercise, 110, 690) / 100000 + 1) * 1000;
    lca_exercise_set(exercise, LCA_OPTION_SIZE, size);
    if (!lca_exercise_ask(exercise))
        return false;
    lca_exercise_give(exercise, LCA_GIVE_SM_COUNT | LCA_GIVE_SM);
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question,
                 "The grid just covers %" PRIu64 " elements, with a thread for each. A wave is as "
                 "many blocks as the GPU holds at once. How many blocks are in the last wave?",
                 size);
    lca_exercise_show_steps(exercise, NULL, "blocks_per_sm");
    lca_exercise_show_steps(exercise, "resident_blocks", "grid_blocks");
    exercise->answer = lca_exercise_show_steps(exercise, "waves", "last_wave_blocks");
    return true;
}

/* ---- Why a launch fails ---- */

typedef enum cause { THREADS, BLOCK_SIDE, REGISTERS, SHARED_MEMORY, GRID_SIDE } cause;

static const struct {
    const char *option;
    const char *code; /* Of the core's error. */
} causes[LCA_MOST_OPTIONS] = {
    [THREADS] = {"the block has too many threads", "block_too_large"},
    [BLOCK_SIDE] = {"one side of the block is too long", "block_too_large"},
    [REGISTERS] = {"the block needs too many registers", "too_many_registers"},
    [SHARED_MEMORY] = {"the block needs too much shared memory", "too_much_shared_memory"},
    [GRID_SIDE] = {"one side of the grid is too long", "grid_too_large"},
};

/* Changes a launch that runs so that it breaks one limit, and leaves room under the others. */
static bool spoil(lca_exercise *exercise, cause fault, uint32_t *grid_y)
{
    const lca_device *device = &exercise->gpu->device;
    uint32_t excess = lca_exercise_draw(exercise, 1, 8);
    uint64_t side = device->max_block[2] + 8ULL * excess;
    uint64_t rows = device->max_threads_per_block / WARP + excess;
    uint64_t smem = device->smem_per_sm + 1024ULL * excess;
    switch (fault) {
    case THREADS:
        lca_exercise_set(exercise, LCA_OPTION_REGS, 16 + excess);
        lca_exercise_set_sides(exercise, LCA_OPTION_BLOCK, WARP, rows, 1);
        return rows <= device->max_block[1] && (rows + 4) * WARP * 24 <= device->regs_per_block;
    case BLOCK_SIDE:
        lca_exercise_set_sides(exercise, LCA_OPTION_BLOCK, 2, 2, side);
        return 4 * side <= device->max_threads_per_block;
    case REGISTERS:
        lca_exercise_set(exercise, LCA_OPTION_REGS, lca_exercise_draw(exercise, 33, 200));
        return lca_options_number(&exercise->options, LCA_OPTION_REGS) <=
               device->max_regs_per_thread;
    case SHARED_MEMORY:
        lca_exercise_set(exercise, LCA_OPTION_SMEM, smem);
        return device->smem_per_block > 0;
    default:
        *grid_y = device->max_grid[1] + 1000 * excess;
        return *grid_y > device->max_grid[1];
    }
}

bool lca_pose_failure(lca_exercise *exercise)
{
    const lca_device *device = &exercise->gpu->device;
    cause fault = lca_exercise_draw(exercise, THREADS, GRID_SIDE);
    uint32_t grid[3] = {0, 0, 1};
    grid[0] = lca_exercise_draw(exercise, 2, 900);
    grid[1] = 100 * lca_exercise_draw(exercise, 1, 600);
    uint32_t rows = 4 * lca_exercise_draw(exercise, fault == REGISTERS ? 5 : 1, 8);
    lca_exercise_set_sides(exercise, LCA_OPTION_BLOCK, WARP, rows, 1);
    lca_exercise_set_sides(exercise, LCA_OPTION_GRID, grid[0], grid[1], 1);
    lca_exercise_set(exercise, LCA_OPTION_REGS, lca_exercise_draw(exercise, 16, 32));
    lca_exercise_draw_smem(exercise);
    if (!device->max_threads_per_block || !device->max_block[2] || !device->max_grid[1] ||
        !lca_exercise_ask(exercise) || !spoil(exercise, fault, &grid[1]))
        return false;
    lca_exercise_set_sides(exercise, LCA_OPTION_GRID, grid[0], grid[1], 1);
    if (lca_exercise_ask(exercise) || !exercise->advice ||
        strcmp(exercise->advice->error->code, causes[fault].code) != 0)
        return false;
    lca_exercise_give(exercise, LCA_GIVE_SM | LCA_GIVE_BLOCK | LCA_GIVE_SIDES);
    lca_exercise_describe(exercise);
    lca_text_add(&exercise->question, "The grid is %s blocks. Why does the launch fail?",
                 lca_by_sides(grid).text);
    for (cause each = THREADS; each <= GRID_SIDE; each++)
        lca_exercise_add_option(exercise, causes[each].option, each == fault);
    if (fault == REGISTERS)
        lca_exercise_show_steps(exercise, "regs_per_warp", "limit_registers");
    lca_text_add(&exercise->working, "It cannot run: %s\n", exercise->advice->error->message);
    return true;
}
