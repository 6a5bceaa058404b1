/* A kernel's control flow: its basic blocks, which dominates which, and its loops.
 * A basic block is called a node here, since a block is made of threads. */
#ifndef LCA_PTX_IR_FLOW_H
#define LCA_PTX_IR_FLOW_H

#include "ptx/ir/instructions.h"

enum { TAKEN = 0, NOT_TAKEN = 1 };

typedef struct ptx_loop ptx_loop;

typedef struct ptx_node {
    uint32_t index; /* Every edge leads to a higher one, unless it closes a loop. */
    uint32_t first; /* Its instructions. */
    uint32_t end;
    struct ptx_node *next[2]; /* By TAKEN and NOT_TAKEN; NULL where there is no edge. */
    struct ptx_node **previous;
    uint32_t previous_count;
    uint32_t place_in_next[2]; /* Where each of the next nodes lists this one as previous. */
    uint32_t entries;          /* Of those, the ones that come before it. They are listed first. */
    struct ptx_node *dominator;
    uint32_t subtree_first; /* The nodes that it dominates have the numbers in this range. */
    uint32_t subtree_size;
    ptx_loop *loop; /* The innermost. */
} ptx_node;

/* The first loop is the whole kernel, and a loop comes after its parent. */
struct ptx_loop {
    uint32_t index;
    uint32_t depth;
    ptx_loop *parent;
    ptx_node *header;
    ptx_node **nodes; /* In order, with those of inner loops. */
    uint32_t node_count;
};

typedef struct ptx_flow {
    ptx_node **nodes; /* Those that can be reached. */
    uint32_t node_count;
    ptx_loop *loops;
    uint32_t loop_count;
    bool is_tangled; /* A cycle has two entries, so it is taken to run once. */
} ptx_flow;

/* False if the arena failed, or if there are too many nodes or loops nest too deeply. */
bool lca_ptx_flow(ptx_arena *arena, const ptx_code *code, ptx_flow *flow);

static inline bool dominates(const ptx_node *a, const ptx_node *b)
{
    return b->subtree_first >= a->subtree_first &&
           b->subtree_first < a->subtree_first + a->subtree_size;
}

static inline bool loop_holds(const ptx_loop *loop, const ptx_node *node)
{
    const ptx_loop *inner = node->loop;
    while (inner->depth > loop->depth)
        inner = inner->parent;
    return inner == loop;
}

#endif
