"""Prints numba.ptx, with each kernel under its plain name. Needs numba-cuda, and no GPU.

The comments are as in kernels.cu. An array is passed as several arguments: the first array's size
falls where w does, and its first side where k does.
"""

import re

from numba import cuda, float32, int32, types


# bounded<1000
def line(a, b, w, h):
    i = cuda.grid(1)
    if i < w:
        b[i] += a[i]


# bounded<1000 bounded<200
def image(a, b, w, h):
    x, y = cuda.grid(2)
    if x < w and y < h:
        b[y * w + x] = a[x * h + y]


# bounded
def array(a, b):
    i = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    if i < b.size:
        b[i] += a[i - 1]


# bounded<3 bounded
def matrix(m):
    row, column = cuda.grid(2)
    if row < m.shape[0] and column < m.shape[1]:
        m[row, column] *= 2


# exact
def unguarded(a, b):
    b[cuda.grid(1)] = 1


# stride
def stride(a, b):
    for i in range(cuda.grid(1), b.size, cuda.gridsize(1)):
        b[i] += a[i]


# stride stride
def stride_matrix(m):
    x, y = cuda.grid(2)
    across, down = cuda.gridsize(2)
    for row in range(y, m.shape[0], down):
        for column in range(x, m.shape[1], across):
            m[row, column] *= 2


# bounded<1000 float-order
def total(a, b):
    i = cuda.grid(1)
    if i < a.size:
        cuda.atomic.add(b, 0, a[i])


# unproved: blockIdx.x
def per_block(a, b):
    i = cuda.grid(1)
    if i < a.size:
        cuda.atomic.add(b, cuda.blockIdx.x, a[i])


POINTERS = (types.CPointer(float32), types.CPointer(float32), int32, int32)
ARRAYS = (float32[:], float32[:])
KERNELS = {
    POINTERS: [line, image],
    ARRAYS: [array, unguarded, stride, total, per_block],
    (float32[:, :],): [matrix, stride_matrix],
}
for signature, kernels in KERNELS.items():
    for kernel in kernels:
        ptx, _ = cuda.compile_ptx(kernel, signature, cc=(8, 0))
        print(
            re.sub(r"//.*\n", "\n", ptx).replace(
                re.search(r"\.entry (\w+)", ptx)[1], kernel.__name__
            )
        )
