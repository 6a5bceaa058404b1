/* What the two halves of decoding share: operands.c knows names, and decode.c statements. */
#ifndef LCA_PTX_IR_DECODER_H
#define LCA_PTX_IR_DECODER_H

#include "ptx/ir/instructions.h"

typedef struct ptx_scope {
    uint32_t parent; /* Itself, for the outermost scope of a function. */
    uint32_t depth;
} ptx_scope;

typedef struct ptx_jump {
    ptx_span label;
    uint32_t scope;
    uint32_t instruction;
} ptx_jump;

/* One function while it is read. */
typedef struct ptx_frame {
    const ptx_function *function;
    const struct ptx_frame *caller;
    ptx_lexer lexer;
    ptx_span last_label;
    ptx_span table_name; /* Of the latest .branchtargets. */
    ptx_lexer table;
    uint32_t outermost;
    uint32_t scope;
    ptx_jump *jumps;
    uint32_t jump_count;
    ptx_place place;
    ptx_place site;
} ptx_frame;

/* Each table of names gives an index from 1. */
typedef struct ptx_decoder {
    ptx_arena *arena;
    const ptx_module *module;
    ptx_code *code;
    ptx_names names;  /* Into symbols. */
    ptx_names ranges; /* How many registers "%r<9>" declares, plus 1. */
    ptx_names labels;
    ptx_names slots; /* Registers that stand for memory, and the widths of their bytes. */
    ptx_names words; /* Into opcodes. */
    ptx_names lines; /* Into sites. */
    ptx_operand *symbols;
    uint32_t symbol_count;
    ptx_scope *scopes;
    uint32_t scope_count;
    ptx_instruction *opcodes;
    uint32_t opcode_count;
    ptx_place *sites;
    uint32_t site_count;
    size_t bytes_read;
} ptx_decoder;

/* Whether to give up, because the code is too long or memory has run out. */
bool lca_decoder_stopped(ptx_decoder *d);

void lca_decoder_define(ptx_decoder *d, ptx_span name, uint32_t scope, ptx_operand meaning);
ptx_operand lca_decoder_register(ptx_decoder *d);
ptx_operand lca_decoder_unknown(ptx_decoder *d, ptx_span name);

/* Reads a declaration of registers or of a variable. False if the directive is neither. */
bool lca_decoder_declare(ptx_decoder *d, ptx_frame *f);

ptx_operand lca_decoder_named(ptx_decoder *d, const ptx_frame *f, ptx_span name, bool is_written);
ptx_operand lca_decoder_operand(ptx_decoder *d, ptx_frame *f, bool is_written);
void lca_decoder_add(ptx_decoder *d, ptx_operand operand);

/* Reads to the semicolon. Vectors and addresses are flattened. Gives the first name in brackets. */
ptx_span lca_decoder_operands(ptx_decoder *d, ptx_frame *f, ptx_instruction *instruction);

/* The register that stands for some bytes of a call's argument or of the stack. Reading an argument
 * otherwise than it was written gives an unknown operand. */
ptx_operand lca_decoder_slot(ptx_decoder *d, ptx_operand address, uint32_t bytes, bool is_written);

#endif
