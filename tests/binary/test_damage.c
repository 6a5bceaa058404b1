/* Binaries that are cut short, damaged or of another kind, and memory that runs out. */
#include "binary/fixtures.h"

#include "failing_alloc.h"

static const char *const files[] = {
    "binaries/cubin/13.0-rdc.cubin",    "binaries/cubin/12.9-sm_52.cubin",
    "binaries/fatbin/13.0-zstd.fatbin", "binaries/fatbin/12.4-lz4.fatbin",
    "binaries/fatbin/13.0-ptx.fatbin",  "binaries/host/rdc.o",
    "binaries/host/library.a"};

/* Offsets in a fatbin with one container. */
enum { FIRST_PACKED_SIZE = 16 + 16, FIRST_UNPACKED_SIZE = 16 + 56 };

/* From a block of its own, so that the sanitizers see a read past the end. */
static lca_status parse_copy(const char *bytes, size_t length, size_t *count)
{
    char *copy = memcpy(malloc(length + 1), bytes, length);
    lca_kernels *kernels = NULL;
    lca_status status = lca_kernels_parse(copy, length, "sample", &kernels);
    ck_assert_int_eq(status == LCA_OK, kernels != NULL);
    *count = lca_kernels_count(kernels);
    lca_kernels_free(kernels);
    free(copy);
    return status;
}

static void assert_refused(const char *bytes, size_t length, lca_status status, const char *words)
{
    size_t count = 0;
    ck_assert_int_eq(parse_copy(bytes, length, &count), status);
    ASSERT_CONTAINS(lca_error(), "sample: ");
    ASSERT_CONTAINS(lca_error(), words);
}

START_TEST(a_file_cut_short_never_gives_only_some_kernels)
{
    for (size_t i = 0; i < LCA_COUNT(files); i++) {
        sample file;
        size_t whole = 0;
        size_t count = 0;
        sample_read(files[i], &file);
        ASSERT_OK(parse_copy(file.bytes, file.length, &whole));
        /* Odd lengths, since an archive that is cut between two members is a sound archive. */
        for (size_t length = 1; length < file.length; length += 26)
            ck_assert_msg(parse_copy(file.bytes, length, &count) != LCA_OK || count == whole,
                          "%s cut at %zu has %zu kernels", files[i], length, count);
    }
}
END_TEST

START_TEST(changed_bytes_give_kernels_or_a_message)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < LCA_COUNT(files); i++)
        for (int round = 0; round < 200; round++) {
            sample file;
            size_t count = 0;
            sample_read(files[i], &file);
            for (int change = 0; change < 4; change++)
                file.bytes[random_below(&seed, file.length)] = (char)random_below(&seed, 256);
            if (parse_copy(file.bytes, file.length, &count) != LCA_OK)
                ASSERT_CONTAINS(lca_error(), "sample");
        }
}
END_TEST

START_TEST(false_sizes_are_refused_before_memory_is_spent)
{
    const char *const packed[] = {"binaries/fatbin/13.0-zstd.fatbin",
                                  "binaries/fatbin/12.4-lz4.fatbin"};
    for (size_t i = 0; i < LCA_COUNT(packed); i++) {
        sample file;
        sample_read(packed[i], &file);
        file.bytes[FIRST_UNPACKED_SIZE + 5] = 1;
        assert_refused(file.bytes, file.length, LCA_ERR_INPUT, "past the limit");
        memset(file.bytes + FIRST_UNPACKED_SIZE, 0, 8);
        assert_refused(file.bytes, file.length, LCA_ERR_INPUT, "compressed code is damaged");
        file.bytes[FIRST_PACKED_SIZE + 3] = 1;
        assert_refused(file.bytes, file.length, LCA_ERR_INPUT, "entry is damaged");
    }
}
END_TEST

START_TEST(other_files_say_what_to_give_instead)
{
    sample file;
    sample_read("binaries/host/plain.o", &file);
    assert_refused(file.bytes, file.length, LCA_ERR_NOT_FOUND, "no CUDA device code");
    assert_refused("!<arch>\n", 8, LCA_ERR_NOT_FOUND, "no CUDA device code");
    assert_refused("!<thin>\n", 8, LCA_ERR_INPUT, "thin archive");
    assert_refused("MZ\x90\0\3\0\0\0", 8, LCA_ERR_INPUT, "cuobjdump");
    assert_refused("\x1f\x8b\x08\0", 4, LCA_ERR_INPUT, "unpack it");
    assert_refused("", 0, LCA_ERR_INPUT, "-Xptxas -v");
    sample_read("binaries/kernels.cu", &file);
    assert_refused(file.bytes, file.length, LCA_ERR_INPUT, "no kernels");
}
END_TEST

START_TEST(control_characters_in_a_name_are_replaced)
{
    sample file;
    sample_read("binaries/cubin/13.0-sm_90.cubin", &file);
    for (char *at = NULL; (at = memmem(file.bytes, file.length, "\0saxpy\0", 7)) != NULL;)
        at[2] = '\033';
    ASSERT_OK(lca_kernels_parse(file.bytes, file.length, NULL, &file.kernels));
    ck_assert_uint_eq(sample_kernel(&file, "s?xpy", 0)->regs, 10);
    sample_close(&file);
}
END_TEST

static lca_status use_everything(void *context)
{
    sample *file = context;
    file->selected = NULL;
    lca_traits traits = LCA_TRAITS_INIT;
    char *readable = NULL;
    lca_status status = lca_kernels_parse(file->bytes, file->length, NULL, &file->kernels);
    if (status == LCA_OK && sample_select(file, "reverse", 0) == LCA_ERR_MEMORY)
        status = LCA_ERR_MEMORY;
    if (status == LCA_OK)
        status = sample_select(file, "spiller", 120);
    if (status == LCA_OK)
        status = lca_kernels_traits(file->selected, 0, &traits);
    if (status == LCA_OK)
        status = lca_demangle(lca_kernels_get(file->selected, 0)->name, &readable);
    free(readable);
    sample_close(file);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    size_t completed = 0;
    for (size_t i = 0; i < LCA_COUNT(files); i++) {
        sample file;
        sample_read(files[i], &file);
        completed += fail_each_allocation(use_everything, &file) == LCA_OK;
    }
    ck_assert_uint_eq(completed, 3); /* Those with PTX; the others have no code for that GPU. */
}
END_TEST

RUN_TESTS("damaged binaries", a_file_cut_short_never_gives_only_some_kernels,
          changed_bytes_give_kernels_or_a_message, false_sizes_are_refused_before_memory_is_spent,
          other_files_say_what_to_give_instead, control_characters_in_a_name_are_replaced,
          every_allocation_may_fail)
