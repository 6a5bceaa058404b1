/* Standard output and error. Each write is flushed, so a failure is seen where it happens. */
#include "cli/commands.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/printable.h"

int complain(const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    lca_make_printable(line);
    fprintf(stderr, "lcadvise: %s\n", line);
    return STATUS_TROUBLE;
}

int complain_of_error(void)
{
    return complain("%s", lca_error());
}

int print_text(lca_text *text, int status)
{
    if (lca_text_status(text) != LCA_OK)
        status = complain_of_error();
    else if (fwrite(lca_text_string(text), 1, text->length, stdout) != text->length ||
             fflush(stdout) != 0)
        status = complain("cannot write to standard output: %s", strerror(errno));
    lca_text_free(text);
    return status;
}

/* The variable's value, or NULL if it is unset or empty. */
static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool output_has_colour(void)
{
    const char *terminal = setting("TERM");
    return !setting("NO_COLOR") && !(terminal && strcmp(terminal, "dumb") == 0) &&
           isatty(STDOUT_FILENO);
}

bool output_has_unicode(void)
{
    locale_t locale = isatty(STDOUT_FILENO) ? newlocale(LC_CTYPE_MASK, "", NULL) : NULL;
    if (!locale)
        return false;
    bool unicode = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return unicode;
}
