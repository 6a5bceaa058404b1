#include "ptx/profile/values.h"

enum { MAX_VALUES = 1 << 19, MAX_WORK = 1 << 25, MAX_ATOM_SIZE = 400 };

/* A polynomial under construction. */
typedef struct sum {
    int64_t constant;
    uint32_t count;
    bool overflows;
    ptx_term terms[MAX_TERMS];
} sum;

/* Registers wrap round, and so does this arithmetic. */
static int64_t wrap_multiply_add(int64_t a, int64_t b, int64_t c)
{
    return (int64_t)((uint64_t)a * (uint64_t)b + (uint64_t)c);
}

bool lca_values_spend(ptx_values *pool, uint64_t work)
{
    pool->work += work;
    return pool->work < MAX_WORK && pool->count < MAX_VALUES && !pool->arena->failed;
}

static bool grow_table(ptx_values *pool)
{
    uint32_t capacity = pool->capacity ? 4 * pool->capacity : 1024;
    ptx_value *table = ARENA_ARRAY(pool->arena, ptx_value, capacity);
    if (!table)
        return false;
    for (uint32_t i = 0; i < pool->capacity; i++) {
        if (!pool->table[i])
            continue;
        uint64_t at = pool->table[i]->hash;
        while (table[at & (capacity - 1)])
            at++;
        table[at & (capacity - 1)] = pool->table[i];
    }
    pool->table = table;
    pool->capacity = capacity;
    return true;
}

static uint64_t hash_of(ptx_value model, const ptx_term *terms)
{
    uint64_t hash = hash_step(model->kind, (uint64_t)model->constant);
    hash = hash_step(hash_step(hash, (uint64_t)model->number), model->a ? model->a->age : 0);
    hash = hash_step(hash_step(hash, model->b ? model->b->age : 0), model->c ? model->c->age : 0);
    for (uint32_t i = 0; terms && i < model->term_count; i++) {
        hash = hash_step(hash, (uint64_t)terms[i].coefficient);
        for (int f = 0; f < MAX_FACTORS && terms[i].factors[f]; f++)
            hash = hash_step(hash, terms[i].factors[f]->age);
    }
    return hash;
}

static bool matches(ptx_value value, ptx_value model, const ptx_term *terms)
{
    if (value->kind != model->kind)
        return false;
    if (!terms)
        return value->number == model->number && value->a == model->a && value->b == model->b &&
               value->c == model->c;
    return value->constant == model->constant && value->term_count == model->term_count &&
           memcmp(value->terms, terms, model->term_count * sizeof *terms) == 0;
}

/* `terms` is NULL for an atom. */
static ptx_value intern(ptx_values *pool, ptx_value model, const ptx_term *terms)
{
    if (!lca_values_spend(pool, 1 + model->term_count) ||
        (2 * pool->count >= pool->capacity && !grow_table(pool)))
        return pool->unknown;
    uint64_t hash = hash_of(model, terms);
    uint64_t at = hash;
    for (ptx_value old; (old = pool->table[at & (pool->capacity - 1)]); at++)
        if (old->hash == hash && matches(old, model, terms))
            return old;
    uint32_t term_count = terms ? model->term_count : 1;
    struct ptx_value_node *value = lca_arena_array(
        pool->arena, 1, sizeof *value + term_count * sizeof *terms + sizeof(ptx_value[FORM_COUNT]));
    if (!value)
        return pool->unknown;
    *value = *model;
    value->age = ++pool->count;
    value->hash = hash;
    value->term_count = term_count;
    value->forms = (ptx_value *)(value->terms + term_count);
    if (terms)
        memcpy(value->terms, terms, term_count * sizeof *terms);
    else
        value->terms[0] = (ptx_term){1, {value}};
    pool->table[at & (pool->capacity - 1)] = value;
    return value;
}

bool lca_values_start(ptx_values *pool, ptx_arena *arena, uint32_t thread_limit)
{
    *pool = (ptx_values){.arena = arena, .thread_limit = thread_limit};
    pool->unknown =
        lca_value_opaque(pool, rely_wholly(ON_THREADS | ON_BLOCKS | ON_DATA | ON_LOOPS));
    pool->zero = lca_value_number(pool, 0);
    return !arena->failed;
}

