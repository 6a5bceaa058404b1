/* The memory behind an advice. */
#include <stdlib.h>
#include <string.h>

#include "advise/advice.h"

struct lca_allocation {
    lca_allocation *next;
    max_align_t bytes[];
};

void *lca_builder_allocate(lca_builder *builder, size_t bytes)
{
    lca_allocation *allocation = calloc(1, sizeof *allocation + bytes);
    if (!allocation) {
        builder->out_of_memory = true;
        return NULL;
    }
    allocation->next = builder->allocations;
    builder->allocations = allocation;
    return allocation->bytes;
}

const char *lca_builder_take(lca_builder *builder, lca_text *text)
{
    builder->out_of_memory |= text->failed;
    char *kept = lca_builder_allocate(builder, text->length + 1);
    if (kept)
        memcpy(kept, lca_text_string(text), text->length);
    lca_text_free(text);
    return kept ? kept : "";
}

const char *lca_builder_print(lca_builder *builder, const char *format, ...)
{
    lca_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    lca_text_vadd(&text, format, arguments);
    va_end(arguments);
    return lca_builder_take(builder, &text);
}

const lca_note *lca_builder_note(lca_builder *builder, const char *code, const char *message)
{
    lca_note *note = lca_builder_allocate(builder, sizeof *note);
    if (note)
        *note = (lca_note){code, message};
    return note;
}

void lca_advice_free(lca_advice *advice)
{
    lca_builder *builder = (lca_builder *)advice;
    if (!builder)
        return;
    while (builder->allocations) {
        lca_allocation *next = builder->allocations->next;
        free(builder->allocations);
        builder->allocations = next;
    }
    free(builder);
}
