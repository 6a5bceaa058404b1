#include "model/workload.h"

#include <string.h>

#include "base/arithmetic.h"
#include "model/constants.h"

/* Further apart than any run of addresses that a block touches. */
#define FAR 1e12F
/* Keeps hand-set traits of any size within a float's range. */
#define MOST_RUNS 1e12F

typedef struct settling {
    const lca_traits *traits;
    const lca_inputs *inputs;
    const float *extents;
    lca_assumption assumed;
} settling;

static bool is_known(int32_t stride)
{
    return stride != LCA_STRIDE_PARAMETER && stride != LCA_STRIDE_UNKNOWN;
}

static float magnitude(int32_t stride)
{
    return stride < 0 ? -(float)stride : (float)stride;
}

/* The steps that an access's loop can take before it is in the next thread's row; or 0. */
static float steps_in_row(const lca_access *access)
{
    float pitch = FAR;
    for (int axis = 0; axis < 3; axis++)
        if (access->stride[axis] && is_known(access->stride[axis]))
            pitch = lca_minf(pitch, magnitude(access->stride[axis]));
    bool walks = access->loop_stride && is_known(access->loop_stride) && pitch < FAR;
    return walks && pitch >= 2 * magnitude(access->loop_stride)
               ? pitch / magnitude(access->loop_stride)
               : 0;
}

/* The length of a region's one open loop, where the size or a compiled-in pitch tells it; or 0. */
static float evident_trips(const lca_traits *traits, const lca_inputs *inputs,
                           const lca_region *region)
{
    if (inputs->problem.mapping == LCA_MAPPING_WARPS)
        return (float)inputs->problem.size[0];
    float trips = 0;
    for (uint32_t i = 0; i < traits->access_count && !region->trips[1] && region->count <= 1; i++)
        if (&traits->regions[traits->accesses[i].region] == region)
            trips = lca_maxf(trips, steps_in_row(&traits->accesses[i]));
    return region->trips[0] == LCA_TRIPS_DATA ? trips / 2 : trips;
}

bool lca_has_open_loop(const lca_traits *traits, const lca_inputs *inputs)
{
    for (const lca_region *region = traits->regions;
         region < traits->regions + traits->region_count; region++)
        if ((region->trips[0] > LCA_TRIPS_SIZE_Z || region->trips[1] > LCA_TRIPS_SIZE_Z) &&
            evident_trips(traits, inputs, region) == 0)
            return true;
    return false;
}

static float trips_of(const settling *s, const lca_region *region, int loop)
{
    uint32_t trips = region->trips[loop];
    const lca_problem *problem = &s->inputs->problem;
    if (trips == LCA_TRIPS_CONSTANT)
        return 1;
    /* The extents of a warp for each row count threads, and not the columns. */
    if (trips <= LCA_TRIPS_SIZE_Z && problem->mapping != LCA_MAPPING_WARPS)
        return s->extents[trips - LCA_TRIPS_SIZE_X];
    float evident = evident_trips(s->traits, s->inputs, region);
    return evident > 0 ? evident : s->assumed.trips;
}

static float runs_of(const settling *s, const lca_region *region)
{
    float runs = (region->count > 0 ? region->count : 1) * trips_of(s, region, 0);
    /* Of two nested loops that are both unknown, one is usually short. */
    bool both_open = region->trips[0] > LCA_TRIPS_SIZE_Z && region->trips[1] > LCA_TRIPS_SIZE_Z;
    return lca_minf(runs * (both_open ? lca_fit.nested_trips : trips_of(s, region, 1)), MOST_RUNS);
}

static void add_region(const settling *s, const lca_region *region, lca_workload *workload)
{
    float runs = runs_of(s, region);
    lca_work *work = &workload->work[region->scope];
    workload->scopes |= 1U << region->scope;
    work->instructions += lca_minf(runs * region->instructions, MOST_RUNS);
    work->fp64 += lca_minf(runs * region->fp64, MOST_RUNS);
    work->special += lca_minf(runs * region->special, MOST_RUNS);
    work->shared += lca_minf(runs * region->shared_accesses, MOST_RUNS);
    work->shared_atomics += lca_minf(runs * region->shared_atomics, MOST_RUNS);
    work->shuffles += lca_minf(runs * region->shuffles, MOST_RUNS);
    work->barriers += lca_minf(runs * region->barriers, MOST_RUNS);
    work->waits += lca_minf(runs * region->memory_waits, MOST_RUNS);
    if (region->trips[0] == LCA_TRIPS_DATA || region->trips[1] == LCA_TRIPS_DATA)
        work->divergent += lca_minf(runs * region->instructions, MOST_RUNS);
    if (region->scope == LCA_PER_BLOCK)
        workload->block_items = lca_maxf(workload->block_items, runs);
}

