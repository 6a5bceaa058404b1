/* The valid launches that are worth ranking. */
#ifndef LCA_ADVISE_CANDIDATES_H
#define LCA_ADVISE_CANDIDATES_H

#include "gpu/rules.h"

enum { LCA_MAX_CANDIDATES = 384 };

typedef struct lca_candidates {
    size_t count;
    lca_candidate candidates[LCA_MAX_CANDIDATES];
    /* With no candidates: the rule that the likeliest block breaks, and that block. */
    lca_violation violation;
    uint32_t block[3];
} lca_candidates;

/* `sm_count` is the device's, or the one assumed for it. Grid limits are not yet checked. */
void lca_list_candidates(const lca_inputs *inputs, const uint64_t extents[3], uint32_t sm_count,
                         lca_candidates *list);

/* The candidate for a block that was chosen elsewhere, such as by an earlier release's tuner. False
 * if it breaks any rule that advice keeps to. The caller sets stride_blocks. */
bool lca_candidate_of(const lca_inputs *inputs, const uint32_t block[3], lca_candidate *candidate);

#endif
