#include "cli/answers.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "binary/list.h"

/* Beyond this many kernels, with no size, only a library's figures are wanted. Its code and the
 * alternatives would take far longer than all the rest. Most of its kernels then share an answer.
 */
enum { MOST_KERNELS_IN_DEPTH = 200 };

typedef struct kept_answer {
    struct { /* This has no padding, and is compared as bytes. */
        const lca_device *device;
        const lca_note *caveat;
        const lca_problem *launch;
        char arch[16];
        lca_kernel figures;
    } key;
    lca_answer answer;
} kept_answer;

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(kept_answer, answer));
}

static void free_kept(void *kept)
{
    lca_answer_free(&((kept_answer *)kept)->answer);
    free(kept);
}

answers answers_open(const lca_options *options, const sources *loaded)
{
    bool in_depth =
        lca_options_has(options, LCA_OPTION_SIZE) || loaded->count <= MOST_KERNELS_IN_DEPTH;
    /* Code may refuse a launch that is judged, here as in the gate. */
    bool needs_code = false;
    for (size_t i = 0; i < loaded->count && !in_depth && !needs_code; i++) {
        const lca_job *job = &loaded->jobs[i];
        const lca_listed *item = job->kernels ? &job->kernels->items[job->index] : NULL;
        needs_code =
            item && item->image && (item->launch || lca_options_has(options, LCA_OPTION_BLOCK));
    }
    size_t top =
        in_depth || lca_options_has(options, LCA_OPTION_TOP) ? lca_options_top(options) : 1;
    const lca_batch asked = {.options = options,
                             .top = top,
                             .figures_only = !in_depth && !needs_code,
                             .no_gpu = loaded->no_gpu};
    return (answers){asked, loaded, 0, NULL};
}

const lca_answer *answers_get(answers *all, const lca_job *job)
{
    const lca_kernel *kernel = lca_job_kernel(job);
    kept_answer wanted = {.key = {job->device, lca_job_caveat(job)}};
    if (all->asked.figures_only && kernel) {
        strncpy(wanted.key.arch, kernel->arch ? kernel->arch : "", sizeof wanted.key.arch - 1);
        wanted.key.launch = job->kernels->items[job->index].launch;
        wanted.key.figures = *kernel;
        wanted.key.figures.name = wanted.key.figures.arch = NULL;
    } else {
        answers_free(all);
    }
    kept_answer **known = tfind(&wanted, &all->kept, compare_keys);
    kept_answer *kept = known ? *known : malloc(sizeof wanted);
    if (!known) {
        if (!kept || !tsearch(memcpy(kept, &wanted, sizeof wanted), &all->kept, compare_keys)) {
            free(kept);
            (void)LCA_FAIL_MEMORY();
            return NULL;
        }
        if (lca_answer_find(&all->asked, job, &kept->answer) != LCA_OK)
            return NULL;
    }
    all->failures += kept->answer.error.code != NULL;
    return &kept->answer;
}

void answers_free(answers *all)
{
    tdestroy(all->kept, free_kept);
    all->kept = NULL;
}
