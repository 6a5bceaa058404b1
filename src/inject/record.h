/* The record: one file of a fixed size that `lcadvise run` and every process of the program map.
 * The command puts its orders there, the processes add what they see, and the command reads that
 * while they run and after they end, however they end. Both sides come from one build. */
#ifndef LCA_INJECT_RECORD_H
#define LCA_INJECT_RECORD_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "ptx/prove/proof.h"

enum {
    RECORD_MOST_KERNELS = 4096,
    RECORD_MOST_ROWS = 4096,
    RECORD_MOST_FRAMES = 20,
    RECORD_TEXT_BYTES = 4 << 20
};

/* An offset into the record's text. 0 is the empty string. */
typedef uint32_t lca_record_text;

typedef enum lca_trials { TRIALS_NONE, TRIALS_PROVED, TRIALS_ALL } lca_trials;

/* Whether a row's alternatives were timed, or why not. */
typedef enum lca_trial_outcome {
    TRIAL_NOT_DUE,   /* From here to TRIAL_UNDER_WAY, a later launch may yet be tried. */
    TRIAL_IN_GRAPH,  /* It was only seen as a part of a graph. */
    TRIAL_BUSY,      /* Other work would not come to rest. */
    TRIAL_NO_TIME,   /* Trials had used up their share of the run. */
    TRIAL_UNDER_WAY, /* If the record ends so, the program died in a replay. */
    TRIAL_FASTER,    /* `instead` holds the winner. */
    TRIAL_KEPT,      /* None was clearly faster. */
    TRIAL_NO_OTHER,  /* No other launch runs the same work. */
    TRIAL_UNPROVED,  /* Its code is unproved or unread. */
    TRIAL_FIXED,     /* It is cooperative, in clusters or tied to another launch. */
    TRIAL_EFFECTS,   /* It prints, signals, waits or writes to a surface. */
    TRIAL_POINTERS,  /* It writes through pointers that it loads. */
    TRIAL_SHARED,    /* Another thread or process may use the memory. */
    TRIAL_NO_ROOM,   /* Its memory could not be saved. */
    TRIAL_UNSTEADY,  /* The program's own launch gave two different outputs. */
    TRIAL_DIFFERS,   /* An alternative's output differed from the program's. */
    TRIAL_NO_OUTPUT, /* It changed nothing that could be compared. */
    TRIAL_FAULTED,   /* A replay faulted, which CUDA does not forgive. */
    TRIAL_OUTCOME_COUNT
} lca_trial_outcome;

/* One kernel's code on one model of GPU. */
typedef struct lca_recorded_kernel {
    uint64_t name_digest;
    uint64_t code; /* Of its PTX and resources. */
    lca_record_text name;
    lca_record_text library; /* None if the program's own file holds it. */
    lca_record_text gpu;
    uint32_t sm_count;
    lca_record_text reason; /* What was proved, or why nothing was. */
    bool is_read;
    bool is_proved;
    lca_mapping mapping;         /* If it is proved. */
    _Atomic uint32_t newest_row; /* Counted from 1, as is `older`. */
} lca_recorded_kernel;

typedef struct lca_frame {
    lca_record_text file;
    uint64_t address; /* Of the call, as that file has it. */
} lca_frame;

/* The launches of one kernel with one block and nearly the same grid. */
typedef struct lca_recorded_row {
    uint32_t kernel;
    uint32_t older;  /* The kernel's next row. */
    lca_sides first; /* What later launches are compared with. */
    uint32_t dynamic_smem;
    int error; /* CUDA's, if it refused these launches. */
    lca_record_text refusal;
    float occupancy;
    uint32_t limited_by;
    uint64_t size[3];
    lca_frame frames[RECORD_MOST_FRAMES]; /* Innermost first. */
    _Atomic lca_record_text script_line;  /* "train.py:12", if Python made the call. */
    uint32_t order;                       /* Which faster launch applies, from 1. */

    _Atomic uint64_t count;
    _Atomic uint64_t applied; /* How many of those were replaced. */
    _Atomic uint64_t timed;   /* How many the time below is the sum of. */
    _Atomic uint64_t nanoseconds;

    _Atomic uint32_t outcome; /* An lca_trial_outcome. */
    uint32_t tried;           /* How many alternatives. */
    lca_sides yours;          /* The launch that was tried. */
    lca_sides instead;
    uint64_t yours_nanoseconds;
    uint64_t instead_nanoseconds;
} lca_recorded_row;

/* The GPU time of all its launches, going by those that were timed. */
static inline double lca_row_nanoseconds(const lca_recorded_row *row)
{
    uint64_t timed = row->timed;
    return timed ? (double)row->nanoseconds / (double)timed * (double)row->count : 0;
}

/* A faster launch from --apply. */
typedef struct lca_order {
    uint64_t name_digest;
    uint64_t gpu_digest; /* Of its name, starting from its SM count. */
    uint64_t code;
    lca_sides yours;
    lca_sides instead;
} lca_order;

typedef struct lca_record {
    char version[32];
    lca_trials trials;
    uint64_t started; /* By lca_nanoseconds(). */
    uint32_t order_count;
    lca_order orders[RECORD_MOST_ROWS];

    pthread_mutex_t lock; /* For adding. What was added is read without it. */
    _Atomic uint32_t processes;
    _Atomic lca_record_text trouble; /* Why a process is not watched. */
    _Atomic uint64_t dropped;        /* Launches for which the record had no room. */
    _Atomic uint64_t trial_nanoseconds;
    _Atomic uint32_t kernel_count;
    _Atomic uint32_t row_count;
    _Atomic uint32_t text_length;
    lca_recorded_kernel kernels[RECORD_MOST_KERNELS];
    lca_recorded_row rows[RECORD_MOST_ROWS];
    char text[RECORD_TEXT_BYTES];
} lca_record;

/* Both take the run's folder. A record stays mapped until lca_record_close(). */
lca_status lca_record_create(const char *folder, lca_record **record);
lca_status lca_record_open(const char *folder, lca_record **record);
void lca_record_close(lca_record *record);

void lca_record_lock(lca_record *record);
void lca_record_unlock(lca_record *record);

/* Keeps a printable copy, or finds an equal one. 0 if there is no room. */
lca_record_text lca_record_keep(lca_record *record, const char *text);

static inline const char *lca_record_string(const lca_record *record, lca_record_text text)
{
    return record->text + (text < RECORD_TEXT_BYTES ? text : 0);
}

/* Within a factor of 1.5. */
bool lca_is_near(uint64_t a, uint64_t b);

/* Whether two launches belong in one row: the same block, and near sides of the grid. */
bool lca_sides_are_near(const lca_sides *a, const lca_sides *b);

/* A clock that all processes share, and that never steps. */
uint64_t lca_nanoseconds(void);

#endif
