/* The tunings that are under way. There is room for a fixed number, and the rest wait their turn.
 * The caller lets one thread in at a time. */
#ifndef LCA_RUNTIME_SESSION_H
#define LCA_RUNTIME_SESSION_H

#include "runtime/confirm.h"
#include "runtime/saved.h"
#include "runtime/tournament.h"

/* A launch whose time is not known yet. */
typedef struct lca_trial {
    uint64_t ticket;
    float scale; /* From its size to the session's. */
    uint16_t runner;
    uint16_t calls_waited;
} lca_trial;

typedef struct lca_session {
    lca_group group;
    uint64_t context_id;
    uint64_t size[3]; /* Of the group's first launch. The candidates are chosen for it. */
    lca_candidate candidates[LCA_MOST_TUNED];
    lca_tournament tournament;
    bool warm;
    uint64_t last_call;
    size_t trial_count;
    lca_trial trials[LCA_TOURNAMENT_LARGEST_BATCH]; /* Oldest first. */
} lca_session;

/* NULL if the group has none. Each pointer holds until its session is closed or another opens. */
lca_session *lca_session_find(const lca_group *group);

/* Counts a call of a group that has no session. True if it has waited before, and still must. */
bool lca_session_keeps_waiting(const lca_group *group);

/* A copy of `planned`, or NULL if it must wait. */
lca_session *lca_session_open(const lca_session *planned);
void lca_session_close(lca_session *session);

/* Takes in the timings that have come back. The session's context must have been entered. */
void lca_session_collect(lca_session *session);

/* Gives the next candidate a stopwatch and returns it, or LCA_TOURNAMENT_NOBODY if this launch,
 * over `size`, is not to be timed. */
int lca_session_next_trial(lca_session *session, const uint64_t size[3], uint64_t *ticket);

#endif
