#include "gpu/inputs.h"

#include "base/arithmetic.h"
#include "base/sized.h"
#include "gpu/architecture.h"
#include "gpu/code.h"
#include "gpu/needs.h"

#define BAD_ARGUMENT(...) LCA_FAIL(LCA_ERR_ARGUMENT, __VA_ARGS__)

enum {
    PROBLEM_FLAGS = LCA_POW2 | LCA_SQUARE | LCA_COOPERATIVE | LCA_NONPORTABLE_CLUSTER |
                    LCA_TEXTBOOK | LCA_EXACT | LCA_ANY_BLOCK
};

static bool is_amount(float value)
{
    return value >= 0 && value <= 1e30F;
}

static bool region_is_sound(const lca_region *r)
{
    return r->scope <= LCA_PER_TILE_CELL && r->trips[0] <= LCA_TRIPS_DATA &&
           r->trips[1] <= LCA_TRIPS_DATA && is_amount(r->count) && is_amount(r->instructions) &&
           is_amount(r->fp64) && is_amount(r->special) && is_amount(r->shared_accesses) &&
           is_amount(r->shared_atomics) && is_amount(r->shuffles) && is_amount(r->barriers) &&
           is_amount(r->memory_waits) && is_amount(r->divergent_branches);
}

static lca_status check_traits(const lca_traits *traits)
{
    if (traits->mapping > LCA_MAPPING_WARPS || traits->dims > 3 ||
        traits->region_count > LCA_MAX_REGIONS || traits->access_count > LCA_MAX_ACCESSES)
        return BAD_ARGUMENT("the traits' mapping, dims, region_count or access_count is out of "
                            "range; see <lcadvise/traits.h>");
    for (uint32_t i = 0; i < traits->region_count; i++)
        if (!region_is_sound(&traits->regions[i]))
            return BAD_ARGUMENT("region %u of the traits has an unknown scope or trips, or an "
                                "amount that is negative or not finite",
                                i);
    /* With no regions at all, region 0 is an ordinary kernel's body. */
    for (uint32_t i = 0; i < traits->access_count; i++) {
        const lca_access *access = &traits->accesses[i];
        if (access->kind > LCA_FLOAT_ATOMIC ||
            access->region >= lca_most(traits->region_count, 1) || !is_amount(access->count))
            return BAD_ARGUMENT("access %u of the traits has an unknown kind or region, or a count "
                                "that is negative or not finite",
                                i);
    }
    return LCA_OK;
}

lca_status lca_traits_import(lca_traits *ours, const lca_traits *theirs)
{
    lca_status status = LCA_IMPORT(lca_traits, ours, theirs);
    return status == LCA_OK ? check_traits(ours) : status;
}

/* Gives a shape that is in use ones for the sides that were left out. */
static void complete_shape(uint32_t sides[3])
{
    if (sides[0] || sides[1] || sides[2])
        for (int axis = 0; axis < 3; axis++)
            sides[axis] = sides[axis] ? sides[axis] : 1;
}

static uint32_t dims_of(const uint32_t sides[3])
{
    return sides[2] > 1 ? 3 : sides[1] > 1 ? 2 : 1;
}

static lca_status check_invented_device(const lca_inputs *inputs)
{
    const lca_device *device = &inputs->device;
    const lca_problem *problem = &inputs->problem;
    if (problem->flags & LCA_TEXTBOOK) {
        bool uses_smem =
            inputs->kernel.static_smem || problem->dynamic_smem || problem->smem_per_thread;
        if (device->max_threads_per_sm || device->max_blocks_per_sm ||
            (device->regs_per_sm && inputs->kernel.regs) || (device->smem_per_sm && uses_smem))
            return LCA_OK;
        return BAD_ARGUMENT("device '%s' sets no limit on this kernel; give it max_threads_per_sm "
                            "or max_blocks_per_sm",
                            device->name);
    }
    const char *missing = !device->max_threads_per_sm  ? "max_threads_per_sm"
                          : !device->max_blocks_per_sm ? "max_blocks_per_sm"
                          : !device->regs_per_sm       ? "regs_per_sm"
                          : !device->smem_per_sm       ? "smem_per_sm"
                                                       : NULL;
    if (!missing)
        return LCA_OK;
    return BAD_ARGUMENT("device '%s' has no compute capability and no %s; add one of them, or use "
                        "--textbook, under which a limit that is left out does not bind",
                        device->name, missing);
}

uint32_t lca_code_dims(const lca_inputs *inputs)
{
    const lca_proof *proof = lca_inputs_proof(inputs);
    return proof ? proof->dims : lca_inputs_traits(inputs)->dims;
}

