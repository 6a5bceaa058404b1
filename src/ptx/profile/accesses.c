/* Grouping the accesses to global and shared memory by array and strides. */
#include <stdio.h>
#include <stdlib.h>

#include "ptx/profile/analysis.h"

enum { MAX_GROUPS = 256, MAX_REACH = 64, FEW_THREADS = 8 };

typedef struct group {
    lca_access access;
    ptx_value array;
    ptx_value address; /* Of its first member. */
    ptx_value slope[AXES];
    ptx_value loop_slope; /* For one source trip. */
    int64_t least[AXES];  /* Where its members lie, in elements from the first. */
    int64_t most[AXES];
    int32_t spacing; /* Between members that are not neighbours along an axis. */
    float traffic;
    uint32_t at; /* Its first instruction. */
} group;

static int32_t stride_of(ptx_value slope)
{
    if (!slope || slope->on.varies & ON_THREADS)
        return LCA_STRIDE_UNKNOWN;
    return is_number(slope) && magnitude(slope->constant) < INT32_MAX ? (int32_t)slope->constant
                                                                      : LCA_STRIDE_PARAMETER;
}

/* For an address that only moves every few threads, as a[x / 2] does. */
static int32_t mean_stride(ptx_analysis *analysis, ptx_value address, uint32_t axis)
{
    for (uint32_t i = 0; i < address->term_count; i++) {
        const ptx_term *term = &address->terms[i];
        for (int f = 0; f < MAX_FACTORS && term->factors[f]; f++) {
            ptx_value atom = term->factors[f];
            if (atom->kind != VALUE_QUOTIENT || !is_number(atom->b) || atom->b->constant < 2 ||
                atom->b->constant > FEW_THREADS ||
                lca_value_coefficient(atom->a, analysis->thread[axis]) != 1)
                continue;
            bool is_literal = lone_factor(term) && magnitude(term->coefficient) < INT32_MAX;
            return is_literal ? (int32_t)(term->coefficient / atom->b->constant)
                              : LCA_STRIDE_PARAMETER;
        }
    }
    return 0;
}

/* The pointer that the address is counted from, or NULL. */
static ptx_value array_of(ptx_value address)
{
    ptx_value loaded = NULL;
    for (uint32_t i = 0; i < address->term_count; i++) {
        ptx_value atom =
            address->terms[i].coefficient == 1 ? lone_factor(&address->terms[i]) : NULL;
        if (atom && (atom->kind == VALUE_POINTER || atom->kind == VALUE_VARIABLE))
            return atom;
        if (atom && !loaded && (atom->kind == VALUE_OPAQUE || atom->kind == VALUE_CHOICE))
            loaded = atom;
    }
    return loaded;
}

static ptx_value slope_per_source_trip(ptx_analysis *analysis, ptx_value address,
                                       const ptx_loop_facts *loop)
{
    ptx_values *pool = analysis->pool;
    ptx_value slope = lca_value_slope(pool, address, loop->counter);
    ptx_value share = lca_value_ratio(pool, slope, lca_value_number(pool, loop->unroll));
    return share ? share : slope;
}

static void describe(ptx_analysis *analysis, const ptx_use *use, group *described)
{
    ptx_values *pool = analysis->pool;
    ptx_value address = lca_value_form(pool, use->address, FORM_SMOOTH);
    lca_access *access = &described->access;
    described->address = address;
    described->at = use->at;
    described->array = array_of(address);
    access->kind = use->kind;
    access->width = use->width;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        bool is_used = axis == 0 || analysis->used & ON_THREAD(axis);
        described->slope[axis] =
            is_used ? lca_value_slope(pool, address, analysis->thread[axis]) : pool->zero;
        access->stride[axis] = stride_of(described->slope[axis]);
        if (is_used && !access->stride[axis])
            access->stride[axis] = mean_stride(analysis, address, axis);
    }
    access->block_stride = stride_of(lca_value_slope(pool, address, analysis->block[0]));
    if (!access->block_stride && depends_on(address, ON_BLOCK(0)))
        access->block_stride = LCA_STRIDE_PARAMETER;

    described->loop_slope = pool->zero;
    for (const ptx_loop *shape = use->node->loop; shape->parent; shape = shape->parent) {
        const ptx_loop_facts *loop = &analysis->loops[shape->index];
        if (loop->role == LOOP_PLAIN || loop->role == LOOP_HALVING ||
            (loop->role == LOOP_TILES && !loop->walks_row)) {
            described->loop_slope = slope_per_source_trip(analysis, address, loop);
            break;
        }
    }
    access->loop_stride = stride_of(described->loop_slope);
}

