/* Numbers as people type them, read the same in every locale. `option` names them in errors. */
#ifndef LCA_FORMATS_OPTIONS_NUMBER_H
#define LCA_FORMATS_OPTIONS_NUMBER_H

#include <lcadvise/lcadvise.h>

typedef enum lca_unit { LCA_UNIT_NONE, LCA_UNIT_BYTES, LCA_UNIT_PERCENT } lca_unit;

typedef struct lca_range {
    uint64_t least;
    uint64_t most;
    lca_unit unit; /* Which may follow the number: 4KiB, 50%. */
} lca_range;

/* A whole number: 4096, 4,096, 4_096, 4K, 1.5M, 1e6, 1<<20, 2^20 or 0x1000. K is 1024. */
lca_status lca_number_read(const char *option, const char *text, lca_range range, uint64_t *number);

/* One to three such numbers, not in hexadecimal: 1920x1080, 4Kx4K, 32,8 or dim3(32, 8).
 * Sides that are left out become 1. */
lca_status lca_sides_read(const char *option, const char *text, lca_range range, uint64_t sides[3],
                          unsigned *count);

#endif
