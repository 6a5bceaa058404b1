/* Choosing launches with no allocation and no text: the part of lca_advise() that an app's calls
 * share. A candidate holds for every size of its class, so it can be cached. */
#ifndef LCA_ADVISE_PLAN_H
#define LCA_ADVISE_PLAN_H

#include "gpu/needs.h"
#include "gpu/rules.h"

/* The advised candidate, then alternatives that cover the model's doubts: at most `top`, in the
 * order of lca_advise(). An empty problem gets candidates too. LCA_ERR_LAUNCH if nothing can run.
 */
lca_status lca_plan(const lca_inputs *inputs, size_t top, lca_candidate *candidates, size_t *count);

/* The grid of a candidate for any exact `size`: zeros if that is empty. It takes nanoseconds, and
 * reads neither the kernel's traits nor its name. LCA_ERR_LAUNCH if the grid breaks a rule. */
lca_status lca_candidate_grid(const lca_inputs *inputs, const lca_candidate *candidate,
                              const uint64_t size[3], uint32_t grid[3]);

/* Whether advice could give a grid-stride loop at most this many blocks, as a saved tuning may. */
bool lca_allows_stride_blocks(const lca_inputs *inputs, uint32_t stride_blocks);

#endif
