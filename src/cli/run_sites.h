/* Turning the stack of a launch into a place in the program's source. */
#ifndef LCA_CLI_RUN_SITES_H
#define LCA_CLI_RUN_SITES_H

#include "base/text.h"
#include "inject/record.h"

/* The files that have been opened. Starts as {0}. */
typedef struct site_finder {
    struct site_file *files;
    size_t count;
    size_t capacity;
} site_finder;

/* Appends "app.cu:38"; with no debugging information "main+0x1a4"; with no symbols the file's name.
 * It appends nothing for a row with no stack. */
void site_write(site_finder *finder, const lca_record *record, const lca_recorded_row *row,
                lca_text *out);
void site_finder_free(site_finder *finder);

#endif
