#include "cli/run_program.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "cli/commands.h"
#include "inject/caught.h"
#include "render/layout.h"

#define SECOND UINT64_C(1000000000)

enum { CANNOT_EXECUTE = 126, NO_SUCH_PROGRAM = 127, BY_SIGNAL = 128 };

/* ---- The watcher ---- */

static lca_status check_alone(void)
{
    static const char *const marks[] = {"CUDA_INJECTION64_PATH", "NV_NSIGHT_INJECTION_PORT_BASE",
                                        "NV_COMPUTE_PROFILER_PERFWORKS_DIR",
                                        "NV_SANITIZER_INJECTION_PORT_BASE"};
    for (size_t i = 0; i < LCA_COUNT(marks); i++) {
        const char *value = getenv(marks[i]);
        if (value && *value)
            return LCA_FAIL(LCA_ERR_CUDA,
                            "another profiler is attached, since %s is set; run without that one",
                            marks[i]);
    }
    return LCA_OK;
}

static lca_status find_libraries(char found[PATH_MAX])
{
    static const char *const places[] = {".", "../libexec/lcadvise"};
    char own[PATH_MAX];
    char resolved[PATH_MAX];
    const char *folder =
        lca_file_holding(places, own) && realpath(own, resolved) ? dirname(resolved) : NULL;
    for (size_t i = 0; folder && i < LCA_COUNT(places); i++) {
        char path[PATH_MAX + 64];
        snprintf(path, sizeof path, "%s/%s/lcadvise-inject.so", folder, places[i]);
        if (access(path, R_OK) == 0 && realpath(dirname(path), found))
            return LCA_OK;
    }
    return LCA_FAIL(LCA_ERR_NOT_FOUND, "lcadvise-inject.so is neither beside the command nor in "
                                       "../libexec/lcadvise; install lcadvise again");
}

lca_status watcher_open(watcher *watch)
{
    *watch = (watcher){0};
    lca_status status = check_alone();
    if (status == LCA_OK)
        status = find_libraries(watch->libraries);
    if (status != LCA_OK)
        return status;
    const char *temporary = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lcadvise-XXXXXX",
             temporary && *temporary ? temporary : P_tmpdir);
    if (!mkdtemp(path) || !realpath(path, watch->folder))
        return LCA_FAIL(LCA_ERR_SYSTEM, "%s: %s; set TMPDIR to a folder that can be written", path,
                        strerror(errno));
    return lca_record_create(watch->folder, &watch->record);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *where)
{
    (void)about, (void)kind, (void)where;
    return remove(path);
}

