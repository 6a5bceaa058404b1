/* Collecting findings into a verdict, with the baseline's waivers applied. */
#ifndef LCA_GATE_FINDINGS_H
#define LCA_GATE_FINDINGS_H

#include <lcadvise/io/gate.h>

#include "gate/baseline.h"

/* Starts as {0}, and is what lca_verdict_free() frees. A failed allocation is remembered in
 * `message`, so the writer checks once, in lca_findings_finish(). */
typedef struct lca_findings {
    lca_verdict verdict;
    lca_kernels *now;    /* The build's kernels. Its memory also holds the findings. */
    lca_kernels *before; /* The baseline's. */
    lca_baseline baseline;
    lca_text new_baseline;
    lca_text message; /* Of the finding being written. */
    struct lca_linked_finding *newest;
} lca_findings;

/* Starts a message with the kernel's name and architecture; with nothing if `item` is NULL. */
lca_text *lca_finding_begin(lca_findings *findings, const lca_listed *item);

/* Ends the message. Either kernel may be NULL. */
void lca_finding_end(lca_findings *findings, const char *code, const lca_listed *now,
                     const lca_listed *before, lca_outcome outcome);

/* The same for a kernel that breaks a rule, which a waiver may allow. */
void lca_finding_violation(lca_findings *findings, const char *code, const lca_listed *now,
                           const lca_listed *before, lca_gate_rule rule, lca_outcome outcome);

/* Notes each waiver that names no kernel, as after a misspelling. */
void lca_findings_check_waivers(lca_findings *findings);

lca_status lca_findings_finish(lca_findings *findings);

#endif
