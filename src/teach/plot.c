#include "teach/plot.h"

#include <inttypes.h>
#include <string.h>

#include "teach/figure.h"
#include "teach/words.h"

enum { SLIDE_MARGIN = 28, NARROWEST = 260, USUAL_BLOCK = 256 };

static const struct {
    const char *name;
    const char *title;
    unsigned slide_width;
    lca_status (*draw)(lca_figure *figure);
} kinds[] = {
    [LCA_PLOT_OCCUPANCY] = {"occupancy", "what occupancy depends on", 1040, lca_draw_all_curves},
    [LCA_PLOT_BLOCK] = {"block", "occupancy against block size", 840, lca_draw_block_curve},
    [LCA_PLOT_REGS] = {"regs", "occupancy against registers", 840, lca_draw_regs_curve},
    [LCA_PLOT_SMEM] = {"smem", "occupancy against shared memory", 840, lca_draw_smem_curve},
    [LCA_PLOT_SM] = {"sm", "one SM filling with blocks", 840, lca_draw_sm},
    [LCA_PLOT_WAVES] = {"waves", "the grid in waves", 840, lca_draw_waves},
    [LCA_PLOT_EDGES] = {"edges", "Warps at the problem's edges", 840, lca_draw_edges},
    [LCA_PLOT_MEMORY] = {"memory", "The memory that one warp touches", 1040, lca_draw_memory},
    [LCA_PLOT_COMPARE] = {"compare", "GPUs compared", 920, lca_draw_comparison},
};

lca_status lca_plot_find(const char *name, lca_plot_kind *kind)
{
    for (size_t i = 0; i < LCA_COUNT(kinds); i++) {
        if (strcmp(name, kinds[i].name) == 0) {
            *kind = (lca_plot_kind)i;
            return LCA_OK;
        }
    }
    return LCA_FAIL(LCA_ERR_ARGUMENT,
                    "--kind: there is no picture '%.40s'; choose occupancy, block, regs, smem, sm, "
                    "waves, edges, memory or compare",
                    name);
}

/* Where no launch can run there is no choice to draw, so a usual block stands in for one. */
static lca_status judge_usual_block(const lca_advice *advice, lca_advice **judged)
{
    lca_problem problem = *advice->problem;
    uint32_t most = advice->max_block_threads ? advice->max_block_threads : USUAL_BLOCK;
    problem.block[0] = most < USUAL_BLOCK ? most : USUAL_BLOCK;
    if (advice->kernel->required_block[0])
        memcpy(problem.block, advice->kernel->required_block, sizeof problem.block);
    lca_status status = lca_advise(advice->device, advice->kernel, &problem, 1, judged);
    return status == LCA_ERR_LAUNCH && (*judged)->choice_count ? LCA_OK : status;
}

static void write_subject(const lca_figure *figure, lca_plot_kind kind, lca_text *out)
{
    const lca_advice *advice = figure->advice;
    const lca_problem *problem = advice->problem;
    const lca_choice *choice = advice->choices[0];
    if (lca_plot_is_of_warps(kind)) {
        lca_text_add(out, "Blocks of %s threads%s%s", lca_by_sides(choice->block).text,
                     problem->dims ? ", a problem of " : "", lca_extents(problem).text);
        return;
    }
    /* Compared GPUs may each have their own block, and their own build of a named kernel. */
    if (kind != LCA_PLOT_COMPARE)
        lca_text_add(out, "Blocks of %s threads, ", lca_by_sides(choice->block).text);
    uint64_t smem = advice->kernel->static_smem +
                    (kind == LCA_PLOT_COMPARE ? problem->dynamic_smem : choice->dynamic_smem);
    if (advice->kernel->regs)
        lca_text_add(out, "%s a thread, ", lca_counted(advice->kernel->regs, "register").text);
    lca_text_add(out, "%s of shared memory", lca_counted(smem, "byte").text);
    if (kind == LCA_PLOT_COMPARE && problem->smem_per_thread)
        lca_text_add(out, " and %" PRIu64 " bytes a thread", problem->smem_per_thread);
    if (problem->dims && (kind == LCA_PLOT_WAVES || kind == LCA_PLOT_COMPARE))
        lca_text_add(out, ", a problem of %s", lca_extents(problem).text);
    if (problem->flags & LCA_TEXTBOOK)
        lca_text_add(out, ", by textbook division");
}

