/* The advised candidates, as far as CUDA agrees with them. CUDA has the last word. */
#ifndef LCA_RUNTIME_CONFIRM_H
#define LCA_RUNTIME_CONFIRM_H

#include "runtime/call.h"

enum { LCA_MOST_TUNED = 8 };

/* From 1 to `wanted` candidates that can run, best first, with CUDA's own counts of blocks.
 * It completes the call. */
lca_status lca_confirmed_candidates(lca_call *call, size_t wanted, lca_candidate *candidates,
                                    size_t *count);

/* The candidate for a block that was chosen elsewhere. False unless it keeps every rule that advice
 * keeps, and can run. The call must be complete. */
bool lca_confirmed_block(const lca_call *call, const uint32_t block[3], uint32_t stride_blocks,
                         lca_candidate *candidate);

/* The advised launch, from the cache if it can be, with the kernel opted in to it. */
lca_status lca_advised_answer(lca_call *call, lca_result *result);

#endif
