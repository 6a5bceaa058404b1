/* Parting a dump into one section for each GPU, and saying why a dump has none. */
#include "formats/device/dump.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decode.h"
#include "formats/device/columns.h"
#include "formats/device/noise.h"
#include "formats/device/roster.h"
#include "formats/device/scan.h"
#include "gpu/catalogue.h"

typedef struct reader {
    lca_dump dump;
    lca_dump_section section;
    lca_roster roster;
    const lca_labels *labels;
    lca_listing listing;
    lca_columns columns;
    lca_noise noise;
    uint64_t last_index; /* Of the last heading. */
    size_t line_number;
    const char *input_end;
} reader;

static lca_status start_section(reader *in)
{
    if (!in->section.first_line)
        return LCA_OK;
    in->section.cores_are_guessed = in->noise.cores_are_guessed;
    in->noise.cores_are_guessed = false;
    lca_status status = lca_roster_add(&in->roster, &in->section, &in->dump);
    memset(&in->section, 0, sizeof in->section);
    return status;
}

static bool is_filled(const lca_gpu *gpu, const lca_statement *statement)
{
    return statement->axis == LCA_NO_AXIS ? lca_gpu_has(gpu, statement->fact)
                                          : gpu->values[statement->fact].numbers[statement->axis];
}

static bool heading_starts_another(const lca_dump_section *section, const lca_statement *heading)
{
    const lca_gpu *gpu = &section->gpu;
    if (!section->has_index)
        return section->fact_count > (size_t)lca_gpu_has(gpu, LCA_FACT_DRIVER) +
                                         (size_t)lca_gpu_has(gpu, LCA_FACT_RUNTIME);
    return heading->index != section->index || heading->is_slice || section->is_slice ||
           (heading->fact == LCA_FACT_NAME && lca_gpu_has(gpu, LCA_FACT_NAME) &&
            lca_gpu_has_limits(gpu));
}

/* Whether it gives another compute capability, as a whole or by its major number. */
static bool contradicts_cc(const lca_gpu *gpu, const lca_statement *statement)
{
    uint64_t known = lca_gpu_cc(gpu);
    uint64_t given = statement->value.numbers[0];
    return known && ((statement->fact == LCA_FACT_CC && given != known) ||
                     (statement->fact == LCA_FACT_MAJOR && given != known / 10));
}

/* A heading's text may be no name, as in "Device 0: Properties", and then a later name mends it. */
static bool names_another(const lca_gpu *gpu, const lca_statement *statement)
{
    lca_known_gpu known;
    bool is_same = strlen(gpu->device.name) == statement->name_length &&
                   memcmp(gpu->device.name, statement->name, statement->name_length) == 0;
    return !is_same && lca_gpu_identify(gpu->device.name, 0, &known);
}

/* With no heading, the sign of another GPU is that a fact which opens a dump comes again. */
static bool starts_another(const lca_dump_section *section, const lca_statement *statement)
{
    if (statement->is_heading)
        return heading_starts_another(section, statement);
    const lca_gpu *gpu = &section->gpu;
    lca_fact_id fact = statement->fact;
    bool is_repeat = is_filled(gpu, statement);
    if (is_repeat && fact == LCA_FACT_NAME)
        return !section->name_is_from_heading || lca_gpu_has_limits(gpu) || section->is_slice ||
               names_another(gpu, statement);
    if (is_repeat && fact == section->first_fact)
        return section->fact_count > 1 || !statement->is_aside;
    bool opens = fact == LCA_FACT_NAME || fact == LCA_FACT_CC || fact == LCA_FACT_MAJOR ||
                 fact == LCA_FACT_DRIVER;
    if (!opens || statement->is_aside)
        return false;
    if (contradicts_cc(gpu, statement))
        return true;
    /* deviceQuery starts with the driver's version where its heading is cut off. */
    bool is_late_name = fact == LCA_FACT_NAME && section->first_fact == LCA_FACT_DRIVER;
    return lca_gpu_has_limits(gpu) && (is_repeat || section->is_afterword || is_late_name);
}

