/* Laying text out for a terminal: tables, wrapped paragraphs and counted nouns. */
#ifndef LCA_RENDER_LAYOUT_H
#define LCA_RENDER_LAYOUT_H

#include "base/text.h"

/* Appends `cells`, which is lines of tab-separated cells, in aligned columns, and frees it.
 * `alignment` has an l or r for each column. A column with only a heading is left out. */
void lca_write_table(lca_text *cells, const char *alignment, lca_text *out);

/* Appends `text` and a newline, starting at column `indent` and returning to it at each break. */
void lca_write_wrapped(const char *text, size_t indent, lca_text *out);

/* Appends users' text with each control character as '?'. */
void lca_write_printable(const char *text, lca_text *out);

/* "1 block" or "8 blocks", to pass to %s. */
lca_digits lca_counted(uint64_t count, const char *noun);

/* "37.5%" for 0.375. */
lca_digits lca_percent(double fraction, unsigned places);

#endif
