#include "advise/contest.h"

#include <string.h>

#include "base/arithmetic.h"
#include "gpu/needs.h"

static bool is_sizeless_launch(const lca_problem *problem)
{
    return problem->grid[0] && !problem->dims;
}

bool lca_grid_is_open(const lca_inputs *inputs)
{
    const lca_problem *problem = &inputs->problem;
    if (!inputs->code || problem->dims || problem->grid[0] || inputs->strides_everywhere)
        return false;
    return problem->mapping == LCA_MAPPING_ROWS || problem->mapping == LCA_MAPPING_WARPS ||
           (inputs->safety == LCA_SAFETY_PROVED && !lca_misfit(inputs));
}

static lca_sides sides_of(const uint32_t grid[3], const uint32_t block[3])
{
    return (lca_sides){{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}};
}

/* With no size, the caller's launch is the measure of the work. */
static lca_safety safety_of(const lca_inputs *inputs, const uint32_t block[3],
                            const uint32_t grid[3])
{
    const lca_problem *problem = &inputs->problem;
    if (inputs->safety != LCA_SAFETY_PROVED)
        return inputs->safety;
    bool is_proved;
    if (is_sizeless_launch(problem)) {
        const lca_sides own = sides_of(problem->grid, problem->block);
        const lca_sides other = sides_of(grid, block);
        is_proved = lca_proof_same_work(lca_inputs_proof(inputs), NULL, &own, &other);
    } else if (!problem->dims && (lca_grid_is_open(inputs) || !grid[0])) {
        is_proved = !lca_misfit(inputs) && !lca_check_habits(inputs, block).rule;
    } else {
        return lca_launch_safety(inputs, block, grid, problem->size);
    }
    return is_proved ? LCA_SAFETY_PROVED : LCA_SAFETY_UNPROVED;
}

bool lca_contest_admits(const lca_contest *contest, const lca_candidate *candidate)
{
    uint32_t grid[3];
    return !lca_fit_grid(&contest->open, candidate, contest->open.problem.size, grid).rule &&
           (contest->safety != LCA_SAFETY_PROVED ||
            safety_of(contest->inputs, candidate->block, grid) == LCA_SAFETY_PROVED);
}

/* The problem whose exact covers run the very threads of the caller's launch. */
static void size_by_threads(lca_inputs *inputs)
{
    lca_problem *problem = &inputs->problem;
    problem->mapping = LCA_MAPPING_EACH;
    problem->flags |= LCA_EXACT;
    problem->dims = inputs->block_dims;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t span = inputs->tile[axis] ? inputs->tile[axis] : problem->block[axis];
        bool counts_clusters = inputs->kernel.flags & LCA_KERNEL_GRID_OF_CLUSTERS;
        problem->size[axis] = lca_product((uint64_t)problem->grid[axis] * span,
                                          counts_clusters ? inputs->cluster[axis] : 1);
        if (problem->size[axis] > 1)
            problem->dims = (uint32_t)lca_most(problem->dims, axis + 1);
    }
    inputs->block_dims = problem->dims;
    inputs->flat = inputs->needs.one_launch = inputs->needs.covering_grid = false;
    memset(problem->per_thread, 0, sizeof problem->per_thread);
    memset(problem->grid, 0, sizeof problem->grid);
}

/* Sets contest->own and ->open. */
static void state_work(lca_contest *contest)
{
    const lca_inputs *inputs = contest->inputs;
    const lca_problem *problem = &inputs->problem;
    bool keeps_grid = false;
    contest->own = *inputs;
    contest->knows_work = problem->dims;
    if (is_sizeless_launch(problem)) {
        bool is_proved = inputs->safety == LCA_SAFETY_PROVED;
        bool is_stated = inputs->mapping_stated || !inputs->traits_are_guesses;
        if ((is_proved ? inputs->cover.mapping : problem->mapping) == LCA_MAPPING_ROWS) {
            keeps_grid = true;
        } else if (problem->mapping == LCA_MAPPING_STRIDE &&
                   (is_proved ? inputs->strides_everywhere : is_stated)) {
            contest->knows_work = true; /* Unless carry_grid() finds that it leaves room. */
        } else {
            size_by_threads(&contest->own);
            contest->knows_work = true;
        }
    }
    contest->open = contest->own;
    memset(contest->open.problem.block, 0, sizeof problem->block);
    if (!keeps_grid)
        memset(contest->open.problem.grid, 0, sizeof problem->grid);
}

