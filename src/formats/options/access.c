#include "formats/options/access.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "gpu/warps.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.0123456789"
/* Of any number in an index, so that addresses stay far from overflow. */
#define LARGEST 1000000000000

/* An expression's value in each lane. */
typedef struct values {
    int64_t lane[LCA_WARP];
} values;

typedef struct reader {
    const char *at;
    const char *fault; /* The first; NULL while all is well. */
    const uint32_t *block;
    bool needs_block;
} reader;

typedef struct named {
    const char *names; /* Each is followed by a space. */
    uint32_t value;
} named;

enum { THREAD_IDX = 0, BLOCK_DIM = 3, BLOCK_IDX = 6 };

static const named variables[] = {
    {"x i idx tid tx col threadIdx.x ", THREAD_IDX},
    {"y ty row threadIdx.y ", THREAD_IDX + 1},
    {"z tz threadIdx.z ", THREAD_IDX + 2},
    {"blockDim.x ", BLOCK_DIM},
    {"blockDim.y ", BLOCK_DIM + 1},
    {"blockDim.z ", BLOCK_DIM + 2},
    {"blockIdx.x blockIdx.y blockIdx.z ", BLOCK_IDX},
    {NULL, 0},
};
static const named types[] = {
    {"char bool int8_t uint8_t ", 1},
    {"short half __half int16_t uint16_t ", 2},
    {"int unsigned float half2 uchar4 int32_t uint32_t ", 4},
    {"long double float2 int2 size_t int64_t uint64_t ", 8},
    {"float4 int4 double2 ", 16},
    {NULL, 0},
};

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

/* Reads a word, which may be empty. Returns its row, or NULL. */
static const named *take_name(reader *in, const named *table)
{
    peek(in);
    const char *word = in->at;
    size_t length = strspn(word, NAME_LETTERS);
    in->at += length;
    for (; table->names; table++)
        for (const char *name = table->names; *name; name += strcspn(name, " ") + 1)
            if (strncmp(name, word, length) == 0 && name[length] == ' ')
                return table;
    return NULL;
}

static values combine(reader *in, values left, char symbol, values right)
{
    for (int i = 0; i < LCA_WARP && !in->fault; i++) {
        int64_t a = left.lane[i], b = right.lane[i], *result = &left.lane[i];
        bool overflows = false;
        if (symbol == '*')
            overflows = __builtin_mul_overflow(a, b, result);
        else if (symbol == '+' || symbol == '-')
            *result = symbol == '+' ? a + b : a - b;
        else if (b)
            *result = symbol == '/' ? a / b : a % b;
        else
            refuse(in, "a thread divides by zero");
        if (overflows || *result > LARGEST || *result < -LARGEST)
            refuse(in, "a number is over 10^12");
    }
    return left;
}

static values read_variable(reader *in)
{
    values found = {{0}};
    const char *start = in->at;
    const named *variable = take_name(in, variables);
    if (!variable)
        refuse(in, in->at > start ? "it has a name other than x, y and z; write its value"
                                  : "a number or x, y or z is missing");
    if (!variable || variable->value == BLOCK_IDX)
        return found;
    uint32_t axis = variable->value % 3;
    in->needs_block |= axis > 0;
    for (uint32_t i = 0; i < LCA_WARP; i++) {
        uint32_t place[3];
        lca_thread_place(in->block, i, place);
        found.lane[i] = variable->value < BLOCK_DIM ? place[axis] : in->block[axis];
    }
    return found;
}

static values read_sum(reader *in);

/* The text's length bounds the recursion. */
static values read_factor(reader *in)
{
    values found = {{0}};
    if (take(in, '-'))
        return combine(in, found, '-', read_factor(in));
    if (take(in, '(')) {
        found = read_sum(in);
        if (!take(in, ')'))
            refuse(in, "a bracket is not closed");
        return found;
    }
    if (*in->at < '0' || *in->at > '9')
        return read_variable(in);
    char *end = NULL;
    uint64_t number = strtoull(in->at, &end, 10);
    in->at = end;
    if (number > LARGEST)
        refuse(in, "a number is over 10^12");
    for (int i = 0; i < LCA_WARP && !in->fault; i++)
        found.lane[i] = (int64_t)number;
    return found;
}

/* "2x" is a product too. */
static values read_product(reader *in)
{
    values product = read_factor(in);
    while (!in->fault) {
        char symbol = peek(in);
        if (symbol == '(' || (symbol >= 'a' && symbol <= 'z'))
            symbol = '*';
        else if (!take(in, '*') && !take(in, '/') && !take(in, '%'))
            break;
        product = combine(in, product, symbol, read_factor(in));
    }
    return product;
}

static values read_sum(reader *in)
{
    values sum = read_product(in);
    while (!in->fault && (take(in, '+') || *in->at == '-'))
        sum = combine(in, sum, '+', read_product(in));
    return sum;
}

/* Reads a type, the array's name, or both, and the bracket. Returns the type's bytes. */
static uint32_t read_array(reader *in)
{
    uint32_t width = sizeof(float);
    while (!in->fault && !take(in, '[')) { /* Of "unsigned char", the last word counts. */
        const named *type = take_name(in, types);
        if (type)
            width = type->value;
        else if (peek(in) != '[')
            refuse(in, "its type is none of char, half, int, float, double, float2 and float4");
    }
    return width;
}

lca_status lca_access_read(const char *text, const uint32_t block[3], lca_typed_access *access)
{
    if (strlen(text) >= LCA_ACCESS_BYTES)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--access '%.40s...' is too long; work out its constants",
                        text);
    reader in = {.at = text, .block = block};
    bool has_array = strchr(text, '[');
    uint32_t width = has_array ? read_array(&in) : sizeof(float);
    values index = read_sum(&in);
    if (peek(&in) != (has_array ? ']' : '\0'))
        refuse(&in, *in.at ? "only whole numbers and + - * / % are understood" : "']' is missing");
    else if (has_array && take(&in, ']') && peek(&in))
        refuse(&in, "something follows ']'; give one index, which counts a row's elements or a "
                    "struct's fields");
    if (in.fault)
        return LCA_FAIL(LCA_ERR_ARGUMENT, "--access '%s': %s, as in 'double a[1000*y + 2*x + 1]'",
                        text, in.fault);
    *access = (lca_typed_access){.width = width, .needs_block = in.needs_block};
    for (int i = 0; i < LCA_WARP; i++)
        access->address[i] = index.lane[i] * width;
    return LCA_OK;
}
