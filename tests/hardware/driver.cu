// The driver API on a real GPU: both kinds of handle, and handles that CUDA gives out again.
#include "gpu_test.h"

#include <lcadvise/driver.h>
#include <string>
#include <thread>
#include <vector>

namespace
{
const unsigned elements = 100000;
CUdevice device;

// A kernel that counts the threads below `n`, and that runs only with a block of up to `bound`.
std::string counting_ptx(int bound)
{
    return R"(.version 7.0
.target sm_52
.address_size 64
.visible .entry count(.param .u64 counter, .param .u32 n) .maxntid )" +
           std::to_string(bound) + R"(, 1, 1
{
    .reg .pred %p;
    .reg .b32 %r<5>;
    .reg .b64 %rd;
    ld.param.u64 %rd, [counter];
    ld.param.u32 %r0, [n];
    mov.u32 %r1, %ctaid.x;
    mov.u32 %r2, %ntid.x;
    mov.u32 %r3, %tid.x;
    mad.lo.u32 %r4, %r1, %r2, %r3;
    setp.lt.u32 %p, %r4, %r0;
    @%p red.global.add.u32 [%rd], 1;
    ret;
})";
}

lca_problem needing_opt_in()
{
    int most = 0;
    SUCCEEDS(
        cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device));
    lca_problem problem = lca_each(elements);
    problem.dynamic_smem = most;
    return problem;
}

lca_launch advise_and_run(const void *kernel, lca_problem problem, bool tune = false)
{
    CUdeviceptr counter;
    unsigned n = elements, counted = 0;
    void *arguments[] = {&counter, &n};
    SUCCEEDS(cuMemAlloc(&counter, sizeof counted));
    SUCCEEDS(cuMemsetD32(counter, 0, 1));
    lca_launch l;
    if (SUCCEEDS(
            (tune ? lca_driver_tune_begin : lca_driver_advise)(kernel, problem, nullptr, &l))) {
        CUlaunchAttribute attributes[LCA_LAUNCH_ATTRIBUTES];
        CUlaunchConfig config = lca_driver_launch_config(&l, attributes);
        SUCCEEDS(cuLaunchKernelEx(&config, (CUfunction)kernel, arguments, nullptr));
        SUCCEEDS(lca_tune_end(&l));
    }
    SUCCEEDS(cuMemcpyDtoH(&counted, counter, sizeof counted));
    SUCCEEDS(cuMemFree(counter));
    EXPECT(counted == elements);
    return l;
}

template <class Use> void with_function(int bound, Use use)
{
    CUmodule module;
    CUfunction function;
    if (!SUCCEEDS(cuModuleLoadData(&module, counting_ptx(bound).c_str())))
        return;
    SUCCEEDS(cuModuleGetFunction(&function, module, "count"));
    use(function);
    SUCCEEDS(cuModuleUnload(module));
}

template <class Use> void with_kernel(int bound, Use use)
{
    CUlibrary library;
    CUkernel kernel;
    std::string ptx = counting_ptx(bound);
    if (!SUCCEEDS(
            cuLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0)))
        return;
    SUCCEEDS(cuLibraryGetKernel(&kernel, library, "count"));
    use(kernel);
    SUCCEEDS(cuLibraryUnload(library));
}

bool open_context()
{
    CUcontext context;
    return !cuInit(0) && !cuDeviceGet(&device, 0) && !cuDevicePrimaryCtxRetain(&context, device) &&
           !cuCtxSetCurrent(context);
}

void function_and_kernel_get_the_same_advice()
{
    lca_launch first = {}, second = {};
    for (lca_problem problem : {lca_each(elements), needing_opt_in()}) {
        with_function(1024, [&](CUfunction f) { first = advise_and_run(f, problem); });
        with_kernel(1024, [&](CUkernel k) { second = advise_and_run(k, problem); });
        EXPECT(first.block.x == second.block.x && first.blocks_per_sm == second.blocks_per_sm);
    }
}

