/* Saved tunings, through the tuner on a fake GPU and through the file alone. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lcadvise/cuda.h>
#include <lcadvise/io/app.h>

#include "base/file.h"
#include "failing_alloc.h"
#include "formats/tunings/file.h"
#include "runtime/app.h"

#define HEAD(version) "{\"format\": \"lcadvise-tunings\", \"version\": " #version ", "

enum { PROCESSES = 16, SAVES_EACH = 4 };

static const char path[] = "tunings.json";
static char folder[] = "tunings-test-XXXXXX";

static void enter_folder(void)
{
    memcpy(folder + sizeof folder - 7, "XXXXXX", 6);
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void leave_folder(void)
{
    DIR *files = opendir(".");
    ck_assert_ptr_nonnull(files);
    for (const struct dirent *each; (each = readdir(files));)
        unlink(each->d_name);
    closedir(files);
    ck_assert(chdir("..") == 0 && rmdir(folder) == 0);
    ASSERT_OK(lca_tunings_use(NULL));
}

static void write_file(const char *text)
{
    ASSERT_OK(lca_file_replace(path, text, strlen(text)));
}

static void assert_file_is(const char *text)
{
    lca_file file;
    ASSERT_OK(lca_file_read(path, LCA_MIB, &file));
    ck_assert(file.length == strlen(text) && memcmp(file.bytes, text, file.length) == 0);
    lca_file_close(&file);
}

static size_t saved_count(void)
{
    lca_tunings_file file = {.path = path};
    ASSERT_OK(lca_tunings_refresh(&file));
    size_t count = json_object_size(file.tunings.by_key);
    ck_assert_uint_le(file.tunings.listed, count + count / 16);
    lca_tunings_forget(&file);
    return count;
}

/* Launches until the tuner settles, on a kernel that is faster the larger its block. */
static int trials_to_settle(int regs, uint64_t n, lca_launch *l)
{
    static fake_stream stream;
    cudaSetDevice(0);
    stream.context = fake_current;
    fake_kernel *kernel = KERNEL(&stubs[0], .name = "relax", .regs = regs);
    for (int trials = 0; trials < 200; trials++) {
        ASSERT_OK(lca_tune_begin(kernel, lca_each(n), &stream, l));
        ASSERT_OK((lca_status)run(kernel, l, 100 + 1e5 / l->block.x));
        ASSERT_OK(lca_tune_end(l));
        if (l->basis == LCA_FROM_TUNING)
            return trials;
    }
    ck_abort_msg("the tuner never settled");
}

/* A new process starts with nothing but the file. */
static void run_app(int regs, uint64_t n, bool starts_tuned)
{
    pid_t child = fork();
    if (child == 0) {
        lca_launch l;
        lca_tunings_use(path);
        _exit((trials_to_settle(regs, n, &l) == 0) != starts_tuned);
    }
    int status = -1;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
}

