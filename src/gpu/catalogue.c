#include "gpu/catalogue.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/decode.h"
#include "base/printable.h"
#include "base/sized.h"
#include "gpu/architecture.h"
#include "gpu/gpu_name.h"
#include "gpu/mig.h"

#define ROW(is_typical, name, cc, sms, l2, bandwidth, source, ...)                                 \
    {name, {__VA_ARGS__}, cc, sms, l2, bandwidth, is_typical},
#define GPU(...) ROW(false, __VA_ARGS__)
#define TYPICAL_GPU(...) ROW(true, __VA_ARGS__)

static const lca_known_gpu gpus[] = {
#include "gpu/gpus.def"
};

enum { SUGGESTIONS = 4 };

const lca_known_gpu *lca_gpu_typical(uint32_t cc)
{
    const lca_known_gpu *typical = gpus;
    for (const lca_known_gpu *gpu = gpus; gpu < gpus + LCA_COUNT(gpus) && gpu->cc <= cc; gpu++)
        typical = gpu->is_typical ? gpu : typical;
    return typical;
}

static lca_status export_gpu(const lca_known_gpu *gpu, lca_device *device)
{
    lca_device ours = LCA_DEVICE_INIT;
    snprintf(ours.name, sizeof ours.name, "%s", gpu->name);
    lca_make_printable(ours.name);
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
    const lca_known_gpu *gpu = find_name(typed, lca_gpu_name_same_memory);
    if (gpu || (gpu = find_name(typed, lca_gpu_name_same_chip)))
        return gpu;
    lca_gpu_name chip = *typed;
    memcpy(chip.whole, typed->chip, sizeof chip.whole);
    gpu = find_alias(&chip);
    /* Where the memory size tells two chips apart, another size is not known. */
    return gpu && typed->gigabytes && !strcmp(lca_gpu_name_of(gpu->name).chip, chip.chip) ? NULL
                                                                                          : gpu;
}

/* A virtual GPU such as "A10-24Q" takes turns on all of its card's SMs. */
static size_t without_virtual_profile(const char *name, size_t length)
{
    if (length < 4 || !strchr("ABCQ", name[length - 1]) || !lca_is_digit(name[length - 2]))
        return length;
    size_t dash = length - (lca_is_digit(name[length - 3]) ? 4 : 3);
    return name[dash] == '-' ? dash : length;
}

static const lca_known_gpu *find_card(const char *name, size_t length)
{
    char text[sizeof((lca_device){0}.name)];
    snprintf(text, sizeof text, "%.*s", (int)without_virtual_profile(name, length), name);
    lca_gpu_name typed = lca_gpu_name_of(text);
    const lca_known_gpu *gpu = find_alias(&typed);
    if (gpu || (gpu = find_name(&typed, lca_gpu_name_same)) || lca_gpu_name_cc(text))
        return gpu;
    gpu = find_name(&typed, lca_gpu_name_same_model);
    return gpu ? gpu : find_ignoring_packaging(&typed);
}

/* A card, or a MIG slice of one, which keeps the name as it was given. */
static bool find_gpu(const char *name, lca_known_gpu *found)
{
    lca_mig_profile profile;
    size_t length = strnlen(name, sizeof((lca_device){0}.name));
    bool is_slice = lca_mig_profile_find(name, &profile, &length);
    lca_gpu_name typed = lca_gpu_name_of(is_slice ? name : "");
    const lca_known_gpu *listed = is_slice ? find_alias(&typed) : NULL;
    const lca_known_gpu *gpu = listed ? listed : find_card(name, length);
    if (!gpu)
        return false;
    *found = *gpu;
    if (is_slice && !listed) {
        lca_mig_share share = lca_mig_share_of(&profile, gpu->cc, gpu->sm_count);
        found->name = name;
        found->sm_count = share.sm_count;
        found->l2_bytes = gpu->l2_bytes / 8 * share.eighths;
        found->memory_gb_per_s = gpu->memory_gb_per_s * share.eighths / 8;
    }
    return true;
}

