"""A Numba program with one slow launch."""

import numpy

numpy.row_stack = numpy.vstack  # numba-cuda needs this name, which NumPy has dropped.
from numba import cuda


@cuda.jit
def scale(x):
    i = cuda.grid(1)
    if i < x.size:
        x[i] = 2 * x[i] + 1


n = 1 << 23
x = cuda.to_device(numpy.zeros(n, dtype=numpy.float32))
for _ in range(10):
    scale[n // 32, 32](x)  # The site.
assert (x.copy_to_host() == 1023).all()
print("passed")
