/* Parsing a JSON file that will be written back. */
#ifndef LCA_FORMATS_JSON_H
#define LCA_FORMATS_JSON_H

#include <errno.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

#include "base/error.h"

/* When Jansson cannot grow a token, it drops the character and goes on, and an update would then
 * save the damage. Fed one byte at a time, it can be stopped while errno still tells. */
static inline size_t lca_json_feed_byte(void *buffer, size_t room, void *rest)
{
    const char **at = rest;
    if (errno == ENOMEM || !room || !**at)
        return 0;
    *(char *)buffer = *(*at)++;
    return 1;
}

/* NULL if the text is not JSON, or if memory ran out. */
static inline json_t *lca_json_parse(const char *text, json_error_t *error, bool *lacks_memory)
{
    errno = 0;
    json_t *root = json_load_callback(lca_json_feed_byte, &text, JSON_REJECT_DUPLICATES, error);
    *lacks_memory = errno == ENOMEM;
    if (*lacks_memory)
        json_decref(root);
    return *lacks_memory ? NULL : root;
}

/* Whether `root` has this "format", of a version up to `newest`. `kind` is such as "a baseline". */
static inline lca_status lca_json_check_format(const json_t *root, const char *source_name,
                                               const char *kind, const char *format_name,
                                               int newest)
{
    const char *format = json_string_value(json_object_get(root, "format"));
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (!format || strcmp(format, format_name) != 0 || version < 1)
        return LCA_FAIL(
            LCA_ERR_INPUT,
            "%s: not %s, which has \"format\": \"%s\" and a \"version\"; name another file",
            source_name, kind, format_name);
    if (version > newest)
        return LCA_FAIL(
            LCA_ERR_VERSION,
            "%s: %s of version %" JSON_INTEGER_FORMAT
            ", newer than the %d that lcadvise %s reads; upgrade lcadvise or name another file",
            source_name, kind, version, newest, LCA_VERSION);
    return LCA_OK;
}

#endif
