/* Advice as SVG pictures. Needs only libc. */
#ifndef LCA_TEACH_PLOT_H
#define LCA_TEACH_PLOT_H

#include "base/text.h"

typedef enum lca_plot_kind {
    LCA_PLOT_OCCUPANCY, /* The next three, side by side. */
    LCA_PLOT_BLOCK,
    LCA_PLOT_REGS,
    LCA_PLOT_SMEM,
    LCA_PLOT_SM,
    LCA_PLOT_WAVES,
    LCA_PLOT_EDGES,
    LCA_PLOT_MEMORY,
    LCA_PLOT_COMPARE
} lca_plot_kind;

/* By the name that --kind takes. */
lca_status lca_plot_find(const char *name, lca_plot_kind *kind);

/* Whether it shows how warps lie on the data, in which neither the GPU nor the kernel's figures
 * play a part. */
static inline bool lca_plot_is_of_warps(lca_plot_kind kind)
{
    return kind == LCA_PLOT_EDGES || kind == LCA_PLOT_MEMORY;
}

typedef struct lca_plot_style {
    const char *kernel_name; /* Demangled, or NULL for the kernel's own. */
    /* 0 draws for a slide. Otherwise the picture is for a page that gives it this many pixels, a
     * heading, and its colours as CSS variables. */
    unsigned page_width;
    const char *access; /* As --access takes it, or NULL. */
} lca_plot_style;

/* Appends one SVG document. LCA_PLOT_COMPARE draws all `count` pieces of advice, and the others
 * the first. A launch that cannot run is drawn too, with the reason.
 * LCA_ERR_ARGUMENT if the device lacks what the picture shows. */
lca_status lca_plot(lca_plot_kind kind, const lca_advice *const *advice, size_t count,
                    const lca_plot_style *style, lca_text *out);

#endif
