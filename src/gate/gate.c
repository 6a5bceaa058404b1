/* Gathering a build's kernels, walking them beside the baseline's, and making the new baseline. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/sized.h"
#include "binary/names.h"
#include "gate/matches.h"
#include "gate/rules.h"

enum { KNOWN_FLAGS = LCA_GATE_NO_SPILLS | LCA_GATE_UPDATE | LCA_GATE_PARTIAL };

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Each kernel gets the name and the unit that it would have in any other build. */
static lca_status add_stable(lca_subject subject, lca_text *name, lca_findings *findings)
{
    const lca_listed *item = &subject.list->items[subject.indices[0]];
    lca_kernels *now = findings->now;
    name->length = 0;
    lca_name_add_stable(name, item->kernel.name);
    lca_kernel kernel = item->kernel;
    kernel.name = name->length ? name->bytes : "";
    if (name->failed)
        return LCA_FAIL_MEMORY();
    if (LCA_GROW(findings->subjects, now->count, findings->subject_capacity) != LCA_OK)
        return LCA_ERR_MEMORY;
    findings->subjects[now->count] = subject;
    lca_listed *added = NULL;
    lca_status status = lca_kernels_add(now, &kernel, &added);
    if (status != LCA_OK)
        return status;
    const char *unit = file_name(item->unit ? item->unit : subject.list->source_name);
    added->unit = lca_kernels_keep(now, unit, strlen(unit));
    return added->unit ? LCA_OK : LCA_FAIL_MEMORY();
}

static int carveout_of(const lca_kernel *kernel)
{
    return kernel->flags & LCA_KERNEL_CARVEOUT ? (int)kernel->carveout_percent : -1;
}

static int order_by_code(const lca_listed *a, const lca_listed *b)
{
    int order = lca_order_by_figures(a, b);
    order = order ? order : carveout_of(&a->kernel) - carveout_of(&b->kernel);
    return order ? order : (a->image > b->image) - (a->image < b->image);
}

static int launches_together(const void *left, const void *right, void *items)
{
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    int order = order_by_code((const lca_listed *)items + a, (const lca_listed *)items + b);
    return order ? order : (a > b) - (a < b);
}

/* A kernel that is listed once for each of its launches is one kernel of the build. */
static lca_status add_subjects(const lca_kernels *list, lca_findings *findings)
{
    size_t *indices = lca_kernels_allocate(findings->now, list->count * sizeof *indices);
    if (!indices)
        return LCA_FAIL_MEMORY();
    for (size_t i = 0; i < list->count; i++)
        indices[i] = i;
    bool has_launches = list->count && list->items[0].launch;
    if (has_launches)
        qsort_r(indices, list->count, sizeof *indices, launches_together, list->items);
    lca_text name = {0};
    lca_status status = LCA_OK;
    for (size_t first = 0, end = 0; first < list->count && status == LCA_OK; first = end) {
        for (end++; has_launches && end < list->count; end++)
            if (order_by_code(&list->items[indices[first]], &list->items[indices[end]]))
                break;
        status = add_stable(
            (lca_subject){.list = list, .indices = indices + first, .count = end - first}, &name,
            findings);
    }
    lca_text_free(&name);
    return status;
}

/* One note for each kind of caveat, since a library may have thousands of the same. */
static void note_caveats(const lca_gate *gate, const lca_kernels *list, lca_findings *findings)
{
    static const char *const codes[] = {"regs_unknown", "regs_estimated", "not_linked",
                                        "dynamic_smem_missing"};
    for (size_t kind = 0; kind < LCA_COUNT(codes); kind++) {
        const lca_note *first = NULL;
        size_t count = 0;
        for (size_t i = 0; i < list->count; i++) {
            const lca_note *caveat = lca_listed_caveat(&list->items[i], gate->problem);
            if (caveat && strcmp(caveat->code, codes[kind]) == 0 && !count++)
                first = caveat;
        }
        if (!first)
            continue;
        lca_text_add(lca_finding_begin(findings, NULL), "%s: for %zu kernel%s, %s",
                     list->source_name, count, count == 1 ? "" : "s", first->message);
        lca_finding_end(findings, codes[kind], NULL, NULL, LCA_NOTED);
    }
}

static void note_unreported_spills(const lca_kernels *list, lca_findings *findings)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const lca_kernel *kernel = &list->items[i].kernel;
        count += kernel->regs && !(kernel->flags & LCA_KERNEL_SPILLS_KNOWN) && !kernel->stack_bytes;
    }
    if (!count)
        return;
    lca_text_add(lca_finding_begin(findings, NULL),
                 "%s: the spills of %zu kernel%s are not reported; with no stack shown, they are "
                 "taken to be none",
                 list->source_name, count, count == 1 ? "" : "s");
    lca_finding_end(findings, "spills_not_reported", NULL, NULL, LCA_NOTED);
}

