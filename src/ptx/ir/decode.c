/* From a kernel's text to its instructions. Calls are written in line, and their arguments and
 * the stack slots of unoptimised code become registers, so that later passes see only registers. */
#include "ptx/ir/decoder.h"

enum {
    MAX_INSTRUCTIONS = 1 << 18,
    MAX_OPERANDS = 1 << 21,
    MAX_BYTES = 64 << 20, /* Of text, counting a function once for each call. */
    MAX_NESTING = 64,     /* Of braces and calls together. */
    MAX_CALL_SOURCES = 64
};

/* Where a return goes. No label can have this name. */
static const ptx_span end_label = {"}", 1};

static void read_body(ptx_decoder *d, ptx_frame *f);

bool lca_decoder_stopped(ptx_decoder *d)
{
    uint32_t names = d->symbol_count + d->scope_count + d->labels.count + d->ranges.count +
                     d->slots.count + d->site_count + d->code->unknown_count;
    d->code->is_too_long |= d->code->instruction_count > MAX_INSTRUCTIONS ||
                            d->code->operand_count > MAX_OPERANDS || d->bytes_read > MAX_BYTES ||
                            names > MAX_OPERANDS;
    return d->code->is_too_long || d->arena->failed;
}

static void open_scope(ptx_decoder *d, ptx_frame *f, bool is_outermost)
{
    uint32_t depth = d->scope_count ? d->scopes[f->scope].depth + 1 : 0;
    ptx_scope *added = ARENA_PUSH(d->arena, d->scopes, d->scope_count);
    if (!added)
        return;
    *added = (ptx_scope){is_outermost ? d->scope_count - 1 : f->scope, depth};
    f->scope = d->scope_count - 1;
    if (is_outermost)
        f->outermost = f->scope;
    d->code->is_too_long |= depth > MAX_NESTING;
}

static void emit(ptx_decoder *d, const ptx_frame *f, ptx_instruction instruction)
{
    ptx_instruction *added =
        ARENA_PUSH(d->arena, d->code->instructions, d->code->instruction_count);
    if (added) {
        *added = instruction;
        added->place = f->place;
        added->site = f->site;
    }
}

/* Until it is given a target, it leaves the kernel. */
static void emit_branch(ptx_decoder *d, const ptx_frame *f, ptx_operand predicate)
{
    emit(d, f, (ptx_instruction){.op = OP_BRANCH, .predicate = predicate, .target = UINT32_MAX});
}

static void emit_jump(ptx_decoder *d, ptx_frame *f, ptx_operand predicate, ptx_span label)
{
    ptx_jump *added = ARENA_PUSH(d->arena, f->jumps, f->jump_count);
    if (added)
        *added = (ptx_jump){label, f->scope, d->code->instruction_count};
    emit_branch(d, f, predicate);
}

static void emit_slot_moves(ptx_decoder *d, const ptx_frame *f, const ptx_instruction *access)
{
    bool is_load = access->op == OP_LOAD;
    ptx_operand address = sources_of(d->code, access)[0];
    uint32_t lanes = is_load ? access->result_count : access->source_count - 1U;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        ptx_operand slot = lca_decoder_slot(d, address, access->bits / 8U, !is_load);
        ptx_operand other =
            is_load ? results_of(d->code, access)[lane] : sources_of(d->code, access)[1 + lane];
        ptx_instruction move = *access;
        move.op = OP_MOVE;
        move.space = address.kind == OPERAND_ARGUMENT ? SPACE_PARAMETER : SPACE_LOCAL;
        move.result_count = move.source_count = 1;
        move.operands = d->code->operand_count;
        lca_decoder_add(d, is_load ? other : slot);
        lca_decoder_add(d, is_load ? slot : other);
        emit(d, f, move);
        address.number = (uint32_t)address.number + access->bits / 8U;
    }
}

/* Gives each declaration in `formals` the meaning of the next name in `actuals`. With no caller
 * they are the kernel's own parameters. */
