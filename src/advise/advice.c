/* lca_advise(): a ranking turned into launches for the exact size. */
#include "advise/advice.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "gpu/budget.h"
#include "gpu/violation.h"

/* Too large for a small stack, and not needed once the advice is written. */
typedef struct scratch {
    lca_inputs open; /* The inputs with the block left to us. */
    lca_ranking open_ranking;
    lca_ranking own_ranking; /* Of the caller's block. */
    lca_candidate candidates[LCA_MAX_CANDIDATES + 1];
    size_t count;
    float fastest;
} scratch;

static uint64_t idle_threads(const lca_inputs *inputs, const lca_choice *choice)
{
    uint64_t extents[3];
    uint32_t span[3];
    if (!inputs->problem.dims)
        return 0;
    lca_inputs_extents(inputs, inputs->problem.size, extents);
    lca_block_span(inputs, choice->block, span);
    uint64_t threads = lca_volume(choice->block);
    uint64_t launched = lca_product(lca_volume(choice->grid), threads);
    uint64_t elements = lca_product(lca_product(extents[0], extents[1]), extents[2]);
    uint64_t busy = lca_divide_up(elements, lca_volume(span) / threads);
    return launched - lca_least(busy, launched);
}

/* `inputs` are those that the candidate was ranked for. */
static const lca_choice *choice_of(lca_builder *builder, const lca_inputs *inputs,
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
    if (candidate->blocks_per_sm)
        lca_fit_grid(inputs, candidate, inputs->problem.size, choice->grid);
    if (lca_volume(inputs->cluster) > 1)
        memcpy(choice->cluster, inputs->cluster, sizeof choice->cluster);
    choice->dynamic_smem = demand.smem - inputs->kernel.static_smem;
    choice->needs_opt_in = choice->dynamic_smem && working.result.blocks_per_sm &&
                           lca_exceeds(demand.smem, inputs->device.smem_per_block);
    choice->resident_blocks = candidate->resident_blocks;
    choice->idle_threads = idle_threads(inputs, choice);
    if (candidate->resident_blocks)
        choice->waves = (double)lca_volume(choice->grid) / candidate->resident_blocks;
    if (candidate->microseconds > 0)
        choice->relative_speed = lca_minf(fastest / candidate->microseconds, 1);
    return choice;
}

static bool grid_fits(const lca_inputs *inputs, const lca_candidate *candidate)
{
    uint32_t grid[3];
    return !lca_fit_grid(inputs, candidate, inputs->problem.size, grid).rule;
}

static bool same_launch(const lca_choice *a, const lca_choice *b)
{
    return !memcmp(a->block, b->block, sizeof a->block) &&
           !memcmp(a->grid, b->grid, sizeof a->grid);
}

static void write_choices(lca_builder *builder, const scratch *s, size_t top)
{
    const lca_choice **choices = lca_builder_allocate(builder, s->count * sizeof(lca_choice *));
    size_t count = 0;
    for (size_t i = 0; choices && i < s->count && count < top; i++) {
        const lca_inputs *inputs = i ? &s->open : &builder->inputs;
        if (i && !grid_fits(inputs, &s->candidates[i]))
            continue;
        const lca_choice *choice = choice_of(builder, inputs, &s->candidates[i], s->fastest);
        bool is_new = choice != NULL;
        for (size_t earlier = 0; is_new && earlier < count; earlier++)
            is_new = !same_launch(choices[earlier], choice);
        if (is_new)
            choices[count++] = choice;
    }
    builder->advice.choices = choices;
    builder->advice.choice_count = count;
}

/* The fastest candidate of the next block size above `threads`; NULL past the largest. */
static const lca_candidate *next_size(const scratch *s, uint64_t threads)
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

static void write_by_size(lca_builder *builder, const scratch *s)
{
    const lca_choice **by_size =
        lca_builder_allocate(builder, s->open_ranking.list.count * sizeof(lca_choice *));
    builder->advice.by_size = by_size;
    for (const lca_candidate *candidate = next_size(s, 0); by_size && candidate;
         candidate = next_size(s, lca_volume(candidate->block)))
        if (grid_fits(&s->open, candidate))
            by_size[builder->advice.by_size_count++] =
                choice_of(builder, &s->open, candidate, s->fastest);
}

/* For a grid-stride loop people fill the GPU once, or cover the problem if that is less. */
static bool is_usual_grid(const lca_candidates *list, const lca_candidate *candidate)
{
    const lca_candidate *next = candidate + 1;
    bool last = next == list->candidates + list->count || next->block[0] != candidate->block[0];
    return !candidate->stride_blocks || candidate->stride_blocks == candidate->resident_blocks ||
           (last && candidate->stride_blocks < candidate->resident_blocks) ||
           !candidate->resident_blocks;
}

