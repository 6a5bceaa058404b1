#include "cli/ptxas.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "binary/code.h"
#include "ptx/ir/module.h"

enum { PATIENCE_SECONDS = 20, LONGEST_LOG = 16384 };

/* The module with the kernel's directives written anew, as __launch_bounds__ would leave them. */
static void write_directives(const lca_text *ptx, const ptx_function *kernel, uint64_t threads,
                             uint32_t blocks, FILE *out)
{
    const char *head_end = kernel->parameters.at
                               ? kernel->parameters.at + kernel->parameters.length + 1
                               : kernel->name.at + kernel->name.length;
    const char *body = kernel->body.at - 1;
    const uint32_t *block = kernel->required_block;
    const uint32_t *cluster = kernel->required_cluster;
    fwrite(ptx->bytes, 1, (size_t)(head_end - ptx->bytes), out);
    if (block[0])
        fprintf(out, " .reqntid %u, %u, %u", block[0], block[1], block[2]);
    else
        fprintf(out, " .maxntid %" PRIu64, threads);
    if (cluster[0])
        fprintf(out, " .reqnctapercluster %u, %u, %u", cluster[0], cluster[1], cluster[2]);
    fprintf(out, " .minnctapersm %u\n", blocks);
    fwrite(body, 1, (size_t)(ptx->bytes + ptx->length - body), out);
}

static bool write_bounded_ptx(const lca_job *job, const lca_advice *advice, FILE *out)
{
    const char *name = lca_job_kernel(job)->name;
    lca_text ptx = {0};
    ptx_module module = {0};
    const ptx_function *kernel = NULL;
    if (lca_kernels_copy_ptx(job->kernels, job->index, &ptx) == LCA_OK &&
        lca_ptx_module_read(ptx.bytes, ptx.length, "PTX", &module) == LCA_OK)
        kernel = lca_ptx_function(&module, (ptx_span){name, strlen(name)});
    if (kernel)
        write_directives(&ptx, kernel, lca_volume(advice->choices[0]->block), advice->bounds_blocks,
                         out);
    lca_ptx_module_free(&module);
    lca_text_free(&ptx);
    return kernel && fseek(out, 0, SEEK_SET) == 0 && !ferror(out);
}

static bool compile(const lca_kernel *kernel, uint32_t cc, FILE *ptx, FILE *log)
{
    /* The driver compiles PTX for the GPU at hand, and code for "compute_90a" runs on no other. */
    char arch[32];
    const char *number = kernel->arch + strcspn(kernel->arch, "0123456789");
    const char *suffix = number + strspn(number, "0123456789");
    if (strncmp(kernel->arch, "sm_", 3) == 0)
        snprintf(arch, sizeof arch, "%s", kernel->arch);
    else
        snprintf(arch, sizeof arch, "sm_%u%s", cc, suffix);
    pid_t child = fork();
    if (!child) {
        alarm(PATIENCE_SECONDS);
        if (dup2(fileno(ptx), STDIN_FILENO) >= 0 && dup2(fileno(log), STDOUT_FILENO) >= 0 &&
            dup2(fileno(log), STDERR_FILENO) >= 0)
            execlp("ptxas", "ptxas", "-v", "-arch", arch, "-e", kernel->name, "-o", "/dev/null",
                   "/dev/stdin", (char *)NULL);
        _exit(127);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool read_figures(FILE *log, lca_kernel *bounded)
{
    char text[LONGEST_LOG];
    size_t length = fseek(log, 0, SEEK_SET) == 0 ? fread(text, 1, sizeof text, log) : 0;
    lca_kernels *listed = NULL;
    bool is_read = lca_kernels_parse(text, length, "ptxas", &listed) == LCA_OK &&
                   lca_kernels_count(listed) == 1;
    if (is_read) {
        *bounded = *lca_kernels_get(listed, 0);
        bounded->name = bounded->arch = NULL;
    }
    lca_kernels_free(listed);
    return is_read;
}

bool ptxas_try_bounds(const lca_job *job, const lca_advice *advice, lca_kernel *bounded)
{
    const lca_kernel *kernel = lca_job_kernel(job);
    FILE *ptx = tmpfile();
    FILE *log = tmpfile();
    bool is_tried = ptx && log && kernel->arch && write_bounded_ptx(job, advice, ptx) &&
                    compile(kernel, advice->device->cc, ptx, log) && read_figures(log, bounded);
    if (ptx)
        fclose(ptx);
    if (log)
        fclose(log);
    return is_tried;
}