static void bind(ptx_decoder *d, const ptx_frame *callee, ptx_span formals, ptx_span actuals)
{
    ptx_lexer formal = lca_lexer_start(formals);
    ptx_lexer actual = lca_lexer_start(actuals);
    ptx_variable variable;
    for (uint32_t i = 0; !lca_decoder_stopped(d) && lca_ptx_read_variable(&formal, &variable);
         i++) {
        ptx_operand meaning = {.kind = OPERAND_PARAMETER, .index = i};
        if (callee->caller && actual.kind == TOKEN_WORD)
            meaning = lca_decoder_named(d, callee->caller, actual.text, false);
        if (callee->caller && meaning.kind != OPERAND_ARGUMENT) {
            meaning = lca_decoder_unknown(d, variable.name);
            emit(d, callee->caller, (ptx_instruction){.op = OP_UNKNOWN, .word = variable.name});
        }
        lca_decoder_define(d, variable.name, callee->outermost, meaning);
        lca_lexer_accept(&formal, ',');
        lca_lexer_next(&actual);
        lca_lexer_accept(&actual, ',');
    }
}

static void resolve(ptx_decoder *d, const ptx_frame *f, const ptx_jump *jump)
{
    uint32_t scope = jump->scope;
    while (scope != f->outermost && !lca_names_get(&d->labels, jump->label, scope))
        scope = d->scopes[scope].parent;
    uint32_t number = lca_names_get(&d->labels, jump->label, scope);
    ptx_instruction *branch = &d->code->instructions[jump->instruction];
    branch->target = number - 1;
    d->code->is_partial |= !number;
}

static void read_function(ptx_decoder *d, const ptx_frame *caller, const ptx_function *function,
                          ptx_span results, ptx_span arguments)
{
    ptx_frame f = {.function = function, .caller = caller};
    if (caller) {
        f.scope = caller->scope;
        f.place = f.site = caller->site;
    }
    d->bytes_read += function->results.length + function->parameters.length + function->body.length;
    open_scope(d, &f, true);
    if (lca_decoder_stopped(d))
        return;
    bind(d, &f, function->results, results);
    bind(d, &f, function->parameters, arguments);
    f.lexer = lca_lexer_start(function->body);
    read_body(d, &f);
    lca_names_set(d->arena, &d->labels, end_label, f.outermost, d->code->instruction_count + 1);
    for (uint32_t i = 0; i < f.jump_count && !lca_decoder_stopped(d); i++)
        resolve(d, &f, &f.jumps[i]);
}

static void emit_call(ptx_decoder *d, const ptx_frame *f, ptx_span name, ptx_span arguments)
{
    bool fails = span_is(name, "__assertfail");
    d->code->is_partial |= !fails && !span_is(name, "vprintf");
    ptx_instruction call = {
        .op = fails ? OP_TRAP : OP_CALL, .word = name, .operands = d->code->operand_count};
    for (ptx_lexer each = lca_lexer_start(arguments);
         each.kind != TOKEN_END && call.source_count < MAX_CALL_SOURCES; lca_lexer_next(&each)) {
        if (each.kind != TOKEN_WORD)
            continue;
        ptx_operand source = lca_decoder_named(d, f, each.text, false);
        lca_decoder_add(d, source.kind == OPERAND_ARGUMENT ? lca_decoder_slot(d, source, 1, false)
                                                           : source);
        call.source_count++;
    }
    emit(d, f, call);
}

static void read_call(ptx_decoder *d, ptx_frame *f)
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
    for (const ptx_frame *active = f; active; active = active->caller)
        if (active->function == callee)
            callee = NULL;
    if (callee)
        read_function(d, f, callee, results, arguments);
    else
        emit_call(d, f, name, arguments);
}

