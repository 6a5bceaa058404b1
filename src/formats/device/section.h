/* The part of a dump that is about one GPU, and the checks that it passes to join the list. */
#ifndef LCA_FORMATS_DEVICE_SECTION_H
#define LCA_FORMATS_DEVICE_SECTION_H

#include "formats/device/list.h"

/* It starts as zeros. */
typedef struct lca_dump_section {
    lca_gpu gpu;
    size_t first_line;
    size_t fact_count;
    lca_fact_id first_fact;
    bool has_index; /* A heading gave it a device number. */
    uint64_t index;
    bool is_slice; /* It is a MIG slice of that device, and its name is the profile. */
    uint64_t slice;
    bool ends_in_heading;
    bool name_is_from_heading;
    bool name_ends_input;    /* So it may be cut short. */
    bool is_afterword;       /* It follows deviceQuery's last line, where people add notes. */
    bool has_foreign_labels; /* Not all its labels are keys of the device file. */
    bool cores_are_guessed;  /* deviceQuery said that it does not know the architecture. */
    /* Its last number, if that ends a line and so may have been cut. */
    struct {
        size_t line; /* 0 if there is none. */
        lca_fact_id fact;
        size_t part;
        bool ends_input; /* Not even a newline follows. */
    } tail;
} lca_dump_section;

/* What all the sections of one dump add to. */
typedef struct lca_dump {
    const char *source;
    lca_devices *devices;
    bool takes_any_name; /* A GPU's name is enough, wherever it stands. */
    size_t left_out_count;
    char refusal[512]; /* Why the first section that looked like a GPU was left out. */
} lca_dump;

/* False for stray figures and names, which describe no GPU. */
bool lca_section_has_gpu(const lca_dump_section *section, const lca_dump *dump);

/* Adds the section's GPU to the list, or leaves it out. Fails only if the reading must stop. */
lca_status lca_section_close(lca_dump_section *section, lca_dump *dump);

/* The compute capability, whether it came whole or as major and minor; 0 if it has not come. */
uint64_t lca_gpu_cc(const lca_gpu *gpu);

/* Gives a GPU the compute capability and the SM count that it lacks, as far as its name settles
 * them. False if it is left with no compute capability. */
bool lca_gpu_fill_from_name(lca_gpu *gpu, lca_devices *devices, const char *source);

#endif
