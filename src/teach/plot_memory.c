/* The memory that one warp touches: for each access, a row for each line of four sectors. The more
 * that an access moves, the taller it stands. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "render/coalescing.h"
#include "teach/figure.h"
#include "teach/words.h"

enum { SECTORS_IN_LINE = LCA_LINE / LCA_SECTOR };
/* In pixels. */
enum { NARROW_PANEL = 300, TALLEST_PANEL = 416, TALLEST_ROW = 26, SKIP = 3 };
enum { LANE_FONT = 9, LABEL_FONT = 11 };

static const lca_key keys[] = {
    {{.fill = LCA_INK_SOLID + LCA_LIMIT_WARPS}, "used by a thread"},
    {{.fill = LCA_INK_HATCH + LCA_LIMIT_REGISTERS, .stroke = LCA_INK_TEXT}, "moved but not used"},
    {{.fill = LCA_INK_EMPTY, .stroke = LCA_INK_GRID}, "not touched"},
};
enum { USED, MOVED, UNTOUCHED };

typedef struct panel {
    lca_svg *svg;
    const lca_shown_access *access;
    double left, byte; /* Where a line begins, and the width of a byte. */
    double row;        /* The height of a line. */
} panel;

static bool holds(const lca_run_list *runs, int64_t number)
{
    for (uint32_t i = 0; i < runs->count; i++)
        if (runs->items[i].first <= number && number <= runs->items[i].last)
            return true;
    return false;
}

/* Where there is room, each element shows the first lane that touches it. */
static void draw_lanes(const panel *p, int64_t line, double y)
{
    const lca_touched *touched = &p->access->touched;
    double width = touched->width * p->byte;
    lca_font font = {.ink = LCA_INK_PAPER, .anchor = LCA_MIDDLE, .size = LANE_FONT};
    for (uint32_t lane = 0; lane < LCA_WARP; lane++) {
        int64_t offset = touched->address[lane] - line * LCA_LINE;
        bool is_first = touched->lanes >> lane & 1;
        for (uint32_t other = 0; other < lane; other++)
            is_first &=
                !(touched->lanes >> other & 1) || touched->address[other] != touched->address[lane];
        if (!is_first || offset < 0 || offset >= LCA_LINE)
            continue;
        double x = p->left + (double)offset * p->byte;
        lca_svg_box(p->svg, (lca_box){x, y, width > 6 ? width - 0.6 : width, p->row},
                    keys[USED].pen);
        if (width >= 13 && p->row >= LANE_FONT)
            lca_svg_text(p->svg, x + width / 2 - 0.3, y + p->row / 2 + 3.2, font, "%u", lane);
    }
}

static void draw_line(const panel *p, int64_t line, double y)
{
    const lca_run_list *sectors = &p->access->touched.sectors;
    lca_box boxes[SECTORS_IN_LINE];
    for (int i = 0; i < SECTORS_IN_LINE; i++) {
        boxes[i] = (lca_box){p->left + i * LCA_SECTOR * p->byte, y, LCA_SECTOR * p->byte, p->row};
        bool moved = holds(sectors, line * SECTORS_IN_LINE + i);
        lca_svg_box(p->svg, boxes[i],
                    moved ? (lca_pen){.fill = keys[MOVED].pen.fill} : keys[UNTOUCHED].pen);
    }
    draw_lanes(p, line, y);
    for (int i = 0; i < SECTORS_IN_LINE; i++)
        if (holds(sectors, line * SECTORS_IN_LINE + i))
            lca_svg_box(p->svg, boxes[i], (lca_pen){.stroke = keys[MOVED].pen.stroke});
}

/* Lines that are not neighbours in memory stand apart. Returns the y below them. */
static double draw_lines(lca_svg *svg, const lca_shown_access *access, lca_box area, double row)
{
    const lca_run_list *lines = &access->touched.lines;
    lca_font font = {.ink = LCA_INK_MUTED, .anchor = LCA_END, .size = LABEL_FONT};
    double indent = area.width < NARROW_PANEL ? 0 : 52;
    panel p = {svg, access, area.x + indent, (area.width - indent) / LCA_LINE, row};
    font.room = indent;
    for (const lca_run *run = lines->items; run < lines->items + lines->count; run++) {
        for (int64_t line = run->first; line <= run->last; line++, area.y += row) {
            draw_line(&p, line, area.y);
            if (indent > 0 && row >= 8)
                lca_svg_text(svg, p.left - 4, area.y + row / 2 + 4, font, "%" PRId64,
                             line * LCA_LINE);
        }
        area.y += SKIP;
    }
    return area.y;
}

