#include "formats/device/section.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gpu/catalogue.h"

enum { WARP_SIZE = 32, KIB = 1024 };
/* Each name that is left out costs a search of the catalogue. */
enum { MOST_LEFT_OUT = 1024 };

uint64_t lca_gpu_cc(const lca_gpu *gpu)
{
    if (!lca_gpu_has(gpu, LCA_FACT_CC) && lca_gpu_has(gpu, LCA_FACT_MAJOR) &&
        lca_gpu_has(gpu, LCA_FACT_MINOR))
        return 10 * lca_gpu_number(gpu, LCA_FACT_MAJOR) + lca_gpu_number(gpu, LCA_FACT_MINOR);
    return lca_gpu_number(gpu, LCA_FACT_CC);
}

static bool find_by_name(const lca_gpu *gpu, lca_device *found)
{
    *found = (lca_device)LCA_DEVICE_INIT;
    return gpu->device.name[0] && lca_device_find(gpu->device.name, found) == LCA_OK &&
           found->sm_count;
}

static void take_from_name(lca_gpu *gpu, lca_fact_id id, uint64_t number)
{
    if (number && !lca_gpu_has(gpu, id)) {
        lca_gpu_set(gpu, id, 0, number);
        gpu->origins[id] = LCA_ORIGIN_ARCHITECTURE;
    }
}

static void say_why_unsettled(const char *name, lca_devices *devices, const char *source)
{
    const lca_known_gpu *other = lca_gpu_namesake(name);
    lca_device usual = LCA_DEVICE_INIT;
    if (other && lca_device_find(name, &usual) == LCA_OK)
        lca_devices_remark(devices, "name_is_ambiguous", "%s: %s may have %u or %u SMs; pass --sms",
                           source, name, usual.sm_count, other->sm_count);
    else
        lca_devices_remark(devices, "name_is_ambiguous",
                           "%s: \"%s\" does not settle the SM count; pass --sms, or paste %s",
                           source, name,
                           strstr(name, "...") ? "nvidia-smi -L" : "nvidia-smi's MIG devices");
}

bool lca_gpu_fill_from_name(lca_gpu *gpu, lca_devices *devices, const char *source)
{
    const char *name = gpu->device.name;
    uint64_t cc = lca_gpu_number(gpu, LCA_FACT_CC);
    uint64_t sm_count = lca_gpu_number(gpu, LCA_FACT_SM_COUNT);
    lca_known_gpu known;
    if (!*name || (cc && sm_count && !gpu->is_only_listed) ||
        !lca_gpu_identify(name, lca_gpu_number(gpu, LCA_FACT_GLOBAL_MEMORY), &known) ||
        (cc && cc != known.cc))
        return cc;
    take_from_name(gpu, LCA_FACT_CC, known.cc);
    if (!cc && lca_gpu_has_limits(gpu) && !gpu->is_only_listed)
        lca_devices_remark(devices, "cc_from_name",
                           "%s gives no compute capability; %s has %u.%u in the catalogue", source,
                           known.name, known.cc / 10, known.cc % 10);
    if (sm_count && (sm_count != known.sm_count || !gpu->is_only_listed))
        return true;
    if (!known.sm_count) {
        say_why_unsettled(name, devices, source);
        return true;
    }
    take_from_name(gpu, LCA_FACT_SM_COUNT, known.sm_count);
    take_from_name(gpu, LCA_FACT_L2, known.l2_bytes);
    if (!lca_gpu_has(gpu, LCA_FACT_MEMORY_CLOCK) || !lca_gpu_has(gpu, LCA_FACT_BUS_WIDTH))
        take_from_name(gpu, LCA_FACT_BANDWIDTH, known.memory_gb_per_s);
    return true;
}

/* What such a GPU usually reports. It serves to doubt a figure, never to supply one. */
static lca_device usual_device(const lca_dump_section *section)
{
    const lca_gpu *gpu = &section->gpu;
    uint32_t cc = (uint32_t)lca_gpu_number(gpu, LCA_FACT_CC);
    lca_device usual;
    bool needs_name = section->tail.line && (section->tail.fact == LCA_FACT_SM_COUNT ||
                                             section->tail.fact == LCA_FACT_L2);
    if (needs_name && find_by_name(gpu, &usual) && usual.cc == cc)
        return usual;
    usual = (lca_device)LCA_DEVICE_INIT;
    usual.cc = cc;
    if (cc)
        lca_device_complete(&usual);
    return usual;
}