/* Code that indexes its threads along x alone would do one row's work again for every row of a
 * deeper launch. A caller who shapes the block or grid has said otherwise. */
static bool is_flat(const lca_inputs *inputs)
{
    const lca_problem *problem = &inputs->problem;
    if (problem->mapping != LCA_MAPPING_EACH)
        return problem->mapping == LCA_MAPPING_STRIDE;
    const lca_proof *proof = lca_inputs_proof(inputs);
    /* It folds y into its index, so a launch as deep as the stated size may be what it expects. */
    if (proof && inputs->mapping_stated && proof->axes[1].rule == AXIS_SINGLE)
        return false;
    bool is_sure = proof || !(lca_inputs_traits(inputs)->flags & LCA_TRAITS_PARTIAL);
    return lca_code_dims(inputs) == 1 && is_sure && !(problem->flags & LCA_SQUARE) &&
           dims_of(problem->block) == 1 && dims_of(problem->grid) == 1;
}

static bool is_by_row(uint32_t mapping)
{
    return mapping == LCA_MAPPING_ROWS || mapping == LCA_MAPPING_WARPS;
}

const char *lca_mapping_name(uint32_t mapping)
{
    static const char *const names[] = {[LCA_MAPPING_EACH] = "each",
                                        [LCA_MAPPING_STRIDE] = "stride",
                                        [LCA_MAPPING_ROWS] = "rows",
                                        [LCA_MAPPING_WARPS] = "warps"};
    return mapping < LCA_COUNT(names) ? names[mapping] : NULL;
}

lca_mapping lca_code_mapping(const lca_inputs *inputs)
{
    const lca_proof *proof = lca_inputs_proof(inputs);
    const lca_traits *traits = lca_inputs_traits(inputs);
    /* A proof for one count of threads says nothing about how they share the work. */
    if (!inputs->code || !proof || proof->axes[0].rule == AXIS_COUNTED ||
        (!inputs->traits_are_guesses && traits->mapping))
        return traits->mapping;
    /* With one block, its loop over a row is one over the grid. */
    if (proof->mapping == LCA_MAPPING_ROWS && inputs->code->guesses.required_grid[0] == 1)
        return LCA_MAPPING_STRIDE;
    return proof->is_warp_per_row ? LCA_MAPPING_WARPS : proof->mapping;
}

static void infer_mapping(lca_inputs *inputs)
{
    lca_problem *problem = &inputs->problem;
    const lca_proof *proof = lca_inputs_proof(inputs);
    lca_mapping found = lca_code_mapping(inputs);
    /* A grid that covers the problem also suits stride loops over several axes. */
    bool nested_strides = found == LCA_MAPPING_STRIDE && lca_code_dims(inputs) > 1;
    /* What was read from code is no reason to refuse a whole launch of the caller's. */
    bool would_refuse = problem->grid[0] && inputs->traits_are_guesses && is_by_row(found) &&
                        problem->dims && problem->dims != 2;
    inputs->mapping_inferred = found != LCA_MAPPING_AUTO && !nested_strides && !would_refuse;
    problem->mapping = inputs->mapping_inferred ? found : LCA_MAPPING_EACH;
    uint32_t per_thread[3];
    inputs->per_thread_inferred = proof && lca_covers_more(inputs, per_thread);
    if (inputs->per_thread_inferred)
        memcpy(problem->per_thread, per_thread, sizeof per_thread);
}

static lca_status settle_mapping(lca_inputs *inputs)
{
    lca_problem *problem = &inputs->problem;
    inputs->mapping_stated = problem->mapping != LCA_MAPPING_AUTO;
    if (!inputs->mapping_stated)
        infer_mapping(inputs);
    bool rows = problem->mapping == LCA_MAPPING_ROWS;
    if (is_by_row(problem->mapping) && problem->dims && problem->dims != 2)
        return BAD_ARGUMENT(
            "%s gives one %s to each row, so the size needs two extents; give it as COLUMNSxROWS%s",
            inputs->mapping_inferred ? "the kernel's code"
            : rows                   ? "the rows mapping"
                                     : "the warps mapping",
            rows ? "block" : "warp",
            inputs->mapping_inferred && !rows ? ", or add --mapping each if it counts threads"
                                              : "");
    uint32_t dims = problem->dims ? problem->dims : lca_code_dims(inputs);
    inputs->flat = is_flat(inputs);
    if (problem->mapping != LCA_MAPPING_EACH || inputs->flat || !dims)
        dims = 1;
    if ((problem->flags & LCA_SQUARE) && dims < 2) {
        if (problem->dims || problem->mapping != LCA_MAPPING_EACH)
            return BAD_ARGUMENT("a square block needs the each mapping and a size of two or three "
                                "extents");
        dims = 2;
    }
    lca_settle_needs(inputs);
    dims = (uint32_t)lca_most(dims, dims_of(problem->block));
    dims = (uint32_t)lca_most(dims, dims_of(lca_compiled_block(&inputs->kernel)));
    inputs->block_dims = (uint32_t)lca_most(dims, dims_of(inputs->needs.side));
    return LCA_OK;
}

