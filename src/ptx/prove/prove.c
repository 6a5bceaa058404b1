/* The way in: turns away code that the prover does not know, tries each view that might fit, and
 * puts the result into words. */
#include "ptx/prove/prove.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/printable.h"
#include "ptx/prove/prover.h"

enum { MAX_NAME = 48 };

/* A kernel, and what one look at its instructions shows. */
typedef struct subject {
    const ptx_parsed *kernel;
    uint32_t reads[OPERAND_LANE + 1]; /* A bit for each axis of each special register. */
    bool works_by_warp;
    prover_obstacle race; /* What one view shows of it holds in all. */
    bool failed;          /* For lack of memory. */
} subject;

static prover_obstacle obstacle(const char *before, ptx_span name, const char *after)
{
    return (prover_obstacle){before, name, after, NULL, false};
}

static prover_obstacle screen_operation(const ptx_instruction *instruction)
{
    const ptx_span none = span_of("");
    ptx_op op = instruction->op;
    bool is_memory = op == OP_LOAD || op == OP_STORE || op == OP_ATOMIC;
    if (instruction->space == SPACE_SHARED)
        return obstacle("it uses shared memory", none, "");
    if (op == OP_BARRIER)
        return obstacle("the threads of a block wait for each other", none, "");
    if (op == OP_CALL && !span_is(instruction->word, "vprintf"))
        return obstacle("it calls ", instruction->word, ", which cannot be followed");
    if (op == OP_LOAD && instruction->modifiers & (MODIFIER_VOLATILE | MODIFIER_ORDERS))
        return obstacle("it may wait for another thread, with ", instruction->word, "");
    if (op == OP_ATOMIC && !(instruction->modifiers & MODIFIER_COMMUTES))
        return obstacle("the outcome of ", instruction->word, " depends on the order of threads");
    if (op == OP_UNKNOWN || op == OP_MATRIX || op == OP_COPY_TO_SHARED ||
        (op == OP_SHUFFLE && !instruction->is_synchronised) ||
        (op == OP_SURFACE_STORE && !instruction->source_count) ||
        (is_memory && (instruction->modifiers & MODIFIER_OTHER || !instruction->source_count ||
                       instruction->bits < 8)))
        return obstacle("it has an instruction that no proof covers, ", instruction->word, "");
    return (prover_obstacle){0};
}

static prover_obstacle screen_operand(subject *s, const ptx_instruction *instruction,
                                      const ptx_operand *operand, bool is_result)
{
    if ((operand->kind == OPERAND_VARIABLE &&
         s->kernel->code.variables[operand->index].space == SPACE_SHARED) ||
        (operand->kind == OPERAND_UNKNOWN &&
         span_starts(s->kernel->code.unknowns[operand->index], "%reserved_smem")))
        return obstacle("it uses shared memory", span_of(""), "");
    if (operand->kind == OPERAND_WARP)
        return obstacle("it reads ", span_of("%warpid"), ", which no proof covers");
    /* The unknown part of an argument, such as its padding, matters only if it is used. */
    if (operand->kind == OPERAND_UNKNOWN && (is_result || instruction->space != SPACE_PARAMETER))
        return obstacle("it reads ", s->kernel->code.unknowns[operand->index],
                        ", which no proof covers");
    if (operand->kind == OPERAND_ARGUMENT)
        return obstacle("it takes the address of a function's argument", span_of(""), "");
    if (is_result && operand->kind != OPERAND_REGISTER)
        return obstacle("it has a damaged instruction, ", instruction->word, "");
    if (operand->kind >= OPERAND_THREAD)
        s->reads[operand->kind] |= 1U << operand->index;
    return (prover_obstacle){0};
}