static void sort_axes(lca_stream *stream)
{
    for (uint8_t axis = 0; axis < 3; axis++) {
        int at = axis;
        for (; at && stream->stride[stream->axes[at - 1]] > stream->stride[axis]; at--)
            stream->axes[at] = stream->axes[at - 1];
        stream->axes[at] = axis;
    }
}

/* The bytes in a row of the array: an axis or a loop runs along it, or else it is a short one. */
static float row_bytes(const settling *s, const lca_access *access, const lca_region *region)
{
    uint32_t mapping = s->inputs->problem.mapping;
    if (mapping == LCA_MAPPING_ROWS || mapping == LCA_MAPPING_WARPS)
        return FAR;
    for (int axis = 0; axis < 3; axis++)
        if (access->stride[axis] && is_known(access->stride[axis]))
            return lca_minf(magnitude(access->stride[axis]) * s->extents[axis], FAR);
    if (!access->loop_stride || !is_known(access->loop_stride))
        return FAR;
    float trips = trips_of(s, region, region->trips[1] != LCA_TRIPS_CONSTANT);
    return region->trips[0] ? lca_minf(magnitude(access->loop_stride) * trips, FAR) : FAR;
}

/* 1 if addresses this far apart fall on the same banks, and near 0 if they spread over all. */
static float shared_banks(int32_t stride)
{
    uint32_t bytes = (uint32_t)magnitude(stride) | LCA_LINE;
    return (float)(bytes & -bytes) / lca_minf(magnitude(stride), LCA_LINE);
}

static void settle_known_stride(int32_t stride, int axis, lca_stream *stream)
{
    float bytes = stream->stride[axis] = magnitude(stride);
    if (bytes > sizeof(float))
        *(bytes < LCA_LINE && !axis ? &stream->line_banks : &stream->row_banks) =
            shared_banks(stride);
    if (stride % LCA_SECTOR) {
        uint32_t offset = (uint32_t)(stride % LCA_SECTOR + LCA_SECTOR);
        stream->out_of_step = 1;
        stream->phases = lca_maxf(stream->phases, LCA_SECTOR / (float)(offset & -offset));
    }
    if (stride && stream->reach[axis] > 0)
        stream->alignment = lca_minf(stream->alignment, bytes);
}

/* A stride that is a parameter is taken for the length of the array's rows, which shows when they
 * are short enough to share a line. */
static void settle_strides(const settling *s, const lca_access *access, const lca_region *region,
                           lca_stream *stream)
{
    float row = row_bytes(s, access, region);
    float near = stream->width;
    float aligned = lca_fit.odds_aligned / (1 + lca_fit.odds_aligned);
    /* A tile is filled row by row, however its index is worked out. */
    lca_locality locality = region->scope == LCA_PER_TILE_CELL ? LCA_IN_ORDER : s->assumed.locality;
    stream->alignment = LCA_LINE;
    for (int axis = 0; axis < 3; axis++) {
        int32_t stride = access->stride[axis];
        stream->reach[axis] = (float)access->reach[axis];
        if (is_known(stride)) {
            settle_known_stride(stride, axis, stream);
        } else if (stride == LCA_STRIDE_PARAMETER) {
            stream->stride[axis] = row;
            stream->row_banks = aligned;
            stream->misaligned = lca_minf(lca_fit.misaligned, 1);
            stream->line_banks = axis ? stream->line_banks : aligned;
            stream->out_of_step = lca_maxf(stream->out_of_step, 1 - aligned);
            stream->phases = lca_maxf(lca_fit.phases, 1);
            row = FAR;
        } else {
            stream->stride[axis] = locality == LCA_SCATTERED ? FAR : near;
            stream->out_of_step = 1;
            stream->phases = LCA_SECTOR;
            near = FAR;
        }
    }
    /* A walk along a row that data chose keeps to that row. */
    bool walks = access->loop_stride && is_known(access->loop_stride) && region->trips[0];
    bool is_near = locality == LCA_NEARBY || locality == LCA_WIDE;
    if (access->stride[0] == LCA_STRIDE_UNKNOWN && walks) {
        stream->stride[0] = locality == LCA_SCATTERED ? FAR : row;
    } else if (access->stride[0] == LCA_STRIDE_UNKNOWN && is_near) {
        /* What moves with both x and y in a way that was not followed is a place in an image. */
        if (access->stride[1] == LCA_STRIDE_UNKNOWN && locality == LCA_WIDE)
            stream->slant = lca_fit.slant;
        else
            stream->window =
                (locality == LCA_WIDE ? lca_fit.wide_reach : lca_fit.nearby_reach) * stream->width;
    }
    stream->by_column = s->inputs->problem.mapping == LCA_MAPPING_WARPS &&
                        stream->stride[0] >= LCA_LINE && access->stride[0] != LCA_STRIDE_UNKNOWN;
    if (stream->by_column)
        stream->stride[1] = stream->width;
    if (stream->slant > 0)
        stream->alignment = stream->width;
    sort_axes(stream);
}

