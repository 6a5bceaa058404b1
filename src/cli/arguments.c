/* Reading a command line. getopt_long() takes abbreviations, which a later option could make
 * ambiguous in users' scripts, so only whole names pass. */
#include "cli/commands.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/option_list.h"

enum { WORD = 1, FIRST_OPTION = 256 }; /* What getopt_long() returns. */

typedef struct parser {
    const command_syntax *syntax;
    option_list list;
    char command[64]; /* "lcadvise check" */
    command_arguments *arguments;
} parser;

/* `word` is as typed, with its dashes and any "=value". */
static lca_status refuse_option(const parser *state, const char *word)
{
    size_t dashes = strspn(word, "-");
    int length = (int)strcspn(word, "=");
    char name[64];
    snprintf(name, sizeof name, "%.*s", length - (int)dashes, word + dashes);
    spelling search = {.typed = name};
    for (size_t i = 0; i < state->list.count; i++)
        spelling_consider(&search, state->list.items[i].option->name);
    if (search.nearest && dashes == 2 && strcmp(search.nearest, name) == 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s takes no value; drop the '='", name);
    for (lca_option_id id = 0; id < LCA_OPTION_COUNT; id++)
        if (dashes == 2 && strcmp(lca_option_at(id)->name, name) == 0)
            return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s does not apply here; see %s --help", name,
                            state->command);
    if (strncmp(name, "thread", strlen("thread")) == 0 && state->syntax->takes & TAKES_PROBLEM)
        search.nearest = lca_option_at(LCA_OPTION_BLOCK)->name;
    if (strcmp(name, "registers") == 0 && search.nearest)
        search.nearest = lca_option_at(LCA_OPTION_REGS)->name;
    if (length > 40)
        length = 40;
    if (search.nearest)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "unknown option %.*s; did you mean --%s?", length, word,
                        search.nearest);
    return LCA_FAIL(LCA_ERR_ARGUMENT, "unknown option %.*s; see %s --help", length, word,
                    state->command);
}

static lca_status store(const parser *state, const listed_option *listed, const char *value)
{
    command_arguments *arguments = state->arguments;
    const char *name = listed->option->name;
    if (!listed->offset)
        return lca_options_set(&arguments->options, name, value);
    const char **kept = (const char **)((char *)arguments + listed->offset);
    if (*kept && strcmp(*kept, value) != 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s is given twice, as %.80s and %.80s; keep one", name,
                        *kept, value);
    *kept = value;
    return LCA_OK;
}

static lca_status store_device(const parser *state, const listed_option *listed, const char *value)
{
    command_arguments *arguments = state->arguments;
    named_device device = {listed->offset != 0, value};
    if (!arguments->named_device_count)
        arguments->named_devices[arguments->named_device_count++] = device;
    else if (state->syntax->takes & TAKES_SEVERAL_DEVICES) {
        if (arguments->named_device_count == MAX_NAMED_DEVICES)
            return LCA_FAIL(LCA_ERR_ARGUMENT, "more than %d devices are named; drop some",
                            MAX_NAMED_DEVICES);
        arguments->named_devices[arguments->named_device_count++] = device;
        return LCA_OK;
    } else if (arguments->named_devices[0].is_path != device.is_path)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--gpu and --device both name the GPU; keep one");
    return store(state, listed, value);
}

static lca_status take_word(const parser *state, char *word)
{
    command_arguments *arguments = state->arguments;
    bool full = arguments->word_count == state->syntax->max_words;
    if (full && state->syntax->takes & TAKES_DUMP && access(word, F_OK) == 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "unexpected '%s'; to read that file, put %s before it",
                        word,
                        state->syntax->takes & TAKES_FROM ? "--from or --device" : "--device");
    if (full)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "unexpected '%.40s': only a command, which comes first, goes without an "
                        "option; see %s --help",
                        word, state->command);
    arguments->words[arguments->word_count++] = word;
    return LCA_OK;
}

static lca_status refuse_second_value(const listed_option *listed, const char *value,
                                      const char *next)
{
    const char *fix = "quote a value that has spaces";
    if (listed->offset == offsetof(command_arguments, from_path))
        fix = "give one file, such as the linked program, or use lcadvise check for several";
    else if (strstr(listed->option->value, "[x") && next[0] >= '0' && next[0] <= '9')
        fix = "put x between the sides, as in 32x8";
    return LCA_FAIL(LCA_ERR_ARGUMENT, "unexpected '%.40s' after --%s %.40s; %s", next,
                    listed->option->name, value, fix);
}

