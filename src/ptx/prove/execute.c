/* One instruction: its results as expressions, and its effect. prove.c has turned away the rest. */
#include "ptx/prove/prover.h"

/* Names of opaque atoms. An instruction's own is a hash of its word. */
enum { NAME_LIST = 1, NAME_PART, NAME_VARIABLE, NAME_UNDEFINED, NAME_FRESH };

enum { MAX_PARAMETER_BYTES = 1 << 15 };

static expr leaf(prover *p, int64_t name, uint32_t index, uint32_t own)
{
    return lca_expr_atom(&p->pool, (struct expr_node){.kind = EXPR_OPAQUE,
                                                      .bits = index,
                                                      .number = name,
                                                      .own = own,
                                                      .low = -INFINITY,
                                                      .high = INFINITY});
}

/* Equal to no other value, so that it cannot cancel against one. */
static expr fresh(prover *p, uint32_t own)
{
    return leaf(p, NAME_FRESH, p->pool.count, own);
}

static expr base_of(prover *p, const ptx_operand *operand)
{
    uint32_t definition = definition_of(p->code, p->ssa, operand);
    switch (operand->kind) {
    case OPERAND_NUMBER:
        return p->pool.zero;
    case OPERAND_REGISTER:
        return definition && p->values[definition] ? p->values[definition]
                                                   : leaf(p, NAME_UNDEFINED, 0, ON_DATA);
    case OPERAND_VARIABLE:
        return leaf(p, NAME_VARIABLE, operand->index,
                    p->code->variables[operand->index].space == SPACE_LOCAL ? ON_STACK : 0);
    case OPERAND_PARAMETER:
        return leaf(p, NAME_VARIABLE, ~operand->index, 0);
    case OPERAND_THREAD:
    case OPERAND_BLOCK:
    case OPERAND_BLOCK_SIDE:
    case OPERAND_GRID_SIDE:
    case OPERAND_LANE:
        return p->registers[operand->kind][operand->index];
    default:
        return fresh(p, ON_UNKNOWN);
    }
}

static expr source(prover *p, const ptx_instruction *instruction, uint32_t index)
{
    const ptx_operand *operand = &sources_of(p->code, instruction)[index];
    expr value = expr_plus(&p->pool, base_of(p, operand), operand->number);
    return operand->negated ? expr_not(&p->pool, lca_expr_truth(&p->pool, value)) : value;
}

static void set_result(prover *p, const ptx_instruction *instruction, uint32_t index, expr value)
{
    const ptx_operand *operand = &results_of(p->code, instruction)[index];
    if (operand->kind == OPERAND_REGISTER)
        p->values[definition_of(p->code, p->ssa, operand)] = value;
}

static int64_t name_of(const ptx_instruction *instruction)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < instruction->word.length; i++)
        hash = hash_step(hash, (unsigned char)instruction->word.at[i]);
    return (int64_t)hash;
}

/* One expression for an instruction applied to its sources. */
static expr applied(prover *p, const ptx_instruction *instruction)
{
    ptx_op op = instruction->op;
    uint32_t count = instruction->source_count;
    bool commutes = count >= 2 && (op == OP_ADD || op == OP_MULTIPLY || op == OP_MULTIPLY_ADD ||
                                   op == OP_AND || op == OP_OR || op == OP_XOR);
    expr others = NULL;
    for (uint32_t i = 2; i < count; i++)
        others = lca_expr_opaque(&p->pool, NAME_LIST, others, source(p, instruction, i), NULL);
    return lca_expr_atom(&p->pool,
                         (struct expr_node){.kind = commutes ? EXPR_COMMUTES : EXPR_OPAQUE,
                                            .number = name_of(instruction),
                                            .a = count ? source(p, instruction, 0) : NULL,
                                            .b = count > 1 ? source(p, instruction, 1) : NULL,
                                            .c = others,
                                            .low = -INFINITY,
                                            .high = INFINITY});
}