/* A stencil's points, a struct's fields and further passes all share one footprint. Outside a
 * loop, loop_stride is how far apart the members of a group lie. */
static float footprints_per_run(const lca_access *access, const lca_stream *stream, float runs)
{
    float count = stream->instructions / runs;
    float cells = (stream->reach[0] + 1) * (stream->reach[1] + 1) * (stream->reach[2] + 1);
    if (stream->kind > LCA_STORE || count <= 1)
        return count;
    if (cells > 1 && stream->kind == LCA_LOAD)
        return lca_maxf(count / cells, 1);
    if (runs > 1 || !is_known(access->loop_stride) ||
        (!access->loop_stride && access->stride[0] == LCA_STRIDE_UNKNOWN))
        return count;
    return lca_maxf(count * lca_minf(magnitude(access->loop_stride) / LCA_SECTOR, 1), 1);
}

static float distinct_bytes(const settling *s, const lca_access *access, const lca_stream *stream,
                            float runs)
{
    bool rows = s->inputs->problem.mapping == LCA_MAPPING_ROWS;
    bool stencil = stream->reach[0] + stream->reach[1] + stream->reach[2] > 0;
    float bytes = stream->width * (stencil ? stream->footprints : stream->instructions);
    if (!access->loop_stride && stream->scope != LCA_PER_BLOCK)
        bytes = stream->width * lca_maxf(stream->footprints / lca_maxf(runs, 1), 1);
    if (stream->scope != LCA_PER_ELEMENT && stream->scope != LCA_PER_TILE_CELL)
        return bytes;
    /* Where addresses are unknown, the table that they fall in is taken to be the problem's size.
     */
    if (access->stride[0] == LCA_STRIDE_UNKNOWN && stream->fresh == 1)
        bytes = stream->width;
    /* Neighbours' loops that overlap add little, and a lone word takes a whole sector. */
    for (int i = 0; i < 3; i++) {
        int axis = stream->axes[i];
        if (!access->stride[axis] || !is_known(access->stride[axis]))
            continue;
        if (is_known(access->loop_stride) && magnitude(access->loop_stride) <= stream->stride[axis])
            bytes = lca_minf(bytes, lca_maxf(stream->stride[axis], stream->width));
        bytes = lca_maxf(bytes, lca_minf(stream->stride[axis], LCA_SECTOR));
        break;
    }
    for (int axis = 0; axis < 3; axis++)
        if (access->stride[axis] || (rows && axis == 1 && access->block_stride))
            bytes = lca_minf(bytes * s->extents[axis], 1e18F);
    return bytes;
}

/* A loop that steps by as much as a thread's neighbour does is a filter's window. */
static void widen_by_loop(const lca_access *access, const lca_region *region, float runs,
                          lca_stream *stream)
{
    if (!region->trips[0] || stream->kind != LCA_LOAD || !access->stride[0] ||
        !is_known(access->stride[0]) || access->loop_stride != access->stride[0] ||
        stream->scope != LCA_PER_ELEMENT)
        return;
    bool square = region->trips[1] && access->stride[1];
    float side = square ? __builtin_sqrtf(runs) : runs;
    stream->reach[0] += lca_maxf(side - 1, 0);
    stream->reach[1] += square ? lca_maxf(side - 1, 0) : 0;
    stream->alignment = stream->width;
}