static lca_status check_fields(const lca_inputs *inputs)
{
    const lca_problem *problem = &inputs->problem;
    const lca_kernel *kernel = &inputs->kernel;
    if (problem->mapping > LCA_MAPPING_WARPS || problem->dims > 3 ||
        (problem->flags & ~(uint32_t)PROBLEM_FLAGS) || problem->reserved)
        return BAD_ARGUMENT("the problem's mapping, dims or flags is out of range; start it from "
                            "lca_each(), lca_stride() or lca_rows()");
    if (problem->grid[0] && !problem->block[0])
        return BAD_ARGUMENT("a grid can be judged only with its block; give the block too");
    if ((kernel->flags & LCA_KERNEL_CARVEOUT) && kernel->carveout_percent > 100)
        return BAD_ARGUMENT("a carve-out of %u%% is too large; give 0 to 100",
                            kernel->carveout_percent);
    if (kernel->traits && check_traits(kernel->traits) != LCA_OK)
        return LCA_ERR_ARGUMENT;
    return inputs->device.cc ? LCA_OK : check_invented_device(inputs);
}

static lca_status import_parts(lca_inputs *inputs, const lca_device *device,
                               const lca_kernel *kernel, const lca_problem *problem)
{
    static const lca_problem no_problem = LCA_PROBLEM_INIT;
    memset(inputs, 0, sizeof *inputs);
    lca_status status = LCA_IMPORT(lca_device, &inputs->device, device);
    if (status == LCA_OK)
        status = LCA_IMPORT(lca_kernel, &inputs->kernel, kernel);
    if (status == LCA_OK)
        status = LCA_IMPORT(lca_problem, &inputs->problem, problem ? problem : &no_problem);
    return status;
}

static lca_status settle(lca_inputs *inputs)
{
    lca_problem *problem = &inputs->problem;
    inputs->device.name[sizeof inputs->device.name - 1] = '\0';
    lca_architecture_fill(&inputs->device);
    complete_shape(problem->block);
    complete_shape(problem->grid);
    complete_shape(inputs->kernel.required_block);
    complete_shape(inputs->kernel.required_cluster);
    lca_status status = check_fields(inputs);
    if (status != LCA_OK)
        return status;
    for (uint32_t axis = problem->dims; axis < 3; axis++)
        problem->size[axis] = 1;
    const uint32_t asked[3] = {problem->cluster ? problem->cluster : 1, 1, 1};
    const uint32_t *fixed = inputs->kernel.required_cluster;
    memcpy(inputs->cluster, fixed[0] ? fixed : asked, sizeof inputs->cluster);
    /* The block of such a launch is written as 1, and comes from the kernel. */
    if ((inputs->kernel.flags & LCA_KERNEL_GRID_OF_CLUSTERS) && lca_volume(problem->block) == 1 &&
        lca_compiled_block(&inputs->kernel)[0])
        memcpy(problem->block, lca_compiled_block(&inputs->kernel), sizeof problem->block);
    inputs->traits_are_guesses = (lca_inputs_traits(inputs)->flags & LCA_TRAITS_GUESSED) ||
                                 (inputs->code && inputs->kernel.traits == &inputs->code->traits);
    return settle_mapping(inputs);
}

lca_status lca_inputs_init(lca_inputs *inputs, const lca_device *device, const lca_kernel *kernel,
                           const lca_problem *problem)
{
    return lca_inputs_with_code(inputs, device, kernel, NULL, problem);
}

lca_status lca_inputs_with_code(lca_inputs *inputs, const lca_device *device,
                                const lca_kernel *kernel, const lca_code *code,
                                const lca_problem *problem)
{
    lca_status status = import_parts(inputs, device, kernel, problem);
    inputs->code = code;
    if (code && !inputs->kernel.traits)
        inputs->kernel.traits = &code->traits;
    return status == LCA_OK ? settle(inputs) : status;
}

lca_status lca_inputs_import(lca_inputs *inputs, lca_traits *traits, const lca_device *device,
                             const lca_kernel *kernel, const lca_problem *problem)
{
    lca_status status = import_parts(inputs, device, kernel, problem);
    if (status == LCA_OK && inputs->kernel.traits) {
        status = LCA_IMPORT(lca_traits, traits, inputs->kernel.traits);
        inputs->kernel.traits = traits;
    }
    return status == LCA_OK ? settle(inputs) : status;
}
