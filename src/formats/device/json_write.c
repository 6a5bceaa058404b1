#include "formats/device/json_write.h"

#include <stdio.h>
#include <string.h>

static void write_fact(const lca_gpu *gpu, lca_fact_id id, lca_text *out)
{
    const char *key = lca_facts[id].key;
    const uint64_t *numbers = gpu->values[id].numbers;
    if (!lca_gpu_has(gpu, id)) {
        lca_json_integer_or_null(out, key, id == LCA_FACT_SMEM_RESERVED && gpu->device.cc, 0);
    } else if (lca_fact_is_text(id)) {
        lca_json_string(out, key, lca_gpu_text(gpu, id));
    } else if (lca_facts[id].kind == LCA_KIND_CC) {
        char cc[24];
        snprintf(cc, sizeof cc, "%u.%u", (unsigned)(*numbers / 10), (unsigned)(*numbers % 10));
        lca_json_string(out, key, cc);
    } else if (lca_facts[id].kind == LCA_KIND_FLAG) {
        lca_json_bool(out, key, *numbers);
    } else if (lca_facts[id].kind == LCA_KIND_SIDES) {
        lca_json_open(out, key, '[');
        for (size_t axis = 0; axis < 3; axis++)
            lca_json_integer(out, NULL, numbers[axis]);
        lca_json_close(out, ']');
    } else {
        lca_json_integer(out, key, *numbers);
    }
}

static bool is_limit(lca_fact_id id)
{
    return lca_facts[id].field || id == LCA_FACT_NAME;
}

static void write_limits(const lca_gpu *gpu, lca_text *out)
{
    lca_json_integer(out, "version", LCA_DEVICE_FILE_VERSION);
    for (lca_fact_id id = 0; id < LCA_SHOWN_FACTS; id++)
        if (is_limit(id) && (id < LCA_FACT_SM_CLOCK || lca_gpu_has(gpu, id)))
            write_fact(gpu, id, out);
}

void lca_write_device_members(const lca_device *device, lca_text *out)
{
    lca_gpu gpu = {.device = {.cc = device->cc}};
    lca_gpu_set_text(&gpu, LCA_FACT_NAME, device->name, strnlen(device->name, sizeof device->name));
    lca_gpu_take_fields(&gpu, device, LCA_ORIGIN_STATED);
    write_limits(&gpu, out);
}

void lca_write_device_file(const lca_gpu *gpu, lca_text *out)
{
    lca_json_open(out, NULL, '{');
    write_limits(gpu, out);
    for (lca_fact_id id = 0; id < LCA_SHOWN_FACTS; id++)
        if (!is_limit(id) && lca_gpu_has(gpu, id))
            write_fact(gpu, id, out);
    lca_json_open(out, "from_architecture", '[');
    for (lca_fact_id id = 0; id < LCA_SHOWN_FACTS; id++)
        if (gpu->origins[id] == LCA_ORIGIN_ARCHITECTURE)
            lca_json_string(out, NULL, lca_facts[id].key);
    lca_text_add(out, "]}\n");
}
