/* What a problem sheet is to hold. */
#ifndef LCA_TEACH_SHEET_SETTINGS_H
#define LCA_TEACH_SHEET_SETTINGS_H

#include "base/text.h"

typedef enum lca_sheet_format { LCA_SHEET_MARKDOWN, LCA_SHEET_GIFT } lca_sheet_format;

typedef struct lca_sheet_gpu {
    lca_device device;
    const char *options; /* How a command names it, after a space: " --gpu t4". */
} lca_sheet_gpu;

typedef struct lca_sheet {
    const char *seed;          /* Any text, such as a student's number. */
    size_t count;              /* 0 asks for one of each kind. */
    const char *kinds;         /* Names between commas; NULL asks for the usual ones. */
    const lca_sheet_gpu *gpus; /* With none, exercises draw on a fixed set of common GPUs. */
    size_t gpu_count;
    lca_sheet_format format;
    bool answers; /* GIFT always has them. */
    bool textbook;
    bool asks_of_sm; /* Set by the writer: the rules of occupancy belong at the top. */
} lca_sheet;

#endif
