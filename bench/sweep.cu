// Times launches of any compiled kernel, for sweep.py to load. A function returns a cudaError_t.
#include <algorithm>
#include <cstdint>
#include <cuda.h>
#include <cuda_runtime.h>
#include <vector>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (cudaError_t error_ = (call))                                                           \
            return error_;                                                                         \
    } while (0)

// In the order of FILLS in cases.py.
enum Fill { ZEROS, FLOATS, DOUBLES, HALVES, BITS, BELOW, NEARBY, RAGGED, RUNS };

struct Launch {
    unsigned grid[3], block[3], smem, repeats;
};

struct SharedBytes {
    int per_thread;
    __host__ __device__ int operator()(int threads) const
    {
        return threads * per_thread;
    }
};

namespace
{
constexpr size_t arena_bytes = 7ULL << 30, margin_bytes = 1 << 28;
constexpr int most_launches = 1024;

cudaStream_t stream;
cudaKernel_t kernel;
char *arena;
unsigned long long *stamps;
double *total;

__device__ unsigned mix(unsigned x)
{
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

__device__ unsigned word_of(Fill fill, unsigned i, unsigned bits, unsigned a, unsigned b)
{
    switch (fill) {
    case FLOATS:
        return __float_as_uint(0.5f + (bits >> 8) / 16777216.f);
    case DOUBLES:
        return i % 2 ? 0x3fe00000 + (bits >> 11) : bits;
    case HALVES:
        return 0x3c003c00 | (bits & 0x03ff03ff);
    case BITS:
        return bits;
    case BELOW:
        return bits % a;
    case NEARBY:
        return (i + 1 + bits % b) % a;
    case RAGGED:
        return i * a + bits % a;
    case RUNS:
        return (i / a + bits % b);
    default:
        return 0;
    }
}

__global__ void fill_words(unsigned *words, size_t count, Fill fill, unsigned seed, unsigned a,
                           unsigned b)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        words[i] = word_of(fill, i, mix(i + seed), a, b);
}

// Floats count by their size, so that the order of a sum matters little, and others by their bits.
__global__ void add_words(const unsigned *words, size_t count, double *sum)
{
    double part = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float size = fabsf(__uint_as_float(words[i]));
        part += size > 1e-20f && size < 1e20f ? size : words[i] % 251;
    }
    if (part != 0)
        atomicAdd(sum, part);
}

__global__ void stamp(unsigned long long *nanoseconds)
{
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(*nanoseconds));
}

cudaError_t launch(const Launch &l, void **arguments)
{
    return cudaLaunchKernel((const void *)kernel, dim3(l.grid[0], l.grid[1], l.grid[2]),
                            dim3(l.block[0], l.block[1], l.block[2]), arguments, l.smem, stream);
}

// Confines all later work to a green context.
bool confine(int sms)
{
    CUdevResource whole, part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    unsigned groups = 1;
    return !cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM) &&
           !cuDevSmResourceSplitByCount(&part, &groups, &whole, 0, 0, sms) &&
           (int)part.sm.smCount == sms && !cuDevResourceGenerateDesc(&description, &part, 1) &&
           !cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM) &&
           !cuCtxFromGreenCtx(&context, green) && !cuCtxSetCurrent(context);
}
} // namespace

extern "C" {
const char *sweep_error(cudaError_t error)
{
    return cudaGetErrorString(error);
}

// With *sms at 0 it takes the whole GPU. The memory has a margin on each side.
int sweep_start(int *sms, uint64_t *memory, uint64_t *bytes)
{
    TRY(cudaFree(0));
    if (!*sms)
        TRY(cudaDeviceGetAttribute(sms, cudaDevAttrMultiProcessorCount, 0));
    else if (!confine(*sms))
        return cudaErrorNotSupported;
    TRY(cudaStreamCreate(&stream));
    TRY(cudaMalloc(&arena, arena_bytes));
    TRY(cudaMalloc(&stamps, (most_launches + 3) * sizeof *stamps));
    stamp<<<1, 1, 0, stream>>>(stamps); // loads it, before any capture
    *memory = (uint64_t)arena + margin_bytes;
    *bytes = arena_bytes - 2 * margin_bytes;
    return cudaMalloc(&total, sizeof *total);
}

// Gives the registers, the shared and local bytes, the largest block, and NVIDIA's block and grid.
int sweep_choose(const void *cubin, const char *name, int smem_per_thread, int facts[6])
{
    static cudaLibrary_t library;
    if (cubin && library)
        TRY(cudaLibraryUnload(library));
    if (cubin)
        TRY(cudaLibraryLoadData(&library, cubin, 0, 0, 0, 0, 0, 0));
    TRY(cudaLibraryGetKernel(&kernel, library, name));
    cudaFuncAttributes attributes;
    TRY(cudaFuncGetAttributes(&attributes, (const void *)kernel));
    facts[0] = attributes.numRegs;
    facts[1] = attributes.sharedSizeBytes;
    facts[2] = attributes.localSizeBytes;
    facts[3] = attributes.maxThreadsPerBlock;
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        &facts[5], &facts[4], (const void *)kernel, SharedBytes{smem_per_thread});
}

int sweep_fill(uint64_t address, uint64_t words, Fill fill, unsigned a, unsigned b)
{
    unsigned seed = (address - (uint64_t)arena) / 4;
    fill_words<<<1024, 256, 0, stream>>>((unsigned *)address, words, fill, seed, a, b);
    return cudaGetLastError();
}

int sweep_run(const Launch *once, void **arguments)
{
    return launch(*once, arguments);
}

int sweep_sum(uint64_t address, uint64_t words, double *sum)
{
    TRY(cudaMemsetAsync(total, 0, sizeof *total, stream));
    add_words<<<132, 256, 0, stream>>>((unsigned *)address, words, total);
    TRY(cudaMemcpyAsync(sum, total, sizeof *sum, cudaMemcpyDeviceToHost, stream));
    return cudaStreamSynchronize(stream);
}

// The median microseconds of each launch. One graph holds them all, with a reading of the GPU's
// clock after each one's repeats, so that the host's speed plays no part.
int sweep_time(const Launch *launches, int count, void **arguments, int replays, double *us)
{
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    if (count > most_launches)
        return cudaErrorInvalidValue;
    TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    TRY(launch(launches[0], arguments));
    for (int i = 0; i < count + 3; i++) {
        for (unsigned n = 0; i >= 3 && n < launches[i - 3].repeats; n++)
            TRY(launch(launches[i - 3], arguments));
        stamp<<<1, 1, 0, stream>>>(stamps + i);
    }
    TRY(cudaStreamEndCapture(stream, &graph));
    TRY(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    TRY(cudaGraphUpload(replay, stream));
    std::vector<std::vector<double>> times(count);
    std::vector<unsigned long long> at(count + 3);
    for (int n = 0; n < replays; n++) {
        TRY(cudaGraphLaunch(replay, stream));
        TRY(cudaMemcpyAsync(at.data(), stamps, at.size() * sizeof at[0], cudaMemcpyDeviceToHost,
                            stream));
        TRY(cudaStreamSynchronize(stream));
        double reading = std::min(at[1] - at[0], at[2] - at[1]);
        for (int i = 0; i < count; i++)
            times[i].push_back((at[i + 3] - at[i + 2] - reading) / 1e3 / launches[i].repeats);
    }
    for (int i = 0; i < count; i++) {
        std::sort(times[i].begin(), times[i].end());
        us[i] = times[i][(replays - 1) / 2];
    }
    TRY(cudaGraphExecDestroy(replay));
    return cudaGraphDestroy(graph);
}
}
