#include "runtime/known_code.h"

#include <stdlib.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/os.h"
#include "gpu/inputs.h"
#include "ptx/profile/read.h"
#include "runtime/shared.h"

/* ---- Entries. A kernel may be wrong without its own, so none is ever pushed out. ---- */

typedef struct entry {
    struct entry *next;
    lca_loaded owner;
    uint64_t source;  /* HANDED_OVER, or which of the file's targets the GPU runs. */
    uint64_t reading; /* Changes whenever the handle may have come to mean other code. */
    bool is_known;
    lca_known_code known[]; /* One if is_known. */
} entry;

enum { HANDED_OVER = 0 };

static entry *entries[1024];
static lca_mutex keeping = LCA_MUTEX_INIT;

static entry **link_to(const void *handle, uint64_t source)
{
    entry **link = &entries[lca_digest_word(0, (uintptr_t)handle) % LCA_COUNT(entries)];
    while (*link && ((*link)->owner.handle != handle || (*link)->source != source))
        link = &(*link)->next;
    return link;
}

/* Takes `fresh`, which may be NULL. */
static void replace(const void *handle, uint64_t source, entry *fresh)
{
    lca_lock(&keeping);
    entry **link = link_to(handle, source);
    entry *old = *link;
    *link = old ? old->next : NULL;
    if (fresh) {
        fresh->next = *link;
        *link = fresh;
    }
    lca_unlock(&keeping);
    free(old);
}

/* `known` may be NULL. Otherwise this gives it its digest. */
static lca_status keep(const lca_loaded *owner, uint64_t source, uint64_t reading,
                       lca_known_code *known)
{
    entry *fresh = malloc(sizeof *fresh + (known ? sizeof *known : 0));
    if (!fresh)
        return LCA_FAIL_MEMORY();
    *fresh = (entry){NULL, *owner, source, reading, known != NULL};
    if (known) {
        known->digest = lca_digest(0, known, sizeof *known) | 1;
        fresh->known[0] = *known;
    }
    replace(owner->handle, source, fresh);
    return LCA_OK;
}

/* Only a CUfunction keeps its module in every context. Traits hold on every GPU, which may each run
 * other machine code; PTX was checked against one. */
static bool is_same_kernel(const entry *kept, const lca_loaded *now)
{
    const lca_marks *a = &kept->owner.marks;
    const lca_marks *b = &now->marks;
    if (kept->owner.kind != now->kind || a->name_digest != b->name_digest)
        return false;
    if (now->kind == LCA_HANDLE_FUNCTION && a->module != b->module)
        return false;
    if (kept->owner.gpu != now->gpu && kept->is_known && kept->known->only_traits)
        return true;
    return a->regs == b->regs && a->static_smem == b->static_smem &&
           a->max_threads == b->max_threads;
}

static bool find(const lca_loaded *loaded, uint64_t source, uint64_t reading, lca_known_code *known)
{
    lca_lock(&keeping);
    const entry *kept = *link_to(loaded->handle, source);
    bool found = kept && kept->reading == reading && is_same_kernel(kept, loaded);
    if (found && kept->is_known)
        *known = kept->known[0];
    lca_unlock(&keeping);
    return found;
}

/* ---- Handed over ---- */

static lca_status hand_over(const lca_loaded *loaded, lca_known_code *known)
{
    lca_status status = keep(loaded, HANDED_OVER, 0, known);
    lca_shared.revision++;
    return status;
}

lca_status lca_keep_traits(const lca_loaded *loaded, const lca_traits *traits)
{
    lca_known_code known;
    memset(&known, 0, sizeof known);
    known.only_traits = true;
    lca_status status = lca_traits_import(&known.code.traits, traits);
    return status == LCA_OK ? hand_over(loaded, &known) : status;
}

/* With no name, from a driver before 12.3, it is the module's only kernel. */
static lca_status find_kernel(const ptx_module *module, const char *name,
                              const ptx_function **kernel)
{
    size_t matches = 0;
    for (uint32_t i = 0; i < module->function_count; i++) {
        const ptx_function *function = &module->functions[i];
        if (function->is_kernel && (!name || span_equals(function->name, span_of(name)))) {
            *kernel = function;
            matches++;
        }
    }
    if (matches == 1)
        return LCA_OK;
    if (!name)
        return LCA_FAIL(LCA_ERR_NOT_FOUND, "a driver before CUDA 12.3 cannot name a kernel; pass "
                                           "PTX that holds this kernel and no other");
    return LCA_FAIL(LCA_ERR_NOT_FOUND,
                    "the PTX has no kernel %.200s; pass the PTX that the kernel was compiled from",
                    name);
}

lca_status lca_keep_ptx(const lca_loaded *loaded, const char *name, const void *ptx, size_t length)
{
    lca_known_code known;
    memset(&known, 0, sizeof known);
    ptx_module module;
    const ptx_function *kernel = NULL;
    lca_status status = lca_ptx_module_read(ptx, length, "the PTX", &module);
    if (status == LCA_OK)
        status = find_kernel(&module, name, &kernel);
    if (status == LCA_OK)
        status = lca_ptx_read_code(&module, kernel, &known.code);
    if (status == LCA_OK) {
        known.ptx_digest = lca_digest(0, kernel->body.at, kernel->body.length);
        status = hand_over(loaded, &known);
    }
    lca_ptx_module_free(&module);
    return status;
}

void lca_forget_code(const void *handle)
{
    replace(handle, HANDED_OVER, NULL);
    lca_shared.revision++;
}

/* ---- Read from the app's file. That it could not be read is remembered too. ---- */

lca_status lca_known_code_of(const lca_loaded *loaded, const lca_kernel_origin *origin,
                             uint64_t unloads, lca_known_code *known)
{
    static lca_mutex one_reader = LCA_MUTEX_INIT;
    uint64_t source = lca_digest_word(origin->ptx_cc, (uint64_t)origin->binary_cc << 32) | 1;
    uint64_t reading = unloads << 32 | lca_shared.epoch;
    lca_code_reader *reader = origin->stub ? lca_shared.reader : NULL;
    memset(known, 0, offsetof(lca_known_code, code));
    if (find(loaded, HANDED_OVER, 0, known) || !reader || find(loaded, source, reading, known))
        return LCA_OK;
    lca_status status = LCA_OK;
    lca_lock(&one_reader);
    if (!find(loaded, source, reading, known)) {
        memset(known, 0, sizeof *known);
        status = reader(origin, &known->code);
        if (status != LCA_ERR_MEMORY)
            status = keep(loaded, source, reading, status == LCA_OK ? known : NULL);
    }
    lca_unlock(&one_reader);
    return status;
}
