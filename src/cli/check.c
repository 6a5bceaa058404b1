/* lcadvise check: the gate. */
#include "cli/commands.h"

#include <stdlib.h>
#include <string.h>

#include <lcadvise/io/gate.h>

#include "base/decode.h"
#include "base/file.h"
#include "cli/check_sarif.h"
#include "cli/save.h"
#include "cli/sources.h"
#include "formats/launches/select.h"
#include "gate/baseline.h"
#include "render/advice_json.h"

/* The first few are also the main command's, and are read as it reads them. */
enum {
    BLOCK,
    DYNAMIC_SMEM,
    SMEM_PER_THREAD,
    HALO,
    SHARED_OPTIONS,
    BASELINE = SHARED_OPTIONS,
    UPDATE,
    MIN_OCCUPANCY,
    NO_SPILLS,
    SARIF
};

static const lca_option own_options[] = {
    [BLOCK] = {"block", "X[xY[xZ]]", "judge every kernel at this block"},
    [DYNAMIC_SMEM] = {"dynamic-smem", "B", "dynamic shared memory per block"},
    [SMEM_PER_THREAD] = {"smem-per-thread", "B", "dynamic shared memory per thread"},
    [HALO] = {"halo", "H", "added to each side for --smem-per-thread"},
    [BASELINE] = {"baseline", "FILE", "fail on lost occupancy or new spills since this"},
    [UPDATE] = {"update", NULL, "accept changes and write the baseline"},
    [MIN_OCCUPANCY] = {"min-occupancy", "P", "fail below this occupancy: 50, 50% or 0.5"},
    [NO_SPILLS] = {"no-spills", NULL, "fail if a kernel spills registers"},
    [SARIF] = {"sarif", "FILE", "also write the findings as SARIF, for code review"},
};

static const command_syntax syntax = {
    .name = "check",
    .synopsis = "--from FILE... [--baseline FILE [--update]] [OPTION]...",
    .about = "Fail a build whose kernels lost occupancy, began to spill or break a limit.\n"
             "Each is judged on the architecture it was compiled for, unless a GPU is named.\n",
    .closing = "Exit status: 0 passed; 1 failed; 2 no kernels, or not all could be checked.\n"
               "\n"
               "Examples:\n"
               "  lcadvise check --from app --baseline kernels.json --update\n"
               "  lcadvise check --from app --baseline kernels.json\n"
               "  lcadvise check --from a.o b.o --gpu a100 --min-occupancy 50 --no-spills\n",
    .takes =
        TAKES_GPU | TAKES_DUMP | TAKES_FROM | TAKES_SEVERAL_FILES | TAKES_LAUNCHES | TAKES_JSON,
    .options = own_options,
    .option_count = LCA_COUNT(own_options),
    .max_words = SIZE_MAX,
};

/* Judging a large library under another update's lock takes seconds. */
enum { UPDATE_PATIENCE_SECONDS = 120 };

static const char *const outcome_names[] = {"note", "waived", "unchecked", "failed"};

typedef struct source {
    lca_file file;
    lca_kernels *parsed;
    lca_kernels *launched;
    lca_kernels *named;
} source;

typedef struct checking {
    command_arguments arguments;
    lca_gate gate;
    lca_device device;
    lca_problem problem;
    lca_file baseline;
    lca_file_lock update_lock;
    lca_launches launches;
    source *sources; /* One for each word. */
    const lca_kernels **lists;
    size_t list_count;
    lca_verdict *verdict;
} checking;

/* ---- Inputs ---- */

