#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/printable.h"

static _Thread_local char last_error[1024];

const char *lca_version(void)
{
    return LCA_VERSION;
}

const char *lca_error(void)
{
    return last_error;
}

void lca_set_error(const char *format, ...)
{
    char text[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lca_make_printable(text);
    memcpy(last_error, text, strlen(text) + 1);
}
