/* An advice while it is being written. */
#ifndef LCA_ADVISE_ADVICE_H
#define LCA_ADVISE_ADVICE_H

#include "advise/ranking.h"

enum { LCA_MAX_NOTES = 24, LCA_MAX_STEPS = 32 };

typedef struct lca_allocation lca_allocation;

typedef struct lca_builder {
    lca_advice advice; /* First, so that lca_advice_free() finds the rest. */
    lca_inputs inputs;
    lca_traits traits;
    lca_working working; /* Of the first choice, or of the block that could not run. */
    lca_violation violation;
    const lca_note *notes[LCA_MAX_NOTES];
    const lca_step *steps[LCA_MAX_STEPS];
    lca_allocation *allocations;
    bool out_of_memory;
} lca_builder;

/* Zeroed memory that is freed with the advice. NULL marks the builder out of memory. */
void *lca_builder_allocate(lca_builder *builder, size_t bytes);

/* Text that is freed with the advice. "" marks the builder out of memory. */
const char *lca_builder_print(lca_builder *builder, const char *format, ...) LCA_PRINTF(2, 3);

/* The same for text that was built in pieces, which it frees. */
const char *lca_builder_take(lca_builder *builder, lca_text *text);

const lca_note *lca_builder_note(lca_builder *builder, const char *code, const char *message);

/* notes.c: what the user should know about the first choice. */
void lca_builder_notes(lca_builder *builder);

/* steps.c: the derivation. `verdict` says why the first choice beat the next, or is NULL. */
void lca_builder_steps(lca_builder *builder, const char *verdict);

#endif
