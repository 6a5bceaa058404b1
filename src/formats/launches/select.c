#include "formats/launches/select.h"

#include <stdlib.h>
#include <string.h>

#include "binary/select.h"

/* What an item points to. */
typedef struct recorded {
    lca_problem launch;
    lca_device gpu;
} recorded;

static lca_status append(const lca_launch_entry *entry, const lca_listed *item,
                         const lca_device *ran_on, lca_kernels *selected)
{
    recorded *kept = lca_kernels_allocate(selected, sizeof *kept);
    if (!kept)
        return LCA_FAIL_MEMORY();
    lca_problem *launch = &kept->launch;
    *launch = (lca_problem)LCA_PROBLEM_INIT;
    memcpy(launch->block, entry->yours.block, sizeof launch->block);
    memcpy(launch->grid, entry->yours.grid, sizeof launch->grid);
    launch->dynamic_smem = entry->dynamic_smem;
    launch->mapping = entry->mapping;
    for (; launch->dims < 3 && entry->size[launch->dims]; launch->dims++)
        launch->size[launch->dims] = entry->size[launch->dims];
    lca_listed launched = *item;
    launched.launch = launch;
    if (ran_on)
        launched.ran_on = memcpy(&kept->gpu, ran_on, sizeof *ran_on);
    return lca_kernels_append(selected, &launched);
}

/* An empty selection, which borrows the code as any other does. */
static lca_status begin(const lca_kernels *kernels, lca_kernels **selected)
{
    lca_status status = lca_kernels_select(kernels, NULL, NULL, selected);
    if (status == LCA_OK)
        (*selected)->count = 0;
    return status;
}

/* `device` is as far as it is known, and NULL takes the newest. */
static const lca_listed *best_build(const lca_kernels *builds, const lca_device *device)
{
    const lca_listed *best = NULL;
    uint64_t best_rank = 0;
    for (const lca_listed *item = builds->items; item < builds->items + builds->count; item++) {
        uint64_t fit = device ? lca_target_fit(item->target, device->cc) : 0;
        uint64_t rank = fit << 32 | (uint64_t)!item->target.is_ptx << 16 | item->target.cc;
        if (!best || rank > best_rank)
            best = item, best_rank = rank;
    }
    return best;
}

static lca_status select_one(lca_launch_entry *entry, const lca_kernels *kernels,
                             const lca_device *device, lca_kernels *selected)
{
    lca_kernels *builds = NULL;
    lca_status status = lca_kernels_select(kernels, entry->kernel, device, &builds);
    entry->is_found |= status != LCA_ERR_NOT_FOUND;
    if (status != LCA_OK)
        return status == LCA_ERR_NOT_FOUND ? LCA_OK : status;
    lca_device gpu = LCA_DEVICE_INIT;
    bool has_gpu = !device && entry->gpu && lca_device_find(entry->gpu, &gpu) == LCA_OK;
    if (entry->sm_count)
        gpu.sm_count = entry->sm_count;
    const lca_listed *item = best_build(builds, has_gpu ? &gpu : device);
    has_gpu = has_gpu && lca_target_fit(item->target, gpu.cc);
    status = append(entry, item, has_gpu ? &gpu : NULL, selected);
    lca_kernels_adopt(selected, builds);
    lca_kernels_free(builds);
    return status;
}

lca_status lca_launches_select(lca_launches *launches, const lca_kernels *kernels,
                               const lca_device *device, lca_kernels **selected)
{
    lca_status status = begin(kernels, selected);
    for (size_t i = 0; i < launches->count && status == LCA_OK; i++)
        status = select_one(&launches->items[i], kernels, device, *selected);
    return status;
}

static lca_status select_every(lca_launch_entry *entry, const lca_kernels *kernels, bool *named,
                               bool *launched, lca_kernels *selected)
{
    memset(named, 0, kernels->count * sizeof *named);
    lca_status status = lca_kernels_mark_named(kernels, entry->kernel, named);
    if (status == LCA_ERR_NOT_FOUND)
        return LCA_OK;
    entry->is_found = true;
    for (size_t i = 0; i < kernels->count && status == LCA_OK; i++) {
        launched[i] |= named[i];
        if (named[i])
            status = append(entry, &kernels->items[i], NULL, selected);
    }
    return status;
}

lca_status lca_launches_select_all(lca_launches *launches, const lca_kernels *kernels,
                                   lca_kernels **selected)
{
    *selected = NULL;
    bool *named = calloc(2 * kernels->count + 1, sizeof *named);
    if (!named)
        return LCA_FAIL_MEMORY();
    bool *launched = named + kernels->count;
    lca_status status = begin(kernels, selected);
    for (size_t i = 0; i < launches->count && status == LCA_OK; i++)
        status = select_every(&launches->items[i], kernels, named, launched, *selected);
    for (size_t i = 0; i < kernels->count && status == LCA_OK; i++)
        if (!launched[i])
            status = lca_kernels_append(*selected, &kernels->items[i]);
    free(named);
    return status;
}

lca_status lca_launches_check_found(const lca_launches *launches, const lca_kernels *kernels,
                                    size_t *elsewhere)
{
    *elsewhere = 0;
    for (size_t i = 0; i < launches->count; i++) {
        const lca_launch_entry *entry = &launches->items[i];
        *elsewhere += !entry->is_found;
        if (entry->is_found || entry->library)
            continue;
        lca_kernels *none = NULL;
        lca_status status = lca_kernels_select(kernels, entry->kernel, NULL, &none);
        lca_kernels_free(none);
        return LCA_FAIL(status == LCA_ERR_MEMORY ? status : LCA_ERR_NOT_FOUND, "%s: launch %zu: %s",
                        launches->source_name, i + 1, lca_error());
    }
    if (*elsewhere < launches->count)
        return LCA_OK;
    return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s: it has no launch of a kernel in %s; name another file",
                    launches->source_name, kernels->source_name);
}
