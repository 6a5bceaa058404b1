/* Why one launch beats another: the cause whose absence closes most of the gap between them. */
#include "base/arithmetic.h"
#include "model/geometry.h"

/* The lanes of the two launches. */
enum { FAST, SLOW };

static float gap_without(const lca_model *model, lca_candidate pair[2], unsigned without)
{
    lca_model_time(model, pair, 2, without, NULL);
    /* A cause that overturns the gap explains it no better than one that closes it. */
    return lca_maxf(pair[SLOW].microseconds / pair[FAST].microseconds - 1, 0);
}

/* The first of those that do equally well. Leaving the layout out makes all memory cheap, which
 * closes other causes' gaps too, so it comes first only where the warps differ in shape. */
static unsigned chief_cause(const lca_model *model, lca_candidate pair[2], bool by_layout)
{
    unsigned chief = 0;
    float narrowest = gap_without(model, pair, 0) * 0.9F;
    for (unsigned next = by_layout ? 1 : 2; next <= 2 * LCA_CAUSE_CACHE && narrowest > 0;
         next *= 2) {
        unsigned cause = next > LCA_CAUSE_CACHE ? LCA_CAUSE_LAYOUT : next;
        float gap = gap_without(model, pair, cause);
        if (gap < narrowest) {
            chief = cause;
            narrowest = gap;
        }
    }
    return chief;
}

static float change(lca_lanes value)
{
    return value[FAST] / value[SLOW];
}

/* The stream whose lines per warp fall most, or NULL. */
static const lca_stream *most_improved(const lca_workload *workload, const lca_geometry *g)
{
    const lca_stream *best = NULL;
    float best_gain = 0;
    for (uint32_t i = 0; i < workload->stream_count; i++) {
        const lca_stream *stream = &workload->streams[i];
        lca_lanes lines = lca_footprint_of(stream, g->warp).lines;
        float gain = stream->instructions * (lines[SLOW] - lines[FAST]);
        if (gain > best_gain) {
            best = stream;
            best_gain = gain;
        }
    }
    return best;
}

/* False if the warps have the same shape, and layout has nothing to say. */
static bool tell_layout(const lca_model *model, const lca_geometry *g, lca_text *clause)
{
    static const char *const kinds[] = {"loads", "stores", "atomics", "atomics"};
    const lca_stream *stream = model->from_traits ? most_improved(&model->scenarios[0], g) : NULL;
    int shrunk = 0;
    int grown = 0;
    for (int axis = 1; axis < 3; axis++) {
        shrunk = change(g->warp[axis]) < change(g->warp[shrunk]) ? axis : shrunk;
        grown = change(g->warp[axis]) > change(g->warp[grown]) ? axis : grown;
    }
    if (shrunk == grown)
        return false;
    if (g->dims == 1 && (!stream || change(g->warp[0]) > 1))
        return false;
    if (g->dims == 1)
        lca_text_add(clause, "%s are strided, so part of a warp has fewer lines to wait for",
                     kinds[stream->kind]);
    else if (stream)
        lca_text_add(clause, "%s are strided along %c, so warps lie along %c", kinds[stream->kind],
                     "xyz"[shrunk], "xyz"[grown]);
    else if (model->from_traits)
        lca_text_add(clause, "a block of this shape shares more of what it loads");
    else if (grown == 0)
        lca_text_add(clause, "arrays usually run along x, so warps lie along x");
    else
        lca_text_add(clause, "squarer warps lose less if some array runs along %c", "xyz"[grown]);
    return true;
}

static const char *fixed_work(const lca_model *model, const lca_geometry *g)
{
    const lca_workload *workload = &model->scenarios[0];
    if (!model->from_traits)
        return "with fewer blocks, any work that is done once a block is done less often";
    for (uint32_t i = 0; i < workload->stream_count; i++)
        if (workload->streams[i].kind >= LCA_ATOMIC &&
            workload->streams[i].scope != LCA_PER_ELEMENT)
            return "every block ends with atomics on the same addresses, so fewer are made";
    if (workload->scopes >> LCA_PER_HALVING & 1 && change(g->threads) < 1)
        return "a smaller block's reduction has fewer steps";
    if (change(g->blocks * g->warps) < 0.9F)
        return "each thread has work to do besides its loop, so fewer threads are better";
    return "work that is done once a block or tile is done less often";
}

static const char *cache_use(const lca_workload *workload, const lca_geometry *g)
{
    for (const lca_stream *stream = workload->streams;
         stream < workload->streams + workload->stream_count; stream++)
        if (stream->kind == LCA_STORE &&
            stream->instructions > stream->footprints * stream->fresh &&
            lca_footprint_of(stream, g->warp).lines[SLOW] > 2)
            return "fewer warps store at once, so L1 can join the parts of each sector";
    return "what the resident blocks read again stays in cache";
}

static const char *words_for(const lca_model *model, const lca_geometry *g, unsigned cause)
{
    bool each = model->inputs->problem.mapping == LCA_MAPPING_EACH;
    if (cause == LCA_CAUSE_FIXED_WORK)
        return fixed_work(model, g);
    if ((each || g->body_trips[SLOW] <= 1) && change(g->blocks * g->threads) < 0.85F)
        return "fewer threads fall beyond the problem's edge";
    if (cause == LCA_CAUSE_BLOCK_STARTS)
        return "the GPU starts blocks one at a time, and there are fewer to start";
    if (cause == LCA_CAUSE_DIVERGENCE)
        return "threads loop for different lengths, and those of a squarer warp differ less";
    if (cause == LCA_CAUSE_CACHE)
        return cache_use(&model->scenarios[0], g);
    if (cause == LCA_CAUSE_LAYOUT && g->dims > 1)
        return "a block of this shape shares more of what it loads";
    if (cause == LCA_CAUSE_LAYOUT && change(g->threads) > 1 && change(g->busy_sms) <= 1)
        return "a larger block shares more of what it loads";
    if (g->blocks[SLOW] < model->machine.sms && change(g->blocks) > 1)
        return each ? "the problem is small, and smaller blocks reach more SMs"
                    : "more blocks reach more SMs";
    if (cause == LCA_CAUSE_LATENCY && change(g->body_trips) < 1)
        return "more threads share the loop, so more loads are in flight";
    if (cause == LCA_CAUSE_LATENCY && change(g->blocks_per_sm * g->warps) > 1)
        return "more warps are resident to hide memory latency";
    if (g->on_busiest[SLOW] > 4 * g->blocks_per_sm[SLOW] && change(g->threads) < 1)
        return "a block holds its place until its last warp ends, and smaller ones end sooner";
    if (cause == LCA_CAUSE_LATENCY && change(g->blocks) < 1)
        return "each SM has fewer blocks to start and finish";
    return "blocks divide more evenly over the SMs, so the last wave wastes less";
}

void lca_model_compare(const lca_model *model, const lca_candidate *faster,
                       const lca_candidate *slower, lca_text *clause)
{
    lca_candidate pair[] = {*faster, *slower};
    lca_geometry geometry;
    lca_geometry_of(model, pair, 2, &geometry);
    bool by_layout = change(geometry.warp[0]) != 1 || change(geometry.warp[1]) != 1;
    unsigned cause = chief_cause(model, pair, by_layout);
    if (cause != LCA_CAUSE_LAYOUT || !tell_layout(model, &geometry, clause))
        lca_text_add(clause, "%s", words_for(model, &geometry, cause));
}
