#include "teach/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static lca_words product_of(const uint64_t sides[3], unsigned count)
{
    lca_words words = {""};
    for (unsigned i = 0; i < count && i < 3; i++) {
        size_t length = strlen(words.text);
        snprintf(words.text + length, sizeof words.text - length, "%s%" PRIu64, i ? " × " : "",
                 sides[i]);
    }
    return words;
}

lca_words lca_by_sides(const uint32_t sides[3])
{
    uint64_t wide[3] = {sides[0], sides[1], sides[2]};
    return product_of(wide, sides[2] > 1 ? 3 : sides[1] > 1 ? 2 : 1);
}

lca_words lca_extents(const lca_problem *problem)
{
    return product_of(problem->size, problem->dims);
}

const lca_step *lca_step_find(const lca_advice *advice, const char *code)
{
    for (size_t i = 0; i < advice->step_count; i++)
        if (strcmp(advice->steps[i]->code, code) == 0)
            return advice->steps[i];
    return NULL;
}
