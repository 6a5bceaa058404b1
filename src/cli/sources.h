/* The devices and kernels that a command line names, as one job for each kernel on each device. */
#ifndef LCA_CLI_SOURCES_H
#define LCA_CLI_SOURCES_H

#include "base/file.h"
#include "cli/commands.h"
#include "formats/launches/format.h"
#include "render/answer.h"

/* Starts as {0}. */
typedef struct sources {
    lca_job *jobs;
    size_t count;
    size_t capacity;
    /* Why there is no live GPU, if well-known ones stand in for it; otherwise NULL. */
    const char *no_gpu;

    device_list devices;
    lca_file file;
    lca_kernels *parsed;
    lca_launches launches; /* From --launches, if it was given. */
    struct owned *owned;   /* Selections, architectures and messages that the jobs point to. */
} sources;

/* Reads --launches, if it was given. Free the launches after a failure too. */
lca_status load_launches(const command_arguments *arguments, lca_launches *launches);

/* Once they have been selected: fails if one names no kernel, and warns of those in libraries. */
lca_status check_launches_found(const lca_launches *launches, const lca_kernels *kernels);

/* At least one job. Warnings go to standard error. Free it after a failure too. */
lca_status sources_load(const command_arguments *arguments, sources *loaded);
void sources_free(sources *loaded);

/* Reads what --from names: a file, which must outlive the list, or a Triton cache. */
lca_status load_kernels(const char *path, lca_file *file, lca_kernels **kernels);

#endif
