#include <lz4.h>
#include <stdlib.h>
#include <zstd.h>

#include "binary/bytes.h"
#include "binary/images.h"

enum { LZ4_LARGEST_EXPANSION = 255 };

/* Refuses a false claim before memory is spent on it. */
static bool is_plausible(const lca_image *image)
{
    if (image->length > LCA_LARGEST_IMAGE || image->packed_length > LCA_LARGEST_IMAGE)
        return false;
    if (image->packing == LCA_PACKED_LZ4)
        return image->length / LZ4_LARGEST_EXPANSION <= image->packed_length;
    unsigned long long length = ZSTD_getFrameContentSize(image->packed, image->packed_length);
    return length == ZSTD_CONTENTSIZE_UNKNOWN || length <= image->length;
}

static bool reserve(lca_unpacker *unpacker, size_t length)
{
    if (length < unpacker->capacity)
        return true;
    /* realloc() keeps the pages already touched, which are the costly part of a large buffer. */
    char *buffer = realloc(unpacker->buffer, length + 1);
    if (!buffer)
        return false;
    unpacker->buffer = buffer;
    unpacker->capacity = length + 1;
    return true;
}

static lca_status decompress(const lca_image *image, const char *source_name,
                             lca_unpacker *unpacker, size_t *length)
{
    if (!is_plausible(image))
        return LCA_FAIL_DAMAGED(source_name, "its compressed code");
    if (!reserve(unpacker, (size_t)image->length))
        return LCA_FAIL_MEMORY();
    if (image->packing == LCA_PACKED_LZ4) {
        int size = LZ4_decompress_safe(image->packed, unpacker->buffer, (int)image->packed_length,
                                       (int)image->length);
        *length = (size_t)size;
        return size < 0 ? LCA_FAIL_DAMAGED(source_name, "its compressed code") : LCA_OK;
    }
    if (!unpacker->zstd)
        unpacker->zstd = ZSTD_createDCtx();
    if (!unpacker->zstd)
        return LCA_FAIL_MEMORY();
    *length = ZSTD_decompressDCtx(unpacker->zstd, unpacker->buffer, (size_t)image->length,
                                  image->packed, image->packed_length);
    return ZSTD_isError(*length) ? LCA_FAIL_DAMAGED(source_name, "its compressed code") : LCA_OK;
}

lca_status lca_image_unpack(const lca_image *image, const char *source_name, lca_unpacker *unpacker,
                            const char **bytes, size_t *length)
{
    *bytes = image->packed;
    *length = image->packed_length;
    if (image->packing != LCA_PACKED_NOT) {
        lca_status status = decompress(image, source_name, unpacker, length);
        if (status != LCA_OK)
            return status;
        *bytes = unpacker->buffer;
    }
    while (image->target.is_ptx && *length && (*bytes)[*length - 1] == '\0')
        --*length;
    return LCA_OK;
}

void lca_unpacker_free(lca_unpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->zstd);
    free(unpacker->buffer);
    *unpacker = (lca_unpacker){0};
}
