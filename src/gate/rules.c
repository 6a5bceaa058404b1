#include "gate/rules.h"

#include <string.h>

#include "advise/parts.h"
#include "binary/code.h"
#include "gate/cliff.h"
#include "gate/matches.h"

/* Occupancy is shown to a tenth of a percent, and a minimum copied from there must pass. */
static const double shown_error = 0.0005;

typedef struct trial {
    const lca_gate *gate;
    const lca_listed *now;
    const lca_listed *before;
    const lca_subject *subject;
    const lca_listed *launched; /* The item of the subject's list whose launch is being judged. */
    lca_findings *findings;
    lca_problem problem;
    lca_setup setup;
    lca_standing best;
} trial;

static lca_text *begin(const trial *on)
{
    return lca_finding_begin(on->findings, on->now);
}

static void violation(const trial *on, const char *code, lca_gate_rule rule, lca_outcome outcome)
{
    lca_finding_violation(on->findings, code, on->now, on->before, rule, outcome);
}

static void note(const trial *on, const char *code)
{
    lca_finding_end(on->findings, code, on->now, on->before, LCA_NOTED);
}

/* An update accepts whatever differs from the baseline. */
static lca_outcome unless_updating(const trial *on, lca_outcome outcome)
{
    return on->gate->flags & LCA_GATE_UPDATE ? LCA_NOTED : outcome;
}

static lca_digits percent(double fraction)
{
    return lca_decimal(100 * fraction, 1);
}

static void add_standing(lca_text *out, const lca_standing *standing)
{
    lca_text_add(out, "%s%% (%u block%s of %s per SM)", percent(standing->occupancy.fraction).text,
                 standing->occupancy.blocks_per_sm,
                 standing->occupancy.blocks_per_sm == 1 ? "" : "s",
                 lca_shape(standing->block).text);
}

/* ---- Whether it runs ---- */

/* The command's own judgement, with the kernel's code if there is any. */
static lca_status judge(const trial *on, lca_advice **advice)
{
    lca_kernel kernel = on->now->kernel;
    /* The gate's options, and most records, cannot say what cluster a launch has. */
    if (!on->problem.cluster)
        kernel.flags &= ~(uint32_t)LCA_KERNEL_NEEDS_CLUSTER;
    lca_code code;
    lca_status status = LCA_ERR_NOT_FOUND;
    const lca_kernels *list = on->subject->list;
    if (on->problem.block[0])
        status = lca_kernels_read_code(list, (size_t)(on->launched - list->items), &code);
    if (status == LCA_ERR_MEMORY)
        return status;
    return lca_advise_parts(on->gate->device, &kernel, status == LCA_OK ? &code : NULL,
                            &on->problem, 1, 0, advice);
}

static lca_status check_launch(const trial *on, bool *runs)
{
    const lca_kernel *kernel = &on->now->kernel;
    bool may_refuse = kernel->max_block_threads || kernel->required_block[0] || on->launched->image;
    *runs = on->best.occupancy.blocks_per_sm && !on->launched->launch &&
            !(may_refuse && on->problem.block[0]);
    if (*runs)
        return LCA_OK;
    lca_advice *advice = NULL;
    lca_status status = judge(on, &advice);
    *runs = status == LCA_OK;
    if (status == LCA_ERR_LAUNCH) {
        lca_text_add(begin(on), "cannot run: %s", advice->error->message);
        violation(on, "cannot_launch", LCA_GATE_RULE_LAUNCH, LCA_FAILED);
        status = LCA_OK;
    }
    for (size_t i = 0; *runs && i < advice->note_count; i++)
        if (strcmp(advice->notes[i]->code, "breaks_code") == 0) {
            lca_text_add(begin(on), "%s", advice->notes[i]->message);
            note(on, "breaks_code");
        }
    lca_advice_free(advice);
    return status;
}

/* ---- Occupancy ---- */

