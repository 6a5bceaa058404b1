/* Finding what one line of a dump states, whatever prefix or prose is around it. */
#ifndef LCA_FORMATS_DEVICE_SCAN_H
#define LCA_FORMATS_DEVICE_SCAN_H

#include "formats/device/listing.h"

/* It starts as {labels, listing, line, line}. */
typedef struct lca_scanner {
    const lca_labels *labels;
    lca_listing *listing;
    const char *line;
    const char *at;
    lca_fact_id previous; /* The fact of the statement that ended at `at`. */
} lca_scanner;

/* False at the end of the line. */
bool lca_scan(lca_scanner *scanner, lca_statement *statement);

#endif
