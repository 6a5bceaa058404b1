/* From a log's paired messages to kernels: the linker's word wins, and repeats are dropped. */
#include "formats/log/log.h"

#include <stdlib.h>

#include "base/decode.h"
#include "formats/log/failure.h"
#include "formats/log/messages.h"

enum {
    /* From sm_90 on, linked code counts the driver's reserve as the kernel's shared memory. */
    FIRST_CC_WITH_RESERVE = 90,
    RESERVE_BYTES = 1024,
    /* The driver's own part of constant bank 0 on those architectures, at least. */
    LEAST_CONSTANT_BYTES = 528,
    /* How many records of one name are compared with each other, which bounds the time. */
    MOST_COMPARED = 64
};

static const lca_note reserve_unknown = {
    "reserve_unknown",
    "the log names no architecture; from sm_90 on, 1024 of these bytes of shared "
    "memory are the driver's reserve, so read the binary for the exact figure"};

/* One kernel as one tool reported it. */
typedef struct record {
    const lca_message *entry;
    uint32_t order; /* These two spare the sorts a trip to the entry and to the text. */
    uint32_t name_hash;
    lca_target target;
    lca_figures figures;
    bool has_usage;
    bool has_spills;
    bool is_tangled;
    bool is_linked;
    bool is_dropped;
} record;

typedef struct records {
    record *items;
    size_t count;
} records;

static record record_of(const lca_message *entry)
{
    record made = {.entry = entry,
                   .order = entry->order,
                   .target = entry->target,
                   .has_usage = entry->usage && !entry->usage->is_cut && !entry->is_cut,
                   .has_spills = entry->frame && !entry->frame->is_cut,
                   .is_tangled = entry->is_tangled,
                   .is_linked = entry->tool != LCA_PTXAS && !entry->is_relocatable,
                   .is_dropped = entry->usage && entry->usage->is_function};
    for (uint32_t i = 0; i < entry->name_length; i++)
        made.name_hash = made.name_hash * 33 + (unsigned char)entry->name[i];
    if (made.has_usage)
        made.figures = entry->usage->figures;
    if (made.has_spills) {
        const lca_figures *frame = &entry->frame->figures;
        made.figures.spill_stores = frame->spill_stores;
        made.figures.spill_loads = frame->spill_loads;
        made.figures.stack = frame->stack > made.figures.stack ? frame->stack : made.figures.stack;
    }
    return made;
}

