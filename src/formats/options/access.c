#include "formats/options/access.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.0123456789"
/* Of any number in an index. Sums and products of two then fit a double exactly, or are refused. */
#define LARGEST 1e12

enum { CONSTANT = 3, TERMS };

/* The factors of x, y and z, and a constant. */
typedef struct linear {
    double terms[TERMS];
} linear;

typedef struct reader {
    const char *at;
    const char *fault; /* The first; NULL while all is well. */
} reader;

typedef struct named {
    const char *name;
    uint32_t value;
} named;

static const named types[] = {{"char", 1},  {"short", 2},   {"half", 2},   {"int", 4},
                              {"float", 4}, {"long", 8},    {"double", 8}, {"float2", 8},
                              {"int2", 8},  {"float4", 16}, {"int4", 16},  {"double2", 16}};
static const named axes[] = {{"x", 0},           {"i", 0},          {"tid", 0}, {"col", 0},
                             {"threadIdx.x", 0}, {"y", 1},          {"row", 1}, {"threadIdx.y", 1},
                             {"z", 2},           {"threadIdx.z", 2}};

static const named *find(const named *table, size_t count, const char *word, size_t length)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(table[i].name) == length && strncmp(table[i].name, word, length) == 0)
            return &table[i];
    return NULL;
}

static void refuse(reader *in, const char *fault)
{
    in->fault = in->fault ? in->fault : fault;
}

static char peek(reader *in)
{
    in->at += strspn(in->at, " \t");
    return *in->at;
}

static bool take(reader *in, char symbol)
{
    bool found = peek(in) == symbol;
    in->at += found;
    return found;
}

static bool is_constant(const linear *form)
{
    return form->terms[0] == 0 && form->terms[1] == 0 && form->terms[2] == 0;
}

/* sum + factor x form */
static linear add(reader *in, linear sum, double factor, linear form)
{
    for (int i = 0; i < TERMS; i++) {
        sum.terms[i] += factor * form.terms[i];
        if (!(sum.terms[i] <= LARGEST && sum.terms[i] >= -LARGEST))
            refuse(in, "a number is over 10^12");
    }
    return sum;
}

static linear read_sum(reader *in);

/* The text's length bounds the recursion. */
static linear read_factor(reader *in)
{
    linear form = {{0}};
    if (take(in, '-'))
        return add(in, form, -1, read_factor(in));
    if (take(in, '(')) {
        form = read_sum(in);
        if (!take(in, ')'))
            refuse(in, "a bracket is not closed");
    } else if (*in->at >= '0' && *in->at <= '9') {
        char *end = NULL;
        form.terms[CONSTANT] = (double)strtoull(in->at, &end, 10);
        in->at = end;
    } else {
        size_t length = strspn(in->at, NAME_LETTERS);
        const named *axis = find(axes, LCA_COUNT(axes), in->at, length);
        if (axis)
            form.terms[axis->value] = 1;
        else
            refuse(in, length ? "it has a name other than x, y and z; write its value"
                              : "a number or x, y or z is missing");
        in->at += length;
    }
    return form;
}

/* "2x" is a product too. */
static linear read_product(reader *in)
{
    linear form = read_factor(in);
    while (!in->fault && (take(in, '*') || *in->at == '(' || (*in->at >= 'a' && *in->at <= 'z'))) {
        linear next = read_factor(in);
        if (!is_constant(&form) && !is_constant(&next))
            refuse(in, "it multiplies two thread indices");
        form = is_constant(&form) ? add(in, (linear){{0}}, form.terms[CONSTANT], next)
                                  : add(in, (linear){{0}}, next.terms[CONSTANT], form);
    }
    return form;
}

static linear read_sum(reader *in)
{
    linear sum = {{0}};
    do
        sum = add(in, sum, 1, read_product(in));
    while (!in->fault && (take(in, '+') || *in->at == '-'));
    return sum;
}

/* Reads a type, the array's name, or both, and the bracket. Returns the type's bytes. */
static uint32_t read_array(reader *in)
{
    peek(in);
    size_t length = strspn(in->at, NAME_LETTERS);
    const named *type = find(types, LCA_COUNT(types), in->at, length);
    in->at += length;
    if (peek(in) != '[' && !type)
        refuse(in, "its type is none of char, half, int, float, double, float2 and float4");
    in->at += strspn(in->at, NAME_LETTERS);
    if (!take(in, '['))
        refuse(in, "only a type and a name may come before '['");
    return type ? type->value : sizeof(float);
}

lca_status lca_access_read(const char *text, lca_pattern *pattern)
{
    if (strlen(text) >= LCA_ACCESS_BYTES)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--access '%.40s...' is too long; work out its constants",
                        text);
    reader in = {text, NULL};
    bool has_array = strchr(text, '[');
    uint32_t width = has_array ? read_array(&in) : sizeof(float);
    linear index = read_sum(&in);
    if (peek(&in) != (has_array ? ']' : '\0'))
        refuse(&in, *in.at ? "only whole numbers, +, - and * are understood" : "']' is missing");
    else if (has_array && take(&in, ']') && peek(&in))
        refuse(&in, "something follows ']'; give one index");
    if (in.fault)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--access '%s': %s, as in 'double a[1000*y + 2*x + 1]'",
                        text, in.fault);
    *pattern = (lca_pattern){.width = width, .offset = (int64_t)index.terms[CONSTANT] * width};
    for (int axis = 0; axis < 3; axis++)
        pattern->stride[axis] = (int64_t)index.terms[axis] * width;
    return LCA_OK;
}
