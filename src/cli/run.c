/* lcadvise run: watching, timing and replacing the launches of a program. */
#include "cli/commands.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/digest.h"
#include "cli/live.h"
#include "cli/run_program.h"
#include "cli/run_report.h"
#include "cli/save.h"

enum { TRIALS, SAVE, APPLY, OUTPUT };

static const lca_option options[] = {
    [TRIALS] = {"trials", "proved|all|none", "which other launches to try; proved by default"},
    [SAVE] = {"save", "FILE", "write a launch file, for --apply or --launches"},
    [APPLY] = {"apply", "FILE", "run with the faster launches of a saved file"},
    [OUTPUT] = {"output", "FILE", "write the report there, not to standard error"},
};

static const command_syntax syntax = {
    .name = "run",
    .synopsis = "[OPTION]... -- PROGRAM [ARGUMENT]...",
    .about = "Run a CUDA program as it is, and report which of its launches could be faster.\n"
             "Alternatives are timed on the program's own data, which is then put back.\n",
    .closing = "Exit status: the program's; 2 for bad usage; 126 or 127 if it cannot be started.\n"
               "\n"
               "Examples:\n"
               "  lcadvise run -- ./app input.dat\n"
               "  lcadvise run --save launches.json -- python train.py\n"
               "  lcadvise run --apply launches.json -- ./app input.dat\n",
    .takes = TAKES_JSON | TAKES_PROGRAM,
    .options = options,
    .option_count = LCA_COUNT(options),
    .max_words = SIZE_MAX,
};

/* ---- Before: whatever is wrong is said before the program's time is spent ---- */

static lca_status read_trials(const char *const *own, lca_trials *trials)
{
    static const char *const names[] = {
        [TRIALS_NONE] = "none", [TRIALS_PROVED] = "proved", [TRIALS_ALL] = "all"};
    const char *typed = own[TRIALS] ? own[TRIALS] : names[own[APPLY] ? TRIALS_NONE : TRIALS_PROVED];
    for (*trials = TRIALS_NONE; strcmp(typed, names[*trials]) != 0; ++*trials)
        if (*trials == TRIALS_ALL)
            return LCA_FAIL(LCA_ERR_ARGUMENT, "--trials is proved, all or none, not '%.40s'",
                            typed);
    if (own[APPLY] && (own[SAVE] || *trials != TRIALS_NONE))
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "--apply changes the launches that --%s is about; use one run for each",
                        own[SAVE] ? "save" : "trials");
    if (own[APPLY] && strcmp(own[APPLY], "-") == 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "standard input is the program's; give --apply a file");
    return LCA_OK;
}

static lca_status check_writable(const char *path)
{
    char folder[PATH_MAX];
    struct stat about;
    if (!path || strcmp(path, "-") == 0)
        return LCA_OK;
    snprintf(folder, sizeof folder, "%s", path);
    bool exists = stat(path, &about) == 0;
    errno = EISDIR;
    if (!(exists && S_ISDIR(about.st_mode)) && access(exists ? path : dirname(folder), W_OK) == 0)
        return LCA_OK;
    return LCA_FAIL(LCA_ERR_SYSTEM, "%s: cannot write it: %s; name another file", path,
                    strerror(errno));
}

/* A file that is damaged, newer or of another kind is not ours to replace. */
static lca_status check_replaceable(const char *path)
{
    struct stat about;
    if (!path || stat(path, &about) != 0 || !S_ISREG(about.st_mode) || !about.st_size)
        return LCA_OK;
    lca_launches old;
    lca_status status = lca_launches_read(path, &old);
    lca_launches_free(&old);
    return status == LCA_OK ? status : LCA_FAIL(status, "--save will not replace %s", lca_error());
}

static void place_orders(const lca_launches *saved, lca_record *record)
{
    for (size_t i = 0; i < saved->count && record->order_count < LCA_COUNT(record->orders); i++) {
        const lca_launch_entry *entry = &saved->items[i];
        if (entry->instead.block[0] && entry->gpu && entry->safety &&
            strcmp(entry->safety, "proved") == 0)
            record->orders[record->order_count++] =
                (lca_order){lca_digest(0, entry->kernel, strlen(entry->kernel)),
                            lca_digest(entry->sm_count, entry->gpu, strlen(entry->gpu)),
                            entry->code, entry->yours, entry->instead};
    }
}

/* ---- After ---- */

static void explain_silence(void)
{
    lca_devices *devices = NULL;
    if (live_devices(&devices) == LCA_OK)
        complain("nothing to report: the program did not use CUDA, or cleared its environment");
    else
        complain("the program ran as it is, with no GPU to watch: %s", lca_error());
    lca_devices_free(devices);
}

static int deliver(const command_arguments *arguments, const run_report *report)
{
    lca_text out = {0};
    if (arguments->json)
        run_report_write_json(report, &out);
    else
        run_report_write_text(report, &out);
    if (arguments->own[OUTPUT])
        return save_text(arguments->own[OUTPUT], &out, STATUS_DONE);
    int status = lca_text_status(&out) == LCA_OK ? STATUS_DONE : complain_of_error();
    fprintf(stderr, "%s%s", arguments->json ? "" : "\n", lca_text_string(&out));
    lca_text_free(&out);
    return status;
}

static int report_on(const command_arguments *arguments, const lca_record *record)
{
    run_report report;
    int status = run_report_make(record, arguments->own[APPLY], &report) == LCA_OK
                     ? deliver(arguments, &report)
                     : complain_of_error();
    if (arguments->own[SAVE] && report.rows) {
        lca_text file = {0};
        run_report_write_launches(&report, &file);
        status = save_text(arguments->own[SAVE], &file, status);
    }
    run_report_free(&report);
    return status;
}

/* False if the command should return *status rather than the program's. */
static bool run(const command_arguments *arguments, lca_trials trials, const lca_launches *saved,
                int *status)
{
    watcher watch;
    if (watcher_open(&watch) == LCA_OK) {
        watch.record->trials = trials;
        place_orders(saved, watch.record);
        if (trials == TRIALS_ALL)
            complain("--trials all also tries launches that are not proved; if one faults, the "
                     "program will fail");
    } else {
        complain("the program runs unwatched: %s", lca_error());
    }
    bool started = run_program(&watch, arguments->words, status);
    int own = STATUS_DONE;
    if (started && watch.record) {
        const lca_record *record = watch.record;
        if (WIFSIGNALED(*status))
            complain("the program was ended by a signal (%s)", strsignal(WTERMSIG(*status)));
        if (!record->processes)
            explain_silence();
        else if (record->row_count || !record->trouble)
            own = report_on(arguments, record);
    }
    watcher_close(&watch);
    if (!started || *status || !own)
        return started;
    *status = own;
    return false;
}

int command_run(int argc, char **argv)
{
    command_arguments arguments;
    int status = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &arguments, &status))
        return status;
    if (!arguments.word_count)
        return complain("run needs a program, as in lcadvise run -- ./app");
    arguments.words[arguments.word_count] = NULL;
    const char *const *own = arguments.own;
    lca_trials trials = TRIALS_NONE;
    lca_launches saved = {0};
    bool ended = false;
    if (read_trials(own, &trials) == LCA_OK && check_writable(own[OUTPUT]) == LCA_OK &&
        check_writable(own[SAVE]) == LCA_OK && check_replaceable(own[SAVE]) == LCA_OK &&
        (!own[APPLY] || lca_launches_read(own[APPLY], &saved) == LCA_OK))
        ended = run(&arguments, trials, &saved, &status);
    else
        status = complain_of_error();
    lca_launches_free(&saved);
    return ended ? end_as_program(status) : status;
}
