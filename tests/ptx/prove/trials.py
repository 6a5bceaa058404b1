"""The calls and launches under which each generated kernel is run, and the record of what came out."""

import hashlib
import itertools
from pathlib import Path

from grammar import Kernel, source

Sides = tuple[int, int, int]
Launch = tuple[Sides, Sides]  # The grid and the block.
Arguments = tuple[int, int, int, int]  # w, h, d and k.

KERNEL_COUNT = 2400
PER_MODULE = 75
RECORD = Path(__file__).resolve().parents[2] / "data/generated"

# By dimensions. In the first call many blocks cover the size exactly, and in the second none does.
CALLS: dict[int, list[Arguments]] = {
    1: [(1920, 1, 1, 3), (1001, 1, 1, 2)],
    2: [(96, 24, 1, 3), (77, 13, 1, 2)],
    3: [(32, 12, 6, 3), (21, 7, 5, 2)],
}
BLOCKS: dict[int, list[Sides]] = {
    1: [(x, 1, 1) for x in (5, 32, 48, 64, 96, 128, 320, 384, 960)],
    2: [(32, 4, 1), (8, 8, 1), (16, 3, 1), (96, 1, 1), (3, 12, 1), (64, 16, 1)],
    3: [(8, 4, 2), (32, 2, 3), (4, 3, 1), (16, 8, 4)],
}
# Threads wanted on each axis, as a share of the size. Each is rounded up to whole blocks.
SHARES: dict[int, list[tuple[float, float, float]]] = {
    1: [(0.001, 1, 1), (0.5, 1, 1), (1, 1, 1), (2, 1, 1), (4, 1, 1)],
    2: [(0.001, 0.001, 1), (0.5, 1, 1), (1, 1, 1), (2, 1, 1), (1, 2, 1), (2.6, 4, 1)],
    3: [(0.5, 1, 1), (1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2), (2, 2, 2)],
}


def launches(kernel: Kernel, call: Arguments) -> list[Launch]:
    blocks = BLOCKS[kernel.dims]
    if kernel.family == "rows":
        return [((rows, 1, 1), block) for rows in (1, 3, 7) for block in blocks]
    found: list[Launch] = []
    for share, block in itertools.product(SHARES[kernel.dims], blocks):
        x, y, z = (int(-(-size * part // side)) for size, part, side in zip(call, share, block))
        found.append(((x, y, z), block))
    if kernel.dims == 1 and kernel.family != "shared":
        found += [((60, 1, 1), (32, 2, 1)), ((30, 2, 1), (64, 1, 1)), ((120, 1, 1), (16, 2, 1))]
    return list(dict.fromkeys(found))


def question(kernel: Kernel, call: Arguments) -> str:
    """A line for `launch` or `ask`: the kernel, its arguments, then each grid and block."""
    numbers = [*call, *(side for grid, block in launches(kernel, call) for side in (*grid, *block))]
    return " ".join([kernel.name, *map(str, numbers)]) + "\n"


def questions(kernels: list[Kernel]) -> str:
    return "".join(question(kernel, call) for kernel in kernels for call in CALLS[kernel.dims])


def groups(kernels: list[Kernel]) -> list[list[Kernel]]:
    return [kernels[first : first + PER_MODULE] for first in range(0, len(kernels), PER_MODULE)]


def digest(kernels: list[Kernel]) -> str:
    return hashlib.sha256((source(kernels) + questions(kernels)).encode()).hexdigest()
