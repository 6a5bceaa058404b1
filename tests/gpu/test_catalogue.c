#include "fixtures.h"

START_TEST(names_match_as_people_type_them)
{
    static const struct {
        const char *typed;
        uint32_t cc, sm_count;
    } cases[] = {
        {"1080ti", 61, 28},
        {"GTX 1080 TI", 61, 28},
        {"GeForce GTX 1080", 61, 20},
        {"RTX 4090", 89, 128},
        {"NVIDIA H100 80GB HBM3", 90, 132},
        {"h100 pcie", 90, 114},
        {"H100-SXM5", 90, 132},
        {"Tesla V100-PCIE-32GB", 70, 80},
        {"Jetson Nano", 53, 1},
        {"RTX 3080 10GB", 86, 68},
        {"RTX 3080 12GB", 86, 70},
        {"RTX 4060 Mobile", 89, 24},
        {"NVIDIA GH200 120GB", 90, 132},
        {"NVIDIA GeForce RTX 4090 Laptop GPU", 89, 76},
        {"RTX 2060 SUPER", 75, 34},
        {"NVIDIA A10-24Q", 86, 72},
        {"NVIDIA H100 80GB HBM3 MIG 3g.40gb", 90, 60},
        {"NVIDIA H100 80GB HBM3 MIG 1g.20gb", 90, 26},
        {"NVIDIA H100 PCIe MIG 3g.40gb", 90, 46},
        {"a100 1g.5gb", 80, 14},
        {"A100-SXM4-40GB MIG 2c.3g.20gb", 80, 28},
        {"NVIDIA H20 MIG 1g.12gb", 90, 0},
        {"Hopper", 90, 0},
        {"970", 52, 13},
        {"sm_90a", 90, 0},
        {"SM_120f", 120, 0},
        {"compute_75", 75, 0},
        {" 8.6 ", 86, 0},
        {"cc 12.1", 121, 0},
        {"1.0", 10, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lca_device device = gpu(cases[i].typed);
        ck_assert_msg(device.cc == cases[i].cc && device.sm_count == cases[i].sm_count,
                      "'%s' gave %s", cases[i].typed, device.name);
    }
}
END_TEST

START_TEST(a_miss_suggests_near_names)
{
    lca_device device = LCA_DEVICE_INIT;
    ck_assert_int_eq(lca_device_find("rtx 4091", &device), LCA_ERR_NOT_FOUND);
    ASSERT_CONTAINS(lca_error(), "did you mean rtx4090");
    ck_assert_int_eq(lca_device_find("sm_99", &device), LCA_ERR_NOT_FOUND);
    ASSERT_CONTAINS(lca_error(), "sm_90");
    ck_assert_int_eq(lca_device_find("ampere", &device), LCA_ERR_NOT_FOUND);
    ASSERT_CONTAINS(lca_error(), "name one of sm_80, sm_86");
    ck_assert_int_eq(lca_device_find("1.20", &device), LCA_ERR_NOT_FOUND);
    ck_assert_int_eq(lca_device_find("RTX 4090 Ti", &device), LCA_ERR_NOT_FOUND);
    ck_assert_int_eq(lca_device_find("", &device), LCA_ERR_NOT_FOUND);
    ck_assert_int_eq(lca_device_find("\033[2Jx", &device), LCA_ERR_NOT_FOUND);
    ASSERT_CONTAINS(lca_error(), "'?[2Jx'");
}
END_TEST

START_TEST(every_row_is_found_by_its_alias_and_its_name)
{
    lca_device row = LCA_DEVICE_INIT;
    const char *alias;
    size_t count = 0;
    for (; lca_device_at(count, &row, &alias) == LCA_OK; count++) {
        lca_device found = gpu(alias);
        ck_assert_mem_eq(&found, &row, sizeof row);
        found = gpu(row.name);
        ck_assert_str_eq(found.name, row.name);
        ck_assert(row.sm_count && row.max_threads_per_sm && row.regs_per_sm);
    }
    ck_assert_uint_gt(count, 290);
}
END_TEST

START_TEST(what_a_device_states_wins_over_its_architecture)
{
    lca_device device = LCA_DEVICE_INIT;
    device.cc = 86;
    device.max_threads_per_sm = 1024;
    ASSERT_OK(lca_device_complete(&device));
    ck_assert_uint_eq(device.max_threads_per_sm, 1024);
    ck_assert_uint_eq(device.smem_per_sm, 102400);
    ck_assert_uint_eq(device.sm_count, 0);
}
END_TEST

START_TEST(a_newer_architecture_gets_advice_and_a_note)
{
    lca_device device = LCA_DEVICE_INIT;
    device.cc = 150;
    device.sm_count = 300;
    const lca_advice *advice = ask(device, kernel_of(32, 0), lca_each(1000000));
    ck_assert_ptr_null(advice->error);
    ck_assert(has_note(advice, "unknown_architecture"));
}
END_TEST

RUN_TESTS("catalogue", names_match_as_people_type_them, a_miss_suggests_near_names,
          every_row_is_found_by_its_alias_and_its_name,
          what_a_device_states_wins_over_its_architecture,
          a_newer_architecture_gets_advice_and_a_note)
