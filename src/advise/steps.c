/* The derivation as one would write it on a board. It words the values that the occupancy
 * arithmetic recorded; docs/api.md lists the codes. */
#include <inttypes.h>
#include <string.h>

#include "advise/warp_steps.h"
#include "base/arithmetic.h"

#define U64 "%" PRIu64
#define STEP(code, title, value, ...)                                                              \
    add_step(board, code, title, (double)(value), lca_builder_print(board->builder, __VA_ARGS__))

typedef struct step_board {
    lca_builder *builder;
    lca_step *steps;
    size_t count;
} step_board;

static const char *const limit_words[LCA_LIMIT_COUNT] = {
    "warps", "block slots", "registers", "shared memory", "barriers", "tensor memory"};

static void add_step(step_board *board, const char *code, const char *title, double value,
                     const char *working)
{
    if (board->count < LCA_MAX_STEPS)
        board->steps[board->count++] = (lca_step){code, title, working, value, NULL};
}

/* "1 block" or "7 blocks". */
static const char *counted(step_board *board, uint64_t count, const char *noun)
{
    return lca_builder_print(board->builder, U64 " %s%s", count, noun, count == 1 ? "" : "s");
}

/* "7 warps / 2 per block = 3.5, rounded down to 3". `result` is the recorded one. */
static const char *quotient(step_board *board, uint64_t dividend, const char *unit,
                            uint64_t divisor, const char *per, uint64_t result)
{
    lca_text text = {0};
    lca_text_add(&text, U64 " %s / " U64 " %s = ", dividend, unit, divisor, per);
    if (divisor && lca_product(result, divisor) != dividend) {
        double exact = (double)dividend / (double)divisor;
        unsigned places = strchr(lca_decimal(exact, 2).text, '.') ? 2 : 6;
        lca_text_add(&text, "%s, rounded %s to ", lca_decimal(exact, places).text,
                     (double)result < exact ? "down" : "up");
    }
    lca_text_add(&text, U64, result);
    return lca_builder_take(board->builder, &text);
}

static const char *granted(step_board *board, uint64_t asked, uint64_t unit, uint64_t result)
{
    return asked == result
               ? ""
               : lca_builder_print(board->builder, ", granted in units of " U64 " as " U64, unit,
                                   result);
}

static void write_warps(step_board *board, const lca_working *w)
{
    const lca_inputs *inputs = &board->builder->inputs;
    const lca_occupancy *r = &w->result;
    uint32_t by_warps = r->blocks_by[LCA_LIMIT_WARPS];
    STEP("warps_per_block", "Warps per block", r->warps_per_block, "%s",
         quotient(board, w->demand.threads, "threads", LCA_WARP, "per warp", r->warps_per_block));
    if (lca_exceeds(w->demand.threads, lca_thread_limit(inputs)))
        STEP("limit_warps", "Limit by warps", by_warps, U64 " threads is over the %u of a block: 0",
             w->demand.threads, lca_thread_limit(inputs));
    else if (by_warps != LCA_UNLIMITED)
        STEP("limit_warps", "Limit by warps", by_warps, "%s",
             quotient(board, r->max_warps_per_sm, "warps per SM", r->warps_per_block, "per block",
                      by_warps));
    if (r->blocks_by[LCA_LIMIT_BLOCKS] != LCA_UNLIMITED)
        STEP("limit_blocks", "Limit by block slots", r->blocks_by[LCA_LIMIT_BLOCKS],
             "an SM has slots for %u blocks", r->blocks_by[LCA_LIMIT_BLOCKS]);
}

static void write_register_grant(step_board *board, const lca_working *w)
{
    const lca_occupancy *r = &w->result;
    /* The textbook has no use for this step, but it is where real hardware parts from it. */
    if (w->register_rule != LCA_REGISTERS_BY_THREAD || w->reg_unit > 1)
        STEP("regs_per_warp", "Registers per warp", w->warp_regs, "%u registers x 32 = " U64 "%s",
             w->demand.regs, w->warp_regs_asked,
             granted(board, w->warp_regs_asked, w->reg_unit, w->warp_regs));
    if (w->register_rule == LCA_REGISTERS_BY_THREAD)
        STEP("regs_per_block", "Registers per block", r->regs_granted,
             "%u registers x " U64 " threads = " U64, w->demand.regs, w->demand.threads,
             r->regs_granted);
    else if (w->register_rule == LCA_REGISTERS_BY_BLOCK)
        STEP("regs_per_block", "Registers per block", r->regs_granted,
             U64 " x " U64 " warps (an even number), granted in units of " U64 " as " U64,
             w->warp_regs, w->checked_warps, w->reg_unit, r->regs_granted);
    else
        STEP("regs_per_block", "Registers per block", r->regs_granted, U64 " x %s = " U64,
             w->warp_regs, counted(board, r->warps_per_block, "warp"), r->regs_granted);
    if (w->register_rule == LCA_REGISTERS_BY_WARP && w->regs_per_part)
        STEP("warps_by_registers", "Warps that get registers", w->warps_by_regs,
             "%u registers in " U64 " parts; %s; x " U64 " parts = " U64,
             board->builder->inputs.device.regs_per_sm, w->reg_parts,
             quotient(board, w->regs_per_part, "per part", w->warp_regs, "per warp",
                      w->warps_per_part),
             w->reg_parts, w->warps_by_regs);
}