/* A number up to 1 is a fraction, as --json prints occupancy; a larger one is a percentage. */
static lca_status read_occupancy(const char *text, double *fraction)
{
    const char *at = lca_skip_blanks(text);
    bool has_digits = lca_is_digit(at[*at == '.']);
    double value = (double)lca_read_digits(&at);
    if (*at == '.')
        for (double place = 1; lca_is_digit(*++at);)
            value += (*at - '0') * (place /= 10);
    at = lca_skip_blanks(at);
    bool has_sign = *at == '%';
    *fraction = has_sign || value > 1 ? value / 100 : value;
    if (has_digits && !*lca_skip_blanks(at + has_sign) && *fraction <= 1)
        return LCA_OK;
    return LCA_FAIL(LCA_ERR_ARGUMENT,
                    "--min-occupancy needs a share of at most 100%%, such as 50, 50%% or 0.5, not "
                    "'%.40s'",
                    text);
}

static bool is_an_input(const command_arguments *arguments, const char *path)
{
    const char *named[] = {arguments->own[BASELINE], arguments->launches_path,
                           arguments->device_path};
    for (size_t i = 0; i < LCA_COUNT(named) + arguments->word_count; i++) {
        const char *input =
            i < LCA_COUNT(named) ? named[i] : arguments->words[i - LCA_COUNT(named)];
        if (input && lca_paths_meet(input, path))
            return true;
    }
    return false;
}

static bool prints_sarif(const command_arguments *arguments)
{
    return arguments->own[SARIF] && strcmp(arguments->own[SARIF], "-") == 0;
}

static lca_status check_usage(const command_arguments *arguments)
{
    const char *baseline = arguments->own[BASELINE];
    bool baseline_is_stdin = baseline && strcmp(baseline, "-") == 0;
    size_t stdin_readers = baseline_is_stdin;
    stdin_readers += arguments->device_path && strcmp(arguments->device_path, "-") == 0;
    for (size_t i = 0; i < arguments->word_count; i++)
        stdin_readers += strcmp(arguments->words[i], "-") == 0;

    const char *mistake = NULL;
    if (!arguments->word_count)
        mistake = "check needs --from FILE: a build log, object, library or program";
    else if (arguments->own[UPDATE] && (!baseline || baseline_is_stdin))
        mistake = "--update needs --baseline FILE, the file to write; add it";
    else if (arguments->kernel_name && arguments->word_count > 1)
        mistake = "--kernel looks in one file; give only the one that holds the kernel";
    else if (stdin_readers > 1)
        mistake = "standard input can be read only once; save the other input to a file";
    else if (prints_sarif(arguments) && arguments->json)
        mistake = "--sarif - and --json both write to standard output; give --sarif a file";
    else if (arguments->own[SARIF] && !prints_sarif(arguments) &&
             is_an_input(arguments, arguments->own[SARIF]))
        mistake = "--sarif would overwrite an input; give it a file of its own";
    return mistake ? LCA_FAIL(LCA_ERR_ARGUMENT, "%s", mistake) : LCA_OK;
}

static lca_status load_rules(checking *job)
{
    command_arguments *arguments = &job->arguments;
    const char *const *own = arguments->own;
    lca_status status = LCA_OK;
    for (size_t i = 0; i < SHARED_OPTIONS && status == LCA_OK; i++)
        if (own[i])
            status = lca_options_set(&arguments->options, own_options[i].name, own[i]);
    const lca_kernel from_file = LCA_KERNEL_INIT;
    lca_kernel unused;
    if (status == LCA_OK)
        status = lca_options_launch(&arguments->options, &from_file, &unused, &job->problem);
    if (status == LCA_OK && own[MIN_OCCUPANCY])
        status = read_occupancy(own[MIN_OCCUPANCY], &job->gate.min_occupancy);
    bool named = false;
    if (status == LCA_OK)
        status = load_named_device(arguments, &job->device, &named);
    job->gate.device = named ? &job->device : NULL;
    job->gate.problem = &job->problem;
    job->gate.flags = (own[NO_SPILLS] ? LCA_GATE_NO_SPILLS : 0) |
                      (own[UPDATE] ? LCA_GATE_UPDATE : 0) |
                      (arguments->kernel_name ? LCA_GATE_PARTIAL : 0);
    return status;
}