static void check_minimum(const trial *on)
{
    double least = on->gate->min_occupancy - shown_error;
    if (on->best.occupancy.fraction >= least)
        return;
    bool is_fixed = on->problem.block[0] || on->now->kernel.required_block[0];
    lca_text *message = begin(on);
    lca_text_add(message, "occupancy is %s", is_fixed ? "" : "at best ");
    add_standing(message, &on->best);
    lca_text_add(message, ", below the minimum of %s%%", percent(on->gate->min_occupancy).text);
    lca_explain_shortfall(&on->setup, &on->now->kernel, least, message);
    violation(on, "low_occupancy", LCA_GATE_RULE_OCCUPANCY, LCA_FAILED);
}

static void report_change(const trial *on, const lca_setup *setup, const lca_kernel *before,
                          const lca_standing *then, const lca_standing *now)
{
    bool fell = now->occupancy.fraction < then->occupancy.fraction;
    lca_text *message = begin(on);
    lca_text_add(message, "occupancy %s from ", fell ? "fell" : "rose");
    add_standing(message, then);
    lca_text_add(message, " to ");
    add_standing(message, now);
    if (fell) {
        lca_explain_loss(setup, before, &on->now->kernel, then->occupancy.fraction, message);
        violation(on, "lost_occupancy", LCA_GATE_RULE_OCCUPANCY, unless_updating(on, LCA_FAILED));
    } else {
        note(on, "gained_occupancy");
    }
}

/* The baseline's occupancy is worked out anew from its figures, so both sides share the device,
 * the problem and this release's tables. A loss in either view counts. */
static lca_status compare_occupancy(const trial *on)
{
    lca_kernel before = on->before->kernel;
    if (!before.regs)
        before.regs = on->now->kernel.regs;
    /* No baseline records these. */
    before.flags |= on->now->kernel.flags & (LCA_KERNEL_TENSOR_MEMORY | LCA_KERNEL_CARVEOUT);
    before.carveout_percent = on->now->kernel.carveout_percent;
    const lca_setup setups[] = {{on->gate->device, &on->problem, LCA_VIEW_USUAL}, on->setup};
    lca_standing then;
    lca_standing now;
    for (size_t i = 0; i < LCA_COUNT(setups); i++) {
        lca_status status = lca_standing_of(&setups[i], &before, &then);
        if (status == LCA_OK)
            status = lca_standing_of(&setups[i], &on->now->kernel, &now);
        if (status != LCA_OK)
            return status;
        bool fell = now.occupancy.fraction < then.occupancy.fraction;
        bool rose_at_best =
            setups[i].view == LCA_VIEW_BEST && now.occupancy.fraction > then.occupancy.fraction;
        if (fell || rose_at_best) {
            report_change(on, &setups[i], &before, &then, &now);
            break;
        }
    }
    return LCA_OK;
}

/* ---- Spills ---- */

static bool spills_are_known(const lca_kernel *kernel)
{
    return kernel->flags & LCA_KERNEL_SPILLS_KNOWN;
}

static uint64_t spill_bytes(const lca_kernel *kernel)
{
    return (uint64_t)kernel->spill_stores + kernel->spill_loads;
}

/* Where spills are not reported, a stack frame is the only sign of them. */
static bool may_spill(const lca_kernel *kernel)
{
    return spills_are_known(kernel) ? spill_bytes(kernel) > 0 : kernel->stack_bytes > 0;
}

static void check_stack(const trial *on, const lca_kernel *before, bool forbidden)
{
    uint32_t stack = on->now->kernel.stack_bytes;
    bool grew = before && stack > before->stack_bytes;
    if (!forbidden && !grew)
        return;
    lca_text *message = begin(on);
    if (grew)
        lca_text_add(message, "its stack grew from %u to %u bytes", before->stack_bytes, stack);
    else
        lca_text_add(message, "its stack is %u bytes", stack);
    lca_text_add(message, ", and the file does not say whether that is spills; %s",
                 on->now->target.is_ptx
                     ? "compile it for this GPU"
                     : "give the log of -Xptxas -v, or a binary from CUDA 12.6 or later");
    violation(on, "spills_unknown", LCA_GATE_RULE_SPILLS,
              forbidden ? LCA_UNCHECKED : unless_updating(on, LCA_UNCHECKED));
}

