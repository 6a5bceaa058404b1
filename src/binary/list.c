#include "binary/list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/array.h"
#include "base/printable.h"

enum { CHUNK_BYTES = 64 * 1024 };

typedef struct lca_chunk {
    struct lca_chunk *older;
    size_t room;
    _Alignas(uint64_t) char bytes[];
} lca_chunk;

void *lca_kernels_allocate(lca_kernels *kernels, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    lca_chunk *chunk = kernels->chunks;
    if (!chunk || chunk->room < size) {
        size_t room = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        chunk = malloc(sizeof *chunk + room);
        if (!chunk)
            return NULL;
        chunk->older = kernels->chunks;
        chunk->room = room;
        kernels->chunks = chunk;
    }
    chunk->room -= size;
    return chunk->bytes + chunk->room;
}

const char *lca_kernels_keep(lca_kernels *kernels, const char *text, size_t length)
{
    char *copy = lca_kernels_allocate(kernels, length + 1);
    if (!copy)
        return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    lca_make_printable(copy);
    return copy;
}

void lca_kernels_adopt(lca_kernels *kernels, lca_kernels *from)
{
    lca_chunk **last = &from->chunks;
    while (*last)
        last = &(*last)->older;
    *last = kernels->chunks;
    kernels->chunks = from->chunks;
    from->chunks = NULL;
}

lca_status lca_kernels_new(const char *source_name, lca_kernels **kernels)
{
    if (!source_name)
        source_name = "the input";
    lca_kernels *list = calloc(1, sizeof *list);
    if (list)
        list->source_name = lca_kernels_keep(list, source_name, strlen(source_name));
    if (!list || !list->source_name) {
        free(list);
        *kernels = NULL;
        return LCA_FAIL_MEMORY();
    }
    *kernels = list;
    return LCA_OK;
}

lca_status lca_kernels_append(lca_kernels *kernels, const lca_listed *item)
{
    if (kernels->count == LCA_MOST_KERNELS)
        return LCA_FAIL(LCA_ERR_INPUT, "%s: more than %d kernels; read it in parts",
                        kernels->source_name, LCA_MOST_KERNELS);
    if (LCA_GROW(kernels->items, kernels->count, kernels->capacity) != LCA_OK)
        return LCA_ERR_MEMORY;
    kernels->items[kernels->count++] = *item;
    return LCA_OK;
}

/* Neighbours mostly have the same architecture, and then share its name. */
static const char *keep_arch(lca_kernels *kernels, const char *arch)
{
    const char *last = kernels->count ? kernels->items[kernels->count - 1].kernel.arch : NULL;
    return last && strcmp(last, arch) == 0 ? last : lca_kernels_keep(kernels, arch, strlen(arch));
}

lca_status lca_kernels_add(lca_kernels *kernels, const lca_kernel *kernel, lca_listed **added)
{
    lca_listed item = {.kernel = *kernel, .target = lca_target_parse(kernel->arch)};
    item.kernel.struct_size = sizeof item.kernel;
    item.kernel.name = lca_kernels_keep(kernels, kernel->name, strlen(kernel->name));
    item.kernel.arch = kernel->arch ? keep_arch(kernels, kernel->arch) : NULL;
    if (!item.kernel.name || (kernel->arch && !item.kernel.arch))
        return LCA_FAIL_MEMORY();
    lca_status status = lca_kernels_append(kernels, &item);
    if (status == LCA_OK && added)
        *added = &kernels->items[kernels->count - 1];
    return status;
}

void lca_listed_settle_clusters(lca_listed *item)
{
    static const lca_note grid_counts_clusters = {
        "grid_counts_clusters", "this kernel has __block_size__ with a cluster size, so the grid "
                                "in <<<>>> counts clusters, not blocks"};
    lca_kernel *kernel = &item->kernel;
    if (kernel->required_cluster[0])
        kernel->flags &= ~(uint32_t)LCA_KERNEL_NEEDS_CLUSTER;
    if (lca_volume(kernel->required_cluster) <= 1)
        kernel->flags &= ~(uint32_t)LCA_KERNEL_GRID_OF_CLUSTERS;
    if ((kernel->flags & LCA_KERNEL_GRID_OF_CLUSTERS) && kernel->regs)
        item->caveat = &grid_counts_clusters;
}

const lca_note *lca_listed_caveat(const lca_listed *item, const lca_problem *problem)
{
    bool is_stated =
        item->launch || problem->dynamic_smem || problem->smem_per_thread || problem->smem_callback;
    return is_stated && item->caveat && strcmp(item->caveat->code, "dynamic_smem_missing") == 0
               ? NULL
               : item->caveat;
}

void lca_listed_problem(const lca_listed *item, lca_problem *problem)
{
    const lca_problem *launch = item->launch;
    if (!launch)
        return;
    if (!problem->block[0]) {
        memcpy(problem->block, launch->block, sizeof problem->block);
        memcpy(problem->grid, launch->grid, sizeof problem->grid);
    }
    if (!problem->dims) {
        problem->dims = launch->dims;
        memcpy(problem->size, launch->size, sizeof problem->size);
    }
    if (!problem->mapping)
        problem->mapping = launch->mapping;
    if (!problem->dynamic_smem && !problem->smem_per_thread && !problem->smem_callback)
        problem->dynamic_smem = launch->dynamic_smem;
    if (!problem->cluster)
        problem->cluster = launch->cluster;
    problem->flags |= launch->flags;
}

lca_status lca_kernels_warn(lca_kernels *kernels, const char *code, const char *format, ...)
{
    if (kernels->warning_count == LCA_MOST_WARNINGS)
        return LCA_OK;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *message = lca_kernels_keep(kernels, text, strlen(text));
    if (!message)
        return LCA_FAIL_MEMORY();
    kernels->warnings[kernels->warning_count++] = (lca_note){code, message};
    return LCA_OK;
}

size_t lca_kernels_count(const lca_kernels *kernels)
{
    return kernels ? kernels->count : 0;
}

const lca_kernel *lca_kernels_get(const lca_kernels *kernels, size_t index)
{
    return index < lca_kernels_count(kernels) ? &kernels->items[index].kernel : NULL;
}

const char *lca_kernels_unit(const lca_kernels *kernels, size_t index)
{
    return index < lca_kernels_count(kernels) ? kernels->items[index].unit : NULL;
}

const lca_note *lca_kernels_caveat(const lca_kernels *kernels, size_t index)
{
    return index < lca_kernels_count(kernels) ? kernels->items[index].caveat : NULL;
}

const lca_note *lca_kernels_warning(const lca_kernels *kernels, size_t index)
{
    return kernels && index < kernels->warning_count ? &kernels->warnings[index] : NULL;
}

void lca_kernels_free(lca_kernels *kernels)
{
    if (!kernels)
        return;
    if (kernels->close_ptx)
        kernels->close_ptx(kernels->open_ptx);
    while (kernels->chunks) {
        lca_chunk *older = kernels->chunks->older;
        free(kernels->chunks);
        kernels->chunks = older;
    }
    free(kernels->items);
    free(kernels);
}
