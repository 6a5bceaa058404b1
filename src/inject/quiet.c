#include "inject/quiet.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "base/os.h"
#include "inject/driver.h"
#include "inject/record.h"

enum { MOST_CONTEXTS = 64, THREAD_NAME_BYTES = 16, NAP_NS = 50000 };

/* How the driver's threads' names begin. */
static const char driver_thread[] = "cuda";

struct lca_doings lca_doings;

static void *_Atomic contexts[MOST_CONTEXTS];
static lca_mutex holding = LCA_MUTEX_INIT;
static atomic_bool is_held;
static atomic_int threads_in_driver;
static _Thread_local int depth;

/* ---- Contexts ---- */

static bool replace_context(void *old, void *fresh)
{
    for (size_t i = 0; i < MOST_CONTEXTS; i++)
        if (atomic_compare_exchange_strong(&contexts[i], &(void *){old}, fresh))
            return true;
    return false;
}

void lca_context_began(void *context)
{
    if (!replace_context(NULL, context))
        lca_doings.shares = true; /* With a context that cannot be waited for. */
}

void lca_context_ends(void *context)
{
    replace_context(context, NULL);
}

static bool nap_before(uint64_t deadline)
{
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    return lca_nanoseconds() < deadline;
}

static bool comes_to_rest(void *context, uint64_t deadline)
{
    if (lca_cu.CtxPushCurrent(context) != 0)
        return false;
    void *event = NULL;
    int error = lca_cu.EventCreate(&event, 0);
    if (!error) {
        error = lca_cu_more.CtxRecordEvent(context, event);
        while (!error && lca_cu.EventQuery(event) == LCA_CU_NOT_READY && nap_before(deadline))
            continue;
        error = error ? error : lca_cu.EventQuery(event);
        lca_cu_more.EventDestroy(event);
    }
    lca_cu.CtxPopCurrent(&context);
    return !error;
}

/* ---- Threads ---- */

void lca_driver_call_begins(void)
{
    if (depth++)
        return;
    for (threads_in_driver++; is_held; threads_in_driver++) {
        threads_in_driver--;
        lca_lock(&holding);
        lca_unlock(&holding);
    }
}

/* The call that loaded us ends without having begun. */
void lca_driver_call_ends(void)
{
    if (depth && !--depth)
        threads_in_driver--;
}

bool lca_quiet_begin(uint64_t deadline)
{
    if (pthread_mutex_trylock(&holding) != 0)
        return false;
    is_held = true;
    while (threads_in_driver > 1 && nap_before(deadline))
        continue;
    /* Waiting for a context would ruin a capture in it. */
    bool is_quiet = threads_in_driver <= 1 && !lca_doings.captures;
    for (size_t i = 0; is_quiet && i < MOST_CONTEXTS; i++)
        is_quiet = !contexts[i] || comes_to_rest(contexts[i], deadline);
    if (!is_quiet)
        lca_quiet_end();
    return is_quiet;
}

void lca_quiet_end(void)
{
    is_held = false;
    lca_unlock(&holding);
}

/* Those that are neither the driver's nor ours. */
static size_t other_threads(void)
{
    glob_t names = {0};
    size_t count = 0;
    glob("/proc/self/task/*/comm", 0, NULL, &names);
    for (size_t i = 0; i < names.gl_pathc; i++) {
        char name[THREAD_NAME_BYTES] = "";
        FILE *file = fopen(names.gl_pathv[i], "re");
        count += !file || !fgets(name, sizeof name, file) ||
                 strncmp(name, driver_thread, strlen(driver_thread)) != 0;
        if (file)
            fclose(file);
    }
    globfree(&names);
    return count;
}

/* CUPTI starts a thread that has the program's name as the driver's start ends, and keeps it. It
 * can be told from the program's own only if the program had just the one that is starting the
 * driver. */
static bool began_alone;
static _Atomic size_t threads_when_alone = 1;

void lca_driver_starts(void)
{
    began_alone = other_threads() == 1;
}

void lca_driver_has_started(void)
{
    if (began_alone)
        threads_when_alone = other_threads();
    began_alone = false;
}

bool lca_host_has_company(void)
{
    return other_threads() != threads_when_alone || lca_doings.registers_host;
}

/* A new thread takes its name and its mask of signals from the one that starts it. */
static _Thread_local char own_name[THREAD_NAME_BYTES];
static _Thread_local sigset_t own_mask;

void lca_own_threads_begin(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own_mask);
    prctl(PR_GET_NAME, own_name);
    prctl(PR_SET_NAME, "cuda-lcadvise");
}

void lca_own_threads_end(void)
{
    prctl(PR_SET_NAME, own_name);
    pthread_sigmask(SIG_SETMASK, &own_mask, NULL);
}
