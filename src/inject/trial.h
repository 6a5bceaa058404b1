/* A trial: replaying a launch and its alternatives on the program's own data, just before the
 * program's launch goes ahead as it was asked for. */
#ifndef LCA_INJECT_TRIAL_H
#define LCA_INJECT_TRIAL_H

#include "inject/kernels.h"

/* Holds one if it is safe, due and within the time allowed, and notes in the row what came of it.
 * `count` is the row's, with this launch. */
void lca_trial_consider(lca_record *record, lca_recorded_row *row, uint64_t count,
                        const lca_sighting *seen);

#endif
