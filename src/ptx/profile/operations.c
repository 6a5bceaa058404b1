/* Division, masks, choices and conditions, each reduced to the plainest value that it equals. */
#include "ptx/profile/values.h"

/* A mask or a shift that reaches this bit only deals with the sign or with the upper word. */
enum { SIGN_BIT = 31 };

static ptx_value combine(ptx_values *pool, ptx_value_kind kind, ptx_value a, ptx_value b)
{
    ptx_reliance on = b ? rely_on_both(a->on, b->on) : a->on;
    return lca_value_atom(pool, &(struct ptx_value_node){.kind = kind, .a = a, .b = b, .on = on});
}

static bool is_positive_number(ptx_value value)
{
    return is_number(value) && value->constant > 0;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* The largest divisor of `number` that also divides the whole value. */
static int64_t common_factor(ptx_value value, int64_t number)
{
    uint64_t factor = common_divisor(magnitude(number), magnitude(value->constant));
    for (uint32_t i = 0; i < value->term_count; i++)
        factor = common_divisor(factor, magnitude(value->terms[i].coefficient));
    return (int64_t)factor;
}

static ptx_value divide_exactly(ptx_values *pool, ptx_value value, int64_t divisor)
{
    ptx_value rest = NULL;
    return lca_value_divide(pool, value, lca_value_number(pool, divisor), &rest);
}

static uint64_t bits_up_to(uint64_t largest)
{
    return largest ? UINT64_MAX >> __builtin_clzll(largest) : 0;
}

static uint64_t possible_bits(const ptx_values *pool, ptx_value value);

static uint64_t possible_bits_of_atom(const ptx_values *pool, ptx_value atom)
{
    if (atom->kind == VALUE_THREAD)
        return bits_up_to(pool->thread_limit - 1);
    if (atom->kind == VALUE_REMAINDER && is_positive_number(atom->b))
        return bits_up_to((uint64_t)atom->b->constant - 1);
    if (atom->kind == VALUE_CHOICE || atom->kind == VALUE_BIT_OR)
        return possible_bits(pool, atom->a) | possible_bits(pool, atom->b);
    if (atom->kind == VALUE_QUOTIENT && is_positive_number(atom->b)) {
        uint64_t bits = possible_bits(pool, atom->a);
        return bits >> 63 ? UINT64_MAX : bits_up_to(bits / (uint64_t)atom->b->constant);
    }
    return UINT64_MAX;
}

/* Every bit that the value can have set. */
static uint64_t possible_bits(const ptx_values *pool, ptx_value value)
{
    uint64_t all = (uint64_t)value->constant;
    for (uint32_t i = 0; i < value->term_count; i++) {
        const ptx_term *term = &value->terms[i];
        uint64_t scale = (uint64_t)term->coefficient;
        uint64_t bits = lone_factor(term) && is_power_of_two(scale)
                            ? possible_bits_of_atom(pool, term->factors[0])
                            : UINT64_MAX;
        bits <<= __builtin_ctzll(scale);
        bool carries = (all & bits) != 0;
        all |= bits;
        if (carries)
            all = bits_up_to(all | all << 1) & UINT64_MAX << __builtin_ctzll(all);
    }
    return all;
}

/* Neighbours mostly agree on a quotient, unless the dividend grows faster than the divisor. */
static ptx_reliance reliance_of_quotient(ptx_value a, ptx_value b, uint64_t steep)
{
    ptx_reliance on = rely_on_both(a->on, b->on);
    on.jumps |= b->on.varies & ON_THREADS;
    for (uint32_t i = 0; i < a->term_count; i++) {
        const ptx_term *term = &a->terms[i];
        /* A row of the block, in y * blockDim.x + x, is no steeper than its threads. */
        bool is_flat = true;
        for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++)
            is_flat &= term->factors[f]->kind == VALUE_THREAD ||
                       term->factors[f]->kind == VALUE_BLOCK_SIDE;
        if ((lone_factor(term) || is_flat) && magnitude(term->coefficient) < steep)
            continue;
        for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++)
            on.jumps |= term->factors[f]->on.varies & ON_THREADS;
    }
    on.varies = (on.varies & ~ON_THREADS) | on.jumps;
    return on;
}

/* The d for which x * multiplier / divisor is a compiler's way to write x / d; otherwise 0. */
static int64_t divisor_behind(uint64_t multiplier, double divisor)
{
    double exact = multiplier >> 16 ? divisor / (double)multiplier : 0;
    if (exact < 1.5 || exact > 1e9)
        return 0;
    int64_t nearest = (int64_t)(exact + 0.5);
    double error = ((double)nearest - exact) / exact;
    return error >= -1e-12 && error < 1e-7 ? nearest : 0;
}

