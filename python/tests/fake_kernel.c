/* Joins the fake driver for test_launch.py, which has no way to lay out its structs. */
#include <stdlib.h>

#include "fake.h"

void *load_kernel(const char *name, int gpu)
{
    fake_current = fake_open(&fake.primary[gpu]);
    fake_kernel *kernel = calloc(1, sizeof *kernel);
    return &fake_load(kernel, (fake_kernel){.name = name, .regs = 32})->handle;
}

void use_gpu(int gpu)
{
    fake_current = fake_open(&fake.primary[gpu]);
}

int launch(fake_function *handle, unsigned blocks, unsigned threads, double microseconds)
{
    return fake_launch(handle->kernel, (dim3){blocks, 1, 1}, (dim3){threads, 1, 1}, 0,
                       (dim3){0, 0, 0}, false, NULL, microseconds);
}

/* The real driver exports this, which Python calls; the fake only hands it out by address. */
int cuCtxGetCurrent(fake_context **context)
{
    *context = fake_current;
    return 0;
}
