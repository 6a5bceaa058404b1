#include "ptx/profile/machine.h"

enum { WARPGROUP = 128 };

static ptx_value read_register(ptx_machine *machine, uint32_t definition)
{
    ptx_value *slot = &machine->values[definition];
    if (*slot && depends_on(*slot, machine->scattered))
        *slot = lca_value_opaque(machine->analysis->pool,
                                 rely_wholly(((*slot)->on.depends & ~machine->scattered) |
                                             ON_THREADS | ON_BLOCKS | ON_DATA));
    return *slot ? *slot : machine->analysis->pool->unknown;
}

static ptx_value read_index(ptx_analysis *analysis, const ptx_operand *operand)
{
    bool is_side = operand->kind == OPERAND_BLOCK_SIDE || operand->kind == OPERAND_GRID_SIDE;
    if (analysis->flat_axes >> operand->index & 1)
        return lca_value_number(analysis->pool, is_side);
    return lca_value_leaf(analysis->pool, VALUE_THREAD + operand->kind - OPERAND_THREAD,
                          operand->index);
}

/* The kernel's parameters count as variables, with negative numbers. */
static ptx_value read_base(ptx_machine *machine, const ptx_operand *operand)
{
    ptx_analysis *analysis = machine->analysis;
    ptx_values *pool = analysis->pool;
    switch (operand->kind) {
    case OPERAND_REGISTER:
        return read_register(machine, definition_of(&analysis->code, &analysis->ssa, operand));
    case OPERAND_VARIABLE:
        return lca_value_leaf(pool, VALUE_VARIABLE, operand->index);
    case OPERAND_PARAMETER:
        return lca_value_leaf(pool, VALUE_VARIABLE, -1 - (int64_t)operand->index);
    case OPERAND_THREAD:
    case OPERAND_BLOCK:
    case OPERAND_BLOCK_SIDE:
    case OPERAND_GRID_SIDE:
        return read_index(analysis, operand);
    case OPERAND_LANE:
        return lca_value_remainder(pool, analysis->thread[0], lca_value_number(pool, WARP));
    case OPERAND_WARP:
        return lca_value_quotient(pool, analysis->thread[0], lca_value_number(pool, WARP));
    default:
        return pool->unknown;
    }
}

static ptx_value read_operand(ptx_machine *machine, const ptx_operand *operand, uint32_t bits)
{
    ptx_values *pool = machine->analysis->pool;
    int64_t number = operand->number;
    if (operand->kind == OPERAND_NUMBER)
        return lca_value_number(pool, bits == 1    ? number != 0
                                      : bits == 32 ? (int32_t)number
                                                   : number);
    ptx_value value = value_plus(pool, read_base(machine, operand), number);
    return operand->negated ? lca_value_not(pool, value) : value;
}

static ptx_space space_of(const ptx_analysis *analysis, ptx_space named, ptx_value address)
{
    if (named != SPACE_GENERIC)
        return named;
    ptx_value variable = lca_address_variable(address);
    if (!variable)
        return SPACE_GLOBAL;
    return variable->number < 0 ? SPACE_PARAMETER
                                : analysis->code.variables[variable->number].space;
}

static ptx_value loaded_value(ptx_analysis *analysis, const ptx_instruction *load,
                              ptx_value address, uint32_t lane)
{
    ptx_values *pool = analysis->pool;
    ptx_space space = space_of(analysis, load->space, address);
    ptx_value variable = lca_address_variable(address);
    if (space == SPACE_PARAMETER && variable && address->term_count == 1) {
        uint32_t offset = (uint32_t)address->constant + lane * load->bits / 8;
        return lca_value_leaf(pool, load->bits == 64 ? VALUE_POINTER : VALUE_PARAMETER,
                              (int64_t)(magnitude(variable->number) << 32 | offset));
    }
    if (space == SPACE_LOCAL)
        return pool->unknown;
    struct ptx_value_node model = {.kind = VALUE_OPAQUE, .number = lane, .a = address};
    model.on =
        (ptx_reliance){address->on.depends | ON_DATA, address->on.varies, address->on.varies};
    return lca_value_atom(pool, &model);
}

/* Such as the maths library's coefficients, which never leave the cache. */
static bool is_in_small_table(const ptx_analysis *analysis, ptx_value address)
{
    const uint64_t small = 1024;
    ptx_value variable = address && address->on.jumps ? lca_address_variable(address) : NULL;
    uint64_t bytes =
        variable && variable->number >= 0 ? analysis->code.variables[variable->number].bytes : 0;
    return bytes && bytes <= small;
}

