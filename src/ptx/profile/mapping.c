/* How threads map to the problem's elements, and which values are its extents. */
#include "ptx/profile/analysis.h"

enum { MOST_EACH = 64, MAX_STORES_COMPARED = 64 };

typedef struct coverage {
    bool one_each[AXES]; /* Some index is block * side + thread along this axis. */
    bool warp_each;      /* Some index numbers the warps of the grid. */
    uint32_t at;         /* The instruction that is being looked at. */
} coverage;

/* Whether the axis's indices appear only within a flat index, as in y * blockDim.x + x. */
static bool only_flattened(ptx_value value, uint32_t axis)
{
    for (uint32_t i = 0;
         i < value->term_count && depends_on(value, ON_THREAD(axis) | ON_BLOCK(axis)); i++) {
        const ptx_term *term = &value->terms[i];
        uint32_t bare = 0;
        uint32_t folded = 0;
        for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++) {
            ptx_value atom = term->factors[f];
            bool is_index = atom->kind == VALUE_THREAD || atom->kind == VALUE_BLOCK;
            bool is_side = atom->kind == VALUE_BLOCK_SIDE || atom->kind == VALUE_GRID_SIDE;
            if (is_index && atom->number == axis)
                bare |= 1U << atom->kind;
            else if (is_side && atom->number == 0)
                folded |= 1U << (atom->kind - VALUE_BLOCK_SIDE + VALUE_THREAD);
            else if (atom->kind != VALUE_OPAQUE && ((atom->a && !only_flattened(atom->a, axis)) ||
                                                    (atom->b && !only_flattened(atom->b, axis))))
                return false;
        }
        /* With the grid's width in it, y * blockDim.x is a row of an image as wide as the grid. */
        if (bare & ~folded || (bare & 1U << VALUE_THREAD && folded & 1U << VALUE_BLOCK))
            return false;
    }
    return true;
}

uint32_t lca_ptx_find_flat_axes(ptx_analysis *analysis)
{
    uint32_t flat = 0;
    for (uint32_t axis = 1; axis < AXES; axis++) {
        bool is_flat = analysis->used & (ON_THREAD(axis) | ON_BLOCK(axis));
        for (uint32_t i = 0; is_flat && i < analysis->use_count; i++)
            is_flat = lca_values_spend(analysis->pool, analysis->uses[i].address->size) &&
                      only_flattened(analysis->uses[i].address, axis);
        for (uint32_t i = 0; is_flat && i < analysis->test_count; i++)
            is_flat = lca_values_spend(analysis->pool, analysis->tests[i].value->size) &&
                      only_flattened(analysis->tests[i].value->a, axis);
        if (is_flat)
            flat |= 1U << axis;
    }
    return flat;
}

/* The elements between one block's threads and the next's, in steps of one thread. */
static ptx_value block_pitch(ptx_analysis *analysis, ptx_value value, uint32_t axis)
{
    ptx_values *pool = analysis->pool;
    return lca_value_ratio(pool, lca_value_slope(pool, value, analysis->block[axis]),
                           lca_value_slope(pool, value, analysis->thread[axis]));
}

static bool covers(const ptx_analysis *analysis, ptx_value pitch, uint32_t axis)
{
    const lca_traits *traits = &analysis->traits;
    uint32_t tile = traits->tile[axis] ? traits->tile[axis] : traits->required_block[axis];
    return pitch == analysis->block_side[axis] ||
           (tile && is_number(pitch) && pitch->constant > 0 && tile % pitch->constant == 0);
}

static void note_elements(ptx_analysis *analysis, uint32_t axis, uint64_t elements, uint32_t at)
{
    if (elements > 1 && elements <= MOST_EACH && !analysis->traits.tile[axis] &&
        raise_limit(&analysis->found->guesses.per_thread[axis], (int64_t)elements))
        lca_suggest(analysis, GUESS_PER_THREAD, at, "each thread covers several elements");
}

/* Whether a term is the warp's number in the grid, or in a block whose number the value also has.
 */
static bool numbers_warps(ptx_analysis *analysis, ptx_value value, const ptx_term *term,
                          ptx_value atom)
{
    ptx_values *pool = analysis->pool;
    if (!is_warp_index(atom) || lca_value_coefficient(atom->a, analysis->thread[0]) != 1)
        return false;
    ptx_value unit = lca_value_ratio(pool, lca_value_of_term(pool, term), atom);
    ptx_value pitch = lca_value_ratio(pool, lca_value_slope(pool, value, analysis->block[0]), unit);
    return depends_on(atom, ON_BLOCK(0)) ||
           (pitch && pitch != pool->zero && !depends_on(pitch, ~ON_BLOCK_SIDES));
}

