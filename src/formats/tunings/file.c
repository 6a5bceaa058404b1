#include "formats/tunings/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

/* A process that is stopped while it holds the lock must not hold up the others for good. */
enum { POLL_NANOSECONDS = 2000000, MOST_POLLS = 5000 };

lca_status lca_tunings_load(const char *path, json_t **entries)
{
    *entries = NULL;
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return LCA_FAIL(LCA_ERR_SYSTEM, "%s: not a regular file; name a file to keep tunings in",
                        path);
    lca_file file;
    lca_status status = lca_file_read(path, LCA_LARGEST_TUNINGS, &file);
    if (status == LCA_OK || status == LCA_ERR_NOT_FOUND)
        status = lca_tunings_read(file.length ? file.bytes : "", file.length, path, entries);
    lca_file_close(&file);
    return status;
}

static bool is_current(const char *path, int descriptor)
{
    struct stat named;
    struct stat opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* The lock is on the file itself, so it needs no second file and ends with a killed process.
 * Each save replaces the file, and those who wait then move on to the new one. */
static lca_status lock(const char *path, int *descriptor)
{
    const struct timespec pause = {0, POLL_NANOSECONDS};
    char cause[128];
    for (int polls = 0; polls < MOST_POLLS; polls++) {
        if (*descriptor < 0)
            *descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
        if (*descriptor < 0)
            return LCA_FAIL(LCA_ERR_SYSTEM, "%s: cannot write it: %s; check its permissions", path,
                            strerror_r(errno, cause, sizeof cause));
        /* On a file system with no locks, a save is still atomic. */
        bool is_busy = flock(*descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        struct stat opened;
        if (is_current(path, *descriptor)) {
            if (!is_busy)
                return LCA_OK;
        } else {
            bool was_replaced = fstat(*descriptor, &opened) != 0 || opened.st_nlink == 0;
            polls = was_replaced ? 0 : polls;
            close(*descriptor);
            *descriptor = -1;
        }
        nanosleep(&pause, NULL);
    }
    return LCA_FAIL(LCA_ERR_SYSTEM, "%s: another process keeps it locked; end that process", path);
}

lca_status lca_tunings_save(const char *path, json_t *key, const lca_tuning *tuning)
{
    int descriptor = -1;
    json_t *entries = NULL;
    lca_text text = {0};
    lca_status status = lock(path, &descriptor);
    if (status == LCA_OK)
        status = lca_tunings_load(path, &entries);
    if (status == LCA_OK)
        status = lca_tunings_put(entries, key, tuning);
    if (status == LCA_OK)
        status = lca_tunings_write(entries, &text);
    if (status == LCA_OK)
        status = lca_file_replace(path, text.bytes, text.length);
    if (descriptor >= 0) {
        flock(descriptor, LOCK_UN); /* A child that was forked meanwhile shares the lock. */
        close(descriptor);
    }
    lca_text_free(&text);
    json_decref(entries);
    return status;
}
