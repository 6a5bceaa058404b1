/* Finding each kernel of a build in the baseline. */
#ifndef LCA_GATE_MATCHES_H
#define LCA_GATE_MATCHES_H

#include "binary/list.h"

/* Orders by name and architecture; by those and the unit; by those and the figures. */
int lca_order_by_arch(const lca_listed *a, const lca_listed *b);
int lca_order_by_unit(const lca_listed *a, const lca_listed *b);
int lca_order_by_figures(const lca_listed *a, const lca_listed *b);

typedef struct lca_matches {
    const lca_listed **before; /* By kernel of the build: its entry in the baseline, or NULL. */
    /* By entry of the baseline: it has a partner, or stands for another GPU's code of a kernel
     * that is still there. */
    enum lca_fate { LCA_FATE_GONE, LCA_FATE_MATCHED, LCA_FATE_ELSEWHERE } * fates;
} lca_matches;

/* `cc` is that of the one GPU whose code `now` holds, or 0 if it holds all the code.
 * Free the pairs after a failure too. */
lca_status lca_matches_find(const lca_kernels *now, const lca_kernels *before, uint32_t cc,
                            lca_matches *matches);
void lca_matches_free(lca_matches *matches);

#endif
