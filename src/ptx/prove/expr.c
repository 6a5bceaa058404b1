/* Atoms, sums and products. */
#include "ptx/prove/expr.h"

#include <math.h>

#include "ptx/prove/formula.h"

enum { MAX_TERMS = 24, MAX_FACTORS = 8, MAX_NODES = 1 << 19, MAX_DEPTH = 400 };

/* Names of opaque atoms that stand for what is too large to spell out. */
enum { LONG_SUM = -1, LONG_PRODUCT = -2 };

static const expr_term unknown_term;
static const struct expr_node unknown = {.kind = EXPR_OPAQUE,
                                         .own = ON_UNKNOWN,
                                         .depends = ON_UNKNOWN,
                                         .low = -INFINITY,
                                         .high = INFINITY,
                                         .term_count = 1,
                                         .terms = &unknown_term};
static const expr_term unknown_term = {1, &unknown};

bool lca_expr_enter(expr_pool *pool)
{
    pool->is_spent |= --pool->steps_left < 0 || pool->depth >= MAX_DEPTH;
    pool->depth += !pool->is_spent;
    return !pool->is_spent;
}

/* Doubles are exact up to 2^53. Past that, each end of a range is moved outwards. */
static void set_range(struct expr_node *node, double low, double high)
{
    node->low = fabs(low) < 0x1p52 ? low : low - fabs(low) * 0x1p-50;
    node->high = fabs(high) < 0x1p52 ? high : high + fabs(high) * 0x1p-50;
}

