/* What each arithmetic instruction makes of its sources. */
#include "ptx/profile/analysis.h"

static ptx_value multiply(ptx_values *pool, const ptx_instruction *instruction, ptx_value a,
                          ptx_value b)
{
    if (instruction->is_high)
        return instruction->bits && instruction->bits <= 64
                   ? lca_value_high_half(pool, a, b, instruction->bits)
                   : pool->unknown;
    if (instruction->is_wide && !instruction->is_signed && is_number(b))
        b = lca_value_number(pool, instruction->bits == 16 ? (uint16_t)b->constant
                                                           : (uint32_t)b->constant);
    return lca_value_multiply(pool, a, b);
}

/* NULL unless the value is a number of bits that a shift can have. */
static ptx_value two_to_the(ptx_values *pool, ptx_value bits)
{
    bool fits = is_number(bits) && bits->constant >= 0 && bits->constant < 63;
    return fits ? lca_value_number(pool, (int64_t)1 << bits->constant) : NULL;
}

static ptx_value shift(ptx_values *pool, ptx_op op, ptx_value a, ptx_value bits)
{
    if (op == OP_SHIFT_RIGHT && is_the_number(bits, 63))
        return a->on.jumps & ON_THREADS ? NULL : pool->zero;
    ptx_value factor = two_to_the(pool, bits);
    if (!factor && !(bits->on.varies & ON_THREADS))
        factor = lca_value_atom(
            pool, &(struct ptx_value_node){.kind = VALUE_OPAQUE, .b = bits, .on = bits->on});
    if (!factor)
        return NULL;
    return op == OP_SHIFT_LEFT ? lca_value_multiply(pool, a, factor)
                               : lca_value_quotient(pool, a, factor);
}

static ptx_value extract_bits(ptx_values *pool, const ptx_value sources[4])
{
    ptx_value unit = two_to_the(pool, sources[1]);
    ptx_value span = two_to_the(pool, sources[2]);
    if (!unit || !span)
        return NULL;
    return lca_value_bit_and(pool, lca_value_quotient(pool, sources[0], unit),
                             value_plus(pool, span, -1));
}

/* Compilers use bfi for (a << n) + b, where the field runs to the top of the word or of a. */
static ptx_value insert_bits(ptx_values *pool, const ptx_value sources[4])
{
    ptx_value unit = two_to_the(pool, sources[2]);
    ptx_value span = two_to_the(pool, sources[3]);
    if (!unit || !span)
        return NULL;
    ptx_value field = lca_value_bit_and(pool, sources[0], value_plus(pool, span, -1));
    ptx_value mask = lca_value_multiply(pool, value_plus(pool, span, -1), unit);
    ptx_value replaced = lca_value_bit_and(pool, sources[1], mask);
    if (!field || !replaced)
        return NULL;
    ptx_value kept = lca_value_fold_remainders(pool, value_subtract(pool, sources[1], replaced));
    return value_add(pool, kept, lca_value_multiply(pool, field, unit));
}

/* Flipping the same bits in every thread's index only reorders whole runs of neighbours. */
static ptx_value flip_bits(ptx_values *pool, ptx_value a, ptx_value mask)
{
    if (is_the_number(mask, -1) || is_the_number(a, -1))
        return value_subtract(pool, lca_value_number(pool, -1), is_the_number(mask, -1) ? a : mask);
    if (!(a->on.varies & ON_THREADS) || a->on.jumps & ON_THREADS || mask->on.varies & ON_THREADS)
        return NULL;
    struct ptx_value_node model = {.kind = VALUE_FLIPPED, .a = a, .b = mask, .on = mask->on};
    return value_add(pool, a, lca_value_atom(pool, &model));
}

static ptx_value logic(ptx_values *pool, ptx_op op, ptx_value a, ptx_value b)
{
    if (op == OP_NOT)
        return lca_value_not(pool, a);
    if (op == OP_AND)
        return lca_value_and(pool, a, b);
    if (op == OP_OR)
        return lca_value_or(pool, a, b);
    if (op == OP_XOR && is_number(b))
        return b->constant ? lca_value_not(pool, a) : a;
    return op == OP_MOVE ? a : NULL;
}

/* An index such as x - 1, which is very large as an unsigned number when x is 0. */
static bool can_wrap(ptx_value value)
{
    return value->constant < 0 && leading_coefficient(value) > 0 && depends_on(value, ON_THREADS) &&
           !depends_on(value, ON_PARAMETERS | ON_DATA);
}

static ptx_value less_than(ptx_values *pool, ptx_value a, ptx_value b, bool is_signed)
{
    /* Unsigned, a negative number is a very large one. */
    if (!is_signed && (is_number(a) ? a : b)->constant < 0 && (is_number(a) || is_number(b)))
        return NULL;
    ptx_value less = lca_value_negative(pool, value_subtract(pool, a, b));
    if (!is_signed && can_wrap(a))
        return lca_value_and(pool, less, lca_value_not(pool, lca_value_negative(pool, a)));
    return !is_signed && can_wrap(b) ? lca_value_or(pool, less, lca_value_negative(pool, b)) : less;
}

