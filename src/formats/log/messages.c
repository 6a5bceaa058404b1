/* Finding the tools' messages in lines that may carry any prefix, be wrapped or be run together. */
#include "formats/log/messages.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/decode.h"
#include "formats/log/figures.h"

enum { MOST_MESSAGES = 4000000, LONGEST_PREFIX = 256 };

typedef struct reader {
    lca_messages *messages;
    const char *source;
    char *line;
    char *rest;
    uint32_t line_number;
    bool has_prefix; /* The line's first message has set the next two. */
    uint32_t prefix;
    bool has_project;
    lca_target listed;    /* From cuobjdump's last "arch = " line. */
    size_t listing_start; /* The first message after cuobjdump's last PTX section. */
    bool commands_differ;
} reader;

static const char *after(const char *text, const char *start)
{
    size_t length = strlen(start);
    return strncmp(text, start, length) == 0 ? text + length : NULL;
}

static lca_target read_target(const char *text)
{
    char arch[16] = "";
    for (size_t i = 0; i + 1 < sizeof arch && (lca_is_alnum(text[i]) || text[i] == '_'); i++)
        arch[i] = text[i];
    return lca_target_parse(arch);
}

/* A number that is joined to another is part of a time or a date, and differs from line to line. */
static uint32_t hash_prefix(const char *at, const char *end)
{
    uint32_t hash = 0;
    while (at < end) {
        size_t run = lca_is_digit(*at) ? strspn(at, "0123456789.:,-/T") : 1;
        size_t digits = strspn(at, "0123456789");
        bool is_time = run > digits + 1 && digits && lca_is_digit(at[digits + 1]);
        for (size_t i = 0; i < run && at < end; i++, at++)
            if (!is_time && *at != ' ' && *at != '\t')
                hash = (hash ^ (unsigned char)*at) * 16777619U + 1;
    }
    return hash;
}

static void note_prefix(reader *in, const char *message)
{
    const char *start = message - in->line > LONGEST_PREFIX ? message - LONGEST_PREFIX : in->line;
    static const char *const tools[] = {"ptxas", "nvlink", "info "};
    const char *end = message;
    for (size_t i = 0; end == message && i < LCA_COUNT(tools); i++)
        for (const char *at = start; at < message; at++)
            if (*at == *tools[i] && after(at, tools[i]))
                end = at;
    /* MSBuild's "1>" names the writer, whatever it adds to some lines. */
    const char *mark = start;
    while (mark < end && !(*mark == '>' && mark > start && lca_is_digit(mark[-1])))
        mark++;
    in->has_project = mark < end;
    if (in->has_project)
        for (start = mark; start > in->line && lca_is_digit(start[-1]);)
            start--;
    in->prefix = hash_prefix(start, mark);
    in->has_prefix = true;
}

static bool would_continue(const lca_message *last, const lca_message *next)
{
    if (next->prefix == last->prefix || next->has_project || next->tool != last->tool ||
        next->kind <= last->kind)
        return false;
    return next->kind != LCA_MESSAGE_PROPERTIES || lca_message_compare_names(last, next) == 0;
}

static lca_status add(reader *in, const char *start, lca_message message)
{
    lca_messages *all = in->messages;
    if (all->count == MOST_MESSAGES)
        return LCA_FAIL(LCA_ERR_INPUT, "%s: more than %d lines about kernels; read it in parts",
                        in->source, MOST_MESSAGES);
    if (LCA_GROW(all->items, all->count, all->capacity) != LCA_OK)
        return LCA_ERR_MEMORY;
    if (!in->has_prefix)
        note_prefix(in, start);
    message.prefix = in->prefix;
    message.has_project = in->has_project;
    message.line = in->line_number;
    message.order = (uint32_t)all->count;
    message.continues = all->count && would_continue(&all->items[all->count - 1], &message);
    all->items[all->count++] = message;
    return LCA_OK;
}

