#include "base/json_writer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/printable.h"

static void add(lca_text *out, const char *text)
{
    lca_text_append(out, text, strlen(text));
}

static void add_member(lca_text *out, const char *key, const char *value)
{
    if (out->length && !strchr("[{\n", out->bytes[out->length - 1]))
        add(out, ", ");
    if (key) {
        add(out, "\"");
        add(out, key);
        add(out, "\": ");
    }
    add(out, value);
}

void lca_json_open(lca_text *out, const char *key, char bracket)
{
    add_member(out, key, (char[]){bracket, '\0'});
}

void lca_json_close(lca_text *out, char bracket)
{
    lca_text_append(out, &bracket, 1);
}

void lca_json_string(lca_text *out, const char *key, const char *text)
{
    add_member(out, key, text ? "\"" : "null");
    while (text) {
        const char *start = text;
        for (size_t length; *text != '"' && *text != '\\' && (length = lca_printable_length(text));)
            text += length;
        lca_text_append(out, start, (size_t)(text - start));
        add(out, !*text          ? "\""
                 : *text == '"'  ? "\\\""
                 : *text == '\\' ? "\\\\"
                 : *text == '\n' ? "\\n"
                                 : "?");
        text = *text ? text + 1 : NULL;
    }
}

void lca_json_take(lca_text *out, const char *key, lca_text *text)
{
    lca_json_string(out, key, lca_text_string(text));
    out->failed |= text->failed;
    lca_text_free(text);
}

void lca_json_null(lca_text *out, const char *key)
{
    add_member(out, key, "null");
}

void lca_json_bool(lca_text *out, const char *key, bool value)
{
    add_member(out, key, value ? "true" : "false");
}

/* Not through printf, which would be most of the time that a large library takes. */
void lca_json_integer(lca_text *out, const char *key, uint64_t value)
{
    char digits[24] = "";
    char *first = digits + sizeof digits - 1;
    for (value = lca_least(value, INT64_MAX); value || !*first; value /= 10)
        *--first = (char)('0' + value % 10);
    add_member(out, key, first);
}

void lca_json_integer_or_null(lca_text *out, const char *key, bool known, uint64_t value)
{
    if (known)
        lca_json_integer(out, key, value);
    else
        lca_json_null(out, key);
}

void lca_json_real(lca_text *out, const char *key, double value)
{
    char digits[40];
    snprintf(digits, sizeof digits, "%.15g", value);
    /* The point is the locale's, which belongs to the app. */
    char *point = digits + strspn(digits, "-0123456789");
    if (!*point)
        memcpy(point, ".0", sizeof ".0");
    else if (*point != 'e')
        *point = '.';
    add_member(out, key, isfinite(value) ? digits : "null");
}

void lca_json_sides(lca_text *out, const char *key, const uint32_t sides[3])
{
    add_member(out, key, sides[0] ? "[" : "null");
    for (size_t axis = 0; sides[0] && axis < 3; axis++)
        lca_json_integer(out, NULL, sides[axis]);
    add(out, sides[0] ? "]" : "");
}
