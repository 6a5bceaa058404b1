/* Writing JSON as text, on one line. Jansson reads it, but does not build for the page.
 *
 * Each call adds one member, with the comma that it needs. `key` is NULL in a list or at the top.
 */
#ifndef LCA_BASE_JSON_WRITER_H
#define LCA_BASE_JSON_WRITER_H

#include "base/text.h"

/* `bracket` is '{' or '[', and then '}' or ']'. */
void lca_json_open(lca_text *out, const char *key, char bracket);
void lca_json_close(lca_text *out, char bracket);

/* null for NULL. Malformed UTF-8 and control characters other than a newline become '?'. */
void lca_json_string(lca_text *out, const char *key, const char *text);

/* The same for text that was built in pieces, which it frees. */
void lca_json_take(lca_text *out, const char *key, lca_text *text);

void lca_json_null(lca_text *out, const char *key);
void lca_json_bool(lca_text *out, const char *key, bool value);

/* At most INT64_MAX, which is all that many readers take. */
void lca_json_integer(lca_text *out, const char *key, uint64_t value);
void lca_json_integer_or_null(lca_text *out, const char *key, bool known, uint64_t value);

/* Always with a point or an exponent; null if it is not finite. */
void lca_json_real(lca_text *out, const char *key, double value);

/* [x, y, z], or null if x is 0. */
void lca_json_sides(lca_text *out, const char *key, const uint32_t sides[3]);

#endif
