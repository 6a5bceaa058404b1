/* The report of a run, for people. */
#include "cli/run_report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "binary/names.h"
#include "render/layout.h"

enum { MOST_ROWS_SHOWN = 20, WIDEST_NAME = 32, NAMES_LISTED = 3 };

/* ---- Figures and names ---- */

typedef struct unit {
    const char *name;
    double nanoseconds;
} unit;

static unit unit_for(double nanoseconds)
{
    return nanoseconds < 999500    ? (unit){"µs", 1e3}
           : nanoseconds < 9.995e8 ? (unit){"ms", 1e6}
                                   : (unit){"s", 1e9};
}

static lca_digits figure_in(unit of, double nanoseconds)
{
    double value = nanoseconds / of.nanoseconds;
    return lca_decimal(value, value < 1 ? 2 : value < 100 ? 1 : 0);
}

static lca_digits duration(double nanoseconds)
{
    unit of = unit_for(nanoseconds);
    lca_digits digits;
    snprintf(digits.text, sizeof digits.text, "%.40s %s", figure_in(of, nanoseconds).text, of.name);
    return digits;
}

static lca_digits share_of(const run_report *report, double nanoseconds)
{
    double share = nanoseconds ? nanoseconds / report->nanoseconds : 0;
    return lca_percent(share, share < 0.0995);
}

/* A long name loses its namespaces, then its end. */
static void write_short_name(const run_row *row, lca_text *out)
{
    const char *name = lca_text_string(&row->name);
    if (strlen(name) > WIDEST_NAME)
        name += lca_name_split(name).function;
    size_t length = strlen(name) > WIDEST_NAME ? WIDEST_NAME - strlen("...") : strlen(name);
    while ((name[length] & 0xc0) == 0x80)
        length--;
    lca_text_add(out, "%.*s%s", (int)length, name, name[length] ? "..." : "");
}

static void write_sides(const lca_sides *sides, lca_text *out)
{
    lca_text_add(out, "%s, %s", lca_shape(sides->grid).text, lca_shape(sides->block).text);
}

static bool is_faster(const run_row *row)
{
    return row->launch.instead_nanoseconds != 0;
}

/* ---- The table ---- */

static void write_occupancy(const lca_recorded_row *recorded, lca_text *out)
{
    if (!recorded->limited_by)
        return;
    lca_text_add(out, "%s", lca_percent(recorded->occupancy, 0).text);
    if (recorded->occupancy < 1)
        lca_text_add(out, " %s", lca_limit_name((lca_limit)__builtin_ctz(recorded->limited_by)));
}

static void write_cells(const run_report *report, const run_row *row, lca_text *out)
{
    const lca_launch_entry *launch = &row->launch;
    const lca_recorded_row *recorded = row->recorded;
    write_short_name(row, out);
    lca_text_add(out, "\t%s\t%" PRIu64 "\t%s\t", launch->site ? launch->site : "", launch->count,
                 row->nanoseconds ? share_of(report, row->nanoseconds).text : "?");
    write_occupancy(recorded, out);
    lca_text_add(out, "\t");
    write_sides(&launch->yours, out);
    lca_text_add(out, "\t");
    if (is_faster(row) || recorded->applied)
        write_sides(is_faster(row) ? &launch->instead
                                   : &report->record->orders[recorded->order - 1].instead,
                    out);
    else if (recorded->outcome == TRIAL_KEPT)
        lca_text_add(out, "keep");
    double each = (double)launch->nanoseconds;
    unit of = unit_for(each);
    if (is_faster(row))
        lca_text_add(out, "\t%s -> %s %s\t%s", figure_in(of, each).text,
                     figure_in(of, (double)launch->instead_nanoseconds).text, of.name,
                     duration(row->saving).text);
    else
        lca_text_add(out, "\t%s\t", each ? duration(each).text : "?");
    lca_text_add(out, "\t%s%s", launch->safety, recorded->tried ? ", measured" : "");
    if (recorded->applied)
        lca_text_add(out, ", applied to %s", lca_counted(recorded->applied, "call").text);
    lca_text_add(out, "\n");
}

