// Times the launches that lcadvise really gives, beside the usual rules and an exhaustive search.
// Prints one row of microseconds per kernel and size, for report.py.
#include "harness/harness.h"

#include <algorithm>
#include <cmath>
#include <lcadvise/cuda.h>
#include <lcadvise/io.h>
#include <random>

namespace
{
struct Job {
    const char *set;
    Case kernel;
    dim3 size;
    Shape from_sizes;
};

lca_problem problem_of(const Job &job)
{
    const Case &kernel = job.kernel;
    lca_problem problem = kernel.mapping == GRID_STRIDE     ? lca_stride(job.size.x)
                          : kernel.mapping == BLOCK_PER_ROW ? lca_rows(job.size.x, job.size.y)
                          : kernel.dims == 3 ? lca_each3(job.size.x, job.size.y, job.size.z)
                          : kernel.dims == 2 ? lca_each2(job.size.x, job.size.y)
                                             : lca_each(job.size.x);
    problem.smem_per_thread = kernel.smem_per_thread;
    problem.halo = kernel.halo;
    problem.flags = kernel.pow2 ? LCA_POW2 : 0;
    return problem;
}

Shape shape_of(const lca_launch &l)
{
    return {l.grid, l.block, l.dynamic_smem};
}

Shape advised(const Job &job, lca_basis expected)
{
    lca_launch l;
    ADVISED(advise_launch(job.kernel.fn, problem_of(job), &l));
    if (l.basis != expected) {
        fprintf(stderr, "%s: the advice has basis %u, not %d\n", job.kernel.name, l.basis,
                expected);
        exit(1);
    }
    return shape_of(l);
}

__global__ void keep_busy(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        ;
}

// Launches as an app's loop would, waiting for the GPU now and then, until the tuner settles.
// With `backlog` the launches queue behind other work. Without it the GPU waits for the host
// between short kernels, and the tuner's events time that wait too.
Shape tuned(const Job &job, const Trial &trial, bool backlog, int &launches)
{
    const int batch = 16;
    lca_launch l;
    lca_cache_drop();
    for (launches = 0; launches < 1000; launches++) {
        if (launches % batch == 1) {
            OK(cudaStreamSynchronize(bench_stream()));
            if (backlog)
                keep_busy<<<1, 1, 0, bench_stream()>>>(1000000);
        }
        ADVISED(lca_tune_begin(job.kernel.fn, problem_of(job), bench_stream(), &l));
        trial.launch(shape_of(l));
        ADVISED(lca_tune_end(&l));
        if (l.basis == LCA_FROM_TUNING)
            break;
    }
    return shape_of(l);
}

// A fixed block for each dimension count, with at most `max_grid` blocks in a grid-stride loop.
Shape by_rule(const Job &job, dim3 line, dim3 plane, dim3 cube, unsigned max_grid)
{
    int dims = job.kernel.mapping == EACH ? job.kernel.dims : 1;
    Shape shape = covering(job.kernel, job.size, dims == 1 ? line : dims == 2 ? plane : cube);
    if (job.kernel.mapping == GRID_STRIDE)
        shape.grid.x = std::min(shape.grid.x, max_grid);
    return shape;
}

// The geometric mean, over many draws, of the best of eight launches drawn from the sweep.
float best_of_eight_random(std::vector<float> us)
{
    const int draws = 200;
    std::mt19937 random(1);
    double log_sum = 0;
    for (int draw = 0; draw < draws; draw++) {
        std::shuffle(us.begin(), us.end(), random);
        log_sum += log(*std::min_element(us.begin(), us.begin() + std::min<size_t>(8, us.size())));
    }
    return exp(log_sum / draws);
}

// The median of three timings, as in the recorded sweeps.
float steady_us(const Trial &trial, const Shape &shape)
{
    float us[] = {trial.time_us(shape), trial.time_us(shape), trial.time_us(shape)};
    std::sort(us, us + 3);
    return us[1];
}

struct Search {
    float best_us, random_us;
};

// The leaders are timed again, since the least of many single timings is partly luck.
Search search_all(const Job &job, const Trial &trial, int sms)
{
    std::vector<Shape> shapes = all_shapes(job.kernel, job.size, sms);
    std::vector<float> us;
    for (const Shape &shape : shapes)
        us.push_back(trial.time_us(shape));
    Search search = {INFINITY, best_of_eight_random(us)};
    for (int leader = 0; leader < 5; leader++) {
        auto least = std::min_element(us.begin(), us.end());
        search.best_us = std::min(search.best_us, steady_us(trial, shapes[least - us.begin()]));
        *least = INFINITY;
    }
    return search;
}

// Returns whether every compared launch gave the right output.
bool print_row(const Job &job, int sms)
{
    Trial trial(job.kernel, job.size);
    int tuner_launches;
    Shape from_code = advised(job, LCA_FROM_CODE);
    Shape from_idle_tuner = tuned(job, trial, false, tuner_launches);
    Shape from_tuner = tuned(job, trial, true, tuner_launches);
    allow_large_smem(job.kernel);
    Recommendation api = recommend(job.kernel);
    dim3 folded(32, api.block / 32);
    const Shape compared[] = {by_rule(job, api.block, folded, folded, api.grid),
                              by_rule(job, 256, {16, 16}, {8, 8, 8}, ~0u),
                              by_rule(job, 256, {32, 8}, {32, 8}, 8 * sms),
                              job.from_sizes,
                              from_code,
                              from_tuner,
                              from_idle_tuner};
    Search search = search_all(job, trial, sms);

    bool correct = true;
    printf("%s\t%s\t%ux%ux%u", job.set, job.kernel.name, job.size.x, job.size.y, job.size.z);
    for (const Shape &s : compared) {
        if (!trial.is_correct(s)) {
            fprintf(stderr, "%s is wrong with %u blocks of %ux%ux%u\n", job.kernel.name, s.grid.x,
                    s.block.x, s.block.y, s.block.z);
            correct = false;
        }
        float us = steady_us(trial, s);
        search.best_us = std::min(search.best_us, us);
        printf("\t%.3f", us);
    }
    printf("\t%.3f\t%.3f\t%d", search.random_us, search.best_us, tuner_launches);
    for (const Shape &s : {from_code, from_tuner})
        printf("\t%u of %ux%ux%u", s.grid.x, s.block.x, s.block.y, s.block.z);
    return printf("\n") > 0 && correct;
}
} // namespace

int main()
{
    cudaDeviceProp gpu;
    OK(cudaGetDeviceProperties(&gpu, 0));
    std::vector<Job> jobs;
    for (const KernelSet &set : kernel_sets)
        if (set.cases != training_cases)
            for (const Case &kernel : set.cases())
                for (dim3 size : kernel.sizes)
                    jobs.push_back({set.name, kernel, size, {}});

    lca_ignore_own_code();
    for (Job &job : jobs)
        job.from_sizes = advised(job, LCA_FROM_SIZES);
    ADVISED(lca_read_own_code());

    printf("# %s\nset\tkernel\tsize\tnvidia\ttextbook\texpert\tsizes\tcode\ttuner\tidle_tuner\t"
           "random\tbest\ttuner_launches\tcode_launch\ttuner_launch\n",
           gpu.name);
    bool correct = true;
    for (const Job &job : jobs)
        correct &= print_row(job, gpu.multiProcessorCount);
    return fflush(stdout) || !correct;
}
