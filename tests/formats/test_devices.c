/* Dumps and device files. */
#include <lcadvise/io.h>

#include "failing_alloc.h"
#include "formats/device/dump.h"
#include "formats/device/labels.h"
#include "samples.h"

static void describe(const lca_devices *devices, lca_text *summary)
{
    static const char *const keys[] = {"cc", "sm_count", "max_threads_per_sm", "regs_per_block",
                                       "smem_per_block"};
    for (size_t i = 0; i < lca_devices_count(devices); i++) {
        const lca_device *device = lca_devices_get(devices, i);
        const uint32_t values[] = {device->cc, device->sm_count, device->max_threads_per_sm,
                                   device->regs_per_block, device->smem_per_block};
        lca_text_add(summary, "%s", device->name);
        for (size_t j = 0; j < LCA_COUNT(keys); j++)
            if (lca_devices_origin(devices, i, keys[j]) == LCA_ORIGIN_STATED)
                lca_text_add(summary, ",%u", values[j]);
            else if (j < 2 && values[j])
                lca_text_add(summary, ",(%u)", values[j]);
            else
                lca_text_add(summary, ",-");
        lca_text_add(summary, ";");
    }
}

static lca_status summarise_devices(const char *bytes, size_t length, lca_text *summary)
{
    lca_devices *devices = NULL;
    lca_status status = lca_devices_parse(bytes, length, "dump", &devices);
    describe(devices, summary);
    lca_devices_free(devices);
    return status;
}

static lca_devices *parse(const char *text)
{
    lca_devices *devices = NULL;
    ASSERT_OK(lca_devices_parse(text, strlen(text), "dump", &devices));
    return devices;
}

static lca_devices *parse_sample(const char *name)
{
    lca_text text = load_sample("devices", name);
    lca_devices *devices = parse(text.bytes);
    lca_text_free(&text);
    return devices;
}

static void assert_text_reads(const char *text, const char *expected)
{
    assert_reads(&(sample){text, text, expected, summarise_devices}, text, strlen(text),
                 "as it is");
}

START_TEST(samples_read_as_people_save_them)
{
    for_each_sample("devices", summarise_devices, check_as_saved);
    for_each_sample("devices", summarise_devices, check_with_prefixes);
}

START_TEST(every_label_names_its_fact)
{
    lca_labels *labels = lca_labels_new();
    for (lca_fact_id id = 0; id < LCA_FACTS; id++)
        for (const char *at = lca_facts[id].labels; *at; at += *at == '|') {
            lca_phrase phrase = {.end = at};
            while (lca_phrase_extend(labels, &phrase))
                continue;
            ck_assert_msg(lca_phrase_fact(labels, &phrase, id) == id, "%s", at);
            at += strcspn(at, "|");
            ck_assert_ptr_eq(phrase.end, at);
        }
    free(labels);
}

START_TEST(the_dump_wins_and_the_architecture_fills)
{
    lca_devices *devices = parse("Name: NVIDIA A100-SXM4-40GB\nCompute capability: 8.0\n"
                                 "Max threads per SM: 1024\nMax dimension 2 of grid: 7\n");
    const lca_device *device = lca_devices_get(devices, 0);
    ck_assert_uint_eq(device->max_threads_per_sm, 1024);
    ck_assert_uint_eq(device->max_grid[0], 2147483647);
    ck_assert_uint_eq(device->max_grid[2], 7);
    ck_assert_uint_eq(device->smem_per_sm, 167936);
    ck_assert_uint_eq(device->sm_count, 108);
    ck_assert_int_eq(lca_devices_origin(devices, 0, "smem_per_sm"), LCA_ORIGIN_ARCHITECTURE);
    ck_assert_int_eq(lca_devices_origin(devices, 0, "sm_count"), LCA_ORIGIN_ARCHITECTURE);
    ck_assert_int_eq(lca_devices_origin(devices, 1, "cc"), LCA_ORIGIN_UNKNOWN);
    ck_assert_ptr_null(lca_devices_get(devices, 1));
    lca_devices_free(devices);
}

