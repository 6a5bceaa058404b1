#include "cli/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "binary/list.h"
#include "cli/live.h"
#include "formats/device/list.h"
#include "formats/launches/select.h"
#include "formats/options/number.h"
#include "formats/triton.h"
#include "gpu/catalogue.h"

/* One link in the chain of what sources_free() releases. Each uses one of its members. */
typedef struct owned {
    struct owned *next;
    lca_kernels *selection;
    char *message;
    lca_device architecture;
    const lca_device *ran_on; /* What the architecture was made from, or NULL. */
} owned;

/* ---- Devices ---- */

static lca_status add_device(const lca_options *options, const lca_device *source,
                             device_list *devices)
{
    if (LCA_GROW(devices->items, devices->count, devices->capacity) != LCA_OK)
        return LCA_ERR_MEMORY;
    return lca_options_device(options, source, &devices->items[devices->count++]);
}

static lca_status add_by_name(const lca_options *options, const char *name, device_list *devices)
{
    lca_device device = LCA_DEVICE_INIT;
    lca_status status = lca_device_find(name, &device);
    const lca_known_gpu *other = lca_gpu_namesake(name);
    if (other && !lca_options_has(options, LCA_OPTION_SMS))
        complain("warning: %s is taken to have %u SMs, but may have %u; then pass --gpu %s",
                 device.name, device.sm_count, other->sm_count, other->aliases[0]);
    return status == LCA_OK ? add_device(options, &device, devices) : status;
}

/* The GPU that --index picks; without it, at most the first `most`. */
static lca_status add_found(const command_arguments *arguments, const lca_devices *found,
                            const char *where, size_t most, device_list *devices)
{
    size_t count = lca_devices_count(found);
    uint64_t first = 0;
    lca_status status = LCA_OK;
    if (arguments->index) {
        most = 1;
        status =
            lca_number_read("index", arguments->index, (lca_range){.most = UINT32_MAX}, &first);
    }
    if (status == LCA_OK && first >= count)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s has %zu GPU%s, so the last --index is %zu", where,
                        count, count == 1 ? "" : "s", count - 1);
    for (size_t i = 0; status == LCA_OK && lca_devices_note(found, i); i++)
        complain("warning: %s", lca_devices_note(found, i)->message);
    for (size_t i = first; status == LCA_OK && i < count && i - first < most; i++)
        if (arguments->index || !lca_devices_is_redundant(found, i))
            status = add_device(&arguments->options, lca_devices_get(found, i), devices);
    return status;
}

static lca_status add_from_dump(const command_arguments *arguments, const char *path,
                                device_list *devices)
{
    lca_file file;
    lca_devices *found = NULL;
    lca_status status = lca_file_read(path, LCA_DEVICES_MAX_BYTES, &file);
    lca_device device = LCA_DEVICE_INIT;
    if (status == LCA_ERR_NOT_FOUND)
        return lca_device_find(path, &device) == LCA_OK
                   ? LCA_FAIL(status, "%s: no such file; did you mean --gpu %s?", path, path)
                   : LCA_FAIL(status, "%s: no such file; check the path", path);
    if (status == LCA_OK)
        status = lca_devices_parse(file.bytes, file.length, file.name, &found);
    if (status == LCA_OK)
        status = add_found(arguments, found, file.name, SIZE_MAX, devices);
    lca_devices_free(found);
    lca_file_close(&file);
    return status;
}

lca_status load_named_devices(const command_arguments *arguments, device_list *devices)
{
    *devices = (device_list){0};
    lca_status status = LCA_OK;
    for (size_t i = 0; status == LCA_OK && i < arguments->named_device_count; i++) {
        const named_device *named = &arguments->named_devices[i];
        status = named->is_path ? add_from_dump(arguments, named->text, devices)
                                : add_by_name(&arguments->options, named->text, devices);
    }
    if (!arguments->named_device_count && !arguments->index &&
        lca_options_invent(&arguments->options))
        status = add_device(&arguments->options, NULL, devices);
    return status;
}

lca_status load_named_device(const command_arguments *arguments, lca_device *device, bool *named)
{
    device_list devices;
    lca_status status = load_named_devices(arguments, &devices);
    *named = status == LCA_OK && devices.count;
    if (*named)
        *device = devices.items[0];
    free(devices.items);
    return status;
}

