/* Choosing a few launches to try: after the fastest, each is the one that is expected to gain most
 * over those before it, given the scenarios and the model's own error. */
#include <float.h>

#include "advise/ranking.h"
#include "base/arithmetic.h"
#include "model/constants.h"
#include "model/lanes.h"

/* In doublings: the thread count, a warp's width, the block's proportions, and a loop's grid or
 * else the block's depth. */
static lca_lanes position_of(const lca_candidate *candidate)
{
    float threads = (float)lca_volume(candidate->block);
    float x = (float)candidate->block[0];
    float grid = candidate->stride_blocks ? (float)candidate->stride_blocks * threads
                                          : (float)candidate->block[2];
    return lca_lanes_log2((lca_lanes){threads, lca_minf(x, LCA_WARP), x / threads, grid});
}

/* The more two launches differ, the less the time of one says about the other. */
static float distance(lca_lanes a, lca_lanes b)
{
    lca_lanes apart = MOST(a - b, b - a);
    return apart[0] + lca_fit.doubt_warp * apart[1] + lca_fit.doubt_shape * apart[2] +
           lca_fit.doubt_grid * apart[3];
}

/* What trying a launch is worth when it is predicted to be `behind`, give or take `doubt`. */
static float expected_gain(float behind, float doubt)
{
    float fall = doubt / (doubt + (behind < 0 ? -behind : behind));
    return lca_maxf(-behind, 0) + doubt * fall * fall;
}

static size_t fastest(const lca_candidates *list)
{
    size_t best = 0;
    for (size_t i = 1; i < list->count; i++)
        if (list->candidates[i].microseconds < list->candidates[best].microseconds)
            best = i;
    return best;
}

bool lca_is_by_occupancy(const lca_problem *problem)
{
    return (problem->flags & LCA_TEXTBOOK) && !problem->dims && !problem->block[0];
}

/* Of the candidates that keep the most threads on an SM, the fastest. */
static size_t fullest(const lca_candidates *list)
{
    const lca_candidate *best = list->candidates;
    for (const lca_candidate *candidate = best + 1; candidate < list->candidates + list->count;
         candidate++) {
        uint64_t threads = candidate->blocks_per_sm * lca_volume(candidate->block);
        uint64_t most = best->blocks_per_sm * lca_volume(best->block);
        if (threads > most || (threads == most && candidate->microseconds < best->microseconds))
            best = candidate;
    }
    return (size_t)(best - list->candidates);
}

size_t lca_choose(const lca_ranking *ranking, size_t top, lca_candidate *candidates)
{
    const lca_candidates *list = &ranking->list;
    const lca_model *model = &ranking->model;
    float nearest[LCA_MAX_CANDIDATES]; /* To a chosen launch; negative once chosen. */
    float best_time[LCA_MAX_SCENARIOS];
    for (size_t i = 0; i < LCA_MAX_CANDIDATES; i++)
        nearest[i] = lca_fit.doubt_reach;
    for (size_t s = 0; s < LCA_MAX_SCENARIOS; s++)
        best_time[s] = FLT_MAX;

    size_t wanted = lca_least(top, list->count);
    size_t next = lca_is_by_occupancy(&model->inputs->problem) ? fullest(list) : fastest(list);
    for (size_t count = 0; count < wanted; count++) {
        candidates[count] = list->candidates[next];
        nearest[next] = -1;
        for (size_t s = 0; s < model->scenario_count; s++)
            best_time[s] = lca_minf(best_time[s], ranking->log_times[next][s]);
        lca_lanes chosen = position_of(&candidates[count]);
        float best_gain = -1;
        for (size_t i = 0; count + 1 < wanted && i < list->count; i++) {
            if (nearest[i] < 0)
                continue;
            nearest[i] = lca_minf(nearest[i], distance(position_of(&list->candidates[i]), chosen));
            float doubt = lca_fit.doubt_least + lca_fit.doubt_per_doubling * nearest[i];
            float gain = 0;
            for (size_t s = 0; s < model->scenario_count; s++)
                gain += model->scenarios[s].weight *
                        expected_gain(ranking->log_times[i][s] - best_time[s], doubt);
            if (gain > best_gain) {
                next = i;
                best_gain = gain;
            }
        }
    }
    return wanted;
}
