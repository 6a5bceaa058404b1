/* What the page's scripts call. Each export returns text that lasts until the next call, or NULL
 * with the cause in lca_error(). The page has one thread, and its options are kept here. */
#include <stdlib.h>
#include <string.h>

#include "binary/list.h"
#include "formats/device/dump.h"
#include "formats/options/number.h"
#include "formats/options/options.h"
#include "gpu/architecture.h"
#include "teach/plot.h"
#include "web/paste.h"
#include "web/reply.h"

#define EXPORT(name) __attribute__((export_name(#name))) const char *name

enum { MOST_LISTED = 2000, MOST_COMPARED = 16, LAST_CC = 255 };

static struct {
    lca_devices *dump;
    lca_kernels *log; /* Or PTX. */

    lca_options options;
    uint64_t index;  /* Into the dump. */
    lca_text kernel; /* The name of one in the log. */

    lca_kernels *selection;
    char *readable_name;
    lca_answer answer;
    lca_text reply;
} page;

static lca_text *new_reply(void)
{
    lca_text_free(&page.reply);
    return &page.reply;
}

static const char *send(lca_status status)
{
    return status == LCA_OK && lca_text_status(&page.reply) == LCA_OK ? lca_text_string(&page.reply)
                                                                      : NULL;
}

static void forget_answer(void)
{
    lca_answer_free(&page.answer);
    lca_kernels_free(page.selection);
    free(page.readable_name);
    page.answer = (lca_answer){0};
    page.selection = NULL;
    page.readable_name = NULL;
}

/* ---- Menus ---- */

static lca_text *begin_menu(void)
{
    lca_text *out = new_reply();
    lca_json_open(out, NULL, '{');
    lca_json_open(out, "entries", '[');
    return out;
}

static void add_entry(lca_text *out, const char *value, const char *label, const char *group)
{
    lca_json_open(out, NULL, '{');
    lca_json_string(out, "value", value);
    lca_json_string(out, "label", label);
    lca_json_string(out, "group", group);
    lca_text_add(out, "}");
}

static void begin_notes(lca_text *out)
{
    lca_text_add(out, "]");
    lca_json_open(out, "notes", '[');
}

static const char *end_menu(lca_text *out, lca_status status)
{
    lca_text_add(out, "]}");
    return send(status);
}

EXPORT(page_gpus)(void)
{
    lca_text *out = begin_menu();
    lca_text text = {0};
    lca_device device = LCA_DEVICE_INIT;
    const char *alias = NULL;
    for (size_t i = 0; lca_device_at(i, &device, &alias) == LCA_OK; i++) {
        bool branded = strncmp(device.name, "NVIDIA ", strlen("NVIDIA ")) == 0;
        lca_text_add(&text, "%s (%u SMs)", device.name + branded * strlen("NVIDIA "),
                     device.sm_count);
        add_entry(out, alias, lca_text_string(&text), lca_architecture_near(device.cc)->family);
        lca_text_free(&text);
    }
    for (uint32_t cc = 1; cc <= LAST_CC; cc++) {
        lca_text_add(&text, "sm_%u", cc);
        if (lca_architecture_near(cc)->cc == cc)
            add_entry(out, lca_text_string(&text), lca_text_string(&text), "Architectures");
        lca_text_free(&text);
    }
    begin_notes(out);
    return end_menu(out, LCA_OK);
}

/* The menu's value for a GPU that a link spells another way; the name itself if it has none. */
EXPORT(page_menu_value)(const char *name)
{
    lca_device wanted = LCA_DEVICE_INIT, row = LCA_DEVICE_INIT;
    const char *alias = NULL;
    if (lca_device_find(name, &wanted) != LCA_OK)
        return name;
    for (size_t i = 0; lca_device_at(i, &row, &alias) == LCA_OK; i++)
        if (strcmp(row.name, wanted.name) == 0 && row.sm_count == wanted.sm_count &&
            row.memory_gb_per_s == wanted.memory_gb_per_s)
            return alias;
    return name;
}

