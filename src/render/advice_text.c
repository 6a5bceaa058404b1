#include "render/advice_text.h"

#include <inttypes.h>
#include <string.h>

#include "advise/warp_steps.h"
#include "base/arithmetic.h"
#include "render/answer.h"
#include "render/chart_text.h"
#include "render/coalescing.h"
#include "render/layout.h"

enum { LABEL_WIDTH = 12 };

/* A report as it is written. Each row is a label and a paragraph that is gathered in `row`. */
typedef struct report {
    const lca_advice *advice;
    const lca_text_style *style;
    lca_text *out;
    lca_text row;
} report;

static void end_row(report *page, const char *label, const char *colour)
{
    if (page->row.length) {
        lca_text_add(page->out, "%s%s%s%*s", lca_paint(page->style, colour), label,
                     lca_paint(page->style, LCA_PLAIN), (int)(LABEL_WIDTH - strlen(label)), "");
        lca_write_wrapped(lca_text_string(&page->row), LABEL_WIDTH, page->out);
    }
    page->out->failed |= page->row.failed;
    lca_text_free(&page->row);
}

void lca_write_limits(uint32_t limited_by, lca_text *out)
{
    bool first = true;
    for (lca_limit limit = 0; lca_limit_name(limit); limit++) {
        if (!(limited_by >> limit & 1))
            continue;
        bool last = limited_by >> limit == 1;
        lca_text_add(out, "%s%s",
                     first  ? ""
                     : last ? " and "
                            : ", ",
                     limit == LCA_LIMIT_SHARED_MEMORY   ? "shared memory"
                     : limit == LCA_LIMIT_TENSOR_MEMORY ? "tensor memory"
                     : limit == LCA_LIMIT_BLOCKS        ? "block slots"
                                                        : lca_limit_name(limit));
        first = false;
    }
}

/* ---- What was found ---- */

/* The arithmetic is exact, but only as good as the figures that went in. */
static const char *certainty(const report *page)
{
    if (page->advice->problem->flags & LCA_TEXTBOOK)
        return "textbook";
    if (!page->advice->kernel->regs)
        return "at most";
    for (size_t i = 0; i < page->style->note_count; i++) {
        const char *code = page->style->notes[i].code;
        if (strcmp(code, "regs_estimated") == 0 || strcmp(code, "not_linked") == 0)
            return "estimated";
        if (strcmp(code, "dynamic_smem_missing") == 0)
            return "at most";
    }
    for (size_t i = 0; i < page->advice->note_count; i++)
        if (strcmp(page->advice->notes[i]->code, "dynamic_smem_missing") == 0)
            return "at most";
    return "exact";
}

static void write_occupancy(report *page, const lca_choice *choice)
{
    const lca_occupancy *occupancy = choice->occupancy;
    lca_text_add(&page->row, "%s (%s): %s per SM",
                 occupancy->max_warps_per_sm ? lca_percent(occupancy->fraction, 1).text
                                             : "no percentage without threads per SM",
                 certainty(page), lca_counted(occupancy->blocks_per_sm, "block").text);
    if (occupancy->max_warps_per_sm)
        lca_text_add(&page->row, ", %u of %u warps",
                     occupancy->blocks_per_sm * occupancy->warps_per_block,
                     occupancy->max_warps_per_sm);
    if (choice->resident_blocks)
        lca_text_add(&page->row, "; %s%s at once",
                     lca_volume(choice->cluster) > 1 ? "an estimated " : "",
                     lca_counted(choice->resident_blocks, "block").text);
    end_row(page, "Occupancy", LCA_BOLD);

    lca_write_limits(occupancy->limited_by, &page->row);
    end_row(page, "Limited by", LCA_BOLD);
}

static void write_resources(uint32_t regs, uint64_t smem, const char *joint, lca_text *out)
{
    if (regs)
        lca_text_add(out, "%s%s", lca_counted(regs, "register").text, smem ? joint : "");
    if (smem)
        lca_text_add(out, "%s of shared memory", lca_counted(smem, "byte").text);
}

static void write_bounds(report *page, const lca_choice *choice)
{
    const lca_advice *advice = page->advice;
    const lca_kernel *bounded = &page->style->bounded;
    lca_digits bounds = lca_launch_bounds(choice->block, advice->bounds_blocks);
    if (!advice->bounds_blocks)
        return;
    if (!lca_bounds_hold(advice, bounded)) {
        lca_text_add(&page->row,
                     ", but not with %s: ptxas then uses %u registers, and spills %u bytes stored "
                     "and %u loaded",
                     bounds.text, bounded->regs, bounded->spill_stores, bounded->spill_loads);
        return;
    }
    lca_text_add(&page->row, ": %s is an estimated %s faster", bounds.text,
                 lca_percent(advice->bounds_gain - 1, 0).text);
    if (bounded->regs)
        lca_text_add(&page->row, ", and ptxas then uses %u registers with no spills",
                     bounded->regs);
    else
        lca_text_add(&page->row, " unless it makes the kernel spill, which -Xptxas -v shows");
}

