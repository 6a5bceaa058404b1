/* What a run found, as text, as JSON and as a launch file. */
#ifndef LCA_CLI_RUN_REPORT_H
#define LCA_CLI_RUN_REPORT_H

#include "formats/launches/format.h"
#include "inject/record.h"

typedef struct run_row {
    lca_launch_entry launch; /* As a launch file has it. */
    const lca_recorded_row *recorded;
    lca_text name; /* As written, without its parameters. */
    lca_text site;
    const char *safety_reason;
    const char *refusal; /* Why CUDA would not launch it, or NULL. */
    const char *outcome; /* Of its trial, as a code and in words. */
    const char *outcome_words;
    double nanoseconds; /* Of all its calls, as is the saving. */
    double saving;
} run_row;

typedef struct run_report {
    const lca_record *record;
    const char *applied_path; /* NULL without --apply. */
    run_row *rows;            /* The largest saving first, then the longest time. */
    size_t count;
    double nanoseconds;
    double saving;
} run_report;

/* Free it after a failure too. */
lca_status run_report_make(const lca_record *record, const char *applied_path, run_report *report);
void run_report_free(run_report *report);

void run_report_write_text(const run_report *report, lca_text *out);
void run_report_write_json(const run_report *report, lca_text *out);
void run_report_write_launches(const run_report *report, lca_text *out);

#endif
