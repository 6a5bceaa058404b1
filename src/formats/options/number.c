#include "formats/options/number.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#include "base/error.h"

/* A position in the text, and what is wrong with the numbers read so far. */
typedef struct reader {
    const char *at;
    bool commas_group; /* Otherwise a comma separates sides. */
    bool negative;
    bool overflow;
    bool fraction;
} reader;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Not tolower(), which follows the locale. */
static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Passes over `word`, in either case, if it comes next. */
static bool take(reader *in, const char *word)
{
    size_t length = 0;
    for (; word[length]; length++)
        if (lower(in->at[length]) != word[length])
            return false;
    in->at += length;
    return true;
}

static void skip_spaces(reader *in)
{
    in->at += strspn(in->at, " \t\r\n");
}

static uint64_t times_plus(reader *in, uint64_t value, uint64_t factor, uint64_t addend)
{
    in->overflow |= __builtin_mul_overflow(value, factor, &value);
    in->overflow |= __builtin_add_overflow(value, addend, &value);
    return value;
}

static uint64_t times_power(reader *in, uint64_t value, uint64_t base, uint64_t exponent)
{
    for (; exponent && value && base != 1 && !in->overflow; exponent--)
        value = times_plus(in, value, base, 0);
    return value;
}

/* Appends a run of digits to *value, and returns its length. */
static size_t take_digits(reader *in, uint64_t *value)
{
    size_t count = 0;
    for (; is_digit(*in->at); in->at++, count++)
        *value = times_plus(in, *value, 10, (uint64_t)(*in->at - '0'));
    return count;
}

/* Digits in groups of three: 1,048,576 or 1_048_576 or 1'048'576. */
static bool take_grouped(reader *in, uint64_t *value)
{
    size_t leading = take_digits(in, value);
    while (*in->at == '_' || *in->at == '\'' || (*in->at == ',' && in->commas_group)) {
        in->at++;
        if (leading > 3 || take_digits(in, value) != 3)
            return false;
    }
    return leading > 0;
}

static bool take_hexadecimal(reader *in, uint64_t *value)
{
    static const char digits[] = "0123456789abcdef";
    const char *start = in->at;
    for (const char *digit; *in->at && (digit = strchr(digits, lower(*in->at))); in->at++)
        *value = times_plus(in, *value, 16, (uint64_t)(digit - digits));
    return in->at > start;
}

/* Applies what may follow the digits: e6, <<20, ^20, or K, M, G or T. */
static bool take_scale(reader *in, uint64_t *value, bool *scaled)
{
    static const char prefixes[] = "kmgt";
    uint64_t exponent = 0;
    uint64_t base = 0;
    *scaled = true;
    if (take(in, "e+") || take(in, "e"))
        base = 10;
    skip_spaces(in);
    if (!base && take(in, "<<"))
        base = 2;
    if (base || take(in, "^") || take(in, "**")) {
        skip_spaces(in);
        if (!take_digits(in, &exponent))
            return false;
        *value =
            base ? times_power(in, *value, base, exponent) : times_power(in, 1, *value, exponent);
        *scaled = base != 0;
        return true;
    }
    const char *prefix = *in->at ? strchr(prefixes, lower(*in->at)) : NULL;
    *scaled = prefix != NULL;
    if (prefix) {
        in->at++;
        take(in, "i");
        *value = times_power(in, *value, 1024, (uint64_t)(prefix - prefixes) + 1);
    }
    return true;
}

static bool take_number(reader *in, uint64_t *value)
{
    *value = 0;
    skip_spaces(in);
    if (take(in, "-"))
        in->negative = true;
    else
        take(in, "+");
    if (!take_grouped(in, value))
        return false;
    size_t decimals = take(in, ".") ? take_digits(in, value) : 0;
    bool scaled = false;
    if (!take_scale(in, value, &scaled))
        return false;
    /* A bare 1.000 is a thousand in much of the world, so only 1.5K and 2.5e6 have a point. */
    in->fraction |= decimals && !scaled;
    for (; decimals; decimals--, *value /= 10)
        in->fraction |= *value % 10 != 0;
    skip_spaces(in);
    return true;
}