static void write_margins(report *page, const lca_choice *choice)
{
    const lca_advice *advice = page->advice;
    if (advice->kernel->regs)
        lca_text_add(&page->row, "%s%s", lca_counted(advice->spare_regs, "register").text,
                     advice->device->smem_per_sm ? " and " : "");
    if (advice->device->smem_per_sm)
        lca_text_add(&page->row, "%s of shared memory",
                     lca_counted(advice->spare_smem, "byte").text);
    if (page->row.length)
        lca_text_add(&page->row, " before a block is lost");
    end_row(page, "To spare", LCA_BOLD);

    if (advice->cut_regs || advice->cut_smem) {
        uint32_t more = choice->occupancy->blocks_per_sm + 1;
        lca_text_add(&page->row, "cut ");
        write_resources(advice->cut_regs, advice->cut_smem, " and ", &page->row);
        lca_text_add(&page->row, " to fit %u blocks", more);
        write_bounds(page, choice);
    }
    end_row(page, "To gain", LCA_BOLD);
}

static void write_grid(report *page, const lca_choice *choice)
{
    const lca_problem *problem = page->advice->problem;
    lca_text *row = &page->row;
    if (problem->dims || problem->grid[0]) {
        if (choice->grid[0])
            lca_text_add(row, "%s", lca_counted(lca_volume(choice->grid), "block").text);
        if (choice->waves > 0)
            lca_text_add(row, " in %s wave%s",
                         lca_decimal(choice->waves, choice->waves < 0.01 ? 4 : 2).text,
                         choice->waves == 1 ? "" : "s");
        if (choice->idle_threads)
            lca_text_add(row, ", with %s", lca_counted(choice->idle_threads, "idle thread").text);
    } else if (problem->mapping == LCA_MAPPING_ROWS) {
        lca_text_add(row, "use one block for each row, or give --size COLUMNSxROWS");
    } else if (problem->mapping == LCA_MAPPING_WARPS) {
        lca_text_add(row, "use one warp for each row, or give --size COLUMNSxROWS");
    } else {
        if (lca_as_pasted(page->advice, choice).grid[0])
            lca_text_add(row, "fills the GPU, which suits a grid-stride loop; ");
        if (problem->mapping != LCA_MAPPING_STRIDE && lca_volume(choice->block) == choice->block[0])
            lca_text_add(row, "for a thread per element use (n + %u) / %u blocks, or ",
                         choice->block[0] - 1, choice->block[0]);
        lca_text_add(row, "give --size");
    }
    end_row(page, "Grid", LCA_BOLD);
}

/* An unproved kernel says so before its launch, and any other after it. */
static void write_safety(report *page)
{
    lca_safety safety = page->advice->safety;
    if (safety != LCA_SAFETY_UNPROVED)
        lca_text_add(&page->row, "%s: ", lca_safety_name(safety));
    lca_write_printable(page->advice->safety_reason, &page->row);
    if (safety == LCA_SAFETY_UNPROVED)
        end_row(page, "Unproved:", LCA_YELLOW);
    else
        end_row(page, "Safety", LCA_BOLD);
}

static void write_ranking(report *page)
{
    const lca_advice *advice = page->advice;
    if (advice->instead)
        lca_write_chevrons(advice, advice->instead, &page->row);
    end_row(page, "Instead", LCA_GREEN);
    if (lca_shows_speed(advice) || !advice->problem->block[0])
        lca_text_add(&page->row, "%s", advice->reason);
    end_row(page, advice->problem->block[0] && !advice->instead ? "Verdict" : "Why", LCA_BOLD);
    size_t first = advice->instead ? 2 : 1;
    for (size_t i = first; i < advice->choice_count && lca_shows_speed(advice); i++) {
        lca_write_chevrons(advice, advice->choices[i], &page->row);
        lca_text_add(&page->row, ", estimated speed %s",
                     lca_percent(advice->choices[i]->relative_speed, 0).text);
        end_row(page, i == first ? "To measure" : "", LCA_BOLD);
    }
    if (advice->choice_count > first && lca_shows_speed(advice))
        lca_text_add(&page->row, "(each could win where the estimate is wrong)");
    end_row(page, "", LCA_BOLD);
}

/* ---- What was asked ---- */

static void write_device(report *page)
{
    const lca_device *device = page->advice->device;
    lca_write_printable(device->name[0] ? device->name : "unnamed", &page->row);
    if (device->cc)
        lca_text_add(&page->row, ", compute capability %u.%u", device->cc / 10, device->cc % 10);
    if (device->sm_count)
        lca_text_add(&page->row, ", %s", lca_counted(device->sm_count, "SM").text);
    end_row(page, "GPU", LCA_BOLD);
}

