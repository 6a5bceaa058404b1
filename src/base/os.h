/* The one seam to the operating system's threads, locks, signals and loader; file.h is the one to
 * its files. A port to another system rewrites these two. */
#ifndef LCA_BASE_OS_H
#define LCA_BASE_OS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Threads ---- */

/* Starts as LCA_MUTEX_INIT, and needs no freeing. */
#ifdef __wasi__ /* The page has no threads. */
typedef int lca_mutex;
#define LCA_MUTEX_INIT 0
#else
#include <pthread.h>
typedef pthread_mutex_t lca_mutex;
#define LCA_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#endif

/* fork() waits until no thread holds a lock, so a child finds them all free. A thread that holds
 * one must not fork, nor wait for a thread that has yet to take one. */
void lca_lock(lca_mutex *mutex);
void lca_unlock(lca_mutex *mutex);

/* The cores that this process may use; at least 1. */
size_t lca_core_count(void);

/* Calls `work` on each of `count` items of `size` bytes, at once where threads can be started, and
 * waits for them all. */
void lca_work_in_parallel(void *(*work)(void *item), void *items, size_t count, size_t size);

/* ---- Open files ---- */

/* Writes every byte, and raises no signal. Returns 0 or an errno value. */
int lca_write_all(int descriptor, const char *bytes, size_t length);

/* Whether the path is the link that stands for a process's open file, as /dev/stdout leads to. */
bool lca_is_descriptor_link(const char *path);

/* ---- The loader ---- */

/* A shared library, which stays loaded, and one of its symbols. Each is NULL if it is not found. */
void *lca_library_open(const char *name);
void *lca_library_symbol(void *library, const char *name);

/* The file that an address of this process was loaded from. False if there is none. */
bool lca_file_holding(const void *address, char path[PATH_MAX]);

/* Where a kernel's stub lies among the program's shared libraries. */
typedef struct lca_whereabouts {
    bool outlives_caller; /* It is in the executable, or in the same library as the caller. */
    uint64_t unloads;     /* How many libraries the program has unloaded so far. */
} lca_whereabouts;

/* `caller` is any static address of the calling code. */
lca_whereabouts lca_whereabouts_of(const void *stub, const void *caller);

#endif
