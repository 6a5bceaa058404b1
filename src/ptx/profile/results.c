/* Signs that a kernel's result depends on its launch, where the code does not say which launch the
 * host has in mind: a slot for each block, a sum over the block, no bounds check. */
#include "ptx/profile/analysis.h"

static bool is_lane(ptx_value atom)
{
    return atom->kind == VALUE_REMAINDER && is_number(atom->b) && atom->b->constant > 0 &&
           WARP % atom->b->constant == 0;
}

/* The launch's indices and sides among a term's own factors, and not within them. */
static uint64_t bare_in_term(const ptx_term *term)
{
    uint64_t on = 0;
    for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++)
        if (term->factors[f]->kind >= VALUE_THREAD && term->factors[f]->kind <= VALUE_GRID_SIDE)
            on |= term->factors[f]->on.depends;
    return on;
}

static uint64_t bare_in(ptx_value value)
{
    uint64_t on = 0;
    for (uint32_t i = 0; i < value->term_count; i++)
        on |= bare_in_term(&value->terms[i]);
    return on;
}

static bool has_term(ptx_value value, uint64_t with, uint64_t without)
{
    for (uint32_t i = 0; i < value->term_count; i++) {
        uint64_t on = 0;
        for (int f = 0; f < MAX_FACTORS && value->terms[i].factors[f]; f++)
            on |= value->terms[i].factors[f]->on.depends;
        if (bare_in_term(&value->terms[i]) & with && !(on & without))
            return true;
    }
    return false;
}

/* These are tests for any_part(). */

static bool counts_blocks(ptx_value value, uint32_t axis)
{
    return has_term(value, ON_BLOCK(axis), ON_BLOCK_SIDES);
}

/* The thread's place in its block, or the block's start or size, and not the global index. */
static bool shows_place(ptx_value value, uint32_t axis)
{
    uint64_t on = bare_in(value) & (ON_THREAD(axis) | ON_BLOCK(axis));
    return (on && on != (ON_THREAD(axis) | ON_BLOCK(axis))) ||
           (!on && has_term(value, ON_BLOCK_SIDE(axis), ON_GRID_SIDES | ON_LOOPS));
}

static bool measures_grid(ptx_value value, uint32_t axis)
{
    for (uint32_t i = 0; i < value->term_count; i++)
        for (int f = 0; f < MAX_FACTORS && value->terms[i].factors[f]; f++)
            if (value->terms[i].factors[f]->kind == VALUE_GRID_SIDE &&
                value->terms[i].factors[f]->number == axis)
                return true;
    return false;
}

/* Whether the value, or one that it is made from, passes a test. With `unbounded` it looks only at
 * those that the value grows with for ever, and so not into a clamp or a remainder. */
static bool any_part(ptx_analysis *analysis, ptx_value value, bool unbounded,
                     bool (*test)(ptx_value, uint32_t), uint32_t axis)
{
    if (!value || !depends_on(value, ON_THREADS | ON_BLOCKS | ON_BLOCK_SIDES | ON_GRID_SIDES) ||
        !lca_values_spend(analysis->pool, value->term_count))
        return false;
    if (test(value, axis))
        return true;
    for (uint32_t i = 0; i < value->term_count; i++) {
        for (int f = 0; f < MAX_FACTORS && value->terms[i].factors[f]; f++) {
            ptx_value atom = value->terms[i].factors[f];
            if (atom->kind < VALUE_FLIPPED || is_lane(atom) ||
                (unbounded && (atom->kind >= VALUE_REMAINDER || atom->kind == VALUE_FLIPPED)))
                continue;
            if (any_part(analysis, atom->a, unbounded, test, axis) ||
                (!unbounded && any_part(analysis, atom->b, false, test, axis)))
                return true;
        }
    }
    return false;
}