/* A load extends its value to the width of the register. */
static void set_parts(prover *p, const ptx_instruction *instruction, expr whole, bool extends)
{
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        expr part = whole;
        if (instruction->result_count > 1)
            part = lca_expr_atom(
                &p->pool, (struct expr_node){.kind = EXPR_OPAQUE,
                                             .bits = i * UINT16_MAX + instruction->result_count,
                                             .number = NAME_PART,
                                             .a = whole,
                                             .own = whole->own,
                                             .low = -INFINITY,
                                             .high = INFINITY});
        if (extends && !instruction->is_float && instruction->bits >= 8 && instruction->bits < 64)
            part = lca_prover_integer(p, part, instruction->bits, instruction->is_result_signed);
        set_result(p, instruction, i, part);
    }
}

/* A value from outside the thread's registers. With no race, it is the same for the same `key`
 * until the thread writes, or in the next trip of a loop. */
static expr fetched(prover *p, const ptx_instruction *instruction, expr key, uint32_t own)
{
    uint32_t writes = instruction->is_read_only ? 0 : p->writes;
    own |= ON_DATA | (p->loop ? ON_LOOP : 0) | (instruction->bits >= 64 ? ON_POINTER : 0);
    return lca_expr_atom(
        &p->pool,
        (struct expr_node){.kind = EXPR_OPAQUE,
                           .bits = writes,
                           .number = name_of(instruction),
                           .a = key,
                           .b = lca_expr_number(&p->pool, p->loop),
                           .c = writes || own & ON_LANE ? lca_sweep_element(p, false) : NULL,
                           .own = own,
                           .low = -INFINITY,
                           .high = INFINITY});
}

/* The parameter at a fixed offset into which an address points, counted from 1; else 0. */
static uint32_t parameter_at(const prover *p, expr address)
{
    expr base = address->term_count == 1 ? address->terms->atom : p->pool.zero;
    bool is_fixed = base->kind == EXPR_OPAQUE && base->number == NAME_VARIABLE &&
                    base->bits >= p->code->variable_count && address->terms->factor == 1 &&
                    (uint64_t)address->constant < MAX_PARAMETER_BYTES;
    return is_fixed ? ~base->bits + 1 : 0;
}

static void load_arguments(prover *p, const ptx_instruction *load, uint32_t index, int64_t offset)
{
    for (uint32_t i = 0; i < load->result_count; i++) {
        struct expr_node model = {.kind = EXPR_ARGUMENT, .bits = load->bits};
        model.number = (int64_t)index << 32 | (offset + i * load->bits / 8);
        expr value = lca_expr_atom(&p->pool, model);
        set_result(p, load, i,
                   load->bits < 64
                       ? lca_prover_integer(p, value, load->bits, load->is_result_signed)
                       : value);
    }
}

static void load(prover *p, const ptx_instruction *instruction, expr address)
{
    uint32_t parameter = parameter_at(p, address);
    if (parameter && instruction->bits <= 64) {
        load_arguments(p, instruction, parameter - 1, address->constant);
        return;
    }
    expr value =
        instruction->space == SPACE_CONSTANT || instruction->space == SPACE_PARAMETER
            ? lca_expr_atom(&p->pool,
                            (struct expr_node){.kind = EXPR_CONSTANT,
                                               .number = name_of(instruction),
                                               .a = address,
                                               .own = instruction->bits >= 64 ? ON_POINTER : 0,
                                               .low = -INFINITY,
                                               .high = INFINITY})
            : fetched(p, instruction, address, 0);
    lca_prover_note(p, (prover_effect){EFFECT_READ, value, address, NULL});
    set_parts(p, instruction, value, true);
}

