#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/os.h"

enum {
    /* Smaller files are copied, so that one rewritten while we hold it cannot raise SIGBUS. */
    SMALLEST_MAPPED = 1 << 20,
    FIRST_READ = 1 << 16,
    MOST_LINKS = 40,
    MOST_ATTEMPTS = 100,
    POLLS_A_SECOND = 500
};

static lca_status refused(const char *action, const char *name, int code, const char *remedy)
{
    char cause[128];
    return LCA_FAIL(code == ENOMEM ? LCA_ERR_MEMORY : LCA_ERR_SYSTEM, "%s: cannot %s it: %s; %s",
                    name, action, strerror_r(code, cause, sizeof cause), remedy);
}

static lca_status unreadable(const char *name, int code)
{
    if (code == ENOENT)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s: no such file; check the path", name);
    return refused("read", name, code,
                   code == EISDIR   ? "name a file inside it"
                   : code == ENOMEM ? "raise the memory limit"
                                    : "check the path and its permissions");
}

static lca_status too_large(const char *name, uint64_t limit)
{
    return LCA_FAIL(LCA_ERR_INPUT, "%s: larger than the limit of %" PRIu64 " MiB; %s", name,
                    limit / LCA_MIB,
                    limit == LCA_LARGEST_STREAM ? "if it has an end, save it and name the file"
                                                : "check that it is the right file");
}

/* What was read so far stays in the file, for the caller to free. */
static lca_status read_stream(int descriptor, size_t limit, lca_file *file)
{
    char *bytes = NULL;
    size_t capacity = 0;
    while (file->length <= limit) {
        if (file->length == capacity) {
            capacity = capacity ? 2 * capacity : FIRST_READ;
            capacity = capacity < limit ? capacity : limit + 1;
            bytes = realloc(bytes, capacity);
            if (!bytes)
                return unreadable(file->name, ENOMEM);
            file->bytes = bytes;
        }
        ssize_t got = read(descriptor, bytes + file->length, capacity - file->length);
        if (got == 0)
            return LCA_OK;
        if (got > 0)
            file->length += (size_t)got;
        else if (errno != EINTR)
            return unreadable(file->name, errno);
    }
    return too_large(file->name, limit);
}

static lca_status read_descriptor(int descriptor, uint64_t limit, lca_file *file)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0)
        return unreadable(file->name, errno);
    if (S_ISREG(about.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0) {
        if ((uint64_t)about.st_size > limit || (uint64_t)about.st_size > SIZE_MAX)
            return too_large(file->name, limit);
        size_t length = (size_t)about.st_size;
        if (length >= SMALLEST_MAPPED) {
            void *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE, descriptor, 0);
            if (bytes != MAP_FAILED) {
                *file = (lca_file){bytes, length, file->name, true};
                return LCA_OK;
            }
            if (errno == ENOMEM)
                return unreadable(file->name, errno);
        }
    }
    return read_stream(descriptor, limit < LCA_LARGEST_STREAM ? limit : LCA_LARGEST_STREAM, file);
}

lca_status lca_file_read(const char *path, uint64_t limit, lca_file *file)
{
    bool is_stdin = strcmp(path, "-") == 0;
    *file = (lca_file){.name = is_stdin ? "standard input" : path};
    int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return unreadable(path, errno);
    lca_status status = read_descriptor(descriptor, limit, file);
    if (!is_stdin)
        close(descriptor);
    if (status != LCA_OK)
        lca_file_close(file);
    return status;
}

void lca_file_close(lca_file *file)
{
    if (file->mapped)
        munmap((void *)file->bytes, file->length);
    else
        free((void *)file->bytes);
    *file = (lca_file){.name = file->name};
}

bool lca_is_folder(const char *path)
{
    struct stat about;
    return strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

/* These helpers return 0 or an errno value. */

static int close_after(int descriptor, int code)
{
    return close(descriptor) != 0 && !code ? errno : code;
}

static size_t directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool lca_paths_meet(const char *a, const char *b)
{
    struct stat about[2];
    return strcmp(a, b) == 0 || (stat(a, &about[0]) == 0 && stat(b, &about[1]) == 0 &&
                                 S_ISREG(about[0].st_mode) && same_file(&about[0], &about[1]));
}

/* Unlike realpath(), this follows a link to a file that does not exist yet, and stops at the link
 * for an open file. */
static int follow_links(const char *path, char target[PATH_MAX])
{
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int hop = 0; hop < MOST_LINKS; hop++) {
        char link[PATH_MAX];
        ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0 || lca_is_descriptor_link(target))
            return 0;
        size_t kept = link[0] == '/' ? 0 : directory_length(target);
        if (kept + (size_t)length >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(target + kept, link, (size_t)length);
        target[kept + (size_t)length] = '\0';
    }
    return ELOOP;
}

/* Unlike mkstemp(), this leaves the permissions to the umask. */
static int create_beside(const char *target, char temporary[PATH_MAX], int *descriptor)
{
    static atomic_uint serial;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%.*s.lcadvise-%ld-%u.tmp", (int)directory_length(target),
                     target, (long)getpid(), atomic_fetch_add(&serial, 1)) >= PATH_MAX)
            return ENAMETOOLONG;
        *descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (*descriptor >= 0)
            return 0;
        if (errno != EEXIST)
            return errno;
    }
    return EEXIST;
}