/* Updates take turns from here until they have written, so that none undoes another. */
static lca_status load_baseline(checking *job)
{
    const char *path = job->arguments.own[BASELINE];
    if (!path)
        return LCA_OK;
    lca_status status = job->gate.flags & LCA_GATE_UPDATE
                            ? lca_file_lock_take(path, UPDATE_PATIENCE_SECONDS, &job->update_lock)
                            : LCA_OK;
    if (status == LCA_OK)
        status = lca_file_read(path, LCA_LARGEST_BASELINE, &job->baseline);
    if (status != LCA_OK && status != LCA_ERR_NOT_FOUND)
        return status;
    if (!job->baseline.length && !(job->gate.flags & LCA_GATE_UPDATE))
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s: %s; add --update to create the baseline",
                        job->baseline.name, status == LCA_OK ? "it is empty" : "no such file");
    job->gate.baseline = job->baseline.length ? job->baseline.bytes : NULL;
    job->gate.baseline_length = job->baseline.length;
    job->gate.baseline_name = job->baseline.name;
    return LCA_OK;
}

/* A build's objects may be named wholesale, so one with no kernels is passed over. */
static lca_status load_source(checking *job, const char *path, source *loaded)
{
    const char *name = job->arguments.kernel_name;
    lca_status status = load_kernels(path, &loaded->file, &loaded->parsed);
    if (status == LCA_ERR_NOT_FOUND && loaded->file.length && job->arguments.word_count > 1)
        return LCA_OK;
    if (status == LCA_OK && job->arguments.launches_path)
        status = lca_launches_select_all(&job->launches, loaded->parsed, &loaded->launched);
    const lca_kernels *all = loaded->launched ? loaded->launched : loaded->parsed;
    if (status == LCA_OK && name)
        status = lca_kernels_select(all, name, NULL, &loaded->named);
    if (status == LCA_OK)
        job->lists[job->list_count++] = name ? loaded->named : all;
    return status;
}

static lca_status load_sources(checking *job)
{
    size_t count = job->arguments.word_count;
    job->sources = calloc(count, sizeof *job->sources);
    job->lists = calloc(count, sizeof(const lca_kernels *));
    lca_status status = job->sources && job->lists ? LCA_OK : LCA_FAIL_MEMORY();
    if (status == LCA_OK)
        status = load_launches(&job->arguments, &job->launches);
    for (size_t i = 0; i < count && status == LCA_OK; i++)
        status = load_source(job, job->arguments.words[i], &job->sources[i]);
    if (status == LCA_OK && !job->list_count)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "none of the %zu files has a kernel; %s", count,
                        lca_error());
    if (status == LCA_OK && job->arguments.launches_path)
        return check_launches_found(&job->launches, job->lists[0]);
    return status;
}

static void release(checking *job)
{
    lca_verdict_free(job->verdict);
    for (size_t i = 0; job->sources && i < job->arguments.word_count; i++) {
        lca_kernels_free(job->sources[i].named);
        lca_kernels_free(job->sources[i].launched);
        lca_kernels_free(job->sources[i].parsed);
        lca_file_close(&job->sources[i].file);
    }
    free(job->lists);
    free(job->sources);
    lca_launches_free(&job->launches);
    lca_file_close(&job->baseline);
}

/* ---- Outputs ---- */

/* A baseline that has not changed keeps its time stamp, for make. */
static lca_status save_baseline(const checking *job, bool *written)
{
    const char *text = job->verdict->baseline;
    size_t length = text ? strlen(text) : 0;
    *written =
        text && (length != job->baseline.length || memcmp(text, job->baseline.bytes, length) != 0);
    return *written ? lca_file_replace(job->arguments.own[BASELINE], text, length) : LCA_OK;
}