static bool is_start_of(uint64_t number, uint64_t whole)
{
    while (whole > number)
        if ((whole /= 10) == number)
            return true;
    return false;
}

static void drop_cut_number(lca_dump_section *section, const lca_device *usual, lca_dump *dump)
{
    lca_fact_id id = section->tail.fact;
    if (!section->tail.line || id == LCA_FACT_CC || id >= LCA_SHOWN_FACTS)
        return;
    uint64_t *number = &section->gpu.values[id].numbers[section->tail.part];
    uint64_t expected = lca_facts[id].field        ? lca_device_field(usual, id, section->tail.part)
                        : id == LCA_FACT_WARP_SIZE ? WARP_SIZE
                                                   : 0;
    bool is_size = lca_facts[id].field && lca_facts[id].kind == LCA_KIND_BYTES;
    bool is_odd = (is_size && *number % 128) || (id == LCA_FACT_BUS_WIDTH && *number % 32);
    /* Advice can do without these two, so they need not be risked. */
    bool is_unsure = (id == LCA_FACT_L2 || id == LCA_FACT_BUS_WIDTH) && section->tail.ends_input &&
                     *number != expected;
    /* The unit may be in the label, as in "Shared memory (KB): 9". */
    bool is_start = is_start_of(*number, expected) ||
                    (is_size && *number % KIB == 0 && is_start_of(*number / KIB, expected / KIB));
    if (*number && (is_start || is_odd || is_unsure)) {
        lca_devices_remark(dump->devices, "cut_short",
                           "%s:%zu: %" PRIu64 " looks cut short, so \"%s\" is not taken from it; "
                           "paste the whole line",
                           dump->source, section->tail.line, *number, lca_facts[id].title);
        *number = 0;
        if (!lca_gpu_number(&section->gpu, id))
            lca_gpu_forget(&section->gpu, id);
    } else if (id == LCA_FACT_SM_COUNT && section->tail.ends_input && !expected) {
        lca_devices_remark(dump->devices, "maybe_cut_short",
                           "%s:%zu: the text ends at the SM count; if %" PRIu64
                           " is cut short, pass --sms",
                           dump->source, section->tail.line, *number);
    }
}

static void move_fact(lca_dump_section *section, lca_fact_id from, lca_fact_id to)
{
    lca_gpu *gpu = &section->gpu;
    if (lca_gpu_has(gpu, from) && !lca_gpu_has(gpu, to)) {
        lca_gpu_set(gpu, to, 0, lca_gpu_number(gpu, from));
        lca_gpu_forget(gpu, from);
        section->tail.fact = section->tail.fact == from ? to : section->tail.fact;
    }
}

/* prop.cu and "CUDA by Example" print the limits of a block under "per MP", and none per block.
 * Others print the opt-in limit as the shared memory of a block. */
static void mend_labels(lca_dump_section *section, const lca_device *usual)
{
    const lca_gpu *gpu = &section->gpu;
    uint64_t per_block = lca_gpu_number(gpu, LCA_FACT_SMEM_PER_BLOCK);
    if (per_block > usual->smem_per_block && per_block == usual->smem_per_block_optin)
        move_fact(section, LCA_FACT_SMEM_PER_BLOCK, LCA_FACT_SMEM_OPTIN);
    if (lca_gpu_number(gpu, LCA_FACT_SMEM_PER_SM) <= usual->smem_per_block)
        move_fact(section, LCA_FACT_SMEM_PER_SM, LCA_FACT_SMEM_PER_BLOCK);
    if (lca_gpu_number(gpu, LCA_FACT_REGS_PER_SM) <= usual->regs_per_block)
        move_fact(section, LCA_FACT_REGS_PER_SM, LCA_FACT_REGS_PER_BLOCK);
}

static const lca_fact_id shared_sizes[] = {LCA_FACT_SMEM_PER_BLOCK, LCA_FACT_SMEM_OPTIN,
                                           LCA_FACT_SMEM_PER_SM};

