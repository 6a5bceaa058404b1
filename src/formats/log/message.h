/* One message that the compiler's tools print for a kernel. */
#ifndef LCA_FORMATS_LOG_MESSAGE_H
#define LCA_FORMATS_LOG_MESSAGE_H

#include "base/text.h"
#include "gpu/target.h"

typedef enum lca_tool { LCA_PTXAS, LCA_NVLINK, LCA_CUOBJDUMP } lca_tool;

/* In the order in which they are printed. Only the first two name their function. */
typedef enum lca_message_kind {
    LCA_MESSAGE_ENTRY,      /* "Compiling entry function 'k' for 'sm_90'" */
    LCA_MESSAGE_PROPERTIES, /* "Function properties for k", for device functions too. */
    LCA_MESSAGE_FRAME,      /* "0 bytes stack frame, 0 bytes spill stores, ..." */
    LCA_MESSAGE_USAGE       /* "Used 32 registers, ..." */
} lca_message_kind;

typedef struct lca_figures {
    uint32_t regs;
    uint32_t barriers;
    uint32_t smem;
    uint32_t stack;
    uint32_t spill_stores;
    uint32_t spill_loads;
    uint32_t constant_bytes; /* Bank 0, which holds a kernel's parameters. */
} lca_figures;

typedef struct lca_message {
    const char *name; /* In the log's text, and not terminated. */
    uint32_t name_length;
    uint32_t line;
    uint32_t order;
    uint32_t prefix; /* A hash of what starts the line, times and dates aside. */
    lca_message_kind kind;
    lca_tool tool;
    lca_target target;
    lca_figures figures;
    bool is_cut;         /* It ends before all that matters was said. */
    bool is_function;    /* cuobjdump's usage of a device function. */
    bool is_relocatable; /* cuobjdump's entry in code that is not yet linked. */
    bool has_project;    /* Its prefix is MSBuild's "1>". */
    bool continues;      /* It would be the next of the message before it, but for its prefix. */
    bool awaits;         /* For pairing: an unnamed message is due to it. */
    bool is_tangled;     /* Its unnamed message cannot be told from another's. */
    struct lca_message *entry;      /* Of a properties message. */
    struct lca_message *properties; /* Of an entry, as are the next two. */
    const struct lca_message *frame;
    const struct lca_message *usage;
} lca_message;

#endif
