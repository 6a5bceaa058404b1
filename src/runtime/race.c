#include "runtime/race.h"

#include <math.h>

/* How far one time may lie above another and still be chance. */
typedef struct margin {
    float fraction;
    float microseconds; /* A pair of events is good to about a microsecond. */
} margin;

/* By the number of timings. A single one may have caught a cold cache or an interruption, so only a
 * hopeless and costly candidate is denied a second. */
static const margin doubt[LCA_RACE_LAPS + 1] = {{0, 0},        {2, 500},      {0.15F, 1.5F},
                                                {0.10F, 1},    {0.05F, 0.5F}, {0.05F, 0.5F},
                                                {0.03F, 0.3F}, {0.03F, 0.3F}, {0.03F, 0.3F}};

/* What it takes to overrule the model's order: this share of the timings' scatter, up to a bound.
 * On an H100 a wider tie kept the favourite too often, and lost more than the noise does. */
static const float tie_share = 0.125F;
static const float largest_tie_microseconds = 0.15F;

static bool is_behind(float time, float best, margin allowed)
{
    return time > best * (1 + allowed.fraction) + allowed.microseconds;
}

float lca_race_time(const lca_race *race, int runner)
{
    const lca_runner *laps = &race->runners[runner];
    if (!laps->timed)
        return INFINITY;
    /* Most noise adds time, so only the faster half counts. Their mean is finer than one tick. */
    int counted = laps->timed > 1 ? laps->timed / 2 : 1;
    float sum = 0;
    for (int lap = 0; lap < counted; lap++)
        sum += laps->microseconds[lap];
    return sum / (float)counted;
}

static float best_time(const lca_race *race)
{
    float best = INFINITY;
    for (int i = 0; i < race->count; i++)
        if (!race->runners[i].out && lca_race_time(race, i) < best)
            best = lca_race_time(race, i);
    return best;
}

static int fewest_timed(const lca_race *race)
{
    int fewest = LCA_RACE_LAPS;
    for (int i = 0; i < race->count; i++)
        if (!race->runners[i].out && race->runners[i].timed < fewest)
            fewest = race->runners[i].timed;
    return fewest;
}

int lca_race_next(const lca_race *race)
{
    /* Few batches, since an app with a long queue gets each one's timings much later. */
    int timed = fewest_timed(race);
    int batch_end = timed < 2 ? 2 : timed < 4 ? 4 : LCA_RACE_LAPS;
    /* Each lap starts elsewhere, so that no rhythm of the app's falls on one runner every time. */
    for (int lap = timed; lap < batch_end; lap++)
        for (int place = 0; place < race->count; place++) {
            int i = (place + 3 * lap) % race->count;
            if (!race->runners[i].out && race->runners[i].started <= lap)
                return i;
        }
    return LCA_RACE_NOBODY;
}

void lca_race_start(lca_race *race, int runner)
{
    race->runners[runner].started++;
}

void lca_race_cancel(lca_race *race, int runner)
{
    race->runners[runner].started--;
}

void lca_race_finish(lca_race *race, int runner, float microseconds)
{
    lca_runner *laps = &race->runners[runner];
    int at = laps->timed++;
    for (; at > 0 && laps->microseconds[at - 1] > microseconds; at--)
        laps->microseconds[at] = laps->microseconds[at - 1];
    laps->microseconds[at] = microseconds;

    /* Only whole laps are compared, since a GPU that was idle speeds up from one to the next. */
    int timed = fewest_timed(race);
    float best = best_time(race);
    for (int i = 0; timed && i < race->count; i++)
        if (is_behind(lca_race_time(race, i), best, doubt[timed]))
            race->runners[i].out = true;
}

bool lca_race_is_over(const lca_race *race)
{
    int running = 0;
    for (int i = 0; i < race->count; i++)
        running += !race->runners[i].out;
    return running == 1 || fewest_timed(race) == LCA_RACE_LAPS;
}

/* From a runner's least timing to its middle one, averaged over those that are still in. */
static float scatter(const lca_race *race)
{
    float sum = 0;
    float count = 0;
    for (const lca_runner *laps = race->runners; laps < race->runners + race->count; laps++)
        if (!laps->out) {
            sum += laps->microseconds[laps->timed / 2] - laps->microseconds[0];
            count++;
        }
    return sum / count;
}

int lca_race_leader(const lca_race *race)
{
    float best = best_time(race);
    margin tie = {0, tie_share * scatter(race)};
    if (tie.microseconds > largest_tie_microseconds)
        tie.microseconds = largest_tie_microseconds;
    int leader = 0;
    while (race->runners[leader].out || is_behind(lca_race_time(race, leader), best, tie))
        leader++;
    return leader;
}
