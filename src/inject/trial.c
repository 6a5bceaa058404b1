#include "inject/trial.h"

#include <string.h>

#include "base/arithmetic.h"
#include "inject/alternatives.h"
#include "inject/checkpoint.h"
#include "inject/driver.h"
#include "inject/quiet.h"
#include "inject/tracing.h"
#include "runtime/context.h"

#define MILLISECOND UINT64_C(1000000)

/* All trials together may take GRANT, and this share of the program's own time. Until OPENING is
 * used, any launch is tried when it is first seen, since it may be the only one. After that a row
 * must have shown that it matters. */
#define GRANT (3000 * MILLISECOND)
#define OPENING (1500 * MILLISECOND)
#define LONGEST_WAIT (1000 * MILLISECOND)
#define ENOUGH (100 * MILLISECOND) /* For one trial, once each launch has the fewest laps. */
static const double share_of_run = 0.6;
static const double share_that_matters = 0.01;

enum { FEWEST_LAPS = 3, MOST_LAPS = 9, RETRY_EVERY = 1024, LEAST_GAIN_NS = 500 };
/* A replay's caches are not quite the program's, so a smaller gain may be none there. */
static const double least_gain = 1.1;
static const double left_behind = 1.15;

typedef struct runner {
    lca_sides sides;
    uint64_t times[MOST_LAPS]; /* In rising order. */
    size_t laps;
    bool is_out;
} runner;

typedef struct trial {
    const lca_sighting *seen;
    uint64_t deadline;
    lca_bench bench;
    lca_checkpoint checkpoint;
    runner runners[1 + MOST_ALTERNATIVES]; /* The program's own launch is the first. */
    size_t count;
} trial;

/* ---- Taking turns ---- */

static uint64_t replay(trial *on, const lca_sides *sides)
{
    lca_checkpoint_restore(&on->checkpoint);
    return lca_bench_time(&on->bench, on->seen, sides);
}

static void run_lap(trial *on, runner *next)
{
    uint64_t time = replay(on, &next->sides);
    size_t at = next->laps++;
    for (; at && next->times[at - 1] > time; at--)
        next->times[at] = next->times[at - 1];
    next->times[at] = time;
    next->is_out = !time;
}

static uint64_t median(const runner *each)
{
    return each->times[(each->laps - 1) / 2];
}

/* The fastest alternative, or NULL. */
static runner *leader(trial *on)
{
    runner *best = NULL;
    for (runner *each = on->runners + 1; each < on->runners + on->count; each++)
        if (!each->is_out && (!best || median(each) < median(best)))
            best = each;
    return best;
}

static bool has_time_for(const trial *on, uint64_t nanoseconds)
{
    return !on->bench.error && lca_nanoseconds() + nanoseconds < on->deadline;
}

/* The first lap, in which an alternative must leave memory as the program's launch does. */
static lca_trial_outcome qualify(trial *on)
{
    const lca_proof *proof = &on->seen->watched->code.proof;
    runner *yours = &on->runners[0];
    uint64_t warming = replay(on, &yours->sides);
    uint64_t expected = lca_checkpoint_compare(&on->checkpoint);
    if (!warming)
        return TRIAL_NOT_DUE;
    if (!expected && !proof->is_proved)
        return TRIAL_NO_OUTPUT;
    if (!has_time_for(on, 2 * warming * FEWEST_LAPS))
        return TRIAL_NO_TIME;
    run_lap(on, yours);
    bool may_vary = proof->hazards & PROOF_FLOAT_ORDER;
    if (lca_checkpoint_compare(&on->checkpoint) != expected && !may_vary)
        return TRIAL_UNSTEADY;
    for (size_t i = 1; i < on->count; i++) {
        if (i > 1 && !has_time_for(on, 2 * median(yours) * FEWEST_LAPS)) {
            on->count = i;
            break;
        }
        run_lap(on, &on->runners[i]);
        if (lca_checkpoint_compare(&on->checkpoint) != expected && !may_vary) {
            on->runners[i].is_out = true;
            /* The proof assumes that threads do not race, and this kernel's do. */
            if (proof->is_proved)
                return TRIAL_DIFFERS;
        }
    }
    return leader(on) ? TRIAL_UNDER_WAY : TRIAL_DIFFERS;
}

/* Launches take turns, each after the same restoring, so all meet the same clocks and caches. */
static void take_turns(trial *on)
{
    uint64_t enough = lca_least(lca_nanoseconds() + ENOUGH, on->deadline);
    for (size_t lap = 1; lap < MOST_LAPS && leader(on) && !on->bench.error; lap++) {
        if (lap >= FEWEST_LAPS && lca_nanoseconds() > enough)
            break;
        const runner *best = leader(on);
        bool is_late = !has_time_for(on, on->count * median(on->runners));
        for (runner *each = on->runners; each < on->runners + on->count; each++) {
            bool is_slow = (double)each->times[0] > left_behind * (double)median(best);
            each->is_out |=
                each != on->runners && each != best && (is_late || (lap > 1 && is_slow));
            if (!each->is_out)
                run_lap(on, each);
        }
    }
}

/* Its slowest lap must beat the other's fastest, though with many laps one may be forgiven. */
static bool is_clearly_faster(const runner *fast, const runner *slow)
{
    uint64_t slowest = fast->times[fast->laps - 1 - (fast->laps > 2 * (size_t)FEWEST_LAPS)];
    return slowest < slow->times[0] && median(fast) + LEAST_GAIN_NS <= median(slow) &&
           least_gain * (double)median(fast) <= (double)median(slow);
}

