/* Where a kernel is in its source, for a build with -lineinfo or -G. */
#ifndef LCA_BINARY_LINES_H
#define LCA_BINARY_LINES_H

#include "base/text.h"
#include "binary/images.h"
#include "binary/list.h"

/* It keeps the lines of the last cubin or PTX module that was asked about. Starts as {0}. */
typedef struct lca_line_finder {
    const lca_image *image;
    lca_unpacker unpacker;
    struct lca_function_line *functions; /* Sorted by name. */
    size_t count;
    size_t capacity;
} lca_line_finder;

/* Appends the source file's path as the compiler had it. *line is 0 if the build has no lines, or
 * they cannot be read. Fails only for lack of memory. */
lca_status lca_line_find(lca_line_finder *finder, const lca_listed *item, lca_text *path,
                         uint32_t *line);
void lca_line_finder_free(lca_line_finder *finder);

#endif