static void draw_heading(lca_figure *figure, lca_plot_kind kind, const char *title,
                         const char *kernel_name)
{
    lca_svg *svg = &figure->svg;
    lca_font font = {.size = 22, .bold = true, .room = figure->width};
    figure->y = lca_svg_paragraph(svg, figure->left, figure->y, font, 2, title) + 2;
    if (kernel_name) {
        font = (lca_font){.room = figure->width};
        figure->y = lca_svg_paragraph(svg, figure->left, figure->y, font, 1, kernel_name);
    }
    lca_text line = {0};
    write_subject(figure, kind, &line);
    lca_figure_caption(figure, lca_text_string(&line));
    svg->body.failed |= line.failed;
    lca_text_free(&line);

    const lca_note *error = kind == LCA_PLOT_COMPARE ? NULL : figure->all[0]->error;
    if (error) {
        lca_text_add(&line, "Cannot run: %s", error->message);
        font = (lca_font){.ink = LCA_INK_ALERT, .bold = true, .room = figure->width};
        figure->y =
            lca_svg_paragraph(svg, figure->left, figure->y + 4, font, 4, lca_text_string(&line));
        svg->body.failed |= line.failed;
        lca_text_free(&line);
    }
    figure->y += 16;
}

static lca_status draw(lca_figure *figure, lca_plot_kind kind, const lca_plot_style *style,
                       lca_text *out)
{
    const lca_advice *advice = figure->advice;
    unsigned margin = style->page_width ? 1 : SLIDE_MARGIN;
    unsigned width = style->page_width ? style->page_width : kinds[kind].slide_width;
    width = width < NARROWEST ? NARROWEST : width;
    figure->left = margin;
    figure->width = width - 2 * margin;
    figure->y = margin * 0.7;

    lca_text title = {0};
    if (kind != LCA_PLOT_COMPARE && !lca_plot_is_of_warps(kind))
        lca_text_add(&title, "%s: ", lca_name_of(advice->device));
    lca_text_add(&title, "%s", kinds[kind].title);
    if (!style->page_width)
        draw_heading(figure, kind, lca_text_string(&title),
                     style->kernel_name ? style->kernel_name : advice->kernel->name);
    lca_status status = kinds[kind].draw(figure);
    if (status == LCA_OK) {
        lca_svg_write(&figure->svg, width, (unsigned)(figure->y + margin * 0.7 + 1),
                      lca_text_string(&title), lca_text_string(&figure->finding), out);
        out->failed |= title.failed || figure->finding.failed;
        status = lca_text_status(out);
    }
    lca_text_free(&title);
    return status;
}

lca_status lca_plot(lca_plot_kind kind, const lca_advice *const *advice, size_t count,
                    const lca_plot_style *style, lca_text *out)
{
    for (size_t i = 0; i < count && kind != LCA_PLOT_WAVES && !lca_plot_is_of_warps(kind); i++)
        if (!advice[i]->device->max_threads_per_sm)
            return LCA_FAIL(
                LCA_ERR_ARGUMENT,
                "%s has no occupancy to draw; give it max_threads_per_sm, or --threads-per-sm",
                lca_name_of(advice[i]->device));
    lca_advice *judged = NULL;
    lca_status status = advice[0]->choice_count ? LCA_OK : judge_usual_block(advice[0], &judged);
    if (status == LCA_OK) {
        lca_figure figure = {.svg = {.id = kinds[kind].name, .themed = style->page_width > 0},
                             .advice = judged ? judged : advice[0],
                             .all = advice,
                             .count = count,
                             .access = style->access};
        status = draw(&figure, kind, style, out);
        lca_text_free(&figure.svg.body);
        lca_text_free(&figure.finding);
    }
    lca_advice_free(judged);
    return status;
}