/* `word` is the argument that named the option, `value` what getopt_long() took for it, and `next`
 * the argument after those, or NULL. */
static lca_status take_option(const parser *state, const listed_option *listed, const char *word,
                              char *value, const char *next)
{
    const lca_option *option = listed->option;
    bool abbreviated = word[1] == '-' && strcspn(word + 2, "=") != strlen(option->name);
    if (abbreviated || strcmp(word + 1, option->name) == 0) /* -output is not -o utput. */
        return refuse_option(state, word);
    if (!option->value)
        return store(state, listed, "");
    if (!value || !*value || strncmp(value, "--", 2) == 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s needs a value: --%s %s", option->name, option->name,
                        option->value);
    if (next && next[0] != '-' && !state->syntax->max_words)
        return refuse_second_value(listed, value, next);
    if (option == lca_option_at(LCA_OPTION_GPU) ||
        listed->offset == offsetof(command_arguments, device_path))
        return store_device(state, listed, value);
    if (listed->offset == offsetof(command_arguments, from_path) &&
        state->syntax->takes & TAKES_SEVERAL_FILES) {
        if (!state->arguments->from_path)
            state->arguments->from_path = value;
        return take_word(state, value);
    }
    return store(state, listed, value);
}

static const listed_option *find_option(const option_list *list, int code)
{
    if (code >= FIRST_OPTION)
        return &list->items[code - FIRST_OPTION];
    for (size_t i = 0; code && i < list->count; i++)
        if (list->items[i].letter == code)
            return &list->items[i];
    return NULL;
}

static lca_status read_all(const parser *state, int argc, char **argv)
{
    struct option table[LCA_COUNT(state->list.items) + 1] = {{0}};
    for (size_t i = 0; i < state->list.count; i++) {
        const lca_option *option = state->list.items[i].option;
        table[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, FIRST_OPTION + (int)i};
    }
    lca_status status = LCA_OK;
    optind = 0; /* Starts getopt_long() afresh. */
    for (int at = 1; status == LCA_OK; at = optind) {
        char *word = argv[at];
        int code = getopt_long(argc, argv, "-:o:", table, NULL);
        if (code == -1)
            break;
        const listed_option *listed = find_option(&state->list, code == ':' ? optopt : code);
        if (code == WORD)
            status = take_word(state, word);
        else if (listed)
            status = take_option(state, listed, word, code == ':' ? NULL : optarg, argv[optind]);
        else
            status = refuse_option(state, word);
        if (code == WORD && state->syntax->takes & TAKES_PROGRAM)
            break;
    }
    for (; status == LCA_OK && optind < argc; optind++)
        status = take_word(state, argv[optind]);
    return status;
}

static lca_status check_inputs(const command_arguments *arguments)
{
    if (arguments->kernel_name && !arguments->from_path && !arguments->word_count)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--kernel needs --from, the file that holds it; add it");
    const char *launches = arguments->launches_path;
    const char *from = arguments->word_count ? arguments->words[0] : arguments->from_path;
    if (launches && !from)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "--launches needs --from, the file that holds the kernels; add it");
    if (launches && strcmp(launches, "-") == 0 && strcmp(from, "-") == 0)
        return LCA_FAIL(
            LCA_ERR_ARGUMENT,
            "--from and --launches cannot both read standard input; save one to a file");
    if (arguments->index && arguments->named_device_count == 1 && !arguments->device_path)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "--index picks a GPU of a dump or of this machine; drop it or --gpu");
    if (arguments->from_path && arguments->device_path && strcmp(arguments->from_path, "-") == 0 &&
        strcmp(arguments->device_path, "-") == 0)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "--from and --device cannot both read standard input; save one to a file");
    return LCA_OK;
}

static bool wants_help(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return false;
}

bool read_arguments(const command_syntax *syntax, int argc, char **argv,
                    command_arguments *arguments, int *status)
{
    /* Words move to the front of argv, over arguments that have been read. */
    *arguments = (command_arguments){.words = argv + 1};
    parser state = {.syntax = syntax, .arguments = arguments};
    list_options(syntax, &state.list);
    if (wants_help(argc, argv)) {
        lca_text help = {0};
        write_help(syntax, &state.list, &help);
        *status = print_text(&help, STATUS_DONE);
        return false;
    }
    snprintf(state.command, sizeof state.command, "lcadvise%s%s", syntax->name ? " " : "",
             syntax->name ? syntax->name : "");
    bool read = read_all(&state, argc, argv) == LCA_OK && check_inputs(arguments) == LCA_OK;
    *status = read ? STATUS_DONE : complain_of_error();
    return read;
}
