/* A program for the fake GPU. Each argument names a step, and it prints a checksum after each. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "fake_gpu.h"

enum { N = 1 << 15, SMALL = 32, ILLEGAL_ADDRESS = 700 };

#define X(count) ((dim3){count, 1, 1})

/* ---- The twins of kernels.cu ---- */

static void guarded_body(const fake_thread *thread, unsigned *x, int n)
{
    if ((int)thread->index < n)
        x[thread->index] = x[thread->index] * 3 + thread->index;
    *fake_variable += !thread->index;
}

static void flat_body(const fake_thread *thread, unsigned *x, int n)
{
    if ((int)thread->index < n)
        x[thread->index] += 1;
}

static void strided_body(const fake_thread *thread, unsigned *x, int n)
{
    for (unsigned i = thread->index; (int)i < n; i += thread->count)
        x[i] += i;
}

static void unguarded_body(const fake_thread *thread, unsigned *x, int n)
{
    (void)n;
    x[thread->index] += 7;
}

static void per_block_body(const fake_thread *thread, unsigned *x, int n)
{
    if ((int)thread->index < n)
        x[thread->index] += thread->block;
}

static void faulting_body(const fake_thread *thread, unsigned *x, int n)
{
    per_block_body(thread, x, n);
    if (thread->block_size != SMALL)
        fake_fault = ILLEGAL_ADDRESS;
}

static void prints_body(const fake_thread *thread, unsigned *x, int n)
{
    if ((int)thread->index == n - 1)
        printf("last %u\n", x[thread->index]);
}

static void races_body(const fake_thread *thread, unsigned *x, int n)
{
    if ((int)thread->index < n)
        x[thread->index] += x[(thread->index + 1) % n];
}

static double by_blocks(unsigned blocks, unsigned threads)
{
    (void)threads;
    return 10 + 0.1 * blocks;
}

static double by_threads(unsigned blocks, unsigned threads)
{
    return 10 + 1e5 / (1 + blocks * threads);
}

static double nearly_level(unsigned blocks, unsigned threads)
{
    (void)threads;
    return 50 + 0.001 * blocks;
}

static char module, closed_module;