static void settle_first(lca_contest *contest, const lca_ranking *ranking)
{
    const lca_inputs *inputs = contest->inputs;
    lca_candidate *first = &contest->candidates[0];
    uint32_t grid[3];
    contest->count = lca_choose(ranking, 1, first);
    contest->violation = contest->count ? lca_fit_grid(inputs, first, inputs->problem.size, grid)
                                        : ranking->list.violation;
    memcpy(contest->block, contest->count ? first->block : ranking->list.block,
           sizeof contest->block);
    contest->can_run = contest->count && !contest->violation.rule;
    contest->safety = contest->can_run ? safety_of(inputs, first->block, grid)
                      : inputs->code   ? LCA_SAFETY_UNPROVED
                                       : LCA_SAFETY_UNREAD;
    if (!contest->count && inputs->problem.block[0]) {
        *first = (lca_candidate){0};
        memcpy(first->block, inputs->problem.block, sizeof first->block);
        contest->count = 1;
    }
}

/* The caller's launch is weighed against the others with the grid left open, so it must carry its
 * own wherever that is not the one that its block implies. */
static void carry_grid(lca_contest *contest)
{
    const lca_problem *problem = &contest->inputs->problem;
    lca_candidate *own = &contest->candidates[0];
    uint64_t blocks = lca_volume(problem->grid);
    uint64_t extents[3];
    uint64_t cover[3];
    lca_inputs_extents(contest->inputs, problem->size, extents);
    lca_covering_grid(contest->inputs, own->block, extents, cover);
    bool strides = contest->open.problem.mapping == LCA_MAPPING_STRIDE;
    bool is_sparse = strides && !problem->dims && blocks < own->resident_blocks;
    bool is_oversized = blocks > lca_product(lca_product(cover[0], cover[1]), cover[2]);
    if (is_sparse || (problem->dims && (strides || is_oversized)))
        own->stride_blocks = (uint32_t)lca_least(blocks, UINT32_MAX);
    contest->knows_work &= !is_sparse;
}

void lca_contest_hold(const lca_inputs *inputs, size_t top, lca_contest *contest)
{
    bool is_judged = inputs->problem.block[0];
    contest->inputs = inputs;
    state_work(contest);
    contest->open_ranking.list.count = 0;
    if (top || !is_judged)
        lca_rank(&contest->open, &contest->open_ranking);
    if (is_judged)
        lca_rank(&contest->own, &contest->own_ranking);
    settle_first(contest, is_judged ? &contest->own_ranking : &contest->open_ranking);

    const lca_candidates *list = &contest->open_ranking.list;
    contest->fastest = contest->count ? contest->candidates[0].microseconds : 0;
    for (size_t i = 0; i < list->count; i++)
        if (!i || list->candidates[i].microseconds < contest->fastest)
            contest->fastest = list->candidates[i].microseconds;
    if (!contest->can_run || !list->count)
        return;
    if (inputs->problem.grid[0])
        carry_grid(contest);
    /* The choice starts with the first again, unless that is the caller's. */
    lca_candidate *chosen = contest->candidates + is_judged;
    size_t count =
        lca_choose(&contest->open_ranking, lca_least(top, LCA_MAX_CANDIDATES - 1) + 1, chosen);
    for (size_t i = !is_judged; i < count; i++)
        if (lca_contest_admits(contest, &chosen[i]))
            contest->candidates[contest->count++] = chosen[i];
}
