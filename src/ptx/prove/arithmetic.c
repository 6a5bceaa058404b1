/* Integer instructions, exactly as PTX defines them. Whatever is not followed stays opaque. */
#include "ptx/prove/prover.h"

/* An index that is scaled by more, or moved further, is taken for a hash and may wrap round. */
enum { MAX_SCALE = 1 << 12, MAX_OFFSET = 1 << 16 };

static bool is_index(expr atom)
{
    if (atom->kind == EXPR_PRODUCT)
        return (atom->a->kind == EXPR_COUNT && atom->b->kind == EXPR_ROUNDS) ||
               (atom->a->kind == EXPR_ROUNDS && atom->b->kind == EXPR_COUNT);
    return atom->kind >= EXPR_THREAD && atom->kind <= EXPR_ROUNDS;
}

static void lower(uint64_t *limit, double value)
{
    if (value < (double)*limit)
        *limit = (uint64_t)value;
}

/* Takes index arithmetic not to wrap round, and lowers the proof's limits to make it so. Only in a
 * sweep may the index start from an argument. NULL if the value is not of that form. */
static expr as_index(prover *p, expr value, uint32_t bits, bool is_signed)
{
    expr_pool *pool = &p->pool;
    expr index = pool->zero;
    double scale = 0;          /* How fast it grows with a count of threads, */
    double counts = 0;         /* with the step of a stride loop, */
    double slack = MAX_OFFSET; /* and the most that the rest adds. */
    FOR_EACH_TERM (term, value) {
        expr atom = term->atom;
        double size = fabs((double)term->factor);
        if (!is_index(atom))
            continue;
        if (size > MAX_SCALE * WARP * MAX_UNROLLED)
            return NULL;
        index = lca_expr_add(pool, index, term->factor, atom);
        bool counts_warps = p->view.unit == UNIT_WARP && !atom->number;
        if (atom->high <= LARGEST_BLOCK)
            slack += size * atom->high;
        else if (atom->kind != EXPR_PRODUCT && atom->kind != EXPR_ROUNDS)
            *(atom->kind == EXPR_COUNT && p->sweep ? &counts : &scale) +=
                counts_warps ? size / WARP : size;
    }
    expr start = expr_minus(pool, value, index);
    if (expr_is_number(start) && fabs((double)start->constant) < MAX_OFFSET) {
        index = value;
        start = pool->zero;
    }
    double room = (bits == 64 ? 0x1p62 : is_signed ? 0x1p31 : 0x1p32) - slack;
    if (scale > MAX_SCALE || room < 0x1p30 || (!is_signed && index->low < 0) ||
        start->depends & p->varying || (start != pool->zero && !p->sweep))
        return NULL;
    if (scale > 0)
        lower(p->sweep ? &p->max_index : &p->max_threads, room / scale);
    else if (counts > 0)
        lower(&p->max_threads, room / counts);
    return lca_expr_add(pool, index, 1, lca_prover_integer(p, start, bits, is_signed));
}

expr lca_prover_integer(prover *p, expr value, uint32_t bits, bool is_signed)
{
    expr_pool *pool = &p->pool;
    value = lca_expr_truncate(pool, value, bits);
    if (expr_is_number(value) && bits < 64)
        return lca_expr_number(pool, formula_extend(value->constant, bits, is_signed));
    /* Two bits are kept spare at 64, so that a difference of two results cannot overflow. */
    double end = bits == 64 ? 0x1p62 : (double)(UINT64_C(1) << (bits - is_signed));
    if (value->low >= (is_signed ? -end : 0) && value->high < end)
        return value;
    expr known = p->sweep ? lca_sweep_remainder(p, value, bits) : NULL;
    if (!known && bits >= 32 && value->depends & p->varying)
        known = as_index(p, value, bits, is_signed);
    if (known)
        return known;
    /* n - i is spelled ~(i - n - 1), so that what is extended grows with the index. */
    bool falls = false;
    FOR_EACH_TERM (term, value)
        falls |= is_signed && term->atom->kind == EXPR_INDEX && term->factor < 0;
    struct expr_node model = {.kind = EXPR_EXTEND, .bits = bits, .number = is_signed};
    model.a = falls ? expr_complement(pool, value) : value;
    expr extended = lca_expr_atom(pool, model);
    return falls ? expr_complement(pool, extended) : extended;
}

