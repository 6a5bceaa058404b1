/* NVIDIA does not document these records. They were checked against ptxas 12.0 to 13.5. */
#include "binary/info.h"

#include "binary/bytes.h"

enum { RECORD_HEADER = 4, FORMAT_BYTE = 2, FORMAT_PAYLOAD = 4, WORD = 4 };

enum {
    INFO_MAX_THREADS = 0x05,
    INFO_REQUIRED_BLOCK = 0x10,
    INFO_FRAME_SIZE = 0x11,
    INFO_STACK_SIZE = 0x12,
    INFO_REGISTERS = 0x2f,
    INFO_CUDA_VERSION = 0x37,
    INFO_CLUSTER = 0x3d,
    INFO_EXPLICIT_CLUSTER = 0x3e,
    INFO_MAX_CLUSTER = 0x3f,
    INFO_VIRTUAL_RESOURCES = 0x4a,
    INFO_BARRIERS = 0x4c,
    INFO_ANNOTATIONS = 0x55,
    INFO_BLOCKS_ARE_CLUSTERS = 0x5b,
    INFO_LANGUAGE = 0x66,
    COMPAT_A_TARGET = 0x09
};

/* An SM has this many virtual resources, and a block that allocates tensor memory takes all. */
enum { VIRTUAL_RESOURCES_PER_SM = 128 };
enum { ANNOTATION_SPILL = 1, LANGUAGE_TILE = 7, FIRST_CUDA_TO_MARK_SPILLS = 126 };

typedef struct record {
    uint32_t attribute;
    uint32_t value; /* A small value, or the first word of the payload. */
    lca_bytes payload;
} record;

/* 0 past the payload's end. */
static uint32_t word(const record *found, size_t index)
{
    return index < found->payload.length / WORD ? lca_u32(found->payload.start + index * WORD) : 0;
}

/* False at the section's end, or where a record overruns it: then some of `rest` is left. */
static bool next_record(lca_bytes *rest, record *found)
{
    if (rest->length < RECORD_HEADER)
        return false;
    char format = rest->start[0];
    uint32_t field = lca_u16(rest->start + 2);
    *found = (record){.attribute = (unsigned char)rest->start[1],
                      .value = format == FORMAT_BYTE ? field & UINT8_MAX : field,
                      .payload = {rest->start + RECORD_HEADER, 0}};
    if (format == FORMAT_PAYLOAD) {
        if (!lca_within(RECORD_HEADER, field, rest->length))
            return false;
        found->payload.length = field;
        found->value = word(found, 0);
    }
    rest->start += RECORD_HEADER + found->payload.length;
    rest->length -= RECORD_HEADER + found->payload.length;
    return true;
}

bool lca_info_read_usages(lca_bytes section, lca_usage *usages, size_t symbol_count)
{
    for (record found; next_record(&section, &found);) {
        if (found.value >= symbol_count)
            continue;
        lca_usage *usage = &usages[found.value];
        uint32_t amount = word(&found, 1);
        if (found.attribute == INFO_REGISTERS)
            usage->regs = amount;
        else if (found.attribute == INFO_FRAME_SIZE)
            usage->frame_bytes = amount;
        else if (found.attribute == INFO_STACK_SIZE && amount != UINT32_MAX)
            usage->stack_bytes = amount;
    }
    return !section.length;
}

/* Where an instruction set keeps the opcode and the width of a local memory access, in bits. */
typedef struct encoding {
    uint32_t first_cc;
    unsigned instruction_bytes;
    unsigned opcode_at, opcode_bits, width_at;
    uint32_t store_local, load_local;
} encoding;

static const encoding encodings[] = {
    {70, 16, 0, 12, 73, 0x387, 0x983},
    {50, 8, 51, 13, 48, 0x1dea, 0x1de8},
};

