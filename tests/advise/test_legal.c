/* Whatever is asked, each advised launch is legal and covers the problem; and where nothing is
 * advised, no block would have done. */
#include "fixtures.h"

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("case %d on %s: %s", c->number, c->device.name, #condition);              \
    } while (0)

typedef struct random_case {
    int number;
    lca_device device;
    lca_kernel kernel;
    lca_problem problem;
} random_case;

static uint64_t sometimes(uint64_t *seed, uint64_t most)
{
    return random_below(seed, 4) ? 0 : 1 + (random_below(seed, most) >> random_below(seed, 6));
}

static uint64_t random_extent(uint64_t *seed, uint64_t bits)
{
    return 1 + random_below(seed, 1ULL << random_below(seed, bits));
}

static lca_problem random_problem(uint64_t *seed)
{
    uint64_t x = random_extent(seed, 22);
    uint64_t y = random_extent(seed, 24);
    uint64_t z = random_extent(seed, 18);
    uint64_t n = random_extent(seed, 42);
    const lca_problem kinds[] = {lca_each(n), lca_each2(x, y), lca_each3(x, y, z), lca_stride(n),
                                 lca_rows(x, y)};
    lca_problem problem = kinds[random_below(seed, 5)];
    problem.flags |= sometimes(seed, 1) ? LCA_POW2 : 0;
    problem.flags |= random_below(seed, 10) ? 0 : LCA_COOPERATIVE;
    if (problem.mapping == LCA_MAPPING_EACH && problem.dims > 1 && sometimes(seed, 1))
        problem.flags |= LCA_SQUARE;
    problem.max_block_threads = sometimes(seed, 2048);
    problem.block_multiple = sometimes(seed, 100);
    problem.dynamic_smem = sometimes(seed, 100000);
    problem.smem_per_thread = sometimes(seed, 512);
    problem.halo = sometimes(seed, 16);
    problem.cluster = random_below(seed, 10) ? 0 : 1 + random_below(seed, 8);
    return problem;
}

static random_case make_case(uint64_t *seed, int number)
{
    random_case c = {number, LCA_DEVICE_INIT, LCA_KERNEL_INIT, random_problem(seed)};
    ASSERT_OK(lca_device_at(random_below(seed, 135), &c.device, NULL));
    c.kernel.regs = 1 + (random_below(seed, c.device.max_regs_per_thread) >> random_below(seed, 3));
    c.kernel.static_smem = sometimes(seed, 16384);
    c.kernel.barriers = sometimes(seed, 16);
    c.kernel.max_block_threads = sometimes(seed, 2048);
    return c;
}

static void check_block(const random_case *c, const lca_choice *choice)
{
    const lca_problem *p = &c->problem;
    uint32_t threads = threads_of(choice);
    REQUIRE(threads && threads <= c->device.max_threads_per_block);
    REQUIRE(!p->max_block_threads || threads <= p->max_block_threads);
    REQUIRE(!c->kernel.max_block_threads || threads <= c->kernel.max_block_threads);
    REQUIRE(!p->block_multiple || threads % p->block_multiple == 0);
    REQUIRE(!(p->flags & LCA_POW2) || !(threads & (threads - 1)));
    REQUIRE(!(p->flags & LCA_SQUARE) || choice->block[0] == choice->block[1]);
    REQUIRE(p->mapping == LCA_MAPPING_EACH || (threads == choice->block[0] && threads % 32 == 0));
    uint64_t tile = p->smem_per_thread;
    for (uint32_t axis = 0; axis < (p->mapping == LCA_MAPPING_EACH ? p->dims : 1); axis++)
        tile *= choice->block[axis] + p->halo;
    uint64_t smem = c->kernel.static_smem + choice->dynamic_smem;
    REQUIRE(choice->dynamic_smem == p->dynamic_smem + tile);
    REQUIRE(smem <= c->device.smem_per_block_optin);
    REQUIRE(choice->needs_opt_in == (smem > c->device.smem_per_block));
    REQUIRE((uint64_t)c->kernel.regs * threads <= c->device.regs_per_block);
    REQUIRE(choice->occupancy->blocks_per_sm > 0);
}

static void check_grid(const random_case *c, const lca_choice *choice)
{
    const lca_problem *p = &c->problem;
    uint32_t cluster = p->cluster ? p->cluster : 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint64_t spare = axis ? 1 : cluster;
        REQUIRE(choice->block[axis] <= c->device.max_block[axis]);
        REQUIRE(choice->grid[axis] && choice->grid[axis] <= c->device.max_grid[axis]);
        if (p->mapping != LCA_MAPPING_EACH)
            continue;
        REQUIRE((uint64_t)choice->grid[axis] * choice->block[axis] >= p->size[axis]);
        REQUIRE((choice->grid[axis] - spare) * choice->block[axis] < p->size[axis]);
    }
    REQUIRE(p->mapping == LCA_MAPPING_EACH || (choice->grid[1] == 1 && choice->grid[2] == 1));
    REQUIRE(p->mapping != LCA_MAPPING_ROWS || choice->grid[0] == p->size[1]);
    REQUIRE(choice->grid[0] % cluster == 0);
    uint64_t blocks = (uint64_t)choice->grid[0] * choice->grid[1] * choice->grid[2];
    REQUIRE(!(p->flags & LCA_COOPERATIVE) || blocks <= choice->resident_blocks);
}

static void check_refusal(const random_case *c, uint64_t *seed)
{
    const lca_problem *p = &c->problem;
    bool tiled = p->mapping == LCA_MAPPING_EACH && p->dims > 1;
    for (uint32_t warps = 1; warps <= 32; warps++) {
        lca_problem own = with_block(*p, 32 * warps, 1);
        if (tiled)
            own = with_block(*p, 1U << random_below(seed, 8), 1U << random_below(seed, 8));
        REQUIRE(ask(c->device, c->kernel, own)->error);
    }
}

START_TEST(advice_is_legal_and_covers_the_problem)
{
    uint64_t seed = 3;
    int refused = 0;
    for (int number = 0; number < 4000; number++) {
        const random_case one = make_case(&seed, number);
        const random_case *c = &one;
        const lca_advice *advice = ask(c->device, c->kernel, c->problem);
        REQUIRE(!advice->error == (advice->choice_count > 0));
        for (size_t i = 0; i < advice->choice_count; i++) {
            check_block(c, advice->choices[i]);
            check_grid(c, advice->choices[i]);
            REQUIRE(threads_of(advice->choices[i]) <= advice->max_block_threads);
            REQUIRE(advice->choices[i]->relative_speed > 0);
        }
        if (advice->error && refused++ % 4 == 0)
            check_refusal(c, &seed);
    }
    ck_assert_int_gt(refused, 200);
    ck_assert_int_lt(refused, 2000);
}
END_TEST

RUN_TESTS("legal", advice_is_legal_and_covers_the_problem)
