/* Reading a whole file within a limit, replacing one without ever leaving it half written, and
 * taking turns to do so. */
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

bool lca_is_folder(const char *path);

/* Whether two paths are spelled alike, or lead to one file. */
bool lca_paths_meet(const char *a, const char *b);

/* Writes beside the path, flushes to the disk and renames, so readers see the old file or the new.
 * The old file's permissions stay, as does a symbolic link to it; a read-only one is refused.
 * A device, a pipe or an open file such as /dev/stdout is written to. No signal is raised. */
lca_status lca_file_replace(const char *path, const void *bytes, size_t length);

/* Starts as {0}. */
typedef struct lca_file_lock {
    const char *path;
    int descriptor; /* Open to read and write, while the lock is held. */
    bool is_held;
    bool created;
} lca_file_lock;

/* Waits until no other process or thread is between reading this file and replacing it, or until
 * none has replaced it for `patience_seconds`. A missing file is empty until the lock is released.
 * A file that cannot be replaced needs no lock, and gets none. `path` must outlive the lock. */
lca_status lca_file_lock_take(const char *path, unsigned patience_seconds, lca_file_lock *lock);
void lca_file_lock_release(lca_file_lock *lock);

/* Writes into the locked file, raising no signal. After a failure, part may have been written. */
lca_status lca_file_write_at(const lca_file_lock *lock, uint64_t offset, const void *bytes,
                             size_t length);

#endif