static double product(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static double whole(double value)
{
    return fabs(value) < 0x1p52 ? (double)(int64_t)value : value;
}

static double least(double a, double b)
{
    return a < b ? a : b;
}

static double greatest(double a, double b)
{
    return a > b ? a : b;
}

static void set_product_range(struct expr_node *node, double low, double high, expr other)
{
    const double ends[4] = {product(low, other->low), product(low, other->high),
                            product(high, other->low), product(high, other->high)};
    set_range(node, least(least(ends[0], ends[1]), least(ends[2], ends[3])),
              greatest(greatest(ends[0], ends[1]), greatest(ends[2], ends[3])));
}

/* INDEX - THREAD is where the block starts, so that term lowers no sum that has enough INDEX. */
static bool is_made_up_for(const struct expr_node *sum, const expr_term *term)
{
    for (uint32_t i = 0; term->atom->kind == EXPR_THREAD && i < sum->term_count; i++)
        if (sum->terms[i].atom->kind == EXPR_INDEX &&
            sum->terms[i].atom->number == term->atom->number)
            return term->factor < 0 && (double)sum->terms[i].factor + (double)term->factor >= 0 &&
                   sum->terms[i].factor < INT32_MAX;
    return false;
}

static void find_sum_range(struct expr_node *sum)
{
    set_range(sum, (double)sum->number, (double)sum->number);
    FOR_EACH_TERM (term, sum)
        sum->depends |= term->atom->depends;
    FOR_EACH_TERM (term, sum) {
        struct expr_node part;
        double factor = (double)term->factor;
        /* A later element of a stride loop keeps the range of the first, so both simplify alike. */
        bool is_step = term->atom->kind == EXPR_COUNT && sum->depends & ON_ELEMENT;
        set_product_range(&part, is_step ? 0 : factor, factor, term->atom);
        set_range(sum, sum->low + (is_made_up_for(sum, term) ? 0 : part.low),
                  sum->high + part.high);
    }
}

static void find_range(struct expr_node *node)
{
    double span = 2 * (double)(UINT64_C(1) << ((node->bits - 1) & 63));
    switch (node->kind) {
    case EXPR_SUM:
        find_sum_range(node);
        break;
    case EXPR_PRODUCT:
        set_product_range(node, node->a->low, node->a->high, node->b);
        break;
    case EXPR_ARGUMENT:
    case EXPR_EXTEND:
        if (node->kind == EXPR_EXTEND && node->number)
            set_range(node, -span / 2, span / 2 - 1);
        else
            set_range(node, node->kind == EXPR_ARGUMENT && node->bits == 64 ? -span : 0, span - 1);
        break;
    case EXPR_MASK:
        set_range(node, 0, (double)node->number);
        break;
    case EXPR_QUOTIENT:
        if (node->b->low >= 1)
            set_range(node, node->a->low >= 0 ? 0 : node->a->low / node->b->low - 1,
                      greatest(0, whole(node->a->high / node->b->low * (1 + 0x1p-50))));
        else if (node->bits) /* A division by 0 may give anything that its type holds. */
            set_range(node, node->number ? -span / 2 : 0, (node->number ? span / 2 : span) - 1);
        else
            set_range(node, -INFINITY, INFINITY);
        break;
    case EXPR_SELECT:
        set_range(node, least(node->b->low, node->c->low), greatest(node->b->high, node->c->high));
        break;
    case EXPR_NEGATIVE:
    case EXPR_CHOICE:
        set_range(node, 0, 1);
        break;
    default:
        break;
    }
}

static void find_dependence(struct expr_node *node)
{
    uint32_t parts = (node->a ? node->a->depends : 0) | (node->b ? node->b->depends : 0);
    uint32_t last = node->c ? node->c->depends : 0;
    /* A loaded or carried value has, as c, only the element at which it arose. */
    bool is_new = node->own & (ON_DATA | ON_CARRIED);
    parts |= is_new ? last & ~(uint32_t)ON_ELEMENT : last;
    bool folds =
        !is_new && node->kind != EXPR_PRODUCT && (node->kind != EXPR_EXTEND || node->bits < 32);
    node->depends = node->own | parts | (folds && parts & ON_ELEMENT ? ON_FOLD : 0);
}

static bool is_same(expr a, expr b)
{
    if (a->hash != b->hash || a->kind != b->kind || a->number != b->number || a->bits != b->bits ||
        a->a != b->a || a->b != b->b || a->c != b->c || a->own != b->own)
        return false;
    if (a->kind != EXPR_SUM)
        return true;
    for (uint32_t i = 0; a->term_count == b->term_count && i < a->term_count; i++)
        if (a->terms[i].factor != b->terms[i].factor || a->terms[i].atom != b->terms[i].atom)
            return false;
    return a->term_count == b->term_count;
}

static bool make_room(expr_pool *pool)
{
    if (pool->count < pool->bucket_count)
        return true;
    uint32_t count = pool->bucket_count ? 4 * pool->bucket_count : 128;
    struct expr_node **buckets =
        count <= MAX_NODES ? ARENA_ARRAY(pool->arena, struct expr_node *, count) : NULL;
    if (!buckets)
        return false;
    for (uint32_t i = 0; i < pool->bucket_count; i++) {
        while (pool->buckets[i]) {
            struct expr_node *node = pool->buckets[i];
            pool->buckets[i] = node->next;
            node->next = buckets[node->hash & (count - 1)];
            buckets[node->hash & (count - 1)] = node;
        }
    }
    pool->buckets = buckets;
    pool->bucket_count = count;
    return true;
}

static expr intern(expr_pool *pool, struct expr_node *model)
{
    uint64_t hash = hash_step((uint64_t)model->kind << 32 | model->bits, (uint64_t)model->number);
    const expr parts[] = {model->a, model->b, model->c};
    for (int i = 0; i < 3; i++)
        hash = parts[i] ? hash_step(hash, parts[i]->id) : hash;
    uint32_t term_count = model->kind == EXPR_SUM ? model->term_count : 1;
    for (uint32_t i = 0; model->kind == EXPR_SUM && i < term_count; i++)
        hash = hash_step(hash + model->terms[i].atom->id, (uint64_t)model->terms[i].factor);
    model->hash = hash;
    pool->is_spent = pool->is_spent || --pool->steps_left < 0 || !make_room(pool);
    if (pool->is_spent)
        return &unknown;
    struct expr_node **bucket = &pool->buckets[hash & (pool->bucket_count - 1)];
    for (expr old = *bucket; old; old = old->next)
        if (is_same(old, model))
            return old;
    struct expr_node *node =
        lca_arena_array(pool->arena, 1, sizeof *node + term_count * sizeof(expr_term));
    pool->is_spent = !node;
    if (!node)
        return &unknown;
    expr_term *terms = (expr_term *)(node + 1);
    *node = (struct expr_node){
        model->kind, model->bits, model->number, model->a,    model->b,      model->c,
        model->own,  0,           model->low,    model->high, ++pool->count, term_count,
        terms,       0,           hash,          *bucket,     {0},           0};
    for (uint32_t i = 0; i < term_count; i++)
        terms[i] = model->kind == EXPR_SUM ? model->terms[i] : (expr_term){1, node};
    node->constant = model->kind == EXPR_SUM ? model->number : 0;
    find_dependence(node);
    find_range(node);
    return *bucket = node;
}

expr lca_expr_atom(expr_pool *pool, struct expr_node model)
{
    if (model.kind == EXPR_COMMUTES && model.a->id > model.b->id) {
        expr first = model.b;
        model.b = model.a;
        model.a = first;
    }
    return intern(pool, &model);
}

expr lca_expr_opaque(expr_pool *pool, int64_t name, expr a, expr b, expr c)
{
    struct expr_node model = {.kind = EXPR_OPAQUE, .number = name, .a = a, .b = b, .c = c};
    set_range(&model, -INFINITY, INFINITY);
    return intern(pool, &model);
}

static expr sum_of(expr_pool *pool, int64_t constant, const expr_term *terms, uint32_t count)
{
    if (count == 1 && !constant && terms->factor == 1)
        return terms->atom;
    return intern(pool,
                  &(struct expr_node){
                      .kind = EXPR_SUM, .number = constant, .terms = terms, .term_count = count});
}

expr lca_expr_number(expr_pool *pool, int64_t number)
{
    return sum_of(pool, number, NULL, 0);
}

void lca_expr_start(expr_pool *pool, ptx_arena *arena, int64_t steps)
{
    *pool = (expr_pool){.arena = arena, .steps_left = steps, .unknown = &unknown};
    pool->zero = lca_expr_number(pool, 0);
    pool->one = lca_expr_number(pool, 1);
}

static int64_t add_scaled(expr_pool *pool, int64_t a, int64_t factor, int64_t b)
{
    pool->overflowed |= !formula_fits(a, factor, b);
    return (int64_t)((uint64_t)a + (uint64_t)factor * (uint64_t)b);
}

expr lca_expr_add(expr_pool *pool, expr a, int64_t factor, expr b)
{
    if (b == pool->zero || (a == pool->zero && factor == 1))
        return b == pool->zero ? a : b;
    expr_term terms[2 * MAX_TERMS];
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < a->term_count || j < b->term_count;) {
        uint32_t first = i < a->term_count ? a->terms[i].atom->id : UINT32_MAX;
        uint32_t second = j < b->term_count ? b->terms[j].atom->id : UINT32_MAX;
        terms[count].atom = first <= second ? a->terms[i].atom : b->terms[j].atom;
        terms[count].factor = add_scaled(pool, first <= second ? a->terms[i++].factor : 0, factor,
                                         second <= first ? b->terms[j++].factor : 0);
        count += terms[count].factor != 0;
    }
    if (count > MAX_TERMS) {
        pool->overflowed = true;
        return lca_expr_opaque(pool, LONG_SUM, a, b, lca_expr_number(pool, factor));
    }
    return sum_of(pool, add_scaled(pool, a->constant, factor, b->constant), terms, count);
}

