/* With no traits, advice is what does best across the kinds of kernel that people write. */
#ifndef LCA_MODEL_TYPICAL_H
#define LCA_MODEL_TYPICAL_H

#include "gpu/inputs.h"

enum { LCA_TYPICAL_KINDS = 5 };

/* Sets `traits` to one kind of kernel with the inputs' resources, and `width` threads along x.
 * Returns its odds, or 0 if it does not suit the mapping. */
float lca_typical_traits(const lca_inputs *inputs, float width, int kind, lca_traits *traits);

#endif
