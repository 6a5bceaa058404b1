/* The way in: from a module and a kernel to its traits. */
#include <stdio.h>
#include <stdlib.h>

#include <lcadvise/io/code.h>

#include "base/sized.h"
#include "ptx/profile/analysis.h"
#include "ptx/profile/read.h"
#include "ptx/prove/prove.h"

enum { MAX_BARRIERS = 16 };

static bool start(ptx_analysis *analysis)
{
    const ptx_function *kernel = analysis->kernel;
    uint32_t threads = LARGEST_BLOCK;
    lower_limit(&threads, kernel->max_block_threads);
    if (kernel->required_block[1] <= 1 && kernel->required_block[2] <= 1)
        lower_limit(&threads, kernel->required_block[0]);
    if (!lca_values_start(analysis->pool, analysis->arena, threads))
        return false;
    for (int axis = 0; axis < AXES; axis++) {
        analysis->thread[axis] = lca_value_leaf(analysis->pool, VALUE_THREAD, axis);
        analysis->block[axis] = lca_value_leaf(analysis->pool, VALUE_BLOCK, axis);
        analysis->block_side[axis] = lca_value_leaf(analysis->pool, VALUE_BLOCK_SIDE, axis);
    }
    return true;
}

/* False if the kernel is too large to follow. */
static bool analyse(ptx_analysis *analysis)
{
    if (!start(analysis) || !lca_ptx_evaluate(analysis))
        return false;
    analysis->flat_axes = lca_ptx_find_flat_axes(analysis);
    if (analysis->flat_axes && !lca_ptx_evaluate(analysis))
        return false;
    lca_ptx_classify_loops(analysis);
    lca_ptx_weigh_nodes(analysis);
    lca_ptx_count_waits(analysis);
    if (analysis->arena->failed)
        return false;

    lca_ptx_find_fixed_sides(analysis);
    lca_ptx_find_assertions(analysis);
    lca_ptx_find_shared_limits(analysis);
    lca_ptx_find_team_limits(analysis);
    lca_witness_overruns(analysis);
    lca_ptx_settle_limits(analysis);
    lca_ptx_find_tiles(analysis);
    lca_ptx_find_mapping(analysis);
    lca_ptx_find_dependent_results(analysis);
    lca_ptx_drop_idle_guesses(analysis);

    lca_ptx_find_regions(analysis);
    lca_ptx_find_accesses(analysis);
    return lca_values_spend(analysis->pool, 0);
}

static void profile(ptx_arena *arena, const ptx_parsed *parsed, lca_code *code)
{
    ptx_values pool = {0};
    ptx_analysis analysis = {.arena = arena,
                             .module = parsed->module,
                             .kernel = parsed->kernel,
                             .code = parsed->code,
                             .flow = parsed->flow,
                             .ssa = parsed->ssa,
                             .pool = &pool,
                             .traits = LCA_TRAITS_INIT,
                             .found = code};
    if (!parsed->is_whole || !analyse(&analysis)) {
        lca_proof proof = code->proof;
        memset(code, 0, sizeof *code);
        code->proof = proof;
        analysis.traits =
            (lca_traits){.struct_size = sizeof(lca_traits), .flags = LCA_TRAITS_PARTIAL};
        lca_ptx_settle_limits(&analysis);
        lca_suggest(&analysis, GUESS_SAME_BLOCK, UINT32_MAX,
                    "its code is too long to tell which blocks it allows");
    }
    lca_ptx_defer_to_proof(&analysis);
    if (parsed->code.is_partial || parsed->flow.is_tangled)
        analysis.traits.flags |= LCA_TRAITS_PARTIAL;
    for (uint32_t i = 0; i < parsed->code.variable_count; i++)
        if (parsed->code.variables[i].space == SPACE_SHARED && !parsed->code.variables[i].bytes)
            analysis.traits.flags |= LCA_TRAITS_DYNAMIC_SMEM;
    code->traits = analysis.traits;
}

lca_status lca_ptx_read_code(const ptx_module *module, const ptx_function *kernel, lca_code *code)
{
    ptx_arena arena = {0};
    ptx_parsed parsed;
    lca_ptx_parse(&arena, module, kernel, &parsed);
    memset(code, 0, sizeof *code);
    lca_status status = arena.failed ? LCA_OK : lca_ptx_prove(&parsed, &code->proof);
    if (!arena.failed && status == LCA_OK)
        profile(&arena, &parsed, code);
    if (arena.failed)
        status = LCA_FAIL_MEMORY();
    lca_arena_free(&arena);
    return status;
}

lca_status lca_ptx_traits(const ptx_module *module, const ptx_function *kernel, lca_traits *traits)
{
    lca_code code;
    lca_status status = lca_ptx_read_code(module, kernel, &code);
    if (status == LCA_OK)
        *traits = code.traits;
    return status;
}

void lca_code_disown(lca_code *code, lca_target ptx, lca_target machine)
{
    if (!machine.cc || (ptx.cc == machine.cc && ptx.suffix == machine.suffix))
        return;
    memset(code->witnesses, 0, sizeof code->witnesses);
    code->witness_count = 0;
    if (!code->proof.is_proved)
        return;
    memset(&code->proof, 0, sizeof code->proof);
    snprintf(code->proof.reason, sizeof code->proof.reason,
             "its PTX is for %s, and its code for %s may differ; embed PTX for that too",
             lca_target_format(ptx).text, lca_target_format(machine).text);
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
        usage->allocates_tensor_memory |= span_starts(code.instructions[i].word, "tcgen05.alloc");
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

lca_status lca_code_hand_over(lca_status status, const lca_code *found, lca_code **code)
{
    if (!code)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "code is NULL; pass the address of an lca_code *");
    *code = status == LCA_OK ? malloc(sizeof **code) : NULL;
    if (!*code)
        return status == LCA_OK ? LCA_FAIL_MEMORY() : status;
    memcpy(*code, found, sizeof **code);
    return LCA_OK;
}

lca_status lca_code_parse(const void *ptx, size_t length, const char *kernel_name, lca_code **code)
{
    lca_code found;
    return lca_code_hand_over(lca_ptx_parse_code(ptx, length, kernel_name, &found), &found, code);
}

void lca_code_free(lca_code *code)
{
    free(code);
}