/* Whether the guards keep out the later blocks along an axis. */
static bool is_bounded(const ptx_guard *guards, uint32_t axis)
{
    for (; guards; guards = guards->outer) {
        ptx_value condition = guards->condition;
        if (!depends_on(condition, ON_BLOCK(axis)) ||
            (condition->kind == VALUE_NOT && condition->a->kind == VALUE_ZERO))
            continue;
        if (condition->kind != VALUE_NEGATIVE)
            return true;
        for (uint32_t i = 0; i < condition->a->term_count; i++)
            for (int f = 0; f < MAX_FACTORS && condition->a->terms[i].factors[f]; f++)
                if (depends_on(condition->a->terms[i].factors[f], ON_BLOCK(axis)) &&
                    (condition->a->terms[i].coefficient > 0 ||
                     depends_on(condition, ON_GRID_SIDES)))
                    return true;
    }
    return false;
}

static bool has_block_index(ptx_value value, uint32_t axis)
{
    return bare_in(value) & ON_BLOCK(axis);
}

/* Whether later blocks along an axis reach ever further into memory, or add to it again. */
static bool is_open(ptx_analysis *analysis, const ptx_use *use, uint32_t axis)
{
    ptx_value address = use->kind >= LCA_ATOMIC ? interior(analysis, use->address) : use->address;
    return use->space == SPACE_GLOBAL && is_live(analysis, use) && !is_bounded(use->guards, axis) &&
           any_part(analysis, address, true, has_block_index, axis);
}

static bool has_loop(const ptx_analysis *analysis, ptx_loop_role role)
{
    for (uint32_t i = 1; i < analysis->flow.loop_count; i++)
        if (analysis->loops[i].role == role)
            return true;
    return false;
}

static void keep_block(ptx_analysis *analysis, uint32_t at, const char *seen)
{
    if (!lca_code_guesses(analysis->found, GUESS_SAME_BLOCK))
        lca_suggest(analysis, GUESS_SAME_BLOCK, at, "%s", seen);
}

/* ---- The grid ---- */

static void find_single_blocks(ptx_analysis *analysis)
{
    const ptx_use *write = NULL;
    FOR_EACH_USE (use, analysis) {
        /* Blocks may take their work from a counter instead. */
        if (use->space == SPACE_GLOBAL && use->kind == LCA_ATOMIC && analysis->is_answered[use->at])
            return;
        if (use->space == SPACE_GLOBAL && use->kind != LCA_LOAD && !write)
            write = use;
    }
    if (!write || analysis->code.is_partial || analysis->code.unknown_count)
        return;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        bool reads_any = analysis->used & ON_BLOCKS;
        if (!reads_any || (axis == 0 && !(analysis->used & ON_BLOCK(0)))) {
            analysis->found->guesses.required_grid[axis] = 1;
            if (!lca_code_guesses(analysis->found, GUESS_GRID))
                lca_suggest(analysis, GUESS_GRID, write->at,
                            "it never reads blockIdx%s, so more blocks would repeat the work",
                            reads_any ? ".x" : "");
        }
    }
    if (!(analysis->used & ON_THREADS) && !analysis->traits.required_block[0]) {
        analysis->traits.required_block[0] = 1;
        lca_suggest(analysis, GUESS_BLOCK, write->at,
                    "it never reads threadIdx, so more threads would repeat the work");
    }
}

static void need_one_block(ptx_analysis *analysis, uint32_t at, const char *seen)
{
    analysis->found->guesses.required_grid[0] = 1;
    lca_suggest(analysis, GUESS_GRID, at, "%s", seen);
}

static bool is_guarded_by(const ptx_guard *guards, uint64_t on)
{
    while (guards && !depends_on(guards->condition, on))
        guards = guards->outer;
    return guards != NULL;
}

/* The global index is read, but the code is right only if it equals the thread's. */
static void find_lone_block(ptx_analysis *analysis)
{
    if (analysis->used & (ON_THREADS | ON_BLOCKS) & ~(ON_THREAD(0) | ON_BLOCK(0)))
        return;
    FOR_EACH_USE (use, analysis) {
        if (use->space != SPACE_GLOBAL || use->kind == LCA_LOAD)
            continue;
        const ptx_loop_facts *loop = &analysis->loops[use->node->loop->index];
        if (loop->role == LOOP_BLOCK && loop->starts_at_index)
            need_one_block(analysis, use->at,
                           "it starts at its global index and steps by one block");
        else if (use->kind == LCA_STORE && use->writes_data && has_loop(analysis, LOOP_GRID) &&
                 !depends_on(use->address, ON_BLOCKS | ON_DATA) &&
                 !is_guarded_by(use->guards, ON_BLOCKS | ON_DATA))
            need_one_block(analysis, use->at, "every block writes its result to the same place");
    }
}