static int compare_order(const void *left, const void *right)
{
    const record *a = left;
    const record *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

/* Brings the records of each name together, in the log's order. */
static int compare_names(const void *left, const void *right)
{
    const record *a = left;
    const record *b = right;
    if (a->name_hash != b->name_hash)
        return a->name_hash < b->name_hash ? -1 : 1;
    int order = lca_message_compare_names(a->entry, b->entry);
    return order ? order : compare_order(a, b);
}

static bool same_target(const record *a, const record *b)
{
    return a->target.cc == b->target.cc &&
           (a->target.suffix == b->target.suffix || a->entry->tool != b->entry->tool);
}

/* The records of one name that lie near the one at `index`. */
static records around(records named, size_t index)
{
    size_t first = index > MOST_COMPARED ? index - MOST_COMPARED : 0;
    size_t end = named.count - index > MOST_COMPARED ? index + MOST_COMPARED : named.count;
    return (records){named.items + first, end - first};
}

/* nvlink names no architecture when it links one, which is then the one that was compiled. */
static lca_target compiled_target(records near, const record *linked, lca_target commanded)
{
    lca_target found = {0};
    bool is_passed = false;
    for (size_t i = near.count; i--;) {
        const record *other = &near.items[i];
        bool is_link = other->entry->tool == LCA_NVLINK;
        if (is_passed && is_link && found.cc)
            break;
        if (other == linked)
            found = (lca_target){0}, is_passed = true;
        if (is_link || !is_passed)
            continue;
        if (found.cc && other->target.cc != found.cc)
            return commanded;
        found = other->target;
    }
    return found.cc ? found : commanded;
}

/* The next link of this kernel and architecture; or else an earlier one that nothing led to. */
static record *link_of(records near, const record *compiled)
{
    record *earlier = NULL;
    for (record *other = near.items; other < near.items + near.count; other++) {
        if (other->entry->tool != LCA_NVLINK || !same_target(other, compiled))
            continue;
        if (other > compiled)
            return other;
        earlier = other->is_dropped ? NULL : other;
    }
    return earlier;
}

/* Only ptxas knows the spills, and older linkers print no barriers. */
static void take_linked(record *compiled, record *linked)
{
    lca_figures figures = linked->figures;
    figures.spill_stores = compiled->figures.spill_stores;
    figures.spill_loads = compiled->figures.spill_loads;
    figures.barriers = figures.barriers ? figures.barriers : compiled->figures.barriers;
    figures.stack = figures.stack ? figures.stack : compiled->figures.stack;
    compiled->figures = figures;
    compiled->has_usage = linked->has_usage;
    compiled->is_tangled = linked->is_tangled || (compiled->is_tangled && !compiled->has_spills);
    compiled->is_linked = true;
    linked->is_dropped = true;
}

static bool repeats(const record *later, const record *earlier)
{
    const lca_figures *a = &later->figures;
    const lca_figures *b = &earlier->figures;
    bool same_tool = later->entry->tool == earlier->entry->tool;
    return !earlier->is_dropped && earlier->has_usage && later->has_usage &&
           same_target(later, earlier) && a->regs == b->regs && a->smem == b->smem &&
           (!same_tool || (a->barriers == b->barriers && a->stack == b->stack)) &&
           (!later->has_spills || (earlier->has_spills && a->spill_stores == b->spill_stores &&
                                   a->spill_loads == b->spill_loads));
}

static void merge_name(records named, lca_target commanded)
{
    for (size_t i = 0; i < named.count; i++) {
        record *one = &named.items[i];
        if (one->entry->tool == LCA_NVLINK && !one->target.cc)
            one->target = compiled_target(around(named, i), one, commanded);
        if (one->is_linked && one->target.cc >= FIRST_CC_WITH_RESERVE &&
            one->figures.smem >= RESERVE_BYTES)
            one->figures.smem -= RESERVE_BYTES;
    }
    for (size_t i = 0; i < named.count; i++) {
        record *one = &named.items[i];
        record *linked = one->entry->tool == LCA_PTXAS ? link_of(around(named, i), one) : NULL;
        if (linked)
            take_linked(one, linked);
    }
    for (size_t i = 1; i < named.count; i++)
        for (const record *earlier = around(named, i).items; earlier < &named.items[i]; earlier++)
            named.items[i].is_dropped |= repeats(&named.items[i], earlier);
}

static void merge(records all, lca_target commanded)
{
    qsort(all.items, all.count, sizeof *all.items, compare_names);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count &&
               lca_message_compare_names(all.items[first].entry, all.items[end].entry) == 0)
            end++;
        merge_name((records){all.items + first, end - first}, commanded);
    }
    qsort(all.items, all.count, sizeof *all.items, compare_order);
}

static lca_status add_kernel(const record *found, lca_text *name, lca_kernels *kernels)
{
    name->length = 0;
    lca_text_append(name, found->entry->name, found->entry->name_length);
    lca_target_name arch = lca_target_format(found->target);
    const lca_figures *figures = &found->figures;
    lca_kernel kernel = {.flags = found->has_spills ? LCA_KERNEL_SPILLS_KNOWN : 0,
                         .name = lca_text_string(name),
                         .arch = found->target.cc ? arch.text : NULL,
                         .static_smem = figures->smem,
                         .regs = figures->regs,
                         .barriers = figures->barriers,
                         .spill_stores = figures->spill_stores,
                         .spill_loads = figures->spill_loads,
                         .stack_bytes = figures->stack};
    lca_listed *added = NULL;
    lca_status status =
        name->failed ? LCA_FAIL_MEMORY() : lca_kernels_add(kernels, &kernel, &added);
    if (status == LCA_OK && found->is_linked && !found->target.cc &&
        figures->smem >= RESERVE_BYTES && figures->constant_bytes >= LEAST_CONSTANT_BYTES)
        added->caveat = &reserve_unknown;
    return status;
}

