#include "formats/device/facts.h"

#include <string.h>

#include "base/printable.h"

#define FIELD(name) offsetof(lca_device, name)
#define LIMIT(name, title, kind) #name, title, LCA_KIND_##kind, FIELD(name)
#define DETAIL(key, title, kind) key, title, LCA_KIND_##kind, 0
#define FLAG(key, title) DETAIL(key, title, FLAG), 0, 1
#define TEXT(key, title, kind) key, title, LCA_KIND_##kind, 0, 0, 0
#define TIMING(name, title) LIMIT(name, title, COUNT), 1, 1000000, ""
#define KIB(count) (UINT64_C(count) << 10)
#define MIB(count) (UINT64_C(count) << 20)

/* Each row: key, title and kind; least and most; labels. */
const lca_fact lca_facts[LCA_FACTS] = {
    [LCA_FACT_NAME] = {TEXT("name", "Name", NAME),
                       "name|device|device model|product name|selected device"},
    [LCA_FACT_CC] = {LIMIT(cc, "Compute capability", CC), 10, 999,
                     "capability|capability major minor|major minor|compute|device revision|"
                     "sm|arch|compute arch|sm arch|default target|pgi default target"},
    [LCA_FACT_DRIVER] = {TEXT("driver_version", "CUDA driver version", VERSION),
                         "driver|driver runtime"},
    [LCA_FACT_RUNTIME] = {TEXT("runtime_version", "CUDA runtime version", VERSION), "runtime"},
    [LCA_FACT_CLOCK] = {DETAIL("clock_khz", "Clock rate", KHZ), 50000, 20000000,
                        "clock|core clock|sm clock"},
    [LCA_FACT_COPY_OVERLAP] = {FLAG("copy_overlap", "Copy overlap"),
                               "overlap|copy overlap|concurrent copy execution|"
                               "concurrent copy kernel execution"},
    [LCA_FACT_COPY_ENGINES] = {DETAIL("copy_engines", "Copy engines", COUNT), 0, 256,
                               "copy engine|async engine"},
    [LCA_FACT_CONCURRENT_KERNELS] = {FLAG("concurrent_kernels", "Concurrent kernels"),
                                     "concurrent kernel|concurrent kernel execution"},
    [LCA_FACT_TIMEOUT] = {FLAG("kernel_timeout", "Run time limit on kernels"),
                          "run time kernel|execution timeout|kernel execution timeout|"
                          "kernel timeout"},
    [LCA_FACT_COOPERATIVE] = {FLAG("cooperative_launch", "Cooperative launch"),
                              "cooperative launch|cooperative kernel launch"},
    [LCA_FACT_MULTI_DEVICE] = {FLAG("multi_device_launch", "Cooperative multi-device launch"),
                               "multi device co op kernel launch|multi device cooperative launch"},
    [LCA_FACT_INTEGRATED] = {FLAG("integrated", "Integrated"),
                             "integrated|integrated sharing host memory"},
    [LCA_FACT_COMPUTE_MODE] = {TEXT("compute_mode", "Compute mode", MODE), "compute mode"},
    [LCA_FACT_PCI] = {TEXT("pci", "PCI domain / bus / location", TEXT),
                      "pci domain bus location|pci bus location"},

    [LCA_FACT_GLOBAL_MEMORY] = {DETAIL("global_memory_bytes", "Global memory", BYTES), MIB(16),
                                UINT64_C(1) << 50, "global memory|total memory|device memory"},
    [LCA_FACT_MEMORY_CLOCK] = {DETAIL("memory_clock_khz", "Memory clock rate", KHZ), 1000,
                               100000000, "memory clock"},
    [LCA_FACT_BUS_WIDTH] = {DETAIL("memory_bus_bits", "Memory bus width", COUNT), 16, 1 << 17,
                            "bus width|memory bus|memory bus width|global memory bus width"},
    [LCA_FACT_BANDWIDTH] = {LIMIT(memory_gb_per_s, "Memory bandwidth", COUNT), 1, 1000000, ""},
    [LCA_FACT_L2] = {LIMIT(l2_bytes, "L2 cache", BYTES), KIB(16), UINT32_MAX, "l2|l2 cache"},
    [LCA_FACT_CONSTANT_MEMORY] = {DETAIL("constant_memory_bytes", "Constant memory", BYTES), KIB(8),
                                  UINT64_C(1) << 40, "constant memory"},
    [LCA_FACT_PITCH] = {DETAIL("max_pitch_bytes", "Maximum memory pitch", BYTES), KIB(256),
                        UINT64_C(1) << 50, "pitch|memory pitch"},
    [LCA_FACT_TEXTURE_ALIGNMENT] = {DETAIL("texture_alignment", "Texture alignment", BYTES), 64,
                                    MIB(1), "texture alignment"},
    [LCA_FACT_SURFACE_ALIGNMENT] = {FLAG("aligned_surfaces", "Surfaces need alignment"),
                                    "surfaces alignment"},
    [LCA_FACT_TEXTURE] = {TEXT("max_texture", "Maximum texture size", TEXT), "max texture size"},
    [LCA_FACT_LAYERED_1D] = {TEXT("max_layered_1d", "Maximum layered 1D texture", TEXT),
                             "layered 1d texture|layered 1d texture layers"},
    [LCA_FACT_LAYERED_2D] = {TEXT("max_layered_2d", "Maximum layered 2D texture", TEXT),
                             "layered 2d texture|layered 2d texture layers"},
    [LCA_FACT_ECC] = {FLAG("ecc", "ECC"), "ecc"},
    [LCA_FACT_MAPS_HOST] = {FLAG("maps_host_memory", "Can map host memory"),
                            "map host memory|host page locked memory map"},
    [LCA_FACT_UNIFIED_ADDRESSING] = {FLAG("unified_addressing", "Unified addressing"),
                                     "unified addressing|unified addressing uva"},
    [LCA_FACT_MANAGED_MEMORY] = {FLAG("managed_memory", "Managed memory"), "managed memory"},

    [LCA_FACT_SM_COUNT] = {LIMIT(sm_count, "Multiprocessors (SMs)", COUNT), 1, 65535,
                           "sm|compute unit|core count"},
    [LCA_FACT_CORES_PER_SM] = {LIMIT(cores_per_sm, "Cores per SM", COUNT), 8, 1024, "core sm"},
    [LCA_FACT_WARP_SIZE] = {DETAIL("warp_size", "Warp size", COUNT), 1, 1024,
                            "warp size|thread warp|simd width|wavefront size"},
    [LCA_FACT_THREADS_PER_SM] = {LIMIT(max_threads_per_sm, "Maximum threads per SM", COUNT), 256,
                                 1 << 20, "thread sm"},
    [LCA_FACT_BLOCKS_PER_SM] = {LIMIT(max_blocks_per_sm, "Maximum blocks per SM", COUNT), 1, 65535,
                                "max block sm|max thread block sm"},
    [LCA_FACT_BARRIERS_PER_SM] = {LIMIT(barriers_per_sm, "Barriers per SM", COUNT), 1, 65535,
                                  "barriers sm"},
    [LCA_FACT_REGS_PER_SM] = {LIMIT(regs_per_sm, "Registers per SM", COUNT), 4096, 1 << 26,
                              "register sm"},
    [LCA_FACT_SMEM_PER_SM] = {LIMIT(smem_per_sm, "Shared memory per SM", BYTES), KIB(8), MIB(1024),
                              "shared sm"},
    [LCA_FACT_REG_UNIT] = {LIMIT(reg_alloc_unit, "Register allocation unit", COUNT), 1, 65536, ""},
    [LCA_FACT_REG_PARTS] = {LIMIT(warp_alloc_granularity, "Register file parts", COUNT), 1, 64, ""},
    [LCA_FACT_SMEM_UNIT] = {LIMIT(smem_alloc_unit, "Shared memory allocation unit", BYTES), 1,
                            KIB(64), ""},

    [LCA_FACT_THREADS_PER_BLOCK] = {LIMIT(max_threads_per_block, "Maximum threads per block",
                                          COUNT),
                                    128, 65536, "max thread block|max block size|max work group"},
    [LCA_FACT_MAX_BLOCK] = {LIMIT(max_block, "Maximum block size", SIDES), 1, UINT32_MAX,
                            "max block|max thread|max thread block|max work item"},
    [LCA_FACT_MAX_GRID] = {LIMIT(max_grid, "Maximum grid size", SIDES), 1, UINT32_MAX,
                           "max grid|max block grid"},
    [LCA_FACT_REGS_PER_BLOCK] = {LIMIT(regs_per_block, "Registers per block", COUNT), 4096, 1 << 26,
                                 "register block|register thread block"},
    [LCA_FACT_REGS_PER_THREAD] = {LIMIT(max_regs_per_thread, "Maximum registers per thread", COUNT),
                                  16, 65535, "max register thread"},
    [LCA_FACT_SMEM_PER_BLOCK] = {LIMIT(smem_per_block, "Shared memory per block", BYTES), KIB(8),
                                 MIB(1024), "shared block|shared thread block"},
    [LCA_FACT_SMEM_OPTIN] = {LIMIT(smem_per_block_optin, "Shared memory per block, opt-in", BYTES),
                             KIB(8), MIB(1024),
                             "shared block opt|shared opt|dynamic shared block opt"},
    [LCA_FACT_SMEM_RESERVED] = {LIMIT(smem_reserved_per_block, "Reserved shared memory per block",
                                      BYTES),
                                256, MIB(1), "reserved shared block|reserved shared"},

    [LCA_FACT_SM_CLOCK] = {TIMING(sm_clock_mhz, "Clock under load, in MHz")},
    [LCA_FACT_BLOCK_STARTS] = {TIMING(block_starts_per_us, "Blocks started per microsecond")},
    [LCA_FACT_L1] = {LIMIT(l1_bytes, "L1 cache per SM", BYTES), 1, MIB(1024), ""},
    [LCA_FACT_FP64_LANES] = {TIMING(fp64_lanes, "FP64 lanes per SM")},
    [LCA_FACT_SPECIAL_LANES] = {TIMING(special_lanes, "Special function lanes per SM")},
    [LCA_FACT_ALU_CYCLES] = {TIMING(alu_cycles, "Arithmetic latency, in cycles")},
    [LCA_FACT_SHARED_CYCLES] = {TIMING(shared_cycles, "Shared memory latency")},
    [LCA_FACT_L1_CYCLES] = {TIMING(l1_cycles, "L1 latency")},
    [LCA_FACT_L2_CYCLES] = {TIMING(l2_cycles, "L2 latency")},
    [LCA_FACT_DRAM_CYCLES] = {TIMING(dram_cycles, "DRAM latency")},

    [LCA_FACT_MAJOR] = {DETAIL("", "", COUNT), 1, 99, "major|capability major"},
    [LCA_FACT_MINOR] = {DETAIL("", "", COUNT), 0, 9, "minor|capability minor"},
    [LCA_FACT_AMD_ARCH] = {TEXT("", "", NAME), "gcn arch name"},
    [LCA_FACT_FILE_VERSION] = {DETAIL("version", "", COUNT), 1, UINT32_MAX, ""},
    [LCA_FACT_MIG_MODE] = {FLAG("", ""), "mig mode|mig mode current|current mig"},
};

