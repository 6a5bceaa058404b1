/* What code was compiled for, and which GPUs run it. */
#ifndef LCA_GPU_TARGET_H
#define LCA_GPU_TARGET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct lca_target {
    uint32_t cc; /* 0 if it is not known. */
    char suffix; /* 'a' for this architecture alone, 'f' for its family, or 0. */
    bool is_ptx;
} lca_target;

typedef struct lca_target_name {
    char text[24];
} lca_target_name;

/* From "sm_90a" or "compute_90". NULL and anything else give a cc of 0. */
lca_target lca_target_parse(const char *arch);
lca_target_name lca_target_format(lca_target target);

/* Tegra (Jetson) runs only machine code that was compiled for it, and no other GPU runs that. */
bool lca_cc_is_tegra(uint32_t cc);

/* 0 if a GPU of this compute capability cannot run the code. The driver takes the highest. */
uint32_t lca_target_fit(lca_target target, uint32_t cc);

/* How well the code stands in for code compiled for cc: never 0, and higher is nearer. */
uint32_t lca_target_nearness(lca_target target, uint32_t cc);

#endif
