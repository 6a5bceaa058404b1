#include "formats/profile/ncu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/decode.h"
#include "formats/profile/record.h"

/* What a CSV column holds, if it is not one metric's value as on the raw page. */
enum {
    ID = LCA_METRICS,
    KERNEL_NAME,
    BLOCK,
    GRID,
    CC,
    GPU_NAME,
    METRIC_NAME,
    METRIC_UNIT,
    METRIC_VALUE,
    ROLES
};

static const struct {
    const char *heading;
    unsigned role;
} headings[] = {
    {"ID", ID},
    {"Kernel Name", KERNEL_NAME},
    {"Block Size", BLOCK},
    {"Grid Size", GRID},
    {"CC", CC},
    {"device__attribute_display_name", GPU_NAME},
    {"Metric Name", METRIC_NAME},
    {"Metric Unit", METRIC_UNIT},
    {"Metric Value", METRIC_VALUE},
    {"Maximum", METRIC_VALUE},
};

typedef struct reader {
    lca_profile profile;
    size_t line;
    bool is_cut;         /* The text ends with this line, so a number at its end may lack digits. */
    bool is_in_gpu_name; /* The last line had it, and a narrow column wraps it. */
    char delimiter;      /* 0 until a CSV header. */
    size_t columns[ROLES]; /* Each counts from 1; 0 if there is none. */
    lca_cell units[ROLES]; /* The raw page has them in its first row. */
    lca_cell last_row[ROLES];
} reader;

static void set_exactly(lca_profiled *launch, lca_metric metric, uint64_t value)
{
    lca_profiled_set(launch, metric, (lca_reading){value, value});
}

static void add_to_gpu_name(lca_profiled *launch, lca_cell words)
{
    size_t length = strlen(launch->gpu_name);
    snprintf(launch->gpu_name + length, sizeof launch->gpu_name - length, "%s%.*s",
             length ? " " : "", (int)lca_least(words.length, sizeof launch->gpu_name), words.text);
}

/* "(16, 16, 1)". Returns its end, or NULL. */
static const char *take_sides(const char *at, lca_metric x, lca_profiled *launch)
{
    uint64_t sides[3];
    for (size_t axis = 0; axis < 3; axis++) {
        if (*at != (axis ? ',' : '(') || !lca_is_digit(*(at = lca_skip_blanks(at + 1))))
            return NULL;
        sides[axis] = lca_read_digits(&at);
    }
    for (unsigned axis = 0; *at == ')' && axis < 3; axis++)
        set_exactly(launch, x + axis, sides[axis]);
    return *at == ')' ? at + 1 : NULL;
}

/* A spreadsheet may have made 9 of 9.0, and 8,6 of 8.6. */
static void take_cc(const char *at, const char *end, lca_profiled *launch)
{
    uint64_t major = lca_read_digits(&at);
    bool has_minor = at + 1 < end && (*at == '.' || *at == ',') && lca_is_digit(at[1]);
    if (major && (has_minor || at == end)) {
        set_exactly(launch, LCA_METRIC_MAJOR, major);
        set_exactly(launch, LCA_METRIC_MINOR, has_minor ? (uint64_t)(at[1] - '0') : 0);
    }
}

/* ---- Text ---- */

/* "name(int) (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.6". Older reports have a
 * date in place of the sides, and summaries have no context. */
static const char *find_name_end(const char *line)
{
    const char *end = strstr(line, ")x(");
    const char *place = strstr(line, ", Context ");
    if (!place && !(place = strstr(line, ", Device ")))
        return NULL;
    if (end && end < place)
        return memrchr(line, '(', (size_t)(end - line));
    if ((end = strstr(line, ", Block Size ")))
        return end;
    if (!strstr(place, ", Stream "))
        return NULL;
    end = memrchr(line, ',', (size_t)(place - line));
    return end && strncmp(end, ", 20", 4) == 0 && strspn(end + 2, "0123456789") == 4 ? end : place;
}

