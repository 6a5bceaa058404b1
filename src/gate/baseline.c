#include "gate/baseline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/decode.h"
#include "formats/json.h"
#include "gate/matches.h"

enum { FORMAT_VERSION = 1, MOST_WAIVERS = 10000 };

static const char format_name[] = "lcadvise-baseline";
static const char *const rule_names[] = {"occupancy", "spills", "launch"};

/* A kernel's 32-bit figures: one number, or the three sides of a shape. Zeros are left out. */
typedef struct figure {
    const char *key;
    size_t offset;
    size_t count;
} figure;

static const figure figures[] = {
    {"regs", offsetof(lca_kernel, regs), 1},
    {"barriers", offsetof(lca_kernel, barriers), 1},
    {"launch_bounds", offsetof(lca_kernel, max_block_threads), 1},
    {"required_block", offsetof(lca_kernel, required_block), 3},
    {"stack_bytes", offsetof(lca_kernel, stack_bytes), 1},
};

/* ---- Reading ---- */

static bool read_number(const json_t *value, uint32_t *number)
{
    json_int_t whole = json_integer_value(value);
    *number = (uint32_t)whole;
    return json_is_integer(value) && whole >= 0 && whole <= UINT32_MAX;
}

static bool read_numbers(const json_t *value, uint32_t *numbers, size_t count)
{
    if (count == 1)
        return read_number(value, numbers);
    bool sound = json_array_size(value) == count;
    for (size_t i = 0; sound && i < count; i++)
        sound = read_number(json_array_get(value, i), &numbers[i]);
    return sound;
}

static bool read_text(const json_t *value, const char **text)
{
    *text = json_string_value(value);
    return *text != NULL;
}

static bool read_kernel_member(const char *key, const json_t *value, lca_listed *item)
{
    lca_kernel *kernel = &item->kernel;
    for (const figure *known = figures; known < figures + LCA_COUNT(figures); known++)
        if (strcmp(key, known->key) == 0)
            return read_numbers(value, (uint32_t *)((char *)kernel + known->offset), known->count);
    if (strcmp(key, "static_smem") == 0) {
        kernel->static_smem = (uint64_t)json_integer_value(value);
        return json_is_integer(value) && json_integer_value(value) >= 0;
    }
    if (strcmp(key, "spill_stores") == 0 || strcmp(key, "spill_loads") == 0) {
        kernel->flags |= LCA_KERNEL_SPILLS_KNOWN;
        return read_number(value, strcmp(key, "spill_loads") == 0 ? &kernel->spill_loads
                                                                  : &kernel->spill_stores);
    }
    return (strcmp(key, "name") == 0 && read_text(value, &kernel->name)) ||
           (strcmp(key, "arch") == 0 && read_text(value, &kernel->arch)) ||
           (strcmp(key, "unit") == 0 && read_text(value, &item->unit));
}

static bool read_rules(const json_t *names, unsigned *rules)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        unsigned rule = 0;
        while (name && rule < LCA_COUNT(rule_names) && strcmp(name, rule_names[rule]) != 0)
            rule++;
        if (!name || rule == LCA_COUNT(rule_names))
            return false;
        *rules |= 1U << rule;
    }
    return *rules != 0;
}

static bool read_waiver_member(const char *key, const json_t *value, lca_waiver *waiver)
{
    return (strcmp(key, "kernel") == 0 && read_text(value, &waiver->kernel)) ||
           (strcmp(key, "allow") == 0 && read_rules(value, &waiver->rules)) ||
           (strcmp(key, "arch") == 0 && read_text(value, &waiver->arch)) ||
           (strcmp(key, "reason") == 0 && read_text(value, &waiver->reason));
}

