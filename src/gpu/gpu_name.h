/* GPU names as people type them, reduced to what tells models apart. */
#ifndef LCA_GPU_GPU_NAME_H
#define LCA_GPU_GPU_NAME_H

#include <stdbool.h>
#include <stdint.h>

enum { LCA_GPU_NAME_BYTES = 64, LCA_GPU_NAME_FAR = 4 };

/* Lower-case letters and digits. For "NVIDIA GeForce RTX 3080 10GB": */
typedef struct lca_gpu_name {
    char whole[LCA_GPU_NAME_BYTES]; /* "rtx308010gb", without the maker's words */
    char model[LCA_GPU_NAME_BYTES]; /* "308010gb", without the series too */
    char chip[LCA_GPU_NAME_BYTES];  /* "rtx3080", without the memory and the socket */
    uint64_t gigabytes;             /* 10; or 0 */
} lca_gpu_name;

lca_gpu_name lca_gpu_name_of(const char *text);

bool lca_gpu_name_same(const lca_gpu_name *typed, const lca_gpu_name *known);
bool lca_gpu_name_same_model(const lca_gpu_name *typed, const lca_gpu_name *known);
bool lca_gpu_name_same_chip(const lca_gpu_name *typed, const lca_gpu_name *known);
bool lca_gpu_name_same_memory(const lca_gpu_name *typed, const lca_gpu_name *known);

/* 0 for the same name; above LCA_GPU_NAME_FAR for one that is not worth suggesting. */
unsigned lca_gpu_name_distance(const lca_gpu_name *typed, const lca_gpu_name *known);

/* 86 for "sm_86", "compute_86", "cc8.6", "8.6", "86" or "sm_86a"; 0 for anything else. */
uint32_t lca_gpu_name_cc(const char *text);

#endif
