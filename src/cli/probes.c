#include "cli/probes.h"

#include "base/arithmetic.h"
#include "base/text.h"
#include "cli/live.h"

enum { STEPS_PER_TRIP = 64, LINE = 128, FULL_BLOCK = 1024, TRIES = 5, KIB = 1024 };

/* In each of these kernels every thread repeats one step, which needs the step before. */
static const struct {
    const char *name, *step;
} chains[] = {
    {"alu", "fma.rn.f32 f, f, f, f;"},          {"fp64", "fma.rn.f64 d, d, d, d;"},
    {"special", "ex2.approx.ftz.f32 f, f;"},    {"in_shared", "ld.volatile.shared.u32 s, [s];"},
    {"through_l1", "ld.global.ca.u64 p, [p];"}, {"past_l1", "ld.global.cg.u64 p, [p];"},
};

/* A chain makes `first` trips to warm up, and then `second` that it times. */
static const char chain_start[] =
    "(.param .u64 out, .param .u64 ring, .param .u32 first, .param .u32 second) {\n"
    ".reg .u64 o, p, cycles, ns, t; .reg .u32 n, s, passes; .reg .f32 f; .reg .f64 d;\n"
    ".reg .pred more; .shared .u32 cell;\n"
    "ld.param.u64 o, [out]; ld.param.u64 p, [ring]; ld.param.u32 n, [first]; mov.u32 passes, 2;\n"
    "mov.u32 s, %tid.x; cvt.rn.f32.u32 f, s; cvt.rn.f64.u32 d, s; mad.wide.u32 p, s, 8, p;\n"
    "mov.u32 s, cell; st.shared.u32 [cell], s;\n"
    "PASS: .pragma \"nounroll\"; bar.sync 0; mov.u64 ns, %globaltimer; mov.u64 cycles, %clock64;\n"
    "TRIP: .pragma \"nounroll\";\n";
static const char chain_end[] =
    "sub.u32 n, n, 1; setp.ne.u32 more, n, 0; @more bra TRIP;\n"
    "ld.param.u32 n, [second]; sub.u32 passes, passes, 1; setp.ne.u32 more, passes, 0;\n"
    "@more bra PASS;\n"
    "bar.sync 0; mov.u64 t, %clock64; sub.u64 cycles, t, cycles;\n"
    "mov.u64 t, %globaltimer; sub.u64 ns, t, ns; st.global.v2.u64 [o], {cycles, ns};\n"
    "st.global.u64 [o+16], p; st.global.f64 [o+24], d; st.global.f32 [o+32], f;\n"
    "st.global.u32 [o+36], s; ret; }\n";

/* `link` points each line of the ring at the next, with a block for each line. */
static const char other_kernels[] =
    ".visible .entry nothing(.param .u64 out, .param .u64 ring, .param .u32 first,\n"
    ".param .u32 second) { ret; }\n"
    ".visible .entry link(.param .u64 out, .param .u64 ring, .param .u32 first,\n"
    ".param .u32 second) { .reg .u64 p, here, next; .reg .u32 i, n;\n"
    "ld.param.u64 p, [ring]; mov.u32 n, %nctaid.x; mov.u32 i, %ctaid.x;\n"
    "mad.wide.u32 here, i, 128, p; add.u32 i, i, 1; rem.u32 i, i, n; mad.wide.u32 next, i, 128, "
    "p;\n"
    "mov.u32 i, %tid.x; mad.wide.u32 here, i, 8, here; st.global.u64 [here], next; ret; }\n";

static void write_ptx(lca_text *ptx)
{
    lca_text_add(ptx, ".version 5.0\n.target sm_30\n.address_size 64\n%s", other_kernels);
    for (size_t i = 0; i < LCA_COUNT(chains); i++) {
        lca_text_add(ptx, ".visible .entry %s%s", chains[i].name, chain_start);
        for (int step = 0; step < STEPS_PER_TRIP; step++)
            lca_text_add(ptx, "%s\n", chains[i].step);
        lca_text_add(ptx, "%s", chain_end);
    }
}

