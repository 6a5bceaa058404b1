#include "cli/live.h"

#include <stdio.h>
#include <string.h>

#include "base/os.h"
#include "formats/device/list.h"
#include "formats/device/values.h"
#include "runtime/gpu.h"

/* The part of the driver API that needs no context, so that a busy GPU can still be asked. */
typedef struct driver {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*count)(int *count);
    int (*get)(int *gpu, int ordinal);
    int (*name)(char *name, int size, int gpu);
    int (*total_memory)(size_t *bytes, int gpu);
    lca_attribute_getter *attribute;
} driver;

/* The numbers below are CUdevice_attribute's. */
enum { COMPUTE_MODE = 20 };

static const struct {
    lca_fact_id fact;
    int attribute;
} numbers[] = {
    {LCA_FACT_CONSTANT_MEMORY, 9},
    {LCA_FACT_WARP_SIZE, 10},
    {LCA_FACT_PITCH, 11},
    {LCA_FACT_CLOCK, 13},
    {LCA_FACT_TEXTURE_ALIGNMENT, 14},
    {LCA_FACT_COPY_OVERLAP, 15},
    {LCA_FACT_TIMEOUT, 17},
    {LCA_FACT_INTEGRATED, 18},
    {LCA_FACT_MAPS_HOST, 19},
    {LCA_FACT_SURFACE_ALIGNMENT, 30},
    {LCA_FACT_CONCURRENT_KERNELS, 31},
    {LCA_FACT_ECC, 32},
    {LCA_FACT_MEMORY_CLOCK, 36},
    {LCA_FACT_BUS_WIDTH, 37},
    {LCA_FACT_COPY_ENGINES, 40},
    {LCA_FACT_UNIFIED_ADDRESSING, 41},
    {LCA_FACT_MANAGED_MEMORY, 83},
    {LCA_FACT_COOPERATIVE, 95},
    {LCA_FACT_MULTI_DEVICE, 96},
};

/* Each '#' stands for the next attribute. */
static const struct {
    const char *pattern;
    lca_fact_id fact;
    int attributes[6];
} texts[] = {
    {"1D=(#), 2D=(#, #), 3D=(#, #, #)", LCA_FACT_TEXTURE, {21, 22, 23, 24, 25, 26}},
    {"1D=(#), # layers", LCA_FACT_LAYERED_1D, {42, 43}},
    {"2D=(#, #), # layers", LCA_FACT_LAYERED_2D, {27, 28, 29}},
    {"# / # / #", LCA_FACT_PCI, {50, 33, 34}},
};

lca_status driver_load(const driver_symbol *symbols, size_t count)
{
    void *library = lca_library_open("libcuda.so.1");
    if (!library)
        return LCA_FAIL(LCA_ERR_CUDA, "no NVIDIA driver is installed (libcuda.so.1 does not load)");
    for (size_t i = 0; i < count; i++) {
        void *address = lca_library_symbol(library, symbols[i].name);
        if (!address)
            return LCA_FAIL(LCA_ERR_CUDA, "the NVIDIA driver lacks %s, so it is too old or damaged",
                            symbols[i].name);
        memcpy(symbols[i].pointer, &address, sizeof address);
    }
    return LCA_OK;
}

const char *driver_error_text(int error)
{
    int (*describe)(int error, const char **text) = NULL;
    const char *text = NULL;
    if (driver_load(&(driver_symbol){"cuGetErrorString", &describe}, 1) == LCA_OK)
        describe(error, &text);
    return text ? text : "it does not start";
}

static lca_status load(driver *cuda)
{
    const driver_symbol symbols[] = {{"cuInit", &cuda->init},
                                     {"cuDriverGetVersion", &cuda->version},
                                     {"cuDeviceGetCount", &cuda->count},
                                     {"cuDeviceGet", &cuda->get},
                                     {"cuDeviceGetName", &cuda->name},
                                     {"cuDeviceTotalMem_v2", &cuda->total_memory},
                                     {"cuDeviceGetAttribute", &cuda->attribute}};
    return driver_load(symbols, LCA_COUNT(symbols));
}

