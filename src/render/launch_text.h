/* A launch as C++ to paste. */
#ifndef LCA_RENDER_LAUNCH_TEXT_H
#define LCA_RENDER_LAUNCH_TEXT_H

#include "render/style.h"

/* "__launch_bounds__(256, 4)" */
lca_digits lca_launch_bounds(const uint32_t block[3], uint32_t blocks_per_sm);

/* The lines of C++ to paste. The advice must have a choice and no error. */
void lca_write_launch(const lca_advice *advice, const lca_text_style *style, lca_text *out);

/* With no size, the grid that fills the GPU would miss elements of a kernel that is known not to
 * loop over them. This copy then has none. */
lca_choice lca_as_pasted(const lca_advice *advice, const lca_choice *choice);

/* "<<<4096, 256>>>", with dim3() and dynamic shared memory where needed. */
void lca_write_chevrons(const lca_advice *advice, const lca_choice *choice, lca_text *out);

#endif
