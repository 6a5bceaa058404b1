/* What each loop is for, how far the compiler unrolled it, and how many trips it makes. */
#include "ptx/profile/analysis.h"

enum { MAX_UNROLL = 64, MAX_USES_COMPARED = 256, MAX_USES_TRIED = 32, LEAST_LITERAL_WIDTH = 8 };

/* A test that keeps a loop going while start + step * counter < 0. */
typedef struct counted_exit {
    ptx_value test;
    ptx_value step;
    ptx_value range; /* Trips * step. */
    int rank;        /* Among the loop's exits. */
} counted_exit;

typedef struct exits {
    counted_exit best;
    ptx_value power; /* A value that is halved or doubled, and the test on it. */
    ptx_value power_test;
    bool power_at_bottom;
    bool is_ragged; /* Data decides when to leave. */
} exits;

static bool ends_in_trap(const ptx_analysis *analysis, const ptx_node *node)
{
    return analysis->code.instructions[node->end - 1].op == OP_TRAP;
}

/* Whether the trip's work comes before the test, as it does in optimised code. */
static bool is_at_bottom(const ptx_loop *loop, const ptx_node *stay)
{
    return stay == loop->header || (stay->end - stay->first <= 1 && !stay->next[NOT_TAKEN] &&
                                    stay->next[TAKEN] == loop->header);
}

static ptx_value power_in(ptx_value value, const ptx_loop *loop)
{
    for (uint32_t i = 0; i < value->term_count; i++) {
        ptx_value atom = lone_factor(&value->terms[i]);
        if (atom && atom->kind == VALUE_QUOTIENT)
            atom = atom->a;
        if (atom && (atom->kind == VALUE_HALVED || atom->kind == VALUE_DOUBLED) &&
            atom->number == loop->index)
            return atom;
    }
    return NULL;
}

static void read_exit(ptx_analysis *analysis, const ptx_loop *loop, ptx_value stays, bool at_bottom,
                      exits *found)
{
    ptx_values *pool = analysis->pool;
    ptx_value counter = analysis->loops[loop->index].counter;
    if (stays->kind == VALUE_AND) {
        read_exit(analysis, loop, stays->a, at_bottom, found);
        read_exit(analysis, loop, stays->b, at_bottom, found);
        return;
    }
    bool is_unequal = stays->kind == VALUE_NOT && stays->a->kind == VALUE_ZERO;
    ptx_value test = is_unequal ? stays->a->a : stays->kind == VALUE_NEGATIVE ? stays->a : NULL;
    if (test && power_in(test, loop)) {
        found->power = power_in(test, loop);
        found->power_test = test;
        found->power_at_bottom = at_bottom;
        return;
    }
    test = test ? lca_value_form(pool, test, FORM_TYPICAL) : NULL;
    ptx_value step = test ? lca_value_slope(pool, test, counter) : NULL;
    if (!step || step == pool->zero) {
        found->is_ragged |= depends_on(stays, ON_LOOP(loop->index));
        return;
    }
    if (is_unequal && leading_coefficient(step) < 0) {
        test = value_scale(pool, test, -1);
        step = value_scale(pool, step, -1);
    }
    ptx_value range = value_subtract(pool, lca_value_multiply(pool, step, counter), test);
    if (at_bottom)
        range = value_add(pool, range, step);
    /* Unrolled copies may each have a test, and then the last one speaks for the whole trip. */
    int rank = 1 + 2 * is_number(range) + at_bottom;
    if (rank > found->best.rank)
        found->best = (counted_exit){test, step, range, rank};
}

static exits read_exits(ptx_analysis *analysis, const ptx_loop *loop)
{
    exits found = {0};
    for (uint32_t i = 0; i < loop->node_count; i++) {
        const ptx_node *node = loop->nodes[i];
        ptx_value condition = analysis->nodes[node->index].condition;
        for (int out = 0; condition && out < 2; out++)
            if (!loop_holds(loop, node->next[out]) && !ends_in_trap(analysis, node->next[out]))
                read_exit(analysis, loop,
                          out == TAKEN ? lca_value_not(analysis->pool, condition) : condition,
                          is_at_bottom(loop, node->next[!out]), &found);
    }
    return found;
}

