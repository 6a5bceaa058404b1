/* Users' text inside SVG, HTML, Markdown and GIFT, where it must stay text. */
#ifndef LCA_RENDER_MARKUP_H
#define LCA_RENDER_MARKUP_H

#include "base/text.h"

typedef enum lca_markup {
    LCA_MARKUP_XML,      /* Content or a double-quoted attribute, in SVG or HTML. */
    LCA_MARKUP_MARKDOWN, /* Inside a line. */
    LCA_MARKUP_GIFT      /* Inside a question of GIFT's [html] format. */
} lca_markup;

/* Control characters and malformed UTF-8 become '?'. */
void lca_markup_add(lca_text *out, lca_markup markup, const char *text);

/* Each of `lines`, which all end in a newline, between markup that is added as it is. */
void lca_markup_add_lines(lca_text *out, lca_markup markup, const char *before, const char *lines,
                          const char *after);

#endif