/* The launch that most people would write, which the reason is told against. */
static const lca_candidate *usual_rival(const scratch *s)
{
    static const uint32_t usual[][3] = {{256, 1, 1}, {1024, 1, 1}, {32, 8, 1},
                                        {16, 16, 1}, {32, 32, 1},  {8, 8, 8}};
    const lca_candidates *list = &s->open_ranking.list;
    const lca_candidate *slowest = NULL;
    for (size_t i = 0; i < LCA_COUNT(usual); i++)
        for (const lca_candidate *candidate = list->candidates;
             candidate < list->candidates + list->count; candidate++) {
            if (memcmp(candidate->block, usual[i], sizeof usual[i]) != 0 ||
                (s->open.block_dims > 1 && usual[i][1] == 1) || !is_usual_grid(list, candidate))
                continue;
            if (candidate->microseconds > 1.05F * s->fastest)
                return candidate;
            if (!slowest || candidate->microseconds > slowest->microseconds)
                slowest = candidate;
        }
    return slowest && slowest->microseconds > s->fastest ? slowest
           : s->count > 1                                ? &s->candidates[1]
                                                         : NULL;
}

static void add_launch(lca_text *text, const lca_candidate *candidate)
{
    if (candidate->stride_blocks)
        lca_text_add(text, "%u blocks of ", candidate->stride_blocks);
    lca_text_add(text, "%s threads", lca_shape(candidate->block).text);
}

/* "<the cause> (an estimated 1.2 times as fast as 32x8 threads)" */
static const char *contrast(lca_builder *builder, const scratch *s, const lca_candidate *faster,
                            const lca_candidate *slower, bool name_faster)
{
    lca_text text = {0};
    if (name_faster) {
        add_launch(&text, faster);
        lca_text_add(&text, " would be faster: ");
    }
    lca_model_compare(&s->open_ranking.model, faster, slower, &text);
    float ratio = slower->microseconds / faster->microseconds;
    if (ratio >= 1.5F)
        lca_text_add(&text, " (an estimated %s times as fast as ", lca_decimal(ratio, 1).text);
    else if (ratio >= 1.01F)
        lca_text_add(&text, " (an estimated %s%% faster than ",
                     lca_decimal(100 * (ratio - 1), 0).text);
    else
        lca_text_add(&text, " (estimated within 1%% of ");
    add_launch(&text, slower);
    lca_text_add(&text, ")");
    return lca_builder_take(builder, &text);
}

/* With no size to weigh, a textbook answers with the highest occupancy. */
static bool is_by_occupancy(const lca_problem *problem)
{
    return (problem->flags & LCA_TEXTBOOK) && !problem->dims && !problem->block[0];
}

/* Of the candidates that keep the most threads on an SM, the fastest. */
static lca_candidate fullest(const lca_candidates *list)
{
    const lca_candidate *best = list->candidates;
    for (const lca_candidate *candidate = best + 1; candidate < list->candidates + list->count;
         candidate++) {
        uint64_t threads = candidate->blocks_per_sm * lca_volume(candidate->block);
        uint64_t most = best->blocks_per_sm * lca_volume(best->block);
        if (threads > most || (threads == most && candidate->microseconds < best->microseconds))
            best = candidate;
    }
    return *best;
}

/* Sets the reason, and returns why the first choice beat the second. */
static const char *write_reason(lca_builder *builder, const scratch *s)
{
    const lca_candidate *first = &s->candidates[0];
    if (s->open_ranking.list.count < 2 && !builder->inputs.problem.block[0]) {
        builder->advice.reason = "it is the only block that the constraints allow";
    } else if (is_by_occupancy(&builder->inputs.problem)) {
        builder->advice.reason = "no other block keeps more threads on an SM";
    } else if (!builder->inputs.problem.block[0]) {
        const lca_candidate *rival = usual_rival(s);
        builder->advice.reason = contrast(builder, s, first, rival ? rival : first, false);
        return lca_builder_print(builder, "against the next choice, %s",
                                 contrast(builder, s, first, &s->candidates[1], false));
    } else if (s->count > 1 && first->microseconds > 1.02F * s->fastest) {
        builder->advice.reason = contrast(builder, s, &s->candidates[1], first, true);
    } else {
        builder->advice.reason = "no other launch is estimated to be more than 2% faster";
    }
    return builder->advice.reason;
}

