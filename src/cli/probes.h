/* Small kernels that measure a GPU's timing. */
#ifndef LCA_CLI_PROBES_H
#define LCA_CLI_PROBES_H

#include <lcadvise/lcadvise.h>

/* Sets the timing of `device`, which is this machine's GPU number `ordinal`. It takes about a
 * second, and memory of four times the L2 cache. */
lca_status probe_timing(int ordinal, lca_device *device);

#endif
