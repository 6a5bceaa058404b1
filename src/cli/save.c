#include "cli/save.h"

#include <string.h>

#include "base/file.h"

int save_text(const char *path, lca_text *text, int status)
{
    if (!path || strcmp(path, "-") == 0)
        return print_text(text, status);
    if (lca_text_status(text) != LCA_OK ||
        lca_file_replace(path, lca_text_string(text), text->length) != LCA_OK)
        status = complain_of_error();
    lca_text_free(text);
    return status;
}
