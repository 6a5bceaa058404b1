#include "gpu/inputs.h"

#include "base/arithmetic.h"
#include "base/sized.h"
#include "gpu/architecture.h"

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

const lca_traits *lca_inputs_traits(const lca_inputs *inputs)
{
    static const lca_traits blank = LCA_TRAITS_INIT;
    return inputs->kernel.traits ? inputs->kernel.traits : &blank;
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

/* Code that indexes its threads along x alone would do one row's work again for every row of a
 * deeper launch. A caller who shapes the block or grid has said otherwise. */
static bool is_flat(const lca_inputs *inputs)
{
    const lca_problem *problem = &inputs->problem;
    const lca_traits *traits = lca_inputs_traits(inputs);
    if (problem->mapping != LCA_MAPPING_EACH)
        return problem->mapping == LCA_MAPPING_STRIDE;
    return traits->dims == 1 && !(traits->flags & LCA_TRAITS_PARTIAL) &&
           !(problem->flags & LCA_SQUARE) && dims_of(problem->block) == 1 &&
           dims_of(problem->grid) == 1;
}

static lca_status settle_mapping(lca_inputs *inputs)
{
    lca_problem *problem = &inputs->problem;
    const lca_traits *traits = lca_inputs_traits(inputs);
    if (problem->mapping == LCA_MAPPING_AUTO) {
        /* A grid that covers the problem also suits stride loops over several axes. */
        bool nested_strides = traits->mapping == LCA_MAPPING_STRIDE && traits->dims > 1;
        inputs->mapping_inferred = traits->mapping != LCA_MAPPING_AUTO && !nested_strides;
        problem->mapping = inputs->mapping_inferred ? traits->mapping : LCA_MAPPING_EACH;
    }
    if (problem->mapping == LCA_MAPPING_ROWS && problem->dims && problem->dims != 2)
        return BAD_ARGUMENT("%s one block to each row, so the size needs two extents; give it as "
                            "COLUMNSxROWS",
                            inputs->mapping_inferred ? "the kernel's code gives"
                                                     : "the rows mapping gives");
    uint32_t dims = problem->dims ? problem->dims : traits->dims;
    inputs->flat = is_flat(inputs);
    if (problem->mapping != LCA_MAPPING_EACH || inputs->flat || !dims)
        dims = 1;
    if ((problem->flags & LCA_SQUARE) && dims < 2) {
        if (problem->dims || problem->mapping != LCA_MAPPING_EACH)
            return BAD_ARGUMENT("a square block needs the each mapping and a size of two or three "
                                "extents");
        dims = 2;
    }
    dims = (uint32_t)lca_most(dims, dims_of(problem->block));
    dims = (uint32_t)lca_most(dims, dims_of(inputs->kernel.required_block));
    inputs->block_dims = (uint32_t)lca_most(dims, dims_of(traits->required_block));
    return LCA_OK;
}

static lca_status check_fields(const lca_inputs *inputs)
{
    const lca_problem *problem = &inputs->problem;
    const lca_kernel *kernel = &inputs->kernel;
    if (problem->mapping > LCA_MAPPING_WARPS || problem->dims > 3 ||
        (problem->flags & ~(uint32_t)PROBLEM_FLAGS))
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
    memcpy(inputs->tile, lca_inputs_traits(inputs)->tile, sizeof inputs->tile);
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
    inputs->safety = code ? LCA_SAFETY_UNPROVED : LCA_SAFETY_UNREAD;
    if (code && !inputs->kernel.traits)
        inputs->kernel.traits = (const lca_traits *)code;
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

void lca_inputs_extents(const lca_inputs *inputs, const uint64_t size[3], uint64_t extents[3])
{
    for (uint32_t axis = 0; axis < 3; axis++)
        extents[axis] = axis < inputs->problem.dims ? size[axis] : 1;
    if (inputs->flat) {
        extents[0] = lca_product(lca_product(extents[0], extents[1]), extents[2]);
        extents[1] = extents[2] = 1;
    }
    const uint32_t *per_thread = inputs->problem.per_thread;
    if (inputs->problem.mapping == LCA_MAPPING_WARPS && inputs->problem.dims) {
        extents[0] = size[0] ? lca_product(lca_divide_up(size[1], per_thread[0]), LCA_WARP) : 0;
        extents[1] = 1;
    } else {
        for (int axis = 0; axis < 3; axis++)
            extents[axis] = lca_divide_up(extents[axis], per_thread[axis]);
    }
}

uint64_t lca_inputs_dynamic_smem(const lca_inputs *inputs, const uint32_t block[3])
{
    const lca_problem *problem = &inputs->problem;
    uint64_t tile = problem->smem_per_thread;
    for (uint32_t axis = 0; tile && axis < inputs->block_dims && axis < 3; axis++)
        tile = lca_product(tile, (uint64_t)block[axis] + problem->halo);
    uint64_t bytes = lca_sum(problem->dynamic_smem, tile);
    if (problem->smem_callback)
        bytes = lca_sum(bytes, problem->smem_callback(block, problem->smem_context));
    return bytes;
}
