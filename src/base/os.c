#include "base/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A child has only the thread that forked it, so a lock that another held would never be released.
 * Threads therefore share this gate while they hold any lock, and fork() waits to have it alone. */
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local unsigned locks_held;

static void put_off_forks(void)
{
    if (!locks_held++)
        pthread_rwlock_rdlock(&fork_gate);
}

static void allow_forks(void)
{
    if (!--locks_held)
        pthread_rwlock_unlock(&fork_gate);
}

static void before_fork(void)
{
    pthread_rwlock_wrlock(&fork_gate);
}

static void in_parent(void)
{
    pthread_rwlock_unlock(&fork_gate);
}

/* The child's thread has a new id, so glibc does not take it for the gate's owner, and the gate is
 * made anew. ThreadSanitizer does, and would report the gate as held if it saw no unlock. */
static void in_child(void)
{
    pthread_rwlock_unlock(&fork_gate);
    fork_gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

void lca_lock(lca_mutex *mutex)
{
    put_off_forks();
    pthread_mutex_lock(mutex);
}

void lca_unlock(lca_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
    allow_forks();
}

size_t lca_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

void lca_work_in_parallel(void *(*work)(void *item), void *items, size_t count, size_t size)
{
    pthread_t thread;
    bool started = count > 1 && pthread_create(&thread, NULL, work, items) == 0;
    if (count && !started)
        work(items);
    if (count > 1)
        lca_work_in_parallel(work, (char *)items + size, count - 1, size);
    if (started)
        pthread_join(thread, NULL);
}

static int write_bytes(int descriptor, const char *bytes, size_t length)
{
    while (length) {
        ssize_t written = write(descriptor, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* A write past `ulimit -f`, or to a closed pipe, raises a signal that would end the app. It is
 * sent to the writing thread, which holds it back and takes it. */
int lca_write_all(int descriptor, const char *bytes, size_t length)
{
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    int code = write_bytes(descriptor, bytes, length);
    if (code == EFBIG || code == EPIPE) {
        sigdelset(&signals, code == EFBIG ? SIGPIPE : SIGXFSZ);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

bool lca_is_descriptor_link(const char *path)
{
    struct stat link;
    struct stat own;
    return lstat(path, &link) == 0 && S_ISLNK(link.st_mode) && stat("/proc/self/fd", &own) == 0 &&
           link.st_dev == own.st_dev;
}

void *lca_library_open(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

void *lca_library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

/* Linux's list of mappings has absolute paths, which the loader's may not. A file that was
 * replaced since it was loaded has " (deleted)" after its path there, and so is not found. */
bool lca_file_holding(const void *address, char path[PATH_MAX])
{
    static const char program[] = "/proc/self/exe";
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[PATH_MAX + 128];
    bool found = false;
    while (maps && !found && fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        uintmax_t start = strtoumax(line, &rest, 16);
        found = *rest == '-' && start <= (uintptr_t)address &&
                (uintptr_t)address < strtoumax(rest + 1, NULL, 16);
    }
    if (maps)
        fclose(maps);
    const char *name = found ? strchr(line, '/') : NULL;
    if (!name)
        return false;
    size_t length = strcspn(name, "\n");
    bool is_program =
        readlink(program, path, PATH_MAX) == (ssize_t)length && !memcmp(path, name, length);
    snprintf(path, PATH_MAX, "%.*s", (int)(is_program ? sizeof program : length),
             is_program ? program : name);
    return true;
}

typedef struct search {
    const void *stub;
    const void *caller;
    bool past_executable; /* The loader lists the executable first. */
    lca_whereabouts found;
} search;

static bool contains(const struct dl_phdr_info *object, const void *address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

static int visit(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *state = context;
    state->found.unloads = object->dlpi_subs;
    if (contains(object, state->stub)) {
        state->found.outlives_caller = !state->past_executable || contains(object, state->caller);
        return 1;
    }
    state->past_executable = true;
    return 0;
}

lca_whereabouts lca_whereabouts_of(const void *stub, const void *caller)
{
    search state = {.stub = stub, .caller = caller};
    put_off_forks(); /* It holds a lock of the loader's. */
    dl_iterate_phdr(visit, &state);
    allow_forks();
    return state.found;
}
