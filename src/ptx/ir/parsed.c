#include "ptx/ir/parsed.h"

#include <stdio.h>

#include "base/printable.h"

enum { MAX_FILE_NAME = 48 };

void lca_ptx_parse(ptx_arena *arena, const ptx_module *module, const ptx_function *kernel,
                   ptx_parsed *parsed)
{
    *parsed = (ptx_parsed){.module = module, .kernel = kernel};
    lca_ptx_decode(arena, module, kernel, &parsed->code);
    parsed->is_whole = !arena->failed && !parsed->code.is_too_long &&
                       lca_ptx_flow(arena, &parsed->code, &parsed->flow) &&
                       lca_ptx_ssa(arena, &parsed->code, &parsed->flow, &parsed->ssa);
}

ptx_where lca_ptx_where(const ptx_module *module, const ptx_instruction *instruction)
{
    ptx_where where = {""};
    if (!instruction)
        return where;
    ptx_place place = instruction->site.line ? instruction->site : instruction->place;
    ptx_span path = lca_ptx_file(module, place.file);
    const char *end = path.at + path.length;
    const char *name = end;
    while (name > path.at && end - name < MAX_FILE_NAME && name[-1] != '/' && name[-1] != '\\')
        name--;
    if (place.line && name < end)
        snprintf(where.text, sizeof where.text, " (%.*s:%u)", (int)(end - name), name,
                 (unsigned)place.line);
    lca_make_printable(where.text);
    return where;
}
