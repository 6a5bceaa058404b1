/* One device and one kernel, for commands that draw or ask about a single launch. */
#include "cli/commands.h"

#include <stdlib.h>

#include "cli/sources.h"

typedef struct single_storage {
    sources sources;
    lca_traits traits;
    char *name;
} single_storage;

static lca_status check_single(const sources *loaded)
{
    const lca_job *first = &loaded->jobs[0];
    if (loaded->no_gpu)
        return LCA_FAIL(LCA_ERR_CUDA, "no GPU is named or found; add --gpu NAME or --device FILE");
    if (first->refusal)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "%s", first->refusal);
    for (size_t i = 1; i < loaded->count; i++)
        if (first->kernels && loaded->jobs[i].kernels == first->kernels)
            return LCA_FAIL(LCA_ERR_NOT_FOUND,
                            "%s holds %zu kernels or builds of one; choose with --kernel and --gpu",
                            loaded->file.name, lca_kernels_count(first->kernels));
    return LCA_OK;
}

lca_status single_load(const command_arguments *arguments, single *loaded)
{
    single_storage *storage = calloc(1, sizeof *storage);
    *loaded = (single){.storage = storage};
    if (!storage)
        return LCA_FAIL_MEMORY();
    lca_status status = sources_load(arguments, &storage->sources);
    if (status == LCA_OK)
        status = check_single(&storage->sources);
    if (status != LCA_OK)
        return status;

    const lca_job *each = &storage->sources.jobs[0];
    loaded->device = *each->device;
    status = lca_options_launch(&arguments->options, lca_job_kernel(each), &loaded->kernel,
                                &loaded->problem);
    if (status == LCA_OK)
        status = lca_job_name(each, &storage->name);
    loaded->kernel_name = storage->name;
    if (status != LCA_OK || !each->kernels)
        return status;
    storage->traits = (lca_traits)LCA_TRAITS_INIT;
    status = lca_kernels_traits(each->kernels, each->index, &storage->traits);
    if (status == LCA_OK)
        loaded->kernel.traits = &storage->traits;
    return status == LCA_ERR_MEMORY ? status : LCA_OK;
}

void single_free(single *loaded)
{
    if (loaded->storage) {
        sources_free(&loaded->storage->sources);
        free(loaded->storage->name);
    }
    free(loaded->storage);
    *loaded = (single){0};
}
