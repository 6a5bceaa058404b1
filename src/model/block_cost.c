#include "model/block_cost.h"

#include "base/arithmetic.h"
#include "model/constants.h"

/* How many lines a warp's stores span where merging_warps holds. */
#define MERGING_LINES 6.0F

typedef struct costing {
    const lca_machine *machine;
    const lca_geometry *geometry;
    const lca_workload *workload;
    unsigned without;
    lca_runs runs[LCA_SCOPES];
    lca_footprint of_block[LCA_MAX_STREAMS];
    lca_lanes misses[LCA_SCOPES]; /* Loads of one warp that go to L2, in one run of a scope... */
    lca_lanes far_misses[LCA_SCOPES]; /* ...and those of them that go on to DRAM. */
    lca_lanes turns;                  /* The least time that a loop's stores to one place take. */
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
    if (!whole_block) {
        lca_footprint touched = lca_footprint_of(stream, g->warp);
        lca_lanes lanes = g->warp[0] * g->warp[1] * g->warp[2];
        if (stream->window > 0)
            return (lca_footprint){LEAST(touched.sectors, lanes), LEAST(touched.lines, lanes),
                                   touched.rows};
        return touched;
    }
    if (stream->by_column)
        return lca_footprint_of(stream, (lca_lanes[3]){g->warp[0], g->warps, LANES(1)});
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
    if (stream->window > 0) {
        lca_lanes accesses = g->block[0] * g->block[1] * g->block[2] / stream->fresh;
        touched.sectors = touched.sectors * accesses / (touched.sectors + accesses);
        touched.lines = touched.lines * accesses / (touched.lines + accesses);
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
        else
            bytes += stream->live * LCA_LINE * c->of_block[i].lines;
    }
    return bytes * c->geometry->resident;
}

/* What one warp's atomic takes of the L2 slices that hold its addresses. Lanes on one address take
 * turns, and different lines go side by side. */
static lca_lanes atomic_time(const costing *c, const lca_stream *stream, lca_footprint warp)
{
    const lca_geometry *g = c->geometry;
    float one = stream->kind == LCA_FLOAT_ATOMIC ? lca_fit.atomic_float : lca_fit.atomic_integer;
    float lines = stream->bytes / LCA_LINE;
    float at_once =
        lca_minf(1 + lca_maxf(lines - 1, 0) * lca_fit.atomic_spread, lca_fit.atomic_slices);
    if (is_one_lane(stream))
        return LANES(stream->same_for_blocks ? one : 0);
    if (stream->scope == LCA_PER_BLOCK)
        return LANES(stream->same_for_blocks ? lca_fit.atomic_line / at_once : 0);
    lca_lanes turns = LANES(1);
    for (int axis = 0; axis < 3 && !(c->without & LCA_CAUSE_LAYOUT); axis++)
        turns *= stream->stride[axis] > 0 ? LANES(1) : g->warp[axis];
    /* The compiler sums a warp's integers first, where it can see that they share an address. */
    if (stream->kind == LCA_ATOMIC && stream->stride[stream->axes[2]] == 0)
        turns = LANES(1);
    return turns * warp.lines * (one / at_once);
}

/* Stores to one sector leave L1 as one, unless other warps' push the first one out. A block's warps
 * store at about the same time, and those of other blocks less so. */
static lca_lanes unmerged_share(const costing *c, lca_footprint warp)
{
    const lca_geometry *g = c->geometry;
    if (c->without & LCA_CAUSE_CACHE)
        return LANES(0);
    lca_lanes doublings = lca_fit.merging_blocks * lca_lanes_log2(g->resident) +
                          lca_fit.merging_edge * lca_lanes_log2(warp.lines / MERGING_LINES);
    lca_lanes crowd = LEAST(g->warps, g->body_warps) / lca_fit.merging_warps *
                      lca_lanes_exp2(LEAST(doublings, 30));
    return crowd * crowd / (crowd * crowd + 1);
}

static void add_stores(costing *c, uint32_t index, lca_footprint warp)
{
    const lca_geometry *g = c->geometry;
    const lca_stream *stream = &c->workload->streams[index];
    lca_lanes sent = LANES(stream->footprints * stream->fresh);
    if (stream->instructions > sent[0])
        sent += (stream->instructions - sent) * unmerged_share(c, warp);
    sent *= c->runs[stream->scope].warps;
    c->cost.link += sent * (warp.lines * lca_fit.store_line + warp.sectors * lca_fit.store_sector);
    c->cost.l2 +=
        sent * (warp.lines * lca_fit.l2_store_line + warp.sectors * lca_fit.l2_store_sector);
    /* Parts of a line that one block stores arrive together, and L2 joins them. */
    lca_footprint block = c->of_block[index];
    lca_lanes rest = MOST(1 - block.sectors * LCA_SECTOR / (block.lines * LCA_LINE), 0);
    lca_lanes parts =
        MOST(warp.sectors - g->warp[0] * g->warp[1] * g->warp[2] * stream->width / LCA_SECTOR, 0);
    c->cost.l2 += sent * parts * rest * lca_fit.l2_store_apart;
    if (stream->kind >= LCA_ATOMIC)
        c->cost.atomics += sent * atomic_time(c, stream, warp);
    /* Warps that keep writing parts of one sector take turns at its line. */
    if (stream->rewrites > 0 && stream->stride[0] > 0) {
        lca_lanes writers = LCA_LINE / (g->warp[0] * stream->stride[0]);
        lca_lanes turn = lca_fit.part_sector + lca_fit.line_turn * writers;
        c->turns = MOST(c->turns,
                        WHERE(writers > LCA_LINE / (float)LCA_SECTOR, stream->rewrites * turn, 0));
    }
}

