/* The way in: from a module and a kernel to its traits. */
#include <lcadvise/io/code.h>

#include "base/sized.h"
#include "ptx/profile/analysis.h"
#include "ptx/profile/read.h"

enum { MAX_BARRIERS = 16 };

static bool start(ptx_analysis *analysis, const ptx_function *kernel)
{
    uint32_t threads = LARGEST_BLOCK;
    lower_limit(&threads, kernel->max_block_threads);
    if (kernel->required_block[1] <= 1 && kernel->required_block[2] <= 1)
        lower_limit(&threads, kernel->required_block[0]);
    if (analysis->arena->failed || analysis->code.is_too_long ||
        !lca_ptx_flow(analysis->arena, &analysis->code, &analysis->flow) ||
        !lca_values_start(analysis->pool, analysis->arena, threads))
        return false;
    for (int axis = 0; axis < AXES; axis++) {
        analysis->thread[axis] = lca_value_leaf(analysis->pool, VALUE_THREAD, axis);
        analysis->block[axis] = lca_value_leaf(analysis->pool, VALUE_BLOCK, axis);
        analysis->block_side[axis] = lca_value_leaf(analysis->pool, VALUE_BLOCK_SIDE, axis);
    }
    return true;
}

/* The kernel runs under some launch, so limits that contradict each other were misread. */
static void drop_contradictions(lca_traits *traits, uint32_t declared_threads)
{
    uint32_t *required = traits->required_block;
    bool is_line = required[1] <= 1 && required[2] <= 1;
    if (declared_threads && required[0] > declared_threads && is_line) {
        /* What looked like the block is a tile, of which each thread takes several elements. */
        traits->tile[0] = traits->tile[0] ? traits->tile[0] : required[0];
        required[0] = declared_threads;
    }
    uint64_t fixed = 1;
    uint64_t least = 1;
    for (int axis = 0; axis < AXES; axis++) {
        if (traits->min_block[axis])
            lower_limit(&traits->min_block[axis], traits->max_block[axis]);
        fixed *= required[axis] ? required[axis] : 1;
        least *= required[axis]            ? required[axis]
                 : traits->min_block[axis] ? traits->min_block[axis]
                                           : 1;
    }
    if (fixed > (declared_threads ? declared_threads : LARGEST_BLOCK)) {
        memset(traits->required_block, 0, sizeof traits->required_block);
        memset(traits->tile, 0, sizeof traits->tile);
        traits->flags |= LCA_TRAITS_PARTIAL;
    } else if (traits->max_block_threads && fixed > traits->max_block_threads) {
        traits->max_block_threads = declared_threads;
    }
    uint32_t most = traits->max_block_threads ? traits->max_block_threads : LARGEST_BLOCK;
    if (least > most)
        memset(traits->min_block, 0, sizeof traits->min_block);
    if (!traits->max_block[1] && !traits->max_block[2] && is_line)
        lower_limit(&most, traits->max_block[0]);
    if (traits->min_block_threads > most)
        traits->min_block_threads = most;
}

/* What the kernel declares overrules what was inferred, and a fixed side makes limits needless. */
static void settle_limits(lca_traits *traits, const ptx_function *kernel)
{
    lower_limit(&traits->max_block_threads, kernel->max_block_threads);
    drop_contradictions(traits, kernel->max_block_threads);
    if (kernel->required_block[0])
        memcpy(traits->required_block, kernel->required_block, sizeof traits->required_block);
    for (int axis = 0; axis < AXES; axis++) {
        if (traits->required_block[axis])
            traits->max_block[axis] = traits->min_block[axis] = 0;
        if (traits->tile[axis] == traits->required_block[axis])
            traits->tile[axis] = 0;
    }
    if (traits->required_block[0] && traits->required_block[1])
        traits->flags &= ~(uint32_t)LCA_TRAITS_SQUARE;
    if (traits->required_block[0]) {
        traits->flags &= ~(uint32_t)LCA_TRAITS_POW2;
        traits->min_block_threads = 0;
    }
    if (traits->flags & LCA_TRAITS_INDEX_32)
        traits->flags &= ~(uint32_t)LCA_TRAITS_INDEX_64;
}

/* False if the kernel is too large to follow. */
static bool analyse(ptx_analysis *analysis, const ptx_function *kernel)
{
    if (!start(analysis, kernel) || !lca_ptx_evaluate(analysis))
        return false;
    analysis->flat_axes = lca_ptx_find_flat_axes(analysis);
    if (analysis->flat_axes && !lca_ptx_evaluate(analysis))
        return false;
    lca_ptx_classify_loops(analysis);
    lca_ptx_weigh_nodes(analysis);
    lca_ptx_count_waits(analysis);

    lca_ptx_find_fixed_sides(analysis);
    lca_ptx_find_shared_limits(analysis);
    lca_ptx_find_team_limits(analysis);
    settle_limits(&analysis->traits, kernel);
    lca_ptx_find_tiles(analysis);

    lca_ptx_find_mapping(analysis);
    lca_ptx_find_regions(analysis);
    lca_ptx_find_accesses(analysis);
    return lca_values_spend(analysis->pool, 0);
}

