/* What can be known of a GPU. One table gives each fact's key in a device file, its title in a
 * report and its labels in dumps. */
#ifndef LCA_FORMATS_DEVICE_FACTS_H
#define LCA_FORMATS_DEVICE_FACTS_H

#include <stdbool.h>

#include <lcadvise/io/devices.h>

enum { LCA_DEVICE_FILE_VERSION = 1 };

/* In the order of a report. */
typedef enum lca_fact_id {
    LCA_FACT_NAME,
    LCA_FACT_CC,
    LCA_FACT_DRIVER,
    LCA_FACT_RUNTIME,
    LCA_FACT_CLOCK,
    LCA_FACT_COPY_OVERLAP,
    LCA_FACT_COPY_ENGINES,
    LCA_FACT_CONCURRENT_KERNELS,
    LCA_FACT_TIMEOUT,
    LCA_FACT_COOPERATIVE,
    LCA_FACT_MULTI_DEVICE,
    LCA_FACT_INTEGRATED,
    LCA_FACT_COMPUTE_MODE,
    LCA_FACT_PCI,

    LCA_FACT_GLOBAL_MEMORY,
    LCA_FACT_MEMORY_CLOCK,
    LCA_FACT_BUS_WIDTH,
    LCA_FACT_BANDWIDTH,
    LCA_FACT_L2,
    LCA_FACT_CONSTANT_MEMORY,
    LCA_FACT_PITCH,
    LCA_FACT_TEXTURE_ALIGNMENT,
    LCA_FACT_SURFACE_ALIGNMENT,
    LCA_FACT_TEXTURE,
    LCA_FACT_LAYERED_1D,
    LCA_FACT_LAYERED_2D,
    LCA_FACT_ECC,
    LCA_FACT_MAPS_HOST,
    LCA_FACT_UNIFIED_ADDRESSING,
    LCA_FACT_MANAGED_MEMORY,

    LCA_FACT_SM_COUNT,
    LCA_FACT_CORES_PER_SM,
    LCA_FACT_WARP_SIZE,
    LCA_FACT_THREADS_PER_SM,
    LCA_FACT_BLOCKS_PER_SM,
    LCA_FACT_BARRIERS_PER_SM,
    LCA_FACT_REGS_PER_SM,
    LCA_FACT_SMEM_PER_SM,
    LCA_FACT_REG_UNIT,
    LCA_FACT_REG_PARTS,
    LCA_FACT_SMEM_UNIT,

    LCA_FACT_THREADS_PER_BLOCK,
    LCA_FACT_MAX_BLOCK,
    LCA_FACT_MAX_GRID,
    LCA_FACT_REGS_PER_BLOCK,
    LCA_FACT_REGS_PER_THREAD,
    LCA_FACT_SMEM_PER_BLOCK,
    LCA_FACT_SMEM_OPTIN,
    LCA_FACT_SMEM_RESERVED,

    /* Timing, which only a calibrated device has. */
    LCA_FACT_SM_CLOCK,
    LCA_FACT_BLOCK_STARTS,
    LCA_FACT_L1,
    LCA_FACT_FP64_LANES,
    LCA_FACT_SPECIAL_LANES,
    LCA_FACT_ALU_CYCLES,
    LCA_FACT_SHARED_CYCLES,
    LCA_FACT_L1_CYCLES,
    LCA_FACT_L2_CYCLES,
    LCA_FACT_DRAM_CYCLES,

    /* Read from dumps, but neither shown nor saved. */
    LCA_FACT_MAJOR,
    LCA_FACT_MINOR,
    LCA_FACT_AMD_ARCH,
    LCA_FACT_FILE_VERSION,
    LCA_FACT_MIG_MODE,

    LCA_FACTS,
    LCA_SHOWN_FACTS = LCA_FACT_MAJOR
} lca_fact_id;

typedef enum lca_fact_kind {
    LCA_KIND_NAME,
    LCA_KIND_CC,      /* 10 x major + minor. */
    LCA_KIND_VERSION, /* Text, as are the next two. */
    LCA_KIND_MODE,
    LCA_KIND_TEXT,
    LCA_KIND_FLAG,
    LCA_KIND_COUNT,
    LCA_KIND_BYTES,
    LCA_KIND_KHZ,
    LCA_KIND_SIDES /* x, y and z. */
} lca_fact_kind;

typedef struct lca_fact {
    const char *key;
    const char *title;
    lca_fact_kind kind;
    size_t field;   /* Its offset in lca_device; 0 for a fact that advice does not use. */
    uint64_t least; /* Below this, a dump's number has lost its unit or its end. */
    uint64_t most;
    const char *labels; /* Separated by '|'; labels.h says how they match. */
} lca_fact;

extern const lca_fact lca_facts[LCA_FACTS];

/* LCA_FACTS if no fact has this key. */
lca_fact_id lca_fact_find(const char *key, size_t length);

typedef union lca_fact_value {
    uint64_t numbers[3];
    char text[80];
} lca_fact_value;

/* One GPU's facts. It starts as zeros. The name lives in `device`, whose other fields are set from
 * the values when the GPU joins a list. */
typedef struct lca_gpu {
    lca_device device;
    lca_device untimed; /* For programs that copy only as much as release 0.1 had. */
    lca_fact_value values[LCA_FACTS];
    unsigned char origins[LCA_FACTS]; /* lca_origin */
    bool is_only_listed; /* A tool such as nvidia-smi named it, and gave none of CUDA's limits. */
} lca_gpu;

static inline bool lca_fact_is_text(lca_fact_id id)
{
    return lca_facts[id].kind <= LCA_KIND_TEXT && id != LCA_FACT_CC;
}

static inline size_t lca_fact_parts(lca_fact_id id)
{
    return lca_facts[id].kind == LCA_KIND_SIDES ? 3 : 1;
}

static inline bool lca_gpu_has(const lca_gpu *gpu, lca_fact_id id)
{
    return gpu->origins[id] != LCA_ORIGIN_UNKNOWN;
}

/* 0 if the fact is not known. */
static inline uint64_t lca_gpu_number(const lca_gpu *gpu, lca_fact_id id)
{
    return gpu->values[id].numbers[0];
}

const char *lca_gpu_text(const lca_gpu *gpu, lca_fact_id id);

/* These mark the fact as stated. Text is shortened to fit, and made printable. */
void lca_gpu_set(lca_gpu *gpu, lca_fact_id id, size_t part, uint64_t number);
void lca_gpu_set_text(lca_gpu *gpu, lca_fact_id id, const char *text, size_t length);

void lca_gpu_forget(lca_gpu *gpu, lca_fact_id id);

/* Whether it has any figure that advice uses, the compute capability aside. */
bool lca_gpu_has_limits(const lca_gpu *gpu);

/* A fact's field in a device; the fact must have one. */
uint32_t lca_device_field(const lca_device *device, lca_fact_id id, size_t part);

/* Takes each field that is not zero, for the facts that the GPU lacks. */
void lca_gpu_take_fields(lca_gpu *gpu, const lca_device *device, lca_origin origin);

#endif
