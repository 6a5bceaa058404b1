/* Blanking out what looks like a fact about a GPU, and is not. */
#ifndef LCA_FORMATS_DEVICE_NOISE_H
#define LCA_FORMATS_DEVICE_NOISE_H

#include <stdbool.h>

/* It starts as zeros. */
typedef struct lca_noise {
    bool cores_are_guessed; /* deviceQuery said that it does not know the architecture. */
    bool awaits_cpu_l2;
} lca_noise;

/* Takes each line in turn. */
void lca_noise_erase(lca_noise *noise, char *line);

#endif
