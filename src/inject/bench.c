#include "inject/bench.h"

#include "base/arithmetic.h"
#include "inject/driver.h"
#include "runtime/table.h"

enum {
    PASS_BLOCKS = 512, /* For a pass over memory; few enough to run side by side. */
    PASS_THREADS = 256,
    /* The GPU is kept busy for this long, so that it has all the next commands before it starts
     * on them. Otherwise the time between the events would be the host's. */
    WAIT_CYCLES = 100000,
    IDLE_TIMINGS = 3,
    IDLE_RUN = 5,
    SHORTEST_KERNEL_NS = 500
};

static const char own_kernels[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    /* Adds a hash of each word and its place to *sum. */
    ".visible .entry lcadvise_digest(.param .u64 words, .param .u64 count, .param .u64 sum) {\n"
    "  .reg .pred %more; .reg .b32 %t, %b, %n, %g; .reg .b64 %at, %end, %i, %step, %h, %x, %all;\n"
    "  mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %n, %ntid.x; mov.u32 %g, %nctaid.x;\n"
    "  mad.lo.u32 %t, %b, %n, %t; cvt.u64.u32 %i, %t; mul.wide.u32 %step, %n, %g;\n"
    "  ld.param.u64 %at, [words]; ld.param.u64 %end, [count]; mov.u64 %all, 0;\n"
    "next:\n"
    "  setp.lt.u64 %more, %i, %end; @!%more bra done;\n"
    "  mad.lo.u64 %x, %i, 4, %at; ld.u32 %h, [%x]; mad.lo.u64 %h, %i, 0x9e3779b97f4a7c15, %h;\n"
    "  mul.lo.u64 %h, %h, 0xbf58476d1ce4e5b9; shr.u64 %x, %h, 32; xor.b64 %h, %h, %x;\n"
    "  mul.lo.u64 %h, %h, 0xd6e8feb86659fd93; shr.u64 %x, %h, 29; xor.b64 %h, %h, %x;\n"
    "  add.u64 %all, %all, %h; add.u64 %i, %i, %step; bra next;\n"
    "done:\n"
    "  setp.ne.u64 %more, %all, 0; ld.param.u64 %at, [sum]; @%more red.add.u64 [%at], %all; ret;\n"
    "}\n"
    /* Writes each word again, as it is. */
    ".visible .entry lcadvise_rewrite(.param .u64 words, .param .u64 count) {\n"
    "  .reg .pred %more; .reg .b32 %t, %b, %n, %g; .reg .b64 %at, %end, %i, %step, %x;\n"
    "  mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %n, %ntid.x; mov.u32 %g, %nctaid.x;\n"
    "  mad.lo.u32 %t, %b, %n, %t; cvt.u64.u32 %i, %t; mul.wide.u32 %step, %n, %g;\n"
    "  ld.param.u64 %at, [words]; ld.param.u64 %end, [count];\n"
    "next:\n"
    "  setp.lt.u64 %more, %i, %end; @!%more ret;\n"
    "  mad.lo.u64 %x, %i, 4, %at; ld.u32 %t, [%x]; st.volatile.u32 [%x], %t;\n"
    "  add.u64 %i, %i, %step; bra next;\n"
    "}\n"
    ".visible .entry lcadvise_wait(.param .u32 cycles) {\n"
    "  .reg .pred %more; .reg .b32 %start, %now, %wanted;\n"
    "  ld.param.u32 %wanted, [cycles]; mov.u32 %start, %clock;\n"
    "again:\n"
    "  mov.u32 %now, %clock; sub.u32 %now, %now, %start;\n"
    "  setp.lt.u32 %more, %now, %wanted; @%more bra again; ret;\n"
    "}\n";

LCA_TABLE(module_by_context, uint64_t, void *, 64);

#define TRY(bench, call) ((bench)->error = (bench)->error ? (bench)->error : (call))

static void launch_own(lca_bench *bench, void *kernel, unsigned blocks, unsigned threads,
                       void **arguments)
{
    TRY(bench, lca_cu_more.LaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, bench->stream,
                                        arguments, NULL));
}

/* Between the events, with the overhead. */
static int64_t time_launch(lca_bench *bench, const lca_sighting *seen, const lca_sides *sides,
                           int times)
{
    uint32_t cycles = WAIT_CYCLES;
    launch_own(bench, bench->wait_kernel, 1, 1, (void *[]){&cycles});
    TRY(bench, lca_cu.EventRecord(bench->events[0], bench->stream));
    const uint32_t *grid = sides->grid;
    const uint32_t *block = sides->block;
    bool is_refused = bench->error;
    for (; times && !is_refused; times--)
        is_refused = lca_cu_more.LaunchKernel(seen->function, grid[0], grid[1], grid[2], block[0],
                                              block[1], block[2], seen->dynamic_smem, bench->stream,
                                              seen->arguments, seen->extra) != 0;
    TRY(bench, lca_cu.EventRecord(bench->events[1], bench->stream));
    lca_bench_finish(bench);
    float milliseconds = 0;
    TRY(bench, lca_cu.EventElapsedTime(&milliseconds, bench->events[0], bench->events[1]));
    return is_refused || bench->error ? 0 : (int64_t)(1e6 * milliseconds);
}

