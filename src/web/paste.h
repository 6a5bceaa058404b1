/* The kernels in pasted text. */
#ifndef LCA_WEB_PASTE_H
#define LCA_WEB_PASTE_H

#include <lcadvise/io/kernels.h>

/* Reads PTX or a build log, and keeps what it needs of the text. *kernels is NULL on a failure. */
lca_status paste_read_kernels(const char *text, lca_kernels **kernels);

#endif