static void keep_grid(ptx_analysis *analysis, uint32_t at, const char *seen)
{
    lca_suggest(analysis, GUESS_SAME_GRID, at, "%s", seen);
    if (!analysis->traits.required_block[0])
        keep_block(analysis, at, seen);
}

/* A kernel that steps by the grid may still keep something for each thread or block. */
static void find_state_of_grid(ptx_analysis *analysis)
{
    for (uint32_t i = 1; i < analysis->flow.loop_count; i++)
        if (analysis->loops[i].role == LOOP_GRID && analysis->loops[i].carries_seed)
            keep_grid(analysis, loop_test(&analysis->flow.loops[i]),
                      "each thread carries a state of its own from one element to the next");
    FOR_EACH_USE (use, analysis) {
        bool is_in_loop = false;
        for (const ptx_loop *loop = use->node->loop; loop->parent; loop = loop->parent)
            is_in_loop |= analysis->loops[loop->index].role == LOOP_GRID ||
                          analysis->loops[loop->index].role == LOOP_NEXT_ROW;
        if (!is_in_loop && is_open(analysis, use, 0)) {
            keep_grid(analysis, use->at,
                      depends_on(use->address, ON_THREADS) && !counts_blocks(use->address, 0)
                          ? "it keeps a slot in memory for each thread of the grid"
                          : "it keeps a slot in memory for each block");
            return;
        }
    }
}

static void need_exact(ptx_analysis *analysis, uint32_t axis, uint32_t at, const char *seen)
{
    if (!analysis->found->guesses.exact_axes)
        lca_suggest(analysis, GUESS_EXACT, at, "%s along %c", seen, 'x' + axis);
    analysis->found->guesses.exact_axes |= 1U << axis;
}

static void find_missing_check(ptx_analysis *analysis, uint32_t axis)
{
    FOR_EACH_USE (use, analysis) {
        if (use->space != SPACE_GLOBAL || !is_live(analysis, use))
            continue;
        bool is_slot = analysis->is_elastic[axis] && counts_blocks(use->address, axis);
        if (depends_on(use->address, ON_THREAD(axis)) && !is_slot && is_open(analysis, use, axis))
            need_exact(analysis, axis, use->at, "it has no bounds check");
        else if (analysis->is_elastic[axis] && !has_loop(analysis, LOOP_GRID) &&
                 any_part(analysis,
                          depends_on(use->address, ON_LOOPS)
                              ? analysis->loops[use->node->loop->index].extent
                              : use->address,
                          false, measures_grid, axis))
            need_exact(analysis, axis, use->at, "it takes the size from the grid");
        if (analysis->found->guesses.exact_axes >> axis & 1)
            return;
    }
}

/* ---- The block ---- */

/* As `if (threadIdx.x == 0)` does. */
static bool picks_by_place(const ptx_guard *guards, uint32_t axis)
{
    for (; guards; guards = guards->outer)
        if (guards->condition->kind != VALUE_NOT && guards->condition->a &&
            bare_in(guards->condition->a) & ON_THREAD(axis) &&
            !depends_on(guards->condition, ON_BLOCKS | ON_LOOPS | ON_PARAMETERS))
            return true;
    return false;
}

/* For an axis along which blockIdx * blockDim + threadIdx numbers the elements. */
static void find_results_of_block(ptx_analysis *analysis, uint32_t axis)
{
    FOR_EACH_USE (use, analysis) {
        if (use->space != SPACE_GLOBAL || !is_live(analysis, use))
            continue;
        if (any_part(analysis, use->address, false, counts_blocks, axis) ||
            (use->kind != LCA_LOAD && depends_on(use->address, ON_BLOCK(axis)) &&
             picks_by_place(use->guards, axis)))
            keep_block(analysis, use->at, "it keeps a slot in memory for each block");
    }
    for (uint32_t i = 0; i < analysis->sighting_count; i++) {
        const ptx_sighting *seen = &analysis->sightings[i];
        if (any_part(analysis, seen->value, false, counts_blocks, axis) ||
            (seen->is_data && !depends_on(seen->value, ON_LOOPS) &&
             any_part(analysis, seen->value, false, shows_place, axis)))
            keep_block(analysis, seen->at, "what it computes depends on the thread's block");
    }
}

