/* lcadvise-inject.so: what the driver loads into each process of the program, and the calls that
 * CUPTI then shows it. It never prints, and leaves the program alone if anything is amiss. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "inject/apply.h"
#include "inject/caught.h"
#include "inject/checkpoint.h"
#include "inject/cupti.h"
#include "inject/driver.h"
#include "inject/modules.h"
#include "inject/quiet.h"
#include "inject/rows.h"
#include "inject/tracing.h"
#include "inject/trial.h"

typedef enum call_kind {
    CALL_OTHER,
    CALL_LAUNCH,
    CALL_LAUNCH_EX,
    CALL_LAUNCH_COOPERATIVE,
    CALL_LAUNCH_GRAPH,
    CALL_ADD_NODE,
    CALL_BEGIN_CAPTURE,
    CALL_END_CAPTURE,
    CALL_LOAD,
    CALL_LOAD_FILE,
    CALL_UNLOAD,
    CALL_GET_MODULE,
    CALL_GET_FUNCTION,
    CALL_LINK_DATA,
    CALL_LINK_FILE,
    CALL_LINK_DONE,
    CALL_LINK_END,
    CALL_ALLOCATE,
    CALL_MAP,
    CALL_REGISTER_HOST,
    CALL_SHARE
} call_kind;

#define KIND_OF(kind, name, id) [id] = CALL_##kind,
static const uint8_t kinds[] = {LCA_WATCHED_CALLS(KIND_OF)};

static lca_record *record;
static _Thread_local bool is_in_callback;

/* The launch that this thread is making. */
static _Thread_local struct {
    lca_sighting seen;
    lca_recorded_row *row; /* NULL unless it was counted. */
    bool is_replaced;
    lca_cu_launch_config config; /* In the place of the program's, which is constant. */
} current;

/* ---- Launches ---- */

/* A priority, a cache policy and the like leave the sides free. */
static bool fixes_sides(const lca_cu_launch_attribute *attribute)
{
    enum { HARMLESS = 1 << 0 | 1 << 1 | 1 << 3 | 1 << 5 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 14 };
    return attribute->value[0] && (attribute->id > 14 || !(HARMLESS >> attribute->id & 1));
}

static lca_sighting sighting_of(call_kind kind, const void *parameters)
{
    lca_sighting seen = {0};
    if (kind != CALL_LAUNCH_EX) {
        const lca_launch_parameters *call = parameters;
        seen = (lca_sighting){.handle = call->handle,
                              .dynamic_smem = call->dynamic_smem,
                              .stream = call->stream,
                              .arguments = call->arguments,
                              .extra = kind == CALL_LAUNCH ? call->extra : NULL,
                              .is_fixed = kind != CALL_LAUNCH};
        memcpy(seen.sides.grid, call->grid, sizeof call->grid);
        memcpy(seen.sides.block, call->block, sizeof call->block);
        return seen;
    }
    const lca_launch_ex_parameters *call = parameters;
    const lca_cu_launch_config *config = call->config;
    if (!config)
        return seen;
    seen = (lca_sighting){.handle = call->handle,
                          .dynamic_smem = config->dynamic_smem,
                          .stream = config->stream,
                          .arguments = call->arguments,
                          .extra = call->extra};
    memcpy(seen.sides.grid, &config->grid, sizeof config->grid);
    memcpy(seen.sides.block, &config->block, sizeof config->block);
    for (unsigned i = 0; config->attributes && i < config->attribute_count; i++)
        seen.is_fixed |= fixes_sides(&config->attributes[i]);
    return seen;
}

static void replace_sides(call_kind kind, void *parameters, const lca_sides *sides)
{
    if (kind == CALL_LAUNCH) {
        lca_launch_parameters *call = parameters;
        memcpy(call->grid, sides->grid, sizeof call->grid);
        memcpy(call->block, sides->block, sizeof call->block);
        return;
    }
    lca_launch_ex_parameters *call = parameters;
    current.config = *call->config;
    memcpy(&current.config.grid, sides->grid, sizeof sides->grid);
    memcpy(&current.config.block, sides->block, sizeof sides->block);
    call->config = &current.config;
}

static bool is_captured(const lca_cupti_call *call, void *stream)
{
    int status = 0;
    if (!lca_doings.captures)
        return false;
    if (!stream && strstr(call->function, "_ptsz"))
        stream = (void *)LCA_CU_STREAM_PER_THREAD; /* NOLINT(performance-no-int-to-ptr) */
    return stream && lca_cu.StreamIsCapturing(stream, &status) == 0 && status;
}

