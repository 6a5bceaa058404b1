/* Which launches share a tuning, and its way to and from the app's store, if it has one. */
#ifndef LCA_RUNTIME_SAVED_H
#define LCA_RUNTIME_SAVED_H

#include "runtime/call.h"

/* The launches of one prepared kernel that share a tuning. */
typedef struct lca_group {
    uint64_t prepared_id;
    uint64_t size[3];    /* The largest that it holds. */
    uint64_t divides[3]; /* Where a block must divide the size, lca_exact_units(). */
    uint64_t dynamic_smem;
    uint64_t callback_smem; /* The bytes of one set block, if a callback has a say in them. */
} lca_group;

lca_group lca_group_of(const lca_prepared *prepared);

/* False if nothing is saved, or if what is saved breaks a rule or cannot run today.
 * This and the next take a complete call. */
bool lca_saved_find(const lca_call *call, const lca_group *group, lca_candidate *candidate);

/* `size` is what the candidates were chosen for. */
void lca_saved_add(const lca_call *call, const lca_group *group, const uint64_t size[3],
                   const lca_candidate *candidate, float microseconds);

#endif
