/** Reading how a kernel behaves from its PTX. */
#ifndef LCADVISE_IO_CODE_H
#define LCADVISE_IO_CODE_H

#include <lcadvise/lcadvise.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The traits of one kernel in a PTX module. @p ptx needs no terminator and is not kept.
 *  @param kernel_name as compiled, or NULL if the module has only one kernel.
 *  @param traits starts from LCA_TRAITS_INIT, and is untouched on failure.
 *  @return LCA_ERR_NOT_FOUND if there is no such kernel; LCA_ERR_INPUT if the text is not PTX or
 *          is cut short. Code that cannot be followed is no error: it sets LCA_TRAITS_PARTIAL. */
lca_status lca_traits_parse(const void *ptx, size_t length, const char *kernel_name,
                            lca_traits *traits);

/** The same with the proof, for lca_advise_code(). *code is NULL on failure.  @since 0.2 */
lca_status lca_code_parse(const void *ptx, size_t length, const char *kernel_name, lca_code **code);

/** Accepts NULL.  @since 0.2 */
void lca_code_free(lca_code *code);

#ifdef __cplusplus
}
#endif

#endif
