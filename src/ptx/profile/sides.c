/* Block sides that the indices into global memory fix: blockIdx.x * 192 + threadIdx.x leaves gaps
 * or overlaps under any other side than 192. */
#include "ptx/profile/analysis.h"

enum { MAX_TILE = 1 << 20, MAX_USES_COMPARED = 512 };

/* The side of a tile in some address, in steps of one thread. */
typedef struct tiling {
    int64_t pitch;
    bool by_blocks; /* Blocks lie this far apart, and not rows of the same block. */
    bool is_exact;
} tiling;

static void consider(tiling *best, ptx_value pitch, bool by_blocks)
{
    if (!pitch || pitch->constant < 2 || pitch->constant > MAX_TILE ||
        (best->pitch && pitch->constant >= best->pitch))
        return;
    /* Tiles that overlap by a run-time amount lie 16 - 2 * halo apart. */
    if (is_number(pitch) || (by_blocks && pitch->term_count == 1 && leading_coefficient(pitch) < 0))
        *best = (tiling){pitch->constant, by_blocks, is_number(pitch)};
}

/* Whether the block's threads are dealt out anew, by dividing their flat index. */
static bool renumbers_threads(ptx_value address)
{
    for (uint32_t i = 0; i < address->term_count; i++)
        for (int f = 0; f < MAX_FACTORS && address->terms[i].factors[f]; f++)
            if (address->terms[i].factors[f]->kind == VALUE_QUOTIENT &&
                depends_on(address->terms[i].factors[f], ON_THREADS))
                return true;
    return false;
}

static tiling tiling_of(ptx_analysis *analysis, const ptx_use *use, ptx_value address,
                        ptx_value unit, uint32_t axis)
{
    ptx_values *pool = analysis->pool;
    tiling best = {0};
    for (uint32_t other = 0; other < AXES; other++) {
        ptx_value pitch =
            lca_value_ratio(pool, lca_value_slope(pool, address, analysis->block[other]), unit);
        if (pitch && depends_on(pitch, ON_BLOCK_SIDES) && !depends_on(pitch, ~ON_BLOCK_SIDES)) {
            analysis->is_elastic[axis] |= depends_on(pitch, ON_BLOCK_SIDE(axis));
            if (pitch->kind == VALUE_BLOCK_SIDE && pitch->number + axis == 1 &&
                !renumbers_threads(address))
                lca_need_shape(analysis, GUESS_SQUARE, use->at,
                               "it uses one side of the block for both");
        }
        consider(&best, pitch, true);
        /* A row of the block that has a literal length, unless the rows are the array's own. */
        if (other != axis && !depends_on(address, ON_BLOCK_SIDE(other)))
            consider(&best,
                     lca_value_ratio(pool, lca_value_slope(pool, address, analysis->thread[other]),
                                     unit),
                     false);
    }
    return best;
}

/* Where each thread takes several elements of a tile, the block is as wide as their spacing. */
static int64_t side_within_tile(ptx_analysis *analysis, uint32_t index, ptx_value unit,
                                int64_t pitch)
{
    ptx_values *pool = analysis->pool;
    const ptx_use *use = &analysis->uses[index];
    ptx_value address = interior(analysis, use->address);
    int64_t side = pitch;
    for (const ptx_loop *shape = use->node->loop; shape->parent; shape = shape->parent) {
        const ptx_loop_facts *loop = &analysis->loops[shape->index];
        ptx_value step = lca_value_ratio(pool, lca_value_slope(pool, address, loop->counter), unit);
        if (is_number(step) && step->constant / loop->unroll >= 2 &&
            step->constant / loop->unroll < side &&
            (loop->literal_side ||
             (is_number(loop->extent) &&
              loop->scale * (double)step->constant == (double)pitch * loop->unroll)))
            side = step->constant / loop->unroll;
    }
    int64_t nearest = side;
    int64_t least = 0;
    int64_t most = 0;
    uint32_t first = index > MAX_USES_COMPARED / 2 ? index - MAX_USES_COMPARED / 2 : 0;
    for (uint32_t i = first; i < analysis->use_count && i < first + MAX_USES_COMPARED; i++) {
        const ptx_use *other = &analysis->uses[i];
        if (other->kind != use->kind || other->address->on.depends != use->address->on.depends)
            continue;
        ptx_value apart = value_subtract(pool, interior(analysis, other->address), address);
        apart = lca_value_ratio(pool, apart, unit);
        if (!is_number(apart) || !apart->constant || magnitude(apart->constant) >= (uint64_t)side)
            continue;
        nearest = (int64_t)magnitude(apart->constant) < nearest
                      ? (int64_t)magnitude(apart->constant)
                      : nearest;
        least = apart->constant < least ? apart->constant : least;
        most = apart->constant > most ? apart->constant : most;
    }
    return nearest >= 2 && most - least + nearest == side ? nearest : side;
}