static lca_trial_outcome judge(trial *on, lca_recorded_row *row)
{
    const runner *best = leader(on);
    row->tried = (uint32_t)on->count - 1;
    row->yours = on->seen->sides;
    row->yours_nanoseconds = median(on->runners);
    lca_sighting_size(on->seen, row->size);
    if (!best || !is_clearly_faster(best, on->runners))
        return TRIAL_KEPT;
    row->instead = best->sides;
    row->instead_nanoseconds = median(best);
    return TRIAL_FASTER;
}

static lca_trial_outcome hold(trial *on, lca_recorded_row *row)
{
    lca_tracing_suspend();
    lca_bench_open(&on->bench);
    lca_trial_outcome outcome = lca_checkpoint_save(&on->checkpoint, &on->bench, on->seen);
    if (outcome == TRIAL_UNDER_WAY) {
        outcome = qualify(on);
        if (outcome == TRIAL_UNDER_WAY) {
            take_turns(on);
            outcome = judge(on, row);
        }
        lca_checkpoint_compare(&on->checkpoint);
        lca_checkpoint_restore(&on->checkpoint);
        lca_bench_finish(&on->bench);
        outcome = on->bench.error ? TRIAL_FAULTED : outcome;
    }
    lca_checkpoint_free(&on->checkpoint);
    lca_bench_close(&on->bench);
    return outcome;
}

/* ---- Whether to ---- */

static uint64_t time_left(const lca_record *record)
{
    uint64_t spent = record->trial_nanoseconds;
    uint64_t elapsed = lca_nanoseconds() - record->started;
    uint64_t allowed =
        GRANT + (uint64_t)(share_of_run * (double)(elapsed - lca_least(spent, elapsed)));
    return allowed - lca_least(spent, allowed);
}

static bool matters(const lca_record *record, const lca_recorded_row *row)
{
    double total = 0;
    for (uint32_t i = 0; i < record->row_count; i++)
        total += lca_row_nanoseconds(&record->rows[i]);
    return row->timed && lca_row_nanoseconds(row) >= share_that_matters * total;
}

/* Replays run there, so elsewhere they would meet another GPU or another share of it. */
static bool is_in_current_context(const lca_sighting *seen)
{
    lca_context current;
    lca_context own;
    return lca_context_find(NULL, &current) && lca_context_find(seen->stream, &own) &&
           own.id == current.id;
}

/* TRIAL_UNDER_WAY if nothing stands against a trial. */
static lca_trial_outcome objection(const lca_record *record, const lca_recorded_row *row,
                                   const lca_sighting *seen)
{
    const lca_recorded_kernel *kernel = &record->kernels[row->kernel];
    if (!kernel->is_proved && !(kernel->is_read && record->trials == TRIALS_ALL))
        return TRIAL_UNPROVED;
    if (seen->watched->has_effects)
        return TRIAL_EFFECTS;
    if (seen->watched->code.proof.hazards & PROOF_FOLLOWS_POINTERS && record->trials != TRIALS_ALL)
        return TRIAL_POINTERS;
    if (lca_doings.shares)
        return TRIAL_SHARED;
    if (lca_doings.captures)
        return TRIAL_BUSY;
    if (seen->is_fixed || seen->watched->kernel.required_cluster[0] || !is_in_current_context(seen))
        return TRIAL_FIXED;
    if (record->trial_nanoseconds > OPENING && !matters(record, row))
        return TRIAL_NOT_DUE;
    return time_left(record) > ENOUGH ? TRIAL_UNDER_WAY : TRIAL_NO_TIME;
}

static lca_trial_outcome attempt(const lca_record *record, lca_recorded_row *row,
                                 const lca_sighting *seen)
{
    lca_sides others[MOST_ALTERNATIVES];
    trial on = {.seen = seen,
                .deadline = lca_nanoseconds() + time_left(record),
                .runners[0].sides = seen->sides,
                .count = 1 + lca_alternatives(seen, others)};
    for (size_t i = 1; i < on.count; i++)
        on.runners[i].sides = others[i - 1];
    if (on.count == 1)
        return lca_sighting_could_run(seen, &seen->sides) ? TRIAL_NO_OTHER : TRIAL_NOT_DUE;
    if (!lca_quiet_begin(lca_least(lca_nanoseconds() + LONGEST_WAIT, on.deadline)))
        return TRIAL_BUSY;
    lca_trial_outcome outcome = hold(&on, row);
    lca_quiet_end();
    return outcome;
}

void lca_trial_consider(lca_record *record, lca_recorded_row *row, uint64_t count,
                        const lca_sighting *seen)
{
    uint32_t before = row->outcome;
    if (before >= TRIAL_UNDER_WAY || (count & (count - 1) && count % RETRY_EVERY) ||
        !atomic_compare_exchange_strong(&row->outcome, &before, TRIAL_UNDER_WAY))
        return;
    uint64_t began = lca_nanoseconds();
    lca_trial_outcome outcome = objection(record, row, seen);
    if (outcome == TRIAL_UNDER_WAY)
        outcome = attempt(record, row, seen);
    record->trial_nanoseconds += lca_nanoseconds() - began;
    row->outcome = outcome;
}
