/* lca_advise_code() for callers that show only some of an advice, such as a row of a table. */
#ifndef LCA_ADVISE_PARTS_H
#define LCA_ADVISE_PARTS_H

#include <lcadvise/lcadvise.h>

enum {
    LCA_WITH_SIZES = 1,  /* by_size */
    LCA_WITH_STEPS = 2,  /* steps */
    LCA_WITH_SPEEDS = 4, /* The relative_speed of a judged launch that has no rivals. */
    LCA_WITH_HINTS = 8,  /* bounds_blocks, and the note on the costliest access. */
    LCA_WITH_ALL = 15
};

lca_status lca_advise_parts(const lca_device *device, const lca_kernel *kernel,
                            const lca_code *code, const lca_problem *problem, size_t top,
                            unsigned parts, lca_advice **advice);

#endif
