#include "formats/log/failure.h"

#include <string.h>

#include "base/decode.h"

enum { LONGEST_QUOTE = 400 };

/* A line with both parts, in this order, tells of a failure. The most telling come first. */
static const struct sign {
    const char *first;
    const char *second;
} signs[] = {
    {"ptxas", " error"},
    {"ptxas", " fatal"},
    {"nvlink", " error"},
    {"nvlink", " fatal"},
    {"nvcc", " error"},
    {"nvcc", " fatal"},
    {"cuobjdump", " fatal"},
    {"", " detected in the compilation of "},
    {"error", " generated when compiling for "},
    {"", "ninja: build stopped"},
    {": *** ", "] Error "},
};

static const char *const remedies[][2] = {
    {"too much shared data",
     "declare the large arrays extern __shared__ and size them at the launch"},
    {"with max regcount",
     "loosen the kernel's launch bounds, or hold the function to them with -maxrregcount"},
};

static const char *line_start(const char *text, const char *at, size_t most)
{
    const char *start = at;
    while (start > text && start[-1] != '\n' && (size_t)(at - start) < most)
        start--;
    return start;
}

/* The tools put a colon after "error" and "fatal", which a kernel of that name lacks. */
static bool is_failure(const struct sign *sign, const char *after)
{
    if (!lca_is_letter(after[-1]) || *sign->second != ' ')
        return strncmp(after + strspn(after, "0123456789"), " (ignored)", strlen(" (ignored)")) !=
               0;
    after = lca_skip_blanks(after);
    return after[0] == ':' && after[1] != ':';
}

static const char *find_sign(const char *text, const struct sign *sign)
{
    for (const char *at = text; (at = strstr(at, sign->second)); at++) {
        if (!is_failure(sign, at + strlen(sign->second)))
            continue;
        const char *start = line_start(text, at, LONGEST_QUOTE);
        if (memmem(start, (size_t)(at - start), sign->first, strlen(sign->first)))
            return lca_skip_blanks(start);
    }
    return NULL;
}

static const char *remedy_for(const char *message, size_t length)
{
    for (size_t i = 0; i < LCA_COUNT(remedies); i++)
        if (memmem(message, length, remedies[i][0], strlen(remedies[i][0])))
            return remedies[i][1];
    return "mend it";
}

lca_status lca_log_warn_of_failure(const char *text, const char *source, lca_kernels *kernels)
{
    const char *found = NULL;
    for (size_t i = 0; !found && i < LCA_COUNT(signs); i++)
        found = find_sign(text, &signs[i]);
    if (!found)
        return LCA_OK;
    size_t line = 1;
    for (const char *at = text; at < found; at++)
        line += *at == '\n';
    size_t length = strcspn(found, "\n");
    return lca_kernels_warn(kernels, "build_failed",
                            "%s:%zu: the build failed (%.*s); %s, then build again", source, line,
                            (int)(length < LONGEST_QUOTE ? length : LONGEST_QUOTE), found,
                            remedy_for(found, length));
}
