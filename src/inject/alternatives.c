#include "inject/alternatives.h"

#include <string.h>

enum { CHOICES_ASKED_FOR = 16 };

static uint64_t threads_along(const lca_sides *sides, int axis)
{
    return (uint64_t)sides->grid[axis] * sides->block[axis];
}

static bool find_bounds(const lca_sighting *seen, lca_bounds *bounds)
{
    const void *room[MOST_PARAMETERS];
    const void *const *arguments = lca_sighting_arguments(seen, room);
    if (!arguments || !seen->watched->code.proof.is_proved)
        return false;
    *bounds =
        lca_proof_bounds(&seen->watched->code.proof, arguments, seen->watched->parameter_count);
    return true;
}

void lca_sighting_size(const lca_sighting *seen, uint64_t size[3])
{
    const lca_proof *proof = &seen->watched->code.proof;
    lca_bounds bounds;
    bool is_known = find_bounds(seen, &bounds) && !proof->is_warp_per_row;
    for (uint32_t axis = 0; is_known && axis < proof->dims; axis++) {
        lca_axis_rule rule = proof->axes[axis].rule;
        size[axis] = bounds.threads[axis];
        is_known = size[axis] && size[axis] < INT64_MAX && proof->axes[axis].per_thread == 1 &&
                   (rule == AXIS_STRIDE ||
                    (rule == AXIS_BOUNDED &&
                     bounds.threads[axis] <= threads_along(&seen->sides, (int)axis)));
    }
    if (!is_known)
        memset(size, 0, 3 * sizeof *size);
}

bool lca_sighting_could_run(const lca_sighting *seen, const lca_sides *sides)
{
    lca_sighting other = *seen;
    other.sides = *sides;
    lca_problem problem = lca_sighting_problem(&other);
    lca_advice *advice = NULL;
    lca_status status = lca_sighting_advise(seen, &problem, 1, &advice);
    lca_advice_free(advice);
    return status == LCA_OK;
}

bool lca_sighting_refit(const lca_sighting *seen, lca_sides *other)
{
    const lca_proof *proof = &seen->watched->code.proof;
    lca_sides wanted = *other;
    lca_bounds bounds;
    if (!find_bounds(seen, &bounds) || !lca_proof_regrid(proof, &bounds, &seen->sides, other))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (proof->axes[axis].rule == AXIS_STRIDE)
            other->grid[axis] = wanted.grid[axis];
    return lca_proof_same_work(proof, &bounds, &seen->sides, other);
}

/* The size, if the arguments show it. Or else a proved launch is itself the measure of the work,
 * and for any other its threads stand in. */
static lca_problem work_of(const lca_sighting *seen)
{
    lca_problem problem = LCA_PROBLEM_INIT;
    problem.dynamic_smem = seen->dynamic_smem;
    lca_sighting_size(seen, problem.size);
    bool has_size = problem.size[0];
    if (!has_size && seen->watched->code.proof.is_proved)
        return lca_sighting_problem(seen);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (!has_size)
            problem.size[axis] = threads_along(&seen->sides, (int)axis);
        problem.dims = problem.size[axis] > 1 || !axis ? axis + 1 : problem.dims;
    }
    return problem;
}

size_t lca_alternatives(const lca_sighting *seen, lca_sides found[MOST_ALTERNATIVES])
{
    const lca_watched *watched = seen->watched;
    lca_problem problem = work_of(seen);
    lca_advice *advice = NULL;
    size_t count = 0;
    lca_status status = lca_sighting_advise(seen, &problem, CHOICES_ASKED_FOR, &advice);
    for (size_t i = 0; status == LCA_OK && i < advice->choice_count; i++) {
        lca_sides other;
        memcpy(other.block, advice->choices[i]->block, sizeof other.block);
        memcpy(other.grid, advice->choices[i]->grid, sizeof other.grid);
        if (count < MOST_ALTERNATIVES &&
            (!watched->code.proof.is_proved || lca_sighting_refit(seen, &other)) &&
            memcmp(&other, &seen->sides, sizeof other) != 0)
            found[count++] = other;
    }
    lca_advice_free(advice);
    return count;
}
