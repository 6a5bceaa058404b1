#include "runtime/table.h"

#include "base/os.h"

static lca_mutex writing = LCA_MUTEX_INIT;

static size_t way_for(const lca_table *table, lca_table_home at, const void *key)
{
    for (size_t way = 0; way < LCA_TABLE_WAYS; way++)
        if (at.set->tags[way] == at.tag &&
            lca_table_holds(table, &at.slots[way * at.slot_words], key))
            return way;
    return at.set->oldest++ % LCA_TABLE_WAYS;
}

static void store_words(lca_table_word *words, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        atomic_store_explicit(&words[i], lca_word_at(bytes, i), memory_order_release);
}

void lca_table_put(const lca_table *table, const void *key, const void *value)
{
    lca_table_home at = lca_table_home_of(table, key);
    lca_lock(&writing);
    size_t way = way_for(table, at, key);
    lca_table_word *slot = &at.slots[way * at.slot_words];
    atomic_fetch_add(slot, 1);
    store_words(&slot[1], key, table->key_words);
    store_words(&slot[1 + table->key_words], value, table->value_words);
    atomic_fetch_add(slot, 1);
    at.set->tags[way] = at.tag;
    lca_unlock(&writing);
}
