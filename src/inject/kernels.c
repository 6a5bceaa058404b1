#include "inject/kernels.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/os.h"
#include "inject/driver.h"
#include "inject/modules.h"
#include "ptx/profile/read.h"
#include "runtime/context.h"
#include "runtime/loaded.h"
#include "runtime/table.h"

typedef struct handle_key {
    const void *handle;
    const void *context;
    uint64_t epoch;
} handle_key;

typedef struct identity {
    const lca_watched *watched; /* NULL if the record has no room for it. */
    void *function;
} identity;

/* Outlasts an epoch, so that one module's going does not make all the others be read again. */
typedef struct code_key {
    uint64_t serial;
    uint64_t name_digest;
    uint64_t gpu;
} code_key;

LCA_TABLE(by_handle, handle_key, identity, 8192);
LCA_TABLE(by_code, code_key, identity, 8192);

static lca_mutex lock = LCA_MUTEX_INIT;
static _Atomic uint64_t epoch;
static lca_watched *by_index[RECORD_MOST_KERNELS];

void lca_kernels_lock(void)
{
    lca_lock(&lock);
}

void lca_kernels_unlock(bool forget)
{
    epoch += forget;
    lca_unlock(&lock);
}

/* ---- Reading a kernel ---- */

/* For code that the prover gave up on. Any function of the module may be called, so all count. */
static bool may_have_effects(const lca_found_ptx *ptx)
{
    static const char *const signs[] = {
        "vprintf",       "malloc",        "cudaLaunch",    "cudaCDP",    "ld.volatile.g",
        "st.volatile.g", "ld.volatile.u", "ld.volatile.b", "ld.acquire", "ld.relaxed",
        ".sys",          ".cas.",         "nanosleep",     "sust.",      "sured.",
        "multimem",      "griddepcontrol"};
    for (uint32_t i = 0; i < ptx->module->function_count; i++) {
        const ptx_function *function = &ptx->module->functions[i];
        bool is_reached = function == ptx->kernel || !function->is_kernel;
        for (size_t k = 0; is_reached && k < LCA_COUNT(signs); k++)
            if (memmem(function->body.at, function->body.length, signs[k], strlen(signs[k])))
                return true;
    }
    return false;
}

static void read_code(const lca_found_ptx *ptx, lca_watched *watched)
{
    lca_proof *proof = &watched->code.proof;
    watched->is_read = lca_ptx_read_code(ptx->module, ptx->kernel, &watched->code) == LCA_OK;
    if (!watched->is_read)
        *proof = (lca_proof){.reason = "memory ran out"};
    memcpy(watched->kernel.required_block, ptx->kernel->required_block,
           sizeof watched->kernel.required_block);
    for (uint32_t i = 0; i < ptx->module->variable_count; i++) {
        const ptx_variable *variable = &ptx->module->variables[i];
        if (variable->space == SPACE_GLOBAL)
            lca_text_add(&watched->variables, "%.*s%c", (int)variable->name.length,
                         variable->name.at, '\0');
    }
    watched->has_effects = proof->is_proved
                               ? proof->hazards & (PROOF_PRINTS | PROOF_SIGNALS | PROOF_SURFACES)
                               : may_have_effects(ptx);
}

static void read_parameters(const void *function, lca_watched *watched)
{
    size_t offset = 0;
    size_t size = 0;
    size_t *count = &watched->parameter_count;
    for (; lca_cu_more.FuncGetParamInfo(function, *count, &offset, &size) == 0; ++*count)
        if (*count < MOST_PARAMETERS) {
            watched->parameters[*count].offset = (uint32_t)offset;
            watched->parameters[*count].size = (uint32_t)size;
        }
}

/* Another process may have added it already. RECORD_MOST_KERNELS if there is no room. */
static uint32_t find_or_add(lca_record *record, const lca_recorded_kernel *kernel)
{
    lca_record_lock(record);
    uint32_t index = 0;
    for (const lca_recorded_kernel *each = record->kernels; index < record->kernel_count; each++) {
        if (each->name_digest == kernel->name_digest && each->code == kernel->code &&
            each->gpu == kernel->gpu && each->sm_count == kernel->sm_count)
            break;
        index++;
    }
    if (index == record->kernel_count && index < RECORD_MOST_KERNELS && kernel->name) {
        memcpy(&record->kernels[index], kernel, sizeof *kernel);
        record->kernel_count++;
    }
    index = index < record->kernel_count ? index : RECORD_MOST_KERNELS;
    lca_record_unlock(record);
    return index;
}

static uint32_t add_to_record(lca_record *record, const lca_watched *watched, const char *name,
                              const lca_module *module, uint64_t code)
{
    const char *library = lca_module_library(module);
    lca_recorded_kernel kernel = {
        .name_digest = lca_digest(0, name, strlen(name)),
        .code = lca_digest_word(code, watched->kernel.regs),
        .name = lca_record_keep(record, name),
        .library = lca_record_keep(record, library ? library : ""),
        .gpu = lca_record_keep(record, watched->device.name),
        .sm_count = watched->device.sm_count,
        .reason = lca_record_keep(record, watched->code.proof.reason),
        .is_read = code != 0,
        .is_proved = watched->code.proof.is_proved,
        .mapping = watched->code.proof.mapping,
    };
    return find_or_add(record, &kernel);
}