static ptx_value smooth_address(ptx_analysis *analysis, uint32_t use)
{
    return lca_value_form(analysis->pool, analysis->uses[use].address, FORM_SMOOTH);
}

/* How many accesses, evenly spaced, fill the gap between one trip's access and the next one's. */
static uint32_t copies_of(ptx_analysis *analysis, const ptx_loop_facts *loop, uint32_t first)
{
    ptx_values *pool = analysis->pool;
    const ptx_use *use = &analysis->uses[loop->uses[first]];
    ptx_value address = smooth_address(analysis, loop->uses[first]);
    ptx_value step = lca_value_slope(pool, address, loop->counter);
    if (!step || step == pool->zero)
        return 0;
    uint32_t copies = 1;
    uint32_t same_array = 1;
    for (uint32_t i = first + 1; i < loop->use_count && i < MAX_USES_COMPARED; i++) {
        if (analysis->uses[loop->uses[i]].kind != use->kind)
            continue;
        ptx_value gap = value_subtract(pool, smooth_address(analysis, loop->uses[i]), address);
        ptx_value times = lca_value_ratio(pool, step, gap);
        same_array += gap->term_count <= step->term_count;
        if (is_number(times) && times->constant > copies && times->constant <= MAX_UNROLL)
            copies = (uint32_t)times->constant;
    }
    return copies <= same_array ? copies : 1;
}

/* From the first access that has copies. A stencil's neighbours can pass for copies, so the step of
 * the loop's test must agree. */
static uint32_t find_unroll(ptx_analysis *analysis, const ptx_loop_facts *loop, uint32_t step)
{
    uint32_t unroll = 0;
    for (uint32_t i = 0; i < loop->use_count && i < MAX_USES_TRIED && unroll < 2; i++)
        unroll = copies_of(analysis, loop, i);
    while (unroll > 1 && step > 1 && step % unroll)
        unroll /= 2;
    return unroll && step != 1 ? unroll : 1;
}

/* Takes the constant factors out of a range: 4 x (n / 4) + 1 is n, with a scale of 1. */
static ptx_value core_of(ptx_values *pool, ptx_value range, double *scale)
{
    if (is_number(range)) {
        *scale *= (double)range->constant;
        return lca_value_number(pool, 1);
    }
    ptx_value core = lca_value_without(pool, range, 0);
    ptx_value inner = core->term_count == 1 ? lone_factor(core->terms) : NULL;
    if (!inner || leading_coefficient(core) < 0)
        return core;
    *scale *= (double)leading_coefficient(core);
    if (inner->kind != VALUE_QUOTIENT || !is_number(inner->b) || inner->b->constant <= 0)
        return inner;
    *scale /= (double)inner->b->constant;
    return core_of(pool, lca_value_form(pool, inner->a, FORM_TYPICAL), scale);
}

/* The value without the terms that are a thread's or a block's own place. */
static ptx_value without_place(ptx_values *pool, ptx_value value)
{
    ptx_value kept = value;
    for (uint32_t i = 0; i < value->term_count; i++) {
        ptx_value term = lca_value_of_term(pool, &value->terms[i]);
        if (depends_on(term, ON_THREADS | ON_BLOCKS) && !depends_on(term, ON_DATA))
            kept = value_subtract(pool, kept, term);
    }
    return kept;
}

/* The elements that a shared loop covers. Unrolled, it may count down (end - 1 - start) / step. */
static ptx_value shared_range(ptx_analysis *analysis, const counted_exit *exit)
{
    ptx_values *pool = analysis->pool;
    ptx_value range = exit->range;
    for (uint32_t i = 0; i < exit->range->term_count; i++) {
        ptx_value atom = lone_factor(&exit->range->terms[i]);
        if (atom && atom->kind == VALUE_QUOTIENT && depends_on(atom, ON_THREADS | ON_BLOCK_SIDES) &&
            is_number(exit->step) && (depends_on(atom->a, ON_THREADS) || !is_number(atom->b)))
            range = value_plus(pool, lca_value_form(pool, atom->a, FORM_TYPICAL), 1);
    }
    return range;
}

