#include "formats/launches/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decode.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "formats/json.h"
#include "gpu/inputs.h"

enum { FORMAT_VERSION = 1 };

static const char format_name[] = "lcadvise-launches";

/* ---- Reading ---- */

static bool read_whole(const json_t *value, uint64_t least, uint64_t most, uint64_t *number)
{
    *number = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) >= (json_int_t)least &&
           *number <= most;
}

/* [32, 8], or a bare 256 for [256]. Axes that are left out stay as they are. */
static bool read_extents(const json_t *value, uint64_t most, uint64_t extents[3])
{
    if (!json_is_array(value))
        return read_whole(value, 1, most, &extents[0]);
    size_t count = json_array_size(value);
    bool sound = count >= 1 && count <= 3;
    for (size_t axis = 0; sound && axis < count; axis++)
        sound = read_whole(json_array_get(value, axis), 1, most, &extents[axis]);
    return sound;
}

static bool read_sides(const json_t *value, uint32_t sides[3])
{
    uint64_t extents[3] = {1, 1, 1};
    bool sound = read_extents(value, UINT32_MAX, extents);
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = (uint32_t)extents[axis];
    return sound;
}

static bool read_mapping(const json_t *value, lca_mapping *mapping)
{
    const char *name = json_string_value(value);
    for (*mapping = LCA_MAPPING_EACH; name && lca_mapping_name(*mapping); ++*mapping)
        if (strcmp(name, lca_mapping_name(*mapping)) == 0)
            return true;
    return false;
}

/* NULL for a member that is absent or null. */
static const json_t *member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

/* What is wrong with the entry, or NULL. */
static const char *read_entry(const json_t *item, lca_launch_entry *entry)
{
    entry->kernel = json_string_value(member(item, "kernel"));
    entry->library = json_string_value(member(item, "library"));
    entry->site = json_string_value(member(item, "site"));
    entry->gpu = json_string_value(member(item, "gpu"));
    entry->sm_count = (uint32_t)json_integer_value(member(item, "sm_count"));
    entry->safety = json_string_value(member(item, "safety"));
    const char *code = json_string_value(member(item, "code"));
    entry->code = code ? strtoull(code, NULL, 16) : 0;
    const json_t *smem = member(item, "dynamic_smem");
    const json_t *size = member(item, "size");
    const json_t *mapping = member(item, "mapping");
    const json_t *instead = member(item, "instead");

    if (!entry->kernel || !*entry->kernel)
        return "\"kernel\", the kernel's name in quotes";
    if (!read_sides(member(item, "grid"), entry->yours.grid))
        return "\"grid\" as one to three whole numbers from 1, such as [120, 68]";
    if (!read_sides(member(item, "block"), entry->yours.block))
        return "\"block\" as one to three whole numbers from 1, such as [32, 8]";
    if (smem && !read_whole(smem, 0, UINT32_MAX, &entry->dynamic_smem))
        return "\"dynamic_smem\" as a whole number of bytes, or left out";
    if (size && !read_extents(size, INT64_MAX, entry->size))
        return "\"size\" as one to three whole numbers from 1, or left out";
    if (mapping && !read_mapping(mapping, &entry->mapping))
        return "\"mapping\" as --mapping takes it, or left out";
    if (instead && !(read_sides(member(instead, "grid"), entry->instead.grid) &&
                     read_sides(member(instead, "block"), entry->instead.block)))
        return "\"instead\" with a \"grid\" and a \"block\", or left out";
    return NULL;
}

static lca_status read_entries(lca_launches *launches)
{
    const json_t *list = json_object_get(launches->document, "launches");
    if (!json_is_array(list))
        return LCA_FAIL(LCA_ERR_INPUT, "%s: the list \"launches\" is missing; add it",
                        launches->source_name);
    launches->items = calloc(json_array_size(list) + 1, sizeof *launches->items);
    if (!launches->items)
        return LCA_FAIL_MEMORY();
    for (; launches->count < json_array_size(list); launches->count++) {
        size_t i = launches->count;
        const char *need = read_entry(json_array_get(list, i), &launches->items[i]);
        if (need)
            return LCA_FAIL(LCA_ERR_INPUT, "%s: launch %zu needs %s; correct it",
                            launches->source_name, i + 1, need);
    }
    return LCA_OK;
}

