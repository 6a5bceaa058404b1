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
    json_t *entries = NULL;
    ASSERT_OK(lca_tunings_load(path, &entries));
    size_t count = json_array_size(entries);
    json_decref(entries);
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

static json_t *key_for(const char *kernel, const char *problem)
{
    lca_device device = first_gpu();
    strcpy(device.name, "Test GPU"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    lca_kernel_origin origin = {.name = kernel};
    return lca_tunings_key(&(lca_tuning_key){&device, &origin, 2, problem, 0}, 1);
}

static lca_status save(const char *kernel, unsigned number)
{
    char problem[32];
    snprintf(problem, sizeof problem, "each %u", number);
    json_t *key = key_for(kernel, problem);
    lca_tuning tuning = {{number, 1, 1}, {128, 1, 1}, 0, 1000};
    lca_status status = key ? lca_tunings_save(path, key, &tuning) : LCA_ERR_MEMORY;
    json_decref(key);
    return status;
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
    json_t *entries = NULL;
    ASSERT_OK(lca_file_read(TEST_DATA "/tunings/version-1.json", LCA_MIB, &file));
    ASSERT_OK(lca_tunings_read(file.bytes, file.length, "sample", &entries));
    json_t *key = key_for("residual", "stride 4194304");
    lca_tuning tuning;
    ck_assert(lca_tunings_get(entries, key, &tuning));
    ck_assert(tuning.size[0] == 4000000 && tuning.block[0] == 512 && tuning.stride_blocks == 264);
    lca_text text = {0};
    ASSERT_OK(lca_tunings_put(entries, key, &tuning));
    ASSERT_OK(lca_tunings_write(entries, &text));
    ck_assert(text.length == file.length && memcmp(text.bytes, file.bytes, file.length) == 0);
    lca_text_free(&text);
    json_decref(key);
    json_decref(entries);
    lca_file_close(&file);
}
END_TEST

START_TEST(an_editor_may_add_a_mark_and_carriage_returns)
{
    enter_folder();
    write_file("\xef\xbb\xbf" HEAD(1) "\r\n\"tunings\": []}\r\n");
    ASSERT_OK(save("a \"name\" with \x1b[2J and \xff", 1));
    ck_assert_uint_eq(saved_count(), 1);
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

static void die(int signal_number)
{
    (void)signal_number;
    raise(SIGKILL);
}

/* Saves under a limit on file sizes, which strikes in the middle of the write, with the lock held.
 */
static int save_past_size_limit(void (*at_limit)(int))
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, at_limit);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){300, 300});
        _exit(save("relax", 99));
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return status;
}

START_TEST(a_process_killed_while_saving_leaves_the_file_whole_and_unlocked)
{
    enter_folder();
    ASSERT_OK(save("relax", 1));
    int status = save_past_size_limit(die);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    ck_assert_uint_eq(saved_count(), 1);
    ASSERT_OK(save("relax", 2));
    ck_assert_uint_eq(saved_count(), 2);
    leave_folder();
}
END_TEST

START_TEST(a_full_disk_leaves_the_file_whole)
{
    enter_folder();
    ASSERT_OK(save("relax", 1));
    int status = save_past_size_limit(SIG_IGN);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == LCA_ERR_SYSTEM);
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
          a_full_disk_leaves_the_file_whole, each_allocation_can_fail)
