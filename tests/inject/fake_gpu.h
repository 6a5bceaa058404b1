/* More of the fake driver, and a fake CUPTI, in one library: memory, kernels that run on the host,
 * and callbacks around the calls that a program makes through fake_call(). */
#ifndef FAKE_GPU_H
#define FAKE_GPU_H

#include "fake.h"

typedef struct fake_thread {
    unsigned index, count; /* Along x, over the whole grid. */
    unsigned block, block_size;
} fake_thread;

/* Each takes (unsigned *x, int n). */
typedef struct fake_program_kernel {
    fake_kernel base;
    void (*body)(const fake_thread *thread, unsigned *x, int n);
    double (*microseconds)(unsigned blocks, unsigned threads);
} fake_program_kernel;

extern unsigned *fake_variable; /* The module's `calls`. */
extern int fake_fault;          /* Once it is set, CUDA's calls fail with it. */

/* Loads what CUDA_INJECTION64_PATH names, as cuInit() does, and opens each GPU's context. */
void fake_start(void);
void fake_start_thread(void); /* One that only sleeps. */

/* Each is a call of the program's, which CUPTI sees. */
unsigned *fake_allocate(size_t count, bool is_pinned);
void fake_load_code(const void *image, void *module);
int fake_run(fake_program_kernel *kernel, dim3 grid, dim3 block, unsigned smem, fake_stream *stream,
             unsigned *x, int n);
int fake_run_ex(fake_program_kernel *kernel, unsigned blocks, unsigned threads, bool cooperative,
                unsigned *x, int n);
void fake_capture(fake_stream *stream, bool begins);
void fake_run_graph(void); /* The launch that was captured last. */
void fake_share_memory(void);

/* Around any other, by CUPTI's number for it. `work` may be NULL. */
int fake_call(uint32_t id, void *parameters, int (*work)(void *parameters));

#endif