/* An unknown key is refused, since an update would drop it. */
static lca_status read_kernel(json_t *object, size_t index, lca_kernels *kernels)
{
    lca_listed item = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value)
    {
        if (!read_kernel_member(key, value, &item))
            return LCA_FAIL(LCA_ERR_INPUT,
                            "%s: kernel %zu has an unknown or malformed \"%.40s\"; restore the "
                            "file, and edit only its \"waivers\"",
                            kernels->source_name, index + 1, key);
    }
    if (!item.kernel.name)
        return LCA_FAIL(LCA_ERR_INPUT, "%s: kernel %zu has no \"name\"; restore the file",
                        kernels->source_name, index + 1);
    lca_listed *added = NULL;
    lca_status status = lca_kernels_add(kernels, &item.kernel, &added);
    if (status != LCA_OK || !item.unit)
        return status;
    added->unit = lca_kernels_keep(kernels, item.unit, strlen(item.unit));
    return added->unit ? LCA_OK : LCA_FAIL_MEMORY();
}

static lca_status read_waiver(json_t *object, size_t index, const char *source_name,
                              lca_waiver *waiver)
{
    const char *key = NULL;
    json_t *value = NULL;
    bool sound = true;
    json_object_foreach(object, key, value)
    {
        sound &= read_waiver_member(key, value, waiver);
    }
    if (sound && waiver->kernel && *waiver->kernel && waiver->rules)
        return LCA_OK;
    return LCA_FAIL(LCA_ERR_INPUT,
                    "%s: waiver %zu is malformed; write it as {\"kernel\": \"NAME\", \"allow\": "
                    "[\"occupancy\", \"spills\", \"launch\"]}, with \"arch\" and \"reason\" if "
                    "you like",
                    source_name, index + 1);
}

static lca_status check_outline(json_t *root, const char *source_name)
{
    lca_status status =
        lca_json_check_format(root, source_name, "a baseline", format_name, FORMAT_VERSION);
    if (status != LCA_OK)
        return status;
    const json_t *waivers = json_object_get(root, "waivers");
    size_t known_keys = waivers ? 4 : 3;
    if (!json_is_array(json_object_get(root, "kernels")) || (waivers && !json_is_array(waivers)) ||
        json_object_size(root) != known_keys)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: after its format and version, a baseline has only the lists "
                        "\"waivers\" and \"kernels\"; correct or restore the file",
                        source_name);
    if (json_array_size(waivers) > MOST_WAIVERS)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: more than %d waivers; waive a template by its name alone", source_name,
                        MOST_WAIVERS);
    return LCA_OK;
}

static lca_status read_document(json_t *root, lca_kernels *kernels, lca_baseline *baseline)
{
    lca_status status = check_outline(root, kernels->source_name);
    if (status != LCA_OK)
        return status;
    baseline->waiver_objects = json_incref(json_object_get(root, "waivers"));
    baseline->waiver_count = json_array_size(baseline->waiver_objects);
    baseline->waivers = calloc(baseline->waiver_count + 1, sizeof *baseline->waivers);
    if (!baseline->waivers)
        return LCA_FAIL_MEMORY();
    for (size_t i = 0; i < baseline->waiver_count && status == LCA_OK; i++)
        status = read_waiver(json_array_get(baseline->waiver_objects, i), i, kernels->source_name,
                             &baseline->waivers[i]);
    const json_t *objects = json_object_get(root, "kernels");
    for (size_t i = 0; i < json_array_size(objects) && status == LCA_OK; i++)
        status = read_kernel(json_array_get(objects, i), i, kernels);
    return status;
}

lca_status lca_baseline_read(const void *bytes, size_t length, lca_kernels *kernels,
                             lca_baseline *baseline)
{
    const char *source_name = kernels->source_name;
    if (length > LCA_LARGEST_BASELINE)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: larger than the %d MiB of a baseline; name another file", source_name,
                        LCA_LARGEST_BASELINE >> 20);
    lca_text text = {0};
    lca_status status = lca_text_decode(bytes, length, source_name, &text);
    if (status != LCA_OK)
        return status;
    json_error_t error;
    bool lacks_memory = false;
    json_t *root = lca_json_parse(lca_text_string(&text), &error, &lacks_memory);
    if (lacks_memory)
        status = LCA_FAIL_MEMORY();
    else if (root)
        status = read_document(root, kernels, baseline);
    else
        status = LCA_FAIL(LCA_ERR_INPUT,
                          "%s:%d: the baseline is not valid JSON: %s; correct or restore the file",
                          source_name, error.line, error.text);
    json_decref(root);
    lca_text_free(&text);
    return status;
}

