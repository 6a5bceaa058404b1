#include "binary/ptx.h"

#include <stdlib.h>
#include <string.h>

#include "ptx/ir/module.h"

static const lca_note regs_unknown = {
    "regs_unknown", "this is PTX, whose register count is not known until it is compiled for a "
                    "GPU, so registers set no limit here"};

static uint32_t flags_of(const ptx_function *function, const ptx_usage *usage)
{
    return (function->explicit_cluster ? LCA_KERNEL_NEEDS_CLUSTER : 0) |
           (function->blocks_are_clusters ? LCA_KERNEL_GRID_OF_CLUSTERS : 0) |
           (usage->allocates_tensor_memory ? LCA_KERNEL_TENSOR_MEMORY : 0);
}

static lca_status add_kernel(const ptx_module *module, const ptx_function *function,
                             const lca_image *image, lca_kernels *kernels)
{
    ptx_usage usage;
    lca_status status = lca_ptx_usage(module, function, &usage);
    if (status != LCA_OK)
        return status;
    lca_target_name arch = lca_target_format(image->target);
    char *name = strndup(function->name.at, function->name.length);
    if (!name)
        return LCA_FAIL_MEMORY();
    lca_kernel kernel = {.flags = flags_of(function, &usage),
                         .name = name,
                         .arch = arch.text,
                         .static_smem = usage.static_smem,
                         .barriers = usage.barriers,
                         .max_block_threads = function->max_block_threads,
                         .max_cluster = function->max_cluster};
    memcpy(kernel.required_block, function->required_block, sizeof kernel.required_block);
    memcpy(kernel.required_cluster, function->required_cluster, sizeof kernel.required_cluster);
    lca_listed *item = NULL;
    status = lca_kernels_add(kernels, &kernel, &item);
    free(name);
    if (status != LCA_OK)
        return status;
    item->image = image;
    item->unit = image->unit;
    item->caveat = &regs_unknown;
    lca_listed_settle_clusters(item);
    return LCA_OK;
}

lca_status lca_ptx_kernels_read(const char *text, size_t length, lca_image *image,
                                lca_kernels *kernels)
{
    ptx_module module;
    lca_status status = lca_ptx_module_read(text, length, kernels->source_name, &module);
    if (status == LCA_OK && !image->target.cc) {
        image->target = lca_target_parse(module.target);
        image->target.is_ptx = true;
    }
    for (size_t i = 0; status == LCA_OK && i < module.function_count; i++)
        if (module.functions[i].is_kernel)
            status = add_kernel(&module, &module.functions[i], image, kernels);
    lca_ptx_module_free(&module);
    return status;
}
