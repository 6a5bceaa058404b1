/* The GPUs of this machine, through a driver that is loaded only when asked for. */
#ifndef LCA_CLI_LIVE_H
#define LCA_CLI_LIVE_H

#include <lcadvise/io/devices.h>

/* At least one device, in the driver's order; or LCA_ERR_CUDA, with the cause in lca_error().
 * Free it with lca_devices_free(). */
lca_status live_devices(lca_devices **devices);

typedef struct driver_symbol {
    const char *name;
    void *pointer; /* To the function pointer that receives it. */
} driver_symbol;

/* The library stays loaded: the driver starts threads that outlive any call. */
lca_status driver_load(const driver_symbol *symbols, size_t count);

/* What the driver says of one of its errors. */
const char *driver_error_text(int error);

#endif
