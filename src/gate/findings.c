#include "gate/findings.h"

#include <stdlib.h>
#include <string.h>

#include "binary/names.h"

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

static bool covers(lca_findings *findings, const lca_waiver *waiver, const lca_kernel *kernel)
{
    if (waiver->arch && (!kernel->arch || strcmp(waiver->arch, kernel->arch) != 0))
        return false;
    lca_text name = {0};
    lca_name_add_stable(&name, waiver->kernel);
    bool named = strcmp(lca_text_string(&name), kernel->name) == 0;
    lca_name_parts parts = lca_name_split(waiver->kernel);
    if (!named && memmem(kernel->name, strlen(kernel->name), waiver->kernel + parts.function,
                         parts.arguments - parts.function)) {
        name.length = 0;
        lca_name_add_readable(&name, kernel->name);
        named = lca_name_compare(lca_text_string(&name), waiver->kernel) != LCA_MATCH_NONE;
    }
    findings->message.failed |= name.failed;
    lca_text_free(&name);
    return named;
}

void lca_finding_violation(lca_findings *findings, const char *code, const lca_listed *now,
                           const lca_listed *before, lca_gate_rule rule, lca_outcome outcome)
{
    for (size_t i = 0; i < findings->baseline.waiver_count && outcome > LCA_WAIVED; i++) {
        const lca_waiver *waiver = &findings->baseline.waivers[i];
        if (!(waiver->rules & 1U << rule) || !covers(findings, waiver, &now->kernel))
            continue;
        outcome = LCA_WAIVED;
        if (waiver->reason)
            lca_text_add(&findings->message, " (%s)", waiver->reason);
    }
    lca_finding_end(findings, code, now, before, outcome);
}

void lca_findings_check_waivers(lca_findings *findings)
{
    const lca_kernels *now = findings->now;
    for (size_t i = 0; i < findings->baseline.waiver_count; i++) {
        const lca_waiver *waiver = &findings->baseline.waivers[i];
        bool used = false;
        for (size_t k = 0; k < now->count && !used; k++)
            used = covers(findings, waiver, &now->items[k].kernel);
        if (used)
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
    lca_kernels_free(findings->before);
    lca_kernels_free(findings->now);
    free(findings);
}