START_TEST(misleading_lines_are_read_as_what_they_are)
{
    lca_devices *devices = parse_sample("textbook.txt");
    ck_assert_uint_eq(lca_devices_get(devices, 1)->smem_per_sm, 114688);
    ck_assert_uint_eq(lca_devices_get(devices, 1)->regs_per_sm, 131072);
    lca_devices_free(devices);

    devices = parse_sample("query-modern.txt");
    ck_assert_uint_eq(lca_devices_get(devices, 0)->memory_gb_per_s, 389);
    ck_assert_uint_eq(lca_devices_get(devices, 1)->cores_per_sm, 128);
    ck_assert_ptr_null(lca_devices_note(devices, 0));
    lca_devices_free(devices);

    devices = parse_sample("course-programs.txt");
    ck_assert_uint_eq(lca_devices_get(devices, 2)->smem_per_block, 49152);
    ck_assert_uint_eq(lca_devices_get(devices, 3)->max_threads_per_block, 1024);
    lca_devices_free(devices);

    devices = parse("Compute capability: 5.3\nMemory clock: 13 MHz\nMemory bus width: 1024-bit\n"
                    "Shared memory per block: 48\n");
    ck_assert_uint_eq(lca_devices_get(devices, 0)->memory_gb_per_s, 0);
    ck_assert_uint_eq(lca_devices_get(devices, 0)->smem_per_block, 49152);
    ASSERT_CONTAINS(lca_devices_note(devices, 0)->message, "dump:4: 48 is no likely value");
    lca_devices_free(devices);
}

/* Wherever a paste ends, each limit is the whole dump's or is not stated. */
static void check_cut_anywhere(sample *one)
{
    lca_devices *whole = NULL;
    lca_dump_parse(one->text, strlen(one->text), NULL, &whole);
    for (size_t length = 0; whole && length < strlen(one->text); length++) {
        lca_devices *cut = NULL;
        lca_dump_parse(one->text, length, NULL, &cut);
        const lca_note *note = lca_devices_note(cut, 0);
        bool is_doubted = note && strcmp(note->code, "maybe_cut_short") == 0;
        ck_assert_msg(lca_devices_count(cut) <= lca_devices_count(whole), "%s at %zu", one->name,
                      length);
        for (size_t i = 0; i < lca_devices_count(cut) && !is_doubted; i++)
            for (lca_fact_id id = 0; id < LCA_FACTS; id++)
                for (size_t part = 0; lca_facts[id].field && part < lca_fact_parts(id); part++)
                    if (lca_devices_origin(cut, i, lca_facts[id].key) == LCA_ORIGIN_STATED &&
                        lca_device_field(lca_devices_get(cut, i), id, part) !=
                            lca_device_field(lca_devices_get(whole, i), id, part))
                        ck_abort_msg("%s cut at %zu: %s", one->name, length, lca_facts[id].key);
        lca_devices_free(cut);
    }
    lca_devices_free(whole);
}

START_TEST(a_cut_paste_gives_no_wrong_limit)
{
    for_each_sample("devices", summarise_devices, check_cut_anywhere);
    assert_text_reads("Name: NVIDIA H100 PCIe\nCompute capability: 9.0\nSM count: 11\n```\n",
                      "NVIDIA H100 PCIe,90,-,-,-,-;");
}

START_TEST(names_are_found_wherever_they_stand)
{
    static const char *const cases[][2] = {
        {"NVIDIA L20\nNVIDIA L20\n", "NVIDIA L20,(89),(92),-,-,-;"},
        {"0, Tesla T4, 15360 MiB\n1, Tesla T4, 15360 MiB\n",
         "Tesla T4,(75),(40),-,-,-;Tesla T4,(75),(40),-,-,-;"},
        {"name;compute_cap\nNVIDIA X1;9\n;\n\"NVIDIA X2\";8,9\n",
         "NVIDIA X1,90,-,-,-,-;NVIDIA X2,89,-,-,-,-;"},
        {"[0] NVIDIA RTX A5000 | 41'C,   0 % |     3 / 24564 MB |\n",
         "NVIDIA RTX A5000,(86),(64),-,-,-;"},
        {"01:00.0 VGA compatible controller: NVIDIA Corporation GA102 [GeForce RTX 3090] (rev a1)",
         "GeForce RTX 3090,(86),(82),-,-,-;"},
        {"It is slow on my RTX 4090 Laptop GPU. Why?", "RTX 4090 Laptop GPU,(89),(76),-,-,-;"},
        {"nvidia.com/gpu.product=NVIDIA-A100-SXM4-80GB-MIG-2g.20gb\n",
         "NVIDIA-A100-SXM4-80GB-MIG-2g.20gb,(80),(28),-,-,-;"},
        {"<product_name>NVIDIA L40</product_name>\n", "NVIDIA L40,(89),(142),-,-,-;"},
        {"StreamExecutor device (0): Tesla P4, Compute Capability 6.1\n",
         "Tesla P4,61,(20),-,-,-;"},
        {"Once on a Tesla T4, now:\nCompute capability: 8.6\n", ",86,-,-,-,-;"},
        {"GPU 0: NVIDIA RTX 4090 Turbo\n", "error: no compute capability here or in the catalogue"},
        {"It is slow on my RTX 4090 Turbo.", "error: no GPU is described here"},
        {"|   0  NVIDIA GeForce ...  Off  | 00000000:01:00.0 Off |\n",
         "error: paste nvidia-smi -L"},
        {"I gpu_device.cc:940] no devices\n", "error: no GPU is described here"},
        {"NVIDIA-SMI has failed on my Tesla T4\n", "error: this run failed"}};
    for (size_t i = 0; i < LCA_COUNT(cases); i++)
        assert_text_reads(cases[i][0], cases[i][1]);
}

