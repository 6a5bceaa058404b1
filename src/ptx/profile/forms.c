/* Simpler values that stand for a value, and its slopes. */
#include "ptx/profile/values.h"

/* Which side of a clamp or a choice most threads take. */
static ptx_value interior_side(ptx_values *pool, ptx_value atom, ptx_value a, ptx_value b)
{
    static const uint64_t movers[] = {ON_THREADS, ON_BLOCKS | ON_LOOPS};
    if (atom->on.jumps & ON_THREADS)
        return atom;
    bool moves_both = a->on.varies & b->on.varies & ON_THREADS;
    if (moves_both) {
        bool parallel = !(value_subtract(pool, a, b)->on.varies & ON_THREADS);
        bool mirrored = !(value_add(pool, a, b)->on.varies & ON_THREADS);
        if (mirrored && leading_coefficient(a) < 0)
            return b;
        return parallel || mirrored ? a : atom;
    }
    for (int i = 0; i < 2; i++)
        if (depends_on(a, movers[i]) != depends_on(b, movers[i]))
            return depends_on(a, movers[i]) ? a : b;
    if ((a->on.varies ^ b->on.varies) & ON_THREADS)
        return a->on.varies & ON_THREADS ? a : b;
    /* As in i - (x > 0 ? 1 : 0). */
    if (depends_on(atom, ON_THREADS) && (a == pool->zero || b == pool->zero))
        return a == pool->zero ? b : a;
    return atom;
}

/* The coefficient of the first term that moves with the thread, the block or a loop; or 0. */
static int64_t motion_of(ptx_value value)
{
    for (uint32_t i = 0; i < value->term_count; i++)
        for (int f = 0; f < MAX_FACTORS && value->terms[i].factors[f]; f++)
            if (depends_on(value->terms[i].factors[f], ON_THREADS | ON_BLOCKS | ON_LOOPS))
                return value->terms[i].coefficient;
    return 0;
}

/* Which side decides how long a loop usually runs. An index lies well between 0 and its end: so
 * min(i + 3, n) and max(i - 3, 0) move, while min(n - i, 256) and max(i + 256, n) stand still. */
static ptx_value typical_side(ptx_values *pool, ptx_value atom, ptx_value a, ptx_value b)
{
    bool is_choice = atom->kind == VALUE_CHOICE;
    if (is_choice && (a == pool->zero || b == pool->zero))
        return pool->zero;
    if (is_number(value_subtract(pool, a, b)))
        return is_choice ? a : lca_value_extreme(pool, atom->kind, a, b);
    if (!motion_of(a) == !motion_of(b))
        return is_number(a) ? b : is_number(b) ? a : atom;
    ptx_value moving = motion_of(a) ? a : b;
    ptx_value still = motion_of(a) ? b : a;
    if (is_choice && depends_on(moving, ON_LOOPS))
        return still;
    bool meets_end = !is_choice && (motion_of(moving) > 0) == (atom->kind == VALUE_MIN);
    bool meets_start = is_number(still) && magnitude(still->constant) <= 1;
    return meets_end || meets_start ? moving : still;
}

static ptx_value typical_remainder(ptx_values *pool, ptx_value atom)
{
    if (!is_number(atom->b) || !is_power_of_two((uint64_t)atom->b->constant))
        return atom;
    /* A mask that rounds a count down, by a compiler that knows how large the count can be. */
    bool rounds_down =
        atom->a->kind == VALUE_QUOTIENT && is_number(atom->a->b) && !depends_on(atom, ON_THREADS);
    return rounds_down ? lca_value_form(pool, atom->a, FORM_TYPICAL) : pool->zero;
}

static ptx_value form_of_atom(ptx_values *pool, ptx_value atom, ptx_form form)
{
    switch (atom->kind) {
    case VALUE_REMAINDER:
        if (form == FORM_TYPICAL)
            return typical_remainder(pool, atom);
        if (form == FORM_INTERIOR || atom->b->on.varies & ON_THREADS)
            return atom;
        return lca_value_form(pool, atom->a, form);
    case VALUE_QUOTIENT:
        if (form == FORM_TYPICAL && is_number(atom->b) &&
            is_number(lca_value_form(pool, atom->a, form)))
            return lca_value_quotient(pool, lca_value_form(pool, atom->a, form), atom->b);
        return atom;
    case VALUE_MIN:
    case VALUE_MAX:
    case VALUE_CHOICE: {
        ptx_value a = lca_value_form(pool, atom->a, form);
        ptx_value b = lca_value_form(pool, atom->b, form);
        return form == FORM_TYPICAL ? typical_side(pool, atom, a, b)
                                    : interior_side(pool, atom, a, b);
    }
    default:
        return atom;
    }
}

static ptx_value form_of_sum(ptx_values *pool, ptx_value value, ptx_form form)
{
    ptx_value total = value;
    for (uint32_t i = 0; i < value->term_count; i++) {
        const ptx_term *term = &value->terms[i];
        bool changes = false;
        for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++)
            changes |= lca_value_form(pool, term->factors[f], form) != term->factors[f];
        if (!changes)
            continue;
        ptx_value product = lca_value_number(pool, term->coefficient);
        for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++)
            product =
                lca_value_multiply(pool, product, lca_value_form(pool, term->factors[f], form));
        total =
            value_add(pool, value_subtract(pool, total, lca_value_of_term(pool, term)), product);
    }
    return total;
}

ptx_value lca_value_form(ptx_values *pool, ptx_value value, ptx_form form)
{
    if (!value->forms[form])
        value->forms[form] = value->kind == VALUE_SUM ? form_of_sum(pool, value, form)
                                                      : form_of_atom(pool, value, form);
    return value->forms[form];
}

/* Whether an atom other than the variable itself spoils a slope. A quotient mostly stands still. */
static bool hides(ptx_value atom, ptx_value variable)
{
    bool is_quotient = atom->kind == VALUE_QUOTIENT || atom->kind == VALUE_HIGH_HALF;
    return atom->kind != VALUE_COUNTER &&
           ((is_quotient ? atom->on.jumps : atom->on.varies) & variable->on.depends);
}

ptx_value lca_value_slope(ptx_values *pool, ptx_value value, ptx_value variable)
{
    ptx_value slope = pool->zero;
    for (uint32_t i = 0; i < value->term_count && depends_on(value, variable->on.depends); i++) {
        const ptx_term *term = &value->terms[i];
        ptx_term rest = {.coefficient = term->coefficient};
        int power = 0;
        for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++) {
            if (term->factors[f] == variable)
                power++;
            else if (hides(term->factors[f], variable))
                return NULL;
            else
                rest.factors[f - power] = term->factors[f];
        }
        if (power > 1)
            return NULL;
        if (power)
            slope = value_add(pool, slope, lca_value_of_term(pool, &rest));
    }
    return slope;
}

ptx_value lca_value_without(ptx_values *pool, ptx_value value, uint64_t unwanted)
{
    ptx_value kept = pool->zero;
    for (uint32_t i = 0; i < value->term_count; i++) {
        ptx_value term = lca_value_of_term(pool, &value->terms[i]);
        if (!depends_on(term, unwanted))
            kept = value_add(pool, kept, term);
    }
    return kept;
}

int64_t lca_value_coefficient(ptx_value value, ptx_value atom)
{
    for (uint32_t i = 0; i < value->term_count; i++)
        if (lone_factor(&value->terms[i]) == atom)
            return value->terms[i].coefficient;
    return 0;
}
