/* What work that only some of a block's threads do asks of the block: set-up by its first threads,
 * and reductions in which half of them drop out at each step. */
#include "ptx/profile/analysis.h"

static const char halves[] = "it halves the block in a reduction";

static void need_threads(ptx_analysis *analysis, const ptx_use *use, uint32_t *least,
                         int64_t threads)
{
    if (raise_limit(least, threads))
        lca_suggest(analysis, GUESS_SMALLEST, use->at, "its first %u threads each write a cell",
                    (unsigned)threads);
}

/* With no loop, `if (threadIdx.x < 64) table[threadIdx.x] = ...` needs 64 threads. */
static void read_set_up(ptx_analysis *analysis, const ptx_use *use)
{
    if (use->kind == LCA_LOAD || lca_guard_minds_block(use->guards) ||
        !(use->address->on.varies & ON_THREADS))
        return;
    if (lca_use_steps_by_block(analysis, use))
        return;
    uint32_t threads = 0;
    if (lca_guard_scope(analysis, use->guards, &threads) == LCA_PER_BLOCK && threads > 1) {
        need_threads(analysis, use, &analysis->traits.min_block_threads, threads);
        return;
    }
    for (uint32_t axis = 0; axis < AXES && analysis->used & ON_THREADS & ~ON_THREAD(0); axis++) {
        int64_t last = lca_guard_greatest(analysis, use->guards, analysis->thread[axis]);
        if (use->address->on.varies & ON_THREAD(axis) && last > 0 && last < LARGEST_BLOCK)
            need_threads(analysis, use, &analysis->traits.min_block[axis], last + 1);
    }
}

static ptx_value power_in(ptx_value address)
{
    for (uint32_t i = 0; i < address->term_count; i++) {
        ptx_value atom = lone_factor(&address->terms[i]);
        if (atom && atom->kind == VALUE_QUOTIENT && is_number(atom->b))
            atom = atom->a;
        if (atom && (atom->kind == VALUE_HALVED || atom->kind == VALUE_DOUBLED) &&
            address->terms[i].coefficient > 0)
            return atom;
    }
    return NULL;
}

/* Whether a guard keeps the partner of a step, thread + distance, within the block. */
static bool checks_partner(ptx_analysis *analysis, const ptx_use *use, ptx_value distance)
{
    for (const ptx_guard *guard = use->guards; guard; guard = guard->outer) {
        ptx_value test = guard->condition->kind == VALUE_NEGATIVE ? guard->condition->a : NULL;
        if (test && depends_on(test, ON_THREADS) && lca_value_coefficient(test, distance) > 0 &&
            (depends_on(lca_value_without(analysis->pool, test, ON_THREADS | ON_LOOPS),
                        ON_BLOCK_SIDES | ON_PARAMETERS)))
            return true;
    }
    return false;
}

/* Whether a value is the block's size, or a fixed part of it. */
static bool is_block_size(ptx_value value)
{
    if (value->kind == VALUE_QUOTIENT && is_number(value->b))
        value = value->a;
    for (int f = 0; value->term_count == 1 && f < MAX_FACTORS && value->terms[0].factors[f]; f++)
        if (value->terms[0].factors[f]->kind != VALUE_BLOCK_SIDE)
            return false;
    return value->term_count == 1 && !value->constant;
}

/* In a sorting network or a butterfly, thread t pairs with t ^ distance. */
static bool pairs_by_flipping(const ptx_analysis *analysis, const ptx_use *use)
{
    bool flips = false;
    for (uint32_t i = 0; i < use->address->term_count; i++)
        flips |= use->address->terms[i].factors[0]->kind == VALUE_FLIPPED &&
                 depends_on(use->address->terms[i].factors[0], ON_LOOPS);
    for (const ptx_loop *loop = use->node->loop; flips && loop; loop = loop->parent)
        if (analysis->loops[loop->index].role == LOOP_HALVING)
            return true;
    return false;
}

/* if (t % 256 == 0) sum[t] += sum[t + 128] needs whole groups of 256 threads. */
static int64_t interleaved_group(ptx_analysis *analysis, const ptx_use *use)
{
    if (use->space != SPACE_SHARED || lca_guard_minds_block(use->guards) ||
        lca_value_coefficient(use->address, analysis->thread[0]) != use->width)
        return 0;
    ptx_value distance = power_in(lca_value_form(analysis->pool, use->address, FORM_SMOOTH));
    if (distance) {
        const ptx_loop_facts *loop = &analysis->loops[distance->number];
        bool is_counted = distance->kind == VALUE_DOUBLED && is_the_number(distance->a, 1) &&
                          is_number(loop->extent) && loop->scale >= 0 && loop->scale < WARP &&
                          !checks_partner(analysis, use, distance);
        return is_counted ? (int64_t)1 << (int)loop->scale : 0;
    }
    int64_t group = lca_guard_one_in(analysis, use->guards);
    return use->address->constant == group / 2 * use->width ? group : 0;
}

