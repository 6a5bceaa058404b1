/* Occupancy against block size, registers and shared memory. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "render/advice_text.h"
#include "teach/curve.h"
#include "teach/figure.h"
#include "teach/words.h"

enum { Y_AXIS_ROOM = 62, X_AXIS_ROOM = 52, HEAD_ROOM = 28, PANEL_GAP = 36, MOST_LABELS = 32 };

static const struct {
    const char *axis;
    const char *noun;
    unsigned unit;
    lca_limit limit;
} resources[] = {
    [LCA_THREADS] = {"Threads per block", "thread", 1, LCA_LIMIT_WARPS},
    [LCA_REGS] = {"Registers per thread", "register", 1, LCA_LIMIT_REGISTERS},
    [LCA_SMEM] = {"Shared memory per block (KiB)", "byte", 1024, LCA_LIMIT_SHARED_MEMORY},
};

typedef struct panel {
    lca_figure *figure;
    lca_resource resource;
    lca_curve curve;
    lca_box area;
    lca_box labels[MOST_LABELS]; /* Places that are taken. */
    size_t label_count;
    uint32_t keys; /* What the legend must explain. */
} panel;

static double x_of(const panel *plot, uint64_t value)
{
    double part = (double)value / (double)plot->curve.end;
    return plot->area.x + plot->area.width * (part < 1 ? part : 1);
}

static double y_of(const panel *plot, double fraction)
{
    return plot->area.y + plot->area.height * (1 - (fraction < 1 ? fraction : 1));
}

static void draw_axes(const panel *plot, bool label_y)
{
    lca_svg *svg = &plot->figure->svg;
    lca_box area = plot->area;
    double bottom = area.y + area.height;
    for (int percent = 0; percent <= 100; percent += 25) {
        double y = y_of(plot, percent / 100.0);
        lca_svg_line(svg, area.x, y, area.x + area.width, y,
                     (lca_pen){.stroke = percent ? LCA_INK_GRID : LCA_INK_MUTED});
        if (label_y)
            lca_svg_text(svg, area.x - 7, y + 5,
                         (lca_font){.ink = LCA_INK_MUTED, .anchor = LCA_END}, "%d%%", percent);
    }
    if (label_y)
        lca_svg_text(svg, area.x - Y_AXIS_ROOM + LCA_FONT - 2, area.y + area.height / 2,
                     (lca_font){.anchor = LCA_MIDDLE, .upright = true}, "Occupancy");

    uint64_t unit = resources[plot->resource].unit;
    uint64_t step = lca_tick_step((double)plot->curve.end * 46 / area.width, true);
    for (uint64_t value = 0; value <= plot->curve.end; value += step) {
        double x = x_of(plot, value);
        lca_svg_line(svg, x, bottom, x, bottom + 5, (lca_pen){.stroke = LCA_INK_MUTED});
        lca_svg_text(svg, x, bottom + 20, (lca_font){.ink = LCA_INK_MUTED, .anchor = LCA_MIDDLE},
                     "%s", lca_decimal((double)value / (double)unit, 2).text);
    }
    lca_svg_text(svg, area.x + area.width / 2, bottom + 41, (lca_font){.anchor = LCA_MIDDLE}, "%s",
                 resources[plot->resource].axis);
}

/* Of limits that tie, one that would remain if this axis's resource were cut. All of them depend
 * on the block's size, so along that axis it is one that binds the launch itself. */
static lca_limit shown_limit(const panel *plot, const lca_stair *stair)
{
    uint32_t preferred = plot->resource == LCA_THREADS
                             ? plot->figure->advice->choices[0]->occupancy->limited_by
                             : ~(1U << resources[plot->resource].limit);
    preferred &= stair->limited_by;
    return lca_first_limit(preferred ? preferred : stair->limited_by);
}

static void fill_stairs(panel *plot)
{
    lca_svg *svg = &plot->figure->svg;
    const lca_stair *stairs = plot->curve.stairs;
    double left = plot->area.x, bottom = y_of(plot, 0);
    for (size_t i = 0; i < plot->curve.count;) {
        if (!stairs[i].limited_by) {
            double right = x_of(plot, stairs[i++].last);
            lca_svg_box(svg, (lca_box){left, plot->area.y, right - left, plot->area.height},
                        (lca_pen){.fill = LCA_INK_EMPTY});
            plot->keys |= LCA_KEY_CANNOT_RUN;
            left = right;
            continue;
        }
        lca_limit limit = shown_limit(plot, &stairs[i]);
        lca_svg_begin_path(svg);
        lca_svg_move(svg, left, bottom);
        do {
            lca_svg_draw(svg, left, y_of(plot, stairs[i].fraction));
            left = x_of(plot, stairs[i].last);
            lca_svg_draw(svg, left, y_of(plot, stairs[i].fraction));
        } while (++i < plot->curve.count && stairs[i].limited_by &&
                 shown_limit(plot, &stairs[i]) == limit);
        lca_svg_draw(svg, left, bottom);
        lca_svg_end_path(svg, (lca_pen){.fill = LCA_INK_HATCH + limit});
        plot->keys |= 1U << limit;
    }
}

