/* Short ways to ask the core a question. */
#ifndef LCA_TESTS_CORE_FIXTURES_H
#define LCA_TESTS_CORE_FIXTURES_H

#include <stdbool.h>
#include <string.h>

#include <lcadvise/lcadvise.h>

#include "suite.h"

static inline lca_device gpu(const char *name)
{
    lca_device device = LCA_DEVICE_INIT;
    ASSERT_OK(lca_device_find(name, &device));
    return device;
}

static inline lca_kernel kernel_of(uint32_t regs, uint64_t static_smem)
{
    lca_kernel kernel = LCA_KERNEL_INIT;
    kernel.regs = regs;
    kernel.static_smem = static_smem;
    return kernel;
}

static inline lca_problem with_block(lca_problem problem, uint32_t x, uint32_t y)
{
    problem.block[0] = x;
    problem.block[1] = y;
    return problem;
}

static inline lca_problem block_of(uint32_t threads)
{
    lca_problem problem = LCA_PROBLEM_INIT;
    return with_block(problem, threads, 1);
}

static inline lca_occupancy occupancy_of(lca_device device, lca_kernel kernel, lca_problem problem)
{
    lca_occupancy occupancy = LCA_OCCUPANCY_INIT;
    ASSERT_OK(lca_occupancy_compute(&device, &kernel, &problem, &occupancy));
    return occupancy;
}

/* The advice lasts until the next call. */
static inline const lca_advice *ask(lca_device device, lca_kernel kernel, lca_problem problem)
{
    static lca_advice *last;
    lca_advice_free(last);
    lca_status status = lca_advise(&device, &kernel, &problem, 8, &last);
    ck_assert_msg(status == LCA_OK || status == LCA_ERR_LAUNCH, "%s", lca_error());
    ck_assert_int_eq(status == LCA_ERR_LAUNCH, last->error != NULL);
    return last;
}

static inline const lca_choice *advised(lca_device device, lca_kernel kernel, lca_problem problem)
{
    const lca_advice *advice = ask(device, kernel, problem);
    ck_assert_msg(!advice->error, "%s", lca_error());
    return advice->choices[0];
}

static inline const char *error_code(const lca_advice *advice)
{
    return advice->error ? advice->error->code : "none";
}

static inline bool has_note(const lca_advice *advice, const char *code)
{
    for (size_t i = 0; i < advice->note_count; i++)
        if (!strcmp(advice->notes[i]->code, code))
            return true;
    return false;
}

static inline uint32_t threads_of(const lca_choice *choice)
{
    return choice->block[0] * choice->block[1] * choice->block[2];
}

#endif
