/* The subcommands, and what they share: options, inputs, errors and output. */
#ifndef LCA_CLI_COMMANDS_H
#define LCA_CLI_COMMANDS_H

#include "formats/options/options.h"

enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1, /* The launch cannot run, or a check failed. */
    STATUS_TROUBLE = 2 /* Bad usage, unreadable input or unwritable output. */
};

/* Each gets its own name as argv[0], and returns the exit status. */
int command_advise(int argc, char **argv);
int command_gpus(int argc, char **argv);
int command_devices(int argc, char **argv);
int command_calibrate(int argc, char **argv);
int command_run(int argc, char **argv);
int command_check(int argc, char **argv);
int command_plot(int argc, char **argv);
int command_exercise(int argc, char **argv);
int command_page(int argc, char **argv);

/* ---- Options: arguments.c ---- */

/* Groups of options that several commands take. */
enum {
    TAKES_GPU = 1,      /* --gpu, --sms */
    TAKES_DUMP = 2,     /* --device, --index */
    TAKES_FROM = 4,     /* --from, --kernel */
    TAKES_KERNEL = 8,   /* --regs to --carveout */
    TAKES_PROBLEM = 16, /* --size to --textbook */
    TAKES_ANSWER = 32,  /* --top, --blocks-per-sm, --explain */
    TAKES_JSON = 64,
    TAKES_SEVERAL_DEVICES = 128, /* --gpu and --device may be repeated and mixed. */
    TAKES_SEVERAL_FILES = 256,   /* Each --from also counts as a word. */
    TAKES_LAUNCHES = 512,        /* --launches */
    TAKES_PROGRAM = 1024         /* All after the first word is words, options or not. */
};

enum { MAX_OWN_OPTIONS = 12, MAX_NAMED_DEVICES = 16 };

typedef struct named_device {
    bool is_path; /* From --device, not --gpu. */
    const char *text;
} named_device;

/* What a command takes. Its --help is made from this. */
typedef struct command_syntax {
    const char *name;          /* "check", or NULL for the main command. */
    const char *synopsis;      /* What follows the name in the usage line. */
    const char *about;         /* Lines before the options, each ending in a newline. */
    const char *closing;       /* Lines after them, such as examples; or NULL. */
    unsigned takes;            /* TAKES_* */
    const lca_option *options; /* Its own. One named "output" is also -o. */
    size_t option_count;
    size_t max_words; /* Arguments that are no options. */
} command_syntax;

typedef struct command_arguments {
    lca_options options;
    const char *device_path; /* Each is NULL if it was not given. */
    const char *index;
    const char *from_path;
    const char *kernel_name;
    const char *launches_path;
    const char *json;
    const char *own[MAX_OWN_OPTIONS]; /* In the order of the syntax's options; "" for a switch. */
    named_device named_devices[MAX_NAMED_DEVICES]; /* In order; the fields above hold the first. */
    size_t named_device_count;
    char **words;
    size_t word_count;
} command_arguments;

/* False if the command should now return *status: the help or an error has been printed. */
bool read_arguments(const command_syntax *syntax, int argc, char **argv,
                    command_arguments *arguments, int *status);

/* ---- Devices and kernels: sources.c ---- */

typedef struct device_list {
    lca_device *items; /* The caller frees it, after a failure too. */
    size_t count;
    size_t capacity;
} device_list;

/* Each --gpu, and each GPU of each --device unless --index picks one, with --sms. May be empty. */
lca_status load_named_devices(const command_arguments *arguments, device_list *devices);

/* The first of those. *named is false if there is none. */
lca_status load_named_device(const command_arguments *arguments, lca_device *device, bool *named);

/* ---- Output: output.c ---- */

/* Prints "lcadvise: " and one printable line on standard error. Returns STATUS_TROUBLE. */
int complain(const char *format, ...) LCA_PRINTF(1, 2);

/* complain() with lca_error(). */
int complain_of_error(void);

/* Prints and frees `text`. Returns `status`, or complains of no memory, a full disk or a closed
 * pipe. A long report may call it for each part. */
int print_text(lca_text *text, int status);

/* Standard output is a terminal, and NO_COLOR is not set. */
bool output_has_colour(void);

/* Standard output is a terminal in a UTF-8 locale. */
bool output_has_unicode(void);

#endif
