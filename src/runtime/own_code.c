#include "runtime/own_code.h"

#include <lcadvise/io/app.h>

#include "base/error.h"
#include "base/os.h"
#include "ptx/profile/read.h"
#include "runtime/own_file.h"

static lca_mutex lock = LCA_MUTEX_INIT;

/* The machine code that the GPU runs, or NULL if the driver compiled the PTX. */
static const lca_image *cubin_in(lca_container container, const lca_kernel_origin *origin)
{
    const lca_image *best = NULL;
    for (const lca_image *image = container.first; image < container.end; image++)
        if (!image->target.is_ptx &&
            lca_target_fit(image->target, origin->binary_cc) >
                (best ? lca_target_fit(best->target, origin->binary_cc) : 0))
            best = image;
    return best;
}

/* The PTX that the kernel's machine code came from or, failing that, the nearest. */
static const lca_image *ptx_in(lca_container container, const lca_kernel_origin *origin)
{
    const lca_image *cubin = cubin_in(container, origin);
    const lca_image *best = NULL;
    for (const lca_image *image = container.first; image < container.end; image++) {
        if (!image->target.is_ptx)
            continue;
        if (cubin && image->target.cc == origin->ptx_cc &&
            image->target.suffix == cubin->target.suffix)
            return image;
        if (!best || lca_target_nearness(image->target, origin->ptx_cc) >
                         lca_target_nearness(best->target, origin->ptx_cc))
            best = image;
    }
    return best;
}

/* *kernel is NULL if the container has no PTX for it. */
static lca_status find_ptx(lca_own_file *file, lca_container container,
                           const lca_kernel_origin *origin, const ptx_module **module,
                           const ptx_function **kernel)
{
    const lca_image *image = ptx_in(container, origin);
    lca_status status = image ? lca_own_file_ptx(file, image, module) : LCA_OK;
    *kernel = image && status == LCA_OK ? lca_ptx_function(*module, span_of(origin->name)) : NULL;
    return status;
}

/* *found is false if the container has no PTX for the kernel. */
static lca_status read_container(lca_own_file *file, lca_container container,
                                 const lca_kernel_origin *origin, lca_code *code, bool *found)
{
    const ptx_module *module = NULL;
    const ptx_function *kernel = NULL;
    lca_status status = find_ptx(file, container, origin, &module, &kernel);
    *found = kernel != NULL;
    if (!kernel)
        return status;
    status = lca_ptx_read_code(module, kernel, code);
    /* The driver names the PTX that it runs, which the file may lack. */
    lca_target read = ptx_in(container, origin)->target;
    const lca_image *cubin = cubin_in(container, origin);
    lca_target source = {.cc = origin->ptx_cc, .suffix = (cubin ? cubin->target : read).suffix};
    lca_code_disown(code, read, source);
    return status;
}

/* Static kernels and template instances of different source files can share a name, and nothing
 * says which one a stub launches. So the code counts only if it reads the same in every one. */
static lca_status read_code(lca_own_file *file, const lca_kernel_origin *origin, void *result)
{
    lca_container container = {0};
    size_t read = 0;
    size_t without_ptx = 0;
    bool was_linked = false; /* The device linker's output has no PTX, but its input has. */
    bool differ = false;
    lca_status status = LCA_OK;
    while ((status = lca_own_file_find(file, origin->name, &container)) == LCA_OK) {
        lca_code other;
        bool found = false;
        status = read_container(file, container, origin, read ? &other : result, &found);
        if (status != LCA_OK)
            return status;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): both start as zeros. */
        differ |= found && read && memcmp(result, &other, sizeof other) != 0;
        read += found;
        without_ptx += !found && !container.first->superseded;
        was_linked |= found && container.first->superseded;
    }
    if (status != LCA_ERR_NOT_FOUND)
        return status;
    if (!read)
        return LCA_FAIL(status, "no PTX for %.200s; build with -arch=sm_NN, which embeds it",
                        origin->name);
    if (differ || without_ptx > was_linked)
        return LCA_FAIL(status, "several static kernels are named %.200s; rename one",
                        origin->name);
    return LCA_OK;
}

typedef struct digesting {
    ptx_span name;
    uint64_t *digest;
} digesting;

static void digest_function(ptx_span name, ptx_span code, void *context)
{
    const digesting *wanted = context;
    if (span_equals(name, wanted->name))
        *wanted->digest = lca_digest_add(LCA_DIGEST_START, code);
}

static lca_status read_digest(lca_own_file *file, const lca_kernel_origin *origin, void *result)
{
    digesting wanted = {span_of(origin->name), result};
    lca_container container = {0};
    lca_status status = LCA_OK;
    do
        status = lca_own_file_find(file, origin->name, &container);
    while (status == LCA_OK && container.first->superseded);
    if (status != LCA_OK)
        return status;
    const lca_image *cubin = cubin_in(container, origin);
    if (cubin)
        return lca_own_file_walk_cubin(file, cubin, digest_function, &wanted);
    const ptx_module *module = NULL;
    const ptx_function *kernel = NULL;
    status = find_ptx(file, container, origin, &module, &kernel);
    if (kernel)
        digest_function(kernel->name, kernel->body, &wanted);
    return status;
}

static lca_status with_file(lca_status (*read)(lca_own_file *, const lca_kernel_origin *, void *),
                            const lca_kernel_origin *origin, void *result)
{
    if (!origin->stub || !origin->name)
        return LCA_ERR_NOT_FOUND;
    lca_own_file *file = NULL;
    lca_lock(&lock);
    lca_status status = lca_own_file_at(origin->stub, &file);
    if (status == LCA_OK)
        status = read(file, origin, result);
    lca_unlock(&lock);
    return status;
}

lca_status lca_own_code_read(const lca_kernel_origin *origin, lca_code *code)
{
    return with_file(read_code, origin, code);
}

lca_status lca_own_code_digest(const lca_kernel_origin *origin, uint64_t *digest)
{
    *digest = 0;
    return with_file(read_digest, origin, digest);
}

lca_status lca_read_own_code(void)
{
    lca_use_code_reader(lca_own_code_read);
    return LCA_OK;
}
