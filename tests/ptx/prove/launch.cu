// Runs kernels of a cubin under many launches. Each line of input is a kernel's name, its four
// numbers, and grids and blocks. Each line of output has, for each launch, the number of the first
// one that gave the same output.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <vector>

#include <cuda.h>

enum { IN_WORDS = 4096, OUT_WORDS = 1 << 17, MAX_LAUNCHES = 256 };

#define CHECK(call)                                                                                \
    if (int error = (call)) {                                                                      \
        std::cerr << name << ": error " << error << " from " #call "\n";                           \
        return 1;                                                                                  \
    }

__global__ void digest_and_clear(unsigned *out, unsigned long long *digest)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long word = ((unsigned long long)i << 32 | out[i]) * 0x9e3779b97f4a7c15;
    if (out[i])
        atomicAdd(digest, (word ^ word >> 29) * 0xbf58476d1ce4e5b9);
    out[i] = 0;
}

int main(int argc, char **argv)
{
    std::string name = argc == 2 ? argv[1] : "";
    std::vector<unsigned> values(IN_WORDS);
    unsigned state = 1;
    for (unsigned &value : values)
        value = (state = state * 1664525 + 1013904223) >> 7;
    unsigned *in, *out;
    unsigned long long *digests, found[MAX_LAUNCHES];
    CUmodule module;
    CHECK(cudaMalloc(&in, IN_WORDS * 4));
    CHECK(cudaMalloc(&out, OUT_WORDS * 4));
    CHECK(cudaMalloc(&digests, sizeof found));
    CHECK(cudaMemcpy(in, values.data(), IN_WORDS * 4, cudaMemcpyHostToDevice));
    CHECK(cudaMemset(out, 0, OUT_WORDS * 4));
    CHECK(cuModuleLoad(&module, name.c_str()));
    for (std::string line; std::getline(std::cin, line); std::cout << std::endl) {
        std::istringstream words(line);
        int n[4], count = 0;
        words >> name >> n[0] >> n[1] >> n[2] >> n[3];
        void *arguments[] = {&in, &out, n, n + 1, n + 2, n + 3};
        CUfunction kernel;
        CHECK(cuModuleGetFunction(&kernel, module, name.c_str()));
        CHECK(cudaMemset(digests, 0, sizeof found));
        for (dim3 g, b; count < MAX_LAUNCHES && words >> g.x >> g.y >> g.z >> b.x >> b.y >> b.z;) {
            CHECK(cuLaunchKernel(kernel, g.x, g.y, g.z, b.x, b.y, b.z, 0, 0, arguments, 0));
            digest_and_clear<<<OUT_WORDS / 256, 256>>>(out, digests + count++);
        }
        CHECK(cudaMemcpy(found, digests, sizeof found, cudaMemcpyDeviceToHost));
        std::cout << name;
        for (int i = 0; i < count; i++)
            std::cout << ' ' << std::find(found, found + i, found[i]) - found;
    }
}
