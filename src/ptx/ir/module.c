#include "ptx/ir/module.h"

#include "base/error.h"

enum { MAX_DECLARATIONS = 1 << 19 };

ptx_space lca_ptx_space(ptx_span part)
{
    if (span_is(part, "global"))
        return SPACE_GLOBAL;
    if (span_starts(part, "shared"))
        return SPACE_SHARED;
    if (span_is(part, "local"))
        return SPACE_LOCAL;
    if (span_is(part, "const"))
        return SPACE_CONSTANT;
    return span_starts(part, "param") ? SPACE_PARAMETER : SPACE_GENERIC;
}

static bool at_directive(const ptx_lexer *lexer)
{
    return lexer->kind == TOKEN_WORD && lexer->text.at[0] == '.';
}

static uint32_t read_count(ptx_lexer *lexer)
{
    uint64_t count = lca_lexer_number(lexer);
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

static uint64_t capped_product(uint64_t a, uint32_t b)
{
    return a * b < UINT32_MAX ? a * b : UINT32_MAX;
}

bool lca_ptx_read_variable(ptx_lexer *lexer, ptx_variable *variable)
{
    *variable = (ptx_variable){.bytes = 1};
    while (at_directive(lexer)) {
        ptx_span word = lexer->text;
        lca_lexer_next(lexer);
        while (word.length) {
            ptx_span part = lca_span_take_part(&word);
            if (span_is(part, "align"))
                variable->alignment = read_count(lexer);
            else if (span_is(part, "v2") || span_is(part, "v4"))
                variable->bytes = capped_product(variable->bytes, (uint32_t)(part.at[1] - '0'));
            else if (lca_span_type_bits(part))
                variable->bytes = capped_product(variable->bytes, lca_span_type_bits(part) / 8);
            else if (variable->space == SPACE_GENERIC)
                variable->space = lca_ptx_space(part);
        }
        ptx_span attribute;
        if (lexer->kind == '(')
            lca_lexer_skip_group(lexer, &attribute);
    }
    if (!variable->alignment)
        variable->alignment = (uint32_t)variable->bytes;
    variable->name = lexer->text;
    if (!lca_lexer_accept(lexer, TOKEN_WORD))
        return false;
    while (lca_lexer_accept(lexer, '[')) {
        variable->bytes = capped_product(variable->bytes, read_count(lexer));
        lca_lexer_accept(lexer, ']');
    }
    return true;
}

static void read_directive(ptx_lexer *lexer, ptx_function *function)
{
    ptx_span name = lexer->text;
    lca_lexer_next(lexer);
    if (span_is(name, ".pragma")) {
        lca_lexer_skip_statement(lexer);
        return;
    }
    function->explicit_cluster |= span_is(name, ".explicitcluster");
    function->blocks_are_clusters |= span_is(name, ".blocksareclusters");
    uint32_t sides[3] = {1, 1, 1};
    for (int axis = 0; axis < 3 && lexer->kind == TOKEN_NUMBER; axis++) {
        sides[axis] = read_count(lexer);
        lca_lexer_accept(lexer, ',');
    }
    if (span_is(name, ".maxntid"))
        function->max_block_threads =
            (uint32_t)capped_product(capped_product(sides[0], sides[1]), sides[2]);
    else if (span_is(name, ".reqntid"))
        memcpy(function->required_block, sides, sizeof sides);
    else if (span_is(name, ".reqnctapercluster"))
        memcpy(function->required_cluster, sides, sizeof sides);
    else if (span_is(name, ".maxclusterrank"))
        function->max_cluster = sides[0];
    else if (span_is(name, ".maxnreg"))
        function->max_regs = sides[0];
    else if (span_is(name, ".minnctapersm"))
        function->min_blocks_per_sm = sides[0];
    while (lca_lexer_accept(lexer, TOKEN_NUMBER) || lca_lexer_accept(lexer, TOKEN_STRING))
        lca_lexer_accept(lexer, ',');
}

/* False if the text ends inside the function. */
static bool read_function(ptx_lexer *lexer, ptx_module *module, bool is_visible)
{
    ptx_function function = {.is_kernel = span_is(lexer->text, ".entry"), .is_visible = is_visible};
    while (at_directive(lexer))
        lca_lexer_next(lexer);
    while (lexer->kind == '(')
        lca_lexer_skip_group(lexer, &function.results);
    function.name = lexer->text;
    if (!lca_lexer_accept(lexer, TOKEN_WORD))
        return false;
    if (lexer->kind == '(')
        lca_lexer_skip_group(lexer, &function.parameters);
    while (at_directive(lexer))
        read_directive(lexer, &function);
    if (lca_lexer_accept(lexer, ';'))
        return true;
    if (lexer->kind != '{' || !lca_lexer_skip_group(lexer, &function.body))
        return false;
    ptx_function *added = ARENA_PUSH(&module->arena, module->functions, module->function_count);
    if (added) {
        *added = function;
        lca_names_set(&module->arena, &module->function_names, function.name, 0,
                      module->function_count);
    }
    return true;
}

static void read_module_variable(ptx_lexer *lexer, ptx_module *module)
{
    ptx_variable variable;
    bool named = lca_ptx_read_variable(lexer, &variable);
    ptx_span initialiser;
    if (lca_lexer_accept(lexer, '=') && lexer->kind == '{')
        lca_lexer_skip_group(lexer, &initialiser);
    lca_lexer_skip_statement(lexer);
    ptx_variable *added =
        named ? ARENA_PUSH(&module->arena, module->variables, module->variable_count) : NULL;
    if (added) {
        *added = variable;
        lca_names_set(&module->arena, &module->variable_names, variable.name, 0,
                      module->variable_count);
    }
}

static void read_file(ptx_lexer *lexer, ptx_module *module)
{
    uint32_t number = read_count(lexer);
    if (lexer->kind != TOKEN_STRING || lexer->text.length < 2)
        return;
    ptx_span *added = ARENA_PUSH(&module->arena, module->files, module->file_count);
    if (added) {
        *added = (ptx_span){lexer->text.at + 1, lexer->text.length - 2};
        lca_names_set(&module->arena, &module->file_numbers, span_of(""), number,
                      module->file_count);
    }
}

/* The source of an intermediate language is raw text, whose braces need not pair up. */
static bool skip_source_section(ptx_lexer *lexer)
{
    for (size_t depth = 0; lexer->kind != TOKEN_END;) {
        depth += lexer->kind == '{';
        if (lca_lexer_accept(lexer, '}')) {
            if (depth-- <= 1)
                return true;
        } else if (span_is(lexer->text, ".source_begin")) {
            lca_lexer_skip_past(lexer, ".source_end");
        } else {
            lca_lexer_next(lexer);
        }
    }
    return false;
}

/* False if the text ends inside the item. */
static bool read_item(ptx_lexer *lexer, ptx_module *module)
{
    bool is_visible = span_is(lexer->text, ".visible") || span_is(lexer->text, ".weak");
    if (is_visible)
        lca_lexer_next(lexer);
    ptx_span word = lexer->text;
    if (lexer->kind == '{')
        return lca_lexer_skip_group(lexer, &word);
    if (span_is(word, ".nv_intermediate_source_section"))
        return skip_source_section(lexer);
    if (span_is(word, ".entry") || span_is(word, ".func"))
        return read_function(lexer, module, is_visible);
    if (at_directive(lexer) && lca_ptx_space(lca_span_take_part(&word)) != SPACE_GENERIC) {
        read_module_variable(lexer, module);
        return true;
    }
    bool is_target = span_is(lexer->text, ".target");
    bool is_file = span_is(lexer->text, ".file");
    lca_lexer_next(lexer);
    if (is_file)
        read_file(lexer, module);
    if (is_target && lexer->kind == TOKEN_WORD && lexer->text.length < sizeof module->target) {
        memcpy(module->target, lexer->text.at, lexer->text.length);
        module->target[lexer->text.length] = '\0';
    }
    return true;
}

static ptx_lexer start_text(const char *text, size_t length)
{
    ptx_span span = {text, length};
    if (span_starts(span, "\xef\xbb\xbf"))
        span = (ptx_span){text + 3, length - 3};
    return lca_lexer_start(span);
}

bool lca_ptx_detect(const char *text, size_t length)
{
    return span_is(start_text(text, length).text, ".version");
}

static size_t line_of(const char *text, const char *place)
{
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

lca_status lca_ptx_module_read(const char *text, size_t length, const char *source_name,
                               ptx_module *module)
{
    *module = (ptx_module){0};
    length = length ? strnlen(text, length) : 0;
    if (!lca_ptx_detect(text, length))
        return LCA_FAIL(LCA_ERR_INPUT,
                        "%s: not PTX, which begins with .version; make some with nvcc -ptx",
                        source_name);
    for (ptx_lexer lexer = start_text(text, length); lexer.kind != TOKEN_END;) {
        const char *start = lexer.text.at;
        if (!read_item(&lexer, module))
            return LCA_FAIL(LCA_ERR_INPUT,
                            "%s:%zu: the function or section that starts here is damaged or cut "
                            "short; compile or copy the whole file again",
                            source_name, line_of(text, start));
        if (module->arena.failed)
            return LCA_FAIL_MEMORY();
        if (module->function_count + module->variable_count + module->file_count > MAX_DECLARATIONS)
            return LCA_FAIL(LCA_ERR_INPUT, "%s: more than %d functions and variables; split it",
                            source_name, MAX_DECLARATIONS);
    }
    return LCA_OK;
}

void lca_ptx_module_free(ptx_module *module)
{
    lca_arena_free(&module->arena);
    *module = (ptx_module){0};
}

const ptx_function *lca_ptx_function(const ptx_module *module, ptx_span name)
{
    uint32_t number = lca_names_get(&module->function_names, name, 0);
    return number ? &module->functions[number - 1] : NULL;
}

const ptx_variable *lca_ptx_variable(const ptx_module *module, ptx_span name)
{
    uint32_t number = lca_names_get(&module->variable_names, name, 0);
    return number ? &module->variables[number - 1] : NULL;
}

ptx_span lca_ptx_file(const ptx_module *module, uint32_t number)
{
    uint32_t row = lca_names_get(&module->file_numbers, span_of(""), number);
    return row ? module->files[row - 1] : span_of("");
}

ptx_place lca_ptx_function_place(const ptx_function *function)
{
    ptx_lexer lexer = lca_lexer_start(function->body);
    while (lexer.kind != TOKEN_END && !span_is(lexer.text, ".loc"))
        lca_lexer_next(&lexer);
    lca_lexer_next(&lexer);
    uint32_t file = read_count(&lexer);
    return (ptx_place){file, read_count(&lexer)};
}
