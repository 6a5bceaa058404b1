#include "formats/device/listing.h"

#include <stdio.h>
#include <string.h>

#include "base/decode.h"
#include "gpu/catalogue.h"

/* Each search goes through the catalogue, and no paste needs more. */
enum { MOST_SEARCHES = 2048 };

/* The length of the listed word that the text starts with, in any case; or 0. */
static size_t listed_length(const char *text, const char *list)
{
    for (size_t length = 0; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, " ");
        size_t same = 0;
        while (same < length && lca_to_lower(text[same]) == list[same])
            same++;
        if (same == length && !lca_is_letter(text[length]))
            return length;
    }
    return 0;
}

/* What nvidia-smi's table has after the name: the persistence mode, or Windows' driver model. */
static bool is_mode(const char *word)
{
    return listed_length(word, "on off wddm tcc mcdm");
}

bool lca_ends_gpu_name(const char *word)
{
    const char *number = word;
    if (strncmp(word, "GPU ", 4) == 0 && lca_is_digit(*(number += 4))) {
        lca_read_digits(&number);
        return *number == ':';
    }
    return strncmp(word, "Nvidia driver", strlen("Nvidia driver")) == 0;
}

static bool continues_name(const char *word)
{
    const char *unit = word;
    lca_read_digits(&unit);
    bool is_amount = unit > word && listed_length(unit + (*unit == ' '), "mib gib mb sms sm");
    if (is_amount || is_mode(word) || lca_ends_gpu_name(word) ||
        listed_length(word, "driver cuda gpus vram compute cc uuid"))
        return false;
    return lca_is_upper(*word) || lca_is_digit(*word) || strncmp(word, "...", 3) == 0 ||
           listed_length(word, "ti super laptop mobile geforce rtx gtx pcie sxm nvl ada v2 d") ||
           listed_length(word, "(pascal)") || strncmp(word, "with Max", 8) == 0 ||
           strncmp(word, "with M...", 9) == 0 || strncmp(word, "w...", 4) == 0 ||
           (lca_is_letter(*word) && lca_is_digit(word[1]));
}

/* A name takes in every word that could belong to it, so that the "RTX 4090 Laptop GPU" is never
 * taken for an "RTX 4090". */
static const char *name_end(const char *name)
{
    const char *at = name;
    for (;; at++) {
        at += listed_length(at, "(pascal)");
        while (at - name < LCA_LONGEST_NAME && (lca_is_alnum(*at) || (*at && strchr("-_.", *at))))
            at++;
        if (at[-1] == '.')
            return at - name > 3 && at[-2] == '.' ? at : at - 1;
        if (*at != ' ' || at - name >= LCA_LONGEST_NAME || !continues_name(at + 1))
            return at;
    }
}

/* A bare "T4" or "P8" is too often something else. */
static bool may_start_name(const char *at)
{
    size_t letters = strspn(at, "ABGHLPV");
    size_t digits = strspn(at + letters, "0123456789");
    return listed_length(at, "nvidia geforce tesla quadro titan grid rtx gtx jetson orin") ||
           (letters && letters <= 2 &&
            (digits >= 3 || (digits == 2 && lca_is_upper(at[letters + 2]))));
}

static bool is_known(lca_listing *listing, const char *name, const char *end)
{
    if (listing->searches == MOST_SEARCHES)
        return false;
    listing->searches++;
    char text[LCA_LONGEST_NAME + 1];
    snprintf(text, sizeof text, "%.*s", (int)(end - name), name);
    lca_known_gpu known;
    return lca_gpu_identify(text, 0, &known);
}

static lca_statement named(const char *name, const char *end)
{
    return (lca_statement){.fact = LCA_FACT_NAME,
                           .axis = LCA_NO_AXIS,
                           .name = name,
                           .name_length = (size_t)(end - name),
                           .end = end};
}

static bool read_any_name(lca_listing *listing, const char *at, lca_statement *found)
{
    if (at < listing->unknown_end || !may_start_name(at))
        return false;
    const char *end = name_end(at);
    if (!is_known(listing, at, end)) {
        listing->unknown_end = end;
        return false;
    }
    *found = named(at, end);
    return true;
}

/* "|   0  NVIDIA L4      On  |", "0, NVIDIA L4" or "[0] NVIDIA L4", but not "on 2 NVIDIA L4". */
static bool read_row(lca_listing *listing, const char *at, lca_statement *found)
{
    uint64_t index = lca_read_digits(&at);
    const char *name = at + strspn(at, " \t,;|]\"");
    if (index > LCA_LAST_INDEX || name == at || !lca_is_letter(*name))
        return false;
    const char *end = name_end(name);
    const char *next = lca_skip_blanks(end);
    bool is_in_table = is_mode(next) && *lca_skip_blanks(next + strspn(next, "OnfWDMTC")) == '|';
    bool is_set_apart = name > at + 1 || *at != ' ' || *next == '|';
    if (!is_in_table && !(is_set_apart && may_start_name(name) && is_known(listing, name, end)))
        return false;
    *found = named(name, end);
    found->is_heading = true;
    found->index = index;
    listing->lines_in_row = is_in_table || *next == '|' ? 3 : 0;
    return true;
}

static lca_statement slice_heading(uint64_t index, uint64_t slice, const char *end)
{
    return (lca_statement){.fact = LCA_FACTS,
                           .axis = LCA_NO_AXIS,
                           .end = end,
                           .is_heading = true,
                           .index = index,
                           .is_slice = true,
                           .slice = slice};
}