static double power_of_two(int64_t bits)
{
    return 2.0 * (double)((uint64_t)1 << (bits - 1));
}

static ptx_value quotient_by_number(ptx_values *pool, ptx_value a, int64_t divisor)
{
    if (is_number(a))
        return lca_value_number(pool, a->constant / divisor);
    int64_t inner = 0;
    if (a->kind == VALUE_QUOTIENT && is_positive_number(a->b) &&
        !__builtin_mul_overflow(a->b->constant, divisor, &inner))
        return quotient_by_number(pool, a->a, inner);
    if (a->kind == VALUE_HIGH_HALF && is_number(a->b) &&
        (inner = divisor_behind((uint64_t)a->b->constant, power_of_two(a->number) * divisor)))
        return quotient_by_number(pool, a->a, inner);
    int64_t multiplier = common_factor(a, 0);
    if (multiplier > 0 && (inner = divisor_behind((uint64_t)multiplier, (double)divisor)))
        return quotient_by_number(pool, divide_exactly(pool, a, multiplier), inner);
    int64_t factor = common_factor(a, divisor);
    if (factor > 1)
        a = divide_exactly(pool, a, factor);
    divisor /= factor;
    if (divisor == 1)
        return a;
    bool only_sign = divisor >> SIGN_BIT && !(multiplier >> 16) && !(a->on.jumps & ON_THREADS);
    if (only_sign || possible_bits(pool, a) < (uint64_t)divisor)
        return pool->zero;
    ptx_value b = lca_value_number(pool, divisor);
    ptx_reliance on = reliance_of_quotient(a, b, (uint64_t)divisor);
    return lca_value_atom(
        pool, &(struct ptx_value_node){.kind = VALUE_QUOTIENT, .a = a, .b = b, .on = on});
}

ptx_value lca_value_quotient(ptx_values *pool, ptx_value a, ptx_value b)
{
    if (is_positive_number(b))
        return quotient_by_number(pool, a, b->constant);
    ptx_reliance on = reliance_of_quotient(a, b, WARP);
    return lca_value_atom(
        pool, &(struct ptx_value_node){.kind = VALUE_QUOTIENT, .a = a, .b = b, .on = on});
}

ptx_value lca_value_high_half(ptx_values *pool, ptx_value a, ptx_value b, uint32_t bits)
{
    if (!depends_on(a, ON_THREADS) && (is_number(a) || depends_on(b, ON_THREADS))) {
        ptx_value multiplier = a;
        a = b;
        b = multiplier;
    }
    if (is_number(b) && bits < 64)
        b = lca_value_number(pool, (int64_t)((uint64_t)b->constant & UINT64_MAX >> (64 - bits)));
    int64_t divisor = is_number(b) ? divisor_behind((uint64_t)b->constant, power_of_two(bits)) : 0;
    if (divisor)
        return quotient_by_number(pool, a, divisor);
    struct ptx_value_node model = {.kind = VALUE_HIGH_HALF, .number = bits, .a = a, .b = b};
    model.on = reliance_of_quotient(a, b, WARP);
    return lca_value_atom(pool, &model);
}

ptx_value lca_value_remainder(ptx_values *pool, ptx_value a, ptx_value b)
{
    if (!is_positive_number(b))
        return combine(pool, VALUE_REMAINDER, a, b);
    int64_t divisor = b->constant;
    if (a->kind == VALUE_REMAINDER && is_positive_number(a->b) && a->b->constant % divisor == 0)
        a = a->a;
    /* The masks of __mul24() leave a launch's own numbers whole. */
    if (a->kind >= VALUE_THREAD && a->kind <= VALUE_GRID_SIDE && divisor >= 1 << 24)
        return a;
    ptx_value kept = lca_value_number(pool, a->constant % divisor);
    for (uint32_t i = 0; i < a->term_count; i++)
        if (a->terms[i].coefficient % divisor)
            kept = value_add(pool, kept, lca_value_of_term(pool, &a->terms[i]));
    if (is_number(kept) || possible_bits(pool, kept) < (uint64_t)divisor)
        return kept;
    int64_t factor = common_factor(kept, divisor);
    ptx_value reduced = combine(pool, VALUE_REMAINDER, divide_exactly(pool, kept, factor),
                                lca_value_number(pool, divisor / factor));
    return value_scale(pool, reduced, factor);
}