EXPORT(page_paste_dump)(const char *text)
{
    forget_answer();
    lca_devices_free(page.dump);
    page.dump = NULL;
    if (*text && lca_dump_parse(text, strlen(text), "the paste", &page.dump) != LCA_OK)
        return NULL;
    lca_text *out = begin_menu();
    for (size_t i = 0; page.dump && i < lca_devices_count(page.dump); i++)
        add_entry(out, lca_decimal(i, 0).text, lca_devices_get(page.dump, i)->name, "Pasted");
    begin_notes(out);
    for (size_t i = 0; page.dump && lca_devices_note(page.dump, i); i++)
        lca_json_string(out, NULL, lca_devices_note(page.dump, i)->message);
    return end_menu(out, LCA_OK);
}

/* A name stands in the menu once, however many architectures it was compiled for. */
static lca_status list_kernels(lca_text *out, bool *all)
{
    const char *listed[MOST_LISTED];
    size_t count = 0, i = 0;
    for (; i < lca_kernels_count(page.log) && count < MOST_LISTED; i++) {
        const char *name = lca_kernels_get(page.log, i)->name;
        size_t earlier = 0;
        while (earlier < count && strcmp(listed[earlier], name) != 0)
            earlier++;
        if (earlier < count)
            continue;
        listed[count++] = name;
        char *readable = NULL;
        if (lca_demangle(name, &readable) != LCA_OK)
            return LCA_ERR_MEMORY;
        add_entry(out, name, readable, "Pasted");
        free(readable);
    }
    *all = i == lca_kernels_count(page.log);
    return LCA_OK;
}

EXPORT(page_paste_log)(const char *text)
{
    forget_answer();
    lca_kernels_free(page.log);
    page.log = NULL;
    if (*text && paste_read_kernels(text, &page.log) != LCA_OK)
        return NULL;
    lca_text *out = begin_menu();
    bool all = true;
    lca_status status = page.log ? list_kernels(out, &all) : LCA_OK;
    begin_notes(out);
    if (!all)
        lca_json_string(out, NULL,
                        "the menu holds only the first kernels; paste a part of the text");
    for (size_t i = 0; page.log && lca_kernels_warning(page.log, i); i++)
        lca_json_string(out, NULL, lca_kernels_warning(page.log, i)->message);
    return end_menu(out, status);
}

/* ---- The options ---- */

EXPORT(page_clear)(void)
{
    forget_answer();
    page.options = (lca_options){0};
    page.index = 0;
    lca_text_free(&page.kernel);
    return "";
}

static lca_status set_kernel(const char *name)
{
    for (size_t i = 0; page.log && i < lca_kernels_count(page.log); i++) {
        if (strcmp(lca_kernels_get(page.log, i)->name, name) == 0) {
            lca_text_free(&page.kernel);
            lca_text_add(&page.kernel, "%s", name);
            return lca_text_status(&page.kernel);
        }
    }
    return LCA_FAIL(LCA_ERR_NOT_FOUND, "nothing that was pasted has a kernel '%.60s'", name);
}

EXPORT(page_set)(const char *name, const char *value)
{
    new_reply();
    if (strcmp(name, "kernel") == 0)
        return send(set_kernel(value));
    if (strcmp(name, "index") != 0)
        return send(lca_options_set(&page.options, name, value));
    if (!page.dump)
        return send(LCA_FAIL(LCA_ERR_NOT_FOUND, "an index needs a pasted GPU"));
    lca_range range = {.most = lca_devices_count(page.dump) - 1};
    return send(lca_number_read("index", value, range, &page.index));
}

/* ---- The answer ---- */

