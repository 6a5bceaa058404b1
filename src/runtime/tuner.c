#include "runtime/tuner.h"

#include <string.h>

#include "base/os.h"
#include "runtime/session.h"
#include "runtime/stopwatch.h"
#include "runtime/table.h"

/* It is read without the lock, and written with it. */
LCA_TABLE(winners, lca_group, lca_candidate, 65536);
static lca_mutex tuning = LCA_MUTEX_INIT;

/* What became of one call. */
typedef enum turn { UNPLANNED, WAITS, LAUNCHES, SETTLES } turn;

/* With no lock held, since planning may read code and a file. A saved winner runs alone. */
static lca_status plan_session(lca_call *call, const lca_group *group, lca_session *session)
{
    *session = (lca_session){.group = *group, .context_id = call->context.id};
    memcpy(session->size, call->prepared->inputs.problem.size, sizeof session->size);
    size_t count = 1;
    lca_status status = lca_call_complete(call);
    if (status == LCA_OK && !lca_saved_find(call, group, &session->candidates[0]))
        status = lca_confirmed_candidates(call, LCA_MOST_TUNED, session->candidates, &count);
    session->tournament.count = (int)count;
    return status;
}

/* Copies the session to *settled if this call is the one that settles it. */
static turn advance(const lca_call *call, lca_session *session, lca_session *settled,
                    lca_result *result)
{
    lca_session_collect(session);
    result->candidate = session->candidates[lca_tournament_leader(&session->tournament)];
    if (lca_tournament_is_over(&session->tournament)) {
        lca_table_put(&winners, &session->group, &result->candidate);
        *settled = *session;
        lca_session_close(session);
        return SETTLES;
    }
    result->basis = LCA_FROM_TRIAL;
    const uint64_t *size = call->prepared->inputs.problem.size;
    int runner = lca_stopwatch_works_in(call->stream)
                     ? lca_session_next_trial(session, size, &result->trial)
                     : LCA_TOURNAMENT_NOBODY;
    if (runner != LCA_TOURNAMENT_NOBODY)
        result->candidate = session->candidates[runner];
    return LAUNCHES;
}

/* Under the lock. If `is_planned`, *own is the session to open should the group have none. */
static turn take_turn(const lca_call *call, const lca_group *group, lca_session *own,
                      bool is_planned, lca_result *result)
{
    /* Another thread may have settled it since this one looked. */
    if (lca_table_get(&winners, group, &result->candidate))
        return LAUNCHES;
    lca_session *session = lca_session_find(group);
    if (!session && !is_planned)
        return lca_session_keeps_waiting(group) ? WAITS : UNPLANNED;
    if (!session && own->tournament.count == 1) {
        result->candidate = own->candidates[0];
        lca_table_put(&winners, group, &result->candidate);
        return LAUNCHES;
    }
    session = session ? session : lca_session_open(own);
    return session ? advance(call, session, own, result) : WAITS;
}

static lca_status save_winner(lca_call *call, const lca_session *session)
{
    int winner = lca_tournament_leader(&session->tournament);
    lca_status status = lca_call_complete(call);
    if (status == LCA_OK && call->prepared->id == session->group.prepared_id)
        lca_saved_add(call, &session->group, session->size, &session->candidates[winner],
                      lca_tournament_time(&session->tournament, winner));
    return status;
}

/* Sets *waits if there is no room to tune the group yet, and then no candidate. */
static lca_status tune(lca_call *call, const lca_group *group, lca_result *result, bool *waits)
{
    lca_session own;
    turn taken = UNPLANNED;
    for (bool is_planned = false; taken == UNPLANNED; is_planned = true) {
        lca_status status = is_planned ? plan_session(call, group, &own) : LCA_OK;
        if (status != LCA_OK)
            return status;
        lca_lock(&tuning);
        taken = take_turn(call, group, &own, is_planned, result);
        lca_unlock(&tuning);
    }
    *waits = taken == WAITS;
    return taken == SETTLES ? save_winner(call, &own) : LCA_OK;
}

/* At the edge of a limit or of the proof, a candidate may not suit every size of its group. */
static bool suits(lca_call *call, lca_result *result)
{
    lca_result advised = {0};
    return lca_call_fits(call, result) &&
           (result->safety == call->prepared->inputs.safety ||
            lca_advised_answer(call, &advised) != LCA_OK || advised.safety != LCA_SAFETY_PROVED);
}

lca_status lca_tuned_answer(lca_call *call, lca_result *result)
{
    const uint64_t *size = call->prepared->inputs.problem.size;
    if (!size[0] || !size[1] || !size[2])
        return lca_advised_answer(call, result);
    lca_group group = lca_group_of(call->prepared);
    bool waits = false;
    result->basis = LCA_FROM_TUNING;
    lca_status status = lca_table_get(&winners, &group, &result->candidate)
                            ? LCA_OK
                            : tune(call, &group, result, &waits);
    if (status != LCA_OK)
        return status;
    bool fits = !waits && suits(call, result);
    lca_basis basis = waits ? LCA_FROM_TRIAL : result->basis;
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
