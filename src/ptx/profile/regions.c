/* Adding up the work of the nodes that run equally often. */
#include "ptx/profile/analysis.h"

/* Higher for a region that can better stand for the wanted one; 4 if it is that one. */
static int likeness(const lca_region *region, const lca_region *wanted)
{
    bool same_trips = region->trips[0] == wanted->trips[0] && region->trips[1] == wanted->trips[1];
    int score = 2 * (region->scope == wanted->scope) + same_trips;
    return score + (score == 3 && region->count == wanted->count);
}

uint32_t lca_ptx_region_of(lca_traits *traits, const ptx_rate *rate, float *runs)
{
    /* The last few places are kept for kinds of region that no other can stand for. */
    const uint32_t kept = 4;
    uint32_t best = 0;
    int best_likeness = -1;
    for (uint32_t i = 0; i < traits->region_count; i++) {
        if (likeness(&traits->regions[i], &rate->region) > best_likeness) {
            best_likeness = likeness(&traits->regions[i], &rate->region);
            best = i;
        }
    }
    if (best_likeness < 4 &&
        traits->region_count + (best_likeness == 3 ? kept : 0) < LCA_MAX_REGIONS) {
        best = traits->region_count++;
        traits->regions[best] = rate->region;
    }
    *runs = rate->share * (rate->region.count / traits->regions[best].count);
    return best;
}

static void add_instruction(const ptx_analysis *analysis, uint32_t index, lca_region *region,
                            float runs)
{
    const ptx_instruction *instruction = &analysis->code.instructions[index];
    ptx_cost cost = lca_ptx_cost(instruction);
    region->instructions += runs * cost.instructions;
    region->fp64 += runs * cost.fp64;
    region->special += runs * cost.special;
    /* Local memory stays in the same cache that shared memory is carved from. */
    if (analysis->spaces[index] == SPACE_SHARED || analysis->spaces[index] == SPACE_LOCAL)
        *(instruction->op == OP_ATOMIC ? &region->shared_atomics : &region->shared_accesses) +=
            runs;
    if (instruction->op == OP_SHUFFLE)
        region->shuffles += runs;
    if (instruction->op == OP_BARRIER)
        region->barriers += runs;
}

void lca_ptx_find_regions(ptx_analysis *analysis)
{
    for (uint32_t n = 0; n < analysis->flow.node_count; n++) {
        const ptx_node *node = analysis->flow.nodes[n];
        const ptx_node_facts *facts = &analysis->nodes[n];
        if (facts->weight == 0)
            continue;
        ptx_rate rate = lca_ptx_rate(analysis, node, facts->guards);
        float runs = 0;
        lca_region *region =
            &analysis->traits.regions[lca_ptx_region_of(&analysis->traits, &rate, &runs)];
        for (uint32_t i = node->first; i < node->end; i++)
            add_instruction(analysis, i, region, runs);
        region->memory_waits += runs * facts->memory_waits;
        region->divergent_branches += facts->diverges ? runs : 0;
    }
}