static uint32_t list_factors(expr atom, expr *factors)
{
    uint32_t count = 0;
    for (; atom->kind == EXPR_PRODUCT; atom = atom->b)
        factors[count++] = atom->a;
    factors[count] = atom;
    return count + 1;
}

/* Of atoms in the order of their ids. Those that are NULL are left out. */
static expr product_of(expr_pool *pool, const expr *factors, uint32_t count)
{
    expr result = NULL;
    while (count--) {
        struct expr_node model = {.kind = EXPR_PRODUCT, .a = factors[count], .b = result};
        if (factors[count])
            result = result ? intern(pool, &model) : factors[count];
    }
    return result ? result : pool->one;
}

static expr multiply_atoms(expr_pool *pool, expr a, expr b)
{
    expr factors[2 * MAX_FACTORS];
    uint32_t count = list_factors(a, factors);
    count += list_factors(b, factors + count);
    if (count > MAX_FACTORS) {
        pool->overflowed = true;
        return lca_expr_opaque(pool, LONG_PRODUCT, a, b, NULL);
    }
    for (uint32_t i = 1; i < count; i++) {
        for (uint32_t j = i; j && factors[j - 1]->id > factors[j]->id; j--) {
            expr later = factors[j - 1];
            factors[j - 1] = factors[j];
            factors[j] = later;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; factors[i]->kind == EXPR_BLOCK_SIDE && j < count; j++) {
            int64_t axis = factors[i]->number;
            expr_kind kind = factors[j]->kind;
            if (factors[j]->number != axis || (kind != EXPR_BLOCK && kind != EXPR_GRID_SIDE))
                continue;
            factors[i] = factors[j] = NULL;
            expr joined = kind == EXPR_GRID_SIDE ? pool->leaves[EXPR_COUNT][axis]
                                                 : expr_minus(pool, pool->leaves[EXPR_INDEX][axis],
                                                              pool->leaves[EXPR_THREAD][axis]);
            expr rest = pool->one;
            for (uint32_t k = 0; k < count; k++)
                rest = factors[k] ? lca_expr_multiply(pool, rest, factors[k]) : rest;
            return lca_expr_multiply(pool, joined, rest);
        }
    }
    return product_of(pool, factors, count);
}