#define KERNEL(kernel, run, time)                                                                  \
    static fake_program_kernel kernel = {                                                          \
        {.name = #kernel, .regs = 16, .module = &module}, run, time}

KERNEL(guarded, guarded_body, by_blocks);
KERNEL(flat, flat_body, nearly_level);
KERNEL(strided, strided_body, by_threads);
KERNEL(unguarded, unguarded_body, by_blocks);
KERNEL(per_block, per_block_body, by_blocks);
KERNEL(puzzling, flat_body, by_blocks);
KERNEL(prints, prints_body, by_blocks);
KERNEL(races, races_body, by_blocks);
KERNEL(closed, flat_body, by_blocks);

static fake_program_kernel from_numba = {
    {.name = "_ZN8__main__5scaleB2v1B8cw51cXTLE5ArrayIfE", .regs = 16, .module = &module},
    flat_body,
    by_blocks};

/* ---- Steps ---- */

static unsigned *x;

static void usual(fake_program_kernel *kernel)
{
    fake_run(kernel, X(N / SMALL), X(SMALL), 0, NULL, x, N);
}

static void repeated(void)
{
    for (int k = 0; k < 5; k++)
        fake_run(&guarded, X(N / SMALL), X(SMALL), 0, NULL, x, N - k); /* The site. */
}

static void numba(void)
{
    usual(&from_numba);
}

static void level(void)
{
    for (unsigned k = 0; k < 20; k++)
        fake_run(&flat, X(N / SMALL - k), X(SMALL), 0, NULL, x, N);
}

/* Its grid stops short of n, where only 1021 blocks of 32 or 32 of 1021 are as many threads. */
static void short_grid(void)
{
    fake_run(&guarded, X(1021), X(SMALL), 0, NULL, x, N);
}

static void half_grid(void)
{
    fake_run(&guarded, X(3 * N / 4 / SMALL), X(SMALL), 0, NULL, x, N);
}

static void others(void)
{
    fake_run(&strided, X(2), X(SMALL), 0, NULL, x, N);
    fake_run(&unguarded, X(1000), X(SMALL), 0, NULL, x, 0);
    usual(&per_block);
    usual(&puzzling);
    usual(&prints);
    usual(&races);
    usual(&closed);
}

static void faults(void)
{
    per_block.body = faulting_body;
    usual(&per_block);
}

static void ex(void)
{
    printf("%d\n", fake_run_ex(&guarded, N / SMALL, SMALL, false, x, N));
}

static void cooperative(void)
{
    fake_run_ex(&guarded, N / SMALL, SMALL, true, x, N);
}

static void refused(void)
{
    fake_run(&guarded, X(16), X(2048), 0, NULL, x, N);
    fake_run(&flat, X(0), X(256), 0, NULL, x, 0);
    fake_run(&strided, X(16), X(256), 60000, NULL, x, N);
}

static void graph(void)
{
    static fake_stream stream;
    stream.context = fake_current;
    fake_capture(&stream, true);
    fake_run(&guarded, X(N / SMALL), X(SMALL), 0, &stream, x, N);
    fake_capture(&stream, false);
    for (int k = 0; k < 20; k++)
        fake_run_graph();
    printf("broken captures %d\n", fake.broken_captures);
}

static void many(void)
{
    for (unsigned k = 0; k < 20000; k++)
        fake_run(&flat, X(1 + k % 3), X(1), 0, NULL, x, 1);
}

/* More kinds of launch than a record holds. */
static void endless(void)
{
    for (unsigned k = 0; k < 5000; k++)
        fake_run(&closed, X(1), (dim3){1 + k % 32, 1 + k / 32 % 32, 1}, 1U << 2 * (k / 1024), NULL,
                 x, 1);
}

static void second_gpu(void)
{
    fake_current = &fake.primary[1];
}

static void pinned(void)
{
    x = fake_allocate(N, true);
}

/* Work that will not end until the program goes on. */
static void stuck(void)
{
    fake.default_stream[1].lags = true;
    fake.default_stream[1].queued_ns++;
}

static void dies(void)
{
    fflush(stdout);
    raise(SIGKILL);
}

static void load_code(void)
{
    static char ptx[1 << 16];
    static const char cubin[64] = "\177ELF\2";
    FILE *file = fopen(getenv("FAKE_PTX"), "r");
    if (!file || !fread(ptx, 1, sizeof ptx - 1, file))
        abort();
    fclose(file);
    fake_load_code(ptx, &module);
    memset(ptx, 0, sizeof ptx);
    fake_load_code(cubin, &closed_module);
    closed.base.module = &closed_module;
    fake_program_kernel *all[] = {&guarded,  &flat,   &strided, &unguarded, &per_block,
                                  &puzzling, &prints, &races,   &closed,    &from_numba};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        fake_load(&all[i]->base, all[i]->base);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {{"repeated", repeated},
                 {"level", level},
                 {"numba", numba},
                 {"short", short_grid},
                 {"half", half_grid},
                 {"others", others},
                 {"faults", faults},
                 {"ex", ex},
                 {"cooperative", cooperative},
                 {"refused", refused},
                 {"graph", graph},
                 {"many", many},
                 {"endless", endless},
                 {"second_gpu", second_gpu},
                 {"pinned", pinned},
                 {"thread", fake_start_thread},
                 {"share", fake_share_memory},
                 {"stuck", stuck},
                 {"dies", dies}};
    fake_start();
    load_code();
    x = fake_allocate(N, false);
    for (int i = 1; i < argc; i++) {
        size_t step = 0;
        while (strcmp(steps[step].name, argv[i]) != 0)
            if (++step == sizeof steps / sizeof steps[0])
                abort();
        steps[step].run();
        printf("%s %016llx %u %d\n", argv[i], (unsigned long long)lca_digest(0, x, N * sizeof *x),
               *fake_variable, fake_fault);
    }
    return fake_fault != 0;
}