/* Fills s->candidates, and returns the list that the first of them had to come from. */
static const lca_candidates *rank(const lca_inputs *inputs, size_t top, scratch *s)
{
    const lca_problem *problem = &inputs->problem;
    const lca_ranking *first = problem->block[0] ? &s->own_ranking : &s->open_ranking;
    s->open = *inputs;
    memset(s->open.problem.block, 0, sizeof problem->block);
    memset(s->open.problem.grid, 0, sizeof problem->grid);
    lca_rank(&s->open, &s->open_ranking);
    s->count = 0;
    if (problem->block[0]) {
        lca_rank(inputs, &s->own_ranking);
        if (!lca_choose(first, 1, s->candidates)) {
            s->candidates[0] = (lca_candidate){0};
            memcpy(s->candidates[0].block, problem->block, sizeof problem->block);
        }
        s->count = 1;
    } else if (is_by_occupancy(problem) && first->list.count) {
        s->candidates[s->count++] = fullest(&first->list);
    }
    /* One more than is kept: the reason needs a runner-up, and one may repeat the caller's. */
    size_t added = lca_choose(&s->open_ranking, lca_least(top, LCA_MAX_CANDIDATES - 1) + 1,
                              s->candidates + s->count);
    s->fastest = s->count + added ? s->candidates[added ? s->count : 0].microseconds : 0;
    s->count += added;
    return &first->list;
}

static void write_error(lca_builder *builder, const uint32_t block[3])
{
    lca_violation_text text;
    lca_violation_text_of(&builder->inputs, block, builder->violation, &text);
    builder->advice.error =
        lca_builder_note(builder, text.code, lca_builder_print(builder, "%s", text.message));
}

static void write_advice(lca_builder *builder, size_t top, scratch *s)
{
    const lca_inputs *inputs = &builder->inputs;
    const lca_problem *problem = &inputs->problem;
    lca_advice *advice = &builder->advice;
    const lca_candidates *list = rank(inputs, top, s);
    const uint32_t *block = list->count ? s->candidates[0].block : list->block;
    uint32_t grid[3];
    builder->violation = list->count ? lca_fit_grid(inputs, &s->candidates[0], problem->size, grid)
                                     : list->violation;
    lca_demand demand = lca_demand_of(inputs, block);
    lca_work_out(inputs, &demand, &builder->working);
    lca_headroom(inputs, &builder->working, advice);
    advice->max_block_threads = lca_largest_block(inputs);
    advice->empty = !problem->size[0] || !problem->size[1] || !problem->size[2];
    advice->reason = "";

    const char *verdict = NULL;
    if (builder->violation.rule || !list->count) {
        write_error(builder, block);
        write_choices(builder, s, problem->block[0] != 0);
    } else {
        write_choices(builder, s, top);
        verdict = advice->empty ? NULL : write_reason(builder, s);
    }
    write_by_size(builder, s);
    if (builder->out_of_memory)
        return;
    /* With a halo, an odd shape may hold a few threads more than the search for the largest tried.
     */
    for (size_t i = 0; i < list->count; i++)
        advice->max_block_threads =
            (uint32_t)lca_most(advice->max_block_threads, lca_volume(list->candidates[i].block));
    lca_builder_notes(builder);
    lca_builder_steps(builder, verdict);
}

/* The advice may outlive the caller's strings. */
static void keep_inputs(lca_builder *builder)
{
    lca_kernel *kernel = &builder->inputs.kernel;
    if (kernel->name)
        kernel->name = lca_builder_print(builder, "%s", kernel->name);
    if (kernel->arch)
        kernel->arch = lca_builder_print(builder, "%s", kernel->arch);
    builder->advice.device = &builder->inputs.device;
    builder->advice.kernel = kernel;
    builder->advice.problem = &builder->inputs.problem;
}

const char *lca_safety_name(lca_safety safety)
{
    static const char *const names[] = {"unread", "unproved", "proved", "tested"};
    return (size_t)safety < LCA_COUNT(names) ? names[safety] : NULL;
}

lca_status lca_advise(const lca_device *device, const lca_kernel *kernel,
                      const lca_problem *problem, size_t top, lca_advice **advice)
{
    return lca_advise_code(device, kernel, NULL, problem, top, advice);
}

lca_status lca_advise_code(const lca_device *device, const lca_kernel *kernel, const lca_code *code,
                           const lca_problem *problem, size_t top, lca_advice **advice)
{
    if (!advice)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "advice is NULL; pass the address of an lca_advice *");
    *advice = NULL;
    lca_builder *builder = calloc(1, sizeof *builder);
    scratch *s = malloc(sizeof *s);
    lca_status status = builder && s ? lca_inputs_import(&builder->inputs, &builder->traits, device,
                                                         kernel, problem)
                                     : LCA_FAIL_MEMORY();
    if (status == LCA_OK) {
        builder->advice.safety = code ? LCA_SAFETY_UNPROVED : LCA_SAFETY_UNREAD;
        builder->advice.safety_reason = "";
        keep_inputs(builder);
        write_advice(builder, top ? top : 1, s);
        if (builder->out_of_memory)
            status = LCA_FAIL_MEMORY();
    }
    free(s);
    if (status != LCA_OK) {
        lca_advice_free((lca_advice *)builder);
        return status;
    }
    *advice = &builder->advice;
    return (*advice)->error ? LCA_FAIL(LCA_ERR_LAUNCH, "%s", (*advice)->error->message) : LCA_OK;
}
