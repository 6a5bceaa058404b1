/* Wording the guesses, and making them agree with each other and with what the kernel declares. */
#include <stdio.h>

#include "base/printable.h"
#include "ptx/profile/analysis.h"

void lca_suggest(ptx_analysis *analysis, lca_guess guess, uint32_t at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lca_word_finding(analysis, analysis->found->guesses.why[guess], at, format, arguments);
    va_end(arguments);
}

void lca_word_finding(const ptx_analysis *analysis, char why[CODE_WHY_BYTES], uint32_t at,
                      const char *format, va_list arguments)
{
    ptx_where where = where_is(analysis, at);
    memset(why, 0, CODE_WHY_BYTES);
    vsnprintf(why, CODE_WHY_BYTES - strlen(where.text), format, arguments);
    memcpy(why + strlen(why), where.text, strlen(where.text));
}

void lca_need_shape(ptx_analysis *analysis, lca_guess shape, uint32_t at, const char *seen)
{
    uint32_t flag = shape == GUESS_POW2 ? LCA_TRAITS_POW2 : LCA_TRAITS_SQUARE;
    if (!(analysis->traits.flags & flag))
        lca_suggest(analysis, shape, at, "%s", seen);
    analysis->traits.flags |= flag;
}

void lca_need_multiple(ptx_analysis *analysis, int64_t threads, uint32_t at, const char *seen)
{
    uint32_t *multiple = &analysis->found->guesses.block_multiple;
    if (threads > 1 && (!*multiple || threads % *multiple == 0) && raise_limit(multiple, threads))
        lca_suggest(analysis, GUESS_MULTIPLE, at, "%s", seen);
}

ptx_name_text lca_array_name(const ptx_analysis *analysis, ptx_value variable)
{
    /* A function's own array is spelled _ZZ...E4tile, and its namesake there _ZZ...E4tile_0. */
    ptx_span name = analysis->code.variables[variable->number].name;
    ptx_span own = name;
    for (size_t i = 0; span_starts(name, "_ZZ") && i < name.length; i++) {
        size_t start = i + 1;
        size_t length = 0;
        while (start < name.length && start < i + 4 && name.at[start] >= '0' &&
               name.at[start] <= '9')
            length = 10 * length + (size_t)(name.at[start++] - '0');
        size_t end = start + length;
        if (name.at[i] == 'E' && length &&
            (end == name.length || (end + 2 == name.length && name.at[end] == '_')))
            own = (ptx_span){name.at + start, length};
    }
    ptx_name_text result;
    snprintf(result.text, sizeof result.text, "%.*s", (int)own.length, own.at);
    lca_make_printable(result.text);
    return result;
}

/* What looked like the block is a tile, of which each thread takes several elements. */
static void narrow_within_tile(ptx_analysis *analysis, uint32_t axis, uint32_t side)
{
    lca_traits *traits = &analysis->traits;
    if (!side || traits->required_block[axis] <= side)
        return;
    if (!traits->tile[axis])
        traits->tile[axis] = traits->required_block[axis];
    traits->required_block[axis] = side;
}

/* The kernel runs under some launch, so limits that contradict each other were misread. */
static void drop_contradictions(lca_traits *traits, uint32_t declared_threads)
{
    uint32_t *required = traits->required_block;
    uint64_t fixed = 1;
    uint64_t least = 1;
    for (int axis = 0; axis < AXES; axis++) {
        if (traits->min_block[axis])
            lower_limit(&traits->min_block[axis], traits->max_block[axis]);
        fixed *= required[axis] ? required[axis] : 1;
        least *= required[axis]            ? required[axis]
                 : traits->min_block[axis] ? traits->min_block[axis]
                                           : 1;
    }
    if (fixed > (declared_threads ? declared_threads : LARGEST_BLOCK)) {
        memset(traits->required_block, 0, sizeof traits->required_block);
        memset(traits->tile, 0, sizeof traits->tile);
        traits->flags |= LCA_TRAITS_PARTIAL;
    } else if (traits->max_block_threads && fixed > traits->max_block_threads) {
        traits->max_block_threads = declared_threads;
    }
    uint32_t most = traits->max_block_threads ? traits->max_block_threads : LARGEST_BLOCK;
    if (least > most)
        memset(traits->min_block, 0, sizeof traits->min_block);
    if (!traits->max_block[1] && !traits->max_block[2] && required[1] <= 1 && required[2] <= 1)
        lower_limit(&most, traits->max_block[0]);
    if (traits->min_block_threads > most)
        traits->min_block_threads = most;
}