/* Its launches are counted as the graph runs. They are never replaced, since a graph's arguments
 * can be changed unseen. */
static void note_in_graph(const lca_sighting *seen)
{
    lca_recorded_row *row = lca_row_of(record, seen, 0);
    if (row)
        atomic_compare_exchange_strong(&row->outcome, &(uint32_t){TRIAL_NOT_DUE}, TRIAL_IN_GRAPH);
}

static void launch_begins(call_kind kind, const lca_cupti_call *call)
{
    lca_sighting *seen = &current.seen;
    *seen = sighting_of(kind, call->parameters);
    current.row = NULL;
    if (!lca_kernel_identify(record, call->context, seen))
        return;
    if (is_captured(call, seen->stream)) {
        note_in_graph(seen);
        return;
    }
    lca_recorded_row *row = current.row = lca_row_of(record, seen, 0);
    if (!row)
        return;
    uint64_t count = ++row->count;
    if (record->trials != TRIALS_NONE)
        lca_trial_consider(record, row, count, seen);
    lca_sides instead;
    current.is_replaced = row->order && !seen->is_fixed &&
                          lca_apply_order(&record->orders[row->order - 1], seen, &instead);
    if (current.is_replaced) {
        replace_sides(kind, call->parameters, &instead);
        row->applied++;
    }
    lca_tracing_launch(row, count, call->correlation);
}

static void launch_failed(int error)
{
    if (current.row && current.row->outcome == TRIAL_FAULTED)
        return;
    if (current.row) {
        current.row->count--;
        current.row->applied -= current.is_replaced;
    }
    lca_recorded_row *row = current.seen.watched ? lca_row_of(record, &current.seen, error) : NULL;
    if (row)
        row->count++;
}

static void node_added(const lca_cupti_call *call)
{
    const lca_kernel_node *node = ((const lca_add_node_parameters *)call->parameters)->node;
    lca_sighting seen = {.handle = node->function ? node->function : node->kernel,
                         .dynamic_smem = node->dynamic_smem,
                         .arguments = node->arguments,
                         .extra = node->extra};
    memcpy(seen.sides.grid, node->grid, sizeof node->grid);
    memcpy(seen.sides.block, node->block, sizeof node->block);
    if (lca_kernel_identify(record, call->context, &seen))
        note_in_graph(&seen);
}

/* ---- Code ---- */

static void code_changed(call_kind kind, const void *parameters)
{
    const lca_load_parameters *load = parameters;
    void *library = NULL;
    if (kind == CALL_GET_FUNCTION)
        lca_cu_more.KernelGetLibrary(&library, load->from);
    lca_kernels_lock();
    if (kind == CALL_LOAD)
        lca_module_loaded(*load->made, load->from);
    else if (kind == CALL_LOAD_FILE)
        lca_module_loaded_from(*load->made, load->from);
    else if (kind == CALL_UNLOAD)
        lca_module_unloaded(*(void *const *)parameters);
    else
        lca_module_derived(*load->made, library ? library : load->from);
    lca_kernels_unlock(kind == CALL_UNLOAD);
}

static void link_went_on(call_kind kind, const void *parameters)
{
    const lca_link_parameters *adding = parameters;
    const lca_link_done_parameters *done = parameters;
    if (kind == CALL_LINK_DONE || kind == CALL_LINK_END)
        lca_caught_finish(
            done->link, kind == CALL_LINK_DONE && done->cubin ? lca_cubin_digest(*done->cubin) : 0);
    else if (adding->kind == LCA_CU_LINK_PTX && kind == CALL_LINK_DATA)
        lca_caught_add(adding->link, adding->input, adding->length);
    else if (adding->kind == LCA_CU_LINK_PTX)
        lca_caught_add_file(adding->link, adding->input);
}

/* ---- Memory ---- */

/* The first parameter is the address, or for an allocation where the address is put. */
static void memory_changed(call_kind kind, const void *parameters)
{
    const uint64_t *address = kind == CALL_ALLOCATE ? *(uint64_t *const *)parameters : parameters;
    if (kind == CALL_REGISTER_HOST)
        lca_doings.registers_host = true;
    if (kind == CALL_SHARE)
        lca_doings.shares = true;
    else if (address && record->trials == TRIALS_ALL)
        lca_checkpoint_track(*address);
}

/* ---- CUPTI's calls ---- */

