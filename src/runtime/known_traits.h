/* The traits of an app's kernels: set by hand, or read from their code. */
#ifndef LCA_RUNTIME_KNOWN_TRAITS_H
#define LCA_RUNTIME_KNOWN_TRAITS_H

#include "runtime/loaded.h"

typedef struct lca_known_traits {
    uint64_t digest; /* 0 if nothing is known, and traits is then undefined. */
    lca_traits traits;
} lca_known_traits;

/* `unloads` is from lca_whereabouts_of(). Fails only for lack of memory. */
lca_status lca_traits_of(const lca_loaded *loaded, const lca_kernel_origin *origin,
                         uint64_t unloads, lca_known_traits *known);

/* Copies and checks `traits`, which may be of any release. */
lca_status lca_traits_keep(const lca_loaded *loaded, const lca_traits *traits);
void lca_traits_forget(const void *handle);

#endif
