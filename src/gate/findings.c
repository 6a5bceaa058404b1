#include "gate/findings.h"

#include <stdlib.h>
#include <string.h>

#include "binary/names.h"
#include "gate/waivers.h"

typedef struct lca_linked_finding {
    lca_finding finding;
    struct lca_linked_finding *older;
} lca_linked_finding;

lca_text *lca_finding_begin(lca_findings *findings, const lca_listed *item)
{
    lca_text *message = &findings->message;
    message->length = 0;
    if (!item)
        return message;
    lca_name_add_readable(message, item->kernel.name);
    if (item->kernel.arch)
        lca_text_add(message, " for %s", item->kernel.arch);
    if (item->unit)
        lca_text_add(message, " in %s", item->unit);
    lca_text_add(message, ": ");
    return message;
}

void lca_finding_end(lca_findings *findings, const char *code, const lca_listed *now,
                     const lca_listed *before, lca_outcome outcome)
{
    lca_text *message = &findings->message;
    lca_linked_finding *link = lca_kernels_allocate(findings->now, sizeof *link);
    const char *text = lca_kernels_keep(findings->now, lca_text_string(message), message->length);
    message->failed |= !link || !text;
    if (message->failed)
        return;
    link->finding = (lca_finding){code, text, now ? &now->kernel : NULL,
                                  before ? &before->kernel : NULL, outcome};
    link->older = findings->newest;
    findings->newest = link;
    findings->verdict.finding_count++;
    if (outcome > findings->verdict.outcome)
        findings->verdict.outcome = outcome;
}

const lca_subject *lca_finding_subject(const lca_verdict *verdict, const lca_finding *finding)
{
    const lca_findings *findings = (const lca_findings *)verdict;
    const lca_listed *item = (const lca_listed *)finding->kernel;
    return item ? &findings->subjects[item - findings->now->items] : NULL;
}

lca_status lca_findings_apply_waivers(lca_findings *findings)
{
    lca_waiver_index index = {0};
    lca_status status = lca_waiver_index_build(&findings->baseline, findings->before, &index);
    for (size_t i = 0; i < findings->now->count && status == LCA_OK; i++)
        status = lca_waivers_find(&index, &findings->now->items[i].kernel,
                                  findings->subjects[i].waivers);
    lca_waiver_index_free(&index);
    return status;
}

void lca_finding_violation(lca_findings *findings, const char *code, const lca_listed *now,
                           const lca_listed *before, lca_gate_rule rule, lca_outcome outcome)
{
    const lca_waiver *waiver = findings->subjects[now - findings->now->items].waivers[rule];
    if (waiver && outcome > LCA_WAIVED) {
        outcome = LCA_WAIVED;
        if (waiver->reason)
            lca_text_add(&findings->message, " (%s)", waiver->reason);
    }
    lca_finding_end(findings, code, now, before, outcome);
}

void lca_findings_check_waivers(lca_findings *findings)
{
    for (size_t i = 0; i < findings->baseline.waiver_count; i++) {
        const lca_waiver *waiver = &findings->baseline.waivers[i];
        if (waiver->is_used)
            continue;
        lca_text_add(lca_finding_begin(findings, NULL),
                     "%s: the waiver for '%s' names none of these kernels; correct or delete it",
                     findings->before->source_name, waiver->kernel);
        lca_finding_end(findings, "unused_waiver", NULL, NULL, LCA_NOTED);
    }
}

lca_status lca_findings_finish(lca_findings *findings)
{
    size_t count = findings->verdict.finding_count;
    const lca_finding **sorted =
        lca_kernels_allocate(findings->now, count * sizeof(const lca_finding *));
    if (!sorted || findings->message.failed)
        return LCA_FAIL_MEMORY();
    for (uint32_t outcome = LCA_NOTED; outcome <= LCA_FAILED; outcome++)
        for (const lca_linked_finding *link = findings->newest; link; link = link->older)
            if (link->finding.outcome == outcome)
                sorted[--count] = &link->finding;
    findings->verdict.findings = sorted;
    findings->verdict.kernel_count = findings->now->count;
    findings->verdict.baseline = findings->new_baseline.bytes;
    return LCA_OK;
}

void lca_verdict_free(lca_verdict *verdict)
{
    if (!verdict)
        return;
    lca_findings *findings = (lca_findings *)verdict;
    lca_text_free(&findings->message);
    lca_text_free(&findings->new_baseline);
    lca_baseline_free(&findings->baseline);
    for (size_t i = 0; i < findings->selection_count; i++)
        lca_kernels_free(findings->selections[i]);
    free(findings->selections);
    free(findings->subjects);
    lca_kernels_free(findings->before);
    lca_kernels_free(findings->now);
    free(findings);
}
