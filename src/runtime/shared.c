#include "runtime/shared.h"

#include "runtime/entry.h"
#include "runtime/own_code.h"

/* Weak, since --without-io leaves the reader out, as does a static link that names no libelf. */
#pragma weak lca_own_code_read

lca_shared_state lca_shared = {.reader = lca_own_code_read};

void lca_cache_drop(void)
{
    lca_shared.epoch++;
    lca_shared.revision++;
}

void lca_use_code_reader(lca_code_reader *reader)
{
    if (atomic_exchange(&lca_shared.reader, reader) != reader)
        lca_cache_drop();
}

void lca_ignore_own_code(void)
{
    lca_use_code_reader(NULL);
}

void lca_use_tuning_store(const lca_tuning_store *store)
{
    if (atomic_exchange(&lca_shared.store, store) != store)
        lca_cache_drop();
}