ptx_value lca_value_opaque(ptx_values *pool, ptx_reliance on)
{
    on.jumps = on.varies;
    struct ptx_value_node model = {
        .kind = VALUE_OPAQUE, .number = -1 - (int64_t)pool->count, .size = 1, .on = on};
    return intern(pool, &model, NULL);
}

ptx_value lca_value_atom(ptx_values *pool, const struct ptx_value_node *model)
{
    struct ptx_value_node atom = *model;
    atom.size = 1;
    if (atom.kind != VALUE_OPAQUE)
        atom.size += (atom.a ? atom.a->size : 0) + (atom.b ? atom.b->size : 0);
    return atom.size > MAX_ATOM_SIZE ? lca_value_opaque(pool, atom.on) : intern(pool, &atom, NULL);
}

ptx_value lca_value_leaf(ptx_values *pool, ptx_value_kind kind, int64_t number)
{
    uint64_t on = kind == VALUE_THREAD       ? ON_THREAD(number)
                  : kind == VALUE_BLOCK      ? ON_BLOCK(number)
                  : kind == VALUE_BLOCK_SIDE ? ON_BLOCK_SIDE(number)
                  : kind == VALUE_GRID_SIDE  ? ON_GRID_SIDES
                  : kind == VALUE_COUNTER    ? ON_LOOP(number)
                  : kind == VALUE_VARIABLE   ? 0
                                             : ON_PARAMETERS;
    return lca_value_atom(
        pool, &(struct ptx_value_node){.kind = kind, .number = number, .on = {on, on, 0}});
}

static int degree_of(const ptx_term *term)
{
    int degree = 0;
    while (degree < MAX_FACTORS && term->factors[degree])
        degree++;
    return degree;
}

/* Negative if a goes first. Multiplying both by a term keeps their order, as division needs. */
static int compare_factors(const ptx_term *a, const ptx_term *b)
{
    int degree = degree_of(a);
    if (degree != degree_of(b))
        return degree_of(b) - degree;
    for (int i = 0; i < degree; i++)
        if (a->factors[i] != b->factors[i])
            return a->factors[i]->age < b->factors[i]->age ? -1 : 1;
    return 0;
}

static void start_sum(sum *total, ptx_value value)
{
    total->constant = value->constant;
    total->count = value->term_count;
    total->overflows = false;
    memcpy(total->terms, value->terms, value->term_count * sizeof *value->terms);
}

static void add_term(sum *total, const ptx_term *term, int64_t scale)
{
    if (!term->factors[0]) {
        total->constant = wrap_multiply_add(term->coefficient, scale, total->constant);
        return;
    }
    uint32_t at = 0;
    int order = 1;
    while (at < total->count && (order = compare_factors(&total->terms[at], term)) < 0)
        at++;
    ptx_term *place = total->terms + at;
    if (order != 0) {
        if (total->count == MAX_TERMS) {
            total->overflows = true;
            return;
        }
        memmove(place + 1, place, (total->count++ - at) * sizeof *place);
        *place = *term;
        place->coefficient = 0;
    }
    place->coefficient = wrap_multiply_add(term->coefficient, scale, place->coefficient);
    if (!place->coefficient)
        memmove(place, place + 1, (--total->count - at) * sizeof *place);
}

static ptx_value finish_sum(ptx_values *pool, const sum *total)
{
    if (total->count == 1 && !total->constant && total->terms[0].coefficient == 1 &&
        lone_factor(total->terms))
        return total->terms[0].factors[0];
    struct ptx_value_node model = {.constant = total->constant, .term_count = total->count};
    for (uint32_t i = 0; i < total->count; i++) {
        for (int f = 0; f < MAX_FACTORS && total->terms[i].factors[f]; f++) {
            model.on = rely_on_both(model.on, total->terms[i].factors[f]->on);
            model.size += total->terms[i].factors[f]->size;
        }
    }
    return intern(pool, &model, total->terms);
}

ptx_value lca_value_number(ptx_values *pool, int64_t number)
{
    static const ptx_term none;
    return intern(pool, &(struct ptx_value_node){.constant = number}, &none);
}

ptx_value lca_value_of_term(ptx_values *pool, const ptx_term *term)
{
    sum total;
    start_sum(&total, pool->zero);
    add_term(&total, term, 1);
    return finish_sum(pool, &total);
}

