/* The grid laid over the problem, with each warp in its own shape. Blocks between the first ones
 * and an edge are all alike, so a large grid is drawn with those left out. */
#include <inttypes.h>
#include <stdio.h>

#include "advise/warp_steps.h"
#include "base/arithmetic.h"
#include "teach/figure.h"
#include "teach/words.h"

enum { MOST_BLOCKS = 16, MOST_WARPS = 1200, LARGEST_DRAWN_BLOCK = 2048 };
/* In pixels. */
enum { THINNEST_WARP = 7, THINNEST_BLOCK = 16, STRIP = 56, GAP = 18, TICK_FONT = 12 };

static const lca_pen pens[] = {
    [LCA_WARP_FULL] = {.fill = LCA_INK_HATCH + LCA_LIMIT_WARPS, .stroke = LCA_INK_PAPER},
    [LCA_WARP_DIVERGENT] = {.fill = LCA_INK_HATCH + LCA_LIMIT_REGISTERS,
                            .stroke = LCA_INK_SOLID + LCA_LIMIT_BARRIERS},
    [LCA_WARP_IDLE] = {.fill = LCA_INK_SPECKLED, .stroke = LCA_INK_GRID},
};
static const lca_pen problem_pen = {.stroke = LCA_INK_TEXT, .width = 3};

/* The blocks that are drawn along x or y. */
typedef struct ruler {
    uint64_t blocks[MOST_BLOCKS]; /* Their indices, in rising order. */
    double starts[MOST_BLOCKS];
    unsigned count;
    double thread, block; /* The length of each. */
    double end;
} ruler;

typedef struct edge_view {
    lca_figure *figure;
    lca_overlay overlay;
    ruler along[2];
} edge_view;

/* ---- Layout ---- */

static void add_block(ruler *axis, uint64_t block)
{
    unsigned place = axis->count;
    for (unsigned i = 0; i < axis->count; i++)
        if (axis->blocks[i] == block)
            return;
    for (; place && axis->blocks[place - 1] > block; place--)
        axis->blocks[place] = axis->blocks[place - 1];
    axis->blocks[place] = block;
    axis->count++;
}

/* The first block, the last that has work and the last of all; then up to `wanted` in all. */
static void choose_blocks(const lca_overlay *overlay, int axis, uint64_t wanted, ruler *chosen)
{
    uint64_t grid = overlay->grid[axis];
    uint64_t edge = lca_least((overlay->size[axis] - 1) / overlay->block[axis], grid - 1);
    wanted = lca_least(lca_least(wanted, grid), MOST_BLOCKS);
    add_block(chosen, 0);
    add_block(chosen, edge);
    add_block(chosen, grid - 1);
    if (chosen->count < wanted && edge)
        add_block(chosen, edge - 1);
    for (uint64_t block = 1; chosen->count < wanted; block++)
        add_block(chosen, block);
}

static bool follows_gap(const ruler *axis, unsigned i)
{
    return i && axis->blocks[i] != axis->blocks[i - 1] + 1;
}

static void place_blocks(ruler *axis, double start)
{
    axis->end = start;
    for (unsigned i = 0; i < axis->count; i++) {
        axis->starts[i] = axis->end + GAP * follows_gap(axis, i);
        axis->end = axis->starts[i] + axis->block;
    }
}

/* Threads are square, unless that would make a warp or a block too thin to see. */
static void scale(edge_view *view, const double room[2])
{
    const uint32_t *block = view->overlay.block;
    const uint64_t *grid = view->overlay.grid;
    uint64_t warp[2] = {lca_least(block[0], LCA_WARP), lca_least(block[1], LCA_WARP / block[0])};
    uint64_t warps = lca_divide_up((uint64_t)block[0] * block[1], LCA_WARP);
    float least[2], most[2];
    for (int axis = 0; axis < 2; axis++)
        least[axis] =
            lca_maxf(THINNEST_WARP / (float)lca_most(warp[axis], 1),
                     (block[axis] * grid[axis] > 1 ? THINNEST_BLOCK : STRIP) / (float)block[axis]);
    for (int axis = 0; axis < 2; axis++) {
        ruler *along = &view->along[axis];
        float usual = block[!axis] > 1 ? lca_maxf(least[0], least[1]) : 2 * least[axis];
        bool all_fit = (float)grid[axis] * (float)block[axis] * least[axis] <= room[axis];
        uint64_t wanted = all_fit ? grid[axis] : (uint64_t)(room[axis] / block[axis] / usual);
        wanted = axis ? lca_least(wanted, MOST_WARPS / warps / view->along[0].count) : wanted;
        choose_blocks(&view->overlay, axis, wanted, along);
        place_blocks(along, 0); /* Only the gaps have a length yet. */
        most[axis] = (float)(room[axis] - along->end) / (float)(along->count * block[axis]);
    }
    for (int axis = 0; axis < 2; axis++) {
        ruler *along = &view->along[axis];
        along->thread = lca_maxf(lca_minf(most[0], most[1]), lca_minf(most[axis], least[axis]));
        along->block = along->thread * block[axis];
    }
}