ptx_value lca_value_fold_remainders(ptx_values *pool, ptx_value value)
{
    for (uint32_t i = 0; i < value->term_count; i++) {
        ptx_value quotient = lone_factor(&value->terms[i]);
        if (!quotient || quotient->kind != VALUE_QUOTIENT || !is_positive_number(quotient->b) ||
            value->terms[i].coefficient % quotient->b->constant)
            continue;
        int64_t times = value->terms[i].coefficient / quotient->b->constant;
        ptx_value rest = value_subtract(pool, value, lca_value_of_term(pool, &value->terms[i]));
        rest = lca_value_add_scaled(pool, rest, times, quotient->a);
        if (rest->term_count + quotient->a->term_count + 1 != value->term_count)
            continue;
        ptx_value remainder = lca_value_remainder(pool, quotient->a, quotient->b);
        return value_subtract(pool, rest, value_scale(pool, remainder, times));
    }
    return value;
}

ptx_value lca_value_bit_and(ptx_values *pool, ptx_value a, ptx_value b)
{
    if (is_number(a) && is_number(b))
        return lca_value_number(pool, a->constant & b->constant);
    if (is_number(a))
        return lca_value_bit_and(pool, b, a);
    if (!is_number(b)) {
        /* With a size that is a power of two, i & (size - 1) is how people write i % size. */
        ptx_value size = value_plus(pool, b, 1);
        if (b->constant == -1 && !depends_on(b, ON_THREADS))
            return lca_value_remainder(pool, a, size);
        return a->constant == -1 && !depends_on(a, ON_THREADS) ? lca_value_bit_and(pool, b, a)
                                                               : NULL;
    }
    uint64_t mask = (uint64_t)b->constant;
    if (!(mask & possible_bits(pool, a)))
        return pool->zero;
    int low = __builtin_ctzll(mask);
    uint64_t span = (mask >> low) + 1;
    bool is_open = b->constant < 0 ? (mask | (mask - 1)) == UINT64_MAX : mask >> (SIGN_BIT - 3);
    if (low == 63 || (!is_power_of_two(span) && !(b->constant < 0 && is_open)))
        return NULL;
    ptx_value field = quotient_by_number(pool, a, (int64_t)1 << low);
    if (!is_open)
        field = lca_value_remainder(pool, field, lca_value_number(pool, (int64_t)span));
    return value_scale(pool, field, (int64_t)1 << low);
}

ptx_value lca_value_bit_or(ptx_values *pool, ptx_value a, ptx_value b)
{
    if (is_number(a) && is_number(b))
        return lca_value_number(pool, a->constant | b->constant);
    /* Whoever writes blockIdx.x << 8 | threadIdx.x launches no more than 256 threads. */
    bool places_thread = (a->kind == VALUE_THREAD && common_factor(b, WARP) == WARP) ||
                         (b->kind == VALUE_THREAD && common_factor(a, WARP) == WARP);
    if ((places_thread && depends_on(a, ON_BLOCKS) != depends_on(b, ON_BLOCKS)) ||
        !(possible_bits(pool, a) & possible_bits(pool, b)))
        return value_add(pool, a, b);
    struct ptx_value_node model = {.kind = VALUE_BIT_OR, .a = a, .b = b};
    model.on = rely_on_both(a->on, b->on);
    model.on.jumps = model.on.varies;
    return lca_value_atom(pool, &model);
}

ptx_value lca_value_extreme(ptx_values *pool, ptx_value_kind kind, ptx_value a, ptx_value b)
{
    ptx_value difference = value_subtract(pool, a, b);
    if (is_number(difference))
        return (difference->constant < 0) == (kind == VALUE_MIN) ? a : b;
    return combine(pool, kind, a, b);
}

ptx_value lca_value_tested_remainder(ptx_value condition)
{
    while (condition->kind == VALUE_NOT)
        condition = condition->a;
    if ((condition->kind != VALUE_ZERO && condition->kind != VALUE_NEGATIVE) ||
        condition->a->term_count != 1)
        return NULL;
    ptx_value atom = lone_factor(condition->a->terms);
    return atom && atom->kind == VALUE_REMAINDER && is_positive_number(atom->b) ? atom : NULL;
}

ptx_value lca_value_choice(ptx_values *pool, ptx_value condition, ptx_value a, ptx_value b)
{
    if (is_number(condition) || a == b)
        return condition->constant ? a : b;
    ptx_value common = lca_value_common(pool, a, b);
    struct ptx_value_node model = {.kind = VALUE_CHOICE,
                                   .a = value_subtract(pool, a, common),
                                   .b = value_subtract(pool, b, common),
                                   .c = condition};
    model.on = rely_on_both(model.a->on, model.b->on);
    model.on.depends |= condition->on.depends;
    /* Whether a compiler's loop for the leftover trips ran moves an index by very little. */
    if (!lca_value_tested_remainder(condition))
        model.on = rely_on_both(model.on, rely_wholly(condition->on.jumps));
    return value_add(pool, common, lca_value_atom(pool, &model));
}