/* Kernels that lack something for one reason. */
typedef struct loss {
    const char *code;
    const char *what;
    size_t count;
    const lca_message *first;
} loss;

static lca_status warn_of(const loss *lost, const char *source, lca_kernels *kernels)
{
    if (!lost->count)
        return LCA_OK;
    lca_text names = {0};
    uint32_t shown = lost->first->name_length < 200 ? lost->first->name_length : 200;
    lca_text_add(&names, "'%.*s'", (int)shown, shown ? lost->first->name : "");
    if (lost->count > 1)
        lca_text_add(&names, " and %zu more", lost->count - 1);
    lca_status status = names.failed ? LCA_FAIL_MEMORY()
                                     : lca_kernels_warn(kernels, lost->code, "%s:%u: %s %s", source,
                                                        lost->first->line, names.bytes, lost->what);
    lca_text_free(&names);
    return status;
}

static lca_status add_all(records all, const char *source, lca_kernels *kernels)
{
    enum { TANGLED, CUT, SPILLS };
    loss losses[] = {
        [TANGLED] = {"interleaved",
                     "left out: lines are interleaved or missing, so the figures may be another "
                     "kernel's; build with make --output-sync or one job, or read the binary",
                     0, NULL},
        [CUT] = {"incomplete", "left out: the figures are missing or cut short; give the whole log",
                 0, NULL},
        [SPILLS] = {"spills_unknown",
                    "given no spill figures: lines are interleaved or missing; build with make "
                    "--output-sync or one job",
                    0, NULL}};
    lca_status status = LCA_OK;
    lca_text name = {0};
    for (const record *one = all.items; status == LCA_OK && one < all.items + all.count; one++) {
        if (one->is_dropped)
            continue;
        if (one->has_usage)
            status = add_kernel(one, &name, kernels);
        if (one->has_usage && !one->is_tangled)
            continue;
        loss *lost = &losses[one->has_usage ? SPILLS : one->is_tangled ? TANGLED : CUT];
        if (!lost->count++)
            lost->first = one->entry;
    }
    lca_text_free(&name);
    for (size_t i = 0; status == LCA_OK && i < LCA_COUNT(losses); i++)
        status = warn_of(&losses[i], source, kernels);
    return status;
}

static bool is_kernel(const lca_message *message)
{
    return message->kind == LCA_MESSAGE_ENTRY || message->entry == message;
}

static lca_status read_messages(lca_messages *messages, const char *source, lca_kernels *kernels)
{
    lca_messages_pair(messages);
    size_t count = 0;
    for (size_t i = 0; i < messages->count; i++)
        count += is_kernel(&messages->items[i]);
    records all = {calloc(count + 1, sizeof *all.items), 0};
    if (!all.items)
        return LCA_FAIL_MEMORY();
    for (size_t i = 0; i < messages->count; i++)
        if (is_kernel(&messages->items[i]))
            all.items[all.count++] = record_of(&messages->items[i]);
    merge(all, messages->commanded);
    lca_status status = add_all(all, source, kernels);
    free(all.items);
    if (status == LCA_OK && messages->orphan_count)
        status = lca_kernels_warn(kernels, "unnamed_figures",
                                  "%s:%zu: figures with no kernel's name before them are left out "
                                  "(%zu in all); give the log from its start",
                                  source, messages->first_orphan_line, messages->orphan_count);
    return status;
}

lca_status lca_log_read(const void *bytes, size_t length, const char *source_name,
                        lca_kernels *kernels)
{
    const char *source = source_name ? source_name : kernels->source_name;
    lca_text text;
    lca_messages messages = {0};
    lca_status status = lca_text_decode(bytes, length, source, &text);
    if (status == LCA_OK)
        status = lca_log_warn_of_failure(text.bytes, source, kernels);
    if (status == LCA_OK)
        status = lca_messages_read(&text, source, &messages);
    if (status == LCA_OK && messages.count)
        status = read_messages(&messages, source, kernels);
    free(messages.items);
    lca_text_free(&text);
    if (status == LCA_OK && !kernels->count && kernels->warning_count)
        return LCA_FAIL(LCA_ERR_INPUT, "%s", kernels->warnings[0].message);
    return status;
}