lca_status lca_launches_parse(const void *bytes, size_t length, const char *source_name,
                              lca_launches *launches)
{
    *launches = (lca_launches){.source_name = source_name};
    lca_text decoded = {0};
    lca_status status = lca_text_decode(bytes, length, source_name, &decoded);
    if (status != LCA_OK)
        return status;
    json_error_t error;
    bool lacks_memory = false;
    launches->document = lca_json_parse(lca_text_string(&decoded), &error, &lacks_memory);
    lca_text_free(&decoded);
    if (lacks_memory)
        return LCA_FAIL_MEMORY();
    if (!launches->document)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s:%d: %s; correct the file, or write it afresh with lcadvise run --save",
                        source_name, error.line, error.text);
    status = lca_json_check_format(launches->document, source_name, "a launch file", format_name,
                                   FORMAT_VERSION);
    return status == LCA_OK ? read_entries(launches) : status;
}

lca_status lca_launches_read(const char *path, lca_launches *launches)
{
    *launches = (lca_launches){0};
    lca_file file;
    lca_status status = lca_file_read(path, LCA_LARGEST_LAUNCH_FILE, &file);
    if (status == LCA_OK)
        status = lca_launches_parse(file.bytes, file.length, file.name, launches);
    lca_file_close(&file);
    return status;
}

void lca_launches_free(lca_launches *launches)
{
    json_decref(launches->document);
    free(launches->items);
    *launches = (lca_launches){0};
}

/* ---- Writing ---- */

void lca_launch_write_instead(const lca_launch_entry *entry, lca_text *out)
{
    if (!entry->instead_nanoseconds) {
        lca_json_null(out, "instead");
        return;
    }
    uint64_t thousandths = 1000 * entry->nanoseconds / entry->instead_nanoseconds;
    lca_json_open(out, "instead", '{');
    lca_json_sides(out, "block", entry->instead.block);
    lca_json_sides(out, "grid", entry->instead.grid);
    lca_json_integer(out, "nanoseconds", entry->instead_nanoseconds);
    lca_json_real(out, "gain", (double)thousandths / 1000);
    lca_json_close(out, '}');
}

static void write_entry(const lca_launch_entry *entry, lca_text *out)
{
    char code[24];
    snprintf(code, sizeof code, "%016" PRIx64, entry->code);
    lca_json_open(out, NULL, '{');
    lca_json_string(out, "kernel", entry->kernel);
    lca_json_sides(out, "grid", entry->yours.grid);
    lca_json_sides(out, "block", entry->yours.block);
    lca_json_integer(out, "dynamic_smem", entry->dynamic_smem);
    if (entry->size[0]) {
        lca_json_open(out, "size", '[');
        for (int axis = 0; axis < 3 && entry->size[axis]; axis++)
            lca_json_integer(out, NULL, entry->size[axis]);
        lca_json_close(out, ']');
    }
    if (entry->mapping)
        lca_json_string(out, "mapping", lca_mapping_name(entry->mapping));
    if (entry->library)
        lca_json_string(out, "library", entry->library);
    lca_json_string(out, "site", entry->site);
    lca_json_integer(out, "count", entry->count);
    lca_json_integer_or_null(out, "nanoseconds", entry->nanoseconds, entry->nanoseconds);
    lca_json_string(out, "gpu", entry->gpu);
    lca_json_integer_or_null(out, "sm_count", entry->sm_count, entry->sm_count);
    lca_json_string(out, "code", code);
    lca_json_string(out, "safety", entry->safety);
    lca_launch_write_instead(entry, out);
    lca_json_close(out, '}');
}

lca_status lca_launches_write(const lca_launch_entry *entries, size_t count, lca_text *out)
{
    lca_text_add(out, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"launches\": [",
                 format_name, FORMAT_VERSION);
    for (size_t i = 0; i < count; i++) {
        lca_text line = {0};
        write_entry(&entries[i], &line);
        lca_text_add(out, "%s\n    %s", i ? "," : "", lca_text_string(&line));
        out->failed |= line.failed;
        lca_text_free(&line);
    }
    lca_text_add(out, "\n  ]\n}\n");
    return lca_text_status(out);
}
