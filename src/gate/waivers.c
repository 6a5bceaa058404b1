#include "gate/waivers.h"

#include <stdlib.h>
#include <string.h>

#include "binary/names.h"

typedef struct lca_waiver_entry {
    const char *name; /* As make_key() gives it. */
    const char *arch; /* "" for all. */
    lca_waiver *waiver;
    /* In the first of the entries with this name and architecture, once a kernel has them: */
    bool is_summed;
    const lca_waiver *by_rule[LCA_GATE_RULE_COUNT];
} entry;

static int order_keys(const entry *a, const entry *b)
{
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->arch, b->arch);
}

static int in_order(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    int order = order_keys(a, b);
    return order ? order : (a->waiver > b->waiver) - (a->waiver < b->waiver);
}

/* Spaces do not count in a name. */
static const char *make_key(lca_text *key, const char *name, size_t length)
{
    key->length = 0;
    lca_text_append(key, "", 0);
    for (const char *end = name + length; name < end; name++) {
        const char *word = name;
        while (name < end && *name != ' ' && *name != '\t')
            name++;
        lca_text_append(key, word, (size_t)(name - word));
    }
    return lca_text_string(key);
}

lca_status lca_waiver_index_build(lca_baseline *baseline, lca_kernels *storage,
                                  lca_waiver_index *index)
{
    index->entries = calloc(baseline->waiver_count + 1, sizeof *index->entries);
    if (!index->entries)
        return LCA_FAIL_MEMORY();
    lca_text *stable = &index->readable;
    for (; index->count < baseline->waiver_count; index->count++) {
        lca_waiver *waiver = &baseline->waivers[index->count];
        stable->length = 0;
        lca_name_add_stable(stable, lca_name_without_result(waiver->kernel));
        const char *key = make_key(&index->key, lca_text_string(stable), stable->length);
        key = lca_kernels_keep(storage, key, index->key.length);
        if (!key || stable->failed || index->key.failed)
            return LCA_FAIL_MEMORY();
        index->entries[index->count] =
            (entry){.name = key, .arch = waiver->arch ? waiver->arch : "", .waiver = waiver};
    }
    qsort(index->entries, index->count, sizeof *index->entries, in_order);
    return LCA_OK;
}

void lca_waiver_index_free(lca_waiver_index *index)
{
    free(index->entries);
    lca_text_free(&index->key);
    lca_text_free(&index->readable);
}

static void keep_earlier(const lca_waiver **kept, const lca_waiver *other)
{
    if (other && (!*kept || other < *kept))
        *kept = other;
}

static void look_up(const lca_waiver_index *index, entry wanted, const lca_waiver **found)
{
    entry *first = index->entries;
    entry *end = first + index->count;
    for (entry *high = end; first < high;) {
        entry *middle = first + (high - first) / 2;
        if (order_keys(middle, &wanted) < 0)
            first = middle + 1;
        else
            high = middle;
    }
    if (first == end || order_keys(first, &wanted) != 0)
        return;
    for (entry *same = first; !first->is_summed && same < end && !order_keys(same, first); same++) {
        same->waiver->is_used = true;
        for (unsigned rule = 0; rule < LCA_GATE_RULE_COUNT; rule++)
            keep_earlier(&first->by_rule[rule],
                         same->waiver->rules >> rule & 1 ? same->waiver : NULL);
    }
    first->is_summed = true;
    for (unsigned rule = 0; rule < LCA_GATE_RULE_COUNT; rule++)
        keep_earlier(&found[rule], first->by_rule[rule]);
}

static void look_up_spelling(lca_waiver_index *index, const char *name, size_t length,
                             const char *arch, const lca_waiver **found)
{
    const char *key = make_key(&index->key, name, length);
    look_up(index, (entry){.name = key, .arch = ""}, found);
    if (arch)
        look_up(index, (entry){.name = key, .arch = arch}, found);
}

lca_status lca_waivers_find(lca_waiver_index *index, const lca_kernel *kernel,
                            const lca_waiver *found[LCA_GATE_RULE_COUNT])
{
    if (!index->count)
        return LCA_OK;
    look_up_spelling(index, kernel->name, strlen(kernel->name), kernel->arch, found);
    index->readable.length = 0;
    lca_name_add_readable(&index->readable, kernel->name);
    lca_spelling spelling = lca_spellings_of(lca_text_string(&index->readable));
    while (lca_next_spelling(&spelling))
        look_up_spelling(index, spelling.start, spelling.length, kernel->arch, found);
    return index->readable.failed || index->key.failed ? LCA_FAIL_MEMORY() : LCA_OK;
}
