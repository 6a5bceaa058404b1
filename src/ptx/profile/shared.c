/* What a shared array that is indexed by thread asks of the block.
 *
 * Its size limits the block from above. Where each thread fills one cell, the cells that are then
 * read by a literal index or a counted loop must all have had a thread, which fixes the block. */
#include "ptx/profile/analysis.h"

enum { LEAST_LITERAL_SIDE = 8, LARGEST_ARRAY = 1 << 24 };

/* One dimension of an array, as some access indexes it. */
typedef struct dimension {
    ptx_value index; /* A thread index, or the index of its warp or other group. */
    uint32_t axis;
    int64_t group;  /* Threads to a cell. */
    int64_t stride; /* Bytes to a cell. */
    int64_t pitch;  /* Bytes to a step of the next dimension, or in the array; 0 if not known. */
    bool has_rows;  /* The pitch is that of a next dimension. */
} dimension;

static ptx_value offset_of(ptx_analysis *analysis, const ptx_use *use)
{
    ptx_value variable = lca_address_variable(use->address);
    return value_subtract(analysis->pool, interior(analysis, use->address), variable);
}

static int64_t bytes_of(const ptx_analysis *analysis, ptx_value variable)
{
    return (int64_t)analysis->code.variables[variable->number].bytes;
}

/* The array that a use reaches, if that is known and lies in shared memory. */
static ptx_value array_of(const ptx_analysis *analysis, const ptx_use *use)
{
    ptx_value variable = use->space == SPACE_SHARED ? lca_address_variable(use->address) : NULL;
    bool is_usable = variable && variable->number >= 0 && use->width && is_live(analysis, use) &&
                     magnitude(use->address->constant) < LARGEST_ARRAY;
    return is_usable ? variable : NULL;
}

static bool find_dimension(const ptx_analysis *analysis, ptx_value array, ptx_value offset,
                           uint32_t term, dimension *found)
{
    ptx_value index = lone_factor(&offset->terms[term]);
    bool is_group = index && index->kind == VALUE_QUOTIENT && is_number(index->b);
    ptx_value thread = is_group ? index->a : index;
    int64_t stride = offset->terms[term].coefficient;
    if (!thread || thread->kind != VALUE_THREAD || stride <= 0 || stride > LARGEST_ARRAY ||
        (is_group && (index->b->constant <= 0 || index->b->constant > LARGEST_BLOCK)))
        return false;
    *found = (dimension){index,  (uint32_t)thread->number,  is_group ? index->b->constant : 1,
                         stride, bytes_of(analysis, array), false};
    for (uint32_t i = 0; i < offset->term_count; i++) {
        ptx_value other = lone_factor(&offset->terms[i]);
        int64_t pitch = offset->terms[i].coefficient;
        if (other && other->kind == VALUE_THREAD && pitch > stride && pitch < LARGEST_ARRAY &&
            (!found->pitch || pitch < found->pitch)) {
            found->pitch = pitch;
            found->has_rows = true;
        }
    }
    return true;
}

/* The bytes of an offset that belong to one dimension. */
static ptx_value part_along(ptx_analysis *analysis, const ptx_use *use, const dimension *along)
{
    ptx_value offset = offset_of(analysis, use);
    ptx_value part = analysis->pool->zero;
    for (uint32_t i = 0; i < offset->term_count; i++) {
        int64_t size = (int64_t)(magnitude(offset->terms[i].coefficient) & INT64_MAX);
        if (size >= along->stride && (!along->pitch || size < along->pitch))
            part = value_add(analysis->pool, part,
                             lca_value_of_term(analysis->pool, &offset->terms[i]));
    }
    int64_t within = offset->constant;
    if (along->has_rows && magnitude(within) < LARGEST_ARRAY) {
        /* A constant near the end of a row is a step back, if the index would carry it past. */
        within = (within % along->pitch + along->pitch) % along->pitch;
        if (4 * within > 3 * along->pitch &&
            lca_guard_greatest(analysis, use->guards, part) >= along->pitch - within)
            within -= along->pitch;
    }
    return value_plus(analysis->pool, part, within);
}

/* The name of the array that a use reaches. */
#define NAME(use) lca_array_name(analysis, lca_address_variable((use)->address)).text

static void limit_to(ptx_analysis *analysis, const ptx_use *use, uint32_t *limit, int64_t threads)
{
    if (threads < LARGEST_BLOCK && lower_limit(limit, threads))
        lca_suggest(analysis, GUESS_LARGEST, use->at, "`%s` has room for no more threads",
                    NAME(use));
}

