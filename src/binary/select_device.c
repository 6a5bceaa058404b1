/* Choosing the code that a GPU would run, as the driver does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "binary/images.h"
#include "binary/names.h"
#include "binary/select.h"

enum { MOST_TARGETS_SHOWN = 16 };

/* Alternatives of which a GPU runs one: a fatbin's images, or a log's records of one name. */
typedef struct group {
    uint32_t best_fit;      /* Of the listed code. */
    uint32_t best_nearness; /* Of the same, for when none of it fits. */
    const lca_image *ptx;   /* The PTX that fits best. */
} group;

typedef struct choice {
    const lca_kernels *kernels;
    const lca_device *device;
    uint32_t cc;
    size_t *group_of; /* By item. */
    group *groups;
    const lca_image *superseded_ptx; /* The driver links this itself if the linked cubin misfits. */
} choice;

static void raise_to(uint32_t *best, uint32_t value)
{
    *best = value > *best ? value : *best;
}

static void prefer(const lca_image **best, const lca_image *image, uint32_t cc)
{
    if (lca_target_fit(image->target, cc) > (*best ? lca_target_fit((*best)->target, cc) : 0))
        *best = image;
}

static void group_by_container(choice *chosen)
{
    const lca_images *images = chosen->kernels->images;
    for (size_t i = 0; i < chosen->kernels->count; i++)
        chosen->group_of[i] = chosen->kernels->items[i].image->container;
    for (const lca_image *image = images->items; image < images->items + images->count; image++) {
        group *own = &chosen->groups[image->container];
        if (image->target.is_ptx)
            prefer(image->superseded ? &chosen->superseded_ptx : &own->ptx, image, chosen->cc);
        else /* A cubin is loaded even if it lacks a kernel that the others have. */
            raise_to(&own->best_fit, lca_target_fit(image->target, chosen->cc));
    }
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(const lca_listed *const *)left)->kernel.name,
                  (*(const lca_listed *const *)right)->kernel.name);
}

static lca_status group_by_name(choice *chosen)
{
    const lca_kernels *kernels = chosen->kernels;
    const lca_listed **sorted = calloc(kernels->count + 1, sizeof(const lca_listed *));
    if (!sorted)
        return LCA_FAIL_MEMORY();
    for (size_t i = 0; i < kernels->count; i++)
        sorted[i] = &kernels->items[i];
    qsort(sorted, kernels->count, sizeof(const lca_listed *), by_name);
    for (size_t i = 0, number = 0; i < kernels->count; i++) {
        number += i && by_name(&sorted[i], &sorted[i - 1]) != 0;
        chosen->group_of[sorted[i] - kernels->items] = number;
    }
    free(sorted);
    return LCA_OK;
}

/* The item stands in for code that the file does not hold. `ptx` is NULL for a log. */
static lca_status append_estimate(lca_kernels *selected, lca_listed item, const lca_image *ptx)
{
    char text[256];
    if (ptx) {
        lca_target_name name = lca_target_format(ptx->target);
        snprintf(text, sizeof text,
                 "no cubin fits this GPU, so the driver compiles the %s PTX; the register count "
                 "is an estimate from the %s cubin",
                 name.text, item.kernel.arch);
        item.target = ptx->target;
        item.kernel.arch = lca_kernels_keep(selected, name.text, strlen(name.text));
        item.kernel.flags &= ~(uint32_t)LCA_KERNEL_SPILLS_KNOWN;
        item.kernel.spill_stores = item.kernel.spill_loads = 0;
    } else {
        snprintf(text, sizeof text,
                 "these figures are for %s, whose machine code this GPU does not run, so they are "
                 "an estimate; compile for this GPU to be sure",
                 item.kernel.arch);
    }
    lca_note *caveat = lca_kernels_allocate(selected, sizeof *caveat);
    const char *message = lca_kernels_keep(selected, text, strlen(text));
    if (!caveat || !message || !item.kernel.arch)
        return LCA_FAIL_MEMORY();
    *caveat = (lca_note){"regs_estimated", message};
    item.caveat = caveat;
    return lca_kernels_append(selected, &item);
}