static lca_status check(int error)
{
    if (!error)
        return LCA_OK;
    const char *text = driver_error_text(error);
    return LCA_FAIL(LCA_ERR_CUDA, "the NVIDIA driver gives no GPU: %s (error %d)", text, error);
}

static void read_texts(const driver *cuda, int handle, lca_gpu *gpu)
{
    for (size_t i = 0; i < LCA_COUNT(texts); i++) {
        char text[128];
        size_t length = 0;
        const int *attribute = texts[i].attributes;
        int error = 0;
        for (const char *at = texts[i].pattern; *at && !error; at++) {
            int value = 0;
            if (*at != '#')
                text[length++] = *at;
            else if (!(error = cuda->attribute(&value, *attribute++, handle)))
                length += (size_t)snprintf(text + length, sizeof text - length, "%d", value);
        }
        lca_gpu_set_text(gpu, texts[i].fact, text, error ? 0 : length);
    }
}

/* What is only shown. An attribute that the driver does not know is left out. */
static void read_details(const driver *cuda, int handle, lca_gpu *gpu)
{
    int value = 0;
    for (size_t i = 0; i < LCA_COUNT(numbers); i++) {
        const lca_fact *fact = &lca_facts[numbers[i].fact];
        if (cuda->attribute(&value, numbers[i].attribute, handle) != 0)
            continue;
        value = fact->kind == LCA_KIND_FLAG ? value != 0 : value;
        if (value >= 0 && (uint64_t)value >= fact->least && (uint64_t)value <= fact->most)
            lca_gpu_set(gpu, numbers[i].fact, 0, (uint64_t)value);
    }
    read_texts(cuda, handle, gpu);
    const char *mode = cuda->attribute(&value, COMPUTE_MODE, handle) == 0
                           ? lca_compute_mode_name((uint64_t)value)
                           : NULL;
    if (mode)
        lca_gpu_set_text(gpu, LCA_FACT_COMPUTE_MODE, mode, strlen(mode));
    if (cuda->version(&value) == 0) {
        lca_fact_value version;
        lca_value_of_version((uint64_t)value, &version);
        lca_gpu_set_text(gpu, LCA_FACT_DRIVER, version.text, strlen(version.text));
    }
    size_t bytes = 0;
    if (cuda->total_memory(&bytes, handle) == 0)
        lca_gpu_set(gpu, LCA_FACT_GLOBAL_MEMORY, 0, bytes);
}

static lca_status add_gpu(const driver *cuda, int ordinal, lca_devices *devices)
{
    int handle = 0;
    lca_device limits;
    char name[sizeof limits.name] = "";
    int error = cuda->get(&handle, ordinal);
    error = error ? error : lca_gpu_read(cuda->attribute, handle, &limits);
    error = error ? error : cuda->name(name, sizeof name - 1, handle);
    if (error)
        return check(error);
    lca_gpu gpu = {0};
    lca_gpu_set_text(&gpu, LCA_FACT_NAME, name, strlen(name));
    lca_gpu_take_fields(&gpu, &limits, LCA_ORIGIN_STATED);
    read_details(cuda, handle, &gpu);
    return lca_devices_add(devices, &gpu, "this machine");
}

lca_status live_devices(lca_devices **devices)
{
    *devices = NULL;
    driver cuda;
    int count = 0;
    lca_status status = load(&cuda);
    if (status == LCA_OK)
        status = check(cuda.init(0));
    if (status == LCA_OK)
        status = check(cuda.count(&count));
    if (status == LCA_OK && count < 1)
        status = LCA_FAIL(LCA_ERR_CUDA, "the NVIDIA driver finds no GPU");
    if (status == LCA_OK)
        status = lca_devices_new(devices);
    for (int ordinal = 0; status == LCA_OK && ordinal < count; ordinal++)
        status = add_gpu(&cuda, ordinal, *devices);
    return lca_devices_settle(devices, status);
}
