/* Choosing the subcommand. The locale is never set, so numbers read and print alike everywhere. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/option_list.h"

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv);
} command;

static int command_help(int argc, char **argv);
static int command_version(int argc, char **argv);

static const command commands[] = {
    {"run", command_run},         {"check", command_check},         {"devices", command_devices},
    {"gpus", command_gpus},       {"plot", command_plot},           {"exercise", command_exercise},
    {"page", command_page},       {"calibrate", command_calibrate}, {"help", command_help},
    {"version", command_version},
};

static int refuse_command(const char *word)
{
    spelling search = {.typed = word};
    for (size_t i = 0; i < LCA_COUNT(commands); i++)
        spelling_consider(&search, commands[i].name);
    lca_device device = LCA_DEVICE_INIT;
    if (access(word, F_OK) == 0)
        return complain("unknown command '%s'; to read that file, put --from or --device before it",
                        word);
    if (search.nearest)
        return complain("unknown command '%.40s'; did you mean %s?", word, search.nearest);
    if (lca_device_find(word, &device) == LCA_OK)
        return complain("unknown command '%s'; to name a GPU, put --gpu before it", word);
    return complain("unknown command '%.40s'; see lcadvise --help", word);
}

static int run_named(int argc, char **argv)
{
    for (size_t i = 0; i < LCA_COUNT(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    return refuse_command(argv[0]);
}

static int command_help(int argc, char **argv)
{
    char help[] = "--help";
    char *asking[] = {argv[argc > 1], help, NULL};
    bool is_named = argc > 1 && argv[1][0] != '-' && strcmp(argv[1], "help") != 0;
    return is_named ? run_named(2, asking) : command_advise(2, asking);
}

static int command_version(int argc, char **argv)
{
    (void)argc, (void)argv;
    lca_text out = {0};
    lca_text_add(&out, "lcadvise %s\n", lca_version());
    return print_text(&out, STATUS_DONE);
}

/* Word processors and slides turn "--" into an en dash or an em dash. */
static bool has_long_dash(const char *word)
{
    return strncmp(word, "\xe2\x80\x93", 3) == 0 || strncmp(word, "\xe2\x80\x94", 3) == 0;
}

int main(int argc, char **argv)
{
    /* A closed pipe or a file size limit then fails a write, which is reported. A program would
     * inherit this, so `run` sees to it in another way. */
    if (argc < 2 || strcmp(argv[1], "run") != 0) {
        signal(SIGPIPE, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);
    }
    if (argc < 2)
        return complain("no kernel is given; try lcadvise --regs 32 --smem 4096, or --help");
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--version") == 0)
            return command_version(argc, argv);
        if (has_long_dash(argv[i]))
            return complain("'%.40s' begins with a typographic dash; type two hyphens", argv[i]);
    }
    return argv[1][0] == '-' ? command_advise(argc, argv) : run_named(argc - 1, argv + 1);
}
