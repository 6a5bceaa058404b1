/* A live GPU's limits, from the attributes that the driver reports. The command uses this too. */
#ifndef LCA_RUNTIME_GPU_H
#define LCA_RUNTIME_GPU_H

#include <lcadvise/lcadvise.h>

/* Memory moves data on both edges of its clock. */
static inline uint32_t lca_gb_per_s(uint32_t kilohertz, uint32_t bus_bits)
{
    uint64_t bytes_per_ms = (uint64_t)kilohertz * bus_bits / 8 * 2;
    return (uint32_t)((bytes_per_ms + 500000) / 1000000);
}

/* cuDeviceGetAttribute. */
typedef int lca_attribute_getter(int *value, int attribute, int gpu);

/* Fills all that the driver reports, apart from the name; the rest is zero.
 * Returns CUDA's error if not even the compute capability can be read, and otherwise 0. */
int lca_gpu_read(lca_attribute_getter *get, int gpu, lca_device *device);

#endif
