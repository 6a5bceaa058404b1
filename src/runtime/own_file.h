/* The file that an address in this process was loaded from, and the kernels in it.
 * The caller lets one thread in at a time. */
#ifndef LCA_RUNTIME_OWN_FILE_H
#define LCA_RUNTIME_OWN_FILE_H

#include "base/file.h"
#include "base/identity.h"
#include "binary/images.h"
#include "ptx/ir/module.h"

typedef struct lca_own_file {
    struct stat identity;
    lca_file contents;
    lca_images images;
    ptx_arena arena;
    ptx_names kernels; /* Of the containers that were listed. */
    bool *is_listed;   /* By container. */
    lca_unpacker cubin_unpacker;
    lca_unpacker ptx_unpacker;
    const lca_image *open_ptx; /* Kernels of one module tend to be launched together. */
    ptx_module module;
} lca_own_file;

/* The images that a GPU chooses among. */
typedef struct lca_container {
    const lca_image *first;
    const lca_image *end;
} lca_container;

/* The file stays open for later calls, and the pointer holds until the next. */
lca_status lca_own_file_at(const void *address, lca_own_file **file);

/* Steps to the next container with a function of this name. `container` starts as {0}.
 * LCA_ERR_NOT_FOUND after the last. */
lca_status lca_own_file_find(lca_own_file *file, const char *name, lca_container *container);

/* The module holds until the next call on the file. */
lca_status lca_own_file_ptx(lca_own_file *file, const lca_image *image, const ptx_module **module);

/* Calls `visit` with the name and machine code of each function in a cubin. */
typedef void lca_code_visitor(ptx_span name, ptx_span code, void *context);
lca_status lca_own_file_walk_cubin(lca_own_file *file, const lca_image *image,
                                   lca_code_visitor *visit, void *context);

/* FNV-1a. Saved tunings hold digests, so it must stay as it is. */
#define LCA_DIGEST_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t lca_digest_add(uint64_t digest, ptx_span bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        digest = (digest ^ (unsigned char)bytes.at[i]) * UINT64_C(0x100000001b3);
    return digest;
}

#endif
