/* The settings that all of an app's calls share. */
#ifndef LCA_RUNTIME_SHARED_H
#define LCA_RUNTIME_SHARED_H

#include <stdatomic.h>

#include "runtime/hooks.h"

typedef struct lca_shared_state {
    /* Part of every cache's key, directly or through an id: moving on drops all that is cached. */
    atomic_uint epoch;
    /* Moving on makes each kernel be looked at again. What has not changed keeps its tuning. */
    atomic_uint revision;
    _Atomic(lca_code_reader *) reader;
    _Atomic(const lca_tuning_store *) store;
} lca_shared_state;

extern lca_shared_state lca_shared;

#endif
