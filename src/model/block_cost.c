#include "model/block_cost.h"

#include "base/arithmetic.h"
#include "model/constants.h"

enum { L2_SLICES = 32 };

typedef struct costing {
    const lca_machine *machine;
    const lca_geometry *geometry;
    const lca_workload *workload;
    unsigned without;
    lca_runs runs[LCA_SCOPES];
    lca_block_cost cost;
} costing;

/* Rises from 0 to 1 as a working set outgrows a cache. */
static lca_lanes miss_share(lca_lanes bytes, lca_lanes capacity)
{
    lca_lanes ratio = LEAST(MOST(bytes / capacity, 1e-3F), 1e4F);
    ratio *= ratio;
    ratio *= ratio;
    return ratio / (1 + ratio);
}

static bool is_one_lane(const lca_stream *stream)
{
    return stream->scope == LCA_PER_WARP ||
           (stream->scope == LCA_PER_BLOCK && stream->stride[0] == 0);
}

static lca_footprint footprint(const costing *c, const lca_stream *stream, bool whole_block)
{
    const lca_geometry *g = c->geometry;
    if (is_one_lane(stream) || (c->without & LCA_CAUSE_LAYOUT))
        return (lca_footprint){LANES(1), LANES(1), LANES(1)};
    if (!whole_block)
        return lca_footprint_of(stream, g->warp);
    const lca_lanes box[3] = {g->block[0] + stream->reach[0], g->block[1] + stream->reach[1],
                              g->block[2] + stream->reach[2]};
    lca_footprint touched = lca_footprint_of(stream, box);
    if (stream->star) {
        /* Its arms leave the corners of the box out. */
        lca_lanes across = stream->reach[1] / g->block[1];
        lca_lanes deep = stream->reach[2] / g->block[2];
        lca_lanes share = (1 + across + deep) / ((1 + across) * (1 + deep));
        touched.sectors *= share;
        touched.lines *= share;
    }
    return touched;
}

/* Bytes that an SM's blocks need to find in L1 again. */
static lca_lanes live_bytes(const costing *c)
{
    lca_lanes bytes = LANES(0);
    for (uint32_t i = 0; i < c->workload->stream_count && !(c->without & LCA_CAUSE_CACHE); i++) {
        const lca_stream *stream = &c->workload->streams[i];
        if (stream->reread)
            bytes = MOST(bytes, c->runs[stream->scope].warps * (LCA_WARP * stream->width));
        else if (stream->live > 0)
            bytes += stream->live * LCA_LINE * footprint(c, stream, true).lines;
    }
    return bytes * c->geometry->resident;
}

/* What one warp's atomic takes of the L2 slices that hold its addresses. */
static float atomic_time(const costing *c, const lca_stream *stream)
{
    bool floats = stream->kind == LCA_FLOAT_ATOMIC;
    float one = floats ? lca_fit.atomic_float : lca_fit.atomic_integer;
    if (is_one_lane(stream))
        return one;
    if (stream->stride[0] == 0)
        return floats ? LCA_WARP * one : one;
    float lines = stream->scope == LCA_PER_BLOCK ? c->workload->block_items / LCA_WARP : 1;
    return lca_fit.atomic_line / lca_minf(lca_maxf(lines, 1), L2_SLICES);
}

static void add_requests(costing *c, const lca_stream *stream, lca_lanes requests)
{
    lca_footprint warp = footprint(c, stream, false);
    float per_row = stream->same_banks ? lca_fit.l1_conflict : lca_fit.l1_tag;
    c->cost.l1 += requests * (lca_fit.l1_access +
                              MOST((warp.rows - 1) * per_row, (warp.lines - 1) * lca_fit.l1_tag));
    if (stream->kind != LCA_LOAD)
        c->cost.link +=
            requests * (warp.lines * lca_fit.store_line + warp.sectors * lca_fit.store_sector);
    if (stream->contended && stream->scope != LCA_PER_ELEMENT)
        c->cost.atomics += requests * atomic_time(c, stream);
}

