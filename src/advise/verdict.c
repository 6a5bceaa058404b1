/* The verdict in words: what was proved, or the first obstacle and what the user can state. */
#include "advise/advice.h"
#include "gpu/code.h"
#include "gpu/needs.h"

static const char *unread_reason(const lca_inputs *inputs)
{
    if (inputs->traits_are_guesses)
        return "traits hold no proof; pass the kernel's code to lca_advise_code() for one";
    if (inputs->kernel.traits)
        return "no code was read, so the launch rests on the traits that you set";
    if (inputs->kernel.required_block[0] && !inputs->problem.block[0])
        return "no PTX was read, so this assumes that the size gives the grid";
    if (inputs->problem.block[0])
        return "no PTX was read, so only the GPU's limits are checked";
    return "no PTX was read, so this assumes that any block is right";
}

/* For a kernel that is proved, why this launch of it is not. */
static void add_shortfall(const lca_builder *builder, lca_text *text)
{
    const lca_inputs *inputs = &builder->inputs;
    const char *misfit = lca_misfit(inputs);
    if (builder->advice.error) {
        lca_text_add(text, "there is no launch to prove, though %s", inputs->code->proof.reason);
    } else if (misfit && inputs->needs.grid[0]) {
        lca_text_add(text, "any block computes the same, but a grid of %u is a guess: %s",
                     inputs->needs.grid[0], inputs->code->guesses.why[GUESS_GRID]);
    } else if (misfit && inputs->code->proof.seems_to_reduce && !inputs->needs.one_launch &&
               inputs->problem.mapping == LCA_MAPPING_STRIDE) {
        lca_text_add(text,
                     "%s. It seems to be a reduction, which suits any launch if the order of its "
                     "terms does not matter",
                     misfit);
    } else if (misfit) {
        lca_text_add(text, "%s; check --size and --mapping, or give your own --block and --grid",
                     misfit);
    } else if (!inputs->problem.dims) {
        lca_text_add(text, "%s, which leaves out this launch", inputs->code->proof.reason);
    } else {
        lca_text_add(text,
                     "%s, and this launch is not shown to do the work of this size and no "
                     "more; leave out --block to get one that is",
                     inputs->code->proof.reason);
    }
}

static void add_obstacle(const lca_builder *builder, lca_text *text)
{
    const lca_inputs *inputs = &builder->inputs;
    const lca_code *code = inputs->code;
    uint32_t per_thread[3];
    lca_text_add(text, "%s", *code->proof.reason ? code->proof.reason : "the code gave no proof");
    if (builder->advice.error)
        return;
    if (inputs->problem.dims && !inputs->problem.grid[0] && lca_covers_more(inputs, per_thread))
        lca_text_add(text,
                     ". Each thread seems to cover %s elements, so this grid is right only if the "
                     "size counts threads; if it counts elements, add --per-thread %s",
                     lca_shape(per_thread).text, lca_shape(per_thread).text);
    else if (inputs->problem.flags & LCA_ANY_BLOCK)
        lca_text_add(text, "; any block is taken to be right, on your word");
    else if (inputs->problem.block[0])
        lca_text_add(text, "; if you know that any block is right, add --any-block to see others");
    else if (inputs->needs.one_launch)
        lca_text_add(text, ". Its result seems to depend on the launch, so give the one that the "
                           "host code expects with --block, or add --any-block if that adapts");
    else
        lca_text_add(text, "; give the block that it was written for with --block, or add "
                           "--any-block if you know that any is right");
}

void lca_builder_verdict(lca_builder *builder, lca_safety safety)
{
    const lca_inputs *inputs = &builder->inputs;
    lca_text text = {0};
    if (!inputs->code)
        lca_text_add(&text, "%s", unread_reason(inputs));
    else if (safety == LCA_SAFETY_PROVED)
        lca_text_add(&text, "%s%s", inputs->code->proof.reason,
                     lca_grid_is_open(inputs) ? "; give --size to get that grid" : "");
    else if (lca_inputs_proof(inputs))
        add_shortfall(builder, &text);
    else
        add_obstacle(builder, &text);
    builder->advice.safety = safety;
    builder->advice.safety_reason = lca_builder_take(builder, &text);
}

const char *lca_safety_name(lca_safety safety)
{
    static const char *const names[] = {"unread", "unproved", "proved", "tested"};
    return (size_t)safety < LCA_COUNT(names) ? names[safety] : NULL;
}