static prover_obstacle screen(subject *s)
{
    for (uint32_t i = 0; i < s->kernel->code.instruction_count; i++) {
        const ptx_instruction *instruction = &s->kernel->code.instructions[i];
        prover_obstacle found = screen_operation(instruction);
        for (uint32_t o = 0; o < instruction->result_count + instruction->source_count; o++)
            if (!found.before)
                found =
                    screen_operand(s, instruction, &results_of(&s->kernel->code, instruction)[o],
                                   o < instruction->result_count);
        s->works_by_warp |= instruction->op == OP_SHUFFLE || instruction->op == OP_SYNC_WARP;
        found.at = instruction;
        if (found.before)
            return found;
    }
    s->works_by_warp |= s->reads[OPERAND_LANE] != 0;
    return obstacle(s->kernel->code.is_partial ? "it has a jump that cannot be followed" : NULL,
                    span_of(""), "");
}

static void say(lca_proof *proof, const char *format, ...) LCA_PRINTF(2, 3);

static void say(lca_proof *proof, const char *format, ...)
{
    size_t length = strlen(proof->reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(proof->reason + length, sizeof proof->reason - length, format, arguments);
    va_end(arguments);
    lca_make_printable(proof->reason);
}

static void say_obstacle(const subject *s, prover_obstacle found, lca_proof *proof)
{
    bool is_long = found.name.length > MAX_NAME;
    say(proof, "%s%.*s%s%s%s", found.before, is_long ? MAX_NAME : (int)found.name.length,
        found.name.at, is_long ? "..." : "", found.after,
        lca_ptx_where(s->kernel->module, found.at).text);
}

static int first_axis(const lca_proof *proof, lca_axis_rule rule)
{
    int axis = 0;
    while (axis < AXES && proof->axes[axis].rule != rule)
        axis++;
    return axis;
}

static void say_proved(const subject *s, const prover *p, prover_obstacle counted, lca_proof *proof)
{
    int exact = first_axis(proof, AXIS_EXACT);
    if (counted.before) {
        say_obstacle(s, counted, proof);
        say(proof, ", so only a launch with as many threads computes the same");
    } else if (exact < AXES) {
        say(proof, "it sees the launch only through its global index, with %s on %c%s",
            proof->axes[exact].is_tested ? "an effect outside any bounds check" : "no bounds check",
            'x' + exact, lca_ptx_where(s->kernel->module, p->unguarded[exact]).text);
        say(proof, ", so any launch that covers the size exactly computes the same");
    } else if (proof->mapping == LCA_MAPPING_ROWS) {
        say(proof, "each block strides over its own row, so any block on the same grid computes "
                   "the same");
    } else if (proof->mapping == LCA_MAPPING_STRIDE) {
        say(proof, "its grid-stride loop treats every element alike, so any launch computes the "
                   "same");
    } else if (first_axis(proof, AXIS_BOUNDED) < AXES) {
        say(proof, "it sees the launch only through its global index, and checks its bounds, so "
                   "any launch that covers them computes the same");
    } else {
        say(proof, "it never reads a thread's index, so any launch with as many threads computes "
                   "the same");
    }
    if (proof->needs_whole_warps)
        say(proof, ", if block.x is a multiple of 32");
    if (proof->hazards & PROOF_FLOAT_ORDER)
        say(proof, ", but for the rounding of its float atomics");
}

static void start(prover *p, ptx_arena *arena, const subject *s, prover_view view, int swept,
                  uint8_t *strides)
{
    *p = (prover){.code = &s->kernel->code,
                  .flow = &s->kernel->flow,
                  .ssa = &s->kernel->ssa,
                  .view = view,
                  .unrolled = {1, 1, 1}};
    p->strides = strides;
    lca_prover_start(p, arena, swept);
}

static prover_obstacle obstacle_of(const prover *p)
{
    return p->obstacle.before || !p->pool.is_spent
               ? p->obstacle
               : obstacle("its code is too intricate to follow", span_of(""), "");
}

static void keep_limits(lca_proof *proof, const prover *p)
{
    proof->max_threads = p->max_threads < proof->max_threads ? p->max_threads : proof->max_threads;
    proof->max_index = p->max_index < proof->max_index ? p->max_index : proof->max_index;
    proof->is_warp_per_row |= p->is_warp_per_row;
}

/* For an axis whose count the kernel uses. Gives why the count must stay, if it must. */
static prover_obstacle try_sweep(subject *s, const prover *walked, int axis, lca_proof *proof)
{
    prover_obstacle found = obstacle(
        walked->steps_blindly ? "it strides by a number that must match its count of threads"
                              : "its result depends on how many threads it has",
        span_of(""), "");
    found.at = walked->counted[axis];
    uint32_t strides = 0;
    for (uint32_t i = 0; i < s->kernel->flow.loop_count; i++)
        strides |= walked->strides[i];
    if (!(strides >> axis & 1))
        return found;
    ptx_arena arena = {0};
    prover *p = ARENA_ARRAY(&arena, prover, 1);
    if (p) {
        start(p, &arena, s, walked->view, axis, walked->strides);
        lca_sweep_prove(p, axis, walked->unrolled[axis]);
        found = obstacle_of(p);
    }
    if (p && !found.before) {
        lca_prover_compile(p, p->bounds[axis], axis, &proof->axes[axis]);
        keep_limits(proof, p);
    }
    s->failed |= arena.failed;
    lca_arena_free(&arena);
    return found;
}

static lca_axis_rule rule_of(const subject *s, const prover *p, int axis)
{
    uint32_t read = 0;
    for (int kind = OPERAND_THREAD; kind <= OPERAND_GRID_SIDE; kind++)
        read |= s->reads[kind];
    if (axis && p->view.is_flat)
        return AXIS_SINGLE;
    if (p->view.block_axes >> axis & 1)
        return AXIS_BLOCKS;
    if (p->counted[axis])
        return AXIS_COUNTED;
    if (!(read >> axis & 1))
        return AXIS_UNUSED;
    return p->unguarded[axis] || !p->bounds[axis] ? AXIS_EXACT : AXIS_BOUNDED;
}

/* After a walk that met no obstacle. */
static void conclude(subject *s, const prover *p, lca_proof *proof)
{
    prover_obstacle counted = {0};
    *proof = (lca_proof){.is_proved = true,
                         .needs_whole_warps = p->view.unit == UNIT_WARP,
                         .seems_to_reduce = p->seems_to_reduce,
                         .mapping = LCA_MAPPING_EACH,
                         .dims = 1,
                         .hazards = p->hazards,
                         .max_threads = UINT64_MAX,
                         .max_index = UINT64_MAX};
    keep_limits(proof, p);
    if ((p->written | (p->written & ON_CARRIED ? p->carried : 0)) & ON_POINTER)
        proof->hazards |= PROOF_FOLLOWS_POINTERS;
    for (int axis = 0; axis < AXES; axis++) {
        lca_axis_rule rule = rule_of(s, p, axis);
        lca_prover_compile(p, rule == AXIS_BOUNDED ? p->bounds[axis] : NULL, axis,
                           &proof->axes[axis]);
        if (rule == AXIS_COUNTED) {
            prover_obstacle found = try_sweep(s, p, axis, proof);
            bool is_row = !axis && p->view.unit == UNIT_COLUMN;
            rule = found.before ? rule : is_row ? AXIS_ROWS : AXIS_STRIDE;
            counted = counted.before ? counted : found;
            if (!found.before && !axis)
                proof->mapping = is_row ? LCA_MAPPING_ROWS : LCA_MAPPING_STRIDE;
        }
        proof->axes[axis].rule = rule;
        proof->axes[axis].is_tested = p->tested >> axis & 1;
        proof->axes[axis].runs_off = p->runs_off >> axis & 1;
        if (rule != AXIS_UNUSED && rule != AXIS_SINGLE)
            proof->dims = (uint32_t)axis + 1;
    }
    lca_proof_weigh(proof);
    say_proved(s, p, counted, proof);
}

static prover_obstacle try_view(subject *s, prover_view view, lca_proof *proof)
{
    ptx_arena arena = {0};
    prover *p = ARENA_ARRAY(&arena, prover, 1);
    uint8_t *strides = ARENA_ARRAY(&arena, uint8_t, s->kernel->flow.loop_count);
    prover_obstacle found = s->race;
    if (p && strides && !found.before) {
        start(p, &arena, s, view, -1, strides);
        lca_prover_walk(p, p->pool.one);
        if (!prover_stopped(p)) {
            lca_races_check(p, NULL);
            s->race = p->obstacle;
        }
        found = obstacle_of(p);
        if (!found.before)
            conclude(s, p, proof);
        if (view.unit == UNIT_COLUMN && proof->mapping != LCA_MAPPING_ROWS)
            *proof = (lca_proof){0};
    }
    s->failed |= arena.failed;
    lca_arena_free(&arena);
    return found;
}

static prover_obstacle try_units(subject *s, prover_view view, lca_proof *proof)
{
    prover_obstacle found = {0};
    if (!s->works_by_warp)
        found = try_view(s, view, proof);
    view.unit = UNIT_WARP;
    if (!proof->is_proved)
        found = try_view(s, view, proof);
    view.unit = UNIT_COLUMN;
    if (!proof->is_proved && !s->works_by_warp)
        try_view(s, view, proof);
    return found;
}

static int last_axis(uint32_t axes)
{
    return axes & 4 ? 2 : axes & 2 ? 1 : 0;
}

/* For code that folds y and z into one index, as cooperative groups' ranks do. Code that takes them
 * for a batch or a channel would pass as well, but not once the launch is turned to lie along them.
 */
static prover_obstacle try_flat(subject *s, lca_proof *proof)
{
    prover_view view = {.is_flat = true};
    prover_obstacle found = try_units(s, view, proof);
    lca_proof turned = {0};
    view.turned[0] = last_axis(s->reads[OPERAND_THREAD]);
    view.turned[1] = last_axis(s->reads[OPERAND_BLOCK]);
    if (proof->is_proved)
        try_units(s, view, &turned);
    if (!turned.is_proved || turned.axes[0].rule != proof->axes[0].rule)
        *proof = (lca_proof){0};
    return found;
}

static prover_obstacle try_views(subject *s, lca_proof *proof)
{
    const uint32_t *reads = s->reads;
    const uint32_t past_x = ALL_AXES - 1;
    bool may_fold_block = reads[OPERAND_THREAD] & past_x;
    if (!may_fold_block && reads[OPERAND_BLOCK] & past_x && reads[OPERAND_GRID_SIDE])
        try_flat(s, proof);
    prover_obstacle found = {0};
    uint32_t sides = reads[OPERAND_THREAD] | reads[OPERAND_BLOCK_SIDE] | reads[OPERAND_GRID_SIDE];
    if (!proof->is_proved)
        found = try_units(s, (prover_view){.block_axes = reads[OPERAND_BLOCK] & past_x & ~sides},
                          proof);
    prover_obstacle flat = proof->is_proved || !may_fold_block ? found : try_flat(s, proof);
    return flat.before ? flat : found;
}

lca_status lca_ptx_prove(const ptx_parsed *kernel, lca_proof *proof)
{
    subject s = {.kernel = kernel};
    *proof = (lca_proof){0};
    prover_obstacle found =
        kernel->is_whole ? screen(&s) : obstacle("its code is too long to read", span_of(""), "");
    if (!found.before && kernel->flow.is_tangled)
        found = obstacle("it has a loop with two entries", span_of(""), "");
    if (!found.before)
        found = try_views(&s, proof);
    if (s.failed) {
        *proof = (lca_proof){0};
        return LCA_FAIL_MEMORY();
    }
    if (!proof->is_proved) {
        say_obstacle(&s, found, proof);
        proof->sees_split = found.is_split;
    }
    return LCA_OK;
}
