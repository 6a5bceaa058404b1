/* What a kernel's code asks of a launch, and how far a launch is proved to be right.
 *
 * A proof that speaks of the problem is the only source from the code. Otherwise the guesses count
 * too, unless the caller drops them. Traits that the caller set by hand count in both cases. */
#ifndef LCA_GPU_NEEDS_H
#define LCA_GPU_NEEDS_H

#include "gpu/settled.h"

/* The proof of the inputs' code; NULL unless it is proved. */
const lca_proof *lca_inputs_proof(const lca_inputs *inputs);

/* Whether what the code only suggests is in force. */
bool lca_keeps_guesses(const lca_inputs *inputs);

/* Sets inputs->needs and ->safety, once the mapping is settled. */
void lca_settle_needs(lca_inputs *inputs);

/* Whether a thread seems to cover more elements than the problem says, and how many. */
bool lca_covers_more(const lca_inputs *inputs, uint32_t per_thread[3]);

/* A bit for each axis along which an advised block must divide `extents`. */
uint32_t lca_exact_axes(const lca_inputs *inputs, const uint64_t extents[3]);

/* Why the proof does not speak of this problem, under any launch; NULL if it does. The inputs must
 * have a proof. */
const char *lca_misfit(const lca_inputs *inputs);

/* The verdict on a launch for an exact `size`. It takes nanoseconds, and reads no code. */
lca_safety lca_launch_safety(const lca_inputs *inputs, const uint32_t block[3],
                             const uint32_t grid[3], const uint64_t size[3]);

#endif
