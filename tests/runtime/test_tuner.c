/* The tuner, on a kernel whose time for each candidate the test decides. */
#include <stdio.h>

#include <lcadvise/cuda.h>

#include "app.h"
#include "runtime/hooks.h"

enum { N = 1 << 22, MOST_LAUNCHES = 30 };

static struct {
    fake_kernel *kernel;
    fake_stream stream;
    lca_problem problem;
    size_t count;
    uint32_t threads[8];
    uint32_t blocks[8];
    double microseconds[8];
    int launches[8];
    size_t running;
    double (*noise)(double microseconds);
    uint64_t seed;
} app;

/* Candidates take 100 us, but for `winner`. They are those of lca_advise(). */
static void start_app(lca_problem problem, size_t winner, double its_microseconds)
{
    cudaSetDevice(0);
    app.kernel = plain_kernel();
    app.stream.context = fake_current;
    app.problem = problem;
    lca_device device = first_gpu();
    lca_kernel numbers = LCA_KERNEL_INIT;
    numbers.regs = 32;
    lca_advice *advice = NULL;
    ASSERT_OK(lca_advise(&device, &numbers, &problem, 8, &advice));
    app.count = advice->choice_count;
    ck_assert_uint_gt(app.count, winner);
    for (size_t i = 0; i < app.count; i++) {
        app.threads[i] = advice->choices[i]->block[0];
        app.blocks[i] = advice->choices[i]->grid[0];
        app.microseconds[i] = i == winner ? its_microseconds : 100;
        app.launches[i] = 0;
    }
    lca_advice_free(advice);
}

static size_t candidate_of(const lca_launch *l)
{
    bool stride = app.problem.mapping == LCA_MAPPING_STRIDE;
    size_t i = 0;
    while (i < app.count &&
           (app.threads[i] != l->block.x || (stride && app.blocks[i] != l->grid.x)))
        i++;
    ck_assert_msg(i < app.count, "%u x %u is no candidate", l->grid.x, l->block.x);
    return i;
}

static lca_launch step(void)
{
    lca_launch l;
    ASSERT_OK(lca_tune_begin(app.kernel, app.problem, &app.stream, &l));
    size_t i = candidate_of(&l);
    app.running = i;
    app.launches[i] += l.basis == LCA_FROM_TRIAL;
    double time = app.microseconds[i] * (double)app.problem.size[0] / N;
    ck_assert_int_eq(run(app.kernel, &l, app.noise ? app.noise(time) : time), 0);
    ck_assert(covers(&l, &app.problem));
    ASSERT_OK(lca_tune_end(&l));
    return l;
}

static size_t settle(void)
{
    for (int i = 0; i < MOST_LAUNCHES; i++) {
        lca_launch l = step();
        if (l.basis == LCA_FROM_TUNING)
            return candidate_of(&l);
    }
    ck_abort_msg("the tuner did not settle");
}

START_TEST(finds_each_candidate_and_then_times_nothing)
{
    for (size_t winner = 0; winner < 16; winner++) {
        lca_cache_drop();
        start_app(winner < 8 ? lca_each(N) : lca_stride(N), winner % 8, 98);
        ck_assert_uint_eq(settle(), winner % 8);
        int recorded = fake.events_recorded;
        ck_assert_uint_eq(settle(), winner % 8);
        ck_assert_int_eq(fake.events_recorded, recorded);
    }
    ck_assert_int_le(fake.events_created, 4);
}
END_TEST

START_TEST(repeats_only_close_contenders)
{
    start_app(lca_each(N), 2, 70);
    app.microseconds[3] = 71;
    app.microseconds[4] = 5000;
    ck_assert_uint_eq(settle(), 2);
    ck_assert_int_eq(app.launches[4], 1);
    ck_assert_int_eq(app.launches[5], 2);
    ck_assert_int_eq(app.launches[3], 6);
}
END_TEST

static double cold_start(double microseconds)
{
    return app.seed++ ? microseconds : 50000;
}

START_TEST(a_cold_first_launch_does_not_count)
{
    start_app(lca_each(N), 0, 90);
    app.noise = cold_start;
    ck_assert_uint_eq(settle(), 0);
}
END_TEST

/* 2% either way, and one launch in twenty is interrupted. */
static double busy_gpu(double microseconds)
{
    double jitter = 0.98 + (double)random_below(&app.seed, 400) / 10000;
    return microseconds * jitter + (random_below(&app.seed, 20) ? 0 : 300);
}

START_TEST(noise_seldom_hides_the_winner)
{
    app.noise = busy_gpu;
    int right = 0;
    for (size_t i = 0; i < 200; i++) {
        lca_cache_drop();
        start_app(lca_each(N), i % 8, 95);
        right += settle() == i % 8;
    }
    ck_assert_int_ge(right, 196);
}
END_TEST