static bool is_plausible(reader *in, const lca_statement *statement)
{
    const lca_fact *fact = &lca_facts[statement->fact];
    size_t parts = statement->axis == LCA_NO_AXIS ? lca_fact_parts(statement->fact) : 1;
    uint64_t least =
        statement->by_key && fact->field && fact->kind != LCA_KIND_CC ? 1 : fact->least;
    for (size_t i = 0; i < parts && !lca_fact_is_text(statement->fact); i++) {
        uint64_t number = statement->value.numbers[i];
        if (number >= least && number <= fact->most)
            continue;
        if (number && fact->field && !statement->is_aside &&
            !is_filled(&in->section.gpu, statement))
            lca_devices_remark(in->dump.devices, "value_left_out",
                               "%s:%zu: %" PRIu64 " is no likely value for \"%s\", so it is left "
                               "out; check the line and its unit",
                               in->dump.source, in->line_number, number, fact->title);
        return false;
    }
    return true;
}

static void record(reader *in, const lca_statement *statement)
{
    lca_dump_section *section = &in->section;
    lca_fact_id fact = statement->fact;
    if (!section->fact_count++)
        section->first_fact = fact;
    section->tail.line = 0;
    if (lca_facts[fact].kind == LCA_KIND_NAME) {
        lca_gpu_set_text(&section->gpu, fact, statement->name, statement->name_length);
        if (fact == LCA_FACT_NAME) {
            section->name_is_from_heading = statement->is_heading;
            section->name_ends_input = lca_skip_blanks(statement->end) == in->input_end;
        }
        return;
    }
    if (lca_fact_is_text(fact)) {
        lca_gpu_set_text(&section->gpu, fact, statement->value.text, strlen(statement->value.text));
        return;
    }
    size_t first = statement->axis == LCA_NO_AXIS ? 0 : (size_t)statement->axis;
    size_t last = statement->axis == LCA_NO_AXIS ? lca_fact_parts(fact) - 1 : first;
    for (size_t part = first; part <= last; part++)
        lca_gpu_set(&section->gpu, fact, part, statement->value.numbers[part - first]);
    if (lca_is_digit(statement->end[-1]) &&
        !statement->end[strspn(statement->end, " \t.\xe2\x80\xa6")]) {
        section->tail.line = in->line_number;
        section->tail.fact = fact;
        section->tail.part = last;
        section->tail.ends_input = statement->end == in->input_end;
    }
}

static void number_heading(reader *in, lca_statement *heading)
{
    if (heading->index == LCA_NEXT_INDEX)
        heading->index = in->listing.unnumbered++;
    else if (heading->index == LCA_SAME_INDEX)
        heading->index = in->last_index;
    in->last_index = heading->index;
}

static lca_status take(reader *in, lca_statement *statement)
{
    if (statement->is_heading)
        number_heading(in, statement);
    lca_dump_section *section = &in->section;
    bool has_fact = statement->fact != LCA_FACTS;
    if (statement->in_json && statement->end == in->input_end)
        return LCA_FAIL(LCA_ERR_INPUT, "%s:%zu: this JSON is cut short; paste all of it",
                        in->dump.source, in->line_number);
    /* A target before any GPU is named belongs to a compiler's command line or output. */
    bool is_stray = statement->is_target && !statement->by_key && !section->has_index &&
                    !lca_gpu_has(&section->gpu, LCA_FACT_NAME);
    if (is_stray || (has_fact && !is_plausible(in, statement)))
        return LCA_OK;
    /* The last heading may have repeated the number, and yet belong to what follows it. */
    bool has_heading = statement->is_heading || section->ends_in_heading;
    uint64_t index = statement->is_heading ? statement->index : section->index;
    lca_status status = starts_another(section, statement) ? start_section(in) : LCA_OK;
    if (!section->first_line)
        section->first_line = in->line_number;
    section->has_foreign_labels |= !statement->by_key || has_heading;
    section->ends_in_heading = statement->is_heading && !has_fact;
    if (has_heading) {
        section->has_index = true;
        section->index = index;
        section->is_afterword = false;
    }
    if (statement->is_slice) {
        section->is_slice = true;
        section->slice = statement->slice;
    }
    bool renames = statement->fact == LCA_FACT_NAME && !statement->is_heading;
    if (has_fact && (renames || !is_filled(&section->gpu, statement)))
        record(in, statement);
    return status;
}

static size_t trimmed_length(const char *text, size_t length)
{
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return length;
}

