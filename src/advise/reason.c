/* Why a launch is advised; or for the caller's own, whether to keep it. */
#include <string.h>

#include "advise/advice.h"
#include "base/arithmetic.h"

/* Below this a change of launch is not worth the edit, however sure the gain. */
#define LEAST_GAIN 1.05F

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
static const lca_candidate *usual_rival(const lca_contest *s)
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
        lca_text_add(text, "%u block%s of ", candidate->stride_blocks,
                     candidate->stride_blocks == 1 ? "" : "s");
    lca_text_add(text, "%s threads", lca_shape(candidate->block).text);
}

static void add_gain(lca_text *text, lca_gain found, const lca_candidate *slower)
{
    if (found.likely >= 1.5F) {
        lca_text_add(text, "an estimated %s times (likely %s to %s) as fast as ",
                     lca_decimal(found.likely, 1).text, lca_decimal(found.low, 1).text,
                     lca_decimal(found.high, 1).text);
    } else {
        lca_text_add(text, "an estimated %s%% (likely %s to %s%%) faster than ",
                     lca_decimal(100 * (found.likely - 1), 0).text,
                     lca_decimal(100 * (found.low - 1), 0).text,
                     lca_decimal(100 * (found.high - 1), 0).text);
    }
    add_launch(text, slower);
}

/* "<the cause>: an estimated 20% (likely 8 to 30%) faster than 32x8 threads" */
static const char *contrast(lca_builder *builder, const lca_contest *s, const lca_candidate *faster,
                            const lca_candidate *slower)
{
    lca_text text = {0};
    lca_gain found = lca_model_gain(&s->open_ranking.model, faster, slower);
    if (found.likely < 1.01F) {
        add_launch(&text, slower);
        lca_text_add(&text, " is estimated to be as fast, so the choice matters little");
    } else {
        lca_model_compare(&s->open_ranking.model, faster, slower, &text);
        if (lca_gain_is_clear(found)) {
            lca_text_add(&text, ": ");
            add_gain(&text, found, slower);
        } else {
            lca_text_add(&text, ", but the gain over ");
            add_launch(&text, slower);
            lca_text_add(&text, " is too small to be sure of");
        }
    }
    return lca_builder_take(builder, &text);
}

static const char *advised_reason(lca_builder *builder, const lca_contest *s)
{
    if (builder->inputs.needs.one_launch)
        return "the result seems to depend on the launch, so no others are weighed";
    if (lca_is_by_occupancy(&builder->inputs.problem) && s->count > 1)
        return "no other block keeps more threads on an SM";
    const lca_candidate *rival = s->count > 1 ? usual_rival(s) : NULL;
    return rival ? contrast(builder, s, &s->candidates[0], rival)
                 : "it is the only block that the constraints allow";
}

/* Offers the fastest other launch only if it is proved and clearly faster. */
static const char *judged_reason(lca_builder *builder, const lca_contest *s)
{
    const lca_problem *problem = &builder->inputs.problem;
    const lca_candidate *own = &s->candidates[0];
    const lca_candidate *best = &s->candidates[1];
    if (!lca_offers_others(builder, s))
        return "keep yours: no other launch is proved to compute the same";
    if (s->count < 2)
        return "keep yours: no other launch is known to run the same work";
    lca_gain found = lca_model_gain(&s->open_ranking.model, best, own);
    if (!lca_gain_is_clear(found) || found.likely < LEAST_GAIN)
        return "keep yours: it is good, and no other launch is clearly faster";
    lca_text rival = {0};
    add_launch(&rival, best);
    const char *why =
        lca_builder_print(builder, "%s would be faster, since %s",
                          lca_builder_take(builder, &rival), contrast(builder, s, best, own));
    if (s->safety != LCA_SAFETY_PROVED)
        return lca_builder_print(builder,
                                 "keep yours%s: no other launch is proved to compute the same. If "
                                 "one does, %s",
                                 problem->flags & LCA_ANY_BLOCK ? " or measure" : "", why);
    if (!s->knows_work || (problem->flags & LCA_TEXTBOOK))
        return lca_builder_print(builder,
                                 "keep yours, or give --size to be sure: with much work, %s", why);
    builder->advice.instead = lca_builder_choice(builder, &s->open, best, s->fastest);
    builder->advice.gain = found.likely;
    builder->advice.gain_low = found.low;
    builder->advice.gain_high = found.high;
    return why;
}

const char *lca_builder_reason(lca_builder *builder, const lca_contest *s)
{
    bool is_judged = builder->inputs.problem.block[0];
    builder->advice.reason = is_judged ? judged_reason(builder, s) : advised_reason(builder, s);
    if (is_judged || s->count < 2 || lca_is_by_occupancy(&builder->inputs.problem))
        return builder->advice.reason;
    return lca_builder_print(builder, "against the next choice, %s",
                             contrast(builder, s, &s->candidates[0], &s->candidates[1]));
}
