/* What one kernel is held to. */
#ifndef LCA_GATE_RULES_H
#define LCA_GATE_RULES_H

#include "gate/findings.h"

/* `gate` has a problem and a device. `before` is the kernel's entry in the baseline, or NULL. */
lca_status lca_rules_apply(const lca_gate *gate, const lca_listed *now, const lca_listed *before,
                           lca_findings *findings);

#endif
