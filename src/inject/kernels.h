/* What this process knows of each kernel that it launches. */
#ifndef LCA_INJECT_KERNELS_H
#define LCA_INJECT_KERNELS_H

#include "base/text.h"
#include "gpu/code.h"
#include "inject/record.h"

enum { MOST_PARAMETERS = 256 };

/* It lasts as long as the process, and does not change. */
typedef struct lca_watched {
    uint32_t index; /* In the record. */
    lca_device device;
    lca_kernel kernel;
    bool is_read;
    lca_code code;
    bool has_effects;   /* It may print, signal or wait, so it must run only once. */
    lca_text variables; /* Its module's in global memory, each name ended by a NUL. */
    size_t parameter_count;
    struct {
        uint32_t offset;
        uint32_t size;
    } parameters[MOST_PARAMETERS];
} lca_watched;

/* One launch, as the program is asking for it. */
typedef struct lca_sighting {
    void *handle;
    lca_sides sides;
    uint32_t dynamic_smem;
    void *stream;
    void **arguments;
    void **extra;
    bool is_fixed; /* It is cooperative, in clusters, or tied to another launch. */

    const lca_watched *watched; /* These two are from lca_kernel_identify(). */
    void *function;
} lca_sighting;

/* Reads the kernel when it is first seen. False if it is no kernel, or the record is full.
 * `context` is the current one. */
bool lca_kernel_identify(lca_record *record, const void *context, lca_sighting *seen);

/* The record's number for a kernel that is known only by name, or RECORD_MOST_KERNELS. */
uint32_t lca_kernel_named(lca_record *record, const char *name);

/* Changes to the modules go between these two. `forget` says that handles may now be reused. */
void lca_kernels_lock(void);
void lca_kernels_unlock(bool forget);

/* Where each argument's bytes are, which may take `room`. NULL if that is not known. */
const void *const *lca_sighting_arguments(const lca_sighting *seen,
                                          const void *room[MOST_PARAMETERS]);

/* lca_advise_code() for its kernel and GPU. */
lca_status lca_sighting_advise(const lca_sighting *seen, const lca_problem *problem, size_t top,
                               lca_advice **advice);

/* The launch alone, for lca_advise() to judge. */
lca_problem lca_sighting_problem(const lca_sighting *seen);

#endif