/* After the first error, every call does nothing. */
typedef struct prober {
    int (*get)(int *gpu, int ordinal);
    int (*retain)(void **context, int gpu);
    int (*release)(int gpu);
    int (*use)(void *context);
    int (*load)(void **module, const void *image);
    int (*find)(void **function, void *module, const char *name);
    int (*allocate)(uint64_t *address, size_t bytes);
    int (*copy_out)(void *to, uint64_t from, size_t bytes);
    int (*launch)(void *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                  unsigned bz, unsigned smem, void *stream, void **arguments, void **extra);
    int (*new_event)(void **event, unsigned flags);
    int (*record)(void *event, void *stream);
    int (*wait)(void *event);
    int (*elapsed)(float *milliseconds, void *start, void *end);

    int error;
    void *module, *start, *end;
    uint64_t out, ring;
} prober;

#define CALL(p, function, ...) ((p)->error = (p)->error ? (p)->error : (p)->function(__VA_ARGS__))

static void run(prober *p, const char *name, uint32_t blocks, uint32_t threads, uint32_t first,
                uint32_t second)
{
    void *function = NULL;
    void *arguments[] = {&p->out, &p->ring, &first, &second};
    CALL(p, find, &function, p->module, name);
    CALL(p, launch, function, blocks, 1, 1, threads, 1, 1, 0, NULL, arguments, NULL);
}

typedef struct reading {
    uint64_t cycles, nanoseconds;
} reading;

static reading time_chain(prober *p, const char *name, uint32_t threads, uint32_t warm_trips,
                          uint32_t trips)
{
    reading taken = {1, 1};
    run(p, name, 1, threads, warm_trips, trips);
    CALL(p, copy_out, &taken, p->out, sizeof taken);
    return taken;
}

/* The least of several tries, since whatever else the GPU does can only add. */
static double cycles_per_step(prober *p, const char *name, uint32_t threads, uint32_t trips)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < TRIES; i++)
        least = lca_least(least, time_chain(p, name, threads, trips, trips).cycles);
    return (double)lca_most(least, 1) / trips / STEPS_PER_TRIP;
}

/* Returns the trips that go round the ring once. */
static uint32_t link_ring(prober *p, uint32_t bytes)
{
    run(p, "link", bytes / LINE, LINE / sizeof(uint64_t), 0, 0);
    return bytes / LINE / STEPS_PER_TRIP;
}

static uint32_t whole(double value)
{
    return value < 1 ? 1 : value > 1e6 ? 1000000 : (uint32_t)(value + 0.5);
}

/* Lanes come in powers of two, and a loop's own instructions hide a few. */
static uint32_t lanes_of(prober *p, const char *name)
{
    double lanes = FULL_BLOCK / cycles_per_step(p, name, FULL_BLOCK, 16);
    uint32_t power = 1;
    while (power * 1.4 < lanes && power < FULL_BLOCK)
        power *= 2;
    return power;
}

/* The largest ring that is still read nearer to L1's speed than to L2's. */
static uint32_t l1_size(prober *p, const lca_device *device)
{
    uint32_t step = LINE * STEPS_PER_TRIP;
    uint32_t bytes = step;
    double limit = (3.0 * device->l1_cycles + device->l2_cycles) / 4;
    while (bytes < 1024 * KIB &&
           cycles_per_step(p, "through_l1", 1, link_ring(p, bytes + step)) < limit)
        bytes += step;
    return bytes;
}

/* The start of a ring that is much larger than L2 has left it by the time that the end is written.
 */
static uint32_t dram_cycles(prober *p, uint32_t ring_bytes)
{
    const uint32_t trips = 16;
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        link_ring(p, ring_bytes);
        least = lca_least(least, time_chain(p, "past_l1", 1, 1, trips).cycles);
    }
    return whole((double)least / trips / STEPS_PER_TRIP);
}

