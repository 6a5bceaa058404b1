/* Arrays that grow on the heap. */
#ifndef LCA_BASE_ARRAY_H
#define LCA_BASE_ARRAY_H

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Makes room for one item after the first `count`. `items` is the address of the array's pointer,
 * which starts as NULL with a capacity of 0. After LCA_ERR_MEMORY the array is as it was. */
static inline lca_status lca_array_grow(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return LCA_OK;
    void *grown = NULL;
    memcpy(&grown, items, sizeof grown);
    grown = count < SIZE_MAX / 4 / size ? realloc(grown, (2 * count + 4) * size) : NULL;
    if (!grown)
        return LCA_FAIL_MEMORY();
    memcpy(items, &grown, sizeof grown);
    *capacity = 2 * count + 4;
    return LCA_OK;
}

#define LCA_GROW(items, count, capacity)                                                           \
    lca_array_grow(&(items), count, &(capacity), sizeof *(items))

#endif
