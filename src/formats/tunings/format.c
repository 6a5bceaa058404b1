#include "formats/tunings/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/decode.h"
#include "base/printable.h"
#include "formats/json.h"

enum { FORMAT_VERSION = 1, LONGEST_NAME = 512, DIGEST_DIGITS = 16 };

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

/* ---- Keys ---- */

/* Release 0.1 mixed its analysis of the code into the second digest, and its advice into a
 * callback's bytes. Neither can be had again, so its entries are also found without them,
 * and without the divisors, of which it knew nothing. */
static lca_status write_key(const json_t *entry, bool by_code, lca_text *key)
{
    lca_text_add(key, "%" JSON_INTEGER_FORMAT,
                 json_integer_value(json_object_get(entry, "sm_count")));
    for (size_t i = 0; i < LCA_COUNT(key_texts); i++) {
        const char *text = json_string_value(json_object_get(entry, key_texts[i]));
        const char *cut = NULL;
        if (by_code && strcmp(key_texts[i], "code") == 0 && strspn(text, "0") < DIGEST_DIGITS)
            cut = strchr(text, '-');
        if (by_code && strcmp(key_texts[i], "problem") == 0) {
            cut = strstr(text, " callback=");
            cut = cut ? cut : strstr(text, " divides=");
        }
        int length = (int)(cut ? (size_t)(cut - text) : strlen(text));
        lca_text_add(key, " %d:%.*s", length, length, text);
    }
    return lca_text_status(key);
}

static const json_t *find(const json_t *index, const json_t *wanted, bool by_code)
{
    lca_text key = {0};
    const json_t *found =
        write_key(wanted, by_code, &key) == LCA_OK ? json_object_get(index, key.bytes) : NULL;
    lca_text_free(&key);
    return found;
}

bool lca_tunings_get(const lca_tunings *tunings, const json_t *wanted, lca_tuning *tuning)
{
    const json_t *entry = find(tunings->by_key, wanted, false);
    entry = entry ? entry : find(tunings->by_code, wanted, true);
    return entry && !read_entry(entry, tuning);
}

static lca_status add_to(json_t **index, json_t *entry, bool by_code)
{
    lca_text key = {0};
    *index = *index ? *index : json_object();
    lca_status status = write_key(entry, by_code, &key);
    if (status == LCA_OK) {
        json_object_del(*index, key.bytes); /* So that it comes last. */
        if (json_object_set_nocheck(*index, key.bytes, entry) != 0)
            status = LCA_FAIL_MEMORY();
    }
    lca_text_free(&key);
    return status;
}

lca_status lca_tunings_put(lca_tunings *tunings, json_t *entry)
{
    tunings->listed++;
    lca_status status = add_to(&tunings->by_key, entry, false);
    return status == LCA_OK && !json_object_get(entry, "release")
               ? add_to(&tunings->by_code, entry, true)
               : status;
}

void lca_tunings_free(lca_tunings *tunings)
{
    json_decref(tunings->by_key);
    json_decref(tunings->by_code);
    *tunings = (lca_tunings){0};
}

/* ---- Reading ---- */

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

static lca_status read_document(const char *text, const char *source_name, lca_tunings *tunings)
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
    const json_t *entries = json_object_get(root, "tunings");
    for (size_t i = 0; status == LCA_OK && i < json_array_size(entries); i++)
        status = lca_tunings_put(tunings, json_array_get(entries, i));
    json_decref(root);
    return status;
}

lca_status lca_tunings_read(const void *bytes, size_t length, const char *source_name,
                            lca_tunings *tunings)
{
    lca_text decoded = {0};
    lca_status status = lca_text_decode(bytes, length, source_name, &decoded);
    const char *text = lca_text_string(&decoded);
    if (status == LCA_OK && text[strspn(text, " \t\n")])
        status = read_document(text, source_name, tunings);
    lca_text_free(&decoded);
    return status;
}

size_t lca_tunings_end(const char *bytes, size_t length)
{
    for (const char *closing = "}]}"; *closing; closing++) {
        while (length && bytes[length - 1] && strchr(" \t\r\n", bytes[length - 1]))
            length--;
        if (!length || bytes[--length] != *closing)
            return 0;
    }
    return length + 1;
}

static void write_start(lca_text *text)
{
    lca_text_add(text, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"tunings\": [",
                 format_name, FORMAT_VERSION);
}

lca_status lca_tunings_read_end(const char *bytes, size_t length, lca_tunings *tunings)
{
    size_t comma = length && bytes[0] == ',';
    lca_text whole = {0};
    write_start(&whole);
    lca_text_append(&whole, bytes + comma, length - comma);
    lca_status status = lca_text_status(&whole);
    if (status == LCA_OK)
        status = lca_tunings_read(whole.bytes, whole.length, "the newest tunings", tunings);
    lca_text_free(&whole);
    return status;
}

/* ---- Writing ---- */

static const char list_end[] = "\n  ]\n}\n";

static int append_json(const char *bytes, size_t length, void *text)
{
    lca_text_append(text, bytes, length);
    return 0;
}

static void write_entry(const json_t *entry, bool is_first, lca_text *text)
{
    lca_text_add(text, "%s\n    ", is_first ? "" : ",");
    text->failed |= json_dump_callback(entry, append_json, text, 0) != 0;
}

lca_status lca_tunings_write(lca_tunings *tunings, lca_text *text)
{
    json_t *entries = tunings->by_key;
    while (json_object_size(entries) > LCA_MOST_TUNINGS)
        json_object_del(entries, json_object_iter_key(json_object_iter(entries)));
    write_start(text);
    tunings->listed = 0;
    for (void *at = json_object_iter(entries); at; at = json_object_iter_next(entries, at))
        write_entry(json_object_iter_value(at), !tunings->listed++, text);
    lca_text_add(text, "%s", list_end);
    if (text->length > LCA_LARGEST_TUNINGS)
        return LCA_FAIL(LCA_ERR_INPUT, "the tunings would pass %d MiB; start another file",
                        LCA_LARGEST_TUNINGS >> 20);
    return lca_text_status(text);
}

lca_status lca_tunings_write_end(const json_t *entry, lca_text *text)
{
    write_entry(entry, false, text);
    lca_text_add(text, "%s", list_end);
    return lca_text_status(text);
}

static json_int_t as_json_number(uint64_t number)
{
    return number < INT64_MAX ? (json_int_t)number : INT64_MAX;
}

json_t *lca_tunings_entry(const lca_tuning_key *key, uint64_t code_digest, const lca_tuning *tuning)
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
    return json_pack("{ss ss sI ss ss ss s[III] s[III] sI sI ss}", "gpu", gpu, "cc", cc, "sm_count",
                     (json_int_t)key->device->sm_count, "kernel", kernel, "code", code, "problem",
                     key->problem, "size", as_json_number(tuning->size[0]),
                     as_json_number(tuning->size[1]), as_json_number(tuning->size[2]), "block",
                     (json_int_t)tuning->block[0], (json_int_t)tuning->block[1],
                     (json_int_t)tuning->block[2], "stride_blocks",
                     (json_int_t)tuning->stride_blocks, "nanoseconds",
                     as_json_number(tuning->nanoseconds), "release", LCA_VERSION);
}
