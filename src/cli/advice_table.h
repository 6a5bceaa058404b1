/* Many answers as one table: kernels worst first, or one kernel on each device in order. */
#ifndef LCA_CLI_ADVICE_TABLE_H
#define LCA_CLI_ADVICE_TABLE_H

#include "cli/answers.h"

/* Returns an exit status. */
int print_table(answers *all);

#endif
