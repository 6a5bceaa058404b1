#include "binary/select.h"

#include <stdlib.h>
#include <string.h>

#include "base/sized.h"

static lca_status fill(const lca_kernels *kernels, const char *name, const lca_device *device,
                       bool *wanted, lca_kernels *selected)
{
    selected->images = kernels->images;
    selected->open_ptx = kernels->open_ptx;
    selected->warning_count = kernels->warning_count;
    memcpy(selected->warnings, kernels->warnings, sizeof selected->warnings);

    lca_status status = name ? lca_kernels_mark_named(kernels, name, wanted) : LCA_OK;
    if (status != LCA_OK)
        return status;
    for (size_t i = 0; i < kernels->count && !name; i++)
        wanted[i] = true;
    if (device) {
        lca_device ours;
        status = LCA_IMPORT(lca_device, &ours, device);
        return status == LCA_OK ? lca_kernels_select_for(kernels, wanted, &ours, selected) : status;
    }
    for (size_t i = 0; i < kernels->count && status == LCA_OK; i++)
        if (wanted[i])
            status = lca_kernels_append(selected, &kernels->items[i]);
    return status;
}

lca_status lca_kernels_select(const lca_kernels *kernels, const char *name,
                              const lca_device *device, lca_kernels **selected)
{
    if (selected)
        *selected = NULL;
    if (!kernels || !selected)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "lca_kernels_select: a list is NULL; pass both");
    bool *wanted = calloc(kernels->count + 1, sizeof *wanted);
    if (!wanted)
        return LCA_FAIL_MEMORY();
    lca_status status = lca_kernels_new(kernels->source_name, selected);
    if (status == LCA_OK)
        status = fill(kernels, name, device, wanted, *selected);
    free(wanted);
    if (status != LCA_OK) {
        lca_kernels_free(*selected);
        *selected = NULL;
    }
    return status;
}
