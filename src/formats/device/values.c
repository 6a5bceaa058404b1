#include "formats/device/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/decode.h"
#include "gpu/architecture.h"

/* Digits after the point are kept as millionths. */
enum { MILLION = 1000000 };

typedef struct decimal {
    uint64_t whole;
    uint64_t millionths;
} decimal;

/* The end of `word`, given in lower case, if the text starts with it in any case; or NULL. */
static const char *after_word(const char *text, const char *word)
{
    for (; *word; word++, text++)
        if (lca_to_lower(*text) != *word)
            return NULL;
    return lca_is_letter(*text) ? NULL : text;
}

static bool is_thousands_group(const char *at)
{
    return *at == ',' && lca_is_digit(at[1]) && lca_is_digit(at[2]) && lca_is_digit(at[3]) &&
           !lca_is_digit(at[4]);
}

/* Always in base ten: deviceQuery pads with zeros. */
static const char *read_decimal(const char *text, bool with_commas, decimal *number)
{
    const char *at = text;
    *number = (decimal){.whole = lca_read_digits(&at)};
    if (at == text)
        return NULL;
    if (with_commas && at - text <= 3)
        while (is_thousands_group(at) && number->whole < UINT64_MAX / 1001) {
            at++;
            number->whole = number->whole * 1000 + lca_read_digits(&at);
        }
    if (*at == '.' && lca_is_digit(at[1])) {
        uint64_t place = MILLION;
        for (at++; lca_is_digit(*at); at++) {
            place /= 10;
            number->millionths += place * (uint64_t)(*at - '0');
        }
    }
    return at;
}

static uint64_t scale(decimal number, uint64_t factor)
{
    if (number.whole >= UINT64_MAX / factor - 1)
        return UINT64_MAX;
    return number.whole * factor + number.millionths * factor / MILLION;
}

/* What the unit at *at multiplies by, moving *at past it; 0 if there is none. */
static uint64_t read_unit(lca_fact_kind kind, const char **at)
{
    static const char *const byte_endings[] = {"b",        "ib",       "byte",     "bytes",
                                               "ilobytes", "egabytes", "igabytes", ""};
    const char *unit = lca_skip_blanks(*at);
    const char *prefix = *unit ? strchr("kmg", lca_to_lower(*unit)) : NULL;
    unsigned power = !prefix ? 0 : *prefix == 'k' ? 1 : *prefix == 'm' ? 2 : 3;
    const char *end = NULL;
    uint64_t factor = UINT64_C(1) << 10 * power;
    if (kind == LCA_KIND_KHZ) {
        end = power ? after_word(unit + 1, "hz") : NULL;
        factor = power == 1 ? 1 : power == 2 ? 1000 : MILLION;
    } else if (kind == LCA_KIND_BYTES) {
        for (size_t i = 0; !end && i < LCA_COUNT(byte_endings) - !power; i++)
            end = after_word(unit + (power > 0), byte_endings[i]);
    } else if (power == 1) {
        end = after_word(unit, "k");
    }
    *at = end ? end : *at;
    return end ? factor : 0;
}

/* Programs print a clock with no unit in kHz, MHz or GHz, which lie far apart. */
static uint64_t unitless_clock_factor(decimal number)
{
    return number.whole < 10 ? MILLION : number.whole < 50000 ? 1000 : 1;
}

static const char *read_quantity(lca_fact_kind kind, const char *text, const char *label_unit,
                                 uint64_t *value)
{
    decimal number;
    const char *at = read_decimal(text, true, &number);
    if (!at)
        return NULL;
    if (kind == LCA_KIND_COUNT && read_unit(LCA_KIND_KHZ, &(const char *){at}))
        return NULL;
    uint64_t factor = read_unit(kind, &at);
    if (!factor && label_unit)
        factor = read_unit(kind, &label_unit);
    if (!factor && kind == LCA_KIND_KHZ)
        factor = unitless_clock_factor(number);
    if ((!factor && number.millionths) || (lca_is_letter(*at) && !after_word(at, "l")))
        return NULL;
    *value = scale(number, factor ? factor : 1);

    /* "2002 MBytes (2099642368 bytes)" is exact in its second half. */
    const char *exact = lca_skip_blanks(at);
    if (kind == LCA_KIND_BYTES && *exact == '(' &&
        (exact = read_decimal(exact + 1, true, &number)) && read_unit(kind, &exact) == 1) {
        *value = number.whole;
        return exact;
    }
    return at;
}

static const char *read_sides(const char *at, bool with_commas, uint64_t sides[3])
{
    for (size_t i = 0; at && i < 3; i++) {
        decimal number;
        at = read_decimal(at + strspn(at, " \t([{,;:=*xXyYzZ\xc3\x97"), with_commas, &number);
        sides[i] = number.whole;
        at = number.millionths ? NULL : at;
    }
    return at;
}