static void outline_stairs(const panel *plot, const lca_curve *curve, lca_pen pen)
{
    lca_svg *svg = &plot->figure->svg;
    double x = plot->area.x;
    lca_svg_begin_path(svg);
    lca_svg_move(svg, x, y_of(plot, curve->stairs[0].fraction));
    for (size_t i = 0; i < curve->count; i++) {
        double y = y_of(plot, curve->stairs[i].fraction);
        lca_svg_draw(svg, x, y);
        x = x_of(plot, curve->stairs[i].last);
        lca_svg_draw(svg, x, y);
    }
    lca_svg_end_path(svg, pen);
}

/* Under the textbook's rules, the curve that a real GPU gives. */
static lca_status draw_hardware(panel *plot)
{
    const lca_advice *advice = plot->figure->advice;
    if (!(advice->problem->flags & LCA_TEXTBOOK) || !advice->device->cc)
        return LCA_OK;
    lca_curve hardware;
    lca_status status = lca_curve_trace(advice, plot->resource, false, &hardware);
    if (status == LCA_OK) {
        outline_stairs(plot, &hardware,
                       (lca_pen){.stroke = LCA_INK_ALERT, .width = 1.6, .dashed = true});
        plot->keys |= LCA_KEY_HARDWARE;
    }
    free(hardware.stairs);
    return status;
}

/* Takes the place, unless a label is already there. */
static bool claim(panel *plot, lca_box place)
{
    for (size_t i = 0; i < plot->label_count; i++) {
        lca_box taken = plot->labels[i];
        if (place.x < taken.x + taken.width && taken.x < place.x + place.width &&
            place.y < taken.y + taken.height && taken.y < place.y + place.height)
            return false;
    }
    if (plot->label_count == MOST_LABELS)
        return false;
    plot->labels[plot->label_count++] = place;
    return true;
}

/* No part of the curve rises into the place. */
static bool is_above_curve(const panel *plot, lca_box place)
{
    double left = plot->area.x;
    for (size_t i = 0; i < plot->curve.count; i++) {
        double right = x_of(plot, plot->curve.stairs[i].last);
        if (left < place.x + place.width && place.x < right &&
            y_of(plot, plot->curve.stairs[i].fraction) < place.y + place.height)
            return false;
        left = right;
    }
    return true;
}

static void mark_cliff(panel *plot, const lca_stair *stair)
{
    /* Rounded down, so that the value shown still holds the blocks. */
    uint64_t tenths = 10 * stair->last / resources[plot->resource].unit;
    lca_digits label = lca_decimal((double)tenths / 10, 1);
    lca_font font = {.size = 12};
    double x = x_of(plot, stair->last), y = y_of(plot, stair->fraction) - 3;
    double width = lca_svg_text_width(label.text, font);
    double from_dot = x - x_of(plot, plot->curve.current);
    if (from_dot > -10 && from_dot < 10 &&
        stair->fraction == plot->figure->advice->choices[0]->occupancy->fraction)
        y -= 5;
    lca_box place = {x - width / 2 - 2, y - 21, width + 4, 21};
    if (!is_above_curve(plot, place))
        place.x = x - 4;
    if (!is_above_curve(plot, place) || !claim(plot, place))
        return;
    lca_figure_cliff(plot->figure, x, y);
    lca_svg_text(&plot->figure->svg, place.x + 2, y - 10, font, "%s", label.text);
    plot->keys |= LCA_KEY_CLIFF;
}

static bool is_cliff(const lca_curve *curve, size_t stair)
{
    return curve->stairs[stair + 1].fraction < curve->stairs[stair].fraction;
}

/* Where there is no room for all, the next cliff ahead comes first, then the widest stairs. */
static void mark_cliffs(panel *plot)
{
    const lca_stair *stairs = plot->curve.stairs;
    size_t next = 0;
    while (next + 1 < plot->curve.count &&
           (stairs[next].last < plot->curve.current || !is_cliff(&plot->curve, next)))
        next++;
    if (next + 1 < plot->curve.count)
        mark_cliff(plot, &stairs[next]);
    for (size_t i = plot->curve.count - 1; i-- > 0;)
        if (is_cliff(&plot->curve, i))
            mark_cliff(plot, &stairs[i]);
}

