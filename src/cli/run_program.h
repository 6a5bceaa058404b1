/* Running a program with our libraries in it, and otherwise as if we were not there. */
#ifndef LCA_CLI_RUN_PROGRAM_H
#define LCA_CLI_RUN_PROGRAM_H

#include <limits.h>

#include "inject/record.h"

typedef struct watcher {
    lca_record *record;       /* NULL if the program cannot be watched. */
    char folder[PATH_MAX];    /* Temporary. It holds the record and the PTX that is caught. */
    char libraries[PATH_MAX]; /* The folder of lcadvise-inject.so. */
} watcher;

/* Close it after a failure too. */
lca_status watcher_open(watcher *watch);
void watcher_close(watcher *watch);

/* Waits for the program, passing signals on to it, and gives its status as waitpid() does.
 * False if it could not be started: that has been said, and *status is one to exit with. */
bool run_program(const watcher *watch, char **words, int *status);

/* Dies of the program's signal, or returns its exit status. */
int end_as_program(int status);

#endif
