/* Asking the ptxas on the PATH what __launch_bounds__ would really do to a kernel. */
#ifndef LCA_CLI_PTXAS_H
#define LCA_CLI_PTXAS_H

#include "render/answer.h"

/* An lca_batch's try_bounds. False if ptxas is missing, refuses the PTX or takes too long. */
bool ptxas_try_bounds(const lca_job *job, const lca_advice *advice, lca_kernel *bounded);

#endif
