#include "binary/cubin.h"

#include <stdlib.h>

#include "binary/bytes.h"
#include "binary/info.h"

/* CUDA 12.8 began the second layout of e_flags for sm_100, and CUDA 13 uses it throughout. */
enum { SECOND_ABI = 8, FIRST_ABI_A_TARGET = 0x800, SECOND_ABI_A_TARGET = 0x8 };
/* In a symbol's st_other. */
enum { SYMBOL_KERNEL = 0x10, SYMBOL_SPACE_MASK = 0xe0, SYMBOL_SHARED = 0x40 };
/* Early cubins keep these in the header of the code's section. */
enum { FLAGS_BARRIERS_AT = 20, FLAGS_BARRIERS_MASK = 0x1f, INFO_REGISTERS_AT = 24 };
/* From this architecture on, linking adds the driver's reserve to a kernel's shared memory. */
enum { FIRST_CC_WITH_RESERVE = 90, RESERVE_BYTES = 1024 };

static const lca_note not_linked = {
    "not_linked", "this code has not been through the device linker, which may add the registers "
                  "and shared memory of functions that it calls; read the linked file to be sure"};
static const lca_note dynamic_smem_missing = {
    "dynamic_smem_missing",
    "this kernel seems to use dynamic shared memory, whose size only its launch has; give "
    "--dynamic-smem, or for a Triton kernel the cache's folder"};

/* The indices of the sections that belong to one section of code; 0 for none. */
typedef struct companions {
    size_t info, shared, rel, rela;
} companions;

typedef struct cubin {
    lca_elf elf;
    const lca_image *image;
    lca_target_name arch;
    Elf_Data *symbols;
    Elf_Data *far_sections; /* By symbol: a section index too large for st_shndx. Or NULL. */
    size_t symbol_count;
    size_t symbol_names;
    size_t module_info;
    bool has_tile_symbol;
    companions *of_section;
    lca_usage *usages;
    size_t *last_user; /* By symbol: the last kernel whose shared memory counted it. */
    uint64_t unread;   /* A sound file's parts do not overlap, so they add up to its length. */
} cubin;

