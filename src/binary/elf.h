/* libelf, as the readers of host files and of cubins both use it. */
#ifndef LCA_BINARY_ELF_H
#define LCA_BINARY_ELF_H

#include <gelf.h>
#include <stdbool.h>

#include <lcadvise/lcadvise.h>

typedef struct lca_elf {
    Elf *handle;
    GElf_Ehdr header;
    size_t section_count;
    size_t names_section;
    const char *bytes;
    size_t length;
    const char *source_name;
} lca_elf;

typedef struct lca_elf_section {
    GElf_Shdr header;
    const char *name;
} lca_elf_section;

bool lca_is_elf(const void *bytes, size_t length);

/* A libelf handle on an ELF file or an archive, or NULL. The bytes are never written. */
Elf *lca_elf_begin(const void *bytes, size_t length);

/* Close it after a failure too. */
lca_status lca_elf_open(const void *bytes, size_t length, const char *source_name, lca_elf *elf);
void lca_elf_close(lca_elf *elf);

lca_status lca_elf_section_at(const lca_elf *elf, size_t index, lca_elf_section *section);

/* The section's sh_size bytes, which are checked to lie in the file. */
lca_status lca_elf_bytes(const lca_elf *elf, const GElf_Shdr *header, const char **bytes);

/* The error after a libelf call has failed to give `what`. */
lca_status lca_elf_refusal(const char *source_name, const char *what);

#endif
