/* From a kernel's text to its instructions. Calls are written in line, and their arguments and
 * the stack slots of unoptimised code become registers, so that later passes see only registers. */
#include "base/error.h"
#include "ptx/profile/instructions.h"

enum {
    MAX_INSTRUCTIONS = 1 << 18,
    MAX_OPERANDS = 1 << 21,
    MAX_OPERANDS_EACH = 1024,
    MAX_BYTES = 64 << 20, /* Of text, counting a function once for each call. */
    MAX_NESTING = 64      /* Of braces and calls together. */
};

typedef struct scope {
    uint32_t parent; /* Itself, for the outermost scope of a function. */
    uint32_t depth;
} scope;

typedef struct jump {
    ptx_span label;
    uint32_t scope;
    uint32_t instruction;
} jump;

/* One function while it is read. */
typedef struct frame {
    const ptx_function *function;
    const struct frame *caller;
    ptx_lexer lexer;
    ptx_lexer switch_targets;
    uint32_t outermost;
    uint32_t scope;
    jump *jumps;
    uint32_t jump_count;
} frame;

typedef struct decoder {
    ptx_arena *arena;
    const ptx_module *module;
    ptx_code *code;
    ptx_names names; /* To symbols, from 1. */
    ptx_names labels;
    ptx_names slots;
    ptx_operand *symbols;
    uint32_t symbol_count;
    scope *scopes;
    uint32_t scope_count;
    size_t bytes_read;
} decoder;

/* Where a return goes. No label can have this name. */
static const ptx_span end_label = {"}", 1};

static void read_body(decoder *d, frame *f);

static bool has_stopped(decoder *d)
{
    d->code->is_too_long |= d->code->instruction_count > MAX_INSTRUCTIONS ||
                            d->code->operand_count > MAX_OPERANDS || d->bytes_read > MAX_BYTES ||
                            d->symbol_count + d->scope_count + d->labels.count > MAX_OPERANDS;
    return d->code->is_too_long || d->arena->failed;
}

static void open_scope(decoder *d, frame *f, bool is_outermost)
{
    uint32_t depth = d->scope_count ? d->scopes[f->scope].depth + 1 : 0;
    scope *added = ARENA_PUSH(d->arena, d->scopes, d->scope_count);
    if (!added)
        return;
    *added = (scope){is_outermost ? d->scope_count - 1 : f->scope, depth};
    f->scope = d->scope_count - 1;
    if (is_outermost)
        f->outermost = f->scope;
    d->code->is_too_long |= depth > MAX_NESTING;
}

static uint32_t look_up(const decoder *d, const ptx_names *names, ptx_span name, uint32_t from)
{
    for (uint32_t at = from;; at = d->scopes[at].parent) {
        uint32_t number = lca_names_get(names, name, at);
        if (number || d->scopes[at].parent == at)
            return number;
    }
}

static ptx_operand define(decoder *d, ptx_span name, uint32_t in_scope, ptx_operand meaning)
{
    ptx_operand *symbol = ARENA_PUSH(d->arena, d->symbols, d->symbol_count);
    if (symbol) {
        *symbol = meaning;
        lca_names_set(d->arena, &d->names, name, in_scope, d->symbol_count);
    }
    return meaning;
}

static ptx_operand add_variable(decoder *d, const ptx_variable *variable)
{
    ptx_variable *added = ARENA_PUSH(d->arena, d->code->variables, d->code->variable_count);
    if (added)
        *added = *variable;
    return (ptx_operand){.kind = OPERAND_VARIABLE, .index = d->code->variable_count - 1};
}

static ptx_operand special_register(ptx_span name)
{
    static const char *const indices[] = {"%tid.", "%ctaid.", "%ntid.", "%nctaid."};
    uint32_t axis = (uint32_t)(name.at[name.length - 1] - 'x');
    for (size_t i = 0; axis < AXES && i < LCA_COUNT(indices); i++)
        if (span_starts(name, indices[i]))
            return (ptx_operand){.kind = (uint8_t)(OPERAND_THREAD + i), .index = axis};
    if (span_is(name, "WARP_SZ"))
        return (ptx_operand){.kind = OPERAND_NUMBER, .number = WARP};
    if (span_is(name, "%laneid"))
        return (ptx_operand){.kind = OPERAND_LANE};
    return (ptx_operand){.kind = span_is(name, "%warpid") ? OPERAND_WARP : OPERAND_NONE};
}

