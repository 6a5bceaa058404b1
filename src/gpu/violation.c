#include "gpu/violation.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/text.h"
#include "gpu/budget.h"
#include "gpu/code.h"
#include "gpu/needs.h"

/* In a wording, $v is the value, $l the limit, $a the axis and $b the block. */
static const struct {
    const char *code;
    const char *wording;
} wordings[] = {
    [LCA_RULES_KEPT] = {"no_valid_block", "no block meets all the constraints at once; drop one"},
    [LCA_RULE_COOPERATIVE_SUPPORT] = {"cooperative_unsupported",
                                      "a cooperative launch needs compute capability 6.0 or later; "
                                      "split the kernel at its grid-wide sync"},
    [LCA_RULE_CLUSTER_SUPPORT] = {"cluster_unsupported",
                                  "clusters need compute capability 9.0 or later; launch without"},
    [LCA_RULE_CLUSTER_NEEDED] = {"cluster_needed",
                                 "the kernel must be launched in clusters, and leaves their size "
                                 "open; give it with --cluster"},
    [LCA_RULE_PER_THREAD_UNKNOWN] = {"per_thread_unknown",
                                     "the code seems to cover several elements a thread with no "
                                     "bounds check, so the grid depends on what the size counts"},
    [LCA_RULE_WITNESS] = {"breaks_code", "a block.$a of $v is certain to fail"},
    [LCA_RULE_CLUSTER_FIXED] = {"cluster_fixed",
                                "the kernel is compiled for clusters of $l blocks, not $v; leave "
                                "the cluster size out or change __cluster_dims__"},
    [LCA_RULE_CLUSTER_SIZE] = {"cluster_too_large",
                               "a cluster of $v blocks is too large; use at most $l, or 8 to run "
                               "on every GPU that has clusters"},
    [LCA_RULE_CLUSTER_BOUNDS] = {"cluster_too_large",
                                 "the kernel's __launch_bounds__ allow clusters of $l blocks, not "
                                 "$v; use a smaller cluster or raise the bound"},
    [LCA_RULE_CLUSTER_PORTABLE] = {"cluster_too_large",
                                   "a cluster of $v blocks is above the portable $l; set "
                                   "LCA_NONPORTABLE_CLUSTER, or use a smaller one"},
    [LCA_RULE_BLOCK_THREADS] = {"block_too_large", "a block of $v threads is over the GPU's limit "
                                                   "of $l"},
    [LCA_RULE_BLOCK_SIDE] = {"block_too_large", "block.$a is $v, over the GPU's limit of $l; move "
                                                "threads to another axis"},
    [LCA_RULE_LAUNCH_BOUNDS] = {"launch_bounds", "a block of $v threads is over the kernel's own "
                                                 "limit of $l, from __launch_bounds__"},
    [LCA_RULE_REQUIRED_BLOCK] = {"required_block", "the kernel is compiled for a block.$a of "
                                                   "exactly $l, not $v; launch it with that"},
    [LCA_RULE_ASKED_LARGEST] = {"constraint", "a block of $v threads is over the largest asked "
                                              "for, $l; change one of them"},
    [LCA_RULE_ASKED_MULTIPLE] = {"constraint", "a block of $v threads is no multiple of $l, as was "
                                               "asked for; change one of them"},
    [LCA_RULE_ASKED_POW2] = {"constraint", "a block of $v threads is no power of two, as was asked "
                                           "for; change the block or drop the constraint"},
    [LCA_RULE_ASKED_SQUARE] = {"constraint", "a block of $b is not square, as was asked for; "
                                             "change the block or drop the constraint"},
    [LCA_RULE_CODE_SIDE] = {"breaks_code", "the code is written for a block.$a of $l, so $v would "
                                           "give wrong results; use $l, or use blockDim.$a in it"},
    [LCA_RULE_CODE_LARGEST_SIDE] = {"breaks_code",
                                    "a block.$a of $v overruns a static shared array that has room "
                                    "for $l; use at most that, or enlarge the array"},
    [LCA_RULE_CODE_LARGEST] = {"breaks_code",
                               "a block of $v threads overruns a static shared array that has room "
                               "for $l; use at most that, or enlarge the array"},
    [LCA_RULE_CODE_SMALLEST] = {"breaks_code",
                                "the code has work for each of the first $l threads, which a block "
                                "of $v leaves undone; use at least $l"},
    [LCA_RULE_CODE_SMALLEST_SIDE] = {"breaks_code",
                                     "the code has work for the first $l threads along $a, which a "
                                     "block.$a of $v leaves undone; use at least $l"},
    [LCA_RULE_CODE_POW2] = {"breaks_code", "the code halves blockDim in a reduction, which loses "
                                           "elements with $v threads; use a power of two"},
    [LCA_RULE_CODE_SQUARE] = {"breaks_code", "the code swaps x and y within a tile, which goes "
                                             "wrong with a block of $b; use a square one"},
    [LCA_RULE_CODE_MULTIPLE] = {"breaks_code", "the code works in groups of $l threads, which a "
                                               "block of $v does not fill; use a multiple of $l"},
    [LCA_RULE_WHOLE_WARPS] = {"partial_warp",
                              "a block of $v threads ends in a partial warp, which wastes lanes "
                              "and upsets full-warp shuffles; use a multiple of $l"},
    [LCA_RULE_THREAD_REGS] = {"too_many_registers",
                              "$v registers a thread is over the GPU's limit of $l, so no block "
                              "size helps; compile for this GPU or with -maxrregcount=$l"},
    [LCA_RULE_BLOCK_REGS] = {"too_many_registers",
                             "a block of $b threads needs $v registers, over the limit of $l"},
    [LCA_RULE_BLOCK_SMEM] = {"too_much_shared_memory",
                             "a block needs $v bytes of shared memory, over the limit of $l"},
    [LCA_RULE_SM_WARPS] = {"block_too_large", "a block of $v threads is more than the $l that an "
                                              "SM holds"},
    [LCA_RULE_SM_BARRIERS] = {"too_many_barriers", "a block uses $v barriers and an SM has $l; use "
                                                   "fewer named barriers"},
    [LCA_RULE_GRID_SIDE] = {"grid_too_large", "with a block of $b, grid.$a would be $v, over the "
                                              "limit of $l"},
    [LCA_RULE_GRID_COVERS] = {"grid_too_small", "a grid.$a of $v leaves part of the problem "
                                                "undone; with a block of $b it needs $l"},
    [LCA_RULE_GRID_CLUSTERS] = {"grid_not_whole_clusters",
                                "a grid.$a of $v is no multiple of the cluster's $l; pad the grid "
                                "or choose a cluster that divides it"},
    [LCA_RULE_CLUSTER_FITS] = {"cluster_too_large",
                               "the GPU has too few SMs to hold one cluster of $v blocks; use a "
                               "smaller cluster, or smaller blocks"},
    [LCA_RULE_COOPERATIVE_GRID] = {"cooperative_grid_too_large",
                                   "a cooperative grid must be resident at once: $v blocks of $b "
                                   "threads are too many, and the largest grid that fits is $l; "
                                   "cover the rest with a grid-stride loop"},
    [LCA_RULE_GRID_WITNESS] = {"breaks_code", "a grid.$a of $v is certain to fail"},
    [LCA_RULE_ASKED_EXACT] =
        {"inexact_cover",
         "the kernel has no bounds check, and blocks of $b reach $v threads along $a where the "
         "problem has $l; use a block that divides the size, or pad the arrays and the size"},
    [LCA_RULE_RAGGED] = {"inexact_cover",
                         "the kernel has no bounds check, and the size along $a is no multiple of "
                         "the elements that a thread covers; pad the arrays and the size"},
    [LCA_RULE_CODE_EXACT] =
        {"inexact_cover", "no bounds check was found along $a, and blocks of $b reach $v threads "
                          "where the problem has $l; add a check, or pad the arrays and the size"},
    [LCA_RULE_CODE_COUNT] =
        {"inexact_cover",
         "the result depends on the number of threads along $a, and blocks of $b reach $v where "
         "the size has $l; give the launch that the host code expects with --block and --grid"},
    [LCA_RULE_CODE_GRID] = {"breaks_code",
                            "the code is written for a grid.$a of $l, not $v; if its threads loop "
                            "over the work, use the stride mapping"},
};

