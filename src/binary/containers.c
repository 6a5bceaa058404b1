#include "binary/containers.h"

#include <stdatomic.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "base/os.h"
#include "binary/cubin.h"
#include "binary/ptx.h"

enum {
    MOST_READERS = 4,
    BYTES_WORTH_A_READER = 8 << 20,
    BUFFER_BUDGET = 128 << 20 /* For all readers: each may come to hold the largest image. */
};

typedef struct work {
    lca_images *images;
    atomic_size_t next; /* The first image that no reader has looked at. */
    atomic_bool failed;
} work;

typedef struct reader {
    work *shared;
    lca_kernels *kernels; /* What it has read, in the file's order. */
    size_t merged;
    lca_status status;
    size_t failed_at;
    char error[1024]; /* lca_error() belongs to the thread. */
} reader;

/* A container's PTX repeats the kernels of its cubins, so it is read only if there are none. */
static lca_status read_container(lca_images *images, lca_image *first, lca_unpacker *unpacker,
                                 lca_kernels *kernels)
{
    const lca_image *end = first;
    bool has_cubin = false;
    for (; end < images->items + images->count && end->container == first->container; end++)
        has_cubin |= !end->target.is_ptx;
    lca_status status = LCA_OK;
    for (lca_image *image = first; image < end && status == LCA_OK; image++) {
        if (image->superseded || (image->target.is_ptx && has_cubin))
            continue;
        const char *bytes = NULL;
        size_t length = 0;
        status = lca_image_unpack(image, kernels->source_name, unpacker, &bytes, &length);
        if (status == LCA_OK)
            status = has_cubin ? lca_cubin_read(bytes, length, image, kernels)
                               : lca_ptx_kernels_read(bytes, length, image, kernels);
    }
    return status;
}

static void *read_share(void *context)
{
    reader *self = context;
    lca_images *images = self->shared->images;
    lca_unpacker unpacker = {0};
    size_t at = 0;
    while (!atomic_load(&self->shared->failed) &&
           (at = atomic_fetch_add(&self->shared->next, 1)) < images->count) {
        if (!lca_starts_container(images, at))
            continue;
        self->status = read_container(images, &images->items[at], &unpacker, self->kernels);
        if (self->status != LCA_OK) {
            self->failed_at = at;
            snprintf(self->error, sizeof self->error, "%s", lca_error());
            atomic_store(&self->shared->failed, true);
        }
    }
    lca_unpacker_free(&unpacker);
    return NULL;
}

static size_t count_readers(const lca_images *images)
{
    uint64_t total = 0;
    uint64_t largest = 0;
    for (const lca_image *image = images->items; image < images->items + images->count; image++)
        if (image->packing != LCA_PACKED_NOT && !image->target.is_ptx) {
            total += image->length;
            largest = image->length > largest ? image->length : largest;
        }
    size_t count = total < BYTES_WORTH_A_READER ? 1 : lca_least(lca_core_count(), MOST_READERS);
    while (count > 1 && (count * BYTES_WORTH_A_READER > total || count * largest > BUFFER_BUDGET))
        count--;
    return count;
}

/* The first failure in the file's order, so that the message does not depend on the threads. */
static lca_status first_failure(const reader *readers, size_t count)
{
    const reader *first = NULL;
    for (const reader *one = readers; one < readers + count; one++)
        if (one->status != LCA_OK && (!first || one->failed_at < first->failed_at))
            first = one;
    return first ? LCA_FAIL(first->status, "%s", first->error) : LCA_OK;
}

static const lca_listed *unmerged(const reader *one)
{
    return one->merged < one->kernels->count ? &one->kernels->items[one->merged] : NULL;
}

static lca_status merge(reader *readers, size_t count, lca_kernels *kernels)
{
    lca_status status = LCA_OK;
    while (status == LCA_OK) {
        reader *earliest = NULL;
        for (reader *one = readers; one < readers + count; one++)
            if (unmerged(one) && (!earliest || unmerged(one)->image < unmerged(earliest)->image))
                earliest = one;
        if (!earliest)
            break;
        status = lca_kernels_append(kernels, &earliest->kernels->items[earliest->merged++]);
    }
    for (size_t i = 0; i < count; i++)
        lca_kernels_adopt(kernels, readers[i].kernels);
    return status;
}

lca_status lca_containers_read(lca_images *images, lca_kernels *kernels)
{
    work shared = {.images = images};
    reader readers[MOST_READERS] = {{0}};
    size_t count = count_readers(images);
    lca_status status = LCA_OK;
    for (size_t i = 0; i < MOST_READERS; i++)
        readers[i].shared = &shared;
    for (size_t i = 0; i < count && status == LCA_OK; i++)
        status = lca_kernels_new(kernels->source_name, &readers[i].kernels);
    if (status == LCA_OK) {
        lca_work_in_parallel(read_share, readers, count, sizeof *readers);
        status = first_failure(readers, count);
    }
    if (status == LCA_OK)
        status = merge(readers, count, kernels);
    for (size_t i = 0; i < count; i++)
        lca_kernels_free(readers[i].kernels);
    return status;
}
