/* Telling what kind of file the bytes are, and handing its parts to their readers. */
#include <stdlib.h>

#include "base/decode.h"
#include "binary/bytes.h"
#include "binary/containers.h"
#include "binary/find.h"
#include "binary/ptx.h"
#include "formats/log/log.h"
#include "formats/profile/ncu.h"
#include "ptx/ir/module.h"

/* Moves an index into the list's memory, so that the list needs no code of ours to free it. */
static lca_status keep_images(lca_kernels *kernels, const lca_images *found, lca_images **kept)
{
    lca_images *copy = lca_kernels_allocate(kernels, sizeof *copy);
    lca_image *items = lca_kernels_allocate(kernels, found->count * sizeof *items);
    if (!copy || !items)
        return LCA_FAIL_MEMORY();
    for (size_t i = 0; i < found->count; i++) {
        const char *unit = found->items[i].unit;
        items[i] = found->items[i];
        items[i].unit = unit ? lca_kernels_keep(kernels, unit, strlen(unit)) : NULL;
        if (unit && !items[i].unit)
            return LCA_FAIL_MEMORY();
    }
    *copy = *found;
    copy->items = items;
    kernels->images = *kept = copy;
    return lca_kernels_enable_traits(kernels);
}

static lca_status read_images(const lca_images *found, lca_kernels *kernels)
{
    lca_images *images = NULL;
    lca_status status = keep_images(kernels, found, &images);
    return status == LCA_OK ? lca_containers_read(images, kernels) : status;
}

static int by_name_and_cc(const void *left, const void *right)
{
    const lca_listed *a = left;
    const lca_listed *b = right;
    int order = strcmp(a->kernel.name, b->kernel.name);
    return order ? order : (a->target.cc > b->target.cc) - (a->target.cc < b->target.cc);
}

/* An archive may hold the device linker's output beside the relocatable code that went into it. */
static lca_status drop_relinked(lca_kernels *kernels)
{
    size_t linked_count = 0;
    for (size_t i = 0; i < kernels->count; i++)
        linked_count += !kernels->items[i].image->relocatable;
    if (!linked_count || linked_count == kernels->count)
        return LCA_OK;
    lca_listed *linked = calloc(linked_count, sizeof *linked);
    if (!linked)
        return LCA_FAIL_MEMORY();
    for (size_t i = 0, count = 0; i < kernels->count; i++)
        if (!kernels->items[i].image->relocatable)
            linked[count++] = kernels->items[i];
    qsort(linked, linked_count, sizeof *linked, by_name_and_cc);
    size_t kept = 0;
    for (size_t i = 0; i < kernels->count; i++)
        if (!kernels->items[i].image->relocatable ||
            !bsearch(&kernels->items[i], linked, linked_count, sizeof *linked, by_name_and_cc))
            kernels->items[kept++] = kernels->items[i];
    kernels->count = kept;
    free(linked);
    return LCA_OK;
}

static lca_status refuse_empty(const lca_images *images, const char *source_name)
{
    return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s: no kernels: %s", source_name,
                    images->count ? "its device code has no __global__ function; give a file that "
                                    "has one, or that instantiates the template"
                                  : "it holds no CUDA device code; give a file that nvcc compiled "
                                    "from a .cu source");
}

static lca_status warn_of_unread(const lca_images *images, lca_kernels *kernels)
{
    lca_text where = {0};
    if (*images->unread_unit)
        lca_text_add(&where, " in %s", images->unread_unit);
    if (images->unread_count > 1)
        lca_text_add(&where, ", and in %zu more,", images->unread_count - 1);
    lca_status status = lca_text_status(&where);
    if (status == LCA_OK)
        status = lca_kernels_warn(
            kernels, "unread_code", "%s: device code%s is left out, since it is %s",
            kernels->source_name, lca_text_string(&where), images->unread_form);
    lca_text_free(&where);
    return status == LCA_OK && !kernels->count
               ? LCA_FAIL(LCA_ERR_INPUT, "%s", kernels->warnings[0].message)
               : status;
}

