/* A broken rule in words: the limit, the numbers and the fix. */
#ifndef LCA_GPU_VIOLATION_H
#define LCA_GPU_VIOLATION_H

#include "gpu/rules.h"

typedef struct lca_violation_text {
    const char *code;
    char message[480];
} lca_violation_text;

/* `block` is the one that broke the rule. */
void lca_violation_text_of(const lca_inputs *inputs, const uint32_t block[3],
                           lca_violation violation, lca_violation_text *text);

/* Sets lca_error() to the same words. Always LCA_ERR_LAUNCH. */
lca_status lca_refuse(const lca_inputs *inputs, const uint32_t block[3], lca_violation violation);

#endif
