#include "render/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/printable.h"

enum { PAGE_WIDTH = 80, MOST_COLUMNS = 16, GUTTER = 2 };

/* In characters: bytes that continue a UTF-8 character take no room. */
static size_t width_of(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}

static void pad(size_t width, lca_text *out)
{
    for (; width; width--)
        lca_text_append(out, " ", 1);
}

/* Leaves a width of 0 for each column that is empty below the heading. */
static void measure_columns(const char *cells, size_t widths[MOST_COLUMNS])
{
    bool used[MOST_COLUMNS] = {false};
    bool heading = true;
    for (size_t column = 0; *cells;) {
        size_t length = strcspn(cells, "\t\n");
        size_t width = width_of(cells, length);
        if (width > widths[column])
            widths[column] = width;
        used[column] |= width && !heading;
        cells += length;
        heading &= *cells == '\t';
        column = *cells == '\t' && column + 1 < MOST_COLUMNS ? column + 1 : 0;
        cells += *cells != '\0';
    }
    for (size_t column = 0; column < MOST_COLUMNS; column++)
        if (!used[column])
            widths[column] = 0;
}

void lca_write_table(lca_text *cells, const char *alignment, lca_text *out)
{
    size_t widths[MOST_COLUMNS] = {0};
    const char *at = cells->failed ? "" : lca_text_string(cells);
    measure_columns(at, widths);
    size_t owed = 0; /* Spaces wait for the next cell, so no line ends in them. */
    for (size_t column = 0; *at;) {
        size_t length = strcspn(at, "\t\n");
        if (widths[column]) {
            size_t spare = widths[column] - width_of(at, length);
            bool right = alignment[column] == 'r';
            owed += right ? spare : 0;
            if (length) {
                pad(owed, out);
                lca_text_append(out, at, length);
                owed = 0;
            }
            owed += GUTTER + (right ? 0 : spare);
        }
        at += length;
        column = *at == '\t' && column + 1 < MOST_COLUMNS ? column + 1 : 0;
        if (!column) {
            lca_text_append(out, "\n", 1);
            owed = 0;
        }
        at += *at != '\0';
    }
    out->failed |= cells->failed;
    lca_text_free(cells);
}

void lca_write_wrapped(const char *text, size_t indent, lca_text *out)
{
    size_t column = indent;
    while (*text) {
        size_t length = strcspn(text, " ");
        size_t width = width_of(text, length);
        if (column > indent && column + 1 + width > PAGE_WIDTH) {
            lca_text_append(out, "\n", 1);
            pad(column = indent, out);
        } else if (column > indent) {
            pad(1, out);
            column++;
        }
        lca_text_append(out, text, length);
        column += width;
        text += length + strspn(text + length, " ");
    }
    lca_text_append(out, "\n", 1);
}

void lca_write_printable(const char *text, lca_text *out)
{
    size_t start = out->length;
    lca_text_append(out, text, strlen(text));
    if (!out->failed)
        lca_make_printable(out->bytes + start);
}

lca_digits lca_counted(uint64_t count, const char *noun)
{
    lca_digits digits;
    snprintf(digits.text, sizeof digits.text, "%" PRIu64 " %s%s", count, noun,
             count == 1 ? "" : "s");
    return digits;
}

lca_digits lca_percent(double fraction, unsigned places)
{
    lca_digits digits;
    snprintf(digits.text, sizeof digits.text, "%.60s%%", lca_decimal(100 * fraction, places).text);
    return digits;
}