static lca_status damaged(const cubin *file)
{
    return LCA_FAIL_DAMAGED(file->elf.source_name, "a cubin");
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool spend(cubin *file, uint64_t length)
{
    bool affordable = length <= file->unread;
    file->unread -= affordable ? length : 0;
    return affordable;
}

/* Section 0 is empty, so it stands for a section that is missing. */
static lca_status read_section(cubin *file, size_t index, lca_elf_section *section,
                               lca_bytes *bytes)
{
    *bytes = (lca_bytes){"", 0};
    lca_status status = lca_elf_section_at(&file->elf, index, section);
    if (status != LCA_OK || !index)
        return status;
    status = lca_elf_bytes(&file->elf, &section->header, &bytes->start);
    bytes->length = section->header.sh_size;
    return status == LCA_OK && !spend(file, bytes->length) ? damaged(file) : status;
}

static void file_section(cubin *file, size_t index, const lca_elf_section *section)
{
    if (strcmp(section->name, ".nv.info") == 0)
        file->module_info = index;
    size_t code = section->header.sh_info;
    if (!code || code >= file->elf.section_count)
        return;
    if (starts_with(section->name, ".nv.info."))
        file->of_section[code].info = index;
    else if (starts_with(section->name, ".nv.shared."))
        file->of_section[code].shared = index;
    else if (section->header.sh_type == SHT_REL)
        file->of_section[code].rel = index;
    else if (section->header.sh_type == SHT_RELA)
        file->of_section[code].rela = index;
}

static lca_status index_sections(cubin *file)
{
    file->of_section = calloc(file->elf.section_count, sizeof *file->of_section);
    if (!file->of_section)
        return LCA_FAIL_MEMORY();
    for (size_t index = 1; index < file->elf.section_count; index++) {
        lca_elf_section section;
        lca_status status = lca_elf_section_at(&file->elf, index, &section);
        if (status != LCA_OK)
            return status;
        file_section(file, index, &section);
        if (section.header.sh_type == SHT_SYMTAB && !file->symbols) {
            file->symbols = elf_getdata(elf_getscn(file->elf.handle, index), NULL);
            if (!file->symbols)
                return lca_elf_refusal(file->elf.source_name, "a cubin's symbol table");
            file->symbol_count =
                file->symbols->d_size / gelf_fsize(file->elf.handle, ELF_T_SYM, 1, EV_CURRENT);
            file->symbol_names = section.header.sh_link;
        } else if (section.header.sh_type == SHT_SYMTAB_SHNDX && !file->far_sections) {
            file->far_sections = elf_getdata(elf_getscn(file->elf.handle, index), NULL);
            if (!file->far_sections)
                return lca_elf_refusal(file->elf.source_name, "a cubin's symbol table");
        }
    }
    return LCA_OK;
}

/* `section` receives the index of the section that holds the symbol. */
static bool get_symbol(const cubin *file, size_t index, GElf_Sym *symbol, size_t *section)
{
    Elf32_Word far = 0;
    if (index >= file->symbol_count || !gelf_getsym(file->symbols, (int)index, symbol))
        return false;
    if (symbol->st_shndx == SHN_XINDEX &&
        !(file->far_sections &&
          gelf_getsymshndx(file->symbols, file->far_sections, (int)index, symbol, &far)))
        return false;
    *section = symbol->st_shndx == SHN_XINDEX ? far : symbol->st_shndx;
    return true;
}

/* The tile compiler's mark on a whole cubin, for kernels whose records name no language. */
static bool has_tile_symbol(const cubin *file)
{
    static const char name[] = "___NV_TILE_LAUNCH_META_DATA___";
    Elf_Data *names = elf_getdata(elf_getscn(file->elf.handle, file->symbol_names), NULL);
    return names && names->d_buf && memmem(names->d_buf, names->d_size, name, sizeof name);
}

static lca_status read_usages(cubin *file)
{
    file->usages = calloc(file->symbol_count + 1, sizeof *file->usages);
    file->last_user = calloc(file->symbol_count + 1, sizeof *file->last_user);
    if (!file->usages || !file->last_user)
        return LCA_FAIL_MEMORY();
    lca_elf_section section;
    lca_bytes records;
    lca_status status = read_section(file, file->module_info, &section, &records);
    if (status == LCA_OK && !lca_info_read_usages(records, file->usages, file->symbol_count))
        return damaged(file);
    return status;
}

/* Until it is linked, a shared array that is weak (as in a template) or declared outside the
 * kernel lies in a pool for the whole module. The kernel's relocations tell which ones it uses. */
static lca_status add_pooled_shared(cubin *file, size_t relocations, size_t user, size_t own,
                                    uint64_t *total)
{
    lca_elf_section section;
    lca_bytes bytes;
    lca_status status = read_section(file, relocations, &section, &bytes);
    if (status != LCA_OK || !bytes.length)
        return status;
    Elf_Data *data = elf_getdata(elf_getscn(file->elf.handle, relocations), NULL);
    if (!data)
        return lca_elf_refusal(file->elf.source_name, "a cubin's relocation table");
    GElf_Rel rel = {0};
    GElf_Rela rela = {0};
    for (int i = 0; gelf_getrel(data, i, &rel) || gelf_getrela(data, i, &rela); i++) {
        size_t index = GELF_R_SYM(rel.r_info | rela.r_info);
        GElf_Sym symbol;
        size_t home = 0;
        if (!get_symbol(file, index, &symbol, &home))
            return damaged(file);
        if ((symbol.st_other & SYMBOL_SPACE_MASK) != SYMBOL_SHARED || home == own ||
            home == SHN_UNDEF || file->last_user[index] == user)
            continue;
        file->last_user[index] = user;
        uint64_t alignment = symbol.st_value ? symbol.st_value : 1;
        *total += (alignment - *total % alignment) % alignment + symbol.st_size;
    }
    return LCA_OK;
}

static lca_status read_shared(cubin *file, size_t index, const companions *parts, uint64_t *bytes)
{
    lca_elf_section section;
    lca_status status = lca_elf_section_at(&file->elf, parts->shared, &section);
    if (status != LCA_OK)
        return status;
    *bytes = parts->shared ? section.header.sh_size : 0;
    if (file->elf.header.e_type != ET_REL) {
        if (file->image->target.cc >= FIRST_CC_WITH_RESERVE && *bytes >= RESERVE_BYTES)
            *bytes -= RESERVE_BYTES;
        return LCA_OK;
    }
    status = add_pooled_shared(file, parts->rel, index, parts->shared, bytes);
    return status == LCA_OK ? add_pooled_shared(file, parts->rela, index, parts->shared, bytes)
                            : status;
}

static lca_status read_figures(cubin *file, size_t index, size_t code_index, lca_kernel *kernel)
{
    lca_kernel_info info = {0};
    const companions *parts = &file->of_section[code_index];
    lca_elf_section section;
    lca_bytes code;
    lca_bytes records;
    lca_status status = read_section(file, parts->info, &section, &records);
    if (status == LCA_OK)
        status = read_section(file, code_index, &section, &code);
    if (status != LCA_OK)
        return status;

    const lca_usage *usage = &file->usages[index];
    kernel->regs = usage->regs ? usage->regs : section.header.sh_info >> INFO_REGISTERS_AT;
    kernel->stack_bytes = usage->stack_bytes ? usage->stack_bytes : usage->frame_bytes;
    kernel->barriers = section.header.sh_flags >> FLAGS_BARRIERS_AT & FLAGS_BARRIERS_MASK;
    if (!lca_info_read_kernel(records, code, file->image->target.cc, kernel, &info))
        return damaged(file);
    if (file->has_tile_symbol && !info.names_language && kernel->required_block[0])
        kernel->flags |= LCA_KERNEL_TILE;
    /* Spills live in the stack frame, so a kernel with none has none under any compiler. */
    if (info.marks_spills || !usage->frame_bytes)
        kernel->flags |= LCA_KERNEL_SPILLS_KNOWN;
    else
        kernel->spill_stores = kernel->spill_loads = 0;
    return read_shared(file, index, parts, &kernel->static_smem);
}

/* Where a module declares dynamic shared memory, each of its kernels has a section for shared
 * memory, if only an empty one. A kernel that then waits at a barrier, or has its block fixed as
 * Triton's have, is taken to use it. */
static const lca_note *caveat_of(const cubin *file, size_t code_index, const lca_kernel *kernel)
{
    if (file->elf.header.e_type == ET_REL)
        return &not_linked;
    bool uses_dynamic = file->of_section[code_index].shared && !kernel->static_smem &&
                        (kernel->barriers || kernel->required_block[0]) &&
                        !(kernel->flags & LCA_KERNEL_TILE);
    return uses_dynamic ? &dynamic_smem_missing : NULL;
}

static lca_status read_symbol(cubin *file, size_t index, lca_kernels *kernels)
{
    GElf_Sym symbol;
    size_t code_index = 0;
    if (!get_symbol(file, index, &symbol, &code_index))
        return damaged(file);
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & SYMBOL_KERNEL) ||
        code_index == SHN_UNDEF)
        return LCA_OK;
    lca_kernel kernel = {.name = elf_strptr(file->elf.handle, file->symbol_names, symbol.st_name),
                         .arch = file->arch.text};
    if (!kernel.name)
        return lca_elf_refusal(file->elf.source_name, "a cubin's symbol table");
    if (code_index >= file->elf.section_count || !spend(file, strlen(kernel.name)))
        return damaged(file);

    lca_listed *item = NULL;
    lca_status status = read_figures(file, index, code_index, &kernel);
    if (status == LCA_OK)
        status = lca_kernels_add(kernels, &kernel, &item);
    if (status != LCA_OK)
        return status;
    item->image = file->image;
    item->unit = file->image->unit;
    item->caveat = caveat_of(file, code_index, &kernel);
    lca_listed_settle_clusters(item);
    return LCA_OK;
}

