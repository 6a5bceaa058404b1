#include "render/advice_json.h"

#include <math.h>
#include <stdlib.h>

#include "formats/device/json_write.h"
#include "gpu/inputs.h"
#include "render/coalescing.h"
#include "render/launch_text.h"

static void write_note(const char *key, const lca_note *note, lca_text *out)
{
    lca_json_open(out, key, '{');
    lca_json_string(out, "code", note->code);
    lca_json_string(out, "message", note->message);
    lca_json_close(out, '}');
}

/* A NULL choice has the same keys, so that readers need not test for them. */
static void write_choice_members(const lca_choice *choice, bool runs, lca_text *out)
{
    static const lca_occupancy none;
    static const lca_choice no_choice = {.occupancy = &none};
    choice = choice ? choice : &no_choice;
    const lca_occupancy *occupancy = choice->occupancy;
    lca_json_sides(out, "block", choice->block);
    lca_json_sides(out, "grid", choice->grid);
    lca_json_integer(out, "dynamic_smem", choice->dynamic_smem);
    lca_json_integer(out, "blocks_per_sm", occupancy->blocks_per_sm);
    lca_json_real(out, "occupancy", occupancy->fraction);
    lca_json_open(out, "limited_by", '[');
    for (lca_limit limit = 0; lca_limit_name(limit); limit++)
        if (occupancy->limited_by >> limit & 1)
            lca_json_string(out, NULL, lca_limit_name(limit));
    lca_json_close(out, ']');
    lca_json_bool(out, "needs_opt_in", choice->needs_opt_in);
    lca_json_integer_or_null(out, "resident_blocks", choice->resident_blocks,
                             choice->resident_blocks);
    lca_json_sides(out, "cluster", choice->cluster);
    lca_json_real(out, "waves", choice->waves > 0 ? choice->waves : NAN);
    lca_json_integer(out, "idle_threads", choice->idle_threads);
    lca_json_real(out, "estimated_speed", runs ? choice->relative_speed : NAN);
}

static void write_resources(const char *key, uint32_t regs, uint64_t smem, lca_text *out)
{
    lca_json_open(out, key, '{');
    lca_json_integer(out, "regs", regs);
    lca_json_integer(out, "smem", smem);
    lca_json_close(out, '}');
}

static void write_instead(const lca_advice *advice, lca_text *out)
{
    if (!advice->instead) {
        lca_json_null(out, "instead");
        return;
    }
    lca_json_open(out, "instead", '{');
    write_choice_members(advice->instead, true, out);
    lca_json_real(out, "gain", advice->gain);
    lca_json_real(out, "gain_low", advice->gain_low);
    lca_json_real(out, "gain_high", advice->gain_high);
    lca_json_close(out, '}');
}

static void write_advice_members(const lca_advice *advice, lca_text *out)
{
    const lca_choice *first = advice->choice_count ? advice->choices[0] : NULL;
    write_choice_members(first, first && !advice->error, out);
    lca_json_string(out, "mapping",
                    advice->problem ? lca_mapping_name(advice->problem->mapping) : NULL);
    lca_json_integer(out, "max_block_threads", advice->max_block_threads);
    lca_json_bool(out, "empty", advice->empty);
    write_resources("spare", advice->spare_regs, advice->spare_smem, out);
    write_resources("cut", advice->cut_regs, advice->cut_smem, out);
    lca_json_string(out, "reason", advice->reason);
    lca_json_string(out, "safety", lca_safety_name(advice->safety));
    lca_json_string(out, "safety_reason", advice->safety_reason);
    write_instead(advice, out);
    lca_json_open(out, "alternatives", '[');
    for (size_t i = 1; i < advice->choice_count; i++) {
        lca_json_open(out, NULL, '{');
        write_choice_members(advice->choices[i], true, out);
        lca_json_close(out, '}');
    }
    lca_json_close(out, ']');
}

static void write_budget(const lca_options *options, const lca_answer *found, lca_text *out)
{
    uint32_t blocks = (uint32_t)lca_options_number(options, LCA_OPTION_BLOCKS_PER_SM);
    lca_json_open(out, "budget", '{');
    lca_json_integer(out, "blocks_per_sm", blocks);
    lca_json_integer(out, "max_regs", found->budget.max_regs);
    lca_json_integer(out, "max_dynamic_smem", found->budget.max_dynamic_smem);
    lca_json_string(out, "launch_bounds",
                    lca_launch_bounds(found->advice->problem->block, blocks).text);
    lca_json_close(out, '}');
}

