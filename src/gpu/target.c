#include "gpu/target.h"

#include <stdio.h>
#include <string.h>

enum {
    LARGEST_CC = 9999,
    SUFFIX_RANKS = 3,
    /* Added to a rank, this beats every rank that lacks it. */
    PREFERRED = (LARGEST_CC + 1) * SUFFIX_RANKS
};

lca_target lca_target_parse(const char *arch)
{
    lca_target target = {.is_ptx = arch && strncmp(arch, "compute_", strlen("compute_")) == 0};
    if (!arch || (!target.is_ptx && strncmp(arch, "sm_", strlen("sm_")) != 0))
        return target;
    const char *at = strchr(arch, '_') + 1;
    for (; *at >= '0' && *at <= '9' && target.cc <= LARGEST_CC / 10; at++)
        target.cc = 10 * target.cc + (uint32_t)(*at - '0');
    if (*at == 'a' || *at == 'f')
        target.suffix = *at++;
    return *at ? (lca_target){0} : target;
}

lca_target_name lca_target_format(lca_target target)
{
    lca_target_name name;
    const char suffix[] = {target.suffix, '\0'};
    snprintf(name.text, sizeof name.text, "%s_%u%s", target.is_ptx ? "compute" : "sm",
             (unsigned)target.cc, suffix);
    return name;
}

/* Newer code, and then more specific code, ranks higher. */
static uint32_t rank(lca_target target)
{
    return target.cc * SUFFIX_RANKS + (target.suffix == 'a' ? 2 : target.suffix == 'f');
}

uint32_t lca_target_fit(lca_target target, uint32_t cc)
{
    if (!target.cc || target.cc > cc || target.cc > LARGEST_CC)
        return 0;
    if (target.suffix == 'a' && target.cc != cc)
        return 0;
    bool crosses_majors = target.is_ptx && !target.suffix;
    if (target.cc / 10 != cc / 10 && !crosses_majors)
        return 0;
    return rank(target) + (target.is_ptx ? 0 : PREFERRED);
}

uint32_t lca_target_nearness(lca_target target, uint32_t cc)
{
    if (target.cc > LARGEST_CC)
        return 1;
    return target.cc <= cc ? PREFERRED + rank(target) : PREFERRED - rank(target);
}
