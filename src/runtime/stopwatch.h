/* Timing launches with pairs of CUDA events, without ever waiting for one.
 *
 * The events come from a pool of a fixed size and are never destroyed: one whose context has gone
 * is freed memory, and only a context that is current is known not to have gone. */
#ifndef LCA_RUNTIME_STOPWATCH_H
#define LCA_RUNTIME_STOPWATCH_H

#include "runtime/entry.h"

typedef enum lca_reading {
    LCA_NOT_STOPPED,
    LCA_NOT_FINISHED,
    LCA_TIMED, /* After this or the next the ticket is spent. */
    LCA_LOST
} lca_reading;

/* Whether events recorded in the stream would time anything: not while it is being captured. */
bool lca_stopwatch_works_in(void *stream);

/* A ticket for a stopwatch in the context that was entered, or 0 if none is to be had now. */
uint64_t lca_stopwatch_take(uint64_t context_id);

/* These return CUDA's error, after which the timing is lost. A spent ticket does nothing. */
int lca_stopwatch_start(uint64_t ticket, void *stream);
int lca_stopwatch_stop(uint64_t ticket, void *stream);

/* The stopwatch's context must be current. */
lca_reading lca_stopwatch_read(uint64_t ticket, float *microseconds);
void lca_stopwatch_give_up(uint64_t ticket);

#endif