static void add_report(const checking *job, bool written, lca_text *out)
{
    const lca_verdict *verdict = job->verdict;
    size_t counts[LCA_COUNT(outcome_names)] = {0};
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const lca_finding *finding = verdict->findings[i];
        lca_text_add(out, "%s: %s\n", outcome_names[finding->outcome], finding->message);
        counts[finding->outcome]++;
    }
    const char *word = verdict->outcome == LCA_FAILED      ? "Failed"
                       : verdict->outcome == LCA_UNCHECKED ? "Not fully checked"
                                                           : "Passed";
    lca_text_add(out, "%s: %zu kernel%s", word, verdict->kernel_count,
                 verdict->kernel_count == 1 ? "" : "s");
    for (size_t outcome = LCA_FAILED; outcome > LCA_NOTED; outcome--)
        if (counts[outcome])
            lca_text_add(out, ", %zu %s finding%s", counts[outcome], outcome_names[outcome],
                         counts[outcome] == 1 ? "" : "s");
    if (verdict->baseline)
        lca_text_add(out, "; the baseline %s", written ? "was written" : "is up to date");
    lca_text_add(out, ".\n");
}

static void add_json_report(const lca_verdict *verdict, bool written, lca_text *out)
{
    lca_json_open(out, NULL, '{');
    lca_json_bool(out, "passed", verdict->outcome <= LCA_WAIVED);
    lca_json_integer(out, "kernel_count", verdict->kernel_count);
    lca_json_bool(out, "baseline_written", written);
    lca_json_open(out, "findings", '[');
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const lca_finding *finding = verdict->findings[i];
        lca_json_open(out, NULL, '{');
        lca_json_string(out, "outcome", outcome_names[finding->outcome]);
        lca_json_string(out, "code", finding->code);
        lca_json_string(out, "message", finding->message);
        lca_write_kernel_json("kernel", finding->kernel, out);
        lca_write_kernel_json("baseline_kernel", finding->baseline_kernel, out);
        lca_json_close(out, '}');
    }
    lca_text_add(out, "]}\n");
}

static int report(const checking *job, bool written)
{
    lca_text out = {0};
    if (job->arguments.json)
        add_json_report(job->verdict, written, &out);
    else if (!prints_sarif(&job->arguments))
        add_report(job, written, &out);
    uint32_t outcome = job->verdict->outcome;
    if (outcome != LCA_UNCHECKED)
        return print_text(&out, outcome == LCA_FAILED ? STATUS_FAILED : STATUS_DONE);
    if (print_text(&out, STATUS_DONE) == STATUS_DONE)
        complain("not everything could be checked; each unchecked finding says what to do");
    return STATUS_TROUBLE;
}

/* A run that failed is written too, so that no review is shown an earlier run's findings. */
static int save_sarif(const checking *job, const lca_verdict *verdict, int exit_status)
{
    const char *const *own = job->arguments.own;
    if (!own[SARIF])
        return exit_status;
    lca_text out = {0};
    write_sarif(verdict, own[BASELINE] ? own[BASELINE] : job->arguments.words[0], &out);
    return save_text(own[SARIF], &out, exit_status);
}

int command_check(int argc, char **argv)
{
    checking job = {.gate = LCA_GATE_INIT, .device = LCA_DEVICE_INIT};
    int exit_status = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &job.arguments, &exit_status))
        return exit_status;
    if (check_usage(&job.arguments) != LCA_OK)
        return complain_of_error();
    bool written = false;
    lca_status status = load_rules(&job);
    if (status == LCA_OK)
        status = load_sources(&job);
    if (status == LCA_OK)
        status = load_baseline(&job);
    if (status == LCA_OK)
        status = lca_gate_check(&job.gate, job.lists, job.list_count, &job.verdict);
    if (status == LCA_OK)
        status = save_baseline(&job, &written);
    lca_file_lock_release(&job.update_lock);
    exit_status = status == LCA_OK ? report(&job, written) : complain_of_error();
    exit_status = save_sarif(&job, status == LCA_OK ? job.verdict : NULL, exit_status);
    release(&job);
    return exit_status;
}
