#include "inject/rows.h"

#include <inttypes.h>
#include <string.h>

#include "base/arithmetic.h"
#include "inject/alternatives.h"
#include "inject/apply.h"
#include "inject/driver.h"
#include "inject/site.h"

static lca_recorded_row *find(lca_record *record, const lca_recorded_row *wanted)
{
    for (uint32_t next = record->kernels[wanted->kernel].newest_row; next;) {
        lca_recorded_row *row = &record->rows[next - 1];
        if (row->error == wanted->error && lca_sides_are_near(&row->first, &wanted->first) &&
            lca_is_near(row->dynamic_smem, wanted->dynamic_smem))
            return row;
        next = row->older;
    }
    return NULL;
}

static lca_recorded_row *add(lca_record *record, lca_recorded_row *fresh)
{
    lca_record_lock(record);
    lca_recorded_row *row = find(record, fresh);
    if (!row && record->row_count < RECORD_MOST_ROWS) {
        lca_recorded_kernel *kernel = &record->kernels[fresh->kernel];
        fresh->older = kernel->newest_row;
        row = memcpy(&record->rows[record->row_count], fresh, sizeof *row);
        kernel->newest_row = ++record->row_count;
    }
    lca_record_unlock(record);
    return row;
}

/* Whether there is room for another row. If not, the launch is counted as lost. */
static bool has_room(lca_record *record)
{
    bool is_full = record->row_count == RECORD_MOST_ROWS;
    record->dropped += is_full;
    return !is_full;
}

static void explain_refusal(const lca_sighting *seen, int error, lca_text *out)
{
    const char *words = NULL;
    lca_cu.GetErrorString(error, &words);
    lca_text_add(out, "%s", words ? words : "an unknown error");
    if (lca_cu_more.CtxGetLimit(&(size_t){0}, 0) == error) { /* Then every call fails so. */
        lca_text_add(out, ": an earlier kernel faulted; compute-sanitizer can find which");
        return;
    }
    if (!lca_volume(seen->sides.grid) || !lca_volume(seen->sides.block)) {
        lca_text_add(out, ": a side of its %s is 0; skip the launch when there is no work",
                     lca_volume(seen->sides.grid) ? "block" : "grid");
        return;
    }
    lca_problem problem = lca_sighting_problem(seen);
    lca_advice *advice = NULL;
    int allowed = 0;
    lca_cu.FuncGetAttribute(&allowed, LCA_CU_MAX_DYNAMIC_SMEM, seen->function);
    if (lca_sighting_advise(seen, &problem, 1, &advice) == LCA_ERR_LAUNCH)
        lca_text_add(out, ": %s", advice->error->message);
    else if (allowed && seen->dynamic_smem > (uint32_t)allowed)
        lca_text_add(out,
                     ": it asks for %" PRIu32 " bytes of dynamic shared memory and is allowed %d; "
                     "raise cudaFuncAttributeMaxDynamicSharedMemorySize first",
                     seen->dynamic_smem, allowed);
    lca_advice_free(advice);
}

static void describe(lca_record *record, const lca_sighting *seen, lca_recorded_row *row)
{
    lca_site_note(record, row);
    if (row->error) {
        lca_text refusal = {0};
        explain_refusal(seen, row->error, &refusal);
        row->refusal = lca_record_keep(record, lca_text_string(&refusal));
        lca_text_free(&refusal);
        return;
    }
    lca_problem problem = lca_sighting_problem(seen);
    lca_occupancy occupancy = LCA_OCCUPANCY_INIT;
    if (lca_occupancy_compute(&seen->watched->device, &seen->watched->kernel, &problem,
                              &occupancy) == LCA_OK) {
        row->occupancy = (float)occupancy.fraction;
        row->limited_by = occupancy.limited_by;
    }
    lca_sighting_size(seen, row->size);
    row->order = lca_apply_choose(record, seen);
}

lca_recorded_row *lca_row_of(lca_record *record, const lca_sighting *seen, int error)
{
    lca_recorded_row fresh = {.kernel = seen->watched->index,
                              .first = seen->sides,
                              .dynamic_smem = seen->dynamic_smem,
                              .error = error};
    lca_recorded_row *row = find(record, &fresh);
    if (row || !has_room(record))
        return row;
    describe(record, seen, &fresh);
    row = add(record, &fresh);
    if (row)
        lca_site_ask_python(record, row);
    return row;
}

lca_recorded_row *lca_row_in_graph(lca_record *record, const char *name, const lca_sides *sides,
                                   uint32_t dynamic_smem)
{
    lca_recorded_row fresh = {.kernel = lca_kernel_named(record, name),
                              .first = *sides,
                              .dynamic_smem = dynamic_smem,
                              .outcome = TRIAL_IN_GRAPH};
    if (fresh.kernel == RECORD_MOST_KERNELS) {
        record->dropped++;
        return NULL;
    }
    lca_recorded_row *row = find(record, &fresh);
    return row || !has_room(record) ? row : add(record, &fresh);
}
