/* The baseline file: each kernel's figures, and the waivers that people add by hand. */
#ifndef LCA_GATE_BASELINE_H
#define LCA_GATE_BASELINE_H

#include "base/text.h"
#include "binary/list.h"

enum { LCA_LARGEST_BASELINE = 128 << 20 };

typedef enum lca_gate_rule {
    LCA_GATE_RULE_OCCUPANCY,
    LCA_GATE_RULE_SPILLS,
    LCA_GATE_RULE_LAUNCH,
    LCA_GATE_RULE_COUNT
} lca_gate_rule;

typedef struct lca_waiver {
    const char *kernel; /* In any form that --kernel takes. */
    const char *arch;   /* NULL for all. */
    const char *reason; /* Or NULL. */
    unsigned rules;     /* Bit (1 << lca_gate_rule) for each that it allows the kernel to break. */
    bool is_used;       /* It names a kernel of the build. */
} lca_waiver;

/* Starts as {0}. */
typedef struct lca_baseline {
    lca_waiver *waivers;
    size_t waiver_count;
    struct json_t *waiver_objects; /* As they were written; this owns the strings above. */
} lca_baseline;

/* Appends the file's kernels to a list whose source_name names the file.
 * Free the baseline after a failure too. */
lca_status lca_baseline_read(const void *bytes, size_t length, lca_kernels *kernels,
                             lca_baseline *baseline);

/* The text of a file with these waivers and kernels. Sorts the kernels. */
lca_status lca_baseline_write(const lca_baseline *baseline, lca_listed *kernels, size_t count,
                              lca_text *out);

void lca_baseline_free(lca_baseline *baseline);

#endif