/* In a narrow panel the index has a line of its own, so that it is not broken in the middle. */
static double draw_title(lca_figure *figure, const lca_shown_access *access, lca_box area)
{
    lca_font font = {.bold = true, .room = area.width};
    const char *index = access->title + strcspn(access->title, "[");
    bool splits = *index && area.width < NARROW_PANEL;
    while (index > access->title && (!splits || index[-1] != ' '))
        index--;
    if (index > access->title) {
        char label[sizeof access->title];
        snprintf(label, sizeof label, "%.*s", (int)(index - access->title - 1), access->title);
        area.y = lca_svg_paragraph(&figure->svg, area.x, area.y, font, 2, label);
    }
    return lca_svg_paragraph(&figure->svg, area.x, area.y, font, 3, index);
}

static double draw_count(lca_figure *figure, const lca_shown_access *access, lca_box area)
{
    const lca_touched *touched = &access->touched;
    lca_text words = {0};
    if (access->is_known)
        lca_text_add(&words, "%s, %s used", lca_counted(touched->sectors.total, "sector").text,
                     lca_percent(lca_share_used(touched), 1).text);
    else
        lca_text_add(&words, "up to a sector a thread");
    lca_text_add(&figure->finding, "%s: %s. ", access->title, lca_text_string(&words));
    lca_font font = {.room = area.width};
    double y = lca_svg_paragraph(&figure->svg, area.x, area.y, font, 2, lca_text_string(&words));
    figure->finding.failed |= words.failed;
    lca_text_free(&words);
    return y + 6;
}

/* Accesses side by side, with their titles, their counts and their lines each level. */
static void draw_accesses(lca_figure *figure, const lca_shown_access *accesses, size_t count,
                          size_t columns, double height)
{
    double gutter = lca_figure_is_narrow(figure) ? 12 : 24;
    double pitch = (figure->width + gutter) / (double)columns;
    uint64_t lines = 1;
    for (size_t i = 0; i < count; i++)
        lines = lca_most(lines, accesses[i].touched.lines.total);
    double row = lca_minf((float)(height / (double)lines - SKIP), TALLEST_ROW);
    for (int part = 0; part < 3; part++) {
        double top = figure->y;
        for (size_t i = 0; i < count; i++) {
            lca_box area = {figure->left + (double)i * pitch, top, pitch - gutter, 0};
            double bottom = part == 0   ? draw_title(figure, &accesses[i], area)
                            : part == 1 ? draw_count(figure, &accesses[i], area)
                                        : draw_lines(&figure->svg, &accesses[i], area, row);
            figure->y = bottom > figure->y ? bottom : figure->y;
        }
    }
    figure->y += 8;
}

lca_status lca_draw_memory(lca_figure *figure)
{
    lca_coalescing found;
    lca_coalescing_of(figure->advice, figure->access, &found);
    if (!found.count) {
        lca_text_add(&figure->finding, "No memory is touched, since the problem is empty.");
        lca_figure_caption(figure, lca_text_string(&figure->finding));
        return LCA_OK;
    }
    size_t columns = lca_least(found.count, 2);
    double height = figure->svg.themed || found.count > 2 ? 288 : TALLEST_PANEL;
    for (size_t i = 0; i < found.count; i += columns)
        draw_accesses(figure, found.accesses + i, lca_least(columns, found.count - i), columns,
                      height);
    lca_figure_keys(figure, keys, LCA_COUNT(keys));
    figure->y += 4;

    lca_text caption = {0};
    lca_write_first_warp(&found, &caption);
    lca_text_add(&caption, " Memory moves in sectors of 32 bytes, and each row is a line of four.");
    if (!figure->svg.themed)
        lca_text_add(&caption, " The numbers are byte offsets and lanes.");
    if (found.left_out)
        lca_text_add(&caption, " The kernel's other accesses are left out.");
    lca_figure_caption(figure, lca_text_string(&caption));
    figure->finding.failed |= caption.failed;
    lca_text_free(&caption);
    return LCA_OK;
}
