#include "inject/modules.h"

#include <dlfcn.h>
#include <link.h>

#include "base/array.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/find.h"
#include "inject/caught.h"

/* What nvcc registers with the runtime. After -rdc, `parts` lists the fatbins that were linked. */
typedef struct wrapper {
    uint32_t magic;
    uint32_t version;
    const char *fatbin;
    const char *const *parts;
} wrapper;

typedef struct fatbin_header {
    uint32_t magic;
    uint16_t version;
    uint16_t size;
    uint64_t body_size;
} fatbin_header;

static const char wrapper_magic[] = "\xb1\x43\x62\x46";
static const char fatbin_magic[] = "\x50\xed\x55\xba";
static const char source_name[] = "the loaded code";

static struct {
    lca_module *items;
    size_t count;
    size_t capacity;
    uint64_t loads;
} modules;

/* The PTX that was searched last, since kernels of one module tend to be launched together. */
static struct {
    uint64_t serial;
    lca_text texts; /* Modules, each ended by a NUL. */
    ptx_span text;  /* The one that `module` was read from. */
    uint64_t digest;
    ptx_module module;
} opened;

/* ---- The PTX in an image ---- */

static void add_ptx_of_binary(const char *bytes, size_t length, lca_text *texts)
{
    lca_images images = {0};
    lca_unpacker unpacker = {0};
    lca_status status = lca_images_find(bytes, length, source_name, &images);
    for (size_t i = 0; status == LCA_OK && i < images.count; i++) {
        const lca_image *image = &images.items[i];
        if (image->target.is_ptx &&
            lca_image_unpack(image, source_name, &unpacker, &bytes, &length) == LCA_OK) {
            lca_text_append(texts, bytes, length);
            lca_text_append(texts, "", 1);
        }
    }
    lca_unpacker_free(&unpacker);
    lca_images_free(&images);
}

/* The driver has accepted the image, so its header is sound. */
static void add_ptx(const char *image, lca_text *texts)
{
    if (strncmp(image, wrapper_magic, strlen(wrapper_magic)) == 0) {
        const wrapper *outer = (const wrapper *)image;
        add_ptx(outer->fatbin, texts);
        for (const char *const *part = outer->parts; outer->version == 2 && part && *part; part++)
            add_ptx(*part, texts);
    } else if (strncmp(image, fatbin_magic, strlen(fatbin_magic)) == 0) {
        fatbin_header header;
        memcpy(&header, image, sizeof header);
        add_ptx_of_binary(image, header.size + header.body_size, texts);
    } else if (lca_ptx_detect(image, strlen(image))) {
        lca_text_append(texts, image, strlen(image) + 1);
    }
}

/* ---- The list ---- */

static void add(lca_module module)
{
    if (LCA_GROW(modules.items, modules.count, modules.capacity) == LCA_OK)
        modules.items[modules.count++] = module;
}

static void add_loaded(const void *handle, const void *image, uint64_t digest)
{
    lca_module_unloaded(handle); /* It may have gone with its context. */
    add((lca_module){handle, handle, ++modules.loads, image, digest});
}

/* Frees the texts, and returns the digest that they are kept under. */
static uint64_t catch_texts(lca_text *texts)
{
    uint64_t digest =
        texts->length && !texts->failed ? lca_digest(0, texts->bytes, texts->length) : 0;
    if (digest) {
        lca_caught_add(texts, texts->bytes, texts->length);
        lca_caught_finish(texts, digest);
    }
    lca_text_free(texts);
    return digest;
}

void lca_module_loaded(const void *handle, const void *image)
{
    Dl_info file;
    bool stays = strncmp(image, wrapper_magic, strlen(wrapper_magic)) == 0 && dladdr(image, &file);
    uint64_t digest = lca_cubin_digest(image);
    if (!stays && !digest) {
        lca_text texts = {0};
        add_ptx(image, &texts);
        digest = catch_texts(&texts);
    }
    add_loaded(handle, stays ? image : NULL, digest);
}

