/* One kernel on several GPUs: a bar of occupancy for each, beside what that means in blocks. */
#include <inttypes.h>

#include "render/advice_text.h"
#include "teach/figure.h"
#include "teach/words.h"

enum { BAR_HEIGHT = 22, PERCENT_ROOM = 56, COLUMN = 74, COLUMNS = 4 };

typedef struct layout {
    bool narrow; /* Names stand above the bars, and the columns are left out. */
    double name_room;
    double bar_x;
    double bar_width;
    double row_height;
} layout;

static void draw_columns(lca_figure *figure, double y, lca_ink ink,
                         const char *const cells[COLUMNS])
{
    for (int i = 0; i < COLUMNS; i++)
        lca_svg_text(&figure->svg, figure->left + figure->width - (COLUMNS - 1 - i) * COLUMN, y,
                     (lca_font){.ink = ink, .anchor = LCA_END, .room = COLUMN - 2}, "%s", cells[i]);
}

static lca_digits known(double value, unsigned places)
{
    return value > 0 ? lca_decimal(value, value < 1000 ? places : 0) : (lca_digits){"–"};
}

/* Limits that tie share the bar's height. */
static void draw_bar(lca_figure *figure, lca_box bar, uint32_t limited_by)
{
    lca_box stripe = {bar.x, bar.y, bar.width, bar.height / __builtin_popcount(limited_by)};
    for (uint32_t rest = limited_by; rest; rest &= rest - 1) {
        lca_svg_box(&figure->svg, stripe, (lca_pen){.fill = LCA_INK_HATCH + lca_first_limit(rest)});
        stripe.y += stripe.height;
    }
    lca_svg_box(&figure->svg, bar, (lca_pen){.stroke = LCA_INK_TEXT});
}

/* Returns the limits that the legend must explain. */
static uint32_t draw_row(lca_figure *figure, const layout *places, const lca_advice *advice)
{
    lca_svg *svg = &figure->svg;
    double top = figure->y + (places->narrow ? 22 : 4), baseline = top + 16;
    lca_svg_text(svg, figure->left, places->narrow ? figure->y + 16 : baseline,
                 (lca_font){.room = places->name_room}, "%s", lca_name_of(advice->device));
    figure->y += places->row_height;
    lca_text_add(&figure->finding, "%s%s: ", figure->finding.length ? " " : "",
                 lca_name_of(advice->device));
    if (advice->error) {
        lca_font font = {.ink = LCA_INK_ALERT,
                         .size = 13,
                         .room = figure->left + figure->width - places->bar_x - 6};
        lca_svg_text(svg, places->bar_x + 6, baseline, font, "Cannot run: %s",
                     advice->error->message);
        lca_text_add(&figure->finding, "cannot run.");
        return 0;
    }
    const lca_choice *choice = advice->choices[0];
    const lca_occupancy *occupancy = choice->occupancy;
    lca_box bar = {places->bar_x, top, places->bar_width * occupancy->fraction, BAR_HEIGHT};
    draw_bar(figure, bar, occupancy->limited_by);
    lca_svg_text(svg, bar.x + bar.width + 6, baseline, (lca_font){.bold = true}, "%s",
                 lca_percent(occupancy->fraction, 1).text);
    if (!places->narrow)
        draw_columns(figure, baseline, LCA_INK_TEXT,
                     (const char *[]){lca_shape(choice->block).text,
                                      known(occupancy->blocks_per_sm, 0).text,
                                      known((double)choice->resident_blocks, 0).text,
                                      known(advice->problem->dims ? choice->waves : 0, 2).text});
    lca_text_add(&figure->finding, "%s, limited by ", lca_percent(occupancy->fraction, 1).text);
    lca_write_limits(occupancy->limited_by, &figure->finding);
    lca_text_add(&figure->finding, ".");
    return occupancy->limited_by;
}

static layout lay_out(const lca_figure *figure)
{
    if (figure->width < 700)
        return (layout){true, figure->width, figure->left, figure->width - PERCENT_ROOM, 48};
    double widest = 0;
    for (size_t i = 0; i < figure->count; i++) {
        double width = lca_svg_text_width(lca_name_of(figure->all[i]->device), (lca_font){0}) + 1;
        widest = width > widest ? width : widest;
    }
    widest = widest < figure->width * 0.32 ? widest : figure->width * 0.32;
    return (layout){false, widest, figure->left + widest + 10,
                    figure->width - widest - 10 - PERCENT_ROOM - COLUMNS * COLUMN,
                    figure->svg.themed || figure->count > 9 ? 30 : 36};
}

lca_status lca_draw_comparison(lca_figure *figure)
{
    lca_svg *svg = &figure->svg;
    layout places = lay_out(figure);
    if (!places.narrow) {
        draw_columns(figure, figure->y + 14, LCA_INK_MUTED,
                     (const char *[]){"", "Blocks", "Blocks", ""});
        draw_columns(figure, figure->y + 30, LCA_INK_MUTED,
                     (const char *[]){"Block", "per SM", "at once", "Waves"});
        figure->y += 38;
    }
    double top = figure->y;
    uint32_t keys = 0;
    for (size_t i = 0; i < figure->count; i++)
        keys |= draw_row(figure, &places, figure->all[i]);

    lca_pen axis = {.stroke = LCA_INK_MUTED};
    double bottom = figure->y + 2;
    if (!places.narrow)
        lca_svg_line(svg, places.bar_x, top, places.bar_x, bottom, axis);
    lca_svg_line(svg, places.bar_x, bottom, places.bar_x + places.bar_width, bottom, axis);
    for (int percent = 0; percent <= 100; percent += places.bar_width < 200 ? 50 : 25) {
        double x = places.bar_x + places.bar_width * percent / 100;
        lca_svg_line(svg, x, bottom, x, bottom + 5, axis);
        lca_svg_text(svg, x, bottom + 20,
                     (lca_font){.ink = LCA_INK_MUTED, .anchor = percent ? LCA_MIDDLE : LCA_START},
                     "%d%%", percent);
    }
    lca_svg_text(svg, places.bar_x + places.bar_width / 2, bottom + 41,
                 (lca_font){.anchor = LCA_MIDDLE}, "Occupancy");
    figure->y = bottom + 52;
    lca_figure_legend(figure, keys);
    return LCA_OK;
}
