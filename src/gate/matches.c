#include "gate/matches.h"

#include <stdlib.h>
#include <string.h>

#include "binary/names.h"

static int order_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

static int order_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int order_by_name(const lca_listed *a, const lca_listed *b)
{
    return strcmp(a->kernel.name, b->kernel.name);
}

static int order_by_cc(const lca_listed *a, const lca_listed *b)
{
    int order = order_by_name(a, b);
    return order ? order : order_numbers(a->target.cc, b->target.cc);
}

int lca_order_by_arch(const lca_listed *a, const lca_listed *b)
{
    int order = order_by_cc(a, b);
    return order ? order : order_texts(a->kernel.arch, b->kernel.arch);
}

int lca_order_by_unit(const lca_listed *a, const lca_listed *b)
{
    int order = lca_order_by_arch(a, b);
    return order ? order : order_texts(a->unit, b->unit);
}

int lca_order_by_figures(const lca_listed *a, const lca_listed *b)
{
    const lca_kernel *x = &a->kernel;
    const lca_kernel *y = &b->kernel;
    const uint64_t figures[][2] = {
        {x->regs, y->regs},
        {x->static_smem, y->static_smem},
        {x->spill_stores, y->spill_stores},
        {x->spill_loads, y->spill_loads},
        {x->stack_bytes, y->stack_bytes},
        {x->barriers, y->barriers},
        {x->max_block_threads, y->max_block_threads},
        {x->required_block[0], y->required_block[0]},
        {x->required_block[1], y->required_block[1]},
        {x->required_block[2], y->required_block[2]},
        {x->flags & LCA_KERNEL_SPILLS_KNOWN, y->flags & LCA_KERNEL_SPILLS_KNOWN}};
    int order = lca_order_by_arch(a, b);
    for (size_t i = 0; !order && i < LCA_COUNT(figures); i++)
        order = order_numbers(figures[i][0], figures[i][1]);
    return order;
}

typedef int ordering(const lca_listed *a, const lca_listed *b);

typedef struct entry {
    lca_listed item; /* A copy, which the last round renames. */
    size_t index;
    uint32_t fit;
} entry;

/* The kernels of one list that have no partner yet. */
typedef struct side {
    entry *entries;
    size_t count;
} side;

/* Among equals, code that fits the GPU best comes first, and then the lightest. */
static int compare_entries(const void *left, const void *right, void *context)
{
    const entry *a = left;
    const entry *b = right;
    int order = (*(ordering **)context)(&a->item, &b->item);
    if (!order)
        order = order_numbers(b->fit, a->fit);
    return order ? order : lca_order_by_figures(&a->item, &b->item);
}

/* Pairs off the kernels that `order` finds equal, and leaves the others, sorted, on their sides. */
static void pair_off(ordering *order, side *now, side *old, const lca_kernels *before,
                     lca_matches *matches)
{
    qsort_r(now->entries, now->count, sizeof(entry), compare_entries, &order);
    qsort_r(old->entries, old->count, sizeof(entry), compare_entries, &order);
    size_t now_left = 0;
    size_t old_left = 0;
    for (size_t i = 0, j = 0; i < now->count || j < old->count;) {
        int first = i == now->count   ? 1
                    : j == old->count ? -1
                                      : order(&now->entries[i].item, &old->entries[j].item);
        if (first < 0) {
            now->entries[now_left++] = now->entries[i++];
        } else if (first > 0) {
            old->entries[old_left++] = old->entries[j++];
        } else {
            size_t partner = old->entries[j++].index;
            matches->before[now->entries[i++].index] = &before->items[partner];
            matches->fates[partner] = LCA_FATE_MATCHED;
        }
    }
    now->count = now_left;
    old->count = old_left;
}

static side side_of(const lca_kernels *kernels, uint32_t cc)
{
    side all = {calloc(kernels->count + 1, sizeof(entry)), kernels->count};
    for (size_t i = 0; all.entries && i < all.count; i++)
        all.entries[i] =
            (entry){kernels->items[i], i, lca_target_fit(kernels->items[i].target, cc)};
    return all;
}

