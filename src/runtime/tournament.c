#include "runtime/tournament.h"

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
} rounds[] = {
    {2, 4, {0.08F, 0.5F}}, {4, 2, {0.03F, 0.3F}}, {LCA_TOURNAMENT_LAPS, 1, {0.03F, 0.3F}}};

/* A single timing may have caught a cold cache or an interruption, so only a hopeless and costly
 * candidate is denied a second. */
static const margin hopeless = {2, 500};

/* Less than one tick of an event's clock is no reason to overrule the model's order. */
static const margin tie = {0, 0.02F};

static bool is_behind(float time, float best, margin allowed)
{
    return time > best * (1 + allowed.fraction) + allowed.microseconds;
}

float lca_tournament_time(const lca_tournament *tournament, int runner)
{
    const lca_runner *laps = &tournament->runners[runner];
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

static float best_time(const lca_tournament *tournament)
{
    float best = INFINITY;
    for (int i = 0; i < tournament->count; i++)
        if (!tournament->runners[i].out && lca_tournament_time(tournament, i) < best)
            best = lca_tournament_time(tournament, i);
    return best;
}

static int running(const lca_tournament *tournament)
{
    int count = 0;
    for (int i = 0; i < tournament->count; i++)
        count += !tournament->runners[i].out;
    return count;
}

static int fewest_timed(const lca_tournament *tournament)
{
    int fewest = LCA_TOURNAMENT_LAPS;
    for (int i = 0; i < tournament->count; i++)
        if (!tournament->runners[i].out && tournament->runners[i].timed < fewest)
            fewest = tournament->runners[i].timed;
    return fewest;
}

int lca_tournament_next(const lca_tournament *tournament)
{
    /* Each lap starts elsewhere, so that no rhythm of the app's falls on one runner every time. */
    int laps = lca_tournament_is_over(tournament) ? 0 : rounds[tournament->round].laps;
    for (int lap = fewest_timed(tournament); lap < laps; lap++)
        for (int place = 0; place < tournament->count; place++) {
            int i = (place + 3 * lap) % tournament->count;
            if (!tournament->runners[i].out && tournament->runners[i].started <= lap)
                return i;
        }
    return LCA_TOURNAMENT_NOBODY;
}

void lca_tournament_start(lca_tournament *tournament, int runner)
{
    tournament->runners[runner].started++;
}

void lca_tournament_cancel(lca_tournament *tournament, int runner)
{
    tournament->runners[runner].started--;
}

static void drop_those_behind(lca_tournament *tournament, margin allowed)
{
    float best = best_time(tournament);
    for (int i = 0; i < tournament->count; i++)
        tournament->runners[i].out |= is_behind(lca_tournament_time(tournament, i), best, allowed);
}

static void end_round(lca_tournament *tournament)
{
    const struct round *round = &rounds[tournament->round++];
    lca_tournament rest = *tournament;
    drop_those_behind(&rest, round->doubt);
    for (int i = 0; i < tournament->count; i++)
        tournament->runners[i].out = true;
    for (int kept = 0; kept < round->most_kept && running(&rest); kept++) {
        int leader = lca_tournament_leader(&rest);
        rest.runners[leader].out = true;
        tournament->runners[leader].out = false;
    }
}

void lca_tournament_finish(lca_tournament *tournament, int runner, float microseconds)
{
    lca_runner *laps = &tournament->runners[runner];
    int at = laps->timed++;
    for (; at > 0 && laps->microseconds[at - 1] > microseconds; at--)
        laps->microseconds[at] = laps->microseconds[at - 1];
    laps->microseconds[at] = microseconds;

    /* Only whole laps are compared, since a GPU that was idle speeds up from one to the next. */
    if (!tournament->round && fewest_timed(tournament))
        drop_those_behind(tournament, hopeless);
    if (!lca_tournament_is_over(tournament) &&
        fewest_timed(tournament) == rounds[tournament->round].laps)
        end_round(tournament);
}

bool lca_tournament_is_over(const lca_tournament *tournament)
{
    return running(tournament) == 1;
}

int lca_tournament_leader(const lca_tournament *tournament)
{
    float best = best_time(tournament);
    int leader = 0;
    while (tournament->runners[leader].out ||
           is_behind(lca_tournament_time(tournament, leader), best, tie))
        leader++;
    return leader;
}
