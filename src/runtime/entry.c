#include "runtime/entry.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/os.h"

enum { OLDEST_DRIVER = 11030 };

typedef int get_proc_address_11(const char *, void **, int, uint64_t);
typedef int get_proc_address_12(const char *, void **, int, uint64_t, int *);

#define ENTRY_ROW(name, version, parameters)                                                       \
    {"cu" #name, version, offsetof(lca_entry_points, name)},

static const struct {
    const char *name;
    int version;
    size_t offset;
} entries[] = {LCA_ENTRY_POINTS(ENTRY_ROW)};

lca_entry_points lca_cu;
static atomic_bool loaded;
static lca_mutex loading = LCA_MUTEX_INIT;

static void *find(void *finder, int finder_version, const char *name, int version)
{
    void *found = NULL;
    int error = finder_version < 12000
                    ? ((get_proc_address_11 *)finder)(name, &found, version, 0)
                    : ((get_proc_address_12 *)finder)(name, &found, version, 0, NULL);
    return error ? NULL : found;
}

/* Some drivers list a second version under its own name, and others under the first one's. */
static void *find_either(void *finder, int finder_version, const char *name, int version)
{
    char first[64];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(name, "_"), name);
    void *found = find(finder, finder_version, name, version);
    return found || !strchr(name, '_') ? found : find(finder, finder_version, first, version);
}

static int open_loaded_driver(void **finder, int *version)
{
    void *driver = lca_library_open("libcuda.so.1");
    void *newer = driver ? lca_library_symbol(driver, "cuGetProcAddress_v2") : NULL;
    *finder = newer || !driver ? newer : lca_library_symbol(driver, "cuGetProcAddress");
    *version = newer ? 12000 : OLDEST_DRIVER;
    return 0;
}

lca_live_api lca_loaded_driver = {.struct_size = sizeof(lca_live_api),
                                  .open_driver = open_loaded_driver};

static lca_status find_all(const lca_live_api *api, lca_entry_points *all)
{
    void *finder = NULL;
    int finder_version = 0;
    int error = api->open_driver(&finder, &finder_version);
    if (error || !finder)
        return lca_cuda_status(api, error ? error : LCA_CU_INSUFFICIENT_DRIVER, "start CUDA");
    for (size_t i = 0; i < LCA_COUNT(entries); i++) {
        void *found = find_either(finder, finder_version, entries[i].name, entries[i].version);
        if (!found && entries[i].version <= OLDEST_DRIVER)
            return LCA_FAIL(LCA_ERR_CUDA,
                            "the NVIDIA driver lacks %s; install one for CUDA 11.3 or later",
                            entries[i].name);
        memcpy((char *)all + entries[i].offset, &found, sizeof found);
    }
    return LCA_OK;
}

lca_status lca_entry_load(const lca_live_api *api)
{
    if (atomic_load_explicit(&loaded, memory_order_acquire))
        return LCA_OK;
    lca_entry_points all;
    lca_status status = find_all(api, &all);
    if (status != LCA_OK)
        return status;
    lca_lock(&loading);
    if (!loaded) {
        lca_cu = all;
        loaded = true;
    }
    lca_unlock(&loading);
    return LCA_OK;
}

static const char *next_step(int error)
{
    switch (error) {
    case LCA_CU_STUB_LIBRARY:
    case LCA_CU_INSUFFICIENT_DRIVER:
        return "there is no NVIDIA driver or GPU, or the driver is older than this program's CUDA: "
               "check with nvidia-smi";
    case LCA_CU_NO_DEVICE:
        return "there is no GPU that the driver can use: check nvidia-smi and CUDA_VISIBLE_DEVICES";
    case LCA_CU_NOT_INITIALISED:
        return "start CUDA in this process first, and check that it finds a GPU";
    case LCA_CU_INVALID_CONTEXT:
    case LCA_CU_CONTEXT_IS_DESTROYED:
        return "make a context current on this thread first";
    case LCA_CU_INVALID_DEVICE_FUNCTION:
    case LCA_CU_NO_BINARY_FOR_GPU:
        return "pass a __global__ function of this program or library, compiled for this GPU";
    case LCA_CU_INVALID_HANDLE:
        return "pass a kernel that is still loaded, and a stream that still exists";
    default:
        return "the cause may be an earlier CUDA call or kernel, so check those first";
    }
}

lca_status lca_cuda_status(const lca_live_api *api, int error, const char *doing)
{
    if (!error)
        return LCA_OK;
    const char *text = NULL;
    if (api && api->error_text)
        text = api->error_text(error);
    else if (loaded)
        lca_cu.GetErrorString(error, &text);
    return LCA_FAIL(LCA_ERR_CUDA, "could not %s: %s (CUDA error %d); %s", doing,
                    text ? text : "the driver refused", error, next_step(error));
}
