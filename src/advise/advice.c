/* lca_advise(): a ranking turned into launches for the exact size. */
#include "advise/advice.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/sized.h"
#include "gpu/budget.h"
#include "gpu/code.h"
#include "gpu/violation.h"

static uint64_t idle_threads(const lca_inputs *inputs, const lca_choice *choice)
{
    uint64_t extents[3];
    uint32_t span[3];
    if (!inputs->problem.dims)
        return 0;
    lca_inputs_extents(inputs, inputs->problem.size, extents);
    lca_block_span(inputs, choice->block, span);
    uint64_t threads = lca_volume(choice->block);
    uint64_t launched = lca_product(lca_blocks_of(&inputs->kernel, choice), threads);
    uint64_t elements = lca_product(lca_product(extents[0], extents[1]), extents[2]);
    uint64_t busy = lca_divide_up(elements, lca_volume(span) / threads);
    return launched - lca_least(busy, launched);
}

const lca_choice *lca_builder_choice(lca_builder *builder, const lca_inputs *inputs,
                                     const lca_candidate *candidate, float fastest)
{
    struct {
        lca_choice choice;
        lca_occupancy occupancy;
    } *both = lca_builder_allocate(builder, sizeof *both);
    if (!both)
        return NULL;
    lca_choice *choice = &both->choice;
    lca_demand demand = lca_demand_of(inputs, candidate->block);
    lca_working working;
    lca_work_out(inputs, &demand, &working);
    both->occupancy = working.result;
    choice->occupancy = &both->occupancy;
    memcpy(choice->block, candidate->block, sizeof choice->block);
    if (candidate->blocks_per_sm && !lca_grid_is_open(inputs))
        lca_fit_grid(inputs, candidate, inputs->problem.size, choice->grid);
    if (lca_volume(inputs->cluster) > 1 || (inputs->kernel.flags & LCA_KERNEL_NEEDS_CLUSTER))
        memcpy(choice->cluster, inputs->cluster, sizeof choice->cluster);
    choice->dynamic_smem = demand.smem - inputs->kernel.static_smem;
    choice->needs_opt_in = choice->dynamic_smem && working.result.blocks_per_sm &&
                           lca_exceeds(demand.smem, inputs->device.smem_per_block);
    choice->resident_blocks = candidate->resident_blocks;
    choice->idle_threads = idle_threads(inputs, choice);
    if (candidate->resident_blocks)
        choice->waves = (double)lca_blocks_of(&inputs->kernel, choice) / candidate->resident_blocks;
    if (candidate->microseconds > 0)
        choice->relative_speed = lca_minf(fastest / candidate->microseconds, 1);
    return choice;
}

static bool same_launch(const lca_choice *a, const lca_choice *b)
{
    return !memcmp(a->block, b->block, sizeof a->block) &&
           !memcmp(a->grid, b->grid, sizeof a->grid);
}

bool lca_offers_others(const lca_builder *builder, const lca_contest *contest)
{
    const lca_problem *problem = &builder->inputs.problem;
    return !problem->block[0] || contest->safety != LCA_SAFETY_UNPROVED ||
           ((problem->flags & LCA_ANY_BLOCK) && !builder->inputs.cover.is_proved);
}

static void write_choices(lca_builder *builder, const lca_contest *s, size_t top)
{
    const lca_choice **choices = lca_builder_allocate(builder, s->count * sizeof(lca_choice *));
    size_t count = 0;
    for (size_t i = 0; choices && i < s->count && count < top; i++) {
        const lca_choice *choice = lca_builder_choice(builder, i ? &s->open : &builder->inputs,
                                                      &s->candidates[i], s->fastest);
        bool is_new = choice != NULL;
        for (size_t earlier = 0; is_new && earlier < count; earlier++)
            is_new = !same_launch(choices[earlier], choice);
        if (is_new)
            choices[count++] = choice;
    }
    /* Under a halo only some shapes are searched for the largest block. */
    for (size_t i = 0; s->can_run && builder->inputs.problem.halo && i < count; i++)
        builder->advice.max_block_threads =
            (uint32_t)lca_most(builder->advice.max_block_threads, lca_volume(choices[i]->block));
    builder->advice.choices = choices;
    builder->advice.choice_count = count;
}

/* The fastest candidate of the next block size above `threads`; NULL past the largest. */
static const lca_candidate *next_size(const lca_contest *s, uint64_t threads)
{
    const lca_candidates *list = &s->open_ranking.list;
    const lca_candidate *best = NULL;
    for (const lca_candidate *candidate = list->candidates;
         candidate < list->candidates + list->count; candidate++) {
        uint64_t size = lca_volume(candidate->block);
        if (size <= threads || (best && size > lca_volume(best->block)))
            continue;
        if (!best || size < lca_volume(best->block) || candidate->microseconds < best->microseconds)
            best = candidate;
    }
    return best;
}

static void write_by_size(lca_builder *builder, const lca_contest *s)
{
    const lca_choice **by_size =
        lca_builder_allocate(builder, s->open_ranking.list.count * sizeof(lca_choice *));
    builder->advice.by_size = by_size;
    for (const lca_candidate *candidate = next_size(s, 0); by_size && candidate;
         candidate = next_size(s, lca_volume(candidate->block)))
        if (lca_contest_admits(s, candidate))
            by_size[builder->advice.by_size_count++] =
                lca_builder_choice(builder, &s->open, candidate, s->fastest);
}