/* A grid has no more blocks than threads, so a limit on those makes its sides fit. */
static expr low_24_bits(prover *p, expr value, bool is_signed)
{
    if (value->kind != EXPR_BLOCK && value->kind != EXPR_GRID_SIDE)
        return lca_prover_integer(p, value, 24, is_signed);
    lower(&p->max_threads, (is_signed ? 0x1p23 : 0x1p24) - 1);
    return value;
}

/* In `v = i < n ? a[i] : 0; if (v > 5)`, one side settles the test, which so hides a bound. */
static expr is_negative_by_sides(prover *p, expr value, const expr_term *term)
{
    expr_pool *pool = &p->pool;
    expr atom = term->atom;
    expr choice = atom->kind == EXPR_EXTEND ? atom->a : atom;
    if (choice->kind != EXPR_SELECT)
        return NULL;
    expr sides[2] = {choice->b, choice->c};
    for (int i = 0; i < 2; i++) {
        expr side =
            choice == atom ? sides[i] : lca_prover_integer(p, sides[i], atom->bits, atom->number);
        side = lca_expr_add(pool, value, term->factor, expr_minus(pool, side, atom));
        sides[i] = lca_expr_negative(pool, side);
    }
    return expr_is_number(sides[0]) || expr_is_number(sides[1])
               ? lca_expr_select(pool, choice->a, sides[0], sides[1])
               : NULL;
}

static expr is_negative(prover *p, expr value)
{
    expr known = p->sweep ? lca_sweep_negative(p, value) : NULL;
    for (uint32_t i = 0; !known && !p->sweep && i < value->term_count; i++)
        known = is_negative_by_sides(p, value, &value->terms[i]);
    return known ? known : lca_expr_negative(&p->pool, value);
}

static expr is_less(prover *p, expr a, expr b, uint32_t bits, bool is_signed)
{
    return is_negative(p, expr_minus(&p->pool, lca_prover_integer(p, a, bits, is_signed),
                                     lca_prover_integer(p, b, bits, is_signed)));
}

static expr compare(prover *p, const ptx_instruction *instruction, expr a, expr b)
{
    expr_pool *pool = &p->pool;
    uint32_t bits = instruction->bits;
    ptx_relation relation = instruction->relation;
    if (relation == RELATION_OTHER || relation == RELATION_NAN)
        return NULL;
    if (relation == RELATION_EQ || relation == RELATION_NE) {
        expr gap = lca_prover_integer(p, expr_minus(pool, a, b), bits, true);
        expr below = is_negative(p, gap);
        expr differ = expr_or(pool, below, is_negative(p, expr_times(pool, gap, -1)));
        return relation == RELATION_NE ? differ : expr_not(pool, differ);
    }
    bool swaps = relation == RELATION_GT || relation == RELATION_LE;
    expr less = is_less(p, swaps ? b : a, swaps ? a : b, bits, instruction->is_signed);
    return relation == RELATION_LT || relation == RELATION_GT ? less : expr_not(pool, less);
}

/* The least power of two above a number that is not negative; 0 if that is too large. */
static int64_t power_above(double number)
{
    int64_t power = 1;
    while ((double)power <= number && power < INT64_C(1) << 52)
        power *= 2;
    return (double)power > number ? power : 0;
}

static expr mask(prover *p, expr value, int64_t bits_kept)
{
    expr_pool *pool = &p->pool;
    if (bits_kept < 0)
        return expr_minus(pool, value, mask(p, value, ~bits_kept));
    if (expr_is_number(value) || !bits_kept)
        return lca_expr_number(pool, value->constant & bits_kept);
    if (bits_kept == (1 << 24) - 1)
        return low_24_bits(p, value, false);
    int64_t power = power_above((double)bits_kept);
    if (power)
        lca_expr_divide(pool, value, power, &value);
    if (expr_is_number(value))
        return mask(p, value, bits_kept);
    if (power == bits_kept + 1 && value->low >= 0 && value->high <= (double)bits_kept)
        return value;
    for (int axis = 0; axis < AXES && power <= MAX_UNROLLED; axis++)
        if (value->depends & (uint32_t)ON_COUNT << axis && power > p->unrolled[axis])
            p->unrolled[axis] = (uint32_t)power;
    return lca_expr_atom(pool,
                         (struct expr_node){.kind = EXPR_MASK, .number = bits_kept, .a = value});
}

/* Whether no bit can be set in both, so that `or` and `xor` add. */
static bool fills_gap(prover *p, expr small, expr spaced)
{
    int64_t power = small->low >= 0 ? power_above(small->high) : 0;
    expr rest = NULL;
    if (power)
        lca_expr_divide(&p->pool, spaced, power, &rest);
    return rest == p->pool.zero;
}