static owned *own(sources *loaded)
{
    owned *link = calloc(1, sizeof *link);
    if (link) {
        link->next = loaded->owned;
        loaded->owned = link;
    }
    return link;
}

static lca_status keep_error(sources *loaded, const char **message)
{
    owned *link = own(loaded);
    if (!link || !(link->message = strdup(lca_error())))
        return LCA_FAIL_MEMORY();
    *message = link->message;
    return LCA_OK;
}

/* The live GPU, or well-known ones if there is none. Warps and sectors are the same on all, so one
 * stands in for a question about those alone. */
static lca_status add_unnamed_devices(const command_arguments *arguments, sources *loaded)
{
    if (!arguments->index && !arguments->from_path &&
        lca_options_ask_only_of_warps(&arguments->options))
        return add_by_name(&arguments->options, "sm_90", &loaded->devices);
    lca_devices *found = NULL;
    lca_status status = live_devices(&found);
    if (status == LCA_OK)
        status = add_found(arguments, found, "this machine", 1, &loaded->devices);
    lca_devices_free(found);
    if (status != LCA_ERR_CUDA)
        return status;
    if (arguments->index || lca_options_has(&arguments->options, LCA_OPTION_SMS))
        return LCA_FAIL(status, "--%s needs a GPU to apply to: %s",
                        arguments->index ? "index" : "sms", lca_error());
    status = keep_error(loaded, &loaded->no_gpu);
    for (size_t i = 0; status == LCA_OK && lca_well_known_gpu(i); i++)
        status = add_by_name(&arguments->options, lca_well_known_gpu(i), &loaded->devices);
    return status;
}

/* The GPU that a kernel was profiled on, or else its bare architecture. */
static lca_status find_own_device(const lca_options *options, const lca_listed *item,
                                  sources *loaded, const lca_device **device)
{
    for (const owned *link = loaded->owned; link; link = link->next)
        if (link->architecture.cc == item->target.cc && link->ran_on == item->ran_on) {
            *device = &link->architecture;
            return LCA_OK;
        }
    owned *link = own(loaded);
    if (!link)
        return LCA_FAIL_MEMORY();
    lca_device bare = LCA_DEVICE_INIT;
    bare.cc = item->target.cc;
    snprintf(bare.name, sizeof bare.name, "sm_%u", bare.cc);
    link->ran_on = item->ran_on;
    *device = &link->architecture;
    lca_status status = lca_device_complete(&bare);
    return status == LCA_OK ? lca_options_device(options, item->ran_on ? item->ran_on : &bare,
                                                 &link->architecture)
                            : status;
}

/* ---- Kernels ---- */

lca_status load_kernels(const char *path, lca_file *file, lca_kernels **kernels)
{
    if (lca_is_folder(path))
        return lca_triton_cache_read(path, kernels);
    lca_status status = lca_file_read(path, LCA_LARGEST_BINARY, file);
    return status == LCA_OK ? lca_kernels_parse(file->bytes, file->length, file->name, kernels)
                            : status;
}

/* ---- Launch files ---- */

lca_status load_launches(const command_arguments *arguments, lca_launches *launches)
{
    if (!arguments->launches_path)
        return LCA_OK;
    static const lca_option_id stated[] = {LCA_OPTION_BLOCK, LCA_OPTION_GRID};
    for (size_t i = 0; i < LCA_COUNT(stated); i++)
        if (lca_options_has(&arguments->options, stated[i]))
            return LCA_FAIL(LCA_ERR_ARGUMENT, "--launches and --%s both give the launch; keep one",
                            lca_option_at(stated[i])->name);
    return lca_launches_read(arguments->launches_path, launches);
}

lca_status check_launches_found(const lca_launches *launches, const lca_kernels *kernels)
{
    size_t elsewhere = 0;
    lca_status status = lca_launches_check_found(launches, kernels, &elsewhere);
    if (status == LCA_OK && elsewhere)
        complain("warning: %s: %zu of its %zu launches are of kernels in libraries, and are not "
                 "judged",
                 launches->source_name, elsewhere, launches->count);
    return status;
}

