/* The file of saved tunings, as a JSON list of entries, oldest first. */
#ifndef LCA_FORMATS_TUNINGS_FORMAT_H
#define LCA_FORMATS_TUNINGS_FORMAT_H

#include <jansson.h>

#include "base/text.h"
#include "runtime/hooks.h"

enum { LCA_LARGEST_TUNINGS = 16 << 20, LCA_MOST_TUNINGS = 10000 };

/* Every entry is checked. Blank text is an empty list. *entries is NULL after a failure. */
lca_status lca_tunings_read(const void *bytes, size_t length, const char *source_name,
                            json_t **entries);
lca_status lca_tunings_write(const json_t *entries, lca_text *text);

/* An entry with only what it holds for. NULL if memory runs out. */
json_t *lca_tunings_key(const lca_tuning_key *key, uint64_t code_digest);

bool lca_tunings_get(const json_t *entries, const json_t *key, lca_tuning *tuning);

/* Replaces any entry with that key. Past the limit, the oldest entry goes. */
lca_status lca_tunings_put(json_t *entries, json_t *key, const lca_tuning *tuning);

#endif
