/* The passes that turn a kernel's instructions into traits, in the order that they run, and what
 * each leaves for the next. */
#ifndef LCA_PTX_PROFILE_ANALYSIS_H
#define LCA_PTX_PROFILE_ANALYSIS_H

#include <stdarg.h>

#include "base/error.h"
#include "gpu/code.h"
#include "ptx/ir/parsed.h"
#include "ptx/profile/values.h"

/* The conditions that hold at a place, innermost first. */
typedef struct ptx_guard {
    ptx_value condition;
    const struct ptx_guard *outer;
    uint32_t depth;
    uint32_t at; /* The branch on it. */
} ptx_guard;

/* An access to global or shared memory. */
typedef struct ptx_use {
    const ptx_node *node;
    const ptx_guard *guards;
    ptx_value address;
    lca_access_kind kind;
    ptx_space space;
    uint32_t width;
    uint32_t at; /* Its instruction. */
    uint32_t lanes;
    bool writes_data; /* What it writes was loaded or computed from what was. */
} ptx_use;

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared. */
#define FOR_EACH_USE(use, analysis)                                                                \
    for (const ptx_use *use = (analysis)->uses;                                                    \
         use && use < (analysis)->uses + (analysis)->use_count; use++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* An integer that some instruction takes: a comparison, or an index put to a use that is not
 * followed. */
typedef struct ptx_sighting {
    ptx_value value;
    uint32_t at;
    bool is_data; /* It is written to global memory, or becomes a float. */
} ptx_sighting;

typedef struct ptx_node_facts {
    bool is_reached;
    ptx_value condition; /* For taking its branch, if it has a choice. */
    const ptx_guard *guards;
    float weight;     /* How often it runs for each trip of its loop, from 0 to 1. */
    bool is_leftover; /* It makes up the trips that unrolling left over. */
    bool diverges;
    float memory_waits;
} ptx_node_facts;

typedef enum ptx_loop_role {
    LOOP_PLAIN,
    LOOP_GRID,     /* The grid's threads share its range. */
    LOOP_BLOCK,    /* The block's threads share its range. */
    LOOP_NEXT_ROW, /* The grid's blocks share its range. */
    LOOP_TILES,    /* Every thread steps through its range by the block's size. */
    LOOP_HALVING
} ptx_loop_role;

typedef struct ptx_loop_facts {
    ptx_loop_role role;
    ptx_value counter;

    ptx_value extent; /* It covers extent * scale source trips or elements; NULL if not known. */
    double scale;
    uint32_t unroll;       /* Source trips in one of its own. */
    uint32_t step;         /* How far its test advances on each trip, if by a number. */
    uint32_t axis;         /* Along which threads share it. */
    uint32_t literal_side; /* The block side that it steps by, if that is a number. */
    uint64_t elements;     /* Of its extent, between one thread that shares it and the next. */
    bool walks_row;        /* Its threads walk along memory that belongs to the block. */
    bool starts_at_index;  /* Its test sees the global index, and no other trace of the block. */
    bool carries_seed;     /* It keeps changing something that began as the thread's index. */
    uint32_t *uses;        /* Those outside any inner loop. */
    uint32_t use_count;
} ptx_loop_facts;

typedef struct ptx_analysis {
    ptx_arena *arena;
    const ptx_module *module;
    const ptx_function *kernel;
    ptx_code code;
    ptx_flow flow;
    ptx_ssa ssa;
    ptx_values *pool;
    uint32_t flat_axes; /* Bit per axis that is only ever folded into x, and so taken as 1 long. */
    ptx_value thread[AXES], block[AXES], block_side[AXES];

    ptx_node_facts *nodes;
    ptx_loop_facts *loops;
    ptx_space *spaces; /* Where each instruction's address points. */
    bool *is_answered; /* Whether any of each instruction's results is read. */
    ptx_use *uses;
    uint32_t use_count;
    ptx_sighting *tests; /* Every comparison of integers. */
    uint32_t test_count;
    ptx_sighting *sightings;
    uint32_t sighting_count;
    uint32_t barrier;          /* The last instruction at which the block waits, or 0. */
    uint32_t shuffle;          /* The last that spans a whole warp, or 0. */
    uint32_t counting_barrier; /* An instruction such as __syncthreads_count(), or 0. */
    uint32_t index_scale;      /* What the global index along x is first multiplied by, or 0. */
    uint64_t used;             /* Whatever any value depends on. */

    bool is_elastic[AXES];  /* Some index allows for any block side along the axis. */
    ptx_value extent[AXES]; /* What bounds the problem, less any constant; NULL if not known. */
    lca_traits traits;
    lca_code *found; /* All but the traits. */
} ptx_analysis;

/* How often some code runs. */
typedef struct ptx_rate {
    lca_region region; /* Only its scope, trips and count. */
    float share;       /* Of the code that belongs to one run. */
    float lanes;       /* Of a warp that take part, where the scope cannot say so. */
} ptx_rate;

/* evaluate.c: the value of each address and condition. False if there is too much to follow. */
bool lca_ptx_evaluate(ptx_analysis *analysis);

/* semantics.c: the result of arithmetic on its sources; NULL if it is not followed. */
ptx_value lca_ptx_compute(ptx_values *pool, const ptx_instruction *instruction,
                          const ptx_value sources[4]);

/* loops.c: each loop's role and trips. */
void lca_ptx_classify_loops(ptx_analysis *analysis);

/* Whether a loop moves the address on by the size of the block. */
bool lca_use_steps_by_block(ptx_analysis *analysis, const ptx_use *use);

/* weights.c: which branches run, and which diverge. */
void lca_ptx_weigh_nodes(ptx_analysis *analysis);

/* waits.c, which also finds the results that are read. */
void lca_ptx_count_waits(ptx_analysis *analysis);

/* sides.c, shared.c and teams.c: what the block must be. */
void lca_ptx_find_fixed_sides(ptx_analysis *analysis);
void lca_ptx_find_shared_limits(ptx_analysis *analysis);
void lca_ptx_find_team_limits(ptx_analysis *analysis);

/* asserts.c */
void lca_ptx_find_assertions(ptx_analysis *analysis);

/* witnesses.c. The first takes a side of the block or grid, and the range that it seems to be held
 * to. The second tries the first thread past each limit that was found. */
void lca_witness_assertion(ptx_analysis *analysis, ptx_value side, int64_t least, int64_t most);
void lca_witness_overruns(ptx_analysis *analysis);

/* guesses.c. What the kernel declares overrules a guess, and a fixed side makes limits needless. */
void lca_ptx_settle_limits(ptx_analysis *analysis);

/* sides.c, once the sides are settled. */
void lca_ptx_find_tiles(ptx_analysis *analysis);

/* mapping.c */
uint32_t lca_ptx_find_flat_axes(ptx_analysis *analysis);
void lca_ptx_find_mapping(ptx_analysis *analysis);

/* results.c */
void lca_ptx_find_dependent_results(ptx_analysis *analysis);

/* guesses.c: takes back the words for limits that did not last. */
void lca_ptx_drop_idle_guesses(ptx_analysis *analysis);

/* guesses.c: takes back the guesses that the proof answers. */
void lca_ptx_defer_to_proof(ptx_analysis *analysis);

/* rates.c */
ptx_rate lca_ptx_rate(ptx_analysis *analysis, const ptx_node *node, const ptx_guard *guards);

/* regions.c. The second gives the region for a rate, and the runs of it that the rate makes. */
void lca_ptx_find_regions(ptx_analysis *analysis);
uint32_t lca_ptx_region_of(lca_traits *traits, const ptx_rate *rate, float *runs);

/* accesses.c */
void lca_ptx_find_accesses(ptx_analysis *analysis);

/* ---- guesses.c: saying what was seen, at an instruction ---- */

typedef struct ptx_name_text {
    char text[40];
} ptx_name_text;

/* The latest words for a guess replace the earlier ones. */
void lca_suggest(ptx_analysis *analysis, lca_guess guess, uint32_t at, const char *format, ...)
    LCA_PRINTF(4, 5);
void lca_word_finding(const ptx_analysis *analysis, char why[CODE_WHY_BYTES], uint32_t at,
                      const char *format, va_list arguments) LCA_PRINTF(4, 0);
/* GUESS_POW2 or GUESS_SQUARE. */
void lca_need_shape(ptx_analysis *analysis, lca_guess shape, uint32_t at, const char *seen);
void lca_need_multiple(ptx_analysis *analysis, int64_t threads, uint32_t at, const char *seen);

/* A variable's name in the source. */
ptx_name_text lca_array_name(const ptx_analysis *analysis, ptx_value variable);

static inline ptx_where where_is(const ptx_analysis *analysis, uint32_t at)
{
    const ptx_code *code = &analysis->code;
    return lca_ptx_where(analysis->module,
                         at < code->instruction_count ? &code->instructions[at] : NULL);
}

/* An instruction on the line that begins a loop. */
static inline uint32_t loop_test(const ptx_loop *loop)
{
    return loop->header->previous[loop->header->previous_count - 1]->end - 1;
}

/* ---- guards.c: what conditions say about a thread's place in its block ---- */

#define UNBOUNDED INT64_MAX

const ptx_guard *lca_guard_add(ptx_arena *arena, const ptx_guard *guards, ptx_value condition,
                               uint32_t at);

/* The greatest and least that a value can be under the guards; UNBOUNDED or -UNBOUNDED if only
 * the launch or a run-time value limits it. */
int64_t lca_guard_greatest(ptx_analysis *analysis, const ptx_guard *guards, ptx_value value);
int64_t lca_guard_least(ptx_analysis *analysis, const ptx_guard *guards, ptx_value value);

/* Whether the guards keep out the block's later threads along an axis, by any limit at all. */
bool lca_guard_limits_threads(ptx_analysis *analysis, const ptx_guard *guards, uint32_t axis);

/* n under a guard of threadIdx.x % n == 0, and otherwise 1. */
int64_t lca_guard_one_in(const ptx_analysis *analysis, const ptx_guard *guards);

/* Whether the guards allow for the size of the block, as `if (blockDim.x >= 256)` does. */
bool lca_guard_minds_block(const ptx_guard *guards);

/* LCA_PER_BLOCK with a count of threads, LCA_PER_WARP, or else LCA_PER_THREAD. */
lca_scope lca_guard_scope(ptx_analysis *analysis, const ptx_guard *guards, uint32_t *count);

/* The variable that an address lies in, or NULL. */
ptx_value lca_address_variable(ptx_value address);

static inline bool is_warp_index(ptx_value atom)
{
    return atom->kind == VALUE_QUOTIENT && depends_on(atom, ON_THREADS) &&
           is_the_number(atom->b, WARP);
}

static inline ptx_value interior(ptx_analysis *analysis, ptx_value value)
{
    return lca_value_form(analysis->pool, value, FORM_INTERIOR);
}

static inline bool is_live(const ptx_analysis *analysis, const ptx_use *use)
{
    return !analysis->nodes[use->node->index].is_leftover;
}

/* Limits that are 0 are not set. These two say whether the limit moved. */
static inline bool lower_limit(uint32_t *limit, int64_t value)
{
    bool moves = value > 0 && value <= LARGEST_BLOCK && (!*limit || value < *limit);
    *limit = moves ? (uint32_t)value : *limit;
    return moves;
}

static inline bool raise_limit(uint32_t *limit, int64_t value)
{
    bool moves = value > *limit && value <= LARGEST_BLOCK;
    *limit = moves ? (uint32_t)value : *limit;
    return moves;
}

/* Machine instructions of all kinds, and how many of them are of the two slow kinds. */
typedef struct ptx_cost {
    float instructions;
    float fp64;
    float special;
} ptx_cost;

ptx_cost lca_ptx_cost(const ptx_instruction *instruction);

#endif
