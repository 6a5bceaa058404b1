/* How threads map to the problem's elements, and which values are its extents. */
#include "ptx/profile/analysis.h"

typedef struct coverage {
    bool one_each[AXES]; /* Some index is block * side + thread along this axis. */
    bool several_each;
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
            is_flat = lca_values_spend(analysis->pool, analysis->tests[i]->size) &&
                      only_flattened(analysis->tests[i]->a, axis);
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

/* Looks inside quotients and remainders too, unless they only number the warps and lanes. */
static void find_coverage(ptx_analysis *analysis, ptx_value value, coverage *found)
{
    if (!depends_on(value, ON_BLOCKS) || !lca_values_spend(analysis->pool, value->size))
        return;
    value = interior(analysis, value);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        ptx_value pitch = block_pitch(analysis, value, axis);
        ptx_value times = lca_value_ratio(analysis->pool, pitch, analysis->block_side[axis]);
        found->one_each[axis] |= covers(analysis, pitch, axis);
        found->several_each |= is_number(times) && times->constant > 1;
    }
    for (uint32_t i = 0; i < value->term_count; i++) {
        for (int f = 0; f < MAX_FACTORS && value->terms[i].factors[f]; f++) {
            ptx_value atom = value->terms[i].factors[f];
            bool divides = atom->kind == VALUE_QUOTIENT || atom->kind == VALUE_REMAINDER ||
                           atom->kind == VALUE_HIGH_HALF;
            if (divides && !is_the_number(atom->b, WARP))
                find_coverage(analysis, atom->a, found);
        }
    }
}

/* A test of one axis's index against something that is the same for all threads. */
static void read_bound(ptx_analysis *analysis, ptx_value test, coverage *found)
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
        if (!analysis->extent[axis] && leading_coefficient(bound) > 0) {
            analysis->extent[axis] = bound;
            found->several_each |= magnitude(unit) > 1 && !analysis->traits.required_block[axis];
        }
    }
}

/* The first such loop over a run-time range or, failing that, the longest over a literal one. */
static const ptx_loop_facts *find_loop(const ptx_analysis *analysis, bool walks_row)
{
    const ptx_loop_facts *longest = NULL;
    for (uint32_t i = 1; i < analysis->flow.loop_count; i++) {
        const ptx_loop_facts *loop = &analysis->loops[i];
        if (analysis->nodes[analysis->flow.loops[i].header->index].is_leftover ||
            !(walks_row ? loop->walks_row : loop->role == LOOP_GRID))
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
    coverage found = {0};
    for (uint32_t i = 0; i < analysis->test_count; i++) {
        find_coverage(analysis, analysis->tests[i]->a, &found);
        read_bound(analysis, analysis->tests[i], &found);
    }
    for (uint32_t i = 0; i < analysis->use_count; i++)
        if (analysis->uses[i].space == SPACE_GLOBAL)
            find_coverage(analysis, analysis->uses[i].address, &found);

    uint32_t dims = axes_used(analysis);
    const ptx_loop_facts *grid_loop = find_loop(analysis, false);
    const ptx_loop_facts *row_loop = find_loop(analysis, true);
    bool is_each = covers_every_axis(analysis, &found, dims) && (grid_loop || !found.several_each);
    if (grid_loop && dims == 1) {
        traits->mapping = LCA_MAPPING_STRIDE;
        analysis->extent[0] = lca_value_without(analysis->pool, grid_loop->extent, 0);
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
    }
    traits->dims = traits->mapping ? dims : 0;
    for (uint32_t axis = 1; traits->mapping == LCA_MAPPING_EACH && axis < dims; axis++)
        if (!(analysis->used & ON_THREAD(axis)) && !traits->required_block[axis])
            traits->required_block[axis] = 1;
}