static void write_kernel(report *page)
{
    const lca_kernel *kernel = page->advice->kernel;
    const char *name = page->style->kernel_name ? page->style->kernel_name : kernel->name;
    lca_text *row = &page->row;
    if (name) {
        lca_write_printable(name, row);
        lca_text_add(row, "%s%s: ", kernel->arch ? " for " : "", kernel->arch ? kernel->arch : "");
    }
    lca_text_add(row, "%s",
                 kernel->regs ? lca_counted(kernel->regs, "register").text
                              : "registers not counted");
    if (kernel->static_smem)
        lca_text_add(row, ", %s of static shared memory",
                     lca_counted(kernel->static_smem, "byte").text);
    if (kernel->barriers > 1)
        lca_text_add(row, ", %u barriers", kernel->barriers);
    if (kernel->stack_bytes)
        lca_text_add(row, ", %u bytes of stack", kernel->stack_bytes);
    if (kernel->spill_stores || kernel->spill_loads)
        lca_text_add(row, ", spills of %u bytes stored and %u loaded", kernel->spill_stores,
                     kernel->spill_loads);
    uint32_t largest = page->advice->max_block_threads;
    if (largest && largest < page->advice->device->max_threads_per_block)
        lca_text_add(row, "; blocks of up to %u threads", largest);
    end_row(page, "Kernel", LCA_BOLD);
}

static void write_problem(report *page)
{
    const lca_problem *problem = page->advice->problem;
    if (!problem->dims)
        return;
    for (uint32_t axis = 0; axis < problem->dims; axis++)
        lca_text_add(&page->row, "%s%" PRIu64, axis ? " x " : "", problem->size[axis]);
    uint32_t per_thread[3];
    for (int axis = 0; axis < 3; axis++)
        per_thread[axis] = (uint32_t)lca_most(problem->per_thread[axis], 1);
    lca_text_add(&page->row, " elements, %s",
                 problem->mapping == LCA_MAPPING_STRIDE  ? "in a grid-stride loop"
                 : problem->mapping == LCA_MAPPING_ROWS  ? "with a block for each row"
                 : problem->mapping == LCA_MAPPING_WARPS ? "with a warp for each row"
                                                         : "with a thread for each");
    if (lca_volume(per_thread) > 1)
        lca_text_add(&page->row, "%s %s",
                     problem->mapping == LCA_MAPPING_EACH ? "" : ", in pieces of",
                     lca_shape(per_thread).text);
    end_row(page, "Problem", LCA_BOLD);
}

/* ---- The steps ---- */

static void write_step(const char *title, int width, const char *working, lca_text *out)
{
    lca_text_add(out, "  %-*s  ", width, title);
    lca_write_wrapped(working, (size_t)width + 4, out);
}

/* `all` is false for only the steps at which the hardware parts from the textbook. */
static void write_steps(const lca_advice *advice, const lca_text_style *style, bool all,
                        lca_text *out)
{
    static const char hardware[] = "  on the hardware";
    size_t width = sizeof hardware - 1;
    for (size_t i = 0; i < advice->step_count; i++)
        if (strlen(advice->steps[i]->title) > width)
            width = strlen(advice->steps[i]->title);
    for (size_t i = 0; i < advice->step_count; i++) {
        const lca_step *step = advice->steps[i];
        if (all || step->hardware)
            write_step(step->title, (int)width, step->working, out);
        if (step->hardware) {
            lca_text_add(out, "%s", lca_paint(style, LCA_YELLOW));
            write_step(hardware, (int)width, step->hardware->working, out);
            lca_text_add(out, "%s", lca_paint(style, LCA_PLAIN));
        }
    }
}

void lca_write_steps(const lca_advice *advice, const lca_text_style *style, lca_text *out)
{
    write_steps(advice, style, true, out);
}

/* A textbook answer that the hardware would not give is never shown without the hardware's. */
static void write_working(report *page)
{
    const lca_advice *advice = page->advice;
    bool differs = false;
    for (size_t i = 0; i < advice->step_count; i++)
        differs |= advice->steps[i]->hardware != NULL;
    if (!advice->step_count || !(page->style->explain || differs))
        return;
    lca_text_add(page->out, "\n%s%s%s\n", lca_paint(page->style, LCA_BOLD),
                 page->style->explain ? "Step by step" : "Where the hardware differs",
                 lca_paint(page->style, LCA_PLAIN));
    write_steps(advice, page->style, page->style->explain, page->out);
}

/* ---- The whole ---- */

