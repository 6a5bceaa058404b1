/* proofs FILE.ptx... reads each kernel's code, and prints with tabs between them: its name, its
 * instructions, the seconds that proof and profile took, its verdict, and the reason.
 * The kernels of a file share the time that its outline took. proofs.py sums these up. */
#include <stdio.h>
#include <time.h>

#include "base/error.h"
#include "base/file.h"
#include "ptx/ir/instructions.h"
#include "ptx/profile/read.h"

enum { RUNS = 5 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static const char *verdict_of(const lca_proof *proof)
{
    for (int axis = 0; axis < AXES; axis++)
        if (proof->axes[axis].rule == AXIS_COUNTED)
            return "counted";
    return proof->is_proved ? "proved" : "unproved";
}

static lca_status time_kernel(const ptx_module *module, const ptx_function *kernel, double outline)
{
    lca_code code;
    double least = 0;
    for (int run = 0; run < RUNS; run++) {
        double start = seconds();
        lca_status status = lca_ptx_read_code(module, kernel, &code);
        double taken = seconds() - start;
        if (status != LCA_OK)
            return status;
        least = run && least < taken ? least : taken;
    }
    ptx_arena arena = {0};
    ptx_code decoded;
    lca_ptx_decode(&arena, module, kernel, &decoded);
    printf("%.*s\t%u\t%.7f\t%s\t%s\n", (int)kernel->name.length, kernel->name.at,
           (unsigned)decoded.instruction_count, least + outline, verdict_of(&code.proof),
           code.proof.reason);
    lca_arena_free(&arena);
    return LCA_OK;
}

static lca_status time_file(const char *path)
{
    lca_file file;
    ptx_module module = {0};
    lca_status status = lca_file_read(path, LCA_LARGEST_BINARY, &file);
    double start = seconds();
    if (status == LCA_OK)
        status = lca_ptx_module_read(file.bytes, file.length, file.name, &module);
    double outline = seconds() - start;
    uint32_t kernels = 0;
    for (uint32_t i = 0; i < module.function_count; i++)
        kernels += module.functions[i].is_kernel;
    for (uint32_t i = 0; status == LCA_OK && i < module.function_count; i++)
        if (module.functions[i].is_kernel)
            status = time_kernel(&module, &module.functions[i], outline / kernels);
    lca_ptx_module_free(&module);
    lca_file_close(&file);
    return status;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (time_file(argv[i]) != LCA_OK) {
            fprintf(stderr, "proofs: %s\n", lca_error());
            return 2;
        }
    }
    return 0;
}
