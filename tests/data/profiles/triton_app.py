"""The program that filled the Triton cache beside it. It prints the driver's blocks per SM."""

import ctypes

import torch
import triton
import triton.language as tl


@triton.jit
def twice(x, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    at = x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(at, tl.load(at) * 2)


@triton.jit
def square(x, y, depth, SIDE: tl.constexpr):  # type: ignore[no-untyped-def]
    tile = tl.arange(0, SIDE)[:, None] * SIDE + tl.arange(0, SIDE)[None, :]
    total = tl.zeros((SIDE, SIDE), tl.float32)
    for step in range(depth):
        part = tl.load(x + step * SIDE * SIDE + tile)
        total += tl.dot(part, part)
    tl.store(y + tile, total.to(tl.float16))


data = torch.empty(1 << 20, dtype=torch.float16, device="cuda")
for kernel in (
    twice[(8,)](data, 256, num_warps=2),
    twice[(8,)](data, 1024, num_warps=8),
    square[(1,)](data, data, 16, 64, num_warps=4, num_stages=5),
):
    blocks = ctypes.c_int()
    threads, shared = 32 * kernel.metadata.num_warps, kernel.metadata.shared
    ctypes.CDLL("libcuda.so.1").cuOccupancyMaxActiveBlocksPerMultiprocessor(
        ctypes.byref(blocks), ctypes.c_void_p(kernel.function), threads, ctypes.c_size_t(shared)
    )
    print(kernel.name, threads, kernel.n_regs, shared, blocks.value, sep="\t", flush=True)
