#include "inject/site.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_STACK = 64 };

/* ---- Compiled code ---- */

void lca_site_note(lca_record *record, lca_recorded_row *row)
{
    void *returns[DEEPEST_STACK];
    int depth = backtrace(returns, DEEPEST_STACK);
    int first = 0; /* A sanitizer wraps backtrace(), and so adds frames before ours. */
    while (first < depth && returns[first] != __builtin_return_address(0))
        first++;
    size_t count = 0;
    for (int i = first; i < depth && count < RECORD_MOST_FRAMES; i++) {
        Dl_info symbol;
        struct link_map *map = NULL;
        char path[PATH_MAX];
        if (!dladdr1(returns[i], &symbol, (void **)&map, RTLD_DL_LINKMAP) ||
            !realpath(*map->l_name ? map->l_name : "/proc/self/exe", path))
            continue;
        const char *name = basename(path);
        if (strstr(name, "libcuda.so") || strstr(name, "libcudart") || strstr(name, "libcupti") ||
            strstr(name, "lcadvise-inject"))
            continue;
        row->frames[count++] =
            (lca_frame){lca_record_keep(record, path), (uintptr_t)returns[i] - 1 - map->l_addr};
    }
}

/* ---- Python. Taking its lock here could deadlock, so it is asked to call back. ---- */

#define PYTHON_ENTRY_POINTS(X)                                                                     \
    X(int, Py_IsInitialized, (void))                                                               \
    X(int, Py_AddPendingCall, (int (*)(void *), void *))                                           \
    X(void *, PyEval_GetFrame, (void))                                                             \
    X(void *, PyFrame_GetBack, (void *))                                                           \
    X(void *, PyFrame_GetCode, (void *))                                                           \
    X(int, PyFrame_GetLineNumber, (void *))                                                        \
    X(void *, PyObject_GetAttrString, (void *, const char *))                                      \
    X(const char *, PyUnicode_AsUTF8, (void *))                                                    \
    X(void, PyErr_Clear, (void))                                                                   \
    X(void, Py_IncRef, (void *))                                                                   \
    X(void, Py_DecRef, (void *))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define DECLARE(result, name, parameters) static result(*name) parameters;
#define FIND(result, name, parameters)                                                             \
    found = found && (name = (result(*) parameters)dlsym(RTLD_DEFAULT, #name)) != NULL;
/* NOLINTEND(bugprone-macro-parentheses) */

PYTHON_ENTRY_POINTS(DECLARE)

/* Only the main thread uses these. */
static lca_recorded_row *waiting[RECORD_MOST_ROWS];
static size_t waiting_count;

/* False, with the line still written, if the frame is not the user's own. */
static bool write_line(void *frame, char line[PATH_MAX])
{
    void *code = PyFrame_GetCode(frame);
    void *name = PyObject_GetAttrString(code, "co_filename");
    const char *path = name ? PyUnicode_AsUTF8(name) : NULL;
    if (path)
        snprintf(line, PATH_MAX, "%s:%d", basename(path), PyFrame_GetLineNumber(frame));
    else
        PyErr_Clear();
    bool is_own =
        path && *path != '<' && !strstr(path, "-packages/") && !strstr(path, "/lib/python");
    Py_DecRef(name);
    Py_DecRef(code);
    return is_own;
}

static int note_script_line(void *record)
{
    char line[PATH_MAX] = "";
    void *frame = PyEval_GetFrame();
    Py_IncRef(frame);
    while (frame) {
        void *caller = write_line(frame, line) ? NULL : PyFrame_GetBack(frame);
        Py_DecRef(frame);
        frame = caller;
    }
    lca_record_text kept = lca_record_keep(record, line);
    while (waiting_count)
        waiting[--waiting_count]->script_line = kept;
    return 0;
}

void lca_site_ask_python(lca_record *record, lca_recorded_row *row)
{
    bool found = gettid() == getpid() && waiting_count < RECORD_MOST_ROWS;
    PYTHON_ENTRY_POINTS(FIND)
    if (found && Py_IsInitialized() &&
        (waiting_count || Py_AddPendingCall(note_script_line, record) == 0))
        waiting[waiting_count++] = row;
}
