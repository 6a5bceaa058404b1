/* Readable names, from the C++ library's demangler.
 *
 * Each back-reference in a name (S0_, S1_ and so on) can double its readable length, and the
 * demangler cannot be stopped midway. So a name with many is tried with the later ones pointed at
 * its first part, and they are restored a few at a time for as long as the result stays short. */
#include <stdlib.h>
#include <string.h>

#include "binary/names.h"

enum { LONGEST_READABLE = 64 << 10, LONGEST_TRIED = 16 << 20 };

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* Leaves the first `kept` back-references. False if there are no more than that. */
static bool blank_references(char *name, size_t kept)
{
    size_t count = 0;
    for (; (name = strpbrk(name, "ST")); name++) {
        size_t digits = strspn(name + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        if (digits && name[digits + 1] == '_' && ++count > kept && *name == 'S')
            memset(name + 1, '0', digits);
    }
    return count > kept;
}

bool lca_name_add_demangled(lca_text *out, const char *name)
{
    size_t kept = 0;
    size_t length = strlen(name) + 1;
    for (bool partial = true; partial && length <= LONGEST_READABLE;) {
        for (; length < LONGEST_TRIED; length *= 2)
            kept++;
        char *trial = strdup(name);
        int status = -1; /* The demangler's word for no memory. */
        partial = trial && blank_references(trial, kept);
        char *readable = trial ? __cxa_demangle(trial, NULL, NULL, &status) : NULL;
        length = readable ? strlen(readable) + 1 : SIZE_MAX;
        if (!partial && length <= LONGEST_READABLE)
            lca_text_append(out, readable, length - 1);
        out->failed |= status == -1;
        free(readable);
        free(trial);
    }
    return length <= LONGEST_READABLE;
}
