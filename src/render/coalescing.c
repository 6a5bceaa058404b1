#include "render/coalescing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "advise/warp_steps.h"
#include "base/arithmetic.h"
#include "base/json_writer.h"
#include "render/layout.h"

/* The side of the matrix where the problem gives none, and the longest that is taken as it is. */
enum { USUAL_SIDE = 1024, LONGEST_SIDE = 1 << 22, MOST_LISTED_RUNS = 4 };

/* ---- Which accesses ---- */

/* "4000*x + y", in elements and for the first `dims` axes, with n for an unknown length. */
static lca_digits index_of(const lca_pattern *pattern, uint32_t dims)
{
    lca_digits index = {"0"};
    size_t length = 0;
    bool done[3] = {false, dims < 2, dims < 3};
    for (int turn = 0; turn < 3 && length < sizeof index.text; turn++) {
        int axis = -1; /* The longest stride comes first. */
        for (int other = 0; other < 3; other++)
            if (!done[other] && pattern->stride[other] &&
                (axis < 0 || imaxabs(pattern->stride[other]) > imaxabs(pattern->stride[axis])))
                axis = other;
        if (axis < 0)
            break;
        done[axis] = true;
        double factor = (double)imaxabs(pattern->stride[axis]) / pattern->width;
        const char *sign = pattern->stride[axis] < 0 ? length ? " - " : "-" : length ? " + " : "";
        lca_digits number = pattern->is_far[axis] ? (lca_digits){"n"} : lca_decimal(factor, 2);
        length +=
            (size_t)snprintf(index.text + length, sizeof index.text - length, "%s%.16s%s%c", sign,
                             factor == 1 ? "" : number.text, factor == 1 ? "" : "*", 'x' + axis);
    }
    return index;
}

/* An access that lies as an earlier one of its kind does is not shown again. */
static void add_access(lca_coalescing *found, const char *kind, const char *title, uint32_t width,
                       const int64_t *address)
{
    lca_shown_access shown = {.kind = kind, .is_known = address != NULL};
    snprintf(shown.title, sizeof shown.title, "%s", title);
    if (address)
        lca_touched_by_warp(width, address, found->block, found->inside, &shown.touched);
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->accesses[i].title, shown.title) == 0)
            return;
    if (found->count < LCA_MOST_SHOWN_ACCESSES)
        found->accesses[found->count++] = shown;
    else
        found->left_out++;
}

static void add_pattern(lca_coalescing *found, const char *kind, const char *title,
                        const lca_pattern *pattern)
{
    int64_t address[LCA_WARP];
    lca_pattern_addresses(pattern, found->block, address);
    add_access(found, kind, title, pattern->width, address);
}

static void add_own_accesses(const lca_inputs *inputs, const uint64_t extents[3],
                             lca_coalescing *found)
{
    static const char *const kinds[] = {"load", "store", "atomic", "atomic"};
    static const char *const verbs[] = {"Load", "Store", "Atomic", "Atomic"};
    const lca_traits *traits = lca_inputs_traits(inputs);
    for (uint32_t i = 0; i < traits->access_count; i++) {
        const lca_access *access = &traits->accesses[i];
        uint32_t scope = traits->regions[access->region].scope;
        if (scope == LCA_PER_WARP || (scope == LCA_PER_BLOCK && !access->stride[0]))
            continue; /* One lane makes it. */
        lca_pattern pattern;
        char title[LCA_ACCESS_BYTES];
        bool known = lca_pattern_of(inputs, extents, access, &pattern);
        for (uint32_t axis = 0; axis < inputs->block_dims && axis < 3; axis++)
            found->guesses_rows |= known && access->stride[axis] == LCA_STRIDE_PARAMETER;
        if (known) {
            snprintf(title, sizeof title, "%s %.9s at [%s]", verbs[access->kind],
                     lca_counted(pattern.width, "byte").text,
                     index_of(&pattern, inputs->block_dims).text);
            add_pattern(found, kinds[access->kind], title, &pattern);
        } else {
            snprintf(title, sizeof title, "%s, address unknown", verbs[access->kind]);
            add_access(found, kinds[access->kind], title, 0, NULL);
        }
    }
    found->from_code = found->count > 0;
}

