/* A driver for test_calibrate.py: a GPU whose probes take known times. It keeps the PTX that it is
 * given in the file that KEEP_PTX names, and with NO_MEMORY set it has none. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The real driver's header has its own types for the handles. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC visibility push(default)

enum { MHZ = 1500, STARTS_PER_US = 500, L1_BYTES = 64 << 10, L2_BYTES = 4 << 20 };

static uint64_t ring_bytes, cycles, blocks;

static uint64_t step_cycles(const char *kernel, unsigned threads)
{
    if (!strcmp(kernel, "alu"))
        return 6;
    if (!strcmp(kernel, "fp64"))
        return threads / 2 + 20;
    if (!strcmp(kernel, "special"))
        return threads / 32 + 1;
    if (!strcmp(kernel, "in_shared"))
        return 21;
    if (!strcmp(kernel, "through_l1") && ring_bytes <= L1_BYTES)
        return 44;
    return ring_bytes <= L2_BYTES ? 190 : 520;
}

int cuLaunchKernel(const char *kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                   unsigned by, unsigned bz, unsigned smem, void *stream, void **arguments)
{
    (void)smem, (void)stream;
    blocks = (uint64_t)gx * gy * gz;
    if (!strcmp(kernel, "link"))
        ring_bytes = blocks * 128;
    cycles = *(uint32_t *)arguments[3] * UINT64_C(64) * step_cycles(kernel, bx * by * bz);
    return 0;
}

int cuMemcpyDtoH_v2(uint64_t *reading)
{
    reading[0] = cycles;
    reading[1] = cycles * 1000 / MHZ;
    return 0;
}

int cuEventElapsedTime(float *milliseconds)
{
    *milliseconds = (float)blocks / STARTS_PER_US / 1000;
    return 0;
}

int cuModuleLoadData(void **module, const char *ptx)
{
    const char *path = getenv("KEEP_PTX");
    FILE *file = path ? fopen(path, "w") : NULL;
    *module = NULL;
    return file && (fputs(ptx, file) < 0) + fclose(file);
}

int cuModuleGetFunction(const char **function, void *module, const char *name)
{
    (void)module;
    *function = name;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute)
{
    enum { SM_COUNT = 16, L2_SIZE = 38, MAJOR = 75 };
    *value = attribute == MAJOR ? 9 : attribute == SM_COUNT ? 132 : L2_BYTES;
    return attribute != MAJOR && attribute != SM_COUNT && attribute != L2_SIZE;
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuMemAlloc_v2(void)
{
    return getenv("NO_MEMORY") ? 2 : 0;
}

int cuGetErrorString(int error, const char **text)
{
    *text = error == 2 ? "out of memory" : NULL;
    return 0;
}

#define SUCCEEDS(name)                                                                             \
    int name(void)                                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }
SUCCEEDS(cuInit)
SUCCEEDS(cuDriverGetVersion)
SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDeviceGetName)
SUCCEEDS(cuDeviceTotalMem_v2)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuDevicePrimaryCtxRelease)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