/* The end of the quotation mark at `at`, or NULL. Editors curl them, and programs escape them. */
static const char *after_quote(const char *at)
{
    at += *at == '\\';
    if (*at == '\'' || *at == '"' || *at == '`')
        return at + 1;
    return after(at, "\xe2\x80\x98") ? at + 3 : after(at, "\xe2\x80\x99");
}

/* A name may be demangled, with spaces, and have a message after it if newlines were lost. */
static bool ends_name(const char *at)
{
    if (*at != ' ')
        return !*at || *at == '\\' || *at == '\t' || after_quote(at);
    const char *unit = at + 1 + strspn(at + 1, "0123456789");
    return at[1] == ' ' || after(unit, " bytes") || after(at, " ptxas ");
}

static const char *read_name(const char *at, lca_message *message)
{
    message->name = at;
    while (lca_is_alnum(*at) || !ends_name(at))
        at++;
    const char *end = at;
    while (end > message->name && end[-1] == ' ')
        end--;
    message->name_length = (uint32_t)(end - message->name);
    return at;
}

/* nvlink names the architecture only when it links several. */
static lca_target linked_target(const char *at)
{
    const char *target = after(at + strspn(at, ": "), "(target: ");
    return target ? read_target(target) : (lca_target){0};
}

static const char *read_entry(const char *at, lca_message *message)
{
    message->kind = LCA_MESSAGE_ENTRY;
    const char *name = after_quote(at);
    at = name ? read_name(name, message) : at;
    const char *end = name ? after_quote(at) : NULL;
    message->is_cut = !end || !message->name_length;
    const char *target = end ? after(end, " for ") : NULL;
    if (target && after_quote(target))
        message->target = read_target(after_quote(target));
    else if (end && message->tool == LCA_NVLINK)
        message->target = linked_target(end);
    return at;
}

