#include "formats/device/json_read.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/decode.h"
#include "formats/device/section.h"
#include "formats/device/values.h"

enum { LONGEST_KEY = 40 };

/* The device that is being read, and where. */
typedef struct reading {
    lca_devices *devices;
    char place[300];
    bool has_version;
    lca_gpu gpu;
} reading;

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\n");
}

bool lca_is_json(const char *text)
{
    const char *first = skip_space(text);
    if (*first != '{' && *first != '[')
        return false;
    char second = *skip_space(first + 1);
    return *first == '{' ? second != '\'' : strchr("{[]\"", second) != NULL;
}

/* How many characters must be added, dropped or changed to turn a key into one of ours. */
static size_t distance(const char *key, const char *ours)
{
    size_t row[LONGEST_KEY + 1];
    size_t length = strnlen(ours, LONGEST_KEY);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; key[i] && i < LONGEST_KEY; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (lca_to_lower(key[i]) != ours[j - 1]);
            size_t moved = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < moved ? changed : moved;
        }
    }
    return row[length];
}

/* A limit that is lost to a slip would silently not bind. Other keys are someone's remarks or,
 * in a file with a version, facts that a later release added. */
static lca_status check_unknown_key(const reading *in, const char *key, const json_t *value)
{
    const char *nearest = "name";
    for (lca_fact_id id = 0; id < LCA_SHOWN_FACTS; id++)
        if (lca_facts[id].field && distance(key, lca_facts[id].key) < distance(key, nearest))
            nearest = lca_facts[id].key;
    bool is_slip = distance(key, nearest) <= (strlen(nearest) > 4 ? 2 : 0);
    if (!is_slip && (in->has_version || !json_is_number(value)))
        return LCA_OK;
    return LCA_FAIL(LCA_ERR_INPUT,
                    "%s: a device file has no key \"%.60s\"; the nearest is \"%s\", and "
                    "'lcadvise devices --json' shows them all",
                    in->place, key, nearest);
}

static bool read_number(const json_t *value, lca_fact_id id, size_t part, lca_gpu *gpu)
{
    double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number > (double)lca_facts[id].most ||
        number != (double)(uint64_t)number)
        return false;
    if (number > 0 || !lca_facts[id].field)
        lca_gpu_set(gpu, id, part, (uint64_t)number);
    return true;
}

static bool read_cc(const json_t *value, lca_gpu *gpu)
{
    lca_digits digits = lca_decimal(json_number_value(value), 2);
    if (!strchr(digits.text, '.') && json_is_real(value))
        memcpy(digits.text + strnlen(digits.text, 8), ".0", 3);
    lca_fact_value cc;
    const char *end = lca_value_read(
        LCA_KIND_CC, json_is_string(value) ? json_string_value(value) : digits.text, NULL, &cc);
    if (!end || (*end && strcmp(end, "a") != 0) || *cc.numbers < lca_facts[LCA_FACT_CC].least ||
        *cc.numbers > lca_facts[LCA_FACT_CC].most)
        return false;
    lca_gpu_set(gpu, LCA_FACT_CC, 0, *cc.numbers);
    return true;
}

static lca_status read_fact(reading *in, lca_fact_id id, const json_t *value)
{
    const lca_fact *fact = &lca_facts[id];
    char wanted[80] = "";
    if (lca_fact_is_text(id)) {
        if (json_is_string(value))
            lca_gpu_set_text(&in->gpu, id, json_string_value(value), json_string_length(value));
        else
            snprintf(wanted, sizeof wanted, "text in quotes");
    } else if (fact->kind == LCA_KIND_CC) {
        if (!read_cc(value, &in->gpu))
            snprintf(wanted, sizeof wanted, "a compute capability such as \"8.6\"");
    } else if (fact->kind == LCA_KIND_FLAG) {
        lca_gpu_set(&in->gpu, id, 0, json_is_true(value));
        if (!json_is_boolean(value))
            snprintf(wanted, sizeof wanted, "true or false");
    } else if (fact->kind == LCA_KIND_SIDES) {
        for (size_t i = 0; i < 3; i++)
            if (json_array_size(value) != 3 ||
                !read_number(json_array_get(value, i), id, i, &in->gpu))
                snprintf(wanted, sizeof wanted, "three whole numbers, as [1024, 1024, 64]");
    } else if (!read_number(value, id, 0, &in->gpu)) {
        snprintf(wanted, sizeof wanted, "a whole number up to %" PRIu64 ", with no quotes",
                 fact->most);
    }
    return *wanted ? LCA_FAIL(LCA_ERR_INPUT, "%s: \"%s\" must be %s", in->place, fact->key, wanted)
                   : LCA_OK;
}

