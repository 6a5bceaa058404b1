/* 64-bit digests that tell kernels and problems apart. Saved tunings hold them, so the formula must
 * stay as it is. They are no defence against someone who wants a collision. */
#ifndef LCA_BASE_DIGEST_H
#define LCA_BASE_DIGEST_H

#include <stdint.h>
#include <string.h>

static inline uint64_t lca_digest_word(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15U;
    digest = (digest ^ digest >> 32) * 0xd6e8feb86659fd93U;
    return digest ^ digest >> 29;
}

static inline uint64_t lca_digest(uint64_t digest, const void *bytes, size_t size)
{
    const char *at = bytes;
    uint64_t word = 0;
    digest = lca_digest_word(digest, size);
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        digest = lca_digest_word(digest, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | (unsigned char)*at++;
    return lca_digest_word(digest, word);
}

#endif
