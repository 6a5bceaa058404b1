/* Finding what one line of a dump states, whatever prefix or prose is around it. */
#ifndef LCA_FORMATS_DEVICE_SCAN_H
#define LCA_FORMATS_DEVICE_SCAN_H

#include "formats/device/labels.h"

/* A fact with its value, or a heading such as 'Device 0: "Tesla T4"'. */
typedef struct lca_statement {
    lca_fact_id fact; /* LCA_FACT_NAME for a heading with a name; LCA_FACTS for one with none. */
    lca_fact_value value;
    int axis;         /* The one side that it gives, or LCA_NO_AXIS. */
    const char *name; /* The value of a fact of LCA_KIND_NAME, in the line. */
    size_t name_length;
    const char *end;
    bool is_heading;
    uint64_t index; /* A heading's device number. */
    bool by_key;    /* Its label is a key of the device file. */
    bool in_json;   /* That key is in quotes. */
    bool is_target; /* A compute capability as compilers spell it: "sm_86" or "cc86". */
    bool is_aside;  /* It is that, or prose with only a space before the value. */
} lca_statement;

/* It starts as {labels, line, line}. */
typedef struct lca_scanner {
    const lca_labels *labels;
    const char *line;
    const char *at;
    lca_fact_id previous; /* The fact of the statement that ended at `at`. */
} lca_scanner;

/* False at the end of the line. */
bool lca_scan(lca_scanner *scanner, lca_statement *statement);

#endif
