/* The warps that the steps count, against a visit to every thread. */
#include "fixtures.h"

typedef struct counts {
    double launched, idle, divergent;
} counts;

static counts counts_in_steps(lca_problem problem)
{
    const lca_advice *advice = ask(gpu("h100"), kernel_of(16, 0), problem);
    counts found = {-1, -1, -1};
    for (size_t i = 0; i < advice->step_count; i++) {
        const lca_step *step = advice->steps[i];
        if (!strcmp(step->code, "warps_launched"))
            found.launched = step->value;
        else if (!strcmp(step->code, "idle_warps"))
            found.idle = step->value;
        else if (!strcmp(step->code, "divergent_warps"))
            found.divergent = step->value;
    }
    return found;
}

/* What each mapping's kernel checks before its first element. */
static bool has_work(const lca_problem *problem, uint32_t block, uint32_t thread)
{
    const uint32_t *side = problem->block, *grid = problem->grid;
    const uint64_t *size = problem->size;
    if (problem->mapping == LCA_MAPPING_STRIDE)
        return block * side[0] + thread < size[0];
    if (problem->mapping == LCA_MAPPING_ROWS)
        return block < size[1] && thread < size[0];
    if (problem->mapping == LCA_MAPPING_WARPS)
        return (block * side[0] + thread) / 32 < size[1] && thread % 32 < size[0];
    return block % grid[0] * side[0] + thread % side[0] < size[0] &&
           block / grid[0] % grid[1] * side[1] + thread / side[0] % side[1] < size[1] &&
           block / grid[0] / grid[1] * side[2] + thread / side[0] / side[1] < size[2];
}

static counts counts_by_visiting(const lca_problem *problem)
{
    counts found = {0};
    uint32_t threads = problem->block[0] * problem->block[1] * problem->block[2];
    for (uint32_t block = 0; block < problem->grid[0] * problem->grid[1] * problem->grid[2];
         block++)
        for (uint32_t first = 0; first < threads; first += 32) {
            uint32_t lanes = threads - first < 32 ? threads - first : 32, working = 0;
            for (uint32_t lane = 0; lane < lanes; lane++)
                working += has_work(problem, block, first + lane);
            found.launched++;
            found.idle += !working;
            found.divergent += working && working < lanes;
        }
    return found;
}

static void assert_counts(lca_problem problem, counts expected)
{
    counts found = counts_in_steps(problem);
    ck_assert_msg(found.launched == expected.launched && found.idle == expected.idle &&
                      found.divergent == expected.divergent,
                  "mapping %u, size %ux%ux%u, block %ux%ux%u: %.0f %.0f %.0f, not %.0f %.0f %.0f",
                  problem.mapping, (unsigned)problem.size[0], (unsigned)problem.size[1],
                  (unsigned)problem.size[2], problem.block[0], problem.block[1], problem.block[2],
                  found.launched, found.idle, found.divergent, expected.launched, expected.idle,
                  expected.divergent);
}

START_TEST(ten_thousand_grids_in_one_to_three_dimensions)
{
    static const uint32_t longest_side[] = {1024, 70, 20};
    uint64_t state = 15;
    for (int i = 0; i < 10000; i++) {
        lca_problem problem = lca_each(1);
        uint32_t room = 1024;
        bool has_spare_blocks = i % 5 == 0;
        problem.dims = 1 + i % 3;
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t most = axis < problem.dims ? longest_side[problem.dims - 1] : 1;
            uint32_t side = 1 + random_below(&state, most < room ? most : room);
            room /= side;
            problem.block[axis] = side;
            problem.size[axis] = axis < problem.dims ? 1 + random_below(&state, 3ULL * side) : 1;
            problem.grid[axis] = (problem.size[axis] + side - 1) / side;
            problem.grid[axis] += has_spare_blocks ? random_below(&state, 2) : 0;
        }
        counts expected = counts_by_visiting(&problem);
        if (!has_spare_blocks)
            memset(problem.grid, 0, sizeof problem.grid);
        assert_counts(problem, expected);
    }
}
END_TEST

START_TEST(the_first_trip_of_each_kind_of_loop)
{
    uint64_t state = 16;
    for (int i = 0; i < 600; i++) {
        uint32_t warps = 1 + random_below(&state, 8), rows = 1 + random_below(&state, 40);
        uint64_t columns = 1 + random_below(&state, i % 2 ? 40 : 3000);
        lca_problem problem = i % 3 == 0   ? lca_stride(columns)
                              : i % 3 == 1 ? lca_rows(columns, rows)
                                           : lca_warps(columns, rows);
        memcpy(problem.block, (uint32_t[]){32 * warps, 1, 1}, sizeof problem.block);
        memcpy(problem.grid, (uint32_t[]){rows, 1, 1}, sizeof problem.grid);
        assert_counts(problem, counts_by_visiting(&problem));
    }
}
END_TEST

RUN_TESTS("warps", ten_thousand_grids_in_one_to_three_dimensions,
          the_first_trip_of_each_kind_of_loop)
