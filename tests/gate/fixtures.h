/* Running the gate on logs that a test spells out. */
#ifndef LCA_TESTS_GATE_FIXTURES_H
#define LCA_TESTS_GATE_FIXTURES_H

#include "binary/fixtures.h"

static inline lca_gate gate_with(uint32_t flags, const char *baseline)
{
    lca_gate gate = LCA_GATE_INIT;
    gate.flags = flags;
    gate.baseline = baseline;
    gate.baseline_length = baseline ? strlen(baseline) : 0;
    gate.baseline_name = "kernels.json";
    return gate;
}

/* Frees the list first, since a verdict must not point into it. */
static inline lca_verdict *judge_sample(lca_gate gate, sample *file)
{
    const lca_kernels *list = file->kernels;
    lca_verdict *verdict = NULL;
    ASSERT_OK(lca_gate_check(&gate, &list, 1, &verdict));
    sample_close(file);
    return verdict;
}

static inline lca_verdict *judge(lca_gate gate, const char *log)
{
    sample file;
    sample_of_text(log, &file);
    return judge_sample(gate, &file);
}

/* Judges one log against a baseline made from another. */
static inline lca_verdict *compare(lca_gate gate, const char *before, const char *now)
{
    lca_verdict *recorded = judge(gate_with(LCA_GATE_UPDATE, NULL), before);
    gate.baseline = recorded->baseline;
    gate.baseline_length = strlen(recorded->baseline);
    lca_verdict *verdict = judge(gate, now);
    lca_verdict_free(recorded);
    return verdict;
}

/* Checks the outcome, the findings' codes and a part of the first one's message. Frees them. */
static inline void expect(lca_verdict *verdict, lca_outcome outcome, const char *codes,
                          const char *words)
{
    char found[1024] = "";
    for (size_t i = 0; i < verdict->finding_count; i++)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s%s", i ? " " : "",
                 verdict->findings[i]->code);
    ck_assert_str_eq(found, codes);
    ck_assert_uint_eq(verdict->outcome, outcome);
    if (words)
        ASSERT_CONTAINS(verdict->findings[0]->message, words);
    lca_verdict_free(verdict);
}

#endif
