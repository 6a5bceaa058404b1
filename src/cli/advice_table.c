#include "cli/advice_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/printable.h"
#include "render/advice_text.h"
#include "render/layout.h"

enum { MOST_REMARKS = 16, LONGEST_REMARKED_NAME = 60 };

typedef struct row {
    const lca_job *job;
    lca_text figures; /* Its cells, then a line for each remark. */
    char *name;       /* No lca_text, whose spare room would double a library's table. */
    double occupancy;
    bool is_unproved;
} row;

static void add_remark(const lca_note *note, lca_text *out)
{
    lca_text_add(out, "\n");
    lca_write_printable(note->message, out);
}

static void write_launch(const answers *all, const lca_answer *found, lca_text *out)
{
    const lca_advice *advice = found->advice;
    if (!advice || advice->error || !advice->choice_count) {
        lca_text_add(out, "cannot run\t-\t-\t%s\t", found->error.code ? found->error.code : "");
        return;
    }
    const lca_choice *choice = advice->choices[0];
    if (advice->empty)
        lca_text_add(out, "none: empty");
    else
        lca_write_chevrons(advice, choice, out);
    lca_text_add(out, "\t%s\t%u\t", lca_percent(choice->occupancy->fraction, 0).text,
                 choice->occupancy->blocks_per_sm);
    lca_write_limits(choice->occupancy->limited_by, out);
    lca_text_add(out, "\t");
    if (lca_options_has(all->asked.options, LCA_OPTION_BLOCKS_PER_SM) && !found->has_budget)
        lca_text_add(out, "none");
}

static void write_row(const answers *all, const lca_job *job, const lca_answer *found,
                      lca_text *out)
{
    const lca_advice *advice = found->advice;
    write_launch(all, found, out);
    if (found->has_budget)
        lca_text_add(out, "%u registers, %" PRIu64 " bytes", found->budget.max_regs,
                     found->budget.max_dynamic_smem);
    lca_text_add(out, "\t%s\t", lca_safety_name(advice ? advice->safety : LCA_SAFETY_UNREAD));
    if (advice && advice->instead)
        lca_write_chevrons(advice, advice->instead, out);
    const lca_kernel *kernel = job->kernels ? advice->kernel : NULL;
    if (kernel)
        lca_text_add(out, "\t%s\t%" PRIu64 "\t%s\t%s\t%s",
                     kernel->regs ? lca_decimal(kernel->regs, 0).text : "?", kernel->static_smem,
                     kernel->spill_stores ? lca_decimal(kernel->spill_stores, 0).text : "",
                     kernel->stack_bytes ? lca_decimal(kernel->stack_bytes, 0).text : "",
                     kernel->arch ? kernel->arch : "");
    else
        lca_text_add(out, "\t\t\t\t\t");

    if (found->error.code)
        add_remark(&found->error, out);
    for (size_t i = 0; advice && i < advice->note_count; i++)
        add_remark(advice->notes[i], out);
    for (size_t i = 0; i < found->note_count; i++)
        add_remark(&found->notes[i], out);
}

static void write_device(const lca_job *job, lca_text *out)
{
    const lca_device *device = job->device;
    lca_write_printable(device->name[0] ? device->name : "unnamed", out);
    if (!device->name[0] && device->cc)
        lca_text_add(out, " sm_%u", device->cc);
}

/* False after a failure, which lca_error() describes. */
static bool fill_row(answers *all, const lca_job *job, row *entry)
{
    const lca_answer *found = answers_get(all, job);
    char *name = NULL;
    if (!found || lca_job_name(job, &name) != LCA_OK)
        return false;
    entry->job = job;
    entry->name = strdup(name ? name : "");
    free(name);
    if (!entry->name)
        return (void)LCA_FAIL_MEMORY(), false;
    lca_make_printable(entry->name);
    write_row(all, job, found, &entry->figures);
    entry->is_unproved = found->advice && found->advice->safety == LCA_SAFETY_UNPROVED;
    if (!found->error.code && found->advice && found->advice->choice_count)
        entry->occupancy = found->advice->choices[0]->occupancy->fraction;
    return lca_text_status(&entry->figures) == LCA_OK;
}

