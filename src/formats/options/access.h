/* An access to an array as a textbook writes it: "a[2*i + 1]" or "double m[y*1000 + x]". */
#ifndef LCA_FORMATS_OPTIONS_ACCESS_H
#define LCA_FORMATS_OPTIONS_ACCESS_H

#include "model/sectors.h"

enum { LCA_ACCESS_BYTES = 120 }; /* With its terminator. */

/* The index is a sum of multiples of x, y and z, and may stand alone. Elements are floats unless a
 * type comes first. */
lca_status lca_access_read(const char *text, lca_pattern *pattern);

#endif
