/* Classes of sizes that get the same candidates, so that an app can cache one for each. */
#ifndef LCA_ADVISE_CLASSES_H
#define LCA_ADVISE_CLASSES_H

#include "gpu/rules.h"

/* The size that stands for the class of the problem's own, and is never smaller. */
void lca_size_class(const lca_inputs *inputs, uint64_t size[3]);

/* The same, sooner, if no block need divide the size. */
void lca_rounded_size(const lca_problem *problem, uint64_t size[3]);

/* Whether the candidate keeps every rule, and has the inputs' best verdict, at each size that is
 * rounded as the problem's is. Such a size then needs only lca_plain_grid(). */
bool lca_suits_class(const lca_inputs *inputs, const lca_candidate *candidate);
void lca_plain_grid(const lca_inputs *inputs, const lca_candidate *candidate, uint32_t grid[3]);

/* For each axis of an exact cover, a number whose divisors are the sides worth trying for the whole
 * class; 0 for other axes. Returns whether there is an axis of more than one thread among them. */
bool lca_exact_units(const lca_inputs *inputs, uint64_t units[3]);

#endif
