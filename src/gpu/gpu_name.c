#include "gpu/gpu_name.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/decode.h"

static char folded(char c)
{
    return lca_is_alnum(c) ? lca_to_lower(c) : '\0';
}

/* The list's words each stand between spaces. */
static bool is_listed(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static void extend(char *name, const char *word)
{
    size_t used = strlen(name);
    size_t length = lca_least(strlen(word), LCA_GPU_NAME_BYTES - 1 - used);
    memcpy(name + used, word, length);
    name[used + length] = '\0';
}

static void add_word(lca_gpu_name *name, const char *word)
{
    if (is_listed(word, " nvidia geforce tesla jetson grid gpu generation edition with design "
                        "tensor core "))
        return;
    if (is_listed(word, " mobile notebook "))
        word = "laptop";
    extend(name->whole, word);
    if (!is_listed(word, " gt gtx rtx quadro "))
        extend(name->model, word);
    const char *unit = word;
    uint64_t gigabytes = lca_read_digits(&unit);
    if (unit != word && (!strcmp(unit, "gb") || !strcmp(unit, "g")))
        name->gigabytes = gigabytes;
    else if (strncmp(word, "sxm", 3) != 0 && strncmp(word, "hbm", 3) != 0)
        extend(name->chip, word);
}

lca_gpu_name lca_gpu_name_of(const char *text)
{
    lca_gpu_name name = {"", "", "", 0};
    while (*text) {
        char word[LCA_GPU_NAME_BYTES];
        size_t length = 0;
        for (; folded(*text); text++)
            if (length + 1 < sizeof word)
                word[length++] = folded(*text);
        word[length] = '\0';
        if (length)
            add_word(&name, word);
        else
            text++;
    }
    return name;
}

bool lca_gpu_name_same(const lca_gpu_name *typed, const lca_gpu_name *known)
{
    return !strcmp(typed->whole, known->whole);
}

bool lca_gpu_name_same_model(const lca_gpu_name *typed, const lca_gpu_name *known)
{
    return !strcmp(typed->whole, known->model);
}

bool lca_gpu_name_same_chip(const lca_gpu_name *typed, const lca_gpu_name *known)
{
    return !strcmp(typed->chip, known->chip);
}

bool lca_gpu_name_same_memory(const lca_gpu_name *typed, const lca_gpu_name *known)
{
    return lca_gpu_name_same_chip(typed, known) && typed->gigabytes &&
           typed->gigabytes == known->gigabytes;
}

unsigned lca_gpu_name_distance(const lca_gpu_name *typed, const lca_gpu_name *known)
{
    size_t length = strlen(typed->whole);
    if (length >= 3 && strstr(known->whole, typed->whole))
        return length < strlen(known->whole);
    if (strlen(known->whole) >= 4 && strstr(typed->whole, known->whole))
        return 2;
    unsigned edits = lca_edit_distance(typed->whole, known->whole);
    return 2 * edits < length ? edits : LCA_GPU_NAME_FAR + 1;
}

uint32_t lca_gpu_name_cc(const char *text)
{
    static const char *const prefixes[] = {"computecapability", "compute", "sm", "cc", ""};
    lca_gpu_name name = lca_gpu_name_of(text);
    const char *const *prefix = prefixes;
    while (strncmp(name.whole, *prefix, strlen(*prefix)) != 0)
        prefix++;
    const char *digits = name.whole + strlen(*prefix);
    size_t count = strspn(digits, "0123456789");
    const char *suffix = digits + count;
    if (count < 2 || count > 3 || (*suffix && !is_listed(suffix, " a f ptx real virtual ")))
        return 0;
    const char *point = strchr(text, '.');
    if (point && (!lca_is_digit(point[1]) || lca_is_digit(point[2])))
        return 0;
    uint32_t cc = 0;
    for (size_t i = 0; i < count; i++)
        cc = 10 * cc + (uint32_t)(digits[i] - '0');
    /* A bare 970 is a GeForce. */
    return **prefix || point || cc < 200 ? cc : 0;
}
