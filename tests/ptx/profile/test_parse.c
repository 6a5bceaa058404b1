/* Reading PTX that is written by hand, damaged or huge. test_kernels.py has compiled kernels. */
#include <string.h>

#include <lcadvise/io/code.h>

#include "base/file.h"
#include "describe.h"
#include "failing_alloc.h"
#include "ptx/profile/read.h"
#include "suite.h"

#define HEAD ".version 8.0\n.target sm_80\n"

static lca_file fixture(const char *path)
{
    lca_file file;
    ASSERT_OK(lca_file_read(path, LCA_MIB, &file));
    return file;
}

static void assert_shows(const char *ptx, size_t length, const char *kernel, const char *part)
{
    lca_code code;
    ASSERT_OK(lca_ptx_parse_code(ptx, length, kernel, &code));
    lca_text text = {0};
    describe_code(&text, &code);
    ASSERT_CONTAINS(lca_text_string(&text), part);
    lca_text_free(&text);
}

static void assert_fails(const char *ptx, const char *kernel, lca_status status, const char *part)
{
    lca_traits traits = LCA_TRAITS_INIT;
    traits.halo = 7;
    ck_assert_int_eq(lca_traits_parse(ptx, strlen(ptx), kernel, &traits), status);
    ASSERT_CONTAINS(lca_error(), part);
    ck_assert_uint_eq(traits.halo, 7);
}

START_TEST(other_compilers_forms_are_read)
{
    static const char *const cases[][2] = {
        {"tiled", "each 1-D required=128,1,1 tile=1024,0,0"},
        {"tiled", "load 16B x1 stride=16,0,0 block=4096"},
        {"unoptimised", "stride 1-D"},
        {"unoptimised", "atomic 8B x1 stride=8,0,0"},
        {"by_table", "store 1B"},
        {"by_table", "store 2B"},
        {"scoped_labels", "unmapped\n  per element: instructions=7 waits=2\n    load 4B x2"},
        {"copies", "required=32,0,0 max_threads=64"},
        {"copies", "load 16B x1 stride=16,0,0"},
        {"tangled", "partial"},
        {"recursive", "partial"}};
    lca_file file = fixture(TEST_DATA "/ptx/written.ptx");
    for (size_t i = 0; i < LCA_COUNT(cases); i++)
        assert_shows(file.bytes, file.length, cases[i][0], cases[i][1]);
    lca_file_close(&file);
}
END_TEST

START_TEST(a_module_lists_what_its_kernels_declare)
{
    lca_file file = fixture(TEST_DATA "/ptx/written.ptx");
    ptx_module module;
    ptx_usage usage;
    ASSERT_OK(lca_ptx_module_read(file.bytes, file.length, file.name, &module));
    ck_assert_str_eq(module.target, "sm_90a");
    ck_assert_uint_eq(module.function_count, 8);
    ASSERT_OK(lca_ptx_usage(&module, lca_ptx_function(&module, span_of("copies")), &usage));
    ck_assert(usage.static_smem == 532 && usage.barriers == 4);
    lca_ptx_module_free(&module);
    lca_file_close(&file);
}
END_TEST

START_TEST(the_only_kernel_needs_no_name)
{
    static const char ptx[] =
        "\xef\xbb\xbf.version 8.0\r\n.func f() {}\r\n.entry k() .maxntid 64\r\n{\r\nret;\r\n}\r\n";
    assert_shows(ptx, sizeof ptx, NULL, "max_threads=64");
}
END_TEST

START_TEST(bad_input_names_its_cause)
{
    assert_fails("", NULL, LCA_ERR_INPUT, "not PTX");
    assert_fails("__global__ void k() {}", "k", LCA_ERR_INPUT, "nvcc -ptx");
    assert_fails(HEAD ".entry k() {\nret;", "k", LCA_ERR_INPUT, "PTX:3:");
    assert_fails(HEAD ".func f() {}", "f", LCA_ERR_NOT_FOUND, "no kernel named 'f'");
    assert_fails(HEAD, NULL, LCA_ERR_NOT_FOUND, "0 kernels");
    assert_fails(HEAD ".entry a() {} .entry b() {}", NULL, LCA_ERR_NOT_FOUND, "name one");
    lca_traits traits = LCA_TRAITS_INIT;
    ck_assert_int_eq(lca_traits_parse(NULL, 0, NULL, &traits), LCA_ERR_ARGUMENT);
    ck_assert_int_eq(lca_traits_parse(HEAD, strlen(HEAD), NULL, NULL), LCA_ERR_ARGUMENT);
}
END_TEST

/* Each piece has %d for its number, at most twice. */
static void assert_repeated_shows(const char *piece, const char *closing, int count,
                                  const char *part)
{
    lca_text ptx = {0};
    lca_text_add(&ptx, HEAD ".entry k(.param .u64 a) .maxntid 64 { ld.param.u64 r0, [a];\n"
                            "mov.u32 t, %%tid.x; setp.eq.u32 p, t, 3;\n");
    for (int i = 0; i < count; i++)
        lca_text_add(&ptx, piece, i, i);
    for (int i = count; i--;)
        lca_text_add(&ptx, closing, i, i);
    lca_text_add(&ptx, "}");
    assert_shows(ptx.bytes, ptx.length, "k", part);
    lca_text_free(&ptx);
}

