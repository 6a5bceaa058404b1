/* What an advice assumed, and what the user should watch for. docs/api.md lists the codes. */
#include <inttypes.h>

#include "advise/advice.h"
#include "base/arithmetic.h"
#include "gpu/architecture.h"
#include "gpu/budget.h"
#include "gpu/violation.h"

#define NOTE(code, ...) add_note(builder, code, lca_builder_print(builder, __VA_ARGS__))

static const char *const mapping_names[] = {"", "each", "stride", "rows", "warps"};

static void add_note(lca_builder *builder, const char *code, const char *message)
{
    const lca_note *note = lca_builder_note(builder, code, message);
    if (note && builder->advice.note_count < LCA_MAX_NOTES)
        builder->notes[builder->advice.note_count++] = note;
}

static void note_device(lca_builder *builder)
{
    const lca_device *device = &builder->inputs.device;
    const lca_problem *problem = &builder->inputs.problem;
    uint32_t known = lca_architecture_near(device->cc)->cc;
    if (device->cc && known != device->cc)
        NOTE("unknown_architecture",
             "compute capability %u.%u is not in the tables; limits that the device did not state "
             "are those of %u.%u",
             device->cc / 10, device->cc % 10, known / 10, known % 10);
    if (!device->cc)
        NOTE("unknown_architecture", "the device has no compute capability, so speeds are only a "
                                     "rough guide, from a typical GPU's");
    else if (!device->sm_count && (problem->flags & LCA_COOPERATIVE))
        NOTE("assumed_sm_count",
             "the SM count is not known, so a cooperative grid cannot be checked, and a stride "
             "loop's is sized for one SM; give the count with --sms");
    else if (!device->sm_count && (problem->dims || !problem->block[0]))
        NOTE("assumed_sm_count",
             "the SM count is not known, so speeds are estimated for %u SMs; name a GPU or give "
             "the count with --sms",
             lca_assumed_sm_count(device));
    if ((builder->inputs.kernel.flags & LCA_KERNEL_CARVEOUT) && device->cc < 70)
        NOTE("carveout_ignored", "a carve-out has no effect before compute capability 7.0");
}

static void note_code_limits(lca_builder *builder, const lca_traits *traits)
{
    const uint32_t *required = builder->inputs.kernel.required_block;
    uint32_t bounds = builder->inputs.kernel.max_block_threads;
    if (required[0])
        NOTE("code_constraint", "the kernel is compiled for a block of exactly %s threads",
             lca_shape(required).text);
    else if (bounds && bounds < builder->inputs.device.max_threads_per_block)
        NOTE("code_constraint", "launch bounds keep the block to %u threads", bounds);
    if (lca_volume(builder->inputs.kernel.required_cluster) > 1)
        NOTE("code_constraint",
             "the kernel is compiled for clusters of %s blocks, so the grid is whole clusters",
             lca_shape(builder->inputs.kernel.required_cluster).text);
    for (int axis = 0; axis < 3 && !required[0]; axis++) {
        if (traits->required_block[axis])
            NOTE("code_constraint", "the code has a block.%c of %u written into it", "xyz"[axis],
                 traits -> required_block[axis]);
        else if (traits->max_block[axis])
            NOTE("code_constraint", "a static shared array indexed by thread keeps block.%c to %u",
                 "xyz"[axis], traits -> max_block[axis]);
        if (!traits->required_block[axis] && traits->min_block[axis] > 1)
            NOTE("code_constraint", "the code has work for the first %u threads along %c",
                 traits->min_block[axis], "xyz"[axis]);
    }
    if (traits->max_block_threads && traits->max_block_threads < lca_thread_limit(&builder->inputs))
        NOTE("code_constraint", "a static shared array keeps the block to %u threads",
             traits->max_block_threads);
    if (traits->min_block_threads > LCA_WARP)
        NOTE("code_constraint", "the code has work for each of the first %u threads",
             traits->min_block_threads);
    if (traits->flags & LCA_TRAITS_POW2)
        NOTE("code_constraint", "the code halves blockDim, so the block is a power of two");
    if (traits->flags & LCA_TRAITS_SQUARE)
        NOTE("code_constraint", "the code swaps x and y within a tile, so the block is square");
}

static void note_mapping(lca_builder *builder, const lca_traits *traits)
{
    const lca_problem *problem = &builder->inputs.problem;
    bool covered_strides = traits->mapping == LCA_MAPPING_STRIDE && traits->dims > 1;
    if (builder->inputs.mapping_inferred && problem->mapping != LCA_MAPPING_EACH)
        NOTE("inferred_mapping", "the code has %s, so the mapping is %s",
             problem->mapping == LCA_MAPPING_ROWS ? "a block to each row" : "a grid-stride loop",
             mapping_names[problem->mapping]);
    else if (traits->mapping && traits->mapping != problem->mapping && !covered_strides)
        NOTE("mapping_mismatch", "the mapping is given as %s, but the code reads as %s; check it",
             mapping_names[problem->mapping], mapping_names[traits->mapping]);
    else if (!traits->mapping && traits->region_count && problem->dims)
        NOTE("mapping_unknown",
             "the code's mapping was not recognised, so the size is taken as given for %s; where "
             "threads and elements are not one to one, give the number of threads",
             mapping_names[problem->mapping]);
    if (traits->dims && problem->dims && traits->dims != problem->dims &&
        problem->mapping == LCA_MAPPING_EACH)
        NOTE("dims_mismatch", "the size is %u-D, but the code indexes its threads in %u-D, so %s",
             problem->dims, traits->dims,
             builder->inputs.flat ? "the extents are multiplied into one"
             : problem->dims < traits->dims
                 ? "the launch is one element deep along the other axes; give every extent"
                 : "the launch would repeat work; give only the extents that threads cover");
}

