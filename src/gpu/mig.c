#include "gpu/mig.h"

#include <string.h>

#include "base/decode.h"

/* SM counts are from published output of `nvidia-smi mig -lgip`, and shares of the L2 and the
 * bandwidth from NVIDIA's MIG User Guide. A card is known by its architecture and SM count. A
 * profile's memory differs between cards of one chip, and matters only where it tells two apart. */
static const struct slice {
    uint32_t cc, card_sms;
    uint32_t slices, sm_count, eighths;
    uint32_t gigabytes[5]; /* None for any. */
} known[] = {
    /* A100, A800 */
    {80, 108, 1, 14, 1, {0}},
    {80, 108, 2, 28, 2, {0}},
    {80, 108, 3, 42, 4, {0}},
    {80, 108, 4, 56, 4, {0}},
    {80, 108, 7, 98, 8, {0}},
    /* A30 */
    {80, 56, 1, 14, 2, {0}},
    {80, 56, 2, 28, 4, {0}},
    {80, 56, 4, 56, 8, {0}},
    /* H100 SXM and NVL, H200, GH200, H800 */
    {90, 132, 1, 16, 1, {10, 11, 12, 18}},
    {90, 132, 1, 26, 1, {20, 22, 24, 35, 36}},
    {90, 132, 2, 32, 2, {0}},
    {90, 132, 3, 60, 4, {0}},
    {90, 132, 4, 64, 4, {0}},
    {90, 132, 7, 132, 8, {0}},
    /* H100 PCIe, H800 PCIe */
    {90, 114, 1, 14, 1, {0}},
    {90, 114, 2, 30, 2, {0}},
    {90, 114, 3, 46, 4, {0}},
    {90, 114, 4, 62, 4, {0}},
    {90, 114, 7, 114, 8, {0}},
    /* B200. Sources differ on its 3g. */
    {100, 148, 1, 18, 1, {23}},
    {100, 148, 1, 30, 1, {45}},
    {100, 148, 2, 36, 2, {0}},
    {100, 148, 4, 72, 4, {0}},
    {100, 148, 7, 148, 8, {0}},
    /* GB200 */
    {100, 152, 1, 18, 1, {23, 24}},
    {100, 152, 1, 32, 1, {47}},
    {100, 152, 2, 38, 2, {0}},
    /* RTX PRO 6000 */
    {120, 188, 1, 46, 2, {0}},
    {120, 188, 2, 94, 4, {0}},
    {120, 188, 4, 188, 8, {0}},
};

/* Reads digits that `unit` ends, and the point after it. 0, and no move, if they are not there. */
static uint64_t read_part(const char **at, const char *unit)
{
    const char *end = *at;
    uint64_t number = lca_read_digits(&end);
    for (; *unit; unit++)
        if (!number || lca_to_lower(*end++) != *unit)
            return 0;
    if (lca_is_alnum(*end))
        return 0;
    *at = end + (*end == '.');
    return number;
}

bool lca_mig_profile_find(const char *name, lca_mig_profile *profile, size_t *card_length)
{
    for (const char *word = name; *word; word++) {
        if (word > name && lca_is_alnum(word[-1]))
            continue;
        bool says_mig = lca_to_lower(word[0]) == 'm' && lca_to_lower(word[1]) == 'i' &&
                        lca_to_lower(word[2]) == 'g' && !lca_is_letter(word[3]);
        const char *at = says_mig ? word + 3 + strspn(word + 3, " -_") : word;
        profile->compute_slices = read_part(&at, "c");
        profile->slices = read_part(&at, "g");
        profile->gigabytes = read_part(&at, "gb");
        if (says_mig || (profile->slices && profile->gigabytes)) {
            *card_length = (size_t)(word - name);
            return true;
        }
    }
    return false;
}

static bool has_memory(const struct slice *slice, uint64_t gigabytes)
{
    for (size_t i = 0; i < LCA_COUNT(slice->gigabytes); i++)
        if (slice->gigabytes[i] == gigabytes)
            return true;
    return !slice->gigabytes[0] || !gigabytes;
}

lca_mig_share lca_mig_share_of(const lca_mig_profile *profile, uint32_t cc, uint32_t card_sms)
{
    lca_mig_share share = {0};
    for (size_t i = LCA_COUNT(known); i--;)
        if (known[i].cc == cc && known[i].card_sms == card_sms &&
            known[i].slices == profile->slices && has_memory(&known[i], profile->gigabytes))
            share = (lca_mig_share){known[i].sm_count, known[i].eighths};
    /* Only Ampere's slices are all of one size, so that a part of one is known. */
    if (profile->compute_slices && profile->compute_slices != profile->slices)
        share.sm_count =
            cc == 80 && profile->compute_slices < profile->slices
                ? (uint32_t)(share.sm_count / profile->slices * profile->compute_slices)
                : 0;
    return share;
}