/* deviceQuery's last line ends its GPUs, and may name one whose heading was cut off. */
static lca_status take_summary(reader *in, const char *count)
{
    static const char only_one[] = " = 1, Device";
    lca_gpu *gpu = &in->section.gpu;
    const char *name = strncmp(count, only_one, strlen(only_one)) == 0
                           ? strchr(count + strlen(only_one), '=')
                           : NULL;
    if (name && in->section.fact_count && !lca_gpu_has(gpu, LCA_FACT_NAME)) {
        name = lca_skip_blanks(name + 1);
        lca_gpu_set_text(gpu, LCA_FACT_NAME, name, trimmed_length(name, strcspn(name, ",")));
    }
    lca_status status = start_section(in);
    in->section.is_afterword = true;
    return status;
}

/* A line may hold a whole dump, if a web page ran it together. */
static lca_status read_line(reader *in, char *line)
{
    bool is_last = line + strlen(line) == in->input_end;
    char *count = strstr(line, "NumDevs");
    char *summary = count ? strstr(line, "deviceQuery, ") : NULL;
    if (count)
        *(summary && summary < count ? summary : count) = '\0';
    lca_noise_erase(&in->noise, line);
    lca_status status = LCA_OK;
    lca_statement row[LCA_MOST_ROW_STATEMENTS];
    size_t stated = lca_columns_read(&in->columns, in->labels, line, is_last, row);
    for (size_t i = 0; status == LCA_OK && i < stated; i++)
        status = take(in, &row[i]);
    lca_listing_start_line(&in->listing, line);
    lca_scanner scanner = {in->labels, &in->listing, line, stated ? "" : line, LCA_FACTS};
    for (lca_statement statement; status == LCA_OK && lca_scan(&scanner, &statement);)
        status = take(in, &statement);
    return status == LCA_OK && count ? take_summary(in, count + strlen("NumDevs")) : status;
}

/* Joins a label to a value that was wrapped onto the next line. */
static void unwrap(reader *in, char *line, char **rest)
{
    size_t length = trimmed_length(line, strlen(line));
    if (!length || line[length - 1] != ':')
        return;
    const char *value = *rest + strspn(*rest, " \t(");
    if (lca_is_digit(*value) && value[strcspn(value, ":\n")] != ':') {
        (*rest)[-1] = ' ';
        lca_next_line(rest);
        in->line_number++;
    }
}

/* Where the text says that its run failed, by the most telling sign; or NULL. */
static const char *find_failure(const char *text)
{
    static const char *const signs[] = {"cudaGetDeviceCount returned",
                                        "cudaGetDeviceCount FAILED",
                                        "cuInit(0) returned",
                                        "no CUDA-capable device",
                                        "driver version is insufficient",
                                        "no device supporting CUDA",
                                        "Device Emulation",
                                        "no available device",
                                        "No accelerators found",
                                        "No CUDA GPUs",
                                        "Found no NVIDIA driver",
                                        "not compiled with CUDA",
                                        "could not initialize CUDA",
                                        "Detected 0 CUDA",
                                        "There are 0 CUDA",
                                        "CUDA error",
                                        "Check failed",
                                        "has failed",
                                        "No devices were found",
                                        "Failed to initialize NVML",
                                        "error while loading shared",
                                        "command not found",
                                        "Result = FAIL",
                                        "FAILED"};
    const char *found = NULL;
    for (size_t i = 0; !found && i < LCA_COUNT(signs); i++)
        found = strstr(text, signs[i]);
    return found;
}