START_TEST(what_events_cannot_tell_apart_keeps_the_advice)
{
    start_app(lca_each(N / 16), 5, 99.5); /* 6.22 us against 6.25. */
    ck_assert_uint_eq(settle(), 5);
    lca_cache_drop();
    start_app(lca_each(N / 16), 5, 99.8);
    ck_assert_uint_eq(settle(), 0);
}
END_TEST

/* An idle GPU waits up to 4 us for the host's launch, unless its stream is held back. */
static double idle_gpu(double microseconds)
{
    return microseconds + (app.stream.is_held ? 0 : (double)random_below(&app.seed, 400) / 100);
}

START_TEST(the_hosts_pace_does_not_show_on_an_idle_gpu)
{
    app.noise = idle_gpu;
    for (size_t winner = 0; winner < 8; winner++) {
        lca_cache_drop();
        start_app(lca_each(N / 16), winner, 97);
        ck_assert_uint_eq(settle(), winner);
    }
}
END_TEST

START_TEST(a_long_queue_is_never_waited_for)
{
    start_app(lca_each(N), 6, 97);
    app.stream.lags = true;
    for (int batch = 0; batch < 3; batch++) {
        for (int i = 0; i < 3000; i++)
            ck_assert_uint_eq(step().basis, LCA_FROM_TRIAL);
        app.stream.finished_ns = app.stream.queued_ns;
    }
    ck_assert_uint_eq(step().basis, LCA_FROM_TUNING);
    ck_assert_uint_eq(settle(), 6);
    ck_assert_int_le(fake.events_recorded, 2 * 28);
    ck_assert_int_eq(fake.host_functions, 3); /* Only a round's first timing meets no other. */
    ck_assert_int_eq(fake.sanitizer_reports, 0);
}
END_TEST

START_TEST(nearby_sizes_share_a_tuning)
{
    start_app(lca_each(N), 3, 97);
    lca_launch l = step();
    for (int i = 0; i < MOST_LAUNCHES; i++) {
        app.problem.size[0] = N - random_below(&app.seed, N / 17);
        l = step();
    }
    ck_assert(l.basis == LCA_FROM_TUNING && candidate_of(&l) == 3);
    ASSERT_OK(lca_tune_begin(app.kernel, lca_each(N / 2), &app.stream, &l));
    ck_assert_uint_eq(l.basis, LCA_FROM_TRIAL);
}
END_TEST

START_TEST(a_candidate_is_not_used_past_its_limit)
{
    fake_kernel *kernel = KERNEL(&stubs[0], .name = "k", .regs = 32, .hidden_blocks = 2);
    lca_problem problem = lca_each(264 * 256);
    problem.flags = LCA_COOPERATIVE;
    for (int i = 0; i < 200; i++) {
        lca_launch l;
        problem.size[0] = 264 * 256 + i % 2;
        ASSERT_OK(lca_tune_begin(kernel, problem, NULL, &l));
        ck_assert_int_eq(run(kernel, &l, l.block.x), 0);
        ck_assert(covers(&l, &problem));
        ASSERT_OK(lca_tune_end(&l));
    }
}
END_TEST

/* A prime size leaves only a block of 1, which would divide all its neighbours too. */
START_TEST(an_exact_cover_is_tuned_apart_for_other_divisors)
{
    fake_kernel *kernel = plain_kernel();
    const uint64_t sizes[] = {1048573, 1048576, 1048576 - 32};
    for (int i = 0; i < 3 * MOST_LAUNCHES; i++) {
        lca_problem problem = lca_each(sizes[i % 3]);
        problem.flags = LCA_EXACT;
        lca_launch l;
        ASSERT_OK(lca_tune_begin(kernel, problem, NULL, &l));
        ck_assert_uint_eq((uint64_t)l.grid.x * l.block.x, problem.size[0]);
        ck_assert_int_eq(run(kernel, &l, l.grid.x), 0);
        ASSERT_OK(lca_tune_end(&l));
        if (i >= 3 * (MOST_LAUNCHES - 1))
            ck_assert(l.basis == LCA_FROM_TUNING && (l.block.x > 32) == (i % 3 > 0));
    }
}
END_TEST

START_TEST(a_fixed_block_stays)
{
    fake_kernel *kernel = plain_kernel();
    lca_problem problems[] = {lca_each(N), lca_stride(N)};
    for (int i = 0; i < 2 * MOST_LAUNCHES; i++) {
        lca_launch l;
        problems[i % 2].block[0] = 96;
        ASSERT_OK(lca_tune_begin(kernel, problems[i % 2], NULL, &l));
        ck_assert_uint_eq(l.block.x, 96);
        ck_assert(i % 2 || l.basis == LCA_FROM_TUNING); /* There is nothing to choose. */
        ASSERT_RUNS(kernel, &l);
        ASSERT_OK(lca_tune_end(&l));
    }
}
END_TEST

