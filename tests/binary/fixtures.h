/* Loading the files in tests/data/binaries, whose figures remake.sh prints. */
#ifndef LCA_TESTS_KERNEL_FIXTURES_H
#define LCA_TESTS_KERNEL_FIXTURES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lcadvise/io.h>

#include "base/error.h"
#include "suite.h"

typedef struct sample {
    char bytes[32 * 1024];
    size_t length;
    lca_kernels *kernels; /* These two are freed by sample_close(). */
    lca_kernels *selected;
} sample;

static inline void sample_read(const char *name, sample *file)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", TEST_DATA, name);
    FILE *stream = fopen(path, "rb");
    ck_assert_msg(stream, "cannot open %s", path);
    file->length = fread(file->bytes, 1, sizeof file->bytes - 1, stream);
    file->bytes[file->length] = '\0';
    ck_assert(feof(stream));
    fclose(stream);
    file->kernels = file->selected = NULL;
}

static inline void sample_open(const char *name, sample *file)
{
    sample_read(name, file);
    ASSERT_OK(lca_kernels_parse(file->bytes, file->length, name, &file->kernels));
}

/* A cc of 0 names no device. */
static inline lca_status sample_select(sample *file, const char *name, uint32_t cc)
{
    lca_device device = LCA_DEVICE_INIT;
    device.cc = cc;
    lca_kernels_free(file->selected);
    return lca_kernels_select(file->kernels, name, cc ? &device : NULL, &file->selected);
}

static inline const lca_kernel *sample_kernel(sample *file, const char *name, uint32_t cc)
{
    ASSERT_OK(sample_select(file, name, cc));
    ck_assert_uint_eq(lca_kernels_count(file->selected), 1);
    return lca_kernels_get(file->selected, 0);
}

static inline const char *sample_caveat(const sample *file)
{
    const lca_note *caveat = lca_kernels_caveat(file->selected, 0);
    return caveat ? caveat->code : "";
}

static inline void sample_close(sample *file)
{
    lca_kernels_free(file->selected);
    lca_kernels_free(file->kernels);
}

/* What `ptxas -v` prints for one kernel, to build logs from literals. */
#define PTXAS_SPILLING(name, arch, stack, spills, usage)                                           \
    "ptxas info    : Compiling entry function '" name "' for '" arch "'\n"                         \
    "ptxas info    : Function properties for " name "\n"                                           \
    "    " #stack " bytes stack frame, " #spills " bytes spill stores, " #spills                   \
    " bytes spill loads\n"                                                                         \
    "ptxas info    : Used " usage "\n"
#define PTXAS(name, arch, usage) PTXAS_SPILLING(name, arch, 0, 0, usage)

static inline void sample_of_text(const char *text, sample *file)
{
    file->selected = NULL;
    ASSERT_OK(lca_kernels_parse(text, strlen(text), "build.log", &file->kernels));
}

#endif