void lca_ptx_settle_limits(ptx_analysis *analysis)
{
    const ptx_function *kernel = analysis->kernel;
    lca_traits *traits = &analysis->traits;
    uint32_t *required = traits->required_block;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        uint32_t most = traits->max_block[axis];
        if (most && required[axis] % most == 0 && !analysis->is_elastic[axis])
            narrow_within_tile(analysis, axis, most);
        /* Code that never asks for its block's size was written for the size of its arrays. */
        if (most && !required[axis] && !(analysis->used & ON_BLOCK_SIDES)) {
            required[axis] = most;
            memcpy(analysis->found->guesses.why[GUESS_BLOCK],
                   analysis->found->guesses.why[GUESS_LARGEST], CODE_WHY_BYTES);
        }
    }
    if (required[1] <= 1 && required[2] <= 1)
        narrow_within_tile(analysis, 0, kernel->max_block_threads);
    lower_limit(&traits->max_block_threads, kernel->max_block_threads);
    drop_contradictions(traits, kernel->max_block_threads);
    if (kernel->required_block[0])
        memcpy(required, kernel->required_block, sizeof traits->required_block);
    for (int axis = 0; axis < AXES; axis++) {
        if (required[axis])
            traits->max_block[axis] = traits->min_block[axis] = 0;
        /* Beside an index that suits any block, blockIdx.x * 2048 is a slot of scratch memory. */
        if (traits->tile[axis] == required[axis] || analysis->is_elastic[axis])
            traits->tile[axis] = 0;
    }
    if (required[0] && required[1])
        traits->flags &= ~(uint32_t)LCA_TRAITS_SQUARE;
    if (required[0]) {
        traits->flags &= ~(uint32_t)LCA_TRAITS_POW2;
        traits->min_block_threads = 0;
    }
    if (traits->flags & LCA_TRAITS_INDEX_32)
        traits->flags &= ~(uint32_t)LCA_TRAITS_INDEX_64;
}

static bool has_any(const uint32_t sides[AXES])
{
    return sides[0] || sides[1] || sides[2];
}

void lca_ptx_drop_idle_guesses(ptx_analysis *analysis)
{
    const lca_traits *traits = &analysis->traits;
    lca_guesses *guesses = &analysis->found->guesses;
    const bool is_idle[GUESS_COUNT] = {
        [GUESS_BLOCK] = !has_any(traits->required_block) || analysis->kernel->required_block[0],
        [GUESS_LARGEST] = !has_any(traits->max_block) &&
                          traits->max_block_threads == analysis->kernel->max_block_threads,
        [GUESS_SMALLEST] = !has_any(traits->min_block) && !traits->min_block_threads,
        [GUESS_POW2] = !(traits->flags & LCA_TRAITS_POW2),
        [GUESS_SQUARE] = !(traits->flags & LCA_TRAITS_SQUARE),
        [GUESS_MULTIPLE] = !guesses->block_multiple,
        [GUESS_PER_THREAD] = !has_any(guesses->per_thread),
        [GUESS_WARP_PER_ROW] = traits->mapping != LCA_MAPPING_WARPS};
    for (int guess = 0; guess < GUESS_COUNT; guess++)
        if (is_idle[guess])
            memset(guesses->why[guess], 0, CODE_WHY_BYTES);
}

void lca_ptx_defer_to_proof(ptx_analysis *analysis)
{
    const lca_proof *proof = &analysis->found->proof;
    lca_guesses *guesses = &analysis->found->guesses;
    bool keeps_count = false;
    if (!proof->is_proved)
        return;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        lca_axis_rule rule = proof->axes[axis].rule;
        keeps_count |= rule == AXIS_COUNTED;
        if (rule == AXIS_BOUNDED || rule == AXIS_STRIDE)
            guesses->exact_axes &= ~(1U << axis);
    }
    if (!guesses->exact_axes)
        memset(guesses->why[GUESS_EXACT], 0, CODE_WHY_BYTES);
    if (!keeps_count)
        memset(guesses->why[GUESS_SAME_GRID], 0, CODE_WHY_BYTES);
    memset(guesses->why[GUESS_SAME_BLOCK], 0, CODE_WHY_BYTES);
    guesses->spanned_axes = 0;
}