static void write_registers(step_board *board, const lca_working *w)
{
    const lca_device *device = &board->builder->inputs.device;
    uint32_t blocks = w->result.blocks_by[LCA_LIMIT_REGISTERS];
    const char *working;
    if (blocks == LCA_UNLIMITED)
        return;
    write_register_grant(board, w);
    if (lca_exceeds(w->demand.regs, device->max_regs_per_thread))
        working = lca_builder_print(board->builder, "%u registers is over the %u of a thread: 0",
                                    w->demand.regs, device->max_regs_per_thread);
    else if (lca_exceeds(w->checked_regs, device->regs_per_block))
        working = lca_builder_print(
            board->builder, U64 " registers%s is over the %u of a block: 0", w->checked_regs,
            w->checked_regs > w->result.regs_granted
                ? lca_builder_print(board->builder, " (padded to " U64 " warps)", w->checked_warps)
                : "",
            device->regs_per_block);
    else if (w->register_rule == LCA_REGISTERS_BY_WARP)
        working = quotient(board, w->warps_by_regs, "warps that get registers",
                           w->result.warps_per_block, "per block", blocks);
    else
        working = quotient(board, device->regs_per_sm, "registers per SM", w->result.regs_granted,
                           "per block", blocks);
    add_step(board, "limit_registers", "Limit by registers", blocks, working);
}

static void write_shared_memory(step_board *board, const lca_working *w)
{
    const lca_inputs *inputs = &board->builder->inputs;
    const lca_occupancy *r = &w->result;
    uint32_t blocks = r->blocks_by[LCA_LIMIT_SHARED_MEMORY];
    if (blocks == LCA_UNLIMITED)
        return;
    lca_text text = {0};
    uint64_t fixed = inputs->kernel.static_smem;
    if (fixed && fixed < w->demand.smem)
        lca_text_add(&text, U64 " static + " U64 " dynamic", fixed, w->demand.smem - fixed);
    else
        lca_text_add(&text, U64 " bytes", w->demand.smem);
    if (w->smem_reserve)
        lca_text_add(&text, " + " U64 " reserved", w->smem_reserve);
    if (w->smem_reserve || (fixed && fixed < w->demand.smem))
        lca_text_add(&text, " = " U64, w->smem_asked);
    lca_text_add(&text, "%s", granted(board, w->smem_asked, w->smem_unit, r->smem_granted));
    add_step(board, "smem_per_block", "Shared memory per block", (double)r->smem_granted,
             lca_builder_take(board->builder, &text));
    if (lca_exceeds(w->demand.smem, lca_smem_limit(&inputs->device)))
        STEP("limit_shared_memory", "Limit by shared memory", blocks,
             U64 " bytes is over the %u of a block: 0", w->demand.smem,
             lca_smem_limit(&inputs->device));
    else
        STEP("limit_shared_memory", "Limit by shared memory", blocks, "%s",
             quotient(board, r->smem_capacity,
                      r->smem_capacity == inputs->device.smem_per_sm ? "bytes per SM"
                                                                     : "bytes carved out",
                      r->smem_granted, "per block", blocks));
}

/* An invented GPU may leave limits out. */
static void write_missing_limits(step_board *board)
{
    const lca_device *device = &board->builder->inputs.device;
    const uint32_t limits[] = {device->max_threads_per_sm, device->max_blocks_per_sm,
                               device->regs_per_sm, device->smem_per_sm};
    static const char *const codes[] = {"no_limit_warps", "no_limit_blocks", "no_limit_registers",
                                        "no_limit_shared_memory"};
    for (size_t limit = 0; limit < LCA_COUNT(limits); limit++)
        if (!limits[limit])
            STEP(codes[limit], lca_builder_print(board->builder, "Limit by %s", limit_words[limit]),
                 0, "not given, so it does not bind");
}

