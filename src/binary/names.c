#include "binary/names.h"

#include <string.h>

#include <lcadvise/io/kernels.h>

#include "base/decode.h"
#include "base/printable.h"

enum { HASH_DIGITS = 8 };

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static size_t hex_length(const char *text)
{
    return strspn(text, "0123456789abcdef");
}

/* Reads "<length><separator>" and checks that so many characters follow. 0 if they do not. */
static size_t read_length(const char **at, const char *separator)
{
    uint64_t length = lca_read_digits(at);
    const char *start = after(*at, separator);
    if (!start || length > UINT16_MAX || strnlen(start, (size_t)length) < length)
        return 0;
    *at = start;
    return (size_t)length;
}

/* nvcc identifies a translation unit as "_<hash>_<length>_<file>_<more that varies>".
 * Gives the file, which is empty if the identifier has another form. */
static size_t file_of_unit(const char *unit, size_t unit_length, const char **file)
{
    *file = unit;
    if (unit[0] != '_' || hex_length(unit + 1) != HASH_DIGITS || unit[1 + HASH_DIGITS] != '_')
        return 0;
    *file += 1 + HASH_DIGITS + 1;
    size_t length = read_length(file, "_");
    return *file + length <= unit + unit_length ? length : 0;
}

/* With -rdc, a kernel with internal linkage is named "__nv_static_<length>_<unit>_<name>". */
static const char *skip_static_prefix(const char *name)
{
    const char *unit = after(name, "__nv_static_");
    size_t unit_length = unit ? read_length(&unit, "_") : 0;
    const char *rest = unit_length ? after(unit + unit_length, "_") : NULL;
    return rest && *rest ? rest : name;
}

void lca_name_add_readable(lca_text *out, const char *name)
{
    static const char result[] = "void ";
    name = skip_static_prefix(name);
    size_t start = out->length;
    /* Without the _Z test, a kernel named f would be read as the type float. */
    if (strncmp(name, "_Z", 2) != 0 || !lca_name_add_demangled(out, name)) {
        out->length = start;
        lca_text_append(out, name, strlen(name));
    } else if (!out->failed && strncmp(out->bytes + start, result, strlen(result)) == 0) {
        out->length -= strlen(result);
        memmove(out->bytes + start, out->bytes + start + strlen(result), out->length - start + 1);
    }
}

lca_status lca_demangle(const char *name, char **readable)
{
    if (!name || !readable)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "lca_demangle: an argument is NULL; pass both");
    lca_text text = {0};
    lca_name_add_readable(&text, name);
    lca_status status = lca_text_status(&text);
    if (status == LCA_OK)
        lca_make_printable(text.bytes);
    else
        lca_text_free(&text);
    *readable = text.bytes;
    return status;
}

/* "__omp_offloading_<device>_<inode>_<function>_l<line>" loses its first two numbers. */
static const char *add_openmp_prefix(lca_text *out, const char *name)
{
    static const char prefix[] = "__omp_offloading_";
    const char *at = after(name, prefix);
    for (int number = 0; at && number < 2; number++)
        at = hex_length(at) ? after(at + hex_length(at), "_") : NULL;
    if (!at)
        return name;
    lca_text_add(out, "%s", prefix);
    return at;
}

/* If a namespace that nvcc named after its translation unit starts at these digits, appends it
 * with the file's name alone. Gives where the name goes on. */
static const char *add_digits_or_namespace(lca_text *out, const char *digits)
{
    static const char *const prefixes[] = {"_GLOBAL__N_", "_INTERNAL"};
    const char *end = digits;
    lca_read_digits(&end);
    for (size_t i = 0; i < LCA_COUNT(prefixes); i++) {
        const char *unit = after(end, prefixes[i]);
        const char *start = digits;
        size_t length = unit && *unit == '_' ? read_length(&start, "") : 0;
        if (length <= strlen(prefixes[i]))
            continue;
        const char *file = NULL;
        size_t file_length = file_of_unit(unit, length - strlen(prefixes[i]), &file);
        lca_text_add(out, "%zu%s%.*s", strlen(prefixes[i]) + file_length, prefixes[i],
                     (int)file_length, file);
        return start + length;
    }
    lca_text_append(out, digits, (size_t)(end - digits));
    return end;
}

void lca_name_add_stable(lca_text *out, const char *name)
{
    const char *at = add_openmp_prefix(out, skip_static_prefix(name));
    while (*at) {
        size_t plain = strcspn(at, "0123456789");
        lca_text_append(out, at, plain);
        at = add_digits_or_namespace(out, at + plain);
    }
}

/* The offset of the bracket that opens the group ending just before `end`; else `end`. */
static size_t group_start(const char *text, size_t end, char close)
{
    if (!end || text[end - 1] != close)
        return end;
    size_t rounds = 0;
    size_t angles = 0;
    for (size_t at = end; at--;) {
        rounds += (size_t)((text[at] == ')') - (text[at] == '('));
        if (!rounds) /* Within round brackets, < and > may be operators. */
            angles += (size_t)((text[at] == '>') - (text[at] == '<'));
        if (!rounds && !angles)
            return at;
    }
    return end;
}

lca_name_parts lca_name_split(const char *readable)
{
    lca_name_parts parts;
    parts.parameters = group_start(readable, strlen(readable), ')');
    parts.arguments = group_start(readable, parts.parameters, '>');
    parts.function = parts.arguments;
    while (parts.function && !strchr(": ", readable[parts.function - 1]))
        parts.function--;
    return parts;
}

static bool same_but_for_spaces(const char *text, const char *end, const char *typed)
{
    for (;; text++, typed++) {
        while (text < end && *text == ' ')
            text++;
        typed = lca_skip_blanks(typed);
        if (text == end || *text != *typed)
            return text == end && !*typed;
    }
}

lca_spelling lca_spellings_of(const char *readable)
{
    return (lca_spelling){.readable = readable, .parts = lca_name_split(readable)};
}

bool lca_next_spelling(lca_spelling *spelling)
{
    enum { WHOLE, NO_PARAMETERS, NO_ARGUMENTS, ENDINGS };
    const char *readable = spelling->readable;
    for (size_t start; (start = spelling->tried / ENDINGS) <= spelling->parts.function;) {
        size_t ending = spelling->tried++ % ENDINGS;
        if (start && (start < 2 || !after(readable + start - 2, "::")))
            continue;
        spelling->start = readable + start;
        spelling->length = ending == WHOLE           ? strlen(spelling->start)
                           : ending == NO_PARAMETERS ? spelling->parts.parameters - start
                                                     : spelling->parts.arguments - start;
        spelling->match = start             ? LCA_MATCH_UNQUALIFIED
                          : ending == WHOLE ? LCA_MATCH_WHOLE
                                            : LCA_MATCH_QUALIFIED;
        return true;
    }
    return false;
}

const char *lca_name_without_result(const char *name)
{
    const char *rest = after(name, "void ");
    return rest ? rest : name;
}

lca_name_match lca_name_compare(const char *readable, const char *typed)
{
    typed = lca_name_without_result(typed);
    for (lca_spelling one = lca_spellings_of(readable); lca_next_spelling(&one);)
        if (same_but_for_spaces(one.start, one.start + one.length, typed))
            return one.match;
    return LCA_MATCH_NONE;
}
