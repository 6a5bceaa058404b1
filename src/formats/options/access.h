/* An access to an array as a textbook writes it: "a[2*i + 1]" or "double m[y*1000 + x]". */
#ifndef LCA_FORMATS_OPTIONS_ACCESS_H
#define LCA_FORMATS_OPTIONS_ACCESS_H

#include "model/sectors.h"

enum { LCA_ACCESS_BYTES = 120 }; /* With its terminator. */

typedef struct lca_typed_access {
    uint32_t width;
    int64_t address[LCA_WARP]; /* Of each lane of the first block's first warp. */
    bool needs_block;          /* It would lie otherwise under some other block of whole warps. */
} lca_typed_access;

/* The index is C's integer arithmetic on a thread's indices, and may stand alone. Elements are
 * floats unless a type comes first. */
lca_status lca_access_read(const char *text, const uint32_t block[3], lca_typed_access *access);

#endif
