/* The options that one command takes, as a flat list for reading them and for its help. */
#ifndef LCA_CLI_OPTION_LIST_H
#define LCA_CLI_OPTION_LIST_H

#include "cli/commands.h"

typedef struct listed_option {
    const lca_option *option;
    const char *heading;
    char letter; /* Its short form, or 0. */
    /* Where in command_arguments its text is kept; 0 if it belongs to lca_options. */
    size_t offset;
} listed_option;

typedef struct option_list {
    listed_option items[LCA_OPTION_COUNT + MAX_OWN_OPTIONS + 8];
    size_t count;
} option_list;

void list_options(const command_syntax *syntax, option_list *list);
void write_help(const command_syntax *syntax, const option_list *list, lca_text *out);

/* Finds the name that a slip of the fingers most likely meant. Starts as {.typed = ...}. */
typedef struct spelling {
    const char *typed;
    const char *nearest; /* NULL if no name is near. */
    size_t distance;
} spelling;

void spelling_consider(spelling *search, const char *name);

#endif
