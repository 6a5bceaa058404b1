/* Collecting findings into a verdict, with the baseline's waivers applied. */
#ifndef LCA_GATE_FINDINGS_H
#define LCA_GATE_FINDINGS_H

#include <lcadvise/io/gate.h>

#include "gate/baseline.h"

/* Where a kernel of the build was read, for as long as the gate's inputs last. */
typedef struct lca_subject {
    const lca_kernels *list;
    const size_t *indices; /* Into the list: one for each recorded launch, or just one. */
    size_t count;
    const lca_waiver *waivers[LCA_GATE_RULE_COUNT];
} lca_subject;

/* Starts as {0}, and is what lca_verdict_free() frees. A failed allocation is remembered in
 * `message`, so the writer checks once, in lca_findings_finish(). */
typedef struct lca_findings {
    lca_verdict verdict;
    lca_kernels *now;      /* The build's kernels. Its memory also holds the findings. */
    lca_kernels *before;   /* The baseline's. */
    lca_subject *subjects; /* By kernel of the build. */
    size_t subject_capacity;
    lca_kernels **selections; /* By list of the inputs: the part that is judged, or NULL. */
    size_t selection_count;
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

/* NULL for a finding that is about no kernel of the build. */
const lca_subject *lca_finding_subject(const lca_verdict *verdict, const lca_finding *finding);

/* Gives each subject its waivers. */
lca_status lca_findings_apply_waivers(lca_findings *findings);

/* Notes each waiver that names no kernel, as after a misspelling. */
void lca_findings_check_waivers(lca_findings *findings);

lca_status lca_findings_finish(lca_findings *findings);

#endif
