/* Reading the value that follows a label in a dump. */
#ifndef LCA_FORMATS_DEVICE_VALUES_H
#define LCA_FORMATS_DEVICE_VALUES_H

#include "formats/device/facts.h"

/* Reads a value of any kind but a name, in the kind's own unit. `unit` is where the label names
 * one, or NULL. Returns the end of the value, or NULL if the text holds none of this kind. */
const char *lca_value_read(lca_fact_kind kind, const char *text, const char *unit,
                           lca_fact_value *value);

/* "12.4" from 12040, as the driver counts. */
void lca_value_of_version(uint64_t version, lca_fact_value *value);

/* The name of a cudaComputeMode; NULL past the last. */
const char *lca_compute_mode_name(uint64_t mode);

/* A compute capability written as __CUDA_ARCH__ is: 860 for 8.6. Returns its end, or NULL. */
const char *lca_value_read_arch_number(const char *text, lca_fact_value *value);

/* The same for the number in a known architecture's name: 86 for 8.6. */
const char *lca_value_read_sm_number(const char *text, lca_fact_value *value);

#endif
