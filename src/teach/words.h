/* Figures as they stand in a sentence on a slide or a sheet. Pass the result's text to %s. */
#ifndef LCA_TEACH_WORDS_H
#define LCA_TEACH_WORDS_H

#include "render/layout.h"

typedef struct lca_words {
    char text[96];
} lca_words;

/* "256" or "32 × 8" */
lca_words lca_by_sides(const uint32_t sides[3]);

/* "1920 × 1080" */
lca_words lca_extents(const lca_problem *problem);

/* An invented GPU may have no name. */
static inline const char *lca_name_of(const lca_device *device)
{
    return device->name[0] ? device->name : "Unnamed GPU";
}

/* The advice's step with this code, or NULL. */
const lca_step *lca_step_find(const lca_advice *advice, const char *code);

#endif