static lca_stream stream_of(const settling *s, const lca_access *access, const lca_region *region)
{
    float runs = lca_maxf(runs_of(s, region), 1e-6F);
    float count = lca_minf(access->count > 0 ? access->count : 1, 1e6F);
    lca_stream stream = {
        .kind = (uint8_t)access->kind,
        .scope = (uint8_t)region->scope,
        .width = access->width ? lca_minf((float)access->width, LCA_LINE) : sizeof(float),
        .same_for_blocks = !access->block_stride,
        .instructions = runs * count,
        .fresh = 1,
    };
    settle_strides(s, access, region, &stream);
    stream.star =
        count <= 1 + stream.reach[0] + stream.reach[1] + stream.reach[2] && stream.reach[2] > 0;
    widen_by_loop(access, region, runs, &stream);
    float cells = (stream.reach[0] + 1) * (stream.reach[1] + 1) * (stream.reach[2] + 1);
    bool walks = runs > 1 && region->scope != LCA_PER_BLOCK && region->scope != LCA_PER_TILE;
    stream.footprints = runs * footprints_per_run(access, &stream, runs);
    if (walks && stream.kind == LCA_LOAD && cells >= runs * 0.99F) {
        stream.footprints = lca_maxf(stream.instructions / cells, 1);
    } else if (stream.window > 0 && stream.kind == LCA_LOAD) {
        stream.fresh = 1 / lca_maxf(stream.footprints, 1);
        stream.live = stream.fresh < 1;
    } else if (walks && stream.kind <= LCA_STORE && is_known(access->loop_stride)) {
        float step = magnitude(access->loop_stride) / LCA_SECTOR;
        float least = stream.kind == LCA_LOAD ? 1 / runs : lca_fit.loop_stores;
        stream.fresh = lca_minf(lca_maxf(step, least), 1);
        stream.live = stream.fresh < 1 && stream.kind == LCA_LOAD ? stream.footprints / runs : 0;
    }
    if (stream.kind == LCA_STORE && walks && region->trips[0] && !access->loop_stride)
        stream.rewrites = runs;
    stream.bytes = distinct_bytes(s, access, &stream, runs);
    return stream;
}

static bool lie_alike(const lca_stream *a, const lca_stream *b)
{
    bool alike = a->kind == b->kind && a->scope == b->scope && a->width == b->width &&
                 a->same_for_blocks == b->same_for_blocks && a->reread == b->reread &&
                 a->window == b->window && a->slant == b->slant && a->rewrites == b->rewrites &&
                 a->fresh == b->fresh && a->misaligned == b->misaligned;
    for (int axis = 0; axis < 3; axis++)
        alike = alike && a->stride[axis] == b->stride[axis] && a->reach[axis] == b->reach[axis];
    return alike;
}

/* Past the last slot, the stream with the fewest instructions is left out. */
static void add_stream(lca_workload *workload, const lca_stream *stream)
{
    lca_stream *least = workload->streams;
    for (uint32_t i = 0; i < workload->stream_count; i++) {
        lca_stream *other = &workload->streams[i];
        if (lie_alike(other, stream)) {
            other->instructions += stream->instructions;
            other->footprints += stream->footprints;
            other->live += stream->live;
            other->bytes += stream->bytes;
            return;
        }
        least = other->instructions < least->instructions ? other : least;
    }
    if (workload->stream_count < LCA_MAX_STREAMS)
        workload->streams[workload->stream_count++] = *stream;
    else if (least->instructions < stream->instructions)
        *least = *stream;
}

static bool was_loaded(const lca_traits *traits, uint32_t index)
{
    const lca_access *access = &traits->accesses[index];
    for (const lca_access *other = traits->accesses; access->array && other < access; other++)
        if (other->array == access->array && other->kind == LCA_LOAD &&
            !memcmp(other->stride, access->stride, sizeof access->stride))
            return true;
    return false;
}

/* A block that passes over its row several times needs the row to stay in cache between them. */
static void add_passes(lca_workload *workload, lca_stream stream, bool loaded_before)
{
    lca_stream later = stream;
    if (!loaded_before)
        stream.instructions = stream.footprints;
    later.footprints = later.instructions -= loaded_before ? 0 : stream.instructions;
    later.bytes *= later.footprints / stream.footprints;
    later.reread = true;
    if (!loaded_before)
        add_stream(workload, &stream);
    if (later.instructions > 0)
        add_stream(workload, &later);
}

void lca_workload_of(const lca_traits *traits, const lca_inputs *inputs, const float extents[3],
                     lca_assumption assumed, lca_workload *workload)
{
    static const lca_region plain_body = {.instructions = 24, .memory_waits = 1};
    const lca_region *regions = traits->region_count ? traits->regions : &plain_body;
    const settling s = {traits, inputs, extents, assumed};
    memset(workload, 0, offsetof(lca_workload, streams));
    workload->halo = (float)(traits->halo ? traits->halo : inputs->problem.halo);
    for (uint32_t i = 0; i < traits->region_count || i == 0; i++)
        add_region(&s, &regions[i], workload);
    for (uint32_t i = 0; i < traits->access_count; i++) {
        const lca_access *access = &traits->accesses[i];
        lca_stream stream = stream_of(&s, access, &regions[access->region]);
        bool again = was_loaded(traits, i);
        bool along_row = inputs->problem.mapping == LCA_MAPPING_ROWS && access->kind == LCA_LOAD &&
                         stream.scope == LCA_PER_ELEMENT && access->block_stride &&
                         !access->loop_stride && !access->reach[0];
        workload->bytes += again ? 0 : stream.bytes;
        if (along_row)
            add_passes(workload, stream, again);
        else
            add_stream(workload, &stream);
    }
}