/* The two sides of a transpose. */
static void add_usual_accesses(const uint64_t extents[3], lca_coalescing *found)
{
    int64_t width = (int64_t)(sizeof(float) * extents[0]);
    int64_t height = (int64_t)(sizeof(float) * extents[1]);
    int64_t plane = width * (int64_t)extents[1];
    const lca_pattern row = {.width = sizeof(float), .stride = {sizeof(float), width, plane}};
    const lca_pattern column = {.width = sizeof(float), .stride = {height, sizeof(float), plane}};
    uint32_t axes = found->block[2] > 1 ? 3 : 2;
    char title[LCA_ACCESS_BYTES];
    snprintf(title, sizeof title, "Along a row: a[%s]", index_of(&row, axes).text);
    add_pattern(found, "row", title, &row);
    snprintf(title, sizeof title, "Down a column: a[%s]", index_of(&column, axes).text);
    add_pattern(found, "column", title, &column);
}

void lca_coalescing_of(const lca_advice *advice, const char *access, lca_coalescing *found)
{
    const lca_problem *problem = advice->problem;
    lca_overlay overlay;
    lca_typed_access typed;
    *found = (lca_coalescing){0};
    if (!advice->choice_count || advice->empty)
        return;
    bool has_overlay = lca_advice_overlay(advice, &overlay);
    uint64_t extents[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool has_edge = has_overlay && (!axis || problem->mapping == LCA_MAPPING_EACH);
        found->block[axis] = advice->choices[0]->block[axis];
        found->inside[axis] = lca_capped(found->block[axis], has_edge ? overlay.size[axis] : 0);
        extents[axis] = axis >= problem->dims ? USUAL_SIDE : problem->size[axis];
        if (extents[axis] > LONGEST_SIDE) /* Only where a row begins within its line matters. */
            extents[axis] = LONGEST_SIDE - LCA_LINE + extents[axis] % LCA_LINE;
    }
    if (!access)
        add_own_accesses(lca_advice_inputs(advice), extents, found);
    else if (lca_access_read(access, found->block, &typed) == LCA_OK)
        add_access(found, "given", access, typed.width, typed.address);
    else /* It divides by zero or overflows under the block that was advised. */
        add_access(found, "given", access, 0, NULL);
    if (!found->count)
        add_usual_accesses(extents, found);
}

/* ---- Text ---- */

void lca_write_first_warp(const lca_coalescing *found, lca_text *out)
{
    const uint32_t *block = found->block;
    uint32_t lanes = lca_least(lca_volume(block), LCA_WARP), last[3];
    lca_thread_place(block, lanes - 1, last);
    uint32_t box[3] = {lca_least(block[0], lanes), last[2] ? block[1] : last[1] + 1, last[2] + 1};
    if (lca_volume(box) == lanes)
        lca_text_add(out, "The first warp of a block of %s is %s threads%s", lca_shape(block).text,
                     lca_shape(box).text, box[1] * box[2] == 1 ? " along x" : "");
    else
        lca_text_add(out, "The first warp of a block of %s runs, x first, to thread (%u, %u, %u)",
                     lca_shape(block).text, last[0], last[1], last[2]);
    uint32_t working = 0;
    for (size_t i = 0; i < found->count; i++)
        working = lca_most(working, __builtin_popcount(found->accesses[i].touched.lanes));
    if (working && working < lanes)
        lca_text_add(out, ", and the problem has work for %u of them", working);
    lca_text_add(out, ". Each array is taken to begin on a line%s.",
                 found->guesses_rows ? ", and its rows to be as long as the problem's" : "");
}

static bool is_regular(const lca_run_list *runs)
{
    const lca_run *run = runs->items;
    for (uint32_t i = 1; i < runs->count; i++)
        if (run[i].first - run[i - 1].first != run[1].first - run[0].first ||
            run[i].last - run[i].first != run[0].last - run[0].first)
            return false;
    return true;
}

