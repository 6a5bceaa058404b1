// A minimal harness, so that the GPU tests build where only the CUDA toolkit is installed.
#pragma once
#include <atomic>
#include <cstdio>
#include <initializer_list>

#include <lcadvise/lcadvise.h>

inline std::atomic<int> failures;

inline bool note_failure(const char *file, int line, const char *text, long status)
{
    if (++failures <= 20)
        fprintf(stderr, "%s:%d: %s gave %ld; lca_error(): %s\n", file, line, text, status,
                lca_error());
    return false;
}

// Both are true if the check held. Success is 0 for the runtime, the driver and lcadvise alike.
#define EXPECT(condition) ((condition) || note_failure(__FILE__, __LINE__, #condition, 0))
#define SUCCEEDS(call) succeeded((call), __FILE__, __LINE__, #call)

inline bool succeeded(long status, const char *file, int line, const char *text)
{
    return status == 0 || note_failure(file, line, text, status);
}

struct Test {
    const char *name;
    void (*run)();
};
#define TEST(function) (Test{#function, function})

inline int run_tests(bool have_gpu, std::initializer_list<Test> tests)
{
    if (!have_gpu)
        return fputs("skipped: this needs an NVIDIA GPU\n", stderr), 77;
    for (const Test &test : tests) {
        int before = failures;
        test.run();
        printf("%s %s\n", failures == before ? "ok  " : "FAIL", test.name);
        fflush(stdout);
    }
    return failures != 0;
}

template <class Dim3> unsigned long long volume(const Dim3 &d)
{
    return 1ULL * d.x * d.y * d.z;
}
