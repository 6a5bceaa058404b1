/* What an advice assumed, and what the user should watch for. docs/api.md lists the codes. */
#include <inttypes.h>

#include "advise/advice.h"
#include "base/arithmetic.h"
#include "gpu/architecture.h"
#include "gpu/budget.h"
#include "gpu/code.h"
#include "gpu/needs.h"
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

static void note_compiled_limits(lca_builder *builder)
{
    const lca_kernel *kernel = &builder->inputs.kernel;
    uint32_t bounds = kernel->max_block_threads;
    if (kernel->flags & LCA_KERNEL_TILE)
        NOTE("code_constraint", "a tile kernel is launched with a block of 1, so the size counts "
                                "tiles unless --per-thread gives their sides");
    else if (kernel->required_block[0])
        NOTE("code_constraint", "the kernel is compiled for a block of exactly %s threads",
             lca_shape(kernel->required_block).text);
    else if (bounds && bounds < builder->inputs.device.max_threads_per_block)
        NOTE("code_constraint", "launch bounds keep the block to %u threads", bounds);
    if (lca_volume(kernel->required_cluster) > 1)
        NOTE("code_constraint", "the kernel is compiled for clusters of %s blocks, so the grid %s",
             lca_shape(kernel->required_cluster).text,
             kernel->flags & LCA_KERNEL_GRID_OF_CLUSTERS ? "counts clusters" : "is whole clusters");
}

/* What was seen in the code, or with traits alone what such a constraint usually comes from. */
static const char *seen(const lca_inputs *inputs, int guess, const char *usually)
{
    bool is_told =
        inputs->code && lca_keeps_guesses(inputs) && lca_code_guesses(inputs->code, guess);
    return is_told ? inputs->code->guesses.why[guess] : usually;
}

static void note_block_needs(lca_builder *builder)
{
    const lca_inputs *inputs = &builder->inputs;
    const lca_needs *needs = &inputs->needs;
    const char *fixed = seen(inputs, GUESS_BLOCK, "the code is written for one block");
    const char *largest = seen(inputs, GUESS_LARGEST, "a static shared array is indexed by thread");
    const char *smallest = seen(inputs, GUESS_SMALLEST, "the code has work for its first threads");
    for (int axis = 0; axis < 3 && !inputs->kernel.required_block[0]; axis++) {
        if (needs->side[axis])
            NOTE("code_constraint", "%s, so block.%c is %u",
                 lca_inputs_proof(inputs) && inputs->traits_are_guesses
                     ? "the code does not tell threads apart along that axis"
                     : fixed,
                 "xyz"[axis], needs -> side[axis]);
        else if (needs->max_side[axis])
            NOTE("code_constraint", "%s, so block.%c is at most %u", largest, "xyz"[axis],
                 needs -> max_side[axis]);
        if (!needs->side[axis] && needs->min_side[axis] > 1)
            NOTE("code_constraint", "%s, so block.%c is at least %u", smallest, "xyz"[axis],
                 needs -> min_side[axis]);
    }
    if (needs->max_threads && needs->max_threads < lca_thread_limit(inputs))
        NOTE("code_constraint", "%s, so the block has at most %u threads", largest,
             needs->max_threads);
    if (needs->min_threads > LCA_WARP)
        NOTE("code_constraint", "%s, so the block has at least %u threads", smallest,
             needs->min_threads);
    if (needs->multiple > LCA_WARP)
        NOTE("code_constraint", "%s, so the block is a multiple of %u threads",
             seen(inputs, GUESS_MULTIPLE, "the code works in groups"), needs->multiple);
    if (needs->pow2)
        NOTE("code_constraint", "%s, so the block is a power of two",
             seen(inputs, GUESS_POW2, "the code halves blockDim"));
    if (needs->square)
        NOTE("code_constraint", "%s, so the block is square",
             seen(inputs, GUESS_SQUARE, "the code swaps x and y within a tile"));
}

static void note_grid_needs(lca_builder *builder)
{
    const lca_inputs *inputs = &builder->inputs;
    const lca_needs *needs = &inputs->needs;
    for (int axis = 0; axis < 3; axis++)
        if (needs->grid[axis])
            NOTE("code_constraint", "%s, so grid.%c is %u",
                 seen(inputs, GUESS_GRID, "the code is written for one grid"), "xyz"[axis],
                 needs -> grid[axis]);
    if (needs->exact_axes)
        NOTE("code_constraint", "%s, so the block must divide the size",
             seen(inputs, GUESS_EXACT, "no bounds check was found"));
    if (needs->one_launch)
        NOTE("launch_dependent", "%s, so the host code must expect this very launch",
             seen(inputs, needs->usual_block ? GUESS_SAME_BLOCK : GUESS_SAME_GRID,
                  "the result depends on the number of threads"));
}

/* The guesses and the proof pick the advice. A launch of the caller's gets a note where it parts
 * from them, and no list of what it already keeps to. */
static void note_needs(lca_builder *builder)
{
    note_compiled_limits(builder);
    if (builder->inputs.problem.block[0])
        return;
    note_block_needs(builder);
    note_grid_needs(builder);
}

static void note_per_thread(lca_builder *builder)
{
    const lca_inputs *inputs = &builder->inputs;
    uint32_t per_thread[3];
    if (!inputs->problem.dims)
        return;
    if (inputs->per_thread_inferred)
        NOTE("inferred_per_thread",
             "the bounds check shows that each thread covers %s elements; if the size counts "
             "threads, add --per-thread 1",
             lca_shape(inputs->problem.per_thread).text);
    else if (lca_covers_more(inputs, per_thread) && !builder->advice.error)
        NOTE("per_thread_mismatch",
             "%s, but the size is taken to count threads; if it counts elements, add "
             "--per-thread %s",
             seen(inputs, GUESS_PER_THREAD, "each thread seems to cover several elements"),
             lca_shape(per_thread).text);
}

