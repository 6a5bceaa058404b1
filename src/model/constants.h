/* The fitted constants, as lca_fit.NAME. */
#ifndef LCA_MODEL_CONSTANTS_H
#define LCA_MODEL_CONSTANTS_H

typedef struct lca_constants {
#define CONSTANT(name, value, estimate) float name;
#include "model/constants.def"
#undef CONSTANT
} lca_constants;

#ifdef LCA_FITTING
extern lca_constants lca_fit; /* The fit's harness defines and varies them. */
#else
static const lca_constants lca_fit = {
#define CONSTANT(name, value, estimate) (float)(value),
#include "model/constants.def"
#undef CONSTANT
};
#endif

#endif