/* A jump through a table becomes a chain of tests of its index. */
static void read_switch(ptx_decoder *d, ptx_frame *f)
{
    ptx_operand index = lca_decoder_operand(d, f, false);
    lca_lexer_accept(&f->lexer, ',');
    ptx_lexer table = f->table;
    d->code->is_partial |= table.kind != TOKEN_WORD || !span_equals(f->lexer.text, f->table_name);
    lca_lexer_skip_statement(&f->lexer);
    ptx_instruction test = lca_ptx_opcode(span_of("setp.eq.u32"));
    test.result_count = 1;
    test.source_count = 2;
    for (int64_t row = 0; table.kind == TOKEN_WORD && !lca_decoder_stopped(d); row++) {
        ptx_span label = table.text;
        ptx_operand matches = {0};
        lca_lexer_next(&table);
        if (lca_lexer_accept(&table, ',')) {
            matches = lca_decoder_register(d);
            test.operands = d->code->operand_count;
            lca_decoder_add(d, matches);
            lca_decoder_add(d, index);
            lca_decoder_add(d, (ptx_operand){.kind = OPERAND_NUMBER, .number = row});
            emit(d, f, test);
        }
        emit_jump(d, f, matches, label);
    }
}

static void read_plain(ptx_decoder *d, ptx_frame *f, ptx_instruction instruction)
{
    ptx_span base = lca_decoder_operands(d, f, &instruction);
    bool moves = (instruction.op == OP_LOAD || instruction.op == OP_STORE) &&
                 instruction.source_count && instruction.bits >= 8 && !d->arena->failed;
    if (moves && (span_is(base, "%SP") || span_is(base, "%SPL") ||
                  sources_of(d->code, &instruction)->kind == OPERAND_ARGUMENT))
        emit_slot_moves(d, f, &instruction);
    else
        emit(d, f, instruction);
}

/* A kernel has few different words, so each is taken apart once. */
static ptx_instruction opcode_of(ptx_decoder *d, ptx_span word)
{
    uint32_t number = lca_names_get(&d->words, word, 0);
    if (number)
        return d->opcodes[number - 1];
    ptx_instruction instruction = lca_ptx_opcode(word);
    ptx_instruction *added = ARENA_PUSH(d->arena, d->opcodes, d->opcode_count);
    if (added) {
        *added = instruction;
        lca_names_set(d->arena, &d->words, word, 0, d->opcode_count);
    }
    return instruction;
}

static void read_instruction(ptx_decoder *d, ptx_frame *f, ptx_span word, ptx_operand predicate)
{
    ptx_instruction instruction = opcode_of(d, word);
    if (instruction.op == OP_EXIT || instruction.op == OP_BRANCH || instruction.op == OP_RETURN) {
        if (instruction.op == OP_EXIT)
            emit_branch(d, f, predicate);
        else
            emit_jump(d, f, predicate, instruction.op == OP_BRANCH ? f->lexer.text : end_label);
        lca_lexer_skip_statement(&f->lexer);
        return;
    }
    uint32_t around = d->code->instruction_count;
    predicate.negated = !predicate.negated;
    if (predicate.kind != OPERAND_NONE)
        emit_branch(d, f, predicate);
    if (instruction.op == OP_CALL)
        read_call(d, f);
    else if (instruction.op == OP_SWITCH)
        read_switch(d, f);
    else
        read_plain(d, f, instruction);
    if (predicate.kind != OPERAND_NONE && !d->arena->failed)
        d->code->instructions[around].target = d->code->instruction_count;
}

/* A file, a line and a column, as one key. */
static uint64_t read_position(ptx_lexer *lexer, ptx_place *place)
{
    place->file = (uint32_t)lca_lexer_number(lexer);
    place->line = (uint32_t)lca_lexer_number(lexer);
    return hash_step(hash_step(place->file, (uint64_t)place->line << 32), lca_lexer_number(lexer));
}