/* *stranded is set for one item of each kernel that has no code for the GPU. */
static lca_status consider(const choice *chosen, size_t index, lca_kernels *selected,
                           bool *stranded)
{
    const lca_listed *item = &chosen->kernels->items[index];
    const group *own = &chosen->groups[chosen->group_of[index]];
    if (own->best_fit)
        return lca_target_fit(item->target, chosen->cc) == own->best_fit
                   ? lca_kernels_append(selected, item)
                   : LCA_OK;
    if (lca_target_nearness(item->target, chosen->cc) != own->best_nearness)
        return LCA_OK;
    if (!chosen->device->cc || !item->target.cc)
        return lca_kernels_append(selected, item);
    const lca_image *ptx = own->ptx ? own->ptx : chosen->superseded_ptx;
    *stranded = item->image && !ptx;
    return *stranded ? LCA_OK : append_estimate(selected, *item, ptx);
}

static void add_targets(lca_text *out, const choice *chosen, size_t container)
{
    const lca_images *images = chosen->kernels->images;
    size_t shown = 0;
    for (size_t i = 0; i < images->count && shown < MOST_TARGETS_SHOWN; i++)
        if (images->items[i].container == container)
            lca_text_add(out, "%s%s", shown++ ? ", " : "",
                         lca_target_format(images->items[i].target).text);
}

static lca_status report_stranded(const choice *chosen, const lca_listed *first, size_t count,
                                  lca_kernels *selected)
{
    unsigned cc = chosen->device->cc;
    lca_text name = {0};
    lca_name_add_readable(&name, first->kernel.name);
    lca_text text = {.failed = name.failed};
    lca_text_add(&text, "%s: ", selected->source_name);
    if (count > 1)
        lca_text_add(&text, "%zu kernels, such as %.200s, have", count, lca_text_string(&name));
    else
        lca_text_add(&text, "%.200s has", lca_text_string(&name));
    lca_text_free(&name);
    lca_text_add(&text, " no code that runs on compute capability %u.%u, only ", cc / 10, cc % 10);
    add_targets(&text, chosen, first->image->container);
    lca_text_add(&text, "; compile with -arch=sm_%u", cc);
    lca_status status = lca_text_status(&text);
    if (status == LCA_OK)
        status = selected->count ? lca_kernels_warn(selected, "no_code_for_gpu", "%s", text.bytes)
                                 : LCA_FAIL(LCA_ERR_LAUNCH, "%s", text.bytes);
    lca_text_free(&text);
    return status;
}

static lca_status keep_fitting(choice *chosen, const bool *wanted, lca_kernels *selected)
{
    const lca_kernels *kernels = chosen->kernels;
    for (size_t i = 0; i < kernels->count; i++) {
        group *own = &chosen->groups[chosen->group_of[i]];
        raise_to(&own->best_fit, lca_target_fit(kernels->items[i].target, chosen->cc));
        raise_to(&own->best_nearness, lca_target_nearness(kernels->items[i].target, chosen->cc));
    }
    const lca_listed *first_stranded = NULL;
    size_t stranded_count = 0;
    for (size_t i = 0; i < kernels->count; i++) {
        bool stranded = false;
        lca_status status = wanted[i] ? consider(chosen, i, selected, &stranded) : LCA_OK;
        if (status != LCA_OK)
            return status;
        if (stranded && !stranded_count++)
            first_stranded = &kernels->items[i];
    }
    if (first_stranded)
        return report_stranded(chosen, first_stranded, stranded_count, selected);
    if (!selected->count)
        return LCA_FAIL(LCA_ERR_LAUNCH,
                        "%s: the kernel is only in code that this GPU does not load; compile it "
                        "for sm_%u",
                        kernels->source_name, (unsigned)chosen->device->cc);
    return LCA_OK;
}

lca_status lca_kernels_select_for(const lca_kernels *kernels, const bool *wanted,
                                  const lca_device *device, lca_kernels *selected)
{
    size_t group_count = kernels->images ? kernels->images->container_count : kernels->count;
    /* An invented GPU has no architecture, and takes the newest machine code. */
    choice chosen = {.kernels = kernels,
                     .device = device,
                     .cc = device->cc ? device->cc : UINT32_MAX,
                     .group_of = calloc(kernels->count + 1, sizeof(size_t)),
                     .groups = calloc(group_count + 1, sizeof(group))};
    lca_status status = chosen.group_of && chosen.groups ? LCA_OK : LCA_FAIL_MEMORY();
    if (status == LCA_OK && kernels->images)
        group_by_container(&chosen);
    else if (status == LCA_OK)
        status = group_by_name(&chosen);
    if (status == LCA_OK)
        status = keep_fitting(&chosen, wanted, selected);
    free(chosen.groups);
    free(chosen.group_of);
    return status;
}