static lca_status read_binary(const void *bytes, size_t length, lca_kernels *kernels)
{
    lca_images found = {0};
    lca_status status = lca_images_find(bytes, length, kernels->source_name, &found);
    if (status == LCA_OK)
        status = read_images(&found, kernels);
    if (status == LCA_OK)
        status = drop_relinked(kernels);
    if (status == LCA_OK && found.unread_count)
        status = warn_of_unread(&found, kernels);
    if (status == LCA_OK && !kernels->count)
        status = refuse_empty(&found, kernels->source_name);
    lca_images_free(&found);
    return status;
}

static lca_status read_ptx(const char *text, size_t length, lca_kernels *kernels)
{
    lca_image image = {
        .target.is_ptx = true, .packed = text, .packed_length = length, .length = length};
    lca_images one = {.items = &image, .count = 1, .container_count = 1};
    lca_status status = read_images(&one, kernels);
    return status == LCA_OK && !kernels->count ? refuse_empty(&one, kernels->source_name) : status;
}

static lca_status read_log(const char *bytes, size_t length, lca_kernels *kernels)
{
    lca_status status = lca_log_read(bytes, length, kernels->source_name, kernels);
    if (status == LCA_OK && !kernels->count)
        status = lca_ncu_read(bytes, length, kernels);
    if (status == LCA_OK && !kernels->count && memmem(bytes, length, "\"num_warps\"", 11))
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: Triton's JSON has no register count; name the folder that holds it",
                        kernels->source_name);
    if (status == LCA_OK && !kernels->count)
        return LCA_FAIL(
            LCA_ERR_INPUT,
            "%s: no kernels: it is not a binary, PTX, a profile, or a log with their figures; "
            "rebuild with -Xptxas -v and keep standard error (2>&1), or give the "
            "compiled file",
            kernels->source_name);
    return status;
}

/* PTX that was saved with a byte-order mark is kept decoded, for its traits. */
static lca_status read_marked_text(const void *bytes, size_t length, lca_kernels *kernels)
{
    lca_text text = {0};
    lca_status status = lca_text_decode(bytes, length, kernels->source_name, &text);
    if (status != LCA_OK)
        return status;
    if (lca_ptx_detect(lca_text_string(&text), text.length)) {
        char *kept = lca_kernels_allocate(kernels, text.length);
        status = kept ? read_ptx(memcpy(kept, text.bytes, text.length), text.length, kernels)
                      : LCA_FAIL_MEMORY();
    } else {
        status = read_log(lca_text_string(&text), text.length, kernels);
    }
    lca_text_free(&text);
    return status;
}

static lca_status read_any(const char *bytes, size_t length, lca_kernels *kernels)
{
    if (lca_is_binary(bytes, length))
        return read_binary(bytes, length, kernels);
    if (lca_has_magic(bytes, length, "MZ\x90"))
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: Windows binaries are not read; give the output of cuobjdump "
                        "-res-usage, or a cubin from cuobjdump -xelf all",
                        kernels->source_name);
    if (lca_has_magic(bytes, length, "NVR") && length > 3 && !bytes[3])
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: Nsight Compute's own reports are not read; give the output of ncu "
                        "--import FILE --csv --print-units base",
                        kernels->source_name);
    if (length > LCA_LARGEST_IMAGE)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: not a binary, and too large for text; check that it is the right file",
                        kernels->source_name);
    if (lca_has_magic(bytes, length, "\xef\xbb\xbf") || lca_has_magic(bytes, length, "\xff\xfe") ||
        lca_has_magic(bytes, length, "\xfe\xff"))
        return read_marked_text(bytes, length, kernels);
    if (lca_ptx_detect(bytes, length))
        return read_ptx(bytes, length, kernels);
    if (memchr(bytes, '\0', length))
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: neither text nor a cubin, fatbin, ELF file or archive; unpack it if "
                        "it is compressed, or save it as UTF-8 if it is UTF-16 with no byte-order "
                        "mark",
                        kernels->source_name);
    return read_log(bytes, length, kernels);
}

lca_status lca_kernels_parse(const void *bytes, size_t length, const char *source_name,
                             lca_kernels **kernels)
{
    if (kernels)
        *kernels = NULL;
    if (!kernels || (!bytes && length))
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "lca_kernels_parse: a pointer is NULL; pass the bytes and a list to set");
    lca_status status = lca_kernels_new(source_name, kernels);
    if (status == LCA_OK)
        status = read_any(length ? bytes : "", length, *kernels);
    if (status != LCA_OK) {
        lca_kernels_free(*kernels);
        *kernels = NULL;
    }
    return status;
}
