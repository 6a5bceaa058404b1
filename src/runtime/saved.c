#include "runtime/saved.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "advise/classes.h"
#include "base/arithmetic.h"
#include "base/digest.h"
#include "base/text.h"
#include "runtime/confirm.h"
#include "runtime/shared.h"

enum { GROUP_BITS = 4 }; /* The extents in a group are within an eighth of one another. */

lca_group lca_group_of(const lca_prepared *prepared)
{
    static const uint32_t one_warp[3] = {LCA_WARP, 1, 1};
    const lca_problem *problem = &prepared->inputs.problem;
    lca_group group = {.prepared_id = prepared->id, .dynamic_smem = problem->dynamic_smem};
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint64_t extent = problem->size[axis];
        int bits = 64 - __builtin_clzll(extent | 1);
        uint64_t step = bits > GROUP_BITS ? (uint64_t)1 << (bits - GROUP_BITS) : 1;
        group.size[axis] = lca_sum(extent, -extent & (step - 1));
    }
    if (!lca_exact_units(&prepared->inputs, group.divides))
        memset(group.divides, 0, sizeof group.divides);
    if (problem->smem_callback)
        group.callback_smem = lca_inputs_dynamic_smem(
            &prepared->inputs, problem->block[0] ? problem->block : one_warp);
    return group;
}

/* Room for every field at its longest. Files hold these words, so they must stay as they are. */
typedef struct description {
    char text[512];
} description;

LCA_PRINTF(2, 3) static void add(description *words, const char *format, ...)
{
    size_t length = strlen(words->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words->text + length, sizeof words->text - length, format, arguments);
    va_end(arguments);
}

static void add_number(description *words, const char *name, uint64_t value)
{
    if (value)
        add(words, " %s=%" PRIu64, name, value);
}

static description describe(const lca_call *call, const lca_group *group)
{
    const lca_problem *problem = &call->prepared->inputs.problem;
    static const char *const mappings[] = {"auto", "each", "stride", "rows", "warps"};
    static const char *const flags[] = {"pow2",     "square", "cooperative", "nonportable",
                                        "textbook", "exact",  "any_block"};
    description words = {""};
    add(&words, "%s", mappings[problem->mapping]);
    for (uint32_t axis = 0; axis < problem->dims; axis++)
        add(&words, "%c%" PRIu64, axis ? 'x' : ' ', group->size[axis]);
    for (size_t bit = 0; bit < LCA_COUNT(flags); bit++)
        if (problem->flags >> bit & 1)
            add(&words, " %s", flags[bit]);
    if (problem->block[0])
        add(&words, " block=%s", lca_shape(problem->block).text);
    if (call->problem->per_thread[0]) /* As stated, and not as inferred. */
        add(&words, " per_thread=%s", lca_shape(problem->per_thread).text);
    add_number(&words, "max_block", problem->max_block_threads);
    add_number(&words, "multiple", problem->block_multiple);
    add_number(&words, "cluster", problem->cluster);
    add_number(&words, "smem", problem->dynamic_smem);
    add_number(&words, "smem_per_thread", problem->smem_per_thread);
    add_number(&words, "halo", problem->halo);
    /* These two come last, since entries of release 0.1 are found without them. */
    add_number(&words, "callback", group->callback_smem);
    if (group->divides[0] || group->divides[1] || group->divides[2])
        for (uint32_t axis = 0; axis < problem->dims; axis++)
            add(&words, "%s%" PRIu64, axis ? "x" : " divides=", group->divides[axis]);
    return words;
}

static lca_tuning_key key_of(const lca_call *call, const description *problem)
{
    return (lca_tuning_key){&call->prepared->inputs.device, &call->origin,
                            lca_call_kernel_digest(call, 0), problem->text, call->known.ptx_digest};
}

/* Only a grid-stride loop's grid is a matter of choice. */
static uint32_t chosen_blocks(const lca_call *call, const lca_candidate *candidate)
{
    return call->prepared->inputs.problem.mapping == LCA_MAPPING_STRIDE ? candidate->stride_blocks
                                                                        : 0;
}

bool lca_saved_find(const lca_call *call, const lca_group *group, lca_candidate *candidate)
{
    const lca_tuning_store *store = lca_shared.store;
    if (!store || call->prepared->inputs.needs.one_launch)
        return false;
    description words = describe(call, group);
    lca_tuning_key key = key_of(call, &words);
    lca_tuning saved = {0};
    bool found = store->load(&key, &saved);
    /* Release 0.1 mixed in the traits, and had no digest of a driver API kernel's code. */
    if (!found && call->known.only_traits) {
        uint64_t traits = lca_digest(0, call->kernel.traits, sizeof(lca_traits)) | 1;
        key.kernel_digest = lca_call_kernel_digest(call, traits);
        found = store->load(&key, &saved);
    }
    return found && lca_confirmed_block(call, saved.block, saved.stride_blocks, candidate);
}

void lca_saved_add(const lca_call *call, const lca_group *group, const uint64_t size[3],
                   const lca_candidate *candidate, float microseconds)
{
    const lca_tuning_store *store = lca_shared.store;
    if (!store)
        return;
    description words = describe(call, group);
    lca_tuning_key key = key_of(call, &words);
    lca_tuning tuning = {{size[0], size[1], size[2]},
                         {candidate->block[0], candidate->block[1], candidate->block[2]},
                         chosen_blocks(call, candidate),
                         (uint64_t)(1000.0 * microseconds + 0.5)};
    store->save(&key, &tuning);
}