lca_status lca_ptx_traits(const ptx_module *module, const ptx_function *kernel, lca_traits *traits)
{
    ptx_arena arena = {0};
    ptx_values pool = {0};
    ptx_analysis analysis = {.arena = &arena, .pool = &pool, .traits = LCA_TRAITS_INIT};
    lca_ptx_decode(&arena, module, kernel, &analysis.code);
    if (!analyse(&analysis, kernel)) {
        analysis.traits = (lca_traits){.struct_size = sizeof *traits, .flags = LCA_TRAITS_PARTIAL};
        settle_limits(&analysis.traits, kernel);
    }
    if (analysis.code.is_partial || analysis.flow.is_tangled)
        analysis.traits.flags |= LCA_TRAITS_PARTIAL;
    for (uint32_t i = 0; i < analysis.code.variable_count; i++)
        if (analysis.code.variables[i].space == SPACE_SHARED && !analysis.code.variables[i].bytes)
            analysis.traits.flags |= LCA_TRAITS_DYNAMIC_SMEM;
    bool failed = arena.failed;
    lca_arena_free(&arena);
    if (failed)
        return LCA_FAIL_MEMORY();
    *traits = analysis.traits;
    return LCA_OK;
}

lca_status lca_ptx_read_code(const ptx_module *module, const ptx_function *kernel, lca_code *code)
{
    memset(code, 0, sizeof *code);
    return lca_ptx_traits(module, kernel, &code->traits);
}

lca_status lca_ptx_usage(const ptx_module *module, const ptx_function *kernel, ptx_usage *usage)
{
    ptx_arena arena = {0};
    ptx_code code;
    lca_ptx_decode(&arena, module, kernel, &code);
    *usage = (ptx_usage){0};
    for (const ptx_variable *each = code.variables;
         each && each < code.variables + code.variable_count; each++) {
        uint64_t unit = each->alignment ? each->alignment : 1;
        if (each->space == SPACE_SHARED && each->bytes)
            usage->static_smem = (usage->static_smem + unit - 1) / unit * unit + each->bytes;
    }
    for (uint32_t i = 0; i < code.instruction_count && !arena.failed; i++) {
        if (code.instructions[i].op != OP_BARRIER || !code.instructions[i].source_count)
            continue;
        const ptx_operand *id = sources_of(&code, &code.instructions[i]);
        bool is_known = id->kind == OPERAND_NUMBER && (uint64_t)id->number < MAX_BARRIERS;
        raise_limit(&usage->barriers, is_known ? id->number + 1 : MAX_BARRIERS);
    }
    bool failed = arena.failed;
    lca_arena_free(&arena);
    return failed ? LCA_FAIL_MEMORY() : LCA_OK;
}

static lca_status find_kernel(const ptx_module *module, const char *name,
                              const ptx_function **kernel)
{
    if (name) {
        *kernel = lca_ptx_function(module, span_of(name));
        if (*kernel && (*kernel)->is_kernel)
            return LCA_OK;
        return LCA_FAIL(LCA_ERR_NOT_FOUND,
                        "the PTX has no kernel named '%s'; give the name as it follows .entry",
                        name);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->function_count; i++) {
        if (module->functions[i].is_kernel) {
            *kernel = &module->functions[i];
            count++;
        }
    }
    if (count == 1)
        return LCA_OK;
    return LCA_FAIL(LCA_ERR_NOT_FOUND, "the PTX has %u kernels; %s", (unsigned)count,
                    count ? "name one" : "compile a file with a __global__ function");
}

lca_status lca_ptx_parse_code(const void *ptx, size_t length, const char *kernel_name,
                              lca_code *code)
{
    if (!ptx)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "the PTX is NULL; pass its text");
    ptx_module module;
    const ptx_function *kernel = NULL;
    lca_status status = lca_ptx_module_read(ptx, length, "PTX", &module);
    if (status == LCA_OK)
        status = find_kernel(&module, kernel_name, &kernel);
    if (status == LCA_OK)
        status = lca_ptx_read_code(&module, kernel, code);
    lca_ptx_module_free(&module);
    return status;
}

lca_status lca_traits_parse(const void *ptx, size_t length, const char *kernel_name,
                            lca_traits *traits)
{
    uint32_t size = 0;
    lca_code code;
    lca_status status = lca_sized_check(traits, "lca_traits", &size);
    if (status == LCA_OK)
        status = lca_ptx_parse_code(ptx, length, kernel_name, &code);
    return status == LCA_OK ? LCA_EXPORT(lca_traits, traits, &code.traits) : status;
}
