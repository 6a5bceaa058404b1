/* Candidates with their predicted times, and the choice among them. */
#ifndef LCA_ADVISE_RANKING_H
#define LCA_ADVISE_RANKING_H

#include "advise/candidates.h"
#include "advise/classes.h"
#include "model/model.h"

typedef struct lca_ranking {
    lca_model model;
    lca_candidates list; /* Only candidates whose grid is legal, unless none is. */
    float log_times[LCA_MAX_CANDIDATES][LCA_MAX_SCENARIOS];
} lca_ranking;

/* The device's SM count, or that of a typical GPU of its architecture. */
uint32_t lca_assumed_sm_count(const lca_device *device);

void lca_rank(const lca_inputs *inputs, lca_ranking *ranking);

/* With no size to weigh, a textbook answers with the highest occupancy. */
bool lca_is_by_occupancy(const lca_problem *problem);

/* The advised candidate, then those most likely to beat the ones before. Returns how many. */
size_t lca_choose(const lca_ranking *ranking, size_t top, lca_candidate *candidates);

#endif
