/* The figures in one message of a build log. */
#ifndef LCA_FORMATS_LOG_FIGURES_H
#define LCA_FORMATS_LOG_FIGURES_H

#include "formats/log/message.h"

/* Reads "32 registers, 4096 bytes smem, ..." or "8 bytes stack frame, ...". Returns their end. */
const char *lca_figures_read(const char *text, lca_message *message);

/* Reads cuobjdump's "REG:32 STACK:0 SHARED:4096 ...". Returns their end. */
const char *lca_figures_read_listed(const char *text, lca_message *message);

#endif
