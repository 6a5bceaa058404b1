#include "inject/tracing.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/os.h"
#include "inject/cupti.h"
#include "inject/rows.h"

enum {
    /* In launches. Tracing is on for the first of the process and of each row, whenever a row's
     * count doubles, and for one window in each period. */
    FIRST_OF_PROCESS = 2048,
    FIRST_OF_ROW = 4,
    WINDOW = 32,
    PERIOD = 1024,

    LAUNCHES_KEPT = 1 << 16,
    BUFFER_BYTES = 1 << 18,
    FLUSH_EVERY_NS = 100000000
};

static lca_record *record;
static pid_t owner;

/* Each is a correlation number above a row's, so that a record can find its row. */
static _Atomic uint64_t recent[LAUNCHES_KEPT];

static lca_mutex switching = LCA_MUTEX_INIT;
static atomic_bool is_on;
static _Atomic uint64_t launches;
static _Atomic uint64_t on_until = FIRST_OF_PROCESS;

static lca_mutex flushing = LCA_MUTEX_INIT;
static bool has_ended;

/* ---- Records ---- */

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static lca_recorded_row *row_of(const lca_cupti_kernel *ran)
{
    if (!ran->graph) {
        uint64_t launch = recent[ran->correlation % LAUNCHES_KEPT];
        return launch >> 32 == ran->correlation && (uint32_t)launch
                   ? &record->rows[(uint32_t)launch - 1]
                   : NULL;
    }
    lca_sides sides;
    memcpy(sides.grid, ran->grid, sizeof sides.grid);
    memcpy(sides.block, ran->block, sizeof sides.block);
    lca_recorded_row *row =
        ran->name ? lca_row_in_graph(record, ran->name, &sides, ran->dynamic_smem) : NULL;
    if (row)
        row->count++;
    return row;
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size;
    for (lca_cupti_kernel *ran = NULL; lca_cupti.ActivityGetNextRecord(buffer, used, &ran) == 0;) {
        lca_recorded_row *row = ran->kind == LCA_CUPTI_CONCURRENT_KERNEL ? row_of(ran) : NULL;
        if (row && ran->start && ran->end > ran->start) {
            row->nanoseconds += ran->end - ran->start;
            row->timed++;
        }
    }
    free(buffer);
}

static bool flush(bool is_last)
{
    lca_lock(&flushing);
    if (!has_ended)
        lca_cupti.ActivityFlushAll(is_last ? LCA_CUPTI_FLUSH_FORCED : 0);
    bool goes_on = !(has_ended |= is_last);
    lca_unlock(&flushing);
    return goes_on;
}

static void flush_at_exit(void)
{
    if (getpid() == owner)
        flush(true);
}

/* So that a program that is killed loses only its last moments. */
static void *keep_flushing(void *unused)
{
    do
        nanosleep(&(struct timespec){.tv_nsec = FLUSH_EVERY_NS}, NULL);
    while (flush(false));
    return unused;
}

void lca_tracing_start(lca_record *into)
{
    record = into;
    owner = getpid();
    lca_cupti.ActivityRegisterCallbacks(give_buffer, take_buffer);
    is_on = lca_cupti.ActivityEnable(LCA_CUPTI_CONCURRENT_KERNEL) == 0;
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_flushing, NULL) == 0)
        pthread_detach(thread);
    atexit(flush_at_exit);
}

/* ---- Sampling ---- */

static void turn(bool on)
{
    if (is_on == on)
        return;
    lca_lock(&switching);
    if (is_on != on)
        (on ? lca_cupti.ActivityEnable : lca_cupti.ActivityDisable)(LCA_CUPTI_CONCURRENT_KERNEL);
    is_on = on;
    lca_unlock(&switching);
}

static void open_window(uint64_t now)
{
    if (on_until < now + WINDOW)
        on_until = now + WINDOW;
}

void lca_tracing_launch(const lca_recorded_row *row, uint64_t count, uint32_t correlation)
{
    uint64_t now = ++launches;
    bool is_due = count <= FIRST_OF_ROW || !(count & (count - 1)) || now % PERIOD == 0;
    if (is_due)
        open_window(now);
    turn(now <= on_until);
    atomic_store_explicit(&recent[correlation % LAUNCHES_KEPT],
                          (uint64_t)correlation << 32 | (uint64_t)(row - record->rows + 1),
                          memory_order_release);
}

void lca_tracing_graph(void)
{
    open_window(launches);
    turn(true);
}

void lca_tracing_suspend(void)
{
    turn(false);
}