/* Returns how many of the report's rows it went through. */
static size_t write_table(const run_report *report, lca_text *out)
{
    lca_text cells = {0};
    lca_text_add(&cells, "kernel\twhere\tcalls\ttime\toccupancy\tyours\tinstead\teach\tsaves\t\n");
    size_t shown = 0;
    size_t passed = 0;
    size_t hidden = 0;
    double hidden_time = 0;
    for (size_t i = 0; i < report->count; i++) {
        const run_row *row = &report->rows[i];
        if (row->refusal)
            continue;
        if (shown < MOST_ROWS_SHOWN || is_faster(row)) {
            write_cells(report, row, &cells);
            shown++;
            passed = i + 1;
        } else {
            hidden++;
            hidden_time += row->nanoseconds;
        }
    }
    if (shown)
        lca_write_table(&cells, "llrrlllrrl", out);
    lca_text_free(&cells);
    if (hidden)
        lca_text_add(out, "and %zu more, with %s of the time; --json lists them all\n", hidden,
                     share_of(report, hidden_time).text);
    return passed;
}

/* ---- What to do ---- */

static void write_extent(const uint32_t sides[3], bool is_python, lca_text *out)
{
    int count = sides[2] != 1 ? 3 : sides[1] != 1 ? 2 : 1;
    lca_text_add(out, "%s", is_python ? "(" : count > 1 ? "dim3(" : "");
    for (int axis = 0; axis < count; axis++)
        lca_text_add(out, "%s%" PRIu32, axis ? ", " : "", sides[axis]);
    lca_text_add(out, "%s", count > 1 ? ")" : is_python ? ",)" : "");
}

static void write_launch(const run_row *row, const lca_sides *sides, lca_text *out)
{
    bool is_python = row->recorded->script_line;
    if (is_python)
        write_short_name(row, out);
    lca_text_add(out, "%s%s", is_python ? "" : lca_text_string(&row->name),
                 is_python ? " with grid " : "<<<");
    write_extent(sides->grid, is_python, out);
    lca_text_add(out, is_python ? ", block " : ", ");
    write_extent(sides->block, is_python, out);
    if (row->launch.dynamic_smem && !is_python)
        lca_text_add(out, ", %" PRIu64, row->launch.dynamic_smem);
    lca_text_add(out, "%s", is_python ? "" : ">>>");
}

static void write_gains(const run_report *report, lca_text *out)
{
    lca_text_add(out, "\nThese launches save %s, which is %s of the kernels' time:\n",
                 duration(report->saving).text, share_of(report, report->saving).text);
    bool any_tested = false;
    for (const run_row *row = report->rows; row < report->rows + report->count; row++) {
        if (!is_faster(row))
            continue;
        lca_text_add(out, "  %s%s", lca_text_string(&row->site), row->site.length ? ": " : "");
        write_launch(row, &row->launch.instead, out);
        for (int axis = 0; axis < 3 && row->launch.size[axis]; axis++)
            lca_text_add(out, "%s%" PRIu64, axis ? "x" : "  for a size of ",
                         row->launch.size[axis]);
        lca_text_add(out, "\n");
        any_tested |= strcmp(row->launch.safety, "tested") == 0;
    }
    if (any_tested)
        lca_text_add(out, "A tested launch gave equal output on this input, which is no proof.\n");
}

static void write_applied(const run_report *report, lca_text *out)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < report->count; i++)
        calls += report->rows[i].recorded->applied;
    lca_text_add(out, "\n");
    lca_write_printable(report->applied_path, out);
    if (calls)
        lca_text_add(out, " gave %s a faster launch.\n", lca_counted(calls, "call").text);
    else if (report->record->order_count)
        lca_text_add(out, " changed nothing: it is for other code, sizes or GPUs; save it anew.\n");
    else
        lca_text_add(out, " changed nothing: it has no faster launch that is proved.\n");
}

static void write_conclusion(const run_report *report, lca_text *out)
{
    double tried = 0;
    for (const run_row *row = report->rows; row < report->rows + report->count; row++)
        tried += row->recorded->tried ? row->nanoseconds : 0;
    if (report->applied_path)
        write_applied(report, out);
    else if (report->record->trials == TRIALS_NONE)
        lca_text_add(out, "\nNo other launch was tried, under --trials none.\n");
    else if (is_faster(report->rows))
        write_gains(report, out);
    else if (tried)
        lca_text_add(out,
                     "\nNothing to gain: no alternative was clearly faster for the launches "
                     "that were tried, which take %s of the time.\n",
                     share_of(report, tried).text);
    else
        lca_text_add(out, "\nNothing to gain: no launch could safely be tried in another way.\n");
}