static lca_status read_heading(reader *in, const char *line, const char *name_end)
{
    lca_status status = lca_profile_next(&in->profile, in->line);
    lca_profiled *launch = &in->profile.launch;
    const char *block = take_sides(name_end, LCA_METRIC_GRID_X, launch);
    if (block && *block == 'x')
        take_sides(block + 1, LCA_METRIC_BLOCK_X, launch);
    const char *cc = strstr(name_end, ", CC ");
    if (cc)
        take_cc(cc + strlen(", CC "), cc + strlen(cc) + 1, launch);
    while (name_end > line && name_end[-1] == ' ')
        name_end--;
    /* The heading is indented, which parts it from a log's prefix. */
    const char *name = name_end;
    while (name > line && name[-1] != '\t' &&
           !(name[-1] == ' ' && (name == line + 1 || name[-2] == ' ')))
        name--;
    launch->name = (lca_cell){name, (size_t)(name_end - name)};
    return status;
}

/* What follows the label of a row, which is no word of a longer one; or NULL. */
static const char *after_label(const char *line, const char *label)
{
    const char *at = *label ? strstr(line, label) : NULL;
    if (!at || (at - line >= 2 && at[-1] == ' ' && lca_is_lower(at[-2])))
        return NULL;
    at += strlen(label);
    return *at == ' ' || *at == '\t' ? at : NULL;
}

/* A unit if there is one, then the value, or a summary's minimum, maximum and average. */
static bool read_row(const reader *in, const char *at, lca_reading *reading)
{
    static const char gaps[] = " \t|";
    at += strspn(at, gaps);
    lca_cell unit = {at, lca_is_letter(*at) ? strcspn(at, gaps) : 0};
    at += unit.length;
    size_t count = 0;
    for (lca_reading next; at += strspn(at, gaps), *at; count++) {
        if (!lca_reading_parse(&at, unit, &next) || (!*at && in->is_cut && next.value))
            return false;
        *reading = count < 2 ? next : *reading;
    }
    return count;
}

static lca_status read_text_line(reader *in, const char *line)
{
    const char *name_end = find_name_end(line);
    if (name_end)
        return read_heading(in, line, name_end);
    lca_profiled *launch = &in->profile.launch;
    const char *at = after_label(line, "device__attribute_display_name");
    if (!at && in->is_in_gpu_name && strspn(line, " ") > strlen("device__attribute_display_name"))
        at = line;
    lca_cell words;
    in->is_in_gpu_name = at && lca_cells_next(&(const char *){lca_skip_blanks(at)}, '\t', &words);
    if (in->is_in_gpu_name)
        add_to_gpu_name(launch, words);
    for (lca_metric metric = 0; metric < LCA_METRICS; metric++) {
        at = after_label(line, lca_metric_names[metric][0]);
        at = at ? at : after_label(line, lca_metric_names[metric][1]);
        lca_reading reading;
        if (!at || !read_row(in, at, &reading))
            continue;
        /* In an excerpt with no headings, the sign of another launch is that a row comes again. */
        bool is_next = !launch->line || (!launch->name.length && lca_profiled_has(launch, metric));
        lca_status status = is_next ? lca_profile_next(&in->profile, in->line) : LCA_OK;
        lca_profiled_set(launch, metric, reading);
        return status;
    }
    return LCA_OK;
}

/* ---- CSV ---- */

/* A spreadsheet that expects another delimiter takes a line for one cell, and saves it quoted. */
static void unwrap(char *line)
{
    if (*line != '"')
        return;
    char *end = line + 1;
    while (*end && (*end != '"' || end[1] == '"'))
        end += *end == '"' ? 2 : 1;
    if (!*end || end[1 + strspn(end + 1, ";\t ")])
        return;
    for (const char *at = line + 1; at < end; at += *at == '"' ? 2 : 1)
        *line++ = *at;
    *line = '\0';
}

static bool read_header(reader *in, const char *line)
{
    char delimiter = strcasestr(line, "Kernel Name") ? lca_cells_delimiter(line) : '\0';
    size_t columns[ROLES] = {0};
    size_t column = 0;
    for (lca_cell cell; delimiter && lca_cells_next(&line, delimiter, &cell);) {
        size_t i = 0;
        while (i < LCA_COUNT(headings) && !lca_cell_is(cell, headings[i].heading))
            i++;
        lca_metric metric = lca_metric_find(cell);
        column++;
        if (i < LCA_COUNT(headings))
            columns[headings[i].role] = column;
        else if (metric < LCA_METRICS)
            columns[metric] = column;
    }
    if (!columns[KERNEL_NAME])
        return false;
    in->delimiter = delimiter;
    memcpy(in->columns, columns, sizeof columns);
    memset(in->last_row, 0, sizeof in->last_row);
    return true;
}