/* A name that nothing declares is a register: their declarations are not read. */
static ptx_operand operand_named(decoder *d, const frame *f, ptx_span name)
{
    uint32_t number = look_up(d, &d->names, name, f->scope);
    if (number)
        return d->symbols[number - 1];
    const ptx_variable *variable = lca_ptx_variable(d->module, name);
    if (variable) {
        number = lca_names_get(&d->names, name, 0);
        return number ? d->symbols[number - 1] : define(d, name, 0, add_variable(d, variable));
    }
    ptx_operand meaning = special_register(name);
    if (meaning.kind == OPERAND_NONE)
        meaning = (ptx_operand){.kind = OPERAND_REGISTER, .index = d->code->register_count++};
    return define(d, name, f->outermost, meaning);
}

static int64_t read_signed(ptx_lexer *lexer)
{
    bool is_negative = lca_lexer_accept(lexer, '-');
    uint64_t magnitude = lca_lexer_number(lexer);
    return (int64_t)(is_negative ? 0 - magnitude : magnitude);
}

static ptx_operand read_operand(decoder *d, frame *f)
{
    ptx_lexer *lexer = &f->lexer;
    bool negated = lca_lexer_accept(lexer, '!');
    ptx_operand operand = {.kind = OPERAND_UNKNOWN};
    if (lexer->kind == '-' || lexer->kind == TOKEN_NUMBER)
        return (ptx_operand){.kind = OPERAND_NUMBER, .number = read_signed(lexer)};
    if (lexer->kind == TOKEN_WORD)
        operand = operand_named(d, f, lexer->text);
    lca_lexer_next(lexer);
    operand.negated = negated;
    if (lca_lexer_accept(lexer, '+') || lexer->kind == '-')
        operand.number = read_signed(lexer);
    return operand;
}

static void add_operand(decoder *d, ptx_operand operand)
{
    ptx_operand *added = ARENA_PUSH(d->arena, d->code->operands, d->code->operand_count);
    if (added)
        *added = operand;
}

/* Vectors and addresses are flattened. Gives the name that stands first in an address. */
static ptx_span read_operands(decoder *d, frame *f, ptx_instruction *instruction)
{
    ptx_lexer *lexer = &f->lexer;
    ptx_span base = {0};
    bool in_results = instruction->has_result && lexer->kind != '[';
    bool in_vector = false;
    instruction->operands = d->code->operand_count;
    while (lexer->kind != TOKEN_END && !lca_lexer_accept(lexer, ';')) {
        if (lca_lexer_accept(lexer, '{')) {
            in_vector = true;
        } else if (lca_lexer_accept(lexer, '}')) {
            in_vector = false;
        } else if (lca_lexer_accept(lexer, ',')) {
            in_results &= in_vector;
        } else if (lca_lexer_accept(lexer, '[')) {
            base = lexer->text;
        } else if (lexer->kind == ']' || lexer->kind == '|' ||
                   instruction->result_count + instruction->source_count >= MAX_OPERANDS_EACH) {
            lca_lexer_next(lexer);
        } else {
            add_operand(d, read_operand(d, f));
            ++*(in_results ? &instruction->result_count : &instruction->source_count);
        }
    }
    return base;
}

static void emit(decoder *d, ptx_instruction instruction)
{
    ptx_instruction *added =
        ARENA_PUSH(d->arena, d->code->instructions, d->code->instruction_count);
    if (added)
        *added = instruction;
}

static void emit_jump(decoder *d, frame *f, ptx_operand predicate, ptx_span label)
{
    jump *added = ARENA_PUSH(d->arena, f->jumps, f->jump_count);
    if (added)
        *added = (jump){label, f->scope, d->code->instruction_count};
    emit(d, (ptx_instruction){.op = OP_BRANCH, .predicate = predicate, .target = UINT32_MAX});
}

static ptx_operand slot_register(decoder *d, ptx_operand address, uint32_t offset)
{
    const ptx_span area = span_of(address.kind == OPERAND_ARGUMENT ? "argument" : "stack");
    uint64_t place = (uint64_t)address.index << 32 | ((uint32_t)address.number + offset);
    uint32_t number = lca_names_get(&d->slots, area, place);
    if (!number) {
        number = ++d->code->register_count;
        lca_names_set(d->arena, &d->slots, area, place, number);
    }
    return (ptx_operand){.kind = OPERAND_REGISTER, .index = number - 1};
}