/* Whether a value moves on each trip as a thread's share of a range does. */
static bool find_sharing(ptx_analysis *analysis, ptx_loop_facts *loop, ptx_value value,
                         uint32_t axis)
{
    ptx_values *pool = analysis->pool;
    ptx_value unit = lca_value_slope(pool, value, analysis->thread[axis]);
    ptx_value step = lca_value_ratio(pool, lca_value_slope(pool, value, loop->counter), unit);
    if (!step || step->term_count + (step->constant != 0) != 1 || leading_coefficient(step) <= 0 ||
        step->on.depends & ~(ON_BLOCK_SIDES | ON_GRID_SIDES) || leading_coefficient(step) > 1 << 16)
        return false;
    uint32_t times = (uint32_t)leading_coefficient(step);
    bool is_elastic = depends_on(step, ON_BLOCK_SIDE(axis));
    if (!is_elastic && (depends_on(value, ON_BLOCK_SIDE(axis)) || times % loop->unroll ||
                        times / loop->unroll < (axis ? 2 : LEAST_LITERAL_WIDTH)))
        return false;
    loop->role = depends_on(step, ON_GRID_SIDES) ? LOOP_GRID : LOOP_BLOCK;
    loop->axis = axis;
    if (is_elastic)
        loop->unroll = times;
    else if (loop->role == LOOP_BLOCK)
        loop->literal_side = times / loop->unroll;
    return true;
}

static bool is_shared(ptx_analysis *analysis, ptx_loop_facts *loop, const counted_exit *exit)
{
    for (uint32_t axis = 0; axis < AXES; axis++) {
        if (!depends_on(exit->test, ON_THREAD(axis)))
            continue;
        if (find_sharing(analysis, loop, exit->test, axis))
            return true;
        /* If the test only counts a quotient down, the addresses must tell. */
        ptx_value slope = lca_value_slope(analysis->pool, exit->test, analysis->thread[axis]);
        for (uint32_t i = 0; slope == analysis->pool->zero && i < loop->use_count; i++)
            if (find_sharing(analysis, loop,
                             interior(analysis, analysis->uses[loop->uses[i]].address), axis))
                return true;
    }
    return false;
}

/* Whether the threads go along memory that belongs to their block, a block's width at a time. */
static bool walks_row(ptx_analysis *analysis, const ptx_loop_facts *loop)
{
    for (uint32_t i = 0; i < loop->use_count; i++) {
        const ptx_use *use = &analysis->uses[loop->uses[i]];
        if (use->space == SPACE_GLOBAL && depends_on(use->address, ON_BLOCK(0)) &&
            depends_on(use->address, ON_THREAD(0)))
            return true;
    }
    return false;
}

static int bit_length(uint64_t number)
{
    return number ? 64 - __builtin_clzll(number) : 0;
}

static void classify_power(ptx_analysis *analysis, ptx_loop_facts *loop, const exits *found)
{
    ptx_value test = found->power_test;
    if (depends_on(test, ON_BLOCK_SIDES)) {
        loop->role = LOOP_HALVING;
        return;
    }
    uint64_t start = magnitude(found->power->a->constant);
    uint64_t limit = magnitude(test->constant);
    if (!is_number(found->power->a) || !start || test->term_count != 1)
        return;
    loop->extent = lca_value_number(analysis->pool, 1);
    /* A limit below 4 is how a compiler writes running down to 0. */
    if (found->power->kind == VALUE_HALVED)
        loop->scale = bit_length(start / (limit > 3 ? limit : 1));
    else
        loop->scale = bit_length((limit - 1) / magnitude(leading_coefficient(test)) / start) +
                      found->power_at_bottom;
}

static double rounded_up(double trips)
{
    return trips > 0 && trips < INT32_MAX ? (int32_t)trips + (trips > (int32_t)trips) : trips;
}