START_TEST(nothing_is_timed_in_capture)
{
    start_app(lca_each(N), 1, 50);
    for (int i = 0; i < 4; i++)
        step();
    int recorded = fake.events_recorded;
    app.stream.capturing = true;
    fake.capture = &app.stream;
    for (int i = 0; i < 100; i++)
        ck_assert_uint_eq(step().basis, LCA_FROM_TRIAL);
    ck_assert_int_eq(fake.events_recorded, recorded);

    /* Tuning goes on beside another stream's capture, and a capture then gets the winner. */
    app.stream.capturing = false;
    ck_assert_uint_eq(settle(), 1);
    app.stream.capturing = true;
    ck_assert_uint_eq(settle(), 1);
    ck_assert_int_eq(fake.broken_captures, 0);
}
END_TEST

START_TEST(a_missing_end_or_event_only_delays_it)
{
    start_app(lca_each(N), 4, 80);
    fake.event_error = 2;
    for (int i = 0; i < 10; i++)
        ck_assert_uint_eq(step().basis, LCA_FROM_TRIAL);
    fake.event_error = 0;
    lca_launch forgotten;
    ASSERT_OK(lca_tune_begin(app.kernel, app.problem, &app.stream, &forgotten));
    for (int i = 0; i < MOST_LAUNCHES; i++)
        step();
    ASSERT_OK(lca_tune_end(&forgotten));
    ck_assert_uint_eq(settle(), 4);
}
END_TEST

START_TEST(events_are_bounded_and_not_used_after_a_reset)
{
    start_app(lca_each(N), 4, 80);
    app.stream.lags = true;
    for (int reset = 0; reset < 2; reset++) {
        lca_problem problem = app.problem;
        for (int i = 0; i < 3400; i++) {
            lca_launch l;
            problem.dynamic_smem = 1 + i / 17;
            ASSERT_OK(lca_tune_begin(app.kernel, problem, &app.stream, &l));
            ASSERT_RUNS(app.kernel, &l);
            ASSERT_OK(lca_tune_end(&l));
        }
        cudaDeviceReset();
        cudaSetDevice(0);
    }
    ck_assert_int_le(fake.events_created, 2 * (2048 + 64));
    app.stream.lags = false;
    ck_assert_uint_eq(settle(), 4);
}
END_TEST

/* Each kernel is launched `burst` times before the GPU catches up. Returns how many are tuned. */
static int launch_in_turn(fake_kernel *kernels, int count, int burst)
{
    int settled = 0;
    int faults = 0;
    for (fake_kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        lca_launch l = {0};
        for (int i = 0; i < burst; i++)
            faults += lca_tune_begin(kernel, app.problem, &app.stream, &l) != LCA_OK ||
                      run(kernel, &l, l.block.x == app.threads[3] ? 50 : 100) != 0 ||
                      lca_tune_end(&l) != LCA_OK;
        app.stream.finished_ns = app.stream.queued_ns;
        settled += l.basis == LCA_FROM_TUNING && l.block.x == app.threads[3];
    }
    ck_assert_int_eq(faults, 0);
    return settled;
}

START_TEST(two_thousand_kernels_in_turn_all_settle)
{
    static fake_kernel kernels[2000];
    start_app(lca_each(N), 3, 50);
    app.stream.lags = true;
    for (int i = 0; i < 2000; i++)
        KERNEL(&kernels[i], .name = "k", .regs = 32);
    /* Bursts need more stopwatches than there are. */
    for (int burst = 1; burst <= 8; burst *= 8) {
        lca_cache_drop();
        int settled = 0;
        for (int round = 0; round < 2 * MOST_LAUNCHES && settled < 2000; round++)
            settled = launch_in_turn(kernels, 2000, burst);
        ck_assert_int_eq(settled, 2000);
    }
}
END_TEST

START_TEST(tunings_that_were_left_make_way)
{
    start_app(lca_each(N), 3, 50);
    lca_problem once = app.problem;
    lca_launch l;
    for (once.dynamic_smem = 1; once.dynamic_smem <= 1100; once.dynamic_smem++)
        ASSERT_OK(lca_tune_begin(app.kernel, once, &app.stream, &l));
    for (int i = 0; i < 32; i++)
        ck_assert(step().basis == LCA_FROM_TRIAL && app.running == 0);
    ck_assert_uint_eq(settle(), 3);
}
END_TEST

START_TEST(another_kernels_traits_cost_no_tuning)
{
    start_app(lca_each(N), 4, 80);
    settle();
    lca_traits traits = traits_with_block(96);
    ASSERT_OK(lca_set_traits(KERNEL(&stubs[1], .name = "other", .regs = 32), &traits));
    ck_assert_uint_eq(step().basis, LCA_FROM_TUNING);
}
END_TEST

