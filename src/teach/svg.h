/* Drawing in SVG. It uses attributes alone, with no style sheet, since slide programs keep those.
 */
#ifndef LCA_TEACH_SVG_H
#define LCA_TEACH_SVG_H

#include "base/text.h"

enum { LCA_FONT = 14, LCA_LEADING = 19, LCA_LIMITS = LCA_LIMIT_TENSOR_MEMORY + 1 };

typedef enum lca_ink {
    LCA_INK_NONE,
    LCA_INK_PAPER,
    LCA_INK_TEXT,
    LCA_INK_MUTED,
    LCA_INK_GRID,
    LCA_INK_EMPTY,
    LCA_INK_ALERT,
    LCA_INK_SOLID,                                 /* Plus an lca_limit: its colour. */
    LCA_INK_HATCH = LCA_INK_SOLID + LCA_LIMITS,    /* Plus an lca_limit: its pattern, for grey. */
    LCA_INK_SPECKLED = LCA_INK_HATCH + LCA_LIMITS, /* A grey pattern, for what does nothing. */
    LCA_INK_COUNT
} lca_ink;

typedef struct lca_svg {
    lca_text body;
    const char *id; /* Keeps its patterns apart from those of other drawings in a page. */
    bool themed;    /* Colours are CSS variables of the enclosing page. */
} lca_svg;

typedef struct lca_box {
    double x, y, width, height;
} lca_box;

typedef struct lca_pen {
    lca_ink fill;
    lca_ink stroke;
    double width; /* Of the stroke; 0 means 1. */
    bool dashed;
} lca_pen;

typedef enum lca_anchor { LCA_START, LCA_MIDDLE, LCA_END } lca_anchor;

typedef struct lca_font {
    lca_ink ink; /* LCA_INK_NONE means LCA_INK_TEXT. */
    lca_anchor anchor;
    double size; /* 0 means LCA_FONT. */
    double room; /* Wider text is cut short; 0 sets no limit. */
    bool bold;
    bool upright; /* Reads from bottom to top. */
} lca_font;

void lca_svg_box(lca_svg *svg, lca_box box, lca_pen pen);
void lca_svg_circle(lca_svg *svg, double x, double y, double radius, lca_pen pen);

/* A path is a run of lca_svg_move() and lca_svg_draw() between these two. */
void lca_svg_begin_path(lca_svg *svg);
void lca_svg_move(lca_svg *svg, double x, double y);
void lca_svg_draw(lca_svg *svg, double x, double y);
void lca_svg_end_path(lca_svg *svg, lca_pen pen);
void lca_svg_line(lca_svg *svg, double x1, double y1, double x2, double y2, lca_pen pen);

/* An estimate that errs on the wide side, since the reader's fonts are not known. */
double lca_svg_text_width(const char *text, lca_font font);

/* One line with its baseline at y. */
void lca_svg_text(lca_svg *svg, double x, double y, lca_font font, const char *format, ...)
    LCA_PRINTF(5, 6);

/* Text wrapped to font.room, in at most `lines` lines below y. Returns the y below them. */
double lca_svg_paragraph(lca_svg *svg, double x, double y, lca_font font, unsigned lines,
                         const char *text);

/* Appends the whole document to `out`. Screen readers read the title and the description. */
void lca_svg_write(const lca_svg *svg, double width, double height, const char *title,
                   const char *description, lca_text *out);

#endif