static bool same_pattern(const lca_access *a, const lca_access *b)
{
    return a->kind == b->kind && a->region == b->region && a->width == b->width &&
           a->loop_stride == b->loop_stride && a->block_stride == b->block_stride &&
           memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

static bool is_longer(ptx_value a, ptx_value b)
{
    if (a->size != b->size)
        return a->size > b->size;
    return magnitude(leading_coefficient(a)) > magnitude(leading_coefficient(b));
}

/* Writes a distance as whole steps along the axes, longest step first. False if it is not. */
static bool as_steps(ptx_values *pool, const group *of, ptx_value distance, int64_t steps[AXES])
{
    bool done[AXES] = {false};
    steps[0] = steps[1] = steps[2] = 0;
    for (;;) {
        int next = -1;
        for (int axis = 0; axis < AXES; axis++)
            if (!done[axis] && of->slope[axis] && of->slope[axis] != pool->zero &&
                (next < 0 || is_longer(of->slope[axis], of->slope[next])))
                next = axis;
        if (next < 0)
            return distance == pool->zero;
        done[next] = true;
        ptx_value times = lca_value_divide(pool, distance, of->slope[next], &distance);
        if (!is_number(times) || magnitude(times->constant) > MAX_REACH)
            return false;
        steps[next] = times->constant;
    }
}

static void extend(group *of, const int64_t low[AXES], const int64_t high[AXES])
{
    for (int axis = 0; axis < AXES; axis++) {
        of->least[axis] = low[axis] < of->least[axis] ? low[axis] : of->least[axis];
        of->most[axis] = high[axis] > of->most[axis] ? high[axis] : of->most[axis];
    }
}

/* Takes out of a distance the source trips that lie within one trip of an unrolled loop. */
static ptx_value without_copies(ptx_analysis *analysis, const ptx_use *use, const group *of,
                                ptx_value distance)
{
    for (const ptx_loop *shape = use->node->loop; shape->parent; shape = shape->parent) {
        const ptx_loop_facts *loop = &analysis->loops[shape->index];
        ptx_value step =
            loop->unroll > 1 ? slope_per_source_trip(analysis, of->address, loop) : NULL;
        if (!step)
            continue;
        ptx_value rest = NULL;
        ptx_value trips = lca_value_divide(analysis->pool, distance, step, &rest);
        if (is_number(trips) && magnitude(trips->constant) < loop->unroll)
            distance = rest;
    }
    return distance;
}

static void place_member(ptx_analysis *analysis, const ptx_use *use, group *of, ptx_value address)
{
    ptx_values *pool = analysis->pool;
    ptx_value distance = value_subtract(pool, address, of->address);
    distance = without_copies(analysis, use, of, distance);
    int64_t low[AXES];
    if (!as_steps(pool, of, distance, low)) {
        int32_t spacing = stride_of(distance);
        if (spacing != LCA_STRIDE_UNKNOWN && !depends_on(distance, ON_LOOPS) &&
            (!of->spacing || magnitude(spacing) < magnitude(of->spacing)))
            of->spacing = spacing;
        return;
    }
    /* A stencil written as a loop reaches as far as the loop goes. */
    int64_t high[AXES] = {low[0], low[1], low[2]};
    for (const ptx_loop *shape = use->node->loop; shape->parent; shape = shape->parent) {
        const ptx_loop_facts *loop = &analysis->loops[shape->index];
        if (loop->role != LOOP_PLAIN || !is_number(loop->extent) || loop->scale > MAX_REACH ||
            loop->scale < 1)
            continue;
        ptx_value step = slope_per_source_trip(analysis, address, loop);
        int64_t steps[AXES];
        for (int axis = 0; axis < AXES && step && as_steps(pool, of, step, steps); axis++)
            (steps[axis] < 0 ? low : high)[axis] += steps[axis] * ((int64_t)loop->scale - 1);
    }
    extend(of, low, high);
}

static void add_use(ptx_analysis *analysis, const ptx_use *use, group *groups, uint32_t *count)
{
    group alone = {0};
    describe(analysis, use, &alone);
    ptx_rate rate = lca_ptx_rate(analysis, use->node, use->guards);
    float runs = 0;
    alone.access.region = lca_ptx_region_of(&analysis->traits, &rate, &runs);
    group *found = groups;
    while (found < groups + *count &&
           !(found->array == alone.array && same_pattern(&found->access, &alone.access)))
        found++;
    if (found == groups + MAX_GROUPS || runs * rate.lanes == 0)
        return;
    if (found == groups + *count)
        groups[(*count)++] = alone;
    found->access.count += runs * rate.lanes;
    place_member(analysis, use, found, alone.address);
}

static int heaviest_first(const void *left, const void *right)
{
    const group *a = left;
    const group *b = right;
    if (a->traffic != b->traffic)
        return a->traffic > b->traffic ? -1 : 1;
    return a->address->age < b->address->age ? -1 : a->address->age > b->address->age;
}

/* Keeps the groups with most traffic. Each of the others joins one like it, if there is one. */
static uint32_t keep_heaviest(const lca_traits *traits, group *groups, uint32_t count,
                              uint32_t most)
{
    /* A stand-in for trips that are not known, only to rank the groups. */
    const float some_trips = 32;
    for (group *each = groups; each < groups + count; each++) {
        const lca_region *region = &traits->regions[each->access.region];
        each->traffic = each->access.count * (float)each->access.width * region->count *
                        (region->trips[0] ? some_trips : 1) * (region->trips[1] ? some_trips : 1);
    }
    qsort(groups, count, sizeof *groups, heaviest_first);
    for (uint32_t i = count; i-- > 1 && count > most;) {
        uint32_t like = i;
        while (like-- && !same_pattern(&groups[like].access, &groups[i].access))
            continue;
        if (like > i)
            continue;
        groups[like].access.count += groups[i].access.count;
        groups[like].array = NULL;
        memmove(groups + i, groups + i + 1, (--count - i) * sizeof *groups);
    }
    return count < most ? count : most;
}

static uint32_t find_groups(ptx_analysis *analysis, ptx_space space, lca_access *accesses,
                            lca_place *places, uint32_t most)
{
    lca_traits *traits = &analysis->traits;
    uint32_t room = analysis->use_count < MAX_GROUPS ? analysis->use_count : MAX_GROUPS;
    group *groups = ARENA_ARRAY(analysis->arena, group, room);
    uint32_t count = 0;
    for (uint32_t i = 0; groups && i < analysis->use_count; i++) {
        const ptx_use *use = &analysis->uses[i];
        if (use->space == space && analysis->nodes[use->node->index].weight > 0 && use->width &&
            lca_values_spend(analysis->pool, count))
            add_use(analysis, use, groups, &count);
    }
    if (count > most)
        count = keep_heaviest(traits, groups, count, most);
    uint32_t arrays = 0;
    for (uint32_t i = 0; i < count; i++) {
        lca_access *access = &accesses[i];
        *access = groups[i].access;
        for (int axis = 0; axis < AXES; axis++)
            access->reach[axis] = (uint32_t)(groups[i].most[axis] - groups[i].least[axis]);
        if (!access->loop_stride && !traits->regions[access->region].trips[0])
            access->loop_stride = groups[i].spacing;
        uint32_t first = 0;
        while (groups[first].array != groups[i].array)
            first++;
        access->array = !groups[i].array ? 0 : first < i ? accesses[first].array : ++arrays;
        ptx_where where = where_is(analysis, groups[i].at);
        if (where.text[0]) /* Without its brackets. */
            snprintf(places[i], sizeof places[i], "%.*s", (int)strlen(where.text) - 3,
                     where.text + 2);
    }
    return count;
}

void lca_ptx_find_accesses(ptx_analysis *analysis)
{
    lca_code *found = analysis->found;
    analysis->traits.access_count = find_groups(analysis, SPACE_GLOBAL, analysis->traits.accesses,
                                                found->access_places, LCA_MAX_ACCESSES);
    found->shared_count =
        find_groups(analysis, SPACE_SHARED, found->shared, found->shared_places, CODE_MAX_SHARED);
}
