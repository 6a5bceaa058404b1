/* Fatbins: containers of one translation unit's device code, compiled for several targets. */
#ifndef LCA_BINARY_FATBIN_H
#define LCA_BINARY_FATBIN_H

#include "binary/images.h"

bool lca_is_fatbin(const void *bytes, size_t length);

/* Indexes containers that lie back to back. Each image starts as a copy of `model`. */
lca_status lca_fatbin_index(const char *bytes, size_t length, const char *source_name,
                            const lca_image *model, lca_images *images);

#endif
