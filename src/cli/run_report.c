#include "cli/run_report.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/json_writer.h"
#include "base/printable.h"
#include "binary/names.h"
#include "cli/run_sites.h"

static const struct {
    const char *code;
    const char *words; /* NULL where the kernel's own reason says it. */
} outcomes[TRIAL_OUTCOME_COUNT] = {
    [TRIAL_NOT_DUE] = {"not_due", "it took too little of the time"},
    [TRIAL_IN_GRAPH] = {"in_graph", "it runs only in a graph, which cannot be paused for a replay"},
    [TRIAL_BUSY] = {"busy", "the program's other work would not come to rest"},
    [TRIAL_NO_TIME] = {"no_time", "replays would have slowed the run too much"},
    [TRIAL_UNDER_WAY] = {"interrupted", "the program ended during its trial"},
    [TRIAL_FASTER] = {"faster", "an alternative was clearly faster"},
    [TRIAL_KEPT] = {"kept", "no alternative was clearly faster"},
    [TRIAL_NO_OTHER] = {"no_alternative", "no other launch runs exactly the same work"},
    [TRIAL_UNPROVED] = {"not_proved", NULL},
    [TRIAL_FIXED] = {"fixed",
                     "it is cooperative, in clusters, or tied to another launch or context"},
    [TRIAL_EFFECTS] = {"has_effects",
                       "it may print, signal, wait or write to a surface, which cannot be undone"},
    [TRIAL_POINTERS] = {"follows_pointers",
                        "it writes through pointers that it loads, so only --trials all tries it"},
    [TRIAL_SHARED] = {"shared_memory",
                      "another thread or process may use the memory that a replay would put back"},
    [TRIAL_NO_ROOM] = {"no_checkpoint", "the memory that it may write could not be saved"},
    [TRIAL_UNSTEADY] = {"unsteady", "your own launch gave two outputs for one input, so its "
                                    "threads may race"},
    [TRIAL_DIFFERS] = {"output_differs", "other launches gave another output"},
    [TRIAL_NO_OUTPUT] = {"no_output", "it changed nothing that could be compared"},
    [TRIAL_FAULTED] = {"faulted",
                       "it faulted in a replay, so the program's later CUDA calls failed"},
};

/* ---- Rows ---- */

/* As its author wrote it: with no parameters, and none of the tags that Numba keeps options in. */
static void name_row(const char *compiled, run_row *row)
{
    lca_name_add_readable(&row->name, compiled);
    if (row->name.failed || !row->name.length)
        return;
    char *name = row->name.bytes;
    name[lca_name_split(name).parameters] = '\0';
    for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    row->name.length = strlen(name);
}

static void time_row(const lca_recorded_row *recorded, run_row *row)
{
    lca_launch_entry *launch = &row->launch;
    uint64_t timed = recorded->timed;
    launch->yours = recorded->tried ? recorded->yours : recorded->first;
    launch->nanoseconds = recorded->tried ? recorded->yours_nanoseconds
                          : timed         ? recorded->nanoseconds / timed
                                          : 0;
    double as_tried = (double)launch->count * (double)launch->nanoseconds;
    row->nanoseconds = timed ? lca_row_nanoseconds(recorded) : as_tried;
    if (recorded->outcome != TRIAL_FASTER)
        return;
    launch->instead = recorded->instead;
    launch->instead_nanoseconds = recorded->instead_nanoseconds;
    /* The calls of a row differ a little, so the lesser of two estimates is taken. */
    row->saving = (row->nanoseconds < as_tried ? row->nanoseconds : as_tried) *
                  (1 - (double)launch->instead_nanoseconds / (double)launch->nanoseconds);
}

static void make_row(const lca_record *record, const lca_recorded_row *recorded, site_finder *sites,
                     run_row *row)
{
    const lca_recorded_kernel *kernel = &record->kernels[recorded->kernel];
    bool is_tried = record->trials != TRIALS_NONE && !recorded->error;
    uint32_t outcome = recorded->outcome;
    *row = (run_row){
        .launch = {.kernel = lca_record_string(record, kernel->name),
                   .dynamic_smem = recorded->dynamic_smem,
                   .mapping = recorded->size[0] ? kernel->mapping : LCA_MAPPING_AUTO,
                   .library = kernel->library ? lca_record_string(record, kernel->library) : NULL,
                   .gpu = kernel->gpu ? lca_record_string(record, kernel->gpu) : NULL,
                   .sm_count = kernel->sm_count,
                   .code = kernel->code,
                   .safety = kernel->is_proved         ? "proved"
                             : outcome == TRIAL_FASTER ? "tested"
                             : kernel->is_read         ? "unproved"
                                                       : "unread",
                   .count = recorded->count},
        .recorded = recorded,
        .safety_reason = lca_record_string(record, kernel->reason),
        .refusal = recorded->error ? lca_record_string(record, recorded->refusal) : NULL,
        .outcome = is_tried ? outcomes[outcome].code : NULL,
    };
    if (is_tried)
        row->outcome_words = outcomes[outcome].words ? outcomes[outcome].words : row->safety_reason;
    memcpy(row->launch.size, recorded->size, sizeof recorded->size);
    name_row(row->launch.kernel, row);
    time_row(recorded, row);
    site_write(sites, record, recorded, &row->site);
    if (row->site.length && !row->site.failed) {
        lca_make_printable(row->site.bytes);
        row->launch.site = row->site.bytes;
    }
}

