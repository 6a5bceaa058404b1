#include "formats/profile/record.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

#include "base/digest.h"
#include "base/printable.h"
#include "gpu/catalogue.h"

void lca_profiled_set(lca_profiled *launch, lca_metric metric, lca_reading reading)
{
    if (!lca_profiled_has(launch, metric))
        launch->readings[metric] = reading;
    launch->stated |= UINT32_C(1) << metric;
}

static uint32_t number(const lca_profiled *launch, lca_metric metric)
{
    uint64_t value = launch->readings[metric].value;
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

/* Older reports give only the product of the sides. */
static void take_sides(const lca_profiled *launch, lca_metric x, lca_metric product,
                       uint32_t sides[3])
{
    bool has_sides = number(launch, x) && number(launch, x + 1) && number(launch, x + 2);
    for (unsigned axis = 0; axis < 3 && (has_sides || number(launch, product)); axis++)
        sides[axis] = has_sides ? number(launch, x + axis) : axis ? 1 : number(launch, product);
}

static lca_status describe_gpu(const lca_profiled *launch, lca_device *gpu)
{
    *gpu = (lca_device)LCA_DEVICE_INIT;
    uint32_t major = number(launch, LCA_METRIC_MAJOR);
    uint32_t minor = number(launch, LCA_METRIC_MINOR);
    if (!major || major > 99 || minor > 9 || !lca_profiled_has(launch, LCA_METRIC_MINOR))
        return LCA_OK;
    gpu->cc = 10 * major + minor;
    gpu->sm_count =
        number(launch, number(launch, LCA_METRIC_SMS) ? LCA_METRIC_SMS : LCA_METRIC_DEVICE_SMS);
    gpu->sm_count = gpu->sm_count <= UINT16_MAX ? gpu->sm_count : 0;
    snprintf(gpu->name, sizeof gpu->name, "sm_%u", gpu->cc);
    if (*launch->gpu_name)
        memcpy(gpu->name, launch->gpu_name, sizeof gpu->name);
    lca_make_printable(gpu->name);
    return lca_device_complete(gpu);
}

static lca_status keep_gpu(lca_profile *profile, const lca_device *gpu)
{
    const lca_device *last = profile->last_gpu;
    if (last && last->cc == gpu->cc && last->sm_count == gpu->sm_count &&
        strcmp(last->name, gpu->name) == 0)
        return LCA_OK;
    lca_device *kept = lca_kernels_allocate(profile->kernels, sizeof *kept);
    if (!kept)
        return LCA_FAIL_MEMORY();
    *kept = *gpu;
    lca_known_gpu known;
    if (lca_gpu_identify(gpu->name, 0, &known) && known.sm_count == gpu->sm_count) {
        kept->l2_bytes = known.l2_bytes;
        kept->memory_gb_per_s = known.memory_gb_per_s;
    }
    profile->last_gpu = kept;
    return LCA_OK;
}

/* A report has no barrier count or carve-out, and rounds its sizes, but its own limits tell. */
static void agree_with_limits(const lca_profiled *launch, const lca_device *gpu, lca_kernel *kernel,
                              lca_problem *problem)
{
    uint32_t by_barriers = number(launch, LCA_METRIC_BARRIER_LIMIT);
    if (by_barriers && by_barriers < gpu->max_blocks_per_sm)
        kernel->barriers = gpu->barriers_per_sm / by_barriers;
    lca_occupancy fit = LCA_OCCUPANCY_INIT;
    uint32_t config = number(launch, LCA_METRIC_SMEM_CONFIG);
    if (lca_occupancy_compute(gpu, kernel, problem, &fit) != LCA_OK || !fit.smem_granted ||
        config < fit.smem_granted)
        return;
    uint32_t by_smem = number(launch, LCA_METRIC_SMEM_LIMIT);
    if (by_smem && by_smem < config / fit.smem_granted) {
        kernel->static_smem = launch->readings[LCA_METRIC_STATIC_SMEM].most;
        problem->dynamic_smem = launch->readings[LCA_METRIC_DYNAMIC_SMEM].most;
    }
    /* With no preference, the driver configures just enough, which then limits nothing. */
    if (config < fit.smem_capacity && config / fit.smem_granted < fit.blocks_per_sm) {
        kernel->flags |= LCA_KERNEL_CARVEOUT;
        kernel->carveout_percent = (uint32_t)(UINT64_C(100) * config / gpu->smem_per_sm);
    }
}

static int compare_digests(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static lca_status see(lca_profile *profile, bool *is_new)
{
    const lca_profiled *launch = &profile->launch;
    uint64_t digest = lca_digest(launch->stated, launch->name.text, launch->name.length);
    digest = lca_digest(digest, launch->gpu_name, strlen(launch->gpu_name));
    digest = lca_digest(digest, launch->readings, sizeof launch->readings);
    *is_new = !tfind(&digest, &profile->seen, compare_digests);
    if (!*is_new)
        return LCA_OK;
    uint64_t *kept = lca_kernels_allocate(profile->kernels, sizeof *kept);
    return kept && tsearch(memcpy(kept, &digest, sizeof digest), &profile->seen, compare_digests)
               ? LCA_OK
               : LCA_FAIL_MEMORY();
}

static lca_status list_launch(lca_profile *profile)
{
    const lca_profiled *launch = &profile->launch;
    lca_cell name = launch->name.length ? launch->name : (lca_cell){"kernel", strlen("kernel")};
    size_t skipped = name.length > 5 && strncmp(name.text, "void ", 5) == 0 ? 5 : 0;
    lca_kernel kernel = LCA_KERNEL_INIT;
    kernel.name = lca_kernels_keep(profile->kernels, name.text + skipped, name.length - skipped);
    kernel.regs = number(launch, LCA_METRIC_REGS);
    kernel.static_smem = number(launch, LCA_METRIC_STATIC_SMEM);
    lca_problem *problem = lca_kernels_allocate(profile->kernels, sizeof *problem);
    if (!kernel.name || !problem)
        return LCA_FAIL_MEMORY();
    *problem = (lca_problem)LCA_PROBLEM_INIT;
    problem->dynamic_smem = number(launch, LCA_METRIC_DYNAMIC_SMEM);
    take_sides(launch, LCA_METRIC_BLOCK_X, LCA_METRIC_THREADS, problem->block);
    take_sides(launch, LCA_METRIC_GRID_X, LCA_METRIC_BLOCKS, problem->grid);
    if (!problem->block[0] || problem->grid[0] > INT32_MAX)
        memset(problem->grid, 0, sizeof problem->grid);
    /* A problem's clusters lie along x. */
    uint32_t cluster = number(launch, LCA_METRIC_CLUSTER);
    problem->cluster = cluster > 1 && problem->grid[0] % cluster == 0 ? cluster : 0;
    problem->flags = problem->cluster > 8 ? LCA_NONPORTABLE_CLUSTER : 0;

    lca_device gpu;
    lca_status status = describe_gpu(launch, &gpu);
    lca_target_name arch = lca_target_format((lca_target){.cc = gpu.cc});
    if (status == LCA_OK && gpu.cc && (status = keep_gpu(profile, &gpu)) == LCA_OK) {
        kernel.arch = arch.text;
        agree_with_limits(launch, &gpu, &kernel, problem);
    }
    lca_listed *item = NULL;
    if (status == LCA_OK &&
        (status = lca_kernels_add(profile->kernels, &kernel, &item)) == LCA_OK) {
        item->launch = problem;
        item->ran_on = gpu.cc ? profile->last_gpu : NULL;
    }
    return status;
}

lca_status lca_profile_next(lca_profile *profile, size_t line)
{
    const lca_profiled *launch = &profile->launch;
    lca_status status = LCA_OK;
    bool is_new = false;
    if (number(launch, LCA_METRIC_REGS) && lca_profiled_has(launch, LCA_METRIC_STATIC_SMEM) &&
        lca_profiled_has(launch, LCA_METRIC_DYNAMIC_SMEM))
        status = see(profile, &is_new);
    else if (launch->line && (launch->name.length || lca_profiled_has(launch, LCA_METRIC_REGS)) &&
             !profile->unread_count++)
        profile->first_unread_line = launch->line;
    if (status == LCA_OK && is_new)
        status = list_launch(profile);
    profile->launch = (lca_profiled){.line = line};
    return status;
}

static void leave_digest(void *digest)
{
    (void)digest;
}

lca_status lca_profile_finish(lca_profile *profile, lca_status status)
{
    lca_kernels *kernels = profile->kernels;
    if (status == LCA_OK)
        status = lca_profile_next(profile, 0);
    tdestroy(profile->seen, leave_digest);
    if (status != LCA_OK || !profile->unread_count)
        return status;
    char more[48] = "";
    if (profile->unread_count > 1)
        snprintf(more, sizeof more, ", as are %zu more", profile->unread_count - 1);
    status = lca_kernels_warn(kernels, "launch_left_out",
                              "%s:%zu: this launch is left out%s, since its registers and shared "
                              "memory are not all given; paste its whole Launch Statistics, or run "
                              "ncu with --section LaunchStats",
                              kernels->source_name, profile->first_unread_line, more);
    return status == LCA_OK && !kernels->count
               ? LCA_FAIL(LCA_ERR_INPUT, "%s",
                          kernels->warnings[kernels->warning_count - 1].message)
               : status;
}