/* The field must not reach past the byte after its first. */
static uint32_t bit_field(const char *instruction, unsigned at, unsigned bits)
{
    return (lca_u16(instruction + at / 8) >> at % 8) & ((1U << bits) - 1);
}

/* An annotation points at each instruction that spills or refills. Their widths add up to the
 * bytes that `ptxas -v` prints, which likewise leave out spills to shared memory.
 * False if some annotation was not understood. */
static bool count_spills(const record *annotations, lca_bytes code, uint32_t cc, lca_kernel *kernel)
{
    static const uint32_t width_bytes[8] = {1, 1, 2, 2, 4, 8, 16, 16};
    const encoding *set = encodings;
    while (set < encodings + LCA_COUNT(encodings) && cc < set->first_cc)
        set++;
    if (set == encodings + LCA_COUNT(encodings))
        return false;
    for (size_t i = 0; i < annotations->payload.length / WORD; i += 2) {
        uint32_t offset = word(annotations, i + 1);
        if (word(annotations, i) != ANNOTATION_SPILL ||
            !lca_within(offset, set->instruction_bytes, code.length))
            return false;
        uint32_t opcode = bit_field(code.start + offset, set->opcode_at, set->opcode_bits);
        uint32_t bytes = width_bytes[bit_field(code.start + offset, set->width_at, 3)];
        kernel->spill_stores += opcode == set->store_local ? bytes : 0;
        kernel->spill_loads += opcode == set->load_local ? bytes : 0;
    }
    return true;
}

static void read_shape(const record *found, uint32_t sides[3])
{
    for (size_t axis = 0; axis < 3; axis++)
        sides[axis] = word(found, axis) ? word(found, axis) : 1;
}

static uint32_t read_volume(const record *found)
{
    uint32_t sides[3];
    read_shape(found, sides);
    double volume = (double)sides[0] * sides[1] * sides[2];
    return volume < UINT32_MAX ? (uint32_t)volume : UINT32_MAX;
}

bool lca_info_read_kernel(lca_bytes section, lca_bytes code, uint32_t cc, lca_kernel *kernel,
                          lca_kernel_info *info)
{
    bool understood = true;
    for (record found; next_record(&section, &found);) {
        switch (found.attribute) {
        case INFO_MAX_THREADS:
            kernel->max_block_threads = read_volume(&found);
            break;
        case INFO_REQUIRED_BLOCK:
            read_shape(&found, kernel->required_block);
            break;
        case INFO_CLUSTER:
            read_shape(&found, kernel->required_cluster);
            break;
        case INFO_MAX_CLUSTER:
            kernel->max_cluster = found.value;
            break;
        case INFO_BARRIERS:
            kernel->barriers = found.value;
            break;
        case INFO_BLOCKS_ARE_CLUSTERS:
            kernel->flags |= LCA_KERNEL_GRID_OF_CLUSTERS;
            break;
        case INFO_EXPLICIT_CLUSTER:
            kernel->flags |= LCA_KERNEL_NEEDS_CLUSTER;
            break;
        case INFO_VIRTUAL_RESOURCES:
            if (found.value > VIRTUAL_RESOURCES_PER_SM / 2)
                kernel->flags |= LCA_KERNEL_TENSOR_MEMORY;
            break;
        case INFO_LANGUAGE:
            info->names_language = true;
            if (found.value == LANGUAGE_TILE)
                kernel->flags |= LCA_KERNEL_TILE;
            break;
        case INFO_CUDA_VERSION:
            info->marks_spills = found.value >= FIRST_CUDA_TO_MARK_SPILLS;
            break;
        case INFO_ANNOTATIONS:
            understood &= count_spills(&found, code, cc, kernel);
            break;
        default:
            break;
        }
    }
    info->marks_spills &= understood;
    return !section.length;
}

bool lca_info_is_a_target(lca_bytes section)
{
    for (record found; next_record(&section, &found);)
        if (found.attribute == COMPAT_A_TARGET)
            return found.value != 0;
    return false;
}
