#include "advise/warp_steps.h"

#include <inttypes.h>

#define U64 "%" PRIu64

static const struct {
    const char *code, *title;
} group_names[LCA_BLOCK_GROUPS] = {
    {"blocks_inside", "Blocks wholly inside"},
    {"edge_x", "Edge in x"},
    {"edge_y", "Edge in y"},
    {"corner_xy", "Corner in x and y"},
    {"edge_z", "Edge in z"},
    {"corner_xz", "Corner in x and z"},
    {"corner_yz", "Corner in y and z"},
    {"corner_xyz", "Corner in x, y and z"},
};

bool lca_advice_overlay(const lca_advice *advice, lca_overlay *overlay)
{
    if (!advice->choice_count)
        return false;
    const lca_choice *choice = advice->choices[0];
    return lca_overlay_of(lca_advice_inputs(advice), choice->block,
                          choice->grid[0] ? choice->grid : advice->problem->grid, overlay);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static lca_step group_step(lca_builder *builder, const lca_overlay *overlay,
                           const lca_warp_counts *counts, unsigned cut_axes)
{
    const lca_block_group *group = &counts->groups[cut_axes];
    lca_text text = {0};
    lca_text_add(&text, U64 " block%s", group->blocks, plural(group->blocks));
    if (cut_axes) {
        int dims = overlay->block[2] > 1 ? 3 : overlay->block[1] > 1 ? 2 : 1;
        for (int axis = 0; axis < dims; axis++)
            lca_text_add(&text, "%s%u", axis ? "x" : " with ", group->inside[axis]);
        lca_text_add(&text, " of %s threads inside: %u divergent and %u idle of %u warp%s%s",
                     lca_shape(overlay->block).text, group->divergent, group->idle,
                     counts->per_block, plural(counts->per_block),
                     group->blocks > 1 ? " in each" : "");
    } else {
        lca_text_add(&text, ": every warp is full");
    }
    return (lca_step){group_names[cut_axes].code, group_names[cut_axes].title,
                      lca_builder_take(builder, &text), (double)group->blocks, NULL};
}

/* "3 x 8 + 1 x 7 = 31" */
static const char *sum_over_groups(lca_builder *builder, const lca_warp_counts *counts, bool idle)
{
    lca_text text = {0};
    for (unsigned i = 0; i < LCA_BLOCK_GROUPS; i++) {
        uint32_t each = idle ? counts->groups[i].idle : counts->groups[i].divergent;
        if (each)
            lca_text_add(&text, "%s" U64 " x %u", text.length ? " + " : "",
                         counts->groups[i].blocks, each);
    }
    if (idle && counts->blocks_outside)
        lca_text_add(&text, "%s" U64 " x %u", text.length ? " + " : "", counts->blocks_outside,
                     counts->per_block);
    lca_text_add(&text, "%s" U64 ", with %s inside", text.length ? " = " : "",
                 idle ? counts->idle : counts->divergent, idle ? "no thread" : "only some threads");
    return lca_builder_take(builder, &text);
}

size_t lca_builder_warp_steps(lca_builder *builder, lca_step steps[LCA_MAX_WARP_STEPS])
{
    lca_overlay overlay;
    if (!lca_advice_overlay(&builder->advice, &overlay))
        return 0;
    lca_warp_counts counts = lca_count_warps(&overlay);
    size_t count = 0;
    steps[count++] =
        (lca_step){"warps_launched", "Warps launched",
                   lca_builder_print(builder, U64 " block%s x %u warp%s = " U64, counts.blocks,
                                     plural(counts.blocks), counts.per_block,
                                     plural(counts.per_block), counts.launched),
                   (double)counts.launched, NULL};
    for (unsigned cut_axes = 0; cut_axes < LCA_BLOCK_GROUPS; cut_axes++)
        if (counts.groups[cut_axes].blocks)
            steps[count++] = group_step(builder, &overlay, &counts, cut_axes);
    if (counts.blocks_outside)
        steps[count++] =
            (lca_step){"blocks_outside", "Blocks wholly outside",
                       lca_builder_print(builder, U64 " block%s: every warp is idle",
                                         counts.blocks_outside, plural(counts.blocks_outside)),
                       (double)counts.blocks_outside, NULL};
    steps[count++] = (lca_step){"idle_warps", "Idle warps", sum_over_groups(builder, &counts, true),
                                (double)counts.idle, NULL};
    steps[count++] =
        (lca_step){"divergent_warps", "Divergent warps", sum_over_groups(builder, &counts, false),
                   (double)counts.divergent, NULL};
    return count;
}
