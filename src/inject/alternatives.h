/* Other launches that run the work of one that the program is making. */
#ifndef LCA_INJECT_ALTERNATIVES_H
#define LCA_INJECT_ALTERNATIVES_H

#include "inject/kernels.h"

enum { MOST_ALTERNATIVES = 6 };

/* The size that the launch covers, as --size takes it, if its arguments show that; else zeros. */
void lca_sighting_size(const lca_sighting *seen, uint64_t size[3]);

/* Whether the GPU and the kernel's resources allow these sides. */
bool lca_sighting_could_run(const lca_sighting *seen, const lca_sides *sides);

/* Keeps other->block, and finds a grid with which it is proved to run exactly the work of `seen`.
 * Along a grid-stride axis other->grid is kept. It allocates nothing. */
bool lca_sighting_refit(const lca_sighting *seen, lca_sides *other);

/* The advisor's best, in its order. They are proved if the kernel is, and are otherwise guesses. */
size_t lca_alternatives(const lca_sighting *seen, lca_sides found[MOST_ALTERNATIVES]);

#endif