static void record_sighting(ptx_analysis *analysis, ptx_value value, uint32_t at, bool is_data)
{
    if (value->kind == VALUE_OPAQUE || !depends_on(value, ON_THREADS | ON_BLOCKS | ON_BLOCK_SIDES))
        return;
    ptx_sighting *added =
        ARENA_PUSH(analysis->arena, analysis->sightings, analysis->sighting_count);
    if (added)
        *added = (ptx_sighting){value, at, is_data};
}

static void record_use(ptx_analysis *analysis, ptx_use use)
{
    if (use.space != SPACE_GLOBAL && use.space != SPACE_SHARED)
        return;
    ptx_use *added = ARENA_PUSH(analysis->arena, analysis->uses, analysis->use_count);
    if (added)
        *added = use;
}

static void record_memory(ptx_analysis *analysis, const ptx_node *node, uint32_t index,
                          const ptx_value sources[4])
{
    const ptx_instruction *instruction = &analysis->code.instructions[index];
    ptx_use use = {.node = node, .guards = analysis->nodes[node->index].guards, .at = index};
    use.address = sources[0];
    use.space = space_of(analysis, instruction->space, use.address);
    if (use.space == SPACE_GLOBAL && instruction->op == OP_LOAD &&
        is_in_small_table(analysis, use.address))
        use.space = SPACE_CONSTANT;
    use.width = instruction->lanes * instruction->bits / 8U;
    use.lanes = instruction->lanes;
    use.writes_data = depends_on(sources[1], ON_DATA);
    use.kind = instruction->op == OP_LOAD     ? LCA_LOAD
               : instruction->op != OP_ATOMIC ? LCA_STORE
               : instruction->is_float        ? LCA_FLOAT_ATOMIC
                                              : LCA_ATOMIC;
    if (instruction->op == OP_COPY_TO_SHARED) {
        if (instruction->source_count < 3 || !is_number(sources[2]))
            return;
        use.width = (uint8_t)sources[2]->constant;
        record_use(analysis, use);
        use.address = sources[1];
        use.kind = LCA_LOAD;
        use.space = SPACE_GLOBAL;
    }
    if (use.space == SPACE_GLOBAL && use.kind != LCA_LOAD && instruction->source_count > 1)
        record_sighting(analysis, sources[1], index, true);
    analysis->spaces[index] = use.space;
    record_use(analysis, use);
}

/* The product of blockIdx.x or gridDim.x decides where an index wraps round. */
static void record_index_width(ptx_analysis *analysis, const ptx_instruction *instruction,
                               const ptx_value sources[4])
{
    for (int i = 0; i < 2; i++)
        if ((sources[i]->kind == VALUE_BLOCK || sources[i]->kind == VALUE_GRID_SIDE) &&
            sources[i]->number == 0 &&
            (sources[1 - i] == analysis->block_side[0] ||
             (is_number(sources[1 - i]) &&
              (instruction->op == OP_SHIFT_LEFT || sources[1 - i]->constant >= WARP))))
            analysis->traits.flags |= instruction->is_wide || instruction->bits == 64
                                          ? LCA_TRAITS_INDEX_64
                                          : LCA_TRAITS_INDEX_32;
}

/* An address is scaled in 64 bits, so a 32-bit multiple of the global index counts elements. */
static void record_index_scale(ptx_analysis *analysis, const ptx_instruction *instruction,
                               const ptx_value sources[4])
{
    const uint64_t most_shift = 6;
    ptx_value index = sources[0];
    if (instruction->op == OP_SHIFT_LEFT && instruction->bits == 32 && !analysis->index_scale &&
        is_number(sources[1]) && magnitude(sources[1]->constant) <= most_shift &&
        depends_on(index, ON_BLOCK(0)) && lca_value_coefficient(index, analysis->thread[0]) == 1)
        analysis->index_scale = 1U << magnitude(sources[1]->constant);
}

static void record(ptx_analysis *analysis, const ptx_node *node, uint32_t index,
                   const ptx_value sources[4])
{
    const ptx_instruction *instruction = &analysis->code.instructions[index];
    uint32_t count = instruction->source_count;
    if (span_starts(instruction->word, "wgmma") || span_starts(instruction->word, "setmaxnreg"))
        lca_need_multiple(analysis, WARPGROUP, index, "it works in warpgroups of 128 threads");
    switch (instruction->op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
    case OP_COPY_TO_SHARED:
        record_memory(analysis, node, index, sources);
        break;
    case OP_MULTIPLY:
    case OP_MULTIPLY_ADD:
    case OP_SHIFT_LEFT:
        record_index_width(analysis, instruction, sources);
        record_index_scale(analysis, instruction, sources);
        break;
    case OP_SHUFFLE:
    case OP_MATRIX:
        if (instruction->op == OP_MATRIX || !instruction->is_synchronised ||
            (count && count <= 4 && is_number(sources[count - 1]) &&
             (uint32_t)sources[count - 1]->constant == UINT32_MAX)) {
            analysis->traits.flags |= LCA_TRAITS_WHOLE_WARPS;
            analysis->shuffle = index;
            lca_need_multiple(analysis, WARP, index, "it works across all 32 lanes of a warp");
        }
        break;
    case OP_BARRIER: /* Its second operand is how many threads it waits for. */
        if (count >= 2U + instruction->has_result && is_number(sources[1]) &&
            raise_limit(&analysis->traits.min_block_threads, sources[1]->constant))
            lca_suggest(analysis, GUESS_SMALLEST, index, "a barrier waits for that many threads");
        analysis->barrier = index;
        if (instruction->has_result)
            analysis->counting_barrier = index;
        break;
    default:
        break;
    }
}