/* Some programs divide by 1000, and print 49152 bytes as "49.152 KB" or "49 KB". */
static uint64_t undo_decimal_kilobytes(uint64_t read, const lca_device *usual)
{
    uint64_t meant = read;
    for (size_t i = 0; i < LCA_COUNT(shared_sizes); i++) {
        uint64_t size = lca_device_field(usual, shared_sizes[i], 0);
        uint64_t misread = size * KIB / 1000;
        if (read == size)
            return read;
        if (size && read + KIB > misread && read <= misread + KIB / 2)
            meant = size;
    }
    return meant;
}

static void mend_units(lca_gpu *gpu, const lca_device *usual)
{
    for (size_t i = 0; i < LCA_COUNT(shared_sizes); i++)
        if (lca_gpu_has(gpu, shared_sizes[i]))
            lca_gpu_set(gpu, shared_sizes[i], 0,
                        undo_decimal_kilobytes(lca_gpu_number(gpu, shared_sizes[i]), usual));
}

/* Shared memory comes in whole KiB, so any other size was rounded in print, as "0.05 MB" is. */
static void drop_rounded_sizes(lca_dump_section *section, lca_dump *dump)
{
    for (size_t i = 0; i < LCA_COUNT(shared_sizes); i++) {
        uint64_t bytes = lca_gpu_number(&section->gpu, shared_sizes[i]);
        if (bytes % KIB == 0)
            continue;
        lca_devices_remark(dump->devices, "value_left_out",
                           "%s:%zu: this GPU's \"%s\" reads as %" PRIu64 " bytes, which looks "
                           "rounded, so it is left out; give it in bytes",
                           dump->source, section->first_line, lca_facts[shared_sizes[i]].title,
                           bytes);
        lca_gpu_forget(&section->gpu, shared_sizes[i]);
    }
}

/* Why the GPU is not NVIDIA's, or NULL. Layers that mimic CUDA report a compute capability too. */
static const char *foreign_sign(const lca_gpu *gpu)
{
    static const char *const makers[] = {"AMD",   "ATI ",     "Radeon", "Instinct",      "gfx",
                                         "Intel", "Apple",    "ZLUDA",  "Moore Threads", "MTT ",
                                         "MetaX", "Iluvatar", "Hygon",  "Adreno",        "Mali-"};
    if (lca_gpu_has(gpu, LCA_FACT_WARP_SIZE) &&
        lca_gpu_number(gpu, LCA_FACT_WARP_SIZE) != WARP_SIZE)
        return "its warp size is not 32";
    if (strncmp(lca_gpu_text(gpu, LCA_FACT_AMD_ARCH), "gfx", 3) == 0)
        return "its architecture is AMD's";
    for (size_t i = 0; i < LCA_COUNT(makers); i++)
        if (strstr(gpu->device.name, makers[i]))
            return "its name is another maker's";
    return NULL;
}

/* Notes under a dump often repeat some of its figures. They are no second GPU. */
static bool only_repeats(const lca_dump_section *section, const lca_devices *devices)
{
    if (!devices->count || section->has_index || !section->has_foreign_labels)
        return false;
    const lca_gpu *gpu = &section->gpu;
    const lca_gpu *last = &devices->gpus[devices->count - 1];
    size_t stated = 0;
    for (lca_fact_id id = 0; id < LCA_SHOWN_FACTS; id++)
        stated += last->origins[id] == LCA_ORIGIN_STATED;
    bool is_renamed = *gpu->device.name && *last->device.name &&
                      !strstr(last->device.name, gpu->device.name) &&
                      !strstr(gpu->device.name, last->device.name);
    if (2 * section->fact_count > stated || is_renamed)
        return false;
    for (lca_fact_id id = 0; id < LCA_SHOWN_FACTS; id++)
        if (lca_facts[id].field && lca_gpu_has(gpu, id) && lca_gpu_has(last, id) &&
            lca_gpu_number(gpu, id) != lca_gpu_number(last, id) &&
            !(section->tail.ends_input && section->tail.fact == id))
            return false;
    return true;
}

