/* A line of CSV, as tools write it and as spreadsheets save it again. */
#ifndef LCA_BASE_CELLS_H
#define LCA_BASE_CELLS_H

#include <stdbool.h>
#include <stddef.h>

/* It has no quotes or blanks around it. A quote within it is still doubled. */
typedef struct lca_cell {
    const char *text;
    size_t length;
} lca_cell;

/* What parts the cells of this header: the commonest of tab, semicolon and comma; or 0. */
char lca_cells_delimiter(const char *header);

/* Reads the cell at *rest, which starts as the line. False after the last. */
bool lca_cells_next(const char **rest, char delimiter, lca_cell *cell);

/* In either case. */
bool lca_cell_is(lca_cell cell, const char *text);

#endif
