#include "ptx/profile/machine.h"

bool lca_machine_start(ptx_machine *machine, ptx_analysis *analysis)
{
    const ptx_code *code = &analysis->code;
    *machine = (ptx_machine){.analysis = analysis};
    machine->slot_of = ARENA_ARRAY(analysis->arena, uint32_t, code->register_count);
    machine->slots = ARENA_ARRAY(analysis->arena, ptx_value, code->register_count);
    if (!machine->slot_of || !machine->slots)
        return false;
    uint32_t *writes = machine->slot_of;
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const ptx_operand *results = results_of(code, &code->instructions[i]);
        for (uint32_t r = 0; r < code->instructions[i].result_count; r++)
            if (results[r].kind == OPERAND_REGISTER)
                writes[results[r].index]++;
    }
    uint32_t last = code->register_count;
    for (uint32_t i = 0; i < code->register_count; i++)
        machine->slot_of[i] = writes[i] > 1 ? machine->changing_count++ : --last;
    return true;
}

static ptx_value read_register(ptx_machine *machine, uint32_t index)
{
    ptx_value *slot = &machine->slots[machine->slot_of[index]];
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
        return read_register(machine, operand->index);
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

static void record_use(ptx_analysis *analysis, ptx_use use)
{
    if (use.space != SPACE_GLOBAL && use.space != SPACE_SHARED)
        return;
    ptx_use *added = ARENA_PUSH(analysis->arena, analysis->uses, analysis->use_count);
    if (added)
        *added = use;
}

static void record_memory(ptx_analysis *analysis, const ptx_node *node, uint32_t index,
                          const ptx_value sources[4], ptx_value predicate)
{
    const ptx_instruction *instruction = &analysis->code.instructions[index];
    ptx_use use = {.node = node, .guards = analysis->nodes[node->index].guards};
    if (predicate)
        use.guards = lca_guard_add(analysis->arena, use.guards, predicate);
    use.address = sources[0];
    use.space = space_of(analysis, instruction->space, use.address);
    if (use.space == SPACE_GLOBAL && instruction->op == OP_LOAD &&
        is_in_small_table(analysis, use.address))
        use.space = SPACE_CONSTANT;
    use.width = instruction->lanes * instruction->bits / 8U;
    use.kind = instruction->op == OP_LOAD     ? LCA_LOAD
               : instruction->op != OP_ATOMIC ? LCA_STORE
               : instruction->is_float        ? LCA_FLOAT_ATOMIC
                                              : LCA_ATOMIC;
    if (instruction->op == OP_COPY_TO_SHARED) {
        if (instruction->source_count < 3 || !is_number(sources[2]))
            return;
        use.width = (uint8_t)sources[2]->constant;
        record_use(analysis, use);
        use = (ptx_use){node, use.guards, sources[1], LCA_LOAD, SPACE_GLOBAL, use.width};
    }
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

static void record(ptx_analysis *analysis, const ptx_node *node, uint32_t index,
                   const ptx_value sources[4], ptx_value predicate)
{
    const ptx_instruction *instruction = &analysis->code.instructions[index];
    uint32_t count = instruction->source_count;
    switch (instruction->op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
    case OP_COPY_TO_SHARED:
        record_memory(analysis, node, index, sources, predicate);
        break;
    case OP_MULTIPLY:
    case OP_MULTIPLY_ADD:
    case OP_SHIFT_LEFT:
        record_index_width(analysis, instruction, sources);
        break;
    case OP_SHUFFLE:
    case OP_MATRIX:
        if (instruction->op == OP_MATRIX || !instruction->is_synchronised ||
            (count && count <= 4 && is_number(sources[count - 1]) &&
             (uint32_t)sources[count - 1]->constant == UINT32_MAX))
            analysis->traits.flags |= LCA_TRAITS_WHOLE_WARPS;
        break;
    case OP_BARRIER: /* Its second operand is how many threads it waits for. */
        if (count >= 2U + instruction->has_result && is_number(sources[1]))
            raise_limit(&analysis->traits.min_block_threads, sources[1]->constant);
        break;
    default:
        break;
    }
}

static void record_test(ptx_analysis *analysis, ptx_value test)
{
    if (test->kind == VALUE_NOT)
        test = test->a;
    if (test->kind == VALUE_AND) {
        record_test(analysis, test->a);
        record_test(analysis, test->b);
    } else if (test->kind == VALUE_NEGATIVE || test->kind == VALUE_ZERO) {
        ptx_value *added = lca_arena_push(analysis->arena, &analysis->tests, &analysis->test_count,
                                          sizeof(void *));
        if (added)
            *added = test;
    }
}

static void write_results(ptx_machine *machine, const ptx_instruction *instruction,
                          const ptx_value sources[4], ptx_reliance on, ptx_value predicate)
{
    ptx_analysis *analysis = machine->analysis;
    ptx_values *pool = analysis->pool;
    const ptx_operand *results = results_of(&analysis->code, instruction);
    if (instruction->op == OP_ATOMIC || instruction->op == OP_TEXTURE)
        on = rely_on_both(on, rely_wholly(ON_THREADS | ON_BLOCKS | ON_DATA | ON_LOOPS));
    for (uint32_t r = 0; r < instruction->result_count; r++) {
        if (results[r].kind != OPERAND_REGISTER)
            continue;
        ptx_value value = instruction->op == OP_LOAD
                              ? loaded_value(analysis, instruction, sources[0], r)
                          : r == 0 ? lca_ptx_compute(pool, instruction, sources)
                                   : NULL;
        if (!value)
            value = lca_value_opaque(pool, on);
        if (instruction->op == OP_COMPARE && !machine->is_probing)
            record_test(analysis, value);
        uint32_t slot = machine->slot_of[results[r].index];
        if (predicate && slot < machine->changing_count && machine->slots[slot])
            value = lca_value_choice(pool, predicate, value, machine->slots[slot]);
        machine->slots[slot] = value;
    }
}

void lca_machine_run(ptx_machine *machine, const ptx_node *node)
{
    ptx_analysis *analysis = machine->analysis;
    ptx_values *pool = analysis->pool;
    for (uint32_t i = node->first; i < node->end; i++) {
        const ptx_instruction *instruction = &analysis->code.instructions[i];
        if (!lca_values_spend(pool, 1U + instruction->source_count + instruction->result_count))
            return;
        ptx_value predicate = instruction->predicate.kind == OPERAND_NONE
                                  ? NULL
                                  : read_operand(machine, &instruction->predicate, 1);
        if (instruction->op == OP_BRANCH && node->next[NOT_TAKEN])
            analysis->nodes[node->index].condition = predicate;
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
        if (!machine->is_probing && predicate != pool->zero)
            record(analysis, node, i, sources, predicate);
        write_results(machine, instruction, sources, on, predicate);
    }
}