static uint32_t spills_of(const row *entry)
{
    return entry->job->kernels ? lca_job_kernel(entry->job)->spill_stores : 0;
}

static int compare_worst_first(const void *first, const void *second)
{
    const row *a = first;
    const row *b = second;
    if (a->occupancy != b->occupancy)
        return a->occupancy < b->occupancy ? -1 : 1;
    if (spills_of(a) != spills_of(b))
        return spills_of(a) > spills_of(b) ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

static void write_cells(const answers *all, const row *entry, lca_text *cells)
{
    const lca_text *figures = &entry->figures;
    const device_list *devices = &all->sources->devices;
    if (devices->count > 1 && !all->sources->no_gpu)
        lca_text_add(cells, "%td: ", entry->job->device - devices->items);
    if (devices->count > 1 || entry->job->refusal)
        write_device(entry->job, cells);
    lca_text_append(cells, "\t", 1);
    lca_text_append(cells, figures->bytes, strcspn(figures->bytes, "\n"));
    lca_text_append(cells, *entry->name ? "\t*\n" : "\t\t\n", 3);
}

/* Names are the bulk of a library's table and need no aligning, so a '*' holds each one's place
 * until its line is printed. */
static int print_rows(const answers *all, const row *rows)
{
    lca_text cells = {0};
    lca_text aligned = {0};
    lca_text_add(
        &cells,
        "GPU\tLaunch\tOccupancy\tBlocks/SM\tLimited by\tBudget\tSafety\tInstead\tRegs\tSmem\tSpills"
        "\tStack\tArch\tKernel\n");
    for (size_t i = 0; i < all->sources->count; i++)
        write_cells(all, &rows[i], &cells);
    lca_write_table(&cells, "llrrllllrrrrll", &aligned);
    if (aligned.failed)
        return print_text(&aligned, STATUS_TROUBLE);

    lca_text out = {0};
    int status = STATUS_DONE;
    const char *line = aligned.bytes;
    for (size_t i = 0; i <= all->sources->count && status == STATUS_DONE; i++) {
        const char *name = i ? rows[i - 1].name : "";
        size_t length = strcspn(line, "\n");
        lca_text_append(&out, line, *name ? length - 1 : length);
        lca_text_append(&out, name, strlen(name));
        lca_text_append(&out, "\n", 1);
        line += length + 1;
        if (out.length >= PRINT_EVERY_BYTES || !*line)
            status = print_text(&out, STATUS_DONE);
    }
    lca_text_free(&aligned);
    return status;
}

/* Rows whose remarks differ only in their numbers share one: the text of the first. */
typedef struct remark {
    const char *line; /* Within a row's figures. */
    const row *first;
    const row *last;
    size_t rows;
    bool same_text;
} remark;

static bool same_but_for_numbers(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    for (;;) {
        a += strspn(a, digits);
        b += strspn(b, digits);
        size_t length = strcspn(a, "0123456789\n");
        if (strncmp(a, b, length) != 0)
            return false;
        if (!length)
            return *b == '\n' || !*b;
        a += length;
        b += length;
    }
}

/* Returns how many kinds there are, or MOST_REMARKS + 1 if they did not all fit. */
static size_t gather_remarks(const row *rows, size_t count, remark remarks[MOST_REMARKS])
{
    size_t kinds = 0;
    bool left_out = false;
    for (const row *at = rows; at < rows + count; at++)
        for (const char *line = at->figures.bytes; (line = strchr(line, '\n'));) {
            line++;
            remark *kind = remarks;
            while (kind < remarks + kinds && !same_but_for_numbers(kind->line, line))
                kind++;
            if (kind == remarks + MOST_REMARKS) {
                left_out = true;
                continue;
            }
            if (kind == remarks + kinds)
                remarks[kinds++] = (remark){line, at, NULL, 0, true};
            kind->rows += kind->last != at;
            kind->last = at;
            kind->same_text &= strncmp(kind->line, line, strcspn(line, "\n")) == 0;
        }
    return kinds + left_out;
}

static void write_remark(const remark *shared, size_t row_count, lca_text *out)
{
    lca_text text = {0};
    if (shared->rows < row_count || !shared->same_text) {
        const char *name = shared->first->name;
        if (!*name)
            write_device(shared->first->job, &text);
        lca_text_add(&text, "%.*s%s", LONGEST_REMARKED_NAME, name,
                     strlen(name) > LONGEST_REMARKED_NAME ? "..." : "");
        if (!text.failed)
            lca_make_printable(text.bytes); /* The cut may have split a character. */
        if (shared->rows > 1)
            lca_text_add(&text, " (and %zu more like it)", shared->rows - 1);
        lca_text_add(&text, ": ");
    }
    lca_text_append(&text, shared->line, strcspn(shared->line, "\n"));
    lca_text_add(out, "- ");
    lca_write_wrapped(lca_text_string(&text), 2, out);
    out->failed |= text.failed;
    lca_text_free(&text);
}

static int print_footer(const answers *all, const row *rows)
{
    const sources *loaded = all->sources;
    lca_text footer = {0};
    lca_text *out = &footer;
    remark remarks[MOST_REMARKS];
    size_t kinds = gather_remarks(rows, loaded->count, remarks);
    lca_text_add(out, "\n");
    for (size_t kind = 0; kind < kinds && kind < MOST_REMARKS; kind++)
        write_remark(&remarks[kind], loaded->count, out);
    if (kinds > MOST_REMARKS)
        lca_text_add(out, "- there are more notes; --json has them all\n");
    lca_text_add(out, "%s", kinds ? "\n" : "");
    bool has_unproved = false;
    for (size_t i = 0; i < loaded->count; i++)
        has_unproved |= rows[i].is_unproved;
    if (has_unproved)
        lca_text_add(out, "An unproved kernel may compute something else under another launch.\n");
    if (!lca_options_has(all->asked.options, LCA_OPTION_SIZE) &&
        !lca_options_has(all->asked.options, LCA_OPTION_GRID) && !loaded->launches.count)
        lca_text_add(out,
                     "With no --size, a grid only fills the GPU, as for a grid-stride loop.\n");
    if (loaded->no_gpu)
        lca_text_add(
            out, "No GPU was found here. For a full report choose one with --gpu NAME\n"
                 "(lcadvise gpus lists them), or give a pasted deviceQuery as --device FILE.\n");
    else if (loaded->launches.count)
        lca_text_add(out, "%zu launches. For a full report add --explain.\n", loaded->count);
    else if (loaded->parsed)
        lca_text_add(out, "%zu kernels, worst first. For a full report add --kernel NAME%s.\n",
                     loaded->count,
                     !loaded->devices.count      ? " and --gpu NAME"
                     : loaded->devices.count > 1 ? " and --index N"
                                                 : "");
    else
        lca_text_add(out, "For a full report choose one with --index N.\n");
    return print_text(out, STATUS_DONE);
}

int print_table(answers *all)
{
    const sources *loaded = all->sources;
    all->asked.top = 1;
    all->asked.skipped = LCA_WITH_ALL;
    row *rows = calloc(loaded->count, sizeof *rows);
    if (!rows)
        return (void)LCA_FAIL_MEMORY(), complain_of_error();
    bool filled = true;
    for (size_t i = 0; filled && i < loaded->count; i++)
        filled = fill_row(all, &loaded->jobs[i], &rows[i]);
    answers_free(all);
    if (filled && loaded->parsed && !loaded->launches.count)
        qsort(rows, loaded->count, sizeof *rows, compare_worst_first);
    int status = filled ? print_rows(all, rows) : complain_of_error();
    if (filled && status == STATUS_DONE)
        status = print_footer(all, rows);
    for (size_t i = 0; i < loaded->count; i++) {
        lca_text_free(&rows[i].figures);
        free(rows[i].name);
    }
    free(rows);
    return status;
}