static bool is_launch(call_kind kind)
{
    return kind >= CALL_LAUNCH && kind <= CALL_LAUNCH_COOPERATIVE;
}

static void call_begins(call_kind kind, const lca_cupti_call *call)
{
    if (is_launch(kind))
        launch_begins(kind, call);
    else if (kind == CALL_LAUNCH_GRAPH)
        lca_tracing_graph();
    else if (kind == CALL_UNLOAD) /* Before another thread can be given the same handle. */
        code_changed(kind, call->parameters);
}

static void call_succeeded(call_kind kind, const lca_cupti_call *call)
{
    if (kind == CALL_ADD_NODE)
        node_added(call);
    else if (kind == CALL_BEGIN_CAPTURE || kind == CALL_END_CAPTURE)
        lca_doings.captures += kind == CALL_BEGIN_CAPTURE ? 1 : -1;
    else if (kind >= CALL_LOAD && kind <= CALL_GET_FUNCTION && kind != CALL_UNLOAD)
        code_changed(kind, call->parameters);
    else if (kind >= CALL_LINK_DATA && kind <= CALL_LINK_END)
        link_went_on(kind, call->parameters);
    else if (kind >= CALL_ALLOCATE)
        memory_changed(kind, call->parameters);
}

static void on_driver_call(uint32_t id, const lca_cupti_call *call)
{
    call_kind kind = id < LCA_COUNT(kinds) ? kinds[id] : CALL_OTHER;
    bool may_hold = record->trials != TRIALS_NONE;
    if (call->site == LCA_CUPTI_ENTER) {
        if (may_hold)
            lca_driver_call_begins();
        call_begins(kind, call);
        return;
    }
    if (!*call->result)
        call_succeeded(kind, call);
    else if (is_launch(kind))
        launch_failed(*call->result);
    else if (kind == CALL_END_CAPTURE && *call->result == LCA_CU_CAPTURE_INVALIDATED)
        lca_doings.captures--;
    if (may_hold)
        lca_driver_call_ends();
}

static void on_resource(uint32_t id, const void *data)
{
    if (id == LCA_CUPTI_DRIVER_STARTED) {
        lca_driver_has_started();
        return;
    }
    void *context = *(void *const *)data;
    if (id == LCA_CUPTI_CONTEXT_CREATED) {
        lca_context_began(context);
        return;
    }
    lca_context_ends(context);
    lca_kernels_lock();
    lca_kernels_unlock(true);
}

static void on_callback(void *unused, int domain, uint32_t id, const void *data)
{
    (void)unused;
    if (is_in_callback)
        return;
    int error = errno;
    is_in_callback = true;
    if (domain == LCA_CUPTI_DRIVER_API)
        on_driver_call(id, data);
    else
        on_resource(id, data);
    is_in_callback = false;
    errno = error;
}

static lca_status start(void)
{
    void *subscriber = NULL;
    lca_status status = lca_driver_load();
    if (status == LCA_OK)
        status = lca_cupti_subscribe(on_callback, &subscriber);
    if (status != LCA_OK)
        return status;
    lca_cupti.EnableCallback(1, subscriber, LCA_CUPTI_RESOURCE, LCA_CUPTI_CONTEXT_CREATED);
    lca_cupti.EnableCallback(1, subscriber, LCA_CUPTI_RESOURCE, LCA_CUPTI_CONTEXT_ENDS);
    lca_cupti.EnableCallback(1, subscriber, LCA_CUPTI_RESOURCE, LCA_CUPTI_DRIVER_STARTED);
    /* A trial must hold other threads back from every call. */
    if (record->trials != TRIALS_NONE)
        lca_cupti.EnableDomain(1, subscriber, LCA_CUPTI_DRIVER_API);
    for (uint32_t id = 0; id < LCA_COUNT(kinds); id++)
        if (kinds[id] && kinds[id] < CALL_ALLOCATE)
            lca_cupti.EnableCallback(1, subscriber, LCA_CUPTI_DRIVER_API, id);
    lca_tracing_start(record);
    return LCA_OK;
}

/* The driver calls this as it starts. It is all that the library exports. */
int InitializeInjection(void);
int InitializeInjection(void)
{
    const char *folder = getenv(LCA_RUN_FOLDER);
    if (record || !folder || lca_record_open(folder, &record) != LCA_OK)
        return 1;
    lca_driver_starts();
    lca_own_threads_begin();
    if (start() != LCA_OK)
        record->trouble = lca_record_keep(record, lca_error());
    lca_own_threads_end();
    record->processes++;
    return 1;
}