START_TEST(the_cpu_lends_no_cache)
{
    lca_devices *devices = parse_sample("bug-report.txt");
    ck_assert_uint_eq(lca_devices_get(devices, 0)->l2_bytes, 48 << 20);
    ck_assert_uint_eq(lca_devices_get(devices, 1)->l2_bytes, 0);
    ASSERT_CONTAINS(lca_devices_note(devices, 0)->message, "may have 14 or 16 SMs");
    lca_devices_free(devices);
}

START_TEST(what_is_no_gpu_is_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"", "error: dump: it is empty"},
        {"Dear all,\nName: Ada\n", "error: no GPU is described here"},
        {"Device 0: \"X9\"\nNumber of multiprocessors: 4\n", "error: X9 has no compute capability"},
        {"Name: X9\nCompute capability: 9.0\nWarp size: 64\n", "error: its warp size is not 32"},
        {"Device 0: \"Radeon RX 7900 [ZLUDA]\"\nCC: 8.8\n", "error: not an NVIDIA GPU"},
        {"$ nvcc -arch sm_80 -Xptxas -v a.cu\narch = sm_80\n", "error: give it to --from"},
        {"No accelerators found.\n", "error: this run failed"}};
    for (size_t i = 0; i < LCA_COUNT(cases); i++)
        assert_text_reads(cases[i][0], cases[i][1]);
    lca_devices *devices = NULL;
    ck_assert_int_eq(lca_devices_parse("c\0c\0", 4, NULL, &devices), LCA_ERR_INPUT);
    ASSERT_CONTAINS(lca_error(), "UTF-16 with no byte-order mark");
    ck_assert_int_eq(lca_devices_parse("\xff\xfe\0\xd8x\0", 6, NULL, &devices), LCA_ERR_INPUT);
    ASSERT_CONTAINS(lca_error(), "damaged UTF-16LE at byte 2");
    ck_assert_int_eq(lca_devices_parse("", LCA_DEVICES_MAX_BYTES + 1, NULL, &devices),
                     LCA_ERR_INPUT);
    ck_assert_int_eq(lca_devices_parse(NULL, 1, NULL, &devices), LCA_ERR_ARGUMENT);
    ck_assert_ptr_null(devices);
}

START_TEST(too_many_gpus_are_refused)
{
    static const char *const cases[][2] = {
        {"Name: X%d\nGlobal memory: 1 GB\n", "error: name a GPU but describe none"},
        {"{\"cc\": \"8.0\", \"sm_count\": 1%d}\n", "error: over 4096 GPUs"}};
    for (size_t i = 0; i < LCA_COUNT(cases); i++) {
        lca_text text = {0};
        for (int line = 0; line < 5000; line++)
            lca_text_add(&text, cases[i][0], i ? line % 2 : line);
        assert_reads(&(sample){cases[i][0], text.bytes, cases[i][1], summarise_devices}, text.bytes,
                     text.length, "repeated");
        lca_text_free(&text);
    }
}