/* ---- What stood in the way ---- */

static bool has_reason(const run_row *row, const char *words)
{
    return row->outcome_words && !row->recorded->tried && strcmp(row->outcome_words, words) == 0;
}

/* The kernels from `first` on that have its reason, each named once. */
static void write_reason(const run_row *first, const run_row *end, lca_text *out)
{
    lca_text line = {0};
    size_t count = 0;
    for (const run_row *row = first; row < end; row++) {
        bool is_new = has_reason(row, first->outcome_words);
        for (const run_row *before = first; is_new && before < row; before++)
            is_new = before->launch.kernel != row->launch.kernel ||
                     !has_reason(before, first->outcome_words);
        if (is_new && count++ < NAMES_LISTED) {
            lca_text_add(&line, "%s", count > 1 ? ", " : "");
            write_short_name(row, &line);
        }
    }
    if (count > NAMES_LISTED)
        lca_text_add(&line, " and %zu more", count - NAMES_LISTED);
    lca_text_add(out, "  %s: %s\n", lca_text_string(&line), first->outcome_words);
    out->failed |= line.failed;
    lca_text_free(&line);
}

static void write_reasons(const run_row *rows, size_t count, lca_text *out)
{
    const char *heading = "\nLeft as they are:\n";
    for (const run_row *row = rows; row < rows + count; row++) {
        bool is_new = row->outcome_words && has_reason(row, row->outcome_words);
        for (const run_row *before = rows; is_new && before < row; before++)
            is_new = !has_reason(before, row->outcome_words);
        if (!is_new)
            continue;
        lca_text_add(out, "%s", heading);
        heading = "";
        write_reason(row, rows + count, out);
    }
}

/* These are shown whatever their place in the table. */
static void write_failures(const run_report *report, lca_text *out)
{
    for (const run_row *row = report->rows; row < report->rows + report->count; row++) {
        uint32_t outcome = row->recorded->outcome;
        if (!row->refusal && outcome != TRIAL_FAULTED && outcome != TRIAL_UNDER_WAY)
            continue;
        if (row->refusal)
            lca_text_add(out, "\nCUDA refused %s of ", lca_counted(row->launch.count, "call").text);
        else
            lca_text_add(out, "\nThe run went wrong during the trial of ");
        write_launch(row, &row->launch.yours, out);
        lca_text_add(out, "%s%s:\n  ", row->site.length ? " at " : "", lca_text_string(&row->site));
        lca_write_wrapped(row->refusal ? row->refusal
                                       : "to see whether that was the cause, use --trials none",
                          2, out);
    }
    if (report->record->dropped)
        lca_text_add(out, "\n%s came after the first %d kinds of launch, and went unrecorded.\n",
                     lca_counted(report->record->dropped, "call").text, RECORD_MOST_ROWS);
}

static void write_heading(const run_report *report, uint64_t calls, lca_text *out)
{
    const char *gpu = NULL;
    for (const run_row *row = report->rows; row < report->rows + report->count; row++)
        if (row->launch.gpu)
            gpu = !gpu || gpu == row->launch.gpu ? row->launch.gpu : "several kinds of GPU";
    lca_text_add(out, "%s took %s on %s.\n\n", lca_counted(calls, "kernel call").text,
                 report->nanoseconds ? duration(report->nanoseconds).text : "an unknown time",
                 gpu ? gpu : "the GPU");
}

void run_report_write_text(const run_report *report, lca_text *out)
{
    uint64_t calls = 0;
    bool lacks_lines = false;
    for (const run_row *row = report->rows; row < report->rows + report->count; row++) {
        calls += row->refusal ? 0 : row->launch.count;
        lacks_lines |=
            (is_faster(row) || row->refusal) && !strchr(lca_text_string(&row->site), ':');
    }
    if (calls) {
        write_heading(report, calls, out);
        size_t shown = write_table(report, out);
        write_conclusion(report, out);
        write_reasons(report->rows, shown, out);
    } else {
        lca_text_add(out, "The program ran no kernel.\n");
    }
    write_failures(report, out);
    if (lacks_lines)
        lca_text_add(out, "\nBuild with -g to see each launch's file and line.\n");
}
