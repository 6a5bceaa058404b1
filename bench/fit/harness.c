/* The cost model with constants that can change, for fit.py to load. */
#define LCA_FITTING 1

#include <stdlib.h>

#include <lcadvise/io/code.h>

#include "advise/ranking.h"
#include "base/arithmetic.h"
#include "model/constants.h"

lca_constants lca_fit;

typedef struct fit_case {
    lca_traits traits;
    lca_inputs inputs;
    lca_ranking ranking;
} fit_case;

/* In the order in which fit.py passes them. */
enum { SMS, MAPPING, DIMS, NX, NY, NZ, REGS, STATIC_SMEM, SMEM_PER_THREAD, HALO, POW2 };

/* With no PTX, the case is advised from sizes. NULL on failure: see lca_error(). */
fit_case *fit_open(const char *gpu, const uint64_t *row, const char *ptx, size_t length,
                   const char *name)
{
    fit_case *c = malloc(sizeof *c);
    if (!c)
        return NULL;
    lca_device device = LCA_DEVICE_INIT;
    lca_kernel kernel = LCA_KERNEL_INIT;
    lca_problem problem = lca_problem_of_(row[MAPPING], row[DIMS], row[NX], row[NY], row[NZ]);
    c->traits = (lca_traits)LCA_TRAITS_INIT;
    kernel.traits = ptx ? &c->traits : NULL;
    kernel.regs = row[REGS];
    kernel.static_smem = row[STATIC_SMEM];
    problem.smem_per_thread = row[SMEM_PER_THREAD];
    problem.halo = row[HALO];
    problem.flags = row[POW2] ? LCA_POW2 : 0;
    bool failed = lca_device_find(gpu, &device) != LCA_OK ||
                  (ptx && lca_traits_parse(ptx, length, name, &c->traits) != LCA_OK);
    device.sm_count = row[SMS];
    if (failed || lca_inputs_init(&c->inputs, &device, &kernel, &problem) != LCA_OK) {
        free(c);
        return NULL;
    }
    lca_rank(&c->inputs, &c->ranking);
    return c;
}

static void describe(const fit_case *c, const lca_candidate *candidates, size_t count,
                     uint32_t *launches)
{
    for (size_t i = 0; i < count; i++, launches += 4) {
        uint32_t grid[3];
        lca_fit_grid(&c->inputs, &candidates[i], c->inputs.problem.size, grid);
        for (int axis = 0; axis < 3; axis++)
            launches[axis] = candidates[i].block[axis];
        launches[3] = grid[0];
    }
}

/* Writes block.x, .y, .z and grid.x of each candidate, and returns how many there are. */
size_t fit_candidates(const fit_case *c, uint32_t *launches)
{
    describe(c, c->ranking.list.candidates, c->ranking.list.count, launches);
    return c->ranking.list.count;
}

/* The same for the first eight choices. */
size_t fit_choices(fit_case *c, uint32_t *launches)
{
    lca_candidate candidates[8];
    lca_rank(&c->inputs, &c->ranking);
    size_t count = lca_choose(&c->ranking, LCA_COUNT(candidates), candidates);
    describe(c, candidates, count, launches);
    return count;
}

/* Writes the microseconds of each candidate of each case. */
void fit_predict(fit_case *const *cases, size_t count, float *microseconds)
{
    for (size_t n = 0; n < count; n++) {
        const lca_inputs *inputs = &cases[n]->inputs;
        lca_candidates *list = &cases[n]->ranking.list;
        lca_model model;
        uint64_t size[3];
        lca_size_class(inputs, size);
        lca_model_init(&model, inputs, size, inputs->device.sm_count);
        lca_model_time(&model, list->candidates, list->count, 0, NULL);
        for (size_t i = 0; i < list->count; i++)
            *microseconds++ = list->candidates[i].microseconds;
    }
}
