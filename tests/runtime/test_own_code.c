/* Reading the code in this very program, which carries a fat binary as nvcc would embed it. */
#include <lcadvise/cuda.h>
#include <lcadvise/io/app.h>

#include "failing_alloc.h"
#include "runtime/app.h"
#include "runtime/own_code.h"

#define MODULE(target, kernels) ".version 8.0\n.target " target "\n.address_size 64\n" kernels
#define FIXED(linkage, name, threads)                                                              \
    linkage " .entry " name "(.param .u64 out) {\n"                                                \
            "mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.x; mad.lo.s32 %r3, %r1, " threads ", %r2;\n" \
            "ld.param.u64 %rd1, [out]; mul.wide.s32 %rd2, %r3, 4; add.s64 %rd3, %rd1, %rd2;\n"     \
            "st.global.u32 [%rd3], %r3; ret; }\n"
#define GUARDED(name, value)                                                                       \
    ".visible .entry " name "(.param .u64 out, .param .u32 n) {\n"                                 \
    ".reg .pred %p1; .reg .b32 %r<6>; .reg .b64 %rd<4>;\n"                                         \
    "mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.x; mov.u32 %r4, %ntid.x;\n"                          \
    "mad.lo.s32 %r3, %r1, %r4, %r2; ld.param.u32 %r5, [n]; setp.ge.s32 %p1, %r3, %r5;\n"           \
    "@%p1 bra END; ld.param.u64 %rd1, [out]; mul.wide.s32 %rd2, %r3, 4;\n"                         \
    "add.s64 %rd3, %rd1, %rd2; st.global.u32 [%rd3], " value ";\nEND: ret; }\n"

enum { ROOM = 2048 };

typedef struct entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t unused_a[3], cc, unused_b[8];
    char ptx[ROOM];
} entry;

typedef struct container {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
    entry entries[2];
} container;

/* clang-format off */
#define ENTRY(cc, kernels) {1, 0x101, 64, ROOM, {0}, cc, {0}, MODULE("sm_" #cc, kernels)}
#define CONTAINER(for_75, for_90) {0xBA55ED50, 1, 16, 2 * sizeof(entry), {ENTRY(75, for_75), ENTRY(90, for_90)}}

__attribute__((section(".nv_fatbin"), used, aligned(8))) const container embedded[] = {
    CONTAINER(FIXED(".visible", "first", "192") FIXED("", "twin", "64") FIXED("", "same", "96"),
              FIXED(".visible", "first", "320") FIXED("", "twin", "64") FIXED("", "same", "96")),
    CONTAINER(GUARDED("fill", "1") GUARDED("edited", "2"), GUARDED("fill", "1") GUARDED("edited", "2")),
    CONTAINER(".visible .entry cut_short() {", ".visible .entry cut_short() {"),
    CONTAINER(FIXED(".visible", "last", "160") FIXED("", "twin", "32") FIXED("", "same", "96"),
              FIXED(".visible", "last", "160") FIXED("", "twin", "32") FIXED("", "same", "96"))};
/* clang-format on */

/* With a value, so that it lies in the program's file as a stub does. */
static fake_kernel stub = {.regs = 1};

static lca_launch advised(const char *name)
{
    lca_launch l;
    ASSERT_OK(advise_launch(KERNEL(&stub, .name = name, .regs = 32), lca_each(96000), &l));
    return l;
}

static lca_kernel_origin origin_of(const char *name, uint32_t cc)
{
    return (lca_kernel_origin){&stub, name, cc, cc};
}

START_TEST(advice_keeps_to_the_code_unless_told_to_ignore_it)
{
    lca_launch l = advised("last");
    ck_assert(l.basis == LCA_FROM_CODE && l.block.x == 160 && l.grid.x == 600);
    lca_ignore_own_code();
    ck_assert_uint_eq(advised("last").basis, LCA_FROM_SIZES);
    ASSERT_OK(lca_read_own_code());
    ck_assert_uint_eq(advised("last").basis, LCA_FROM_CODE);
}
END_TEST

/* The sizes cluster round powers of two, where classes, limits and the proof end. */
START_TEST(a_cached_launch_and_its_verdict_are_those_of_fresh_advice)
{
    fake_kernel *kernel = KERNEL(&stub, .name = "fill", .regs = 32);
    uint64_t seed = 1;
    int proved = 0;
    for (int i = 0; i < 3000; i++) {
        uint64_t power = (uint64_t)1 << random_below(&seed, 34);
        uint64_t offset = random_below(&seed, 1 + power / 16) >> random_below(&seed, 20);
        lca_problem problem = lca_each(i % 2 ? power + offset : power - offset);
        problem.per_thread[0] = i % 3 ? 0 : 4;
        problem.flags = i % 5 ? 0 : LCA_EXACT;
        lca_launch l;
        lca_advice *advice = NULL;
        lca_status status = advise_launch(kernel, problem, &l);
        ck_assert_int_eq(status, lca_explain(kernel, problem, NULL, &advice));
        if (status == LCA_OK)
            ck_assert_msg(l.block.x == advice->choices[0]->block[0] &&
                              l.grid.x == advice->choices[0]->grid[0] && l.safety == advice->safety,
                          "size %llu", (unsigned long long)problem.size[0]);
        proved += l.safety == LCA_SAFETY_PROVED;
        lca_advice_free(advice);
    }
    ck_assert(proved > 1000 && proved < 3000);
}
END_TEST