/* A saved value stays as it is, but is still marked as filled unless someone has changed it. */
static void restore_origins(lca_gpu *gpu, const json_t *filled)
{
    lca_device usual = LCA_DEVICE_INIT;
    usual.cc = (uint32_t)lca_gpu_number(gpu, LCA_FACT_CC);
    if (!usual.cc || lca_device_complete(&usual) != LCA_OK)
        return;
    for (size_t i = 0; i < json_array_size(filled); i++) {
        const json_t *key = json_array_get(filled, i);
        lca_fact_id id = lca_fact_find(json_string_value(key), json_string_length(key));
        if (id < LCA_FACTS && lca_facts[id].field && lca_gpu_has(gpu, id) &&
            lca_gpu_number(gpu, id) == lca_device_field(&usual, id, 0))
            gpu->origins[id] = LCA_ORIGIN_ARCHITECTURE;
    }
}

static lca_status read_version(reading *in, const json_t *version)
{
    in->has_version = version != NULL;
    if (!version)
        return LCA_OK;
    if (json_integer_value(version) < 1)
        return LCA_FAIL(LCA_ERR_INPUT, "%s: \"version\" must be a whole number such as %d",
                        in->place, LCA_DEVICE_FILE_VERSION);
    return lca_device_file_check_version((uint64_t)json_integer_value(version), in->place);
}

static lca_status read_device(reading *in, json_t *object)
{
    if (json_is_object(json_object_get(object, "device")))
        object = json_object_get(object, "device");
    if (!json_is_object(object))
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: a device is an object, such as {\"cc\": \"8.6\", \"sm_count\": 46}",
                        in->place);
    lca_gpu *gpu = &in->gpu;
    memset(gpu, 0, sizeof *gpu);
    lca_status status = read_version(in, json_object_get(object, "version"));
    for (void *at = json_object_iter(object); at && status == LCA_OK;
         at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        lca_fact_id id = lca_fact_find(key, strlen(key));
        if (id == LCA_FACTS)
            status = check_unknown_key(in, key, value);
        else if (id < LCA_SHOWN_FACTS && !json_is_null(value))
            status = read_fact(in, id, value);
    }
    if (status != LCA_OK)
        return status;
    if (lca_gpu_has(gpu, LCA_FACT_WARP_SIZE) && lca_gpu_number(gpu, LCA_FACT_WARP_SIZE) != 32)
        return LCA_FAIL(LCA_ERR_INPUT, "%s: \"warp_size\" must be 32, as on every NVIDIA GPU",
                        in->place);
    if (!lca_gpu_has(gpu, LCA_FACT_CC) && !lca_gpu_has_limits(gpu) &&
        !lca_gpu_fill_from_name(gpu, in->devices, in->place))
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: this JSON describes no GPU; give \"cc\", or limits such as "
                        "\"max_threads_per_sm\"",
                        in->place);
    restore_origins(gpu, json_object_get(object, "from_architecture"));
    return lca_devices_add(in->devices, gpu, in->place);
}

static lca_status read_value(reading *in, json_t *value)
{
    if (json_is_array(json_object_get(value, "devices")))
        value = json_object_get(value, "devices");
    if (!json_array_size(value))
        return read_device(in, value);
    lca_status status = LCA_OK;
    for (size_t i = 0; status == LCA_OK && i < json_array_size(value); i++)
        status = read_device(in, json_array_get(value, i));
    return status;
}

lca_status lca_device_file_read(const lca_text *text, const char *source, lca_devices *devices)
{
    reading in = {.devices = devices};
    lca_status status = LCA_OK;
    size_t line = 1;
    const char *counted = text->bytes;
    for (const char *at = skip_space(counted); status == LCA_OK && *at; at = skip_space(at)) {
        for (; counted < at; counted++)
            line += *counted == '\n';
        json_error_t error;
        json_t *value = json_loadb(at, text->length - (size_t)(at - text->bytes),
                                   JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
        /* Jansson leaves the text empty when memory runs out. */
        if (!value && (!error.text[0] || json_error_code(&error) == json_error_out_of_memory))
            return LCA_FAIL_MEMORY();
        if (!value)
            return LCA_FAIL(LCA_ERR_INPUT,
                            "%s:%zu: this is not valid JSON: %s; mend it or save it again", source,
                            line + (size_t)(error.line > 1 ? error.line - 1 : 0), error.text);
        snprintf(in.place, sizeof in.place, "%.256s:%zu", source, line);
        status = read_value(&in, value);
        json_decref(value);
        at += error.position;
    }
    return status;
}
