// What the recorder and the benchmark share: buffers, launch shapes, timing and output checks.
#pragma once
#include "../sweep.cuh"

#include <cstdio>
#include <cstdlib>

#define OK(call)                                                                                   \
    do {                                                                                           \
        if (cudaError_t error_ = (call)) {                                                         \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error_));        \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define ADVISED(call)                                                                              \
    do {                                                                                           \
        if ((call) != LCA_OK) {                                                                    \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, lca_error());                       \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

// The stream that all work runs on.
cudaStream_t bench_stream();

// One kernel at one size, with the output of a plain launch to compare others with.
// The buffers are shared, so only the newest Trial may be used.
class Trial
{
  public:
    Trial(const Case &kernel, dim3 size);
    void launch(const Shape &shape) const;
    // Runs once from zeroed outputs.
    bool is_correct(const Shape &shape) const;
    // Microseconds per launch: the median of five replays of a graph about 0.5 ms long.
    float time_us(const Shape &shape) const;

  private:
    Launcher launcher_;
    Agreement agreement_;
    unsigned written_[2]; // words of each output that the plain launch reached
};

size_t dynamic_smem(const Case &kernel, dim3 block);
// The block with its shared memory, and the grid that gives each element or row its own place.
Shape covering(const Case &kernel, dim3 size, dim3 block);
// Lets the largest block have its dynamic shared memory.
void allow_large_smem(const Case &kernel);
// Every sensible launch on a GPU of `sms` SMs.
std::vector<Shape> all_shapes(const Case &kernel, dim3 size, int sms);

// What cudaOccupancyMaxPotentialBlockSize says.
struct Recommendation {
    int grid, block;
};
Recommendation recommend(const Case &kernel);

struct KernelSet {
    const char *name;
    std::vector<Case> (*cases)();
};
inline const KernelSet kernel_sets[] = {
    {"sweeps", sweeps_cases}, {"training", training_cases}, {"held-out", held_out_cases}};