/* Kernels that a list leaves out make the gate partial, so that they do not count as removed. */
static lca_status gather(lca_gate *gate, const lca_kernels *list, lca_findings *findings)
{
    /* Even the figures that such a log has may be of code that was never made. */
    for (size_t i = 0; i < list->warning_count; i++)
        if (strcmp(list->warnings[i].code, "build_failed") == 0)
            return LCA_FAIL(LCA_ERR_INPUT, "%s", list->warnings[i].message);
    lca_kernels *selected = NULL;
    lca_status status = lca_kernels_select(list, NULL, gate->device, &selected);
    findings->selections[findings->selection_count++] = selected;
    if (status == LCA_ERR_LAUNCH || lca_kernels_warning(selected, 0) ||
        (list->count && list->items[0].launch))
        gate->flags |= LCA_GATE_PARTIAL;
    if (status == LCA_ERR_LAUNCH) {
        lca_text_add(lca_finding_begin(findings, NULL), "%s", lca_error());
        lca_finding_end(findings, "no_code_for_gpu", NULL, NULL, LCA_FAILED);
        return LCA_OK;
    }
    if (status != LCA_OK)
        return status;
    for (size_t i = 0; i < selected->warning_count; i++) {
        /* A library may hold code for other GPUs by design; any other warning hides a kernel. */
        const lca_note *warning = &selected->warnings[i];
        bool by_design = strcmp(warning->code, "no_code_for_gpu") == 0;
        lca_text_add(lca_finding_begin(findings, NULL), "%s", warning->message);
        lca_finding_end(findings, warning->code, NULL, NULL, by_design ? LCA_NOTED : LCA_UNCHECKED);
    }
    note_caveats(gate, selected, findings);
    if (gate->flags & LCA_GATE_NO_SPILLS)
        note_unreported_spills(selected, findings);
    return add_subjects(selected, findings);
}

/* `own` is the last architecture that was looked up. */
static lca_status find_architecture(const lca_listed *item, lca_device *own)
{
    if (!item->target.cc)
        return LCA_FAIL(LCA_ERR_INPUT, "%s: no architecture is given for %.200s; name the GPU",
                        item->unit, item->kernel.name);
    if (own->cc == item->target.cc)
        return LCA_OK;
    *own = (lca_device)LCA_DEVICE_INIT;
    own->cc = item->target.cc;
    snprintf(own->name, sizeof own->name, "sm_%u", own->cc);
    return lca_device_complete(own);
}

static void note_identity(const lca_listed *now, const lca_listed *before, lca_findings *findings)
{
    if (!before) {
        lca_text_add(lca_finding_begin(findings, now),
                     "new, so it has nothing to be compared with");
        lca_finding_end(findings, "new_kernel", now, NULL, LCA_NOTED);
    } else if (strcmp(now->kernel.name, before->kernel.name) != 0) {
        lca_text *message = lca_finding_begin(findings, now);
        lca_text_add(message, "compared with the baseline's ");
        lca_name_add_readable(message, before->kernel.name);
        lca_finding_end(findings, "renamed_kernel", now, before, LCA_NOTED);
    }
}

static lca_status judge_each(const lca_gate *gate, const lca_matches *matches,
                             lca_findings *findings)
{
    lca_device own = LCA_DEVICE_INIT;
    lca_gate applied = *gate;
    applied.device = gate->device ? gate->device : &own;
    size_t paired = 0;
    for (size_t i = 0; i < findings->now->count; i++) {
        const lca_listed *now = &findings->now->items[i];
        lca_status status = gate->device ? LCA_OK : find_architecture(now, &own);
        if (status == LCA_OK)
            status = lca_rules_apply(&applied, now, matches->before[i], findings);
        if (status != LCA_OK)
            return status;
        if (gate->baseline)
            note_identity(now, matches->before[i], findings);
        paired += matches->before[i] != NULL;
    }
    if (gate->baseline && !paired && findings->now->count && !(gate->flags & LCA_GATE_UPDATE)) {
        lca_text_add(lca_finding_begin(findings, NULL),
                     "%s: it has none of these kernels for these architectures; check that it is "
                     "the right baseline, or update it",
                     findings->before->source_name);
        lca_finding_end(findings, "nothing_compared", NULL, NULL, LCA_UNCHECKED);
    }
    return LCA_OK;
}

static bool is_removed(const lca_gate *gate, enum lca_fate fate)
{
    return fate == LCA_FATE_GONE && !(gate->flags & LCA_GATE_PARTIAL);
}