/* How a workload fares in the caches, as shares from 0 to 1. */
typedef struct caching {
    lca_lanes l1_bytes;
    lca_lanes l1_lost; /* Of what L1 should have kept. */
    lca_lanes in_dram; /* Of what L1 misses. */
} caching;

static void add_loads(costing *c, uint32_t index, lca_footprint warp, const caching *cache)
{
    const lca_geometry *g = c->geometry;
    const lca_stream *stream = &c->workload->streams[index];
    lca_footprint block = c->of_block[index];
    lca_lanes warp_share =
        g->warp[0] * g->warp[1] * g->warp[2] / (g->block[0] * g->block[1] * g->block[2]);
    /* The block's warps share what they load, for as long as L1 keeps it. */
    float fresh = stream->reread ? 0 : stream->fresh;
    lca_lanes missed = fresh + (1 - fresh) * cache->l1_lost;
    lca_lanes sets = c->runs[stream->scope].warps * warp_share * stream->footprints * missed;
    /* An SM fetches a small array only once, however many of its blocks read it. */
    lca_lanes repeated =
        1 -
        LEAST(stream->bytes / LCA_SECTOR / MOST(sets * block.sectors * g->on_busiest, 1e-3F), 1);
    lca_lanes fetched =
        1 - repeated * (1 - cache->l1_lost) *
                (1 - miss_share(LANES(stream->bytes * lca_fit.kept_share), cache->l1_bytes));
    sets *= fetched;
    c->cost.link += sets * (block.lines * lca_fit.load_line + block.sectors * lca_fit.load_sector);
    c->cost.l2 +=
        sets * (block.lines * lca_fit.l2_load_line + block.sectors * lca_fit.l2_load_sector);
    /* A warp waits for L2 if any one of its lanes does. */
    lca_lanes lanes =
        1 + (LEAST(warp.sectors, stream->phases) - 1) * (fresh < 1 ? stream->out_of_step : 0);
    lca_lanes misses = stream->footprints * LEAST(missed * lanes, 1) *
                       (fetched + (1 - fetched) / g->on_busiest * g->resident);
    c->misses[stream->scope] += misses;
    /* Only the first block to ask for an address waits for DRAM. */
    lca_lanes asked = MOST(sets * block.sectors * g->blocks * LCA_SECTOR, 1);
    c->far_misses[stream->scope] +=
        misses * cache->in_dram * LEAST(lca_fit.first_to_ask * stream->bytes / asked, 1);
}

static void add_streams(costing *c)
{
    const lca_geometry *g = c->geometry;
    const lca_machine *machine = c->machine;
    const lca_workload *workload = c->workload;
    for (uint32_t i = 0; i < workload->stream_count; i++)
        c->of_block[i] = footprint(c, &workload->streams[i], true);
    lca_lanes smem = machine->l1_holds_smem ? g->resident * g->smem : LANES(0);
    /* Each half of L2 copies what its SMs read. The first wave lands on the same SMs at every
     * launch, so what it reads needs one copy only. */
    lca_lanes l2_bytes =
        machine->l2_bytes * (lca_fit.usable_l2 + lca_fit.settled_l2 * g->resident / g->on_busiest);
    lca_lanes live = live_bytes(c);
    lca_lanes uncached = miss_share(LANES(workload->bytes), l2_bytes);
    caching cache = {.l1_bytes = MOST(machine->l1_bytes - smem, 8192) * lca_fit.usable_l1};
    cache.l1_lost = miss_share(live, cache.l1_bytes);
    for (uint32_t i = 0; i < workload->stream_count; i++) {
        const lca_stream *stream = &workload->streams[i];
        lca_footprint warp = footprint(c, stream, false);
        lca_footprint block = c->of_block[i];
        float conflict = lca_fit.l1_conflict - lca_fit.l1_tag;
        c->cost.l1 += c->runs[stream->scope].warps * stream->instructions *
                      (lca_fit.l1_access +
                       MOST((warp.rows - 1) * (lca_fit.l1_tag + conflict * stream->row_banks),
                            (warp.lines - 1) * (lca_fit.l1_tag + conflict * stream->line_banks)));
        cache.in_dram =
            stream->reread ? uncached * miss_share(live * machine->sms, l2_bytes) : uncached;
        lca_lanes skipped =
            MOST(block.lines * (LCA_LINE / (float)LCA_SECTOR) / block.sectors - 1, 0);
        c->cost.dram += stream->bytes * cache.in_dram *
                        (1 + lca_fit.partial_line * skipped * stream->fresh +
                         lca_fit.short_run * block.rows / block.lines);
        if (stream->kind == LCA_LOAD)
            add_loads(c, i, warp, &cache);
        else
            add_stores(c, i, warp);
    }
    c->cost.l2 /= machine->l2_ports;
    c->cost.dram /= g->blocks * (machine->bytes_per_cycle * lca_fit.usable_bandwidth);
}

