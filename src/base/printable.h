/* Making users' text safe to show. */
#ifndef LCA_BASE_PRINTABLE_H
#define LCA_BASE_PRINTABLE_H

#include <stddef.h>
#include <stdint.h>

/* The length of the UTF-8 character at text, or 0 if it is malformed or a control character.
 * The C library's decoder follows the locale, which belongs to the app. */
static inline size_t lca_printable_length(const char *text)
{
    static const uint32_t least[] = {0, 0x20, 0xa0, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return bytes[0] >= least[1] && bytes[0] != 0x7f;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    int reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    int no_character = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code < least[length] || code > 0x10ffff || reorders || no_character ? 0 : length;
}

/* Replaces each byte of a control character or of malformed UTF-8 with '?'. */
static inline void lca_make_printable(char *text)
{
    while (*text) {
        size_t length = lca_printable_length(text);
        if (length)
            text += length;
        else
            *text++ = '?';
    }
}

#endif
