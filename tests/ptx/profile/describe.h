/* Traits as text, one fact a line, for people and for tests to compare. */
#ifndef LCA_TESTS_IO_PTX_DESCRIBE_H
#define LCA_TESTS_IO_PTX_DESCRIBE_H

#include "base/text.h"
#include "gpu/code.h"

static inline void describe_amount(lca_text *text, const char *name, double amount)
{
    if (amount != 0)
        lca_text_add(text, " %s=%s", name, lca_decimal(amount, 3).text);
}

static inline void describe_sides(lca_text *text, const char *name, const uint32_t sides[3])
{
    if (sides[0] || sides[1] || sides[2])
        lca_text_add(text, " %s=%u,%u,%u", name, sides[0], sides[1], sides[2]);
}

static inline void describe_axes(lca_text *text, const char *name, uint32_t axes)
{
    if (axes)
        lca_text_add(text, " %s=%s%s%s", name, axes & 1 ? "x" : "", axes & 2 ? "y" : "",
                     axes & 4 ? "z" : "");
}

static inline void describe_stride(lca_text *text, const char *before, int32_t stride)
{
    if (stride == LCA_STRIDE_UNKNOWN || stride == LCA_STRIDE_PARAMETER)
        lca_text_add(text, "%s%s", before, stride == LCA_STRIDE_UNKNOWN ? "?" : "n");
    else
        lca_text_add(text, "%s%d", before, (int)stride);
}

/* The mapping and what the block must be: "each 2-D required=32,8,0 tile=0,32,0". */
static inline void describe_launch(lca_text *text, const lca_traits *traits)
{
    static const char *const mappings[] = {"unmapped", "each", "stride", "rows", "warps"};
    lca_text_add(text, "%s", mappings[traits->mapping]);
    if (traits->dims)
        lca_text_add(text, " %u-D", traits->dims);
    describe_sides(text, "required", traits->required_block);
    describe_sides(text, "tile", traits->tile);
    describe_sides(text, "max", traits->max_block);
    describe_sides(text, "min", traits->min_block);
    describe_amount(text, "max_threads", traits->max_block_threads);
    describe_amount(text, "min_threads", traits->min_block_threads);
    lca_text_add(text, "%s%s%s%s", traits->flags & LCA_TRAITS_POW2 ? " pow2" : "",
                 traits->flags & LCA_TRAITS_WHOLE_WARPS ? " whole_warps" : "",
                 traits->flags & LCA_TRAITS_SQUARE ? " square" : "",
                 traits->flags & LCA_TRAITS_PARTIAL ? " partial" : "");
}

/* "element x size_x" */
static inline void describe_rate(lca_text *text, const lca_region *region)
{
    static const char *const scopes[] = {"element", "thread",  "warp", "block",
                                         "tile",    "halving", "cell"};
    static const char *const trips[] = {"", "size_x", "size_y", "size_z", "parameter", "data"};
    lca_text_add(text, "%s", scopes[region->scope]);
    if (region->count != 1)
        lca_text_add(text, " x %s", lca_decimal(region->count, 4).text);
    for (int i = 0; i < 2 && region->trips[i]; i++)
        lca_text_add(text, " x %s", trips[region->trips[i]]);
}

/* "load 4B x9 stride=4,n,0 reach=2,2,0" */
static inline void describe_access(lca_text *text, const lca_access *access)
{
    static const char *const kinds[] = {"load", "store", "atomic", "float atomic"};
    lca_text_add(text, "%s %uB x%s", kinds[access->kind], access->width,
                 lca_decimal(access->count, 3).text);
    for (int axis = 0; axis < 3; axis++)
        describe_stride(text, axis ? "," : " stride=", access->stride[axis]);
    if (access->loop_stride)
        describe_stride(text, " loop=", access->loop_stride);
    describe_sides(text, "reach", access->reach);
}

static inline void describe_guesses(lca_text *text, const lca_code *code)
{
    const lca_guesses *guesses = &code->guesses;
    if (guesses->block_multiple != 32)
        describe_amount(text, "multiple", guesses->block_multiple);
    describe_sides(text, "grid", guesses->required_grid);
    describe_sides(text, "per_thread", guesses->per_thread);
    describe_axes(text, "exact", guesses->exact_axes);
    describe_axes(text, "spans", guesses->spanned_axes);
    lca_text_add(text, "%s%s", lca_code_guesses(code, GUESS_SAME_BLOCK) ? " same_block" : "",
                 lca_code_guesses(code, GUESS_SAME_GRID) ? " same_grid" : "");
    describe_amount(text, "witnesses", code->witness_count);
}

static inline void describe_reasons(lca_text *text, const lca_code *code)
{
    lca_text_add(text, "  %s: %s\n", code->proof.is_proved ? "proved" : "unproved",
                 code->proof.reason);
    for (int guess = 0; guess < GUESS_COUNT; guess++)
        if (lca_code_guesses(code, guess))
            lca_text_add(text, "  guess: %s\n", code->guesses.why[guess]);
    for (uint32_t i = 0; i < code->witness_count; i++)
        lca_text_add(text, "  witness: %s\n", code->witnesses[i].why);
    for (uint32_t i = 0; i < code->shared_count; i++) {
        lca_text_add(text, "  in shared memory: ");
        describe_access(text, &code->shared[i]);
        lca_text_add(text, "%s%s\n", code->shared_places[i][0] ? " at " : "",
                     code->shared_places[i]);
    }
}

static inline void describe_code(lca_text *text, const lca_code *code)
{
    const lca_traits *traits = &code->traits;
    describe_launch(text, traits);
    describe_guesses(text, code);
    describe_amount(text, "halo", traits->halo);
    if (code->elements_per_trip > 1)
        describe_amount(text, "per_trip", code->elements_per_trip);
    lca_text_add(text, "%s%s%s\n", traits->flags & LCA_TRAITS_INDEX_32 ? " index32" : "",
                 traits->flags & LCA_TRAITS_INDEX_64 ? " index64" : "",
                 traits->flags & LCA_TRAITS_DYNAMIC_SMEM ? " dynamic_smem" : "");
    for (uint32_t r = 0; r < traits->region_count; r++) {
        const lca_region *region = &traits->regions[r];
        lca_text_add(text, "  per ");
        describe_rate(text, region);
        lca_text_add(text, ":");
        describe_amount(text, "instructions", region->instructions);
        describe_amount(text, "fp64", region->fp64);
        describe_amount(text, "special", region->special);
        describe_amount(text, "shared", region->shared_accesses);
        describe_amount(text, "shared_atomics", region->shared_atomics);
        describe_amount(text, "shuffles", region->shuffles);
        describe_amount(text, "barriers", region->barriers);
        describe_amount(text, "waits", region->memory_waits);
        describe_amount(text, "divergent", region->divergent_branches);
        lca_text_add(text, "\n");
        for (uint32_t a = 0; a < traits->access_count; a++) {
            if (traits->accesses[a].region != r)
                continue;
            lca_text_add(text, "    ");
            describe_access(text, &traits->accesses[a]);
            describe_stride(text, " block=", traits->accesses[a].block_stride);
            lca_text_add(text, " array=%u%s%s\n", traits->accesses[a].array,
                         code->access_places[a][0] ? " at " : "", code->access_places[a]);
        }
    }
    describe_reasons(text, code);
}

#endif