static lca_status leave_out(const lca_dump_section *section, lca_dump *dump, const char *problem,
                            const char *detail)
{
    const char *name = section->gpu.device.name;
    char text[sizeof dump->refusal];
    snprintf(text, sizeof text, "%.100s:%zu: %.100s %s%s", dump->source, section->first_line,
             *name ? name : "the GPU", problem, detail);
    if (!dump->refusal[0])
        memcpy(dump->refusal, text, sizeof text);
    if (section->has_index ||
        (lca_gpu_has_limits(&section->gpu) && (*name || !dump->devices->count)))
        lca_devices_remark(dump->devices, "device_left_out", "%s", text);
    if (++dump->left_out_count > MOST_LEFT_OUT)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: over %d parts of it name a GPU but describe none; cut it down to the "
                        "dump",
                        dump->source, MOST_LEFT_OUT);
    return LCA_OK;
}

bool lca_section_has_gpu(const lca_dump_section *section, const lca_dump *dump)
{
    const lca_gpu *gpu = &section->gpu;
    lca_known_gpu known;
    return lca_gpu_cc(gpu) || lca_gpu_has_limits(gpu) ||
           (section->has_index && section->fact_count) ||
           lca_gpu_has(gpu, LCA_FACT_GLOBAL_MEMORY) ||
           (dump->takes_any_name && *gpu->device.name &&
            lca_gpu_identify(gpu->device.name, 0, &known));
}

lca_status lca_section_close(lca_dump_section *section, lca_dump *dump)
{
    lca_gpu *gpu = &section->gpu;
    if (lca_gpu_cc(gpu) && !lca_gpu_has(gpu, LCA_FACT_CC))
        lca_gpu_set(gpu, LCA_FACT_CC, 0, lca_gpu_cc(gpu));
    bool has_limits = lca_gpu_has_limits(gpu);
    bool is_invented = !lca_gpu_cc(gpu) && has_limits && !section->has_foreign_labels;
    gpu->is_only_listed = section->has_foreign_labels && (!has_limits || section->is_slice);
    if (only_repeats(section, dump->devices))
        return LCA_OK;
    if (!section->has_foreign_labels) {
        lca_status status =
            lca_device_file_check_version(lca_gpu_number(gpu, LCA_FACT_FILE_VERSION), dump->source);
        if (status != LCA_OK)
            return status;
    }
    bool lacks_cc = !lca_gpu_cc(gpu) && !is_invented && !foreign_sign(gpu);
    if (lacks_cc || (section->has_foreign_labels && !foreign_sign(gpu)))
        lca_gpu_fill_from_name(gpu, dump->devices, dump->source);

    lca_device usual = usual_device(section);
    if (section->has_foreign_labels) {
        mend_units(gpu, &usual);
        /* The last number may be the start of what its label says, or of what it means. */
        lca_fact_id labelled = section->tail.fact;
        drop_cut_number(section, &usual, dump);
        mend_labels(section, &usual);
        if (section->tail.fact != labelled)
            drop_cut_number(section, &usual, dump);
        if (usual.cc)
            drop_rounded_sizes(section, dump);
    }
    if (section->cores_are_guessed)
        lca_gpu_forget(gpu, LCA_FACT_CORES_PER_SM);
    if (!is_invented && foreign_sign(gpu))
        return leave_out(section, dump,
                         "is not an NVIDIA GPU, so it cannot be advised: ", foreign_sign(gpu));
    if (!is_invented && !lca_gpu_cc(gpu) && strstr(gpu->device.name, "..."))
        return leave_out(section, dump, "is cut short, and may be one of several GPUs; ",
                         "paste nvidia-smi -L, or name the GPU with --gpu");
    if (!is_invented && !lca_gpu_cc(gpu) && gpu->is_only_listed && *gpu->device.name)
        return leave_out(section, dump, "has no compute capability here or in the catalogue; ",
                         "paste nvidia-smi --query-gpu=name,compute_cap --format=csv");
    if (!is_invented && !lca_gpu_cc(gpu))
        return leave_out(section, dump, "has no compute capability; ",
                         "paste that line too, or name the GPU with --gpu");
    return lca_devices_add(dump->devices, gpu, dump->source);
}
