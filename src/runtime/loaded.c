#include "runtime/loaded.h"

#include "base/digest.h"
#include "base/os.h"
#include "gpu/rules.h"

/* `absent` where the driver is too old for the attribute. */
static int attribute_or(const void *function, int attribute, int absent)
{
    int value = 0;
    return lca_cu.FuncGetAttribute(&value, attribute, function) == 0 ? value : absent;
}

static int find_function(const lca_live_api *api, const lca_loaded *loaded, void **function)
{
    if (loaded->kind == LCA_HANDLE_STUB)
        return api->get_function(function, loaded->handle);
    if (loaded->kind == LCA_HANDLE_KERNEL)
        return lca_cu.KernelGetFunction(function, loaded->handle);
    *function = (void *)loaded->handle;
    return 0;
}

static int read_marks(const lca_live_api *api, const lca_loaded *loaded, lca_marks *marks,
                      const char **name)
{
    memset(marks, 0, sizeof *marks);
    *name = NULL;
    int error = find_function(api, loaded, &marks->function);
    if (!error)
        error = lca_cu.FuncGetAttribute(&marks->max_threads, LCA_CU_MAX_THREADS, marks->function);
    if (error)
        return error;
    marks->regs = attribute_or(marks->function, LCA_CU_REGS, 0);
    marks->static_smem = attribute_or(marks->function, LCA_CU_STATIC_SMEM, 0);
    for (int axis = 0; axis < 3 && (axis == 0 || marks->cluster[0]); axis++)
        marks->cluster[axis] = attribute_or(marks->function, LCA_CU_CLUSTER_WIDTH + axis, 0);
    lca_cu.FuncGetModule(&marks->module, marks->function);
    if (lca_cu.FuncGetName && lca_cu.FuncGetName(name, marks->function) == 0 && *name)
        marks->name_digest = lca_digest(0, *name, strlen(*name));
    return 0;
}

lca_status lca_loaded_find(const lca_live_api *api, const void *handle, lca_loaded *loaded,
                           const char **name)
{
    memset(loaded, 0, sizeof *loaded);
    loaded->handle = handle;
    loaded->kind = api->get_function ? LCA_HANDLE_STUB : LCA_HANDLE_FUNCTION;
    int error = read_marks(api, loaded, &loaded->marks, name);
    if (error == LCA_CU_INVALID_HANDLE && !api->get_function && lca_cu.KernelGetFunction) {
        loaded->kind = LCA_HANDLE_KERNEL;
        error = read_marks(api, loaded, &loaded->marks, name);
    }
    if (!error)
        error = lca_cu.CtxGetDevice(&loaded->gpu);
    return lca_cuda_status(api, error, "read the kernel's attributes");
}

bool lca_loaded_is_current(const lca_live_api *api, const lca_loaded *loaded)
{
    if (loaded->handle_is_safe)
        return true;
    lca_marks marks;
    const char *name = NULL;
    return read_marks(api, loaded, &marks, &name) == 0 &&
           memcmp(&marks, &loaded->marks, sizeof marks) == 0;
}

/* CUDA reports one largest block, whether registers or __launch_bounds__ set it. A message should
 * blame the right one. */
static bool registers_allow_more(const lca_device *device, const lca_kernel *kernel,
                                 uint32_t threads)
{
    lca_problem larger = LCA_PROBLEM_INIT;
    lca_occupancy occupancy = LCA_OCCUPANCY_INIT;
    larger.block[0] = threads + 1;
    return lca_occupancy_compute(device, kernel, &larger, &occupancy) != LCA_OK ||
           occupancy.blocks_by[LCA_LIMIT_REGISTERS] > 0;
}

void lca_loaded_describe(const lca_loaded *loaded, const lca_device *device, lca_kernel *kernel,
                         lca_kernel_origin *origin)
{
    const lca_marks *marks = &loaded->marks;
    *kernel = (lca_kernel)LCA_KERNEL_INIT;
    kernel->regs = (uint32_t)marks->regs;
    kernel->static_smem = (uint64_t)marks->static_smem;
    for (int axis = 0; axis < 3; axis++)
        kernel->required_cluster[axis] = (uint32_t)marks->cluster[axis];
    int carveout = attribute_or(marks->function, LCA_CU_CARVEOUT, -1);
    if (carveout >= 0) {
        kernel->flags |= LCA_KERNEL_CARVEOUT;
        kernel->carveout_percent = (uint32_t)carveout;
    }
    uint32_t most = (uint32_t)marks->max_threads;
    if (most < device->max_threads_per_block && registers_allow_more(device, kernel, most))
        kernel->max_block_threads = most;
    origin->stub = loaded->kind == LCA_HANDLE_STUB ? loaded->handle : NULL;
    origin->ptx_cc = (uint32_t)attribute_or(marks->function, LCA_CU_PTX_VERSION, 0);
    origin->binary_cc = (uint32_t)attribute_or(marks->function, LCA_CU_BINARY_VERSION, 0);
}