static expr bitwise(prover *p, ptx_op op, expr a, expr b)
{
    expr_pool *pool = &p->pool;
    if (expr_is_truth(a) && expr_is_truth(b))
        return op == OP_AND  ? expr_and(pool, a, b)
               : op == OP_OR ? expr_or(pool, a, b)
                             : lca_expr_select(pool, a, expr_not(pool, b), b);
    if (op != OP_AND)
        return fills_gap(p, a, b) || fills_gap(p, b, a) ? lca_expr_add(pool, a, 1, b) : NULL;
    if (expr_is_number(a) || expr_is_number(b))
        return expr_is_number(b) ? mask(p, a, b->constant) : mask(p, b, a->constant);
    return NULL;
}

/* Of integers. `bits` is the width of a division whose divisor may not be positive, or else 0. */
static expr quotient(prover *p, expr dividend, expr divisor, bool rounds_down, uint32_t bits)
{
    expr_pool *pool = &p->pool;
    if (rounds_down && expr_is_number(divisor) && divisor->constant > 0) {
        expr rest;
        expr whole = lca_expr_divide(pool, dividend, divisor->constant, &rest);
        if (rest->low >= 0 && rest->high < divisor->low)
            return whole;
    }
    return lca_expr_atom(pool, (struct expr_node){.kind = EXPR_QUOTIENT,
                                                  .bits = bits,
                                                  .number = !rounds_down,
                                                  .a = dividend,
                                                  .b = divisor});
}

static expr divide(prover *p, const ptx_instruction *instruction, expr a, expr b)
{
    uint32_t bits = instruction->bits;
    expr result = p->sweep ? lca_sweep_quotient(p, a, b, bits) : NULL;
    if (!result) {
        a = lca_prover_integer(p, a, bits, instruction->is_signed);
        b = lca_prover_integer(p, b, bits, instruction->is_signed);
        bool rounds_down = !instruction->is_signed || (a->low >= 0 && b->low > 0);
        result = quotient(p, a, b, rounds_down, b->low > 0 ? 0 : bits);
    }
    if (instruction->op == OP_DIVIDE)
        return result;
    return b->low > 0 ? expr_minus(&p->pool, a, lca_expr_multiply(&p->pool, result, b)) : NULL;
}

static expr shift_right(prover *p, expr value, uint32_t places, uint32_t bits, bool is_signed)
{
    if (places == bits - 1)
        return expr_times(&p->pool, is_less(p, value, p->pool.zero, bits, true),
                          is_signed ? -1 : 1);
    /* x << 32 >> 30 is how compilers extend an index and scale it. */
    expr rest = NULL;
    expr high = bits == 64 && places <= 32
                    ? lca_expr_divide(&p->pool, value, INT64_C(1) << 32, &rest)
                    : NULL;
    if (rest == p->pool.zero)
        return expr_times(&p->pool, lca_prover_integer(p, high, 32, is_signed),
                          INT64_C(1) << (32 - places));
    return quotient(p, lca_prover_integer(p, value, bits, is_signed),
                    lca_expr_number(&p->pool, INT64_C(1) << places), true, 0);
}

static expr shift(prover *p, const ptx_instruction *instruction, const expr sources[3])
{
    uint32_t bits = instruction->bits;
    uint64_t places = (uint64_t)sources[1]->constant;
    if (!expr_is_number(sources[1]) || places >= bits)
        return NULL;
    if (instruction->op == OP_SHIFT_LEFT)
        return expr_times(&p->pool, sources[0], (int64_t)(UINT64_C(1) << places));
    expr moved = shift_right(p, sources[0], (uint32_t)places, bits, instruction->is_signed);
    if (instruction->op == OP_SHIFT_RIGHT)
        return moved;
    uint64_t length = (uint64_t)sources[2]->constant;
    return expr_is_number(sources[2]) && length < bits && !instruction->is_signed
               ? mask(p, moved, (int64_t)((UINT64_C(1) << length) - 1))
               : NULL;
}

static bool multiplies_24_bits(const ptx_instruction *instruction)
{
    return span_starts(instruction->word, "mul24.lo.") ||
           span_starts(instruction->word, "mad24.lo.");
}

