/* CSV with a row for each GPU, as nvidia-smi --query-gpu writes it. Its header is matched to facts
 * as any label is. */
#ifndef LCA_FORMATS_DEVICE_COLUMNS_H
#define LCA_FORMATS_DEVICE_COLUMNS_H

#include "formats/device/statement.h"

enum { LCA_MOST_COLUMNS = 256, LCA_MOST_ROW_STATEMENTS = 16 };

/* It starts as zeros. */
typedef struct lca_columns {
    char delimiter; /* 0 outside a table. */
    size_t count;
    size_t name;
    size_t index; /* SIZE_MAX if no column numbers the GPUs. */
    uint64_t rows;
    struct {
        lca_fact_id fact;
        const char *unit; /* In the header, or NULL. */
    } items[LCA_MOST_COLUMNS];
} lca_columns;

/* Takes each line in turn, and returns how many statements it has as a row: a heading, then facts.
 * The lines must stay in place until the last is read. `may_be_cut` if no newline ends it. */
size_t lca_columns_read(lca_columns *columns, const lca_labels *labels, const char *line,
                        bool may_be_cut, lca_statement row[LCA_MOST_ROW_STATEMENTS]);

#endif
