/* A file of tunings that many processes share. A save adds to its end, so what that costs does not
 * grow with the file. The caller lets one thread in at a time. */
#ifndef LCA_FORMATS_TUNINGS_FILE_H
#define LCA_FORMATS_TUNINGS_FILE_H

#include <sys/stat.h>

#include "formats/tunings/format.h"

/* Starts as zeros but for the path. */
typedef struct lca_tunings_file {
    const char *path;
    lca_tunings tunings;
    lca_text start;       /* The text that they came from, up to lca_tunings_end(). */
    struct stat identity; /* Of the file when it held that. */
} lca_tunings_file;

/* Takes in what has changed. A file that does not exist has no tunings, nor has one that fails. */
lca_status lca_tunings_refresh(lca_tunings_file *file);

/* Adds one entry to the file as it is now. After a failure the file holds what it held. */
lca_status lca_tunings_save(lca_tunings_file *file, json_t *entry);

/* Frees what was read. The next refresh starts afresh. */
void lca_tunings_forget(lca_tunings_file *file);

#endif
