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

bool lca_cc_is_tegra(uint32_t cc)
{
    return cc == 32 || cc == 53 || cc == 62 || cc == 72 || cc == 87 || cc == 101 || cc == 110;
}

/* Thor was 10.1 until CUDA 13. */
static uint32_t renumbered(uint32_t cc)
{
    return cc == 101 ? 110 : cc;
}

static bool runs_on(lca_target target, uint32_t cc)
{
    if (target.is_ptx && !target.suffix)
        return target.cc <= cc;
    if (target.suffix == 'a' || lca_cc_is_tegra(target.cc) || lca_cc_is_tegra(cc))
        return renumbered(target.cc) == renumbered(cc);
    return target.cc <= cc && target.cc / 10 == cc / 10;
}

uint32_t lca_target_fit(lca_target target, uint32_t cc)
{
    if (!target.cc || target.cc > LARGEST_CC || !runs_on(target, cc))
        return 0;
    return rank(target) + (target.is_ptx ? 0 : PREFERRED);
}

uint32_t lca_target_nearness(lca_target target, uint32_t cc)
{
    if (target.cc > LARGEST_CC)
        return 1;
    return target.cc <= cc ? PREFERRED + rank(target) : PREFERRED - rank(target);
}
