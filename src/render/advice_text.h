/* One piece of advice as text for a terminal. Needs only libc. */
#ifndef LCA_RENDER_ADVICE_TEXT_H
#define LCA_RENDER_ADVICE_TEXT_H

#include "render/launch_text.h"

/* The whole report: the launch or why there is none, occupancy, the chart and the notes. */
void lca_write_advice(const lca_advice *advice, const lca_text_style *style, lca_text *out);

/* The whole answer where only the warps were asked about: their working, and their sectors. */
void lca_write_warps_alone(const lca_advice *advice, const lca_text_style *style, lca_text *out);

/* The answer to an inverse question about `blocks_per_sm` blocks of the advice's own block. */
void lca_write_budget(const lca_advice *advice, uint32_t blocks_per_sm, const lca_budget *budget,
                      const lca_text_style *style, lca_text *out);

/* Why there is no answer, under a label of at most 11 letters. */
void lca_write_refusal(const char *label, const char *message, const lca_text_style *style,
                       lca_text *out);

/* Only the worked steps, with the hardware's beside the textbook's where they part. */
void lca_write_steps(const lca_advice *advice, const lca_text_style *style, lca_text *out);

/* "registers", or "warps and shared memory", for an lca_occupancy's limited_by. */
void lca_write_limits(uint32_t limited_by, lca_text *out);

#endif
