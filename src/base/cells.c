#include "base/cells.h"

#include <string.h>

#include "base/decode.h"

char lca_cells_delimiter(const char *header)
{
    char best = 0;
    size_t most = 0;
    for (const char *sign = "\t;,"; *sign; sign++) {
        size_t count = 0;
        for (const char *at = header; (at = strchr(at, *sign)); at++)
            count++;
        if (count > most) {
            best = *sign;
            most = count;
        }
    }
    return best;
}

static const char *closing_quote(const char *at)
{
    while ((at = strchr(at, '"')) && at[1] == '"')
        at += 2;
    return at;
}

bool lca_cells_next(const char **rest, char delimiter, lca_cell *cell)
{
    if (!*rest)
        return false;
    const char *start = *rest + strspn(*rest, " ");
    const char *end = *start == '"' ? closing_quote(start + 1) : NULL;
    const char *parting = strchrnul(end ? end : start, delimiter);
    if (end && end + 1 + strspn(end + 1, " ") < parting)
        end = NULL;
    start += end != NULL;
    end = end ? end : parting;
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    *cell = (lca_cell){start, (size_t)(end - start)};
    *rest = *parting ? parting + 1 : NULL;
    return true;
}

bool lca_cell_is(lca_cell cell, const char *text)
{
    for (size_t i = 0; i < cell.length; i++)
        if (lca_to_lower(cell.text[i]) != lca_to_lower(text[i]))
            return false;
    return !text[cell.length];
}
