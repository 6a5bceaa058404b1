/* The access to memory that costs most, where only a change to the kernel would mend it. */
#include <stdlib.h>

#include "advise/advice.h"
#include "base/arithmetic.h"
#include "gpu/code.h"

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4 };

typedef struct judged_access {
    const lca_access *access;
    const char *place;
    bool is_shared;
    /* What one warp's request takes, in sectors or in passes over the banks. */
    uint32_t least; /* Under the block that suits it best. */
    uint32_t ideal; /* If its threads lay side by side. */
    float cost;
} judged_access;

/* The offsets of the first warp's lanes. False if the code does not show them. */
static bool find_offsets(const judged_access *of, const uint32_t block[3],
                         int64_t offsets[LCA_WARP])
{
    for (uint32_t lane = 0; lane < LCA_WARP; lane++) {
        const uint32_t place[3] = {lane % block[0], lane / block[0] % block[1],
                                   lane / block[0] / block[1] % block[2]};
        offsets[lane] = INT64_C(1) << 56; /* Strides may be negative. */
        for (int axis = 0; axis < 3; axis++) {
            int64_t stride = of->access->stride[axis];
            bool is_far = stride == LCA_STRIDE_PARAMETER;
            if (place[axis] && (stride == LCA_STRIDE_UNKNOWN || (is_far && of->is_shared)))
                return false;
            offsets[lane] += place[axis] * (is_far ? INT64_C(1) << (38 + 6 * axis) : stride);
        }
    }
    return true;
}

static uint32_t request_cost(const judged_access *of, const uint32_t block[3])
{
    int64_t units[LCA_WARP];
    uint32_t by_bank[BANKS] = {0};
    uint32_t most = 0;
    if (!find_offsets(of, block, units))
        return of->ideal;
    for (uint32_t lane = 0; lane < LCA_WARP; lane++) {
        units[lane] /= of->is_shared ? BANK_BYTES : SECTOR_BYTES;
        uint32_t first = 0;
        while (units[first] != units[lane])
            first++;
        if (first == lane)
            most = (uint32_t)lca_most(most, ++by_bank[of->is_shared ? units[lane] % BANKS : 0]);
    }
    return most;
}

/* The side that a block must have; 0 if it is free. */
static uint32_t fixed_side(const lca_inputs *inputs, uint32_t axis)
{
    uint32_t compiled = inputs->kernel.required_block[axis];
    if (compiled || inputs->needs.side[axis])
        return compiled ? compiled : inputs->needs.side[axis];
    bool is_line = inputs->block_dims == 1 || inputs->needs.whole_warps_along_x;
    return axis >= inputs->block_dims ? 1 : !axis && is_line ? LCA_WARP : 0;
}

/* Over every way that a warp can lie in an allowed block. */
static uint32_t least_cost(const lca_inputs *inputs, const judged_access *of)
{
    const uint32_t fixed[3] = {fixed_side(inputs, 0), fixed_side(inputs, 1), fixed_side(inputs, 2)};
    uint32_t least = UINT32_MAX;
    for (uint32_t x = LCA_WARP; x && least > of->ideal; x = fixed[0] ? 0 : x / 2)
        for (uint32_t y = LCA_WARP; y && least > of->ideal; y = fixed[1] ? 0 : y / 2) {
            const uint32_t block[3] = {fixed[0] ? fixed[0] : x, fixed[1] ? fixed[1] : y,
                                       fixed[2] ? fixed[2] : LCA_WARP};
            if (least == UINT32_MAX || lca_volume(block) >= LCA_WARP)
                least = (uint32_t)lca_least(least, request_cost(of, block));
        }
    return least;
}

/* A thread's requests, with usual numbers for what is not known. They only rank the accesses. */
static float requests_of(const lca_inputs *inputs, const lca_access *access)
{
    static const float runs[] = {
        [LCA_PER_ELEMENT] = 1,       [LCA_PER_THREAD] = 1,      [LCA_PER_WARP] = 1,
        [LCA_PER_BLOCK] = 1.F / 256, [LCA_PER_TILE] = 1.F / 32, [LCA_PER_HALVING] = 2,
        [LCA_PER_TILE_CELL] = 1};
    const lca_region *region = &inputs->code->traits.regions[access->region];
    bool loops = region->scope == LCA_PER_ELEMENT && inputs->problem.mapping != LCA_MAPPING_EACH;
    return (access->count > 0 ? access->count : 1) * (region->count > 0 ? region->count : 1) *
           runs[region->scope] * (loops ? 8.F : 1.F) * (region->trips[0] ? 64.F : 1.F) *
           (region->trips[1] ? 8.F : 1.F);
}

static void weigh(const lca_inputs *inputs, judged_access one, judged_access *costliest)
{
    uint32_t scope = inputs->code->traits.regions[one.access->region].scope;
    uint32_t bytes = LCA_WARP * one.access->width;
    one.ideal = (uint32_t)lca_divide_up(bytes, one.is_shared ? BANKS * BANK_BYTES : SECTOR_BYTES);
    /* In the other scopes only some lanes take part. */
    bool is_whole_warp = scope != LCA_PER_WARP && scope != LCA_PER_BLOCK;
    one.least = is_whole_warp ? least_cost(inputs, &one) : 1;
    /* A sector from L2 takes an SM about as long as two passes over its banks. */
    one.cost = requests_of(inputs, one.access) * (float)one.least * (one.is_shared ? 1.F : 2.F);
    if (one.cost > costliest->cost)
        *costliest = one;
}

static bool is_wasteful(const judged_access *one)
{
    const lca_access *access = one->access;
    /* Where a thread goes on to use what lies between, L1 absorbs a short stride. */
    bool fills_gaps = access->count * (float)access->width >= (float)llabs(access->stride[0]);
    return one->least >= one->ideal * (fills_gaps && !one->is_shared ? 4 : 2);
}

const lca_note *lca_builder_access_note(lca_builder *builder)
{
    static const char *const kinds[] = {"load", "store", "atomic", "atomic"};
    const lca_inputs *inputs = &builder->inputs;
    const lca_code *code = inputs->code;
    judged_access worst = {0};
    for (uint32_t i = 0; code && i < code->traits.access_count; i++)
        weigh(inputs,
              (judged_access){.access = &code->traits.accesses[i], .place = code->access_places[i]},
              &worst);
    for (uint32_t i = 0; code && i < code->shared_count; i++)
        weigh(inputs,
              (judged_access){
                  .access = &code->shared[i], .place = code->shared_places[i], .is_shared = true},
              &worst);
    if (!worst.access || !is_wasteful(&worst))
        return NULL;
    const char *kind = kinds[worst.access->kind];
    const char *place = *worst.place ? worst.place : "-lineinfo would give its line";
    if (worst.is_shared)
        return lca_builder_note(
            builder, "bank_conflicts",
            lca_builder_print(builder,
                              "the costliest access, a shared memory %s (%s), has a %u-way bank "
                              "conflict under any block that the code allows; pad the array's rows "
                              "by one element, or index it by threadIdx.x last",
                              kind, place, worst.least / worst.ideal));
    return lca_builder_note(
        builder, "uncoalesced",
        lca_builder_print(builder,
                          "the costliest access, a global %s (%s), is uncoalesced under any block "
                          "that the code allows: a warp touches %u sectors where %u would do; give "
                          "neighbouring threads neighbouring elements",
                          kind, place, worst.least, worst.ideal));
}