static uint32_t blocks_per_microsecond(prober *p)
{
    const uint32_t blocks = 1 << 21;
    float least = 1e9F;
    for (int i = 0; i < TRIES; i++) {
        float milliseconds = least;
        CALL(p, record, p->start, NULL);
        run(p, "nothing", blocks, 32, 0, 0);
        CALL(p, record, p->end, NULL);
        CALL(p, wait, p->end);
        CALL(p, elapsed, &milliseconds, p->start, p->end);
        least = lca_minf(least, milliseconds);
    }
    return whole(blocks / (1000.0 * lca_maxf(least, 1e-3F)));
}

static void measure(prober *p, uint32_t ring_bytes, lca_device *device)
{
    /* The long warm-up brings an idle GPU to the clock that it works at. */
    reading busy = time_chain(p, "alu", FULL_BLOCK, 200000, 20000);
    device->sm_clock_mhz =
        whole(1000.0 * (double)busy.cycles / (double)lca_most(busy.nanoseconds, 1));
    device->block_starts_per_us = blocks_per_microsecond(p);
    device->fp64_lanes = lanes_of(p, "fp64");
    device->special_lanes = lanes_of(p, "special");
    device->alu_cycles = whole(cycles_per_step(p, "alu", 1, 64));
    device->shared_cycles = whole(cycles_per_step(p, "in_shared", 1, 64));
    device->l1_cycles = whole(cycles_per_step(p, "through_l1", 1, 16 * link_ring(p, 8 * KIB)));
    device->l2_cycles = whole(cycles_per_step(p, "past_l1", 1, link_ring(p, 128 * KIB)));
    device->dram_cycles = dram_cycles(p, ring_bytes);
    device->l1_bytes = l1_size(p, device);
}

/* Releasing the context frees all that was made in it. */
static void measure_in_context(prober *p, int ordinal, const char *ptx, lca_device *device)
{
    uint32_t ring_bytes = (uint32_t)lca_least(lca_most(4ULL * device->l2_bytes, 4 << 20), 1 << 30);
    int gpu = 0;
    void *context = NULL;
    CALL(p, get, &gpu, ordinal);
    if (CALL(p, retain, &context, gpu))
        return;
    CALL(p, use, context);
    CALL(p, load, &p->module, ptx);
    CALL(p, allocate, &p->out, LINE);
    CALL(p, allocate, &p->ring, ring_bytes);
    CALL(p, new_event, &p->start, 0);
    CALL(p, new_event, &p->end, 0);
    measure(p, ring_bytes, device);
    p->release(gpu);
}

lca_status probe_timing(int ordinal, lca_device *device)
{
    prober p = {0};
    const driver_symbol symbols[] = {{"cuDeviceGet", &p.get},
                                     {"cuDevicePrimaryCtxRetain", &p.retain},
                                     {"cuDevicePrimaryCtxRelease", &p.release},
                                     {"cuCtxSetCurrent", &p.use},
                                     {"cuModuleLoadData", &p.load},
                                     {"cuModuleGetFunction", &p.find},
                                     {"cuMemAlloc_v2", &p.allocate},
                                     {"cuMemcpyDtoH_v2", &p.copy_out},
                                     {"cuLaunchKernel", &p.launch},
                                     {"cuEventCreate", &p.new_event},
                                     {"cuEventRecord", &p.record},
                                     {"cuEventSynchronize", &p.wait},
                                     {"cuEventElapsedTime", &p.elapsed}};
    lca_text ptx = {0};
    write_ptx(&ptx);
    lca_status status = lca_text_status(&ptx);
    if (status == LCA_OK)
        status = driver_load(symbols, LCA_COUNT(symbols));
    if (status == LCA_OK)
        measure_in_context(&p, ordinal, ptx.bytes, device);
    lca_text_free(&ptx);
    if (p.error)
        return LCA_FAIL(LCA_ERR_CUDA,
                        "GPU %d cannot be measured: %s (error %d); try again when it is free",
                        ordinal, driver_error_text(p.error), p.error);
    return status;
}