/* Looks inside quotients and remainders too, unless they only number the warps and lanes. */
static void find_coverage(ptx_analysis *analysis, ptx_value value, coverage *found)
{
    if (!depends_on(value, ON_BLOCKS) || !lca_values_spend(analysis->pool, value->size))
        return;
    value = interior(analysis, value);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        ptx_value pitch = block_pitch(analysis, value, axis);
        ptx_value times = lca_value_ratio(analysis->pool, pitch, analysis->block_side[axis]);
        bool is_multiple = is_number(times) && times->constant > 1;
        found->one_each[axis] |= covers(analysis, pitch, axis) || is_multiple;
        if (is_multiple)
            note_elements(analysis, axis, (uint64_t)times->constant, found->at);
    }
    for (uint32_t i = 0; i < value->term_count; i++) {
        for (int f = 0; f < MAX_FACTORS && value->terms[i].factors[f]; f++) {
            ptx_value atom = value->terms[i].factors[f];
            bool divides = atom->kind == VALUE_QUOTIENT || atom->kind == VALUE_REMAINDER ||
                           atom->kind == VALUE_HIGH_HALF;
            if (!found->warp_each && numbers_warps(analysis, value, &value->terms[i], atom)) {
                found->warp_each = true;
                lca_suggest(analysis, GUESS_WARP_PER_ROW, found->at, "each warp takes a row");
            }
            if (divides && !is_the_number(atom->b, WARP))
                find_coverage(analysis, atom->a, found);
        }
    }
}

/* From either 4 * i < n, where the index's unit is 4, or i < n / 4. */
static uint64_t elements_each(uint64_t unit, ptx_value bound)
{
    for (int f = 0; bound->term_count && f < MAX_FACTORS && bound->terms[0].factors[f]; f++)
        if (bound->terms[0].factors[f]->kind == VALUE_QUOTIENT &&
            is_number(bound->terms[0].factors[f]->b))
            unit *= magnitude(bound->terms[0].factors[f]->b->constant);
    return unit;
}

/* A test of one axis's index against something that is the same for all threads. */
static void read_bound(ptx_analysis *analysis, ptx_value test, uint32_t at)
{
    ptx_values *pool = analysis->pool;
    for (uint32_t axis = 0; test->kind == VALUE_NEGATIVE && axis < AXES; axis++) {
        ptx_value index = lca_value_form(pool, test->a, FORM_TYPICAL);
        int64_t unit = lca_value_coefficient(index, analysis->thread[axis]);
        if ((index->on.varies & ON_THREADS) != ON_THREAD(axis) || !unit ||
            !covers(analysis, block_pitch(analysis, index, axis), axis))
            continue;
        ptx_value bound = lca_value_without(pool, index, ON_THREADS | ON_BLOCKS | ON_LOOPS);
        bound = unit > 0 ? value_scale(pool, bound, -1) : bound;
        /* After x < r, a test of x < width - r shows that the first was only of a margin. */
        ptx_value whole =
            analysis->extent[axis] ? value_add(pool, bound, analysis->extent[axis]) : bound;
        if (whole->term_count && whole->term_count < bound->term_count)
            analysis->extent[axis] = whole;
        if (!analysis->extent[axis] && leading_coefficient(bound) > 0) {
            analysis->extent[axis] = bound;
            uint64_t each = magnitude(unit) / magnitude(leading_coefficient(bound));
            note_elements(analysis, axis, elements_each(each, bound), at);
        }
    }
}

/* With no bounds check to tell, the stores that fill the gap between one thread's and the next's.
 */
static void read_stores(ptx_analysis *analysis, const ptx_use *first, uint32_t axis)
{
    ptx_values *pool = analysis->pool;
    ptx_value slope = lca_value_slope(pool, first->address, analysis->thread[axis]);
    int64_t count = 1;
    for (const ptx_use *use = first;
         use < analysis->uses + analysis->use_count && use < first + MAX_STORES_COMPARED; use++) {
        ptx_value gap = value_subtract(pool, use->address, first->address);
        ptx_value times = use->kind == LCA_STORE ? lca_value_ratio(pool, slope, gap) : NULL;
        if (is_number(times) && times->constant > count && times->constant <= MOST_EACH)
            count = times->constant;
    }
    if (is_the_number(slope, count * first->width))
        count *= first->lanes;
    /* Sixteen bytes may be four elements or eight. */
    if (axis == 0 && count > 1 && analysis->index_scale > count &&
        is_the_number(slope, count / first->lanes * first->width))
        count = analysis->index_scale;
    if (is_power_of_two((uint64_t)count))
        note_elements(analysis, axis, (uint64_t)count, first->at);
}

static void read_unchecked_axes(ptx_analysis *analysis)
{
    FOR_EACH_USE (use, analysis) {
        if (use->space != SPACE_GLOBAL || use->kind != LCA_STORE)
            continue;
        for (uint32_t axis = 0; axis < AXES; axis++)
            if (!analysis->extent[axis] && depends_on(use->address, ON_THREAD(axis)))
                read_stores(analysis, use, axis);
        return;
    }
}