static void classify_unshared(ptx_analysis *analysis, ptx_loop_facts *loop,
                              const counted_exit *exit)
{
    ptx_values *pool = analysis->pool;
    double step = (double)leading_coefficient(exit->step);
    loop->scale = step > 0 ? loop->unroll / step : 1;
    loop->extent = core_of(pool, exit->range, &loop->scale);
    bool steps_by_grid = depends_on(exit->step, ON_GRID_SIDES);
    if (loop->extent->kind == VALUE_QUOTIENT) {
        steps_by_grid |= depends_on(loop->extent->b, ON_GRID_SIDES);
        if (!steps_by_grid && loop->extent->b->kind == VALUE_BLOCK_SIDE) {
            loop->role = LOOP_TILES;
            loop->extent = lca_value_without(pool, loop->extent->a, ON_BLOCK_SIDES);
        }
    }
    if (steps_by_grid) {
        loop->role = LOOP_NEXT_ROW;
    } else if (is_number(lca_value_ratio(pool, exit->range, exit->step))) {
        loop->extent = lca_value_number(pool, 1);
        loop->scale =
            (double)lca_value_ratio(pool, exit->range, exit->step)->constant * loop->unroll;
    } else if (depends_on(exit->step, ON_BLOCK_SIDES) && !depends_on(exit->range, ON_THREADS)) {
        loop->role = LOOP_TILES;
    } else if (!is_number(exit->step)) {
        loop->extent = lca_value_quotient(pool, exit->range, exit->step);
        loop->scale = loop->unroll;
    } else if (is_number(exit->range)) {
        loop->scale = rounded_up(loop->scale);
    }
}

static void classify(ptx_analysis *analysis, const ptx_loop *shape)
{
    ptx_loop_facts *loop = &analysis->loops[shape->index];
    exits found = read_exits(analysis, shape);
    const counted_exit *exit = &found.best;
    if (exit->test && is_number(exit->step) && exit->step->constant > 0)
        loop->step = (uint32_t)(exit->step->constant & INT32_MAX);
    loop->unroll = find_unroll(analysis, loop, loop->step);
    loop->scale = 1;
    if (found.power && !exit->test) {
        classify_power(analysis, loop, &found);
    } else if (exit->test && is_shared(analysis, loop, exit)) {
        ptx_value range = shared_range(analysis, exit);
        loop->extent = without_place(analysis->pool, range);
        loop->elements = magnitude(lca_value_coefficient(range, analysis->thread[loop->axis]));
        loop->starts_at_index = lca_value_slope(analysis->pool, exit->test, analysis->block[0]) ==
                                analysis->block_side[0];
        loop->walks_row = loop->role == LOOP_BLOCK && loop->axis == 0 && walks_row(analysis, loop);
    } else if (exit->test && !found.is_ragged) {
        classify_unshared(analysis, loop, exit);
        loop->walks_row = loop->role == LOOP_TILES && walks_row(analysis, loop);
    }
}

bool lca_use_steps_by_block(ptx_analysis *analysis, const ptx_use *use)
{
    for (const ptx_loop *shape = use->node->loop; shape->parent; shape = shape->parent) {
        const ptx_loop_facts *loop = &analysis->loops[shape->index];
        ptx_value step = lca_value_slope(analysis->pool, use->address, loop->counter);
        if (loop->role == LOOP_BLOCK ? depends_on(use->address, ON_LOOP(shape->index))
                                     : step && depends_on(step, ON_BLOCK_SIDES))
            return true;
    }
    return false;
}

void lca_ptx_classify_loops(ptx_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->use_count; i++) {
        ptx_loop_facts *loop = &analysis->loops[analysis->uses[i].node->loop->index];
        uint32_t *added = ARENA_PUSH(analysis->arena, loop->uses, loop->use_count);
        if (added)
            *added = i;
    }
    for (uint32_t i = 1; i < analysis->flow.loop_count; i++)
        classify(analysis, &analysis->flow.loops[i]);
}
