/* One SM filling with blocks: a bar for each resource, and a share of it for each block. */
#include <inttypes.h>
#include <stdio.h>

#include "render/advice_text.h"
#include "teach/figure.h"
#include "teach/words.h"

enum { NAME_ROOM = 150, VERDICT_ROOM = 130, OVERHANG = 26 };

typedef struct pool {
    lca_limit limit;
    const char *name;
    const char *unit;
    uint64_t capacity;
    uint64_t per_block;
} pool;

static void draw_blocks(lca_figure *figure, const pool *resource, lca_box bar)
{
    lca_svg *svg = &figure->svg;
    const lca_occupancy *occupancy = figure->advice->choices[0]->occupancy;
    uint32_t blocks = occupancy->blocks_per_sm;
    double share = bar.width * (double)resource->per_block / (double)resource->capacity;
    lca_pen pen = {.fill = LCA_INK_HATCH + resource->limit, .stroke = LCA_INK_TEXT};
    lca_svg_box(svg, bar, (lca_pen){.fill = LCA_INK_EMPTY, .stroke = LCA_INK_MUTED});
    lca_svg_box(svg, (lca_box){bar.x, bar.y, share * blocks, bar.height}, pen);
    for (uint32_t i = 0; share >= 3 && i < blocks; i++) {
        double x = bar.x + i * share, middle = bar.y + bar.height / 2;
        if (i)
            lca_svg_line(svg, x, bar.y, x, bar.y + bar.height, (lca_pen){.stroke = LCA_INK_TEXT});
        if (share < 22)
            continue;
        lca_svg_circle(svg, x + share / 2, middle, 9, (lca_pen){.fill = LCA_INK_PAPER});
        lca_svg_text(svg, x + share / 2, middle + 4.2, (lca_font){.anchor = LCA_MIDDLE, .size = 12},
                     "%u", i + 1);
    }
    if (occupancy->limited_by & 1U << resource->limit) {
        double used = share * blocks, room = bar.width + OVERHANG - used;
        lca_svg_box(svg,
                    (lca_box){bar.x + used, bar.y + 4, share < room ? share : room, bar.height - 8},
                    (lca_pen){.stroke = LCA_INK_ALERT, .width = 2, .dashed = true});
    }
}

static void draw_pool(lca_figure *figure, const pool *resource)
{
    lca_svg *svg = &figure->svg;
    const lca_occupancy *occupancy = figure->advice->choices[0]->occupancy;
    bool narrow = lca_figure_is_narrow(figure);
    bool binds = occupancy->limited_by & 1U << resource->limit;
    double height = figure->svg.themed ? 30 : 44;
    lca_box bar = {figure->left + NAME_ROOM, figure->y,
                   figure->width - NAME_ROOM - VERDICT_ROOM - OVERHANG, height};
    if (narrow)
        bar = (lca_box){figure->left, figure->y + 22, figure->width - OVERHANG - 1, height};
    double baseline = narrow ? figure->y + 15 : bar.y + height / 2 + 5;

    lca_svg_text(svg, figure->left, baseline, (lca_font){.bold = true}, "%s", resource->name);
    lca_font verdict = {
        .ink = binds ? LCA_INK_ALERT : LCA_INK_MUTED, .anchor = LCA_END, .bold = binds};
    uint32_t allows = occupancy->blocks_by[resource->limit];
    if (allows == LCA_UNLIMITED)
        lca_svg_text(svg, figure->left + figure->width, baseline, verdict, "no limit");
    else
        lca_svg_text(svg, figure->left + figure->width, baseline, verdict, "%s %s",
                     binds ? "limit:" : "room for", lca_counted(allows, "block").text);
    draw_blocks(figure, resource, bar);
    lca_svg_text(svg, bar.x, bar.y + height + 16,
                 (lca_font){.ink = LCA_INK_MUTED, .size = 13, .room = bar.width + OVERHANG},
                 "%u × %" PRIu64 " = %" PRIu64 " of %" PRIu64 " %s", occupancy->blocks_per_sm,
                 resource->per_block, occupancy->blocks_per_sm * resource->per_block,
                 resource->capacity, resource->unit);
    figure->y = bar.y + height + 32;
}

/* The picture would mislead where a block is refused although its bar has room for it. */
static void explain_unused_room(lca_figure *figure, const pool *resource)
{
    const lca_occupancy *occupancy = figure->advice->choices[0]->occupancy;
    if (!(occupancy->limited_by & 1U << resource->limit) ||
        resource->per_block > resource->capacity / ((uint64_t)occupancy->blocks_per_sm + 1))
        return;
    if (!occupancy->blocks_per_sm)
        lca_text_add(&figure->finding, " One block may not take so many %s.", resource->unit);
    else if (resource->limit == LCA_LIMIT_REGISTERS)
        lca_text_add(&figure->finding,
                     " The free registers are split over the %u parts of the register file, and "
                     "each warp must fit within one.",
                     figure->advice->device->warp_alloc_granularity);
}

lca_status lca_draw_sm(lca_figure *figure)
{
    const lca_device *device = figure->advice->device;
    const lca_occupancy *occupancy = figure->advice->choices[0]->occupancy;
    const pool pools[] = {
        {LCA_LIMIT_WARPS, "Warps", "warps", occupancy->max_warps_per_sm,
         occupancy->warps_per_block},
        {LCA_LIMIT_BLOCKS, "Block slots", "slots", device->max_blocks_per_sm, 1},
        {LCA_LIMIT_REGISTERS, "Registers", "registers", device->regs_per_sm,
         occupancy->regs_granted},
        {LCA_LIMIT_SHARED_MEMORY, "Shared memory", "bytes", occupancy->smem_capacity,
         occupancy->smem_granted},
        {LCA_LIMIT_BARRIERS, "Barriers", "barriers",
         figure->advice->kernel->barriers ? device->barriers_per_sm : 0,
         figure->advice->kernel->barriers},
    };
    lca_text_add(&figure->finding,
                 "The SM holds %s: %s occupancy. Dashed is the next block, kept out by ",
                 lca_counted(occupancy->blocks_per_sm, "block").text,
                 lca_percent(occupancy->fraction, 1).text);
    lca_write_limits(occupancy->limited_by, &figure->finding);
    lca_text_add(&figure->finding, ".");
    for (size_t i = 0; i < LCA_COUNT(pools); i++) {
        if (!pools[i].capacity || pools[i].capacity == LCA_UNLIMITED)
            continue;
        draw_pool(figure, &pools[i]);
        explain_unused_room(figure, &pools[i]);
    }
    lca_figure_caption(figure, lca_text_string(&figure->finding));
    return LCA_OK;
}
