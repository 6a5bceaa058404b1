#include "runtime/session.h"

#include "runtime/stopwatch.h"
#include "runtime/table.h"

enum {
    MOST_SESSIONS = 1024,
    /* A session with no call during this many of a waiting group's gives up its place. Counting so
     * tells a size that came once from one of very many kernels that take turns. */
    LONGEST_WAIT = 32,
    PATIENCE = 64,    /* Calls after which a trial with no lca_tune_end() is given up. */
    MOST_VISITED = 32 /* Other sessions that one call may look into for a stopwatch. */
};

_Static_assert((int)LCA_MOST_TUNED == (int)LCA_TOURNAMENT_RUNNERS, "each candidate runs");

typedef struct waiter {
    uint64_t since; /* As `calls` counts. */
    uint64_t calls;
} waiter;

static lca_session sessions[MOST_SESSIONS];
static uint64_t digests[MOST_SESSIONS]; /* Of each one's group, or 0 for a free place. */
static size_t places_used, open_count;
static uint64_t calls;
LCA_TABLE(waiters, lca_group, waiter, 32768);

/* ---- Places ---- */

static uint64_t digest_of(const lca_group *group)
{
    return lca_digest(0, group, sizeof *group) | 1;
}

lca_session *lca_session_find(const lca_group *group)
{
    uint64_t digest = digest_of(group);
    calls++;
    for (size_t i = 0; i < places_used; i++)
        if (digests[i] == digest && memcmp(&sessions[i].group, group, sizeof *group) == 0) {
            sessions[i].last_call = calls;
            return &sessions[i];
        }
    return NULL;
}

static void close_one_idle_since(uint64_t since)
{
    lca_session *idlest = sessions;
    for (lca_session *session = sessions; session < sessions + MOST_SESSIONS; session++)
        if (session->last_call < idlest->last_call)
            idlest = session;
    if (idlest->last_call < since)
        lca_session_close(idlest);
}

bool lca_session_keeps_waiting(const lca_group *group)
{
    waiter wait;
    if (open_count < MOST_SESSIONS || !lca_table_get(&waiters, group, &wait))
        return false;
    if (++wait.calls == LONGEST_WAIT) {
        close_one_idle_since(wait.since);
        wait = (waiter){calls, 0};
    }
    lca_table_put(&waiters, group, &wait);
    return open_count == MOST_SESSIONS;
}

lca_session *lca_session_open(const lca_session *planned)
{
    if (open_count == MOST_SESSIONS) {
        lca_table_put(&waiters, &planned->group, &(waiter){calls, 0});
        return NULL;
    }
    size_t place = 0;
    while (digests[place])
        place++;
    places_used += place == places_used;
    open_count++;
    digests[place] = digest_of(&planned->group);
    sessions[place] = *planned;
    sessions[place].last_call = calls;
    return &sessions[place];
}

void lca_session_close(lca_session *session)
{
    while (session->trial_count)
        lca_stopwatch_give_up(session->trials[--session->trial_count].ticket);
    digests[session - sessions] = 0;
    open_count--;
}

/* ---- Trials ---- */

void lca_session_collect(lca_session *session)
{
    size_t kept = 0;
    bool gpu_is_behind = false; /* Then later trials are hardly worth asking about. */
    for (size_t i = 0; i < session->trial_count; i++) {
        lca_trial *trial = &session->trials[i];
        float microseconds = 0;
        lca_reading reading =
            gpu_is_behind ? LCA_NOT_FINISHED : lca_stopwatch_read(trial->ticket, &microseconds);
        gpu_is_behind = reading == LCA_NOT_FINISHED;
        if (reading == LCA_NOT_STOPPED && ++trial->calls_waited > PATIENCE) {
            lca_stopwatch_give_up(trial->ticket);
            reading = LCA_LOST;
        }
        if (reading == LCA_TIMED)
            lca_tournament_finish(&session->tournament, trial->runner, microseconds * trial->scale);
        else if (reading == LCA_LOST)
            lca_tournament_cancel(&session->tournament, trial->runner);
        else
            session->trials[kept++] = *trial;
    }
    session->trial_count = kept;
}

/* When all are taken, other sessions' finished timings are collected to free one. */
static uint64_t take_stopwatch(uint64_t context_id)
{
    static size_t next;
    uint64_t ticket = lca_stopwatch_take(context_id);
    for (int visited = 0; !ticket && visited < MOST_VISITED; visited++) {
        lca_session *other = &sessions[next++ % places_used];
        size_t pending = other->trial_count;
        if (other->context_id == context_id)
            lca_session_collect(other);
        if (other->trial_count < pending)
            ticket = lca_stopwatch_take(context_id);
    }
    return ticket;
}

int lca_session_next_trial(lca_session *session, const uint64_t size[3], uint64_t *ticket)
{
    /* The first launch also pays for loading the kernel and its data. */
    bool timed = session->warm && session->trial_count < LCA_TOURNAMENT_LARGEST_BATCH;
    session->warm = true;
    int runner = timed ? lca_tournament_next(&session->tournament) : LCA_TOURNAMENT_NOBODY;
    *ticket = runner == LCA_TOURNAMENT_NOBODY ? 0 : take_stopwatch(session->context_id);
    if (!*ticket)
        return LCA_TOURNAMENT_NOBODY;
    float scale = 1;
    for (int axis = 0; axis < 3; axis++)
        scale *= (float)session->size[axis] / (float)size[axis];
    lca_tournament_start(&session->tournament, runner);
    session->trials[session->trial_count++] = (lca_trial){*ticket, scale, (uint16_t)runner, 0};
    return runner;
}
