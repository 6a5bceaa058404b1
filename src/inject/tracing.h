/* How long the program's own launches take, from CUPTI's activity records. Tracing slows a launch,
 * so in a long run it is on for a sample of them. */
#ifndef LCA_INJECT_TRACING_H
#define LCA_INJECT_TRACING_H

#include "inject/record.h"

void lca_tracing_start(lca_record *record);

/* Each comes before the launch. `count` is the row's, with this launch. */
void lca_tracing_launch(const lca_recorded_row *row, uint64_t count, uint32_t correlation);
void lca_tracing_graph(void);

/* Stops tracing until the next launch, so that a trial's launches are neither slowed nor counted.
 */
void lca_tracing_suspend(void);

#endif