/* `widest` is the most threads that the steps written out so far allow for. */
static void read_reduction_step(ptx_analysis *analysis, const ptx_use *use, uint32_t *widest)
{
    ptx_value distance = power_in(lca_value_form(analysis->pool, use->address, FORM_SMOOTH));
    if (distance && analysis->loops[distance->number].role == LOOP_HALVING) {
        if (distance->kind == VALUE_HALVED ? is_block_size(distance->a) && !distance->b->constant
                                           : !checks_partner(analysis, use, distance))
            lca_need_shape(analysis, GUESS_POW2, use->at, halves);
        return;
    }
    /* Unrolled for any size: if (blockDim.x >= 256 && t < 128) sum[t] += sum[t + 128]. */
    int64_t last = lca_guard_greatest(analysis, use->guards, analysis->thread[0]);
    int64_t stride = lca_value_coefficient(use->address, analysis->thread[0]);
    if (last >= LARGEST_BLOCK || last < 0 || stride != use->width ||
        use->address->constant != stride * (last + 1))
        return;
    for (const ptx_guard *guard = use->guards; guard; guard = guard->outer)
        if (guard->condition->on.depends == ON_BLOCK_SIDE(0) && last + 1 >= WARP &&
            raise_limit(widest, 2 * (last + 1))) {
            lca_need_shape(analysis, GUESS_POW2, use->at, halves);
            if (!lca_code_guesses(analysis->found, GUESS_LARGEST))
                lca_suggest(analysis, GUESS_LARGEST, use->at, "its reduction has no wider step");
        }
}

/* Whether the value has a term in threadIdx.x / n. */
static bool numbers_groups(const ptx_analysis *analysis, ptx_value value, ptx_value n)
{
    for (uint32_t i = 0; i < value->term_count; i++)
        for (int f = 0; f < MAX_FACTORS && value->terms[i].factors[f]; f++)
            if (value->terms[i].factors[f]->kind == VALUE_QUOTIENT &&
                value->terms[i].factors[f]->b == n &&
                lca_value_coefficient(value->terms[i].factors[f]->a, analysis->thread[0]))
                return true;
    return false;
}

/* threadIdx.x / 128 splits the block into groups, while threadIdx.x % 256 with no such quotient
 * beside it would give two threads one place. */
static void read_parts(ptx_analysis *analysis, const ptx_use *use)
{
    ptx_value address = use->address;
    for (uint32_t i = 0; i < address->term_count; i++) {
        for (int f = 0; f < MAX_FACTORS && address->terms[i].factors[f]; f++) {
            ptx_value atom = address->terms[i].factors[f];
            if (atom->a != analysis->thread[0] || !is_number(atom->b) || atom->b->constant < WARP ||
                !is_power_of_two((uint64_t)atom->b->constant))
                continue;
            if (atom->kind == VALUE_QUOTIENT)
                lca_need_multiple(analysis, atom->b->constant, use->at,
                                  "it splits the block into groups of threads");
            else if (atom->kind == VALUE_REMAINDER && atom->b->constant > WARP &&
                     use->kind == LCA_STORE && !numbers_groups(analysis, address, atom->b) &&
                     !lca_guard_limits_threads(analysis, use->guards, 0) &&
                     lower_limit(&analysis->traits.max_block[0], atom->b->constant))
                lca_suggest(analysis, GUESS_LARGEST, use->at, "threadIdx.x wraps round at %u",
                            (unsigned)atom->b->constant);
        }
    }
}

void lca_ptx_find_team_limits(ptx_analysis *analysis)
{
    uint32_t widest = 0;
    uint32_t group = 0;
    uint32_t group_at = 0;
    for (uint32_t i = 0; i < analysis->use_count; i++) {
        const ptx_use *use = &analysis->uses[i];
        if (!is_live(analysis, use) || !lca_values_spend(analysis->pool, 1))
            continue;
        read_set_up(analysis, use);
        read_parts(analysis, use);
        if (use->kind != LCA_LOAD)
            continue;
        read_reduction_step(analysis, use, &widest);
        if (raise_limit(&group, interleaved_group(analysis, use)))
            group_at = use->at;
        if (use->space == SPACE_SHARED && pairs_by_flipping(analysis, use))
            lca_need_shape(analysis, GUESS_POW2, use->at, "it pairs threads by flipping a bit");
    }
    if (!analysis->traits.required_block[0] && group > WARP) {
        analysis->traits.required_block[0] = group;
        lca_suggest(analysis, GUESS_BLOCK, group_at, "it adds up a fixed number of threads");
    }
    for (uint32_t i = 0; i < analysis->flow.loop_count; i++)
        if (analysis->loops[i].role == LOOP_HALVING)
            return;
    if (widest < LARGEST_BLOCK)
        lower_limit(&analysis->traits.max_block[0], widest);
}
