/* The little of CUPTI that is used, declared here so that the build needs no toolkit, and finding
 * it. tests/inject/test_declarations.c holds this against NVIDIA's headers. */
#ifndef LCA_INJECT_CUPTI_H
#define LCA_INJECT_CUPTI_H

#include "base/error.h"

enum {
    LCA_CUPTI_DRIVER_API = 1, /* Domains of callbacks. */
    LCA_CUPTI_RESOURCE = 3,
    LCA_CUPTI_CONTEXT_CREATED = 1, /* Callbacks in the last. */
    LCA_CUPTI_CONTEXT_ENDS = 2,
    LCA_CUPTI_DRIVER_STARTED = 5,
    LCA_CUPTI_ENTER = 0,
    LCA_CUPTI_CONCURRENT_KERNEL = 10,
    LCA_CUPTI_FLUSH_FORCED = 1,
    LCA_CUPTI_MULTIPLE_SUBSCRIBERS = 39
};

typedef struct lca_cupti_call {
    int site; /* LCA_CUPTI_ENTER, or else the call is returning. */
    const char *function;
    void *parameters; /* As a struct. What is changed on entry takes effect. */
    const int *result;
    const char *kernel;
    void *context;
    uint32_t context_number;
    uint64_t *note; /* Ours, from entry to return. */
    uint32_t correlation;
} lca_cupti_call;

/* The start of a kernel's activity record, which has stayed as it is since CUDA 11. */
typedef struct lca_cupti_kernel {
    uint32_t kind;
    uint32_t unused_1[3];
    uint64_t start;
    uint64_t end;
    uint32_t unused_2[5];
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t static_smem;
    uint32_t dynamic_smem;
    uint32_t unused_3[2];
    uint32_t correlation;
    uint64_t unused_4;
    const char *name;
    uint32_t unused_5[11];
    uint32_t graph;
} lca_cupti_kernel;

typedef void lca_cupti_callback(void *unused, int domain, uint32_t id, const void *data);
typedef void lca_cupti_buffer_giver(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void lca_cupti_buffer_taker(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                                    size_t used);

#define LCA_CUPTI_ENTRY_POINTS(X)                                                                  \
    X(Subscribe, (void **, lca_cupti_callback *, void *))                                          \
    X(EnableCallback, (uint32_t, void *, int, uint32_t))                                           \
    X(EnableDomain, (uint32_t, void *, int))                                                       \
    X(ActivityRegisterCallbacks, (lca_cupti_buffer_giver *, lca_cupti_buffer_taker *))             \
    X(ActivityEnable, (int))                                                                       \
    X(ActivityDisable, (int))                                                                      \
    X(ActivityFlushAll, (uint32_t))                                                                \
    X(ActivityGetNextRecord, (uint8_t *, size_t, lca_cupti_kernel **))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define LCA_CUPTI_FIELD(name, parameters) int(*name) parameters;

typedef struct lca_cupti_entry_points {
    LCA_CUPTI_ENTRY_POINTS(LCA_CUPTI_FIELD)
} lca_cupti_entry_points;

extern lca_cupti_entry_points lca_cupti;

/* Loads the first CUPTI that will take a subscriber, or says in lca_error() why none does. */
lca_status lca_cupti_subscribe(lca_cupti_callback *callback, void **subscriber);

#endif
