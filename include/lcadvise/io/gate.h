/** The gate: holding a build's kernels to limits and to a baseline. Part of <lcadvise/io.h>. */
#ifndef LCADVISE_IO_GATE_H
#define LCADVISE_IO_GATE_H

#include <lcadvise/io/kernels.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LCA_GATE_NO_SPILLS = 1,
    /** Accept what changed since the baseline, and write the new one into the verdict. */
    LCA_GATE_UPDATE = 2,
    /** The lists hold only some of the baseline's kernels: the rest are not removed. */
    LCA_GATE_PARTIAL = 4
};

typedef struct lca_gate {
    uint32_t struct_size;
    uint32_t flags;       /**< LCA_GATE_* */
    double min_occupancy; /**< From 0 to 1. */
    /** Check the code that this GPU would run. NULL checks all, each on its own architecture. */
    const lca_device *device;
    /** The block and dynamic shared memory of every launch. With no block, a kernel is judged at
     *  its best block size, and is compared with the baseline at its usual one as well. */
    const lca_problem *problem;
    const void *baseline; /**< The bytes of a baseline file, or NULL. */
    size_t baseline_length;
    const char *baseline_name; /**< For messages, or NULL. */
} lca_gate;

#define LCA_GATE_INIT LCA_SIZED_INIT_(lca_gate)

typedef enum lca_outcome {
    LCA_NOTED = 0,
    LCA_WAIVED = 1,    /**< One of the next two, but a waiver in the baseline allows it. */
    LCA_UNCHECKED = 2, /**< The files do not hold what a rule needs. */
    LCA_FAILED = 3
} lca_outcome;

typedef struct lca_finding {
    const char *code;    /**< Stable, such as "lost_occupancy". */
    const char *message; /**< Names the kernel, the change and the cliff. */
    /** The kernel now and in the baseline, named as the baseline names it. Either may be NULL. */
    const lca_kernel *kernel;
    const lca_kernel *baseline_kernel;
    uint32_t outcome; /**< An lca_outcome. */
} lca_finding;

/** All of it belongs to the library, and none of it points into the inputs. */
typedef struct lca_verdict {
    const lca_finding *const *findings; /**< Worst first. */
    size_t finding_count;
    size_t kernel_count;
    const char *baseline; /**< Under LCA_GATE_UPDATE, the new file's text; otherwise NULL. */
    uint32_t outcome;     /**< The worst finding's. The gate is passed up to LCA_WAIVED. */
} lca_verdict;

/** Check the kernels of one or more lists. A kernel that fails is LCA_OK, with a finding.
 *  @return LCA_ERR_INPUT for a damaged baseline or the log of a build that failed, and
 *          LCA_ERR_VERSION for a baseline from a newer release. *verdict is NULL on failure. */
lca_status lca_gate_check(const lca_gate *gate, const lca_kernels *const *lists, size_t list_count,
                          lca_verdict **verdict);

/** Accepts NULL. */
void lca_verdict_free(lca_verdict *verdict);

#ifdef __cplusplus
}
#endif

#endif
