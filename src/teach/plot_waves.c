/* The grid in waves. Each wave has a column for each SM, and a cell for each block that it holds.
 */
#include <inttypes.h>

#include "teach/figure.h"
#include "teach/words.h"

enum { AXIS_ROOM = 22, LABEL_ROOM = 24, MOST_ROWS = 4, NARROWEST_CELL = 3 };

typedef struct wave_view {
    lca_figure *figure;
    uint32_t sms;
    uint32_t slots; /* On each SM. */
    uint64_t resident;
    lca_box area; /* Of the row that is being drawn. */
} wave_view;

static void draw_cell_edges(const wave_view *view)
{
    lca_svg *svg = &view->figure->svg;
    lca_box area = view->area;
    double width = area.width / view->sms, height = area.height / view->slots;
    lca_svg_begin_path(svg);
    lca_svg_move(svg, area.x, area.y);
    for (uint32_t sm = 1; width >= NARROWEST_CELL && sm < view->sms; sm++) {
        lca_svg_move(svg, area.x + sm * width, area.y);
        lca_svg_draw(svg, area.x + sm * width, area.y + area.height);
    }
    for (uint32_t slot = 1; height >= NARROWEST_CELL && slot < view->slots; slot++) {
        lca_svg_move(svg, area.x, area.y + slot * height);
        lca_svg_draw(svg, area.x + area.width, area.y + slot * height);
    }
    lca_svg_end_path(
        svg, (lca_pen){.stroke = LCA_INK_PAPER, .width = width > 9 && height > 6 ? 2 : 0.8});
}

/* Blocks are dealt out like cards, so they fill the SMs layer by layer. */
static void draw_wave(wave_view *view, uint64_t first, uint64_t last, uint64_t blocks)
{
    lca_figure *figure = view->figure;
    lca_svg *svg = &figure->svg;
    view->area.y = figure->y + LABEL_ROOM;
    lca_box area = view->area;
    lca_font font = {.bold = true, .room = area.width * 0.55};
    if (first == last)
        lca_svg_text(svg, area.x, area.y - 6, font, "Wave %" PRIu64, first);
    else
        lca_svg_text(svg, area.x, area.y - 6, font, "Waves %" PRIu64 " to %" PRIu64, first, last);
    font = (lca_font){.ink = LCA_INK_MUTED, .anchor = LCA_END, .room = area.width * 0.45};
    if (blocks < view->resident)
        lca_svg_text(svg, area.x + area.width, area.y - 6, font, "%" PRIu64 " of %s", blocks,
                     lca_counted(view->resident, "block").text);
    else
        lca_svg_text(svg, area.x + area.width, area.y - 6, font, "%s%s",
                     lca_counted(blocks, "block").text, first == last ? "" : " each");

    uint64_t layers = blocks / view->sms, rest = blocks % view->sms;
    double layer = area.height / view->slots;
    double top = area.y + area.height - (double)layers * layer;
    lca_pen filled = {.fill = LCA_INK_SOLID + LCA_LIMIT_WARPS};
    lca_svg_box(svg, area, (lca_pen){.fill = LCA_INK_GRID});
    lca_svg_box(svg, (lca_box){area.x, top, area.width, (double)layers * layer}, filled);
    lca_svg_box(svg, (lca_box){area.x, top - layer, area.width * (double)rest / view->sms, layer},
                filled);
    draw_cell_edges(view);
    figure->y = area.y + area.height + 4;
}

static void draw_axes(const wave_view *view, double top)
{
    lca_figure *figure = view->figure;
    lca_svg *svg = &figure->svg;
    double width = view->area.width / view->sms, y = figure->y - 3;
    uint64_t step = lca_tick_step((view->sms > 100 ? 40 : 24) / width, false);
    for (uint64_t sm = 0; sm < view->sms; sm += step) {
        double x = view->area.x + ((double)sm + 0.5) * width;
        lca_svg_line(svg, x, y, x, y + 5, (lca_pen){.stroke = LCA_INK_MUTED});
        if (x + 12 < view->area.x + view->area.width)
            lca_svg_text(svg, x, y + 20, (lca_font){.ink = LCA_INK_MUTED, .anchor = LCA_MIDDLE},
                         "%" PRIu64, sm);
    }
    lca_svg_text(svg, view->area.x + view->area.width / 2, y + 40, (lca_font){.anchor = LCA_MIDDLE},
                 "SM, of %u", view->sms);
    lca_svg_text(svg, figure->left + LCA_FONT - 2, (top + LABEL_ROOM + y) / 2,
                 (lca_font){.anchor = LCA_MIDDLE, .upright = true}, "%s per SM",
                 lca_counted(view->slots, "block").text);
    figure->y = y + 50;
}

static void draw_rows(lca_figure *figure, uint64_t waves, uint64_t last_blocks)
{
    const lca_choice *choice = figure->advice->choices[0];
    unsigned rows = waves > MOST_ROWS ? 3 : (unsigned)waves;
    double top = figure->y, height = figure->svg.themed ? 220 : 270;
    wave_view view = {figure, figure->advice->device->sm_count, choice->occupancy->blocks_per_sm,
                      choice->resident_blocks,
                      .area = {figure->left + AXIS_ROOM, 0, figure->width - AXIS_ROOM,
                               height / rows - LABEL_ROOM - 4}};
    for (unsigned row = 1; row < rows; row++)
        draw_wave(&view, row, row == rows - 1 ? waves - 1 : row, view.resident);
    draw_wave(&view, waves, waves, last_blocks);
    draw_axes(&view, top);
}

lca_status lca_draw_waves(lca_figure *figure)
{
    const lca_advice *advice = figure->advice;
    const lca_step *waves = lca_step_find(advice, "waves");
    const lca_step *last = lca_step_find(advice, "last_wave_blocks");
    if (!advice->device->sm_count)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "waves need the SM count, which %s lacks; add --sms N",
                        lca_name_of(advice->device));
    if (figure->all[0]->error || !waves || !last) {
        lca_text_add(&figure->finding, "There are no waves, since %s.",
                     advice->empty ? "the problem is empty" : "the launch cannot run");
    } else {
        const lca_choice *choice = advice->choices[0];
        draw_rows(figure, (uint64_t)waves->value, (uint64_t)last->value);
        lca_text_add(&figure->finding,
                     "A grid of %s runs in %s, and the last fills %s of the GPU. Grey places stay "
                     "empty. Real waves overlap: a block starts as soon as a place is free.",
                     lca_by_sides(choice->grid).text,
                     lca_counted((uint64_t)waves->value, "wave").text,
                     lca_percent(last->value / (double)choice->resident_blocks, 1).text);
    }
    lca_figure_caption(figure, lca_text_string(&figure->finding));
    return LCA_OK;
}
