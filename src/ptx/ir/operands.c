/* What the names in a function's body mean, and the operands made of them. */
#include "base/error.h"
#include "ptx/ir/decoder.h"

enum { MAX_OPERANDS_EACH = 1024, MAX_INDEX_DIGITS = 9 };

void lca_decoder_define(ptx_decoder *d, ptx_span name, uint32_t scope, ptx_operand meaning)
{
    ptx_operand *symbol = ARENA_PUSH(d->arena, d->symbols, d->symbol_count);
    if (symbol) {
        *symbol = meaning;
        lca_names_set(d->arena, &d->names, name, scope, d->symbol_count);
    }
}

ptx_operand lca_decoder_register(ptx_decoder *d)
{
    return (ptx_operand){.kind = OPERAND_REGISTER, .index = d->code->register_count++};
}

ptx_operand lca_decoder_unknown(ptx_decoder *d, ptx_span name)
{
    ptx_span *added = ARENA_PUSH(d->arena, d->code->unknowns, d->code->unknown_count);
    if (added)
        *added = name;
    return (ptx_operand){.kind = OPERAND_UNKNOWN, .index = d->code->unknown_count - 1};
}

static ptx_operand add_variable(ptx_decoder *d, const ptx_variable *variable)
{
    ptx_variable *added = ARENA_PUSH(d->arena, d->code->variables, d->code->variable_count);
    if (added)
        *added = *variable;
    return (ptx_operand){.kind = OPERAND_VARIABLE, .index = d->code->variable_count - 1};
}

/* The parts of a vector register have names of their own, so it is left unknown. */
static void declare_registers(ptx_decoder *d, ptx_frame *f)
{
    ptx_lexer *lexer = &f->lexer;
    bool is_vector = false;
    for (; lexer->kind == TOKEN_WORD && lexer->text.at[0] == '.'; lca_lexer_next(lexer))
        is_vector |= memchr(lexer->text.at, 'v', lexer->text.length) != NULL;
    do {
        ptx_span name = lexer->text;
        if (!lca_lexer_accept(lexer, TOKEN_WORD))
            return;
        if (!lca_lexer_accept(lexer, '<')) {
            lca_decoder_define(d, name, f->scope,
                               is_vector ? lca_decoder_unknown(d, name) : lca_decoder_register(d));
        } else {
            uint32_t count = (uint32_t)lca_lexer_number(lexer) & INT32_MAX;
            lca_names_set(d->arena, &d->ranges, name, f->scope, is_vector ? 1 : count + 1);
            lca_lexer_accept(lexer, '>');
        }
    } while (lca_lexer_accept(lexer, ',') && !lca_decoder_stopped(d));
}

bool lca_decoder_declare(ptx_decoder *d, ptx_frame *f)
{
    ptx_span word = f->lexer.text;
    ptx_span first = lca_span_take_part(&word);
    ptx_variable variable;
    if (span_is(first, "reg")) {
        declare_registers(d, f);
        return true;
    }
    if (lca_ptx_space(first) == SPACE_GENERIC || !lca_ptx_read_variable(&f->lexer, &variable))
        return false;
    lca_decoder_define(d, variable.name, f->scope,
                       variable.space == SPACE_PARAMETER
                           ? (ptx_operand){.kind = OPERAND_ARGUMENT, .index = d->symbol_count}
                           : add_variable(d, &variable));
    return true;
}

static ptx_operand special_register(ptx_decoder *d, ptx_span name)
{
    static const char *const indices[] = {"%tid.", "%ctaid.", "%ntid.", "%nctaid."};
    uint32_t axis = (uint32_t)(name.at[name.length - 1] - 'x');
    for (size_t i = 0; axis < AXES && i < LCA_COUNT(indices); i++)
        if (span_is((ptx_span){name.at, name.length - 1}, indices[i]))
            return (ptx_operand){.kind = (uint8_t)(OPERAND_THREAD + i), .index = axis};
    if (span_is(name, "WARP_SZ"))
        return (ptx_operand){.kind = OPERAND_NUMBER, .number = WARP};
    if (span_is(name, "%laneid") || span_is(name, "%warpid"))
        return (ptx_operand){.kind = name.at[1] == 'l' ? OPERAND_LANE : OPERAND_WARP};
    return lca_decoder_unknown(d, name);
}

/* Whether a declaration such as "%r<9>" in this very scope covers the name. */
static bool is_in_range(const ptx_decoder *d, ptx_span name, uint32_t scope)
{
    uint32_t index = 0;
    for (uint32_t unit = 1, digits = 0; digits < MAX_INDEX_DIGITS && name.length > 1; digits++) {
        uint32_t digit = (uint32_t)(name.at[--name.length] - '0');
        if (digit > 9)
            break;
        index += digit * unit;
        unit *= 10;
        if (index + 1 < lca_names_get(&d->ranges, name, scope))
            return true;
    }
    return false;
}

