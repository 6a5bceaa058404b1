#include "binary/find.h"

#include <ar.h>
#include <errno.h>
#include <stdlib.h>

#include "binary/bytes.h"
#include "binary/cubin.h"
#include "binary/elf.h"
#include "binary/fatbin.h"

static const char thin_archive_magic[] = "!<thin>\n";
static const char host_ir[] = "in the host compiler's link-time IR; give the linked file";

bool lca_is_binary(const void *bytes, size_t length)
{
    return lca_is_elf(bytes, length) || lca_is_fatbin(bytes, length) ||
           lca_has_magic(bytes, length, ARMAG) || lca_has_magic(bytes, length, thin_archive_magic);
}

static lca_status index_cubin(const lca_elf *elf, const lca_image *model, lca_images *images)
{
    lca_image image = *model;
    image.relocatable = elf->header.e_type == ET_REL;
    image.container = images->container_count++;
    image.packed = elf->bytes;
    image.length = image.packed_length = elf->length;
    lca_status status = lca_cubin_target(elf, &image.target);
    return status == LCA_OK ? lca_images_add(images, &image) : status;
}

static lca_status index_sections(const lca_elf *elf, const char *name, const lca_image *model,
                                 lca_images *images)
{
    uint64_t unread = elf->length;
    for (size_t index = 1; index < elf->section_count; index++) {
        lca_elf_section section;
        lca_status status = lca_elf_section_at(elf, index, &section);
        if (status != LCA_OK)
            return status;
        /* A file of debugging symbols keeps the section, but not its bytes. */
        if (strcmp(section.name, name) != 0 || section.header.sh_type == SHT_NOBITS)
            continue;
        if (section.header.sh_size > unread)
            return LCA_FAIL_DAMAGED(elf->source_name, "an ELF section");
        unread -= section.header.sh_size;
        const char *bytes = NULL;
        status = lca_elf_bytes(elf, &section.header, &bytes);
        if (status == LCA_OK)
            status =
                lca_fatbin_index(bytes, section.header.sh_size, elf->source_name, model, images);
        if (status != LCA_OK)
            return status;
    }
    return LCA_OK;
}

/* Only a file that registers kernels has this in it, even where the file is not machine code. */
static bool registers_kernels(const char *bytes, size_t length)
{
    static const char call[] = "__cudaRegisterFunction";
    return memmem(bytes, length, call, strlen(call));
}

/* The symbols by which the device linker's output, in an archive, claims its inputs. Sorted. */
typedef struct claims {
    const char **names;
    size_t count;
} claims;

static const char claim_prefix[] = "__cudaRegisterLinkedBinary";

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static lca_status list_claims(Elf *archive, claims *linked)
{
    size_t count = 0;
    const Elf_Arsym *symbols = elf_getarsym(archive, &count);
    if (!symbols && errno == ENOMEM)
        return LCA_FAIL_MEMORY();
    linked->names = calloc(count + 1, sizeof *linked->names);
    if (!linked->names)
        return LCA_FAIL_MEMORY();
    for (size_t i = 0; symbols && i < count; i++)
        if (symbols[i].as_name &&
            lca_has_magic(symbols[i].as_name, strlen(symbols[i].as_name), claim_prefix))
            linked->names[linked->count++] = symbols[i].as_name + strlen(claim_prefix);
    qsort(linked->names, linked->count, sizeof *linked->names, by_text);
    return LCA_OK;
}

/* What a host file's other sections say of its device code. */
typedef struct host_signs {
    bool is_claimed;
    bool has_host_ir;
    bool has_offload;
} host_signs;

static lca_status read_signs(const lca_elf *elf, const claims *linked, host_signs *signs)
{
    for (size_t index = 1; index < elf->section_count; index++) {
        lca_elf_section section;
        lca_status status = lca_elf_section_at(elf, index, &section);
        if (status != LCA_OK)
            return status;
        size_t size = section.header.sh_size;
        const char *id = NULL;
        signs->has_offload |= strcmp(section.name, ".llvm.offloading") == 0;
        signs->has_host_ir |= lca_has_magic(section.name, strlen(section.name), ".gnu.lto_");
        if (size && strcmp(section.name, "__nv_module_id") == 0 &&
            lca_elf_bytes(elf, &section.header, &id) == LCA_OK && !id[size - 1])
            signs->is_claimed =
                linked->count && bsearch(&id, linked->names, linked->count, sizeof id, by_text);
    }
    return LCA_OK;
}

