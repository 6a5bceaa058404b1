/* Tuning on the app's own launches: which candidate each call gets, and when that is settled. */
#ifndef LCA_RUNTIME_TUNER_H
#define LCA_RUNTIME_TUNER_H

#include "runtime/call.h"

/* The next candidate or the winner, with the kernel opted in to it. If result->trial is not 0, it
 * is the ticket of a stopwatch that has been started. */
lca_status lca_tuned_answer(lca_call *call, lca_result *result);

#endif
