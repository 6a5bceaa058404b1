#include "formats/device/roster.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "gpu/catalogue.h"
#include "gpu/gpu_name.h"

enum {
    MOST_SECTIONS = 256,  /* Sections further apart than this are not joined. */
    MOST_LOGGED_FACTS = 8 /* A section with more is a whole dump, which a log would not repeat. */
};

static bool is_cut(const char *name)
{
    return strstr(name, "...");
}

static bool names_agree(const char *a, const char *b, bool b_may_be_cut)
{
    if (strcmp(a, b) == 0 || (b_may_be_cut && strncmp(a, b, strlen(b)) == 0))
        return true;
    lca_gpu_name x = lca_gpu_name_of(a);
    lca_gpu_name y = lca_gpu_name_of(b);
    return lca_gpu_name_same(&x, &y) ||
           (is_cut(a) && strncmp(x.whole, y.whole, strlen(x.whole)) == 0) ||
           (is_cut(b) && strncmp(x.whole, y.whole, strlen(y.whole)) == 0);
}

/* The last number of a paste may be cut short. */
static bool figures_agree(const lca_gpu *earlier, const lca_dump_section *later)
{
    uint64_t cc = lca_gpu_cc(&later->gpu);
    if (cc && lca_gpu_cc(earlier) && cc != lca_gpu_cc(earlier))
        return false;
    for (lca_fact_id id = 0; id < LCA_SHOWN_FACTS; id++)
        if (lca_facts[id].field && lca_gpu_has(earlier, id) && lca_gpu_has(&later->gpu, id) &&
            lca_gpu_number(earlier, id) != lca_gpu_number(&later->gpu, id) &&
            !(later->tail.ends_input && later->tail.line && later->tail.fact == id))
            return false;
    return true;
}

static bool name_fits_cc(const lca_gpu *named, const lca_gpu *other)
{
    lca_known_gpu known;
    return !lca_gpu_cc(other) || lca_gpu_cc(named) || !*named->device.name ||
           !lca_gpu_identify(named->device.name, 0, &known) || known.cc == lca_gpu_cc(other);
}

static bool has_same_number(const lca_dump_section *a, const lca_dump_section *b)
{
    return a->has_index && b->has_index && a->index == b->index && a->slice == b->slice;
}

/* nvidia-smi and CUDA may number the same GPUs differently, so a name is enough where one section
 * adds the limits that the other lacks, or has no number. */
static bool is_same_gpu(const lca_dump_section *earlier, const lca_dump_section *later,
                        bool by_number)
{
    const lca_gpu *a = &earlier->gpu;
    const lca_gpu *b = &later->gpu;
    if (earlier->is_slice != later->is_slice || !earlier->has_foreign_labels ||
        !later->has_foreign_labels || by_number != has_same_number(earlier, later))
        return false;
    bool both_named = *a->device.name && *b->device.name;
    bool had_limits = lca_gpu_has_limits(a);
    bool has_limits = lca_gpu_has_limits(b);
    bool is_repeat =
        by_number ? !had_limits || !has_limits || later->fact_count <= MOST_LOGGED_FACTS
                  : both_named && !later->is_slice &&
                        (has_limits ? !had_limits : !later->has_index || !earlier->has_index);
    return is_repeat && figures_agree(a, later) &&
           (both_named ? names_agree(a->device.name, b->device.name, later->name_ends_input)
                       : name_fits_cc(a, b) && name_fits_cc(b, a));
}

/* A dump's figures are more exact than those of the listing before it. */
static void join(lca_dump_section *earlier, const lca_dump_section *later)
{
    lca_gpu *gpu = &earlier->gpu;
    bool later_wins = lca_gpu_has_limits(&later->gpu) && !lca_gpu_has_limits(gpu);
    const char *name = later->gpu.device.name;
    if (*name && (!*gpu->device.name || (is_cut(gpu->device.name) && !is_cut(name))))
        lca_gpu_set_text(gpu, LCA_FACT_NAME, name, strlen(name));
    for (lca_fact_id id = LCA_FACT_CC; id < LCA_FACTS; id++) {
        if (!lca_gpu_has(&later->gpu, id) || (lca_gpu_has(gpu, id) && !later_wins))
            continue;
        gpu->values[id] = later->gpu.values[id];
        gpu->origins[id] = later->gpu.origins[id];
        earlier->fact_count++;
        if (later->tail.line && later->tail.fact == id)
            earlier->tail = later->tail;
    }
    earlier->cores_are_guessed |= later->cores_are_guessed;
    if (!earlier->has_index) {
        earlier->has_index = later->has_index;
        earlier->index = later->index;
    }
}

lca_status lca_roster_add(lca_roster *roster, const lca_dump_section *section, lca_dump *dump)
{
    if (!lca_section_has_gpu(section, dump))
        return LCA_OK;
    for (int by_number = 1; by_number >= 0; by_number--)
        for (size_t i = 0; i < roster->count; i++)
            if (is_same_gpu(&roster->sections[i], section, by_number)) {
                join(&roster->sections[i], section);
                return LCA_OK;
            }
    lca_status status = roster->count == MOST_SECTIONS ? lca_roster_close(roster, dump) : LCA_OK;
    if (status == LCA_OK)
        status = LCA_GROW(roster->sections, roster->count, roster->capacity);
    if (status == LCA_OK)
        roster->sections[roster->count++] = *section;
    return status;
}

/* A slice is named as CUDA names it: its card, "MIG" and its profile if that is known. A card whose
 * name is cut short gives it the compute capability instead. */
static void name_as_slice(const lca_gpu *card, const char *profile, lca_gpu *slice)
{
    char name[2 * sizeof card->device.name];
    lca_known_gpu known;
    if (lca_gpu_cc(card))
        lca_gpu_set(slice, LCA_FACT_CC, 0, lca_gpu_cc(card));
    else if (is_cut(card->device.name) && lca_gpu_identify(card->device.name, 0, &known))
        lca_gpu_take_fields(slice, &(lca_device){.cc = known.cc}, LCA_ORIGIN_ARCHITECTURE);
    snprintf(name, sizeof name, "%s %s", card->device.name, *profile ? profile : "MIG");
    lca_gpu_set_text(slice, LCA_FACT_NAME, name, strlen(name));
}

static lca_status close_card(lca_roster *roster, lca_dump_section *card, lca_dump *dump)
{
    lca_status status = LCA_OK;
    bool is_sliced = false;
    for (size_t i = 0; status == LCA_OK && card->has_index && i < roster->count; i++) {
        lca_dump_section *slice = &roster->sections[i];
        if (!slice->is_slice || !slice->has_index || slice->index != card->index)
            continue;
        name_as_slice(&card->gpu, slice->gpu.device.name, &slice->gpu);
        status = lca_section_close(slice, dump);
        slice->has_index = false; /* So no later card with this number takes it again. */
        is_sliced = true;
    }
    if (is_sliced)
        return status;
    if (lca_gpu_number(&card->gpu, LCA_FACT_MIG_MODE) && !strstr(card->gpu.device.name, "MIG"))
        name_as_slice(&card->gpu, "", &card->gpu);
    return lca_section_close(card, dump);
}

lca_status lca_roster_close(lca_roster *roster, lca_dump *dump)
{
    lca_status status = LCA_OK;
    for (size_t i = 0; status == LCA_OK && i < roster->count; i++)
        if (!roster->sections[i].is_slice)
            status = close_card(roster, &roster->sections[i], dump);
    roster->count = 0;
    return status;
}