ptx_value lca_value_add_scaled(ptx_values *pool, ptx_value a, int64_t scale, ptx_value b)
{
    if (a == pool->unknown || b == pool->unknown)
        return pool->unknown;
    sum total;
    start_sum(&total, a);
    total.constant = wrap_multiply_add(b->constant, scale, a->constant);
    for (uint32_t i = 0; i < b->term_count; i++)
        add_term(&total, &b->terms[i], scale);
    return total.overflows ? lca_value_opaque(pool, rely_on_both(a->on, b->on))
                           : finish_sum(pool, &total);
}

/* The constant counts as the last term. */
static ptx_term term_at(ptx_value value, uint32_t index)
{
    return index < value->term_count ? value->terms[index] : (ptx_term){value->constant, {0}};
}

static void add_product(sum *total, const ptx_term *a, const ptx_term *b)
{
    int left = degree_of(a);
    int right = degree_of(b);
    if (left + right > MAX_FACTORS) {
        total->overflows = true;
        return;
    }
    ptx_term product = {.coefficient = a->coefficient};
    while (left + right) {
        bool from_a = !right || (left && a->factors[left - 1]->age > b->factors[right - 1]->age);
        ptx_value factor = from_a ? a->factors[--left] : b->factors[--right];
        product.factors[left + right] = factor;
    }
    add_term(total, &product, b->coefficient);
}

ptx_value lca_value_multiply(ptx_values *pool, ptx_value a, ptx_value b)
{
    if (!lca_values_spend(pool, (uint64_t)a->term_count * b->term_count))
        return pool->unknown;
    sum total;
    start_sum(&total, pool->zero);
    for (uint32_t i = 0; i <= a->term_count; i++) {
        ptx_term left = term_at(a, i);
        for (uint32_t j = 0; j <= b->term_count && !total.overflows; j++) {
            ptx_term right = term_at(b, j);
            add_product(&total, &left, &right);
        }
    }
    return total.overflows ? lca_value_opaque(pool, rely_on_both(a->on, b->on))
                           : finish_sum(pool, &total);
}

ptx_value lca_value_common(ptx_values *pool, ptx_value a, ptx_value b)
{
    sum total;
    start_sum(&total, pool->zero);
    total.constant = a->constant == b->constant ? a->constant : 0;
    for (uint32_t i = 0; i < a->term_count; i++)
        for (uint32_t j = 0; j < b->term_count; j++)
            if (memcmp(&a->terms[i], &b->terms[j], sizeof(ptx_term)) == 0)
                add_term(&total, &a->terms[i], 1);
    return finish_sum(pool, &total);
}

/* The coefficient is 0 if b's factors are not all among a's. */
static ptx_term divide_term(const ptx_term *a, const ptx_term *b)
{
    ptx_term quotient = {0};
    int matched = 0;
    int kept = 0;
    for (int i = 0; i < degree_of(a); i++) {
        if (a->factors[i] == b->factors[matched])
            matched++;
        else
            quotient.factors[kept++] = a->factors[i];
    }
    uint64_t divisor = magnitude(b->coefficient);
    if (matched == degree_of(b) && divisor) {
        uint64_t nearest = (magnitude(a->coefficient) + (divisor - 1) / 2) / divisor;
        bool is_negative = (a->coefficient < 0) != (b->coefficient < 0);
        quotient.coefficient = (int64_t)(is_negative ? 0 - nearest : nearest);
    }
    return quotient;
}

ptx_value lca_value_divide(ptx_values *pool, ptx_value a, ptx_value b, ptx_value *rest)
{
    const ptx_term leading = term_at(b, 0);
    ptx_value quotient = pool->zero;
    for (uint32_t i = 0, steps = 0; i <= a->term_count && steps < MAX_TERMS;) {
        ptx_term term = term_at(a, i);
        term = divide_term(&term, &leading);
        if (!term.coefficient) {
            i++;
            continue;
        }
        ptx_value part = lca_value_of_term(pool, &term);
        quotient = value_add(pool, quotient, part);
        a = value_subtract(pool, a, lca_value_multiply(pool, part, b));
        steps++;
    }
    *rest = a;
    return quotient;
}

ptx_value lca_value_ratio(ptx_values *pool, ptx_value a, ptx_value b)
{
    if (!a || !b || b == pool->zero)
        return NULL;
    ptx_value rest = NULL;
    ptx_value quotient = lca_value_divide(pool, a, b, &rest);
    return rest == pool->zero ? quotient : NULL;
}
