#include "base/decode.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static const char *marked_encoding(const void *bytes, size_t length)
{
    static const struct {
        const char *mark;
        size_t length;
        const char *encoding;
    } marks[] = {{"\xff\xfe\0\0", 4, "UTF-32LE"},
                 {"\0\0\xfe\xff", 4, "UTF-32BE"},
                 {"\xff\xfe", 2, "UTF-16LE"},
                 {"\xfe\xff", 2, "UTF-16BE"}};
    for (size_t i = 0; i < LCA_COUNT(marks); i++)
        if (length >= marks[i].length && memcmp(bytes, marks[i].mark, marks[i].length) == 0)
            return marks[i].encoding;
    return NULL;
}

static lca_status convert(const void *bytes, size_t length, const char *encoding,
                          const char *source, lca_text *text)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return LCA_FAIL(LCA_ERR_SYSTEM, "%s: this system cannot decode %s; save it as UTF-8",
                        source, encoding);
    char *from = (char *)bytes;
    char *to = text->bytes;
    size_t room = text->capacity - 1;
    /* EINVAL is half a character at the end, as in any file that was cut short. */
    bool damaged = iconv(converter, &from, &length, &to, &room) == (size_t)-1 && errno != EINVAL;
    iconv_close(converter);
    text->length = (size_t)(to - text->bytes);
    if (damaged)
        return LCA_FAIL(LCA_ERR_INPUT, "%s: damaged %s at byte %zu; save it again as UTF-8", source,
                        encoding, (size_t)(from - (const char *)bytes));
    return LCA_OK;
}

/* The end of the terminal escape sequence at `at`: colours, links and changes of character set. */
static const char *skip_escape(const char *at)
{
    if (*++at == ']') {
        at += strcspn(at, "\a\033\r\n");
        return at + (*at == '\a');
    }
    char last_inner = *at == '[' ? '?' : '/';
    at += *at == '[';
    while (*at >= ' ' && *at <= last_inner)
        at++;
    return at + (*at > ' ' && *at <= '~');
}

static void clean(lca_text *text)
{
    char *to = text->bytes;
    for (const char *from = text->bytes; *from;) {
        size_t plain = strcspn(from, "\r\033\xc2\xef");
        memmove(to, from, plain);
        to += plain;
        from += plain;
        if (*from == '\r') {
            from += strspn(from, "\r");
            from += *from == '\n';
            *to++ = '\n';
        } else if (*from == '\033') {
            from = skip_escape(from);
        } else if (strncmp(from, "\xc2\xa0", 2) == 0) {
            from += 2;
            *to++ = ' ';
        } else if (strncmp(from, "\xef\xbb\xbf", 3) == 0) {
            from += 3;
        } else if (*from) {
            *to++ = *from++;
        }
    }
    *to = '\0';
    text->length = (size_t)(to - text->bytes);
}

lca_status lca_text_decode(const void *bytes, size_t length, const char *source, lca_text *text)
{
    *text = (lca_text){0};
    const char *encoding = marked_encoding(bytes, length);
    size_t capacity = length + (encoding ? length / 2 : 0) + 1;
    text->bytes = malloc(capacity);
    if (!text->bytes)
        return LCA_FAIL_MEMORY();
    text->capacity = capacity;
    lca_status status = LCA_OK;
    if (encoding) {
        status = convert(bytes, length, encoding, source, text);
    } else if (length) {
        memcpy(text->bytes, bytes, length);
        text->length = length;
    }
    if (status == LCA_OK && memchr(text->bytes, '\0', text->length))
        status = LCA_FAIL(LCA_ERR_INPUT,
                          "%s: it holds NUL bytes, so it is not text; if it is UTF-16 with no "
                          "byte-order mark, save it as UTF-8",
                          source);
    if (status != LCA_OK) {
        lca_text_free(text);
        return status;
    }
    text->bytes[text->length] = '\0';
    clean(text);
    return LCA_OK;
}

char *lca_next_line(char **rest)
{
    char *line = *rest;
    if (!*line)
        return NULL;
    *rest += strcspn(line, "\n");
    if (**rest)
        *(*rest)++ = '\0';
    return line;
}
