#include "inject/apply.h"

#include "base/digest.h"
#include "inject/alternatives.h"

uint32_t lca_apply_choose(const lca_record *record, const lca_sighting *seen)
{
    const lca_recorded_kernel *kernel = &record->kernels[seen->watched->index];
    const char *gpu = lca_record_string(record, kernel->gpu);
    uint64_t gpu_digest = lca_digest(kernel->sm_count, gpu, strlen(gpu));
    for (uint32_t i = 0; kernel->is_proved && i < record->order_count; i++) {
        const lca_order *order = &record->orders[i];
        if (order->name_digest == kernel->name_digest && order->code == kernel->code &&
            order->gpu_digest == gpu_digest && lca_sides_are_near(&order->yours, &seen->sides) &&
            lca_sighting_could_run(seen, &seen->sides) &&
            lca_sighting_could_run(seen, &order->instead))
            return i + 1;
    }
    return 0;
}

bool lca_apply_order(const lca_order *order, const lca_sighting *seen, lca_sides *instead)
{
    *instead = order->instead;
    if (!lca_sighting_refit(seen, instead))
        return false;
    const uint32_t *most = seen->watched->device.max_grid;
    for (int axis = 0; axis < 3; axis++)
        if (instead->grid[axis] > most[axis] || seen->sides.grid[axis] > most[axis])
            return false;
    return true;
}