/* Whether a read of shared memory gathers from the whole block, or mirrors or turns it. */
static bool mixes_block(ptx_analysis *analysis, const ptx_use *use)
{
    if (use->space != SPACE_SHARED || use->kind != LCA_LOAD)
        return false;
    for (const ptx_loop *loop = use->node->loop; loop->parent; loop = loop->parent)
        if (analysis->loops[loop->index].role == LOOP_HALVING)
            return true;
    for (uint32_t i = 0; i < use->address->term_count; i++)
        if (use->address->terms[i].factors[0]->kind == VALUE_REMAINDER &&
            use->address->terms[i].factors[0]->b == analysis->block_side[0])
            return true;
    ptx_value extent = analysis->loops[use->node->loop->index].extent;
    return (lca_value_coefficient(use->address, analysis->thread[0]) < 0 &&
            depends_on(use->address, ON_BLOCK_SIDE(0))) ||
           (extent && extent->on.depends == ON_BLOCK_SIDE(0) && use->node->loop->depth == 1 &&
            analysis->loops[use->node->loop->index].role == LOOP_PLAIN);
}

/* A sum or a scan over the block is harmless only if atomics then join the blocks' results. */
static void find_mixing(ptx_analysis *analysis)
{
    uint32_t at = analysis->counting_barrier;
    bool writes = false;
    FOR_EACH_USE (use, analysis) {
        if (use->space == SPACE_GLOBAL && use->kind >= LCA_ATOMIC)
            return;
        writes |= use->space == SPACE_GLOBAL && use->kind == LCA_STORE &&
                  depends_on(use->address, ON_BLOCKS);
        if (!at && mixes_block(analysis, use))
            at = use->at;
    }
    if (at && writes)
        keep_block(analysis, at, "its threads combine values across their block");
}

/* A sum over the warp stands for the block's, if nothing joins the warps' sums. */
static void find_lone_warp(ptx_analysis *analysis)
{
    const ptx_use *last = NULL;
    FOR_EACH_USE (use, analysis) {
        if (use->space == SPACE_SHARED)
            return;
        last = use->kind != LCA_LOAD && use->at > analysis->shuffle ? use : last;
    }
    uint32_t threads = 0;
    if (!last || !analysis->shuffle || analysis->barrier)
        return;
    if ((lca_guard_scope(analysis, last->guards, &threads) == LCA_PER_BLOCK && threads == 1) ||
        (analysis->traits.mapping == LCA_MAPPING_ROWS && last->kind == LCA_STORE &&
         lca_use_steps_by_block(analysis, last))) {
        analysis->traits.required_block[0] = WARP;
        lca_suggest(analysis, GUESS_BLOCK, analysis->shuffle,
                    "what one warp gathers stands for the whole block");
    }
}

/* Whether any code adapts to the size of the block, beyond the global index. */
static bool minds_block(const ptx_analysis *analysis)
{
    if (analysis->traits.flags & LCA_TRAITS_SQUARE)
        return true;
    for (uint32_t i = 0; i < analysis->test_count; i++)
        if (depends_on(analysis->tests[i].value, ON_BLOCK_SIDES) &&
            !depends_on(analysis->tests[i].value, ON_BLOCKS))
            return true;
    FOR_EACH_USE (use, analysis)
        if (use->space == SPACE_SHARED && depends_on(use->address, ON_BLOCK_SIDES) &&
            !depends_on(use->address, ON_DATA))
            return true;
    return false;
}

