/* The device code inside a binary: an index of its cubins and PTX, unpacked on demand. */
#ifndef LCA_BINARY_IMAGES_H
#define LCA_BINARY_IMAGES_H

#include <lcadvise/lcadvise.h>

#include "gpu/target.h"

/* Packed code may claim this many bytes an image, and this multiple of the file beyond that. */
enum { LCA_LARGEST_IMAGE = 512 << 20, LCA_LARGEST_EXPANSION = 200 };

typedef enum lca_packing { LCA_PACKED_NOT, LCA_PACKED_LZ4, LCA_PACKED_ZSTD } lca_packing;

/* One cubin or PTX module (see target.is_ptx). Its code stays in the binary's bytes. */
typedef struct lca_image {
    lca_target target;
    lca_packing packing;
    bool relocatable; /* Compiled with -rdc, and not yet through the device linker. */
    bool superseded;  /* Relocatable, in a file that also holds the device linker's output. */
    size_t container; /* Images with the same number are alternatives: a GPU loads one of them. */
    const char *unit; /* The archive member or source file, or NULL. The index owns it. */
    const char *packed;
    size_t packed_length;
    uint64_t length; /* Unpacked, as the file claims. */
} lca_image;

/* Starts as {0}. In the file's order. */
typedef struct lca_images {
    lca_image *items;
    size_t count;
    size_t capacity;
    size_t container_count;
    /* Containers and members whose code is in a form with no figures, such as link-time IR. */
    size_t unread_count;
    const char *unread_form; /* These two are of the first. */
    char unread_unit[256];
} lca_images;

static inline bool lca_starts_container(const lca_images *images, size_t index)
{
    return index == 0 || images->items[index - 1].container != images->items[index].container;
}

/* Appends a copy of `image` and of its unit. */
lca_status lca_images_add(lca_images *images, const lca_image *image);
void lca_images_add_unread(lca_images *images, const lca_image *model, const char *form);
void lca_images_free(lca_images *images);

/* Memory that one unpacking after another reuses. Starts as {0}. */
typedef struct lca_unpacker {
    char *buffer;
    size_t capacity;
    struct ZSTD_DCtx_s *zstd;
} lca_unpacker;

/* The bytes last until the unpacker's next use. PTX comes without its terminator and padding. */
lca_status lca_image_unpack(const lca_image *image, const char *source_name, lca_unpacker *unpacker,
                            const char **bytes, size_t *length);
void lca_unpacker_free(lca_unpacker *unpacker);

#endif