static void limit_by_size(ptx_analysis *analysis, const ptx_use *use, const dimension *along)
{
    if (!along->pitch || lca_guard_limits_threads(analysis, use->guards, along->axis))
        return;
    /* If only the first thread of each group takes part, the rest of the group's cells are free. */
    int64_t start = part_along(analysis, use, along)->constant -
                    (lca_guard_one_in(analysis, use->guards) - 1) * along->stride;
    int64_t cells = (along->pitch + along->stride - 1 - (start > 0 ? start : 0)) / along->stride;
    limit_to(analysis, use, &analysis->traits.max_block[along->axis], cells * along->group);
}

/* An index of y * blockDim.x + x limits the threads in all, and not one side. */
static void limit_flat_index(ptx_analysis *analysis, const ptx_use *use, const dimension *along)
{
    if (along->axis == 0 && along->pitch && !lca_guard_limits_threads(analysis, use->guards, 0))
        limit_to(analysis, use, &analysis->traits.max_block_threads,
                 along->pitch / along->stride * along->group);
}

static void limit_by_use(ptx_analysis *analysis, const ptx_use *use, ptx_value array)
{
    if (lca_use_steps_by_block(analysis, use))
        return;
    ptx_value offset = offset_of(analysis, use);
    /* An index such as t - t / 5 * 5 grows with the thread only for a while. */
    for (uint32_t i = 0; i < offset->term_count; i++)
        if (offset->terms[i].coefficient < 0 &&
            depends_on(lca_value_of_term(analysis->pool, &offset->terms[i]), ON_THREADS))
            return;
    bool is_flat = depends_on(offset, ON_THREAD(1)) && depends_on(offset, ON_BLOCK_SIDE(0));
    for (uint32_t i = 0; i < offset->term_count; i++) {
        ptx_value atom = lone_factor(&offset->terms[i]);
        int64_t stride = offset->terms[i].coefficient;
        dimension along;
        if (!find_dimension(analysis, array, offset, i, &along)) {
            if (atom && is_warp_index(atom) && is_flat && stride > 0 &&
                !depends_on(atom, ON_BLOCKS))
                limit_flat_index(
                    analysis, use,
                    &(dimension){atom, 0, WARP, stride, bytes_of(analysis, array), false});
        } else if (is_flat) {
            along.pitch = bytes_of(analysis, array);
            limit_flat_index(analysis, use, &along);
        } else {
            limit_by_size(analysis, use, &along);
        }
    }
}

/* What the other uses of an array say about a dimension that `fill` writes with every thread. */
typedef struct demand {
    int64_t last_read;  /* The last cell that a literal reaches, counted from thread 0's. */
    int64_t first_halo; /* The first cell beyond that the block's first threads also fill. */
    bool reads_freely;  /* Some read reaches as far as the block does. */
    bool is_filled_otherwise;
    bool is_read[LARGEST_BLOCK]; /* By cell, through a literal. */
} demand;

static bool is_data_index(ptx_value part)
{
    ptx_value atom = part->term_count == 1 ? lone_factor(part->terms) : NULL;
    return atom && atom->kind == VALUE_OPAQUE && depends_on(atom, ON_DATA) &&
           atom->on.jumps & ON_THREADS;
}

static void add_demand(ptx_analysis *analysis, const ptx_use *use, bool precedes_fill,
                       const dimension *along, ptx_value filled, demand *all)
{
    ptx_values *pool = analysis->pool;
    ptx_value part = part_along(analysis, use, along);
    if (part == filled)
        return;
    ptx_value from_first = value_plus(pool, part, -filled->constant);
    int64_t last = lca_guard_greatest(analysis, use->guards, from_first);
    int64_t first = lca_guard_least(analysis, use->guards, from_first) / along->stride;
    bool is_literal = last != UNBOUNDED && !lca_guard_minds_block(use->guards);
    if (use->kind != LCA_STORE) {
        /* Data can name any cell, as it does in a histogram or a table. */
        if (!is_literal && along->pitch && !along->has_rows && is_data_index(part)) {
            is_literal = true;
            last = along->pitch - filled->constant - use->width;
        }
        all->reads_freely |= !is_literal;
        last = is_literal ? (last + use->width - 1) / along->stride : 0;
        for (int64_t cell = first > 0 ? first : 0; cell <= last && cell < LARGEST_BLOCK; cell++)
            all->is_read[cell] = true;
        all->last_read = last > all->last_read ? last : all->last_read;
        return;
    }
    if (is_literal && first >= LEAST_LITERAL_SIDE && (!all->first_halo || first < all->first_halo))
        all->first_halo = first;
    all->is_filled_otherwise |= precedes_fill && last >= along->stride;
    all->is_filled_otherwise |= last == UNBOUNDED &&
                                !lca_guard_limits_threads(analysis, use->guards, along->axis) &&
                                !is_number(value_subtract(pool, part, filled));
}