static lca_status check_range(const reader *in, const char *option, const char *text,
                              lca_range range, uint64_t value)
{
    if (in->negative || (value < range.least && !in->overflow && !in->fraction))
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s %.40s is too small; the least is %" PRIu64, option,
                        text, range.least);
    if (in->fraction && !in->overflow)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "--%s %.40s is not a whole number; write it with no point", option, text);
    if (in->overflow || value > range.most)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s %.40s is too large; the most is %" PRIu64, option,
                        text, range.most);
    return LCA_OK;
}

lca_status lca_number_read(const char *option, const char *text, lca_range range, uint64_t *number)
{
    static const char *const wanted[] = {
        [LCA_UNIT_NONE] = "a whole number",
        [LCA_UNIT_BYTES] = "a number of bytes, such as 4096 or 4K",
        [LCA_UNIT_PERCENT] = "a percentage, such as 50",
    };
    reader in = {.at = text, .commas_group = true};
    uint64_t value = 0;
    skip_spaces(&in);
    bool read = take(&in, "0x") ? take_hexadecimal(&in, &value) : take_number(&in, &value);
    if (range.unit == LCA_UNIT_BYTES && !take(&in, "bytes"))
        take(&in, "b");
    if (range.unit == LCA_UNIT_PERCENT)
        take(&in, "%");
    skip_spaces(&in);
    if (!read || *in.at)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--%s needs %s, not '%.40s'", option, wanted[range.unit],
                        text);
    lca_status status = check_range(&in, option, text, range, value);
    if (status == LCA_OK)
        *number = value;
    return status;
}

/* How many sides the whole text holds; 0 if it is no shape. */
static unsigned take_sides(reader *in, uint64_t sides[3])
{
    skip_spaces(in);
    bool bracket = take(in, "dim3(") || take(in, "(");
    unsigned count = 0;
    bool comma = false;
    sides[0] = sides[1] = sides[2] = 1;
    do {
        bool padded = in->at[0] == '0' && is_digit(in->at[1]);
        if (count == 3 || (comma && padded) || !take_number(in, &sides[count++]))
            return 0;
        comma = !in->commas_group && take(in, ",");
    } while (comma || take(in, "x") || take(in, "*") || take(in, "\xc3\x97"));
    if (bracket && !take(in, ")"))
        return 0;
    skip_spaces(in);
    return *in->at ? 0 : count;
}

lca_status lca_sides_read(const char *option, const char *text, lca_range range, uint64_t sides[3],
                          unsigned *count)
{
    /* A comma separates in 32,8 and in dim3(2,256), groups in 4,096 and in 1,920x1,080, and could
     * do either in 256,256. */
    reader grouped = {.at = text, .commas_group = true};
    reader separated = {.at = text};
    uint64_t apart[3];
    unsigned apart_count = take_sides(&separated, apart);
    *count = take_sides(&grouped, sides);
    const reader *in = &grouped;
    if (apart_count && (!*count || strchr(text, '('))) {
        in = &separated;
        *count = apart_count;
        memcpy(sides, apart, sizeof apart);
    } else if (*count == 1 && apart_count > 1) {
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "--%s %.40s could be one number or %u sides; write %" PRIu64
                        ", or put x between the sides",
                        option, text, apart_count, sides[0]);
    }
    if (!*count)
        return LCA_FAIL(LCA_ERR_ARGUMENT,
                        "--%s needs one to three whole numbers, such as 256 or 32x8, not '%.40s'",
                        option, text);
    lca_status status = LCA_OK;
    for (unsigned i = 0; i < *count && status == LCA_OK; i++)
        status = check_range(in, option, text, range, sides[i]);
    return status;
}
