#include "runtime/gpu.h"

#include <string.h>

#include "base/error.h"

/* CUdevice_attribute. */
enum {
    INTEGRATED = 18,
    MEMORY_KILOHERTZ = 36,
    MEMORY_BUS_BITS = 37,
    CC_MAJOR = 75,
    CC_MINOR = 76,
};

static const struct {
    int attribute;
    size_t offset;
} limits[] = {
    {1, offsetof(lca_device, max_threads_per_block)},
    {2, offsetof(lca_device, max_block[0])},
    {3, offsetof(lca_device, max_block[1])},
    {4, offsetof(lca_device, max_block[2])},
    {5, offsetof(lca_device, max_grid[0])},
    {6, offsetof(lca_device, max_grid[1])},
    {7, offsetof(lca_device, max_grid[2])},
    {8, offsetof(lca_device, smem_per_block)},
    {12, offsetof(lca_device, regs_per_block)},
    {16, offsetof(lca_device, sm_count)},
    {38, offsetof(lca_device, l2_bytes)},
    {39, offsetof(lca_device, max_threads_per_sm)},
    {81, offsetof(lca_device, smem_per_sm)},
    {82, offsetof(lca_device, regs_per_sm)},
    {97, offsetof(lca_device, smem_per_block_optin)},
    {106, offsetof(lca_device, max_blocks_per_sm)},
    {111, offsetof(lca_device, smem_reserved_per_block)},
};

/* Zero, which means not known, if the driver is too old for the attribute. */
static uint32_t value_of(lca_attribute_getter *get, int attribute, int gpu)
{
    int value = 0;
    return get(&value, attribute, gpu) == 0 && value > 0 ? (uint32_t)value : 0;
}

int lca_gpu_read(lca_attribute_getter *get, int gpu, lca_device *device)
{
    int major = 0;
    int error = get(&major, CC_MAJOR, gpu);
    if (error)
        return error;
    memset(device, 0, sizeof *device);
    device->struct_size = sizeof *device;
    device->cc = 10 * (uint32_t)major + value_of(get, CC_MINOR, gpu);
    /* GPUs that share the CPU's memory report clocks and widths that mean nothing. */
    if (!value_of(get, INTEGRATED, gpu))
        device->memory_gb_per_s =
            lca_gb_per_s(value_of(get, MEMORY_KILOHERTZ, gpu), value_of(get, MEMORY_BUS_BITS, gpu));
    for (size_t i = 0; i < LCA_COUNT(limits); i++) {
        uint32_t value = value_of(get, limits[i].attribute, gpu);
        memcpy((char *)device + limits[i].offset, &value, sizeof value);
    }
    return 0;
}