static void write_memory(prover *p, const ptx_instruction *instruction)
{
    expr address = source(p, instruction, 0);
    expr what = applied(p, instruction);
    expr stored = instruction->source_count == 2 ? source(p, instruction, 1) : what;
    bool is_atomic = instruction->op == OP_ATOMIC;
    bool is_own = address->term_count == 1 && address->terms->atom->own == ON_STACK;
    uint32_t signals = MODIFIER_ORDERS | MODIFIER_SYSTEM | (is_atomic ? 0 : MODIFIER_VOLATILE);
    p->hazards |= (instruction->modifiers & signals ? PROOF_SIGNALS : 0) |
                  (is_atomic && instruction->is_float ? PROOF_FLOAT_ORDER : 0) |
                  (instruction->op == OP_SURFACE_STORE ? PROOF_SURFACES : 0);
    for (uint32_t i = 0; i < address->term_count && instruction->space != SPACE_LOCAL; i++)
        p->written |= address->terms[i].factor == 1 ? address->terms[i].atom->depends : 0;
    effect_kind kind = is_own ? EFFECT_PRIVATE : is_atomic ? EFFECT_UPDATE : EFFECT_WRITE;
    lca_prover_note(p, (prover_effect){kind, what, address, stored});
    set_parts(p, instruction, fresh(p, ON_ARRIVAL), false);
}

/* The stack may be reached through pointers too, so a slot is read and written as memory. */
static void move_slot(prover *p, const ptx_instruction *move)
{
    bool is_load = move->word.at[0] == 'l';
    expr slot = leaf(p, NAME_VARIABLE,
                     (is_load ? sources_of(p->code, move) : results_of(p->code, move))->index,
                     ON_STACK | ON_DATA);
    if (is_load)
        set_parts(p, move, fetched(p, move, slot, 0), true);
    else
        lca_prover_note(p, (prover_effect){.kind = EFFECT_PRIVATE,
                                           .what = lca_expr_opaque(&p->pool, NAME_LIST, slot,
                                                                   applied(p, move), NULL)});
}

static void compute(prover *p, const ptx_instruction *instruction)
{
    expr result = NULL;
    if (instruction->result_count == 1 && instruction->source_count - 1U < 3) {
        expr sources[3];
        for (uint32_t i = 0; i < 3; i++)
            sources[i] = i < instruction->source_count ? source(p, instruction, i) : p->pool.zero;
        result = lca_prover_compute(p, instruction, sources);
    }
    bool loads_argument = instruction->op == OP_MOVE && instruction->word.at[0] == 'l';
    set_parts(p, instruction, result ? result : applied(p, instruction), loads_argument);
}

void lca_prover_execute(prover *p, const ptx_instruction *instruction)
{
    expr value;
    p->at = instruction;
    switch (instruction->op) {
    case OP_BRANCH:
    case OP_EXIT:
    case OP_EFFECT:
        break;
    case OP_LOAD:
        load(p, instruction, source(p, instruction, 0));
        break;
    case OP_TEXTURE:
        value = fetched(p, instruction, applied(p, instruction), 0);
        lca_prover_note(p, (prover_effect){.kind = EFFECT_READ, .what = value});
        set_parts(p, instruction, value, false);
        break;
    case OP_STORE:
    case OP_ATOMIC:
    case OP_SURFACE_STORE:
        write_memory(p, instruction);
        break;
    case OP_SHUFFLE:
    case OP_SYNC_WARP:
        value = fetched(p, instruction, applied(p, instruction), ON_LANE | ON_INDEX);
        lca_prover_note(p, (prover_effect){.kind = EFFECT_PRIVATE, .what = value});
        set_parts(p, instruction, value, false);
        break;
    case OP_CALL:
    case OP_TRAP:
        p->hazards |= instruction->op == OP_CALL ? PROOF_PRINTS : 0;
        lca_prover_note(p, (prover_effect){.kind = EFFECT_UPDATE, .what = applied(p, instruction)});
        break;
    default:
        if (instruction->op == OP_MOVE && instruction->space == SPACE_LOCAL &&
            !span_starts(instruction->word, "cvta"))
            move_slot(p, instruction);
        else
            compute(p, instruction);
        break;
    }
}