void lca_module_loaded_from(const void *handle, const char *path)
{
    lca_file file;
    lca_text texts = {0};
    if (lca_file_read(path, LCA_LARGEST_BINARY, &file) != LCA_OK)
        return;
    if (lca_is_binary(file.bytes, file.length))
        add_ptx_of_binary(file.bytes, file.length, &texts);
    else
        lca_text_append(&texts, file.bytes, file.length);
    lca_file_close(&file);
    add_loaded(handle, NULL, catch_texts(&texts));
}

void lca_module_derived(const void *handle, const void *from)
{
    const lca_module *source = lca_module_of(from);
    const lca_module *known = lca_module_of(handle);
    if (!source || (known && known->serial == source->serial))
        return;
    lca_module derived = *source;
    derived.handle = handle;
    lca_module_unloaded(handle);
    add(derived);
}

void lca_module_unloaded(const void *handle)
{
    size_t kept = 0;
    for (size_t i = 0; i < modules.count; i++)
        if (modules.items[i].handle != handle && modules.items[i].owner != handle)
            modules.items[kept++] = modules.items[i];
    modules.count = kept;
}

const lca_module *lca_module_of(const void *handle)
{
    for (size_t i = modules.count; i--;)
        if (modules.items[i].handle == handle)
            return &modules.items[i];
    return NULL;
}

const char *lca_module_library(const lca_module *module)
{
    Dl_info file;
    struct link_map *map = NULL;
    if (!module || !module->image || !dladdr1(module->image, &file, (void **)&map, RTLD_DL_LINKMAP))
        return "code loaded at run time";
    return *map->l_name ? basename(map->l_name) : NULL;
}

/* ---- Finding a kernel ---- */

static void forget_module(void)
{
    lca_ptx_module_free(&opened.module);
    opened.module = (ptx_module){0};
    opened.text = (ptx_span){0};
}

static void open_texts(const lca_module *module)
{
    if (opened.serial == module->serial)
        return;
    forget_module();
    lca_text_free(&opened.texts);
    opened.serial = module->serial;
    lca_caught_path path = lca_caught_path_of(module->digest);
    lca_file file = {0};
    if (module->image)
        add_ptx(module->image, &opened.texts);
    else if (lca_file_read(path.text, LCA_LARGEST_BINARY, &file) == LCA_OK)
        lca_text_append(&opened.texts, file.bytes, file.length);
    lca_file_close(&file);
}

static bool open_module(ptx_span text)
{
    if (opened.text.at == text.at)
        return true;
    forget_module();
    if (lca_ptx_module_read(text.at, text.length, source_name, &opened.module) != LCA_OK)
        return false;
    opened.text = text;
    opened.digest = lca_digest(0, text.at, text.length);
    return true;
}

lca_status lca_module_find_ptx(const lca_module *module, const char *name, uint32_t cc,
                               lca_found_ptx *found)
{
    if (!module)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "its code was not seen being loaded");
    open_texts(module);
    const char *all = lca_text_string(&opened.texts);
    for (size_t at = 0; !opened.texts.failed && at < opened.texts.length; at++) {
        ptx_span text = span_of(all + at);
        at += text.length;
        if (!strstr(text.at, name) || !open_module(text) ||
            lca_target_parse(opened.module.target).cc != cc)
            continue;
        *found = (lca_found_ptx){&opened.module, lca_ptx_function(&opened.module, span_of(name)),
                                 text, opened.digest};
        if (found->kernel && found->kernel->is_kernel)
            return LCA_OK;
    }
    if (module->image)
        return LCA_FAIL(LCA_ERR_NOT_FOUND,
                        "it comes without its PTX, which building with -arch=sm_%u embeds", cc);
    return LCA_FAIL(LCA_ERR_NOT_FOUND, "it was loaded as machine code that was not compiled in "
                                       "this run, as from a library or a cache");
}
