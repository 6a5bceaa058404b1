/* Saved tunings as text: a JSON list of entries, oldest first, of which a key's last one counts. */
#ifndef LCA_FORMATS_TUNINGS_FORMAT_H
#define LCA_FORMATS_TUNINGS_FORMAT_H

#include <jansson.h>

#include "base/text.h"
#include "runtime/hooks.h"

enum { LCA_LARGEST_TUNINGS = 16 << 20, LCA_MOST_TUNINGS = 10000 };

/* Starts as {0}. */
typedef struct lca_tunings {
    json_t *by_key;  /* An object, which keeps them oldest first. */
    json_t *by_code; /* Those of release 0.1 again, by the part of their key that still holds. */
    size_t listed;   /* In the text, where some may have been replaced by later ones. */
} lca_tunings;

/* Adds the entries of a whole text, each checked. Blank text has none. */
lca_status lca_tunings_read(const void *bytes, size_t length, const char *source_name,
                            lca_tunings *tunings);

/* Leaves out all but the newest LCA_MOST_TUNINGS. */
lca_status lca_tunings_write(lca_tunings *tunings, lca_text *text);
void lca_tunings_free(lca_tunings *tunings);

/* A text that has been read grows by having its end replaced. This is where the end begins, after
 * the last entry; 0 if it has no entry, or is not in UTF-8. */
size_t lca_tunings_end(const char *bytes, size_t length);

/* An end that holds one more entry. */
lca_status lca_tunings_write_end(const json_t *entry, lca_text *text);

/* Adds the entries of such an end. */
lca_status lca_tunings_read_end(const char *bytes, size_t length, lca_tunings *tunings);

/* NULL if memory runs out. */
json_t *lca_tunings_entry(const lca_tuning_key *key, uint64_t code_digest,
                          const lca_tuning *tuning);

/* The tuning that is saved under the key of the entry `wanted`. */
bool lca_tunings_get(const lca_tunings *tunings, const json_t *wanted, lca_tuning *tuning);
lca_status lca_tunings_put(lca_tunings *tunings, json_t *entry);

#endif
