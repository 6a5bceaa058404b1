/* What a new tuning costs the launching thread as the file grows, beside adding a line to a file.
 * Each is looked up and then saved, as the tuner does. It needs no GPU. */
#include <stdio.h>
#include <time.h>

#include <lcadvise/io/app.h>

#include "runtime/shared.h"

static const char path[] = "bench-tunings.json";

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Whether it was new, and could be found afterwards. */
static bool tune(unsigned number, double *ms)
{
    const lca_tuning_store *store = lca_shared.store;
    char problem[32];
    snprintf(problem, sizeof problem, "each %u", number);
    lca_device device = {.name = "NVIDIA H100 80GB HBM3", .cc = 90, .sm_count = 132};
    lca_kernel_origin origin = {.name = "_Z5saxpyifPKfPf"};
    lca_tuning_key key = {&device, &origin, 2, problem, 1};
    lca_tuning tuning = {{number, 1, 1}, {256, 1, 1}, 0, 5000};
    double start = now_ms();
    bool is_new = !store->load(&key, &tuning);
    store->save(&key, &tuning);
    *ms = now_ms() - start;
    return is_new && store->load(&key, &tuning);
}

static double add_lines_ms(unsigned count)
{
    static const char lines[] = "bench-tunings.txt";
    double start = now_ms();
    for (unsigned i = 0; i < count; i++) {
        FILE *file = fopen(lines, "ae");
        if (file) {
            fprintf(file, "%250u\n", i);
            fclose(file);
        }
    }
    double ms = now_ms() - start;
    remove(lines);
    return ms;
}

static bool print_row(unsigned held, unsigned count)
{
    double total = 0;
    double longest = 0;
    remove(path);
    bool worked = lca_tunings_use(path) == LCA_OK;
    for (unsigned i = 0; worked && i < held + count; i++) {
        double ms = 0;
        worked = tune(i, &ms);
        total += i < held ? 0 : ms;
        longest = i >= held && ms > longest ? ms : longest;
    }
    remove(path);
    printf("%7u %7u %9.1f %9.1f %11.1f %14.1f\n", held, count, total, 1e3 * total / count, longest,
           1e3 * add_lines_ms(count) / count);
    return worked;
}

int main(void)
{
    puts("   held   saved    all ms   each us  longest ms  a line each us");
    if (print_row(0, 1000) && print_row(0, 10000) && print_row(10000, 10000))
        return 0;
    fprintf(stderr, "a tuning was not saved: %s\n", lca_error());
    return 1;
}
