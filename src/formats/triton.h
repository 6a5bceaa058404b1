/* A Triton cache: each kernel's cubin, with the launch that the JSON beside it records. */
#ifndef LCA_FORMATS_TRITON_H
#define LCA_FORMATS_TRITON_H

#include "binary/list.h"

/* Reads a kernel's folder, the cache of such folders, or a folder a few levels above.
 * LCA_ERR_INPUT if it holds no kernel. *kernels is NULL on failure. */
lca_status lca_triton_cache_read(const char *folder, lca_kernels **kernels);

/* Sets `launch` from a kernel's JSON. LCA_ERR_NOT_FOUND, with no message, for other JSON. */
lca_status lca_triton_launch_parse(const void *bytes, size_t length, const char *source_name,
                                   lca_problem *launch);

#endif