/* What one idle kernel takes between events, less what each further one adds. */
static void measure_overhead(lca_bench *bench)
{
    uint32_t cycles = 0;
    lca_sighting idle = {.function = bench->wait_kernel, .arguments = (void *[]){&cycles}};
    const lca_sides one_thread = {{1, 1, 1}, {1, 1, 1}};
    uint64_t one = INT64_MAX;
    uint64_t run = INT64_MAX;
    for (int i = 0; i < IDLE_TIMINGS; i++) {
        one = lca_least(one, time_launch(bench, &idle, &one_thread, 1));
        run = lca_least(run, time_launch(bench, &idle, &one_thread, IDLE_RUN));
    }
    bench->overhead_ns = (int64_t)(one - lca_least(one, (run - one) / (IDLE_RUN - 1)));
}

void lca_bench_open(lca_bench *bench)
{
    *bench = (lca_bench){0};
    unsigned long long context = 0;
    void *module = NULL;
    TRY(bench, lca_cu.CtxGetId(NULL, &context));
    if (!lca_table_get(&module_by_context, &context, &module) &&
        !TRY(bench, lca_cu_more.ModuleLoadData(&module, own_kernels)))
        lca_table_put(&module_by_context, &context, &module);
    TRY(bench, lca_cu_more.ModuleGetFunction(&bench->digest_kernel, module, "lcadvise_digest"));
    TRY(bench, lca_cu_more.ModuleGetFunction(&bench->rewrite_kernel, module, "lcadvise_rewrite"));
    TRY(bench, lca_cu_more.ModuleGetFunction(&bench->wait_kernel, module, "lcadvise_wait"));
    TRY(bench, lca_cu_more.StreamCreate(&bench->stream, LCA_CU_NON_BLOCKING));
    TRY(bench, lca_cu.EventCreate(&bench->events[0], 0));
    TRY(bench, lca_cu.EventCreate(&bench->events[1], 0));
    TRY(bench, lca_cu_more.MemAlloc(&bench->sum, sizeof(uint64_t)));
    measure_overhead(bench);
}

void lca_bench_close(lca_bench *bench)
{
    if (bench->sum)
        lca_cu_more.MemFree(bench->sum);
    for (size_t i = 0; i < LCA_COUNT(bench->events) && bench->events[i]; i++)
        lca_cu_more.EventDestroy(bench->events[i]);
    if (bench->stream)
        lca_cu_more.StreamDestroy(bench->stream);
}

void lca_bench_copy(lca_bench *bench, uint64_t to, uint64_t from, size_t bytes)
{
    TRY(bench, lca_cu_more.MemcpyAsync(to, from, bytes, bench->stream));
}

void lca_bench_rewrite(lca_bench *bench, uint64_t address, size_t bytes)
{
    uint64_t count = address % 4 ? 0 : bytes / 4;
    launch_own(bench, bench->rewrite_kernel, PASS_BLOCKS, PASS_THREADS,
               (void *[]){&address, &count});
}

void lca_bench_finish(lca_bench *bench)
{
    TRY(bench, lca_cu_more.StreamSynchronize(bench->stream));
}

uint64_t lca_bench_digest(lca_bench *bench, uint64_t address, size_t bytes)
{
    /* Whole words, which stay within the same pages. */
    uint64_t first = address & ~UINT64_C(3);
    uint64_t count = lca_divide_up(address + bytes - first, 4);
    uint64_t digest = 0;
    lca_bench_copy(bench, bench->sum, (uintptr_t)&digest, sizeof digest);
    launch_own(bench, bench->digest_kernel, PASS_BLOCKS, PASS_THREADS,
               (void *[]){&first, &count, &bench->sum});
    lca_bench_copy(bench, (uintptr_t)&digest, bench->sum, sizeof digest);
    lca_bench_finish(bench);
    return digest;
}

uint64_t lca_bench_time(lca_bench *bench, const lca_sighting *seen, const lca_sides *sides)
{
    int64_t measured = time_launch(bench, seen, sides, 1);
    int64_t own = measured - bench->overhead_ns;
    return !measured ? 0 : own > SHORTEST_KERNEL_NS ? (uint64_t)own : SHORTEST_KERNEL_NS;
}
