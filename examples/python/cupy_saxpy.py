"""y = a x + y in CuPy, one thread per element."""

import cupy as cp
import lcadvise

saxpy = cp.RawKernel(
    r"""
    extern "C" __global__ void saxpy(int n, float a, const float *x, float *y)
    {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n)
            y[i] += a * x[i];
    }""",
    "saxpy",
)

x = cp.arange(1_000_003, dtype=cp.float32)
y = x.copy()
launch = lcadvise.advise_launch(saxpy, x.size)
saxpy(launch.grid, launch.block, (x.size, cp.float32(2), x, y))

cp.testing.assert_array_equal(y, 3 * x)
print(f"{launch.grid} x {launch.block} is correct; from {launch.basis}, {launch.safety}")