static void take_cell(reader *in, lca_metric metric, lca_cell cell, lca_cell unit)
{
    if (metric == LCA_METRICS || !cell.length)
        return;
    char text[64] = "";
    memcpy(text, cell.text, cell.length < sizeof text ? cell.length : 0);
    const char *at = text;
    lca_reading reading;
    if (lca_reading_parse(&at, unit, &reading) && !*at)
        lca_profiled_set(&in->profile.launch, metric, reading);
}

/* The details page has a row for each metric, and a summary has no ids. */
static bool is_same_launch(const reader *in, const lca_cell row[ROLES])
{
    for (unsigned role = ID; role <= CC; role++)
        if (row[role].length != in->last_row[role].length ||
            (row[role].length &&
             memcmp(row[role].text, in->last_row[role].text, row[role].length) != 0))
            return false;
    return in->columns[METRIC_NAME];
}

static lca_status read_csv_line(reader *in, const char *line)
{
    lca_cell row[ROLES] = {{0}};
    size_t column = 0;
    for (lca_cell cell; lca_cells_next(&line, in->delimiter, &cell);) {
        column++;
        for (unsigned role = 0; role < ROLES; role++)
            if (in->columns[role] == column)
                row[role] = cell;
    }
    if (!row[KERNEL_NAME].length) {
        if (row[LCA_METRIC_REGS].length)
            memcpy(in->units, row, sizeof row);
        return LCA_OK;
    }
    if (in->columns[METRIC_NAME] > column)
        return LCA_OK; /* The program's own output. */
    lca_status status = is_same_launch(in, row) ? LCA_OK : lca_profile_next(&in->profile, in->line);
    memcpy(in->last_row, row, sizeof row);
    lca_profiled *launch = &in->profile.launch;
    launch->name = row[KERNEL_NAME];
    if (row[GPU_NAME].length && !*launch->gpu_name)
        add_to_gpu_name(launch, row[GPU_NAME]);
    if (row[BLOCK].length)
        take_sides(row[BLOCK].text, LCA_METRIC_BLOCK_X, launch);
    if (row[GRID].length)
        take_sides(row[GRID].text, LCA_METRIC_GRID_X, launch);
    if (row[CC].length)
        take_cc(row[CC].text, row[CC].text + row[CC].length, launch);
    take_cell(in, lca_metric_find(row[METRIC_NAME]), row[METRIC_VALUE], row[METRIC_UNIT]);
    for (lca_metric metric = 0; metric < LCA_METRICS; metric++)
        take_cell(in, metric, row[metric], in->units[metric]);
    return status;
}

/* A run that ncu could not profile has only its messages. */
static lca_status refuse_failed_run(const char *error, const lca_kernels *kernels)
{
    return LCA_FAIL(LCA_ERR_INPUT,
                    "%s: ncu profiled no kernel (%.300s); mend that and run it again",
                    kernels->source_name, error);
}

lca_status lca_ncu_read(const void *bytes, size_t length, lca_kernels *kernels)
{
    lca_text text;
    lca_status status = lca_text_decode(bytes, length, kernels->source_name, &text);
    if (status != LCA_OK)
        return status;
    reader in = {.profile.kernels = kernels};
    const char *error = NULL;
    bool ends_in_line = text.length && text.bytes[text.length - 1] != '\n';
    char *rest = text.bytes;
    for (char *line; status == LCA_OK && (line = lca_next_line(&rest));) {
        in.line++;
        in.is_cut = ends_in_line && line + strlen(line) == text.bytes + text.length;
        unwrap(line);
        if (!error && !(error = strstr(line, "==ERROR==")))
            error = strstr(line, "==WARNING== No kernels");
        if (!read_header(&in, line))
            status = in.delimiter ? read_csv_line(&in, line) : read_text_line(&in, line);
    }
    status = lca_profile_finish(&in.profile, status);
    if (status == LCA_OK && !kernels->count && error)
        status = refuse_failed_run(error, kernels);
    lca_text_free(&text);
    return status;
}
