/* The outline of a PTX module: its target, functions and variables. Bodies are read on demand.
 * A module points into the text, which must outlive it. Threads may share one once it is read. */
#ifndef LCA_PTX_IR_MODULE_H
#define LCA_PTX_IR_MODULE_H

#include <lcadvise/lcadvise.h>

#include "ptx/ir/arena.h"

typedef enum ptx_space {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_PARAMETER
} ptx_space;

typedef struct ptx_variable {
    ptx_span name;
    ptx_space space;
    uint32_t alignment;
    uint64_t
        bytes; /* 0 for an array of no stated size, which is how dynamic shared memory looks. */
} ptx_variable;

/* A line of the source; line 0 if the build has none. lca_ptx_file() names the file. */
typedef struct ptx_place {
    uint32_t file;
    uint32_t line;
} ptx_place;

/* A function with a body. A directive that is absent leaves zeros. */
typedef struct ptx_function {
    ptx_span name;
    ptx_span results; /* These three without their brackets. */
    ptx_span parameters;
    ptx_span body;
    bool is_kernel;
    bool is_visible;       /* No other module of the program has different code under its name. */
    bool explicit_cluster; /* .explicitcluster: the launch must give a cluster's size. */
    bool blocks_are_clusters;     /* .blocksareclusters: the grid counts clusters. */
    uint32_t min_blocks_per_sm;   /* .minnctapersm */
    uint32_t max_block_threads;   /* .maxntid, multiplied out. */
    uint32_t required_block[3];   /* .reqntid */
    uint32_t required_cluster[3]; /* .reqnctapercluster */
    uint32_t max_cluster;         /* .maxclusterrank */
    uint32_t max_regs;            /* .maxnreg */
} ptx_function;

typedef struct ptx_module {
    char target[16]; /* "sm_90a" */
    ptx_function *functions;
    uint32_t function_count;
    ptx_variable *variables;
    uint32_t variable_count;
    ptx_span *files; /* Source files, without their quotes. */
    uint32_t file_count;
    ptx_names file_numbers;
    ptx_names function_names;
    ptx_names variable_names;
    ptx_arena arena;
} ptx_module;

/* Whether the text begins, after any comments, with a .version directive. */
bool lca_ptx_detect(const char *text, size_t length);

/* The text ends at `length` or at its first NUL. Free the module whatever the status. */
lca_status lca_ptx_module_read(const char *text, size_t length, const char *source_name,
                               ptx_module *module);
void lca_ptx_module_free(ptx_module *module);

/* NULL if there is none of that name. */
const ptx_function *lca_ptx_function(const ptx_module *module, ptx_span name);
const ptx_variable *lca_ptx_variable(const ptx_module *module, ptx_span name);

/* The path that a .file directive gives this number; empty if none does. */
ptx_span lca_ptx_file(const ptx_module *module, uint32_t number);

/* Where a function begins. */
ptx_place lca_ptx_function_place(const ptx_function *function);

/* The space that a part of a word names, such as "shared::cta"; generic if it names none. */
ptx_space lca_ptx_space(ptx_span part);

/* Reads a declaration up to its initialiser, comma or semicolon. False if it names nothing. */
bool lca_ptx_read_variable(ptx_lexer *lexer, ptx_variable *variable);

/* What a kernel and the functions that it calls declare. Registers are virtual in PTX. */
typedef struct ptx_usage {
    uint64_t static_smem;
    uint32_t barriers;
    bool allocates_tensor_memory;
} ptx_usage;

lca_status lca_ptx_usage(const ptx_module *module, const ptx_function *kernel, ptx_usage *usage);

/* Fills the whole of `traits`, struct_size included. Fails only for lack of memory. */
lca_status lca_ptx_traits(const ptx_module *module, const ptx_function *kernel, lca_traits *traits);

#endif