/* "8.6", "(8, 6)", "sm_86" or "cc86". A bare "12" could be 1.2, or 12.0 cut short. */
static const char *read_cc(const char *at, uint64_t *cc)
{
    at += strspn(at, "\"'");
    /* The family may come first, as in "Volta, 7.0". */
    const char *word_end = at;
    while (lca_is_letter(*word_end))
        word_end++;
    if (lca_is_upper(*at) && word_end[0] == ',' && word_end[1] == ' ')
        at = word_end + 2;
    bool is_pair = *at == '(' || *at == '[';
    bool is_target = strncmp(at, "sm_", 3) == 0 || strncmp(at, "cc", 2) == 0;
    at += is_target ? strspn(at, "smc_") : is_pair;
    uint64_t major = lca_read_digits(&at);
    *cc = major;
    if (is_target)
        return at;
    if (!major || (*at != '.' && !(is_pair && *at == ',')))
        return NULL;
    at = lca_skip_blanks(at + 1);
    if (!lca_is_digit(*at) || lca_is_digit(at[1]) || (at[1] == '.' && lca_is_digit(at[2])))
        return NULL;
    *cc = major < 100 ? major * 10 + (uint64_t)(*at - '0') : UINT64_MAX;
    return at + 1;
}

const char *lca_value_read_arch_number(const char *text, lca_fact_value *value)
{
    uint64_t number = lca_read_digits(&text);
    value->numbers[0] = number / 10;
    /* 120 could be 1.2 or sm_120. */
    return number >= 200 && number % 10 == 0 && *text != '.' && !lca_is_letter(*text) ? text : NULL;
}

const char *lca_value_read_sm_number(const char *text, lca_fact_value *value)
{
    uint64_t cc = value->numbers[0] = lca_read_digits(&text);
    bool is_known = cc >= 30 && cc < 200 && lca_architecture_near((uint32_t)cc)->cc == cc;
    return is_known && *text != '.' && !lca_is_letter(*text) ? text : NULL;
}

void lca_value_of_version(uint64_t version, lca_fact_value *value)
{
    snprintf(value->text, sizeof value->text, "%" PRIu64 ".%" PRIu64, version / 1000,
             version % 1000 / 10);
}

/* "12.4" or 12040. The display driver's "535.104" is another thing. */
static const char *read_version(const char *text, lca_fact_value *value)
{
    text += *text == '"';
    decimal number;
    const char *end = read_decimal(text, false, &number);
    if (end && number.whole >= 1000 && number.whole < 100000 && !number.millionths)
        lca_value_of_version(number.whole, value);
    else if (end && number.whole && number.whole < 100 && end - text >= 3 && end - text <= 5)
        snprintf(value->text, sizeof value->text, "%.*s", (int)(end - text), text);
    else
        return NULL;
    return end;
}

const char *lca_compute_mode_name(uint64_t mode)
{
    static const char *const names[] = {"default", "exclusive", "prohibited", "exclusive process"};
    return mode < LCA_COUNT(names) ? names[mode] : NULL;
}

static const char *read_mode(const char *text, lca_fact_value *value)
{
    text += strspn(text, "\"'");
    const char *end = NULL;
    for (uint64_t mode = 0; lca_compute_mode_name(mode); mode++) {
        const char *name = lca_compute_mode_name(mode);
        const char *after = *text == (char)('0' + mode) ? text + 1 : after_word(text, name);
        if (after) {
            snprintf(value->text, sizeof value->text, "%s", name);
            end = after;
        }
    }
    return end;
}

static const char *read_flag(const char *text, uint64_t *flag)
{
    static const char *const no_then_yes[] = {"no",   "yes", "disabled", "enabled", "false",
                                              "true", "off", "on",       "0",       "1"};
    for (size_t i = 0; i < LCA_COUNT(no_then_yes); i++) {
        const char *end = after_word(text, no_then_yes[i]);
        if (end) {
            *flag = i % 2;
            return end;
        }
    }
    return NULL;
}

/* Figures that are only shown, such as "1D=(65536), 2D=(65536, 65536)". */
static const char *read_figures(const char *text, lca_fact_value *value)
{
    text += *text == '"';
    if (!lca_is_digit(*text))
        return NULL;
    size_t length = 0;
    for (size_t i = 0; i < sizeof value->text - strlen("layers") - 1 && text[i]; i++) {
        if (strncmp(text + i, "layers", strlen("layers")) == 0)
            i += strlen("layers") - 1;
        else if (!strchr("0123456789=(),/x ", text[i]) && strncmp(text + i, "D=", 2) != 0)
            break;
        length = strchr(" ,(", text[i]) ? length : i + 1;
    }
    memcpy(value->text, text, length);
    return text + length;
}

const char *lca_value_read(lca_fact_kind kind, const char *text, const char *unit,
                           lca_fact_value *value)
{
    memset(value, 0, sizeof *value);
    const char *end = NULL;
    switch (kind) {
    case LCA_KIND_NAME:
        return NULL;
    case LCA_KIND_CC:
        return read_cc(text, value->numbers);
    case LCA_KIND_VERSION:
        return read_version(text, value);
    case LCA_KIND_MODE:
        return read_mode(text, value);
    case LCA_KIND_TEXT:
        return read_figures(text, value);
    case LCA_KIND_FLAG:
        return read_flag(text, value->numbers);
    case LCA_KIND_SIDES:
        /* Commas group thousands in "65,535 x 65,535 x 1", but part sides in "512,512,64". */
        end = read_sides(text, true, value->numbers);
        return end ? end : read_sides(text, false, value->numbers);
    default:
        return read_quantity(kind, text, unit, value->numbers);
    }
}