static void emit_slot_moves(decoder *d, const ptx_instruction *access)
{
    bool is_load = access->op == OP_LOAD;
    ptx_operand address = sources_of(d->code, access)[0];
    uint32_t lanes = is_load ? access->result_count : access->source_count - 1U;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        ptx_operand slot = slot_register(d, address, lane * access->bits / 8);
        ptx_operand other =
            is_load ? results_of(d->code, access)[lane] : sources_of(d->code, access)[1 + lane];
        ptx_instruction move = *access;
        move.op = OP_MOVE;
        move.result_count = move.source_count = 1;
        move.operands = d->code->operand_count;
        add_operand(d, is_load ? other : slot);
        add_operand(d, is_load ? slot : other);
        emit(d, move);
    }
}

/* Gives each declaration in `formals` the meaning of the next name in `actuals`. With no caller
 * they are the kernel's own parameters. */
static void bind(decoder *d, const frame *callee, ptx_span formals, ptx_span actuals)
{
    ptx_lexer formal = lca_lexer_start(formals);
    ptx_lexer actual = lca_lexer_start(actuals);
    ptx_variable variable;
    for (uint32_t i = 0; !has_stopped(d) && lca_ptx_read_variable(&formal, &variable); i++) {
        ptx_operand meaning = {.kind = OPERAND_PARAMETER, .index = i};
        if (callee->caller)
            meaning = actual.kind == TOKEN_WORD ? operand_named(d, callee->caller, actual.text)
                                                : (ptx_operand){.kind = OPERAND_UNKNOWN};
        define(d, variable.name, callee->outermost, meaning);
        lca_lexer_accept(&formal, ',');
        lca_lexer_next(&actual);
        lca_lexer_accept(&actual, ',');
    }
}

static void read_function(decoder *d, const frame *caller, const ptx_function *function,
                          ptx_span results, ptx_span arguments)
{
    frame f = {.function = function, .caller = caller, .scope = caller ? caller->scope : 0};
    d->bytes_read += function->results.length + function->parameters.length + function->body.length;
    open_scope(d, &f, true);
    if (has_stopped(d))
        return;
    bind(d, &f, function->results, results);
    bind(d, &f, function->parameters, arguments);
    f.lexer = lca_lexer_start(function->body);
    f.switch_targets = lca_lexer_start((ptx_span){0});
    read_body(d, &f);
    lca_names_set(d->arena, &d->labels, end_label, f.outermost, d->code->instruction_count + 1);
    for (uint32_t i = 0; i < f.jump_count && !has_stopped(d); i++) {
        uint32_t number = look_up(d, &d->labels, f.jumps[i].label, f.jumps[i].scope);
        d->code->instructions[f.jumps[i].instruction].target = number - 1;
        d->code->is_partial |= !number;
    }
}

static void read_call(decoder *d, frame *f, ptx_operand predicate)
{
    ptx_span results = {0};
    ptx_span arguments = {0};
    if (f->lexer.kind == '(' && lca_lexer_skip_group(&f->lexer, &results))
        lca_lexer_accept(&f->lexer, ',');
    ptx_span name = f->lexer.text;
    lca_lexer_accept(&f->lexer, TOKEN_WORD);
    if (lca_lexer_accept(&f->lexer, ',') && f->lexer.kind == '(')
        lca_lexer_skip_group(&f->lexer, &arguments);
    lca_lexer_skip_statement(&f->lexer);

    const ptx_function *callee = lca_ptx_function(d->module, name);
    for (const frame *active = f; active; active = active->caller)
        if (active->function == callee)
            callee = NULL;
    if (callee) {
        read_function(d, f, callee, results, arguments);
        return;
    }
    bool fails = span_is(name, "__assertfail");
    d->code->is_partial |= !fails && !span_is(name, "vprintf");
    emit(d, (ptx_instruction){.op = fails ? OP_TRAP : OP_CALL, .predicate = predicate});
}

