/* NVIDIA does not document this layout. It was checked against nvcc 12.4 and 13.0. */
#include "binary/fatbin.h"

#include "binary/bytes.h"

/* Offsets in a container's header, then the header's least size. */
enum { CONTAINER_HEADER_SIZE = 6, CONTAINER_BODY_SIZE = 8, CONTAINER_LEAST = 16 };

/* The same for an entry. Fields past ENTRY_LEAST exist when the entry is packed. */
enum {
    ENTRY_KIND = 0,
    ENTRY_HEADER_SIZE = 4,
    ENTRY_PADDED_SIZE = 8,
    ENTRY_PACKED_SIZE = 16,
    ENTRY_CC = 28,
    ENTRY_NAME_OFFSET = 32,
    ENTRY_NAME_LENGTH = 36,
    ENTRY_FLAGS = 40,
    ENTRY_LEAST = 48,
    ENTRY_UNPACKED_SIZE = 56
};

enum { KIND_PTX = 1, KIND_CUBIN = 2, KIND_LTO = 8, KIND_TILE = 128 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_A_TARGET = 0x100000, FLAG_F_TARGET = 0x200000 };

bool lca_is_fatbin(const void *bytes, size_t length)
{
    return lca_has_magic(bytes, length, "\x50\xed\x55\xba");
}

/* False if the header contradicts itself. */
static bool describe(const char *entry, size_t header_size, size_t padded_size, lca_image *image)
{
    uint64_t flags = lca_u64(entry + ENTRY_FLAGS);
    image->target.cc = lca_u32(entry + ENTRY_CC);
    image->target.is_ptx = lca_u16(entry + ENTRY_KIND) == KIND_PTX;
    if (flags & (FLAG_A_TARGET | FLAG_F_TARGET))
        image->target.suffix = flags & FLAG_A_TARGET ? 'a' : 'f';

    size_t name_offset = lca_u32(entry + ENTRY_NAME_OFFSET);
    uint64_t name_length = lca_u32(entry + ENTRY_NAME_LENGTH);
    if (!image->unit && name_length && lca_within(name_offset, name_length + 1, header_size) &&
        entry[name_offset + name_length] == '\0')
        image->unit = entry + name_offset;

    image->packed = entry + header_size;
    image->length = image->packed_length = padded_size;
    if (!(flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return true;
    if (!lca_within(ENTRY_UNPACKED_SIZE, sizeof(uint64_t), header_size))
        return false;
    image->packing = flags & FLAG_ZSTD ? LCA_PACKED_ZSTD : LCA_PACKED_LZ4;
    image->packed_length = lca_u32(entry + ENTRY_PACKED_SIZE);
    image->length = lca_u64(entry + ENTRY_UNPACKED_SIZE);
    return image->packed_length <= padded_size;
}

static lca_status index_entries(const char *entry, size_t length, const char *source_name,
                                const lca_image *model, lca_images *images)
{
    size_t container = images->container_count++;
    size_t count_before = images->count;
    const char *other_form = NULL;
    lca_status status = LCA_OK;
    while (length && status == LCA_OK) {
        if (length < ENTRY_LEAST)
            return LCA_FAIL_DAMAGED(source_name, "a fatbin entry");
        size_t header_size = lca_u32(entry + ENTRY_HEADER_SIZE);
        uint64_t padded_size = lca_u64(entry + ENTRY_PADDED_SIZE);
        if (header_size < ENTRY_LEAST || !lca_within(header_size, padded_size, length))
            return LCA_FAIL_DAMAGED(source_name, "a fatbin entry");

        uint32_t kind = lca_u16(entry + ENTRY_KIND);
        if (kind == KIND_PTX || kind == KIND_CUBIN) {
            lca_image image = *model;
            image.container = container;
            status = describe(entry, header_size, padded_size, &image)
                         ? lca_images_add(images, &image)
                         : LCA_FAIL_DAMAGED(source_name, "a fatbin entry");
        } else if (!other_form) {
            other_form = kind == KIND_LTO    ? "link-time IR; give the linked file"
                         : kind == KIND_TILE ? "Tile IR; build it with -arch=sm_NN"
                                             : "of a kind that is not known; build it with "
                                               "-arch=sm_NN";
        }
        entry += header_size + padded_size;
        length -= header_size + padded_size;
    }
    if (other_form && images->count == count_before)
        lca_images_add_unread(images, model, other_form);
    return status;
}

lca_status lca_fatbin_index(const char *bytes, size_t length, const char *source_name,
                            const lca_image *model, lca_images *images)
{
    lca_status status = LCA_OK;
    for (size_t at = 0; at < length && status == LCA_OK;) {
        if (!bytes[at]) { /* The linker aligns each container. */
            at++;
            continue;
        }
        if (length - at < CONTAINER_LEAST || !lca_is_fatbin(bytes + at, length - at))
            return LCA_FAIL_DAMAGED(source_name, "a fatbin");
        size_t header_size = lca_u16(bytes + at + CONTAINER_HEADER_SIZE);
        uint64_t body_size = lca_u64(bytes + at + CONTAINER_BODY_SIZE);
        if (header_size < CONTAINER_LEAST || !lca_within(header_size, body_size, length - at))
            return LCA_FAIL_DAMAGED(source_name, "a fatbin");
        status = index_entries(bytes + at + header_size, body_size, source_name, model, images);
        at += header_size + body_size;
    }
    return status;
}
