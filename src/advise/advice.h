/* An advice while it is being written. */
#ifndef LCA_ADVISE_ADVICE_H
#define LCA_ADVISE_ADVICE_H

#include "advise/contest.h"
#include "advise/parts.h"

enum { LCA_MAX_NOTES = 32, LCA_MAX_STEPS = 48 };

typedef struct lca_allocation lca_allocation;

typedef struct lca_builder {
    lca_advice advice; /* First, so that lca_advice_free() finds the rest. */
    lca_inputs inputs;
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

/* advice.c: a candidate as a launch, for the inputs that it was ranked for. */
const lca_choice *lca_builder_choice(lca_builder *builder, const lca_inputs *inputs,
                                     const lca_candidate *candidate, float fastest);

/* advice.c: false where other launches would be unproved rivals to the caller's own. */
bool lca_offers_others(const lca_builder *builder, const lca_contest *contest);

/* reason.c: sets the reason and `instead`, and returns why the first choice beat the second. */
const char *lca_builder_reason(lca_builder *builder, const lca_contest *contest);

/* verdict.c: sets the safety and its reason. */
void lca_builder_verdict(lca_builder *builder, lca_safety safety);

/* notes.c: what the user should know about the first choice. */
void lca_builder_notes(lca_builder *builder, const lca_contest *contest);

/* bounds.c: sets bounds_blocks and bounds_gain. */
void lca_builder_bounds(lca_builder *builder, const lca_contest *contest);

/* accesses.c: a note on the costliest access to memory if no launch mends it, or else NULL. */
const lca_note *lca_builder_access_note(lca_builder *builder);

/* steps.c: the derivation. `against_next` says why the first choice beat the next, or is NULL. */
void lca_builder_steps(lca_builder *builder, const char *against_next);

#endif
