#include "runtime/race.h"

#include <math.h>

/* How far one time may lie above another and still be chance. */
typedef struct margin {
    float fraction;
    float microseconds;
} margin;

/* There are few, since an app with a long queue gets each one's timings much later. On an H100,
 * twice as many timings find launches that are faster by less than a thousandth. */
static const struct round {
    int laps; /* Timings of each runner by its end. */
    int most_kept;
    margin doubt;
} rounds[] = {{2, 4, {0.08F, 0.5F}}, {4, 2, {0.03F, 0.3F}}, {LCA_RACE_LAPS, 1, {0.03F, 0.3F}}};

/* A single timing may have caught a cold cache or an interruption, so only a hopeless and costly
 * candidate is denied a second. */
static const margin hopeless = {2, 500};

/* Less than one tick of an event's clock is no reason to overrule the model's order. */
static const margin tie = {0, 0.02F};

static bool is_behind(float time, float best, margin allowed)
{
    return time > best * (1 + allowed.fraction) + allowed.microseconds;
}

float lca_race_time(const lca_race *race, int runner)
{
    const lca_runner *laps = &race->runners[runner];
    if (!laps->timed)
        return INFINITY;
    /* Most noise adds time, so the slower half does not count. Nor does the least of several: the
     * last launch in a queue has the bus to itself. */
    int first = laps->timed > 2;
    int last = first ? laps->timed / 2 : 0;
    float sum = 0;
    for (int lap = first; lap <= last; lap++)
        sum += laps->microseconds[lap];
    return sum / (float)(last - first + 1);
}

static float best_time(const lca_race *race)
{
    float best = INFINITY;
    for (int i = 0; i < race->count; i++)
        if (!race->runners[i].out && lca_race_time(race, i) < best)
            best = lca_race_time(race, i);
    return best;
}

static int running(const lca_race *race)
{
    int count = 0;
    for (int i = 0; i < race->count; i++)
        count += !race->runners[i].out;
    return count;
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
    /* Each lap starts elsewhere, so that no rhythm of the app's falls on one runner every time. */
    int laps = lca_race_is_over(race) ? 0 : rounds[race->round].laps;
    for (int lap = fewest_timed(race); lap < laps; lap++)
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

static void drop_those_behind(lca_race *race, margin allowed)
{
    float best = best_time(race);
    for (int i = 0; i < race->count; i++)
        race->runners[i].out |= is_behind(lca_race_time(race, i), best, allowed);
}

static void end_round(lca_race *race)
{
    const struct round *round = &rounds[race->round++];
    lca_race rest = *race;
    drop_those_behind(&rest, round->doubt);
    for (int i = 0; i < race->count; i++)
        race->runners[i].out = true;
    for (int kept = 0; kept < round->most_kept && running(&rest); kept++) {
        int leader = lca_race_leader(&rest);
        rest.runners[leader].out = true;
        race->runners[leader].out = false;
    }
}

void lca_race_finish(lca_race *race, int runner, float microseconds)
{
    lca_runner *laps = &race->runners[runner];
    int at = laps->timed++;
    for (; at > 0 && laps->microseconds[at - 1] > microseconds; at--)
        laps->microseconds[at] = laps->microseconds[at - 1];
    laps->microseconds[at] = microseconds;

    /* Only whole laps are compared, since a GPU that was idle speeds up from one to the next. */
    if (!race->round && fewest_timed(race))
        drop_those_behind(race, hopeless);
    if (!lca_race_is_over(race) && fewest_timed(race) == rounds[race->round].laps)
        end_round(race);
}

bool lca_race_is_over(const lca_race *race)
{
    return running(race) == 1;
}

int lca_race_leader(const lca_race *race)
{
    float best = best_time(race);
    int leader = 0;
    while (race->runners[leader].out || is_behind(lca_race_time(race, leader), best, tie))
        leader++;
    return leader;
}