static LCA_PRINTF(2, 3) void say(lca_violation_text *text, const char *format, ...)
{
    size_t used = strlen(text->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->message + used, sizeof text->message - used, format, arguments);
    va_end(arguments);
}

static void fill_in(lca_violation_text *text, const char *wording, const uint32_t block[3],
                    lca_violation violation)
{
    for (const char *mark; (mark = strchr(wording, '$')); wording = mark + 2) {
        say(text, "%.*s", (int)(mark - wording), wording);
        if (mark[1] == 'a')
            say(text, "%c", "xyz"[violation.axis]);
        else if (mark[1] == 'b')
            say(text, "%s", lca_shape(block).text);
        else if (mark[1] == 'v' && violation.value == UINT64_MAX)
            say(text, "more than 2^64");
        else
            say(text, "%" PRIu64, mark[1] == 'v' ? violation.value : violation.limit);
    }
    say(text, "%s", wording);
}

static void say_largest_block(const lca_inputs *inputs, lca_violation_text *text)
{
    uint32_t largest = lca_largest_block(inputs);
    if (largest)
        say(text, "; use at most %u threads", largest);
    else
        say(text, "; no block size helps");
}

static void say_register_fix(const lca_inputs *inputs, const uint32_t block[3],
                             lca_violation_text *text)
{
    lca_demand demand = lca_demand_of(inputs, block);
    lca_working working;
    lca_advice room = {0};
    lca_work_out(inputs, &demand, &working);
    lca_headroom(inputs, &working, &room);
    if (working.register_rule == LCA_REGISTERS_BY_WARP)
        say(text, " (%u a thread is granted as %" PRIu64 " a warp, for %" PRIu64 " warps%s)",
            demand.regs, working.warp_regs, working.checked_warps,
            working.checked_warps > working.result.warps_per_block ? " after padding" : "");
    say_largest_block(inputs, text);
    if (room.cut_regs)
        say(text, ", or cut to %u registers with __launch_bounds__(%" PRIu64 ")",
            demand.regs - room.cut_regs, demand.threads);
}