static void note_kernel(lca_builder *builder)
{
    const lca_kernel *kernel = &builder->inputs.kernel;
    const lca_problem *problem = &builder->inputs.problem;
    const lca_traits *traits = lca_inputs_traits(&builder->inputs);
    if (kernel->spill_stores || kernel->spill_loads)
        NOTE("spills",
             "the kernel spills registers (%u bytes stored, %u loaded), which can cost more than "
             "the occupancy gains; try a higher register cap",
             kernel->spill_stores, kernel->spill_loads);
    if (kernel->name && !kernel->traits)
        NOTE("sizes_only", "no PTX was read for this kernel, so the advice is from sizes alone");
    if (traits->flags & LCA_TRAITS_PARTIAL)
        NOTE("code_partly_read", "part of the code could not be followed, and is left out");
    if ((traits->flags & LCA_TRAITS_DYNAMIC_SMEM) && !problem->dynamic_smem &&
        !problem->smem_per_thread && !problem->smem_callback)
        NOTE("dynamic_smem_missing", "the code uses dynamic shared memory, but none was asked for; "
                                     "give its size per block or per thread");
    note_code_limits(builder, traits);
    note_mapping(builder, traits);
}

/* The largest index that the kernel is likely to form, plus one. */
static uint64_t index_range(const lca_inputs *inputs, const lca_choice *choice)
{
    uint64_t extents[3];
    lca_inputs_extents(inputs, inputs->problem.size, extents);
    uint64_t range = lca_product(lca_product(extents[0], extents[1]), extents[2]);
    uint64_t along_x = (uint64_t)choice->grid[0] * choice->block[0];
    if (inputs->problem.mapping == LCA_MAPPING_STRIDE)
        return lca_sum(range, along_x);
    return inputs->problem.mapping == LCA_MAPPING_EACH ? lca_most(range, along_x) : range;
}

static void note_launch(lca_builder *builder, const lca_choice *choice)
{
    const lca_inputs *inputs = &builder->inputs;
    const lca_problem *problem = &inputs->problem;
    uint64_t range = index_range(inputs, choice);
    bool wide = (lca_inputs_traits(inputs)->flags & LCA_TRAITS_INDEX_64) && problem->dims == 1;
    if (range > (uint64_t)INT32_MAX + 1 && !wide)
        NOTE("index_overflow",
             "indices reach %" PRIu64 ", which overflows %s; compute them in 64 bits, as in "
             "(size_t)blockIdx.x * blockDim.x + threadIdx.x",
             range - 1, range - 1 > UINT32_MAX ? "both int and unsigned" : "an int");
    lca_violation habit = lca_check_habits(inputs, choice->block);
    if (!habit.rule && problem->block[0] && lca_volume(choice->block) % LCA_WARP)
        habit = (lca_violation){LCA_RULE_WHOLE_WARPS, 0, lca_volume(choice->block), LCA_WARP};
    if (habit.rule && problem->block[0]) {
        lca_violation_text text;
        lca_violation_text_of(inputs, choice->block, habit, &text);
        NOTE(text.code, "%s", text.message);
    }
    if (choice->needs_opt_in)
        NOTE("needs_opt_in",
             "over %u bytes of shared memory a block needs cudaFuncSetAttribute(kernel, "
             "cudaFuncAttributeMaxDynamicSharedMemorySize, %" PRIu64 "); advise_launch() calls it",
             inputs->device.smem_per_block, choice->dynamic_smem);
    if (problem->mapping == LCA_MAPPING_ROWS && problem->dims && choice->grid[0] > problem->size[1])
        NOTE("extra_blocks",
             "the grid has more blocks than rows, so the kernel must check its row");
    if (choice->cluster[0] && choice->resident_blocks)
        NOTE("cluster_estimate",
             "the count of resident blocks is an estimate: a cluster must fit one group of SMs, "
             "and the groups vary from card to card");
    if (lca_volume(choice->cluster) > LCA_PORTABLE_CLUSTER)
        NOTE("nonportable_cluster",
             "a cluster of over 8 blocks needs cudaFuncSetAttribute(kernel, "
             "cudaFuncAttributeNonPortableClusterSizeAllowed, 1), and not every GPU runs it");
}

static void note_textbook(lca_builder *builder)
{
    lca_demand demand = builder->working.demand;
    lca_working hardware;
    demand.textbook = false;
    lca_work_out(&builder->inputs, &demand, &hardware);
    if (hardware.result.blocks_per_sm != builder->working.result.blocks_per_sm)
        NOTE("textbook_differs",
             "plain division gives %u blocks per SM, but the hardware holds %u (%s%% occupancy)",
             builder->working.result.blocks_per_sm, hardware.result.blocks_per_sm,
             lca_decimal(100 * hardware.result.fraction, 1).text);
    lca_inputs real = builder->inputs;
    real.problem.flags &= ~(uint32_t)LCA_TEXTBOOK;
    uint32_t largest = builder->advice.error ? lca_largest_block(&real) : 0;
    if (largest && largest != builder->advice.max_block_threads)
        NOTE("textbook_differs", "plain division allows a block %u threads, but the hardware %u",
             builder->advice.max_block_threads, largest);
}

void lca_builder_notes(lca_builder *builder)
{
    builder->advice.notes = builder->notes;
    if (builder->advice.empty)
        NOTE("empty", "the problem is empty; skip the launch, since CUDA refuses a grid of 0");
    else if (!builder->advice.error)
        note_launch(builder, builder->advice.choices[0]);
    if (builder->working.demand.textbook)
        note_textbook(builder);
    note_kernel(builder);
    note_device(builder);
}
