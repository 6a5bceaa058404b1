/* Pairing a launch file's entries with the kernels of a build. */
#ifndef LCA_FORMATS_LAUNCHES_SELECT_H
#define LCA_FORMATS_LAUNCHES_SELECT_H

#include <lcadvise/io/kernels.h>

#include "formats/launches/format.h"

/* Each lists those entries that name one of `kernels`, in the file's order and with their launches,
 * and marks them as found. `kernels` must outlive the result, which is freed after a failure too.
 *
 * The first has one item an entry: the build for `device`, or else for the GPU that the entry was
 * recorded on, or else the newest. The second has every build, and then the kernels with no entry.
 */
lca_status lca_launches_select(lca_launches *launches, const lca_kernels *kernels,
                               const lca_device *device, lca_kernels **selected);
lca_status lca_launches_select_all(lca_launches *launches, const lca_kernels *kernels,
                                   lca_kernels **selected);

/* LCA_ERR_NOT_FOUND, with suggestions from `kernels`, if an entry has not been found. One that was
 * recorded in a library is only counted, since a program's file does not hold those. */
lca_status lca_launches_check_found(const lca_launches *launches, const lca_kernels *kernels,
                                    size_t *elsewhere);

#endif
