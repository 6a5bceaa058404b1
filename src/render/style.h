/* How advice is to be shown as text. */
#ifndef LCA_RENDER_STYLE_H
#define LCA_RENDER_STYLE_H

#include "base/text.h"

typedef struct lca_text_style {
    const char *kernel_name; /* Demangled, or NULL for the kernel's own. */
    const lca_note *notes;   /* The caller's, to show after the advice's own. */
    size_t note_count;
    const char *access; /* As --access takes it, or NULL. */
    lca_kernel bounded; /* As in an answer. */
    bool explain;       /* Add the worked steps. */
    bool colour;
    bool unicode; /* Draw bars with block characters. */
} lca_text_style;

#define LCA_BOLD "\033[1m"
#define LCA_RED "\033[1;31m"
#define LCA_GREEN "\033[1;32m"
#define LCA_YELLOW "\033[33m"
#define LCA_PLAIN "\033[0m"

static inline const char *lca_paint(const lca_text_style *style, const char *colour)
{
    return style->colour ? colour : "";
}

/* A speed from the textbook's block counts would be that of no GPU. */
static inline bool lca_shows_speed(const lca_advice *advice)
{
    return !(advice->problem->flags & LCA_TEXTBOOK);
}

#endif