void tuner_settles_on_both()
{
    auto tune = [](const void *kernel) {
        int launches = 0;
        while (advise_and_run(kernel, lca_each(elements), true).basis != LCA_FROM_TUNING &&
               EXPECT(launches < 200))
            launches++;
    };
    with_function(1024, tune);
    with_kernel(512, tune);
}

// Stale advice would break the next kernel's bound, or miss its opt-in.
void unloaded_code_leaves_no_advice_behind()
{
    auto use = [](const void *kernel) {
        advise_and_run(kernel, lca_each(elements));
        advise_and_run(kernel, needing_opt_in());
    };
    for (int bound : {1024, 32, 32, 1024, 64, 32})
        with_function(bound, use);
    for (int bound : {1024, 32, 32, 1024, 64, 32})
        with_kernel(bound, use);
}

// Before CUDA 13.5, only one thread at a time may have a green context current.
void threads_share_a_green_context()
{
    CUdevResource whole, part;
    CUdevResourceDesc description;
    CUgreenCtx green = nullptr;
    unsigned parts = 1;
    if (cuDeviceGetDevResource(device, &whole, CU_DEV_RESOURCE_TYPE_SM) ||
        cuDevSmResourceSplitByCount(&part, &parts, &whole, nullptr, 0, whole.sm.smCount / 4) ||
        cuDevResourceGenerateDesc(&description, &part, 1) ||
        cuGreenCtxCreate(&green, description, device, CU_GREEN_CTX_DEFAULT_STREAM))
        return (void)puts("SKIP: this GPU has no green contexts");
    CUdeviceptr counter;
    SUCCEEDS(cuMemAlloc(&counter, sizeof(unsigned)));
    SUCCEEDS(cuMemsetD32(counter, 0, 1));
    SUCCEEDS(cuCtxSynchronize());
    auto tune = [&](CUkernel kernel, CUstream stream) {
        unsigned n = elements;
        void *arguments[] = {&counter, &n};
        lca_launch l;
        for (int i = 0; i < 100; i++) {
            SUCCEEDS(lca_driver_tune_begin(kernel, lca_each(n), stream, &l));
            SUCCEEDS(cuLaunchKernel((CUfunction)kernel, l.grid.x, 1, 1, l.block.x, 1, 1, 0, stream,
                                    arguments, nullptr));
            SUCCEEDS(lca_tune_end(&l));
            SUCCEEDS(cuStreamSynchronize(stream));
        }
        EXPECT(l.basis == LCA_FROM_TUNING && l.sm_count == part.sm.smCount);
    };
    with_kernel(1024, [&](CUkernel kernel) {
        CUstream streams[4];
        std::vector<std::thread> threads;
        for (CUstream &stream : streams)
            if (SUCCEEDS(cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0)))
                threads.emplace_back(tune, kernel, stream);
        for (size_t i = 0; i < threads.size(); i++) {
            threads[i].join();
            SUCCEEDS(cuStreamDestroy(streams[i]));
        }
    });
    unsigned counted = 0;
    SUCCEEDS(cuMemcpyDtoH(&counted, counter, sizeof counted));
    EXPECT(counted == 400 * elements);
    SUCCEEDS(cuMemFree(counter));
    SUCCEEDS(cuGreenCtxDestroy(green));
}

void reset_leaves_no_advice_behind()
{
    for (int bound : {1024, 32}) {
        CUmodule module;
        CUfunction function;
        SUCCEEDS(cuModuleLoadData(&module, counting_ptx(bound).c_str()));
        SUCCEEDS(cuModuleGetFunction(&function, module, "count"));
        advise_and_run(function, needing_opt_in());
        advise_and_run(function, lca_each(elements), true);
        SUCCEEDS(cuDevicePrimaryCtxReset(device));
        EXPECT(open_context());
    }
}
} // namespace

int main()
{
    return run_tests(open_context(), {
                                         TEST(function_and_kernel_get_the_same_advice),
                                         TEST(tuner_settles_on_both),
                                         TEST(unloaded_code_leaves_no_advice_behind),
                                         TEST(threads_share_a_green_context),
                                         TEST(reset_leaves_no_advice_behind),
                                     });
}