bool lca_loaded_needs_cluster(const lca_loaded *loaded)
{
    return attribute_or(loaded->marks.function, LCA_CU_CLUSTER_MUST_BE_SET, 0);
}

static bool is_below(const lca_loaded *loaded, int attribute, int value)
{
    return attribute_or(loaded->marks.function, attribute, 0) < value;
}

/* What is set on a CUfunction hides all that the app later sets on its CUkernel or through the
 * runtime, so that comes last. cudaFuncSetAttribute() will not do: it clears a pending error. */
static int set_attribute(const lca_live_api *api, const lca_loaded *loaded, int attribute,
                         int value)
{
    void *kernel = loaded->kind == LCA_HANDLE_KERNEL ? (void *)loaded->handle : NULL;
    int error = loaded->kind == LCA_HANDLE_STUB ? api->get_handle(&kernel, loaded->handle) : 0;
    if (!error && kernel && lca_cu.KernelSetAttribute)
        error = lca_cu.KernelSetAttribute(attribute, value, kernel, loaded->gpu);
    if (!error && is_below(loaded, attribute, value))
        error = lca_cu.FuncSetAttribute(loaded->marks.function, attribute, value);
    return error;
}

static bool lacks_smem(const lca_loaded *loaded, size_t dynamic_smem)
{
    return dynamic_smem && is_below(loaded, LCA_CU_MAX_DYNAMIC_SMEM, (int)dynamic_smem);
}

static bool lacks_cluster(const lca_loaded *loaded, uint64_t blocks)
{
    return blocks > LCA_PORTABLE_CLUSTER && is_below(loaded, LCA_CU_NONPORTABLE_CLUSTER, 1);
}

bool lca_loaded_allows(const lca_loaded *loaded, size_t dynamic_smem, uint64_t cluster_blocks)
{
    return !lacks_smem(loaded, dynamic_smem) && !lacks_cluster(loaded, cluster_blocks);
}

lca_status lca_loaded_allow(const lca_live_api *api, const lca_loaded *loaded, size_t dynamic_smem,
                            uint64_t cluster_blocks)
{
    static lca_mutex raising = LCA_MUTEX_INIT;
    if (lca_loaded_allows(loaded, dynamic_smem, cluster_blocks))
        return LCA_OK;
    int error = 0;
    lca_lock(&raising);
    if (lacks_smem(loaded, dynamic_smem))
        error = set_attribute(api, loaded, LCA_CU_MAX_DYNAMIC_SMEM, (int)dynamic_smem);
    if (!error && lacks_cluster(loaded, cluster_blocks))
        error = set_attribute(api, loaded, LCA_CU_NONPORTABLE_CLUSTER, 1);
    lca_unlock(&raising);
    return lca_cuda_status(api, error, "opt the kernel in to its shared memory or cluster");
}

int lca_loaded_count_blocks(const lca_live_api *api, const lca_loaded *loaded, uint32_t threads,
                            uint32_t dynamic_smem, int *blocks)
{
    *blocks = 0;
    if (threads > (uint32_t)loaded->marks.max_threads) /* CUDA's count overlooks this. */
        return 0;
    if (loaded->kind == LCA_HANDLE_STUB)
        return api->count_blocks(blocks, loaded->handle, (int)threads, dynamic_smem);
    return lca_cu.OccupancyMaxActiveBlocksPerMultiprocessor(blocks, loaded->marks.function,
                                                            (int)threads, dynamic_smem);
}

int lca_loaded_count_clusters(const lca_loaded *loaded, const uint32_t block[3],
                              uint32_t dynamic_smem, const uint32_t cluster[3], void *stream,
                              int *clusters)
{
    lca_cu_launch_attribute shape = {LCA_CU_LAUNCH_CLUSTER, {cluster[0], cluster[1], cluster[2]}};
    lca_cu_launch_config config = {.grid = {cluster[0], cluster[1], cluster[2]},
                                   .block = {block[0], block[1], block[2]},
                                   .dynamic_smem = dynamic_smem,
                                   .stream = stream,
                                   .attributes = &shape,
                                   .attribute_count = 1};
    *clusters = 0;
    if (!lca_cu.OccupancyMaxActiveClusters)
        return LCA_CU_INSUFFICIENT_DRIVER;
    return lca_cu.OccupancyMaxActiveClusters(clusters, loaded->marks.function, &config);
}