/* For a value that is a choice between two numbers, as a bool in a register is: the condition
 * under which it passes the test. Otherwise NULL. */
static ptx_value test_both_choices(ptx_values *pool, ptx_value value,
                                   ptx_value (*test)(ptx_values *, ptx_value))
{
    ptx_value choice = value->term_count == 1 ? lone_factor(value->terms) : NULL;
    if (!choice || choice->kind != VALUE_CHOICE || !is_number(choice->a) || !is_number(choice->b))
        return NULL;
    ptx_value offset = lca_value_number(pool, value->constant);
    int64_t scale = value->terms[0].coefficient;
    ptx_value if_true = test(pool, lca_value_add_scaled(pool, offset, scale, choice->a));
    ptx_value if_false = test(pool, lca_value_add_scaled(pool, offset, scale, choice->b));
    if (if_true == if_false)
        return if_true;
    return if_true->constant ? choice->c : lca_value_not(pool, choice->c);
}

/* Compilers test two values at once: (x | y) < 0, or (x | y) < 8. NULL for any other `a < 0`. */
static ptx_value test_joined_bits(ptx_values *pool, ptx_value a)
{
    ptx_value joined = a->term_count == 1 ? lone_factor(a->terms) : NULL;
    if (!joined || joined->kind != VALUE_BIT_OR || magnitude(leading_coefficient(a)) != 1)
        return NULL;
    bool is_opposite = leading_coefficient(a) < 0;
    int64_t offset = is_opposite ? ~a->constant : a->constant;
    if (offset > 0 || (offset && !is_power_of_two(magnitude(offset))))
        return NULL;
    ptx_value first = lca_value_negative(pool, value_plus(pool, joined->a, offset));
    ptx_value second = lca_value_negative(pool, value_plus(pool, joined->b, offset));
    ptx_value both =
        offset ? lca_value_and(pool, first, second) : lca_value_or(pool, first, second);
    return is_opposite ? lca_value_not(pool, both) : both;
}

ptx_value lca_value_negative(ptx_values *pool, ptx_value a)
{
    if (is_number(a))
        return lca_value_number(pool, a->constant < 0);
    ptx_value condition = test_joined_bits(pool, a);
    if (!condition)
        condition = test_both_choices(pool, a, lca_value_negative);
    return condition ? condition : combine(pool, VALUE_NEGATIVE, a, NULL);
}

ptx_value lca_value_zero(ptx_values *pool, ptx_value a)
{
    if (is_number(a))
        return lca_value_number(pool, a->constant == 0);
    if (!a->constant && a->term_count == 1 && lone_factor(a->terms))
        a = a->terms[0].factors[0];
    if (a->kind == VALUE_BIT_OR)
        return lca_value_and(pool, lca_value_zero(pool, a->a), lca_value_zero(pool, a->b));
    /* A 64-bit division first asks whether its operands fit in 32 bits, and indices do. */
    if (a->kind == VALUE_QUOTIENT && is_the_number(a->b, (int64_t)1 << 32))
        return lca_value_not(pool, lca_value_unlikely(pool, a));
    if (a->kind == VALUE_QUOTIENT)
        return lca_value_negative(pool, value_subtract(pool, a->a, a->b));
    ptx_value condition = test_both_choices(pool, a, lca_value_zero);
    if (condition)
        return condition;
    return combine(pool, VALUE_ZERO, leading_coefficient(a) < 0 ? value_scale(pool, a, -1) : a,
                   NULL);
}

ptx_value lca_value_not(ptx_values *pool, ptx_value a)
{
    if (is_number(a))
        return lca_value_number(pool, !a->constant);
    if (a->kind == VALUE_NEGATIVE)
        return lca_value_negative(pool, value_subtract(pool, lca_value_number(pool, -1), a->a));
    return a->kind == VALUE_NOT ? a->a : combine(pool, VALUE_NOT, a, NULL);
}

ptx_value lca_value_and(ptx_values *pool, ptx_value a, ptx_value b)
{
    if (is_number(a) || a == b)
        return a == pool->zero ? a : b;
    if (is_number(b))
        return b == pool->zero ? b : a;
    return combine(pool, VALUE_AND, a, b);
}

ptx_value lca_value_or(ptx_values *pool, ptx_value a, ptx_value b)
{
    return lca_value_not(pool, lca_value_and(pool, lca_value_not(pool, a), lca_value_not(pool, b)));
}

ptx_value lca_value_unlikely(ptx_values *pool, ptx_value a)
{
    return combine(pool, VALUE_UNLIKELY, a, NULL);
}
