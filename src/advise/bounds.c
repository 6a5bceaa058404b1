/* Whether __launch_bounds__ that fit one more block on an SM would be worth having. */
#include <stdlib.h>
#include <string.h>

#include "advise/advice.h"

/* A compiler seldom finds a larger share of the registers without spilling. */
#define LARGEST_CUT 0.25F
#define LEAST_GAIN 1.03F

void lca_builder_bounds(lca_builder *builder, const lca_contest *contest)
{
    lca_advice *advice = &builder->advice;
    const lca_candidate *now = &contest->candidates[0];
    lca_inputs leaner = contest->own;
    if (!advice->cut_regs || advice->cut_smem || leaner.kernel.spill_stores ||
        (float)advice->cut_regs > LARGEST_CUT * (float)leaner.kernel.regs ||
        (leaner.problem.flags & LCA_TEXTBOOK) || (leaner.kernel.flags & LCA_KERNEL_TILE))
        return;
    leaner.kernel.regs -= advice->cut_regs;
    memcpy(leaner.problem.block, now->block, sizeof now->block);
    lca_ranking *ranking = malloc(sizeof *ranking);
    builder->out_of_memory |= !ranking;
    if (!ranking)
        return;
    lca_candidate then;
    lca_rank(&leaner, ranking);
    if (lca_choose(ranking, 1, &then)) {
        lca_gain gain = lca_model_gain(&ranking->model, &then, now);
        if (gain.likely >= LEAST_GAIN) {
            advice->bounds_blocks = now->blocks_per_sm + 1;
            advice->bounds_gain = gain.likely;
        }
    }
    free(ranking);
}
