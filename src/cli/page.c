/* lcadvise page */
#include "cli/commands.h"

#include <unistd.h>

#include "cli/save.h"

/* The page is part of the command, so it goes wherever the command is moved. It is empty in a
 * build that had no page to put there: see src/web/local.mk. */
__asm__(".pushsection .rodata\n"
        ".globl lca_page_bytes, lca_page_end\n"
        ".hidden lca_page_bytes, lca_page_end\n"
        "lca_page_bytes: .incbin \"src/web/embedded.html\"\n"
        "lca_page_end:\n"
        ".popsection");
extern const char lca_page_bytes[], lca_page_end[];

static const lca_option output = {"output", "FILE.html",
                                  "write it here instead of to standard output"};

static const command_syntax syntax = {
    .name = "page",
    .synopsis = "-o FILE.html",
    .about = "Write the calculator as one web page, to hand to a class. It opens from disk on\n"
             "any system, uses no network, and gives the command's own answers.\n",
    .options = &output,
    .option_count = 1,
};

int command_page(int argc, char **argv)
{
    command_arguments arguments;
    int status = STATUS_DONE;
    if (!read_arguments(&syntax, argc, argv, &arguments, &status))
        return status;
    size_t length = (uintptr_t)lca_page_end - (uintptr_t)lca_page_bytes;
    if (!length)
        return complain("this lcadvise was built from git without the page, which needs clang for "
                        "WebAssembly; run ./bootstrap run page -o FILE.html in the checkout, or "
                        "install from a release's tarball or wheel");
    if (!arguments.own[0] && isatty(STDOUT_FILENO))
        return complain("a terminal cannot show the page; add -o FILE.html");
    lca_text page = {0};
    lca_text_append(&page, lca_page_bytes, length);
    return save_text(arguments.own[0], &page, STATUS_DONE);
}