expr lca_expr_multiply(expr_pool *pool, expr a, expr b)
{
    if (a->term_count * b->term_count > MAX_TERMS) {
        pool->overflowed = true;
        return lca_expr_opaque(pool, LONG_PRODUCT, a, b, NULL);
    }
    expr result = expr_times(pool, a, b->constant);
    FOR_EACH_TERM (j, b) {
        expr part = expr_times(pool, j->atom, a->constant);
        FOR_EACH_TERM (i, a)
            part = lca_expr_add(pool, part, i->factor, multiply_atoms(pool, i->atom, j->atom));
        result = lca_expr_add(pool, result, j->factor, part);
    }
    return result;
}

/* An extension from at least `bits` changes none of them. */
static expr without_extensions(expr_pool *pool, expr atom, uint32_t bits)
{
    if (atom->kind == EXPR_PRODUCT) {
        expr a = without_extensions(pool, atom->a, bits);
        expr b = without_extensions(pool, atom->b, bits);
        return a == atom->a && b == atom->b ? atom : lca_expr_multiply(pool, a, b);
    }
    return atom->kind == EXPR_EXTEND && atom->bits >= bits ? atom->a : atom;
}

expr lca_expr_truncate(expr_pool *pool, expr value, uint32_t bits)
{
    expr plain = value;
    FOR_EACH_TERM (term, value) {
        expr inner = without_extensions(pool, term->atom, bits);
        if (inner != term->atom)
            plain = lca_expr_add(pool, plain, term->factor, expr_minus(pool, inner, term->atom));
    }
    expr_term terms[MAX_TERMS];
    uint32_t count = 0;
    int64_t constant = formula_extend(plain->constant, bits, true);
    bool is_changed = constant != plain->constant;
    FOR_EACH_TERM (term, plain) {
        terms[count] = (expr_term){formula_extend(term->factor, bits, true), term->atom};
        is_changed |= terms[count].factor != term->factor;
        count += terms[count].factor != 0;
    }
    return is_changed ? sum_of(pool, constant, terms, count) : plain;
}

expr lca_expr_factor(expr_pool *pool, expr value, expr atom, expr *rest)
{
    expr result = pool->zero;
    *rest = value;
    FOR_EACH_TERM (term, value) {
        expr factors[MAX_FACTORS];
        uint32_t count = list_factors(term->atom, factors);
        uint32_t place = 0;
        while (place < count && factors[place] != atom)
            place++;
        if (place == count)
            continue;
        factors[place] = NULL;
        result = lca_expr_add(pool, result, term->factor, product_of(pool, factors, count));
        *rest = expr_minus(pool, *rest, sum_of(pool, 0, term, 1));
    }
    return result;
}

expr lca_expr_divide(expr_pool *pool, expr value, int64_t divisor, expr *rest)
{
    expr_term terms[2][MAX_TERMS];
    uint32_t counts[2] = {0, 0};
    FOR_EACH_TERM (term, value) {
        bool divides = term->factor % divisor == 0;
        terms[divides][counts[divides]++] =
            (expr_term){divides ? term->factor / divisor : term->factor, term->atom};
    }
    int64_t left = value->constant % divisor;
    *rest = sum_of(pool, left < 0 ? left + divisor : left, terms[0], counts[0]);
    return sum_of(pool, value->constant / divisor - (left < 0), terms[1], counts[1]);
}