static struct {
    char key[600];
    lca_tuning tuning;
    int loads, saves;
} file;

static void write_key(const lca_tuning_key *key, char text[sizeof file.key])
{
    snprintf(text, sizeof file.key, "%s/%u/%s/%llx/%s", key->device->name, key->device->sm_count,
             key->origin->name, (unsigned long long)key->kernel_digest, key->problem);
}

static bool load(const lca_tuning_key *key, lca_tuning *tuning)
{
    char text[sizeof file.key];
    write_key(key, text);
    file.loads++;
    *tuning = file.tuning;
    return strcmp(text, file.key) == 0;
}

static void save(const lca_tuning_key *key, const lca_tuning *tuning)
{
    write_key(key, file.key);
    file.tuning = *tuning;
    file.saves++;
}

static const lca_tuning_store store = {load, save};

START_TEST(the_next_run_starts_tuned)
{
    lca_use_tuning_store(&store);
    lca_problem problem = lca_stride(N - 5);
    problem.flags = LCA_POW2;
    problem.smem_per_thread = 4;
    start_app(problem, 5, 80);
    settle();
    /* Files hold these keys, so they must never change. */
    ck_assert_str_eq(
        file.key,
        "NVIDIA H100 80GB HBM3/132/plain/4e50b467f38dc220/stride 4194304 pow2 smem_per_thread=4");
    ck_assert(file.tuning.nanoseconds > 79000 && file.tuning.nanoseconds < 81000);
    lca_cache_drop();
    lca_launch l = step();
    ck_assert(l.basis == LCA_FROM_TUNING && candidate_of(&l) == 5);
    step();
    ck_assert(file.loads == 2 && file.saves == 1);
}
END_TEST

/* The first launch of a run whose file holds this block and grid. */
static lca_launch start_with_saved(uint32_t x, uint32_t y, uint32_t blocks)
{
    file.tuning = (lca_tuning){.block = {x, y, 1}, .stride_blocks = blocks};
    lca_cache_drop();
    lca_launch l;
    ASSERT_OK(lca_tune_begin(app.kernel, app.problem, &app.stream, &l));
    ASSERT_RUNS(app.kernel, &l);
    return l;
}

START_TEST(a_saved_tuning_need_not_be_a_candidate_today)
{
    lca_use_tuning_store(&store);
    start_app(lca_stride(N), 5, 80);
    settle();
    lca_launch l = start_with_saved(736, 1, 17);
    ck_assert(l.basis == LCA_FROM_TUNING && l.block.x == 736 && l.grid.x == 17);
    ck_assert_int_eq(file.saves, 1);
}
END_TEST

START_TEST(a_saved_tuning_is_checked_before_use)
{
    lca_use_tuning_store(&store);
    lca_problem problem = lca_stride(N);
    problem.flags = LCA_POW2;
    start_app(problem, 5, 80);
    settle();
    app.kernel->hidden_threads = 256;
    const uint32_t faults[][3] = {{2048, 1, 9}, {0, 0, 9},   {96, 1, 9}, {16, 1, 9},
                                  {32, 2, 9},   {256, 1, 0}, {512, 1, 9}};
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        ck_assert_msg(start_with_saved(faults[i][0], faults[i][1], faults[i][2]).basis ==
                          LCA_FROM_TRIAL,
                      "fault %zu was used", i);
    ck_assert_uint_eq(start_with_saved(256, 1, 9).basis, LCA_FROM_TUNING);
    KERNEL(app.kernel, .name = "plain", .regs = 24);
    ck_assert_uint_eq(start_with_saved(256, 1, 9).basis, LCA_FROM_TRIAL);
}
END_TEST

RUN_TESTS("tuner", finds_each_candidate_and_then_times_nothing, repeats_only_close_contenders,
          a_cold_first_launch_does_not_count, noise_seldom_hides_the_winner,
          what_events_cannot_tell_apart_keeps_the_advice,
          the_hosts_pace_does_not_show_on_an_idle_gpu, a_long_queue_is_never_waited_for,
          nearby_sizes_share_a_tuning, a_candidate_is_not_used_past_its_limit, a_fixed_block_stays,
          an_exact_cover_is_tuned_apart_for_other_divisors, nothing_is_timed_in_capture,
          a_missing_end_or_event_only_delays_it, events_are_bounded_and_not_used_after_a_reset,
          two_thousand_kernels_in_turn_all_settle, tunings_that_were_left_make_way,
          another_kernels_traits_cost_no_tuning, the_next_run_starts_tuned,
          a_saved_tuning_need_not_be_a_candidate_today, a_saved_tuning_is_checked_before_use)