ptx_operand lca_decoder_named(ptx_decoder *d, const ptx_frame *f, ptx_span name, bool is_written)
{
    ptx_operand meaning;
    for (uint32_t scope = f->scope;; scope = d->scopes[scope].parent) {
        uint32_t number = lca_names_get(&d->names, name, scope);
        if (number)
            return d->symbols[number - 1];
        if (is_in_range(d, name, scope)) {
            meaning = lca_decoder_register(d);
            lca_decoder_define(d, name, scope, meaning);
            return meaning;
        }
        if (scope == f->outermost)
            break;
    }
    const ptx_variable *variable = lca_ptx_variable(d->module, name);
    const uint32_t module_scope = UINT32_MAX;
    uint32_t number = variable ? lca_names_get(&d->names, name, module_scope) : 0;
    if (number)
        return d->symbols[number - 1];
    /* A plain name that is written with no declaration, as the sink "_" is, is a register. */
    meaning = variable                                           ? add_variable(d, variable)
              : is_written && !memchr(name.at, '.', name.length) ? lca_decoder_register(d)
                                                                 : special_register(d, name);
    lca_decoder_define(d, name, variable ? module_scope : f->outermost, meaning);
    return meaning;
}

static bool ends_operand(int kind)
{
    return kind == TOKEN_END || (kind < TOKEN_WORD && strchr(",;]}|", kind));
}

/* Anything more than a name, a number or their sum, such as "4*8" or "1.5", is unknown. */
ptx_operand lca_decoder_operand(ptx_decoder *d, ptx_frame *f, bool is_written)
{
    ptx_lexer *lexer = &f->lexer;
    bool negated = lca_lexer_accept(lexer, '!');
    const ptx_span first = lexer->text;
    ptx_operand operand = {.kind = OPERAND_NUMBER};
    if (lca_lexer_accept(lexer, TOKEN_WORD)) {
        operand = lca_decoder_named(d, f, first, is_written);
        operand.negated = negated;
        if (!lca_lexer_accept(lexer, '+') && lexer->kind != '-')
            return operand;
    }
    bool is_negative = lca_lexer_accept(lexer, '-');
    if (lexer->kind == TOKEN_NUMBER && !memchr(lexer->text.at, '.', lexer->text.length)) {
        uint64_t magnitude = lca_lexer_number(lexer);
        operand.number =
            (int64_t)((uint64_t)operand.number + (is_negative ? -magnitude : magnitude));
        if (ends_operand(lexer->kind) && !negated)
            return operand;
    }
    while (!ends_operand(lexer->kind))
        lca_lexer_next(lexer);
    return lca_decoder_unknown(d, first);
}

void lca_decoder_add(ptx_decoder *d, ptx_operand operand)
{
    ptx_operand *added = ARENA_PUSH(d->arena, d->code->operands, d->code->operand_count);
    if (added)
        *added = operand;
}

ptx_span lca_decoder_operands(ptx_decoder *d, ptx_frame *f, ptx_instruction *instruction)
{
    static const ptx_span carry = {"carry flag", sizeof "carry flag" - 1};
    ptx_lexer *lexer = &f->lexer;
    ptx_span base = {0};
    bool in_results = instruction->has_result && lexer->kind != '[';
    bool in_vector = false;
    instruction->operands = d->code->operand_count;
    while (lexer->kind != TOKEN_END && !lca_lexer_accept(lexer, ';')) {
        if (lexer->kind == '{' || lexer->kind == '}') {
            in_vector = lexer->kind == '{';
            lca_lexer_next(lexer);
        } else if (lca_lexer_accept(lexer, ',')) {
            if (in_results && !in_vector && instruction->modifiers & MODIFIER_CARRY_OUT) {
                lca_decoder_add(d, lca_decoder_named(d, f, carry, true));
                instruction->result_count++;
            }
            in_results &= in_vector;
        } else if (lca_lexer_accept(lexer, '[')) {
            base = lexer->text;
        } else if (ends_operand(lexer->kind)) {
            lca_lexer_next(lexer);
        } else if (instruction->result_count + instruction->source_count >= MAX_OPERANDS_EACH) {
            instruction->op = OP_UNKNOWN;
            lca_lexer_next(lexer);
        } else {
            lca_decoder_add(d, lca_decoder_operand(d, f, in_results));
            ++*(in_results ? &instruction->result_count : &instruction->source_count);
        }
    }
    if (instruction->modifiers & MODIFIER_CARRY_IN) {
        lca_decoder_add(d, lca_decoder_named(d, f, carry, false));
        instruction->source_count++;
    }
    return base;
}

ptx_operand lca_decoder_slot(ptx_decoder *d, ptx_operand address, uint32_t bytes, bool is_written)
{
    bool is_argument = address.kind == OPERAND_ARGUMENT;
    const ptx_span area = span_of(is_argument ? "argument" : "stack");
    const ptx_span owner = span_of("owner");
    uint64_t place = (uint64_t)address.index << 32 | (uint32_t)address.number;
    uint32_t number = lca_names_get(&d->slots, area, place);
    if (!number) {
        number = ++d->code->register_count;
        lca_names_set(d->arena, &d->slots, area, place, number);
    }
    /* Each byte of an argument remembers the slot and width of the store that covers it. */
    uint32_t mark = is_written ? number * WARP + bytes : lca_names_get(&d->slots, owner, place);
    for (uint32_t byte = 0; is_argument && byte < bytes; byte++) {
        uint32_t old = lca_names_get(&d->slots, owner, place + byte);
        if (is_written)
            lca_names_set(d->arena, &d->slots, owner, place + byte, old && old != mark ? 1 : mark);
        else if (old != mark || mark / WARP != number)
            return lca_decoder_unknown(d, span_of("part of a function's argument"));
    }
    return (ptx_operand){.kind = OPERAND_REGISTER, .index = number - 1};
}
