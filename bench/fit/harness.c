/* The cost model with constants that can change, for harness.py to load. */
#include <stdlib.h>
#include <string.h>

#include "advise/classes.h"
#include "advise/ranking.h"
#include "base/arithmetic.h"
#include "gpu/code.h"
#include "model/constants.h"

lca_constants lca_fit;
const size_t fit_code_bytes = sizeof(lca_code);

typedef struct fit_case {
    lca_code code;
    lca_inputs inputs;
    uint64_t extents[3];
    size_t count;
    lca_candidate *candidates;
} fit_case;

static lca_ranking ranking;

/* In the order in which harness.py passes them. */
enum { SMS, MAPPING, DIMS, NX, NY, NZ, REGS, STATIC_SMEM, SMEM_PER_THREAD, HALO, POW2 };

/* With no code, the case is advised from sizes. NULL on failure: see lca_error().
 * `launches` receives block.x, .y, .z and grid.x of each candidate, and then zeros. */
fit_case *fit_open(const char *gpu, const uint64_t *row, const lca_code *code,
                   uint32_t (*launches)[4])
{
    fit_case *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;
    lca_device device = LCA_DEVICE_INIT;
    lca_kernel kernel = LCA_KERNEL_INIT;
    lca_problem problem = lca_problem_of_(row[MAPPING], row[DIMS], row[NX], row[NY], row[NZ]);
    if (code)
        code = memcpy(&c->code, code, sizeof *code);
    kernel.regs = row[REGS];
    kernel.static_smem = row[STATIC_SMEM];
    problem.smem_per_thread = row[SMEM_PER_THREAD];
    problem.halo = row[HALO];
    problem.flags = row[POW2] ? LCA_POW2 : 0;
    lca_status status = lca_device_find(gpu, &device);
    device.sm_count = row[SMS];
    if (status != LCA_OK ||
        lca_inputs_with_code(&c->inputs, &device, &kernel, code, &problem) != LCA_OK) {
        free(c);
        return NULL;
    }
    /* Advice with no alternatives is still chosen among these, under constants that will change. */
    c->inputs.needs.one_launch = false;
    lca_rank(&c->inputs, &ranking);
    uint64_t size[3];
    lca_size_class(&c->inputs, size);
    lca_inputs_extents(&c->inputs, size, c->extents);
    for (size_t i = 0; i < ranking.list.count; i++) {
        uint32_t grid[3];
        lca_fit_grid(&c->inputs, &ranking.list.candidates[i], problem.size, grid);
        memcpy(launches[i], ranking.list.candidates[i].block, sizeof grid);
        launches[i][3] = grid[0];
    }
    return c;
}

/* Gives the case that was opened last these of its candidates. */
void fit_keep(fit_case *c, const int64_t *indices, size_t count)
{
    c->candidates = malloc(count * sizeof *c->candidates);
    for (c->count = 0; c->candidates && c->count < count; c->count++)
        c->candidates[c->count] = ranking.list.candidates[indices[c->count]];
}

static void rank(const fit_case *c)
{
    ranking.list.count = c->count;
    memcpy(ranking.list.candidates, c->candidates, c->count * sizeof *c->candidates);
    lca_model_init(&ranking.model, &c->inputs, c->extents, c->inputs.device.sm_count);
    lca_model_time(&ranking.model, ranking.list.candidates, c->count, 0, ranking.log_times);
}

/* Writes the microseconds of each candidate of each case. */
void fit_predict(const fit_case *const *cases, size_t count, float *microseconds)
{
    for (size_t n = 0; n < count; n++) {
        rank(cases[n]);
        for (size_t i = 0; i < cases[n]->count; i++)
            *microseconds++ = ranking.list.candidates[i].microseconds;
    }
}

static bool is_same(const lca_candidate *a, const lca_candidate *b)
{
    return !memcmp(a->block, b->block, sizeof a->block) && a->stride_blocks == b->stride_blocks;
}

/* Writes which candidates are each case's first eight choices. */
void fit_choose(const fit_case *const *cases, size_t count, int32_t (*indices)[8])
{
    for (size_t n = 0; n < count; n++) {
        lca_candidate chosen[LCA_COUNT(*indices)];
        rank(cases[n]);
        size_t found = lca_choose(&ranking, LCA_COUNT(chosen), chosen);
        for (size_t k = 0; k < found; k++)
            while (!is_same(&ranking.list.candidates[indices[n][k]], &chosen[k]))
                indices[n][k]++;
    }
}

/* Writes the gain of one of a case's candidates over another. */
void fit_gains(const fit_case *const *cases, const int64_t (*pairs)[3], size_t count,
               lca_gain *gains)
{
    for (size_t n = 0; n < count; n++) {
        const fit_case *c = cases[pairs[n][0]];
        lca_model_init(&ranking.model, &c->inputs, c->extents, c->inputs.device.sm_count);
        gains[n] = lca_model_gain(&ranking.model, &c->candidates[pairs[n][1]],
                                  &c->candidates[pairs[n][2]]);
    }
}
