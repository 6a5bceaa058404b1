#include "gpu/catalogue.h"

#include <stdio.h>

#include "base/sized.h"
#include "gpu/architecture.h"
#include "gpu/gpu_name.h"

#define GPU(name, cc, sms, l2, bandwidth, source, ...)                                             \
    {name, {__VA_ARGS__}, cc, sms, l2, bandwidth},

static const lca_known_gpu gpus[] = {
#include "gpu/gpus.def"
};

enum { SUGGESTIONS = 4 };

const lca_known_gpu *lca_gpu_typical(uint32_t cc)
{
    const lca_known_gpu *same[LCA_COUNT(gpus)] = {&gpus[0]};
    size_t count = 1;
    for (size_t row = 1; row < LCA_COUNT(gpus); row++) {
        const lca_known_gpu *gpu = &gpus[row];
        if (gpu->cc > cc || gpu->cc < same[0]->cc || !gpu->l2_bytes || !gpu->memory_gb_per_s)
            continue;
        if (gpu->cc > same[0]->cc)
            count = 0;
        size_t at = count++;
        for (; at && same[at - 1]->sm_count > gpu->sm_count; at--)
            same[at] = same[at - 1];
        same[at] = gpu;
    }
    return same[count / 2];
}

static lca_status export_gpu(const lca_known_gpu *gpu, lca_device *device)
{
    lca_device ours = LCA_DEVICE_INIT;
    snprintf(ours.name, sizeof ours.name, "%s", gpu->name);
    ours.cc = gpu->cc;
    ours.sm_count = gpu->sm_count;
    ours.l2_bytes = gpu->l2_bytes;
    ours.memory_gb_per_s = gpu->memory_gb_per_s;
    lca_architecture_fill(&ours);
    return LCA_EXPORT(lca_device, device, &ours);
}

lca_status lca_device_at(size_t index, lca_device *device, const char **alias)
{
    if (index >= LCA_COUNT(gpus))
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "the catalogue has %zu rows; there is no row %zu",
                        LCA_COUNT(gpus), index);
    if (alias)
        *alias = gpus[index].aliases[0];
    return export_gpu(&gpus[index], device);
}

static lca_status find_architecture(const char *typed, uint32_t cc, lca_device *device)
{
    const lca_architecture *row = lca_architecture_near(cc);
    if (row->cc != cc)
        return LCA_FAIL(LCA_ERR_NOT_FOUND,
                        "'%.60s' is no known architecture; the nearest is sm_%u, and a device dump "
                        "describes a newer GPU",
                        typed, row->cc);
    char name[48];
    snprintf(name, sizeof name, "sm_%u (%s)", cc, row->family);
    return export_gpu(&(lca_known_gpu){.name = name, .cc = cc}, device);
}

/* Lists the architectures of a family such as "Ampere", and returns how many it has. */
static size_t list_family(const lca_gpu_name *typed, uint32_t *last_cc, char *list, size_t size)
{
    size_t count = 0;
    const lca_architecture *row;
    for (size_t i = 0; typed->whole[0] && (row = lca_architecture_at(i)); i++) {
        lca_gpu_name family = lca_gpu_name_of(row->family);
        if (!lca_gpu_name_same(typed, &family))
            continue;
        size_t used = strlen(list);
        snprintf(list + used, size - used, "%ssm_%u", count++ ? ", " : "", row->cc);
        *last_cc = row->cc;
    }
    return count;
}

static unsigned distance_to(const lca_known_gpu *gpu, const lca_gpu_name *typed)
{
    lca_gpu_name name = lca_gpu_name_of(gpu->name);
    unsigned nearest = lca_gpu_name_distance(typed, &name);
    for (const char *const *alias = gpu->aliases; *alias; alias++) {
        name = lca_gpu_name_of(*alias);
        unsigned distance = lca_gpu_name_distance(typed, &name);
        nearest = distance < nearest ? distance : nearest;
    }
    return nearest;
}

