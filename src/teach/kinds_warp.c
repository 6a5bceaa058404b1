/* Exercises on how warps lie on the data. No GPU's limits play a part in them. */
#include <stdio.h>

#include "render/coalescing.h"
#include "teach/exercise.h"

#define FORMING_WARPS "Warps take a block's threads in order, x first. "

static void set_block(lca_exercise *exercise, const uint32_t block[3])
{
    lca_exercise_set_sides(exercise, LCA_OPTION_BLOCK, block[0], block[1], block[2]);
}

bool lca_pose_divergence(lca_exercise *exercise)
{
    static const uint32_t blocks[][3] = {{256, 1, 1}, {512, 1, 1}, {8, 8, 1},  {16, 8, 1},
                                         {16, 16, 1}, {16, 16, 1}, {32, 4, 1}, {32, 8, 1},
                                         {64, 4, 1},  {8, 32, 1},  {8, 8, 4},  {16, 4, 4}};
    const uint32_t *block = LCA_DRAW_FROM(exercise, blocks);
    unsigned dims = block[2] > 1 ? 3 : block[1] > 1 ? 2 : 1;
    uint32_t size[3] = {1, 1, 1};
    for (unsigned axis = 0; axis < dims; axis++)
        size[axis] =
            lca_exercise_draw(exercise, 2 * block[axis], (dims < 3 ? 20 : 6) * block[axis]);
    /* A vector has one divergent warp at most. */
    bool asks_idle = dims == 1 || !lca_exercise_draw(exercise, 0, 3);
    set_block(exercise, block);
    lca_exercise_set_sides(exercise, LCA_OPTION_SIZE, size[0], size[1], size[2]);
    if (!lca_exercise_ask(exercise))
        return false;
    lca_text_add(&exercise->question,
                 "A problem has %s elements%s. A kernel gives each a thread, in blocks of %s "
                 "threads, and the smallest grid covers it. %sAt the bounds check, how many warps "
                 "%s?",
                 lca_by_sides(size).text,
                 dims == 3   ? " along x, y and z"
                 : dims == 2 ? " along x and y"
                             : "",
                 lca_by_sides(block).text, dims > 1 ? FORMING_WARPS : "",
                 asks_idle ? "are idle, with no thread inside the problem"
                           : "diverge, with some threads inside the problem and some outside");
    lca_exercise_show_steps(exercise, "grid_x", "grid_blocks");
    lca_exercise_show_steps(exercise, "warps_per_block", "warps_per_block");
    exercise->answer = lca_exercise_show_steps(exercise, "warps_launched",
                                               asks_idle ? "idle_warps" : "divergent_warps");
    return exercise->answer > 0;
}

/* An index into a matrix for a block of two dimensions, and otherwise into a vector. */
static lca_words draw_index(lca_exercise *exercise, bool is_matrix)
{
    static const uint32_t rows[] = {76, 100, 250, 256, 500, 1000, 1001, 1024, 1920};
    static const uint32_t steps[] = {2, 3, 4, 5, 6, 8, 12, 32};
    uint32_t row = LCA_DRAW_FROM(exercise, rows);
    uint32_t step = LCA_DRAW_FROM(exercise, steps);
    uint32_t shift = lca_exercise_draw(exercise, 1, 40);
    uint32_t form = lca_exercise_draw(exercise, 0, 2);
    lca_words index;
    if (is_matrix)
        snprintf(index.text, sizeof index.text, form ? "%u*y + x" : "%u*x + y", row);
    else if (form == 0)
        snprintf(index.text, sizeof index.text, "x + %u", shift);
    else if (form == 1)
        snprintf(index.text, sizeof index.text, "%u*x", step);
    else
        snprintf(index.text, sizeof index.text, "%u*x + %u", step, 1 + shift % (step - 1));
    return index;
}

bool lca_pose_coalescing(lca_exercise *exercise)
{
    static const uint32_t blocks[][3] = {{128, 1, 1}, {256, 1, 1}, {512, 1, 1}, {32, 8, 1},
                                         {16, 16, 1}, {16, 8, 1},  {8, 8, 1},   {4, 64, 1}};
    static const char *const types[] = {"float", "float", "float", "int", "double", "half"};
    const uint32_t *block = LCA_DRAW_FROM(exercise, blocks);
    const char *type = LCA_DRAW_FROM(exercise, types);
    lca_words index = draw_index(exercise, block[1] > 1);
    bool asks_share = !lca_exercise_draw(exercise, 0, 3);
    char access[LCA_ACCESS_BYTES];
    snprintf(access, sizeof access, "%s a[%.40s]", type, index.text);
    set_block(exercise, block);
    exercise->status = lca_options_set(&exercise->options, "access", access);
    if (!lca_exercise_ask(exercise))
        return false;

    lca_coalescing found;
    lca_coalescing_of(exercise->advice, access, &found);
    const lca_shown_access *read = &found.accesses[0];
    lca_text_add(&exercise->question,
                 "In blocks of %s threads, the thread with global %s reads a[%s], where a is an "
                 "array of %s (%u bytes each) that begins on a 128-byte line. %sMemory moves in "
                 "aligned sectors of 32 bytes. %s?",
                 lca_by_sides(block).text, block[1] > 1 ? "indices x and y" : "index x", index.text,
                 type, read->touched.width, block[1] > 1 ? FORMING_WARPS : "",
                 asks_share
                     ? "What percentage of the bytes that move for the first warp does it use"
                     : "How many sectors does the first warp touch");
    lca_write_first_warp(&found, &exercise->working);
    lca_text_add(&exercise->working, "\nIt reads ");
    lca_write_sector_working(read, &exercise->working);
    lca_text_add(&exercise->working, "\n");
    exercise->form = asks_share ? LCA_ANSWER_PERCENT : LCA_ANSWER_COUNT;
    exercise->answer =
        asks_share ? 100 * lca_share_used(&read->touched) : read->touched.sectors.total;
    return true;
}
