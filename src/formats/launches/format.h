/* Launch files: how a program launches its kernels. docs/run.md describes the format. */
#ifndef LCA_FORMATS_LAUNCHES_FORMAT_H
#define LCA_FORMATS_LAUNCHES_FORMAT_H

#include "base/text.h"
#include "ptx/prove/proof.h"

enum { LCA_LARGEST_LAUNCH_FILE = 16 << 20 };

/* One way that a kernel is launched. People need type only the first three members; the rest,
 * which `lcadvise run` adds, are then NULL or zero. */
typedef struct lca_launch_entry {
    const char *kernel; /* Spelled as for --kernel. */
    lca_sides yours;
    uint64_t dynamic_smem;

    uint64_t size[3];    /* The work, if the launch's arguments show it; zeros on unused axes. */
    lca_mapping mapping; /* Of that size. */
    const char *library; /* What holds the kernel, if the program's own file does not. */
    const char *site;    /* Where the program launches it. */
    const char *gpu;
    uint32_t sm_count;
    uint64_t code; /* A digest of the kernel's PTX and resources. */
    const char *safety;
    uint64_t count;
    uint64_t nanoseconds;
    lca_sides instead; /* A launch that was measured to be faster. */
    uint64_t instead_nanoseconds;

    bool is_found; /* In a build; see select.h. */
} lca_launch_entry;

/* Starts as {0}. */
typedef struct lca_launches {
    lca_launch_entry *items;
    size_t count;
    const char *source_name;
    struct json_t *document; /* Owns the strings. */
} lca_launches;

/* LCA_ERR_INPUT if the text is damaged, LCA_ERR_VERSION if a newer release wrote it.
 * Free the launches after a failure too. */
lca_status lca_launches_parse(const void *bytes, size_t length, const char *source_name,
                              lca_launches *launches);

/* The same for a path, which must outlive the launches. */
lca_status lca_launches_read(const char *path, lca_launches *launches);
void lca_launches_free(lca_launches *launches);

lca_status lca_launches_write(const lca_launch_entry *entries, size_t count, lca_text *out);

/* The member "instead", which the report of a run has too. */
void lca_launch_write_instead(const lca_launch_entry *entry, lca_text *out);

#endif
