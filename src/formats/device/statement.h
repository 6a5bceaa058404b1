/* One thing that a dump states. */
#ifndef LCA_FORMATS_DEVICE_STATEMENT_H
#define LCA_FORMATS_DEVICE_STATEMENT_H

#include "formats/device/labels.h"

enum { LCA_LONGEST_NAME = 255, LCA_LAST_INDEX = 255 };

/* In a heading that has no number: the GPU after the last, and the last itself. */
#define LCA_NEXT_INDEX UINT64_MAX
#define LCA_SAME_INDEX (UINT64_MAX - 1)

/* A fact with its value, or a heading such as 'Device 0: "Tesla T4"'. */
typedef struct lca_statement {
    lca_fact_id fact; /* LCA_FACT_NAME for a heading with a name; LCA_FACTS for one with none. */
    int axis;         /* The one side that it gives, or LCA_NO_AXIS. */
    lca_fact_value value;
    const char *name; /* The value of a fact of LCA_KIND_NAME, in the line. */
    size_t name_length;
    const char *end;
    uint64_t index; /* A heading's device number. */
    uint64_t slice; /* A MIG slice's number on that GPU. */
    bool is_heading;
    bool by_key;    /* Its label is a key of the device file. */
    bool in_json;   /* That key is in quotes. */
    bool is_target; /* A compute capability as compilers spell it: "sm_86" or "cc86". */
    bool is_aside;  /* It is that, or prose with only a space before the value. */
    bool is_slice;  /* A heading for a MIG slice of GPU `index`. Its name is the profile. */
} lca_statement;

#endif