static void write_error(lca_builder *builder, const uint32_t block[3])
{
    lca_violation_text text;
    lca_violation_text_of(&builder->inputs, block, builder->violation, &text);
    builder->advice.error =
        lca_builder_note(builder, text.code, lca_builder_print(builder, "%s", text.message));
}

static void write_advice(lca_builder *builder, size_t top, unsigned parts, lca_contest *s)
{
    const lca_inputs *inputs = &builder->inputs;
    const lca_problem *problem = &inputs->problem;
    lca_advice *advice = &builder->advice;
    /* Where the code is read and not proved, a block of the caller's has no rivals. */
    bool stands_alone = inputs->safety == LCA_SAFETY_UNPROVED && !(problem->flags & LCA_ANY_BLOCK);
    lca_contest_hold(inputs, stands_alone && problem->block[0] && !parts ? 0 : top, s);
    builder->violation = s->violation;
    lca_demand demand = lca_demand_of(inputs, s->block);
    lca_work_out(inputs, &demand, &builder->working);
    lca_headroom(inputs, &builder->working, advice);
    advice->max_block_threads = lca_largest_block(inputs);
    advice->empty = !problem->size[0] || !problem->size[1] || !problem->size[2];
    advice->reason = "";

    const char *against_next = NULL;
    if (!s->can_run) {
        write_error(builder, s->block);
        write_choices(builder, s, problem->block[0] != 0);
    } else {
        write_choices(builder, s, lca_offers_others(builder, s) ? top : 1);
        against_next = advice->empty ? NULL : lca_builder_reason(builder, s);
    }
    if (parts & LCA_WITH_SIZES)
        write_by_size(builder, s);
    if (builder->out_of_memory)
        return;
    lca_builder_verdict(builder, s->safety);
    lca_builder_notes(builder, s);
    if ((parts & LCA_WITH_HINTS) && s->can_run && !advice->empty) {
        lca_builder_bounds(builder, s);
        const lca_note *note = lca_builder_access_note(builder);
        if (note && advice->note_count < LCA_MAX_NOTES)
            builder->notes[advice->note_count++] = note;
    }
    if (parts & LCA_WITH_STEPS)
        lca_builder_steps(builder, against_next);
}

/* The advice may outlive the caller's strings, traits and code. */
static lca_status keep_inputs(lca_builder *builder, const lca_device *device,
                              const lca_kernel *theirs, const lca_code *code,
                              const lca_problem *problem)
{
    lca_inputs *inputs = &builder->inputs;
    lca_kernel kernel;
    lca_status status = LCA_IMPORT(lca_kernel, &kernel, theirs);
    if (status != LCA_OK)
        return status;
    lca_traits *traits = NULL;
    if ((kernel.traits || code) && !(traits = lca_builder_allocate(builder, sizeof *traits)))
        return LCA_FAIL_MEMORY();
    if (kernel.traits) {
        status = lca_traits_import(traits, kernel.traits);
    } else if (code) {
        *traits = code->traits;
        traits->flags |= LCA_TRAITS_GUESSED;
    }
    kernel.traits = traits;
    if (kernel.name)
        kernel.name = lca_builder_print(builder, "%s", kernel.name);
    if (kernel.arch)
        kernel.arch = lca_builder_print(builder, "%s", kernel.arch);
    if (status == LCA_OK)
        status = lca_inputs_with_code(inputs, device, &kernel, code, problem);
    if (status != LCA_OK)
        return status;
    /* A program of an earlier release may copy these into its smaller structs, and pass them back.
     */
    inputs->device.struct_size = (uint32_t)lca_least(device->struct_size, sizeof *device);
    inputs->problem.struct_size = (uint32_t)lca_least(
        problem ? problem->struct_size : offsetof(lca_problem, per_thread), sizeof *problem);
    builder->advice.device = &inputs->device;
    builder->advice.kernel = &inputs->kernel;
    builder->advice.problem = &inputs->problem;
    return LCA_OK;
}

lca_status lca_advise_parts(const lca_device *device, const lca_kernel *kernel,
                            const lca_code *code, const lca_problem *problem, size_t top,
                            unsigned parts, lca_advice **advice)
{
    if (!advice)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "advice is NULL; pass the address of an lca_advice *");
    *advice = NULL;
    lca_builder *builder = calloc(1, sizeof *builder);
    lca_contest *contest = malloc(sizeof *contest);
    lca_status status = builder && contest ? keep_inputs(builder, device, kernel, code, problem)
                                           : LCA_FAIL_MEMORY();
    if (status == LCA_OK) {
        write_advice(builder, top ? top : 1, parts, contest);
        builder->inputs.code = NULL;
        if (builder->out_of_memory)
            status = LCA_FAIL_MEMORY();
    }
    free(contest);
    if (status != LCA_OK) {
        lca_advice_free((lca_advice *)builder);
        return status;
    }
    *advice = &builder->advice;
    return (*advice)->error ? LCA_FAIL(LCA_ERR_LAUNCH, "%s", (*advice)->error->message) : LCA_OK;
}

lca_status lca_advise_code(const lca_device *device, const lca_kernel *kernel, const lca_code *code,
                           const lca_problem *problem, size_t top, lca_advice **advice)
{
    return lca_advise_parts(device, kernel, code, problem, top, LCA_WITH_ALL, advice);
}

lca_status lca_advise(const lca_device *device, const lca_kernel *kernel,
                      const lca_problem *problem, size_t top, lca_advice **advice)
{
    return lca_advise_code(device, kernel, NULL, problem, top, advice);
}