START_TEST(device_files_come_in_several_shapes)
{
    static const char *const cases[][2] = {
        {"[{\"cc\": 8.6}, {\"cc\": 9.0, \"sm_count\": 16}]", ",86,-,-,-,-;,90,16,-,-,-;"},
        {"{\"device\": {\"cc\": \"sm_75\", \"sm_count\": null}, \"block\": [1]}", ",75,-,-,-,-;"},
        {"{\"version\": 1, \"cc\": \"7.0\", \"added_later\": 5}", ",70,-,-,-,-;"},
        {"{\"name\": \"a\\u001b[2J\", \"sm_count\": 2.0}", "a?[2J,-,2,-,-,-;"},
        {"$ cat toy.json\n{\"name\": \"Toy\", \"max_threads_per_sm\": 96}", "Toy,-,-,96,-,-;"},
        {"name: Toy\nmax_threads_per_sm: 96\nmax_block: 96, 96, 1\n", "Toy,-,-,96,-,-;"},
        {"{\"max_thread_per_sm\": 1536}", "error: the nearest is \"max_threads_per_sm\""},
        {"{\"version\": 1, \"cc\": \"7.0\", \"SM_count\": 5}", "error: no key \"SM_count\""},
        {"{\"cc\": \"7.0\", \"threads\": 5}", "error: no key \"threads\""},
        {"{\"sm_count\": \"4\"}", "error: \"sm_count\" must be a whole number"},
        {"{\"sm_count\": -4}", "error: \"sm_count\" must be a whole number"},
        {"{\"sm_count\": 1e30}", "error: \"sm_count\" must be a whole number"},
        {"{\"max_block\": [1, 2]}", "error: three whole numbers"},
        {"{\"cc\": 86}", "error: such as \"8.6\""},
        {"{\"cc\": \"7.0\"}\n\n{\n\"cc\": \"7.0\",\n}", "error: dump:5: this is not valid JSON"},
        {"{\"cc\": \"7.0\", \"cc\": \"8.0\"}", "error: duplicate"},
        {"{\"version\": 2, \"cc\": []}", "error: has version 2"},
        {"saved:\n{\"version\": 2, \"cc\": \"8.0\"}", "error: has version 2"},
        {"{}", "error: describes no GPU"},
        {"[[]]", "error: a device is an object"}};
    for (size_t i = 0; i < LCA_COUNT(cases); i++)
        assert_text_reads(cases[i][0], cases[i][1]);
}

START_TEST(an_invented_gpu_keeps_its_gaps)
{
    lca_devices *devices = parse_sample("toy.json");
    lca_device expected = {.struct_size = sizeof expected,
                           .name = "Toy <b>&",
                           .max_threads_per_sm = 1536,
                           .max_blocks_per_sm = 4};
    ck_assert_mem_eq(lca_devices_get(devices, 0), &expected, sizeof expected);
    lca_devices_free(devices);
}

/* The web page has only the text reader. */
START_TEST(the_text_reader_agrees_on_device_files)
{
    static const char *const names[] = {"toy.json", "version-1.json"};
    for (size_t i = 0; i < LCA_COUNT(names); i++) {
        lca_text text = load_sample("devices", names[i]);
        lca_devices *as_json = parse(text.bytes);
        lca_devices *as_text = NULL;
        ASSERT_OK(lca_dump_parse(text.bytes, text.length, NULL, &as_text));
        ck_assert_uint_eq(lca_devices_count(as_text), lca_devices_count(as_json));
        for (size_t j = 0; j < lca_devices_count(as_json); j++)
            ck_assert_mem_eq(lca_devices_get(as_text, j), lca_devices_get(as_json, j),
                             sizeof(lca_device));
        lca_devices_free(as_json);
        lca_devices_free(as_text);
        lca_text_free(&text);
    }
}

START_TEST(a_program_of_release_0_1_can_copy_a_device)
{
    lca_devices *devices = parse("{\"cc\": \"9.0\", \"sm_count\": 132, \"l2_cycles\": 300}");
    const size_t size = offsetof(lca_device, sm_clock_mhz);
    lca_device copy;
    memset(&copy, 0x55, sizeof copy);
    memcpy(&copy, (lca_devices_get)(devices, 0), size);
    ck_assert_uint_eq(copy.struct_size, size);
    ASSERT_OK(lca_device_complete(&copy));
    ck_assert_uint_eq(copy.sm_count, 132);
    ck_assert_uint_eq(copy.l2_cycles, 0x55555555);
    ck_assert_uint_eq(lca_devices_get(devices, 0)->struct_size, sizeof copy);
    ck_assert_uint_eq(lca_devices_get(devices, 0)->l2_cycles, 300);
    lca_devices_free(devices);
}

static void check_allocations(sample *one)
{
    fail_each_allocation(read_sample, one);
}

START_TEST(every_allocation_can_fail)
{
    for_each_sample("devices", summarise_devices, check_allocations);
}

RUN_TESTS("devices", samples_read_as_people_save_them, every_label_names_its_fact,
          the_dump_wins_and_the_architecture_fills, misleading_lines_are_read_as_what_they_are,
          a_cut_paste_gives_no_wrong_limit, names_are_found_wherever_they_stand,
          the_cpu_lends_no_cache, what_is_no_gpu_is_refused_with_the_cause,
          too_many_gpus_are_refused, device_files_come_in_several_shapes,
          an_invented_gpu_keeps_its_gaps, the_text_reader_agrees_on_device_files,
          a_program_of_release_0_1_can_copy_a_device, every_allocation_can_fail)