void watcher_close(watcher *watch)
{
    lca_record_close(watch->record);
    if (*watch->folder)
        nftw(watch->folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

/* ---- In the child ---- */

static bool find_in_path(const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", name);
    if (strchr(name, '/'))
        return true;
    for (const char *at = getenv("PATH"); at && *at; at += strspn(at, ":")) {
        int length = (int)strcspn(at, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", length, at, name);
        if (access(path, X_OK) == 0)
            return true;
        at += length;
    }
    return false;
}

/* An auditor changes how the loader lays out thread-local storage, so it is kept out of compiled
 * programs that have no use for it. */
static bool may_compile_kernels(char **words)
{
    for (char **word = words; *word; word++) {
        const char *name = strrchr(*word, '/');
        const char *ending = strrchr(*word, '.');
        if (strncmp(name ? name + 1 : *word, "python", strlen("python")) == 0 ||
            (ending && strcmp(ending, ".py") == 0))
            return true;
    }
    char path[PATH_MAX];
    lca_file file = {0};
    bool may = *words && find_in_path(words[0], path) && access(path, X_OK) == 0 &&
               lca_file_read(path, LCA_LARGEST_BINARY, &file) == LCA_OK && file.length > 2 &&
               (memcmp(file.bytes, "#!", 2) == 0 ||
                memmem(file.bytes, file.length, "libnvrtc.so", strlen("libnvrtc.so")) ||
                memmem(file.bytes, file.length, "libnvJitLink.so", strlen("libnvJitLink.so")));
    lca_file_close(&file);
    return may;
}

/* Puts `head` and `tail` before what the variable already lists. */
static void prepend(const char *variable, const char *head, const char *tail)
{
    const char *old = getenv(variable);
    lca_text value = {0};
    lca_text_add(&value, "%s%s%s%s", head, tail, old && *old ? ":" : "", old ? old : "");
    setenv(variable, lca_text_string(&value), 1);
    lca_text_free(&value);
}

static void set_environment(const watcher *watch, char **words)
{
    setenv(LCA_RUN_FOLDER, watch->folder, 1);
    prepend("CUDA_INJECTION64_PATH", watch->libraries, "/lcadvise-inject.so");
    if (!may_compile_kernels(words))
        return;
    prepend("LD_AUDIT", watch->libraries, "/lcadvise-audit.so");
    /* Under an auditor, libraries such as jemalloc take their thread-local storage from this. */
    prepend("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=", "16384");
    /* CuPy's cache on disk holds no PTX. */
    setenv("CUPY_CACHE_IN_MEMORY", "1", 0);
}

/* Its errno goes down `failure` if it cannot. */
static void become_program(const watcher *watch, char **words, const sigset_t *mask, int failure)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* The one signal that cannot be passed on. */
    if (watch->record)
        set_environment(watch, words);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(words[0], words);
    int error = errno;
    _exit(write(failure, &error, sizeof error) < 0);
}

/* ---- In the parent ---- */

/* Whole lines, and ever further apart, since the program writes to the same terminal. */
static void show_progress(const lca_record *record, uint64_t *next)
{
    uint64_t elapsed = lca_nanoseconds() - record->started;
    if (elapsed < *next || !record->row_count || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    *next = 2 * elapsed;
    uint64_t launches = 0;
    uint64_t tried = 0;
    uint64_t faster = 0;
    for (uint32_t i = 0; i < record->row_count; i++) {
        launches += record->rows[i].count;
        tried += record->rows[i].tried != 0;
        faster += record->rows[i].outcome == TRIAL_FASTER;
    }
    complain("so far %s of %s; %s held, %s found", lca_counted(launches, "call").text,
             lca_counted(record->kernel_count, "kernel").text, lca_counted(tried, "trial").text,
             lca_counted(faster, "gain").text);
}

static int wait_for(pid_t child, const lca_record *record, const sigset_t *signals)
{
    uint64_t next_progress = 3 * SECOND;
    bool trouble_was_told = false;
    for (;;) {
        int status = 0;
        bool has_ended = waitpid(child, &status, WNOHANG) != 0;
        if (record && record->trouble && !trouble_was_told) {
            complain("the program runs unwatched: %s", lca_record_string(record, record->trouble));
            trouble_was_told = true;
        }
        if (has_ended)
            return status;
        if (record)
            show_progress(record, &next_progress);
        siginfo_t signal;
        /* What the terminal sends has reached the program already. */
        if (sigtimedwait(signals, &signal, &(struct timespec){.tv_nsec = SECOND / 4}) > 0 &&
            signal.si_signo != SIGCHLD && signal.si_code <= SI_USER && signal.si_pid != child &&
            signal.si_pid != getpid())
            kill(child, signal.si_signo);
    }
}

bool run_program(const watcher *watch, char **words, int *status)
{
    /* These stay blocked, so that one more of them cannot lose the report. */
    static const int taken[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGPIPE, SIGXFSZ, SIGABRT, SIGWINCH};
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    for (size_t i = 0; i < LCA_COUNT(taken); i++)
        sigaddset(&signals, taken[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL); /* If ignored, there would be no status. */

    int failure[2] = {-1, -1};
    pid_t child = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
    int error = child < 0 ? errno : 0;
    if (!child) {
        signal(SIGCHLD, on_child);
        become_program(watch, words, &before, failure[1]);
    }
    close(failure[1]);
    if (child > 0) {
        if (read(failure[0], &error, sizeof error) != sizeof error)
            error = 0;
        *status = wait_for(child, watch->record, &signals);
    }
    close(failure[0]);
    if (!error)
        return true;
    bool is_here = error == ENOENT && !strchr(words[0], '/') && access(words[0], F_OK) == 0;
    complain("cannot run %s: %s; %s", words[0], strerror(error),
             is_here ? "put ./ before it" : "check the path and its permissions");
    *status = error == ENOENT ? NO_SUCH_PROGRAM : CANNOT_EXECUTE;
    return false;
}

int end_as_program(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    prctl(PR_SET_DUMPABLE, 0); /* Our core would replace the program's. */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(status));
    return BY_SIGNAL + WTERMSIG(status);
}
