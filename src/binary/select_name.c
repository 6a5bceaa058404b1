/* Choosing kernels by the name that someone typed. */
#include <stdlib.h>
#include <string.h>

#include "binary/names.h"
#include "binary/select.h"

/* What a message has room for. */
enum { CANDIDATES_BYTES = 640, LONGEST_CANDIDATE = 300 };

typedef struct candidate {
    const char *name;
    size_t index;
    lca_name_match match;
} candidate;

static int by_name(const void *left, const void *right)
{
    return strcmp(((const candidate *)left)->name, ((const candidate *)right)->name);
}

static bool repeats(const candidate *found, size_t at)
{
    return at && by_name(&found[at], &found[at - 1]) == 0;
}

/* The items whose name holds `part` in either case, sorted, so that each is demangled once. */
static size_t gather(const lca_kernels *kernels, const char *part, candidate *found)
{
    size_t count = 0;
    for (size_t i = 0; i < kernels->count; i++)
        if (strcasestr(kernels->items[i].kernel.name, part))
            found[count++] = (candidate){.name = kernels->items[i].kernel.name, .index = i};
    qsort(found, count, sizeof *found, by_name);
    return count;
}

static const char *readable(lca_text *scratch, const char *name)
{
    scratch->length = 0;
    lca_name_add_readable(scratch, name);
    return lca_text_string(scratch);
}

static lca_status refuse(const lca_kernels *kernels, const char *typed, const char *problem,
                         const candidate *found, size_t count)
{
    lca_text list = {0};
    lca_text scratch = {0};
    size_t unlisted = 0;
    for (size_t i = 0; i < count; i++) {
        if (repeats(found, i))
            continue;
        const char *name = unlisted ? "" : readable(&scratch, found[i].name);
        bool cut = strlen(name) > LONGEST_CANDIDATE;
        if (unlisted || list.length + (cut ? LONGEST_CANDIDATE : strlen(name)) > CANDIDATES_BYTES)
            unlisted++;
        else
            lca_text_add(&list, "%s%.*s%s", i ? "; " : "", LONGEST_CANDIDATE, name,
                         cut ? "..." : "");
    }
    if (unlisted)
        lca_text_add(&list, "; and %zu more (give no name to list them all)", unlisted);
    lca_status status =
        list.failed || scratch.failed
            ? LCA_FAIL_MEMORY()
            : LCA_FAIL(LCA_ERR_NOT_FOUND, "%s: '%.100s' %s: %s", kernels->source_name, typed,
                       problem, lca_text_string(&list));
    lca_text_free(&scratch);
    lca_text_free(&list);
    return status;
}

/* Keeps the candidates that match best, or all if none matches. Names that read the same, such as
 * those of two files' anonymous namespaces, cannot be told apart and so are not ambiguous. */
static lca_status narrow(candidate *found, size_t *count, const char *typed, bool *ambiguous)
{
    lca_text scratch = {0};
    lca_text first = {0};
    lca_name_match best = LCA_MATCH_NONE;
    for (size_t i = 0; i < *count; i++) {
        if (repeats(found, i)) {
            found[i].match = found[i - 1].match;
            continue;
        }
        found[i].match = lca_name_compare(readable(&scratch, found[i].name), typed);
        if (found[i].match > best) {
            best = found[i].match;
            *ambiguous = false;
            readable(&first, found[i].name);
        } else if (best && found[i].match == best) {
            *ambiguous |= strcmp(lca_text_string(&first), lca_text_string(&scratch)) != 0;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (found[i].match == best)
            found[kept++] = found[i];
    *count = kept;
    lca_status status = scratch.failed || first.failed ? LCA_FAIL_MEMORY() : LCA_OK;
    lca_text_free(&first);
    lca_text_free(&scratch);
    return status;
}

static lca_status mark_readable(const lca_kernels *kernels, const char *typed, const char *function,
                                candidate *found, bool *wanted)
{
    size_t count = gather(kernels, function, found);
    if (!count)
        return refuse(kernels, typed, "names no kernel; it has", found, gather(kernels, "", found));
    bool ambiguous = false;
    lca_status status = narrow(found, &count, typed, &ambiguous);
    if (status != LCA_OK)
        return status;
    if (found[0].match == LCA_MATCH_NONE)
        return refuse(kernels, typed, "names no kernel; the nearest are", found, count);
    if (ambiguous)
        return refuse(kernels, typed, "is ambiguous; give one of these", found, count);
    for (size_t i = 0; i < count; i++)
        wanted[found[i].index] = true;
    return LCA_OK;
}

lca_status lca_kernels_mark_named(const lca_kernels *kernels, const char *name, bool *wanted)
{
    bool any = false;
    for (size_t i = 0; i < kernels->count; i++)
        any |= wanted[i] = strcmp(kernels->items[i].kernel.name, name) == 0;
    if (any)
        return LCA_OK;

    /* Mangling keeps the function's own name whole, which spares demangling most names. */
    lca_name_parts parts = lca_name_split(name);
    char *function = strndup(name + parts.function, parts.arguments - parts.function);
    candidate *found = calloc(kernels->count + 1, sizeof *found);
    lca_status status = function && found ? mark_readable(kernels, name, function, found, wanted)
                                          : LCA_FAIL_MEMORY();
    free(found);
    free(function);
    return status;
}
