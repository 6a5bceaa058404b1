#include "cli/run_sites.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>

#include "base/array.h"
#include "binary/names.h"

enum { MOST_PLACES = 128 };

typedef struct site_file {
    lca_record_text path;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file cannot be read. */
} site_file;

/* A call that the stack passes through, which may have been inlined. */
typedef struct place {
    const char *function; /* Each is NULL if it is not known. */
    const char *source;
    const char *file;
    uint64_t line;
    uint64_t offset;
} place;

typedef struct trail {
    place places[MOST_PLACES]; /* Innermost first. */
    size_t count;
} trail;

static Dwfl_Module *open_file(site_finder *finder, const lca_record *record, lca_record_text path)
{
    /* This finder of separate debugging files stays on the machine; the standard one does not. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    for (size_t i = 0; i < finder->count; i++)
        if (finder->files[i].path == path)
            return finder->files[i].module;
    Dwfl *session = LCA_GROW(finder->files, finder->count, finder->capacity) == LCA_OK
                        ? dwfl_begin(&callbacks)
                        : NULL;
    if (!session)
        return NULL;
    const char *name = lca_record_string(record, path);
    Dwfl_Module *module = dwfl_report_elf(session, name, name, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    finder->files[finder->count++] = (site_file){path, session, module};
    return module;
}

void site_finder_free(site_finder *finder)
{
    for (size_t i = 0; i < finder->count; i++)
        dwfl_end(finder->files[i].session);
    free(finder->files);
}

static void add_place(trail *calls, place one)
{
    if (calls->count < MOST_PLACES)
        calls->places[calls->count++] = one;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, attribute, &found), &number);
    return number;
}

/* Adds each function that was inlined at the address, and moves `at` out to where that was called.
 */
static void add_inlined(Dwarf_Die *unit, Dwarf_Addr address, place *at, trail *calls)
{
    Dwarf_Die *innermost = NULL;
    Dwarf_Die *scopes = NULL;
    Dwarf_Files *sources = NULL;
    int count = dwarf_getscopes(unit, address, &innermost) > 0 &&
                        dwarf_getsrcfiles(unit, &sources, NULL) == 0
                    ? dwarf_getscopes_die(innermost, &scopes)
                    : 0;
    for (int i = 0; i < count; i++) {
        Dwarf_Die *scope = &scopes[i];
        if (dwarf_tag(scope) != DW_TAG_inlined_subroutine)
            continue;
        place inlined = *at;
        inlined.function = dwarf_diename(scope);
        add_place(calls, inlined);
        at->source = dwarf_filesrc(sources, number_of(scope, DW_AT_call_file), NULL, NULL);
        at->line = number_of(scope, DW_AT_call_line);
    }
    free(scopes);
    free(innermost);
}

static void add_frame(Dwfl_Module *module, const char *file, uint64_t address, trail *calls)
{
    place at = {.file = file};
    if (module) {
        GElf_Sym symbol;
        Dwarf_Addr bias = 0;
        int line = 0;
        at.function = dwfl_module_addrinfo(module, address, &at.offset, &symbol, NULL, NULL, NULL);
        at.source =
            dwfl_lineinfo(dwfl_module_getsrc(module, address), NULL, &line, NULL, NULL, NULL);
        at.line = (uint64_t)line;
        Dwarf_Die *unit = at.source ? dwfl_module_addrdie(module, address, &bias) : NULL;
        if (unit)
            add_inlined(unit, address - bias, &at, calls);
    }
    add_place(calls, at);
}

/* Appends the name alone: no namespace, template arguments or parameters. */
static void write_function(const char *name, lca_text *out)
{
    lca_text readable = {0};
    lca_name_add_readable(&readable, name);
    const char *text = lca_text_string(&readable);
    lca_name_parts parts = lca_name_split(text);
    lca_text_append(out, text + parts.function, parts.arguments - parts.function);
    lca_text_free(&readable);
}

/* The runtime, and the stubs that nvcc puts between <<<>>> and it. One has the kernel's own name.
 */
static bool is_launching(const place *at, const char *kernel)
{
    static const char *const starts[] = {"cudaLaunch", "__cudaLaunch",  "cudaGraphAdd",
                                         "libcudart",  "__device_stub", "__wrapper__device_stub"};
    lca_text name = {0};
    write_function(at->function ? at->function : "", &name);
    bool is = strcmp(lca_text_string(&name), kernel) == 0;
    for (size_t i = 0; i < LCA_COUNT(starts); i++)
        is |= strncmp(lca_text_string(&name), starts[i], strlen(starts[i])) == 0;
    lca_text_free(&name);
    return is;
}

/* The first call outside those. Parts of the runtime have no name, so they are passed over too. */
static const place *find_caller(const trail *calls, const char *kernel)
{
    size_t caller = 0;
    for (size_t i = 0; i + 1 < calls->count; i++) {
        if (is_launching(&calls->places[i], kernel))
            caller = i + 1;
        else if (calls->places[i].source)
            break;
    }
    return &calls->places[caller];
}

void site_write(site_finder *finder, const lca_record *record, const lca_recorded_row *row,
                lca_text *out)
{
    if (row->script_line || !row->frames[0].file) {
        lca_text_add(out, "%s", lca_record_string(record, row->script_line));
        return;
    }
    trail calls = {0};
    for (const lca_frame *frame = row->frames;
         frame < row->frames + RECORD_MOST_FRAMES && frame->file; frame++)
        add_frame(open_file(finder, record, frame->file), lca_record_string(record, frame->file),
                  frame->address, &calls);
    lca_text kernel = {0};
    write_function(lca_record_string(record, record->kernels[row->kernel].name), &kernel);
    const place *at = find_caller(&calls, lca_text_string(&kernel));
    lca_text_free(&kernel);
    if (at->source) {
        lca_text_add(out, "%s:%" PRIu64, basename(at->source), at->line);
    } else if (at->function) {
        write_function(at->function, out);
        lca_text_add(out, "+0x%" PRIx64, at->offset + 1);
    } else {
        lca_text_add(out, "%s", basename(at->file));
    }
}