/* A dot on the curve, on a line to a label: under the curve, or above where that is too low. */
static void mark_current(panel *plot)
{
    lca_svg *svg = &plot->figure->svg;
    const lca_occupancy *occupancy = plot->figure->advice->choices[0]->occupancy;
    if (plot->resource == LCA_REGS && !plot->curve.current)
        return;
    char label[200];
    snprintf(label, sizeof label, "%s: %s",
             lca_counted(plot->curve.current, resources[plot->resource].noun).text,
             occupancy->blocks_per_sm ? lca_percent(occupancy->fraction, 1).text : "cannot run");
    lca_font font = {.ink = LCA_INK_PAPER, .anchor = LCA_MIDDLE, .size = 13, .bold = true};
    double x = x_of(plot, plot->curve.current), y = y_of(plot, occupancy->fraction);
    lca_box place = {0, y_of(plot, 0) - 28, lca_svg_text_width(label, font) + 10, 22};
    double most = plot->area.x + plot->area.width - place.width;
    place.x = x - place.width / 2 < most ? x - place.width / 2 : most;
    place.x = place.x > plot->area.x ? place.x : plot->area.x;
    if (y > place.y - 10) {
        place.y = y - 56;
        /* With room for a cliff's mark beneath. */
        lca_box clear = {place.x, place.y, place.width, place.height + HEAD_ROOM};
        while (clear.y > plot->area.y + 12 && !is_above_curve(plot, clear))
            clear.y -= 12;
        place.y = clear.y;
    }
    claim(plot, place);

    lca_svg_line(svg, x, y, x, place.y + 11, (lca_pen){.stroke = LCA_INK_TEXT, .width = 1.5});
    lca_svg_box(svg, place, (lca_pen){.fill = LCA_INK_TEXT});
    lca_svg_text(svg, place.x + place.width / 2, place.y + 16, font, "%s", label);
    lca_svg_circle(svg, x, y, 5.5,
                   (lca_pen){.fill = LCA_INK_PAPER, .stroke = LCA_INK_TEXT, .width = 3});
}

static void note_missing_limit(const panel *plot)
{
    const lca_device *device = plot->figure->advice->device;
    if ((plot->resource == LCA_REGS && !device->regs_per_sm) ||
        (plot->resource == LCA_SMEM && !device->smem_per_sm))
        lca_svg_text(&plot->figure->svg, plot->area.x + plot->area.width / 2, plot->area.y - 10,
                     (lca_font){.ink = LCA_INK_MUTED, .anchor = LCA_MIDDLE},
                     "This GPU sets no limit");
}

static lca_status draw_panel(panel *plot, bool label_y)
{
    const lca_advice *advice = plot->figure->advice;
    lca_status status = lca_curve_trace(advice, plot->resource,
                                        advice->problem->flags & LCA_TEXTBOOK, &plot->curve);
    if (status == LCA_OK) {
        fill_stairs(plot);
        draw_axes(plot, label_y);
        outline_stairs(plot, &plot->curve, (lca_pen){.stroke = LCA_INK_TEXT, .width = 1.8});
        status = draw_hardware(plot);
        mark_current(plot);
        mark_cliffs(plot);
        note_missing_limit(plot);
    }
    free(plot->curve.stairs);
    return status;
}

static void write_finding(lca_figure *figure)
{
    const lca_occupancy *occupancy = figure->advice->choices[0]->occupancy;
    lca_text_add(&figure->finding, "An SM holds %s: %s occupancy, limited by ",
                 lca_counted(occupancy->blocks_per_sm, "block").text,
                 lca_percent(occupancy->fraction, 1).text);
    lca_write_limits(occupancy->limited_by, &figure->finding);
    lca_text_add(&figure->finding, ".");
}

/* Panels stand side by side and share one y axis, if there is room. */
static lca_status draw_curves(lca_figure *figure, lca_resource first, lca_resource last)
{
    unsigned count = last - first + 1;
    unsigned columns = figure->width >= 260 * count ? count : 1;
    double width = (figure->width - Y_AXIS_ROOM + PANEL_GAP - 16) / columns - PANEL_GAP;
    double height = figure->svg.themed ? (columns > 1 ? 200 : 160) : count > 1 ? 330 : 260;
    uint32_t keys = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned column = i % columns;
        panel plot = {.figure = figure,
                      .resource = first + i,
                      .area = {figure->left + Y_AXIS_ROOM + column * (width + PANEL_GAP),
                               figure->y + HEAD_ROOM, width, height}};
        lca_status status = draw_panel(&plot, column == 0);
        if (status != LCA_OK)
            return status;
        keys |= plot.keys;
        if (column == columns - 1)
            figure->y += HEAD_ROOM + height + X_AXIS_ROOM;
    }
    lca_figure_legend(figure, keys);
    write_finding(figure);
    if (!figure->svg.themed)
        lca_figure_caption(figure, lca_text_string(&figure->finding));
    return LCA_OK;
}

lca_status lca_draw_block_curve(lca_figure *figure)
{
    return draw_curves(figure, LCA_THREADS, LCA_THREADS);
}

lca_status lca_draw_regs_curve(lca_figure *figure)
{
    return draw_curves(figure, LCA_REGS, LCA_REGS);
}

lca_status lca_draw_smem_curve(lca_figure *figure)
{
    return draw_curves(figure, LCA_SMEM, LCA_SMEM);
}

lca_status lca_draw_all_curves(lca_figure *figure)
{
    return draw_curves(figure, LCA_THREADS, LCA_SMEM);
}
