#include "inject/record.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/printable.h"

/* The size tells two builds of one release apart. */
static void name_build(char version[32])
{
    snprintf(version, 32, "%s/%zu", LCA_VERSION, sizeof(lca_record));
}

static lca_status map(const char *folder, int flags, lca_record **record)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/record", folder);
    int file = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
    /* A full disk would otherwise kill the program, at its first write to a page. */
    int error = file < 0 ? errno : flags ? posix_fallocate(file, 0, sizeof **record) : 0;
    void *mapped = error ? MAP_FAILED
                         : mmap(NULL, sizeof **record, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    error = error ? error : errno;
    if (file >= 0)
        close(file);
    *record = mapped == MAP_FAILED ? NULL : mapped;
    char cause[128];
    return *record ? LCA_OK
                   : LCA_FAIL(LCA_ERR_SYSTEM, "%s: %s; set TMPDIR to a folder with room", path,
                              strerror_r(error, cause, sizeof cause));
}

lca_status lca_record_create(const char *folder, lca_record **record)
{
    lca_status status = map(folder, O_CREAT | O_EXCL, record);
    if (status != LCA_OK)
        return status;
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&(*record)->lock, &kind);
    pthread_mutexattr_destroy(&kind);
    name_build((*record)->version);
    (*record)->started = lca_nanoseconds();
    (*record)->text_length = 1;
    return LCA_OK;
}

lca_status lca_record_open(const char *folder, lca_record **record)
{
    char version[sizeof(*record)->version];
    name_build(version);
    lca_status status = map(folder, 0, record);
    if (status != LCA_OK || strncmp((*record)->version, version, sizeof version) == 0)
        return status;
    lca_record_close(*record);
    *record = NULL;
    return LCA_FAIL(LCA_ERR_VERSION, "the command is of another build; install lcadvise again");
}

void lca_record_close(lca_record *record)
{
    if (record)
        munmap(record, sizeof *record);
}

/* Whatever is added is counted last, so a process that died with the lock left nothing half done.
 */
void lca_record_lock(lca_record *record)
{
    if (pthread_mutex_lock(&record->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&record->lock);
}

void lca_record_unlock(lca_record *record)
{
    pthread_mutex_unlock(&record->lock);
}

lca_record_text lca_record_keep(lca_record *record, const char *text)
{
    size_t size = strlen(text) + 1;
    if (size == 1)
        return 0;
    lca_record_lock(record);
    char *kept = memmem(record->text, record->text_length, text, size);
    if (!kept && size < RECORD_TEXT_BYTES - record->text_length) {
        kept = memcpy(record->text + record->text_length, text, size);
        lca_make_printable(kept);
        record->text_length += (uint32_t)size;
    }
    lca_record_unlock(record);
    return kept ? (lca_record_text)(kept - record->text) : 0;
}

bool lca_is_near(uint64_t a, uint64_t b)
{
    return 2 * a <= 3 * b && 2 * b <= 3 * a;
}

bool lca_sides_are_near(const lca_sides *a, const lca_sides *b)
{
    for (int axis = 0; axis < 3; axis++)
        if (a->block[axis] != b->block[axis] || !lca_is_near(a->grid[axis], b->grid[axis]))
            return false;
    return true;
}

uint64_t lca_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