/* Silence is not safety: code that is not seen to suit other blocks keeps its own. */
static void find_unexplained(ptx_analysis *analysis)
{
    const lca_code *found = analysis->found;
    const ptx_use *fill = NULL;
    bool exchanges = false;
    FOR_EACH_USE (use, analysis) {
        if (use->space == SPACE_SHARED && use->kind == LCA_STORE && !fill &&
            bare_in(use->address) & ON_THREADS && !is_guarded_by(use->guards, ON_THREADS))
            fill = use;
        exchanges |= fill && use->space == SPACE_SHARED && use->kind == LCA_LOAD &&
                     use->address != fill->address && depends_on(use->address, ON_THREADS);
    }
    bool shares = false;
    FOR_EACH_USE (use, analysis)
        shares |= use->space == SPACE_SHARED;
    if (analysis->barrier && (exchanges || !shares) && !minds_block(analysis))
        keep_block(analysis, analysis->barrier,
                   "its threads exchange values, and nothing adapts that to the block's size");
    else if (found->proof.sees_split && analysis->traits.mapping == LCA_MAPPING_EACH &&
             !found->guesses.per_thread[0] && !found->guesses.per_thread[1])
        keep_block(analysis, UINT32_MAX, found->proof.reason);
}

/* threadIdx.x is a column's number, and no loop takes a thread on to further columns. */
static void find_spanned_axis(ptx_analysis *analysis, uint32_t axis)
{
    bool is_adaptable = analysis->is_elastic[axis] || has_loop(analysis, LOOP_TILES);
    bool steps = false;
    for (uint32_t i = 1; i < analysis->flow.loop_count; i++)
        is_adaptable |= analysis->loops[i].axis == axis && (analysis->loops[i].role == LOOP_BLOCK ||
                                                            analysis->loops[i].role == LOOP_GRID);
    for (uint32_t i = 0; i < analysis->test_count; i++)
        steps |=
            depends_on(analysis->tests[i].value, ON_THREAD(axis)) &&
            analysis->tests[i].value->on.varies & ~analysis->tests[i].value->on.jumps & ON_LOOPS;
    FOR_EACH_USE (use, analysis) {
        if (use->space != SPACE_GLOBAL || !is_live(analysis, use) ||
            !(bare_in(use->address) & ON_THREAD(axis)) ||
            depends_on(use->address, ON_BLOCK_SIDES) ||
            (lca_guard_limits_threads(analysis, use->guards, axis) &&
             (is_adaptable ||
              lca_guard_greatest(analysis, use->guards, analysis->thread[axis]) != UNBOUNDED)))
            continue;
        keep_block(analysis, use->at,
                   steps ? "it steps by a number that the host must match to the block"
                         : "it indexes memory by threadIdx alone, so the block must fit the data");
        if (!steps && !is_adaptable)
            analysis->found->guesses.spanned_axes |= 1U << axis;
        return;
    }
}

void lca_ptx_find_dependent_results(ptx_analysis *analysis)
{
    const lca_traits *traits = &analysis->traits;
    find_single_blocks(analysis);
    find_lone_block(analysis);
    if (!traits->required_block[0])
        find_lone_warp(analysis);
    bool strides = !(analysis->used & ON_BLOCKS & ~ON_BLOCK(0)) &&
                   (has_loop(analysis, LOOP_GRID) || has_loop(analysis, LOOP_NEXT_ROW));
    if (strides)
        find_state_of_grid(analysis);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        if (!(analysis->used & ON_THREAD(axis)))
            continue;
        bool is_rows = traits->mapping == LCA_MAPPING_ROWS;
        if (!strides && !is_rows &&
            (traits->mapping || analysis->is_elastic[axis] || traits->required_block[axis]))
            find_missing_check(analysis, axis);
        if (traits->required_block[axis])
            continue;
        if (!is_rows && traits->mapping != LCA_MAPPING_WARPS &&
            (traits->mapping || analysis->is_elastic[axis]) && analysis->used & ON_BLOCK(axis))
            find_results_of_block(analysis, axis);
        find_spanned_axis(analysis, axis);
    }
    if (traits->mapping == LCA_MAPPING_EACH && !traits->required_block[0])
        find_mixing(analysis);
    if (!traits->required_block[0])
        find_unexplained(analysis);
}
