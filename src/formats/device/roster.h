/* A paste may speak of one GPU many times: a log repeats itself, and a bug report has the output of
 * several tools. The roster joins such sections before they become devices. */
#ifndef LCA_FORMATS_DEVICE_ROSTER_H
#define LCA_FORMATS_DEVICE_ROSTER_H

#include "formats/device/section.h"

/* It starts as zeros. Release `sections` with free(). */
typedef struct lca_roster {
    lca_dump_section *sections;
    size_t count;
    size_t capacity;
} lca_roster;

lca_status lca_roster_add(lca_roster *roster, const lca_dump_section *section, lca_dump *dump);

/* Adds its GPUs to the dump's list, with a GPU's MIG slices in its place, and empties it. */
lca_status lca_roster_close(lca_roster *roster, lca_dump *dump);

#endif
