#include "ptx/ir/lexer.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '.' ||
           c == '%' || c == '$';
}

static const char *find_or_end(const char *at, const char *end, const char *what)
{
    const char *found = memmem(at, (size_t)(end - at), what, strlen(what));
    return found ? found + strlen(what) : end;
}

/* Past the comment that starts here, or the same place if none does. */
static const char *skip_comment(const char *at, const char *end)
{
    if (*at != '/' || end - at < 2)
        return at;
    if (at[1] == '/')
        return find_or_end(at + 2, end, "\n");
    return at[1] == '*' ? find_or_end(at + 2, end, "*/") : at;
}

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"' && *at != '\n'; at++)
        if (*at == '\\' && at + 1 < end)
            at++;
    return at < end ? at + 1 : end;
}

static const char *skip_word(const char *at, const char *end)
{
    for (;;) {
        while (at < end && is_word_character(*at))
            at++;
        if (end - at < 2 || at[0] != ':' || at[1] != ':')
            return at;
        at += 2;
    }
}

static void read_token(ptx_lexer *lexer, const char *at)
{
    const char *end = lexer->end;
    while (at < end) {
        const char *after = (unsigned char)*at <= ' ' ? at + 1 : skip_comment(at, end);
        if (after == at)
            break;
        at = after;
    }
    const char *stop = at;
    if (at == end) {
        lexer->kind = TOKEN_END;
    } else if (is_word_character(*at)) {
        lexer->kind = is_digit(*at) ? TOKEN_NUMBER : TOKEN_WORD;
        stop = skip_word(at, end);
    } else if (*at == '"') {
        lexer->kind = TOKEN_STRING;
        stop = skip_string(at, end);
    } else {
        lexer->kind = (unsigned char)*stop++;
    }
    lexer->text = (ptx_span){at, (size_t)(stop - at)};
}

ptx_lexer lca_lexer_start(ptx_span text)
{
    const char *at = text.at ? text.at : "";
    ptx_lexer lexer = {.end = at + text.length};
    read_token(&lexer, at);
    return lexer;
}

void lca_lexer_next(ptx_lexer *lexer)
{
    read_token(lexer, lexer->text.at + lexer->text.length);
}

bool lca_lexer_accept(ptx_lexer *lexer, int kind)
{
    if (lexer->kind != kind)
        return false;
    lca_lexer_next(lexer);
    return true;
}

uint64_t lca_lexer_number(ptx_lexer *lexer)
{
    if (lexer->kind != TOKEN_NUMBER)
        return 0;
    ptx_span text = lexer->text;
    lca_lexer_next(lexer);
    unsigned base = 10;
    size_t i = 0;
    if (text.length > 1 && text.at[0] == '0') {
        int mark = text.at[1] | 0x20;
        base = mark == 'x' || mark == 'f' || mark == 'd' ? 16 : mark == 'b' ? 2 : 8;
        i = base == 8 ? 1 : 2;
    }
    uint64_t value = 0;
    for (; i < text.length; i++) {
        char c = text.at[i];
        unsigned digit = is_digit(c) ? (unsigned)(c - '0') : (unsigned)((c | 0x20) - 'a') + 10U;
        if (digit >= base)
            break;
        value = value * base + digit;
    }
    return value;
}

void lca_lexer_skip_past(ptx_lexer *lexer, const char *mark)
{
    read_token(lexer, find_or_end(lexer->text.at, lexer->end, mark));
}

void lca_lexer_skip_statement(ptx_lexer *lexer)
{
    while (lexer->kind != TOKEN_END && !lca_lexer_accept(lexer, ';'))
        lca_lexer_next(lexer);
}

bool lca_lexer_skip_group(ptx_lexer *lexer, ptx_span *inside)
{
    const char open = (char)lexer->kind;
    const char close = open == '{' ? '}' : ')';
    const char *start = lexer->text.at + 1;
    size_t depth = 1;
    for (const char *at = start; at < lexer->end;) {
        if (*at == close && --depth == 0) {
            *inside = (ptx_span){start, (size_t)(at - start)};
            read_token(lexer, at + 1);
            return true;
        }
        depth += *at == open;
        const char *after = *at == '"' ? skip_string(at, lexer->end) : skip_comment(at, lexer->end);
        at = after == at ? at + 1 : after;
    }
    read_token(lexer, lexer->end);
    return false;
}

ptx_span lca_span_take_part(ptx_span *word)
{
    if (word->length && word->at[0] == '.')
        *word = (ptx_span){word->at + 1, word->length - 1};
    size_t length = 0;
    while (length < word->length && word->at[length] != '.')
        length++;
    ptx_span part = {word->at, length};
    *word = (ptx_span){word->at + length, word->length - length};
    return part;
}

uint32_t lca_span_type_bits(ptx_span part)
{
    size_t i = span_starts(part, "bf") || span_starts(part, "tf") ? 2 : 1;
    if (part.length <= i || part.length > 6 || (i == 1 && !strchr("busf", part.at[0])))
        return 0;
    uint32_t bits = 0;
    for (; i < part.length && is_digit(part.at[i]); i++)
        bits = 10 * bits + (uint32_t)(part.at[i] - '0');
    if (span_is((ptx_span){part.at + i, part.length - i}, "x2"))
        bits *= 2;
    else if (i < part.length)
        return 0;
    return bits >= 8 && bits <= 128 ? bits : 0;
}
