/* A kernel compiled at run time and launched through the driver API, with no CUDA runtime.
 *   cc nvrtc.c $(pkg-config --cflags --libs lcadvise) -lnvrtc -lcuda -o nvrtc */
#include <stdio.h>
#include <stdlib.h>

#include <lcadvise/driver.h>
#include <nvrtc.h>

/* Success is 0 for the driver, NVRTC and lcadvise alike. */
#define CHECK(call) check((int)(call), #call)

static void check(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s failed with %d. %s\n", call, status, lca_error());
        exit(1);
    }
}

static const char source[] = "extern \"C\" __global__ void times_table(int *out, int nx, int ny)\n"
                             "{\n"
                             "    int x = blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "    int y = blockIdx.y * blockDim.y + threadIdx.y;\n"
                             "    if (x < nx && y < ny)\n"
                             "        out[x * ny + y] = x * y;\n"
                             "}\n";

static char *compile_to_ptx(size_t *length)
{
    nvrtcProgram program;
    CHECK(nvrtcCreateProgram(&program, source, "times_table.cu", 0, NULL, NULL));
    CHECK(nvrtcCompileProgram(program, 0, NULL));
    CHECK(nvrtcGetPTXSize(program, length));
    char *ptx = malloc(*length);
    CHECK(nvrtcGetPTX(program, ptx));
    CHECK(nvrtcDestroyProgram(&program));
    return ptx;
}

enum { NX = 1200, NY = 900 };

int main(void)
{
    static int host[NX][NY];
    CUdevice device;
    CUcontext context;
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS)
        return fprintf(stderr, "skipped: this needs an NVIDIA GPU\n"), 77;
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));

    size_t length;
    char *ptx = compile_to_ptx(&length);
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr out;
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&kernel, module, "times_table"));
    CHECK(cuMemAlloc(&out, sizeof host));
    CHECK(lca_driver_set_ptx(kernel, ptx, length));
    free(ptx);

    int nx = NX, ny = NY;
    void *arguments[] = {&out, &nx, &ny};
    lca_launch l;
    CHECK(lca_driver_advise(kernel, lca_each2(NX, NY), NULL, &l));
    CHECK(cuLaunchKernel(kernel, l.grid.x, l.grid.y, l.grid.z, l.block.x, l.block.y, l.block.z,
                         (unsigned)l.dynamic_smem, NULL, arguments, NULL));

    CHECK(cuMemcpyDtoH(host, out, sizeof host));
    for (int x = 0; x < NX; x++)
        for (int y = 0; y < NY; y++)
            if (host[x][y] != x * y)
                return fprintf(stderr, "%d x %d is not %d\n", x, y, host[x][y]), 1;
    printf("times_table: block %u x %u, from %s\n", l.block.x, l.block.y,
           l.basis == LCA_FROM_CODE ? "its code" : "sizes");
    CHECK(cuMemFree(out));
    CHECK(lca_driver_set_ptx(kernel, NULL, 0));
    CHECK(cuModuleUnload(module));
    CHECK(cuDevicePrimaryCtxRelease(device));
    return 0;
}
