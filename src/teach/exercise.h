/* One exercise: how a kind poses it, and what a format prints. All of its text is plain. */
#ifndef LCA_TEACH_EXERCISE_H
#define LCA_TEACH_EXERCISE_H

#include "formats/options/options.h"
#include "teach/sheet_settings.h"
#include "teach/words.h"

enum { LCA_MOST_OPTIONS = 5 };

typedef enum lca_answer_form {
    LCA_ANSWER_COUNT,
    LCA_ANSWER_PERCENT,
    LCA_ANSWER_GRID,
    LCA_ANSWER_OPTION
} lca_answer_form;

typedef struct lca_exercise {
    const struct lca_exercise_kind *kind;
    size_t number;
    const lca_sheet_gpu *gpu;
    bool textbook;
    uint64_t random;
    lca_status status; /* The first failure, other than a launch that cannot run. */

    lca_options options; /* What was last asked of the core. The command line to check it by. */
    lca_advice *advice;

    lca_text given; /* The facts of the GPU that a student needs. */
    lca_text question;
    lca_text working; /* Lines of the solution, each ending in a newline. */
    lca_answer_form form;
    double answer; /* The count, the percentage, or the index of the right option. */
    uint32_t grid[3];
    lca_words offered[LCA_MOST_OPTIONS];
    size_t option_count;
} lca_exercise;

/* Draws numbers and writes the exercise. False if they make a poor one, or on a failure. */
typedef bool lca_pose(lca_exercise *exercise);

typedef struct lca_exercise_kind {
    const char *name;
    const char *title;
    lca_pose *pose;
    const char *needs; /* What a GPU must have for it. */
} lca_exercise_kind;

/* ---- The kinds: kinds_sm.c, kinds_grid.c and kinds_warp.c ---- */

lca_pose lca_pose_occupancy, lca_pose_limit, lca_pose_best_block, lca_pose_rounding,
    lca_pose_largest_block, lca_pose_register_budget, lca_pose_smem_budget;
lca_pose lca_pose_blocks_at_once, lca_pose_threads_at_once, lca_pose_grid, lca_pose_idle_threads,
    lca_pose_last_wave, lca_pose_failure;
lca_pose lca_pose_divergence, lca_pose_coalescing;

/* ---- What they share: exercise.c ---- */

/* From `least` to `most`. Draw once in a statement: C leaves the order of operands open. */
uint32_t lca_exercise_draw(lca_exercise *exercise, uint32_t least, uint32_t most);
#define LCA_DRAW_FROM(exercise, array) (array)[lca_exercise_draw(exercise, 0, LCA_COUNT(array) - 1)]

/* Each replaces what the option was. A number of 0 takes the option away. */
void lca_exercise_set(lca_exercise *exercise, lca_option_id id, uint64_t number);
void lca_exercise_set_sides(lca_exercise *exercise, lca_option_id id, uint64_t x, uint64_t y,
                            uint64_t z);

/* Each sets its option to a likely value, unless the GPU has no limit that it could meet. */
void lca_exercise_draw_block(lca_exercise *exercise);
void lca_exercise_draw_regs(lca_exercise *exercise);
void lca_exercise_draw_smem(lca_exercise *exercise);
void lca_exercise_draw_kernel(lca_exercise *exercise); /* All three. */

/* Replaces the advice. Returns the launch if it can run, and otherwise NULL. */
const lca_choice *lca_exercise_ask(lca_exercise *exercise);

enum {
    LCA_GIVE_SM = 1, /* What an SM holds, and how it grants it. */
    LCA_GIVE_SM_COUNT = 2,
    LCA_GIVE_CORES = 4,
    LCA_GIVE_BLOCK = 8, /* The most that one block may use. */
    LCA_GIVE_SIDES = 16 /* The longest sides of a block and a grid. */
};

void lca_exercise_give(lca_exercise *exercise, unsigned facts);

/* Adds a sentence on the kernel's registers, shared memory and block, as far as they are set. */
void lca_exercise_describe(lca_exercise *exercise);

/* Copies the core's steps from one code to another into the solution, and returns the value of
 * the last. A NULL `first` stands for the first step; one that the advice lacks shows nothing. */
double lca_exercise_show_steps(lca_exercise *exercise, const char *first, const char *last);

void lca_exercise_add_option(lca_exercise *exercise, const char *text, bool right);

/* ---- What every format of a sheet prints ---- */

/* What holds for every exercise of a sheet, as lines that each end in a newline. */
const char *lca_sheet_rules(const lca_sheet *sheet);

/* The answer as a student would write it. */
lca_words lca_exercise_answer(const lca_exercise *exercise);

/* The command that confirms the answer. */
void lca_exercise_command(const lca_exercise *exercise, lca_text *out);

#endif