/* A second whole-block store further on starts another row, or another array in the same memory. */
static void find_next_row(ptx_analysis *analysis, const ptx_use *fill, dimension *along)
{
    for (const ptx_use *use = analysis->uses; use < analysis->uses + analysis->use_count; use++) {
        if (use->kind != LCA_STORE || use->address->on.depends != fill->address->on.depends ||
            lca_guard_limits_threads(analysis, use->guards, along->axis))
            continue;
        ptx_value apart = value_subtract(analysis->pool, use->address, fill->address);
        int64_t pitch = (int64_t)(magnitude(apart->constant) & INT32_MAX);
        if (is_number(apart) && pitch >= LEAST_LITERAL_SIDE * along->stride &&
            (!along->pitch || pitch < along->pitch)) {
            along->pitch = pitch;
            along->has_rows = true;
            limit_to(analysis, fill, &analysis->traits.max_block[along->axis],
                     pitch / along->stride * along->group);
        }
    }
}

/* Then the code gathers what every thread wrote, and a larger block's work would be lost. */
static bool reads_every_cell(const demand *all)
{
    for (int64_t cell = 1; cell <= all->last_read; cell++)
        if (cell >= LARGEST_BLOCK || !all->is_read[cell])
            return false;
    return all->last_read > 0;
}

/* As threadIdx.x < blockDim.x / 32 does. */
static bool compares_with_block(const ptx_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->test_count; i++) {
        ptx_value test = analysis->tests[i].value;
        if (depends_on(test, ON_BLOCK_SIDES) && depends_on(test, ON_THREADS) &&
            !depends_on(test, ON_BLOCKS | ON_PARAMETERS | ON_GRID_SIDES))
            return true;
    }
    return false;
}

static void meet_demand(ptx_analysis *analysis, const ptx_use *fill, const dimension *along,
                        const demand *all)
{
    lca_traits *traits = &analysis->traits;
    uint32_t *side = &traits->required_block[along->axis];
    int64_t threads = (all->last_read + 1) * along->group;
    /* Lanes past the last warp may read a cell and then discard it. */
    bool may_discard =
        along->group == WARP && threads >= LARGEST_BLOCK && compares_with_block(analysis);
    bool is_line = !(analysis->used & ON_THREADS & ~ON_THREAD(0));
    if (*side || all->is_filled_otherwise || may_discard)
        return;
    if (all->first_halo && all->reads_freely && along->group == 1) {
        if (lower_limit(side, all->first_halo))
            lca_suggest(analysis, GUESS_BLOCK, fill->at, "the halo of `%s` starts at a fixed cell",
                        NAME(fill));
    } else if (reads_every_cell(all) && threads >= (is_line ? LEAST_LITERAL_SIDE : 2) &&
               !all->reads_freely) {
        if (lower_limit(side, threads))
            lca_suggest(analysis, GUESS_BLOCK, fill->at,
                        "a full block fills `%s`, and all of it is read", NAME(fill));
    } else if (all->last_read > 0 &&
               raise_limit(is_line ? &traits->min_block_threads : &traits->min_block[along->axis],
                           threads)) {
        lca_suggest(analysis, GUESS_SMALLEST, fill->at,
                    "fewer threads would leave cells of `%s` unset", NAME(fill));
    }
}

static void read_fill(ptx_analysis *analysis, const ptx_use *fill, ptx_value array, dimension along)
{
    find_next_row(analysis, fill, &along);
    ptx_value filled = part_along(analysis, fill, &along);
    if (filled->term_count != 1)
        return;
    demand all = {0};
    for (const ptx_use *use = analysis->uses; use < analysis->uses + analysis->use_count; use++)
        if (array_of(analysis, use) == array)
            add_demand(analysis, use, use < fill, &along, filled, &all);
    meet_demand(analysis, fill, &along, &all);
}