static void check_spills(const trial *on)
{
    const lca_kernel *now = &on->now->kernel;
    const lca_kernel *before = on->before ? &on->before->kernel : NULL;
    bool forbidden = on->gate->flags & LCA_GATE_NO_SPILLS;
    bool began = before && !may_spill(before);
    if (!may_spill(now))
        return;
    if (!spills_are_known(now)) {
        check_stack(on, before, forbidden);
    } else if (forbidden || began) {
        lca_text *message = begin(on);
        lca_text_add(message, "%s %u bytes of stores and %u of loads at %u registers",
                     began ? "began to spill:" : "spills", now->spill_stores, now->spill_loads,
                     now->regs);
        if (began && before->regs && before->regs != now->regs)
            lca_text_add(message, " (it had %u)", before->regs);
        violation(on, began ? "began_to_spill" : "spills", LCA_GATE_RULE_SPILLS,
                  forbidden ? LCA_FAILED : unless_updating(on, LCA_FAILED));
    } else if (before && spills_are_known(before) && spill_bytes(now) > spill_bytes(before)) {
        lca_text_add(begin(on), "spills more: %u bytes of stores and %u of loads, from %u and %u",
                     now->spill_stores, now->spill_loads, before->spill_stores,
                     before->spill_loads);
        note(on, "spills_more");
    }
}

/* ---- Code that has not been compiled ---- */

static void check_uncompiled(const trial *on)
{
    const lca_gate *gate = on->gate;
    bool has_limit = gate->min_occupancy > 0 || (gate->flags & LCA_GATE_NO_SPILLS);
    if (!has_limit && !on->before)
        return;
    lca_text_add(begin(on), "its registers and spills are unknown until its PTX is compiled; "
                            "build it with -arch=sm_NN");
    violation(on, "regs_unknown",
              gate->flags & LCA_GATE_NO_SPILLS ? LCA_GATE_RULE_SPILLS : LCA_GATE_RULE_OCCUPANCY,
              has_limit ? LCA_UNCHECKED : unless_updating(on, LCA_UNCHECKED));
}

static lca_status judge_launch(trial *on, size_t which)
{
    on->launched = &on->subject->list->items[on->subject->indices[which]];
    on->problem = *on->gate->problem;
    lca_listed_problem(on->launched, &on->problem);
    on->setup = (lca_setup){on->gate->device, &on->problem, LCA_VIEW_BEST};
    bool runs = false;
    lca_status status = lca_standing_of(&on->setup, &on->now->kernel, &on->best);
    if (status == LCA_OK)
        status = check_launch(on, &runs);
    if (status != LCA_OK)
        return status;
    if (runs)
        check_minimum(on);
    if (!on->now->kernel.regs && on->now->target.is_ptx) {
        if (!which)
            check_uncompiled(on);
        return LCA_OK;
    }
    if (!which)
        check_spills(on);
    bool changed = on->before && lca_order_by_figures(on->now, on->before) != 0;
    return changed ? compare_occupancy(on) : LCA_OK;
}

lca_status lca_rules_apply(const lca_gate *gate, const lca_listed *now, const lca_listed *before,
                           lca_findings *findings)
{
    trial on = {.gate = gate,
                .now = now,
                .before = before,
                .subject = &findings->subjects[now - findings->now->items],
                .findings = findings};
    lca_status status = LCA_OK;
    for (size_t i = 0; i < on.subject->count && status == LCA_OK; i++)
        status = judge_launch(&on, i);
    return status;
}
