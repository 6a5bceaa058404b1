/* The answer to a set of options for one kernel on one device. The command and the page both get
 * theirs here, so they cannot differ. */
#ifndef LCA_RENDER_ANSWER_H
#define LCA_RENDER_ANSWER_H

#include <lcadvise/io/kernels.h>

#include "advise/parts.h"
#include "formats/options/options.h"

typedef struct lca_job {
    const lca_device *device;
    const lca_kernels *kernels; /* NULL for a kernel given by numbers, and with a refusal. */
    size_t index;
    const char *refusal; /* Why the file has no code for this device; NULL if it has. */
} lca_job;

/* The kernel as its file has it, and why its figures may not be those that run. Each may be NULL.
 */
const lca_kernel *lca_job_kernel(const lca_job *job);
const lca_note *lca_job_caveat(const lca_job *job);

/* The kernel's demangled name, or NULL if it has none. Release it with free(). */
lca_status lca_job_name(const lca_job *job, char **name);

/* What is asked of every job. */
typedef struct lca_batch {
    const lca_options *options;
    size_t top;
    unsigned skipped;  /* The LCA_WITH_* parts of an advice that will not be shown. */
    bool figures_only; /* Read no code, so kernels with equal figures can share an answer. */
    /* Compiles a kernel under the bounds that its advice hints at, and sets the figures of
     * `bounded`. It is NULL, or returns false, where that cannot be done. */
    bool (*try_bounds)(const lca_job *job, const lca_advice *advice, lca_kernel *bounded);
    const char *no_gpu; /* Why well-known GPUs stand in for a live one; otherwise NULL. */
} lca_batch;

/* It must not be copied. */
typedef struct lca_answer {
    lca_advice *advice; /* NULL if the job is a refusal. */
    lca_note error;    /* Why it cannot run, or the budget cannot be met; a NULL code if neither. */
    lca_note notes[6]; /* On the options and the file, beyond the advice's own. */
    size_t note_count;
    lca_kernel bounded; /* The figures under the hinted bounds; regs is 0 if they were not tried. */
    bool has_budget;
    lca_budget budget;
    lca_text budget_error;
    lca_text code_error;
    lca_text size_error;
} lca_answer;

/* A launch that cannot run is LCA_OK with an error in the answer. Free it after a failure too. */
lca_status lca_answer_find(const lca_batch *asked, const lca_job *job, lca_answer *found);
void lca_answer_free(lca_answer *found);

/* Whether the hinted bounds are still worth offering, given the figures in `bounded`. */
static inline bool lca_bounds_hold(const lca_advice *advice, const lca_kernel *bounded)
{
    return advice->bounds_blocks && !bounded->spill_stores && !bounded->spill_loads &&
           bounded->regs <= advice->kernel->regs - advice->cut_regs;
}

#endif