static void say_grid_fix(const lca_inputs *inputs, lca_violation violation,
                         lca_violation_text *text)
{
    const lca_problem *problem = &inputs->problem;
    if (problem->grid[0])
        say(text, "; use a smaller grid");
    else if (problem->mapping == LCA_MAPPING_ROWS)
        say(text, "; split the rows over several launches");
    else if (problem->block[0])
        say(text, "; use a larger block.%c, or a grid-stride loop", "xyz"[violation.axis]);
    else
        say(text, "; no larger block can run, so use a grid-stride loop (the stride mapping)");
}

static void say_witness(const lca_inputs *inputs, lca_violation violation, lca_violation_text *text)
{
    bool of_grid = violation.rule == LCA_RULE_GRID_WITNESS;
    uint32_t sides[2][3] = {{0}};
    sides[of_grid][violation.axis] = (uint32_t)violation.value;
    const lca_witness *witness =
        inputs->code ? lca_code_witness(inputs->code, sides[1], sides[0]) : NULL;
    if (witness)
        say(text, ": %s", witness->why);
    say(text, "; use at %s %" PRIu64, violation.value > violation.limit ? "most" : "least",
        violation.limit);
}

static void say_per_thread_fix(const lca_inputs *inputs, lca_violation_text *text)
{
    uint32_t per_thread[3];
    lca_covers_more(inputs, per_thread);
    say(text, "; add --per-thread %s if it counts elements, or --per-thread 1 if threads",
        lca_shape(per_thread).text);
}

