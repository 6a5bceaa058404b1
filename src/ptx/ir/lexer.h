/* PTX text as tokens. Nothing is copied: every token points into the text. */
#ifndef LCA_PTX_IR_LEXER_H
#define LCA_PTX_IR_LEXER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A piece of the text, with no terminator. */
typedef struct ptx_span {
    const char *at;
    size_t length;
} ptx_span;

/* Any other kind is the punctuation character itself. A word keeps its dots: "ld.global.f32". */
enum { TOKEN_END = 0, TOKEN_WORD = 256, TOKEN_NUMBER, TOKEN_STRING };

typedef struct ptx_lexer {
    int kind; /* Of the current token. */
    ptx_span text;
    const char *end;
} ptx_lexer;

/* A lexer that stands on the first token. */
ptx_lexer lca_lexer_start(ptx_span text);
void lca_lexer_next(ptx_lexer *lexer);

/* Steps over the current token if it is of this kind. */
bool lca_lexer_accept(ptx_lexer *lexer, int kind);

/* Steps over a number and gives its value, or a float's bits. 0 if the token is no number. */
uint64_t lca_lexer_number(ptx_lexer *lexer);

/* Steps past the next place where the raw text has this mark. */
void lca_lexer_skip_past(ptx_lexer *lexer, const char *mark);

/* Steps past the next semicolon. */
void lca_lexer_skip_statement(ptx_lexer *lexer);

/* From an opening brace or parenthesis, steps past its partner. False if it has none. */
bool lca_lexer_skip_group(ptx_lexer *lexer, ptx_span *inside);

/* Takes the next dotted part off a word: "ld", then "global", then "f32". */
ptx_span lca_span_take_part(ptx_span *word);

/* The size of a type such as "f32", "u8" or "bf16x2"; 0 if the part is not a type. */
uint32_t lca_span_type_bits(ptx_span part);

static inline bool span_equals(ptx_span a, ptx_span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.at, b.at, a.length) == 0);
}

static inline ptx_span span_of(const char *text)
{
    return (ptx_span){text, strlen(text)};
}

static inline bool span_is(ptx_span span, const char *text)
{
    return span_equals(span, span_of(text));
}

static inline bool span_starts(ptx_span span, const char *text)
{
    return span.length >= strlen(text) && memcmp(span.at, text, strlen(text)) == 0;
}

#endif
