/* What a listing states by position, with no labels: the rows of nvidia-smi's tables and of tools
 * like it, and GPUs' names wherever they stand. */
#ifndef LCA_FORMATS_DEVICE_LISTING_H
#define LCA_FORMATS_DEVICE_LISTING_H

#include "formats/device/statement.h"

/* It starts as zeros, but for the first field. */
typedef struct lca_listing {
    bool takes_any_name; /* Otherwise a name needs a row number before it. */
    unsigned searches;
    uint64_t unnumbered;   /* How many GPUs came with no number. */
    unsigned lines_in_row; /* How many more lines the last row, or "MIG Mode", may take. */
    bool in_slice_row;
    const char *unknown_end; /* No name is looked for within one that is not known. */
} lca_listing;

void lca_listing_start_line(lca_listing *listing, const char *line);

/* Reads a statement that starts at `at`, which is not within a word. */
bool lca_listing_read(lca_listing *listing, const char *line, const char *at, lca_statement *found);

/* Whether this word, after a GPU's name and a space, is something that tools print there. */
bool lca_ends_gpu_name(const char *word);

#endif