void lca_baseline_free(lca_baseline *baseline)
{
    json_decref(baseline->waiver_objects);
    free(baseline->waivers);
    *baseline = (lca_baseline){0};
}

/* ---- Writing: one line for each kernel and waiver, so that a diff shows what changed ---- */

static int append_piece(const char *piece, size_t length, void *out)
{
    lca_text_append(out, piece, length);
    return 0;
}

static void add_json(lca_text *out, const json_t *value)
{
    out->failed |= json_dump_callback(value, append_piece, out, JSON_ENCODE_ANY) != 0;
}

static void add_string_member(lca_text *out, const char *lead, const char *text)
{
    if (!text)
        return;
    json_t *string = json_string(text);
    lca_text_add(out, "%s", lead);
    add_json(out, string);
    json_decref(string);
}

static void add_kernel(lca_text *out, const lca_listed *item, bool with_unit)
{
    const lca_kernel *kernel = &item->kernel;
    add_string_member(out, "{\"name\": ", kernel->name);
    add_string_member(out, ", \"arch\": ", kernel->arch);
    add_string_member(out, ", \"unit\": ", with_unit ? item->unit : NULL);
    for (const figure *known = figures; known < figures + LCA_COUNT(figures); known++) {
        const uint32_t *numbers = (const uint32_t *)((const char *)kernel + known->offset);
        if (numbers[0] && known->count == 1)
            lca_text_add(out, ", \"%s\": %u", known->key, numbers[0]);
        else if (numbers[0])
            lca_text_add(out, ", \"%s\": [%u, %u, %u]", known->key, numbers[0], numbers[1],
                         numbers[2]);
    }
    if (kernel->static_smem)
        lca_text_add(out, ", \"static_smem\": %" PRIu64,
                     kernel->static_smem < INT64_MAX ? kernel->static_smem : INT64_MAX);
    if (kernel->flags & LCA_KERNEL_SPILLS_KNOWN)
        lca_text_add(out, ", \"spill_stores\": %u, \"spill_loads\": %u", kernel->spill_stores,
                     kernel->spill_loads);
    lca_text_add(out, "}");
}

/* Units come and go with the layout of a build, so they are written only to tell namesakes apart.
 */
static void add_kernels(lca_text *out, const lca_listed *kernels, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && lca_order_by_arch(&kernels[first], &kernels[end]) == 0)
            end++;
        bool units_differ = lca_order_by_unit(&kernels[first], &kernels[end - 1]) != 0;
        for (size_t i = first; i < end; i++) {
            lca_text_add(out, "%s\n    ", i ? "," : "");
            add_kernel(out, &kernels[i], units_differ);
        }
    }
}

static int in_file_order(const void *left, const void *right)
{
    int order = lca_order_by_unit(left, right);
    return order ? order : lca_order_by_figures(left, right);
}

lca_status lca_baseline_write(const lca_baseline *baseline, lca_listed *kernels, size_t count,
                              lca_text *out)
{
    if (count)
        qsort(kernels, count, sizeof *kernels, in_file_order);
    lca_text_add(out, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"waivers\": [", format_name,
                 FORMAT_VERSION);
    for (size_t i = 0; i < baseline->waiver_count; i++) {
        lca_text_add(out, "%s\n    ", i ? "," : "");
        add_json(out, json_array_get(baseline->waiver_objects, i));
    }
    lca_text_add(out, "\n  ],\n  \"kernels\": [");
    add_kernels(out, kernels, count);
    lca_text_add(out, "\n  ]\n}\n");
    if (out->length > LCA_LARGEST_BASELINE)
        return LCA_FAIL(
            LCA_ERR_INPUT,
            "the baseline would be larger than %d MiB; keep one for each library or GPU",
            LCA_LARGEST_BASELINE >> 20);
    return lca_text_status(out);
}
