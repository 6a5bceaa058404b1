/* What is known of the code of an app's kernels: handed over by the app, or read from its file. */
#ifndef LCA_RUNTIME_KNOWN_CODE_H
#define LCA_RUNTIME_KNOWN_CODE_H

#include "runtime/loaded.h"

typedef struct lca_known_code {
    uint64_t digest;     /* Of the rest. 0 if nothing is known, and `code` is then undefined. */
    uint64_t ptx_digest; /* Of the kernel's body, if the app handed over its PTX. */
    bool only_traits;    /* They were set by hand, and no code was read. */
    lca_code code;
} lca_known_code;

/* `unloads` is from lca_whereabouts_of(). Fails only for lack of memory. */
lca_status lca_known_code_of(const lca_loaded *loaded, const lca_kernel_origin *origin,
                             uint64_t unloads, lca_known_code *known);

/* Each replaces what the app handed over before. `traits` may be of any release. */
lca_status lca_keep_traits(const lca_loaded *loaded, const lca_traits *traits);
lca_status lca_keep_ptx(const lca_loaded *loaded, const char *name, const void *ptx, size_t length);
void lca_forget_code(const void *handle);

#endif
