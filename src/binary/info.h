/* The records in a cubin's .nv.info sections, where the compiler describes each function. */
#ifndef LCA_BINARY_INFO_H
#define LCA_BINARY_INFO_H

#include <stdbool.h>

#include <lcadvise/lcadvise.h>

typedef struct lca_bytes {
    const char *start;
    size_t length;
} lca_bytes;

/* What the cubin's own section says of one symbol. */
typedef struct lca_usage {
    uint32_t regs;
    uint32_t frame_bytes;
    uint32_t stack_bytes; /* With the frames of what it calls; 0 if the compiler cannot tell. */
} lca_usage;

/* What a kernel's section says beyond the fields of an lca_kernel. */
typedef struct lca_kernel_info {
    bool marks_spills; /* Its compiler marks every spill, so the counts are complete. */
    bool names_language;
} lca_kernel_info;

/* These return false if the section is damaged. `usages` is indexed by symbol. */
bool lca_info_read_usages(lca_bytes section, lca_usage *usages, size_t symbol_count);
bool lca_info_read_kernel(lca_bytes section, lca_bytes code, uint32_t cc, lca_kernel *kernel,
                          lca_kernel_info *info);

/* Whether a .nv.compat section, which has records of the same form, names an `a` target. */
bool lca_info_is_a_target(lca_bytes section);

#endif
