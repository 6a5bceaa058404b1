#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

/* Makes room for `extra` bytes and a terminator. */
static bool reserve(lca_text *text, size_t extra)
{
    if (text->failed || extra < text->capacity - text->length)
        return !text->failed;
    size_t capacity = 2 * (text->length + extra) + 256;
    char *bytes = extra < SIZE_MAX / 4 - text->length ? realloc(text->bytes, capacity) : NULL;
    if (!bytes) {
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void lca_text_append(lca_text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void lca_text_vadd(lca_text *text, const char *format, va_list arguments)
{
    if (!reserve(text, 0))
        return;
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->bytes + text->length, room, format, arguments);
    if (length < 0)
        text->failed = true;
    else if ((size_t)length >= room && reserve(text, (size_t)length))
        vsnprintf(text->bytes + text->length, (size_t)length + 1, format, again);
    va_end(again);
    if (!text->failed)
        text->length += (size_t)length;
    text->bytes[text->length] = '\0';
}

void lca_text_add(lca_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lca_text_vadd(text, format, arguments);
    va_end(arguments);
}

const char *lca_text_string(const lca_text *text)
{
    return text->bytes ? text->bytes : "";
}

lca_status lca_text_status(const lca_text *text)
{
    return text->failed ? LCA_FAIL_MEMORY() : LCA_OK;
}

void lca_text_free(lca_text *text)
{
    free(text->bytes);
    *text = (lca_text){0};
}

lca_digits lca_decimal(double value, unsigned places)
{
    lca_digits digits;
    double magnitude = value < 0 ? -value : value;
    if (!(magnitude < 1e12)) {
        snprintf(digits.text, sizeof digits.text, "%.0f", value);
        return digits;
    }
    uint64_t scale = 1;
    int shown = 0;
    for (; shown < (int)places && shown < 6; shown++)
        scale *= 10;
    uint64_t scaled = (uint64_t)(2 * magnitude * (double)scale + 1) / 2;
    for (; shown && scaled % 10 == 0; shown--) {
        scaled /= 10;
        scale /= 10;
    }
    snprintf(digits.text, sizeof digits.text, "%s%" PRIu64 "%s%.*" PRIu64,
             value < 0 && scaled ? "-" : "", scaled / scale, shown ? "." : "", shown,
             scaled % scale);
    return digits;
}

lca_digits lca_shape(const uint32_t sides[3])
{
    lca_digits digits;
    if (sides[2] > 1)
        snprintf(digits.text, sizeof digits.text, "%ux%ux%u", sides[0], sides[1], sides[2]);
    else if (sides[1] > 1)
        snprintf(digits.text, sizeof digits.text, "%ux%u", sides[0], sides[1]);
    else
        snprintf(digits.text, sizeof digits.text, "%u", sides[0]);
    return digits;
}

static bool same_letter(char a, char b)
{
    return a == b || ((a ^ b) == 'a' - 'A' && (a | b) >= 'a' && (a | b) <= 'z');
}

unsigned lca_edit_distance(const char *a, const char *b)
{
    uint8_t cost[64][64];
    size_t rows = strnlen(a, 63);
    size_t columns = strnlen(b, 63);
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            uint64_t best = i + j;
            if (i && j)
                best = lca_least(cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]),
                                 lca_least(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = lca_least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[rows][columns];
}
