/* Deciding which of a few candidates is fastest from as few timings as will do. Pure arithmetic.
 *
 * It has three rounds, after each of which at most half go on. A round's timings are asked for at
 * once, and may come back late and in any order. */
#ifndef LCA_RUNTIME_RACE_H
#define LCA_RUNTIME_RACE_H

#include <stdbool.h>
#include <stdint.h>

enum { LCA_RACE_RUNNERS = 8, LCA_RACE_LAPS = 6, LCA_RACE_LARGEST_BATCH = 16, LCA_RACE_NOBODY = -1 };

typedef struct lca_runner {
    float microseconds[LCA_RACE_LAPS]; /* In rising order. */
    uint8_t timed;
    uint8_t started; /* Those timed, and those whose timing is still to come. */
    bool out;
} lca_runner;

/* Starts as zeros but for count. Runner 0 is the favourite, and wins a tie. */
typedef struct lca_race {
    lca_runner runners[LCA_RACE_RUNNERS];
    int count;
    int round;
} lca_race;

/* Who should be timed next, or LCA_RACE_NOBODY until more timings have come back. */
int lca_race_next(const lca_race *race);

/* Each start is followed by a finish or, if its timing was lost, by a cancel. */
void lca_race_start(lca_race *race, int runner);
void lca_race_finish(lca_race *race, int runner, float microseconds);
void lca_race_cancel(lca_race *race, int runner);

bool lca_race_is_over(const lca_race *race);

/* The fastest so far. */
int lca_race_leader(const lca_race *race);

/* Its time as judged so far; infinite with no timing. */
float lca_race_time(const lca_race *race, int runner);

#endif
