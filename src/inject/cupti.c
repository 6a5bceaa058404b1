#include "inject/cupti.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decode.h"
#include "base/os.h"

lca_cupti_entry_points lca_cupti;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define FIND(name, parameters)                                                                     \
    found &= (lca_cupti.name = (int(*) parameters)lca_library_symbol(library, "cupti" #name)) != 0;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct search {
    lca_cupti_callback *callback;
    void **subscriber;
    int error; /* From the last CUPTI that refused. */
} search;

/* Whether the search is over. */
static bool try_library(void *library, search *state)
{
    bool found = library != NULL;
    if (!found)
        return false;
    LCA_CUPTI_ENTRY_POINTS(FIND)
    if (found)
        state->error = lca_cupti.Subscribe(state->subscriber, state->callback, NULL);
    return found && (!state->error || state->error == LCA_CUPTI_MULTIPLE_SUBSCRIBERS);
}

/* `root` is a toolkit, a Python environment or its site-packages. The newest CUPTI goes first. */
static bool try_under(const char *root, search *state)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern,
             "%s/{lib,lib64,extras/CUPTI/lib64,{.,lib/python3*/*-packages}/nvidia/*/lib}"
             "/libcupti.so.1[2-9]",
             root);
    glob_t paths = {0};
    bool over = false;
    if (glob(pattern, GLOB_BRACE, NULL, &paths) == 0)
        for (size_t i = paths.gl_pathc; i-- && !over;)
            over = try_library(lca_library_open(paths.gl_pathv[i]), state);
    globfree(&paths);
    return over;
}

static int add_package_folder(struct dl_phdr_info *object, size_t size, void *roots)
{
    (void)size;
    static const char mark[] = "-packages/";
    const char *at = strstr(object->dlpi_name, mark);
    size_t length = at ? (size_t)(at - object->dlpi_name) + strlen(mark) : 0;
    const char *so_far = lca_text_string(roots);
    if (length && !memmem(so_far, strlen(so_far), object->dlpi_name, length))
        lca_text_add(roots, "%.*s\n", (int)length, object->dlpi_name);
    return 0;
}

/* A Python program's own packages come first: it may yet load its CUPTI, and would then get ours.
 */
static void list_roots(lca_text *roots)
{
    dl_iterate_phdr(add_package_folder, roots);
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
    for (size_t i = 0; i < LCA_COUNT(variables); i++)
        if (getenv(variables[i]))
            lca_text_add(roots, "%s\n", getenv(variables[i]));
    for (const char *at = getenv("PATH"); at && *at; at += strspn(at, ":")) {
        size_t length = strcspn(at, ":");
        if (*at == '/')
            lca_text_add(roots, "%.*s/..\n", (int)length, at);
        at += length;
    }
    lca_text_add(roots, "/usr/local/cuda\n");
}

static bool try_by_name(int flags, search *state)
{
    static const char *const names[] = {"libcupti.so.13", "libcupti.so.12"};
    bool over = false;
    for (size_t i = 0; i < LCA_COUNT(names) && !over; i++)
        over = try_library(dlopen(names[i], RTLD_LAZY | flags), state);
    return over;
}

static bool try_everywhere(search *state)
{
    if (try_by_name(RTLD_NOLOAD, state))
        return true;
    lca_text roots = {0};
    list_roots(&roots);
    bool over = false;
    char *rest = roots.failed ? NULL : roots.bytes;
    for (const char *root; rest && !over && (root = lca_next_line(&rest));)
        over = try_under(root, state);
    lca_text_free(&roots);
    return over || try_by_name(0, state);
}

lca_status lca_cupti_subscribe(lca_cupti_callback *callback, void **subscriber)
{
    search state = {callback, subscriber, 0};
    const char *named = getenv("LCADVISE_CUPTI");
    bool over = named ? try_library(lca_library_open(named), &state) : try_everywhere(&state);
    if (state.error == LCA_CUPTI_MULTIPLE_SUBSCRIBERS)
        return LCA_FAIL(LCA_ERR_CUDA,
                        "another profiler is attached to it; run it without that one");
    if (state.error)
        return LCA_FAIL(LCA_ERR_CUDA,
                        "CUPTI does not start (its error %d); install the one for this driver",
                        state.error);
    if (!over && named)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "no CUPTI loads from %s; correct LCADVISE_CUPTI", named);
    return over ? LCA_OK
                : LCA_FAIL(LCA_ERR_NOT_FOUND,
                           "no CUPTI was found; install the CUDA toolkit or pip's "
                           "nvidia-cuda-cupti, or set LCADVISE_CUPTI to the path of libcupti.so");
}
