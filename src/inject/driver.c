#include "inject/driver.h"

#include "base/error.h"
#include "base/os.h"

enum { FINDER_VERSION = 12000 };

typedef int finder(const char *name, void **found, int version, uint64_t flags, int *result);

lca_more_entry_points lca_cu_more;

static int open_driver(void **get_proc_address, int *version)
{
    void *library = lca_library_open("libcuda.so.1");
    *get_proc_address = library ? lca_library_symbol(library, "cuGetProcAddress_v2") : NULL;
    *version = FINDER_VERSION;
    return 0;
}

const lca_live_api lca_inject_api = {.struct_size = sizeof lca_inject_api,
                                     .open_driver = open_driver};

#define FIND(name, version, parameters)                                                            \
    found = found && find("cu" #name, (void **)&lca_cu_more.name, version, 0, NULL) == 0 &&        \
            lca_cu_more.name;

lca_status lca_driver_load(void)
{
    void *address = NULL;
    int version = 0;
    open_driver(&address, &version);
    finder *find = (finder *)address;
    bool found = find != NULL;
    LCA_MORE_ENTRY_POINTS(FIND)
    return found ? lca_entry_load(&lca_inject_api)
                 : LCA_FAIL(LCA_ERR_CUDA, "the NVIDIA driver is too old to watch it; install one "
                                          "for CUDA 12.5 or later");
}
