#include "model/workload.h"

#include <string.h>

#include "base/arithmetic.h"

/* Further apart than any run of addresses that a block touches. */
#define FAR 1e12F
/* Keeps hand-set traits of any size within a float's range. */
#define MOST_RUNS 1e12F

/* A shuffle waits as long as a few shared loads do, and an atomic takes several turns. */
enum { SHARED_PER_SHUFFLE = 2, SHARED_PER_ATOMIC = 4 };

typedef struct settling {
    const lca_inputs *inputs;
    const float *extents;
    lca_assumption guess;
} settling;

static float trips_of(const settling *s, uint32_t trips)
{
    if (trips == LCA_TRIPS_CONSTANT)
        return 1;
    return trips <= LCA_TRIPS_SIZE_Z ? s->extents[trips - LCA_TRIPS_SIZE_X] : s->guess.trips;
}

static float runs_of(const settling *s, const lca_region *region)
{
    float runs = (region->count > 0 ? region->count : 1) * trips_of(s, region->trips[0]);
    /* Of two nested loops that are both unknown, one is usually short. */
    bool both_open = region->trips[0] > LCA_TRIPS_SIZE_Z && region->trips[1] > LCA_TRIPS_SIZE_Z;
    return lca_minf(runs * (both_open ? 3 : trips_of(s, region->trips[1])), MOST_RUNS);
}

static void add_region(const settling *s, const lca_region *region, lca_workload *workload)
{
    float runs = runs_of(s, region);
    lca_work *work = &workload->work[region->scope];
    workload->scopes |= 1U << region->scope;
    float shared = region->shared_accesses + SHARED_PER_SHUFFLE * region->shuffles +
                   SHARED_PER_ATOMIC * region->shared_atomics;
    work->instructions += lca_minf(runs * region->instructions, MOST_RUNS);
    work->fp64 += lca_minf(runs * region->fp64, MOST_RUNS);
    work->special += lca_minf(runs * region->special, MOST_RUNS);
    work->shared += lca_minf(runs * shared, MOST_RUNS);
    work->barriers += lca_minf(runs * region->barriers, MOST_RUNS);
    work->waits += lca_minf(runs * region->memory_waits, MOST_RUNS);
    if (region->trips[0] == LCA_TRIPS_DATA || region->trips[1] == LCA_TRIPS_DATA)
        work->divergent += lca_minf(runs * region->instructions, MOST_RUNS);
    if (region->scope == LCA_PER_BLOCK)
        workload->block_items = lca_maxf(workload->block_items, runs);
}

static bool is_known(int32_t stride)
{
    return stride != LCA_STRIDE_PARAMETER && stride != LCA_STRIDE_UNKNOWN;
}