static bool is_after_colon(const reader *in, const char *at)
{
    while (at > in->line && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at == in->line || at[-1] == ':';
}

static bool next_line_has(const reader *in, const char *text)
{
    const char *line = in->rest + strspn(in->rest, " \t\n");
    return memmem(line, strcspn(line, "\n"), text, strlen(text));
}

/* cuobjdump's "Function k:", which ends its line. */
static const char *read_listed_entry(const reader *in, const char *name, lca_message *message)
{
    size_t length = strlen(name);
    while (length && (name[length - 1] == ' ' || name[length - 1] == '\t'))
        length--;
    if (length < 2 || name[length - 1] != ':' || !next_line_has(in, "REG:"))
        return NULL;
    *message = (lca_message){.name = name,
                             .name_length = (uint32_t)length - 1,
                             .tool = LCA_CUOBJDUMP,
                             .target = in->listed};
    return name + length;
}

/* The end of the message that starts at `at`, or NULL if none does. */
static const char *read_message(const reader *in, const char *at, lca_message *message)
{
    const char *rest = NULL;
    if ((rest = after(at, "Compiling entry function ")))
        return read_entry(rest, message);
    if ((rest = after(at, "Function properties for "))) {
        message->tool = after_quote(rest) ? LCA_NVLINK : LCA_PTXAS;
        message->kind = LCA_MESSAGE_PROPERTIES;
        return message->tool == LCA_NVLINK ? read_entry(rest, message) : read_name(rest, message);
    }
    if ((rest = after(at, "Function ")) && !in->has_prefix && at - in->line < LONGEST_PREFIX)
        return read_listed_entry(in, rest, message);
    message->kind = LCA_MESSAGE_USAGE;
    if ((rest = after(at, "REG:")) && lca_is_digit(*rest)) {
        message->tool = LCA_CUOBJDUMP;
        return lca_figures_read_listed(at, message);
    }
    if (((rest = after(at, "Used ")) || (rest = after(at, "used "))) && lca_is_digit(*rest)) {
        const char *unit = rest + strspn(rest, "0123456789");
        if (!is_after_colon(in, at) || (*unit && !after(unit, " r")))
            return NULL;
        message->tool = *at == 'U' ? LCA_PTXAS : LCA_NVLINK;
        rest = lca_figures_read(rest, message);
        message->target = linked_target(rest);
        return rest;
    }
    message->kind = LCA_MESSAGE_FRAME;
    bool is_frame = lca_is_digit(*at) && (at == in->line || !lca_is_digit(at[-1])) &&
                    after(at + strspn(at, "0123456789"), " bytes stack frame");
    return is_frame ? lca_figures_read(at, message) : NULL;
}

/* Whether the next line could be the rest of a long name: PowerShell wraps what it redirects. */
static bool next_line_goes_on(const reader *in, bool is_quoted)
{
    const char *at = in->rest;
    while (lca_is_alnum(*at) || *at == '_' || *at == '$' ||
           (is_quoted && (*at == '\'' || *at == ' ')))
        at++;
    return at > in->rest && *in->rest != ' ' && (*at == '\n' || !*at);
}

static void unwrap(reader *in)
{
    const char *entry = strstr(in->line, "Compiling entry function ");
    if (!entry && !strstr(in->line, "Function properties for "))
        return;
    char *end = in->line + strlen(in->line);
    size_t quotes = 0;
    for (const char *at = entry; at && (at = strchr(at, '\'')); at++)
        quotes++;
    while (quotes < 4 && (quotes != 2 || end[-1] != '\'') && next_line_goes_on(in, entry)) {
        const char *more = lca_next_line(&in->rest);
        in->line_number++;
        for (; *more; more++) {
            quotes += *more == '\'';
            *end++ = *more;
        }
        *end = '\0';
    }
}

/* What other lines say of the messages around them. */
static void read_context(reader *in)
{
    lca_messages *all = in->messages;
    const char *found = strstr(in->line, "arch = ");
    if (found) {
        in->listed = read_target(found + strlen("arch = "));
    } else if ((found = strstr(in->line, "ptxasOptions = "))) {
        bool is_relocatable = strstr(found, "--compile-only") || strstr(found, " -c ");
        for (; in->listing_start < all->count; in->listing_start++)
            all->items[in->listing_start].is_relocatable = is_relocatable;
    } else if (strstr(in->line, "-arch") || strstr(in->line, "arch=compute_")) {
        for (found = in->line; !in->commands_differ && (found = strstr(found, "sm_")); found++) {
            lca_target named = read_target(found);
            in->commands_differ = named.cc && all->commanded.cc && named.cc != all->commanded.cc;
            all->commanded = in->commands_differ ? (lca_target){0}
                             : named.cc          ? named
                                                 : all->commanded;
        }
    }
}

static lca_status read_line(reader *in)
{
    /* PowerShell quotes the first line of errors again in this one. */
    if (strstr(in->line, "CategoryInfo"))
        return LCA_OK;
    unwrap(in);
    in->has_prefix = false;
    lca_status status = LCA_OK;
    for (const char *at = in->line; status == LCA_OK && (at = strpbrk(at, "CFRUu0123456789"));) {
        lca_message message = {0};
        const char *end = read_message(in, at, &message);
        if (end)
            status = add(in, at, message);
        at = end ? end : at + 1;
    }
    if (!in->has_prefix)
        read_context(in);
    return status;
}

lca_status lca_messages_read(lca_text *text, const char *source, lca_messages *messages)
{
    reader in = {.messages = messages, .source = source, .rest = text->bytes};
    lca_status status = LCA_OK;
    while (status == LCA_OK && (in.line = lca_next_line(&in.rest))) {
        in.line_number++;
        status = read_line(&in);
    }
    return status;
}

int lca_message_compare_names(const lca_message *a, const lca_message *b)
{
    uint32_t shorter = a->name_length < b->name_length ? a->name_length : b->name_length;
    int order = shorter ? memcmp(a->name, b->name, shorter) : 0;
    return order ? order : (a->name_length > shorter) - (b->name_length > shorter);
}