/* A rule that is only guessed is worded as a doubt, with what was seen. False for any other. */
static bool say_guess(const lca_inputs *inputs, const uint32_t block[3], lca_violation violation,
                      lca_violation_text *text)
{
    static const struct {
        lca_rule rule;
        int guess;
        const char *need;
    } doubts[] = {
        {LCA_RULE_CODE_SIDE, GUESS_BLOCK, "a block.$a of $l, not $v"},
        {LCA_RULE_CODE_LARGEST_SIDE, GUESS_LARGEST, "a block.$a of at most $l, not $v"},
        {LCA_RULE_CODE_LARGEST, GUESS_LARGEST, "at most $l threads a block, not $v"},
        {LCA_RULE_CODE_SMALLEST, GUESS_SMALLEST, "at least $l threads a block, not $v"},
        {LCA_RULE_CODE_SMALLEST_SIDE, GUESS_SMALLEST, "a block.$a of at least $l, not $v"},
        {LCA_RULE_CODE_POW2, GUESS_POW2, "a power of two threads a block, not $v"},
        {LCA_RULE_CODE_SQUARE, GUESS_SQUARE, "a square block, not $b"},
        {LCA_RULE_CODE_MULTIPLE, GUESS_MULTIPLE, "a multiple of $l threads a block, not $v"},
        {LCA_RULE_CODE_EXACT, GUESS_EXACT,
         "exactly $l threads along $a, and blocks of $b reach $v"},
        {LCA_RULE_CODE_GRID, GUESS_GRID, "a grid.$a of $l, not $v"},
    };
    for (size_t i = 0; i < LCA_COUNT(doubts) && lca_keeps_guesses(inputs); i++) {
        if (doubts[i].rule != violation.rule)
            continue;
        const char *seen = inputs->code ? inputs->code->guesses.why[doubts[i].guess] : "";
        say(text, "the code seems to need ");
        fill_in(text, doubts[i].need, block, violation);
        say(text, "%s%s; ", *seen ? ": " : "", seen);
        if (inputs->problem.block[0])
            say(text, "check that, or add --any-block to drop the guess");
        else
            say(text, "check --size and --mapping, give your own --block, or add --any-block to "
                      "drop the guess");
        return true;
    }
    return false;
}

void lca_violation_text_of(const lca_inputs *inputs, const uint32_t block[3],
                           lca_violation violation, lca_violation_text *text)
{
    text->code = wordings[violation.rule].code;
    text->message[0] = '\0';
    if (say_guess(inputs, block, violation, text))
        return;
    fill_in(text, wordings[violation.rule].wording, block, violation);
    switch (violation.rule) {
    case LCA_RULE_BLOCK_THREADS:
    case LCA_RULE_LAUNCH_BOUNDS:
    case LCA_RULE_SM_WARPS:
        say_largest_block(inputs, text);
        break;
    case LCA_RULE_BLOCK_REGS:
        say_register_fix(inputs, block, text);
        break;
    case LCA_RULE_BLOCK_SMEM:
        say_largest_block(inputs, text);
        if (violation.value != UINT64_MAX)
            say(text, ", %s cut %" PRIu64 " byte%s", lca_largest_block(inputs) ? "or" : "so",
                violation.value - lca_least(violation.limit, violation.value),
                violation.value == violation.limit + 1 ? "" : "s");
        break;
    case LCA_RULE_GRID_SIDE:
        say_grid_fix(inputs, violation, text);
        break;
    case LCA_RULE_WITNESS:
    case LCA_RULE_GRID_WITNESS:
        say_witness(inputs, violation, text);
        break;
    case LCA_RULE_PER_THREAD_UNKNOWN:
        say_per_thread_fix(inputs, text);
        break;
    default:
        break;
    }
}

lca_status lca_refuse(const lca_inputs *inputs, const uint32_t block[3], lca_violation violation)
{
    lca_violation_text text;
    lca_violation_text_of(inputs, block, violation, &text);
    return LCA_FAIL(LCA_ERR_LAUNCH, "%s", text.message);
}
