/* Setting the text that lca_error() returns. */
#ifndef LCA_BASE_ERROR_H
#define LCA_BASE_ERROR_H

#include <lcadvise/lcadvise.h>

#define LCA_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define LCA_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Control characters become '?'. An argument may be lca_error() itself, to add context. */
void lca_set_error(const char *format, ...) LCA_PRINTF(1, 2);

/* A macro, so that the static analyser sees which status comes back. */
#define LCA_FAIL(status, ...) (lca_set_error(__VA_ARGS__), (status))
#define LCA_FAIL_MEMORY() LCA_FAIL(LCA_ERR_MEMORY, "out of memory; free some and try again")

#endif