/* A jump through a table becomes a chain of branches on its index. */
static void read_switch(decoder *d, frame *f)
{
    ptx_operand index = read_operand(d, f);
    lca_lexer_skip_statement(&f->lexer);
    ptx_lexer *targets = &f->switch_targets;
    d->code->is_partial |= targets->kind != TOKEN_WORD;
    while (targets->kind == TOKEN_WORD && !has_stopped(d)) {
        ptx_span label = targets->text;
        lca_lexer_next(targets);
        emit_jump(d, f, lca_lexer_accept(targets, ',') ? index : (ptx_operand){0}, label);
    }
}

static void read_instruction(decoder *d, frame *f, ptx_span word, ptx_operand predicate)
{
    ptx_instruction instruction = lca_ptx_opcode(word);
    instruction.predicate = predicate;
    if (instruction.op == OP_CALL) {
        read_call(d, f, predicate);
    } else if (instruction.op == OP_SWITCH) {
        read_switch(d, f);
    } else if (instruction.op == OP_EXIT) {
        emit(d, (ptx_instruction){.op = OP_BRANCH, .predicate = predicate, .target = UINT32_MAX});
        lca_lexer_skip_statement(&f->lexer);
    } else if (instruction.op == OP_BRANCH || instruction.op == OP_RETURN) {
        emit_jump(d, f, predicate, instruction.op == OP_BRANCH ? f->lexer.text : end_label);
        lca_lexer_skip_statement(&f->lexer);
    } else {
        ptx_span base = read_operands(d, f, &instruction);
        bool moves = (instruction.op == OP_LOAD || instruction.op == OP_STORE) &&
                     instruction.source_count && !d->arena->failed;
        if (moves && (span_is(base, "%SP") || span_is(base, "%SPL") ||
                      sources_of(d->code, &instruction)->kind == OPERAND_ARGUMENT))
            emit_slot_moves(d, &instruction);
        else
            emit(d, instruction);
    }
}

static void read_directive(decoder *d, frame *f)
{
    ptx_span word = f->lexer.text;
    ptx_variable variable;
    if (span_is(word, ".loc") || span_is(word, ".file")) {
        lca_lexer_skip_line(&f->lexer);
        return;
    }
    if (span_is(word, ".branchtargets")) {
        lca_lexer_next(&f->lexer);
        f->switch_targets = f->lexer;
    } else if (lca_ptx_space(lca_span_take_part(&word)) != SPACE_GENERIC &&
               lca_ptx_read_variable(&f->lexer, &variable)) {
        define(d, variable.name, f->scope,
               variable.space == SPACE_PARAMETER
                   ? (ptx_operand){.kind = OPERAND_ARGUMENT, .index = d->symbol_count}
                   : add_variable(d, &variable));
    }
    lca_lexer_skip_statement(&f->lexer);
}

static void read_body(decoder *d, frame *f)
{
    ptx_lexer *lexer = &f->lexer;
    while (lexer->kind != TOKEN_END && !has_stopped(d)) {
        ptx_operand predicate = {0};
        if (lca_lexer_accept(lexer, '@'))
            predicate = read_operand(d, f);
        int kind = lexer->kind;
        ptx_span word = lexer->text;
        if (kind == TOKEN_WORD && word.at[0] == '.') {
            read_directive(d, f);
            continue;
        }
        lca_lexer_next(lexer);
        if (kind == '{')
            open_scope(d, f, false);
        else if (kind == '}')
            f->scope = d->scopes[f->scope].parent;
        else if (kind == TOKEN_WORD && lca_lexer_accept(lexer, ':'))
            lca_names_set(d->arena, &d->labels, word, f->scope, d->code->instruction_count + 1);
        else if (kind == TOKEN_WORD)
            read_instruction(d, f, word, predicate);
    }
}

void lca_ptx_decode(ptx_arena *arena, const ptx_module *module, const ptx_function *kernel,
                    ptx_code *code)
{
    *code = (ptx_code){0};
    decoder d = {.arena = arena, .module = module, .code = code};
    add_operand(&d, (ptx_operand){0});
    read_function(&d, NULL, kernel, (ptx_span){0}, (ptx_span){0});
    emit(&d, (ptx_instruction){.op = OP_EXIT});
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        ptx_instruction *instruction = &code->instructions[i];
        if (instruction->target >= code->instruction_count)
            instruction->target = code->instruction_count - 1;
    }
}