/* Fails if the text has a reason to hold no GPU. */
static lca_status refuse_other_text(const char *source, const void *bytes, size_t length)
{
    lca_text text;
    lca_status status = lca_text_decode(bytes, length, source, &text);
    if (status != LCA_OK)
        return status;
    const char *failure = find_failure(text.bytes);
    if (failure) {
        /* deviceQuery gives the cause after an arrow on the next line. */
        size_t sign_length = strcspn(failure, "\n");
        const char *next = failure + sign_length + (failure[sign_length] != '\0');
        const char *cause = memmem(next, strcspn(next, "\n"), "-> ", 3);
        size_t cause_length = cause ? strcspn(cause += 3, "\n") : 0;
        status = LCA_FAIL(LCA_ERR_INPUT,
                          "%s: this run failed and found no GPU (%.*s%s%.*s); run it again where "
                          "the GPU and its driver work, or name the GPU with --gpu",
                          source, (int)(sign_length < 200 ? sign_length : 200), failure,
                          cause ? ": " : "", (int)(cause_length < 200 ? cause_length : 200),
                          cause ? cause : "");
    } else if (strstr(text.bytes, "ptxas ") || strstr(text.bytes, "nvlink ") ||
               strstr(text.bytes, " REG:")) {
        status = LCA_FAIL(LCA_ERR_INPUT, "%s: this is a build log, not a dump; give it to --from",
                          source);
    } else if (!text.length) {
        status = LCA_FAIL(LCA_ERR_INPUT, "%s: it is empty; check the command that made it", source);
    }
    lca_text_free(&text);
    return status;
}

static lca_status read_text(reader *in, lca_text *text)
{
    lca_status status = LCA_OK;
    in->input_end = text->bytes + text->length;
    char *rest = text->bytes;
    for (char *line; status == LCA_OK && (line = lca_next_line(&rest));) {
        in->line_number++;
        unwrap(in, line, &rest);
        status = read_line(in, line);
    }
    if (status == LCA_OK)
        status = start_section(in);
    return status == LCA_OK ? lca_roster_close(&in->roster, &in->dump) : status;
}

static lca_status read_dump(const void *bytes, size_t length, const lca_labels *labels,
                            lca_dump *dump)
{
    reader in = {.dump = *dump, .labels = labels, .listing.takes_any_name = dump->takes_any_name};
    lca_text text;
    lca_status status = lca_text_decode(bytes, length, dump->source, &text);
    if (status == LCA_OK)
        status = read_text(&in, &text);
    lca_text_free(&text);
    free(in.roster.sections);
    *dump = in.dump;
    return status;
}

static bool lacks_a_name(const lca_devices *devices)
{
    return !devices->count || (devices->count == 1 && !*devices->gpus[0].device.name &&
                               !devices->gpus[0].device.sm_count && devices->gpus[0].device.cc);
}

/* Prose and other tools' output name GPUs with no label. Beside a dump such a name is a remark, so
 * it is looked for only where the labels gave too little. */
static lca_status read_any_names(const void *bytes, size_t length, const lca_labels *labels,
                                 lca_dump *dump)
{
    lca_dump again = {.source = dump->source, .takes_any_name = true};
    lca_status status = lca_devices_new(&again.devices);
    if (status == LCA_OK)
        status = read_dump(bytes, length, labels, &again);
    const lca_devices *found = again.devices;
    bool is_better =
        status == LCA_OK && !lacks_a_name(found) &&
        (!dump->devices->count || (found->count == 1 && found->gpus[0].device.sm_count));
    lca_devices_free(is_better ? dump->devices : again.devices);
    if (is_better)
        dump->devices = again.devices;
    return status == LCA_ERR_MEMORY ? status : LCA_OK;
}

lca_status lca_dump_parse(const void *bytes, size_t length, const char *source,
                          lca_devices **devices)
{
    lca_status status = lca_devices_check_input(bytes, length, &source, devices);
    if (status != LCA_OK || (status = lca_devices_new(devices)) != LCA_OK)
        return status;
    lca_dump dump = {.source = source, .devices = *devices};
    lca_labels *labels = lca_labels_new();
    status = labels ? read_dump(bytes, length, labels, &dump) : LCA_FAIL_MEMORY();
    if (status == LCA_OK && !dump.devices->count)
        status = refuse_other_text(source, bytes, length);
    if (status == LCA_OK && lacks_a_name(dump.devices) && !dump.refusal[0])
        status = read_any_names(bytes, length, labels, &dump);
    free(labels);
    *devices = dump.devices;
    if (status == LCA_OK && !dump.devices->count)
        status = dump.refusal[0] ? LCA_FAIL(LCA_ERR_INPUT, "%s", dump.refusal)
                                 : LCA_FAIL(LCA_ERR_INPUT,
                                            "%s: no GPU is described here; give the output of "
                                            "nvidia-smi, deviceQuery or 'lcadvise devices --json', "
                                            "or name the GPU with --gpu",
                                            source);
    return lca_devices_settle(devices, status);
}
