/* Deciding which of a few candidates is fastest from as few timings as will do. Pure arithmetic.
 *
 * It has three rounds, after each of which at most half go on. A round's timings are asked for at
 * once, and may come back late and in any order. */
#ifndef LCA_RUNTIME_TOURNAMENT_H
#define LCA_RUNTIME_TOURNAMENT_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LCA_TOURNAMENT_RUNNERS = 8,
    LCA_TOURNAMENT_LAPS = 6,
    LCA_TOURNAMENT_LARGEST_BATCH = 16,
    LCA_TOURNAMENT_NOBODY = -1
};

typedef struct lca_runner {
    float microseconds[LCA_TOURNAMENT_LAPS]; /* In rising order. */
    uint8_t timed;
    uint8_t started; /* Those timed, and those whose timing is still to come. */
    bool out;
} lca_runner;

/* Starts as zeros but for count. Runner 0 is the favourite, and wins a tie. */
typedef struct lca_tournament {
    lca_runner runners[LCA_TOURNAMENT_RUNNERS];
    int count;
    int round;
} lca_tournament;

/* Who should be timed next, or LCA_TOURNAMENT_NOBODY until more timings have come back. */
int lca_tournament_next(const lca_tournament *tournament);

/* Each start is followed by a finish or, if its timing was lost, by a cancel. */
void lca_tournament_start(lca_tournament *tournament, int runner);
void lca_tournament_finish(lca_tournament *tournament, int runner, float microseconds);
void lca_tournament_cancel(lca_tournament *tournament, int runner);

bool lca_tournament_is_over(const lca_tournament *tournament);

/* The fastest so far. */
int lca_tournament_leader(const lca_tournament *tournament);

/* Its time as judged so far; infinite with no timing. */
float lca_tournament_time(const lca_tournament *tournament, int runner);

#endif
