/* Reading a whole file within a limit, and replacing one without ever leaving it half written. */
#ifndef LCA_BASE_FILE_H
#define LCA_BASE_FILE_H

#include <stdbool.h>

#include <lcadvise/lcadvise.h>

#define LCA_MIB (UINT64_C(1) << 20)
/* The limit for a file that may be a binary. */
#define LCA_LARGEST_BINARY (16384 * LCA_MIB)
/* What cannot be mapped, such as a pipe, is held in memory and stops here whatever the limit. */
#define LCA_LARGEST_STREAM (512 * LCA_MIB)

typedef struct lca_file {
    const char *bytes; /* Not terminated. */
    size_t length;
    const char *name; /* For messages: the caller's path, or "standard input". */
    bool mapped;
} lca_file;

/* Reads a path, or standard input for "-". After a failure the file is empty and safe to close.
 * LCA_ERR_NOT_FOUND if the path does not exist; LCA_ERR_INPUT past `limit` bytes. */
lca_status lca_file_read(const char *path, uint64_t limit, lca_file *file);
void lca_file_close(lca_file *file);

/* Writes beside the path, flushes to the disk and renames, so readers see the old file or the new.
 * The old file's permissions stay, as does a symbolic link to it. A device or pipe is written to.
 */
lca_status lca_file_replace(const char *path, const void *bytes, size_t length);

#endif
