"""A grid-stride loop in cuda.core, on CuPy's memory."""

import cupy as cp
import lcadvise
import numpy as np
from cuda import core

SOURCE = r"""
extern "C" __global__ void scale(float *x, size_t n)
{
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step)
        x[i] *= 2;
}"""

device = core.Device()
device.set_current()
stream = device.create_stream()
program = core.Program(SOURCE, "c++", core.ProgramOptions(arch=f"sm_{device.arch}"))
code = program.compile("cubin")
scale = code.get_kernel("scale")

x = cp.arange(5_000_000, dtype=cp.float32)
expected = 2 * x
device.sync()
launch = lcadvise.advise_launch(scale, x.size, stream=stream)
core.launch(stream, launch.config, scale, x.data.ptr, np.uint64(x.size))
stream.sync()

cp.testing.assert_array_equal(x, expected)
print(f"{launch.grid} x {launch.block} is correct; from {launch.basis}, {launch.safety}")
