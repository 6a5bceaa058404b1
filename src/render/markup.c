#include "render/markup.h"

#include <string.h>

#include "base/printable.h"

static const struct {
    const char *as_entity;
    const char *after_backslash;
} special[] = {
    [LCA_MARKUP_XML] = {"&<>\"", ""},
    /* Dialects differ in what a backslash may precede, but all of them read entities. */
    [LCA_MARKUP_MARKDOWN] = {"&<>|~$", "\\`*_[]#"},
    [LCA_MARKUP_GIFT] = {"&<>", "\\~=#{}:"},
};

static const char *entity(char character)
{
    switch (character) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '|':
        return "&vert;";
    case '$':
        return "&dollar;";
    default:
        return "&#126;";
    }
}

static void add_span(lca_text *out, lca_markup markup, const char *text, const char *end)
{
    while (text < end) {
        size_t length = lca_printable_length(text);
        if (!length)
            lca_text_add(out, "?");
        else if (strchr(special[markup].as_entity, *text))
            lca_text_add(out, "%s", entity(*text));
        else if (strchr(special[markup].after_backslash, *text))
            lca_text_append(out, (char[]){'\\', *text}, 2);
        else
            lca_text_append(out, text, length);
        text += length ? length : 1;
    }
}

void lca_markup_add(lca_text *out, lca_markup markup, const char *text)
{
    add_span(out, markup, text, text + strlen(text));
}

void lca_markup_add_lines(lca_text *out, lca_markup markup, const char *before, const char *lines,
                          const char *after)
{
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        lca_text_add(out, "%s", before);
        add_span(out, markup, lines, end);
        lca_text_add(out, "%s", after);
    }
}
