/* Candidates with their predicted times, and the choice among them. */
#ifndef LCA_ADVISE_RANKING_H
#define LCA_ADVISE_RANKING_H

#include "advise/candidates.h"
#include "model/model.h"

typedef struct lca_ranking {
    lca_model model;
    lca_candidates list; /* Only candidates whose grid is legal, unless none is. */
    float log_times[LCA_MAX_CANDIDATES][LCA_MAX_SCENARIOS];
} lca_ranking;

/* The device's SM count, or that of a typical GPU of its architecture. */
uint32_t lca_assumed_sm_count(const lca_device *device);

/* Rounds each extent up to the largest of its class. The candidates depend on the class alone. */
void lca_size_class(const lca_inputs *inputs, uint64_t size[3]);

void lca_rank(const lca_inputs *inputs, lca_ranking *ranking);

/* The fastest candidate, then those most likely to beat the ones before. Returns how many. */
size_t lca_choose(const lca_ranking *ranking, size_t top, lca_candidate *candidates);

#endif