static const lca_watched *read_kernel(lca_record *record, const lca_loaded *loaded,
                                      const char *name, const lca_module *module,
                                      const lca_device *device)
{
    lca_watched *watched = calloc(1, sizeof *watched);
    if (!watched)
        return NULL;
    lca_kernel_origin origin = {0};
    watched->device = *device;
    lca_loaded_describe(loaded, device, &watched->kernel, &origin);
    read_parameters(loaded->marks.function, watched);
    lca_found_ptx ptx = {0};
    bool is_read = lca_module_find_ptx(module, name, origin.ptx_cc, &ptx) == LCA_OK;
    if (is_read)
        read_code(&ptx, watched);
    else
        snprintf(watched->code.proof.reason, sizeof watched->code.proof.reason, "%.250s",
                 lca_error());

    uint32_t index = add_to_record(record, watched, name, module, is_read ? ptx.digest : 0);
    if (index < RECORD_MOST_KERNELS && !by_index[index] && !watched->variables.failed) {
        watched->index = index;
        watched->kernel.name = "the kernel";
        return by_index[index] = watched;
    }
    lca_text_free(&watched->variables);
    free(watched);
    return index < RECORD_MOST_KERNELS ? by_index[index] : NULL;
}

static const lca_module *module_of(const lca_loaded *loaded)
{
    void *library = NULL;
    if (loaded->kind == LCA_HANDLE_KERNEL)
        lca_cu_more.KernelGetLibrary(&library, loaded->handle);
    const lca_module *module = lca_module_of(library ? library : loaded->handle);
    return module ? module : lca_module_of(loaded->marks.module);
}

/* No lock is held while the kernel is loaded, which may wait for the GPU. */
static bool identify(lca_record *record, const lca_sighting *seen, identity *found)
{
    lca_context context;
    if (lca_context_enter(&lca_inject_api, seen->handle, seen->stream, &context) != LCA_OK)
        return false;
    lca_loaded loaded;
    lca_context_gpu gpu;
    const char *name = NULL;
    bool is_kernel = lca_loaded_find(&lca_inject_api, seen->handle, &loaded, &name) == LCA_OK &&
                     name && lca_context_describe(&lca_inject_api, &context, &gpu) == LCA_OK;
    if (is_kernel) {
        lca_kernels_lock();
        const lca_module *module = module_of(&loaded);
        code_key key = {module ? module->serial : 0, loaded.marks.name_digest,
                        (uint64_t)loaded.gpu};
        if (!lca_table_get(&by_code, &key, found)) {
            *found = (identity){read_kernel(record, &loaded, name, module, &gpu.device), NULL};
            lca_table_put(&by_code, &key, found);
        }
        found->function = loaded.marks.function;
        lca_kernels_unlock(false);
    }
    lca_context_leave(&context);
    return is_kernel;
}

bool lca_kernel_identify(lca_record *record, const void *context, lca_sighting *seen)
{
    handle_key key = {seen->handle, context, epoch};
    identity found;
    if (!lca_table_get(&by_handle, &key, &found)) {
        if (!seen->handle || !identify(record, seen, &found))
            return false;
        lca_table_put(&by_handle, &key, &found);
    }
    seen->watched = found.watched;
    seen->function = found.function;
    if (!found.watched)
        record->dropped++;
    return found.watched != NULL;
}

uint32_t lca_kernel_named(lca_record *record, const char *name)
{
    uint64_t digest = lca_digest(0, name, strlen(name));
    for (uint32_t index = record->kernel_count; index--;)
        if (record->kernels[index].name_digest == digest)
            return index;
    lca_recorded_kernel kernel = {
        .name_digest = digest,
        .name = lca_record_keep(record, name),
        .library = lca_record_keep(record, lca_module_library(NULL)),
        .reason = lca_record_keep(record, "it was not seen being added to its graph"),
    };
    return find_or_add(record, &kernel);
}

/* ---- One launch ---- */

const void *const *lca_sighting_arguments(const lca_sighting *seen,
                                          const void *room[MOST_PARAMETERS])
{
    const lca_watched *watched = seen->watched;
    if (watched->parameter_count > MOST_PARAMETERS)
        return NULL;
    if (seen->arguments || !watched->parameter_count)
        return seen->arguments ? (const void *const *)seen->arguments : room;
    for (void **extra = seen->extra; extra && extra[0]; extra += 2)
        if ((uintptr_t)extra[0] == LCA_CU_EXTRA_BUFFER) {
            for (size_t i = 0; i < watched->parameter_count; i++)
                room[i] = (const char *)extra[1] + watched->parameters[i].offset;
            return room;
        }
    return NULL;
}

lca_status lca_sighting_advise(const lca_sighting *seen, const lca_problem *problem, size_t top,
                               lca_advice **advice)
{
    const lca_watched *watched = seen->watched;
    return lca_advise_code(&watched->device, &watched->kernel,
                           watched->is_read ? &watched->code : NULL, problem, top, advice);
}

lca_problem lca_sighting_problem(const lca_sighting *seen)
{
    lca_problem problem = LCA_PROBLEM_INIT;
    memcpy(problem.block, seen->sides.block, sizeof problem.block);
    memcpy(problem.grid, seen->sides.grid, sizeof problem.grid);
    problem.dynamic_smem = seen->dynamic_smem;
    return problem;
}