static int compare_names(const void *left, const void *right)
{
    return order_by_name(&((const entry *)left)->item, &((const entry *)right)->item);
}

static int compare_ccs(const void *left, const void *right)
{
    return order_by_cc(&((const entry *)left)->item, &((const entry *)right)->item);
}

/* Marks what the baseline knows of other GPUs' code for the kernels that are still there. */
static lca_status set_aside(const lca_kernels *now, const side *old, lca_matches *matches)
{
    side all = side_of(now, 0);
    if (!all.entries)
        return LCA_FAIL_MEMORY();
    qsort(all.entries, all.count, sizeof(entry), compare_ccs);
    for (const entry *key = old->entries; key < old->entries + old->count; key++)
        if (bsearch(key, all.entries, all.count, sizeof *key, compare_names) &&
            !bsearch(key, all.entries, all.count, sizeof *key, compare_ccs))
            matches->fates[key->index] = LCA_FATE_ELSEWHERE;
    free(all.entries);
    return LCA_OK;
}

/* Names each kernel by its function alone, so that one whose parameters changed is still found. */
static lca_status drop_parameters(side *kernels, lca_kernels *storage)
{
    lca_text readable = {0};
    bool kept = true;
    for (size_t i = 0; i < kernels->count && kept; i++) {
        lca_kernel *kernel = &kernels->entries[i].item.kernel;
        readable.length = 0;
        lca_name_add_readable(&readable, kernel->name);
        const char *text = lca_text_string(&readable);
        kernel->name = lca_kernels_keep(storage, text, lca_name_split(text).parameters);
        kept = kernel->name && !readable.failed;
    }
    lca_text_free(&readable);
    return kept ? LCA_OK : LCA_FAIL_MEMORY();
}

static lca_status pair_renamed(side *now, side *old, const lca_kernels *before,
                               lca_matches *matches)
{
    lca_kernels *storage = NULL;
    lca_status status = lca_kernels_new(NULL, &storage);
    if (status == LCA_OK)
        status = drop_parameters(now, storage);
    if (status == LCA_OK)
        status = drop_parameters(old, storage);
    if (status == LCA_OK)
        pair_off(order_by_cc, now, old, before, matches);
    lca_kernels_free(storage);
    return status;
}

static lca_status pair_all(const lca_kernels *now, const lca_kernels *before, uint32_t cc,
                           side *fresh, side *old, lca_matches *matches)
{
    static ordering *const surest_first[] = {lca_order_by_unit, lca_order_by_figures,
                                             lca_order_by_arch, order_by_cc};
    for (size_t round = 0; round < LCA_COUNT(surest_first); round++)
        pair_off(surest_first[round], fresh, old, before, matches);
    if (cc) { /* One GPU runs both, whatever they were compiled for. */
        pair_off(order_by_name, fresh, old, before, matches);
        lca_status status = set_aside(now, old, matches);
        if (status != LCA_OK)
            return status;
    }
    return fresh->count && old->count ? pair_renamed(fresh, old, before, matches) : LCA_OK;
}

lca_status lca_matches_find(const lca_kernels *now, const lca_kernels *before, uint32_t cc,
                            lca_matches *matches)
{
    matches->before = calloc(now->count + 1, sizeof(const lca_listed *));
    matches->fates = calloc(before->count + 1, sizeof *matches->fates);
    side fresh = side_of(now, cc);
    side old = side_of(before, cc);
    lca_status status = matches->before && matches->fates && fresh.entries && old.entries
                            ? pair_all(now, before, cc, &fresh, &old, matches)
                            : LCA_FAIL_MEMORY();
    free(old.entries);
    free(fresh.entries);
    return status;
}

void lca_matches_free(lca_matches *matches)
{
    free(matches->before);
    free(matches->fates);
    *matches = (lca_matches){0};
}
