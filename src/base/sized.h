/* Copying structs that begin with struct_size between a caller's release and ours. */
#ifndef LCA_BASE_SIZED_H
#define LCA_BASE_SIZED_H

#include <string.h>

#include "base/error.h"

enum { LCA_LARGEST_STRUCT = 1 << 16 };

static inline lca_status lca_sized_check(const void *theirs, const char *type, uint32_t *size)
{
    if (!theirs)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the %s is NULL; pass the address of one", type);
    memcpy(size, theirs, sizeof *size);
    if (*size < 2 * sizeof *size || *size > LCA_LARGEST_STRUCT)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "the %s has a struct_size of %u; start it from its LCA_*_INIT macro", type,
                        (unsigned)*size);
    return LCA_OK;
}

/* Fields that the caller's release lacks become zero. Fields that ours lacks must be zero. */
static inline lca_status lca_sized_import(void *ours, uint32_t our_size, const void *theirs,
                                          const char *type)
{
    uint32_t size = 0;
    lca_status status = lca_sized_check(theirs, type, &size);
    if (status != LCA_OK)
        return status;
    for (uint32_t i = our_size; i < size; i++)
        if (((const unsigned char *)theirs)[i])
            return LCA_FAIL(LCA_ERR_VERSION,
                            "the %s sets a field that lcadvise %s lacks; upgrade the library", type,
                            LCA_VERSION);
    memset(ours, 0, our_size);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    memcpy(ours, &our_size, sizeof our_size);
    return LCA_OK;
}

/* Writes as much as the caller's struct holds, and keeps its struct_size. */
static inline lca_status lca_sized_export(void *theirs, const void *ours, uint32_t our_size,
                                          const char *type)
{
    uint32_t size = 0;
    lca_status status = lca_sized_check(theirs, type, &size);
    if (status != LCA_OK)
        return status;
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    memcpy(theirs, &size, sizeof size);
    return LCA_OK;
}

#define LCA_IMPORT(type, ours, theirs) lca_sized_import(ours, sizeof(type), theirs, #type)
#define LCA_EXPORT(type, theirs, ours) lca_sized_export(theirs, ours, sizeof(type), #type)

#endif