/* Returns how long a round trip to memory takes, on average. */
static lca_lanes add_streams(costing *c)
{
    const lca_geometry *g = c->geometry;
    const lca_machine *machine = c->machine;
    lca_lanes l1_bytes = MOST(machine->l1_bytes - g->resident * g->smem, 16384) * lca_fit.usable_l1;
    lca_lanes l2_bytes = LANES(machine->l2_bytes * lca_fit.usable_l2);
    lca_lanes live = live_bytes(c);
    lca_lanes l1_lost = miss_share(live, l1_bytes);
    lca_lanes uncached = miss_share(LANES(c->workload->bytes), l2_bytes);
    lca_lanes warp_share =
        g->warp[0] * g->warp[1] * g->warp[2] / (g->block[0] * g->block[1] * g->block[2]);
    lca_lanes loads = LANES(1e-9F);
    lca_lanes beyond_l1 = loads * lca_fit.l2_latency;
    for (uint32_t i = 0; i < c->workload->stream_count; i++) {
        const lca_stream *stream = &c->workload->streams[i];
        lca_lanes runs = c->runs[stream->scope].warps;
        lca_lanes requests = runs * stream->instructions;
        lca_lanes in_dram =
            stream->reread ? uncached * miss_share(live * machine->sms, l2_bytes) : uncached;
        add_requests(c, stream, requests);
        lca_footprint block = footprint(c, stream, true);
        lca_lanes skipped =
            MOST(block.lines * (LCA_LINE / (float)LCA_SECTOR) / block.sectors - 1, 0);
        c->cost.dram += stream->bytes * in_dram * (1 + lca_fit.partial_line * skipped);
        if (stream->kind != LCA_LOAD)
            continue;
        /* The block's warps share what they load, for as long as L1 keeps it. */
        float fresh = stream->reread ? 0 : stream->fresh;
        lca_lanes missed = fresh + (1 - fresh) * l1_lost;
        c->cost.link += runs * warp_share * stream->footprints * missed *
                        (block.lines * lca_fit.load_line + block.sectors * lca_fit.load_sector);
        loads += requests;
        beyond_l1 += requests * missed * (lca_fit.l2_latency + in_dram * lca_fit.dram_latency);
    }
    c->cost.dram /= g->blocks * (machine->bytes_per_ns * lca_fit.usable_bandwidth);
    return lca_fit.l1_latency + beyond_l1 / loads;
}

/* An unrolled loop overlaps its loads, but the trips that are left over wait one by one. */
static lca_lanes serial_waits(float waits, lca_lanes trips)
{
    if (waits < 1e-6F || waits >= 1)
        return waits * trips;
    return waits * trips + LEAST(trips, 0.5F / waits) * (1 - waits);
}

static void add_work(costing *c, lca_lanes round_trip)
{
    const lca_geometry *g = c->geometry;
    bool diverges = g->dims > 1 && !(c->without & LCA_CAUSE_DIVERGENCE);
    lca_lanes outline = diverges ? g->warp[0] + g->warp[1] + g->warp[2] : LANES(0);
    bool padded = g->dims > 1 && c->workload->halo > 0 && !(c->without & LCA_CAUSE_LAYOUT);
    lca_lanes shared_access = lca_fit.l1_access + WHERE(g->side[0] < (float)LCA_WARP,
                                                        padded ? lca_fit.tile_conflict : 0, 0);
    lca_lanes issue = LANES(0);
    lca_lanes fp64 = LANES(0);
    lca_lanes special = LANES(0);
    lca_lanes latency = LANES(0);
    for (int scope = 0; c->workload->scopes >> scope; scope++) {
        const lca_work *work = &c->workload->work[scope];
        lca_runs runs = c->runs[scope];
        if (!(c->workload->scopes >> scope & 1))
            continue;
        issue += runs.warps * (work->instructions + outline * lca_fit.divergence * work->divergent);
        fp64 += runs.warps * work->fp64;
        special += runs.warps * work->special;
        c->cost.l1 += runs.warps * work->shared * shared_access;
        latency += runs.depth * (work->instructions * lca_fit.instruction_latency +
                                 work->shared * lca_fit.shared_latency +
                                 work->barriers * lca_fit.barrier_latency);
        latency += round_trip * (scope == LCA_PER_ELEMENT ? serial_waits(work->waits, runs.depth)
                                                          : work->waits * runs.depth);
    }
    c->cost.issue =
        MOST(issue * (lca_fit.issue * c->machine->issue_scale),
             MOST(fp64 * (lca_fit.fp64 * c->machine->fp64_scale), special * lca_fit.special));
    if (!(c->without & LCA_CAUSE_LATENCY))
        c->cost.latency = latency * (1 + lca_fit.straggle * MOST(g->log_threads - 5, 0)) +
                          lca_fit.block_turnover + g->warps * lca_fit.warp_start;
}

lca_block_cost lca_block_cost_of(const lca_machine *machine, const lca_geometry *geometry,
                                 const lca_workload *workload, unsigned without)
{
    costing c; /* Clearing all of it would take a tenth of the model's time. */
    c.machine = machine;
    c.geometry = geometry;
    c.workload = workload;
    c.without = without;
    c.cost = (lca_block_cost){0};
    for (int scope = 0; scope < LCA_SCOPES; scope++) {
        bool counts = workload->scopes >> scope & 1 &&
                      (scope == LCA_PER_ELEMENT || !(without & LCA_CAUSE_FIXED_WORK));
        c.runs[scope] = counts ? lca_scope_runs(geometry, workload, scope) : (lca_runs){0};
    }
    add_work(&c, add_streams(&c));
    return c.cost;
}