/* ---- Drawing ---- */

/* The outline of the threads from `first` up to `end`, counted row by row in one plane. */
static void trace_threads(const edge_view *view, const double corner[2], uint32_t first,
                          uint32_t end)
{
    lca_svg *svg = &view->figure->svg;
    uint32_t width = view->overlay.block[0];
    uint32_t x = first % width, y = first / width;
    uint32_t end_x = (end - 1) % width + 1, end_y = (end - 1) / width;
    if (end_y == y + 1 && end_x <= x) { /* The two pieces do not touch. */
        trace_threads(view, corner, first, end_y * width);
        trace_threads(view, corner, end_y * width, end);
        return;
    }
    uint32_t left = end_y > y ? 0 : x, right = end_y > y ? width : end_x;
    const uint32_t points[][2] = {{x, y},         {right, y},         {right, end_y},
                                  {end_x, end_y}, {end_x, end_y + 1}, {left, end_y + 1},
                                  {left, y + 1},  {x, y + 1},         {x, y}};
    for (size_t i = 0; i < LCA_COUNT(points); i++)
        if (!i || points[i][0] != points[i - 1][0] || points[i][1] != points[i - 1][1])
            (i ? lca_svg_draw : lca_svg_move)(svg, corner[0] + points[i][0] * view->along[0].thread,
                                              corner[1] + points[i][1] * view->along[1].thread);
}

static uint32_t threads_inside(const lca_overlay *overlay, int axis, uint64_t block)
{
    uint64_t before = lca_least(lca_product(block, overlay->block[axis]), overlay->size[axis]);
    return (uint32_t)lca_least(overlay->size[axis] - before, overlay->block[axis]);
}

static void draw_warps(const edge_view *view, uint64_t z, lca_warp_state state)
{
    const lca_overlay *overlay = &view->overlay;
    const ruler *x = &view->along[0], *y = &view->along[1];
    uint32_t plane = overlay->block[0] * overlay->block[1];
    uint32_t first = z % overlay->block[2] * plane, end = first + plane;
    lca_svg_begin_path(&view->figure->svg);
    for (unsigned i = 0; i < x->count * y->count; i++) {
        unsigned column = i % x->count, row = i / x->count;
        const double corner[2] = {x->starts[column], y->starts[row]};
        const uint32_t inside[3] = {threads_inside(overlay, 0, x->blocks[column]),
                                    threads_inside(overlay, 1, y->blocks[row]),
                                    threads_inside(overlay, 2, z / overlay->block[2])};
        for (uint32_t warp = first / LCA_WARP; warp * LCA_WARP < end; warp++)
            if (lca_warp_state_of(overlay->block, inside, warp) == state)
                trace_threads(view, corner, lca_most((uint64_t)warp * LCA_WARP, first) - first,
                              lca_least((uint64_t)(warp + 1) * LCA_WARP, end) - first);
    }
    lca_svg_end_path(&view->figure->svg, pens[state]);
}

/* Where the problem ends along x or y, or the grid if that ends first. */
static double edge_of(const edge_view *view, int axis)
{
    const ruler *along = &view->along[axis];
    unsigned last = along->count - 1;
    while (!threads_inside(&view->overlay, axis, along->blocks[last]))
        last--;
    return along->starts[last] +
           along->thread * threads_inside(&view->overlay, axis, along->blocks[last]);
}

static void draw_plane(edge_view *view, uint64_t z)
{
    lca_svg *svg = &view->figure->svg;
    const ruler *x = &view->along[0], *y = &view->along[1];
    draw_warps(view, z, LCA_WARP_FULL);
    draw_warps(view, z, LCA_WARP_IDLE);
    draw_warps(view, z, LCA_WARP_DIVERGENT);
    for (unsigned i = 0; i < x->count * y->count; i++)
        lca_svg_box(svg,
                    (lca_box){x->starts[i % x->count], y->starts[i / x->count], x->block, y->block},
                    (lca_pen){.stroke = LCA_INK_MUTED, .width = 1.2});
    if (z < view->overlay.size[2])
        lca_svg_box(svg,
                    (lca_box){x->starts[0], y->starts[0], edge_of(view, 0) - x->starts[0],
                              edge_of(view, 1) - y->starts[0]},
                    problem_pen);
}

static const lca_font tick_font = {.ink = LCA_INK_MUTED, .size = TICK_FONT};

static double number_width(uint64_t number)
{
    return lca_svg_text_width(lca_decimal((double)number, 0).text, tick_font);
}