static void note_removed(const lca_gate *gate, const lca_matches *matches, lca_findings *findings)
{
    for (size_t i = 0; i < findings->before->count; i++) {
        const lca_listed *before = &findings->before->items[i];
        if (!is_removed(gate, matches->fates[i]))
            continue;
        lca_text_add(lca_finding_begin(findings, before), "in the baseline, but no longer built");
        lca_finding_end(findings, "removed_kernel", NULL, before, LCA_NOTED);
    }
}

static lca_status write_update(const lca_gate *gate, const lca_matches *matches,
                               lca_findings *findings)
{
    const lca_kernels *now = findings->now;
    const lca_kernels *before = findings->before;
    lca_listed *all = calloc(now->count + before->count + 1, sizeof *all);
    if (!all)
        return LCA_FAIL_MEMORY();
    size_t count = now->count;
    memcpy(all, now->items, count * sizeof *all);
    for (size_t i = 0; i < before->count; i++)
        if (matches->fates[i] != LCA_FATE_MATCHED && !is_removed(gate, matches->fates[i]))
            all[count++] = before->items[i];
    lca_status status =
        lca_baseline_write(&findings->baseline, all, count, &findings->new_baseline);
    free(all);
    return status;
}

static lca_status judge(const lca_gate *gate, lca_findings *findings)
{
    lca_matches matches = {0};
    lca_status status = lca_matches_find(findings->now, findings->before,
                                         gate->device ? gate->device->cc : 0, &matches);
    if (status == LCA_OK)
        status = lca_findings_apply_waivers(findings);
    if (status == LCA_OK)
        status = judge_each(gate, &matches, findings);
    if (status == LCA_OK) {
        note_removed(gate, &matches, findings);
        if (!(gate->flags & LCA_GATE_PARTIAL))
            lca_findings_check_waivers(findings);
        if (gate->flags & LCA_GATE_UPDATE)
            status = write_update(gate, &matches, findings);
    }
    lca_matches_free(&matches);
    return status;
}

static lca_status run(lca_gate *gate, const lca_kernels *const *lists, size_t list_count,
                      lca_findings *findings)
{
    findings->selections = calloc(list_count, sizeof(lca_kernels *));
    lca_status status =
        findings->selections ? lca_kernels_new("the build", &findings->now) : LCA_FAIL_MEMORY();
    if (status == LCA_OK)
        status = lca_kernels_new(gate->baseline_name ? gate->baseline_name : "the baseline",
                                 &findings->before);
    if (status == LCA_OK && gate->baseline)
        status = lca_baseline_read(gate->baseline, gate->baseline_length, findings->before,
                                   &findings->baseline);
    for (size_t i = 0; i < list_count && status == LCA_OK; i++)
        status = gather(gate, lists[i], findings);
    if (status == LCA_OK && findings->now->count)
        status = judge(gate, findings);
    return status == LCA_OK ? lca_findings_finish(findings) : status;
}

/* Points `ours` at copies of the caller's structs that are of this release's size. */
static lca_status import(const lca_gate *theirs, lca_gate *ours, lca_device *device,
                         lca_problem *problem)
{
    lca_status status = LCA_IMPORT(lca_gate, ours, theirs);
    if (status != LCA_OK)
        return status;
    if (!(ours->min_occupancy >= 0 && ours->min_occupancy <= 1) ||
        (ours->flags & ~(uint32_t)KNOWN_FLAGS))
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the gate has unknown flags, or a min_occupancy outside "
                                          "0 to 1; see <lcadvise/io/gate.h>");
    *problem = (lca_problem)LCA_PROBLEM_INIT;
    if (ours->problem)
        status = LCA_IMPORT(lca_problem, problem, ours->problem);
    if (status == LCA_OK && ours->device)
        status = LCA_IMPORT(lca_device, device, ours->device);
    ours->problem = problem;
    ours->device = ours->device ? device : NULL;
    return status;
}

lca_status lca_gate_check(const lca_gate *gate, const lca_kernels *const *lists, size_t list_count,
                          lca_verdict **verdict)
{
    if (verdict)
        *verdict = NULL;
    if (!verdict || !lists || !list_count)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "lca_gate_check: pass at least one list of kernels, and a verdict to set");
    lca_gate ours;
    lca_device device;
    lca_problem problem;
    lca_status status = import(gate, &ours, &device, &problem);
    if (status != LCA_OK)
        return status;
    lca_findings *findings = calloc(1, sizeof *findings);
    if (!findings)
        return LCA_FAIL_MEMORY();
    status = run(&ours, lists, list_count, findings);
    if (status == LCA_OK)
        *verdict = &findings->verdict;
    else
        lca_verdict_free(&findings->verdict);
    return status;
}