/* "|  0    2   0   1  |  38MiB / 19968MiB | 42   0 |": the GPU, two ids and the slice's number.
 * The statement ends before the SM count. */
static bool read_slice_row(lca_listing *listing, const char *at, lca_statement *found)
{
    uint64_t numbers[4];
    at++;
    for (size_t i = 0; i < LCA_COUNT(numbers); i++) {
        if (!lca_is_digit(*(at = lca_skip_blanks(at))))
            return false;
        numbers[i] = lca_read_digits(&at);
    }
    at = lca_skip_blanks(at);
    const char *bar = *at == '|' ? at + 1 + strspn(at + 1, " /.0123456789MiBNA") : at;
    if (*bar != '|' || !lca_is_digit(*lca_skip_blanks(bar + 1)) || numbers[0] > LCA_LAST_INDEX)
        return false;
    *found = slice_heading(numbers[0], numbers[3], lca_skip_blanks(bar + 1));
    listing->in_slice_row = true;
    listing->lines_in_row = 0;
    return true;
}

/* "MIG 3g.20gb     Device  1:", under its GPU in nvidia-smi -L. */
static bool read_listed_slice(const char *at, lca_statement *found)
{
    const char *profile = at + strlen("MIG ");
    const char *end = profile + strspn(profile, "0123456789.+-abcdefghijklmnopqrstuvwxyz");
    const char *number = lca_skip_blanks(end);
    if (!lca_is_digit(*profile) || strncmp(number, "Device ", strlen("Device ")) != 0)
        return false;
    number = lca_skip_blanks(number + strlen("Device "));
    uint64_t slice = lca_read_digits(&number);
    *found = slice_heading(LCA_SAME_INDEX, slice, number);
    found->fact = LCA_FACT_NAME;
    found->name = at;
    found->name_length = (size_t)(end - at);
    return true;
}

static bool state(lca_fact_id fact, uint64_t number, const char *end, lca_statement *found)
{
    *found = (lca_statement){
        .fact = fact, .value.numbers = {number}, .axis = LCA_NO_AXIS, .end = end, .is_aside = true};
    return true;
}

/* The further lines of a row have "1MiB / 46068MiB", and then the MIG mode. */
static bool read_rest_of_row(lca_listing *listing, const char *at, lca_statement *found)
{
    const char *value = lca_skip_blanks(at + 1);
    if ((*at == '|' || *at == ':') && strncmp(value, "Enabled", strlen("Enabled")) == 0) {
        listing->lines_in_row = 0;
        return state(LCA_FACT_MIG_MODE, 1, value + strlen("Enabled"), found);
    }
    uint64_t mebibytes = *at == '/' ? lca_read_digits(&value) : 0;
    return mebibytes && mebibytes <= UINT32_MAX && strncmp(value, "MiB", 3) == 0 &&
           state(LCA_FACT_GLOBAL_MEMORY, mebibytes << 20, value + 3, found);
}

/* nvidia-smi -q opens each GPU with its bus id, "GPU 00000000:17:00.0". */
static bool read_bus_heading(const char *at, lca_statement *found)
{
    static const char hex[] = "0123456789ABCDEFabcdef";
    at += strlen("GPU ");
    size_t domain = strspn(at, hex);
    if (domain < 4 || at[domain] != ':' || strspn(at + domain + 1, hex) != 2)
        return false;
    *found = (lca_statement){.fact = LCA_FACTS,
                             .axis = LCA_NO_AXIS,
                             .end = at + strspn(at, "0123456789ABCDEFabcdef:."),
                             .is_heading = true,
                             .index = LCA_NEXT_INDEX};
    return true;
}

/* PyTorch's "type='cuda', index=0". */
static bool read_torch_heading(const char *at, lca_statement *found)
{
    static const char label[] = "cuda', index=";
    if (strncmp(at, label, strlen(label)) != 0 || !lca_is_digit(*(at += strlen(label))))
        return false;
    uint64_t index = lca_read_digits(&at) % (LCA_LAST_INDEX + 1);
    *found = (lca_statement){
        .fact = LCA_FACTS, .axis = LCA_NO_AXIS, .end = at, .is_heading = true, .index = index};
    return true;
}

void lca_listing_start_line(lca_listing *listing, const char *line)
{
    listing->lines_in_row -= listing->lines_in_row && *lca_skip_blanks(line);
    listing->in_slice_row = false;
    if (strstr(line, "MIG Mode"))
        listing->lines_in_row = 2;
}

bool lca_listing_read(lca_listing *listing, const char *line, const char *at, lca_statement *found)
{
    if (listing->in_slice_row) {
        listing->in_slice_row = false;
        uint64_t sm_count = lca_read_digits(&at);
        /* A paste may end within the number. */
        return *at && state(LCA_FACT_SM_COUNT, sm_count, at, found);
    }
    if (lca_is_digit(*at))
        return (at == line || strchr(" \t|[\"", at[-1])) && read_row(listing, at, found);
    if (!lca_is_letter(*at))
        return (*at == '|' && read_slice_row(listing, at, found)) ||
               (listing->lines_in_row && read_rest_of_row(listing, at, found));
    return (strncmp(at, "MIG ", 4) == 0 && read_listed_slice(at, found)) ||
           (strncmp(at, "GPU ", 4) == 0 && read_bus_heading(at, found)) ||
           read_torch_heading(at, found) ||
           (listing->takes_any_name && read_any_name(listing, at, found));
}
