/* How an advised launch's warps lie on its problem, and the working that counts them. */
#ifndef LCA_ADVISE_WARP_STEPS_H
#define LCA_ADVISE_WARP_STEPS_H

#include "advise/advice.h"
#include "gpu/warps.h"

enum { LCA_MAX_WARP_STEPS = LCA_BLOCK_GROUPS + 4 };

/* The inputs that the advice was made from. Their code may be gone; their traits are not. */
static inline const lca_inputs *lca_advice_inputs(const lca_advice *advice)
{
    return &((const lca_builder *)advice)->inputs;
}

/* That of the first choice, also if it cannot run. False if there is none, or no size. */
bool lca_advice_overlay(const lca_advice *advice, lca_overlay *overlay);

/* Writes the steps from "warps_launched" to "divergent_warps", and returns how many. */
size_t lca_builder_warp_steps(lca_builder *builder, lca_step steps[LCA_MAX_WARP_STEPS]);

#endif
