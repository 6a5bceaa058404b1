/* The code that the program has loaded, and each kernel's PTX in it. The caller lets one thread in
 * at a time. */
#ifndef LCA_INJECT_MODULES_H
#define LCA_INJECT_MODULES_H

#include "ptx/ir/module.h"

typedef struct lca_module {
    const void *handle;
    const void *owner; /* The handle that was loaded, from which this one may have been got. */
    uint64_t serial;   /* Of that load, from 1. */
    const void *image; /* If it is a part of a file that is loaded, and so stays. */
    uint64_t digest;   /* Otherwise its PTX, if any, was caught under this. */
} lca_module;

/* A handle is a CUmodule or a CUlibrary, or in the third anything that was got from `from`. */
void lca_module_loaded(const void *handle, const void *image);
void lca_module_loaded_from(const void *handle, const char *path);
void lca_module_derived(const void *handle, const void *from);
void lca_module_unloaded(const void *handle);

/* NULL if it is not known. It lasts until one of the above is called. */
const lca_module *lca_module_of(const void *handle);

/* The shared library that holds it, or words that stand for one. NULL for the program's own file.
 */
const char *lca_module_library(const lca_module *module);

/* It lasts until the next search. */
typedef struct lca_found_ptx {
    const ptx_module *module;
    const ptx_function *kernel;
    ptx_span text; /* Of the whole module. */
    uint64_t digest;
} lca_found_ptx;

/* The PTX for `cc` that the kernel was compiled from, or why there is none in lca_error(). PTX for
 * any other target may be other code, so it will not do. */
lca_status lca_module_find_ptx(const lca_module *module, const char *name, uint32_t cc,
                               lca_found_ptx *found);

#endif