START_TEST(a_kernel_with_no_ptx_is_advised_from_sizes)
{
    ck_assert_uint_eq(advised("absent").basis, LCA_FROM_SIZES);
    lca_cache_drop();
    ck_assert_uint_eq(advised("cut_short").basis, LCA_FROM_SIZES);
}
END_TEST

START_TEST(the_ptx_that_the_kernel_came_from_is_read)
{
    lca_code code;
    for (uint32_t cc = 75; cc <= 90; cc += 15) {
        lca_kernel_origin origin = origin_of("first", cc);
        ASSERT_OK(lca_own_code_read(&origin, &code));
        ck_assert_uint_eq(code.traits.required_block[0], cc == 75 ? 192 : 320);
    }
}
END_TEST

START_TEST(static_namesakes_count_only_if_they_agree)
{
    lca_code code;
    lca_kernel_origin origin = origin_of("twin", 90);
    ASSERT_FAILS(lca_own_code_read(&origin, &code), LCA_ERR_NOT_FOUND, "several static kernels");
    origin.name = "same";
    ASSERT_OK(lca_own_code_read(&origin, &code));
    ck_assert_uint_eq(code.traits.required_block[0], 96);
}
END_TEST

START_TEST(a_stub_in_no_file_finds_nothing)
{
    lca_code code;
    lca_kernel_origin origin = {&code, "first", 90, 90};
    ck_assert_int_eq(lca_own_code_read(&origin, &code), LCA_ERR_NOT_FOUND);
    origin.stub = NULL;
    ck_assert_int_eq(lca_own_code_read(&origin, &code), LCA_ERR_NOT_FOUND);
}
END_TEST

static uint64_t digest_of(const char *name, uint32_t cc)
{
    uint64_t digest = 0;
    lca_kernel_origin origin = origin_of(name, cc);
    ASSERT_OK(lca_own_code_digest(&origin, &digest));
    return digest;
}

START_TEST(a_digest_follows_the_code)
{
    ck_assert_uint_eq(digest_of("last", 75), digest_of("last", 90));
    ck_assert_uint_ne(digest_of("first", 75), digest_of("first", 90));
}
END_TEST

/* Release 0.1 wrote the file, after reading these kernels' code. "edited" stored a 1 then. */
START_TEST(a_tuning_from_release_0_1_is_used_while_its_code_is_unchanged)
{
    ASSERT_OK(lca_tunings_use(TEST_DATA "/tunings/from-release-0.1.json"));
    lca_launch l;
    ASSERT_OK(lca_tune_begin(KERNEL(&stub, .name = "fill", .regs = 32), lca_each(96000), NULL, &l));
    ck_assert(l.basis == LCA_FROM_TUNING && l.block.x == 384 &&
              covers(&l, &(lca_problem){.size = {96000}}));
    lca_cache_drop();
    ASSERT_OK(
        lca_tune_begin(KERNEL(&stub, .name = "edited", .regs = 32), lca_each(96000), NULL, &l));
    ck_assert_uint_eq(l.basis, LCA_FROM_TRIAL);
    ASSERT_OK(lca_tunings_use(NULL));
}
END_TEST

/* The file stays open between calls, so this looks for crashes and wrong answers, not leaks. */
START_TEST(reading_recovers_from_each_failed_allocation)
{
    lca_kernel_origin origin = origin_of("last", 90);
    lca_code code;
    lca_status status = LCA_ERR_MEMORY;
    size_t call = 0;
    while (status == LCA_ERR_MEMORY) {
        allocations.calls = 0;
        allocations.failing_call = ++call;
        allocations.watching = true;
        status = lca_own_code_read(&origin, &code);
        allocations.watching = false;
    }
    ASSERT_OK(status);
    ck_assert_uint_gt(call, 3);
    ck_assert_uint_eq(code.traits.required_block[0], 160);
}
END_TEST

RUN_TESTS("a program's own code", advice_keeps_to_the_code_unless_told_to_ignore_it,
          a_cached_launch_and_its_verdict_are_those_of_fresh_advice,
          a_kernel_with_no_ptx_is_advised_from_sizes, the_ptx_that_the_kernel_came_from_is_read,
          static_namesakes_count_only_if_they_agree, a_stub_in_no_file_finds_nothing,
          a_digest_follows_the_code, a_tuning_from_release_0_1_is_used_while_its_code_is_unchanged,
          reading_recovers_from_each_failed_allocation)
