/* Memory that is freed all at once, with the growing arrays and the name table that live in it.
 * A failed allocation is remembered, so a pass gives up quietly and its caller checks once. */
#ifndef LCA_PTX_IR_ARENA_H
#define LCA_PTX_IR_ARENA_H

#include "ptx/ir/lexer.h"

/* Starts as {0}. */
typedef struct ptx_arena {
    struct ptx_chunk *chunks;
    char *next;
    size_t left;
    bool failed;
} ptx_arena;

/* Zeroed. NULL on failure. */
void *lca_arena_array(ptx_arena *arena, size_t count, size_t size);
void lca_arena_free(ptx_arena *arena);

/* Adds a zeroed item to an array that only this function has grown, and may move the array.
 * `items` is the address of the array's pointer. NULL on failure. */
void *lca_arena_push(ptx_arena *arena, void *items, uint32_t *count, size_t size);

#define ARENA_ARRAY(arena, type, count) ((type *)lca_arena_array(arena, count, sizeof(type)))
#define ARENA_PUSH(arena, items, count) lca_arena_push(arena, &(items), &(count), sizeof *(items))

/* A number for each pair of a name and a scope. Starts as {0}. */
typedef struct ptx_names {
    struct ptx_name *slots;
    uint32_t capacity;
    uint32_t count;
} ptx_names;

/* 0 if the name was never set. */
uint32_t lca_names_get(const ptx_names *names, ptx_span name, uint64_t scope);
void lca_names_set(ptx_arena *arena, ptx_names *names, ptx_span name, uint64_t scope,
                   uint32_t number);

static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

#endif
