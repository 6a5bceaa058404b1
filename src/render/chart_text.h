/* Occupancy and speed over block sizes, as bars of text. */
#ifndef LCA_RENDER_CHART_TEXT_H
#define LCA_RENDER_CHART_TEXT_H

#include "render/style.h"

/* The bar chart over block sizes, after an empty line; nothing if there is one size. */
void lca_write_chart(const lca_advice *advice, const lca_text_style *style, lca_text *out);

#endif