static void read_axis(ptx_analysis *analysis, uint32_t index, ptx_value address, uint32_t axis)
{
    const ptx_use *use = &analysis->uses[index];
    lca_traits *traits = &analysis->traits;
    ptx_value unit = lca_value_slope(analysis->pool, address, analysis->thread[axis]);
    if (!unit || unit == analysis->pool->zero)
        return;
    tiling tile = tiling_of(analysis, use, address, unit, axis);
    if (!tile.pitch || depends_on(address, ON_BLOCK_SIDE(axis)) ||
        lca_guard_limits_threads(analysis, use->guards, axis))
        return;
    int64_t side = side_within_tile(analysis, index, unit, tile.pitch);
    if (lower_limit(&traits->required_block[axis], side))
        lca_suggest(analysis, GUESS_BLOCK, use->at,
                    "an index counts on a fixed number of threads along %c", 'x' + axis);
    if (tile.by_blocks && tile.is_exact && side == traits->required_block[axis] &&
        tile.pitch > side)
        traits->tile[axis] = (uint32_t)tile.pitch;
}

/* blockIdx.x * 8 + threadIdx.x / 32 gives each of 8 warps a row, and so fixes 256 threads. */
static void read_groups(ptx_analysis *analysis, const ptx_use *use, ptx_value address)
{
    ptx_values *pool = analysis->pool;
    for (uint32_t i = 0; i < address->term_count; i++) {
        for (int f = 0; f < MAX_FACTORS && address->terms[i].factors[f]; f++) {
            ptx_value group = address->terms[i].factors[f];
            if (group->kind != VALUE_QUOTIENT || group->a != analysis->thread[0] ||
                !is_number(group->b) || magnitude(group->b->constant) > LARGEST_BLOCK)
                continue;
            ptx_value term = lca_value_of_term(pool, &address->terms[i]);
            ptx_value unit = lca_value_ratio(pool, term, group);
            tiling tile = {0};
            for (uint32_t axis = 0; axis < AXES; axis++)
                consider(&tile,
                         lca_value_ratio(
                             pool, lca_value_slope(pool, address, analysis->block[axis]), unit),
                         true);
            if (!tile.is_exact || lca_guard_limits_threads(analysis, use->guards, 0))
                continue;
            int64_t groups =
                side_within_tile(analysis, (uint32_t)(use - analysis->uses), unit, tile.pitch);
            if (lower_limit(&analysis->traits.required_block[0], groups * group->b->constant))
                lca_suggest(analysis, GUESS_BLOCK, use->at,
                            "an index counts on %u groups of %u threads", (unsigned)groups,
                            (unsigned)group->b->constant);
        }
    }
}

/* An index may be split up, as i / width and i % width are, before it reaches an address. */
static void read_index(ptx_analysis *analysis, uint32_t index, ptx_value value)
{
    if (!depends_on(value, ON_THREADS) || !lca_values_spend(analysis->pool, value->size))
        return;
    value = interior(analysis, value);
    for (uint32_t axis = 0; axis < AXES; axis++)
        read_axis(analysis, index, value, axis);
    if (!depends_on(value, ON_BLOCK_SIDE(0)))
        read_groups(analysis, &analysis->uses[index], value);
    for (uint32_t i = 0; i < value->term_count; i++) {
        for (int f = 0; f < MAX_FACTORS && value->terms[i].factors[f]; f++) {
            ptx_value atom = value->terms[i].factors[f];
            if (atom->kind >= VALUE_QUOTIENT && atom->kind <= VALUE_REMAINDER)
                read_index(analysis, index, atom->a);
        }
    }
}

