/* --apply: putting saved faster launches in the place of the program's. The file is only a hint:
 * each replacement is proved afresh, from this process's code and the launch's own arguments. */
#ifndef LCA_INJECT_APPLY_H
#define LCA_INJECT_APPLY_H

#include "inject/kernels.h"

/* The record's order for this code, GPU and launch, counted from 1; 0 if none can be used. */
uint32_t lca_apply_choose(const lca_record *record, const lca_sighting *seen);

/* False if the order's block is not proved to run the work of this launch. */
bool lca_apply_order(const lca_order *order, const lca_sighting *seen, lca_sides *instead);

#endif
