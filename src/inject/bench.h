/* Where replays run: a stream of our own, and three small kernels. */
#ifndef LCA_INJECT_BENCH_H
#define LCA_INJECT_BENCH_H

#include "inject/kernels.h"

/* Each function does nothing once `error`, which is CUDA's, is set. */
typedef struct lca_bench {
    int error;
    void *stream;
    void *events[2];
    void *digest_kernel;
    void *rewrite_kernel;
    void *wait_kernel;
    uint64_t sum;        /* The address of a digest. */
    int64_t overhead_ns; /* What timing adds to a kernel. */
} lca_bench;

/* For the current context, while the program is quiet. Close it after a failure too. */
void lca_bench_open(lca_bench *bench);
void lca_bench_close(lca_bench *bench);

/* These are queued. */
void lca_bench_copy(lca_bench *bench, uint64_t to, uint64_t from, size_t bytes);
/* Changes nothing but the caches, which are left as by a kernel that wrote these bytes. */
void lca_bench_rewrite(lca_bench *bench, uint64_t address, size_t bytes);

/* These wait for the stream. */
void lca_bench_finish(lca_bench *bench);
uint64_t lca_bench_digest(lca_bench *bench, uint64_t address, size_t bytes);

/* Runs the launch with other sides, and returns its nanoseconds; 0 if CUDA refuses it. */
uint64_t lca_bench_time(lca_bench *bench, const lca_sighting *seen, const lca_sides *sides);

#endif
