/* Eight threads on two GPUs. CI also runs this under ThreadSanitizer.
 * The threads assert nothing themselves, since Check's lock would order them. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lcadvise/cuda.h>

#include "app.h"
#include "runtime/hooks.h"

enum { THREADS = 8, KERNELS = 6 };

typedef struct worker {
    uint64_t seed;
    int index;
    fake_stream stream;
    bool (*step)(struct worker *, int);
    int steps;
    int faults;
} worker;

static fake_kernel kernels[KERNELS];

static void *work(void *context)
{
    worker *self = context;
    cudaSetDevice(self->index % 2);
    self->stream.context = fake_current;
    for (int i = 0; i < self->steps; i++)
        self->faults += !self->step(self, i);
    return NULL;
}

static void run_workers(bool (*step)(worker *, int), int steps)
{
    for (int i = 0; i < KERNELS; i++)
        KERNEL(&kernels[i], .name = "k", .regs = 24 + 20 * i, .hidden_blocks = i % 3);
    pthread_t threads[THREADS];
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.seed = (uint64_t)i / 4, .index = i, .step = step, .steps = steps};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(workers[i].faults, 0);
    ck_assert_int_eq(fake.limits_lowered, 0);
}

/* Threads with the same seed ask the same questions, so they meet in the caches. */
static bool advise_amid_changes(worker *self, int step)
{
    fake_kernel *kernel = &kernels[random_below(&self->seed, KERNELS)];
    lca_problem problem = random_problem(&self->seed);
    lca_traits traits = LCA_TRAITS_INIT;
    traits.max_block_threads = 128;
    if (self->index == 0 && step % 200 == 0)
        lca_cache_drop();
    if (self->index == 1 && step % 50 == 0 && lca_set_traits(kernel, step % 3 ? &traits : NULL))
        return false;
    lca_launch l;
    lca_status status = step % 4 ? lca_advise_stream(kernel, problem, &self->stream, &l)
                                 : lca_tune_begin(kernel, problem, &self->stream, &l);
    return status == LCA_OK && run(kernel, &l, 1) == 0 && lca_tune_end(&l) == LCA_OK &&
           covers(&l, &problem);
}

START_TEST(every_launch_runs)
{
    run_workers(advise_amid_changes, 500);
}
END_TEST

static bool ask_for_more_shared_memory(worker *self, int step)
{
    lca_problem problem = lca_each(1000);
    problem.dynamic_smem = 49152 + 16 * (uint64_t)step + (uint64_t)self->index;
    lca_launch l;
    return advise_launch(kernels, problem, &l) == LCA_OK && run(kernels, &l, 1) == 0;
}

START_TEST(no_thread_lowers_anothers_limit)
{
    run_workers(ask_for_more_shared_memory, 400);
}
END_TEST

static atomic_int reads, saves;

static lca_status count_read(const lca_kernel_origin *origin, lca_code *code)
{
    (void)origin;
    code->traits = (lca_traits)LCA_TRAITS_INIT;
    FAKE_ADD(reads, 1);
    return LCA_OK;
}

static bool load_nothing(const lca_tuning_key *key, lca_tuning *tuning)
{
    (void)key, (void)tuning;
    return false;
}

static void count_save(const lca_tuning_key *key, const lca_tuning *tuning)
{
    (void)key, (void)tuning;
    FAKE_ADD(saves, 1);
}

static bool tune_until_settled(worker *self, int step)
{
    lca_launch l;
    do {
        if (lca_tune_begin(&kernels[step], lca_each(1 << 22), &self->stream, &l) != LCA_OK ||
            run(&kernels[step], &l, 1000.0 + l.block.x) != 0 || lca_tune_end(&l) != LCA_OK)
            return false;
    } while (l.basis != LCA_FROM_TUNING);
    return true;
}

START_TEST(threads_share_one_reading_and_one_tuning)
{
    static const lca_tuning_store store = {load_nothing, count_save};
    lca_use_code_reader(count_read);
    lca_use_tuning_store(&store);
    run_workers(tune_until_settled, KERNELS);
    ck_assert_int_eq(reads, KERNELS * FAKE_GPUS);
    ck_assert_int_eq(saves, KERNELS * FAKE_GPUS);
}
END_TEST

static atomic_bool forks_are_over;

static void *advise_until_told(void *self)
{
    while (!FAKE_GET(forks_are_over))
        work(self);
    return NULL;
}

START_TEST(a_child_forked_amid_advice_can_advise)
{
    for (int i = 0; i < KERNELS; i++)
        KERNEL(&kernels[i], .name = "k", .regs = 32);
    worker busy = {.index = 1, .step = advise_amid_changes, .steps = 10};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, advise_until_told, &busy), 0);
    int failures = 0;
    for (uint64_t i = 0; i < 200 && !failures; i++) {
        pid_t child = fork();
        if (child == 0) {
            signal(SIGALRM, SIG_DFL);
            alarm(20);
            worker own = {.seed = i, .step = advise_amid_changes, .steps = 2};
            work(&own);
            _exit(own.faults);
        }
        int status = -1;
        failures += waitpid(child, &status, 0) != child || status != 0;
    }
    FAKE_SET(forks_are_over, true);
    pthread_join(thread, NULL);
    ck_assert_int_eq(failures + busy.faults, 0);
}
END_TEST

RUN_TESTS("threads", every_launch_runs, no_thread_lowers_anothers_limit,
          threads_share_one_reading_and_one_tuning, a_child_forked_amid_advice_can_advise)