static void note_mapping(lca_builder *builder, const lca_traits *traits)
{
    static const char *const shown_by[] = {"", "", "a grid-stride loop", "a block to each row",
                                           "a warp to each row"};
    const lca_inputs *inputs = &builder->inputs;
    const lca_problem *problem = &inputs->problem;
    lca_mapping found = lca_code_mapping(inputs);
    uint32_t dims = lca_code_dims(inputs);
    bool each = problem->mapping == LCA_MAPPING_EACH;
    /* A size in threads describes a warp for each row as well. */
    bool agrees = found == problem->mapping || (found == LCA_MAPPING_STRIDE && dims > 1) ||
                  (found == LCA_MAPPING_WARPS && each && problem->dims == 1);
    if (inputs->needs.covering_grid && inputs->mapping_inferred && problem->dims &&
        !problem->grid[0])
        NOTE("inferred_mapping",
             "the code seems to have a grid-stride loop, but that is not proved, "
             "so the grid covers the size; --mapping stride allows a smaller and faster one");
    else if (inputs->mapping_inferred && !each)
        NOTE("inferred_mapping", "the code has %s, so the mapping is %s",
             shown_by[problem->mapping], mapping_names[problem->mapping]);
    else if (found && !agrees)
        NOTE("mapping_mismatch", "the mapping is given as %s, but the code reads as %s; check it",
             mapping_names[problem->mapping], mapping_names[found]);
    else if (!found && traits->region_count && problem->dims)
        NOTE("mapping_unknown",
             "the code's mapping was not recognised, so the size is taken as given for %s; where "
             "threads and elements are not one to one, give the number of threads",
             mapping_names[problem->mapping]);
    if (dims && problem->dims && dims != problem->dims && each && found != LCA_MAPPING_WARPS)
        NOTE("dims_mismatch", "the size is %u-D, but the code indexes its threads in %u-D, so %s",
             problem->dims, dims,
             inputs->flat ? "the extents are multiplied into one"
             : problem->dims < dims
                 ? "the launch is one element deep along the other axes; give every extent"
                 : "the launch would repeat work; give only the extents that threads cover");
    note_per_thread(builder);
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
    note_needs(builder);
    note_mapping(builder, traits);
}

/* The largest index that the kernel is likely to form, plus one. */
static uint64_t index_range(const lca_inputs *inputs, const lca_choice *choice)
{
    const uint64_t *size = inputs->problem.size;
    uint64_t range = lca_product(lca_product(size[0], size[1]), size[2]);
    uint64_t along_x = (uint64_t)choice->grid[0] * choice->block[0];
    if (inputs->problem.mapping == LCA_MAPPING_STRIDE)
        return lca_sum(range, along_x);
    return inputs->problem.mapping == LCA_MAPPING_ROWS ? range : lca_most(range, along_x);
}

static void note_violation(lca_builder *builder, const uint32_t block[3], lca_violation violation)
{
    lca_violation_text text;
    if (!violation.rule)
        return;
    lca_violation_text_of(&builder->inputs, block, violation, &text);
    NOTE(text.code, "%s", text.message);
}

/* Where the caller's own launch runs, but parts from what advice would keep to. */
static void note_doubts(lca_builder *builder, const lca_candidate *own)
{
    const lca_inputs *inputs = &builder->inputs;
    const lca_problem *problem = &inputs->problem;
    lca_violation habit = lca_check_habits(inputs, own->block);
    if (!habit.rule && lca_volume(own->block) % LCA_WARP)
        habit = (lca_violation){LCA_RULE_WHOLE_WARPS, 0, lca_volume(own->block), LCA_WARP};
    if (!(inputs->kernel.flags & LCA_KERNEL_TILE))
        note_violation(builder, own->block, habit);
    if (!problem->dims && !problem->grid[0])
        return;
    uint64_t extents[3];
    uint64_t grid[3];
    lca_inputs_extents(inputs, problem->size, extents);
    lca_grid_of(inputs, own, extents, grid);
    note_violation(builder, own->block, lca_check_grid_habits(inputs, own->block, extents, grid));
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
    uint64_t extents[3];
    lca_inputs_extents(inputs, problem->size, extents);
    if (!problem->block[0] && lca_volume(choice->block) % LCA_WARP && !inputs->needs.side[0] &&
        !inputs->kernel.required_block[0] && lca_exact_axes(inputs, extents))
        NOTE("partial_warp", "with no bounds check the block must divide the size, which leaves it "
                             "a partial warp; add a check, or pad the arrays and the size");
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

void lca_builder_notes(lca_builder *builder, const lca_contest *contest)
{
    builder->advice.notes = builder->notes;
    if (contest->can_run && !builder->advice.empty && builder->inputs.problem.block[0])
        note_doubts(builder, &contest->candidates[0]);
    if (builder->advice.empty)
        NOTE("empty", "the problem is empty; skip the launch, since CUDA refuses a grid of 0");
    else if (!builder->advice.error)
        note_launch(builder, builder->advice.choices[0]);
    if (builder->working.demand.textbook)
        note_textbook(builder);
    note_kernel(builder);
    note_device(builder);
}
