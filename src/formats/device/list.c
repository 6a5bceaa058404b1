#include "formats/device/list.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/printable.h"
#include "gpu/target.h"
#include "runtime/gpu.h"

lca_status lca_devices_new(lca_devices **devices)
{
    *devices = calloc(1, sizeof **devices);
    return *devices ? LCA_OK : LCA_FAIL_MEMORY();
}

lca_status lca_devices_settle(lca_devices **devices, lca_status status)
{
    if (status != LCA_OK) {
        lca_devices_free(*devices);
        *devices = NULL;
    }
    return status;
}

lca_status lca_devices_check_input(const void *bytes, size_t length, const char **source,
                                   lca_devices **devices)
{
    *source = *source ? *source : "the input";
    if (devices)
        *devices = NULL;
    if (!devices || (!bytes && length))
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "the bytes or the list is NULL; pass the address of each");
    if (length > LCA_DEVICES_MAX_BYTES)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: over %zu MiB is too large for a device dump; cut it down to the "
                        "lines about the GPU",
                        *source, LCA_DEVICES_MAX_BYTES >> 20);
    return LCA_OK;
}

lca_status lca_device_file_check_version(uint64_t version, const char *source)
{
    if (version > LCA_DEVICE_FILE_VERSION)
        return LCA_FAIL(LCA_ERR_VERSION,
                        "%s: this device file has version %" PRIu64 ", and lcadvise %s reads up to "
                        "%d; upgrade lcadvise",
                        source, version, LCA_VERSION, LCA_DEVICE_FILE_VERSION);
    return LCA_OK;
}

/* A dump may be cut before it says so, but these architectures are only ever integrated. */
static bool is_integrated(const lca_gpu *gpu)
{
    enum { GB10_CC = 121 };
    uint32_t cc = (uint32_t)lca_gpu_number(gpu, LCA_FACT_CC);
    return lca_cc_is_tegra(cc) || cc == GB10_CC || lca_gpu_number(gpu, LCA_FACT_INTEGRATED);
}

static void work_out_bandwidth(lca_gpu *gpu)
{
    /* An integrated GPU reports clocks and widths that say nothing of its memory. */
    if (lca_gpu_has(gpu, LCA_FACT_BANDWIDTH) || is_integrated(gpu))
        return;
    uint32_t gb_per_s = lca_gb_per_s((uint32_t)lca_gpu_number(gpu, LCA_FACT_MEMORY_CLOCK),
                                     (uint32_t)lca_gpu_number(gpu, LCA_FACT_BUS_WIDTH));
    if (gb_per_s && gb_per_s <= lca_facts[LCA_FACT_BANDWIDTH].most)
        lca_gpu_set(gpu, LCA_FACT_BANDWIDTH, 0, gb_per_s);
}

static lca_status complete(lca_gpu *gpu)
{
    work_out_bandwidth(gpu);
    gpu->device.struct_size = sizeof gpu->device;
    for (lca_fact_id id = 0; id < LCA_FACTS; id++)
        for (size_t part = 0; lca_facts[id].field && part < lca_fact_parts(id); part++) {
            uint32_t value = (uint32_t)gpu->values[id].numbers[part];
            memcpy((char *)&gpu->device + lca_facts[id].field + part * sizeof value, &value,
                   sizeof value);
        }
    lca_status status = lca_device_complete(&gpu->device);
    lca_gpu_take_fields(gpu, &gpu->device, LCA_ORIGIN_ARCHITECTURE);
    gpu->untimed = gpu->device;
    gpu->untimed.struct_size = offsetof(lca_device, sm_clock_mhz);
    return status;
}

lca_status lca_devices_add(lca_devices *devices, const lca_gpu *gpu, const char *source)
{
    if (devices->count == LCA_MOST_DEVICES)
        return LCA_FAIL(LCA_ERR_INPUT, "%s: it holds over %d GPUs; keep one of each kind", source,
                        LCA_MOST_DEVICES);
    if (LCA_GROW(devices->gpus, devices->count, devices->capacity) != LCA_OK)
        return LCA_ERR_MEMORY;
    devices->gpus[devices->count] = *gpu;
    return complete(&devices->gpus[devices->count++]);
}

bool lca_devices_is_redundant(const lca_devices *devices, size_t index)
{
    const lca_gpu *gpu = &devices->gpus[index];
    for (size_t i = 0; gpu->is_only_listed && i < devices->count; i++) {
        const lca_gpu *other = &devices->gpus[i];
        if (other->is_only_listed
                ? i < index && memcmp(&other->device, &gpu->device, sizeof gpu->device) == 0
                : gpu->origins[LCA_FACT_CC] != LCA_ORIGIN_STATED)
            return true;
    }
    return false;
}

void lca_devices_remark(lca_devices *devices, const char *code, const char *format, ...)
{
    if (devices->note_count == LCA_MOST_DEVICE_NOTES)
        return;
    char *message = devices->messages[devices->note_count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof devices->messages[0], format, arguments);
    va_end(arguments);
    lca_make_printable(message);
    for (size_t i = 0; i < devices->note_count; i++)
        if (strcmp(devices->messages[i], message) == 0)
            return;
    devices->notes[devices->note_count++] = (lca_note){code, message};
}

size_t lca_devices_count(const lca_devices *devices)
{
    return devices ? devices->count : 0;
}

const lca_device *(lca_devices_get)(const lca_devices *devices, size_t index)
{
    return index < lca_devices_count(devices) ? &devices->gpus[index].untimed : NULL;
}

const lca_device *lca_devices_get_v2(const lca_devices *devices, size_t index)
{
    return index < lca_devices_count(devices) ? &devices->gpus[index].device : NULL;
}

lca_origin lca_devices_origin(const lca_devices *devices, size_t index, const char *key)
{
    lca_fact_id id = key ? lca_fact_find(key, strlen(key)) : LCA_FACTS;
    if (index >= lca_devices_count(devices) || id >= LCA_SHOWN_FACTS)
        return LCA_ORIGIN_UNKNOWN;
    return devices->gpus[index].origins[id];
}

const lca_note *lca_devices_note(const lca_devices *devices, size_t note_index)
{
    return devices && note_index < devices->note_count ? &devices->notes[note_index] : NULL;
}

void lca_devices_free(lca_devices *devices)
{
    if (devices)
        free(devices->gpus);
    free(devices);
}
