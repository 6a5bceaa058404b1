/* Where in the program a launch is made. The command turns addresses into lines afterwards. */
#ifndef LCA_INJECT_SITE_H
#define LCA_INJECT_SITE_H

#include "inject/record.h"

/* Fills the row's frames from this thread's stack, leaving out the driver's and ours. */
void lca_site_note(lca_record *record, lca_recorded_row *row);

/* On Python's main thread, has Python fill in the row's line once the call has returned to it. */
void lca_site_ask_python(lca_record *record, lca_recorded_row *row);

#endif