static void write_least(step_board *board, const lca_working *w)
{
    const lca_occupancy *r = &w->result;
    lca_text text = {0};
    const char *separator = "the least of ";
    for (int limit = 0; limit < LCA_LIMIT_COUNT; limit++)
        if (r->blocks_by[limit] != LCA_UNLIMITED) {
            lca_text_add(&text, "%s%u", separator, r->blocks_by[limit]);
            separator = ", ";
        }
    lca_text_add(&text, " is %u", r->blocks_per_sm);
    separator = ", set by ";
    for (int limit = 0; limit < LCA_LIMIT_COUNT; limit++)
        if (r->limited_by >> limit & 1) {
            lca_text_add(&text, "%s%s", separator, limit_words[limit]);
            separator = " and ";
        }
    add_step(board, "blocks_per_sm", "Blocks per SM", r->blocks_per_sm,
             lca_builder_take(board->builder, &text));
}

static void write_occupancy(step_board *board, const lca_working *w)
{
    const lca_inputs *inputs = &board->builder->inputs;
    const lca_occupancy *r = &w->result;
    write_warps(board, w);
    write_registers(board, w);
    write_shared_memory(board, w);
    if (r->blocks_by[LCA_LIMIT_BARRIERS] != LCA_UNLIMITED)
        STEP("limit_barriers", "Limit by barriers", r->blocks_by[LCA_LIMIT_BARRIERS], "%s",
             quotient(board, inputs->device.barriers_per_sm, "barriers per SM",
                      inputs->kernel.barriers, "per block", r->blocks_by[LCA_LIMIT_BARRIERS]));
    if (r->blocks_by[LCA_LIMIT_TENSOR_MEMORY] != LCA_UNLIMITED)
        STEP("limit_tensor_memory", "Limit by tensor memory", r->blocks_by[LCA_LIMIT_TENSOR_MEMORY],
             "%s", "a block that allocates it starts with a claim on all of the SM's = 1 block");
    write_missing_limits(board);
    write_least(board, w);
    if (!r->blocks_per_sm)
        return;
    const char *blocks = counted(board, r->blocks_per_sm, "block");
    uint64_t threads = lca_product(r->blocks_per_sm, w->demand.threads);
    STEP("threads_per_sm", "Threads per SM", threads, "%s x %s = " U64, blocks,
         counted(board, w->demand.threads, "thread"), threads);
    if (r->max_warps_per_sm)
        STEP("occupancy", "Occupancy", r->fraction, "%s x %s = " U64 " of %u = %s%%", blocks,
             counted(board, r->warps_per_block, "warp"), w->resident_warps, r->max_warps_per_sm,
             lca_decimal(100 * r->fraction, 1).text);
}

static void write_covering_grid(step_board *board, const lca_choice *choice)
{
    static const char *const codes[] = {"grid_x", "grid_y", "grid_z"};
    static const char *const titles[] = {"Grid x", "Grid y", "Grid z"};
    const lca_inputs *inputs = &board->builder->inputs;
    uint32_t span[3];
    uint64_t extents[3];
    uint64_t cover[3];
    const lca_problem *problem = &inputs->problem;
    bool by_warps = problem->mapping == LCA_MAPPING_WARPS;
    uint32_t dims = inputs->flat || by_warps ? 1 : problem->dims;
    bool has_several =
        problem->per_thread[0] > 1 || problem->per_thread[1] > 1 || problem->per_thread[2] > 1;
    const char *unit = by_warps || has_several ? "threads" : "elements";
    lca_block_span(inputs, choice->block, span);
    lca_inputs_extents(inputs, inputs->problem.size, extents);
    lca_covering_grid(inputs, choice->block, extents, cover);
    for (uint32_t axis = 0; axis < dims && axis < 3; axis++)
        STEP(codes[axis], titles[axis], choice->grid[axis], "%s%s",
             quotient(board, extents[axis], unit, span[axis], "per block", cover[axis]),
             cover[axis] == choice->grid[axis]
                 ? ""
                 : lca_builder_print(board->builder, ", launched as %u", choice->grid[axis]));
}

