/* Whichever allocation fails, a command prints its whole answer or exits 2, and leaks nothing. */
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "failing_alloc.h"
#include "suite.h"

enum { MOST_WORDS = 16, MOST_OUTPUT = 1 << 16 };

typedef struct call {
    int (*command)(int argc, char **argv);
    const char *words[MOST_WORDS];
    char whole[MOST_OUTPUT]; /* What the first run printed, in which nothing failed. */
} call;

/* It asserts nothing itself, since Check's own allocations would be made to fail. */
static lca_status run_command(void *context)
{
    static char output[MOST_OUTPUT];
    call *asked = context;
    char *argv[MOST_WORDS + 1] = {"lcadvise"};
    int argc = 1;
    for (; asked->words[argc - 1]; argc++)
        argv[argc] = (char *)asked->words[argc - 1];

    rewind(stdout);
    int status = asked->command(argc, argv);
    if (status == STATUS_TROUBLE)
        return LCA_ERR_MEMORY;
    ssize_t length = pread(fileno(stdout), output, (size_t)ftell(stdout) % MOST_OUTPUT, 0);
    if (length <= 0 || length != ftell(stdout))
        return LCA_FAIL(LCA_ERR_SYSTEM, "the command printed %zd bytes", length);
    output[length] = '\0';
    if (!asked->whole[0])
        memcpy(asked->whole, output, sizeof output);
    if (strcmp(output, asked->whole) != 0)
        return LCA_FAIL(LCA_ERR_SYSTEM, "the answer changed: %s", output);
    return LCA_OK;
}

#define ASSERT_SURVIVES(command, ...)                                                              \
    do {                                                                                           \
        static call asked = {command, {__VA_ARGS__}, ""};                                          \
        ASSERT_OK(fail_each_allocation(run_command, &asked));                                      \
    } while (0)

static void capture_output(void)
{
    FILE *file = tmpfile();
    ck_assert(file && dup2(fileno(file), STDOUT_FILENO) >= 0);
    ck_assert(freopen("/dev/null", "w", stderr));
    fclose(file);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    json_set_alloc_funcs(malloc, free);
}

static const char log_path[] = TEST_DATA "/cli/three_kernels.log";
static const char ptx_path[] = TEST_DATA "/cli/fixed_block.ptx";

START_TEST(reports)
{
    capture_output();
    ASSERT_SURVIVES(command_advise, "--gpu=v100", "--regs=41", "--size=99x99", "--textbook");
    ASSERT_SURVIVES(command_advise, "--gpu=t4", "--block=1024", "--blocks-per-sm=9", "--regs=99");
    ASSERT_SURVIVES(command_advise, "--from", ptx_path, "--size=1000", "--explain");
    ASSERT_SURVIVES(command_advise, "--from", ptx_path, "--gpu=1080ti");
    ASSERT_SURVIVES(command_advise, "--help");
}
END_TEST

START_TEST(tables)
{
    capture_output();
    ASSERT_SURVIVES(command_advise, "--regs=32", "--smem=60K");
    ASSERT_SURVIVES(command_advise, "--from", log_path, "--block=512");
    ASSERT_SURVIVES(command_gpus, "h100");
}
END_TEST

START_TEST(json)
{
    capture_output();
    ASSERT_SURVIVES(command_advise, "--gpu=v100", "--block=64", "--blocks-per-sm=2", "--textbook",
                    "--json");
    ASSERT_SURVIVES(command_advise, "--from", log_path, "--block=512", "--top=1", "--json");
    ASSERT_SURVIVES(command_gpus, "h200", "--json");
}
END_TEST

static const char profile_path[] = TEST_DATA "/profiles/ncu/raw.txt";
static const char cache_path[] = TEST_DATA "/profiles/triton";
static const char cubin_path[] = TEST_DATA "/binaries/cubin/13.0-staged.cubin";

START_TEST(gate)
{
    capture_output();
    ASSERT_SURVIVES(command_check, "--from", profile_path, "--min-occupancy=60");
    ASSERT_SURVIVES(command_check, "--from", cache_path, "--min-occupancy=60");
    ASSERT_SURVIVES(command_check, "--from", cubin_path, "--block=32", "--min-occupancy=60",
                    "--sarif=-");
}
END_TEST

RUN_TESTS("command memory", reports, tables, json, gate)
