/* The prover: from a kernel's code to which launches compute the same. */
#ifndef LCA_PTX_PROVE_PROVE_H
#define LCA_PTX_PROVE_PROVE_H

#include "ptx/ir/parsed.h"
#include "ptx/prove/proof.h"

/* Fills the whole of `proof`, with a reason either way. Fails only for lack of memory. */
lca_status lca_ptx_prove(const ptx_parsed *kernel, lca_proof *proof);

#endif
