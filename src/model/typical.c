#include "model/typical.h"

#include "base/arithmetic.h"
#include "model/constants.h"

enum { LIGHT, MEDIUM, HEAVY, CROSSWISE, REDUCTION };
enum { TILES_PER_SUM = 2, WORD = 4, PITCH = LCA_STRIDE_PARAMETER };

static lca_region *add_region(lca_traits *traits, lca_region region)
{
    traits->regions[traits->region_count] = region;
    return &traits->regions[traits->region_count++];
}

/* An access of the region that was added last. */
static lca_access *add_access(lca_traits *traits, lca_access_kind kind, float count)
{
    lca_access *access = &traits->accesses[traits->access_count++];
    *access = (lca_access){.kind = kind,
                           .region = traits->region_count - 1,
                           .width = WORD,
                           .count = count,
                           .stride = {WORD, PITCH, PITCH},
                           .block_stride = PITCH};
    return access;
}

/* Each thread walks a row of its own, or in 2-D and 3-D the array's rows lie along another axis. */
static void add_crosswise_body(const lca_inputs *inputs, lca_traits *traits)
{
    bool line = inputs->block_dims == 1;
    add_region(traits, (lca_region){.count = line ? lca_fit.typical_trips : 1,
                                    .instructions = 16,
                                    .memory_waits = line ? 0.25F : 1});
    lca_access *access = add_access(traits, line ? LCA_LOAD : LCA_STORE, 1);
    access->stride[0] = PITCH;
    access->loop_stride = line ? WORD : 0;
    if (!line) {
        access->stride[inputs->block_dims - 1] = WORD;
        add_access(traits, LCA_LOAD, 1);
    }
}

static void add_body(const lca_inputs *inputs, int kind, lca_traits *traits)
{
    uint32_t mapping = inputs->problem.mapping;
    float waits = mapping == LCA_MAPPING_STRIDE ? lca_fit.typical_waits
                  : mapping == LCA_MAPPING_ROWS ? lca_fit.typical_row_waits
                                                : 1;
    if (kind == CROSSWISE) {
        add_crosswise_body(inputs, traits);
    } else if (kind == MEDIUM) {
        add_region(traits, (lca_region){.instructions = lca_fit.typical_instructions,
                                        .memory_waits = 2 * waits});
        lca_access *stencil = add_access(traits, LCA_LOAD, 4 * (float)inputs->block_dims + 1);
        for (uint32_t axis = 0; axis < inputs->block_dims && axis < 3; axis++)
            stencil->reach[axis] = 2;
    } else {
        add_region(traits, (lca_region){.instructions = 16, .memory_waits = waits});
        add_access(traits, LCA_LOAD, 2);
    }
    if (kind != CROSSWISE && kind != REDUCTION)
        add_access(traits, LCA_STORE, 1);
    if (kind != HEAVY)
        return;
    add_region(traits, (lca_region){.count = lca_fit.typical_trips,
                                    .instructions = (float)inputs->kernel.regs / 4 + 4});
    /* In 2-D and 3-D a long loop usually reads along the rows, as a filter or a product does. */
    if (inputs->block_dims > 1)
        add_access(traits, LCA_LOAD, 2);
}

/* Shared memory says that a block does something together. */
static void add_cooperation(const lca_inputs *inputs, int kind, lca_traits *traits)
{
    const lca_problem *problem = &inputs->problem;
    float words = lca_minf((float)inputs->kernel.static_smem, 65536) / WORD;
    bool reduces = kind == REDUCTION || problem->mapping == LCA_MAPPING_ROWS;
    if (problem->mapping != LCA_MAPPING_EACH)
        add_region(traits, (lca_region){.scope = LCA_PER_THREAD, .instructions = 20});
    if (problem->halo)
        add_region(traits, (lca_region){.scope = LCA_PER_TILE_CELL,
                                        .instructions = 16,
                                        .shared_accesses = lca_minf((float)problem->halo * 4, 64),
                                        .memory_waits = 0.5F});
    if ((problem->flags & LCA_POW2) && (problem->smem_per_thread || words > 0))
        add_region(traits, (lca_region){.scope = LCA_PER_HALVING,
                                        .instructions = 8,
                                        .shared_accesses = 1,
                                        .barriers = 1});
    else if (reduces)
        add_region(traits,
                   (lca_region){
                       .scope = LCA_PER_THREAD, .instructions = 40, .shuffles = 10, .barriers = 2});
    /* More than a word for each warp is a table that every block fills, and may merge. */
    bool table = words > 4 * LCA_WARP && (kind == LIGHT || kind == REDUCTION);
    if (table || kind == REDUCTION) {
        bool per_warp = words == 0 && !problem->smem_per_thread;
        add_region(traits, (lca_region){.scope = per_warp ? LCA_PER_WARP : LCA_PER_BLOCK,
                                        .count = table ? words : 1,
                                        .instructions = 8,
                                        .shared_accesses = 1,
                                        .memory_waits = kind == REDUCTION ? 0 : 0.5F});
        lca_access *access = add_access(traits,
                                        kind != REDUCTION ? LCA_LOAD
                                        : per_warp        ? LCA_ATOMIC
                                                          : LCA_FLOAT_ATOMIC,
                                        1);
        access->stride[0] = table ? WORD : 0;
        access->stride[1] = access->stride[2] = access->block_stride = 0;
    }
}

static float odds_of(const lca_inputs *inputs, float width, int kind)
{
    uint32_t mapping = inputs->problem.mapping;
    /* Registers grow with what a kernel keeps in flight. */
    float bulk = lca_minf(lca_maxf((float)inputs->kernel.regs, 8), 64) / 24;
    bool shares = inputs->kernel.static_smem || inputs->problem.smem_per_thread;
    switch (kind) {
    case LIGHT:
        return 1 / (bulk * bulk);
    case MEDIUM:
        return inputs->block_dims > 1 ? lca_fit.typical_stencil : lca_fit.typical_medium;
    case HEAVY:
        return mapping == LCA_MAPPING_ROWS
                   ? 0
                   : (inputs->block_dims > 1 ? lca_fit.typical_product : lca_fit.typical_heavy) *
                         bulk * bulk;
    case CROSSWISE:
        if (mapping != LCA_MAPPING_EACH)
            return 0;
        /* A problem of few threads is only worth a GPU if each has much to do. */
        if (inputs->block_dims == 1)
            return lca_fit.typical_row_walk * (1 + lca_fit.typical_rows / lca_maxf(width, 1024));
        return inputs->block_dims == 2 ? lca_fit.typical_transposed / __builtin_sqrtf(bulk)
                                       : lca_fit.typical_permuted;
    default:
        if (mapping == LCA_MAPPING_STRIDE)
            return lca_fit.typical_reduction * (shares ? 4 : lca_fit.typical_warp_reduction);
        /* With a thread to each element, shared memory is more often a tile than a sum or a table.
         */
        return mapping == LCA_MAPPING_EACH && inputs->block_dims == 1 && inputs->kernel.static_smem
                   ? lca_fit.typical_reduction / TILES_PER_SUM
                   : 0;
    }
}

float lca_typical_traits(const lca_inputs *inputs, float width, int kind, lca_traits *traits)
{
    traits->region_count = traits->access_count = 0;
    traits->halo = inputs->problem.halo;
    add_body(inputs, kind, traits);
    add_cooperation(inputs, kind, traits);
    return odds_of(inputs, width, kind);
}
