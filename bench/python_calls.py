"""What a call from Python costs, beside the CuPy launch that follows it. Needs a GPU."""

import statistics
import time
import timeit
from collections.abc import Callable

import cupy as cp
import lcadvise

SOURCE = """extern "C" __global__ void add_one(float *x, int n)
{ int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] += 1; }"""
CALLS = 500  # Few enough that the launch queue never fills.


def nanoseconds(call: Callable[[], object]) -> float:
    rounds = timeit.repeat(call, cp.cuda.Device().synchronize, repeat=51, number=CALLS)
    return 1e9 * statistics.median(rounds) / CALLS


def main() -> None:
    kernel = cp.RawKernel(SOURCE, "add_one")
    kernel.compile()
    x = cp.zeros(1000, dtype=cp.float32)
    start = time.perf_counter()
    launch = lcadvise.advise_launch(kernel, x.size)
    first = time.perf_counter() - start
    grid, block, args = launch.grid, launch.block, (x, x.size)
    launching = nanoseconds(lambda: kernel(grid, block, args))
    repeated = nanoseconds(lambda: lcadvise.advise_launch(kernel, 1000))
    sizes = iter(range(10**6, 10**7))
    new = nanoseconds(lambda: lcadvise.advise_launch(kernel, next(sizes)))
    print(f"a CuPy launch: {launching:.0f} ns")
    print(f"a repeated advise_launch(): {repeated:.0f} ns, {repeated / launching:.2f} of that")
    print(f"a new size: {new:.0f} ns; the first call, which compiles to PTX: {1000 * first:.0f} ms")


if __name__ == "__main__":
    main()
