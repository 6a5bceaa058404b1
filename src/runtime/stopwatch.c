#include "runtime/stopwatch.h"

#include <stdlib.h>

#include "base/os.h"

/* Once the pool is full, a context may take its share from others, which abandons their events. */
enum { POOL_SIZE = 2048, CONTEXT_SHARE = 64 };

enum { START, STOP };

typedef struct stopwatch {
    void *events[2];
    void *stream;
    uint64_t context_id;
    uint64_t ticket; /* They only grow. The remainder by POOL_SIZE is the place in the pool. */
    bool busy;
    bool stopped;
} stopwatch;

static stopwatch pool[POOL_SIZE];
static size_t pool_used;
static uint64_t tickets_given;
static const stopwatch *last_stopped = pool;
static lca_mutex pool_lock = LCA_MUTEX_INIT;

bool lca_stopwatch_works_in(void *stream)
{
    int capture = 0;
    return lca_cu.StreamIsCapturing(stream, &capture) == 0 && capture == 0;
}

static stopwatch *choose(uint64_t context_id)
{
    stopwatch *foreign = NULL;
    size_t owned = 0;
    for (stopwatch *watch = pool; watch < pool + pool_used; watch++) {
        if (watch->context_id == context_id && !watch->busy)
            return watch;
        if (watch->context_id == context_id)
            owned++;
        else if (!foreign || watch->ticket < foreign->ticket)
            foreign = watch;
    }
    if (pool_used < POOL_SIZE)
        return &pool[pool_used++];
    return owned < CONTEXT_SHARE ? foreign : NULL;
}

static bool equip(stopwatch *watch, uint64_t context_id)
{
    if (watch->context_id != context_id)
        *watch = (stopwatch){.context_id = context_id};
    for (int i = START; i <= STOP; i++)
        if (!watch->events[i] && lca_cu.EventCreate(&watch->events[i], 0) != 0) {
            watch->events[i] = NULL;
            return false;
        }
    return true;
}

uint64_t lca_stopwatch_take(uint64_t context_id)
{
    uint64_t ticket = 0;
    lca_lock(&pool_lock);
    stopwatch *watch = choose(context_id);
    if (watch && equip(watch, context_id)) {
        ticket = ++tickets_given * POOL_SIZE + (uint64_t)(watch - pool);
        watch->ticket = ticket;
        watch->busy = true;
        watch->stopped = false;
    }
    lca_unlock(&pool_lock);
    return ticket;
}

/* Locks the pool. NULL if the ticket is spent. */
static stopwatch *lock_ticket(uint64_t ticket)
{
    lca_lock(&pool_lock);
    stopwatch *watch = &pool[ticket % POOL_SIZE];
    return watch->busy && watch->ticket == ticket ? watch : NULL;
}

/* In any other mode, asking about an event can ruin a capture that is under way elsewhere. */
static int ask_events(const stopwatch *watch, float *milliseconds)
{
    int mode = LCA_CU_CAPTURE_RELAXED;
    lca_cu.ThreadExchangeStreamCaptureMode(&mode);
    int error = lca_cu.EventQuery(watch->events[STOP]); /* To compute-sanitizer, no error. */
    if (!error)
        error = lca_cu.EventElapsedTime(milliseconds, watch->events[START], watch->events[STOP]);
    lca_cu.ThreadExchangeStreamCaptureMode(&mode);
    return error;
}

/* An idle GPU passes the first event at once, and the timing would then include the host's call to
 * launch, which varies by more than short kernels differ. A host function stops the stream for some
 * 50 us, by when the launch and the second event are queued too. free(NULL) does nothing, and is
 * still there if this library has been unloaded. Without it, timings are only rougher. */
static void hold_back(void *stream)
{
    lca_cu.LaunchHostFunc(stream, free, NULL);
}

/* Then the stream needs no holding back. Holds would add up, and a loop of short launches would end
 * before its first timings did. */
static bool waits_behind_another(const stopwatch *watch, const void *stream)
{
    const stopwatch *last = last_stopped;
    return last->busy && last->stopped && last->context_id == watch->context_id &&
           last->stream == stream && ask_events(last, &(float){0}) == LCA_CU_NOT_READY;
}

static int record(uint64_t ticket, int which, void *stream)
{
    stopwatch *watch = lock_ticket(ticket);
    void *event = watch && !watch->stopped ? watch->events[which] : NULL;
    bool holds = event && which == START && !waits_behind_another(watch, stream);
    lca_unlock(&pool_lock);
    if (!event)
        return 0;
    /* With no lock held, since it blocks while the stream's queue is full. */
    if (holds)
        hold_back(stream);
    int error = lca_cu.EventRecord(event, stream);
    watch = lock_ticket(ticket);
    if (watch) {
        watch->busy = !error;
        watch->stopped = which == STOP;
        watch->stream = stream;
        last_stopped = watch->stopped ? watch : last_stopped;
    }
    lca_unlock(&pool_lock);
    return error;
}

int lca_stopwatch_start(uint64_t ticket, void *stream)
{
    return record(ticket, START, stream);
}

int lca_stopwatch_stop(uint64_t ticket, void *stream)
{
    return record(ticket, STOP, stream);
}

static lca_reading read_events(stopwatch *watch, float *microseconds)
{
    float milliseconds = 0;
    int error = ask_events(watch, &milliseconds);
    if (error == LCA_CU_NOT_READY)
        return LCA_NOT_FINISHED;
    watch->busy = false;
    *microseconds = 1000 * milliseconds;
    return !error && milliseconds >= 0 ? LCA_TIMED : LCA_LOST;
}

lca_reading lca_stopwatch_read(uint64_t ticket, float *microseconds)
{
    stopwatch *watch = lock_ticket(ticket);
    lca_reading reading = !watch            ? LCA_LOST
                          : !watch->stopped ? LCA_NOT_STOPPED
                                            : read_events(watch, microseconds);
    lca_unlock(&pool_lock);
    return reading;
}

void lca_stopwatch_give_up(uint64_t ticket)
{
    stopwatch *watch = lock_ticket(ticket);
    if (watch)
        watch->busy = false;
    lca_unlock(&pool_lock);
}