lca_status lca_device_find(const char *name, lca_device *device)
{
    if (!name)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the GPU's name is NULL; pass one such as \"a100\"");
    lca_known_gpu gpu;
    if (find_gpu(name, &gpu))
        return export_gpu(&gpu, device);
    uint32_t cc = lca_gpu_name_cc(name);
    if (cc)
        return find_architecture(name, cc, device);
    lca_gpu_name typed = lca_gpu_name_of(name);
    char members[96] = "";
    size_t member_count = list_family(&typed, &cc, members, sizeof members);
    if (member_count > 1)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "'%.60s' is several architectures; name one of %s", name,
                        members);
    return member_count ? find_architecture(name, cc, device) : suggest(name, &typed);
}

const lca_known_gpu *lca_gpu_namesake(const char *typed)
{
    lca_known_gpu found;
    if (!find_gpu(typed, &found))
        return NULL;
    /* An alias such as "rtx3080-10gb" or "orin-nx" says more than the driver's name does. */
    lca_gpu_name ours = lca_gpu_name_of(typed);
    lca_gpu_name name = lca_gpu_name_of(found.name);
    if (find_alias(&ours) && !lca_gpu_name_same(&ours, &name) && !strstr(name.whole, ours.whole))
        return NULL;
    for (const lca_known_gpu *gpu = gpus; gpu < gpus + LCA_COUNT(gpus); gpu++)
        if (!strcmp(gpu->name, found.name) && gpu->sm_count != found.sm_count)
            return gpu;
    return NULL;
}

static void forget_sizes(lca_known_gpu *gpu)
{
    gpu->sm_count = gpu->l2_bytes = gpu->memory_gb_per_s = 0;
}

/* What all the cards have in common whose names start so, and were too long for the column. */
static bool identify_cut(const char *name, uint64_t gigabytes, lca_known_gpu *common)
{
    lca_gpu_name start = lca_gpu_name_of(name);
    size_t count = 0;
    for (const lca_known_gpu *gpu = gpus; gpu < gpus + LCA_COUNT(gpus); gpu++) {
        lca_gpu_name known = lca_gpu_name_of(gpu->name);
        bool starts_so = strncmp(gpu->name, name, strlen(name) - strlen("...")) == 0 ||
                         strncmp(known.whole, start.whole, strlen(start.whole)) == 0;
        bool has_other_memory =
            gigabytes && known.gigabytes && known.gigabytes != gigabytes && !start.gigabytes;
        if (!starts_so || has_other_memory || strlen(gpu->name) <= strlen(name) ||
            strstr(gpu->name, " MIG "))
            continue;
        if (!count++)
            *common = *gpu;
        if (gpu->cc != common->cc)
            return false;
        if (gpu->sm_count != common->sm_count)
            forget_sizes(common);
        if (gpu->memory_gb_per_s != common->memory_gb_per_s)
            common->memory_gb_per_s = 0;
    }
    return count;
}

bool lca_gpu_identify(const char *name, uint64_t memory_bytes, lca_known_gpu *gpu)
{
    /* Tools report a little less than the card has. */
    uint64_t gigabytes = memory_bytes ? ((memory_bytes - 1) >> 30) + 1 : 0;
    if (strstr(name, "..."))
        return identify_cut(name, gigabytes, gpu);
    if (!find_gpu(name, gpu))
        return false;
    if (!lca_gpu_namesake(name))
        return true;
    char sized[2 * LCA_GPU_NAME_BYTES];
    snprintf(sized, sizeof sized, "%.80s %" PRIu64 "GB", name, gigabytes);
    lca_gpu_name typed = lca_gpu_name_of(sized);
    const lca_known_gpu *settled = find_alias(&typed);
    if (settled)
        *gpu = *settled;
    else
        forget_sizes(gpu);
    return true;
}
