#include "formats/log/figures.h"

#include <string.h>

#include "base/decode.h"

#define FIGURE(name) offsetof(lca_figures, name)

typedef struct field {
    const char *words;
    size_t figure;
} field;

static uint32_t read_count(const char **at)
{
    uint64_t count = lca_read_digits(at);
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

/* Stack use has several names, of which the largest counts. */
static void raise_figure(lca_message *message, size_t figure, uint64_t value)
{
    uint32_t *kept = (uint32_t *)(void *)((char *)&message->figures + figure);
    if (value > *kept)
        *kept = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

static const field *field_at(const field *fields, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, fields[i].words, strlen(fields[i].words)) == 0)
            return &fields[i];
    return NULL;
}

const char *lca_figures_read(const char *text, lca_message *message)
{
    static const field fields[] = {{"registers", FIGURE(regs)},
                                   {"barriers", FIGURE(barriers)},
                                   {"bytes smem", FIGURE(smem)},
                                   {"bytes cmem[0]", FIGURE(constant_bytes)},
                                   {"bytes cumulative stack size", FIGURE(stack)},
                                   {"bytes stack frame", FIGURE(stack)},
                                   {"bytes lmem", FIGURE(stack)},
                                   {"stack", FIGURE(stack)},
                                   {"bytes spill stores", FIGURE(spill_stores)},
                                   {"bytes spill loads", FIGURE(spill_loads)}};
    /* Shared memory is left out where there is none, but never follows constant memory. */
    size_t last = message->kind == LCA_MESSAGE_FRAME ? FIGURE(spill_loads) : FIGURE(smem);
    bool said_all = false;
    const char *at = text;
    for (;; at = lca_skip_blanks(at + 1)) {
        at += strncmp(at, "used ", 5) == 0 ? 5 : 0;
        bool has_number = lca_is_digit(*at);
        uint64_t value = read_count(&at);
        /* Old releases add the parameters and system use, as "8+16". */
        if (*at == '+') {
            at++;
            value += read_count(&at);
        }
        at = lca_skip_blanks(at);
        const field *known = has_number ? field_at(fields, LCA_COUNT(fields), at) : NULL;
        said_all |= (known && known->figure == last) || strncmp(at, "bytes cmem", 10) == 0;
        if (known) {
            raise_figure(message, known->figure, value);
            at += strlen(known->words);
        } else if (has_number) {
            at += strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789[] ");
        }
        if (*at != ',') {
            bool is_whole = known || (at - text > 8 && strncmp(at - 8, "textures", 8) == 0);
            bool may_end = message->kind == LCA_MESSAGE_USAGE && message->tool == LCA_PTXAS;
            message->is_cut = !said_all && !(is_whole && may_end);
            return at;
        }
    }
}

const char *lca_figures_read_listed(const char *text, lca_message *message)
{
    static const field fields[] = {{"REG:", FIGURE(regs)},
                                   {"STACK:", FIGURE(stack)},
                                   {"SHARED:", FIGURE(smem)},
                                   {"CONSTANT[0]:", FIGURE(constant_bytes)}};
    bool is_past_shared = false;
    bool has_shared = false;
    bool has_textures = false;
    const char *at = text;
    for (; lca_is_upper(*at); at = lca_skip_blanks(at + strcspn(at, " \t"))) {
        const field *known = field_at(fields, LCA_COUNT(fields), at);
        is_past_shared = has_shared;
        has_textures |= strncmp(at, "TEXTURE:", 8) == 0;
        if (known) {
            has_shared |= known->figure == FIGURE(smem);
            at += strlen(known->words);
            raise_figure(message, known->figure, read_count(&at));
        }
    }
    message->is_cut = !is_past_shared;
    message->is_function =
        !message->figures.regs || (has_textures && !message->figures.constant_bytes);
    return at;
}