/* Dots stand only for runs that go on as the first two do. */
static void write_runs(const char *noun, const lca_run_list *runs, lca_text *out)
{
    bool is_cut = runs->count > MOST_LISTED_RUNS && is_regular(runs);
    lca_text_add(out, "%s%s", noun, runs->total == 1 ? "" : "s");
    for (uint32_t i = 0; i < runs->count; i++) {
        const lca_run *run = &runs->items[i];
        bool skips = is_cut && i >= 2;
        if (skips && i + 1 < runs->count)
            continue;
        lca_text_add(out, "%s%" PRId64, !i ? " " : skips ? ", ... " : ", ", run->first);
        if (run->last != run->first)
            lca_text_add(out, "%s%" PRId64, run->first < 0 ? " to " : "-", run->last);
    }
}

void lca_write_sector_working(const lca_shown_access *access, lca_text *out)
{
    const lca_touched *touched = &access->touched;
    uint32_t moved = touched->sectors.total * LCA_SECTOR;
    if (!access->is_known) {
        lca_text_add(out,
                     "it depends on data or could not be followed, so up to a sector a thread");
        return;
    }
    write_runs("byte", &touched->bytes, out);
    write_runs(", in sector", &touched->sectors, out);
    lca_text_add(out, ": %s in %s of 128 bytes; %u of the sectors' %u bytes are used (%s)",
                 lca_counted(touched->sectors.total, "sector").text,
                 lca_counted(touched->lines.total, "line").text, touched->bytes.total, moved,
                 lca_percent(lca_share_used(touched), 1).text);
}

static void write_line(lca_text *line, size_t indent, lca_text *out)
{
    lca_text_add(out, "%*s", (int)indent, "");
    lca_write_wrapped(lca_text_string(line), indent, out);
    out->failed |= line->failed;
    lca_text_free(line);
}

void lca_write_coalescing(const lca_advice *advice, const lca_text_style *style, lca_text *out)
{
    if (!style->explain && !style->access)
        return;
    lca_coalescing found;
    lca_coalescing_of(advice, style->access, &found);
    /* Rows and columns mean nothing to a problem that has neither. */
    bool is_line = advice->problem->dims < 2 && found.block[1] == 1;
    if (!found.count || (is_line && !style->access && !found.from_code))
        return;
    lca_text line = {0};
    lca_text_add(out, "%s%sSectors of 32 bytes that one warp touches%s\n", out->length ? "\n" : "",
                 lca_paint(style, LCA_BOLD), lca_paint(style, LCA_PLAIN));
    lca_write_first_warp(&found, &line);
    write_line(&line, 2, out);
    for (size_t i = 0; i < found.count; i++) {
        lca_write_printable(found.accesses[i].title, &line);
        write_line(&line, 2, out);
        lca_write_sector_working(&found.accesses[i], &line);
        write_line(&line, 4, out);
    }
    if (found.left_out)
        lca_text_add(out, "  And %zu more.\n", found.left_out);
}

/* ---- JSON ---- */

static void write_sectors(const lca_advice *advice, const char *access, lca_text *out)
{
    lca_coalescing found = {0};
    if (advice)
        lca_coalescing_of(advice, access, &found);
    lca_json_open(out, "sectors", '[');
    for (const lca_shown_access *each = found.accesses; each < found.accesses + found.count;
         each++) {
        lca_json_open(out, NULL, '{');
        lca_json_string(out, "kind", each->kind);
        lca_json_string(out, "title", each->title);
        lca_json_integer_or_null(out, "sectors", each->is_known, each->touched.sectors.total);
        lca_json_integer_or_null(out, "lines", each->is_known, each->touched.lines.total);
        lca_json_integer_or_null(out, "bytes", each->is_known, each->touched.bytes.total);
        lca_json_close(out, '}');
    }
    lca_json_close(out, ']');
}

void lca_write_warp_members(const lca_advice *advice, const char *access, bool with_sectors,
                            lca_text *out)
{
    lca_overlay overlay;
    if (advice && lca_advice_overlay(advice, &overlay)) {
        lca_warp_counts counts = lca_count_warps(&overlay);
        lca_json_open(out, "warps", '{');
        lca_json_integer(out, "launched", counts.launched);
        lca_json_integer(out, "idle", counts.idle);
        lca_json_integer(out, "divergent", counts.divergent);
        lca_json_close(out, '}');
    } else {
        lca_json_null(out, "warps");
    }
    if (with_sectors)
        write_sectors(advice, access, out);
}