static void write_grid(step_board *board, const lca_choice *choice)
{
    const lca_problem *problem = &board->builder->inputs.problem;
    uint64_t blocks = lca_blocks_of(&board->builder->inputs.kernel, choice);
    const char *how = problem->grid[0]                             ? "as given: "
                      : !problem->dims                             ? "enough to fill the GPU once: "
                      : problem->mapping == LCA_MAPPING_ROWS       ? "one block to each row: "
                      : board->builder->inputs.needs.covering_grid ? "a thread for each element: "
                      : problem->mapping == LCA_MAPPING_STRIDE ? "chosen for speed, as the loop "
                                                                 "covers the rest: "
                                                               : "";
    if (problem->dims &&
        (problem->mapping == LCA_MAPPING_EACH || problem->mapping == LCA_MAPPING_WARPS))
        write_covering_grid(board, choice);
    if (blocks == choice->grid[0])
        STEP("grid_blocks", "Blocks in the grid", blocks, "%s" U64 "%s", how, blocks,
             *how ? "" : ", all along x");
    else
        STEP("grid_blocks", "Blocks in the grid", blocks, "%s%s%s = " U64, how,
             lca_shape(choice->grid).text, blocks == lca_volume(choice->grid) ? "" : " clusters",
             blocks);
    uint64_t launched = lca_product(blocks, lca_volume(choice->block));
    if (problem->dims)
        STEP("idle_threads", "Idle threads", choice->idle_threads,
             U64 " launched - " U64 " with work = " U64, launched, launched - choice->idle_threads,
             choice->idle_threads);
    if (!choice->resident_blocks)
        return;
    uint64_t waves = lca_divide_up(blocks, choice->resident_blocks);
    uint64_t last = blocks - (waves - 1) * choice->resident_blocks;
    STEP("waves", "Waves", waves, "%s",
         quotient(board, blocks, blocks == 1 ? "block" : "blocks", choice->resident_blocks,
                  "at once", waves));
    STEP("last_wave_blocks", "Blocks in the last wave", last,
         U64 " - " U64 " x " U64 " = " U64 ", which fills %s%% of the GPU", blocks, waves - 1,
         choice->resident_blocks, last,
         lca_decimal(100.0 * (double)last / (double)choice->resident_blocks, 1).text);
}

static void write_resident(step_board *board, const lca_working *w)
{
    const lca_inputs *inputs = &board->builder->inputs;
    uint32_t sms = inputs->device.sm_count;
    uint64_t resident = lca_resident_blocks(inputs, w->result.blocks_per_sm, sms);
    if (!sms || !w->result.blocks_per_sm)
        return;
    if (lca_volume(inputs->cluster) > 1)
        STEP("resident_blocks", "Blocks at once", resident,
             "whole clusters of " U64 " on %u SMs: an estimated " U64, lca_volume(inputs->cluster),
             sms, resident);
    else
        STEP("resident_blocks", "Blocks at once", resident, "%s x %s = " U64,
             counted(board, w->result.blocks_per_sm, "block"), counted(board, sms, "SM"), resident);
}

static step_board start_board(lca_builder *builder, const lca_working *working)
{
    step_board board = {builder, lca_builder_allocate(builder, LCA_MAX_STEPS * sizeof(lca_step)),
                        0};
    if (board.steps) {
        write_occupancy(&board, working);
        write_resident(&board, working);
    }
    return board;
}

/* Points each textbook step at the hardware's, where their values differ. */
static void pair_with_hardware(const step_board *textbook)
{
    lca_builder *builder = textbook->builder;
    lca_demand demand = builder->working.demand;
    lca_working working;
    demand.textbook = false;
    lca_work_out(&builder->inputs, &demand, &working);
    step_board hardware = start_board(builder, &working);
    for (lca_step *step = textbook->steps; step < textbook->steps + textbook->count; step++)
        for (size_t i = 0; i < hardware.count; i++)
            if (!strcmp(step->code, hardware.steps[i].code) &&
                step->value != hardware.steps[i].value)
                step->hardware = &hardware.steps[i];
}

static void write_largest_block(step_board *board)
{
    const lca_working *w = &board->builder->working;
    uint32_t largest = board->builder->advice.max_block_threads;
    if (board->builder->violation.rule == LCA_RULE_BLOCK_REGS &&
        w->warps_by_regs * LCA_WARP == largest)
        STEP("largest_block", "Largest block", largest, U64 " warps x 32 = %u threads",
             w->warps_by_regs, largest);
    else if (board->builder->violation.rule == LCA_RULE_BLOCK_REGS && w->demand.textbook &&
             board->builder->violation.limit / w->demand.regs == largest)
        STEP("largest_block", "Largest block", largest, "%s",
             quotient(board, board->builder->violation.limit, "registers", w->demand.regs,
                      "per thread", largest));
    else
        STEP("largest_block", "Largest block", largest, "the most that passes every limit is %u",
             largest);
}

void lca_builder_steps(lca_builder *builder, const char *against_next)
{
    lca_advice *advice = &builder->advice;
    step_board board = start_board(builder, &builder->working);
    if (!board.steps)
        return;
    if (builder->working.demand.textbook)
        pair_with_hardware(&board);
    if (!builder->working.result.blocks_per_sm)
        write_largest_block(&board);
    if (advice->choice_count && advice->choices[0]->grid[0])
        write_grid(&board, advice->choices[0]);
    board.count += lca_builder_warp_steps(builder, board.steps + board.count);
    if (against_next)
        add_step(&board, "choice", "Why this launch", advice->choices[0]->relative_speed,
                 against_next);
    for (size_t i = 0; i < board.count; i++)
        builder->steps[i] = &board.steps[i];
    advice->steps = builder->steps;
    advice->step_count = board.count;
}
