/* Finding a listed kernel's PTX when its code is asked for. */
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "base/sized.h"
#include "binary/code.h"
#include "binary/ptx.h"
#include "ptx/profile/read.h"

/* The PTX that was used last. A list holds each module's kernels together, once for every
 * architecture, so a walk along it unpacks a module and analyses a kernel only once. */
typedef struct lca_open_ptx {
    lca_mutex lock;
    const lca_image *image;
    lca_unpacker unpacker;
    const char *text;
    size_t length;
    ptx_module module;
    lca_code **codes; /* By function; NULL until the module is read. */
} lca_open_ptx;

static void forget(lca_open_ptx *open)
{
    for (size_t i = 0; open->codes && i < open->module.function_count; i++)
        free(open->codes[i]);
    free(open->codes);
    lca_ptx_module_free(&open->module);
    open->codes = NULL;
    open->module = (ptx_module){0};
    open->image = NULL;
}

static void close_ptx(lca_open_ptx *open)
{
    forget(open);
    lca_unpacker_free(&open->unpacker);
}

lca_status lca_kernels_enable_traits(lca_kernels *kernels)
{
    lca_open_ptx *open = lca_kernels_allocate(kernels, sizeof *open);
    if (!open)
        return LCA_FAIL_MEMORY();
    *open = (lca_open_ptx){.lock = LCA_MUTEX_INIT};
    kernels->open_ptx = open;
    kernels->close_ptx = close_ptx;
    return LCA_OK;
}

/* LCA_ERR_NOT_FOUND, with the module left unread, if the name is nowhere in its text. */
static lca_status open_module(lca_open_ptx *open, const lca_image *image, const char *source_name,
                              const char *name)
{
    lca_status status = LCA_OK;
    if (open->image != image) {
        forget(open);
        status = lca_image_unpack(image, source_name, &open->unpacker, &open->text, &open->length);
        open->image = status == LCA_OK ? image : NULL;
    }
    if (status != LCA_OK || open->codes)
        return status;
    if (!memmem(open->text, open->length, name, strlen(name)))
        return LCA_ERR_NOT_FOUND;
    status = lca_ptx_module_read(open->text, open->length, source_name, &open->module);
    if (status == LCA_OK) {
        open->codes = calloc((size_t)open->module.function_count + 1, sizeof(lca_code *));
        status = open->codes ? LCA_OK : LCA_FAIL_MEMORY();
    }
    if (status != LCA_OK)
        forget(open);
    return status;
}

static lca_status read_code(const lca_kernels *kernels, const lca_image *image,
                            const lca_listed *item, lca_code *code)
{
    lca_open_ptx *open = kernels->open_ptx;
    const char *name = item->kernel.name;
    lca_status status = open_module(open, image, kernels->source_name, name);
    if (status != LCA_OK)
        return status;
    const ptx_function *function = lca_ptx_function(&open->module, (ptx_span){name, strlen(name)});
    if (!function || !function->is_kernel)
        return LCA_ERR_NOT_FOUND;
    lca_code **known = &open->codes[function - open->module.functions];
    if (!*known) {
        lca_code *fresh = malloc(sizeof *fresh);
        status = fresh ? lca_ptx_read_code(&open->module, function, fresh) : LCA_FAIL_MEMORY();
        if (status != LCA_OK) {
            free(fresh);
            return status;
        }
        *known = fresh;
    }
    memcpy(code, *known, sizeof *code);
    lca_code_disown(code, image->target, item->target);
    return LCA_OK;
}

/* The PTX nearest to cc among the images that share a container with `member`, or NULL. */
static const lca_image *nearest_ptx(const lca_images *images, const lca_image *member, uint32_t cc)
{
    const lca_image *image = member;
    while (image > images->items && image[-1].container == member->container)
        image--;
    const lca_image *best = NULL;
    for (; image < images->items + images->count && image->container == member->container; image++)
        if (image->target.is_ptx && (!best || lca_target_nearness(image->target, cc) >
                                                  lca_target_nearness(best->target, cc)))
            best = image;
    return best;
}

static lca_status search(const lca_kernels *kernels, const lca_listed *item, lca_code *code)
{
    const lca_images *images = kernels->images;
    const lca_image *ptx = item->image;
    if (!ptx->target.is_ptx)
        ptx = nearest_ptx(images, item->image, item->target.cc);
    if (ptx)
        return read_code(kernels, ptx, item, code);

    /* The device linker's output has no PTX, but the relocatable code that went into it has. */
    lca_status status = LCA_ERR_NOT_FOUND;
    for (size_t i = 0; i < images->count && status == LCA_ERR_NOT_FOUND; i++) {
        const lca_image *image = &images->items[i];
        if (!image->relocatable || !lca_starts_container(images, i))
            continue;
        ptx = nearest_ptx(images, image, item->target.cc);
        if (ptx)
            status = read_code(kernels, ptx, item, code);
    }
    return status;
}

/* `ptx`, if not NULL, receives the module's text. */
static lca_status find_code(const lca_kernels *kernels, size_t index, lca_code *code, lca_text *ptx)
{
    if (index >= lca_kernels_count(kernels))
        return LCA_FAIL(LCA_ERR_ARGUMENT, "there is no kernel %zu; stay below lca_kernels_count()",
                        index);
    const lca_listed *item = &kernels->items[index];
    lca_status status = LCA_ERR_NOT_FOUND;
    if (item->image) {
        lca_lock(&kernels->open_ptx->lock);
        status = search(kernels, item, code);
        if (status == LCA_OK && ptx)
            lca_text_append(ptx, kernels->open_ptx->text,
                            strnlen(kernels->open_ptx->text, kernels->open_ptx->length));
        lca_unlock(&kernels->open_ptx->lock);
    }
    if (status == LCA_ERR_NOT_FOUND)
        return LCA_FAIL(status,
                        "%s: no PTX for %.200s; give a binary built with -arch=sm_NN, which "
                        "embeds it",
                        kernels->source_name, item->kernel.name);
    return status;
}

lca_status lca_kernels_read_code(const lca_kernels *kernels, size_t index, lca_code *code)
{
    return find_code(kernels, index, code, NULL);
}

lca_status lca_kernels_copy_ptx(const lca_kernels *kernels, size_t index, lca_text *ptx)
{
    lca_code code;
    lca_status status = find_code(kernels, index, &code, ptx);
    return status == LCA_OK ? lca_text_status(ptx) : status;
}

lca_status lca_kernels_code(const lca_kernels *kernels, size_t index, lca_code **code)
{
    lca_code found;
    return lca_code_hand_over(lca_kernels_read_code(kernels, index, &found), &found, code);
}

lca_status lca_kernels_traits(const lca_kernels *kernels, size_t index, lca_traits *traits)
{
    lca_code code;
    lca_status status = lca_kernels_read_code(kernels, index, &code);
    return status == LCA_OK ? LCA_EXPORT(lca_traits, traits, &code.traits) : status;
}