static lca_status suggest(const char *text, const lca_gpu_name *typed)
{
    unsigned distances[LCA_COUNT(gpus)];
    for (size_t row = 0; row < LCA_COUNT(gpus); row++)
        distances[row] = distance_to(&gpus[row], typed);
    char names[SUGGESTIONS * 96] = "";
    size_t found = 0;
    for (unsigned distance = 0; distance <= LCA_GPU_NAME_FAR; distance++)
        for (size_t row = LCA_COUNT(gpus); row-- && found < SUGGESTIONS;)
            if (distances[row] == distance) {
                size_t used = strlen(names);
                snprintf(names + used, sizeof names - used, "%s%s (%s)", found++ ? ", " : "",
                         gpus[row].aliases[0], gpus[row].name);
            }
    return LCA_FAIL(LCA_ERR_NOT_FOUND,
                    "unknown GPU '%.60s'; %s%s%s'lcadvise gpus' lists them, or name an "
                    "architecture such as sm_86",
                    text, found ? "did you mean " : "", names, found ? "? " : "");
}

static const lca_known_gpu *find_alias(const lca_gpu_name *typed)
{
    for (const lca_known_gpu *gpu = gpus; gpu < gpus + LCA_COUNT(gpus); gpu++)
        for (const char *const *alias = gpu->aliases; *alias; alias++)
            if (!strcmp(typed->whole, lca_gpu_name_of(*alias).whole))
                return gpu;
    return NULL;
}

/* The first row that matches, if all that do are the same chip as far as a launch can tell. */
static const lca_known_gpu *find_name(const lca_gpu_name *typed,
                                      bool (*matches)(const lca_gpu_name *, const lca_gpu_name *))
{
    const lca_known_gpu *first = NULL;
    for (const lca_known_gpu *gpu = gpus; gpu < gpus + LCA_COUNT(gpus); gpu++) {
        lca_gpu_name name = lca_gpu_name_of(gpu->name);
        if (!matches(typed, &name))
            continue;
        if (!first)
            first = gpu;
        else if (strcmp(first->name, gpu->name) != 0 &&
                 (first->cc != gpu->cc || first->sm_count != gpu->sm_count))
            return NULL;
    }
    return first;
}

/* "Tesla V100 PCIe 32GB" is the v100-pcie, and "A100 SXM" the a100. */
static const lca_known_gpu *find_ignoring_packaging(const lca_gpu_name *typed)
{
    lca_gpu_name chip = *typed;
    memcpy(chip.whole, typed->chip, sizeof chip.whole);
    const lca_known_gpu *named = find_name(typed, lca_gpu_name_same_chip);
    if (named)
        return named;
    const lca_known_gpu *gpu = find_alias(&chip);
    /* Where the memory size tells two chips apart, another size is not known. */
    return gpu && !strcmp(lca_gpu_name_of(gpu->name).chip, chip.chip) ? NULL : gpu;
}

lca_status lca_device_find(const char *name, lca_device *device)
{
    if (!name)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the GPU's name is NULL; pass one such as \"a100\"");
    lca_gpu_name typed = lca_gpu_name_of(name);
    const lca_known_gpu *gpu = find_alias(&typed);
    if (!gpu)
        gpu = find_name(&typed, lca_gpu_name_same);
    uint32_t cc = gpu ? 0 : lca_gpu_name_cc(name);
    if (cc)
        return find_architecture(name, cc, device);
    if (!gpu)
        gpu = find_name(&typed, lca_gpu_name_same_model);
    if (!gpu)
        gpu = find_ignoring_packaging(&typed);
    if (gpu)
        return export_gpu(gpu, device);
    char members[96] = "";
    size_t member_count = list_family(&typed, &cc, members, sizeof members);
    if (member_count > 1)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "'%.60s' is several architectures; name one of %s", name,
                        members);
    return member_count ? find_architecture(name, cc, device) : suggest(name, &typed);
}
