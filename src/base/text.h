/* Text that grows. A failed allocation is remembered, so a writer checks once, at the end. */
#ifndef LCA_BASE_TEXT_H
#define LCA_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "base/error.h"

/* Starts as {0}. */
typedef struct lca_text {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
} lca_text;

void lca_text_append(lca_text *text, const char *bytes, size_t length);
void lca_text_add(lca_text *text, const char *format, ...) LCA_PRINTF(2, 3);
void lca_text_vadd(lca_text *text, const char *format, va_list arguments) LCA_PRINTF(2, 0);

/* Never NULL, and always terminated. */
const char *lca_text_string(const lca_text *text);

/* LCA_OK, or LCA_ERR_MEMORY if any addition failed. */
lca_status lca_text_status(const lca_text *text);
void lca_text_free(lca_text *text);

/* A number as text, to pass to %s: lca_decimal(0.375, 2).text. */
typedef struct lca_digits {
    char text[64];
} lca_digits;

/* At most `places` decimals, with no trailing zeros, and a point in every locale. */
lca_digits lca_decimal(double value, unsigned places);

/* "256", "32x8" or "8x8x4": sides of 1 at the end are left out. */
lca_digits lca_shape(const uint32_t sides[3]);

/* How many letters to add, drop, change or swap to turn one word into the other, ignoring case.
 * Only the first 63 letters of each count. */
unsigned lca_edit_distance(const char *a, const char *b);

#endif
