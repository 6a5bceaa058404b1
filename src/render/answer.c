#include "render/answer.h"

#include <string.h>

#include "binary/code.h"
#include "binary/list.h"

const lca_kernel *lca_job_kernel(const lca_job *job)
{
    return job->kernels ? lca_kernels_get(job->kernels, job->index) : NULL;
}

const lca_note *lca_job_caveat(const lca_job *job)
{
    return job->kernels ? lca_kernels_caveat(job->kernels, job->index) : NULL;
}

lca_status lca_job_name(const lca_job *job, char **name)
{
    *name = NULL;
    return job->kernels ? lca_demangle(lca_job_kernel(job)->name, name) : LCA_OK;
}

static void add_note(lca_answer *found, const char *code, const char *message)
{
    found->notes[found->note_count++] = (lca_note){code, message};
}

/* Code that is missing or cannot be read leaves advice from sizes, and a note. */
static lca_status read_code(const lca_batch *asked, const lca_job *job, lca_answer *found,
                            lca_code *code, bool *is_read)
{
    if (asked->figures_only) {
        add_note(found, "code_not_read",
                 "the code of so many kernels is read only for a --size, a --block or one "
                 "--kernel, so this "
                 "advice ignores any block size that the code assumes");
        return LCA_OK;
    }
    lca_status status = lca_kernels_read_code(job->kernels, job->index, code);
    *is_read = status == LCA_OK;
    if (!*is_read && status != LCA_ERR_NOT_FOUND && status != LCA_ERR_MEMORY) {
        lca_text_add(&found->code_error, "%s", lca_error());
        add_note(found, "code_not_read", lca_text_string(&found->code_error));
    }
    return status == LCA_ERR_MEMORY ? status : lca_text_status(&found->code_error);
}

/* Code that was read tells for sure whether it uses dynamic shared memory, in a note of its own. */
static void drop_repeated_caveat(lca_answer *found, bool code_was_read)
{
    if (code_was_read && found->note_count &&
        strcmp(found->notes[0].code, "dynamic_smem_missing") == 0)
        memmove(found->notes, found->notes + 1, --found->note_count * sizeof *found->notes);
}

/* One size cannot suit all the kernels of a file. Those that it misfits are advised without it. */
static lca_status advise(const lca_batch *asked, const lca_job *job, const lca_kernel *kernel,
                         const lca_code *code, lca_problem problem, lca_answer *found)
{
    unsigned parts = LCA_WITH_ALL & ~asked->skipped;
    lca_status status =
        lca_advise_parts(job->device, kernel, code, &problem, asked->top, parts, &found->advice);
    if (status != LCA_ERR_ARGUMENT || !code || !problem.dims || lca_kernels_count(job->kernels) < 2)
        return status;
    lca_text_add(&found->size_error, "the size is left out: %s", lca_error());
    if (lca_text_status(&found->size_error) != LCA_OK)
        return LCA_ERR_MEMORY;
    add_note(found, "dims_mismatch", lca_text_string(&found->size_error));
    problem.dims = 0;
    return lca_advise_parts(job->device, kernel, code, &problem, asked->top, parts, &found->advice);
}

static lca_status find_budget(uint32_t blocks_per_sm, lca_answer *found)
{
    const lca_advice *advice = found->advice;
    found->budget = (lca_budget)LCA_BUDGET_INIT;
    lca_status status = lca_budget_compute(advice->device, advice->kernel, advice->problem,
                                           blocks_per_sm, &found->budget);
    found->has_budget = status == LCA_OK;
    if (status != LCA_ERR_LAUNCH)
        return status;
    lca_text_add(&found->budget_error, "%s", lca_error());
    if (!found->error.code)
        found->error = (lca_note){"no_budget", lca_text_string(&found->budget_error)};
    return lca_text_status(&found->budget_error);
}

lca_status lca_answer_find(const lca_batch *asked, const lca_job *job, lca_answer *found)
{
    const lca_options *options = asked->options;
    *found = (lca_answer){0};
    if (job->refusal) {
        found->error = (lca_note){"no_code_for_gpu", job->refusal};
        return LCA_OK;
    }
    lca_kernel kernel;
    lca_problem problem;
    lca_code code;
    bool is_read = false;
    lca_status status = lca_options_launch(options, lca_job_kernel(job), &kernel, &problem);
    const lca_listed *item = job->kernels ? &job->kernels->items[job->index] : NULL;
    if (item)
        lca_listed_problem(item, &problem);
    if (kernel.name && asked->figures_only)
        kernel.name = "the kernel"; /* Other kernels may share this answer, messages and all. */
    found->note_count =
        lca_options_notes(options, item ? lca_listed_caveat(item, &problem) : NULL, found->notes);
    if (status == LCA_OK && job->kernels)
        status = read_code(asked, job, found, &code, &is_read);
    if (status == LCA_OK)
        status = advise(asked, job, &kernel, is_read ? &code : NULL, problem, found);
    if (!found->advice)
        return status;
    drop_repeated_caveat(found, is_read);
    if (found->advice->bounds_blocks && is_read && asked->try_bounds &&
        !asked->try_bounds(job, found->advice, &found->bounded))
        found->bounded.regs = 0;
    if (found->advice->error)
        found->error = *found->advice->error;
    uint32_t blocks_per_sm = (uint32_t)lca_options_number(options, LCA_OPTION_BLOCKS_PER_SM);
    return blocks_per_sm ? find_budget(blocks_per_sm, found) : LCA_OK;
}

void lca_answer_free(lca_answer *found)
{
    lca_advice_free(found->advice);
    lca_text_free(&found->budget_error);
    lca_text_free(&found->code_error);
    lca_text_free(&found->size_error);
}