static void write_bounds(const lca_advice *advice, const lca_kernel *bounded, lca_text *out)
{
    if (!advice->bounds_blocks) {
        lca_json_null(out, "bounds");
        return;
    }
    lca_json_open(out, "bounds", '{');
    lca_json_string(out, "launch_bounds",
                    lca_launch_bounds(advice->choices[0]->block, advice->bounds_blocks).text);
    lca_json_real(out, "gain", lca_bounds_hold(advice, bounded) ? advice->bounds_gain : NAN);
    lca_json_integer_or_null(out, "regs", bounded->regs, bounded->regs);
    lca_json_integer_or_null(out, "spill_stores", bounded->regs, bounded->spill_stores);
    lca_json_integer_or_null(out, "spill_loads", bounded->regs, bounded->spill_loads);
    lca_json_close(out, '}');
}

static void write_step(const char *key, const lca_step *step, lca_text *out)
{
    lca_json_open(out, key, '{');
    lca_json_string(out, "code", step->code);
    lca_json_string(out, "title", step->title);
    lca_json_string(out, "working", step->working);
    lca_json_real(out, "value", step->value);
    if (step->hardware)
        write_step("hardware", step->hardware, out);
    lca_json_close(out, '}');
}

static void write_kernel(const char *key, const char *name, const char *unit,
                         const lca_kernel *kernel, lca_text *out)
{
    char *readable = NULL;
    bool spills_known = kernel->flags & LCA_KERNEL_SPILLS_KNOWN;
    out->failed |= name && lca_demangle(name, &readable) != LCA_OK;
    lca_json_open(out, key, '{');
    lca_json_string(out, "name", name);
    lca_json_string(out, "demangled", readable);
    lca_json_string(out, "unit", unit);
    lca_json_string(out, "arch", kernel->arch);
    lca_json_integer_or_null(out, "regs", kernel->regs, kernel->regs);
    lca_json_integer(out, "static_smem", kernel->static_smem);
    lca_json_integer_or_null(out, "spill_stores", spills_known, kernel->spill_stores);
    lca_json_integer_or_null(out, "spill_loads", spills_known, kernel->spill_loads);
    lca_json_integer(out, "stack_bytes", kernel->stack_bytes);
    lca_json_integer(out, "barriers", kernel->barriers);
    lca_json_integer_or_null(out, "launch_bounds", kernel->max_block_threads,
                             kernel->max_block_threads);
    lca_json_sides(out, "required_block", kernel->required_block);
    lca_json_close(out, '}');
    free(readable);
}

void lca_write_kernel_json(const char *key, const lca_kernel *kernel, lca_text *out)
{
    if (kernel)
        write_kernel(key, kernel->name, NULL, kernel, out);
    else
        lca_json_null(out, key);
}

void lca_write_answer_members(const lca_batch *asked, const lca_job *job, const lca_answer *found,
                              lca_text *out)
{
    static const lca_kernel no_kernel;
    static const lca_advice no_advice = {
        .kernel = &no_kernel, .reason = "", .safety_reason = "there is no code to read"};
    const lca_advice *advice = found->advice ? found->advice : &no_advice;
    const lca_kernel *listed = lca_job_kernel(job);
    lca_json_open(out, "device", '{');
    lca_write_device_members(job->device, out);
    lca_json_close(out, '}');
    write_kernel("kernel", listed ? listed->name : NULL,
                 listed ? lca_kernels_unit(job->kernels, job->index) : NULL, advice->kernel, out);
    write_advice_members(advice, out);
    write_bounds(advice, &found->bounded, out);
    const char *access = lca_options_access(asked->options);
    lca_write_warp_members(found->advice, access,
                           access || lca_options_has(asked->options, LCA_OPTION_EXPLAIN), out);

    lca_json_open(out, "notes", '[');
    for (size_t i = 0; i < advice->note_count; i++)
        write_note(NULL, advice->notes[i], out);
    for (size_t i = 0; i < found->note_count; i++)
        write_note(NULL, &found->notes[i], out);
    if (asked->no_gpu)
        write_note(NULL, &(lca_note){"no_gpu", asked->no_gpu}, out);
    lca_json_close(out, ']');
    if (found->error.code)
        write_note("error", &found->error, out);
    if (found->advice && found->has_budget)
        write_budget(asked->options, found, out);
    if (lca_options_has(asked->options, LCA_OPTION_EXPLAIN) ||
        lca_options_has(asked->options, LCA_OPTION_TEXTBOOK)) {
        lca_json_open(out, "steps", '[');
        for (size_t i = 0; i < advice->step_count; i++)
            write_step(NULL, advice->steps[i], out);
        lca_json_close(out, ']');
    }
}
