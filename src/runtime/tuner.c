#include "runtime/tuner.h"

#include <string.h>

#include "base/os.h"
#include "runtime/confirm.h"
#include "runtime/race.h"
#include "runtime/saved.h"
#include "runtime/stopwatch.h"
#include "runtime/table.h"

enum {
    MOST_TRIALS = LCA_RACE_RUNNERS * LCA_RACE_LAPS / 2, /* The largest batch. */
    PATIENCE = 64 /* Calls after which a trial with no lca_tune_end() is given up. */
};

_Static_assert((int)LCA_MOST_TUNED == (int)LCA_RACE_RUNNERS, "each candidate runs");

/* A launch whose time is not known yet. */
typedef struct trial {
    uint64_t ticket;
    float scale; /* From its size to the session's. */
    uint16_t runner;
    uint16_t calls_waited;
} trial;

typedef struct session {
    uint64_t size[3]; /* Of the group's first launch. The candidates are chosen for it. */
    lca_candidate candidates[LCA_MOST_TUNED];
    lca_race race;
    bool warm;
    size_t trial_count;
    trial trials[MOST_TRIALS]; /* Oldest first. */
} session;

/* Only `winners` is read without the lock. */
LCA_TABLE(winners, lca_group, lca_candidate, 8192);
LCA_TABLE(sessions, lca_group, session, 1024);
static lca_mutex tuning = LCA_MUTEX_INIT;

/* ---- One session, under the lock ---- */

static void collect_timings(session *state)
{
    size_t kept = 0;
    bool gpu_is_behind = false; /* Then later trials are hardly worth asking about. */
    for (size_t i = 0; i < state->trial_count; i++) {
        trial *launch = &state->trials[i];
        float microseconds = 0;
        lca_reading reading =
            gpu_is_behind ? LCA_NOT_FINISHED : lca_stopwatch_read(launch->ticket, &microseconds);
        gpu_is_behind = reading == LCA_NOT_FINISHED;
        if (reading == LCA_NOT_STOPPED && ++launch->calls_waited > PATIENCE) {
            lca_stopwatch_give_up(launch->ticket);
            reading = LCA_LOST;
        }
        if (reading == LCA_TIMED)
            lca_race_finish(&state->race, launch->runner, microseconds * launch->scale);
        else if (reading == LCA_LOST)
            lca_race_cancel(&state->race, launch->runner);
        else
            state->trials[kept++] = *launch;
    }
    state->trial_count = kept;
}

static float scale_between(const uint64_t from[3], const uint64_t to[3])
{
    float scale = 1;
    for (int axis = 0; axis < 3; axis++)
        scale *= (float)to[axis] / (float)from[axis];
    return scale;
}

/* Gives the next candidate a stopwatch, or else the best so far none. */
static void choose_launch(const lca_call *call, session *state, lca_result *result)
{
    /* The first launch also pays for loading the kernel and its data. */
    bool timed = state->warm && state->trial_count < MOST_TRIALS;
    state->warm = true;
    int runner = timed ? lca_race_next(&state->race) : LCA_RACE_NOBODY;
    if (runner != LCA_RACE_NOBODY)
        result->trial = lca_stopwatch_take(call->context.id);
    if (!result->trial)
        return;
    result->candidate = state->candidates[runner];
    lca_race_start(&state->race, runner);
    float scale = scale_between(call->prepared->inputs.problem.size, state->size);
    state->trials[state->trial_count++] = (trial){result->trial, scale, (uint16_t)runner, 0};
}

/* True if this call is the one that settles it. */
static bool advance(const lca_call *call, const lca_group *group, session *state,
                    lca_result *result)
{
    bool can_time = lca_stopwatch_works_in(call->stream);
    collect_timings(state);
    result->candidate = state->candidates[lca_race_leader(&state->race)];
    bool over = lca_race_is_over(&state->race);
    if (over) {
        while (state->trial_count)
            lca_stopwatch_give_up(state->trials[--state->trial_count].ticket);
        lca_table_put(&winners, group, &result->candidate);
    } else if (can_time) {
        choose_launch(call, state, result);
    }
    result->basis = over ? LCA_FROM_TUNING : LCA_FROM_TRIAL;
    lca_table_put(&sessions, group, state);
    return over;
}

/* ---- One call ---- */

/* With no lock held, since planning may read code and a file. A saved winner runs alone. */
static lca_status open_session(lca_call *call, const lca_group *group, session *state)
{
    memset(state, 0, sizeof *state);
    memcpy(state->size, call->prepared->inputs.problem.size, sizeof state->size);
    size_t count = 1;
    lca_status status = lca_call_complete(call);
    if (status == LCA_OK && !lca_saved_find(call, group, &state->candidates[0]))
        status = lca_confirmed_candidates(call, LCA_MOST_TUNED, state->candidates, &count);
    state->race.count = (int)count;
    return status;
}

static lca_status save_winner(lca_call *call, const lca_group *group, const session *state)
{
    int winner = lca_race_leader(&state->race);
    lca_status status = lca_call_complete(call);
    if (status == LCA_OK && call->prepared->id == group->prepared_id)
        lca_saved_add(call, group, state->size, &state->candidates[winner],
                      lca_race_time(&state->race, winner));
    return status;
}

static lca_status take_turn(lca_call *call, const lca_group *group, lca_result *result)
{
    session state;
    lca_lock(&tuning);
    if (!lca_table_get(&sessions, group, &state)) {
        lca_unlock(&tuning);
        session fresh;
        lca_status status = open_session(call, group, &fresh);
        if (status != LCA_OK)
            return status;
        lca_lock(&tuning);
        if (!lca_table_get(&sessions, group, &state))
            state = fresh;
    }
    /* Another thread may have settled it since this one looked. */
    bool settles =
        !lca_table_get(&winners, group, &result->candidate) && advance(call, group, &state, result);
    lca_unlock(&tuning);
    return settles && state.race.count > 1 ? save_winner(call, group, &state) : LCA_OK;
}

static lca_status find_group(lca_call *call, lca_group *group)
{
    const lca_problem *problem = &call->prepared->inputs.problem;
    lca_result advised = {0};
    lca_status status = problem->smem_callback ? lca_advised_answer(call, &advised) : LCA_OK;
    group->prepared_id = call->prepared->id;
    group->dynamic_smem = problem->dynamic_smem;
    group->callback_smem = advised.candidate.dynamic_smem;
    lca_group_size(group, problem->dims, problem->size);
    return status;
}

lca_status lca_tuned_answer(lca_call *call, lca_result *result)
{
    const uint64_t *size = call->prepared->inputs.problem.size;
    if (!size[0] || !size[1] || !size[2])
        return lca_advised_answer(call, result);
    lca_group group;
    lca_status status = find_group(call, &group);
    result->basis = LCA_FROM_TUNING;
    if (status == LCA_OK && !lca_table_get(&winners, &group, &result->candidate))
        status = take_turn(call, &group, result);
    if (status != LCA_OK)
        return status;
    /* At the edge of a limit, a candidate may not suit every size of its group. */
    bool fits = lca_call_fits(call, result);
    lca_basis basis = result->basis;
    status = fits ? lca_call_allow(call, &result->candidate) : lca_advised_answer(call, result);
    result->basis = basis;
    if (!result->trial)
        return status;
    /* A timing that cannot start is lost, and that is no reason to stop the launch. */
    if (!fits || status != LCA_OK || lca_stopwatch_start(result->trial, call->stream) != 0) {
        lca_stopwatch_give_up(result->trial);
        result->trial = 0;
    }
    return status;
}
