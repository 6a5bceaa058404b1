/* What the parts of the prover share. docs/safety.md has the argument.
 *
 *   prove.c       turns away what is not known, tries each view, and words the result
 *   walk.c        follows the control flow, and finds when each instruction runs
 *   execute.c     gives each instruction's results as expressions, and reports its effect
 *   arithmetic.c  integer instructions
 *   bounds.c      past which index an effect cannot happen
 *   sweep.c       the proof for a stride loop
 *   races.c       withholds a proof where threads seem to meet in memory */
#ifndef LCA_PTX_PROVE_PROVER_H
#define LCA_PTX_PROVE_PROVER_H

#include "ptx/ir/ssa.h"
#include "ptx/prove/expr.h"
#include "ptx/prove/formula.h"
#include "ptx/prove/proof.h"

enum { MAX_UNROLLED = 32 };

/* What an index along x counts. */
typedef enum prover_unit {
    UNIT_THREAD,
    UNIT_WARP,  /* Blocks are whole warps, and the lane is a value of its own. */
    UNIT_COLUMN /* The threads of one block. The grid is fixed, so the block's index is a value. */
} prover_unit;

/* A family of launches, within which a proof is tried. */
typedef struct prover_view {
    prover_unit unit;
    bool is_flat;        /* There is one thread along y and z. */
    int turned[2];       /* If flat, the axes that play x for the block and for the grid. */
    uint32_t block_axes; /* A bit for each axis on which nothing may change. */
} prover_view;

typedef enum effect_kind {
    EFFECT_READ, /* It may fault. */
    EFFECT_WRITE,
    EFFECT_UPDATE,  /* An atomic, a call or a trap. */
    EFFECT_PRIVATE, /* It cannot fault, and no thread outside the warp can tell. */
    EFFECT_LOOP     /* One more trip, with what it carries. It may never end. */
} effect_kind;

typedef struct prover_effect {
    effect_kind kind;
    expr what; /* Every value that it uses. For a read, the value read. */
    expr address;
    expr stored;
} prover_effect;

typedef struct prover_obstacle {
    const char *before; /* NULL if there is none. The name goes between the two. */
    ptx_span name;
    const char *after;
    const ptx_instruction *at;
    bool is_split;
} prover_obstacle;

typedef struct prover_sweep prover_sweep;
typedef struct prover_access prover_access;

/* One walk, or the walks of one sweep. */
typedef struct prover {
    const ptx_code *code;
    const ptx_flow *flow;
    const ptx_ssa *ssa;
    prover_view view;
    expr_pool pool;
    expr registers[OPERAND_LANE + 1][AXES]; /* From OPERAND_THREAD on. */
    uint32_t varying; /* What differs between the launches compared, for the same work. */
    prover_sweep *sweep;

    expr *values;     /* By definition. */
    expr (*edges)[2]; /* By node: when each of its edges is taken. */
    expr reach;       /* When the current instruction runs. */
    uint32_t loop;    /* The innermost loop that is walked as a whole, not in rounds. */
    uint32_t writes;  /* So far, or in a sweep the effects of this element so far. */
    const ptx_instruction *at;
    prover_access *accesses;
    uint32_t access_count;

    prover_obstacle obstacle;
    uint32_t hazards;
    uint32_t carried; /* What loops carry, and addresses written, depend on. */
    uint32_t written;
    uint64_t max_threads;
    uint64_t max_index;

    /* What a walk finds outside a sweep. */
    uint8_t *strides;        /* By loop: a bit for each axis by whose count it steps. */
    uint32_t unrolled[AXES]; /* The most elements that a round of such a loop seems to take. */
    const ptx_instruction *counted[AXES];   /* The first effect that depends on the count. */
    const ptx_instruction *unguarded[AXES]; /* The first that has no bound. */
    uint32_t tested, runs_off;              /* A bit for each axis, as in lca_proof_axis. */
    expr bounds[AXES];                      /* Of all the others, or NULL if there are none. */
    uint32_t per_thread[AXES];
    bool is_warp_per_row;
    bool seems_to_reduce;
    bool steps_blindly; /* A loop strides by a literal or an argument. */
} prover;

/* walk.c. Start a prover whose code, flow, ssa, view and strides are set. `swept` is the axis of a
 * sweep, or -1. */
void lca_prover_start(prover *p, ptx_arena *arena, int swept);
void lca_prover_walk(prover *p, expr given);
void lca_prover_fail(prover *p, const char *obstacle);
void lca_prover_note(prover *p, prover_effect effect);

/* Walks a loop once from the values of its phis, and gives when it goes round again. */
expr lca_prover_round(prover *p, const ptx_loop *loop, expr entry);

/* A phi's value when its node is reached by the edges that enter a loop, or else that close it. */
expr lca_prover_join(prover *p, uint32_t phi, expr reach, bool closes_loop);

static inline bool prover_stopped(const prover *p)
{
    return p->obstacle.before || p->pool.is_spent;
}

/* execute.c */
void lca_prover_execute(prover *p, const ptx_instruction *instruction);

/* arithmetic.c. The integer that some bits of a value spell. */
expr lca_prover_integer(prover *p, expr value, uint32_t bits, bool is_signed);

/* The result of an instruction with one result and at most three sources; NULL if not followed. */
expr lca_prover_compute(prover *p, const ptx_instruction *instruction, const expr sources[3]);

/* bounds.c. The index along the axis is below the result wherever the truth holds. NULL if no
 * such bound is seen. */
expr lca_prover_bound(prover *p, expr truth, int axis);
expr lca_prover_greatest(prover *p, expr a, expr b);

/* Writes no steps if it would take too many. */
void lca_prover_compile(const prover *p, expr bound, int axis, lca_proof_axis *formula);

/* races.c. The check takes the index of a sweep, or NULL. */
void lca_races_note(prover *p, prover_effect effect);
void lca_races_check(prover *p, expr index);

/* sweep.c. With a started prover, proves that any count along the axis does the same work, or sets
 * the obstacle. */
void lca_sweep_prove(prover *p, int axis, uint32_t unrolled);
void lca_sweep_note(prover *p, prover_effect effect);

/* False if it is not a stride loop of this sweep. */
bool lca_sweep_loop(prover *p, const ptx_loop *loop, expr entry);

/* The element that a round is at; NULL outside a sweep or, if `in_round`, outside a round. */
expr lca_sweep_element(prover *p, bool in_round);

/* What the number of elements that a thread takes says of a value. Each is NULL if nothing. */
expr lca_sweep_negative(prover *p, expr value);
expr lca_sweep_quotient(prover *p, expr dividend, expr divisor, uint32_t bits);
expr lca_sweep_remainder(prover *p, expr value, uint32_t bits);

#endif