static void write_notes(report *page)
{
    size_t own = page->advice->note_count;
    for (size_t i = 0; i < own + page->style->note_count; i++) {
        const lca_note *note = i < own ? page->advice->notes[i] : &page->style->notes[i - own];
        lca_text_add(page->out, "%s", i ? "" : "\n");
        lca_write_printable(note->message, &page->row);
        end_row(page, "Note", LCA_YELLOW);
    }
}

void lca_write_refusal(const char *label, const char *message, const lca_text_style *style,
                       lca_text *out)
{
    report page = {NULL, style, out, {0}};
    lca_write_printable(message, &page.row);
    end_row(&page, label, LCA_RED);
}

void lca_write_advice(const lca_advice *advice, const lca_text_style *style, lca_text *out)
{
    report page = {advice, style, out, {0}};
    const lca_choice *choice = advice->error || !advice->choice_count ? NULL : advice->choices[0];
    bool warns_first = choice && advice->safety == LCA_SAFETY_UNPROVED;
    if (warns_first) {
        write_safety(&page);
        lca_text_add(out, "\n");
    }
    if (advice->error) {
        lca_write_refusal("Cannot run:", advice->error->message, style, out);
    } else if (advice->empty) {
        lca_text_add(out, "// Nothing to launch.\n");
    } else if (choice) {
        lca_text_add(out, "%s", lca_paint(style, LCA_GREEN));
        lca_write_launch(advice, style, out);
        lca_text_add(out, "%s", lca_paint(style, LCA_PLAIN));
    }
    lca_text_add(out, "\n");
    if (!warns_first)
        write_safety(&page);
    if (choice && !advice->empty) {
        write_occupancy(&page, choice);
        write_margins(&page, choice);
        write_grid(&page, choice);
        write_ranking(&page);
        lca_text_add(out, "\n");
    }
    write_device(&page);
    write_kernel(&page);
    write_problem(&page);
    if (!advice->empty)
        lca_write_chart(advice, style, out);
    write_working(&page);
    lca_write_coalescing(advice, style, out);
    write_notes(&page);
}

/* The steps between these two codes, both included. */
static void pick_steps(const lca_advice *advice, const char *first, const char *last,
                       const lca_step **steps, size_t *count)
{
    bool showing = false;
    for (size_t i = 0; i < advice->step_count; i++) {
        showing |= strcmp(advice->steps[i]->code, first) == 0;
        if (showing)
            steps[(*count)++] = advice->steps[i];
        showing &= strcmp(advice->steps[i]->code, last) != 0;
    }
}

void lca_write_warps_alone(const lca_advice *advice, const lca_text_style *style, lca_text *out)
{
    lca_text_style worked = *style;
    worked.explain = true;
    if (advice->error)
        lca_write_refusal("Cannot run:", advice->error->message, style, out);
    lca_overlay overlay;
    if (lca_advice_overlay(advice, &overlay)) {
        const lca_step *steps[2 * LCA_MAX_STEPS];
        lca_advice part = {.steps = steps};
        pick_steps(advice, "grid_x", "idle_threads", steps, &part.step_count);
        pick_steps(advice, "warps_launched", "divergent_warps", steps, &part.step_count);
        lca_text_add(out, "%s%sWarps%s\n", out->length ? "\n" : "", lca_paint(style, LCA_BOLD),
                     lca_paint(style, LCA_PLAIN));
        lca_write_steps(&part, &worked, out);
    }
    lca_write_coalescing(advice, &worked, out);
}

void lca_write_budget(const lca_advice *advice, uint32_t blocks_per_sm, const lca_budget *budget,
                      const lca_text_style *style, lca_text *out)
{
    report page = {advice, style, out, {0}};
    lca_text_add(out, "%s__global__ void %s kernel(...)%s\n\n", lca_paint(style, LCA_GREEN),
                 lca_launch_bounds(advice->problem->block, blocks_per_sm).text,
                 lca_paint(style, LCA_PLAIN));
    lca_text_add(&page.row, "for %s of %s threads per SM on ",
                 lca_counted(blocks_per_sm, "block").text, lca_shape(advice->problem->block).text);
    lca_write_printable(advice->device->name, &page.row);
    end_row(&page, "Budget", LCA_BOLD);
    lca_text_add(&page.row, "at most %u per thread", budget->max_regs);
    if (advice->kernel->regs > budget->max_regs)
        lca_text_add(&page.row, "; the kernel has %u, so the bounds may make it spill",
                     advice->kernel->regs);
    end_row(&page, "Registers", LCA_BOLD);
    lca_text_add(&page.row, "at most %s of dynamic shared memory per block",
                 lca_counted(budget->max_dynamic_smem, "byte").text);
    if (advice->kernel->static_smem)
        lca_text_add(&page.row, ", beside %" PRIu64 " static", advice->kernel->static_smem);
    end_row(&page, "Memory", LCA_BOLD);
}