static void reply_command(lca_text *out)
{
    lca_text line = {0};
    lca_text_add(&line, "lcadvise%s", page.dump ? " --device device.txt" : "");
    if (page.dump && lca_devices_count(page.dump) > 1)
        lca_text_add(&line, " --index %u", (unsigned)page.index);
    if (page.log)
        lca_text_add(&line, " --from %s", page.log->images ? "kernel.ptx" : "build.log");
    if (page.kernel.length) {
        lca_text_add(&line, " --kernel");
        lca_write_shell_word(page.kernel.bytes, &line);
    }
    lca_options_write(&page.options, &line);
    lca_json_take(out, "command", &line);
}

EXPORT(page_advise)(void)
{
    lca_text *out = new_reply();
    lca_device device;
    forget_answer();
    const lca_device *pasted = page.dump ? lca_devices_get(page.dump, page.index) : NULL;
    lca_status status = lca_options_device(&page.options, pasted, &device);
    if (status == LCA_OK && page.log)
        status = lca_kernels_select(page.log, page.kernel.bytes, &device, &page.selection);
    lca_job job = {.device = &device, .kernels = page.selection};
    lca_options options = page.options;
    lca_batch asked = {.options = &options, .top = lca_options_top(&options)};
    if (status == LCA_OK)
        status = lca_options_set(&options, "explain", "");
    if (status == LCA_OK)
        status = lca_job_name(&job, &page.readable_name);
    if (status != LCA_OK || lca_answer_find(&asked, &job, &page.answer) != LCA_OK)
        return NULL;
    lca_text_style style = {.kernel_name = page.readable_name,
                            .access = lca_options_access(&options),
                            .notes = page.answer.notes,
                            .note_count = page.answer.note_count};
    lca_json_open(out, NULL, '{');
    lca_write_answer_members(&asked, &job, &page.answer, out);
    reply_command(out);
    lca_json_integer(out, "builds", page.selection ? lca_kernels_count(page.selection) : 0);
    reply_advice(out, page.answer.advice, &style);
    lca_text_add(out, "}");
    return send(LCA_OK);
}

/* The page's own GPU, then well-known ones with the same block. */
static lca_status compare(const lca_plot_style *style, lca_text *out)
{
    lca_advice *advice[MOST_COMPARED] = {page.answer.advice};
    size_t count = 1;
    lca_problem problem = *page.answer.advice->problem;
    if (page.answer.advice->choice_count)
        memcpy(problem.block, page.answer.advice->choices[0]->block, sizeof problem.block);
    lca_status status = LCA_OK;
    for (size_t i = 0; lca_well_known_gpu(i) && count < MOST_COMPARED && status == LCA_OK; i++) {
        lca_device device = LCA_DEVICE_INIT;
        status = lca_device_find(lca_well_known_gpu(i), &device);
        if (status != LCA_OK || strcmp(device.name, page.answer.advice->device->name) == 0)
            continue;
        status = lca_advise(&device, page.answer.advice->kernel, &problem, 1, &advice[count]);
        if (advice[count]) {
            count++;
            status = LCA_OK;
        }
    }
    if (status == LCA_OK)
        status = lca_plot(LCA_PLOT_COMPARE, (const lca_advice *const *)advice, count, style, out);
    while (count > 1)
        lca_advice_free(advice[--count]);
    return status;
}

EXPORT(page_plot)(const char *name, unsigned width)
{
    lca_text *out = new_reply();
    lca_plot_kind kind = LCA_PLOT_OCCUPANCY;
    lca_plot_style style = {page.readable_name, width, lca_options_access(&page.options)};
    if (!page.answer.advice)
        return send(LCA_FAIL(LCA_ERR_ARGUMENT, "there is no answer to draw; mend the question"));
    if (lca_plot_find(name, &kind) != LCA_OK)
        return NULL;
    return send(kind == LCA_PLOT_COMPARE
                    ? compare(&style, out)
                    : lca_plot(kind, (const lca_advice *[]){page.answer.advice}, 1, &style, out));
}