static lca_status index_host_file(const lca_elf *elf, const lca_image *model, const claims *linked,
                                  lca_images *images)
{
    size_t count_before = images->count;
    host_signs signs = {0};
    lca_status status = read_signs(elf, linked, &signs);
    if (status == LCA_OK)
        status = index_sections(elf, ".nv_fatbin", model, images);
    if (status != LCA_OK)
        return status;
    lca_image relocatable = *model;
    relocatable.relocatable = true;
    relocatable.superseded = elf->header.e_type != ET_REL && images->count > count_before;
    size_t unread_before = images->unread_count;
    status = index_sections(elf, "__nv_relfatbin", &relocatable, images);
    if (signs.is_claimed || relocatable.superseded)
        images->unread_count = unread_before;
    else if (images->count == count_before && signs.has_offload)
        lca_images_add_unread(images, model,
                              "in LLVM's offload format; give the log of -Xcuda-ptxas -v");
    else if (images->count == count_before && signs.has_host_ir &&
             registers_kernels(elf->bytes, elf->length))
        lca_images_add_unread(images, model, host_ir);
    return status;
}

static lca_status index_file(const char *bytes, size_t length, const char *source_name,
                             const lca_image *model, const claims *linked, lca_images *images)
{
    if (lca_is_fatbin(bytes, length))
        return lca_fatbin_index(bytes, length, source_name, model, images);
    if (!lca_is_elf(bytes, length)) {
        if (registers_kernels(bytes, length))
            lca_images_add_unread(images, model,
                                  lca_has_magic(bytes, length, "BC\xc0\xde")
                                      ? host_ir
                                      : "in a member that is not ELF; give the linked file");
        return LCA_OK;
    }
    lca_elf elf;
    lca_status status = lca_elf_open(bytes, length, source_name, &elf);
    if (status == LCA_OK)
        status = elf.header.e_machine == EM_CUDA ? index_cubin(&elf, model, images)
                                                 : index_host_file(&elf, model, linked, images);
    lca_elf_close(&elf);
    return status;
}

static lca_status index_members(Elf *archive, const char *bytes, size_t length,
                                const char *source_name, lca_images *images)
{
    size_t end = SARMAG;
    claims linked = {0};
    lca_status status = list_claims(archive, &linked);
    while (end < length && status == LCA_OK) {
        Elf *member = elf_begin(-1, ELF_C_READ_MMAP, archive);
        const Elf_Arhdr *header = elf_getarhdr(member);
        size_t offset = (size_t)elf_getbase(member);
        if (header && offset > end && lca_within(offset, (uint64_t)header->ar_size, length)) {
            size_t size = (size_t)header->ar_size;
            lca_image model = {.unit = header->ar_name};
            if (*header->ar_name != '/') /* The archive's own tables. */
                status = index_file(bytes + offset, size, source_name, &model, &linked, images);
            end = offset + size + size % 2;
            elf_next(member);
        } else {
            status = lca_elf_refusal(source_name, "the archive");
        }
        elf_end(member);
    }
    free(linked.names);
    return status;
}

static lca_status index_archive(const char *bytes, size_t length, const char *source_name,
                                lca_images *images)
{
    Elf *archive = lca_elf_begin(bytes, length);
    lca_status status = archive ? index_members(archive, bytes, length, source_name, images)
                                : lca_elf_refusal(source_name, "the archive");
    elf_end(archive);
    return status;
}

/* This bounds the time that unpacking all of them can take. */
static lca_status check_claimed_sizes(const lca_images *images, size_t length,
                                      const char *source_name)
{
    uint64_t allowed = LCA_LARGEST_IMAGE + (uint64_t)length * LCA_LARGEST_EXPANSION;
    for (size_t i = 0; i < images->count; i++) {
        const lca_image *image = &images->items[i];
        if (image->packing == LCA_PACKED_NOT)
            continue;
        if (image->length > LCA_LARGEST_IMAGE || image->length > allowed)
            return LCA_FAIL(LCA_ERR_INPUT,
                            "%s: its code claims to unpack past the limit (%d MiB an entry, %d "
                            "times the file in all); if it is sound, build it with "
                            "--compress-mode=none",
                            source_name, LCA_LARGEST_IMAGE >> 20, LCA_LARGEST_EXPANSION);
        allowed -= image->length;
    }
    return LCA_OK;
}

lca_status lca_images_find(const void *bytes, size_t length, const char *source_name,
                           lca_images *images)
{
    if (lca_has_magic(bytes, length, thin_archive_magic))
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: a thin archive only names its members; give those objects instead",
                        source_name);
    lca_status status =
        lca_has_magic(bytes, length, ARMAG)
            ? index_archive(bytes, length, source_name, images)
            : index_file(bytes, length, source_name, &(lca_image){0}, &(claims){0}, images);
    return status == LCA_OK ? check_claimed_sizes(images, length, source_name) : status;
}