static float magnitude(int32_t stride)
{
    return stride < 0 ? -(float)stride : (float)stride;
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

/* The bytes in a row of the array, if an axis or a loop over an extent runs along it. */
static float row_bytes(const settling *s, const lca_access *access, const lca_region *region)
{
    if (s->inputs->problem.mapping != LCA_MAPPING_EACH)
        return FAR;
    for (int axis = 0; axis < 3; axis++)
        if (access->stride[axis] && is_known(access->stride[axis]))
            return lca_minf(magnitude(access->stride[axis]) * s->extents[axis], FAR);
    bool over_extent = region->trips[0] && region->trips[0] <= LCA_TRIPS_SIZE_Z;
    if (over_extent && access->loop_stride && is_known(access->loop_stride))
        return lca_minf(magnitude(access->loop_stride) * trips_of(s, region->trips[0]), FAR);
    return FAR;
}

/* A stride that is a parameter is taken for the length of the array's rows, which shows when they
 * are short enough to share a line. */
static void settle_strides(const settling *s, const lca_access *access, const lca_region *region,
                           lca_stream *stream)
{
    float row = row_bytes(s, access, region);
    float near = stream->width;
    /* A tile is filled row by row, however its index is worked out. */
    bool scattered = s->guess.scattered && region->scope != LCA_PER_TILE_CELL;
    stream->alignment = LCA_LINE;
    for (int axis = 0; axis < 3; axis++) {
        int32_t stride = access->stride[axis];
        stream->reach[axis] = (float)access->reach[axis];
        if (is_known(stride)) {
            stream->stride[axis] = magnitude(stride);
            stream->same_banks |= stride && stride % LCA_LINE == 0;
            if (stride && access->reach[axis])
                stream->alignment = lca_minf(stream->alignment, magnitude(stride));
        } else if (stride == LCA_STRIDE_PARAMETER) {
            stream->stride[axis] = row;
            stream->same_banks |= row > 2 * LCA_LINE;
            row = FAR;
        } else {
            stream->stride[axis] = scattered ? FAR : near;
            near = FAR;
        }
    }
    sort_axes(stream);
}

/* A stencil's points, a struct's fields and further passes all share one footprint. Outside a
 * loop, loop_stride is how far apart the members of a group lie. */
static float footprints_per_run(const lca_access *access, const lca_stream *stream, float runs)
{
    float count = stream->instructions / runs;
    float cells = (stream->reach[0] + 1) * (stream->reach[1] + 1) * (stream->reach[2] + 1);
    bool scattered = access->stride[0] == LCA_STRIDE_UNKNOWN;
    if (stream->kind != LCA_LOAD || count <= 1 || scattered)
        return count;
    if (cells > 1)
        return lca_maxf(count / cells, 1);
    if (runs > 1 || !is_known(access->loop_stride))
        return count;
    return 1 + (count - 1) * lca_minf(magnitude(access->loop_stride) / LCA_SECTOR, 1);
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
    if (access->stride[0] == LCA_STRIDE_UNKNOWN)
        bytes = stream->width;
    for (int axis = 0; axis < 3; axis++)
        if (access->stride[axis] || (rows && axis == 1 && access->block_stride))
            bytes = lca_minf(bytes * s->extents[axis], 1e18F);
    return bytes;
}

static lca_stream stream_of(const settling *s, const lca_access *access, const lca_region *region)
{
    float runs = lca_maxf(runs_of(s, region), 1e-6F);
    float count = lca_minf(access->count > 0 ? access->count : 1, 1e6F);
    lca_stream stream = {
        .kind = (uint8_t)access->kind,
        .scope = (uint8_t)region->scope,
        .width = access->width ? lca_minf((float)access->width, LCA_LINE) : sizeof(float),
        .contended = access->kind >= LCA_ATOMIC && !access->block_stride,
        .instructions = runs * count,
        .fresh = 1,
    };
    settle_strides(s, access, region, &stream);
    stream.star =
        count <= 1 + stream.reach[0] + stream.reach[1] + stream.reach[2] && stream.reach[2] > 0;
    stream.footprints = runs * footprints_per_run(access, &stream, runs);
    bool walks = runs > 1 && region->scope != LCA_PER_BLOCK && region->scope != LCA_PER_TILE;
    if (walks && access->kind == LCA_LOAD && is_known(access->loop_stride)) {
        float step = magnitude(access->loop_stride) / LCA_SECTOR;
        stream.fresh = lca_minf(lca_maxf(step, 1 / runs), 1);
        stream.live = stream.fresh < 1 ? stream.footprints / runs : 0;
    }
    stream.bytes = distinct_bytes(s, access, &stream, runs);
    return stream;
}

static bool lie_alike(const lca_stream *a, const lca_stream *b)
{
    bool alike = a->kind == b->kind && a->scope == b->scope && a->width == b->width &&
                 a->contended == b->contended && a->reread == b->reread &&
                 a->same_banks == b->same_banks && a->fresh == b->fresh;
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
                     lca_assumption guess, lca_workload *workload)
{
    static const lca_region plain_body = {.instructions = 24, .memory_waits = 1};
    const lca_region *regions = traits->region_count ? traits->regions : &plain_body;
    const settling s = {inputs, extents, guess};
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