static int write_and_rename(const char *target, const struct stat *old, const char *bytes,
                            size_t length)
{
    char temporary[PATH_MAX];
    int descriptor = -1;
    int code = create_beside(target, temporary, &descriptor);
    if (code)
        return code;
    /* Not everyone may set an owner, and some file systems have none: no reason to fail. */
    if (old) {
        (void)!fchown(descriptor, geteuid() ? (uid_t)-1 : old->st_uid, old->st_gid);
        (void)fchmod(descriptor, old->st_mode & ACCESSPERMS);
    }
    code = lca_write_all(descriptor, bytes, length);
    if (!code && fsync(descriptor) != 0 && errno != EINVAL)
        code = errno;
    code = close_after(descriptor, code);
    if (!code && rename(temporary, target) != 0)
        code = errno;
    if (code)
        unlink(temporary);
    return code;
}

/* Our own descriptor is used where the path names one, so that it keeps its place in the file. */
static int write_in_place(const char *target, const struct stat *old, const char *bytes,
                          size_t length)
{
    struct stat opened;
    int own = (int)strtol(target + directory_length(target), NULL, 10);
    if (lca_is_descriptor_link(target) && fstat(own, &opened) == 0 && same_file(&opened, old))
        return lca_write_all(own, bytes, length);
    int descriptor = open(target, O_WRONLY | O_APPEND | O_CLOEXEC);
    return descriptor < 0 ? errno
                          : close_after(descriptor, lca_write_all(descriptor, bytes, length));
}

/* Renaming needs no leave to write the file itself, and root needs none at all. */
static bool is_read_only(const char *path, const struct stat *about)
{
    return !(about->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) ||
           faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0;
}

static lca_status unwritable(const char *path, int code)
{
    return refused("write", path, code,
                   code == EFBIG                      ? "raise the limit on file sizes (ulimit -f)"
                   : code == ENOSPC || code == EDQUOT ? "free some space and try again"
                                                      : "check that its folder exists and is "
                                                        "writable");
}

lca_status lca_file_replace(const char *path, const void *bytes, size_t length)
{
    char target[PATH_MAX];
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int code = follow_links(path, target);
    if (code)
        return unwritable(path, code);
    if (exists && (!S_ISREG(old.st_mode) || lca_is_descriptor_link(target)))
        code = write_in_place(target, &old, bytes, length);
    else if (exists && is_read_only(path, &old))
        return LCA_FAIL(LCA_ERR_SYSTEM,
                        "%s: cannot write it: it is read-only; make it writable, or name another "
                        "file",
                        path);
    else
        code = write_and_rename(target, exists ? &old : NULL, bytes, length);
    return code ? unwritable(path, code) : LCA_OK;
}

lca_status lca_file_write_at(const lca_file_lock *lock, uint64_t offset, const void *bytes,
                             size_t length)
{
    int code = !lock->is_held ? EACCES
               : lseek(lock->descriptor, (off_t)offset, SEEK_SET) < 0
                   ? errno
                   : lca_write_all(lock->descriptor, bytes, length);
    return code ? unwritable(lock->path, code) : LCA_OK;
}

static bool is_current(const lca_file_lock *lock, struct stat *opened)
{
    struct stat named;
    return fstat(lock->descriptor, opened) == 0 && stat(lock->path, &named) == 0 &&
           same_file(&named, opened);
}

/* The lock is on the file itself, so it needs no second file and ends with a killed process.
 * Each save replaces the file, and those who wait then move on to the new one. */
lca_status lca_file_lock_take(const char *path, unsigned patience_seconds, lca_file_lock *lock)
{
    const struct timespec pause = {0, 1000000000 / POLLS_A_SECOND};
    struct stat about;
    *lock = (lca_file_lock){.path = path, .descriptor = -1, .created = stat(path, &about) != 0};
    if (!lock->created && (!S_ISREG(about.st_mode) || is_read_only(path, &about)))
        return LCA_OK;
    for (unsigned polls = 0; polls < patience_seconds * POLLS_A_SECOND; polls++) {
        if (lock->descriptor < 0)
            lock->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
        if (lock->descriptor < 0)
            return unwritable(path, errno);
        /* On a file system with no locks, a save is still atomic. */
        bool is_busy = flock(lock->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!is_current(lock, &about)) {
            polls = about.st_nlink ? polls : 0;
            close(lock->descriptor);
            lock->descriptor = -1;
        } else if (!is_busy) {
            lock->is_held = true;
            return LCA_OK;
        }
        nanosleep(&pause, NULL);
    }
    if (lock->descriptor >= 0)
        close(lock->descriptor);
    return LCA_FAIL(LCA_ERR_SYSTEM, "%s: another process keeps it locked; end that process", path);
}

void lca_file_lock_release(lca_file_lock *lock)
{
    if (!lock->is_held)
        return;
    char target[PATH_MAX];
    struct stat about;
    if (lock->created && is_current(lock, &about) && !about.st_size &&
        follow_links(lock->path, target) == 0)
        unlink(target);
    flock(lock->descriptor, LOCK_UN); /* A child that was forked meanwhile shares the lock. */
    close(lock->descriptor);
    lock->is_held = false;
}
