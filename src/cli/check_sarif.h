/* The gate's verdict as SARIF 2.1.0, for code review. */
#ifndef LCA_CLI_CHECK_SARIF_H
#define LCA_CLI_CHECK_SARIF_H

#include <lcadvise/io/gate.h>

#include "base/text.h"

/* The lists that were judged must still exist. A finding about no kernel of the build is placed
 * at `path`. A NULL verdict gives a run that failed with lca_error(). */
void write_sarif(const lca_verdict *verdict, const char *path, lca_text *out);

#endif
