/* Bytes as people save them, as clean UTF-8 text. Needs libc alone. */
#ifndef LCA_BASE_DECODE_H
#define LCA_BASE_DECODE_H

#include "base/text.h"

/* Decodes what a byte-order mark names, and takes all else as UTF-8. Line ends become "\n" and
 * no-break spaces become spaces; colour codes and further marks go. A NUL is LCA_ERR_INPUT.
 * The caller bounds `length`, and frees *text, which is empty after a failure. */
lca_status lca_text_decode(const void *bytes, size_t length, const char *source, lca_text *text);

/* Ends the line at *rest in place, and moves *rest to the next. NULL after the last line.
 * *rest starts as the bytes of a decoded text. */
char *lca_next_line(char **rest);

/* ASCII alone: <ctype.h> follows the locale, which belongs to the app. */
static inline bool lca_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool lca_is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool lca_is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool lca_is_letter(char c)
{
    return lca_is_upper(c) || lca_is_lower(c);
}

static inline bool lca_is_alnum(char c)
{
    return lca_is_letter(c) || lca_is_digit(c);
}

static inline char lca_to_lower(char c)
{
    return lca_is_upper(c) ? (char)(c - 'A' + 'a') : c;
}

static inline const char *lca_skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* Reads decimal digits and moves *at past them. Too large a number becomes UINT64_MAX. */
static inline uint64_t lca_read_digits(const char **at)
{
    uint64_t value = 0;
    for (; lca_is_digit(**at); ++*at)
        value = value < UINT64_MAX / 10 ? value * 10 + (uint64_t)(**at - '0') : UINT64_MAX;
    return value;
}

#endif
