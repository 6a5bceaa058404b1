/* The answers for all the jobs of a command line, one after another. */
#ifndef LCA_CLI_ANSWERS_H
#define LCA_CLI_ANSWERS_H

#include "cli/sources.h"

enum { PRINT_EVERY_BYTES = 1 << 16 };

typedef struct answers {
    lca_batch asked;
    const sources *sources;
    size_t failures; /* How many of the answers so far have an error. */
    void *kept;
} answers;

answers answers_open(const lca_options *options, const sources *loaded);

/* The answer lasts until the next call. NULL after a failure, which lca_error() describes. */
const lca_answer *answers_get(answers *all, const lca_job *job);
void answers_free(answers *all);

#endif
