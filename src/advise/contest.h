/* The launches that an advice weighs against each other, and which of them it may offer. */
#ifndef LCA_ADVISE_CONTEST_H
#define LCA_ADVISE_CONTEST_H

#include "advise/ranking.h"

/* Too large for a small stack. It must not be copied. */
typedef struct lca_contest {
    const lca_inputs *inputs;
    lca_inputs open; /* The same work with the block left to us. */
    lca_inputs own;  /* The same work with the caller's block. */
    lca_ranking open_ranking;
    lca_ranking own_ranking;
    /* The advised launch or the caller's, then alternatives for `open`, each as safe as it. */
    lca_candidate candidates[LCA_MAX_CANDIDATES + 1];
    size_t count;
    float fastest;
    lca_violation violation; /* Why the first cannot run... */
    uint32_t block[3];       /* ...with this block, which is otherwise the first's. */
    bool can_run;
    lca_safety safety;
    bool knows_work; /* How much there is, without which a gain says little. */
} lca_contest;

/* Keeps at most `top` candidates, and one more as a runner-up. A `top` of 0 judges the caller's
 * block by itself. */
void lca_contest_hold(const lca_inputs *inputs, size_t top, lca_contest *contest);

/* Whether a candidate for contest->open has a legal grid, and is as safe as the first. */
bool lca_contest_admits(const lca_contest *contest, const lca_candidate *candidate);

/* With no size, a kernel whose code does not loop over its work can be given no grid. */
bool lca_grid_is_open(const lca_inputs *inputs);

#endif
