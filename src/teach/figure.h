/* What the pictures share. Each is drawn from top to bottom, and is as tall as it turns out. */
#ifndef LCA_TEACH_FIGURE_H
#define LCA_TEACH_FIGURE_H

#include "teach/svg.h"

typedef struct lca_figure {
    lca_svg svg;
    const lca_advice *advice; /* It has a choice, though that may not run. */
    const lca_advice *const *all;
    size_t count;
    const char *access; /* As --access takes it, or NULL. */
    double left;
    double width;
    double y;         /* Where the next part begins. */
    lca_text finding; /* What the picture shows, in words. */
} lca_figure;

lca_status lca_draw_block_curve(lca_figure *figure);
lca_status lca_draw_regs_curve(lca_figure *figure);
lca_status lca_draw_smem_curve(lca_figure *figure);
lca_status lca_draw_all_curves(lca_figure *figure);
lca_status lca_draw_sm(lca_figure *figure);
lca_status lca_draw_waves(lca_figure *figure);
lca_status lca_draw_edges(lca_figure *figure);
lca_status lca_draw_memory(lca_figure *figure);
lca_status lca_draw_comparison(lca_figure *figure);

/* Too narrow to put labels beside what they name. */
static inline bool lca_figure_is_narrow(const lca_figure *figure)
{
    return figure->width < 600;
}

/* The lowest lca_limit among these bits, which must not be 0. */
static inline lca_limit lca_first_limit(uint32_t limits)
{
    return (lca_limit)__builtin_ctz(limits);
}

/* Keys that follow the limits' own bits. */
enum { LCA_KEY_CLIFF = 1 << 8, LCA_KEY_HARDWARE = 1 << 9, LCA_KEY_CANNOT_RUN = 1 << 10 };

/* A legend for the limits and the LCA_KEY_* that are set in `keys`. */
void lca_figure_legend(lca_figure *figure, uint32_t keys);

typedef struct lca_key {
    lca_pen pen;
    const char *label;
} lca_key;

/* A legend of any other swatches. */
void lca_figure_keys(lca_figure *figure, const lca_key *keys, size_t count);

/* The mark of a cliff, with its tip at x, y. */
void lca_figure_cliff(lca_figure *figure, double x, double y);

void lca_figure_caption(lca_figure *figure, const char *text);

/* The least of 1, 2, 5, 10, 20... or, if `binary`, of 1, 2, 4... that is at least `least`. */
uint64_t lca_tick_step(double least, bool binary);

#endif