static json_t *entry_for(const char *kernel, const char *problem, uint32_t threads)
{
    lca_device device = first_gpu();
    strcpy(device.name, "Test GPU"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    lca_kernel_origin origin = {.name = kernel};
    return lca_tunings_entry(&(lca_tuning_key){&device, &origin, 2, problem, 0}, 1,
                             &(lca_tuning){.block = {threads, 1, 1}});
}

static json_t *numbered(const char *kernel, unsigned number)
{
    char problem[32];
    snprintf(problem, sizeof problem, "each %u", number);
    return entry_for(kernel, problem, 128);
}

static lca_status save_in(lca_tunings_file *file, json_t *entry)
{
    lca_status status = entry ? lca_tunings_save(file, entry) : LCA_ERR_MEMORY;
    json_decref(entry);
    return status;
}

/* As a process that has not seen the file before. */
static lca_status save(const char *kernel, unsigned number)
{
    lca_tunings_file file = {.path = path};
    lca_status status = save_in(&file, numbered(kernel, number));
    lca_tunings_forget(&file);
    return status;
}

/* 0 if none is saved. */
static uint32_t saved_threads(lca_tunings_file *file, json_t *wanted)
{
    lca_tuning tuning = {0};
    ASSERT_OK(lca_tunings_refresh(file));
    lca_tunings_get(&file->tunings, wanted, &tuning);
    json_decref(wanted);
    return tuning.block[0];
}

START_TEST(the_next_run_starts_tuned)
{
    enter_folder();
    run_app(32, 1 << 22, false);
    run_app(32, 1 << 22, true);
    run_app(32, 1 << 18, false);
    run_app(32, 1 << 22, true);
    ck_assert_uint_eq(saved_count(), 2);
    leave_folder();
}
END_TEST

START_TEST(an_entry_for_other_code_is_ignored_and_kept)
{
    enter_folder();
    run_app(32, 1 << 22, false);
    run_app(40, 1 << 22, false);
    run_app(32, 1 << 22, true);
    leave_folder();
}
END_TEST

START_TEST(a_relative_path_outlives_a_change_of_folder)
{
    enter_folder();
    ASSERT_OK(lca_tunings_use(path));
    lca_launch l;
    ck_assert_int_eq(chdir(".."), 0);
    trials_to_settle(32, 1 << 22, &l);
    ck_assert_int_eq(chdir(folder), 0);
    ck_assert_uint_eq(saved_count(), 1);
    leave_folder();
}
END_TEST

START_TEST(a_file_that_cannot_be_used_is_reported_and_left_alone)
{
    static const struct {
        const char *text;
        lca_status status;
        const char *message;
    } files[] = {
        {HEAD(2) "\"runs\": {}}", LCA_ERR_VERSION, "version 2, newer"},
        {HEAD(1) "\n\"tunings\": [{\"gpu\"", LCA_ERR_INPUT, "tunings.json:2:"},
        {HEAD(1) "\"tunings\": [{\"gpu\": \"x\"}]}", LCA_ERR_INPUT, "tuning 1 has a missing"},
        {HEAD(1) "\"tunings\": [], \"notes\": 1}", LCA_ERR_INPUT, "only the list"},
        {"{\"name\": \"another program's\"}", LCA_ERR_INPUT, "not a file of tunings"}};
    enter_folder();
    for (size_t i = 0; i < LCA_COUNT(files); i++) {
        write_file(files[i].text);
        ASSERT_FAILS(lca_tunings_use(path), files[i].status, files[i].message);
        run_app(32, 1 << 22, false);
        ck_assert_int_eq(save("relax", 1), files[i].status);
        assert_file_is(files[i].text);
    }
    ASSERT_FAILS(lca_tunings_use("missing/tunings.json"), LCA_ERR_SYSTEM, "its folder exists");
    ASSERT_FAILS(lca_tunings_use("."), LCA_ERR_SYSTEM, "not a regular file");
    ASSERT_FAILS(lca_tunings_use(""), LCA_ERR_ARGUMENT, "empty");
    leave_folder();
}
END_TEST

START_TEST(version_1_reads_and_writes_as_it_always_has)
{
    lca_file file;
    lca_tunings tunings = {0};
    ASSERT_OK(lca_file_read(TEST_DATA "/tunings/version-1.json", LCA_MIB, &file));
    ASSERT_OK(lca_tunings_read(file.bytes, file.length, "sample", &tunings));
    json_t *wanted = entry_for("residual", "stride 4194304", 0);
    lca_tuning tuning;
    ck_assert(lca_tunings_get(&tunings, wanted, &tuning));
    ck_assert(tuning.size[0] == 4000000 && tuning.block[0] == 512 && tuning.stride_blocks == 264);
    lca_text text = {0};
    ASSERT_OK(lca_tunings_write(&tunings, &text));
    ck_assert(text.length == file.length && memcmp(text.bytes, file.bytes, file.length) == 0);
    lca_text_free(&text);
    json_decref(wanted);
    lca_tunings_free(&tunings);
    lca_file_close(&file);
}
END_TEST

START_TEST(only_an_entry_of_0_1_with_known_code_is_found_by_that_alone)
{
    static const struct {
        const char *saved, *wanted;
        bool is_from_0_1, is_found;
    } codes[] = {{"0000000000000001-7", "0000000000000001-2", true, true},
                 {"0000000000000001-7", "0000000000000001-2", false, false},
                 {"0000000000000003-2", "0000000000000001-2", true, false},
                 {"0000000000000000-7", "0000000000000000-2", true, false}};
    for (size_t i = 0; i < LCA_COUNT(codes); i++) {
        lca_tunings tunings = {0};
        lca_tuning tuning;
        json_t *saved = entry_for("relax", "each 64 callback=512", 96);
        json_t *wanted = entry_for("relax", "each 64 callback=128", 0);
        json_object_set_new(saved, "code", json_string(codes[i].saved));
        json_object_set_new(wanted, "code", json_string(codes[i].wanted));
        if (codes[i].is_from_0_1)
            json_object_del(saved, "release");
        ASSERT_OK(lca_tunings_put(&tunings, saved));
        ck_assert_int_eq(lca_tunings_get(&tunings, wanted, &tuning), codes[i].is_found);
        json_decref(saved);
        json_decref(wanted);
        lca_tunings_free(&tunings);
    }
}
END_TEST

START_TEST(a_save_adds_to_the_file_and_others_see_it)
{
    enter_folder();
    lca_tunings_file files[2] = {{.path = path}, {.path = path}};
    struct stat first;
    struct stat last;
    for (unsigned i = 0; i < 40; i++) {
        ASSERT_OK(save_in(&files[i % 3 == 0], numbered("relax", i)));
        ck_assert_uint_eq(saved_threads(&files[i % 3 != 0], numbered("relax", i)), 128);
        ck_assert_int_eq(stat(path, i ? &last : &first), 0);
        ck_assert(!i || first.st_ino == last.st_ino);
    }
    for (uint32_t threads = 1; threads <= 10; threads++) {
        ASSERT_OK(save_in(&files[0], entry_for("relax", "each 7", threads)));
        ck_assert_uint_eq(saved_threads(&files[1], numbered("relax", 7)), threads);
        ck_assert_uint_eq(saved_count(), 40);
    }
    /* What a person deletes stays deleted. */
    write_file(HEAD(1) "\"tunings\": []}");
    ASSERT_OK(save_in(&files[0], numbered("relax", 1)));
    ck_assert_uint_eq(saved_threads(&files[1], numbered("relax", 7)), 0);
    ck_assert_uint_eq(saved_count(), 1);
    lca_tunings_forget(&files[0]);
    lca_tunings_forget(&files[1]);
    leave_folder();
}
END_TEST

START_TEST(the_oldest_of_too_many_go)
{
    enum { SAVES = LCA_MOST_TUNINGS + LCA_MOST_TUNINGS / 16 + 1 };
    enter_folder();
    lca_tunings_file file = {.path = path};
    int failures = 0;
    for (unsigned i = 0; i < SAVES; i++)
        failures += save_in(&file, numbered("relax", i)) != LCA_OK;
    ck_assert_int_eq(failures, 0);
    ck_assert_uint_eq(saved_count(), LCA_MOST_TUNINGS);
    ck_assert_uint_eq(saved_threads(&file, numbered("relax", SAVES - LCA_MOST_TUNINGS - 1)), 0);
    ck_assert_uint_eq(saved_threads(&file, numbered("relax", SAVES - LCA_MOST_TUNINGS)), 128);
    lca_tunings_forget(&file);
    leave_folder();
}
END_TEST

START_TEST(an_editor_may_add_a_mark_and_carriage_returns)
{
    enter_folder();
    write_file("\xef\xbb\xbf" HEAD(1) "\r\n\"tunings\": []}\r\n");
    ASSERT_OK(save("a \"name\" with \x1b[2J and \xff", 1));
    ck_assert_uint_eq(saved_count(), 1);

    lca_file file;
    lca_text texts[2] = {{0}, {0}}; /* With CRLF and blank lines, and in UTF-16. */
    ASSERT_OK(lca_file_read(path, LCA_MIB, &file));
    lca_text_add(&texts[1], "\xff\xfe");
    for (const char *at = file.bytes; at < file.bytes + file.length; at++) {
        lca_text_add(&texts[0], "%s%c", *at == '\n' ? "\r" : "", *at);
        lca_text_append(&texts[1], (char[]){*at & 0x7f, 0}, 2);
    }
    lca_text_add(&texts[0], "%900s", "\r\n");
    lca_file_close(&file);
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(lca_file_replace(path, texts[i].bytes, texts[i].length));
        ASSERT_OK(save("relax", 2));
        ck_assert_uint_eq(saved_count(), 2);
        lca_text_free(&texts[i]);
    }
    leave_folder();
}
END_TEST