/* With a bounds check on 4 * threadIdx.x, or on a tile of several elements a thread, the tile is
 * what a block covers. */
static void read_tile_from_test(ptx_analysis *analysis, ptx_value test)
{
    lca_traits *traits = &analysis->traits;
    ptx_value index = lca_value_form(analysis->pool, test->a, FORM_SMOOTH);
    for (uint32_t axis = 0; axis < AXES && test->kind == VALUE_NEGATIVE; axis++) {
        uint64_t tile = magnitude(lca_value_coefficient(index, analysis->block[axis]));
        uint32_t side = traits->required_block[axis];
        if (side && tile > side && tile <= MAX_TILE && tile % side == 0 &&
            lca_value_coefficient(index, analysis->thread[axis]) &&
            (index->on.varies & ON_BLOCKS) == ON_BLOCK(axis))
            traits->tile[axis] = (uint32_t)tile;
    }
}

static void read_uses(ptx_analysis *analysis, bool loads)
{
    for (uint32_t i = 0; i < analysis->use_count; i++) {
        const ptx_use *use = &analysis->uses[i];
        if (use->space == SPACE_GLOBAL && (use->kind == LCA_LOAD) == loads &&
            is_live(analysis, use))
            read_index(analysis, i, use->address);
    }
}

/* The index may show only in a bounds check, in a kernel that never asks for the block's size. */
static void read_sides_from_tests(ptx_analysis *analysis)
{
    for (uint32_t axis = 0; axis < AXES; axis++) {
        uint32_t *side = &analysis->traits.required_block[axis];
        for (uint32_t i = 0;
             i < analysis->test_count && !*side && !(analysis->used & ON_BLOCK_SIDE(axis)); i++) {
            ptx_value index = analysis->tests[i].value->a;
            int64_t unit = lca_value_coefficient(index, analysis->thread[axis]);
            uint64_t pitch = magnitude(lca_value_coefficient(index, analysis->block[axis]));
            if (magnitude(unit) == 1 && pitch > 1 && pitch <= LARGEST_BLOCK &&
                !depends_on(index, ON_LOOPS) && lower_limit(side, (int64_t)pitch))
                lca_suggest(analysis, GUESS_BLOCK, analysis->tests[i].at,
                            "an index counts on a fixed number of threads along %c", 'x' + axis);
        }
    }
}

void lca_ptx_find_fixed_sides(ptx_analysis *analysis)
{
    /* What is written outranks what is read: two loads half a tile apart may be a stencil's. */
    lca_traits *traits = &analysis->traits;
    read_uses(analysis, false);
    const lca_traits written = *traits;
    read_uses(analysis, true);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        if (written.required_block[axis]) {
            traits->required_block[axis] = written.required_block[axis];
            traits->tile[axis] = written.tile[axis];
        }
    }
    for (uint32_t i = 1; i < analysis->flow.loop_count; i++) {
        const ptx_loop_facts *loop = &analysis->loops[i];
        const ptx_node_facts *header = &analysis->nodes[analysis->flow.loops[i].header->index];
        /* Under `if (threadIdx.x < 32)`, a step of 32 is one warp's loop in a block of any size. */
        int64_t last = lca_guard_greatest(analysis, header->guards, analysis->thread[loop->axis]);
        if (!header->is_leftover && last >= loop->literal_side &&
            lower_limit(&analysis->traits.required_block[loop->axis], loop->literal_side))
            lca_suggest(analysis, GUESS_BLOCK, loop_test(&analysis->flow.loops[i]),
                        "its threads share a loop that steps by %u", (unsigned)loop->literal_side);
    }
    read_sides_from_tests(analysis);
}

void lca_ptx_find_tiles(ptx_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->test_count; i++)
        read_tile_from_test(analysis, analysis->tests[i].value);
}
