#include "binary/elf.h"

#include <errno.h>

#include "base/os.h"
#include "binary/bytes.h"

bool lca_is_elf(const void *bytes, size_t length)
{
    return lca_has_magic(bytes, length, ELFMAG);
}

Elf *lca_elf_begin(const void *bytes, size_t length)
{
    static lca_mutex starting = LCA_MUTEX_INIT;
    static bool started;
    lca_lock(&starting);
    started = started || elf_version(EV_CURRENT) != EV_NONE;
    lca_unlock(&starting);
    errno = 0;
    return elf_memory((char *)bytes, length);
}

/* libelf's own error numbers are private, so errno tells a lack of memory from damage. */
lca_status lca_elf_refusal(const char *source_name, const char *what)
{
    return errno == ENOMEM ? LCA_FAIL_MEMORY() : LCA_FAIL_DAMAGED(source_name, what);
}

lca_status lca_elf_open(const void *bytes, size_t length, const char *source_name, lca_elf *elf)
{
    *elf = (lca_elf){.bytes = bytes, .length = length, .source_name = source_name};
    elf->handle = lca_elf_begin(bytes, length);
    if (!elf->handle || !gelf_getehdr(elf->handle, &elf->header))
        return lca_elf_refusal(source_name, "an ELF header");
    if (!elf->header.e_shoff)
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: its ELF section table was removed; give the file as it was linked",
                        source_name);
    if (elf_getshdrnum(elf->handle, &elf->section_count) != 0 || !elf->section_count ||
        elf_getshdrstrndx(elf->handle, &elf->names_section) != 0)
        return lca_elf_refusal(source_name, "an ELF file");
    return LCA_OK;
}

void lca_elf_close(lca_elf *elf)
{
    elf_end(elf->handle);
    elf->handle = NULL;
}

lca_status lca_elf_section_at(const lca_elf *elf, size_t index, lca_elf_section *section)
{
    section->name = gelf_getshdr(elf_getscn(elf->handle, index), &section->header)
                        ? elf_strptr(elf->handle, elf->names_section, section->header.sh_name)
                        : NULL;
    return section->name ? LCA_OK : lca_elf_refusal(elf->source_name, "an ELF section table");
}

lca_status lca_elf_bytes(const lca_elf *elf, const GElf_Shdr *header, const char **bytes)
{
    if (header->sh_type == SHT_NOBITS ||
        !lca_within(header->sh_offset, header->sh_size, elf->length))
        return LCA_FAIL_DAMAGED(elf->source_name, "an ELF section");
    *bytes = elf->bytes + header->sh_offset;
    return LCA_OK;
}