/* Each block's index, from the last one back, as far as there is room; and dots in each gap. */
static void draw_indices(const edge_view *view)
{
    lca_svg *svg = &view->figure->svg;
    const ruler *x = &view->along[0], *y = &view->along[1];
    double taken = view->figure->left + view->figure->width;
    for (unsigned i = x->count; i-- > 0;) {
        double width = number_width(x->blocks[i]);
        double start = lca_minf((float)(x->starts[i] + (x->block - width) / 2),
                                (float)(i + 1 < x->count ? x->end : taken - width));
        if (start + width > taken + 1)
            continue;
        lca_svg_text(svg, start, y->starts[0] - 6, tick_font, "%" PRIu64, x->blocks[i]);
        taken = start - 5;
    }
    lca_font font = tick_font;
    font.anchor = LCA_END;
    for (unsigned i = 0; i < y->count && view->overlay.grid[1] > 1; i++)
        lca_svg_text(svg, x->starts[0] - 6, y->starts[i] + y->block / 2 + 4, font, "%" PRIu64,
                     y->blocks[i]);
    for (int axis = 0; axis < 2; axis++) {
        const ruler *along = &view->along[axis], *across = &view->along[!axis];
        for (unsigned i = 0; i < 3 * along->count; i++) {
            double at[2];
            at[axis] = along->starts[i / 3] - GAP * (i % 3 + 1) / 4.0;
            at[!axis] = across->starts[0] + across->block / 2;
            if (follows_gap(along, i / 3))
                lca_svg_circle(svg, at[0], at[1], 1.3, (lca_pen){.fill = LCA_INK_TEXT});
        }
    }
}

/* Of a problem in three dimensions, its last plane of threads and the next that is launched. */
static void draw_planes(edge_view *view)
{
    lca_figure *figure = view->figure;
    const lca_overlay *overlay = &view->overlay;
    uint64_t launched = lca_product(overlay->grid[2], overlay->block[2]);
    uint64_t first = lca_least(overlay->size[2], launched) - 1;
    uint64_t end = lca_least(first + 2, launched);
    double indent = overlay->grid[1] > 1 ? number_width(overlay->grid[1] - 1) + 8 : 2;
    scale(view, (double[]){figure->width - indent - 2, end - first > 1 ? 190 : 420});
    place_blocks(&view->along[0], 0);
    indent += (figure->width - indent - 2 - view->along[0].end) / 2;
    for (uint64_t z = first; z < end; z++) {
        if (launched > 1) {
            lca_svg_text(&figure->svg, figure->left, figure->y + LCA_FONT,
                         (lca_font){.bold = true, .room = figure->width}, "z = %" PRIu64 ", %s", z,
                         z == first ? "the last plane with work" : "past the edge");
            figure->y += LCA_LEADING;
        }
        place_blocks(&view->along[0], figure->left + indent);
        place_blocks(&view->along[1], figure->y + LCA_LEADING);
        draw_plane(view, z);
        draw_indices(view);
        figure->y = view->along[1].end + 10;
    }
}

static void draw_keys(lca_figure *figure, const lca_warp_counts *counts)
{
    static const char *const names[] = {"full", "divergent", "idle"};
    const uint64_t totals[] = {counts->launched - counts->divergent - counts->idle,
                               counts->divergent, counts->idle};
    lca_words labels[LCA_COUNT(names)];
    lca_key keys[LCA_COUNT(names) + 1] = {[LCA_COUNT(names)] = {problem_pen, "the problem"}};
    for (size_t i = 0; i < LCA_COUNT(names); i++) {
        snprintf(labels[i].text, sizeof labels[i].text, "%" PRIu64 " %s", totals[i], names[i]);
        keys[i] = (lca_key){pens[i], labels[i].text};
    }
    lca_figure_keys(figure, keys, LCA_COUNT(keys));
    figure->y += 4;
}

lca_status lca_draw_edges(lca_figure *figure)
{
    const lca_advice *advice = figure->advice;
    edge_view view = {.figure = figure};
    if (!advice->problem->dims)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "a problem with no size has no edges; add --size");
    if (!lca_advice_overlay(advice, &view.overlay)) {
        lca_text_add(&figure->finding, "There are %s warps to draw.",
                     advice->empty ? "no" : "too many");
        lca_figure_caption(figure, lca_text_string(&figure->finding));
        return LCA_OK;
    }
    lca_warp_counts counts = lca_count_warps(&view.overlay);
    bool is_drawn = lca_volume(view.overlay.block) <= LARGEST_DRAWN_BLOCK;
    if (is_drawn)
        draw_planes(&view);
    draw_keys(figure, &counts);
    uint32_t mapping = advice->problem->mapping;
    lca_text_add(&figure->finding,
                 "%s in %s: %" PRIu64 " divergent, with only some threads inside the problem, and "
                 "%" PRIu64 " idle, with none. %s%s",
                 lca_counted(counts.launched, "warp").text,
                 lca_counted(counts.blocks, "block").text, counts.divergent, counts.idle,
                 is_drawn ? "Blocks are numbered by blockIdx." : "The block is too large to draw.",
                 mapping == LCA_MAPPING_EACH ? "" : " This is the first trip of the loop.");
    lca_figure_caption(figure, lca_text_string(&figure->finding));
    return LCA_OK;
}
