/* What the readers of binary formats share. */
#ifndef LCA_BINARY_BYTES_H
#define LCA_BINARY_BYTES_H

#include <stdbool.h>
#include <string.h>

#include "base/error.h"

#define LCA_FAIL_DAMAGED(source_name, what)                                                        \
    LCA_FAIL(LCA_ERR_INPUT, "%s: %s is damaged or cut short; rebuild it or copy it again",         \
             source_name, what)

/* A little-endian number of up to 8 bytes, at any alignment. */
static inline uint64_t lca_little_endian(const char *bytes, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | (unsigned char)bytes[size];
    return value;
}

static inline uint32_t lca_u16(const char *bytes)
{
    return (uint32_t)lca_little_endian(bytes, sizeof(uint16_t));
}

static inline uint32_t lca_u32(const char *bytes)
{
    return (uint32_t)lca_little_endian(bytes, sizeof(uint32_t));
}

static inline uint64_t lca_u64(const char *bytes)
{
    return lca_little_endian(bytes, sizeof(uint64_t));
}

/* Whether `size` bytes at `offset` lie within `length`, with no overflow. */
static inline bool lca_within(uint64_t offset, uint64_t size, uint64_t length)
{
    return offset <= length && size <= length - offset;
}

static inline bool lca_has_magic(const void *bytes, size_t length, const char *magic)
{
    return length >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

#endif
