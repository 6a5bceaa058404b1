/* A file of tunings that many processes share. */
#ifndef LCA_FORMATS_TUNINGS_FILE_H
#define LCA_FORMATS_TUNINGS_FILE_H

#include "formats/tunings/format.h"

/* A file that does not exist is an empty list. Readers need no lock. */
lca_status lca_tunings_load(const char *path, json_t **entries);

/* Merges one tuning into the file as it is now. After a failure the file is as it was. */
lca_status lca_tunings_save(const char *path, json_t *key, const lca_tuning *tuning);

#endif