static lca_status select_kernels(const command_arguments *arguments, const lca_device *device,
                                 sources *loaded, lca_kernels **selection)
{
    if (!arguments->launches_path)
        return lca_kernels_select(loaded->parsed, arguments->kernel_name, device, selection);
    owned *all = own(loaded);
    lca_status status =
        all ? lca_launches_select(&loaded->launches, loaded->parsed, device, &all->selection)
            : LCA_FAIL_MEMORY();
    if (status == LCA_OK)
        status = check_launches_found(&loaded->launches, loaded->parsed);
    if (status != LCA_OK)
        return status;
    all->selection->source_name = loaded->launches.source_name;
    return lca_kernels_select(all->selection, arguments->kernel_name, NULL, selection);
}

/* ---- Jobs ---- */

static lca_status add_job(sources *loaded, lca_job each)
{
    if (LCA_GROW(loaded->jobs, loaded->count, loaded->capacity) != LCA_OK)
        return LCA_ERR_MEMORY;
    loaded->jobs[loaded->count++] = each;
    return LCA_OK;
}

static lca_status add_for_each_device(const command_arguments *arguments, sources *loaded,
                                      const lca_kernels *kernels, size_t index)
{
    lca_status status = loaded->devices.count ? LCA_OK : add_unnamed_devices(arguments, loaded);
    for (size_t i = 0; status == LCA_OK && i < loaded->devices.count; i++)
        status = add_job(loaded, (lca_job){&loaded->devices.items[i], kernels, index, NULL});
    return status;
}

/* The kernels that `device` would run, or with no device each on its own architecture. */
static lca_status pair_selection(const command_arguments *arguments, const lca_device *device,
                                 sources *loaded)
{
    owned *link = own(loaded);
    if (!link)
        return LCA_FAIL_MEMORY();
    lca_status status = select_kernels(arguments, device, loaded, &link->selection);
    if (status == LCA_ERR_LAUNCH && device) {
        lca_job refused = {.device = device};
        status = keep_error(loaded, &refused.refusal);
        return status == LCA_OK ? add_job(loaded, refused) : status;
    }
    const lca_kernels *kernels = link->selection;
    for (size_t i = 0; status == LCA_OK && lca_kernels_warning(kernels, i); i++)
        complain("warning: %s", lca_kernels_warning(kernels, i)->message);
    for (size_t i = 0; status == LCA_OK && i < lca_kernels_count(kernels); i++) {
        lca_job each = {device, kernels, i, NULL};
        if (!device && kernels->items[i].target.cc)
            status = find_own_device(&arguments->options, &kernels->items[i], loaded, &each.device);
        if (status == LCA_OK)
            status = each.device ? add_job(loaded, each)
                                 : add_for_each_device(arguments, loaded, kernels, i);
    }
    return status;
}

lca_status sources_load(const command_arguments *arguments, sources *loaded)
{
    lca_status status = load_named_devices(arguments, &loaded->devices);
    if (status == LCA_OK && arguments->index && !loaded->devices.count)
        status = add_unnamed_devices(arguments, loaded);
    if (status != LCA_OK)
        return status;
    if (!arguments->from_path)
        return add_for_each_device(arguments, loaded, NULL, 0);

    status = load_launches(arguments, &loaded->launches);
    if (status == LCA_OK)
        status = load_kernels(arguments->from_path, &loaded->file, &loaded->parsed);
    if (status == LCA_OK && !loaded->devices.count)
        return pair_selection(arguments, NULL, loaded);
    for (size_t i = 0; status == LCA_OK && i < loaded->devices.count; i++)
        status = pair_selection(arguments, &loaded->devices.items[i], loaded);
    return status;
}

void sources_free(sources *loaded)
{
    for (owned *link = loaded->owned, *next; link; link = next) {
        next = link->next;
        lca_kernels_free(link->selection);
        free(link->message);
        free(link);
    }
    lca_kernels_free(loaded->parsed);
    lca_launches_free(&loaded->launches);
    lca_file_close(&loaded->file);
    free(loaded->devices.items);
    free(loaded->jobs);
    *loaded = (sources){0};
}