/* ".loc 3 221 9, function_name f, inlined_at 1 32 41", where that place was named earlier. */
static void read_location(ptx_decoder *d, ptx_frame *f)
{
    ptx_lexer *lexer = &f->lexer;
    lca_lexer_next(lexer);
    ptx_place place;
    uint64_t key = read_position(lexer, &place);
    ptx_place site = place;
    bool is_inlined = false;
    while (lca_lexer_accept(lexer, ',')) {
        is_inlined = span_is(lexer->text, "inlined_at");
        lca_lexer_next(lexer);
        if (is_inlined) {
            uint32_t known = lca_names_get(&d->lines, end_label, read_position(lexer, &site));
            site = known ? d->sites[known - 1] : site;
        } else if (lca_lexer_accept(lexer, TOKEN_WORD) && lca_lexer_accept(lexer, '+')) {
            lca_lexer_number(lexer);
        }
    }
    ptx_place *added = is_inlined ? ARENA_PUSH(d->arena, d->sites, d->site_count) : NULL;
    if (added) {
        *added = site;
        lca_names_set(d->arena, &d->lines, end_label, key, d->site_count);
    }
    if (place.line)
        f->place = place;
    if (site.line && !f->caller)
        f->site = site;
}

static void read_directive(ptx_decoder *d, ptx_frame *f)
{
    ptx_span word = f->lexer.text;
    if (span_is(word, ".loc")) {
        read_location(d, f);
        return;
    }
    if (span_is(word, ".loc_intermediate") || span_is(word, ".file")) {
        lca_lexer_skip_past(&f->lexer, "\n");
        return;
    }
    if (span_is(word, ".branchtargets")) {
        lca_lexer_next(&f->lexer);
        f->table = f->lexer;
        f->table_name = f->last_label;
    } else if (!lca_decoder_declare(d, f) && !span_is(word, ".pragma") &&
               !span_starts(word, ".call")) {
        emit(d, f, (ptx_instruction){.op = OP_UNKNOWN, .word = word});
    }
    lca_lexer_skip_statement(&f->lexer);
}

static void read_body(ptx_decoder *d, ptx_frame *f)
{
    ptx_lexer *lexer = &f->lexer;
    while (lexer->kind != TOKEN_END && !lca_decoder_stopped(d)) {
        ptx_operand predicate = {0};
        if (lca_lexer_accept(lexer, '@'))
            predicate = lca_decoder_operand(d, f, false);
        int kind = lexer->kind;
        ptx_span word = lexer->text;
        if (kind == TOKEN_WORD && word.at[0] == '.') {
            read_directive(d, f);
            continue;
        }
        lca_lexer_next(lexer);
        if (kind == '{') {
            open_scope(d, f, false);
        } else if (kind == '}') {
            f->scope = d->scopes[f->scope].parent;
        } else if (kind == TOKEN_WORD && lca_lexer_accept(lexer, ':')) {
            if (!d->code->instruction_count) /* Nothing may jump to the first node. */
                emit(d, f, (ptx_instruction){.op = OP_EFFECT});
            lca_names_set(d->arena, &d->labels, word, f->scope, d->code->instruction_count + 1);
            f->last_label = word;
        } else if (kind == TOKEN_WORD) {
            read_instruction(d, f, word, predicate);
        } else if (kind != ';') {
            emit(d, f, (ptx_instruction){.op = OP_UNKNOWN, .word = word});
        }
    }
}

void lca_ptx_decode(ptx_arena *arena, const ptx_module *module, const ptx_function *kernel,
                    ptx_code *code)
{
    *code = (ptx_code){0};
    ptx_decoder d = {.arena = arena, .module = module, .code = code};
    lca_decoder_add(&d, (ptx_operand){0});
    read_function(&d, NULL, kernel, (ptx_span){0}, (ptx_span){0});
    emit(&d, &(ptx_frame){0}, (ptx_instruction){.op = OP_EXIT});
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        ptx_instruction *instruction = &code->instructions[i];
        if (instruction->target >= code->instruction_count)
            instruction->target = code->instruction_count - 1;
    }
}
