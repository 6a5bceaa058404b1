/* What follows from a proof, for given launches, arguments or sizes. Nothing here allocates. */
#include "ptx/prove/proof.h"

#include <string.h>

#include "ptx/prove/formula.h"

enum { AXES = 3, WARP = 32, USUAL_HEIGHT = 8, LARGEST_BLOCK = 1024, LARGEST_PROBE = 1 << 24 };

/* A number, and for a bound the count up to which it holds. A limit of 0 means "not known". */
typedef struct outcome {
    int64_t value;
    int64_t limit;
} outcome;

/* A call's arguments, or else a probe: one leaf of the formula is a size, and the others are 1. */
typedef struct inputs {
    const void *const *arguments;
    size_t count;
    int64_t probe; /* The size, or 0 for a call. */
    uint32_t probed_step;
} inputs;

static const outcome not_known = {0, 0};

static outcome known(int64_t value)
{
    return (outcome){value, INT64_MAX};
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static outcome read_leaf(const lca_bound_step *step, uint32_t place, const inputs *given)
{
    if (given->probe)
        return known(place != given->probed_step ? 1 : given->probe << (step->op == STEP_OPAQUE));
    uint64_t index = (uint64_t)step->number >> 32;
    if (step->op != STEP_ARGUMENT || index >= given->count || !given->arguments[index])
        return not_known;
    uint64_t bytes = 0; /* CUDA hosts are little-endian. */
    memcpy(&bytes, (const char *)given->arguments[index] + (uint32_t)step->number, step->bits / 8U);
    return known((int64_t)bytes);
}

/* Either of two bounds will do: the lesser, unless it holds for too few threads to be of use. */
static outcome either(outcome a, outcome b)
{
    if (a.limit <= 0 || b.limit <= 0)
        return a.limit <= 0 ? b : a;
    outcome lesser = a.value <= b.value ? a : b;
    outcome greater = a.value <= b.value ? b : a;
    return lesser.limit >= least(greater.value, greater.limit) ? lesser : greater;
}

static outcome apply(const lca_bound_step *step, outcome a, outcome b, outcome c)
{
    if (step->op == STEP_LEAST)
        return either(a, b);
    bool is_binary = step->op != STEP_EXTEND && step->op != STEP_MASK && step->op != STEP_NEGATIVE;
    if (step->op == STEP_SELECT && a.limit > 0)
        return a.value ? b : c;
    if (a.limit <= 0 || (is_binary && b.limit <= 0))
        return not_known;
    switch (step->op) {
    case STEP_ADD:
        return formula_fits(a.value, step->number, b.value)
                   ? known(a.value + step->number * b.value)
                   : not_known;
    case STEP_MULTIPLY:
        return formula_fits(0, a.value, b.value) ? known(a.value * b.value) : not_known;
    case STEP_EXTEND:
        return step->bits == 64 && !step->number && a.value < 0
                   ? not_known
                   : known(formula_extend(a.value, step->bits, step->number));
    case STEP_MASK:
        return known(a.value & step->number);
    case STEP_QUOTIENT:
        return b.value > 0 ? known(a.value / b.value - (!step->number && a.value % b.value < 0))
                           : not_known;
    case STEP_NEGATIVE:
        return known(a.value < 0);
    case STEP_GREATEST:
        return (outcome){a.value > b.value ? a.value : b.value, least(a.limit, b.limit)};
    default:
        return (outcome){a.value, least(a.limit, b.value)};
    }
}

/* In threads. */
static outcome evaluate(const lca_proof *proof, int axis, const inputs *given)
{
    const lca_proof_axis *formula = &proof->axes[axis];
    outcome results[PROOF_MAX_STEPS];
    outcome last = results[0] = not_known;
    for (uint32_t i = 0; i < formula->step_count; i++) {
        const lca_bound_step *step = &formula->bound[i];
        const uint8_t *in = step->inputs;
        last = results[i] = step->op == STEP_NUMBER ? known(step->number)
                            : step->op <= STEP_OPAQUE
                                ? read_leaf(step, i, given)
                                : apply(step, results[in[0]], results[in[1]], results[in[2]]);
    }
    const int64_t unit = !axis && proof->needs_whole_warps ? WARP : 1;
    const int64_t most = INT64_MAX / 2 / WARP;
    return last.limit <= 0 ? not_known
                           : (outcome){least(last.value < 0 ? 0 : last.value, most) * unit,
                                       least(last.limit, most) * unit};
}

lca_bounds lca_proof_bounds(const lca_proof *proof, const void *const *arguments, size_t count)
{
    lca_bounds bounds;
    const inputs given = {.arguments = arguments, .count = arguments ? count : 0};
    for (int axis = 0; axis < AXES; axis++) {
        outcome bound = evaluate(proof, axis, &given);
        bounds.threads[axis] = bound.limit ? (uint64_t)bound.value : PROOF_NO_BOUND;
        bounds.max_threads[axis] = bound.limit && (uint64_t)bound.limit < proof->max_threads
                                       ? (uint64_t)bound.limit
                                       : proof->max_threads;
    }
    return bounds;
}

static uint64_t threads_of(const lca_sides *launch, int axis)
{
    return (uint64_t)launch->grid[axis] * launch->block[axis];
}

/* Whether the proof speaks of this launch at all. `end` is the bound of a stride loop, or 0. */
static bool admits(const lca_cover *cover, const lca_sides *launch, int axis, uint64_t end)
{
    lca_axis_rule rule = cover->rules[axis];
    uint64_t threads = rule == AXIS_ROWS ? launch->block[axis] : threads_of(launch, axis);
    return cover->is_proved && threads && threads <= cover->max_threads &&
           (axis || !cover->needs_whole_warps || launch->block[0] % WARP == 0) &&
           (rule != AXIS_SINGLE || threads == 1) &&
           ((rule != AXIS_STRIDE && rule != AXIS_ROWS) ||
            (end <= cover->max_index && threads <= cover->max_index - end));
}

lca_cover lca_proof_cover(const lca_proof *proof)
{
    const lca_proof_axis *x = &proof->axes[0];
    lca_cover cover = {.is_proved = proof->is_proved,
                       .expects_surplus = proof->needs_whole_warps && x->rule == AXIS_EXACT &&
                                          x->is_tested && !x->runs_off,
                       .needs_whole_warps = proof->needs_whole_warps,
                       .mapping = (uint8_t)proof->mapping,
                       .max_threads = proof->max_threads,
                       .max_index = proof->max_index};
    for (int axis = 0; axis < AXES; axis++) {
        cover.rules[axis] = (uint8_t)proof->axes[axis].rule;
        cover.twins[axis] = proof->axes[axis].twins;
        cover.least[axis] = proof->axes[axis].least;
        cover.most[axis] = proof->axes[axis].most;
    }
    return cover;
}

/* Whether the launch is known to run every thread that does anything. */
static bool reaches(const lca_bounds *bounds, const lca_sides *launch, int axis)
{
    return bounds && threads_of(launch, axis) >= bounds->threads[axis] &&
           threads_of(launch, axis) <= bounds->max_threads[axis];
}

bool lca_proof_same_work(const lca_proof *proof, const lca_bounds *bounds,
                         const lca_sides *original, const lca_sides *other)
{
    const lca_cover cover = lca_proof_cover(proof);
    for (int axis = 0; axis < AXES; axis++) {
        lca_axis_rule rule = proof->axes[axis].rule;
        uint64_t end =
            bounds && bounds->threads[axis] != PROOF_NO_BOUND ? bounds->threads[axis] : 0;
        bool same = threads_of(original, axis) == threads_of(other, axis);
        if (rule == AXIS_BOUNDED)
            same |= reaches(bounds, original, axis) && reaches(bounds, other, axis);
        else if (rule == AXIS_ROWS || rule == AXIS_BLOCKS)
            same = original->grid[axis] == other->grid[axis] && (same || rule == AXIS_ROWS);
        if (!admits(&cover, original, axis, end) || !admits(&cover, other, axis, end) ||
            (!same && rule != AXIS_STRIDE))
            return false;
    }
    return true;
}

bool lca_proof_regrid(const lca_proof *proof, const lca_bounds *bounds, const lca_sides *original,
                      lca_sides *other)
{
    for (int axis = 0; axis < AXES; axis++) {
        lca_axis_rule rule = proof->axes[axis].rule;
        uint64_t threads = threads_of(original, axis);
        if (rule == AXIS_BOUNDED && reaches(bounds, original, axis))
            threads = bounds->threads[axis] ? bounds->threads[axis] : 1;
        uint64_t side = other->block[axis];
        uint64_t blocks = rule == AXIS_ROWS ? original->grid[axis]
                          : side            ? threads / side + (threads % side != 0)
                                            : 0;
        other->grid[axis] = blocks <= INT32_MAX ? (uint32_t)blocks : 0;
    }
    return lca_proof_same_work(proof, bounds, original, other);
}

/* The least size from which on the bound is within the size, if one step stands for that. Sizes are
 * tried at each power of two and just past it, so that rounding up shows. */
static int64_t least_size(lca_proof *proof, int axis, uint32_t step, int64_t *limit)
{
    const int64_t unit = !axis && proof->needs_whole_warps ? WARP : 1;
    inputs probe = {.probe = LARGEST_PROBE, .probed_step = step};
    const outcome largest = evaluate(proof, axis, &probe);
    bool counts_rows = !axis && proof->is_warp_per_row && largest.value >= 2 * probe.probe;
    /* In 4 * i < 4 * n, the argument counts threads and not elements. */
    if (largest.value > probe.probe / 2)
        proof->axes[axis].per_thread = 1;
    *limit = *limit ? *limit : largest.limit;
    for (int64_t power = LARGEST_PROBE, above = UINT32_MAX; power > 1; power /= 2) {
        int64_t bound = 0;
        for (probe.probe = power; probe.probe <= power + 1; probe.probe++) {
            bound = evaluate(proof, axis, &probe).value;
            if (bound > (counts_rows ? probe.probe * WARP : (probe.probe + unit - 1) / unit * unit))
                return above;
        }
        above = bound - unit + 1;
    }
    return 0;
}

static bool have_one_bound(const lca_proof_axis *a, const lca_proof_axis *b)
{
    bool same = a->rule == AXIS_BOUNDED && b->rule == AXIS_BOUNDED && a->step_count &&
                a->step_count == b->step_count;
    for (uint32_t i = 0; same && i < a->step_count; i++) {
        const lca_bound_step *step = &a->bound[i];
        const lca_bound_step *other = &b->bound[i];
        same = step->op == other->op && step->number == other->number &&
               step->op != STEP_CONSTANT && step->op != STEP_OPAQUE &&
               !memcmp(step->inputs, other->inputs, sizeof step->inputs);
    }
    return same;
}

void lca_proof_weigh(lca_proof *proof)
{
    for (int axis = 0; axis < AXES; axis++) {
        lca_proof_axis *formula = &proof->axes[axis];
        int64_t limit = 0;
        /* The last step is tried even if it is no leaf, since there may be none. */
        for (uint32_t i = 0; i < formula->step_count && formula->rule == AXIS_BOUNDED; i++) {
            uint8_t op = formula->bound[i].op;
            if ((op == STEP_NUMBER || op > STEP_OPAQUE) && (limit || i + 1 < formula->step_count))
                continue;
            int64_t size = least(least_size(proof, axis, i, &limit), UINT32_MAX);
            formula->least = size > formula->least ? (uint32_t)size : formula->least;
        }
        if (formula->rule == AXIS_EXACT && formula->is_tested)
            formula->least = UINT32_MAX;
        for (int other = 0; other < AXES; other++)
            formula->twins |= (uint8_t)(have_one_bound(formula, &proof->axes[other]) << other);
        formula->most =
            limit > LARGEST_BLOCK ? (uint32_t)least(limit - LARGEST_BLOCK, INT32_MAX) : 0;
    }
}

/* Whether the kernel may expect threads past the size. */
static bool is_in_doubt(const lca_cover *cover, int axis, const uint64_t threads[3])
{
    bool is_short = threads[axis] < cover->least[axis];
    for (int other = 0; other < AXES; other++)
        is_short |= (cover->twins[axis] >> other & 1) && threads[axis] < threads[other];
    return is_short;
}

/* An exact cover is right wherever the bound lies. Where whole warps can make none, a kernel that
 * expects surplus threads gets them, though that is not proved. */
bool lca_proof_needs_exact(const lca_cover *cover, int axis, const uint64_t threads[3])
{
    lca_axis_rule rule = cover->rules[axis];
    if (!axis && cover->expects_surplus && threads[0] % WARP)
        return false;
    if (rule != AXIS_BOUNDED)
        return cover->is_proved && rule != AXIS_STRIDE && rule != AXIS_ROWS;
    return threads[axis] > cover->most[axis] || is_in_doubt(cover, axis, threads);
}

const char *lca_proof_misfit(const lca_cover *cover, lca_mapping mapping, const uint64_t threads[3])
{
    if (!cover->is_proved)
        return "";
    for (int axis = 0; axis < AXES; axis++) {
        lca_axis_rule rule = cover->rules[axis];
        bool strides = rule == AXIS_STRIDE || rule == AXIS_ROWS;
        if (rule == AXIS_COUNTED)
            return "";
        if (threads[axis] > 1 && (rule == AXIS_UNUSED || rule == AXIS_SINGLE))
            return axis ? "the size has more dimensions than the kernel's index"
                        : "it never reads its index along x, so every thread does the same";
        if (threads[axis] >= (strides ? cover->max_index : cover->max_threads))
            return "at this size its index may wrap round";
        if (axis && cover->needs_whole_warps && rule != AXIS_UNUSED && rule != AXIS_SINGLE &&
            rule != AXIS_BLOCKS)
            return "which threads form one of its warps depends on the shape of its block";
    }
    if ((mapping == LCA_MAPPING_ROWS) != (cover->mapping == LCA_MAPPING_ROWS))
        return mapping == LCA_MAPPING_ROWS ? "it does not give each block a row"
                                           : "each block strides over a row of its own";
    if (mapping == LCA_MAPPING_STRIDE && cover->mapping != LCA_MAPPING_STRIDE)
        return "it has no grid-stride loop";
    /* No usual block divides such a size, so its author's launch had those threads. */
    for (int axis = 0; axis < AXES; axis++)
        if (threads[axis] % (axis ? USUAL_HEIGHT : WARP) && (!axis || threads[axis] > 1) &&
            is_in_doubt(cover, axis, threads))
            return "threads past the size may have an effect, and no usual block divides the size";
    if (cover->needs_whole_warps && threads[0] % WARP && lca_proof_needs_exact(cover, 0, threads))
        return "it needs whole warps and has no bounds check, and the size is no multiple of 32";
    return NULL;
}

bool lca_proof_covers(const lca_cover *cover, lca_mapping mapping, const uint64_t threads[3],
                      const lca_sides *launch)
{
    if (lca_proof_misfit(cover, mapping, threads))
        return false;
    for (int axis = 0; axis < AXES; axis++) {
        lca_axis_rule rule = cover->rules[axis];
        uint64_t launched = rule == AXIS_ROWS ? launch->grid[axis] : threads_of(launch, axis);
        bool fits = launched == threads[axis] || rule == AXIS_STRIDE ||
                    (rule == AXIS_BOUNDED && launched > threads[axis] &&
                     !lca_proof_needs_exact(cover, axis, threads));
        if (rule == AXIS_BOUNDED && launched > threads[axis])
            fits &= launched <= (uint64_t)cover->most[axis] + LARGEST_BLOCK;
        if (!fits || !admits(cover, launch, axis, rule == AXIS_STRIDE ? threads[axis] : 0) ||
            (rule == AXIS_BLOCKS && launch->block[axis] != 1))
            return false;
    }
    return true;
}