static ptx_value compare_integers(ptx_values *pool, const ptx_instruction *instruction, ptx_value a,
                                  ptx_value b)
{
    ptx_relation relation = instruction->relation;
    ptx_value result = NULL;
    if (relation == RELATION_EQ || relation == RELATION_NE)
        result = lca_value_zero(pool, value_subtract(pool, a, b));
    else if (relation == RELATION_LT || relation == RELATION_GE)
        result = less_than(pool, a, b, instruction->is_signed);
    else if (relation == RELATION_GT || relation == RELATION_LE)
        result = less_than(pool, b, a, instruction->is_signed);
    bool is_opposite =
        relation == RELATION_NE || relation == RELATION_GE || relation == RELATION_LE;
    return result && is_opposite ? lca_value_not(pool, result) : result;
}

static double float_of(ptx_value bits, uint32_t size)
{
    double wide = 0;
    float narrow = 0;
    uint32_t low = (uint32_t)bits->constant;
    memcpy(&wide, &bits->constant, sizeof wide);
    memcpy(&narrow, &low, sizeof narrow);
    return size == 64 ? wide : narrow;
}

/* The maths library leaves its fast paths for NaN, for exact values, and for huge and tiny ones.
 * Gives 1 or 0 for what ordinary data makes of such a test, and -1 for any other. */
static int usual_outcome(const ptx_instruction *instruction, ptx_value limit)
{
    const double huge = 1e5;
    const double tiny = 1e-30;
    ptx_relation relation = instruction->relation;
    if (relation == RELATION_NAN || relation == RELATION_EQ || relation == RELATION_NE)
        return relation == RELATION_NE;
    if (relation == RELATION_OTHER || !is_number(limit) || instruction->bits < 32)
        return -1;
    bool asks_less = relation == RELATION_LT || relation == RELATION_LE;
    double number = float_of(limit, instruction->bits);
    if (number >= huge)
        return asks_less;
    return number > 0 && number < tiny ? !asks_less : -1;
}

static ptx_value compare_floats(ptx_values *pool, const ptx_instruction *instruction, ptx_value a,
                                ptx_value b)
{
    int outcome = usual_outcome(instruction, b);
    if (outcome < 0)
        return NULL;
    ptx_value rare = lca_value_unlikely(pool, lca_value_opaque(pool, rely_on_both(a->on, b->on)));
    return outcome ? lca_value_not(pool, rare) : rare;
}

static ptx_value arithmetic(ptx_values *pool, const ptx_instruction *instruction,
                            const ptx_value sources[4])
{
    ptx_value a = sources[0];
    ptx_value b = sources[1];
    switch (instruction->op) {
    case OP_CONVERT:
    case OP_ABSOLUTE:
        return a;
    case OP_ADD:
        return lca_value_fold_remainders(pool, value_add(pool, a, b));
    case OP_SUBTRACT:
        return lca_value_fold_remainders(pool, value_subtract(pool, a, b));
    case OP_MULTIPLY:
        return multiply(pool, instruction, a, b);
    case OP_MULTIPLY_ADD:
        return lca_value_fold_remainders(
            pool, value_add(pool, multiply(pool, instruction, a, b), sources[2]));
    case OP_NEGATE:
        return value_scale(pool, a, -1);
    case OP_DIVIDE:
        return lca_value_quotient(pool, a, b);
    case OP_REMAINDER:
        return lca_value_remainder(pool, a, b);
    case OP_MIN:
        return lca_value_extreme(pool, VALUE_MIN, a, b);
    case OP_MAX:
        return lca_value_extreme(pool, VALUE_MAX, a, b);
    case OP_XOR:
        return a->on.varies & ON_THREADS ? flip_bits(pool, a, b) : flip_bits(pool, b, a);
    case OP_NOT:
        return flip_bits(pool, a, lca_value_number(pool, -1));
    case OP_AND:
        return lca_value_bit_and(pool, a, b);
    case OP_OR:
        return lca_value_bit_or(pool, a, b);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return shift(pool, instruction->op, a, b);
    case OP_INSERT_BITS:
        return insert_bits(pool, sources);
    case OP_EXTRACT_BITS:
        return extract_bits(pool, sources);
    default:
        return NULL;
    }
}

ptx_value lca_ptx_compute(ptx_values *pool, const ptx_instruction *instruction,
                          const ptx_value sources[4])
{
    ptx_value a = sources[0];
    if (instruction->bits == 1 && instruction->op != OP_SHUFFLE)
        return logic(pool, instruction->op, a, sources[1]);
    switch (instruction->op) {
    case OP_COMPARE:
        if (instruction->source_count != 2)
            return NULL;
        return instruction->is_float ? compare_floats(pool, instruction, a, sources[1])
                                     : compare_integers(pool, instruction, a, sources[1]);
    case OP_MOVE:
        return instruction->result_count == 1 && instruction->source_count == 1 ? a : NULL;
    case OP_SHUFFLE:
        /* Passing round what the lanes already agree on, such as the warp's index. */
        return instruction->source_count >= 3 && !(a->on.varies & ON_THREADS) ? a : NULL;
    case OP_SELECT:
        return instruction->is_float ? NULL : lca_value_choice(pool, sources[2], a, sources[1]);
    default:
        return instruction->is_float ? NULL : arithmetic(pool, instruction, sources);
    }
}
