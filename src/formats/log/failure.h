/* Telling that a log is that of a build which failed, and so may lack any number of kernels. */
#ifndef LCA_FORMATS_LOG_FAILURE_H
#define LCA_FORMATS_LOG_FAILURE_H

#include "binary/list.h"

/* Adds the warning "build_failed", with the most telling error in the text, if there is one. */
lca_status lca_log_warn_of_failure(const char *text, const char *source, lca_kernels *kernels);

#endif
