/** Kernels from what a build leaves behind: logs, PTX and binaries. Part of <lcadvise/io.h>. */
#ifndef LCADVISE_IO_KERNELS_H
#define LCADVISE_IO_KERNELS_H

#include <lcadvise/lcadvise.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A list with one item for each kernel, architecture and translation unit. Threads may
 *  share it, and it owns every pointer that it hands out. */
typedef struct lca_kernels lca_kernels;

/** Read a build log, PTX, cubin, fatbin, object, static archive, shared library or executable, or
 *  Nsight Compute's text or CSV, which lists a kernel once for each way that it was launched.
 *  @p bytes must outlive the list: a binary's PTX is unpacked only when it is needed.
 *  A large library is unpacked on up to four threads, which end before the call returns.
 *  @p source_name is for messages, and may be NULL.
 *  @return LCA_ERR_NOT_FOUND for a sound binary or PTX with no kernel, and LCA_ERR_INPUT for
 *          anything else that gives none. *kernels is NULL on failure. */
lca_status lca_kernels_parse(const void *bytes, size_t length, const char *source_name,
                             lca_kernels **kernels);

/** Narrow a list that lca_kernels_parse() made, which must outlive the result.
 *  @param name as compiled, demangled, or the function's name alone; NULL keeps every kernel.
 *  @param device keeps the code that this GPU would run; NULL keeps every architecture.
 *  @return LCA_ERR_NOT_FOUND, listing candidates, if the name fits no kernel or several different
 *          ones; LCA_ERR_LAUNCH if none of the code runs on the device. */
lca_status lca_kernels_select(const lca_kernels *kernels, const char *name,
                              const lca_device *device, lca_kernels **selected);

size_t lca_kernels_count(const lca_kernels *kernels);

/** NULL past the last. Its name is never NULL and holds no control characters. Its arch is as
 *  "sm_90a", or as "compute_90" for PTX that the driver has yet to compile. It has no traits. */
const lca_kernel *lca_kernels_get(const lca_kernels *kernels, size_t index);

/** The source file or archive member that a kernel came from; NULL if that is not recorded. */
const char *lca_kernels_unit(const lca_kernels *kernels, size_t index);

/** Why a kernel's figures may not be those that run; NULL if they are. The codes are
 *  "regs_unknown" (regs is 0), "regs_estimated", "not_linked" and "grid_counts_clusters". */
const lca_note *lca_kernels_caveat(const lca_kernels *kernels, size_t index);

/** What was left out of the list, and why. NULL past the last warning. */
const lca_note *lca_kernels_warning(const lca_kernels *kernels, size_t index);

/** Analyse a kernel's code, from the PTX in the same bytes that is nearest its architecture.
 *  It is quickest in the list's order. @p traits starts from LCA_TRAITS_INIT.
 *  @return LCA_ERR_NOT_FOUND if there is no such PTX. */
lca_status lca_kernels_traits(const lca_kernels *kernels, size_t index, lca_traits *traits);

/** The same with the proof, for lca_advise_code(). *code is NULL on failure, and outlives the
 *  list: release it with lca_code_free().  @since 0.2 */
lca_status lca_kernels_code(const lca_kernels *kernels, size_t index, lca_code **code);

/** Accepts NULL. */
void lca_kernels_free(lca_kernels *kernels);

/** A kernel's name as it was written, such as "scale<float>(float*, int)", with no return type.
 *  A name that is not mangled, or cannot be decoded, is copied. Release *readable with free(). */
lca_status lca_demangle(const char *name, char **readable);

#ifdef __cplusplus
}
#endif

#endif