lca_fact_id lca_fact_find(const char *key, size_t length)
{
    lca_fact_id id = length ? 0 : LCA_FACTS;
    while (id < LCA_FACTS &&
           (strlen(lca_facts[id].key) != length || memcmp(lca_facts[id].key, key, length) != 0))
        id++;
    return id;
}

const char *lca_gpu_text(const lca_gpu *gpu, lca_fact_id id)
{
    return id == LCA_FACT_NAME ? gpu->device.name : gpu->values[id].text;
}

void lca_gpu_set(lca_gpu *gpu, lca_fact_id id, size_t part, uint64_t number)
{
    gpu->values[id].numbers[part] = number;
    gpu->origins[id] = LCA_ORIGIN_STATED;
}

void lca_gpu_set_text(lca_gpu *gpu, lca_fact_id id, const char *text, size_t length)
{
    char *kept = id == LCA_FACT_NAME ? gpu->device.name : gpu->values[id].text;
    size_t room = id == LCA_FACT_NAME ? sizeof gpu->device.name : sizeof gpu->values[id].text;
    if (length >= room)
        length = room - 1;
    memset(kept, 0, room);
    memcpy(kept, text, length);
    lca_make_printable(kept);
    gpu->origins[id] = length ? LCA_ORIGIN_STATED : LCA_ORIGIN_UNKNOWN;
}

void lca_gpu_forget(lca_gpu *gpu, lca_fact_id id)
{
    lca_gpu_set_text(gpu, id, "", 0);
}

bool lca_gpu_has_limits(const lca_gpu *gpu)
{
    for (lca_fact_id id = LCA_FACT_CC + 1; id < LCA_FACT_SM_CLOCK; id++)
        if (lca_facts[id].field && lca_gpu_has(gpu, id))
            return true;
    return false;
}

uint32_t lca_device_field(const lca_device *device, lca_fact_id id, size_t part)
{
    uint32_t value = 0;
    memcpy(&value, (const char *)device + lca_facts[id].field + part * sizeof value, sizeof value);
    return value;
}

void lca_gpu_take_fields(lca_gpu *gpu, const lca_device *device, lca_origin origin)
{
    for (lca_fact_id id = 0; id < LCA_FACTS; id++)
        for (size_t part = 0; lca_facts[id].field && part < lca_fact_parts(id); part++) {
            uint32_t value = lca_device_field(device, id, part);
            if (value && !gpu->values[id].numbers[part]) {
                gpu->values[id].numbers[part] = value;
                gpu->origins[id] = origin;
            }
        }
}
