/* MIG slices: their profiles in a GPU's name, and what each has of its card. */
#ifndef LCA_GPU_MIG_H
#define LCA_GPU_MIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* "2c.3g.40gb". 0 for a part that is left out. */
typedef struct lca_mig_profile {
    uint64_t compute_slices;
    uint64_t slices;
    uint64_t gigabytes;
} lca_mig_profile;

/* Whether the name has the word "MIG" or a profile. If so, *card_length receives the length of
 * what comes before. */
bool lca_mig_profile_find(const char *name, lca_mig_profile *profile, size_t *card_length);

typedef struct lca_mig_share {
    uint32_t sm_count;
    uint32_t eighths; /* Of the card's L2 and bandwidth. */
} lca_mig_share;

/* Zeros if no such slice of that card is known. */
lca_mig_share lca_mig_share_of(const lca_mig_profile *profile, uint32_t cc, uint32_t card_sms);

#endif
