#include "teach/figure.h"

#include "render/advice_text.h"

enum { SWATCH = 24, KEY_GAP = 18, KEY_LINE = 24 };

void lca_figure_cliff(lca_figure *figure, double x, double y)
{
    lca_svg_begin_path(&figure->svg);
    lca_svg_move(&figure->svg, x, y);
    lca_svg_draw(&figure->svg, x - 4, y - 7);
    lca_svg_draw(&figure->svg, x + 4, y - 7);
    lca_svg_end_path(&figure->svg, (lca_pen){.fill = LCA_INK_TEXT});
}

/* Wraps to a new line if need be, and returns the place for the key's swatch. */
static lca_box add_key(lca_figure *figure, double *x, const char *label)
{
    double width = SWATCH + 6 + lca_svg_text_width(label, (lca_font){0});
    if (*x + width > figure->left + figure->width) {
        *x = figure->left;
        figure->y += KEY_LINE;
    }
    lca_box swatch = {*x, figure->y + 2, SWATCH, 16};
    lca_svg_text(&figure->svg, *x + SWATCH + 6, figure->y + 15, (lca_font){0}, "%s", label);
    *x += width + KEY_GAP;
    return swatch;
}

void lca_figure_legend(lca_figure *figure, uint32_t keys)
{
    lca_svg *svg = &figure->svg;
    double x = figure->left;
    if (keys & ((1U << LCA_LIMITS) - 1)) {
        lca_font font = {.ink = LCA_INK_MUTED};
        lca_svg_text(svg, x, figure->y + 15, font, "Limited by");
        x += lca_svg_text_width("Limited by", font) + 8;
    }
    for (int limit = 0; limit < LCA_LIMITS; limit++) {
        if (!(keys & 1U << limit))
            continue;
        lca_text label = {0};
        lca_write_limits(1U << limit, &label);
        lca_svg_box(svg, add_key(figure, &x, lca_text_string(&label)),
                    (lca_pen){.fill = LCA_INK_HATCH + limit, .stroke = LCA_INK_SOLID + limit});
        svg->body.failed |= label.failed;
        lca_text_free(&label);
    }
    if (keys & LCA_KEY_CANNOT_RUN)
        lca_svg_box(svg, add_key(figure, &x, "cannot run"),
                    (lca_pen){.fill = LCA_INK_EMPTY, .stroke = LCA_INK_GRID});
    if (keys & LCA_KEY_CLIFF) {
        lca_box key = add_key(figure, &x, "cliff");
        lca_figure_cliff(figure, key.x + SWATCH - 6, key.y + 12);
    }
    if (keys & LCA_KEY_HARDWARE) {
        lca_box key = add_key(figure, &x, "on the hardware");
        lca_svg_line(svg, key.x, key.y + 8, key.x + SWATCH, key.y + 8,
                     (lca_pen){.stroke = LCA_INK_ALERT, .width = 2, .dashed = true});
    }
    figure->y += KEY_LINE;
}

void lca_figure_keys(lca_figure *figure, const lca_key *keys, size_t count)
{
    double x = figure->left;
    for (size_t i = 0; i < count; i++)
        lca_svg_box(&figure->svg, add_key(figure, &x, keys[i].label), keys[i].pen);
    figure->y += KEY_LINE;
}

void lca_figure_caption(lca_figure *figure, const char *text)
{
    /* Where Helvetica and its twins are missing, the font is a wider one. */
    lca_font font = {.ink = LCA_INK_MUTED, .room = 0.94 * figure->width};
    figure->y = lca_svg_paragraph(&figure->svg, figure->left, figure->y, font, 12, text);
}

uint64_t lca_tick_step(double least, bool binary)
{
    uint64_t step = 1;
    for (unsigned i = 0; (double)step < least; i++)
        step = !binary && i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}
