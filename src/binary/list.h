/* The list that every kernel reader appends to. It needs only libc, so the web page links it.
 * list.c also has lca_kernels_count, _get, _unit, _caveat, _warning and _free. */
#ifndef LCA_BINARY_LIST_H
#define LCA_BINARY_LIST_H

#include <lcadvise/io/kernels.h>

#include "base/error.h"
#include "gpu/target.h"

enum { LCA_MOST_KERNELS = 4000000, LCA_MOST_WARNINGS = 16 };

typedef struct lca_listed {
    lca_kernel kernel;
    lca_target target;
    const char *unit;
    const lca_note *caveat;
    const struct lca_image *image; /* The code that it was read from; NULL for a log. */
    /* How a profile, a cache or a launch file says that it is launched, or NULL. A kernel that is
     * launched in several ways is listed once for each. */
    const lca_problem *launch;
    const lca_device *ran_on; /* The GPU that a profile was taken on, or NULL. */
} lca_listed;

/* For a reader, once it has set the cluster flags as the code has them: keeps only those that
 * change a launch, and adds the caveat for a grid that counts clusters. */
void lca_listed_settle_clusters(lca_listed *item);

/* The item's caveat, or NULL if its launch or the problem states what the caveat misses. */
const lca_note *lca_listed_caveat(const lca_listed *item, const lca_problem *problem);

/* Fills in from the item's launch whatever `problem` leaves out. The launch's grid goes with
 * its block, so it is not taken if the problem names a block of its own. */
void lca_listed_problem(const lca_listed *item, lca_problem *problem);

struct lca_kernels {
    lca_listed *items;
    size_t count;
    size_t capacity;
    lca_note warnings[LCA_MOST_WARNINGS];
    size_t warning_count;
    const char *source_name;
    const struct lca_images *images; /* NULL for a log. */
    struct lca_open_ptx *open_ptx;   /* Goes with the images. A selection borrows both. */
    void (*close_ptx)(struct lca_open_ptx *open);
    struct lca_chunk *chunks; /* What lca_kernels_allocate() handed out. */
};

/* An empty list. A NULL source_name becomes "the input". */
lca_status lca_kernels_new(const char *source_name, lca_kernels **kernels);

/* Appends a copy of the kernel with printable copies of its name and arch, which may be NULL.
 * `added`, if not NULL, receives the item, which moves at the next addition. */
lca_status lca_kernels_add(lca_kernels *kernels, const lca_kernel *kernel, lca_listed **added);

/* Appends an item whose strings already last as long as the list. */
lca_status lca_kernels_append(lca_kernels *kernels, const lca_listed *item);

/* Records what was left out. `code` is a literal. Warnings past LCA_MOST_WARNINGS are dropped. */
lca_status lca_kernels_warn(lca_kernels *kernels, const char *code, const char *format, ...)
    LCA_PRINTF(3, 4);

/* Memory, and printable terminated text, that last as long as the list. NULL if memory ran out. */
void *lca_kernels_allocate(lca_kernels *kernels, size_t size);
const char *lca_kernels_keep(lca_kernels *kernels, const char *text, size_t length);

/* Takes over all such memory from a list that is about to be freed. */
void lca_kernels_adopt(lca_kernels *kernels, lca_kernels *from);

#endif