lca_status lca_cubin_read(const char *bytes, size_t length, const lca_image *image,
                          lca_kernels *kernels)
{
    cubin file = {.image = image, .arch = lca_target_format(image->target), .unread = length};
    lca_status status = lca_elf_open(bytes, length, kernels->source_name, &file.elf);
    if (status == LCA_OK)
        status = file.elf.header.e_machine == EM_CUDA ? index_sections(&file) : damaged(&file);
    if (status == LCA_OK)
        status = read_usages(&file);
    file.has_tile_symbol = status == LCA_OK && file.symbols && has_tile_symbol(&file);
    for (size_t index = 1; index < file.symbol_count && status == LCA_OK; index++)
        status = read_symbol(&file, index, kernels);
    free(file.last_user);
    free(file.usages);
    free(file.of_section);
    lca_elf_close(&file.elf);
    return status;
}

lca_status lca_cubin_target(const lca_elf *elf, lca_target *target)
{
    uint32_t flags = elf->header.e_flags;
    bool first_abi = elf->header.e_ident[EI_ABIVERSION] < SECOND_ABI;
    bool is_a_target = flags & (first_abi ? FIRST_ABI_A_TARGET : SECOND_ABI_A_TARGET);
    for (size_t index = 1; index < elf->section_count; index++) {
        lca_elf_section section;
        lca_status status = lca_elf_section_at(elf, index, &section);
        if (status != LCA_OK)
            return status;
        if (strcmp(section.name, ".nv.compat") != 0)
            continue;
        lca_bytes records = {.length = section.header.sh_size};
        status = lca_elf_bytes(elf, &section.header, &records.start);
        if (status != LCA_OK)
            return status;
        is_a_target |= lca_info_is_a_target(records);
        break;
    }
    *target = (lca_target){.cc = (first_abi ? flags : flags >> 8) & UINT8_MAX,
                           .suffix = is_a_target ? 'a' : '\0'};
    return LCA_OK;
}
