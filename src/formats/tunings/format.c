#include "formats/tunings/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/decode.h"
#include "base/printable.h"
#include "formats/json.h"

enum { FORMAT_VERSION = 1, LONGEST_NAME = 512 };

static const char format_name[] = "lcadvise-tunings";
static const char *const key_texts[] = {"gpu", "cc", "kernel", "code", "problem"};

static bool read_whole(const json_t *value, uint64_t largest, uint64_t *number)
{
    *number = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) >= 0 && *number <= largest;
}

/* The first member that is missing or malformed, or NULL. */
static const char *read_entry(const json_t *entry, lca_tuning *tuning)
{
    uint64_t number = 0;
    for (size_t i = 0; i < LCA_COUNT(key_texts); i++)
        if (!json_is_string(json_object_get(entry, key_texts[i])))
            return key_texts[i];
    if (!read_whole(json_object_get(entry, "sm_count"), UINT32_MAX, &number))
        return "sm_count";
    for (size_t axis = 0; axis < 3; axis++) {
        if (!read_whole(json_array_get(json_object_get(entry, "size"), axis), INT64_MAX,
                        &tuning->size[axis]))
            return "size";
        if (!read_whole(json_array_get(json_object_get(entry, "block"), axis), UINT32_MAX, &number))
            return "block";
        tuning->block[axis] = (uint32_t)number;
    }
    if (!read_whole(json_object_get(entry, "stride_blocks"), UINT32_MAX, &number))
        return "stride_blocks";
    tuning->stride_blocks = (uint32_t)number;
    return read_whole(json_object_get(entry, "nanoseconds"), INT64_MAX, &tuning->nanoseconds)
               ? NULL
               : "nanoseconds";
}

static lca_status check_document(const json_t *root, const char *source_name)
{
    lca_status status =
        lca_json_check_format(root, source_name, "a file of tunings", format_name, FORMAT_VERSION);
    if (status != LCA_OK)
        return status;
    const json_t *entries = json_object_get(root, "tunings");
    if (!json_is_array(entries) || json_object_size(root) != 3)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: after its format and version, the file must have only the list "
                        "\"tunings\"; correct it, or delete it to tune afresh",
                        source_name);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        lca_tuning tuning;
        const char *member = read_entry(json_array_get(entries, i), &tuning);
        if (member)
            return LCA_FAIL(LCA_ERR_INPUT,
                            "%s: tuning %zu has a missing or malformed \"%s\"; delete that entry",
                            source_name, i + 1, member);
    }
    return LCA_OK;
}

static lca_status read_document(const char *text, const char *source_name, json_t **entries)
{
    json_error_t error;
    bool lacks_memory = false;
    json_t *root = lca_json_parse(text, &error, &lacks_memory);
    lca_status status = LCA_OK;
    if (lacks_memory)
        status = LCA_FAIL_MEMORY();
    else if (!root)
        status = LCA_FAIL(LCA_ERR_INPUT, "%s:%d: %s; correct the file, or delete it to tune afresh",
                          source_name, error.line, error.text);
    else
        status = check_document(root, source_name);
    if (status == LCA_OK)
        *entries = json_incref(json_object_get(root, "tunings"));
    json_decref(root);
    return status;
}

lca_status lca_tunings_read(const void *bytes, size_t length, const char *source_name,
                            json_t **entries)
{
    *entries = NULL;
    lca_text decoded = {0};
    lca_status status = lca_text_decode(bytes, length, source_name, &decoded);
    const char *text = lca_text_string(&decoded);
    if (status == LCA_OK && text[strspn(text, " \t\n")])
        status = read_document(text, source_name, entries);
    else if (status == LCA_OK && !(*entries = json_array()))
        status = LCA_FAIL_MEMORY();
    lca_text_free(&decoded);
    return status;
}

static int append_json(const char *bytes, size_t length, void *text)
{
    lca_text_append(text, bytes, length);
    return 0;
}

lca_status lca_tunings_write(const json_t *entries, lca_text *text)
{
    lca_text_add(text, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"tunings\": [",
                 format_name, FORMAT_VERSION);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        lca_text_add(text, "%s\n    ", i ? "," : "");
        text->failed |= json_dump_callback(json_array_get(entries, i), append_json, text, 0) != 0;
    }
    lca_text_add(text, "\n  ]\n}\n");
    if (text->length > LCA_LARGEST_TUNINGS)
        return LCA_FAIL(LCA_ERR_INPUT, "the tunings would pass %d MiB; start another file",
                        LCA_LARGEST_TUNINGS >> 20);
    return lca_text_status(text);
}

json_t *lca_tunings_key(const lca_tuning_key *key, uint64_t code_digest)
{
    /* The digest covers the whole name, so the name is here only for people. */
    char kernel[LONGEST_NAME];
    char gpu[sizeof key->device->name];
    snprintf(kernel, sizeof kernel, "%s", key->origin->name ? key->origin->name : "");
    snprintf(gpu, sizeof gpu, "%.*s", (int)sizeof gpu - 1, key->device->name);
    lca_make_printable(kernel);
    lca_make_printable(gpu);
    char cc[24];
    char code[40];
    snprintf(cc, sizeof cc, "%u.%u", (unsigned)key->device->cc / 10,
             (unsigned)key->device->cc % 10);
    snprintf(code, sizeof code, "%016" PRIx64 "-%016" PRIx64, code_digest, key->kernel_digest);
    return json_pack("{ss ss sI ss ss ss}", "gpu", gpu, "cc", cc, "sm_count",
                     (json_int_t)key->device->sm_count, "kernel", kernel, "code", code, "problem",
                     key->problem);
}

static bool has_key(const json_t *entry, const json_t *key)
{
    for (size_t i = LCA_COUNT(key_texts); i--;)
        if (!json_equal(json_object_get(entry, key_texts[i]), json_object_get(key, key_texts[i])))
            return false;
    return json_equal(json_object_get(entry, "sm_count"), json_object_get(key, "sm_count"));
}

bool lca_tunings_get(const json_t *entries, const json_t *key, lca_tuning *tuning)
{
    for (size_t i = json_array_size(entries); i--;)
        if (has_key(json_array_get(entries, i), key))
            return !read_entry(json_array_get(entries, i), tuning);
    return false;
}

static json_int_t as_json_number(uint64_t number)
{
    return number < INT64_MAX ? (json_int_t)number : INT64_MAX;
}

lca_status lca_tunings_put(json_t *entries, json_t *key, const lca_tuning *tuning)
{
    json_t *entry = json_object();
    json_t *result =
        json_pack("{s[III] s[III] sI sI}", "size", as_json_number(tuning->size[0]),
                  as_json_number(tuning->size[1]), as_json_number(tuning->size[2]), "block",
                  (json_int_t)tuning->block[0], (json_int_t)tuning->block[1],
                  (json_int_t)tuning->block[2], "stride_blocks", (json_int_t)tuning->stride_blocks,
                  "nanoseconds", as_json_number(tuning->nanoseconds));
    bool added = json_object_update(entry, key) == 0 && json_object_update(entry, result) == 0 &&
                 json_array_append(entries, entry) == 0;
    json_decref(result);
    json_decref(entry);
    if (!added)
        return LCA_FAIL_MEMORY();
    for (size_t i = json_array_size(entries) - 1; i--;)
        if (has_key(json_array_get(entries, i), key))
            json_array_remove(entries, i);
    if (json_array_size(entries) > LCA_MOST_TUNINGS)
        json_array_remove(entries, 0);
    return LCA_OK;
}