/* An unrolled loop overlaps its loads, but the trips that are left over wait one by one. */
static lca_lanes serial_waits(float waits, lca_lanes trips)
{
    if (waits < 1e-6F || waits >= 1)
        return waits * trips;
    return waits * trips + LEAST(trips, 0.5F / waits) * (1 - waits);
}

/* How long one of a scope's round trips takes: as long as the slowest of the loads in it. */
static lca_lanes round_trip(const costing *c, int scope)
{
    const lca_machine *m = c->machine;
    float waits = lca_maxf(c->workload->work[scope].waits, 1e-6F);
    lca_lanes to_l2 = LEAST(c->misses[scope] / waits, 1);
    lca_lanes to_dram = LEAST(c->far_misses[scope] / waits, 1);
    return m->l1_latency * lca_fit.l1_wait + to_l2 * (m->l2_latency * lca_fit.l2_wait) +
           to_dram * (lca_maxf(m->dram_latency - m->l2_latency, 0) * lca_fit.dram_wait);
}

static float chain_of(const lca_machine *m, const lca_work *work)
{
    return m->alu_latency *
               (work->instructions * lca_fit.dependence + work->fp64 * lca_fit.fp64_wait +
                work->special * lca_fit.special_wait) +
           m->shared_latency *
               ((work->shared + work->shared_atomics) * lca_fit.shared_wait +
                work->shuffles * lca_fit.shuffle_wait + work->barriers * lca_fit.barrier_wait);
}

static void add_work(costing *c)
{
    const lca_geometry *g = c->geometry;
    const lca_machine *machine = c->machine;
    bool diverges = !(c->without & LCA_CAUSE_DIVERGENCE);
    lca_lanes outline = diverges && g->dims > 1 ? g->warp[0] + g->warp[1] + g->warp[2] : LANES(0);
    bool padded = g->dims > 1 && c->workload->halo > 0 && !(c->without & LCA_CAUSE_LAYOUT);
    lca_lanes shared_access = lca_fit.shared_access + WHERE(g->side[0] < (float)LCA_WARP,
                                                            padded ? lca_fit.tile_conflict : 0, 0);
    lca_lanes issue = LANES(0);
    lca_lanes fp64 = LANES(0);
    lca_lanes special = LANES(0);
    lca_lanes latency = LANES(0);
    float divergent = 0;
    for (int scope = 0; c->workload->scopes >> scope; scope++) {
        const lca_work *work = &c->workload->work[scope];
        lca_runs runs = c->runs[scope];
        if (!(c->workload->scopes >> scope & 1))
            continue;
        issue += runs.warps * (work->instructions + outline * lca_fit.divergence * work->divergent);
        fp64 += runs.warps * work->fp64;
        special += runs.warps * work->special;
        c->cost.l1 += runs.warps *
                      (work->shared * shared_access + work->shared_atomics * lca_fit.shared_atomic +
                       work->shuffles * lca_fit.shuffle);
        latency +=
            runs.depth * chain_of(machine, work) +
            round_trip(c, scope) * (scope == LCA_PER_ELEMENT ? serial_waits(work->waits, runs.depth)
                                                             : work->waits * runs.depth);
        if (diverges)
            divergent = lca_maxf(divergent, work->divergent / (work->instructions + 1));
    }
    c->cost.issue = MOST(issue * (lca_fit.issue * machine->issue),
                         MOST(fp64 * (lca_fit.fp64 * machine->fp64),
                              special * (lca_fit.special * machine->special)));
    if (c->without & LCA_CAUSE_LATENCY)
        return;
    latency = MOST(latency + lca_fit.own_requests * c->cost.l1 / g->warps, c->turns);
    c->cost.latency = latency * (1 + lca_fit.straggle * MOST(g->log_threads - 5, 0) +
                                 lca_fit.uneven * divergent * g->log_threads) +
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
    c.turns = LANES(0);
    c.cost = (lca_block_cost){0};
    for (int scope = 0; scope < LCA_SCOPES; scope++) {
        bool counts = workload->scopes >> scope & 1 &&
                      (scope == LCA_PER_ELEMENT || !(without & LCA_CAUSE_FIXED_WORK));
        c.misses[scope] = c.far_misses[scope] = LANES(0);
        c.runs[scope] = counts ? lca_scope_runs(geometry, workload, scope) : (lca_runs){0};
    }
    add_streams(&c);
    add_work(&c);
    return c.cost;
}
