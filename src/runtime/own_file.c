#include "runtime/own_file.h"

#include "base/error.h"
#include "base/os.h"
#include "binary/elf.h"
#include "binary/find.h"

enum { FILES_KEPT = 4 };

static const char source_name[] = "the running program";

static void close_file(lca_own_file *file)
{
    lca_ptx_module_free(&file->module);
    lca_unpacker_free(&file->ptx_unpacker);
    lca_unpacker_free(&file->cubin_unpacker);
    lca_arena_free(&file->arena);
    lca_images_free(&file->images);
    lca_file_close(&file->contents);
    *file = (lca_own_file){0};
}

static lca_status open_file(const char *path, lca_own_file *file)
{
    lca_status status = lca_file_read(path, LCA_LARGEST_BINARY, &file->contents);
    file->contents.name = source_name;
    if (status == LCA_OK)
        status = lca_images_find(file->contents.bytes, file->contents.length, path, &file->images);
    if (status != LCA_OK)
        return status;
    file->is_listed = ARENA_ARRAY(&file->arena, bool, file->images.container_count + 1);
    return file->is_listed ? LCA_OK : LCA_FAIL_MEMORY();
}

lca_status lca_own_file_at(const void *address, lca_own_file **file)
{
    static lca_own_file kept[FILES_KEPT];
    static size_t opened;
    char path[PATH_MAX];
    struct stat identity;
    if (!lca_file_holding(address, path) || stat(path, &identity) != 0)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "the file that holds the kernel is gone or unknown; "
                                           "set its traits with lca_set_traits()");
    for (*file = kept; *file < kept + FILES_KEPT; ++*file)
        if ((*file)->is_listed && !(*file)->arena.failed &&
            lca_is_same_file(&(*file)->identity, &identity))
            return LCA_OK;
    *file = &kept[opened++ % FILES_KEPT];
    close_file(*file);
    (*file)->identity = identity;
    lca_status status = open_file(path, *file);
    if (status != LCA_OK)
        close_file(*file);
    return status;
}

lca_status lca_own_file_ptx(lca_own_file *file, const lca_image *image, const ptx_module **module)
{
    *module = &file->module;
    if (file->open_ptx == image)
        return LCA_OK;
    file->open_ptx = NULL;
    lca_ptx_module_free(&file->module);
    const char *text = NULL;
    size_t length = 0;
    lca_status status = lca_image_unpack(image, source_name, &file->ptx_unpacker, &text, &length);
    if (status == LCA_OK)
        status = lca_ptx_module_read(text, length, source_name, &file->module);
    if (status == LCA_OK)
        file->open_ptx = image;
    return status;
}

lca_status lca_own_file_walk_cubin(lca_own_file *file, const lca_image *image,
                                   lca_code_visitor *visit, void *context)
{
    static const char prefix[] = ".text.";
    const char *bytes = NULL;
    size_t length = 0;
    lca_status status =
        lca_image_unpack(image, source_name, &file->cubin_unpacker, &bytes, &length);
    if (status != LCA_OK)
        return status;
    lca_elf elf;
    status = lca_elf_open(bytes, length, source_name, &elf);
    for (size_t i = 1; status == LCA_OK && i < elf.section_count; i++) {
        lca_elf_section section;
        status = lca_elf_section_at(&elf, i, &section);
        if (status != LCA_OK || !span_starts(span_of(section.name), prefix))
            continue;
        status = lca_elf_bytes(&elf, &section.header, &bytes);
        if (status == LCA_OK)
            visit(span_of(section.name + strlen(prefix)), (ptx_span){bytes, section.header.sh_size},
                  context);
    }
    lca_elf_close(&elf);
    return status;
}

typedef struct listing {
    lca_own_file *file;
    size_t container;
} listing;

/* Names are kept as digests, since unpacked code does not last. */
static uint64_t listing_key(ptx_span name, size_t container)
{
    return hash_step(lca_digest_add(LCA_DIGEST_START, name), container);
}

static void list_function(ptx_span name, ptx_span code, void *context)
{
    (void)code;
    const listing *to = context;
    lca_names_set(&to->file->arena, &to->file->kernels, (ptx_span){0},
                  listing_key(name, to->container), 1);
}

/* From a cubin that is not packed if there is one, so that only the wanted PTX is unpacked. */
static lca_status list_container(lca_own_file *file, lca_container container)
{
    const lca_image *cheapest = container.first;
    for (const lca_image *image = container.first; image < container.end; image++) {
        bool is_free = !image->target.is_ptx && image->packing == LCA_PACKED_NOT;
        if (is_free || image->target.is_ptx)
            cheapest = image;
        if (is_free)
            break;
    }
    listing to = {file, cheapest->container};
    const ptx_module *module = NULL;
    lca_status status = cheapest->target.is_ptx
                            ? lca_own_file_ptx(file, cheapest, &module)
                            : lca_own_file_walk_cubin(file, cheapest, list_function, &to);
    for (uint32_t i = 0; status == LCA_OK && module && i < module->function_count; i++)
        list_function(module->functions[i].name, module->functions[i].body, &to);
    if (status == LCA_ERR_MEMORY || file->arena.failed)
        return LCA_FAIL_MEMORY();
    /* Code that cannot be read must not hide the kernels in the rest of the file. */
    file->is_listed[to.container] = true;
    return LCA_OK;
}

lca_status lca_own_file_find(lca_own_file *file, const char *name, lca_container *container)
{
    if (!file->images.items)
        return LCA_ERR_NOT_FOUND;
    const lca_image *last = file->images.items + file->images.count;
    const lca_image *image = container->end ? container->end : file->images.items;
    while (image != last) {
        container->first = image;
        while (image != last && image->container == container->first->container)
            image++;
        container->end = image;
        size_t number = container->first->container;
        lca_status status = file->is_listed[number] ? LCA_OK : list_container(file, *container);
        if (status != LCA_OK ||
            lca_names_get(&file->kernels, (ptx_span){0}, listing_key(span_of(name), number)))
            return status;
    }
    return LCA_ERR_NOT_FOUND;
}