static void record_test(ptx_analysis *analysis, ptx_value test, uint32_t at)
{
    if (test->kind == VALUE_NOT)
        test = test->a;
    if (test->kind == VALUE_AND) {
        record_test(analysis, test->a, at);
        record_test(analysis, test->b, at);
    } else if (test->kind == VALUE_NEGATIVE || test->kind == VALUE_ZERO) {
        ptx_sighting *added = ARENA_PUSH(analysis->arena, analysis->tests, analysis->test_count);
        if (added)
            *added = (ptx_sighting){.value = test, .at = at};
    }
}

static void write_results(ptx_machine *machine, const ptx_instruction *instruction,
                          const ptx_value sources[4], ptx_reliance on)
{
    ptx_analysis *analysis = machine->analysis;
    ptx_values *pool = analysis->pool;
    const ptx_operand *results = results_of(&analysis->code, instruction);
    uint32_t at = (uint32_t)(instruction - analysis->code.instructions);
    if (instruction->op == OP_ATOMIC || instruction->op == OP_TEXTURE)
        on = rely_on_both(on, rely_wholly(ON_THREADS | ON_BLOCKS | ON_DATA | ON_LOOPS));
    for (uint32_t r = 0; r < instruction->result_count; r++) {
        if (results[r].kind != OPERAND_REGISTER)
            continue;
        ptx_value *result =
            &machine->values[definition_of(&analysis->code, &analysis->ssa, &results[r])];
        if (instruction->op == OP_LOAD) {
            *result = loaded_value(analysis, instruction, sources[0], r);
            continue;
        }
        ptx_value value = r == 0 ? lca_ptx_compute(pool, instruction, sources) : NULL;
        bool computes = instruction->op >= OP_CONVERT && instruction->op <= OP_EXTRACT_BITS;
        for (int s = 0; s < 2 && !value && computes && !machine->is_probing; s++)
            if (sources[s] != pool->unknown)
                record_sighting(analysis, sources[s], at, instruction->op == OP_CONVERT);
        if (!value)
            value = lca_value_opaque(pool, on);
        if (instruction->op == OP_COMPARE && !machine->is_probing)
            record_test(analysis, value, at);
        *result = value;
    }
}

static ptx_value read_predicate(ptx_machine *machine, const ptx_node *node,
                                const ptx_operand *predicate)
{
    ptx_analysis *analysis = machine->analysis;
    if (predicate->kind != OPERAND_REGISTER)
        return read_operand(machine, predicate, 1);
    ptx_value value = read_register(machine, analysis->ssa.of_predicate[node->index]);
    return predicate->negated ? lca_value_not(analysis->pool, value) : value;
}

void lca_machine_run(ptx_machine *machine, const ptx_node *node)
{
    ptx_analysis *analysis = machine->analysis;
    ptx_values *pool = analysis->pool;
    for (uint32_t i = node->first; i < node->end; i++) {
        const ptx_instruction *instruction = &analysis->code.instructions[i];
        if (!lca_values_spend(pool, 1U + instruction->source_count + instruction->result_count))
            return;
        if (instruction->op == OP_BRANCH && node->next[NOT_TAKEN])
            analysis->nodes[node->index].condition =
                read_predicate(machine, node, &instruction->predicate);
        ptx_value sources[4] = {pool->unknown, pool->unknown, pool->unknown, pool->unknown};
        ptx_reliance on = {0};
        for (uint32_t s = 0; s < instruction->source_count; s++) {
            const ptx_operand *operand = sources_of(&analysis->code, instruction) + s;
            ptx_value value = read_operand(machine, operand, instruction->source_bits);
            on = rely_on_both(on, value->on);
            if (s < 4)
                sources[s] = value;
            if (operand->kind >= OPERAND_THREAD)
                analysis->used |= value->on.depends;
        }
        if (!machine->is_probing)
            record(analysis, node, i, sources);
        write_results(machine, instruction, sources, on);
    }
}
