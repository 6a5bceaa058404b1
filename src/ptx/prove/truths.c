/* Truths as ordered binary decision diagrams, with the newest test on top, and substitution. */
#include "ptx/prove/expr.h"

static expr choice(expr_pool *pool, expr test, expr yes, expr no)
{
    if (yes == no)
        return yes;
    return lca_expr_atom(pool,
                         (struct expr_node){.kind = EXPR_CHOICE, .a = test, .b = yes, .c = no});
}

static expr newer_test(expr test, expr truth)
{
    return truth->kind == EXPR_CHOICE && (!test || truth->a->id > test->id) ? truth->a : test;
}

static expr side(expr truth, expr test, bool holds)
{
    return truth->kind != EXPR_CHOICE || truth->a != test ? truth : holds ? truth->b : truth->c;
}

/* Four slots: three operands and their result. */
static expr *cached(expr_pool *pool, expr a, expr b, expr c)
{
    return pool->choices[hash_step(hash_step(a->id, b->hash), c ? c->id : 0) % CHOICE_CACHE];
}

static expr remember(expr *slots, expr a, expr b, expr c, expr result)
{
    slots[0] = a;
    slots[1] = b;
    slots[2] = c;
    return slots[3] = result;
}

expr lca_expr_select(expr_pool *pool, expr truth, expr yes, expr no)
{
    if (expr_is_number(truth) || yes == no)
        return truth == pool->zero ? no : yes;
    if (expr_is_number(yes) && expr_is_number(no) && (yes != pool->zero || no != pool->one))
        return lca_expr_add(pool, no, expr_minus(pool, yes, no)->constant, truth);
    if (truth->kind != EXPR_CHOICE || !expr_is_truth(yes) || !expr_is_truth(no))
        return lca_expr_atom(
            pool, (struct expr_node){.kind = EXPR_SELECT, .a = truth, .b = yes, .c = no});
    expr *slots = cached(pool, truth, yes, no);
    if (slots[0] == truth && slots[1] == yes && slots[2] == no)
        return slots[3];
    if (!lca_expr_enter(pool))
        return pool->unknown;
    expr test = newer_test(newer_test(truth->a, yes), no);
    expr sides[2];
    for (int holds = 0; holds < 2; holds++)
        sides[holds] = lca_expr_select(pool, side(truth, test, holds), side(yes, test, holds),
                                       side(no, test, holds));
    return expr_leave(pool,
                      remember(slots, truth, yes, no, choice(pool, test, sides[1], sides[0])));
}

/* The generalised cofactor of Coudert and Madre. */
expr lca_expr_assume(expr_pool *pool, expr truth, expr given)
{
    if (truth->kind != EXPR_CHOICE || given->kind != EXPR_CHOICE)
        return truth;
    if (truth == given)
        return pool->one;
    expr *slots = cached(pool, truth, given, NULL);
    if (slots[0] == truth && slots[1] == given && !slots[2])
        return slots[3];
    if (!lca_expr_enter(pool))
        return pool->unknown;
    expr test = newer_test(truth->a, given);
    expr sides[2] = {NULL, NULL};
    for (int holds = 0; holds < 2; holds++)
        if (side(given, test, holds) != pool->zero)
            sides[holds] =
                lca_expr_assume(pool, side(truth, test, holds), side(given, test, holds));
    expr result = sides[0] && sides[1] ? choice(pool, test, sides[1], sides[0])
                  : sides[0]           ? sides[0]
                  : sides[1]           ? sides[1]
                                       : truth;
    return expr_leave(pool, remember(slots, truth, given, NULL, result));
}

expr lca_expr_negative(expr_pool *pool, expr value)
{
    if (expr_is_number(value))
        return value->constant < 0 ? pool->one : pool->zero;
    if (value->high < 0 || value->low >= 0)
        return value->high < 0 ? pool->one : pool->zero;
    expr first = value->terms[0].atom;
    if (value->term_count == 1 && first->kind == EXPR_CHOICE)
        return value->constant < 0 ? expr_not(pool, first) : first;
    /* Of a test and its opposite, only the one whose first factor is positive is made. */
    bool is_opposite = value->terms[0].factor < 0;
    if (is_opposite)
        value = expr_complement(pool, value);
    expr test = lca_expr_atom(pool, (struct expr_node){.kind = EXPR_NEGATIVE, .a = value});
    return is_opposite ? choice(pool, test, pool->zero, pool->one)
                       : choice(pool, test, pool->one, pool->zero);
}

expr lca_expr_truth(expr_pool *pool, expr value)
{
    if (expr_is_number(value))
        return value->constant ? pool->one : pool->zero;
    return value->kind == EXPR_CHOICE ? value : choice(pool, value, pool->one, pool->zero);
}

static expr rebuild(expr_pool *pool, expr value, const expr parts[3])
{
    switch (parts[0] ? value->kind : EXPR_OPAQUE) { /* With no parts, there is nothing to fold. */
    case EXPR_PRODUCT:
        return lca_expr_multiply(pool, parts[0], parts[1]);
    case EXPR_NEGATIVE:
        return lca_expr_negative(pool, parts[0]);
    case EXPR_CHOICE:
    case EXPR_SELECT:
        return lca_expr_select(pool, lca_expr_truth(pool, parts[0]), parts[1], parts[2]);
    default:
        return lca_expr_atom(pool, (struct expr_node){.kind = value->kind,
                                                      .bits = value->bits,
                                                      .number = value->number,
                                                      .a = parts[0],
                                                      .b = parts[1],
                                                      .c = parts[2],
                                                      .own = value->own,
                                                      .low = value->low,
                                                      .high = value->high});
    }
}

expr lca_expr_replace(expr_pool *pool, expr value, expr index, expr replacement)
{
    if (value == index)
        return replacement;
    if (!(value->depends & (uint32_t)ON_INDEX << index->number) || index == replacement)
        return value;
    if (value->memo[0] == replacement)
        return value->memo[1];
    if (!lca_expr_enter(pool))
        return pool->unknown;
    expr result;
    if (value->kind == EXPR_SUM) {
        result = lca_expr_number(pool, value->constant);
        FOR_EACH_TERM (term, value)
            result = lca_expr_add(pool, result, term->factor,
                                  lca_expr_replace(pool, term->atom, index, replacement));
    } else {
        expr parts[3] = {value->a, value->b, value->c};
        for (int i = 0; i < 3; i++)
            parts[i] = parts[i] ? lca_expr_replace(pool, parts[i], index, replacement) : NULL;
        result = rebuild(pool, value, parts);
    }
    struct expr_node *noted = (struct expr_node *)value;
    noted->memo[0] = replacement;
    noted->memo[1] = result;
    return expr_leave(pool, result);
}
