#include "runtime/known_traits.h"

#include <stdlib.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/os.h"
#include "gpu/inputs.h"
#include "runtime/shared.h"
#include "runtime/table.h"

static lca_status import_traits(lca_known_traits *known, const lca_traits *traits)
{
    lca_status status = lca_traits_import(&known->traits, traits);
    known->digest = status == LCA_OK ? lca_digest(0, &known->traits, sizeof known->traits) | 1 : 0;
    return status;
}

/* ---- Set by hand. A kernel may be wrong without them, so they are not kept in a cache. ---- */

typedef struct kept_traits {
    struct kept_traits *next;
    lca_loaded owner;
    lca_known_traits known;
} kept_traits;

static kept_traits *kept[256];
static lca_mutex keeping = LCA_MUTEX_INIT;

static kept_traits **link_to(const void *handle)
{
    kept_traits **link = &kept[lca_digest_word(0, (uintptr_t)handle) % LCA_COUNT(kept)];
    while (*link && (*link)->owner.handle != handle)
        link = &(*link)->next;
    return link;
}

/* Takes `entry`, which may be NULL. */
static void replace(const void *handle, kept_traits *entry)
{
    lca_lock(&keeping);
    kept_traits **link = link_to(handle);
    kept_traits *old = *link;
    *link = old ? old->next : NULL;
    if (entry) {
        entry->next = *link;
        *link = entry;
    }
    lca_unlock(&keeping);
    free(old);
    lca_shared.revision++;
}

lca_status lca_traits_keep(const lca_loaded *loaded, const lca_traits *traits)
{
    kept_traits *entry = malloc(sizeof *entry);
    if (!entry)
        return LCA_FAIL_MEMORY();
    entry->owner = *loaded;
    lca_status status = import_traits(&entry->known, traits);
    if (status == LCA_OK)
        replace(loaded->handle, entry);
    else
        free(entry);
    return status;
}

void lca_traits_forget(const void *handle)
{
    replace(handle, NULL);
}

/* Only a CUfunction keeps its module in every context, and another GPU may run other machine code.
 */
static bool is_same_kernel(const lca_loaded *then, const lca_loaded *now)
{
    const lca_marks *a = &then->marks;
    const lca_marks *b = &now->marks;
    if (then->kind != now->kind || a->name_digest != b->name_digest)
        return false;
    if (now->kind == LCA_HANDLE_FUNCTION && a->module != b->module)
        return false;
    return then->gpu != now->gpu || (a->regs == b->regs && a->static_smem == b->static_smem &&
                                     a->max_threads == b->max_threads);
}

static bool find_kept(const lca_loaded *loaded, lca_known_traits *known)
{
    lca_lock(&keeping);
    const kept_traits *entry = *link_to(loaded->handle);
    bool found = entry && is_same_kernel(&entry->owner, loaded);
    if (found)
        *known = entry->known;
    lca_unlock(&keeping);
    return found;
}

/* ---- Read from the code. That it could not be read is remembered too. ---- */

typedef struct code_key {
    const void *handle;
    uint64_t name_digest;
    uint64_t unloads;
    uint32_t ptx_cc;
    uint32_t epoch;
} code_key;

LCA_TABLE(read_traits, code_key, lca_known_traits, 1024);

static lca_status read_code(lca_code_reader *reader, const lca_kernel_origin *origin,
                            lca_known_traits *known)
{
    lca_traits traits = LCA_TRAITS_INIT;
    memset(known, 0, sizeof *known);
    lca_status status = reader(origin, &traits);
    if (status == LCA_OK)
        status = import_traits(known, &traits);
    return status == LCA_ERR_MEMORY ? status : LCA_OK;
}

lca_status lca_traits_of(const lca_loaded *loaded, const lca_kernel_origin *origin,
                         uint64_t unloads, lca_known_traits *known)
{
    static lca_mutex reading = LCA_MUTEX_INIT;
    code_key key = {loaded->handle, loaded->marks.name_digest, unloads, origin->ptx_cc,
                    lca_shared.epoch};
    lca_code_reader *reader = lca_shared.reader;
    known->digest = 0;
    if (find_kept(loaded, known) || !reader || lca_table_get(&read_traits, &key, known))
        return LCA_OK;
    lca_status status = LCA_OK;
    lca_lock(&reading);
    if (!lca_table_get(&read_traits, &key, known)) {
        status = read_code(reader, origin, known);
        if (status == LCA_OK)
            lca_table_put(&read_traits, &key, known);
    }
    lca_unlock(&reading);
    return status;
}
