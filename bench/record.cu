// Times every kernel of a set under every sensible launch, and writes the tables for score.py.
#include "harness/harness.h"

#include <cstring>
#include <cuda.h>
#include <unistd.h>

// Confines all later work to a green context of at least `want` SMs; returns how many it got.
static int confine(int want)
{
    CUdevResource whole, part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    unsigned groups = 1;
    OK(cudaFree(0));
    if (cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM) ||
        cuDevSmResourceSplitByCount(&part, &groups, &whole, 0, 0, want) ||
        cuDevResourceGenerateDesc(&description, &part, 1) ||
        cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM) ||
        cuCtxFromGreenCtx(&context, green) || cuCtxSetCurrent(context)) {
        fprintf(stderr, "no green context of %d SMs\n", want);
        exit(1);
    }
    return part.sm.smCount;
}

static void write_case(FILE *file, int number, const Case &kernel, dim3 size)
{
    static const char *const mappings[] = {"each", "stride", "rows"};
    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, kernel.fn));
    Recommendation api = recommend(kernel);
    fprintf(file, "%d\t%s\t%s\t%d\t%u\t%u\t%u\t%d\t%zu\t%zu\t%d\t%d\t%d\t%d\t%d\n", number,
            kernel.name, mappings[kernel.mapping], kernel.dims, size.x, size.y, size.z,
            attributes.numRegs, attributes.sharedSizeBytes, attributes.localSizeBytes,
            kernel.smem_per_thread, kernel.halo, kernel.pow2, api.block, api.grid);
    fflush(file);
}

// Returns whether every launch gave the same output.
static bool write_times(FILE *file, int number, const Case &kernel, dim3 size, int sms)
{
    Trial trial(kernel, size);
    bool correct = true;
    for (const Shape &s : all_shapes(kernel, size, sms)) {
        if (correct && !(correct = trial.is_correct(s)))
            fprintf(stderr, "case %d: %s is wrong with %u blocks of %ux%ux%u\n", number,
                    kernel.name, s.grid.x, s.block.x, s.block.y, s.block.z);
        fprintf(file, "%d\t%u\t%u\t%u\t%u\t%.3f\n", number, s.block.x, s.block.y, s.block.z,
                s.grid.x, trial.time_us(s));
    }
    fflush(file);
    return correct;
}

static int record(const KernelSet &set, FILE *cases, FILE *times, int sms, int first_case)
{
    fputs("case\tkernel\tmapping\tdims\tnx\tny\tnz\tregs\tstatic_smem\tlocal\tsmem_per_thread\t"
          "halo\tpow2\tapi_block\tapi_grid\n",
          cases);
    fputs("case\tbx\tby\tbz\tgx\tus\n", times);
    int number = 0;
    bool correct = true;
    for (const Case &kernel : set.cases()) {
        allow_large_smem(kernel);
        for (dim3 size : kernel.sizes) {
            if (++number < first_case)
                continue;
            write_case(cases, number, kernel, size);
            correct &= write_times(times, number, kernel, size, sms);
        }
    }
    return fclose(cases) || fclose(times) || !correct;
}

int main(int argc, char **argv)
{
    int sms = 0, first_case = 1, option;
    while ((option = getopt(argc, argv, "s:f:")) != -1 && option != '?')
        (option == 's' ? sms : first_case) = atoi(optarg);
    for (const KernelSet &set : kernel_sets) {
        if (option == '?' || argc - optind != 3 || strcmp(argv[optind], set.name))
            continue;
        FILE *cases = fopen(argv[optind + 1], "w"), *times = fopen(argv[optind + 2], "w");
        if (!cases || !times)
            return perror("cannot write the tables"), 1;
        if (sms)
            sms = confine(sms);
        else
            OK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
        return record(set, cases, times, sms, first_case);
    }
    fprintf(stderr, "usage: %s [-s SMS] [-f FIRST_CASE] sweeps|training|held-out CASES TIMES\n",
            argv[0]);
    return 2;
}