/* Tiles that overlap have a thread for every cell, halo included, and only the inner ones write. */
static void widen_to_halo(ptx_analysis *analysis, const ptx_use *fill, const dimension *along)
{
    lca_traits *traits = &analysis->traits;
    uint32_t side = traits->required_block[along->axis];
    int64_t cells = along->pitch / along->stride;
    if (!side || cells <= side || cells > 2 * (int64_t)side || along->group != 1 ||
        traits->tile[along->axis] || part_along(analysis, fill, along)->constant >= along->stride)
        return;
    bool writes = false;
    for (const ptx_use *use = analysis->uses; use < analysis->uses + analysis->use_count; use++) {
        if (use->space != SPACE_GLOBAL || use->kind != LCA_STORE)
            continue;
        int64_t last = lca_guard_greatest(analysis, use->guards, along->index);
        int64_t first = lca_guard_least(analysis, use->guards, along->index);
        if (last == UNBOUNDED || last - first + 1 != side)
            return;
        writes = true;
    }
    if (writes && cells <= LARGEST_BLOCK) {
        traits->tile[along->axis] = side;
        traits->required_block[along->axis] = (uint32_t)cells;
        lca_suggest(analysis, GUESS_BLOCK, fill->at, "each cell of `%s` has a thread", NAME(fill));
    }
}

/* Whether an array is written as [y][x] and read as [x][y]. */
static bool is_transposed(ptx_analysis *analysis, const ptx_use *fill, const ptx_use *read)
{
    ptx_value slopes[2][2];
    for (int axis = 0; axis < 2; axis++) {
        slopes[0][axis] = lca_value_slope(analysis->pool, fill->address, analysis->thread[axis]);
        slopes[1][axis] = lca_value_slope(analysis->pool, read->address, analysis->thread[axis]);
        if (!slopes[0][axis] || slopes[0][axis] == analysis->pool->zero)
            return false;
    }
    return slopes[0][0] == slopes[1][1] && slopes[0][1] == slopes[1][0] &&
           slopes[0][0] != slopes[0][1];
}

/* Whether a loop goes over as many of the array's rows as the block has columns, or the reverse. */
static bool counts_by_other_side(ptx_analysis *analysis, const ptx_use *fill, const ptx_use *read)
{
    ptx_values *pool = analysis->pool;
    const ptx_loop_facts *loop = &analysis->loops[read->node->loop->index];
    for (int axis = 0; axis < 2; axis++) {
        if (loop->role != LOOP_PLAIN || loop->extent != analysis->block_side[!axis])
            continue;
        ptx_value unit = lca_value_slope(pool, fill->address, analysis->thread[axis]);
        return is_the_number(
                   lca_value_ratio(pool, lca_value_slope(pool, read->address, loop->counter), unit),
                   loop->unroll) &&
               depends_on(fill->address, ON_THREAD(!axis));
    }
    return false;
}

static void read_first_fill(ptx_analysis *analysis, const ptx_use *fill, ptx_value array)
{
    ptx_value offset = offset_of(analysis, fill);
    for (uint32_t i = 0; i < offset->term_count; i++) {
        dimension along;
        if (!find_dimension(analysis, array, offset, i, &along) ||
            depends_on(offset, ON_BLOCK_SIDES))
            continue;
        widen_to_halo(analysis, fill, &along);
        read_fill(analysis, fill, array, along);
    }
    for (const ptx_use *use = fill; use < analysis->uses + analysis->use_count; use++)
        if (use->kind == LCA_LOAD && array_of(analysis, use) == array &&
            (is_transposed(analysis, fill, use) || counts_by_other_side(analysis, fill, use)))
            lca_need_shape(analysis, GUESS_SQUARE, use->at, "it swaps x and y within a tile");
}

static bool is_fill(ptx_analysis *analysis, const ptx_use *use)
{
    for (uint32_t axis = 0; axis < AXES; axis++)
        if (lca_guard_limits_threads(analysis, use->guards, axis))
            return false;
    return !lca_use_steps_by_block(analysis, use) && use->kind == LCA_STORE &&
           depends_on(use->address, ON_THREADS);
}

void lca_ptx_find_shared_limits(ptx_analysis *analysis)
{
    bool *is_filled = ARENA_ARRAY(analysis->arena, bool, analysis->code.variable_count);
    for (uint32_t i = 0; is_filled && i < analysis->use_count; i++) {
        const ptx_use *use = &analysis->uses[i];
        ptx_value array = array_of(analysis, use);
        if (!array)
            continue;
        limit_by_use(analysis, use, array);
        if (!is_filled[array->number] && is_fill(analysis, use) &&
            lca_values_spend(analysis->pool, analysis->use_count)) {
            is_filled[array->number] = true;
            read_first_fill(analysis, use, array);
        }
    }
}
