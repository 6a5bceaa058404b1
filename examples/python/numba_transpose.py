"""A transpose in Numba: the advised and the tuned block beside the usual 16 x 16."""

from typing import Any

import lcadvise
import numpy as np
from numba import cuda


@cuda.jit  # type: ignore[untyped-decorator]
def transpose(source: Any, target: Any) -> None:
    row, column = cuda.grid(2)
    if row < source.shape[0] and column < source.shape[1]:
        target[column, row] = source[row, column]


def microseconds(config: object) -> float:
    start, end = cuda.event(), cuda.event()
    transpose[config](source, target)
    start.record()
    for _ in range(20):
        transpose[config](source, target)
    end.record()
    end.synchronize()
    return float(1000 * start.elapsed_time(end) / 20)


rows, columns = 12_000, 10_000
matrix = np.random.default_rng(1).random((rows, columns), dtype=np.float32)
source = cuda.to_device(matrix)
target = cuda.device_array((columns, rows), dtype=np.float32)

# The size is in the order of the kernel's indices: x runs over the rows here.
launch = lcadvise.advise_launch(transpose, (rows, columns), args=(source, target))
advised = microseconds(launch.config)
np.testing.assert_array_equal(target.copy_to_host(), matrix.T)
print(f"{launch.grid} x {launch.block} is correct; from {launch.basis}, {launch.safety}")

for _ in range(50):
    with lcadvise.tune(transpose, (rows, columns), args=(source, target)) as tuned:
        transpose[tuned.config](source, target)
    cuda.synchronize()

usual = microseconds(((-(-rows // 16), -(-columns // 16)), (16, 16)))
print(f"16 x 16 takes {usual:.0f} us")
for name, block, time in [
    ("advised", launch.block, advised),
    ("tuned", tuned.block, microseconds(tuned.config)),
]:
    print(f"{name}: {block[0]} x {block[1]} takes {time:.0f} us, {usual / time:.2f} times as fast")
