/* Kernels' names: as compiled, as written, and as people abbreviate them. */
#ifndef LCA_BINARY_NAMES_H
#define LCA_BINARY_NAMES_H

#include "base/text.h"

/* Appends the name as lca_demangle() gives it. */
void lca_name_add_readable(lca_text *out, const char *name);

/* The C++ runtime's part of that, alone in demangle.c so that the web page can bring its own.
 * False, perhaps after appending something, if the name cannot be decoded. */
bool lca_name_add_demangled(lca_text *out, const char *name);

/* Appends the name without the hashes that change with a file's path or from build to build.
 * A mangled name stays one that can be demangled. */
void lca_name_add_stable(lca_text *out, const char *name);

/* The parts of a readable name such as "ns::scale<float>(float*)", as offsets into it. */
typedef struct lca_name_parts {
    size_t function;   /* scale */
    size_t arguments;  /* <float>; equal to `parameters` if it is no template. */
    size_t parameters; /* (float*); the name's length if it has none. */
} lca_name_parts;

lca_name_parts lca_name_split(const char *readable);

typedef enum lca_name_match {
    LCA_MATCH_NONE,
    LCA_MATCH_UNQUALIFIED, /* Outer namespaces were left out. */
    LCA_MATCH_QUALIFIED,   /* The parameters, and perhaps the template arguments, were left out. */
    LCA_MATCH_WHOLE
} lca_name_match;

/* One of the parts of a readable name that people may type for the whole. */
typedef struct lca_spelling {
    const char *start;
    size_t length;
    lca_name_match match;
    const char *readable; /* The rest is lca_next_spelling()'s. */
    lca_name_parts parts;
    size_t tried;
} lca_spelling;

/* Gives them one by one, the best match first. False after the last. */
lca_spelling lca_spellings_of(const char *readable);
bool lca_next_spelling(lca_spelling *spelling);

/* Skips the "void " that profilers and people put before a kernel's name. */
const char *lca_name_without_result(const char *name);

/* Spaces do not count, on either side. */
lca_name_match lca_name_compare(const char *readable, const char *typed);

#endif
