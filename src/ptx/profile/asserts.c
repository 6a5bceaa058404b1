/* What a kernel says of its own launch: an assertion on blockDim or gridDim, or a return before any
 * work. Either is a condition that holds wherever it writes. */
#include "ptx/profile/analysis.h"

static bool holds(const ptx_guard *guards, ptx_value condition)
{
    while (guards && guards->condition != condition)
        guards = guards->outer;
    return guards != NULL;
}

static bool holds_at_every_write(ptx_analysis *analysis, ptx_value condition)
{
    FOR_EACH_USE (use, analysis)
        if (use->kind != LCA_LOAD && !holds(use->guards, condition))
            return false;
    return lca_values_spend(analysis->pool, analysis->use_count);
}

/* blockDim.x * blockDim.y */
static bool is_product_of_sides(const ptx_term *term)
{
    for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++)
        if (term->factors[f]->kind != VALUE_BLOCK_SIDE)
            return false;
    return term->factors[1] != NULL;
}

/* The side, or the threads in all if it is NULL, must lie in a range. An end of 0 is open. */
static void keep_within(ptx_analysis *analysis, ptx_value side, int64_t least, int64_t most,
                        uint32_t at)
{
    static const char seen[] = "it does its work only after a check of blockDim";
    lca_traits *traits = &analysis->traits;
    uint32_t axis = side ? (uint32_t)side->number : 0;
    if (side && side->kind == VALUE_GRID_SIDE) {
        if (most > 0 && (least == most || most == 1)) {
            analysis->found->guesses.required_grid[axis] = (uint32_t)most;
            lca_suggest(analysis, GUESS_GRID, at, "it does its work only if gridDim.%c is %u",
                        'x' + axis, (unsigned)most);
        }
    } else if (side && least == most && most <= LARGEST_BLOCK) {
        traits->required_block[axis] = (uint32_t)most;
        lca_suggest(analysis, GUESS_BLOCK, at, seen);
    } else {
        if (lower_limit(side ? &traits->max_block[axis] : &traits->max_block_threads, most))
            lca_suggest(analysis, GUESS_LARGEST, at, seen);
        if (least > 1 &&
            raise_limit(side ? &traits->min_block[axis] : &traits->min_block_threads, least))
            lca_suggest(analysis, GUESS_SMALLEST, at, seen);
    }
}

static void read_check(ptx_analysis *analysis, const ptx_guard *guard)
{
    ptx_value condition = guard->condition;
    bool is_equal = condition->kind == VALUE_ZERO;
    if ((!is_equal && condition->kind != VALUE_NEGATIVE) || condition->a->term_count != 1 ||
        depends_on(condition, ~(ON_BLOCK_SIDES | ON_GRID_SIDES)) ||
        magnitude(leading_coefficient(condition->a)) != 1 ||
        magnitude(condition->a->constant) > INT32_MAX || !holds_at_every_write(analysis, condition))
        return;
    ptx_value side = lone_factor(condition->a->terms);
    int64_t number = -condition->a->constant * leading_coefficient(condition->a);
    if (side && side->kind == VALUE_REMAINDER && is_equal && !number) {
        if (is_number(side->b) && side->a == analysis->block_side[0])
            lca_need_multiple(analysis, side->b->constant, guard->at,
                              "it does its work only after a check of blockDim");
    } else if (side ? side->kind == VALUE_BLOCK_SIDE || side->kind == VALUE_GRID_SIDE
                    : is_product_of_sides(condition->a->terms)) {
        bool is_below = leading_coefficient(condition->a) > 0;
        int64_t least = is_equal ? number : is_below ? 0 : number + 1;
        int64_t most = is_equal ? number : is_below ? number - 1 : 0;
        if (least <= 0 && most <= 0)
            return;
        keep_within(analysis, side, least, most, guard->at);
        if (side)
            lca_witness_assertion(analysis, side, least, most);
    }
}

void lca_ptx_find_assertions(ptx_analysis *analysis)
{
    FOR_EACH_USE (use, analysis) {
        if (use->kind == LCA_LOAD)
            continue;
        for (const ptx_guard *guard = use->guards; guard; guard = guard->outer)
            read_check(analysis, guard);
        return;
    }
}