/* The range of the first loop that takes 32 elements or a multiple on each trip. */
static ptx_value find_row_of_warp(ptx_analysis *analysis)
{
    for (uint32_t i = 1; i < analysis->flow.loop_count; i++) {
        const ptx_loop_facts *loop = &analysis->loops[i];
        if (loop->role == LOOP_PLAIN && loop->extent && !is_number(loop->extent) &&
            loop->scale * WARP <= 1 && !depends_on(loop->extent, ON_THREADS | ON_BLOCKS))
            return lca_value_without(analysis->pool, loop->extent, 0);
    }
    return NULL;
}

/* The first such loop over a run-time range or, failing that, the longest over a literal one. */
static const ptx_loop_facts *find_loop(const ptx_analysis *analysis, ptx_loop_role role,
                                       bool walks_row)
{
    const ptx_loop_facts *longest = NULL;
    for (uint32_t i = 1; i < analysis->flow.loop_count; i++) {
        const ptx_loop_facts *loop = &analysis->loops[i];
        if (analysis->nodes[analysis->flow.loops[i].header->index].is_leftover ||
            !(walks_row ? loop->walks_row : loop->role == role))
            continue;
        if (!is_number(loop->extent))
            return loop;
        if (!longest || loop->extent->constant > longest->extent->constant)
            longest = loop;
    }
    return longest;
}

static uint32_t axes_used(const ptx_analysis *analysis)
{
    uint32_t count = AXES;
    while (count > 1 && !(analysis->used & (ON_THREAD(count - 1) | ON_BLOCK(count - 1))))
        count--;
    return count;
}

/* An axis with a block index and no thread index has one element for each block. */
static bool covers_every_axis(const ptx_analysis *analysis, const coverage *found, uint32_t dims)
{
    for (uint32_t axis = 1; axis < dims; axis++)
        if (!found->one_each[axis] && analysis->used & ON_THREAD(axis))
            return false;
    return found->one_each[0];
}

void lca_ptx_find_mapping(ptx_analysis *analysis)
{
    lca_traits *traits = &analysis->traits;
    const lca_proof *proof = &analysis->found->proof;
    coverage found = {0};
    for (uint32_t i = 0; i < analysis->test_count; i++) {
        found.at = analysis->tests[i].at;
        find_coverage(analysis, analysis->tests[i].value->a, &found);
        read_bound(analysis, analysis->tests[i].value, found.at);
    }
    FOR_EACH_USE (use, analysis) {
        found.at = use->at;
        if (use->space == SPACE_GLOBAL)
            find_coverage(analysis, use->address, &found);
    }

    uint32_t dims = axes_used(analysis);
    const ptx_loop_facts *grid_loop = find_loop(analysis, LOOP_GRID, false);
    const ptx_loop_facts *row_loop = find_loop(analysis, LOOP_BLOCK, true);
    bool is_each = covers_every_axis(analysis, &found, dims);
    /* One block may take all the elements, as a grid of one would. */
    if (!grid_loop && !(analysis->used & ON_BLOCKS))
        grid_loop = find_loop(analysis, LOOP_BLOCK, false);
    if (grid_loop && dims == 1) {
        traits->mapping = LCA_MAPPING_STRIDE;
        analysis->extent[0] = lca_value_without(analysis->pool, grid_loop->extent, 0);
        uint64_t elements = elements_each(grid_loop->elements, analysis->extent[0]);
        analysis->found->elements_per_trip = elements <= MOST_EACH ? (uint32_t)elements : 0;
    } else if (row_loop && dims == 1 && !analysis->extent[0] &&
               !(is_each && analysis->is_elastic[0]) &&
               !depends_on(row_loop->extent, ON_BLOCK_SIDES | ON_GRID_SIDES)) {
        traits->mapping = LCA_MAPPING_ROWS;
        traits->tile[0] = 0;
        analysis->extent[0] = is_number(row_loop->extent)
                                  ? row_loop->extent
                                  : lca_value_without(analysis->pool, row_loop->extent, 0);
        dims = 2;
    } else if (is_each) {
        traits->mapping = LCA_MAPPING_EACH;
        read_unchecked_axes(analysis);
    } else if (found.warp_each && dims == 1) {
        traits->mapping = LCA_MAPPING_WARPS;
        analysis->extent[0] = find_row_of_warp(analysis);
        dims = 2;
    } else if (analysis->used & ON_THREADS && proof->mapping == LCA_MAPPING_EACH &&
               !proof->is_warp_per_row) {
        traits->mapping = LCA_MAPPING_EACH;
        dims = proof->dims;
    }
    if (traits->mapping != LCA_MAPPING_EACH)
        memset(analysis->found->guesses.per_thread, 0, sizeof analysis->found->guesses.per_thread);
    traits->dims = traits->mapping ? dims : 0;
    for (uint32_t axis = 1; traits->mapping == LCA_MAPPING_EACH && axis < dims; axis++)
        if (!(analysis->used & ON_THREAD(axis)) && !traits->required_block[axis]) {
            traits->required_block[axis] = 1;
            if (!traits->required_block[0])
                lca_suggest(analysis, GUESS_BLOCK, UINT32_MAX,
                            "it reads blockIdx.%c and never threadIdx.%c", 'x' + axis, 'x' + axis);
        }
}