START_TEST(sixteen_processes_saving_at_once_lose_nothing)
{
    enter_folder();
    int gate[2];
    ck_assert_int_eq(pipe(gate), 0);
    for (unsigned rank = 0; rank < PROCESSES; rank++) {
        if (fork() != 0)
            continue;
        char byte = 0;
        close(gate[1]);
        bool failed = read(gate[0], &byte, 1) != 0;
        for (unsigned i = 0; i < SAVES_EACH; i++)
            failed |= save("own", rank * SAVES_EACH + i) != LCA_OK;
        _exit(failed || save("common", 1) != LCA_OK);
    }
    close(gate[1]);
    close(gate[0]);
    for (int status = 0, ended = 0; ended < PROCESSES; ended++)
        ck_assert(wait(&status) > 0 && status == 0);
    ck_assert_uint_eq(saved_count(), PROCESSES * SAVES_EACH + 1);
    leave_folder();
}
END_TEST

START_TEST(a_process_killed_while_saving_leaves_the_file_whole_and_unlocked)
{
    enter_folder();
    ASSERT_OK(save("relax", 1));
    pid_t child = fork();
    if (child == 0) {
        lca_file_lock lock;
        struct stat about;
        if (lca_file_lock_take(path, 1, &lock) == LCA_OK && stat(path, &about) == 0 &&
            lca_file_write_at(&lock, (uint64_t)about.st_size, "    ", 4) == LCA_OK)
            raise(SIGKILL);
        _exit(1);
    }
    int status = 0;
    ck_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    ck_assert_uint_eq(saved_count(), 1);
    ASSERT_OK(save("relax", 2));
    ck_assert_uint_eq(saved_count(), 2);
    leave_folder();
}
END_TEST

