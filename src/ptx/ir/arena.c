#include "ptx/ir/arena.h"

#include <stddef.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 32 << 10, FIRST_CAPACITY = 16 };

struct ptx_chunk {
    struct ptx_chunk *previous;
    max_align_t bytes[];
};

struct ptx_name {
    ptx_span name;
    uint64_t scope;
    uint32_t number;
};

static void *add_chunk(ptx_arena *arena, size_t bytes)
{
    struct ptx_chunk *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk) {
        arena->failed = true;
        return NULL;
    }
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *lca_arena_array(ptx_arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        arena->failed = true;
    if (arena->failed)
        return NULL;
    size_t bytes = (count * size / sizeof(max_align_t) + 1) * sizeof(max_align_t);
    if (bytes > CHUNK_BYTES / 4)
        return add_chunk(arena, bytes);
    if (bytes > arena->left) {
        arena->next = add_chunk(arena, CHUNK_BYTES);
        if (!arena->next)
            return NULL;
        arena->left = CHUNK_BYTES;
    }
    arena->left -= bytes;
    arena->next += bytes;
    return arena->next - bytes;
}

void lca_arena_free(ptx_arena *arena)
{
    while (arena->chunks) {
        struct ptx_chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    *arena = (ptx_arena){0};
}

void *lca_arena_push(ptx_arena *arena, void *items, uint32_t *count, size_t size)
{
    char *array = NULL;
    memcpy(&array, items, sizeof array);
    bool full = *count == 0 || (*count >= FIRST_CAPACITY && (*count & (*count - 1)) == 0);
    if (full) {
        char *larger = lca_arena_array(arena, *count ? 2 * (size_t)*count : FIRST_CAPACITY, size);
        if (!larger)
            return NULL;
        if (*count)
            memcpy(larger, array, *count * size);
        array = larger;
        memcpy(items, &array, sizeof array);
    }
    return array + (*count)++ * size;
}

static struct ptx_name *find_slot(const ptx_names *names, ptx_span name, uint64_t scope)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = 131 * hash + (unsigned char)name.at[i];
    for (hash = hash_step(hash_step(0, hash), scope);; hash++) {
        struct ptx_name *slot = &names->slots[hash & (names->capacity - 1)];
        if (!slot->number || (slot->scope == scope && span_equals(slot->name, name)))
            return slot;
    }
}

uint32_t lca_names_get(const ptx_names *names, ptx_span name, uint64_t scope)
{
    return names->count ? find_slot(names, name, scope)->number : 0;
}

void lca_names_set(ptx_arena *arena, ptx_names *names, ptx_span name, uint64_t scope,
                   uint32_t number)
{
    if (2 * names->count >= names->capacity) {
        ptx_names larger = {NULL, names->capacity ? 2 * names->capacity : 256, names->count};
        larger.slots = ARENA_ARRAY(arena, struct ptx_name, larger.capacity);
        if (!larger.slots)
            return;
        for (const struct ptx_name *old = names->slots; names->capacity--; old++)
            if (old->number)
                *find_slot(&larger, old->name, old->scope) = *old;
        *names = larger;
    }
    struct ptx_name *slot = find_slot(names, name, scope);
    names->count += !slot->number;
    *slot = (struct ptx_name){name, scope, number};
}
