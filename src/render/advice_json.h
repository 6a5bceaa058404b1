/* An answer as JSON, for the command, the page and whoever else needs it. Keys are only ever
 * added, and docs/command.md describes them. */
#ifndef LCA_RENDER_ADVICE_JSON_H
#define LCA_RENDER_ADVICE_JSON_H

#include "base/json_writer.h"
#include "render/answer.h"

/* The answer's members, into an object that the caller has opened. */
void lca_write_answer_members(const lca_batch *asked, const lca_job *job, const lca_answer *found,
                              lca_text *out);

/* A kernel's names and figures, or null for NULL. */
void lca_write_kernel_json(const char *key, const lca_kernel *kernel, lca_text *out);

#endif