/* The limit strikes before, in the middle of, and after the first and the second save. */
START_TEST(a_limit_on_file_sizes_ends_no_app_and_leaves_the_file_whole)
{
    enter_folder();
    size_t most = 0;
    for (rlim_t limit = 0; limit < 700; limit += 50) {
        unlink(path);
        pid_t child = fork();
        if (child == 0) {
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit});
            int saved = save("relax", 1) == LCA_OK;
            _exit(saved + (save("relax", 2) == LCA_OK));
        }
        int status = 0;
        ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
        most = saved_count();
        ck_assert_uint_eq(most, WEXITSTATUS(status));
    }
    ck_assert_uint_eq(most, 2);
    leave_folder();
}
END_TEST

START_TEST(a_read_only_file_is_used_and_left_alone)
{
    enter_folder();
    run_app(32, 1 << 22, false);
    ck_assert_int_eq(chmod(path, 0444), 0);
    run_app(32, 1 << 22, true);
    run_app(32, 1 << 18, false);
    ck_assert_uint_eq(saved_count(), 1);
    leave_folder();
}
END_TEST

static lca_status save_and_use(void *unused)
{
    (void)unused;
    lca_status status = save("relax", 2);
    if (status == LCA_OK)
        status = lca_tunings_use(path);
    lca_tunings_use(NULL);
    return status;
}

START_TEST(each_allocation_can_fail)
{
    enter_folder();
    ASSERT_OK(save("relax", 1));
    json_set_alloc_funcs(malloc, free);
    ASSERT_OK(fail_each_allocation(save_and_use, NULL));
    ck_assert_uint_eq(saved_count(), 2);
    leave_folder();
}
END_TEST

RUN_TESTS("saved tunings", the_next_run_starts_tuned, an_entry_for_other_code_is_ignored_and_kept,
          a_relative_path_outlives_a_change_of_folder,
          a_file_that_cannot_be_used_is_reported_and_left_alone,
          version_1_reads_and_writes_as_it_always_has,
          an_editor_may_add_a_mark_and_carriage_returns,
          sixteen_processes_saving_at_once_lose_nothing,
          a_process_killed_while_saving_leaves_the_file_whole_and_unlocked,
          a_limit_on_file_sizes_ends_no_app_and_leaves_the_file_whole,
          a_read_only_file_is_used_and_left_alone,
          only_an_entry_of_0_1_with_known_code_is_found_by_that_alone,
          a_save_adds_to_the_file_and_others_see_it, the_oldest_of_too_many_go,
          each_allocation_can_fail)
