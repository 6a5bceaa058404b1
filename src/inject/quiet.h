/* Bringing the rest of the program to rest for a trial, and knowing when that cannot be done. */
#ifndef LCA_INJECT_QUIET_H
#define LCA_INJECT_QUIET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* What the program has done so far. */
extern struct lca_doings {
    atomic_int captures;        /* Under way. */
    atomic_bool registers_host; /* It has pinned memory of its own, which may be shared. */
    atomic_bool shares;         /* It shares GPU memory with another process or with graphics. */
} lca_doings;

void lca_context_began(void *context);
void lca_context_ends(void *context);

/* Around each of the program's calls into the driver. The first waits for a trial to end. */
void lca_driver_call_begins(void);
void lca_driver_call_ends(void);

/* From inside such a call: holds other threads back from the driver, and waits until they have left
 * it and all GPUs are idle. False if that has not happened by the deadline, since work may be
 * waiting for this very launch. lca_quiet_end() must follow a success. */
bool lca_quiet_begin(uint64_t deadline);
void lca_quiet_end(void);

/* Both are called within cuInit(). */
void lca_driver_starts(void);
void lca_driver_has_started(void);

/* Whether anything but this thread might write to memory that the host can reach. */
bool lca_host_has_company(void);

/* Threads that are started between these are ours or CUPTI's: they take no signal of the program's,
 * and are no company. */
void lca_own_threads_begin(void);
void lca_own_threads_end(void);

#endif
