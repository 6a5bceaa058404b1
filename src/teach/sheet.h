/* Problem sheets with worked solutions. The same options give the same sheet on any machine. */
#ifndef LCA_TEACH_SHEET_H
#define LCA_TEACH_SHEET_H

#include "teach/sheet_settings.h"

/* The kinds take turns, and a longer sheet begins with the exercises of a shorter one.
 * LCA_ERR_ARGUMENT for an unknown kind, or one that was named and does not fit the GPUs. */
lca_status lca_sheet_write(const lca_sheet *sheet, lca_text *out);

#endif