static expr multiply(prover *p, const ptx_instruction *instruction, expr a, expr b)
{
    uint32_t bits = instruction->bits;
    /* Multiplying out sums of data shows nothing, and a chain of them grows fast. */
    if (a->depends & b->depends & ON_DATA && a->term_count * b->term_count > 1 &&
        !((a->depends | b->depends) & ON_SPLIT))
        return NULL;
    if (multiplies_24_bits(instruction)) {
        a = low_24_bits(p, a, instruction->is_signed);
        b = low_24_bits(p, b, instruction->is_signed);
    }
    if (!instruction->is_wide && !instruction->is_high)
        return lca_expr_multiply(&p->pool, a, b);
    if (bits == 64)
        return NULL;
    expr whole = lca_expr_multiply(&p->pool, lca_prover_integer(p, a, bits, instruction->is_signed),
                                   lca_prover_integer(p, b, bits, instruction->is_signed));
    return instruction->is_wide ? whole
                                : shift_right(p, whole, bits, 2 * bits, instruction->is_signed);
}

static uint32_t sources_needed(ptx_op op)
{
    if (op == OP_MOVE || op == OP_CONVERT || op == OP_NEGATE || op == OP_NOT)
        return 1;
    return op == OP_MULTIPLY_ADD || op == OP_SELECT || op == OP_EXTRACT_BITS ? 3 : 2;
}

static expr of_predicates(prover *p, ptx_op op, const expr sources[3])
{
    expr a = lca_expr_truth(&p->pool, sources[0]);
    if (op == OP_MOVE || op == OP_NOT)
        return op == OP_MOVE ? a : expr_not(&p->pool, a);
    return op == OP_AND || op == OP_OR || op == OP_XOR
               ? bitwise(p, op, a, lca_expr_truth(&p->pool, sources[1]))
               : NULL;
}

static expr of_integers(prover *p, const ptx_instruction *instruction, const expr sources[3])
{
    expr_pool *pool = &p->pool;
    uint32_t bits = instruction->bits;
    expr a = sources[0];
    expr b = sources[1];
    expr part;
    switch (instruction->op) {
    case OP_ADD:
    case OP_SUBTRACT:
        return lca_expr_add(pool, a, instruction->op == OP_ADD ? 1 : -1, b);
    case OP_NEGATE:
    case OP_NOT:
        return expr_plus(pool, expr_times(pool, a, -1), instruction->op == OP_NOT ? -1 : 0);
    case OP_MULTIPLY:
    case OP_MULTIPLY_ADD:
        part = multiply(p, instruction, a, b);
        return part && instruction->op == OP_MULTIPLY_ADD ? lca_expr_add(pool, part, 1, sources[2])
                                                          : part;
    case OP_DIVIDE:
    case OP_REMAINDER:
        return divide(p, instruction, a, b);
    case OP_MIN:
    case OP_MAX:
        part = is_less(p, a, b, bits, instruction->is_signed);
        return instruction->op == OP_MIN ? lca_expr_select(pool, part, a, b)
                                         : lca_expr_select(pool, part, b, a);
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return bitwise(p, instruction->op, lca_expr_truncate(pool, a, bits),
                       lca_expr_truncate(pool, b, bits));
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_EXTRACT_BITS:
        return shift(p, instruction, sources);
    default:
        return NULL;
    }
}

expr lca_prover_compute(prover *p, const ptx_instruction *instruction, const expr sources[3])
{
    ptx_op op = instruction->op;
    uint32_t bits = instruction->bits;
    if ((instruction->modifiers && !multiplies_24_bits(instruction)) || !bits || bits > 64 ||
        instruction->source_count != sources_needed(op))
        return NULL;
    if (bits == 1)
        return of_predicates(p, op, sources);
    if (op == OP_MOVE)
        return sources[0];
    if (op == OP_SELECT)
        return lca_expr_select(&p->pool, lca_expr_truth(&p->pool, sources[2]), sources[0],
                               sources[1]);
    if (instruction->is_float || instruction->source_bits < 8)
        return NULL;
    if (op == OP_COMPARE)
        return compare(p, instruction, sources[0], sources[1]);
    if (op == OP_CONVERT) {
        expr value = sources[0];
        if (instruction->source_bits < bits)
            value = lca_prover_integer(p, value, instruction->source_bits, instruction->is_signed);
        /* A wider register is filled as the result's type says. */
        return bits < 64 ? lca_prover_integer(p, value, bits, instruction->is_result_signed)
                         : lca_expr_truncate(&p->pool, value, bits);
    }
    expr result = of_integers(p, instruction, sources);
    expr left =
        result && p->sweep && op == OP_SUBTRACT ? lca_sweep_remainder(p, result, bits) : NULL;
    result = left ? left : result;
    return result ? lca_expr_truncate(&p->pool, result, instruction->is_wide ? 2 * bits : bits)
                  : NULL;
}
