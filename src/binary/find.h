/* Finding the fatbins and cubins in host files. */
#ifndef LCA_BINARY_FIND_H
#define LCA_BINARY_FIND_H

#include "binary/images.h"

/* Whether the bytes begin as an ELF file, a static archive or a fatbin does. */
bool lca_is_binary(const void *bytes, size_t length);

/* Indexes a cubin, fatbin, object, archive, shared library or executable, and unpacks nothing.
 * A binary with no device code is LCA_OK with no images. Free the index after a failure too. */
lca_status lca_images_find(const void *bytes, size_t length, const char *source_name,
                           lca_images *images);

#endif