static int by_worth(const void *left, const void *right)
{
    const run_row *a = left;
    const run_row *b = right;
    if (a->saving != b->saving)
        return a->saving < b->saving ? 1 : -1;
    if (a->nanoseconds != b->nanoseconds)
        return a->nanoseconds < b->nanoseconds ? 1 : -1;
    return a->recorded < b->recorded ? -1 : 1;
}

lca_status run_report_make(const lca_record *record, const char *applied_path, run_report *report)
{
    uint32_t count = record->row_count;
    *report = (run_report){record, applied_path, calloc(count + 1, sizeof(run_row)), 0, 0, 0};
    if (!report->rows)
        return LCA_FAIL_MEMORY();
    site_finder sites = {0};
    bool failed = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!record->rows[i].count) /* It was refused, or its graph never ran. */
            continue;
        run_row *row = &report->rows[report->count++];
        make_row(record, &record->rows[i], &sites, row);
        failed |= row->name.failed || row->site.failed;
        report->nanoseconds += row->nanoseconds;
        report->saving += row->saving;
    }
    site_finder_free(&sites);
    qsort(report->rows, report->count, sizeof *report->rows, by_worth);
    return failed ? LCA_FAIL_MEMORY() : LCA_OK;
}

void run_report_free(run_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        lca_text_free(&report->rows[i].name);
        lca_text_free(&report->rows[i].site);
    }
    free(report->rows);
}

/* ---- For programs ---- */

/* lca_json_sides() takes a 0 for no value, but a refused launch may have one. */
static void write_sides(const char *key, const uint32_t sides[3], lca_text *out)
{
    lca_json_open(out, key, '[');
    for (int axis = 0; axis < 3; axis++)
        lca_json_integer(out, NULL, sides[axis]);
    lca_json_close(out, ']');
}

static void write_row(const run_report *report, const run_row *row, lca_text *out)
{
    const lca_launch_entry *launch = &row->launch;
    lca_json_open(out, NULL, '{');
    lca_json_string(out, "kernel", lca_text_string(&row->name));
    lca_json_string(out, "name", launch->kernel);
    lca_json_string(out, "site", launch->site);
    lca_json_string(out, "gpu", launch->gpu);
    lca_json_integer(out, "count", launch->count);
    lca_json_string(out, "safety", launch->safety);
    lca_json_string(out, "safety_reason", row->safety_reason);
    lca_json_open(out, "yours", '{');
    write_sides("block", launch->yours.block, out);
    write_sides("grid", launch->yours.grid, out);
    lca_json_integer(out, "dynamic_smem", launch->dynamic_smem);
    lca_json_integer_or_null(out, "nanoseconds", launch->nanoseconds, launch->nanoseconds);
    lca_json_close(out, '}');
    lca_launch_write_instead(launch, out);
    lca_json_integer(out, "total_nanoseconds", (uint64_t)row->nanoseconds);
    lca_json_integer(out, "saved_nanoseconds", (uint64_t)row->saving);
    lca_json_real(out, "share", row->nanoseconds ? row->nanoseconds / report->nanoseconds : 0);
    if (row->recorded->limited_by)
        lca_json_real(out, "occupancy", row->recorded->occupancy);
    else
        lca_json_null(out, "occupancy");
    lca_json_open(out, "limited_by", '[');
    for (lca_limit limit = 0; lca_limit_name(limit); limit++)
        if (row->recorded->limited_by >> limit & 1)
            lca_json_string(out, NULL, lca_limit_name(limit));
    lca_json_close(out, ']');
    lca_json_string(out, "trial", row->outcome);
    lca_json_integer(out, "applied", row->recorded->applied);
    lca_json_string(out, "refused", row->refusal);
    lca_json_close(out, '}');
}

void run_report_write_json(const run_report *report, lca_text *out)
{
    for (size_t i = 0; i < report->count; i++) {
        lca_text line = {0};
        write_row(report, &report->rows[i], &line);
        lca_text_add(out, "%s\n", lca_text_string(&line));
        out->failed |= line.failed;
        lca_text_free(&line);
    }
}

/* In the order of their first launch, which changes less from run to run than their times do. */
void run_report_write_launches(const run_report *report, lca_text *out)
{
    lca_launch_entry *entries = calloc(RECORD_MOST_ROWS, sizeof *entries);
    if (!entries) {
        out->failed = true;
        return;
    }
    for (const run_row *row = report->rows; row < report->rows + report->count; row++)
        entries[row->recorded - report->record->rows] = row->launch;
    size_t count = 0;
    for (size_t i = 0; i < RECORD_MOST_ROWS; i++)
        if (lca_volume(entries[i].yours.grid) && lca_volume(entries[i].yours.block))
            entries[count++] = entries[i];
    lca_launches_write(entries, count, out);
    free(entries);
}