START_TEST(a_kernel_past_the_limits_keeps_only_what_it_declares)
{
    const char *declared = "unmapped max_threads=64 partial same_block\n";
    assert_repeated_shows("add.u32 t, t, 1;\n", "", 300000, declared);
    assert_repeated_shows("@p bra L%d; L%d:\n", "", 20000, declared);
    assert_repeated_shows("L%d: add.u32 t, t, 1;\n", "@p bra L%d;\n", 100, declared);
    assert_repeated_shows("{", "}", 100000, declared);
}
END_TEST

START_TEST(values_that_keep_growing_become_unknown)
{
    assert_repeated_shows("mad.lo.u32 t, t, t, r0; min.u32 t, t, r0;\n", "st.global.u32 [t], 0;\n",
                          500, "store 4B x500 stride=?");
}
END_TEST

START_TEST(calls_that_multiply_are_cut_off)
{
    lca_text ptx = {0};
    lca_text_add(&ptx, HEAD ".func f0() { }\n");
    for (int i = 1; i <= 40; i++)
        lca_text_add(&ptx, ".func f%d() { call f%d; call f%d; }\n", i, i - 1, i - 1);
    lca_text_add(&ptx, ".entry k() { call f40; }");
    assert_shows(ptx.bytes, ptx.length, "k", "partial");
    lca_text_free(&ptx);
}
END_TEST

START_TEST(more_arrays_than_places_lose_no_traffic)
{
    lca_text ptx = {0};
    lca_text_add(&ptx, HEAD ".entry k(.param .b8 a[800]) {\n");
    for (int i = 0; i < 100; i++)
        lca_text_add(&ptx, "ld.param.u64 r%d, [a+%d]; st.global.u32 [r%d], 0;\n", i, 8 * i, i);
    lca_text_add(&ptx, "}");
    lca_traits traits = LCA_TRAITS_INIT;
    ASSERT_OK(lca_traits_parse(ptx.bytes, ptx.length, "k", &traits));
    float stores = 0;
    for (uint32_t i = 0; i < traits.access_count; i++)
        stores += traits.accesses[i].count;
    ck_assert(traits.access_count == LCA_MAX_ACCESSES && stores == 100);
    lca_text_free(&ptx);
}
END_TEST

START_TEST(more_rates_than_places_lose_no_work)
{
    lca_text ptx = {0};
    lca_text_add(&ptx, HEAD ".entry k() {\n");
    for (int trips = 2; trips < 42; trips++)
        lca_text_add(&ptx,
                     "mov.u32 i, 0; L%d: bar.sync 0; add.u32 i, i, 1; setp.lt.u32 p, i, %d;\n"
                     "@p bra L%d;\n",
                     trips, trips, trips);
    lca_text_add(&ptx, "}");
    lca_traits traits = LCA_TRAITS_INIT;
    ASSERT_OK(lca_traits_parse(ptx.bytes, ptx.length, "k", &traits));
    float barriers = 0;
    for (uint32_t i = 0; i < traits.region_count; i++)
        barriers += traits.regions[i].count * traits.regions[i].barriers;
    ck_assert(barriers > 859.9 && barriers < 860.1);
    lca_text_free(&ptx);
}
END_TEST

static lca_status read_every_kernel(void *context)
{
    const lca_file *file = context;
    ptx_module module;
    lca_status status = lca_ptx_module_read(file->bytes, file->length, file->name, &module);
    for (uint32_t i = 0; status == LCA_OK && i < module.function_count; i++) {
        lca_code code;
        ptx_usage usage;
        status = lca_ptx_usage(&module, &module.functions[i], &usage);
        if (status == LCA_OK)
            status = lca_ptx_read_code(&module, &module.functions[i], &code);
    }
    lca_ptx_module_free(&module);
    return status;
}

START_TEST(each_allocation_can_fail)
{
    static const char *const paths[] = {TEST_DATA "/ptx/written.ptx", TEST_DATA "/ptx/fixed.ptx"};
    for (size_t i = 0; i < LCA_COUNT(paths); i++) {
        lca_file file = fixture(paths[i]);
        ASSERT_OK(fail_each_allocation(read_every_kernel, &file));
        lca_file_close(&file);
    }
}
END_TEST

RUN_TESTS("PTX", other_compilers_forms_are_read, a_module_lists_what_its_kernels_declare,
          the_only_kernel_needs_no_name, bad_input_names_its_cause,
          a_kernel_past_the_limits_keeps_only_what_it_declares,
          values_that_keep_growing_become_unknown, calls_that_multiply_are_cut_off,
          more_arrays_than_places_lose_no_traffic, more_rates_than_places_lose_no_work,
          each_allocation_can_fail)
