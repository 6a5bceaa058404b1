"""A CuPy program with one slow launch of its own, among CuPy's."""

import cupy

scale = cupy.RawKernel(
    """extern "C" __global__ void scale(float *x, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) x[i] = 2 * x[i] + 1;
    }""",
    "scale",
)
n = 1 << 23
x = cupy.zeros(n, dtype=cupy.float32)
for _ in range(10):
    scale((n // 32,), (32,), (x, cupy.int32(n)))  # The site.
assert bool((x + 1 == 1024).all())
print("passed")
