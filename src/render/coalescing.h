/* What the first warp of a launch touches in memory, for the text, the JSON and the picture. */
#ifndef LCA_RENDER_COALESCING_H
#define LCA_RENDER_COALESCING_H

#include "formats/options/access.h"
#include "render/style.h"

enum { LCA_MOST_SHOWN_ACCESSES = 6 };

typedef struct lca_shown_access {
    const char *kind; /* "load", "store" or "atomic" of the kernel's; "row", "column" or "given". */
    char title[LCA_ACCESS_BYTES + 32]; /* "Store 4 bytes at [4000*x + y]" */
    bool is_known;                     /* If not, `touched` is empty. */
    lca_touched touched;
} lca_shown_access;

typedef struct lca_coalescing {
    uint32_t block[3];
    uint32_t inside[3]; /* The threads of the first block that have work. */
    bool from_code;
    bool guesses_rows; /* A stride that is a parameter was taken from the size. */
    lca_shown_access accesses[LCA_MOST_SHOWN_ACCESSES];
    size_t count;
    size_t left_out;
} lca_coalescing;

/* The access that was typed, if `access` is not NULL; else the kernel's own, where its code was
 * read; else floats along a row and down a column. With no launch the count is 0. */
void lca_coalescing_of(const lca_advice *advice, const char *access, lca_coalescing *found);

/* Sentences on the shape of the first warp, and on what is assumed of the arrays. */
void lca_write_first_warp(const lca_coalescing *found, lca_text *out);

/* "bytes 0-63, 304-367, in sectors 0-1, 9-11: 5 sectors in 2 lines..." */
void lca_write_sector_working(const lca_shown_access *access, lca_text *out);

/* A section of the text, if the style asks for one. */
void lca_write_coalescing(const lca_advice *advice, const lca_text_style *style, lca_text *out);

/* The members "warps" and, if `with_sectors`, "sectors". `advice` may be NULL. */
void lca_write_warp_members(const lca_advice *advice, const char *access, bool with_sectors,
                            lca_text *out);

#endif
