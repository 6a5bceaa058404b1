/* A cache of plain values, of a fixed size, that threads read without writing to anything shared.
 *
 * A key belongs to one set of a few slots, and a new key replaces the set's oldest. Each slot has a
 * version that is odd while it is being written, so a reader can tell that its copy was torn. The
 * storage is static: nothing is allocated, and pages that are never used cost no memory. */
#ifndef LCA_RUNTIME_TABLE_H
#define LCA_RUNTIME_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/digest.h"

enum { LCA_TABLE_WAYS = 8 };

typedef _Atomic uint64_t lca_table_word;

typedef struct lca_table_set {
    _Atomic uint32_t tags[LCA_TABLE_WAYS]; /* Part of each key's hash; 0 in an empty slot. */
    uint32_t oldest;
} lca_table_set;

typedef struct lca_table {
    lca_table_set *sets;
    lca_table_word *slots; /* Each is a version, a key and a value. */
    size_t set_count;
    size_t key_words;
    size_t value_words;
} lca_table;

/* Keys are compared as bytes, so they must have no padding. */
#define LCA_TABLE(name, key_type, value_type, capacity)                                            \
    _Static_assert(sizeof(key_type) % 8 == 0 && sizeof(value_type) % 8 == 0, "whole words");       \
    _Static_assert(((capacity) & ((capacity)-1)) == 0, "a power of two");                          \
    static lca_table_set name##_sets[(capacity) / LCA_TABLE_WAYS];                                 \
    static lca_table_word                                                                          \
        name##_slots[(capacity) * (1 + (sizeof(key_type) + sizeof(value_type)) / 8)];              \
    static const lca_table name = {name##_sets, name##_slots, (capacity) / LCA_TABLE_WAYS,         \
                                   sizeof(key_type) / 8, sizeof(value_type) / 8}

void lca_table_put(const lca_table *table, const void *key, const void *value);

/* Reading is inline so that a table's sizes are constants, which halves the time of a hit. */
#define LCA_TABLE_INLINE static inline __attribute__((always_inline))

/* Where a key belongs. */
typedef struct lca_table_home {
    lca_table_set *set;
    lca_table_word *slots;
    size_t slot_words;
    uint32_t tag;
} lca_table_home;

LCA_TABLE_INLINE uint64_t lca_word_at(const void *bytes, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)bytes + index * sizeof word, sizeof word);
    return word;
}

LCA_TABLE_INLINE lca_table_home lca_table_home_of(const lca_table *table, const void *key)
{
    /* Quicker than a digest, since the products do not wait for one another. */
    uint64_t hash = 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < table->key_words; i++)
        hash += lca_word_at(key, i) * (0x9e3779b97f4a7c15U + i * 0x6a09e667f3bcc908U);
    hash = lca_digest_word(0, hash);
    size_t set = hash & (table->set_count - 1);
    size_t slot_words = 1 + table->key_words + table->value_words;
    return (lca_table_home){&table->sets[set], &table->slots[set * LCA_TABLE_WAYS * slot_words],
                            slot_words, (uint32_t)(hash >> 32) | 1};
}

LCA_TABLE_INLINE bool lca_table_holds(const lca_table *table, lca_table_word *slot, const void *key)
{
    uint64_t difference = 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < table->key_words; i++)
        difference |=
            atomic_load_explicit(&slot[1 + i], memory_order_acquire) ^ lca_word_at(key, i);
    return !difference;
}

/* False, with *value undefined, if the key is absent or is being written at this moment. */
LCA_TABLE_INLINE bool lca_table_get(const lca_table *table, const void *key, void *value)
{
    lca_table_home home = lca_table_home_of(table, key);
    for (size_t way = 0; way < LCA_TABLE_WAYS; way++) {
        if (atomic_load_explicit(&home.set->tags[way], memory_order_acquire) != home.tag)
            continue;
        lca_table_word *slot = &home.slots[way * home.slot_words];
        uint64_t version = atomic_load_explicit(slot, memory_order_acquire);
        if (!lca_table_holds(table, slot, key))
            continue;
        lca_table_word *stored = &slot[1 + table->key_words];
#pragma GCC unroll 16
        for (size_t i = 0; i < table->value_words; i++) {
            uint64_t word = atomic_load_explicit(&stored[i], memory_order_acquire);
            memcpy((char *)value + i * sizeof word, &word, sizeof word);
        }
        return version % 2 == 0 && atomic_load_explicit(slot, memory_order_relaxed) == version;
    }
    return false;
}

#endif
